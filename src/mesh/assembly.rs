//! Joins groups of clusters into a [`Mesh`], whether they were just built or read from a file.
//!
//! Every offset, range and box that shaders rely on is worked out here or in `encode`.

use glam::Vec3;
use rayon::prelude::*;

use super::Mesh;
use super::bits::BitWriter;
use super::encode::encode;
use super::stored::StoredCluster;
use crate::layout::{Cluster, GRID_COLORS, GRID_SECOND_UVS, LodGroup, LodLevel, NONE};
use crate::math::{Aabb, Sphere};

/// Clusters that are simplified together, packed for the GPU.
pub(crate) struct Group {
    clusters: Vec<Cluster>,
    words: Vec<u32>,
    bounds: Aabb,
    /// About the middle of `bounds`, and about that of the whole mesh.
    radii: [f32; 2],
    sphere: Sphere,
    error: f32,
}

impl Group {
    /// `error` is that of what replaces the clusters, somewhere in `sphere`.
    pub fn new(members: &[StoredCluster], sphere: Sphere, error: f32, mesh_center: Vec3) -> Self {
        let (mut bits, mut bounds) = (BitWriter::default(), Aabb::EMPTY);
        let pack = |cluster: &StoredCluster| {
            let own = cluster.bounds();
            bounds = bounds.union(own);
            encode(cluster, own, &mut bits)
        };
        let clusters = members.iter().map(pack).collect();
        let radius = |center| members.iter().map(|c| c.radius_about(center)).fold(0.0, f32::max);
        let radii = [bounds.to_f32().0, mesh_center].map(radius);
        Self { clusters, words: bits.into_words(), bounds, radii, sphere, error }
    }
}

/// A mesh that grows from its finest level to its coarsest.
pub(crate) struct Assembly {
    bounds: Aabb,
    sphere: Sphere,
    area: f32,
    levels: Vec<LodLevel>,
    groups: Vec<LodGroup>,
    clusters: Vec<Cluster>,
    /// Each group's. They are joined once, at the end.
    words: Vec<Vec<u32>>,
    word_count: usize,
}

impl Assembly {
    /// Takes the middle of the surface at full detail, and its area.
    pub fn new(center: Vec3, area: f32) -> Self {
        Self {
            bounds: Aabb::EMPTY,
            sphere: Sphere { center, radius: 0.0 },
            area,
            levels: Vec::new(),
            groups: Vec::new(),
            clusters: Vec::new(),
            words: Vec::new(),
            word_count: 0,
        }
    }

    pub fn center(&self) -> Vec3 {
        self.sphere.center
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// The clusters' finer groups are of earlier levels. No groups make no level.
    pub fn add_level(&mut self, groups: impl IntoIterator<Item = Group>) {
        let first = self.groups.len();
        groups.into_iter().for_each(|group| self.push_group(group));
        let groups = &self.groups[first..];
        if !groups.is_empty() {
            let finer_error = self.levels.last().map_or(0.0, |level| level.greatest_error);
            self.levels.push(LodLevel {
                group_end: self.groups.len() as u32,
                cluster_end: self.clusters.len() as u32,
                greatest_error: groups.iter().map(|group| group.error).fold(finer_error, f32::max),
                least_own_error: groups.iter().map(|g| g.least_own_error).fold(f32::MAX, f32::min),
            });
        }
    }

    fn push_group(&mut self, group: Group) {
        let Group { clusters, words, bounds, radii: [radius, mesh_radius], sphere, error } = group;
        let (index, (center, half_extent)) = (self.groups.len() as u32, bounds.to_f32());
        let own_error = |cluster: &Cluster| match cluster.finer_group {
            NONE => 0.0,
            finer => self.groups[finer as usize].error,
        };
        self.groups.push(LodGroup {
            sphere: sphere.to_vec4(),
            center,
            error,
            half_extent,
            least_own_error: clusters.iter().map(own_error).fold(f32::MAX, f32::min),
            first_cluster: self.clusters.len() as u32,
            cluster_count: clusters.len() as u32,
            radius,
            unused: 0,
        });
        // This wraps only in a mesh far beyond what a renderer or a file accepts.
        self.clusters.extend(clusters.into_iter().map(|cluster| Cluster {
            first_word: cluster.first_word.wrapping_add(self.word_count as u32),
            lod_group: index,
            ..cluster
        }));
        self.word_count += words.len();
        self.words.push(words);
        self.bounds = self.bounds.union(bounds);
        self.sphere.radius = self.sphere.radius.max(mesh_radius);
    }

    pub fn finish(self) -> Mesh {
        let Self { bounds, sphere, area, mut levels, groups, clusters, words, word_count } = self;
        let mut least = f32::MAX;
        for level in levels.iter_mut().rev() {
            least = least.min(level.least_own_error);
            level.least_own_error = least;
        }
        let spheres = groups.iter().map(|group| bytemuck::cast(group.sphere));
        let finest = clusters.iter().filter(|cluster| cluster.finer_group == NONE);
        Mesh {
            bounds,
            sphere,
            lod_sphere: if groups.is_empty() { Sphere::default() } else { Sphere::around(spheres) },
            triangle_count: finest.map(Cluster::triangle_count).fold(0, u32::saturating_add),
            area,
            has_extra_attributes: clusters
                .iter()
                .any(|cluster| cluster.grid & (GRID_COLORS | GRID_SECOND_UVS) != 0),
            levels: levels.into(),
            groups: groups.into(),
            clusters: clusters.into(),
            words: join(words, word_count).into(),
        }
    }
}

/// Copies on all cores, since touching fresh memory is a large share of loading a mesh.
fn join(parts: Vec<Vec<u32>>, total: usize) -> Vec<u32> {
    const LEAST_PARTS_A_TASK: usize = 16;
    let mut joined = vec![0; total];
    let mut rest = &mut joined[..];
    let places: Vec<_> = parts.iter().filter_map(|part| rest.split_off_mut(..part.len())).collect();
    let copies = places.into_par_iter().zip(parts).with_min_len(LEAST_PARTS_A_TASK);
    copies.for_each(|(place, part)| place.copy_from_slice(&part));
    joined
}
