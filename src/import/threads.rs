//! Shares the work on one file between the cores.

use bytemuck::Pod;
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
pub fn join<Piece, T: Pod + Send>(
    pieces: &mut [Piece],
    list: impl Fn(&mut Piece) -> &mut Vec<T>,
) -> Vec<T> {
    let lists: Vec<_> = pieces.iter_mut().map(|piece| std::mem::take(list(piece))).collect();
    // The system zeroes each page as it is first written, which the cores then share too.
    let mut all = bytemuck::zeroed_vec(lists.iter().map(Vec::len).sum());
    let mut rest = &mut all[..];
    let place = |list: Vec<T>| (rest.split_off_mut(..list.len()).expect("it was counted"), list);
    let places: Vec<_> = lists.into_iter().map(place).collect();
    places.into_par_iter().for_each(|(place, list)| place.copy_from_slice(&list));
    all
}
