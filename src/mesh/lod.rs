//! The cluster hierarchy of Karis et al., "A Deep Dive into Nanite Virtualized Geometry" (2021).
//!
//! Each round gathers clusters into groups, halves every group with its rim locked, and splits
//! the result into new clusters. A group and what it became have the same rim, so either can be
//! drawn without a crack; the next round groups differently, which frees the old rims.

use glam::Vec3;
use rayon::prelude::*;

use super::assembly::{Assembly, Group};
use super::grid::Grid;
use super::grouping::{self, Rims};
use super::patch::{PINNED, Patch};
use super::stored::StoredCluster;
use super::weld::Welded;
use super::{Mesh, parallel, simplify};
use crate::layout::NONE;
use crate::math::Sphere;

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

impl AsRef<Patch> for Loose {
    fn as_ref(&self) -> &Patch {
        &self.patch
    }
}

/// `simplified` is told how many triangles each step got through.
pub(super) fn build(mut welded: Welded, simplified: &(dyn Fn(usize) + Sync)) -> Mesh {
    let grid = Grid::snap_dense(&mut welded);
    let mut mesh = Assembly::new(welded.bounds.to_f32().0, welded.area());
    if welded.points.is_empty() {
        return mesh.finish();
    }
    let exact = |patch: Patch| {
        let deviation = Deviation { sphere: patch.sphere(), error: 0.0 };
        Loose { patch, deviation, finer_group: NONE }
    };
    let mut loose: Vec<_> =
        welded.patches().flat_map_iter(Patch::into_clusters).map(exact).collect();
    let diameter = 2.0 * welded.bounds.half_extent().length() as f32;
    let points: Vec<_> =
        parallel::indices(welded.points.len()).map(|nth| welded.points[nth].position).collect();
    drop(welded);
    let (mut rims, mut rounds) = (Rims::new(points.len()), 0);

    // Pinned borders give way only when nothing else is left, and the mesh is down to a pixel.
    for (pins, least_error) in [(PINNED, f32::MIN_POSITIVE), (0, diameter)] {
        while triangle_count(&loose) > FEW_ENOUGH_TRIANGLES {
            let before = triangle_count(&loose);
            rounds += 1;
            let groups = grouping::gather(loose, &points, rounds);
            rims.find(&groups);
            loose =
                Round { grid, rims: &rims, pins, least_error, simplified }.run(groups, &mut mesh);
            if triangle_count(&loose) as f32 > before as f32 * (1.0 - LEAST_PROGRESS) {
                break;
            }
        }
    }
    let close = |members: Vec<Loose>| close_group(&members, f32::MAX, mesh.center()).0;
    for group in grouping::gather(loose, &points, 0).into_par_iter().map(close).collect::<Vec<_>>()
    {
        mesh.push_group(group);
    }
    mesh.end_level();
    mesh.finish()
}

fn triangle_count(clusters: &[Loose]) -> usize {
    clusters.iter().map(|cluster| cluster.patch.triangles.len()).sum()
}

struct Round<'a> {
    grid: Option<Grid>,
    rims: &'a Rims,
    /// Vertices with any of these flags are locked.
    pins: u32,
    least_error: f32,
    simplified: &'a (dyn Fn(usize) + Sync),
}

impl Round<'_> {
    /// Adds a level to `mesh`, and returns the next round's clusters. Those of a group that cannot
    /// be simplified try again there, among other neighbours.
    fn run(&self, groups: Vec<Vec<Loose>>, mesh: &mut Assembly) -> Vec<Loose> {
        let mesh_center = mesh.center();
        let halve = |members: Vec<Loose>| {
            let merged = Patch::merged(members.iter().map(|cluster| &cluster.patch));
            let result = simplify::halve(
                &merged,
                |vertex| self.rims.contains(vertex.point) || vertex.flags & self.pins != 0,
                self.grid,
            );
            let Some(result) = result else { return Err(members) };
            (self.simplified)(merged.triangles.len());
            let inherited =
                members.iter().map(|cluster| cluster.deviation.error).fold(0.0, f32::max);
            // Successive levels err in unrelated directions.
            let error = inherited.hypot(result.error).max(self.least_error) * STRICTLY_LARGER;
            // The last rounds have fewer groups than there are cores.
            Ok(rayon::join(
                || close_group(&members, error, mesh_center),
                || result.patch.into_clusters(),
            ))
        };
        let mut next = Vec::new();
        for outcome in groups.into_par_iter().with_max_len(1).map(halve).collect::<Vec<_>>() {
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

fn close_group(members: &[Loose], error: f32, mesh_center: Vec3) -> (Group, Deviation) {
    let mut sphere = Sphere::around(members.iter().map(|cluster| cluster.deviation.sphere));
    sphere.radius *= STRICTLY_LARGER;
    let clusters: Vec<_> =
        members.iter().map(|c| StoredCluster::new(&c.patch, c.finer_group)).collect();
    (Group::new(&clusters, sphere, error, mesh_center), Deviation { sphere, error })
}
