//! Finds where boxes are in the picture, sixteen at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use glam::{Affine3A, IVec2, Vec2, Vec3};

use super::buffer::{Buffer, CellRect, LANES};
use super::view::{ROUNDING, View};
use crate::math::Aabb;
use crate::visibility::bvh::Boxes;

/// All that a box can draw is in these cells, and no nearer than this.
#[derive(Clone, Copy, Debug)]
pub(super) struct Footprint {
    pub rect: CellRect,
    /// Infinite if the box reaches the near plane, so that nothing hides it.
    pub nearness: f32,
}

impl Footprint {
    #[inline(always)]
    pub fn is_hidden<S: Simd>(&self, simd: S, buffer: &Buffer) -> bool {
        buffer.hides(simd, self.rect, self.nearness)
    }
}

pub(super) struct Footprints {
    first: [[i32; LANES]; 2],
    last: [[i32; LANES]; 2],
    nearness: [f32; LANES],
}

impl Footprints {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Footprint {
        let cell = |[x, y]: &[[i32; LANES]; 2]| IVec2::new(x[lane], y[lane]);
        let rect = CellRect { first: cell(&self.first), end: cell(&self.last) + 1 };
        Footprint { rect, nearness: self.nearness[lane] }
    }
}

/// A view, in single precision.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Projector {
    eye: Vec3,
    grid_from_relative: Affine3A,
    is_orthographic: bool,
    near: f32,
    margin: Vec2,
    last_cell: Vec2,
}

impl Projector {
    pub fn new(view: &View) -> Self {
        Self {
            eye: view.eye.as_vec3(),
            grid_from_relative: view.grid_from_relative.as_affine3a(),
            is_orthographic: view.is_orthographic,
            near: view.near,
            margin: view.snap_margin,
            last_cell: (view.cells - 1).as_vec2(),
        }
    }

    /// `None` if the box is empty or not finite.
    #[inline(always)]
    pub fn footprint<S: Simd>(&self, simd: S, bounds: &Aabb) -> Option<Footprint> {
        let corners = [bounds.min, bounds.max].map(|corner| corner.as_vec3());
        if bounds.is_empty() || !corners.iter().all(|corner| corner.is_finite()) {
            return None;
        }
        let boxes = std::array::from_fn(|row| [corners[row / 3][row % 3]; LANES]);
        Some(self.footprints(simd, &boxes).get(0))
    }

    /// Each box first grows by more than rounding can move its contents, here or on the GPU.
    /// Rectangles are clamped to the picture, so none is empty.
    #[inline(always)]
    pub fn footprints<S: Simd>(&self, simd: S, boxes: &Boxes) -> Footprints {
        let splat = |value: f32| f32x16::splat(simd, value);
        let row = |row: usize| f32x16::from_slice(simd, &boxes[row]);
        let mut largest = splat(self.eye.abs().max_element());
        for axis in 0..3 {
            largest = largest.max(-row(axis)).max(row(axis + 3));
        }
        let growth = largest * ROUNDING;

        // The least corner, and the three sides from it, in grid space.
        let Affine3A { matrix3, translation } = self.grid_from_relative;
        let mut corner = [splat(translation.x), splat(translation.y), splat(translation.z)];
        let mut sides = [corner; 3];
        for (axis, side) in sides.iter_mut().enumerate() {
            let least = row(axis) - self.eye[axis] - growth;
            let length = row(axis + 3) - row(axis) + growth * 2.0;
            for to in 0..3 {
                corner[to] += least * matrix3.col(axis)[to];
                side[to] = length * matrix3.col(axis)[to];
            }
        }

        let (mut low, mut high) = ([splat(f32::INFINITY); 3], [splat(f32::NEG_INFINITY); 2]);
        // A Gray code: each step is along one side.
        for (side, is_back) in [(0, false), (1, false), (0, true), (2, false)].into_iter().chain([
            (0, false),
            (1, true),
            (0, true),
            (2, true),
        ]) {
            let scale = if self.is_orthographic { splat(1.0) } else { splat(1.0) / corner[2] };
            for axis in 0..2 {
                low[axis] = low[axis].min(corner[axis] * scale);
                high[axis] = high[axis].max(corner[axis] * scale);
            }
            low[2] = low[2].min(corner[2]);
            for (at, step) in corner.iter_mut().zip(sides[side]) {
                *at = if is_back { *at - step } else { *at + step };
            }
        }

        // False for NaN too, which only a box too large for single precision gives.
        let is_clear =
            low[2].simd_gt(self.near) & low[0].simd_le(high[0]) & low[1].simd_le(high[1]);
        let nearness = if self.is_orthographic { -low[2] } else { splat(1.0) / low[2] };
        let mut footprints = Footprints {
            first: [[0; LANES]; 2],
            last: [[0; LANES]; 2],
            nearness: is_clear.select(nearness, splat(f32::INFINITY)).into(),
        };
        for axis in 0..2 {
            let (zero, last) = (splat(0.0), splat(self.last_cell[axis]));
            let first = is_clear.select(low[axis] - self.margin[axis], zero).max(zero).min(last);
            let last = is_clear.select(high[axis] + self.margin[axis], last).max(zero).min(last);
            footprints.first[axis] = first.to_int::<i32x16<S>>().into();
            footprints.last[axis] = last.to_int::<i32x16<S>>().into();
        }
        footprints
    }
}
