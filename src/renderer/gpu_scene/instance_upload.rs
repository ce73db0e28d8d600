//! Sends the instances that have changed: a header for each group, any new IDs, then the instances.

use bytemuck::cast_slice;
use rayon::prelude::*;

use super::slots::{GROUP_SIZE, Slots, slots_of};
use crate::error::Result;
use crate::gpu::Commands;
use crate::layout::{GroupUpdate, Instance as Packed, NONE};
use crate::passes::update;

/// Their updates stay within what any device can bind and dispatch.
const MOST_GROUPS_A_PASS: usize = 1 << 15;
const GROUPS_A_TASK: usize = 512;
const INSTANCE_BYTES: usize = size_of::<Packed>();

pub(super) fn record(commands: &mut Commands, slots: &Slots) -> Result<()> {
    let mut groups =
        (0..).zip(&slots.changes).filter(|(_, changes)| changes.unsent != 0).peekable();
    while groups.peek().is_some() {
        let (mut ids, mut instance_count) = (Vec::new(), 0);
        let mut headers = Vec::with_capacity(slots.changes.len().min(MOST_GROUPS_A_PASS));
        for (group, changes) in groups.by_ref().take(MOST_GROUPS_A_PASS) {
            let first_id = if changes.has_new_ids { ids.len() as u32 } else { NONE };
            if changes.has_new_ids {
                ids.extend_from_slice(&slots.ids[group as usize * GROUP_SIZE..][..GROUP_SIZE]);
            }
            headers.push(GroupUpdate {
                group,
                changed: changes.unsent,
                first_instance: instance_count,
                first_id,
            });
            instance_count += changes.unsent.count_ones();
        }
        record_pass(commands, slots, &headers, &ids, instance_count)?;
    }
    Ok(())
}

fn record_pass(
    commands: &mut Commands,
    slots: &Slots,
    headers: &[GroupUpdate],
    ids: &[u32],
    instance_count: u32,
) -> Result<()> {
    let (header_bytes, id_bytes) = (size_of_val(headers), size_of_val(ids));
    let first = (header_bytes + id_bytes).div_ceil(INSTANCE_BYTES);
    let staged =
        commands.staged_with((first + instance_count as usize) * INSTANCE_BYTES, |mapped| {
            let (head, instances) = mapped.split_at_mut(first * INSTANCE_BYTES);
            head[..header_bytes].copy_from_slice(cast_slice(headers));
            head[header_bytes..][..id_bytes].copy_from_slice(cast_slice(ids));
            write_instances(headers, slots, instances);
        })?;
    update::record(commands, &staged, headers.len() as u32, first as u32)
}

/// On all cores, if there are many.
fn write_instances(headers: &[GroupUpdate], slots: &Slots, mut mapped: &mut [u8]) {
    let share = |headers: &[GroupUpdate]| {
        let last = headers[headers.len() - 1];
        let count = last.first_instance + last.changed.count_ones() - headers[0].first_instance;
        mapped.split_off_mut(..count as usize * INSTANCE_BYTES).expect("they were counted")
    };
    let tasks: Vec<_> = headers.chunks(GROUPS_A_TASK).collect();
    let shares: Vec<_> = tasks.iter().copied().map(share).collect();
    shares.into_par_iter().zip(tasks).for_each(|(mapped, headers)| {
        let changed =
            headers.iter().flat_map(|header| slots_of(header.group as usize, header.changed));
        for (place, slot) in mapped.chunks_exact_mut(INSTANCE_BYTES).zip(changed) {
            place.copy_from_slice(bytemuck::bytes_of(&slots.packed[slot]));
        }
    });
}
