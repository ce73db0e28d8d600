//! Gets a scene from the command line onto a device.

use std::path::Path;

use anyhow::{Context, Result};
use cullet::ash::vk::PhysicalDeviceType;
use cullet::headless::{DeviceOptions, Headless, Outcome};
use cullet::math::{Aabb, Camera};
use cullet::renderer::{GpuScene, Settings, Shot, View};
use cullet::scene::{SourceScene, demo};

use crate::args::{BadUsage, Options};
use crate::flight::Flight;
use crate::report;

/// Frames drawn before a wanted one, so that its occlusion history is a live camera's.
const HISTORY_FRAMES: u32 = 2;

pub struct Stage {
    pub headless: Headless,
    pub scene: GpuScene,
    pub flight: Flight,
    /// The triangles of each mesh, counted once.
    pub source_triangles: u64,
}

/// Reads the file, if `path` names one and not the demo.
pub fn import(path: &Path) -> Result<Option<SourceScene>> {
    if path == Path::new("demo") {
        return Ok(None);
    }
    let imported = cullet::import::load(path)?;
    for warning in &imported.warnings {
        report::say(&format!("warning: {}: {warning}", path.display()));
    }
    Ok(Some(imported.scene))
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
        let imported = import(&options.scene)?;
        let prepare = |source: SourceScene| -> Result<_> {
            let flight = fly(options, &source.flight, source.bounds())?;
            let triangles = source.meshes().iter().map(|mesh| mesh.triangles().len() as u64).sum();
            const STEPS: u64 = 1 << 32;
            let progress = report::progress("building meshes", STEPS);
            Ok((
                source.build(&|share| progress.inc((share * STEPS as f32) as u64)),
                flight,
                triangles,
            ))
        };
        let (mut headless, (scene, flight, source_triangles)) = match imported {
            Some(source) => std::thread::scope(|scope| {
                let opening = scope.spawn(|| Headless::new(&device));
                let prepared = prepare(source)?;
                anyhow::Ok((
                    opening.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
                    prepared,
                ))
            })?,
            None => {
                let headless = Headless::new(&device)?;
                let is_software =
                    headless.gpu().capabilities().device_type == PhysicalDeviceType::CPU;
                (
                    headless,
                    prepare(demo::city(if is_software {
                        demo::Scale::Small
                    } else {
                        demo::Scale::Full
                    })?)?,
                )
            }
        };
        let scene = headless.upload(&scene).with_context(|| options.scene.display().to_string())?;
        Ok(Self { headless, scene, flight, source_triangles })
    }

    pub fn draw(&mut self, view: &mut View, settings: Settings, frame: u32) -> Result<Outcome> {
        let shot = Shot { scene: &self.scene, camera: self.flight.camera(frame), settings };
        Ok(self.headless.draw(view, &shot)?)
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
