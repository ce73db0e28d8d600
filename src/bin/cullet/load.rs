//! Opens whatever a command is given as its scene: a model, a baked file or the demo.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use cullet::ash::vk::PhysicalDeviceType;
use cullet::baked::{self, Baked};
use cullet::gpu::Capabilities;
use cullet::renderer::Show;
use cullet::scene::{SourceScene, demo};

use crate::args::Options;
use crate::report;

pub const DEMO: &str = "demo";

pub enum Content {
    /// Not made yet, since its size depends on the device.
    Demo,
    Source(Box<SourceScene>),
    Baked(Box<Baked>),
}

pub struct Opened {
    pub content: Content,
    /// Each names the file.
    pub warnings: Vec<String>,
}

/// By its name, so that a damaged one is called that, or else by its first bytes.
fn is_baked(path: &Path) -> bool {
    let mut start = baked::MAGIC;
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cullet"))
        || path.is_file()
            && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
            && baked::is_baked(&start)
}

/// Reads the file, without building anything.
pub fn open(path: &Path) -> Result<Opened> {
    let (content, warnings) = if path == Path::new(DEMO) {
        (Content::Demo, Vec::new())
    } else if is_baked(path) {
        (Content::Baked(Baked::load(path)?.into()), Vec::new())
    } else {
        let imported = cullet::import::load(path)?;
        (Content::Source(imported.scene.into()), imported.warnings)
    };
    let warnings = warnings.iter().map(|warning| format!("{}: {warning}", path.display()));
    Ok(Opened { content, warnings: warnings.collect() })
}

/// The same, with the warnings on stderr.
pub fn open_aloud(path: &Path) -> Result<Content> {
    let Opened { content, warnings } = open(path)?;
    warnings.iter().for_each(|warning| report::say(&format!("warning: {warning}")));
    Ok(content)
}

pub fn is_software(device: &Capabilities) -> bool {
    device.device_type == PhysicalDeviceType::CPU
}

pub fn demo_scale(device: &Capabilities) -> demo::Scale {
    if is_software(device) { demo::Scale::Small } else { demo::Scale::Full }
}

impl Content {
    /// Fails if the options need a PVS that this does not have.
    pub fn check_pvs(&self, options: &Options) -> Result<()> {
        let has_pvs = matches!(self, Self::Baked(baked) if baked.pvs.is_some());
        ensure!(
            has_pvs || !(options.cull.pvs || options.view == Show::PvsCells),
            "{}: it has no PVS; `cullet bake --pvs` makes a file that has one",
            options.scene.display()
        );
        Ok(())
    }

    /// `progress` is called from any thread with the share of the work just finished.
    pub fn build(self, scale: demo::Scale, progress: &(dyn Fn(f32) + Sync)) -> Result<Baked> {
        Ok(match self {
            Self::Demo => Baked::build(demo::city(scale)?, progress),
            Self::Source(source) => Baked::build(*source, progress),
            Self::Baked(baked) => *baked,
        })
    }

    /// The same, with its progress on stderr.
    pub fn build_aloud(self, scale: demo::Scale) -> Result<Baked> {
        self.build(scale, &report::shares("building meshes"))
    }
}
