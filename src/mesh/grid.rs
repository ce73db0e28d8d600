//! Rounds the positions of dense meshes to a fine grid, so that clusters store them in fewer bits.
//!
//! This is the only place where a position changes at full detail; `encode` is lossless.

use glam::Vec3;
use rayon::prelude::*;

use super::parallel::each_mut;
use super::patch::OPEN;
use super::weld::Welded;

/// Smaller meshes keep their exact positions: there is little to save, and their flat faces may
/// be meant to touch other meshes exactly.
const LEAST_DENSE_TRIANGLES: usize = 1 << 15;
/// The step is at most this share of the mesh's size, and at most this share of a typical edge.
const SIZE_SHARE: f32 = 1.0 / (1 << 20) as f32;
const EDGE_SHARE: f32 = 1.0 / (1 << 10) as f32;
/// An instance may stretch a thin axis, so each axis has at least this many steps of its own.
const LEAST_STEPS_AN_AXIS: f32 = (1 << 16) as f32;
/// Detail whose edges are shorter than this many steps is left exact.
const LEAST_EDGE_STEPS: f32 = 256.0;
/// Enough to tell the typical edge.
const MOST_SAMPLED_POINTS: usize = 1 << 16;

/// A grid whose steps are powers of two. An axis with a step of 0 is left exact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    steps: Vec3,
}

impl Grid {
    /// Rounds the mesh's positions, if it is dense enough for that to pay. Open edges stay exact,
    /// since another mesh may share them.
    pub fn snap_dense(mesh: &mut Welded) -> Option<Self> {
        if mesh.triangles().count() < LEAST_DENSE_TRIANGLES {
            return None;
        }
        let sample = mesh.points.iter().step_by(mesh.points.len().div_ceil(MOST_SAMPLED_POINTS));
        let mut lengths: Vec<_> = sample.map(|point| point.longest_edge).collect();
        let middle = lengths.len() / 2;
        let typical = *lengths.select_nth_unstable_by(middle, f32::total_cmp).1;
        let size = 2.0 * mesh.bounds.half_extent().as_vec3();
        let step = (size.max_element() * SIZE_SHARE).min(typical * EDGE_SHARE);
        let grid = Self {
            steps: (size / LEAST_STEPS_AN_AXIS).map(|most| most.min(step).log2().floor().exp2()),
        };

        each_mut(&mut mesh.points).for_each(|(_, point)| {
            if point.flags & OPEN == 0
                && point.longest_edge >= LEAST_EDGE_STEPS * grid.steps.max_element()
            {
                point.position = grid.snap(point.position);
            }
        });
        Some(grid)
    }

    pub fn snap(self, position: Vec3) -> Vec3 {
        let steps = self.steps.as_dvec3();
        let snapped = ((position.as_dvec3() / steps).round() * steps).as_vec3() + 0.0;
        Vec3::select(snapped.is_finite_mask(), snapped, position)
    }
}
