//! Opens a scene on a thread of its own.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow};
use cullet::gpu::Gpu;
use cullet::scene::demo;

use super::exhibit::Exhibit;
use crate::args::Options;
use crate::load::{self, Content, Opened};

const STEPS: f64 = (1u64 << 32) as f64;

/// What loading needs of the device, each as soon as it is known. The first scene starts before either.
#[derive(Default)]
pub struct Destination {
    pub demo_scale: OnceLock<demo::Scale>,
    pub gpu: OnceLock<Arc<Gpu>>,
}

pub struct Loaded {
    pub exhibit: Exhibit,
    pub warnings: Vec<String>,
}

/// Dropping it leaves the thread to finish unheard.
pub struct Loader {
    pub path: PathBuf,
    steps_done: Arc<AtomicU64>,
    thread: JoinHandle<Result<Loaded>>,
}

impl Loader {
    pub fn start(options: Options, destination: &Arc<Destination>) -> Result<Self> {
        let (path, steps_done) = (options.scene.clone(), Arc::new(AtomicU64::new(0)));
        let (destination, counter) = (destination.clone(), steps_done.clone());
        let progress = move |share: f32| {
            counter.fetch_add((f64::from(share) * STEPS) as u64, Ordering::Relaxed);
        };
        let work = move || {
            // Frames use the global pool, and would queue behind these long tasks there.
            let pool = rayon::ThreadPoolBuilder::new().build().context("cannot start threads")?;
            pool.install(|| load(&options, &destination, &progress))
        };
        let thread = thread::Builder::new().name("loader".into()).spawn(work);
        Ok(Self { path, steps_done, thread: thread.context("cannot start a thread")? })
    }

    /// The share of the meshes that have been built, or `None` while the file is being read.
    pub fn progress(&self) -> Option<f32> {
        let steps = self.steps_done.load(Ordering::Relaxed);
        (steps > 0).then(|| (steps as f64 / STEPS).min(1.0) as f32)
    }

    pub fn is_finished(&self) -> bool {
        self.thread.is_finished()
    }

    pub fn finish(self) -> Result<Loaded> {
        self.thread.join().map_err(|_| anyhow!("{}: loading crashed", self.path.display()))?
    }
}

fn load(options: &Options, to: &Destination, progress: &(dyn Fn(f32) + Sync)) -> Result<Loaded> {
    let Opened { content, warnings } = load::open(&options.scene)?;
    content.check_pvs(options)?;
    let is_demo = matches!(content, Content::Demo);
    let scale = if is_demo { *to.demo_scale.wait() } else { demo::Scale::Full };
    let baked = content.build(scale, progress)?;
    let exhibit = Exhibit::new(options, to.gpu.wait(), baked);
    Ok(Loaded { exhibit: exhibit.with_context(|| options.scene.display().to_string())?, warnings })
}
