//! Gives equal things one number, on all cores, with a result that does not depend on their timing.

use std::hash::{BuildHasher, Hash, Hasher};
use std::hint::black_box;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use rayon::prelude::*;

use super::parallel::{LEAST_ITEMS_A_TASK, each_mut, filled, indices};
use crate::layout::NONE;

/// Enough cache misses to overlap, and few enough that the first is still there after the last.
const ITEMS_A_BATCH: usize = 64;

/// Equal for equal positions, 0 and -0 too.
pub(crate) fn position_key(position: Vec3) -> u128 {
    bytemuck::cast((position + 0.0).extend(0.0).to_array())
}

/// Gives each item its key's number, or `NONE` if it has no key. Keys are numbered in the order in
/// which they first come. Returns the first item with each.
pub(crate) fn number_keys<K: Hash + Eq>(
    numbers: &mut [u32],
    key_of: impl Fn(usize) -> Option<K> + Sync,
) -> Vec<u32> {
    let count = numbers.len();
    // Open addressing, half empty unless that would take much memory.
    let slots = filled(count + count.min(1 << 24).max(count / 4), || AtomicU32::new(NONE));
    let in_slot = |slot: u32| slots.get(slot as usize).map_or(NONE, |slot| slot.load(Relaxed));
    let hasher = foldhash::quality::RandomState::default();
    let home = |key: K| (((hasher.hash_one(key) >> 32) * slots.len() as u64) >> 32) as u32;
    // Each slot ends up with the least item that has its key.
    let claim = |item: u32, home: u32| {
        let key = key_of(item as usize)?;
        (home..slots.len() as u32).chain(0..home).find(|&slot| {
            let slot = &slots[slot as usize];
            let holder = match slot.load(Relaxed) {
                NONE => slot.compare_exchange(NONE, item, Relaxed, Relaxed).err(),
                holder => Some(holder),
            };
            let Some(holder) = holder else { return true };
            let is_equal = key_of(holder as usize).as_ref() == Some(&key);
            if is_equal && item < holder {
                slot.fetch_min(item, Relaxed);
            }
            is_equal
        })
    };
    let batches = numbers.par_chunks_mut(ITEMS_A_BATCH).enumerate();
    batches.with_min_len(LEAST_ITEMS_A_TASK / ITEMS_A_BATCH).for_each(|(nth, batch)| {
        let items = || (nth * ITEMS_A_BATCH) as u32..;
        for (item, slot) in items().zip(&mut *batch) {
            *slot = key_of(item as usize).map_or(NONE, home);
        }
        // An atomic write waits for its cache miss, while reads wait together.
        for (item, &home) in items().zip(&*batch) {
            black_box(key_of(in_slot(home).min(item) as usize));
        }
        for (item, slot) in items().zip(batch) {
            *slot = claim(item, *slot).unwrap_or(NONE);
        }
    });

    each_mut(numbers).for_each(|(_, slot)| *slot = in_slot(*slot));
    let is_first = |&item: &u32| numbers[item as usize] == item;
    let firsts: Vec<_> = indices(count).map(|item| item as u32).filter(is_first).collect();
    // From here on the slots hold each first item's number.
    indices(firsts.len()).for_each(|nth| slots[firsts[nth] as usize].store(nth as u32, Relaxed));
    each_mut(numbers).for_each(|(_, first)| *first = in_slot(*first));
    firsts
}

/// Numbers values in the order in which they come, on one core. Those with the same bits are equal.
pub(crate) struct Renumbering<T> {
    /// Open addressing, at most half full. Each holds a number or `NONE`.
    slots: Vec<u32>,
    values: Vec<T>,
    hasher: foldhash::fast::RandomState,
}

impl<T: bytemuck::Pod> Renumbering<T> {
    pub fn with_capacity(values: usize) -> Self {
        Self {
            slots: vec![NONE; (2 * values + 1).next_power_of_two()],
            values: Vec::with_capacity(values),
            hasher: foldhash::fast::RandomState::default(),
        }
    }

    #[inline]
    pub fn number(&mut self, value: &T) -> u32 {
        if 2 * self.values.len() >= self.slots.len() - 1 {
            self.grow();
        }
        let bytes = bytemuck::bytes_of(value);
        let mut hasher = self.hasher.build_hasher();
        // As whole numbers, which unlike a slice are hashed without a call.
        for chunk in bytes.chunks(size_of::<u128>()) {
            let mut padded = [0; size_of::<u128>()];
            padded[..chunk.len()].copy_from_slice(chunk);
            hasher.write_u128(u128::from_ne_bytes(padded));
        }
        let (mut slot, mask) = (hasher.finish() as usize, self.slots.len() - 1);
        loop {
            let number = &mut self.slots[slot & mask];
            match self.values.get(*number as usize) {
                Some(other) if bytemuck::bytes_of(other) == bytes => return *number,
                Some(_) => slot = slot.wrapping_add(1),
                None => {
                    *number = self.values.len() as u32;
                    self.values.push(*value);
                    return *number;
                }
            }
        }
    }

    #[cold]
    fn grow(&mut self) {
        let old = std::mem::replace(self, Self::with_capacity(2 * self.values.len() + 1));
        for value in &old.values {
            self.number(value);
        }
    }

    /// The value of each number.
    pub fn into_values(self) -> Vec<T> {
        self.values
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renumbering_outgrows_its_capacity() {
        let mut numbers = Renumbering::with_capacity(0);
        assert!((0..3000).all(|nth| numbers.number(&[nth % 777 * 5; 7]) == nth % 777));
        assert!(numbers.into_values().into_iter().eq((0..777).map(|nth| [nth * 5; 7])));
    }

    #[test]
    fn numbers_follow_first_appearances_across_tasks() {
        let mut numbers = vec![0; 50_000];
        let firsts = number_keys(&mut numbers, |item| (item > 0).then_some(item % 777));
        assert!(firsts.into_iter().eq(1..=777));
        assert!(numbers.into_iter().eq([NONE].into_iter().chain((0..777).cycle()).take(50_000)));
    }
}
