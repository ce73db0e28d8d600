//! Draws an outline into one strip of the buffer.
//!
//! A cell is written only if the winding number is positive there and no edge comes within the
//! outline's margin of it. The number is then the same all over the cell, wherever the GPU's
//! rounding puts the vertices, so a gap stays open however thin it is.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16};
use glam::{Vec2, Vec3};

use super::buffer::{CellRect, LANES, NOTHING, Row, Strip};
use super::outline::{Edge, Outline, WINDING_LIMIT};
use super::sight::DepthBound;
use crate::math::set_bits;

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
        if outline.bounds.is_empty() || !outline.rect.strips().contains(&index) {
            return;
        }
        let bounds = || outline.bounds.iter().filter(|bound| bound.rect.strips().contains(&index));
        let rect = bounds().fold(CellRect::EMPTY, |all, bound| all.union(bound.rect));
        if rect.is_empty() {
            return;
        }
        let rows = strip.trim(simd, rect.lanes(index), rect.rows(), outline.nearest);
        if rows.is_empty() {
            return;
        }
        self.steps.resize(strip.rows.len() + 1, Row([0; LANES]));
        self.depths.resize(strip.rows.len(), Row([UNBOUNDED; LANES]));
        for &edge in &outline.edges_by_strip[index] {
            self.add_edge(simd, &outline.edges[usize::from(edge)], outline.margin, index, &rows);
        }
        for bound in bounds() {
            self.add_bound(simd, bound, index, &rows);
        }

        let mut winding = i32x16::splat(simd, 0);
        let layer = self.steps[rows.clone()].iter_mut().zip(&mut self.depths[rows.clone()]);
        for ((steps, depths), row) in layer.zip(&mut strip.rows[rows.clone()]) {
            winding += i32x16::from_slice(simd, &steps.0);
            let (new, old) = (depths.load(simd), row.load(simd));
            let is_covered = winding.simd_gt(0) & new.simd_lt(UNBOUNDED);
            is_covered.select(new, f32x16::splat(simd, NOTHING)).max(old).store_slice(&mut row.0);
            (*steps, *depths) = (Row([0; LANES]), Row([UNBOUNDED; LANES]));
        }
        self.steps[rows.end] = Row([0; LANES]);
        strip.update_bands(simd, rows);
    }

    #[inline(always)]
    fn add_edge<S: Simd>(
        &mut self,
        simd: S,
        edge: &Edge,
        margin: Vec2,
        strip: usize,
        rows: &Range<usize>,
    ) {
        let Edge { left, right, winding } = *edge;
        // An end on the near plane can be millions of cells away, too far for single precision.
        let start_x = left.x.max((strip * LANES) as f32 - margin.x);
        let span = right.as_dvec2() - left.as_dvec2();
        let slope = span.y / span.x;
        let start_y = (f64::from(left.y) + (f64::from(start_x) - f64::from(left.x)) * slope) as f32;

        let (columns, splat) = (columns(simd, strip), |value: f32| f32x16::splat(simd, value));
        let (from, middle, to) = (columns - margin.x, columns + 0.5, columns + (1.0 + margin.x));
        let enters =
            from.simd_gt(left.x).select((from - start_x) * slope as f32 + start_y, splat(left.y));
        let leaves =
            to.simd_lt(right.x).select((to - start_x) * slope as f32 + start_y, splat(right.y));
        let (first, end) = (rows.start as f32, rows.end as f32);
        let top = (enters.min(leaves) - margin.y).max(first).min(end).to_int::<i32x16<S>>();
        let below =
            (enters.max(leaves) + (1.0 + margin.y)).max(first).min(end).to_int::<i32x16<S>>();
        let is_crossed = middle.simd_ge(left.x) & middle.simd_lt(right.x);
        let rise =
            is_crossed.select(i32x16::splat(simd, winding), i32x16::splat(simd, 0)) + WINDING_LIMIT;

        let (top, below, rise) = (top.to_array(), below.to_array(), rise.to_array());
        for lane in set_bits((to.simd_ge(left.x) & from.simd_le(right.x)).to_bitmask() as u16) {
            self.steps[top[lane] as usize].0[lane] -= WINDING_LIMIT;
            self.steps[below[lane] as usize].0[lane] += rise[lane];
        }
    }

    /// A positive sum has a positive term, so a covered cell is inside some slab's rim, and so in
    /// its rectangle. Which slab is not known, and the farthest stands for all.
    #[inline(always)]
    fn add_bound<S: Simd>(
        &mut self,
        simd: S,
        bound: &DepthBound,
        strip: usize,
        rows: &Range<usize>,
    ) {
        let own = bound.rect.rows();
        let Some(depths) = self.depths.get_mut(own.start.max(rows.start)..own.end.min(rows.end))
        else {
            return;
        };
        let first_row = own.start.max(rows.start) as i32;
        let columns = columns(simd, strip);
        let inside = mask32x16::from_bitmask(simd, bound.rect.lanes(strip));
        let splat = |value: f32| f32x16::splat(simd, value);
        let farthest = inside.select(splat(bound.farthest), splat(UNBOUNDED));
        let back = on_first_row(bound.back, columns);
        for (row, depths) in (first_row..).zip(&mut *depths) {
            let nearness = (back + bound.back.y * row as f32).max(farthest);
            depths.load(simd).min(nearness).store_slice(&mut depths.0);
        }
        if let Some(plane) = bound.clipped {
            let clipped = on_first_row(plane, columns);
            for (row, depths) in (first_row..).zip(depths) {
                let is_clipped = inside & (clipped + plane.y * row as f32).simd_ge(0.0);
                is_clipped.select(splat(NOTHING), depths.load(simd)).store_slice(&mut depths.0);
            }
        }
    }
}

#[inline(always)]
fn columns<S: Simd>(simd: S, strip: usize) -> f32x16<S> {
    f32x16::from_fn(simd, |lane| lane as f32) + (strip * LANES) as f32
}

/// Not fused, so that every instruction set gives the same bits.
#[inline(always)]
fn on_first_row<S: Simd>(plane: Vec3, columns: f32x16<S>) -> f32x16<S> {
    columns * plane.x + plane.z
}
