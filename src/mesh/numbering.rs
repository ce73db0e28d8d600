//! Gives equal things one number, on all cores, with a result that does not depend on their timing.

use std::hash::{BuildHasher, Hash};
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

/// Numbers keys in the order in which they come, on one core.
pub(super) struct Renumbering<K>(foldhash::HashMap<K, u32>);

impl<K: Hash + Eq> Renumbering<K> {
    pub fn with_capacity(keys: usize) -> Self {
        Self(foldhash::HashMapExt::with_capacity(keys))
    }

    /// `on_new` is called the first time that the key comes.
    #[inline]
    pub fn number(&mut self, key: K, on_new: impl FnOnce()) -> u32 {
        let next = self.0.len() as u32;
        *self.0.entry(key).or_insert_with(|| {
            on_new();
            next
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_follow_first_appearances_across_tasks() {
        let Numbering { numbers, firsts } =
            Numbering::new(50_000, |item| (item > 0).then_some(item % 777));
        assert!(firsts.into_iter().eq(1..=777));
        assert!(numbers.into_iter().eq([NONE].into_iter().chain((0..777).cycle()).take(50_000)));
    }
}
