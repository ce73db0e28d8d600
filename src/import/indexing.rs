//! Numbers vertices.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use rayon::prelude::*;

use super::Result;
use super::threads::{LEAST_A_TASK, gather, join};
use crate::Error;
use crate::mesh::SourceMesh;

/// No index is this large.
pub const NONE: u32 = u32::MAX;

/// Refuses a mesh before memory is spent on it. In one that passes, 32 bits can number the corners.
pub fn check_counts(vertices: usize, triangles: usize) -> Result<()> {
    let limit = SourceMesh::MAX_ELEMENTS as u64;
    Error::check_limit("vertices in a mesh", vertices as u64, limit)?;
    Ok(Error::check_limit("triangles in a mesh", triangles as u64, limit)?)
}

/// Renumbers `indices` without gaps, and returns each new number's old one.
pub fn compact(indices: &mut [u32]) -> Vec<u32> {
    let (mut numbers, old) = (vec![0; indices.len()], &*indices);
    let used = gather(&weld(&mut numbers, |nth| old[nth]), |first| old[first]);
    indices.copy_from_slice(&numbers);
    used
}

/// Equal for equal positions, 0 and -0 too.
pub fn position_key(position: Vec3) -> u128 {
    bytemuck::cast((position + 0.0).extend(0.0).to_array())
}

/// Numbers the distinct keys of as many items as `numbers` has, in the order in which they first
/// come, and returns the first item with each. The result does not depend on the threads' timing.
pub fn weld<Key: Hash + Eq>(numbers: &mut [u32], key: impl Fn(usize) -> Key + Sync) -> Vec<u32> {
    // A mesh's corners mostly repeat near each other, where the table stays in the cache.
    const ITEMS_A_BLOCK: usize = 1 << 17;
    if numbers.len() <= ITEMS_A_BLOCK {
        return weld_at_once(numbers, key);
    }
    let weld_block = |(nth, block): (usize, &mut [u32])| {
        let start = nth * ITEMS_A_BLOCK;
        gather(&weld_at_once(block, |item| key(start + item)), |first| (start + first) as u32)
    };
    let mut blocks: Vec<_> =
        numbers.par_chunks_mut(ITEMS_A_BLOCK).enumerate().map(weld_block).collect();
    let starts =
        blocks.iter().scan(0, |end, firsts| Some(std::mem::replace(end, *end + firsts.len())));
    let starts: Vec<_> = starts.collect();
    let items = join(&mut blocks, |firsts| firsts);
    let mut overall = vec![0; items.len()];
    let firsts = weld_at_once(&mut overall, |nth| key(items[nth] as usize));
    numbers.par_chunks_mut(ITEMS_A_BLOCK).zip(starts).for_each(|(block, start)| {
        block.iter_mut().for_each(|number| *number = overall[start + *number as usize]);
    });
    gather(&firsts, |nth| items[nth])
}

/// As [`weld`], and faster where few keys repeat.
pub fn weld_at_once<Key: Hash + Eq>(
    numbers: &mut [u32],
    key: impl Fn(usize) -> Key + Sync,
) -> Vec<u32> {
    // Half empty, unless that would take much memory.
    let size = numbers.len() + numbers.len().min(1 << 24).max(numbers.len() / 4);
    let slots = (0..size).into_par_iter().with_min_len(LEAST_A_TASK);
    // An open hash table of the first item with each key.
    let table: Vec<_> = slots.map(|_| AtomicU32::new(NONE)).collect();
    let hasher = foldhash::quality::RandomState::default();
    let enter = |item: u32| {
        let own = key(item as usize);
        let mut slot = (((hasher.hash_one(&own) >> 32) * size as u64) >> 32) as usize;
        loop {
            let holder = match table[slot].load(Relaxed) {
                NONE => table[slot].compare_exchange(NONE, item, Relaxed, Relaxed).err(),
                holder => Some(holder),
            };
            let Some(holder) = holder else { return slot };
            if key(holder as usize) == own {
                if item < holder {
                    table[slot].fetch_min(item, Relaxed);
                }
                return slot;
            }
            slot = if slot + 1 == size { 0 } else { slot + 1 };
        }
    };
    let items = numbers.par_iter_mut().with_min_len(LEAST_A_TASK).enumerate();
    items.for_each(|(item, slot)| *slot = enter(item as u32) as u32);
    let items = numbers.par_iter_mut().with_min_len(LEAST_A_TASK);
    items.for_each(|slot| *slot = table[*slot as usize].load(Relaxed));

    let mut firsts = Vec::new();
    for item in 0..numbers.len() {
        let first = numbers[item] as usize;
        numbers[item] = if first == item { firsts.len() as u32 } else { numbers[first] };
        if first == item {
            firsts.push(item as u32);
        }
    }
    firsts
}
