//! `cullet bench`

use std::fs::File;
use std::io::BufWriter;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use cullet::renderer::{Counts, FrameStats, Overflow, Picture, Settings, View};
use serde_json::{Map, Value, json};

use crate::args::{BadUsage, Files, Options, Profile};
use crate::capture::Capture;
use crate::flight::Flight;
use crate::report::{self, rounded};
use crate::stage::{CpuTimes, Stage};
use crate::{files, trace};

/// Long enough for a card to raise its clock.
const WARM_UP: Duration = Duration::from_millis(300);

pub fn run(options: &Options, files: &Files, profile: &Profile) -> Result<()> {
    files.check(options, profile.trace.as_ref())?;
    let capture = Capture::of(profile.capture)?;
    let mut stage = Stage::new(options, Flight::moving)?;
    let frame_count = options.frames.unwrap_or(stage.flight.frame_count());
    for (option, frame) in [("--frame", options.frame), ("--capture", profile.capture)] {
        if let Some(frame) = frame.filter(|&frame| frame >= frame_count) {
            let message = format!("{option} {frame} is not among the {frame_count} timed frames");
            return Err(BadUsage(message).into());
        }
    }
    let mut view = View::new(options.size);
    let saved_frame = files.are_wanted().then(|| options.frame.unwrap_or(frame_count - 1));
    let keep = Keep { saved_frame, capture };
    let Flown { frames, cpu, picture } =
        fly(&mut stage, &mut view, options.settings(), frame_count, keep)?;
    if let Some(frame) = frames.iter().position(FrameStats::lost_geometry) {
        bail!(
            "frame {frame} lost geometry to a full list, so its time means nothing; cull more, or raise --lod"
        );
    }
    picture.iter().try_for_each(|picture| files.save(picture))?;
    if let Some(path) = &profile.trace {
        let (scene, device) = (options.scene.to_string_lossy(), stage.device_name());
        File::create(path)
            .and_then(|file| {
                trace::write(&mut BufWriter::new(file), &scene, &device, &cpu, &frames)
            })
            .with_context(|| files::cannot_write(path))?;
    }
    let cpu_ms = cpu.iter().map(CpuTimes::work_ms).collect();
    report::print(&results(options, &stage, &view, &frames, cpu_ms), options.json)
}

/// The timed frames of a flight.
pub struct Flown {
    pub frames: Vec<FrameStats>,
    pub cpu: Vec<CpuTimes>,
    picture: Option<Picture>,
}

/// What to keep of a flight besides its times.
#[derive(Default)]
pub struct Keep {
    saved_frame: Option<u32>,
    capture: Capture,
}

pub fn fly(
    stage: &mut Stage,
    view: &mut View,
    settings: Settings,
    frame_count: u32,
    Keep { saved_frame, mut capture }: Keep,
) -> Result<Flown> {
    let progress = report::progress("timing", frame_count.into());
    // This one makes the pipelines, and sizes the lists for the first pose.
    stage.draw(view, settings, 0)?;
    let (start, mut warm_up_frames) = (Instant::now(), 0);
    while start.elapsed() < WARM_UP {
        stage.submit(view, settings, 0)?;
        warm_up_frames += 1;
    }
    let (mut cpu, mut picture) = (Vec::new(), None);
    for frame in 0..frame_count {
        cpu.push(capture.around(frame, || stage.submit(view, settings, frame))?);
        if saved_frame == Some(frame) {
            picture = Some(stage.headless.read(view)?);
        }
        progress.inc(1);
    }
    Ok(Flown { frames: stage.headless.finish()?.split_off(warm_up_frames), cpu, picture })
}

fn results(
    options: &Options,
    stage: &Stage,
    view: &View,
    frames: &[FrameStats],
    cpu_ms: Vec<f64>,
) -> Value {
    let (count, mut counts) = (frames.len() as u32, Counts::default());
    frames.iter().for_each(|frame| counts += frame.counts);
    let gpu_ms: Vec<_> = frames.iter().map(FrameStats::gpu_ms).collect();
    let slowest = (0..gpu_ms.len()).max_by(|&a, &b| gpu_ms[a].total_cmp(&gpu_ms[b]));
    let memory = stage.scene.memory();
    json!({
        "device": stage.device_name(),
        "raster": frames[0].raster.to_string(),
        "size": options.size.to_array(),
        "frames": count,
        "gpu_ms": summary(gpu_ms),
        "cpu_ms": summary(cpu_ms),
        "slowest_frame": slowest,
        "overflowed_frames": frames.iter().filter(|frame| frame.overflow != Overflow::None).count(),
        "passes": mean_passes(frames),
        "slowest_frame_passes": slowest.map(|frame| mean_passes(&frames[frame..=frame])),
        "fragments_per_pixel": report::fragments_per_pixel(&counts, count, options.size),
        "cpu_culls": report::cpu_culls(&frames.iter().map(|frame| &frame.cpu_culls[..]).collect::<Vec<_>>()),
        "counts": report::counts(&counts, count),
        "memory": {
            "total_bytes": stage.headless.gpu().reserved_bytes(),
            "geometry_bytes": memory.geometry,
            "instance_bytes": memory.instances,
            "texture_bytes": memory.textures,
            "target_bytes": view.target_bytes(),
            "list_bytes": view.list_bytes(),
            "geometry_bytes_per_triangle": rounded(memory.geometry as f64 / stage.source_triangles.max(1) as f64),
        },
    })
}

fn summary(mut values: Vec<f64>) -> Value {
    values.sort_by(f64::total_cmp);
    let percentile = |percent: usize| rounded(values[(values.len() * percent).div_ceil(100) - 1]);
    let mean = rounded(values.iter().sum::<f64>() / values.len() as f64);
    json!({ "mean": mean, "median": percentile(50), "p99": percentile(99), "max": percentile(100) })
}

/// Each pass's mean milliseconds a frame, both phases together, in the order they first run.
fn mean_passes(frames: &[FrameStats]) -> Value {
    report::pass_totals(frames)
        .into_iter()
        .map(|(name, total)| (name.into(), rounded(total / frames.len() as f64).into()))
        .collect::<Map<_, _>>()
        .into()
}
