//! Puts things in an order in which every aligned run of 2^N of them is a tight group.

use glam::Vec3;

/// Runs of this many are left in any order.
const LEAST_RUN: usize = 16;
const LEAST_A_TASK: usize = 2048;

/// Splits along the longest axis, always after a power of two. It uses all cores.
pub(crate) fn gather_neighbours<T: Send>(items: &mut [T], middle: &(impl Fn(&T) -> Vec3 + Sync)) {
    if items.len() <= LEAST_RUN {
        return;
    }
    let (low, high) = items
        .iter()
        .map(middle)
        .fold((Vec3::INFINITY, Vec3::NEG_INFINITY), |(low, high), at| (low.min(at), high.max(at)));
    let (axis, split) = ((high - low).max_position(), items.len().next_power_of_two() / 2);
    items.select_nth_unstable_by(split, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
    let (first, second) = items.split_at_mut(split);
    if split < LEAST_A_TASK {
        [first, second].into_iter().for_each(|half| gather_neighbours(half, middle));
    } else {
        rayon::join(|| gather_neighbours(first, middle), || gather_neighbours(second, middle));
    }
}
