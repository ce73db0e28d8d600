//! Reduces an occluder to its outline in the picture, and bounds on its depth.
//!
//! At any point, the front faces of a set of triangles, less its back faces, are as many as the
//! winding number of the set's rim. So where that is positive a front face is drawn, whatever lies
//! inside the rim. Edges that two slabs share cancel, and so cannot open a crack.

use fearless_simd::Simd;
use glam::Vec2;

use super::buffer::{Buffer, CellRect, LANES};
use super::mesh::{Part, RimEdge};
use super::placed::Placed;
use super::sight::{DepthBound, Sight};
use super::view::View;

/// The windings of an outline's edges add up to less than this, or it is not drawn.
pub(super) const WINDING_LIMIT: i32 = 1 << 15;
/// Nor is it if an edge ends farther off than this, which keeps the sums that fill it finite.
const MOST_CELLS: f32 = 1e15;

/// In cells.
#[derive(Clone, Copy, Debug)]
pub(super) struct Edge {
    pub left: Vec2,
    pub right: Vec2,
    /// What passing it on the way down adds to the winding number.
    pub winding: i32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Outline {
    pub edges: Vec<Edge>,
    /// For each strip of the buffer, the edges that come within the margin of it.
    pub edges_by_strip: Vec<Vec<u16>>,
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
    /// Traces what `buffer` does not yet hide of `parts`.
    #[inline(always)]
    pub fn trace<S: Simd>(
        &mut self,
        simd: S,
        view: &View,
        buffer: &Buffer,
        placed: &Placed,
        parts: &[&Part],
    ) {
        self.edges.clear();
        self.bounds.clear();
        self.slabs.clear();
        (self.rect, self.margin) = (CellRect::EMPTY, Vec2::ZERO);
        (self.nearest, self.triangle_count) = (f32::NEG_INFINITY, 0);
        let mesh = placed.mesh;
        self.windings.resize(self.windings.len().max(mesh.edge_count), 0);
        for index in parts.iter().flat_map(|part| part.slabs.clone()) {
            if let Some(sight) = Sight::new(view, placed, &mesh.slabs[index])
                && !buffer.hides(simd, sight.rect, sight.nearest)
            {
                self.add_slab(view, placed, index, &sight);
            }
        }
        for edge in self.slabs.iter().flat_map(|&slab| &mesh.rims[mesh.slabs[slab].rim.clone()]) {
            let winding = std::mem::take(&mut self.windings[edge.id as usize]) * edge.direction;
            if winding != 0
                && let Some(ends) = placed.clip(edge)
            {
                self.edges.push(Edge::new(ends.map(|end| view.project(end).truncate()), winding));
            }
        }
        let total: i64 = self.edges.iter().map(|edge| i64::from(edge.winding.abs())).sum();
        let is_tame = |edge: &Edge| (edge.left.abs() + edge.right.abs()).element_sum() < MOST_CELLS;
        if total < WINDING_LIMIT.into() && self.edges.iter().all(is_tame) {
            self.sort_into_strips(buffer.strips.len());
        } else {
            self.bounds.clear();
        }
    }

    #[inline(always)]
    fn sort_into_strips(&mut self, strip_count: usize) {
        self.edges_by_strip.resize_with(strip_count, Vec::new);
        self.edges_by_strip.iter_mut().for_each(Vec::clear);
        let strip_at = |x: f32| ((x / LANES as f32) as u32 as usize).min(strip_count);
        for (index, edge) in (0..).zip(&self.edges) {
            let end = strip_at(edge.right.x + self.margin.x + LANES as f32);
            for strip in strip_at(edge.left.x - self.margin.x)..end {
                self.edges_by_strip[strip].push(index);
            }
        }
    }

    /// Leaving any slab out is conservative: the rest are a set of drawn triangles too.
    #[inline(always)]
    fn add_slab(&mut self, view: &View, placed: &Placed, index: usize, sight: &Sight) {
        let Some(bound) = sight.depth_bound(view, placed) else { return };
        let (slab, winding) = (&placed.mesh.slabs[index], sight.facing.winding);
        let rim = &placed.mesh.rims[slab.rim.clone()];
        for edge in rim {
            self.windings[edge.id as usize] += winding * edge.direction;
        }
        if sight.is_clipped {
            self.close(view, placed, rim, winding);
        }
        self.slabs.push(index);
        self.bounds.push(bound);
        self.rect = self.rect.union(sight.rect);
        self.margin = self.margin.max(sight.margin);
        self.nearest = self.nearest.max(sight.nearest);
        self.triangle_count += slab.triangle_count;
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
            let end = view.project(placed.cut(inside, outside)).truncate();
            self.edges.push(Edge::new([end, *hub.get_or_insert(end)], winding));
        }
    }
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
