//! The buffers of a view that hold one frame's work lists, indices and draws.

use std::sync::Arc;

use ash::vk::BufferUsageFlags as Usage;

use crate::error::Result;
use crate::gpu::{Buffer, Capabilities, Gpu};
use crate::layout::{
    CLASS_COUNT, CLUSTER_SIZE, CLUSTERS_PER_DRAW, CULL_THREADS, INSTANCE_GROUP_SIZE, IndexedDraw,
    LIST_BLENDED, LIST_CLUSTERS, LIST_COMPUTE, LIST_COUNT, LIST_HARDWARE, LIST_INSTANCE_GROUPS,
    LIST_LOD_GROUPS, List, PHASE_COUNT,
};

const ITEM_BYTES: u32 = 8;
const TRIANGLE_BYTES: u32 = 12;

/// How much each list has room for, or how much a frame asked of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Capacities {
    /// For each kind of list; both phases get as much.
    pub items: [u32; (LIST_COUNT / PHASE_COUNT) as usize],
    pub indexed_triangles: u32,
}

impl Capacities {
    /// `items` is given the `LIST_` constant of each kind.
    pub fn new(items: impl Fn(u32) -> u32, indexed_triangles: u32) -> Self {
        Self {
            items: std::array::from_fn(|kind| items(kind as u32 * PHASE_COUNT)),
            indexed_triangles,
        }
    }

    /// The most that a device can address.
    pub fn most(capabilities: &Capabilities) -> Self {
        // Mesh dispatches may end at 2^22 workgroups. It also keeps triangle IDs within 32 bits,
        // and dispatches within 65,535 rows.
        const MOST_ITEMS: u32 = 1 << 22;
        const MOST_CANDIDATES: u32 = 1 << 24;
        const MOST_INDEX_BYTES: u32 = 2 << 30;
        let range = capabilities.limits.max_storage_buffer_range;
        let drawn = capabilities.limits.max_draw_indirect_count.saturating_mul(CLUSTERS_PER_DRAW);
        // The lists share one buffer. Clusters take what the groups and `LIST_BLENDED + 1` leave.
        let share = range / ITEM_BYTES / LIST_COUNT;
        let items = |list| match list {
            LIST_INSTANCE_GROUPS => MOST_ITEMS.min(share / 2),
            LIST_CLUSTERS => MOST_CANDIDATES.min(share * 2),
            LIST_LOD_GROUPS => MOST_CANDIDATES.min(share),
            LIST_HARDWARE => MOST_ITEMS.min(share).min(drawn),
            _ => MOST_ITEMS.min(share),
        };
        Self::new(items, range.min(MOST_INDEX_BYTES) / TRIANGLE_BYTES - CLUSTER_SIZE)
    }

    pub fn of(&self, list: u32) -> u32 {
        self.items[(list / PHASE_COUNT) as usize]
    }

    pub fn combine(self, other: Self, each: impl Fn(u32, u32) -> u32) -> Self {
        Self::new(
            |list| each(self.of(list), other.of(list)),
            each(self.indexed_triangles, other.indexed_triangles),
        )
    }
}

pub(crate) struct Lists {
    pub capacities: Capacities,
    pub places: [List; LIST_COUNT as usize],
    pub draws_per_class: u32,
    /// Whether opaque clusters can be sorted too, and not only blended ones.
    pub sorts_all: bool,
    pub sort_capacity: u32,
    pub sort_keys: Buffer,
    pub items: Buffer,
    pub waiting_members: Buffer,
    pub order: Buffer,
    pub triangle_masks: Buffer,
    pub indices: Buffer,
    pub draws: Buffer,
}

impl Lists {
    pub fn new(gpu: &Arc<Gpu>, capacities: Capacities, sorts_all: bool) -> Result<Self> {
        let mut item_count = 0;
        let places = std::array::from_fn(|list| {
            let list = list as u32;
            let items_per_workgroup = match list - list % PHASE_COUNT {
                LIST_INSTANCE_GROUPS => CULL_THREADS / INSTANCE_GROUP_SIZE,
                LIST_HARDWARE | LIST_LOD_GROUPS | LIST_CLUSTERS => CULL_THREADS,
                _ => 1,
            };
            let is_used = list != LIST_BLENDED + 1;
            let (first, capacity) = (item_count, if is_used { capacities.of(list) } else { 0 });
            item_count += capacity;
            List { first, capacity, items_per_workgroup, unused: 0 }
        });
        let hardware_items = capacities.of(LIST_HARDWARE) * PHASE_COUNT;
        let draws_per_class = capacities.of(LIST_HARDWARE).div_ceil(CLUSTERS_PER_DRAW);
        let draw_count = draws_per_class * CLASS_COUNT * PHASE_COUNT;
        // One whole cluster's counting indices come first.
        let triangle_count = CLUSTER_SIZE + capacities.indexed_triangles;
        let opaque = capacities.of(LIST_HARDWARE).max(capacities.of(LIST_COMPUTE));
        let sort_capacity = capacities.of(LIST_BLENDED).max(if sorts_all { opaque } else { 0 });

        let buffer = |name, count: u32, bytes_each: u32, usage| {
            Buffer::storage(gpu, name, u64::from(count) * u64::from(bytes_each), usage)
        };
        Ok(Self {
            capacities,
            places,
            draws_per_class,
            sorts_all,
            sort_capacity,
            sort_keys: buffer("sort keys", 2 * sort_capacity, 16, Usage::empty())?,
            items: buffer("work lists", item_count, ITEM_BYTES, Usage::empty())?,
            waiting_members: buffer(
                "waiting members",
                capacities.of(LIST_INSTANCE_GROUPS),
                4,
                Usage::empty(),
            )?,
            order: buffer("draw order", hardware_items, 8, Usage::empty())?,
            triangle_masks: buffer(
                "triangle masks",
                hardware_items,
                CLUSTER_SIZE / 8,
                Usage::empty(),
            )?,
            indices: buffer(
                "compacted indices",
                triangle_count,
                TRIANGLE_BYTES,
                Usage::INDEX_BUFFER,
            )?,
            draws: buffer(
                "indirect draws",
                draw_count,
                size_of::<IndexedDraw>() as u32,
                Usage::INDIRECT_BUFFER,
            )?,
        })
    }

    pub fn bytes(&self) -> u64 {
        let Self { items, waiting_members, order, triangle_masks, indices, draws, .. } = self;
        [&self.sort_keys, items, waiting_members, order, triangle_masks, indices, draws]
            .map(|buffer| buffer.bytes)
            .iter()
            .sum()
    }
}
