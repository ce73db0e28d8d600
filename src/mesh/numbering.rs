//! Gives equal things one number, on all cores, with a result that does not depend on their timing.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::parallel::{each_mut, filled, indices};
use crate::layout::NONE;

pub(super) struct Numbering {
    /// For each item, its key's number, or `NONE` if it has no key.
    pub numbers: Vec<u32>,
    /// For each number, the first item with that key. They ascend.
    pub firsts: Vec<u32>,
}

impl Numbering {
    pub fn new<K: Hash + Eq>(count: usize, key_of: impl Fn(usize) -> Option<K> + Sync) -> Self {
        // Open addressing. Each slot ends up with the least item that has its key.
        let slots = filled(count + count / 2, || AtomicU32::new(NONE));
        let hasher = foldhash::quality::RandomState::default();
        let claim = |item: usize| {
            let key = key_of(item)?;
            let start = ((u128::from(hasher.hash_one(&key)) * slots.len() as u128) >> 64) as usize;
            (start..slots.len()).chain(0..start).find(|&slot| {
                let taken = slots[slot].compare_exchange(NONE, item as u32, Relaxed, Relaxed);
                let Err(other) = taken else { return true };
                let is_equal = key_of(other as usize).as_ref() == Some(&key);
                if is_equal {
                    slots[slot].fetch_min(item as u32, Relaxed);
                }
                is_equal
            })
        };
        let mut numbers: Vec<_> =
            indices(count).map(|item| claim(item).map_or(NONE, |slot| slot as u32)).collect();

        let in_slot = |slots: &[AtomicU32], slot: u32| {
            slots.get(slot as usize).map_or(NONE, |slot| slot.load(Relaxed))
        };
        let is_first = |&item: &u32| in_slot(&slots, numbers[item as usize]) == item;
        let firsts: Vec<_> = indices(count).map(|item| item as u32).filter(is_first).collect();
        indices(firsts.len()).for_each(|number| {
            slots[numbers[firsts[number] as usize] as usize].store(number as u32, Relaxed);
        });
        each_mut(&mut numbers).for_each(|(_, slot)| *slot = in_slot(&slots, *slot));
        Self { numbers, firsts }
    }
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
        let Numbering { numbers, firsts } =
            Numbering::new(50_000, |item| (item > 0).then_some(item % 777));
        assert!(firsts.into_iter().eq(1..=777));
        assert!(numbers.into_iter().eq([NONE].into_iter().chain((0..777).cycle()).take(50_000)));
    }
}
