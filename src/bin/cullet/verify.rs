//! `cullet verify`

use anyhow::{Result, ensure};
use cullet::headless::Headless;
use cullet::renderer::{Culls, Picture, Settings, Shot, View};
use serde_json::json;

use crate::args::Options;
use crate::flight::Flight;
use crate::report;
use crate::stage::Stage;

/// Snapping can turn an edge-on triangle round, which the cone test cannot foresee.
const CONE_ALLOWANCE_PER_MILLION: u64 = 2;
/// A PVS is sampled, and may miss this share of a flight's pixels.
const MOST_PVS_MISSES: f64 = 1e-4;

#[derive(Default)]
struct Findings {
    broken_frames: Vec<u32>,
    wrong_pixels: usize,
    cone_pixels: usize,
    pvs_pixels: usize,
    tied_pixels: usize,
}

pub fn run(options: &Options, lod_frames: u32) -> Result<()> {
    let mut stage = Stage::new(options, Flight::moving)?;
    let first = options.frame.unwrap_or(0);
    let count = options.frames.unwrap_or(if options.frame.is_some() {
        1
    } else {
        stage.flight.frame_count()
    });
    let frames = first..first + count;
    let (mut culled, mut reference) = (View::new(options.size), View::new(options.size));
    let (mut findings, mut raster) = (Findings::default(), options.raster);
    let progress = report::progress("verifying", count.into());
    stage.draw_history(&mut culled, options.settings(), first)?;
    for frame in frames.clone() {
        stage.pose(frame)?;
        let (headless, shot) = stage.shot(options.settings(), frame);
        let (picture, outcome) = headless.render(&mut culled, &shot)?;
        raster = outcome.raster;
        findings.check(headless, &mut reference, &shot, frame, &picture)?;
        progress.inc(1);
    }
    drop((progress, reference));

    let lod_frames = if options.lod > 0.0 { lod_frames.min(count) } else { 0 };
    let progress = report::progress("comparing with full detail", lod_frames.into());
    let (mut lod, mut worst) = (Vec::new(), 0.0_f64);
    for frame in Flight::spread(frames.clone(), lod_frames) {
        stage.pose(frame)?;
        let (headless, shot) = stage.shot(options.settings(), frame);
        let outliers = lod_outliers(headless, &mut culled, &shot)?;
        worst = worst.max(outliers);
        lod.push(json!({ "frame": frame, "outlier_percent": report::rounded(outliers * 100.0) }));
        progress.inc(1);
    }
    drop(progress);

    let Findings { broken_frames, wrong_pixels, cone_pixels, pvs_pixels, tied_pixels } = findings;
    let pvs_misses =
        pvs_pixels as f64 / (options.size.as_dvec2().element_product() * f64::from(count));
    let within_bound = worst <= Picture::MOST_LOD_OUTLIERS;
    let results = json!({
        "device": stage.device_name(),
        "raster": raster.to_string(),
        "frames": frames.len(),
        "passed": broken_frames.is_empty() && pvs_misses < MOST_PVS_MISSES,
        "broken_frames": broken_frames,
        "wrong_pixels": wrong_pixels,
        "pixels_within_cone_allowance": cone_pixels,
        "pvs": options.cull.pvs.then(|| json!({
            "missed_pixels": pvs_pixels,
            "missed_percent": pvs_misses * 100.0,
            "bound_percent": MOST_PVS_MISSES * 100.0,
        })),
        "pixels_tied_in_depth": tied_pixels,
        "lod": (!lod.is_empty()).then(|| json!({
            "within_bound": within_bound,
            "bound_percent": Picture::MOST_LOD_OUTLIERS * 100.0,
            "worst_percent": report::rounded(worst * 100.0),
            "frames": lod,
        })),
    });
    report::print(&results, options.json)?;
    // The bound is stated for an error of one pixel.
    if !within_bound && options.lod <= 1.0 {
        report::say("warning: the level of detail misses its bound; lower --lod for this scene");
    }
    ensure!(
        broken_frames.is_empty(),
        "culling changed {wrong_pixels} pixels in {} frames",
        broken_frames.len()
    );
    ensure!(
        pvs_misses < MOST_PVS_MISSES,
        "the PVS missed {:.4}% of the pixels",
        pvs_misses * 100.0
    );
    Ok(())
}

fn with_culls<'a>(shot: &Shot<'a>, culls: Culls) -> Shot<'a> {
    Shot { settings: Settings { culls, ..shot.settings }, ..*shot }
}

impl Findings {
    fn check(
        &mut self,
        headless: &mut Headless,
        view: &mut View,
        shot: &Shot,
        frame: u32,
        picture: &Picture,
    ) -> Result<()> {
        let mut expected = headless.render(view, &with_culls(shot, Culls::NONE))?.0;
        // What the PVS misses on its own is counted apart; the other culls must add nothing to it.
        let mut alone = Culls::NONE;
        alone.pvs = shot.settings.culls.pvs;
        if alone.pvs && picture.differences(&expected).depth > 0 {
            let sampled = headless.render(view, &with_culls(shot, alone))?.0;
            self.pvs_pixels += sampled.differences(&expected).depth;
            expected = sampled;
        }
        let differences = picture.differences(&expected);
        self.tied_pixels += differences.color_only;
        if differences.depth == 0 {
            return Ok(());
        }
        // The allowance is the cone test's alone, so that test alone must give the same picture.
        alone.cone = shot.settings.culls.cone;
        let allowed = (picture.depth.len() as u64 * CONE_ALLOWANCE_PER_MILLION).div_ceil(1_000_000);
        if differences.depth as u64 <= allowed
            && picture.differences(&headless.render(view, &with_culls(shot, alone))?.0).depth == 0
        {
            self.cone_pixels += differences.depth;
        } else {
            self.wrong_pixels += differences.depth;
            self.broken_frames.push(frame);
        }
        Ok(())
    }
}

fn lod_outliers(headless: &mut Headless, view: &mut View, shot: &Shot) -> Result<f64> {
    let shot = with_culls(shot, Culls::default());
    // Drawn first, this leaves the history that spares full detail most of its work.
    let (simplified, _) = headless.render(view, &shot)?;
    let (full, _) = headless.render(
        view,
        &Shot { settings: Settings { lod_error_px: 0.0, ..shot.settings }, ..shot },
    )?;
    Ok(simplified.lod_outliers(&full))
}
