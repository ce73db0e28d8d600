//! Frustum culling over a bounding volume hierarchy.
//!
//! The tree is complete and 16 wide, with no pointers: boxes sit in slots in spatial order, and
//! node N of a level holds nodes 16N to 16N + 15 of the one below. Everything under a node is
//! therefore one run of the result's bits, so a node wholly inside costs one copy.

mod cull;
mod edit;
mod walk;

use glam::Vec3;
use rayon::prelude::*;

pub use cull::InFrustum;
pub use edit::BvhEdit;
pub(crate) use walk::{Boxes, Child, NodeId};

use crate::error::{Error, Result, ensure};
use crate::layout::NONE;
use crate::math::{Aabb, gather_neighbours};
use crate::scene::MAX_INSTANCES;

const WIDTH: usize = 16;
/// A bit for each box of a node.
type Lanes = u16;

/// A box in single precision: its least corner, then its greatest.
type Corners = [Vec3; 2];
const NO_BOX: Corners = [Vec3::INFINITY, Vec3::NEG_INFINITY];

/// Sixteen boxes, as the X, Y and Z of their least corners and then of their greatest.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Node([[f32; WIDTH]; 6]);

impl Node {
    const EMPTY: Self = {
        let (low, high) = ([f32::INFINITY; WIDTH], [f32::NEG_INFINITY; WIDTH]);
        Self([low, low, low, high, high, high])
    };

    fn get(&self, lane: usize) -> Corners {
        [0, 3].map(|first| Vec3::from_array(std::array::from_fn(|axis| self.0[first + axis][lane])))
    }

    fn set(&mut self, lane: usize, corners: Corners) {
        for (row, value) in self.0.iter_mut().zip(corners.map(Vec3::into).as_flattened() as &[f32])
        {
            row[lane] = *value;
        }
    }

    fn union(&self) -> Corners {
        (0..WIDTH).map(|lane| self.get(lane)).fold(NO_BOX, union)
    }
}

fn union(a: Corners, b: Corners) -> Corners {
    [a[0].min(b[0]), a[1].max(b[1])]
}

#[derive(Clone, Debug, Default)]
struct Level {
    nodes: Vec<Node>,
    /// For each node, the lanes that hold something.
    occupied: Vec<Lanes>,
}

impl Level {
    /// Grows the level if `index` is past its end.
    fn set(&mut self, index: usize, corners: Corners) {
        let (node, lane) = (index / WIDTH, index % WIDTH);
        if node >= self.nodes.len() {
            self.nodes.resize(node + 1, Node::EMPTY);
            self.occupied.resize(node + 1, 0);
        }
        self.nodes[node].set(lane, corners);
        self.occupied[node] =
            self.occupied[node] & !(1 << lane) | Lanes::from(corners != NO_BOX) << lane;
    }

    fn of(boxes: impl Iterator<Item = Corners>) -> Self {
        let mut level = Self::default();
        level.set(0, NO_BOX);
        boxes.enumerate().for_each(|(index, corners)| level.set(index, corners));
        level
    }

    /// The level above: a box around each node.
    fn parent(&self) -> Self {
        Self::of(self.nodes.iter().map(Node::union))
    }

    /// The sum of the nodes' sizes, which grows as neighbours drift apart.
    fn spread(&self) -> f64 {
        self.nodes.iter().map(|node| size(node.union())).sum()
    }
}

fn size([min, max]: Corners) -> f64 {
    (max.as_dvec3() - min.as_dvec3()).element_sum().max(0.0)
}

/// Boxes with numbers of the caller's choosing, arranged for frustum culling.
#[derive(Clone, Debug)]
pub struct Bvh {
    /// The boxes themselves first; the last has one node.
    levels: Vec<Level>,
    /// Each slot's number, or `NONE`.
    ids: Vec<u32>,
    /// Each number's slot, or `NONE`.
    slots: Vec<u32>,
    len: usize,
    spread: f64,
    spread_when_built: f64,
    /// Each box's slot is its number, and the tree is never rebuilt.
    keeps_order: bool,
}

impl Bvh {
    /// Numbers `boxes` from 0, and leaves out the empty ones. Builds on all cores.
    ///
    /// # Errors
    /// A box is not finite, or there are more than [`MAX_INSTANCES`].
    pub fn new(boxes: &[Aabb]) -> Result<Self> {
        check_count(boxes.len())?;
        let numbered = boxes.par_iter().enumerate().filter(|(_, bounds)| !bounds.is_empty());
        let entries = numbered.map(|(id, bounds)| Ok((checked(id as u32, bounds)?, id as u32)));
        Ok(Self::build(entries.collect::<Result<_>>()?))
    }

    fn build(mut entries: Vec<(Corners, u32)>) -> Self {
        gather_neighbours(&mut entries, &|([min, max], _)| min * 0.5 + max * 0.5);
        let mut levels = vec![Level::of(entries.iter().map(|(corners, _)| *corners))];
        while let Some(below) = levels.last().filter(|level| level.nodes.len() > 1) {
            levels.push(below.parent());
        }
        let ids: Vec<_> = entries.iter().map(|(_, id)| *id).collect();
        let mut slots = vec![NONE; ids.iter().max().map_or(0, |&last| last as usize + 1)];
        (0..).zip(&ids).for_each(|(slot, &id)| slots[id as usize] = slot);
        let spread = levels[0].spread();
        Self {
            levels,
            len: ids.len(),
            ids,
            slots,
            spread,
            spread_when_built: spread,
            keeps_order: false,
        }
    }

    /// An empty one, for a caller that gives neighbours consecutive numbers.
    pub(crate) fn in_given_order() -> Self {
        Self { keeps_order: true, ..Self::build(Vec::new()) }
    }

    /// How many boxes it holds.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it holds none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A box around all of them.
    pub fn bounds(&self) -> Aabb {
        let [min, max] = self.levels[self.levels.len() - 1].nodes[0].union();
        Aabb { min: min.as_dvec3(), max: max.as_dvec3() }
    }

    fn slot(&self, id: u32) -> Option<usize> {
        self.slots.get(id as usize).filter(|&&slot| slot != NONE).map(|&slot| slot as usize)
    }
}

fn check_count(count: usize) -> Result<()> {
    Error::check_limit("boxes", count as u64, MAX_INSTANCES as u64)
}

/// Rounds outwards.
fn checked(id: u32, bounds: &Aabb) -> Result<Corners> {
    let corners =
        [bounds.min.as_vec3().map(f32::next_down), bounds.max.as_vec3().map(f32::next_up)];
    ensure!(corners.iter().all(|corner| corner.is_finite()), "box {id} is not finite");
    Ok(corners)
}
