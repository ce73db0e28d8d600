//! The cluster hierarchy of Karis et al., "A Deep Dive into Nanite Virtualized Geometry" (2021).
//!
//! Each round gathers clusters into groups, halves every group with its rim locked, and splits
//! the result into new clusters. A group and what it became have the same rim, so either can be
//! drawn without a crack; the next round groups differently, which frees the old rims.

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
    let loose: Vec<_> = welded.patches().flat_map_iter(Patch::into_clusters).map(exact).collect();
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
            let round = Round { grid, rims: &rims, pins, least_error, simplified };
            let (replaced, loose) = round.run(groups, mesh.group_count());
            // Grouping uses few cores, so the others pack the level meanwhile.
            (groups, ()) = rayon::join(
                || grouping::gather(loose, &points, rounds),
                || add_level(&mut mesh, replaced),
            );
            if triangle_count(&groups) as f32 > before as f32 * (1.0 - LEAST_PROGRESS) {
                break;
            }
        }
    }
    add_level(
        &mut mesh,
        groups.into_iter().map(|members| Closed::new(members, f32::MAX)).collect(),
    );
    mesh.finish()
}

fn triangle_count(groups: &[Vec<Loose>]) -> usize {
    groups.iter().flatten().map(|cluster| cluster.patch.triangles.len()).sum()
}

/// A group that will not change any more.
struct Closed {
    members: Vec<Loose>,
    /// Of what replaces it.
    deviation: Deviation,
}

impl Closed {
    fn new(members: Vec<Loose>, error: f32) -> Self {
        let mut sphere = Sphere::around(members.iter().map(|cluster| cluster.deviation.sphere));
        sphere.radius *= STRICTLY_LARGER;
        Self { members, deviation: Deviation { sphere, error } }
    }
}

fn add_level(mesh: &mut Assembly, groups: Vec<Closed>) {
    let pack = |Closed { members, deviation }| {
        let clusters: Vec<_> = members
            .into_iter()
            .map(|c: Loose| StoredCluster::new(&c.patch, c.finer_group))
            .collect();
        Group::new(&clusters, deviation.sphere, deviation.error, mesh.center())
    };
    let packed: Vec<_> = groups.into_par_iter().with_max_len(1).map(pack).collect();
    mesh.add_level(packed);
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
    /// Returns the groups that were replaced, which count from `first_group`, and the next round's
    /// clusters. Those of a group that cannot be simplified try again there, among other neighbours.
    fn run(&self, groups: Vec<Vec<Loose>>, first_group: usize) -> (Vec<Closed>, Vec<Loose>) {
        let halved: Vec<_> =
            groups.par_iter().with_max_len(1).map(|members| self.halve(members)).collect();
        let (mut replaced, mut next) = (Vec::new(), Vec::new());
        for (members, halved) in groups.into_iter().zip(halved) {
            let Some((coarser, error)) = halved else {
                next.extend(members);
                continue;
            };
            let (group, finer_group) =
                (Closed::new(members, error), (first_group + replaced.len()) as u32);
            let deviation = group.deviation;
            next.extend(coarser.into_iter().map(|patch| Loose { patch, deviation, finer_group }));
            replaced.push(group);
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
        Some((result.patch.into_clusters(), error))
    }
}
