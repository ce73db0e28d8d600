//! A scene's meshes, and their places in the arrays that shaders read.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::OnceLock;

use range_alloc::RangeAllocator;
use rayon::prelude::*;

use super::table::Table;
use super::upload::Patches;
use crate::error::{Error, Result, ensure};
use crate::layout::{
    self, BINDING_CLUSTERS, BINDING_GEOMETRY, BINDING_LOD_GROUPS, BINDING_LOD_LEVELS,
    BINDING_MESHES, NONE,
};
use crate::mesh::Mesh;
use crate::scene::MeshId;
use crate::visibility::OccluderMesh;

/// Each array's binding, what it is called in an error, and the size of its items.
const ARRAYS: [(u32, &str, usize); 4] = [
    (BINDING_LOD_LEVELS, "bytes of LOD levels", size_of::<layout::LodLevel>()),
    (BINDING_LOD_GROUPS, "bytes of LOD groups", size_of::<layout::LodGroup>()),
    (BINDING_CLUSTERS, "bytes of clusters", size_of::<layout::Cluster>()),
    (BINDING_GEOMETRY, "bytes of geometry", size_of::<u32>()),
];

pub(super) struct StoredMesh {
    pub mesh: Mesh,
    /// How many instances it has.
    pub users: u32,
    pub occluder: OnceLock<OccluderMesh>,
    ranges: Vec<Range<u32>>,
}

pub(super) struct Meshes {
    pub table: Table<MeshId, StoredMesh>,
    /// How many have colours or second UVs.
    pub with_extra_attributes: u32,
    pub unsent: BTreeSet<u32>,
    lacks_occluders: bool,
    most_bytes: u32,
    spaces: [RangeAllocator<u32>; 4],
    /// How far into each array anything has reached.
    ends: [u32; 4],
}

impl Meshes {
    pub fn new(most_bytes: u32) -> Self {
        Self {
            table: Table::default(),
            with_extra_attributes: 0,
            unsent: BTreeSet::new(),
            lacks_occluders: false,
            most_bytes,
            spaces: ARRAYS.map(|(.., bytes)| RangeAllocator::new(0..most_bytes / bytes as u32)),
            ends: [0; 4],
        }
    }

    pub fn add(&mut self, mesh: &Mesh) -> Result<MeshId> {
        // An empty level comes first. A field is read with the word after it, and a field of no
        // bits may start at the very end.
        let lengths =
            [mesh.levels.len() + 1, mesh.groups.len(), mesh.clusters.len(), mesh.words.len() + 2];
        let mut ranges = Vec::new();
        for (array, length) in lengths.into_iter().enumerate() {
            let Ok(range) = self.spaces[array].allocate_range(length.max(1) as u32) else {
                self.free(ranges);
                let (_, what, bytes) = ARRAYS[array];
                let asked = ((self.ends[array] as usize + length) * bytes) as u64;
                return Err(Error::Limit { what, asked, limit: self.most_bytes.into() });
            };
            ranges.push(range);
        }
        self.ends.iter_mut().zip(&ranges).for_each(|(end, range)| *end = range.end.max(*end));
        self.lacks_occluders = true;
        self.with_extra_attributes += u32::from(mesh.has_extra_attributes());
        Ok(self.table.insert_with(|index| {
            self.unsent.insert(index);
            StoredMesh { mesh: mesh.clone(), users: 0, occluder: OnceLock::new(), ranges }
        }))
    }

    pub fn remove(&mut self, id: MeshId) -> Result<()> {
        let users = self.table.get(id)?.users;
        ensure!(users == 0, "mesh {} still has {users} instances", id.index());
        let removed = self.table.remove(id)?;
        self.with_extra_attributes -= u32::from(removed.mesh.has_extra_attributes());
        self.unsent.remove(&(id.index() as u32));
        self.free(removed.ranges);
        Ok(())
    }

    fn free(&mut self, ranges: Vec<Range<u32>>) {
        self.spaces.iter_mut().zip(ranges).for_each(|(space, range)| space.free_range(range));
    }

    /// Makes those that are missing, on all cores.
    pub fn make_occluders(&mut self) {
        if std::mem::take(&mut self.lacks_occluders) {
            let missing =
                self.table.iter().flatten().filter(|stored| stored.occluder.get().is_none());
            missing.collect::<Vec<_>>().into_par_iter().for_each(|stored| {
                stored.occluder.get_or_init(|| OccluderMesh::new(&stored.mesh));
            });
        }
    }

    /// One more than the largest index of a cluster.
    pub fn cluster_end(&self) -> u32 {
        self.ends[2]
    }

    pub fn write_unsent(&self, patches: &mut Patches) {
        patches.need(BINDING_MESHES, self.table.end() * size_of::<layout::Mesh>());
        for ((binding, _, bytes), end) in ARRAYS.into_iter().zip(self.ends) {
            patches.need(binding, end as usize * bytes);
        }
        self.unsent.iter().for_each(|&index| self.table[index].write(index, patches));
    }
}

impl StoredMesh {
    fn write(&self, index: u32, patches: &mut Patches) {
        let mesh = &self.mesh;
        let [level, group, cluster, word] = std::array::from_fn(|array| self.ranges[array].start);
        let (center, half_extent) = mesh.bounds.to_f32();
        let header = layout::Mesh {
            lod_sphere: mesh.lod_sphere.to_vec4(),
            center,
            first_level: level,
            half_extent,
            last_level: level + mesh.levels.len() as u32,
            radius: (mesh.sphere.radius + mesh.sphere.center.distance(center)).next_up(),
            area: mesh.area,
            unused: glam::Vec2::ZERO,
        };
        let start = bytemuck::Zeroable::zeroed();
        let levels = [&start].into_iter().chain(mesh.levels.iter()).map(|&l| layout::LodLevel {
            group_end: l.group_end + group,
            cluster_end: l.cluster_end + cluster,
            ..l
        });
        let groups = (mesh.groups.iter())
            .map(|&g| layout::LodGroup { first_cluster: g.first_cluster + cluster, ..g });
        let clusters = mesh.clusters.iter().map(|&c| layout::Cluster {
            first_word: c.first_word + word,
            lod_group: c.lod_group + group,
            finer_group: if c.finer_group == NONE { NONE } else { c.finer_group + group },
            ..c
        });
        patches.put(BINDING_MESHES, index, &[header]);
        patches.put(BINDING_LOD_LEVELS, level, &Vec::from_iter(levels));
        patches.put(BINDING_LOD_GROUPS, group, &Vec::from_iter(groups));
        patches.put(BINDING_CLUSTERS, cluster, &Vec::from_iter(clusters));
        patches.put(BINDING_GEOMETRY, word, &mesh.words);
        patches.put(BINDING_GEOMETRY, word + mesh.words.len() as u32, &[0_u32; 2]);
    }
}
