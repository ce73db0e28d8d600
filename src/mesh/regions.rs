//! Cuts many things into compact regions of equal counts, so that each core can take one.

use glam::Vec3;
use rayon::prelude::*;

use super::parallel::LEAST_ITEMS_A_TASK;
use crate::math::Aabb;

/// Takes each thing's place and index, and returns the indices in each region.
/// A region has at most `most`, and where there are several, at least half that.
pub(super) fn split(things: &mut [(Vec3, u32)], most: usize) -> Vec<Vec<u32>> {
    if things.len() <= most {
        return vec![things.iter().map(|&(_, index)| index).collect()];
    }
    let around =
        |some: &[(Vec3, u32)]| Aabb::around(some.iter().map(|(place, _)| place.as_dvec3()));
    let bounds =
        things.par_chunks(LEAST_ITEMS_A_TASK).map(around).reduce(|| Aabb::EMPTY, Aabb::union);
    let (axis, half) = (bounds.half_extent().max_position(), things.len() / 2);
    let key = |place: &Vec3| AsRef::<[f32; 3]>::as_ref(place)[axis];
    things.select_nth_unstable_by(half, |a, b| key(&a.0).total_cmp(&key(&b.0)));
    let (low, high) = things.split_at_mut(half);
    let (mut regions, more) = rayon::join(|| split(low, most), || split(high, most));
    regions.extend(more);
    regions
}
