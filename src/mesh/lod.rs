//! The cluster hierarchy of Karis et al., "A Deep Dive into Nanite Virtualized Geometry" (2021).
//!
//! Each round gathers clusters into groups, halves every group with its rim locked, and splits
//! the result into new clusters. A group and what it became have the same rim, so either can be
//! drawn without a crack; the next round groups differently, which frees the old rims.

use glam::Vec3;
use rayon::prelude::*;

use super::assembly::{Assembly, Group};
use super::grid::Grid;
use super::patch::{PINNED, Patch, positions_of};
use super::stored::StoredCluster;
use super::{Mesh, simplify};
use crate::layout::NONE;
use crate::math::Sphere;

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

/// `simplified` is told how many triangles each step got through.
pub(super) fn build(patch: Patch, grid: Option<Grid>, simplified: &(dyn Fn(usize) + Sync)) -> Mesh {
    let area: f64 = patch.triangles.iter().map(|&triangle| f64::from(patch.area(triangle))).sum();
    let mut mesh = Assembly::new(patch.bounds().to_f32().0, area as f32);
    if patch.triangles.is_empty() {
        return mesh.finish();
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
        mesh.push_group(close_group(&members, f32::MAX, mesh.center()).0);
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
    fn run(&self, groups: Vec<Vec<Loose>>, point_count: usize, mesh: &mut Assembly) -> Vec<Loose> {
        let (on_rim, mesh_center) = (rims(&groups, point_count), mesh.center());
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
            Ok((close_group(&members, error, mesh_center), result.patch.into_clusters()))
        };
        let mut next = Vec::new();
        for outcome in groups.into_par_iter().map(halve).collect::<Vec<_>>() {
            match outcome {
                Ok(((group, deviation), coarser)) => {
                    let finer_group = mesh.push_group(group);
                    next.extend(coarser.into_iter().map(|patch| Loose {
                        patch,
                        deviation,
                        finer_group,
                    }));
                }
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

fn close_group(members: &[Loose], error: f32, mesh_center: Vec3) -> (Group, Deviation) {
    let mut sphere = Sphere::around(members.iter().map(|cluster| cluster.deviation.sphere));
    sphere.radius *= STRICTLY_LARGER;
    let clusters: Vec<_> =
        members.iter().map(|c| StoredCluster::new(&c.patch, c.finer_group)).collect();
    (Group::new(&clusters, sphere, error, mesh_center), Deviation { sphere, error })
}
