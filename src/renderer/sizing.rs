//! How large a view's lists are: enough to start with, growing ahead of what frames ask.

use super::{Overflow, Raster};
use crate::gpu::Capabilities;
use crate::layout::{
    CLUSTER_SIZE, Counters, LIST_COMPUTE, LIST_COUNT, LIST_HARDWARE, LIST_INSTANCE_GROUPS,
    LIST_LARGE_TRIANGLES, LIST_TILES, PHASE_COUNT,
};
use crate::passes::Capacities;

/// Bounds on the length of each work list. Lists are never longer than the scene can fill or
/// the device can address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListLimits {
    /// What a list starts with.
    pub initial: u32,
    /// What it may grow to.
    pub most: u32,
}

impl Default for ListLimits {
    /// About one cluster for each pixel of a 1920x1080 picture, growing as far as it can.
    fn default() -> Self {
        Self { initial: 1 << 21, most: u32::MAX }
    }
}

/// The index buffer starts with room for this many surviving triangles a listed cluster.
const TRIANGLES_PER_ITEM: u32 = 8;

impl ListLimits {
    /// The capacities for a frame, given the most that earlier ones `asked`.
    pub(super) fn capacities(
        self,
        device: &Capabilities,
        mut worst_case: Capacities,
        raster: Raster,
        size: glam::UVec2,
        asked: Capacities,
    ) -> Capacities {
        let rasterisers = raster.rasterisers();
        // One cluster must always fit, though each of its triangles fills the picture.
        let tiles_of_a_cluster =
            CLUSTER_SIZE * (size / crate::layout::RASTER_TILE_PX + 2).element_product();
        let tiles =
            worst_case.of(LIST_LARGE_TRIANGLES).saturating_mul(tiles_of_a_cluster / CLUSTER_SIZE);
        worst_case.items[(LIST_TILES / PHASE_COUNT) as usize] = tiles;
        let uniform = |limit: u32, triangles_each: u32| {
            let items = |list| match list {
                LIST_INSTANCE_GROUPS => u32::MAX,
                LIST_HARDWARE if !rasterisers.hardware => 0,
                LIST_COMPUTE | LIST_LARGE_TRIANGLES | LIST_TILES if !rasterisers.compute => 0,
                LIST_LARGE_TRIANGLES => limit.max(CLUSTER_SIZE),
                LIST_TILES => limit.max(tiles_of_a_cluster),
                _ => limit.max(1),
            };
            let is_indexed = raster == Raster::Indirect;
            Capacities::new(
                items,
                if is_indexed { limit.saturating_mul(triangles_each) } else { 0 },
            )
        };
        // Half again, rounded up: growth then comes before an overflow, and seldom.
        let with_headroom = |initial: u32, asked: u32| {
            let wanted = asked.saturating_add(asked / 2);
            if wanted <= initial {
                initial
            } else {
                wanted.checked_next_power_of_two().unwrap_or(u32::MAX)
            }
        };
        [uniform(self.most, CLUSTER_SIZE), Capacities::most(device), worst_case].into_iter().fold(
            uniform(self.initial, TRIANGLES_PER_ITEM).combine(asked, with_headroom),
            |a, b| a.combine(b, u32::min),
        )
    }
}

/// What a finished frame asked of lists with these capacities, and what came of it.
pub(super) fn demand(counters: &Counters, capacities: Capacities) -> (Capacities, Overflow) {
    let asked_of = |list: u32| {
        (list..list + PHASE_COUNT).map(|list| counters.lists[list as usize].asked).fold(0, u32::max)
    };
    let asked = Capacities::new(asked_of, counters.indexed_triangles);
    let overflow = if counters.overflowed_lists != 0 {
        let load = |list| asked.of(list) as f32 / capacities.of(list).max(1) as f32;
        Overflow::LostGeometry { load: (0..LIST_COUNT).map(load).fold(1.0, f32::max) }
    } else if asked.indexed_triangles > capacities.indexed_triangles {
        Overflow::SlowDraws
    } else {
        Overflow::None
    };
    (asked, overflow)
}
