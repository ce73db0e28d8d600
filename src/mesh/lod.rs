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
use super::{Mesh, parallel, simplify, splitting};
use crate::layout::NONE;
use crate::math::Sphere;

/// A cluster this small costs the GPU about as much as an empty one.
const FEW_ENOUGH_TRIANGLES: usize = 24;
/// A round that removes a smaller share of all triangles is the last: the rest is stuck.
const LEAST_PROGRESS: f32 = 0.05;
/// Each group outgrows those under it by this factor, far more than a shader's rounding.
const STRICTLY_LARGER: f32 = 1.001;
/// Packing this many keeps the cores busy while the next round is grouped. More only cost memory.
const MOST_WAITING_GROUPS: usize = 512;

/// Where a simplification happened, and how wrong it is.
#[derive(Clone, Copy)]
struct Deviation {
    sphere: Sphere,
    error: f32,
}

impl Deviation {
    fn around(members: &[Loose], error: f32) -> Self {
        let mut sphere = Sphere::around(members.iter().map(|cluster| cluster.deviation.sphere));
        sphere.radius *= STRICTLY_LARGER;
        Self { sphere, error }
    }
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
    let loose: Vec<_> =
        welded.patches().flat_map_iter(|patch| splitting::clusters(patch, 0)).map(exact).collect();
    let diameter = 2.0 * welded.bounds.half_extent().length() as f32;
    let points: Vec<_> =
        parallel::indices(welded.points.len()).map(|nth| welded.points[nth].position).collect();
    drop(welded);
    let (mut rims, mut rounds) = (Rims::new(points.len()), 0);
    let mut groups = grouping::gather(loose, &points, rounds);

    // Pinned borders give way only when nothing else is left, and the mesh is down to a pixel.
    for (pins, least_error) in [(PINNED, f32::MIN_POSITIVE), (0, diameter)] {
        while triangle_count(&groups) > FEW_ENOUGH_TRIANGLES {
            let before = triangle_count(&groups);
            rounds += 1;
            rims.find(&groups);
            let round = Round { level: rounds, grid, rims: &rims, pins, least_error, simplified };
            let (replaced, loose) = round.run(groups, &mesh);
            // Grouping uses few cores, so the others pack the rest of the level meanwhile.
            (groups, ()) = rayon::join(
                || grouping::gather(loose, &points, rounds),
                || add_level(&mut mesh, replaced),
            );
            if triangle_count(&groups) as f32 > before as f32 * (1.0 - LEAST_PROGRESS) {
                break;
            }
        }
    }
    let coarsest = groups
        .into_iter()
        .map(|members| Closed::Waiting(Deviation::around(&members, f32::MAX), members));
    add_level(&mut mesh, coarsest.collect());
    mesh.finish()
}

fn triangle_count(groups: &[Vec<Loose>]) -> usize {
    groups.iter().flatten().map(|cluster| cluster.patch.triangles.len()).sum()
}

/// A group that will not change any more.
enum Closed {
    /// With the deviation of what replaces it.
    Waiting(Deviation, Vec<Loose>),
    Packed(Group),
}

impl Closed {
    fn pack(self, mesh_center: Vec3) -> Group {
        match self {
            Self::Waiting(Deviation { sphere, error }, members) => {
                let store =
                    |cluster: Loose| StoredCluster::new(&cluster.patch, cluster.finer_group);
                let clusters: Vec<_> = members.into_iter().map(store).collect();
                Group::new(&clusters, sphere, error, mesh_center)
            }
            Self::Packed(group) => group,
        }
    }
}

fn add_level(mesh: &mut Assembly, groups: Vec<Closed>) {
    let packed = groups.into_par_iter().with_max_len(1).map(|group| group.pack(mesh.center()));
    let packed: Vec<_> = packed.collect();
    mesh.add_level(packed);
}

struct Round<'a> {
    /// That of the clusters that it makes.
    level: usize,
    grid: Option<Grid>,
    rims: &'a Rims,
    /// Vertices with any of these flags are locked.
    pins: u32,
    least_error: f32,
    simplified: &'a (dyn Fn(usize) + Sync),
}

impl Round<'_> {
    /// Returns the groups of the mesh's next level, and the next round's clusters. Those of a group
    /// that cannot be simplified try again there, among other neighbours.
    fn run(&self, groups: Vec<Vec<Loose>>, mesh: &Assembly) -> (Vec<Closed>, Vec<Loose>) {
        let replace = |(nth, members): (usize, Vec<Loose>)| {
            let Some((coarser, error)) = self.halve(&members) else { return Err(members) };
            let deviation = Deviation::around(&members, error);
            let mut group = Closed::Waiting(deviation, members);
            if nth >= MOST_WAITING_GROUPS {
                group = Closed::Packed(group.pack(mesh.center()));
            }
            Ok((group, deviation, coarser))
        };
        let outcomes: Vec<_> =
            groups.into_par_iter().enumerate().with_max_len(1).map(replace).collect();
        let (mut replaced, mut next) = (Vec::new(), Vec::new());
        for outcome in outcomes {
            match outcome {
                Ok((group, deviation, coarser)) => {
                    let finer_group = (mesh.group_count() + replaced.len()) as u32;
                    next.extend(coarser.into_iter().map(|patch| Loose {
                        patch,
                        deviation,
                        finer_group,
                    }));
                    replaced.push(group);
                }
                Err(stuck) => next.extend(stuck),
            }
        }
        (replaced, next)
    }

    /// The clusters that replace a group, and their error.
    fn halve(&self, members: &[Loose]) -> Option<(Vec<Patch>, f32)> {
        let merged = Patch::merged(members.iter().map(|cluster| &cluster.patch));
        let result = simplify::halve(
            &merged,
            |vertex| self.rims.contains(vertex.point) || vertex.flags & self.pins != 0,
            self.grid,
        )?;
        (self.simplified)(merged.triangles.len());
        let inherited = members.iter().map(|cluster| cluster.deviation.error).fold(0.0, f32::max);
        // Successive levels err in unrelated directions.
        let error = inherited.hypot(result.error).max(self.least_error) * STRICTLY_LARGER;
        Some((splitting::clusters(result.patch, self.level), error))
    }
}
