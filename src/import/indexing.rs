//! Numbers vertices.

use std::hash::Hash;

use rayon::prelude::*;

use super::Result;
use super::threads::{gather, join};
use crate::Error;
use crate::mesh::{SourceMesh, number_keys};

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

/// Numbers the distinct keys of as many items as `numbers` has, in the order in which they first
/// come, and returns the first item with each. The result does not depend on the threads' timing.
pub fn weld<Key: Hash + Eq>(numbers: &mut [u32], key: impl Fn(usize) -> Key + Sync) -> Vec<u32> {
    // A mesh's corners mostly repeat near each other, where the table stays in the cache.
    const ITEMS_A_BLOCK: usize = 1 << 17;
    if numbers.len() <= ITEMS_A_BLOCK {
        return number_keys(numbers, |item| Some(key(item)));
    }
    let weld_block = |(nth, block): (usize, &mut [u32])| {
        let start = nth * ITEMS_A_BLOCK;
        gather(&number_keys(block, |item| Some(key(start + item))), |first| (start + first) as u32)
    };
    let mut blocks: Vec<_> =
        numbers.par_chunks_mut(ITEMS_A_BLOCK).enumerate().map(weld_block).collect();
    let starts =
        blocks.iter().scan(0, |end, firsts| Some(std::mem::replace(end, *end + firsts.len())));
    let starts: Vec<_> = starts.collect();
    let items = join(&mut blocks, |firsts| firsts);
    let mut overall = vec![0; items.len()];
    let firsts = number_keys(&mut overall, |nth| Some(key(items[nth] as usize)));
    numbers.par_chunks_mut(ITEMS_A_BLOCK).zip(starts).for_each(|(block, start)| {
        block.iter_mut().for_each(|number| *number = overall[start + *number as usize]);
    });
    gather(&firsts, |nth| items[nth])
}
