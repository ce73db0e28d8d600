//! Where instances sit in the GPU's array: in groups of neighbours, each culled by one box.
//!
//! A new instance takes any vacant slot, and its group becomes loose. So does a group that has
//! lost most of its members. Before a frame, the members of all loose groups are sorted in space
//! and dealt out again.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hint::black_box;

use glam::Vec3;
use rayon::prelude::*;

use crate::layout::{INSTANCE_CHANGES, INSTANCE_GROUP_SIZE, INSTANCE_IN_PVS, Instance as Packed};
use crate::math::{Sphere, gather_neighbours, set_bits};

pub(super) const GROUP_SIZE: usize = INSTANCE_GROUP_SIZE as usize;
/// A group with this few members is dissolved, so slots never outnumber instances by more than four to one.
const FEW_MEMBERS: u32 = INSTANCE_GROUP_SIZE / 4;
/// Below this many instances, waking other threads takes longer than the job.
pub(super) const LEAST_A_TASK: usize = 2048;
const SLOTS_A_BATCH: usize = 1024;

/// Each mask has a bit for each slot.
#[derive(Clone, Copy, Default)]
pub(super) struct Group {
    pub occupied: u32,
    pub in_pvs: u32,
    /// Where its members were when they were dealt out.
    pub home: Sphere,
    is_loose: bool,
}

/// What in a group has changed. Kept apart from the rest, since every changed frame scans it.
#[derive(Clone, Copy, Default)]
pub(super) struct Changes {
    /// Since the GPU's copy was last written.
    pub unsent: u32,
    /// Since the CPU's BVH was.
    pub unfitted: u32,
    /// Whether a member has come since the GPU's copy was.
    pub has_new_ids: bool,
}

impl Changes {
    fn note(&mut self, slot: usize) {
        self.unsent |= 1 << (slot % GROUP_SIZE);
        self.unfitted |= 1 << (slot % GROUP_SIZE);
    }
}

/// The slots of `group` that have a bit in `mask`.
pub(super) fn slots_of(group: usize, mask: u32) -> impl Iterator<Item = usize> {
    set_bits(mask).map(move |bit| group * GROUP_SIZE + bit)
}

#[derive(Default)]
pub(super) struct Slots {
    pub packed: Vec<Packed>,
    /// The index of each one's handle.
    pub ids: Vec<u32>,
    pub groups: Vec<Group>,
    pub changes: Vec<Changes>,
    pub has_unsent: bool,
    pub has_unfitted: bool,
    loose: Vec<usize>,
    empty: BinaryHeap<Reverse<usize>>,
    /// The group that new instances go to.
    open: Option<usize>,
}

impl Slots {
    pub fn occupied(&self) -> impl Iterator<Item = usize> {
        self.groups.iter().enumerate().flat_map(|(index, group)| slots_of(index, group.occupied))
    }

    /// How many slots there would be after `count` more insertions, at most.
    pub fn end_after(&self, count: usize) -> usize {
        self.packed.len()
            + count.next_multiple_of(GROUP_SIZE).saturating_sub(self.empty.len() * GROUP_SIZE)
    }

    /// Whether loose groups hold far more slots than `instances` could fill, as after many
    /// insertions and removals with no frame between.
    pub fn is_mostly_vacant(&self, instances: usize) -> bool {
        self.loose.len() * GROUP_SIZE > 4 * instances + LEAST_A_TASK
    }

    pub fn set(&mut self, slot: usize, packed: Packed) {
        self.packed[slot] = packed;
        let (in_pvs, bit) = (&mut self.groups[slot / GROUP_SIZE].in_pvs, 1 << (slot % GROUP_SIZE));
        *in_pvs = if packed.has(INSTANCE_IN_PVS) { *in_pvs | bit } else { *in_pvs & !bit };
        self.changes[slot / GROUP_SIZE].note(slot);
        (self.has_unsent, self.has_unfitted) = (true, true);
    }

