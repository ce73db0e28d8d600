//! Where one slab is in the picture, and how far away.

use glam::{DVec3, IVec2, Vec2, Vec3, Vec3A};

use super::buffer::CellRect;
use super::mesh::Slab;
use super::placed::{Facing, Placed};
use super::view::{ROUNDING, View};

/// A slab that faces the eye and is in the picture.
pub(super) struct Sight {
    pub facing: Facing,
    /// Holds its rim, with the margin.
    pub rect: CellRect,
    /// The GPU's rim is within this many cells of ours.
    pub margin: Vec2,
    pub nearest: f32,
    farthest: f32,
    pub is_clipped: bool,
}

/// Planes of nearness are dotted with a cell's (column, row, 1).
#[derive(Clone, Copy, Debug)]
pub(super) struct DepthBound {
    pub rect: CellRect,
    /// The slab is nearer than both of these.
    pub back: Vec3,
    pub farthest: f32,
    /// Where this is positive, the near plane may have cut the slab away.
    pub clipped: Option<Vec3>,
}

impl Sight {
    #[inline(always)]
    pub fn new(view: &View, placed: &Placed, slab: &Slab) -> Option<Self> {
        let facing = placed.facing(view, slab)?;
        let [nearest, farthest] = placed.distances(slab);
        if farthest <= placed.near {
            return None;
        }
        let (rim, is_clipped) = (&placed.mesh.rims[slab.rim.clone()], nearest <= placed.near);
        let grow = |[low, high]: [Vec3A; 2], point| {
            let point = view.project(point);
            [low.min(point), high.max(point)]
        };
        let nothing = [Vec3A::INFINITY, Vec3A::NEG_INFINITY];
        let [low, high] = if is_clipped {
            let clipped = rim.iter().filter_map(|edge| placed.clip(edge));
            clipped.fold(nothing, |range, [from, to]| grow(grow(range, from), to))
        } else {
            rim.iter().map(|edge| placed.to_grid(edge.from)).fold(nothing, grow)
        };
        let nearest = nearest.max(view.near).max(facing.clearance);
        let margin = view.margin(placed.error, nearest);
        let first = (low.truncate() - margin).as_ivec2().max(IVec2::ZERO);
        let end = (high.truncate() + margin + 1.0).as_ivec2().min(view.cells.as_ivec2());
        let (rect, nearest) = (CellRect { first, end }, view.nearness(nearest));
        let farthest = view.nearness(view.surely_beyond(farthest));
        (!rect.is_empty()).then_some(Self { facing, rect, margin, nearest, farthest, is_clipped })
    }

    /// `None` if the slab is too nearly edge-on for single precision.
    #[inline(always)]
    pub fn depth_bound(&self, view: &View, placed: &Placed) -> Option<DepthBound> {
        // From a plane's value at a point to its least (-1) or greatest (1) anywhere in a cell.
        let over_cell = |plane: DVec3, side: f32| {
            let (plane, cells) = (plane.as_vec3(), view.cells.as_vec2());
            let spread = plane.truncate().abs().dot(view.snap_margin + 0.5)
                + ROUNDING * plane.abs().dot(cells.extend(1.0));
            plane.with_z(plane.dot(Vec3::new(0.5, 0.5, 1.0)) + side * spread)
        };
        let (factor, term) = view.nearness_slack();
        let back = over_cell(self.facing.back, -1.0) * factor + Vec3::Z * term;
        let past_near = || over_cell(self.facing.front, 1.0) - Vec3::Z * view.nearness(placed.near);
        let clipped = self.is_clipped.then(past_near);
        (back.is_finite() && clipped.is_none_or(Vec3::is_finite)).then_some(DepthBound {
            rect: self.rect,
            back,
            farthest: self.farthest,
            clipped,
        })
    }
}
