//! Sends the instances that have changed: a header for each group, any new IDs, then the instances.

use bytemuck::cast_slice;
use rayon::prelude::*;

use super::slots::{GROUP_SIZE, LEAST_A_TASK, Slots, slots_of};
use crate::error::Result;
use crate::gpu::Commands;
use crate::layout::{GroupUpdate, Instance as Packed, NONE};
use crate::passes::update;

/// Their updates stay within what any device can bind and dispatch.
const MOST_GROUPS_A_PASS: usize = 1 << 15;
const INSTANCE_BYTES: usize = size_of::<Packed>();

pub(super) fn record(commands: &mut Commands, slots: &Slots) -> Result<()> {
    let changed = (0..).zip(&slots.changes).filter(|(_, state)| state.unsent != 0);
    let headers = changed.map(|(group, state)| GroupUpdate {
        group,
        changed: state.unsent,
        first_instance: 0,
        first_id: if state.has_new_ids { 0 } else { NONE },
    });
    let mut headers: Vec<_> = headers.collect();
    headers
        .chunks_mut(MOST_GROUPS_A_PASS)
        .try_for_each(|headers| record_pass(commands, slots, headers))
}

fn record_pass(commands: &mut Commands, slots: &Slots, headers: &mut [GroupUpdate]) -> Result<()> {
    let (header_bytes, mut ids) = (size_of_val(headers), Vec::new());
    for header in headers.iter_mut().filter(|header| header.first_id != NONE) {
        header.first_id = (header_bytes / size_of::<u32>() + ids.len()) as u32;
        ids.extend_from_slice(&slots.ids[header.group as usize * GROUP_SIZE..][..GROUP_SIZE]);
    }
    let first = (header_bytes + size_of_val(&ids[..])).div_ceil(INSTANCE_BYTES);
    let mut end = first as u32;
    for header in headers.iter_mut() {
        header.first_instance = end;
        end += header.changed.count_ones();
    }
    let staged = commands.staged_with(end as usize * INSTANCE_BYTES, |mapped| {
        let (head, instances) = mapped.split_at_mut(first * INSTANCE_BYTES);
        head[..header_bytes].copy_from_slice(cast_slice(headers));
        head[header_bytes..][..size_of_val(&ids[..])].copy_from_slice(cast_slice(&ids));
        write_instances(headers, slots, instances);
    })?;
    update::record(commands, &staged, headers.len() as u32)
}

/// On all cores, if there are many.
fn write_instances(headers: &[GroupUpdate], slots: &Slots, mut mapped: &mut [u8]) {
    let task_of = |header: &GroupUpdate| header.first_instance as usize / LEAST_A_TASK;
    let share = |headers: &[GroupUpdate]| {
        let last = headers[headers.len() - 1];
        let count = last.first_instance + last.changed.count_ones() - headers[0].first_instance;
        mapped.split_off_mut(..count as usize * INSTANCE_BYTES).expect("they were counted")
    };
    let tasks: Vec<_> = headers.chunk_by(|a, b| task_of(a) == task_of(b)).collect();
    let shares: Vec<_> = tasks.iter().copied().map(share).collect();
    shares.into_par_iter().zip(tasks).for_each(|(mapped, headers)| {
        let changed =
            headers.iter().flat_map(|header| slots_of(header.group as usize, header.changed));
        for (place, slot) in mapped.chunks_exact_mut(INSTANCE_BYTES).zip(changed) {
            place.copy_from_slice(bytemuck::bytes_of(&slots.packed[slot]));
        }
    });
}
