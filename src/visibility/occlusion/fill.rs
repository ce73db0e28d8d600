//! Draws an outline into one strip of the buffer.
//!
//! A cell is written only if the winding number is positive there and no edge comes within the
//! outline's margin of it. The number is then the same all over the cell, wherever the GPU's
//! rounding puts the vertices, so a gap stays open however thin it is.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};
use glam::{DVec2, Vec3};

use super::buffer::{LANES, NOTHING, Row, Strip};
use super::outline::{DepthBound, Edge, Outline, WINDING_LIMIT};

/// The nearness of a cell that no slab has reached.
const UNBOUNDED: f32 = f32::INFINITY;

/// One occluder's part of a strip. Drawing leaves it blank again.
#[derive(Clone, Debug, Default)]
pub(super) struct Layer {
    /// How the winding number changes from the row above; edges also sink it for the cells they touch.
    steps: Vec<Row<i32>>,
    /// The farthest of the slabs that may be the one to cover each cell.
    depths: Vec<Row<f32>>,
}

impl Layer {
    /// `strip` is the one at `index` from the left.
    #[inline(always)]
    pub fn draw<S: Simd>(&mut self, simd: S, outline: &Outline, strip: &mut Strip, index: usize) {
        let (rect, rows) = (outline.rect, outline.rect.rows());
        if outline.bounds.is_empty()
            || !rect.strips().contains(&index)
            || strip.hides(simd, rect.lanes(index), rows.clone(), outline.nearest)
        {
            return;
        }
        self.steps.resize(strip.rows.len() + 1, Row([0; LANES]));
        self.depths.resize(strip.rows.len(), Row([UNBOUNDED; LANES]));
        let left = (index * LANES) as f32;
        let reach = left - outline.margin.x..=left + LANES as f32 + outline.margin.x;
        for edge in &outline.edges {
            if edge.right.x >= *reach.start() && edge.left.x <= *reach.end() {
                self.add_edge(edge, outline.margin.as_dvec2(), left.into(), &rows);
            }
        }
        for bound in &outline.bounds {
            if bound.rect.strips().contains(&index) {
                self.add_bound(simd, bound, index);
            }
        }

        let mut winding = i32x16::splat(simd, 0);
        let layer = self.steps[rows.clone()].iter_mut().zip(&mut self.depths[rows.clone()]);
        for ((steps, depths), row) in layer.zip(&mut strip.rows[rows.clone()]) {
            winding += i32x16::from_slice(simd, &steps.0);
            let (new, old) = (depths.load(simd), row.load(simd));
            let is_covered = winding.simd_gt(0) & new.simd_lt(UNBOUNDED);
            is_covered.select(new.max(old), old).store_slice(&mut row.0);
            (*steps, *depths) = (Row([0; LANES]), Row([UNBOUNDED; LANES]));
        }
        self.steps[rows.end] = Row([0; LANES]);
        strip.update_bands(simd, rows);
    }

    /// In double precision, since an end on the near plane can be millions of cells away.
    #[inline(always)]
    fn add_edge(&mut self, edge: &Edge, margin: DVec2, strip_left: f64, rows: &Range<usize>) {
        let [left, right] =
            [edge.left, edge.right].map(|end| end.as_dvec2() - DVec2::X * strip_left);
        let slope = (right.y - left.y) / (right.x - left.x);
        let row_at = |y: f64| (y as i32).max(rows.start as i32).min(rows.end as i32) as usize;
        let lane_at = |x: f64| (x as i32).clamp(0, LANES as i32) as usize;
        for lane in lane_at(left.x - margin.x)..lane_at(right.x + margin.x + 1.0) {
            let (middle, reach) = (lane as f64 + 0.5, margin.x + 0.5);
            let [from, to] = [middle - reach, middle + reach];
            let enters = if from > left.x { left.y + (from - left.x) * slope } else { left.y };
            let leaves = if to < right.x { left.y + (to - left.x) * slope } else { right.y };
            let (top, bottom) = if enters < leaves { (enters, leaves) } else { (leaves, enters) };
            let is_crossed = left.x <= middle && middle < right.x;
            self.steps[row_at(top - margin.y)].0[lane] -= WINDING_LIMIT;
            self.steps[row_at(bottom + margin.y + 1.0)].0[lane] +=
                WINDING_LIMIT + edge.winding * i32::from(is_crossed);
        }
    }

    /// A positive sum has a positive term, so a covered cell is inside some slab's rim, and so in
    /// its rectangle. Which slab is not known, and the farthest stands for all.
    #[inline(always)]
    fn add_bound<S: Simd>(&mut self, simd: S, bound: &DepthBound, strip: usize) {
        let columns = f32x16::from_fn(simd, |lane| lane as f32) + (strip * LANES) as f32;
        let inside = mask32x16::from_bitmask(simd, bound.rect.lanes(strip));
        let splat = |value: f32| f32x16::splat(simd, value);
        let (farthest, rows) =
            (inside.select(splat(bound.farthest), splat(UNBOUNDED)), bound.rect.rows());
        let back = on_first_row(bound.back, columns);
        for (row, depths) in (bound.rect.first.y..).zip(&mut self.depths[rows.clone()]) {
            let nearness = (back + bound.back.y * row as f32).max(farthest);
            depths.load(simd).min(nearness).store_slice(&mut depths.0);
        }
        if let Some(plane) = bound.clipped {
            let clipped = on_first_row(plane, columns);
            for (row, depths) in (bound.rect.first.y..).zip(&mut self.depths[rows]) {
                let is_clipped = inside & (clipped + plane.y * row as f32).simd_ge(0.0);
                is_clipped.select(splat(NOTHING), depths.load(simd)).store_slice(&mut depths.0);
            }
        }
    }
}

/// Not fused, so that every instruction set gives the same bits.
#[inline(always)]
fn on_first_row<S: Simd>(plane: Vec3, columns: f32x16<S>) -> f32x16<S> {
    columns * plane.x + plane.z
}
