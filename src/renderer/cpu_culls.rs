//! The culls that run on the CPU while a frame is recorded.

use std::sync::Arc;
use std::time::Instant;

use glam::UVec2;

use super::gpu_scene::World;
use super::{CpuCull, Settings};
use crate::error::Result;
use crate::gpu::{Buffer, Commands};
use crate::math::{Aabb, Camera, Frustum};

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

pub(super) fn run(
    commands: &mut Commands,
    world: &mut World,
    (camera, size): (&Camera, UVec2),
    settings: &Settings,
    groups: u32,
) -> Result<CpuResults> {
    let mut results =
        CpuResults { occluder_distances: (UVec2::ONE, vec![0.0]), ..CpuResults::default() };
    if !settings.culls.bvh {
        return Ok(results);
    }
    let start = Instant::now();
    world.fit_bvh()?;
    let kept = world.bvh().cull(&Frustum::new(camera, size));
    let (ms, taken) = (start.elapsed().as_secs_f64() * 1e3, world.bvh().len() as u64);
    results.reports.push(CpuCull { name: "bvh", ms, taken, kept: kept.count() as u64 });
    let mut mask = kept.mask().to_vec();
    mask.resize(groups as usize * size_of::<u32>(), 0);
    results.members = Some(commands.staged(&mask)?);
    Ok(results)
}
