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
/// Detail whose edges are shorter than this many steps is left exact.
const LEAST_EDGE_STEPS: f32 = 256.0;

/// A grid whose step is a power of two.
#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    step: f32,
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
        let size = 2.0 * patch.bounds().half_extent().max_element() as f32;
        let step = (size * SIZE_SHARE).min(typical * EDGE_SHARE).log2().floor().exp2();
        let grid = step.is_normal().then_some(Self { step })?;

        for vertex in patch.vertices.iter_mut().filter(|vertex| vertex.flags & OPEN == 0) {
            if longest_edges[vertex.point as usize] >= LEAST_EDGE_STEPS * step {
                vertex.position = grid.snap(vertex.position);
            }
        }
        Some(grid)
    }

    pub fn snap(self, position: Vec3) -> Vec3 {
        let step = f64::from(self.step);
        ((position.as_dvec3() / step).round() * step).as_vec3() + 0.0
    }
}
