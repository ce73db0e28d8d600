//! Rounds the positions of dense meshes to a fine grid, so that clusters store them in fewer bits.
//!
//! This is the only place where a position changes at full detail; `encode` is lossless.

use glam::Vec3;

use super::patch::{OPEN, Patch};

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

/// A grid whose steps are powers of two. An axis with a step of 0 is left exact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    steps: Vec3,
}

impl Grid {
    /// Rounds the patch's positions, if it is dense enough for that to pay. Open edges stay exact,
    /// since another mesh may share them.
    pub fn snap_dense(patch: &mut Patch) -> Option<Self> {
        if patch.triangles.len() < LEAST_DENSE_TRIANGLES {
            return None;
        }
        let longest_edges = patch.longest_edges();
        let mut lengths: Vec<_> =
            patch.vertices.iter().map(|v| longest_edges[v.point as usize]).collect();
        let typical = *lengths.select_nth_unstable_by(patch.vertices.len() / 2, f32::total_cmp).1;
        let size = 2.0 * patch.bounds().half_extent().as_vec3();
        let step = (size.max_element() * SIZE_SHARE).min(typical * EDGE_SHARE);
        let grid = Self {
            steps: (size / LEAST_STEPS_AN_AXIS).map(|most| most.min(step).log2().floor().exp2()),
        };

        for vertex in patch.vertices.iter_mut().filter(|vertex| vertex.flags & OPEN == 0) {
            if longest_edges[vertex.point as usize] >= LEAST_EDGE_STEPS * grid.steps.max_element() {
                vertex.position = grid.snap(vertex.position);
            }
        }
        Some(grid)
    }

    pub fn snap(self, position: Vec3) -> Vec3 {
        let steps = self.steps.as_dvec3();
        let snapped = ((position.as_dvec3() / steps).round() * steps).as_vec3() + 0.0;
        Vec3::select(snapped.is_finite_mask(), snapped, position)
    }
}
