//! Where the view cells are: a square grid of columns, each with its own stack of cells.

use glam::{DVec2, DVec3, UVec2, Vec3Swizzles};

use crate::math::Aabb;

/// The most columns, and the most cells.
pub(super) const MAX_CELLS: usize = 1 << 18;
/// The most cells in a column, which bounds the time of a lookup.
pub(super) const MAX_STACK: usize = u8::MAX as usize;

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Grid {
    /// The first column's least X and Z, and the Y that heights count from.
    pub origin: DVec3,
    pub width: f64,
    /// Spares each lookup a division.
    inverse_width: f64,
    /// Along X and Z.
    pub columns: UVec2,
    /// Each column's first cell, with X varying fastest, and then the number of cells.
    pub first_cells: Vec<u32>,
    /// Each cell's bottom and top. Both rise within a column.
    pub heights: Vec<[f32; 2]>,
}

impl Grid {
    /// A grid whose columns are still to be pushed.
    pub fn new(origin: DVec3, width: f64, columns: UVec2) -> Self {
        let inverse_width = width.recip();
        Self { origin, width, inverse_width, columns, first_cells: vec![0], heights: Vec::new() }
    }

    pub fn push_column(&mut self, stack: &[[f32; 2]]) {
        self.heights.extend(stack);
        self.first_cells.push(self.heights.len() as u32);
    }

    /// The cells of each column.
    pub fn stacks(&self) -> impl Iterator<Item = &[[f32; 2]]> {
        self.first_cells.windows(2).map(|ends| &self.heights[ends[0] as usize..ends[1] as usize])
    }

    #[inline]
    pub fn column_at(&self, point: DVec3) -> Option<usize> {
        let at = (point - self.origin).xz() * self.inverse_width;
        let is_inside = (at.cmpge(DVec2::ZERO) & at.cmplt(self.columns.as_dvec2())).all();
        is_inside.then(|| at.y as u32 * self.columns.x + at.x as u32).map(|column| column as usize)
    }

    /// A column's least X and Z, from the origin.
    pub fn corner(&self, column: usize) -> DVec2 {
        let column = column as u32;
        UVec2::new(column % self.columns.x, column / self.columns.x).as_dvec2() * self.width
    }

    /// The lowest cell that holds `point` with `clearance` above and below it.
    #[inline(always)]
    pub fn locate(&self, point: DVec3, clearance: f64) -> Option<u32> {
        let (column, height) = (self.column_at(point)?, point.y - self.origin.y);
        let first = self.first_cells[column];
        let stack = &self.heights[first as usize..self.first_cells[column + 1] as usize];
        let is_below = |&[_, top]: &[f32; 2]| f64::from(top) < height + clearance;
        // Most eyes are in the lowest cell, and a search would branch on the column's length.
        let nth = if is_below(stack.first()?) { stack.partition_point(is_below) } else { 0 };
        (f64::from(stack.get(nth)?[0]) <= height - clearance).then_some(first + nth as u32)
    }

    /// Each cell's box, from the origin.
    pub fn boxes(&self) -> impl Iterator<Item = Aabb> {
        self.stacks().enumerate().flat_map(move |(column, stack)| {
            let corner = self.corner(column);
            let at = |across: DVec2, height: f32| across.extend(height.into()).xzy();
            stack.iter().map(move |&[bottom, top]| Aabb {
                min: at(corner, bottom),
                max: at(corner + self.width, top),
            })
        })
    }
}
