//! Cheap loops that spread over all cores for a large mesh, and stay on one for a small one.

use rayon::prelude::*;

pub(super) const LEAST_ITEMS_A_TASK: usize = 1 << 12;

pub(super) fn indices(count: usize) -> impl IndexedParallelIterator<Item = usize> {
    (0..count).into_par_iter().with_min_len(LEAST_ITEMS_A_TASK)
}

/// Each item with its index.
pub(super) fn each_mut<T: Send>(items: &mut [T]) -> impl ParallelIterator<Item = (usize, &mut T)> {
    items.par_iter_mut().enumerate().with_min_len(LEAST_ITEMS_A_TASK)
}

pub(super) fn filled<T: Send>(count: usize, make: impl Fn() -> T + Send + Sync) -> Vec<T> {
    indices(count).map(|_| make()).collect()
}
