//! Sends the instances that have changed: a header for each group, any new IDs, then the instances.

use bytemuck::{cast, cast_slice};
use rayon::prelude::*;

use super::slots::{Changes, GROUP_SIZE, Slots, slots_of};
use crate::error::Result;
use crate::gpu::Commands;
use crate::layout::{GroupUpdate, Instance as Packed, NONE};
use crate::passes::update;

/// Their updates stay within what any device can bind and dispatch.
const MOST_GROUPS_A_PASS: usize = 1 << 15;
const GROUPS_A_TASK: usize = 512;
/// Looking through fewer tasks' groups than this is quicker than waking a thread.
const LEAST_SCANNED_TASKS: usize = 8;
const HEADER_BYTES: usize = size_of::<GroupUpdate>();
const INSTANCE_BYTES: usize = size_of::<Packed>();

/// What has changed in one task's groups. Its headers count from its own first instance and ID.
#[derive(Default)]
struct Share {
    headers: Vec<GroupUpdate>,
    ids: Vec<u32>,
    instance_count: u32,
}

impl Share {
    fn find(slots: &Slots, first_group: usize, changes: &[Changes]) -> Self {
        let mut share = Self::default();
        share.headers.reserve(changes.iter().filter(|changes| changes.unsent != 0).count());
        for (group, changes) in (first_group..).zip(changes).filter(|(_, it)| it.unsent != 0) {
            let first_id = if changes.has_new_ids { share.ids.len() as u32 } else { NONE };
            if changes.has_new_ids {
                share.ids.extend_from_slice(&slots.ids[group * GROUP_SIZE..][..GROUP_SIZE]);
            }
            share.headers.push(GroupUpdate {
                group: group as u32,
                changed: changes.unsent,
                first_instance: share.instance_count,
                first_id,
            });
            share.instance_count += changes.unsent.count_ones();
        }
        share
    }

    /// Of its headers, IDs and instances.
    fn bytes(&self) -> [usize; 3] {
        let instances = self.instance_count as usize * INSTANCE_BYTES;
        [size_of_val(&self.headers[..]), size_of_val(&self.ids[..]), instances]
    }

    fn write(&self, slots: &Slots, Place { parts, first_id, first_instance }: Place) {
        let [headers, ids, instances] = parts;
        for (place, own) in headers.as_chunks_mut::<HEADER_BYTES>().0.iter_mut().zip(&self.headers)
        {
            *place = cast(GroupUpdate {
                first_instance: own.first_instance + first_instance,
                first_id: if own.first_id == NONE { NONE } else { own.first_id + first_id },
                ..*own
            });
        }
        ids.copy_from_slice(cast_slice(&self.ids));
        let changed = self.headers.iter().flat_map(|it| slots_of(it.group as usize, it.changed));
        for (place, slot) in instances.as_chunks_mut::<INSTANCE_BYTES>().0.iter_mut().zip(changed) {
            *place = cast(slots.packed[slot]);
        }
    }
}

/// Where a [`Share`] goes in a pass's staging buffer.
struct Place<'a> {
    parts: [&'a mut [u8]; 3],
    first_id: u32,
    first_instance: u32,
}

pub(super) fn record(commands: &mut Commands, slots: &Slots) -> Result<()> {
    let tasks = slots.changes.par_chunks(GROUPS_A_TASK).with_min_len(LEAST_SCANNED_TASKS);
    let find = |(nth, changes)| Share::find(slots, nth * GROUPS_A_TASK, changes);
    let mut shares: Vec<_> = tasks.enumerate().map(find).collect();
    shares.retain(|share| !share.headers.is_empty());
    let mut passes = shares.chunks(MOST_GROUPS_A_PASS / GROUPS_A_TASK);
    passes.try_for_each(|shares| record_pass(commands, slots, shares))
}

fn record_pass(commands: &mut Commands, slots: &Slots, shares: &[Share]) -> Result<()> {
    let [header_bytes, id_bytes, instance_bytes]: [usize; 3] =
        std::array::from_fn(|part| shares.iter().map(|share| share.bytes()[part]).sum());
    let first = (header_bytes + id_bytes).div_ceil(INSTANCE_BYTES);
    let staged = commands.staged_with(first * INSTANCE_BYTES + instance_bytes, |mapped| {
        let (head, instances) = mapped.split_at_mut(first * INSTANCE_BYTES);
        let (headers, ids) = head.split_at_mut(header_bytes);
        let (mut rest, mut first_id, mut first_instance) = ([headers, ids, instances], 0, 0);
        let place = |share: &Share| {
            let parts = std::array::from_fn(|part| {
                rest[part].split_off_mut(..share.bytes()[part]).expect("they were counted")
            });
            let place = Place { parts, first_id, first_instance };
            first_id += share.ids.len() as u32;
            first_instance += share.instance_count;
            place
        };
        let places: Vec<_> = shares.iter().map(place).collect();
        shares.par_iter().zip(places).for_each(|(share, place)| share.write(slots, place));
    })?;
    update::record(commands, &staged, (header_bytes / HEADER_BYTES) as u32, first as u32)
}
