//! Cuts many things into compact regions of about equal counts, so that each core can take one.

use std::cmp::Ordering;

use glam::Vec3;
use rayon::prelude::*;

use crate::math::Aabb;

/// An exact median is found on one core. Of more things than this, a sample's has to do.
const MOST_FOR_EXACT_CUTS: usize = 1 << 20;
const THINGS_A_BATCH: usize = 1 << 16;
const THINGS_A_SAMPLE: usize = 251;

/// A thing's place, and its index.
type Placed = (Vec3, u32);

/// The indices in each region, of the things that have a place. A region has at most `most`.
pub(super) fn split(
    count: usize,
    most: usize,
    place: impl Fn(usize) -> Option<Vec3> + Sync,
) -> Vec<Vec<u32>> {
    let batch = |first: usize| {
        let indices = first..count.min(first + THINGS_A_BATCH);
        let mut things = Vec::with_capacity(indices.len());
        things.extend(indices.filter_map(|index| Some((place(index)?, index as u32))));
        things
    };
    let mut batches: Vec<_> =
        (0..count).into_par_iter().step_by(THINGS_A_BATCH).map(batch).collect();
    split_batches(batches.iter_mut().map(Vec::as_mut_slice).collect(), most)
}

fn split_batches(batches: Vec<&mut [Placed]>, most: usize) -> Vec<Vec<u32>> {
    if batches.iter().map(|batch| batch.len()).sum::<usize>() <= MOST_FOR_EXACT_CUTS {
        return split_exactly(&mut batches.concat(), most);
    }
    let mut sample: Vec<_> =
        batches.iter().flat_map(|batch| batch.iter().step_by(THINGS_A_SAMPLE)).copied().collect();
    let (axis, half) = (longest_axis(&sample), sample.len() / 2);
    // Indices part the things that are at one place.
    let order = |a: &Placed, b: &Placed| along(axis, a, b).then(a.1.cmp(&b.1));
    let median = *sample.select_nth_unstable_by(half, order).1;
    let is_low = |thing: &Placed| order(thing, &median).is_lt();
    let (low, high) = batches.into_par_iter().map(|batch| partition(batch, is_low)).unzip();
    [low, high].into_par_iter().flat_map_iter(|half| split_batches(half, most)).collect()
}

/// In place, since cores that all ask for fresh memory wait for each other.
fn partition(
    things: &mut [Placed],
    is_low: impl Fn(&Placed) -> bool,
) -> (&mut [Placed], &mut [Placed]) {
    let mut low_count = 0;
    for index in 0..things.len() {
        things.swap(low_count, index);
        low_count += usize::from(is_low(&things[low_count]));
    }
    things.split_at_mut(low_count)
}

fn split_exactly(things: &mut [Placed], most: usize) -> Vec<Vec<u32>> {
    if things.len() <= most {
        return vec![things.iter().map(|&(_, index)| index).collect()];
    }
    let (axis, half) = (longest_axis(things), things.len() / 2);
    things.select_nth_unstable_by(half, |a, b| along(axis, a, b));
    let (low, high) = things.split_at_mut(half);
    [low, high].into_par_iter().flat_map_iter(|half| split_exactly(half, most)).collect()
}

fn longest_axis(things: &[Placed]) -> usize {
    let around = |some: &[Placed]| Aabb::around(some.iter().map(|(place, _)| place.as_dvec3()));
    let bounds = things.par_chunks(THINGS_A_BATCH).map(around).reduce(|| Aabb::EMPTY, Aabb::union);
    bounds.half_extent().max_position()
}

fn along(axis: usize, a: &Placed, b: &Placed) -> Ordering {
    let [a, b]: [&[f32; 3]; 2] = [a.0.as_ref(), b.0.as_ref()];
    a[axis].total_cmp(&b[axis])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn very_many_things_at_one_place_are_split_too() {
        let count = MOST_FOR_EXACT_CUTS + 1000;
        let regions = split(count, 100_000, |index| (index > 0).then_some(Vec3::ONE));
        assert!(regions.iter().all(|region| (50_000..=100_000).contains(&region.len())));
        let mut all = regions.concat();
        all.sort_unstable();
        assert!(all.into_iter().eq(1..count as u32));
    }
}
