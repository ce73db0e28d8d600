//! Reduces an occluder to its outline in the picture, and bounds on its depth.
//!
//! At any point, the front faces of a set of triangles, less its back faces, are as many as the
//! winding number of the set's rim. So where that is positive a front face is drawn, whatever lies
//! inside the rim. Edges that two slabs share cancel, and so cannot open a crack.

use glam::{DVec3, IVec2, Vec2, Vec3, Vec3A};

use super::buffer::CellRect;
use super::mesh::{RimEdge, Slab};
use super::placed::{Facing, Placed};
use super::view::{ROUNDING, View};

/// The windings of an outline's edges add up to less than this, or it is not drawn.
pub(super) const WINDING_LIMIT: i32 = 1 << 15;

/// In cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub left: Vec2,
    pub right: Vec2,
    /// What passing it on the way down adds to the winding number.
    pub winding: i32,
}

/// Where a slab may be, and how far away. Planes are dotted with a cell's (column, row, 1).
#[derive(Clone, Copy, Debug)]
pub(super) struct DepthBound {
    pub rect: CellRect,
    /// The slab is nearer than both of these.
    pub back: Vec3,
    pub farthest: f32,
    /// Where this is positive, the near plane may have cut the slab away.
    pub clipped: Option<Vec3>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    pub edges: Vec<Edge>,
    /// Empty if there is nothing to draw.
    pub bounds: Vec<DepthBound>,
    pub rect: CellRect,
    /// The GPU's edges are within this many cells of these.
    pub margin: Vec2,
    /// No bound is nearer.
    pub nearest: f32,
    pub triangle_count: u32,
    /// The slabs in use.
    slabs: Vec<usize>,
    /// For each of the mesh's edges, its sum over those slabs. All 0 between occluders.
    windings: Vec<i32>,
}

impl Outline {
    pub fn trace(&mut self, view: &View, placed: &Placed) {
        self.edges.clear();
        self.bounds.clear();
        self.slabs.clear();
        (self.rect, self.margin) = (CellRect::EMPTY, Vec2::ZERO);
        (self.nearest, self.triangle_count) = (f32::NEG_INFINITY, 0);
        let mesh = placed.mesh;
        self.windings.resize(self.windings.len().max(mesh.edge_count), 0);
        for index in placed.parts(view).flat_map(|part| part.slabs.clone()) {
            if self.add_slab(view, placed, &mesh.slabs[index]).is_some() {
                self.slabs.push(index);
            }
        }
        for edge in self.slabs.iter().flat_map(|&slab| &mesh.rims[mesh.slabs[slab].rim.clone()]) {
            let winding = std::mem::take(&mut self.windings[edge.id as usize]) * edge.direction;
            if winding != 0
                && let Some(ends) = clip(placed, edge)
            {
                self.edges.push(Edge::new(ends.map(|end| view.project(end)), winding));
            }
        }
        let total: i64 = self.edges.iter().map(|edge| i64::from(edge.winding.abs())).sum();
        let is_finite = |edge: &Edge| edge.left.is_finite() && edge.right.is_finite();
        if total >= WINDING_LIMIT.into() || !self.edges.iter().all(is_finite) {
            self.bounds.clear();
        }
    }

