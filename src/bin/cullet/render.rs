//! `cullet render`

use anyhow::Result;
use cullet::renderer::View;
use serde_json::json;

use crate::args::{BadUsage, Files, Options};
use crate::capture::Capture;
use crate::flight::Flight;
use crate::report;
use crate::stage::Stage;

pub fn run(options: &Options, files: &Files, captured: Option<u32>) -> Result<()> {
    files.check(options, None)?;
    let frame = options.frame.or(captured).unwrap_or(0);
    if captured.is_some_and(|captured| captured != frame) {
        return Err(BadUsage("--capture and --frame name different frames".into()).into());
    }
    let mut capture = Capture::of(captured)?;
    let mut stage = Stage::new(options, Flight::as_given)?;

    let (mut view, settings) = (View::new(options.size), options.settings());
    let progress = report::progress("drawing", 2);
    stage.draw_history(&mut view, settings, frame)?;
    progress.inc(1);
    let outcome = capture.around(frame, || stage.draw(&mut view, settings, frame))?;
    drop(progress);
    files.save(&stage.headless.read(&view)?)?;

    let results = json!({
        "device": stage.device_name(),
        "raster": outcome.raster.to_string(),
        "size": options.size.to_array(),
        "frame": frame,
        "overflows": outcome.overflows,
        "batches": outcome.batches,
        "fragments_per_pixel": report::fragments_per_pixel(&outcome.counts, 1, options.size),
        "cpu_culls": report::cpu_culls(&[&outcome.cpu_culls]),
        "counts": report::counts(&outcome.counts, 1),
    });
    if options.json {
        return report::print(&results, true);
    }
    let (triangles, device) = (outcome.counts.triangles.kept(), stage.device_name());
    let saved = files.output.iter().chain(&files.depth).map(|path| path.display().to_string());
    report::say(&format!(
        "wrote {}: {triangles} triangles on {device}, {} path",
        saved.collect::<Vec<_>>().join(" and "),
        outcome.raster
    ));
    if outcome.overflows > 0 {
        report::say(&format!(
            "lists overflowed {} times; the picture is whole, from {} batches",
            outcome.overflows, outcome.batches
        ));
    }
    Ok(())
}
