//! Times every raster path on generated scenes that each stress one thing, and checks the promise
//! on them. `cargo bench --bench workloads -- NAME` runs the rows whose names contain NAME.

#[allow(dead_code)]
#[path = "../pvs/scenes.rs"]
mod rooms;
mod scenes;
#[allow(dead_code)]
#[path = "../../tests/render/shapes.rs"]
mod shapes;

use std::time::Instant;

use cullet::Result;
use cullet::glam::UVec2;
use cullet::headless::{DeviceOptions, Headless};
use cullet::math::Camera;
use cullet::renderer::{Culls, FrameStats, GpuScene, Picture, Raster, Settings, Shot, View};

/// The card's clock drops while a scene is built, and takes this long to rise.
const WARM_UP_MS: f64 = 200.0;
const CHECKED_FRAMES: usize = 3;

fn main() -> Result<()> {
    let filters: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let is_wanted =
        |name: &str| filters.is_empty() || filters.iter().any(|part| name.contains(part));
    let mut headless = Headless::new(&DeviceOptions::default())?;
    let device = headless.gpu().capabilities().clone();
    let paths: Vec<_> =
        Raster::FIXED.into_iter().filter(|path| path.missing_feature(&device).is_none()).collect();
    println!("Mean GPU ms on {}\n", device.name);
    let names: String = paths.iter().map(|path| format!(" {path} |")).collect();
    println!(
        "| Scene | Build, s |{names} auto | auto, no culls | LOD outliers, % | Wrong pixels |"
    );
    println!("|---|{}", "--:|".repeat(paths.len() + 5));

    for (make, rows) in scenes::ALL {
        let mut rows = rows.iter().filter(|row| is_wanted(row.name)).peekable();
        if rows.peek().is_none() {
            continue;
        }
        let (source, start) = (make()?, Instant::now());
        let scene = source.build(&|_| ());
        let (build_seconds, uploaded) = (start.elapsed().as_secs_f64(), headless.upload(&scene)?);
        for row in rows {
            print!("| {} | {build_seconds:.2} |", row.name);
            let flight = row.flight(&scene.flight);
            let mut run = Run { headless: &mut headless, scene: &uploaded, flight, size: row.size };
            run.print_row(
                &paths,
                Settings { lod_error_px: row.lod_error_px, ..Settings::default() },
            )?;
        }
    }
    Ok(())
}

struct Run<'a> {
    headless: &'a mut Headless,
    scene: &'a GpuScene,
    flight: Vec<Camera>,
    size: UVec2,
}

impl Run<'_> {
    fn print_row(&mut self, paths: &[Raster], auto: Settings) -> Result<()> {
        let mut wrong = 0;
        for &raster in paths {
            self.print_mean_ms(Settings { raster, ..auto })?;
            wrong += self.wrong_pixels(Settings { raster, ..auto })?;
        }
        self.print_mean_ms(auto)?;
        self.print_mean_ms(Settings { culls: Culls::NONE, ..auto })?;
        let mut view = View::new(self.size);
        let [simplified, full] = [auto.lod_error_px, 0.0]
            .map(|lod_error_px| self.picture(&mut view, 0, Settings { lod_error_px, ..auto }));
        println!(" {:.3} | {wrong} |", simplified?.lod_outliers(&full?) * 100.0);
        Ok(())
    }

    fn print_mean_ms(&mut self, settings: Settings) -> Result<()> {
        let (mut view, mut warmed_ms) = (View::new(self.size), 0.0);
        let frames = loop {
            for &camera in &self.flight {
                self.headless.submit(&mut view, &Shot { scene: self.scene, camera, settings })?;
            }
            let frames = self.headless.finish()?;
            if warmed_ms > WARM_UP_MS {
                break frames;
            }
            warmed_ms += frames.iter().map(FrameStats::gpu_ms).sum::<f64>();
        };
        if frames.iter().any(FrameStats::lost_geometry) {
            print!(" overflow |");
        } else {
            print!(
                " {:.2} |",
                frames.iter().map(FrameStats::gpu_ms).sum::<f64>() / frames.len() as f64
            );
        }
        Ok(())
    }

    /// Among the flight's first frames, in depth, against no culling.
    fn wrong_pixels(&mut self, settings: Settings) -> Result<usize> {
        let [mut culled, mut unculled] = [(); 2].map(|()| View::new(self.size));
        let wrong = |frame| {
            let expected =
                self.picture(&mut unculled, frame, Settings { culls: Culls::NONE, ..settings })?;
            Ok(self.picture(&mut culled, frame, settings)?.differences(&expected).depth)
        };
        (0..CHECKED_FRAMES).map(wrong).sum()
    }

    fn picture(&mut self, view: &mut View, frame: usize, settings: Settings) -> Result<Picture> {
        let shot = Shot { scene: self.scene, camera: self.flight[frame], settings };
        Ok(self.headless.render(view, &shot)?.0)
    }
}
