//! Gets a scene from the command line onto a device.

use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Context, Result};
use cullet::baked::Baked;
use cullet::headless::{Adapter, Headless, Outcome};
use cullet::math::{Aabb, Camera};
use cullet::renderer::{GpuScene, Raster, Settings, Shot, View};
use cullet::scene::{Animation, FRAMES_PER_SECOND, demo};

use crate::args::{BadUsage, Options};
use crate::flight::Flight;
use crate::load::{self, Content};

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

/// When each step of a submitted frame ended.
pub struct CpuTimes {
    pub began: Instant,
    pub had_room: Instant,
    pub posed: Instant,
    pub recorded: Instant,
    pub submitted: Instant,
}

impl CpuTimes {
    /// Posing and recording, without waiting or submitting.
    pub fn work_ms(&self) -> f64 {
        (self.recorded - self.had_room).as_secs_f64() * 1e3
    }
}

impl Stage {
    pub fn new(
        options: &Options,
        fly: fn(&Options, &[Camera], Aabb) -> Result<Flight, BadUsage>,
    ) -> Result<Self> {
        // A bad file is reported without waiting for a driver, or needing one.
        let (content, name) = (load::open_aloud(&options.scene)?, options.scene.display());
        content.check_pvs(options)?;
        let (mut headless, Baked { mut scene, source, pvs }) = std::thread::scope(|scope| {
            let (tell_scale, scale) = mpsc::channel();
            let opening = scope.spawn(move || {
                let adapter = Adapter::choose(&options.device_options())?;
                // Only the demo listens.
                let _ = tell_scale.send(load::demo_scale(adapter.capabilities()));
                let mut headless = Headless::open(adapter)?;
                if options.raster == Raster::Auto {
                    headless.calibrate()?;
                }
                anyhow::Ok(headless)
            });
            let scale = match content {
                Content::Demo => scale.recv(),
                _ => Ok(demo::Scale::Full),
            };
            let baked = scale.map(|scale| content.build_aloud(scale));
            let opened = opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            anyhow::Ok((opened?, baked??))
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

    /// Puts the instances that move where they are in `frame`.
    pub fn pose(&mut self, frame: u32) -> Result<()> {
        if !self.animation.riders().is_empty() {
            let poses = self.animation.poses(f64::from(frame) / f64::from(FRAMES_PER_SECOND));
            self.scene
                .move_instances(&poses)
                .with_context(|| format!("the animation's frame {frame}"))?;
        }
        Ok(())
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

    /// Submits a frame without waiting for it.
    pub fn submit(&mut self, view: &mut View, settings: Settings, frame: u32) -> Result<CpuTimes> {
        let began = Instant::now();
        self.headless.wait_for_room()?;
        let had_room = Instant::now();
        self.pose(frame)?;
        let (posed, (headless, shot)) = (Instant::now(), self.shot(settings, frame));
        let recorded = posed + headless.submit(view, &shot)?;
        Ok(CpuTimes { began, had_room, posed, recorded, submitted: Instant::now() })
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
        self.draw_history(view, settings, frame)?;
        self.draw(view, settings, frame)
    }

    pub fn device_name(&self) -> String {
        self.headless.gpu().capabilities().name.clone()
    }
}
