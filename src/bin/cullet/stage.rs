//! Gets a scene from the command line onto a device.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cullet::baked::Baked;
use cullet::headless::{DeviceOptions, Headless, Outcome};
use cullet::math::{Aabb, Camera};
use cullet::renderer::{GpuScene, Settings, Shot, Show, View};
use cullet::scene::{Animation, FRAMES_PER_SECOND, demo};

use crate::args::{BadUsage, Options};
use crate::flight::Flight;
use crate::load::{self, Content};
use crate::report;

/// Frames drawn before a wanted one, so that its occlusion history is a live camera's.
const HISTORY_FRAMES: u32 = 2;

pub struct Stage {
    pub headless: Headless,
    pub scene: GpuScene,
    pub flight: Flight,
    animation: Animation,
    /// The triangles of each mesh, counted once.
    pub source_triangles: u64,
}

impl Stage {
    pub fn new(
        options: &Options,
        fly: fn(&Options, &[Camera], Aabb) -> Result<Flight, BadUsage>,
    ) -> Result<Self> {
        let device = DeviceOptions {
            device: options.device.clone(),
            validate: options.validate,
            restrict: None,
        };
        // A bad file is reported without waiting for a driver, or needing one.
        let (content, name) = (load::open_aloud(&options.scene)?, options.scene.display());
        let has_pvs = matches!(&content, Content::Baked(baked) if baked.pvs.is_some());
        ensure!(
            has_pvs || !(options.cull.pvs || options.view == Show::PvsCells),
            "{name}: it has no PVS; `cullet bake --pvs` makes a file that has one"
        );
        let (mut headless, Baked { mut scene, source, pvs }) = std::thread::scope(|scope| {
            let opening = scope.spawn(|| Headless::new(&device));
            let opened = || opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            if let Content::Demo = content {
                let headless = opened()?;
                let scale = load::demo_scale(headless.gpu().capabilities());
                return anyhow::Ok((headless, content.build_aloud(scale)?));
            }
            let baked = content.build_aloud(demo::Scale::Full)?;
            Ok((opened()?, baked))
        })?;
        let flight = fly(options, &scene.flight, source.bounds)?;
        let mut uploaded = headless.upload(&scene).with_context(|| name.to_string())?;
        pvs.into_iter()
            .try_for_each(|pvs| uploaded.set_pvs(pvs))
            .with_context(|| name.to_string())?;
        let (animation, source_triangles) =
            (std::mem::take(&mut scene.animation), source.mesh_triangle_count);
        Ok(Self { headless, scene: uploaded, flight, animation, source_triangles })
    }

    /// Puts the instances that move where they are in `frame`, and returns how long that took.
    pub fn pose(&mut self, frame: u32) -> Result<Duration> {
        let start = Instant::now();
        if !self.animation.riders().is_empty() {
            let poses = self.animation.poses(f64::from(frame) / f64::from(FRAMES_PER_SECOND));
            self.scene
                .move_instances(&poses)
                .with_context(|| format!("the animation's frame {frame}"))?;
        }
        Ok(start.elapsed())
    }

    /// The device, and the shot of a frame that has been posed.
    pub fn shot(&mut self, settings: Settings, frame: u32) -> (&mut Headless, Shot<'_>) {
        (
            &mut self.headless,
            Shot { scene: &self.scene, camera: self.flight.camera(frame), settings },
        )
    }

    pub fn draw(&mut self, view: &mut View, settings: Settings, frame: u32) -> Result<Outcome> {
        self.pose(frame)?;
        let (headless, shot) = self.shot(settings, frame);
        Ok(headless.draw(view, &shot)?)
    }

    /// Submits a frame without waiting for it, and returns the CPU's time for it.
    pub fn submit(&mut self, view: &mut View, settings: Settings, frame: u32) -> Result<Duration> {
        let posing = self.pose(frame)?;
        let (headless, shot) = self.shot(settings, frame);
        Ok(posing + headless.submit(view, &shot)?)
    }

    /// Draws the frames that lead up to `frame`.
    pub fn draw_history(&mut self, view: &mut View, settings: Settings, frame: u32) -> Result<()> {
        (frame.saturating_sub(HISTORY_FRAMES)..frame)
            .try_for_each(|earlier| self.draw(view, settings, earlier).map(drop))
    }

    /// Draws those, and then `frame`.
    pub fn draw_with_history(
        &mut self,
        view: &mut View,
        settings: Settings,
        frame: u32,
    ) -> Result<Outcome> {
        let progress = report::progress("drawing", 2);
        self.draw_history(view, settings, frame)?;
        progress.inc(1);
        self.draw(view, settings, frame)
    }

    pub fn device_name(&self) -> String {
        self.headless.gpu().capabilities().name.clone()
    }
}
