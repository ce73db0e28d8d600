//! Picks occluders by walking the BVH from front to back, drawing as it goes.
//!
//! What the occluders so far hide is not opened, so the walk stays among things that show.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use fearless_simd::dispatch;

use super::boxes::Footprint;
use super::canvas::{Canvas, Wave};
use super::view::View;
use super::{Occluder, OcclusionOptions};
use crate::visibility::InFrustum;
use crate::visibility::bvh::{Child, NodeId};

/// An occluder may have this many rim edges, and one more for each so many cells that its box covers.
const FREE_EDGES: usize = 64;
const CELLS_AN_EDGE: usize = 2;
/// A mesh with more waits until the walk has passed it, so that plain walls around and inside it
/// get the budget first.
const MOST_PLAIN_EDGES: usize = 256;
/// Filling this many cells, or setting up one occluder, takes about as long as this many rim edges.
const CELLS_FILLED_AN_EDGE: usize = 64;
const EDGES_A_SETUP: usize = 32;

#[derive(Clone, Debug)]
struct Candidate {
    /// A nearness: that of the footprint, unless it has been put off.
    priority: f32,
    footprint: Footprint,
    child: Child,
}

impl Ord for Candidate {
    fn cmp(&self, other: &Self) -> Ordering {
        self.priority.total_cmp(&other.priority)
    }
}

impl PartialOrd for Candidate {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Candidate {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Candidate {}

#[derive(Clone, Debug, Default)]
pub(super) struct Picker {
    /// The nearest on top.
    candidates: BinaryHeap<Candidate>,
    pub picked: Vec<u32>,
}

impl Picker {
    pub fn draw<'a>(
        &mut self,
        canvas: &mut Canvas,
        options: &OcclusionOptions,
        boxes: &InFrustum,
        occluder_of: impl Fn(u32) -> Option<Occluder<'a>>,
    ) {
        let all_cells = canvas.view.cells.element_product() as f32;
        let least_cells = (options.least_occluder_share * all_cells) as usize;
        let (mut wave, mut spent) = (Wave::default(), 0);
        self.candidates.clear();
        self.open(canvas, boxes, boxes.root(), least_cells);
        while spent < options.budget_edges
            && let Some(Candidate { priority, footprint, child }) = self.candidates.pop()
        {
            if canvas.hides(&footprint) {
                continue;
            }
            match child {
                Child::Node(node) => self.open(canvas, boxes, node, least_cells),
                Child::Box(id) => {
                    let Some(occluder) = occluder_of(id) else { continue };
                    if occluder.mesh.rims.len() > MOST_PLAIN_EDGES && priority == footprint.nearness
                    {
                        let later = farthest(&canvas.view, &occluder);
                        if later < priority {
                            self.candidates.push(Candidate { priority: later, footprint, child });
                            continue;
                        }
                    }
                    let cells = footprint.rect.area();
                    spent += EDGES_A_SETUP;
                    let most_edges = FREE_EDGES + cells / CELLS_AN_EDGE;
                    if let Some(edges) = canvas.offer(&mut wave, &occluder, most_edges) {
                        spent += edges + cells / CELLS_FILLED_AN_EDGE;
                        self.picked.push(id);
                    }
                }
            }
        }
        canvas.draw(&mut wave);
    }

    fn open(&mut self, canvas: &Canvas, boxes: &InFrustum, node: NodeId, least_cells: usize) {
        let (boxes, children) = boxes.open(node);
        dispatch!(canvas.simd, simd => {
            let footprints = canvas.projector.footprints(simd, boxes);
            for (lane, child) in children {
                let footprint = footprints.get(lane);
                if footprint.rect.area() >= least_cells && !footprint.is_hidden(simd, &canvas.buffer) {
                    self.candidates.push(Candidate { priority: footprint.nearness, footprint, child });
                }
            }
        });
    }
}

/// The nearness of the far end of an occluder's box.
fn farthest(view: &View, occluder: &Occluder) -> f32 {
    let bounds = occluder.mesh.bounds.transformed(&occluder.world_from_mesh);
    let distance =
        view.forward.dot(bounds.center() - view.eye) + view.forward.abs().dot(bounds.half_extent());
    view.nearness(view.near.max(distance as f32))
}
