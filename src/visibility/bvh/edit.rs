//! Moving, inserting and removing boxes.

use super::{Bvh, Corners, NO_BOX, WIDTH, check_count, checked, size};
use crate::error::Result;
use crate::layout::NONE;
use crate::math::Aabb;

/// The tree is rebuilt when its lowest nodes are this many times as large as a build left them,
/// or it has this many slots for each box.
const MOST_DECAY: usize = 2;

/// Changes to a [`Bvh`]. Dropping this refits the nodes above them, or rebuilds the tree if it has
/// decayed, so one edit should hold all of a frame's changes.
pub struct BvhEdit<'a> {
    bvh: &'a mut Bvh,
    changed_nodes: Vec<usize>,
}

impl Bvh {
    /// Starts a set of changes.
    pub fn edit(&mut self) -> BvhEdit<'_> {
        BvhEdit { bvh: self, changed_nodes: Vec::new() }
    }
}

impl BvhEdit<'_> {
    /// Moves box `id`, or inserts it. An empty box removes it.
    ///
    /// # Errors
    /// The box is not finite, or `id` is [`MAX_INSTANCES`](crate::scene::MAX_INSTANCES) or more.
    pub fn set(&mut self, id: u32, bounds: &Aabb) -> Result<()> {
        if bounds.is_empty() {
            self.remove(id);
            return Ok(());
        }
        if !self.bvh.keeps_order {
            check_count(id as usize + 1)?;
        }
        let (corners, bvh) = (checked(id, bounds)?, &mut *self.bvh);
        // New boxes go at the end: in a hole they would stretch every node above it.
        let slot = bvh.slot(id).unwrap_or_else(|| {
            bvh.slots.resize(bvh.slots.len().max(id as usize + 1), NONE);
            let slot = if bvh.keeps_order { id as usize } else { bvh.ids.len() };
            bvh.ids.resize(bvh.ids.len().max(slot + 1), NONE);
            (bvh.ids[slot], bvh.slots[id as usize]) = (id, slot as u32);
            bvh.len += 1;
            slot
        });
        self.write(slot, corners);
        Ok(())
    }

    /// Removes box `id`, and says whether it was there.
    pub fn remove(&mut self, id: u32) -> bool {
        let Some(slot) = self.bvh.slot(id) else { return false };
        (self.bvh.ids[slot], self.bvh.slots[id as usize]) = (NONE, NONE);
        self.bvh.len -= 1;
        self.write(slot, NO_BOX);
        true
    }

    fn write(&mut self, slot: usize, corners: Corners) {
        self.bvh.levels[0].set(slot, corners);
        self.changed_nodes.push(slot / WIDTH);
    }

    fn refit(&mut self) {
        let (Bvh { levels, spread, .. }, changed) = (&mut *self.bvh, &mut self.changed_nodes);
        changed.sort_unstable();
        let mut depth = 0;
        while levels[depth].nodes.len() > 1 {
            if depth + 1 == levels.len() {
                levels.push(levels[depth].parent());
                *spread = levels[0].spread();
            }
            changed.dedup();
            for node in changed.iter_mut() {
                let corners = levels[depth].nodes[*node].union();
                if depth == 0 {
                    let before = levels[1]
                        .nodes
                        .get(*node / WIDTH)
                        .map_or(NO_BOX, |above| above.get(*node % WIDTH));
                    *spread += size(corners) - size(before);
                }
                levels[depth + 1].set(*node, corners);
                *node /= WIDTH;
            }
            depth += 1;
        }
    }
}

impl Drop for BvhEdit<'_> {
    fn drop(&mut self) {
        self.refit();
        let bvh = &mut *self.bvh;
        let has_decayed = bvh.spread > bvh.spread_when_built * MOST_DECAY as f64
            || bvh.ids.len() > bvh.len * MOST_DECAY;
        if has_decayed && !bvh.keeps_order {
            let entry = |(slot, &id): (usize, &u32)| {
                (bvh.levels[0].nodes[slot / WIDTH].get(slot % WIDTH), id)
            };
            *bvh = Bvh::build(
                bvh.ids.iter().enumerate().filter(|(_, id)| **id != NONE).map(entry).collect(),
            );
        }
    }
}
