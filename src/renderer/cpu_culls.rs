//! The culls that run on the CPU while a frame is recorded.

use std::sync::Arc;
use std::time::Instant;

use super::{CpuCull, Shot};
use crate::error::Result;
use crate::gpu::{Buffer, Gpu};
use crate::math::Frustum;

/// A bit for each instance that they kept, if any is on, and each one's report.
pub(super) fn run(
    gpu: &Arc<Gpu>,
    shot: &Shot,
    size: glam::UVec2,
) -> Result<(Option<Buffer>, Vec<CpuCull>)> {
    if !shot.settings.culls.bvh {
        return Ok((None, Vec::new()));
    }
    let (start, bvh) = (Instant::now(), &shot.scene.bvh);
    let kept = bvh.cull(&Frustum::new(&shot.camera, size));
    let ms = start.elapsed().as_secs_f64() * 1e3;
    let report = CpuCull { name: "bvh", ms, taken: bvh.len() as u64, kept: kept.count() as u64 };
    // Whole words; the GPU ignores bits past the last instance.
    let mut mask = kept.mask().to_vec();
    mask.resize(mask.len().next_multiple_of(size_of::<u32>()), 0);
    Ok((Some(Buffer::staging(gpu, "instances kept by the CPU", &mask)?), vec![report]))
}
