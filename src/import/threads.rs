//! Shares the work on one file between the cores.

use rayon::prelude::*;

use super::Result;

/// Fewer vertices or triangles than this are not worth another thread.
pub const LEAST_A_TASK: usize = 1 << 13;

/// What `value` gives for each index, on all cores.
pub fn gather<T: Send>(indices: &[u32], value: impl Fn(usize) -> T + Sync) -> Vec<T> {
    indices.par_iter().with_min_len(LEAST_A_TASK).map(|&index| value(index as usize)).collect()
}

/// Maps the items on all cores. The error, if any, is that of the first item with one.
pub fn try_map<Item: Send, T: Send>(
    items: impl IntoParallelIterator<Item = Item>,
    map: impl Fn(Item) -> Result<T> + Sync + Send,
) -> Result<Vec<T>> {
    items.into_par_iter().map(map).collect::<Vec<_>>().into_iter().collect()
}

/// One list from the same list of each of a file's pieces, which it empties as it goes.
pub fn join<Piece, T>(pieces: &mut [Piece], list: impl Fn(&mut Piece) -> &mut Vec<T>) -> Vec<T> {
    let mut all = Vec::with_capacity(pieces.iter_mut().map(|piece| list(piece).len()).sum());
    pieces.iter_mut().for_each(|piece| all.extend(std::mem::take(list(piece))));
    all
}
