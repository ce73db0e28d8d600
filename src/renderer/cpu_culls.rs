//! The culls that run on the CPU while a frame is recorded: the BVH, the PVS, then software occlusion.

use std::sync::Arc;
use std::time::Instant;

use glam::UVec2;

use super::gpu_scene::World;
use super::{CpuCull, Settings, Show};
use crate::error::Result;
use crate::gpu::{Buffer, Commands};
use crate::math::{Aabb, Camera, Frustum};
use crate::visibility::{OcclusionCuller, Pvs};

/// More would only hide each other.
const MOST_SHOWN_CELLS: usize = 400;

#[derive(Default)]
pub(super) struct CpuResults {
    /// A word for each instance group, with a bit for each member that they kept, if any ran.
    pub members: Option<Arc<Buffer>>,
    pub reports: Vec<CpuCull>,
    /// Groups before this one hold only what the PVS has dealt with.
    pub first_queried_group: u32,
    /// For the debug views.
    pub occluder_distances: (UVec2, Vec<f32>),
    pub pvs_cells: Vec<Aabb>,
}

/// Reports on culls that run one after another.
struct Reporter {
    reports: Vec<CpuCull>,
    start: Instant,
    left: u64,
}

impl Reporter {
    fn note(&mut self, name: &'static str, kept: u64) {
        let ms = std::mem::replace(&mut self.start, Instant::now()).elapsed().as_secs_f64() * 1e3;
        self.reports.push(CpuCull {
            name,
            ms,
            taken: std::mem::replace(&mut self.left, kept),
            kept,
        });
    }
}

fn count(masks: &[u32]) -> u64 {
    masks.iter().map(|mask| u64::from(mask.count_ones())).sum()
}

/// `depth_bounds` is what the frame narrows an orthographic camera's depth range to.
pub(super) fn run(
    commands: &mut Commands,
    world: &mut World,
    culler: &mut OcclusionCuller,
    (camera, size, depth_bounds): (&Camera, UVec2, &Aabb),
    settings: &Settings,
) -> Result<CpuResults> {
    let (culls, mut results) = (settings.culls, CpuResults::default());
    let mut reporter =
        Reporter { reports: Vec::new(), start: Instant::now(), left: world.instance_count() };
    let draws_occluders = culls.software || settings.show == Show::Occluders;
    if culls.bvh || draws_occluders {
        world.fit_bvh()?;
    }
    if draws_occluders {
        world.make_occluders();
    }
    let world = &*world;
    let mut boxes =
        (culls.bvh || draws_occluders).then(|| world.bvh().cull(&Frustum::new(camera, size)));
    if let Some(boxes) = boxes.as_ref().filter(|_| culls.bvh) {
        reporter.note("bvh", boxes.count() as u64);
    }

    let mut masks = None;
    if culls.pvs {
        let found = world.pvs.as_deref().and_then(|pvs| Some((pvs, pvs.cell(camera, size)?)));
        let mut kept = found
            .map_or_else(|| world.members(), |(pvs, cell)| world.potentially_visible(pvs, cell));
        results.first_queried_group = if found.is_some() { world.static_groups() } else { 0 };
        boxes.iter_mut().for_each(|boxes| boxes.intersect(&mut kept));
        reporter.note("pvs", count(&kept));
        masks = Some(kept);
    }

    if let Some(boxes) = boxes.as_mut().filter(|_| draws_occluders) {
        // Showing the buffer must not cull with it.
        let mut shown = (!culls.software).then(|| boxes.clone());
        let tested = shown.as_mut().unwrap_or(boxes);
        culler.clear(camera, size, settings.lod_error_px, depth_bounds)?;
        culler.pick_and_cull(tested, |slot| world.occluder(slot));
        if culls.software {
            reporter.note("software", tested.count() as u64);
        }
    }
    if let Some(mut boxes) = boxes.filter(|_| culls.bvh || culls.software) {
        boxes.intersect(masks.get_or_insert_with(|| world.members()));
    }
    results.members = masks.map(|masks| commands.staged(&masks)).transpose()?;
    results.reports = reporter.reports;

    match settings.show {
        Show::Occluders => {
            let shown = |distance: f32| if distance.is_finite() { distance } else { 0.0 };
            results.occluder_distances =
                (culler.cells(), culler.distances().into_iter().map(shown).collect());
        }
        Show::PvsCells => {
            results.pvs_cells = world.pvs.iter().flat_map(|pvs| cells_near(pvs, camera)).collect()
        }
        _ => {}
    }
    Ok(results)
}

fn cells_near(pvs: &Pvs, camera: &Camera) -> Vec<Aabb> {
    let mut cells: Vec<_> = pvs.cells().map(|(_, bounds)| bounds).collect();
    let distance = |cell: &Aabb| cell.center().distance_squared(camera.eye);
    if cells.len() > MOST_SHOWN_CELLS {
        cells.select_nth_unstable_by(MOST_SHOWN_CELLS, |a, b| distance(a).total_cmp(&distance(b)));
        cells.truncate(MOST_SHOWN_CELLS);
    }
    cells
}
