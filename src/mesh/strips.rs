//! Puts a cluster's triangles in strips, and its vertices in the order of their first use. Baked
//! files code that in the least room.

use crate::layout::CLUSTER_SIZE;

const SIZE: usize = CLUSTER_SIZE as usize;

/// One bit for each triangle of a cluster.
type Set = u128;
const _: () = assert!(CLUSTER_SIZE <= Set::BITS);

/// Returns the triangles, and for each of their vertices the number that it had.
pub(super) fn order(triangles: &[[u32; 3]]) -> (Vec<[u8; 3]>, Vec<u32>) {
    let (mut around, mut left): ([Set; SIZE], Set) = ([0; SIZE], 0);
    for triangle in triangles {
        let bit = left + 1;
        triangle.iter().for_each(|&vertex| around[vertex as usize] |= bit);
        left |= bit;
    }
    let (mut ordered, mut vertices) =
        (Vec::with_capacity(triangles.len()), Vec::with_capacity(SIZE));
    let mut numbers = [None; SIZE];
    // The neighbours of the latest three triangles, whose edges the file's codec remembers, and
    // those of all.
    let (mut recent, mut reached): ([Set; 3], Set) = ([0; 3], 0);
    while left != 0 {
        let choices = [recent[0], recent[1], recent[2], reached].into_iter();
        let next = choices.map(|set| set & left).find(|&set| set != 0).unwrap_or(left);
        let nth = next.trailing_zeros();
        left ^= 1 << nth;
        let [a, b, c] = triangles[nth as usize];
        let (a, b, c) = (a as usize, b as usize, c as usize);
        let neighbours = around[a] & around[b] | around[c] & (around[a] | around[b]);
        (recent, reached) = ([neighbours, recent[0], recent[1]], reached | neighbours);

        // The codec expects two new vertices to follow each other.
        let is_middle_known = numbers[b].is_some();
        let mut number = |vertex: usize| {
            *numbers[vertex].get_or_insert_with(|| {
                vertices.push(vertex as u32);
                (vertices.len() - 1) as u8
            })
        };
        let [a, b, c] = if is_middle_known { [b, c, a] } else { [a, b, c] };
        ordered.push([number(a), number(b), number(c)]);
    }
    (ordered, vertices)
}
