//! Lets further culls walk what a frustum left of the tree.

use rayon::prelude::*;

use super::{Bvh, InFrustum, Lanes, WIDTH};
use crate::math::Aabb;
use crate::math::set_bits;

/// The sixteen boxes of a node, as the X, Y and Z of their least corners and then of their greatest.
pub(crate) type Boxes = [[f32; WIDTH]; 6];

/// Below this many lowest nodes with something left in them, threads cost more than they save.
const LEAST_NODES_FOR_THREADS: usize = 1 << 13;
/// Nodes of lower levels are too small a job to hand to another thread.
const LEAST_LEVEL_FOR_THREADS: usize = 3;

/// What one lane of a node stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Child {
    /// The caller's box of this number.
    Box(u32),
    Node(NodeId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct NodeId {
    level: u32,
    index: u32,
}

impl NodeId {
    /// How many lowest nodes a full node of this level is over.
    fn span(self) -> usize {
        WIDTH.pow(self.level)
    }

    fn below(self, lane: usize) -> Self {
        Self { level: self.level - 1, index: self.index * WIDTH as u32 + lane as u32 }
    }

    /// The lanes with something left under them, where `bits` are those under this node.
    fn lanes_left(self, bits: &[Lanes]) -> Lanes {
        let any = |run: &[Lanes]| Lanes::from(run.iter().fold(0, |any, lanes| any | lanes) != 0);
        match self.level {
            0 => bits[0],
            _ => (0..).zip(bits.chunks(self.span() / WIDTH)).map(|(n, run)| any(run) << n).sum(),
        }
    }
}

impl Bvh {
    fn boxes(&self, node: NodeId) -> &Boxes {
        &self.levels[node.level as usize].nodes[node.index as usize].0
    }

    fn remove_under(&self, node: NodeId, bits: &mut [Lanes], job: &Removal<impl Verdict>) {
        let left = node.lanes_left(bits);
        let removed = if left == 0 { return } else { (job.verdict)(self.boxes(node), left) };
        if node.level == 0 {
            bits[0] &= !removed;
            return;
        }
        let visit = |(lane, bits): (usize, &mut [Lanes])| {
            if removed >> lane & 1 != 0 {
                bits.fill(0);
            } else if left >> lane & 1 != 0 {
                self.remove_under(node.below(lane), bits, job);
            }
        };
        if job.on_threads && node.level as usize >= LEAST_LEVEL_FOR_THREADS {
            bits.par_chunks_mut(node.span() / WIDTH).enumerate().for_each(visit);
        } else {
            bits.chunks_mut(node.span() / WIDTH).enumerate().for_each(visit);
        }
    }
}

/// Given a node's boxes and the lanes to look at, returns those of them to remove.
pub(crate) trait Verdict: Fn(&Boxes, Lanes) -> Lanes + Sync {}
impl<F: Fn(&Boxes, Lanes) -> Lanes + Sync> Verdict for F {}

struct Removal<F> {
    verdict: F,
    on_threads: bool,
}

impl InFrustum<'_> {
    /// A box around the whole tree, in the frustum or not.
    pub(crate) fn world(&self) -> Aabb {
        self.bvh.bounds()
    }

    pub(crate) fn root(&self) -> NodeId {
        NodeId { level: self.bvh.levels.len() as u32 - 1, index: 0 }
    }

    /// A node's boxes, and each lane that has something left in or under it.
    pub(crate) fn open(&self, node: NodeId) -> (&Boxes, impl Iterator<Item = (usize, Child)>) {
        let first = node.index as usize * node.span();
        let left = node.lanes_left(&self.bits[first..self.bits.len().min(first + node.span())]);
        let child = move |lane| match node.level {
            0 => (lane, Child::Box(self.bvh.ids[first * WIDTH + lane])),
            _ => (lane, Child::Node(node.below(lane))),
        };
        (self.bvh.boxes(node), set_bits(left).map(child))
    }

    /// Removes boxes from the top down: a node that is removed takes all under it along, unasked.
    pub(crate) fn remove(&mut self, verdict: impl Verdict) {
        let on_threads = self.bits.len() >= LEAST_NODES_FOR_THREADS
            && self.bits.iter().filter(|&&lanes| lanes != 0).count() >= LEAST_NODES_FOR_THREADS;
        self.bvh.remove_under(self.root(), &mut self.bits, &Removal { verdict, on_threads });
    }
}
