//! The hierarchical depth buffer, and the test of a rectangle against it.
//!
//! A cell holds a nearness, and something nearer is drawn at every point of the cell. The buffer is
//! cut into upright strips one vector wide, which threads fill independently.

use std::ops::Range;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;
use glam::{IVec2, UVec2};

/// The cells across a strip.
pub(super) const LANES: usize = 16;
/// The rows that the coarse level takes as one.
const BAND_ROWS: usize = 8;
/// The nearness of a cell that hides nothing.
pub(super) const NOTHING: f32 = f32::NEG_INFINITY;

/// One row of a strip.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub(super) struct Row<T>(pub [T; LANES]);

impl Row<f32> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::from_slice(simd, &self.0)
    }

    #[inline(always)]
    fn hides<S: Simd>(&self, simd: S, lanes: u64, nearness: f32) -> bool {
        !self.load(simd).simd_gt(nearness).to_bitmask() & lanes == 0
    }
}

/// The cells from `first` up to, but without, `end`.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CellRect {
    pub first: IVec2,
    pub end: IVec2,
}

impl CellRect {
    pub const EMPTY: Self = Self { first: IVec2::MAX, end: IVec2::ZERO };

    pub fn is_empty(&self) -> bool {
        self.first.cmpge(self.end).any()
    }

    pub fn area(&self) -> usize {
        (self.end - self.first).as_usizevec2().element_product()
    }

    pub fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), end: self.end.max(other.end) }
    }

    pub fn rows(&self) -> Range<usize> {
        self.first.y as usize..self.end.y as usize
    }

    pub fn strips(&self) -> Range<usize> {
        self.first.x as usize / LANES..(self.end.x as usize).div_ceil(LANES)
    }

    /// A bit for each of a strip's columns that is in the rectangle.
    #[inline(always)]
    pub fn lanes(&self, strip: usize) -> u64 {
        let below = |column: i32| 1 << (column - (strip * LANES) as i32).clamp(0, LANES as i32);
        below(self.end.x) - below(self.first.x)
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Strip {
    pub rows: Vec<Row<f32>>,
    /// For each column, the farthest of every [`BAND_ROWS`] rows.
    bands: Vec<Row<f32>>,
}

impl Strip {
    /// Brings the coarse level up to date after a change to `rows`.
    #[inline(always)]
    pub fn update_bands<S: Simd>(&mut self, simd: S, rows: Range<usize>) {
        for band in bands_of(&rows) {
            let mut farthest = f32x16::splat(simd, f32::INFINITY);
            for row in self.rows[band * BAND_ROWS..].iter().take(BAND_ROWS) {
                farthest = farthest.min(row.load(simd));
            }
            farthest.store_slice(&mut self.bands[band].0);
        }
    }

    /// `rows`, less the bands at either end in which all of `lanes` are nearer than `nearness`.
    #[inline(always)]
    pub fn trim<S: Simd>(
        &self,
        simd: S,
        lanes: u64,
        rows: Range<usize>,
        nearness: f32,
    ) -> Range<usize> {
        let Range { mut start, mut end } = bands_of(&rows);
        while start < end && self.bands[start].hides(simd, lanes, nearness) {
            start += 1;
        }
        while start < end && self.bands[end - 1].hides(simd, lanes, nearness) {
            end -= 1;
        }
        rows.start.max(start * BAND_ROWS)..rows.end.min(end * BAND_ROWS)
    }

    /// Whether all of `lanes` are nearer than `nearness` in all of `rows`.
    #[inline(always)]
    fn hides<S: Simd>(&self, simd: S, lanes: u64, rows: Range<usize>, nearness: f32) -> bool {
        for band in bands_of(&rows) {
            if self.bands[band].hides(simd, lanes, nearness) {
                continue;
            }
            let within = rows.start.max(band * BAND_ROWS)..rows.end.min((band + 1) * BAND_ROWS);
            for row in &self.rows[within] {
                if !row.hides(simd, lanes, nearness) {
                    return false;
                }
            }
        }
        true
    }
}

#[inline(always)]
fn bands_of(rows: &Range<usize>) -> Range<usize> {
    rows.start / BAND_ROWS..rows.end.div_ceil(BAND_ROWS)
}

#[derive(Clone, Debug, Default)]
pub(super) struct Buffer {
    pub strips: Vec<Strip>,
}

impl Buffer {
    pub fn clear(&mut self, cells: UVec2) {
        let rows = cells.y as usize;
        self.strips.resize_with((cells.x as usize).div_ceil(LANES), Strip::default);
        for Strip { rows: fine, bands } in &mut self.strips {
            for (level, len) in [(fine, rows), (bands, rows.div_ceil(BAND_ROWS))] {
                level.clear();
                level.resize(len, Row([NOTHING; LANES]));
            }
        }
    }

    pub fn get(&self, column: usize, row: usize) -> f32 {
        self.strips[column / LANES].rows[row].0[column % LANES]
    }

    /// Whether every cell of `rect`, which is not empty, is nearer than `nearness`.
    #[inline(always)]
    pub fn hides<S: Simd>(&self, simd: S, rect: CellRect, nearness: f32) -> bool {
        for strip in rect.strips() {
            if !self.strips[strip].hides(simd, rect.lanes(strip), rect.rows(), nearness) {
                return false;
            }
        }
        true
    }
}
