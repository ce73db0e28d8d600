//! Potentially visible sets: what can be seen from each cell of a grid, worked out in advance.
//!
//! `layout` stands cells on the `floors` of a `grid`. For each cell, `search` casts rays at the
//! `occluders` to learn how far sight can `reach` in each direction. The `groups` of instances, and
//! of other cells, that lie within that reach become its two `sets`.

mod bake;
mod bytes;
mod face;
mod floors;
mod grid;
mod groups;
mod layout;
mod occluders;
mod options;
mod reach;
mod search;
mod sets;

use glam::{DVec3, UVec2};

pub use options::{Player, PvsOptions};

use crate::math::{Aabb, Camera, Lens};
use grid::Grid;
use sets::Sets;

/// A box in single precision, relative to the grid's origin so that it is precise near the cells.
type LocalBox = obvhs::aabb::Aabb;

/// Names a view cell of the [`Pvs`] that returned it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PvsCell(u32);

impl PvsCell {
    /// Its position among [`Pvs::cells`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// For each view cell, the static instances that may be seen from it, and the cells in which a
/// player may be seen. It is sampled, and errs towards visible.
#[derive(Clone, Debug, PartialEq)]
pub struct Pvs {
    grid: Grid,
    /// How far from the eye a near plane may reach.
    near_margin: f64,
    /// How far above or below its given position a player's eye may be.
    climb: f64,
    instances: Sets,
    players: Sets,
}

impl Pvs {
    /// The cell that covers all that `camera` sees in a picture of `size` pixels.
    ///
    /// There is none, and nothing may be culled, if the camera is orthographic or outside every
    /// cell, or if its near plane reaches past the bake's margin or through a floor or ceiling.
    pub fn cell(&self, camera: &Camera, size: UVec2) -> Option<PvsCell> {
        let reach = near_reach(camera, size).filter(|&reach| reach <= self.near_margin)?;
        self.grid.locate(camera.eye, reach).map(PvsCell)
    }

    /// Whether the instance with this index may be seen from `cell`. Moving instances always may,
    /// as may those added since the bake.
    #[inline]
    pub fn contains(&self, cell: PvsCell, instance: usize) -> bool {
        self.instances.contains(cell.index(), instance)
    }

    /// The indices below [`Self::instance_count`] that `cell` [contains](Self::contains), each
    /// once, in no particular order.
    pub fn visible(&self, cell: PvsCell) -> impl Iterator<Item = usize> {
        self.instances.iter(cell.index())
    }

    /// Whether the bake took the instance with this index to stay where it is.
    pub fn is_static(&self, instance: usize) -> bool {
        self.instances.group(instance).is_some()
    }

    /// How many instances the scene had, moving ones too.
    pub fn instance_count(&self) -> usize {
        self.instances.item_count()
    }

    /// How many view cells there are.
    pub fn cell_count(&self) -> usize {
        self.grid.heights.len()
    }

    /// Each cell with its box in the world. Cells that stand on one another overlap by a margin.
    pub fn cells(&self) -> impl Iterator<Item = (PvsCell, Aabb)> {
        let origin = self.grid.origin;
        let in_world = move |Aabb { min, max }| Aabb { min: min + origin, max: max + origin };
        (0..).map(PvsCell).zip(self.grid.boxes().map(in_world))
    }

    /// Whether either of two players, with their eyes at these points, might see any part of the
    /// other, allowing for the size and movement of the bake's [`Player`]. Outside the cells the
    /// answer is yes.
    #[inline]
    pub fn might_see(&self, eye: DVec3, other_eye: DVec3) -> bool {
        let [Some(one), Some(other)] =
            [self.grid.locate(eye, self.climb), self.grid.locate(other_eye, self.climb)]
        else {
            return true;
        };
        let (one, other) = (one as usize, other as usize);
        self.players.contains(one, other) | self.players.contains(other, one)
    }
}

/// The distance from the eye to the farthest corner of a perspective near plane, where rays begin.
fn near_reach(camera: &Camera, size: UVec2) -> Option<f64> {
    let projection = camera.projection;
    let Lens::Perspective { fov_y_radians } = projection.lens else { return None };
    let corner_px = size.as_dvec2() + 2.0 * projection.shift_px.abs().as_dvec2();
    let slope = corner_px / f64::from(size.y) * f64::from(fov_y_radians * 0.5).tan();
    Some(slope.extend(1.0).length() * f64::from(projection.near.abs()))
}