    /// `None` if the slab is of no use. Leaving any slab out is conservative: the rest are a set
    /// of drawn triangles too.
    #[inline(always)]
    fn add_slab(&mut self, view: &View, placed: &Placed, slab: &Slab) -> Option<()> {
        let facing = placed.facing(view, slab)?;
        let [nearest, farthest] = placed.distances(slab);
        if farthest <= placed.near {
            return None;
        }
        let (rim, is_clipped) = (&placed.mesh.rims[slab.rim.clone()], nearest <= placed.near);
        let grow = |[low, high]: [Vec2; 2], point: Vec3A| {
            let point = view.project(point);
            [low.min(point), high.max(point)]
        };
        let nothing = [Vec2::INFINITY, Vec2::NEG_INFINITY];
        let [low, high] = if is_clipped {
            rim.iter().filter_map(|edge| clip(placed, edge)).flatten().fold(nothing, grow)
        } else {
            rim.iter().map(|edge| placed.to_grid(edge.from)).fold(nothing, grow)
        };
        let nearest = nearest.max(view.near).max(facing.clearance);
        let margin = view.margin(placed.error, nearest);
        let (first, end) = ((low - margin).as_ivec2(), (high + margin + 1.0).as_ivec2());
        let rect = CellRect { first: first.max(IVec2::ZERO), end: end.min(view.cells.as_ivec2()) };
        let bound = DepthBound::new(view, placed, &facing, rect, farthest, is_clipped)?;

        for edge in rim {
            self.windings[edge.id as usize] += facing.winding * edge.direction;
        }
        if is_clipped {
            self.close(view, placed, rim, facing.winding);
        }
        self.bounds.push(bound);
        self.rect = self.rect.union(rect);
        self.margin = self.margin.max(margin);
        self.nearest = self.nearest.max(view.nearness(nearest));
        self.triangle_count += slab.triangle_count;
        Some(())
    }

    /// Joins the ends that the near plane leaves on a rim. The joins differ from the real cut only
    /// where the slab meets that plane, and [`DepthBound::clipped`] rules those cells out.
    fn close(&mut self, view: &View, placed: &Placed, rim: &[RimEdge], winding: i32) {
        let mut hub = None;
        for edge in rim {
            let [from, to] = [edge.from, edge.to].map(|end| placed.to_grid(end));
            let (inside, outside, winding) = match [from, to].map(|end| end.z > placed.near) {
                [true, false] => (from, to, winding),
                [false, true] => (to, from, -winding),
                _ => continue,
            };
            let end = view.project(cut(inside, outside, placed.near));
            self.edges.push(Edge::new([end, *hub.get_or_insert(end)], winding));
        }
    }
}

/// The part of an edge beyond the near plane, in grid space.
#[inline(always)]
fn clip(placed: &Placed, edge: &RimEdge) -> Option<[Vec3A; 2]> {
    let (from, to) = (placed.to_grid(edge.from), placed.to_grid(edge.to));
    match (from.z > placed.near, to.z > placed.near) {
        (true, true) => Some([from, to]),
        (true, false) => Some([from, cut(from, to, placed.near)]),
        (false, true) => Some([cut(to, from, placed.near), to]),
        (false, false) => None,
    }
}

fn cut(inside: Vec3A, outside: Vec3A, near: f32) -> Vec3A {
    (inside + (outside - inside) * ((inside.z - near) / (inside.z - outside.z))).with_z(near)
}

impl Edge {
    /// The top of a counter-clockwise rim runs from right to left.
    #[inline(always)]
    fn new([from, to]: [Vec2; 2], winding: i32) -> Self {
        if from.x > to.x {
            Self { left: to, right: from, winding }
        } else {
            Self { left: from, right: to, winding: -winding }
        }
    }
}

impl DepthBound {
    #[inline(always)]
    fn new(
        view: &View,
        placed: &Placed,
        facing: &Facing,
        rect: CellRect,
        farthest: f32,
        is_clipped: bool,
    ) -> Option<Self> {
        if rect.is_empty() {
            return None;
        }
        // From a plane's value at a point to its least (-1) or greatest (1) anywhere in a cell.
        let over_cell = |plane: DVec3, side: f32| {
            let (plane, cells) = (plane.as_vec3(), view.cells.as_vec2());
            let spread = plane.truncate().abs().dot(view.snap_margin() + 0.5)
                + ROUNDING * plane.abs().dot(cells.extend(1.0));
            plane.with_z(plane.dot(Vec3::new(0.5, 0.5, 1.0)) + side * spread)
        };
        let (factor, term) = view.nearness_slack();
        let back = over_cell(facing.back, -1.0) * factor + Vec3::Z * term;
        let clipped =
            is_clipped.then(|| over_cell(facing.front, 1.0) - Vec3::Z * view.nearness(placed.near));
        let farthest = view.nearness(view.surely_beyond(farthest));
        (back.is_finite() && clipped.is_none_or(Vec3::is_finite)).then_some(Self {
            rect,
            back,
            farthest,
            clipped,
        })
    }
}