    /// Gives `change` each of `items` in turn, on all cores, with the instance in its slot and that
    /// one's group. `touch` reads from each cache line of an item. Returns what each task gathered.
    pub fn change_all<I: Sync, T: Default + Send>(
        &mut self,
        (items, slots): (&[I], &[u32]),
        touch: impl Fn(&I) -> u64 + Sync,
        change: impl Fn(&mut T, &I, &mut Packed, &Group) + Sync,
    ) -> Vec<T> {
        (self.has_unsent, self.has_unfitted) = (true, true);
        // Each task owns a stretch of the slots, and looks through all of `slots` for its own.
        let tasks = rayon::current_num_threads().min(slots.len().div_ceil(LEAST_A_TASK)).max(1);
        let groups_a_task = self.groups.len().div_ceil(tasks).max(1);
        let stretches = (self.packed.par_chunks_mut(groups_a_task * GROUP_SIZE))
            .zip(self.changes.par_chunks_mut(groups_a_task))
            .zip(self.groups.par_chunks(groups_a_task));
        let tasks = stretches.enumerate().map(|(nth, ((packed, changes), groups))| {
            let (first, mut gathered) = (nth * groups_a_task * GROUP_SIZE, T::default());
            for (items, slots) in items.chunks(SLOTS_A_BATCH).zip(slots.chunks(SLOTS_A_BATCH)) {
                let local = |position: usize| (slots[position] as usize).wrapping_sub(first);
                // No branch here depends on the slots.
                let (mut own, mut count) = ([0_u16; SLOTS_A_BATCH + 1], 0);
                for position in 0..slots.len() {
                    own[count] = position as u16;
                    count += usize::from(local(position) < packed.len());
                }
                let own = own[..count].iter().map(|&at| (&items[at as usize], local(at.into())));
                // Nearly all of the time is cache misses. In a loop that only reads, they overlap.
                black_box(own.clone().fold(0, |any, (item, slot)| {
                    let ends = packed[slot].rows[0].x.to_bits() | packed[slot].translation_low;
                    let group =
                        groups[slot / GROUP_SIZE].occupied | changes[slot / GROUP_SIZE].unsent;
                    any | touch(item) | u64::from(ends | group)
                }));
                for (item, slot) in own {
                    change(&mut gathered, item, &mut packed[slot], &groups[slot / GROUP_SIZE]);
                    changes[slot / GROUP_SIZE].note(slot);
                }
            }
            gathered
        });
        tasks.collect()
    }

    pub fn insert(&mut self, id: u32, packed: Packed) -> u32 {
        let open = self.open.filter(|&open| self.groups[open].occupied != u32::MAX);
        let group = open.unwrap_or_else(|| self.take_empty_group());
        self.open = Some(group);
        self.loosen(group);
        let slot = group * GROUP_SIZE + self.groups[group].occupied.trailing_ones() as usize;
        self.groups[group].occupied |= 1 << (slot % GROUP_SIZE);
        self.ids[slot] = id;
        self.set(slot, packed);
        slot as u32
    }

    fn take_empty_group(&mut self) -> usize {
        self.empty.pop().map(|Reverse(group)| group).unwrap_or_else(|| {
            // The GPU's slots hold anything until they have been written.
            self.changes.push(Changes { unsent: u32::MAX, ..Changes::default() });
            self.groups.push(Group::default());
            self.packed.extend([Packed::VACANT; GROUP_SIZE]);
            self.ids.extend([0; GROUP_SIZE]);
            self.groups.len() - 1
        })
    }

    pub fn remove(&mut self, slot: usize) {
        self.set(slot, Packed::VACANT);
        let group = &mut self.groups[slot / GROUP_SIZE];
        group.occupied &= !(1 << (slot % GROUP_SIZE));
        if group.occupied.count_ones() <= FEW_MEMBERS {
            self.loosen(slot / GROUP_SIZE);
        }
    }

