//! `cullet bench --compare`

use anyhow::Result;
use cullet::renderer::{Counts, Culls, FrameStats, Picture, Raster, Settings, View};
use serde_json::{Value, json};

use crate::args::Options;
use crate::bench::{Keep, fly};
use crate::flight::Flight;
use crate::report::{self, rounded};
use crate::stage::{CpuTimes, Stage};

/// Each technique with only a frustum cull beside it, then all the default ones together.
const TECHNIQUES: [&str; 11] = [
    "frustum",
    "bvh",
    "frustum,cone",
    "frustum,triangle",
    "frustum,hiz",
    "frustum,software",
    "frustum,pvs",
    "frustum,queries",
    "frustum,pvs,queries",
    "frustum,reproject",
    "default",
];
/// Overdraw and wrong pixels take pictures of their own, so only this many frames get them.
const PICTURED_FRAMES: u32 = 4;

pub fn run(options: &Options) -> Result<()> {
    let mut stage = Stage::new(options, Flight::moving)?;
    let frame_count = options.frames.unwrap_or(stage.flight.frame_count());
    let unculled = unculled_pictures(&mut stage, options, frame_count)?;
    let mut rows = Vec::new();
    for name in TECHNIQUES {
        let settings = Settings { culls: name.parse()?, ..options.settings() };
        if settings.culls.pvs && stage.scene.pvs().is_none() {
            continue;
        }
        let flown =
            fly(&mut stage, &mut View::new(options.size), settings, frame_count, Keep::default())?;
        let (overdraw, wrong_pixels) = check_pictures(&mut stage, options, settings, &unculled)?;
        let mut counts = Counts::default();
        flown.frames.iter().for_each(|frame| counts += frame.counts);
        let mean = |total: f64| total / f64::from(frame_count);
        let left = |kept: u64| mean(kept as f64).round() as u64;
        // The time of a flight that lost geometry means nothing.
        let is_whole = !flown.frames.iter().any(FrameStats::lost_geometry);
        rows.push(json!({
            "cull": name,
            "cpu_ms": rounded(mean(flown.cpu.iter().map(CpuTimes::work_ms).sum())),
            "gpu_ms": is_whole.then(|| rounded(mean(flown.frames.iter().map(FrameStats::gpu_ms).sum()))),
            "instances": left(counts.instances.kept()),
            "clusters": left(counts.clusters.kept()),
            "triangles": left(counts.triangles.kept()),
            "overdraw": overdraw,
            "wrong_pixels": wrong_pixels,
        }));
    }
    if stage.scene.pvs().is_none() {
        report::say("pvs is left out: it needs a file from `cullet bake --pvs`");
    }
    if options.json {
        return report::print(
            &json!({ "device": stage.device_name(), "frames": frame_count, "techniques": rows }),
            true,
        );
    }
    report::print_table(&rows)
}

/// The frames that get pictures, each drawn with no culling.
fn unculled_pictures(
    stage: &mut Stage,
    options: &Options,
    frame_count: u32,
) -> Result<Vec<(u32, Picture)>> {
    let (settings, mut view) =
        (Settings { culls: Culls::NONE, ..options.settings() }, View::new(options.size));
    let picture = |frame| {
        stage.draw(&mut view, settings, frame)?;
        Ok((frame, stage.headless.read(&view)?))
    };
    Flight::spread(0..frame_count, PICTURED_FRAMES).map(picture).collect()
}

/// Returns the fragments a pixel of one forward pass with no prepass, and the pixels whose depth
/// differs from `unculled`.
fn check_pictures(
    stage: &mut Stage,
    options: &Options,
    settings: Settings,
    unculled: &[(u32, Picture)],
) -> Result<(Value, usize)> {
    let (mut shaded, mut wrong_pixels, mut view) = (Counts::default(), 0, View::new(options.size));
    for (frame, expected) in unculled {
        stage.draw_with_history(&mut view, settings, *frame)?;
        wrong_pixels += stage.headless.read(&view)?.differences(expected).depth;
        let forward = Settings { raster: Raster::Indirect, prepass: false, ..settings };
        shaded += stage.draw_with_history(&mut view, forward, *frame)?.counts;
    }
    Ok((report::fragments_per_pixel(&shaded, unculled.len() as u32, options.size), wrong_pixels))
}
