//! The cluster hierarchy of Karis et al., "A Deep Dive into Nanite Virtualized Geometry" (2021).
//!
//! Each round gathers clusters into groups, halves every group with its rim locked, and splits
//! the result into new clusters. A group and what it became have the same rim, so either can be
//! drawn without a crack; the next round groups differently, which frees the old rims.

use glam::Vec3;
use rayon::prelude::*;

use super::encode::{self, Encoded};
use super::grid::Grid;
use super::patch::{PINNED, Patch, positions_of};
use super::{Mesh, simplify};
use crate::layout::{self, NONE};
use crate::math::{Aabb, Sphere};

/// Large groups have short rims for their area, and so simplify well.
const CLUSTERS_PER_GROUP: usize = 24;
/// A cluster this small costs the GPU about as much as an empty one.
const FEW_ENOUGH_TRIANGLES: usize = 24;
/// A round that removes a smaller share of all triangles is the last: the rest is stuck.
const LEAST_PROGRESS: f32 = 0.05;
/// Each group outgrows those under it by this factor, far more than a shader's rounding.
const STRICTLY_LARGER: f32 = 1.001;

/// Where a simplification happened, and how wrong it is.
#[derive(Clone, Copy)]
struct Deviation {
    sphere: Sphere,
    error: f32,
}

/// A cluster that is in no group yet.
struct Loose {
    patch: Patch,
    deviation: Deviation,
    finer_group: u32,
}

/// Clusters that are ready to be written, and what replaces them further away.
struct Group {
    clusters: Vec<Encoded>,
    bounds: Aabb,
    /// About the middle of `bounds`, and about that of the whole mesh.
    radii: [f32; 2],
    least_own_error: f32,
    deviation: Deviation,
    coarser: Vec<Patch>,
}

/// `simplified` is told how many triangles each step got through.
pub(super) fn build(patch: Patch, grid: Option<Grid>, simplified: &(dyn Fn(usize) + Sync)) -> Mesh {
    let mut mesh = Mesh {
        bounds: Aabb::EMPTY,
        sphere: Sphere { center: patch.bounds().to_f32().0, radius: 0.0 },
        lod_sphere: Sphere::default(),
        levels: Vec::new(),
        groups: Vec::new(),
        clusters: Vec::new(),
        words: Vec::new(),
        triangle_count: patch.triangles.len() as u32,
        area: patch.triangles.iter().map(|&triangle| f64::from(patch.area(triangle))).sum::<f64>()
            as f32,
    };
    if patch.triangles.is_empty() {
        return mesh;
    }
    let points: Vec<Vec3> = patch.vertices.iter().map(|vertex| vertex.position).collect();
    let diameter = 2.0 * patch.bounds().half_extent().length() as f32;
    let exact = |patch: Patch| {
        let deviation = Deviation { sphere: patch.sphere(), error: 0.0 };
        Loose { patch, deviation, finer_group: NONE }
    };
    let mut loose: Vec<_> = patch.into_clusters().into_par_iter().map(exact).collect();

    // Pinned borders give way only when nothing else is left, and the mesh is down to a pixel.
    for (pins, least_error) in [(PINNED, f32::MIN_POSITIVE), (0, diameter)] {
        while triangle_count(&loose) > FEW_ENOUGH_TRIANGLES {
            let before = triangle_count(&loose);
            let round = Round { grid, pins, least_error, simplified };
            loose = round.run(partition(loose, &points), points.len(), &mut mesh);
            if triangle_count(&loose) as f32 > before as f32 * (1.0 - LEAST_PROGRESS) {
                break;
            }
        }
    }
    for members in partition(loose, &points) {
        mesh.push_group(Group::new(&members, mesh.sphere.center, f32::MAX, Vec::new()));
    }
    mesh.end_level();
    mesh.finish()
}

fn triangle_count(clusters: &[Loose]) -> usize {
    clusters.iter().map(|cluster| cluster.patch.triangles.len()).sum()
}

/// Gathers clusters that touch, or are near each other.
fn partition(clusters: Vec<Loose>, points: &[Vec3]) -> Vec<Vec<Loose>> {
    if clusters.len() <= CLUSTERS_PER_GROUP {
        return vec![clusters];
    }
    let vertices = || clusters.iter().map(|cluster| &cluster.patch.vertices);
    let cluster_points: Vec<_> = vertices().flatten().map(|vertex| vertex.point).collect();
    let counts: Vec<_> = vertices().map(|vertices| vertices.len() as u32).collect();
    let mut homes = vec![0; clusters.len()];
    let group_count = meshopt::partition_clusters_with_positions(
        &mut homes,
        &cluster_points,
        &counts,
        &positions_of(points),
        CLUSTERS_PER_GROUP,
    );
    let mut groups: Vec<Vec<Loose>> = (0..group_count).map(|_| Vec::new()).collect();
    clusters.into_iter().zip(homes).for_each(|(cluster, home)| groups[home as usize].push(cluster));
    groups
}

struct Round<'a> {
    grid: Option<Grid>,
    /// Vertices with any of these flags are locked.
    pins: u32,
    least_error: f32,
    simplified: &'a (dyn Fn(usize) + Sync),
}