    fn loosen(&mut self, group: usize) {
        if !std::mem::replace(&mut self.groups[group].is_loose, true) {
            self.loose.push(group);
        }
    }

    /// Deals out every instance again, and gives up the groups that are left over.
    pub fn regroup_all(
        &mut self,
        sphere: impl Fn(&Packed) -> Sphere + Sync,
        moved: impl FnMut(u32, u32),
    ) {
        self.empty.clear();
        (0..self.groups.len()).for_each(|group| self.loosen(group));
        self.regroup_loose(sphere, moved);
        self.groups.truncate(self.groups.len() - self.empty.drain().count());
        self.changes.truncate(self.groups.len());
        self.packed.truncate(self.groups.len() * GROUP_SIZE);
        self.ids.truncate(self.packed.len());
    }

    /// `moved` is told each ID's new slot.
    pub fn regroup_loose(
        &mut self,
        sphere: impl Fn(&Packed) -> Sphere + Sync,
        mut moved: impl FnMut(u32, u32),
    ) {
        if self.loose.is_empty() {
            return;
        }
        self.open.take().into_iter().for_each(|open| self.loosen(open));
        let mut loose = std::mem::take(&mut self.loose);
        loose.sort_unstable();
        let order = self.spatial_order(&loose, &sphere);
        let fetch = |&(_, slot): &(Vec3, u32)| self.packed[slot as usize];
        let packed: Vec<_> = order.par_iter().with_min_len(LEAST_A_TASK).map(fetch).collect();
        let ids: Vec<_> = order.iter().map(|&(_, slot)| self.ids[slot as usize]).collect();
        let members = packed.par_chunks(GROUP_SIZE).with_min_len(LEAST_A_TASK / GROUP_SIZE);
        let homes: Vec<_> =
            members.map(|members| Sphere::around(members.iter().map(&sphere))).collect();

        for (nth, group) in loose.into_iter().enumerate() {
            let members =
                packed.len().min(nth * GROUP_SIZE)..packed.len().min((nth + 1) * GROUP_SIZE);
            let occupied = ((1_u64 << members.len()) - 1) as u32;
            for slot in slots_of(group, self.groups[group].occupied & !occupied) {
                self.set(slot, Packed::VACANT);
            }
            for (slot, member) in slots_of(group, occupied).zip(members) {
                self.set(slot, packed[member]);
                self.ids[slot] = ids[member];
                moved(ids[member], slot as u32);
            }
            let home = homes.get(nth).copied().unwrap_or_default();
            self.groups[group] = Group { occupied, home, is_loose: false, ..self.groups[group] };
            self.changes[group].has_new_ids = true;
            match occupied {
                0 => self.empty.push(Reverse(group)),
                _ => self.open = (occupied != u32::MAX).then_some(group),
            }
        }
    }

    /// The members' middles and slots: first those that stay, then those that move.
    fn spatial_order(
        &self,
        groups: &[usize],
        sphere: &(impl Fn(&Packed) -> Sphere + Sync),
    ) -> Vec<(Vec3, u32)> {
        let slots =
            || groups.iter().flat_map(|&group| slots_of(group, self.groups[group].occupied));
        let (mut all, moving): (Vec<_>, Vec<_>) = slots()
            .map(|slot| slot as u32)
            .partition(|&slot| !self.packed[slot as usize].has(INSTANCE_CHANGES));
        let staying = all.len();
        all.extend(moving);
        let locate = |slot: u32| (sphere(&self.packed[slot as usize]).center, slot);
        let mut order: Vec<_> =
            all.into_par_iter().with_min_len(LEAST_A_TASK).map(locate).collect();
        let middle = |(middle, _): &(Vec3, u32)| *middle;
        gather_neighbours(&mut order[..staying], &middle);
        gather_neighbours(&mut order[staying - staying % GROUP_SIZE..], &middle);
        order
    }
}
