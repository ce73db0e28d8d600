//! Splits a patch into compact clusters.
//!
//! On a broad sheet they are grown one after another, in a front that sweeps from one corner.
//! meshopt takes several times as long, but does better on thin shapes and on many small pieces.

use glam::Vec3;

use super::growing::Growing;
use super::patch::{Patch, positions_of, split_hubs};
use crate::layout::CLUSTER_SIZE;

const SIZE: usize = CLUSTER_SIZE as usize;
/// Clusters may end at a third full where going on would make them sprawl.
const LEAST_TRIANGLES: usize = SIZE / 3;
/// It would sprawl if the next free triangle were farther than this many of its radii.
const MOST_RADII_A_LEAP: f32 = 1.4;
/// A sheet has half a vertex for each triangle, and half of one more for each edge on its rim or
/// its seams. A broad one has under a quarter as many such edges as triangles.
const MOST_VERTICES_A_TRIANGLE: f32 = 0.625;
/// These hold 15 of every 16 triangles. Coarser levels cost little to split, and more of their
/// shape is thin.
const SWEPT_LEVELS: usize = 4;
/// A sheet's searches for the next seed pass several times fewer vertices. The limit keeps the time
/// linear for many pieces, or for a tangle.
const MOST_SEARCHED_A_TRIANGLE: usize = 32;

/// `level` is 0 at full detail.
pub(super) fn clusters(mut patch: Patch, level: usize) -> Vec<Patch> {
    if patch.triangles.is_empty() {
        return Vec::new();
    }
    split_hubs(patch.triangles.as_flattened_mut(), &mut patch.vertices);
    let is_broad =
        patch.vertices.len() as f32 <= patch.triangles.len() as f32 * MOST_VERTICES_A_TRIANGLE;
    (is_broad && level < SWEPT_LEVELS)
        .then(|| sweep(&patch))
        .flatten()
        .unwrap_or_else(|| with_meshopt(&patch))
}

/// Gives up on a patch that needs too much searching.
fn sweep(patch: &Patch) -> Option<Vec<Patch>> {
    let corner =
        patch.vertices.iter().map(|vertex| vertex.position).fold(Vec3::INFINITY, Vec3::min);
    let (mut growing, mut clusters) = (Growing::new(patch), Vec::new());
    while growing.searched() <= patch.triangles.len() * MOST_SEARCHED_A_TRIANGLE {
        let count = growing.triangle_count();
        let from = if count == 0 { corner } else { growing.center() };
        let Some(seed) = growing.nearest_seed(from) else {
            clusters.extend((count > 0).then(|| growing.close()));
            return Some(clusters);
        };
        let would_sprawl = count >= LEAST_TRIANGLES && growing.radii_to(seed) > MOST_RADII_A_LEAP;
        if !would_sprawl {
            growing.grow_from(seed);
        }
        if would_sprawl || !growing.has_room(3) {
            clusters.push(growing.close());
        }
    }
    None
}

fn with_meshopt(patch: &Patch) -> Vec<Patch> {
    // Narrow cones get no weight: they cull less than the looser bounds let through.
    let meshlets = meshopt::build_meshlets_flex(
        patch.triangles.as_flattened(),
        &positions_of(&patch.vertices),
        SIZE,
        LEAST_TRIANGLES,
        SIZE,
        0.0,
        2.0,
    );
    let cluster = |meshlet: meshopt::Meshlet| Patch {
        vertices: meshlet.vertices.iter().map(|&v| patch.vertices[v as usize]).collect(),
        triangles: meshlet
            .triangles
            .as_chunks()
            .0
            .iter()
            .map(|&[a, b, c]| [a.into(), b.into(), c.into()])
            .collect(),
    };
    meshlets.iter().map(cluster).collect()
}

#[cfg(test)]
mod tests {
    use super::super::patch::Vertex;
    use super::*;

    /// Square sheets in a row.
    fn sheets(count: u32, cells: u32) -> Patch {
        let side = cells + 1;
        let vertex = |point: u32| {
            let position = Vec3::new((point % side) as f32, (point / side) as f32, 0.0);
            Vertex { position, point, ..Vertex::default() }
        };
        let corners =
            (0..count * side * side).filter(|v| v % side < cells && v / side % side < cells);
        let triangles =
            corners.flat_map(|v| [[v, v + 1, v + side + 1], [v, v + side + 1, v + side]]);
        Patch {
            vertices: (0..count * side * side).map(vertex).collect(),
            triangles: triangles.collect(),
        }
    }

    fn sorted_triangles(patches: &[Patch]) -> Vec<[u32; 3]> {
        let mut all = Vec::new();
        for patch in patches {
            all.extend(patch.triangles.iter().map(|t| t.map(|v| patch.vertices[v as usize].point)));
        }
        all.sort_unstable();
        all
    }

    #[test]
    fn a_sheet_gives_full_and_round_clusters() {
        let clusters = sweep(&sheets(1, 80)).unwrap();
        assert!(clusters.len() <= 103, "{}", clusters.len());
        let vertices: usize = clusters.iter().map(|cluster| cluster.vertices.len()).sum();
        assert!(vertices < 8500, "{vertices}");
    }

    #[test]
    fn every_triangle_of_a_tangle_lands_in_one_cluster() {
        let mut random = fastrand::Rng::with_seed(1);
        let tangle = |(cells, extra): (u32, usize)| {
            let mut patch = sheets(2, cells);
            let count = patch.vertices.len() as u32;
            let triangles = (0..extra).map(|_| [(); 3].map(|()| random.u32(..count)));
            patch.triangles.extend(triangles);
            patch
        };
        let tangles = [(1, 3000), (5, 200), (10, 9000), (30, 50), (30, 3000)].map(tangle);
        for patch in tangles.into_iter().chain([sheets(100, 12), sheets(500, 1)]) {
            let clusters = clusters(patch.clone(), 0);
            assert_eq!(sorted_triangles(&clusters), sorted_triangles(&[patch]));
            for Patch { vertices, triangles } in clusters {
                assert!(vertices.len() <= SIZE && (1..=SIZE).contains(&triangles.len()));
                assert!((0..vertices.len() as u32).all(|v| triangles.as_flattened().contains(&v)));
            }
        }
    }
}
