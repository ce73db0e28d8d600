//! What the CPU's culls need of a scene: its BVH, its occluders and its PVS.

use std::sync::Arc;

use super::slots::{GROUP_SIZE, slots_of};
use super::world::World;
use crate::error::{Result, ensure};
use crate::layout::{
    CLASS_DOUBLE_SIDED, CLASS_MASKED, INSTANCE_BLENDED, INSTANCE_CHANGES, INSTANCE_HIDDEN,
    INSTANCE_IN_PVS,
};
use crate::math::Aabb;
use crate::scene::{Handle, InstanceId};
use crate::visibility::{Bvh, Occluder, Pvs, PvsCell};

impl World {
    /// Brings the BVH up to date with the instances.
    pub fn fit_bvh(&mut self) -> Result<()> {
        let is_new = self.bvh.is_none();
        let mut bvh = self.bvh.take().unwrap_or_else(Bvh::in_given_order);
        if std::mem::take(&mut self.slots.has_unfitted) || is_new {
            let groups = self.slots.changes.iter_mut().zip(&self.slots.groups).enumerate();
            let changed = groups.flat_map(|(index, (changes, group))| {
                let unfitted = std::mem::take(&mut changes.unfitted);
                slots_of(index, if is_new { group.occupied } else { unfitted })
            });
            let mut edit = bvh.edit();
            for slot in changed.collect::<Vec<_>>() {
                let packed = &self.slots.packed[slot];
                let bounds = if packed.is_shown() { self.bounds_of(packed) } else { Aabb::EMPTY };
                edit.set(slot as u32, &bounds)?;
            }
        }
        self.bvh = Some(bvh);
        Ok(())
    }

    /// After [`Self::fit_bvh`]. Its boxes' numbers are their slots.
    pub fn bvh(&self) -> &Bvh {
        self.bvh.as_ref().expect("it has been fitted")
    }

    pub fn make_occluders(&mut self) {
        self.meshes.make_occluders();
    }

    /// After [`Self::make_occluders`].
    pub fn occluder(&self, slot: u32) -> Option<Occluder<'_>> {
        let packed = Some(&self.slots.packed[slot as usize]);
        let packed = packed.filter(|packed| !packed.has(CLASS_MASKED | INSTANCE_BLENDED))?;
        let stored = &self.meshes.table[packed.mesh];
        Some(Occluder {
            mesh: stored.occluder.get()?,
            world_from_mesh: packed.world_from_mesh(),
            double_sided: packed.has(CLASS_DOUBLE_SIDED),
        })
    }

    pub(super) fn set_pvs(&mut self, pvs: Arc<Pvs>) -> Result<()> {
        let slot_of = |index: usize| {
            let slot = self.instances.get(InstanceId::new(index as u32, 0)).ok().copied();
            let slot = slot.filter(|&slot| {
                !self.slots.packed[slot as usize].has(INSTANCE_HIDDEN | INSTANCE_CHANGES)
            });
            ensure!(
                slot.is_some(),
                "the PVS counts on instance {index}, which is gone, hidden or changed"
            );
            Ok(slot.unwrap_or_default() as usize)
        };
        let statics = (0..pvs.instance_count()).filter(|&index| pvs.is_static(index));
        let slots = statics.map(slot_of).collect::<Result<Vec<_>>>()?;
        self.drop_pvs();
        slots
            .into_iter()
            .for_each(|slot| self.change_flags(slot, INSTANCE_IN_PVS, INSTANCE_IN_PVS));
        self.pvs = Some(pvs);
        Ok(())
    }

    pub(super) fn drop_pvs(&mut self) {
        if self.pvs.take().is_some() {
            for slot in self.slots.occupied().collect::<Vec<_>>() {
                self.change_flags(slot, INSTANCE_IN_PVS, 0);
            }
        }
    }

    /// For each group, a bit for each member that may be seen from `cell`.
    pub fn potentially_visible(&self, pvs: &Pvs, cell: PvsCell) -> Vec<u32> {
        let mut masks: Vec<_> =
            self.slots.groups.iter().map(|group| group.occupied & !group.in_pvs).collect();
        for &slot in pvs.visible(cell).filter_map(|index| self.instances.at(index as u32)) {
            masks[slot as usize / GROUP_SIZE] |= 1 << (slot as usize % GROUP_SIZE);
        }
        masks
    }

    /// How many groups, from the first, hold nothing that the PVS does not know.
    pub fn static_groups(&self) -> u32 {
        self.slots.groups.iter().take_while(|group| group.occupied == group.in_pvs).count() as u32
    }

    /// For each group, a bit for each member.
    pub fn members(&self) -> Vec<u32> {
        self.slots.groups.iter().map(|group| group.occupied).collect()
    }
}
