//! Times every raster path on generated scenes that each stress one thing, and checks the promise
//! on them. `cargo bench --bench workloads -- NAME` runs those whose names contain NAME.

mod scenes;

use std::time::Instant;

use cullet::Result;
use cullet::glam::UVec2;
use cullet::headless::{DeviceOptions, Headless};
use cullet::math::Camera;
use cullet::renderer::{Culls, FrameStats, GpuScene, Raster, Settings, Shot, View};

const SIZE: UVec2 = UVec2::new(1920, 1080);

fn main() -> Result<()> {
    let filter =
        std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let mut headless = Headless::new(&DeviceOptions::default())?;
    let device = headless.gpu().capabilities().clone();
    let paths: Vec<_> =
        Raster::FIXED.into_iter().filter(|path| path.missing_feature(&device).is_none()).collect();
    println!("Mean GPU ms at {}x{} on {}\n", SIZE.x, SIZE.y, device.name);
    let names: String = paths.iter().map(|path| format!(" {path} |")).collect();
    println!("| Scene | Build, s |{names} LOD outliers, % | Wrong pixels |");
    println!("|---|{}", "--:|".repeat(paths.len() + 3));

    for (name, make) in scenes::ALL.into_iter().filter(|(name, _)| name.contains(&filter)) {
        let (source, start) = (make()?, Instant::now());
        let scene = source.build(&|_| ());
        print!("| {name} | {:.2} |", start.elapsed().as_secs_f64());
        let (uploaded, mut wrong) = (headless.upload(&scene)?, 0);
        let mut run = Run {
            headless: &mut headless,
            scene: &uploaded,
            flight: &scene.flight,
            view: View::new(SIZE),
        };
        for &raster in &paths {
            let settings = Settings { raster, ..Settings::default() };
            match run.mean_ms(settings)? {
                Some(ms) => print!(" {ms:.2} |"),
                None => print!(" overflow |"),
            }
            wrong += run
                .last_frame(settings)?
                .differences(&run.last_frame(Settings { culls: Culls::NONE, ..settings })?)
                .depth;
        }
        let [simplified, full] = [1.0, 0.0]
            .map(|lod_error_px| run.last_frame(Settings { lod_error_px, ..Settings::default() }));
        println!(" {:.3} | {wrong} |", simplified?.lod_outliers(&full?) * 100.0);
    }
    Ok(())
}

struct Run<'a> {
    headless: &'a mut Headless,
    scene: &'a GpuScene,
    flight: &'a [Camera],
    view: View,
}

impl Run<'_> {
    /// `None` if a frame lost geometry.
    fn mean_ms(&mut self, settings: Settings) -> Result<Option<f64>> {
        // The card's clock drops while a scene is built, and takes this long to rise.
        const WARM_UP_MS: f64 = 300.0;
        let mut warmed_ms = 0.0;
        let frames = loop {
            for &camera in self.flight {
                self.headless
                    .submit(&mut self.view, &Shot { scene: self.scene, camera, settings })?;
            }
            let frames = self.headless.finish()?;
            if warmed_ms > WARM_UP_MS {
                break frames;
            }
            warmed_ms += frames.iter().map(FrameStats::gpu_ms).sum::<f64>();
        };
        let mean = frames.iter().map(FrameStats::gpu_ms).sum::<f64>() / frames.len() as f64;
        Ok((!frames.iter().any(FrameStats::lost_geometry)).then_some(mean))
    }

    fn last_frame(&mut self, settings: Settings) -> Result<cullet::renderer::Picture> {
        let shot = Shot { scene: self.scene, camera: self.flight[self.flight.len() - 1], settings };
        Ok(self.headless.render(&mut self.view, &shot)?.0)
    }
}