impl Round<'_> {
    /// Adds a level to `mesh`, and returns the next round's clusters. Those of a group that cannot
    /// be simplified try again there, among other neighbours.
    fn run(&self, groups: Vec<Vec<Loose>>, point_count: usize, mesh: &mut Mesh) -> Vec<Loose> {
        let (on_rim, mesh_center) = (rims(&groups, point_count), mesh.sphere.center);
        let halve = |members: Vec<Loose>| {
            let merged = Patch::merged(members.iter().map(|cluster| &cluster.patch));
            let result = simplify::halve(
                &merged,
                |vertex| on_rim[vertex.point as usize] || vertex.flags & self.pins != 0,
                self.grid,
            );
            let Some(result) = result else { return Err(members) };
            (self.simplified)(merged.triangles.len());
            let inherited =
                members.iter().map(|cluster| cluster.deviation.error).fold(0.0, f32::max);
            // Successive levels err in unrelated directions.
            let error = inherited.hypot(result.error).max(self.least_error) * STRICTLY_LARGER;
            Ok(Group::new(&members, mesh_center, error, result.patch.into_clusters()))
        };
        let mut next = Vec::new();
        for outcome in groups.into_par_iter().map(halve).collect::<Vec<_>>() {
            match outcome {
                Ok(group) => next.extend(mesh.push_group(group)),
                Err(stuck) => next.extend(stuck),
            }
        }
        mesh.end_level();
        next
    }
}

/// For each point, whether more than one group uses it.
fn rims(groups: &[Vec<Loose>], point_count: usize) -> Vec<bool> {
    let (mut users, mut on_rim) = (vec![NONE; point_count], vec![false; point_count]);
    for (group, members) in (0..).zip(groups) {
        for vertex in members.iter().flat_map(|cluster| &cluster.patch.vertices) {
            let earlier = std::mem::replace(&mut users[vertex.point as usize], group);
            on_rim[vertex.point as usize] |= earlier != NONE && earlier != group;
        }
    }
    on_rim
}

impl Group {
    fn new(members: &[Loose], mesh_center: Vec3, error: f32, coarser: Vec<Patch>) -> Self {
        let mut sphere = Sphere::around(members.iter().map(|cluster| cluster.deviation.sphere));
        sphere.radius *= STRICTLY_LARGER;
        let bounds = members.iter().map(|c| c.patch.bounds()).fold(Aabb::EMPTY, Aabb::union);
        let radius =
            |center| members.iter().map(|c| c.patch.radius_about(center)).fold(0.0, f32::max);
        Self {
            clusters: members.iter().map(|c| encode::encode(&c.patch, c.finer_group)).collect(),
            bounds,
            radii: [bounds.to_f32().0, mesh_center].map(radius),
            least_own_error: members.iter().map(|c| c.deviation.error).fold(f32::MAX, f32::min),
            deviation: Deviation { sphere, error },
            coarser,
        }
    }
}

impl Mesh {
    /// Returns the clusters that replace the group.
    fn push_group(&mut self, group: Group) -> Vec<Loose> {
        let Group {
            clusters,
            bounds,
            radii: [radius, mesh_radius],
            least_own_error,
            deviation,
            coarser,
        } = group;
        let index = self.groups.len() as u32;
        let (center, half_extent) = bounds.to_f32();
        self.bounds = self.bounds.union(bounds);
        self.sphere.radius = self.sphere.radius.max(mesh_radius);
        self.groups.push(layout::LodGroup {
            sphere: deviation.sphere.to_vec4(),
            center,
            error: deviation.error,
            half_extent,
            least_own_error,
            first_cluster: self.clusters.len() as u32,
            cluster_count: clusters.len() as u32,
            radius,
            unused: 0,
        });
        for Encoded { header, words } in clusters {
            let first_word = self.words.len() as u32;
            self.clusters.push(layout::Cluster { first_word, lod_group: index, ..header });
            self.words.extend(words);
        }
        coarser.into_iter().map(|patch| Loose { patch, deviation, finer_group: index }).collect()
    }

    fn end_level(&mut self) {
        let (first, finer_error) =
            self.levels.last().map_or((0, 0.0), |level| (level.group_end, level.greatest_error));
        let groups = &self.groups[first as usize..];
        if !groups.is_empty() {
            self.levels.push(layout::LodLevel {
                group_end: self.groups.len() as u32,
                cluster_end: self.clusters.len() as u32,
                greatest_error: groups.iter().map(|group| group.error).fold(finer_error, f32::max),
                least_own_error: groups.iter().map(|g| g.least_own_error).fold(f32::MAX, f32::min),
            });
        }
    }

    fn finish(mut self) -> Self {
        let mut least = f32::MAX;
        for level in self.levels.iter_mut().rev() {
            least = least.min(level.least_own_error);
            level.least_own_error = least;
        }
        self.lod_sphere =
            Sphere::around(self.groups.iter().map(|group| bytemuck::cast(group.sphere)));
        self
    }
}
