//! Splits triangles into nearly flat, connected sets, and finds the rim of each.

use glam::{DVec3, Vec3};

use crate::math::Aabb;

/// A triangle that leans back further than this from a slab's normal is another side of the object,
/// and would cancel the side that the slab stands for.
const LEAST_COSINE: f64 = -0.1;

/// Triangles between two parallel planes. They need not be flat: a wall with its window recesses
/// is one slab, whose rim is the wall's.
pub(super) struct Slab {
    pub normal: DVec3,
    /// The least and the greatest of `normal.dot(vertex)`.
    pub heights: [f64; 2],
    pub bounds: Aabb,
    pub triangle_count: u32,
    /// The edges that no triangle of the slab runs back along, each from one point to another.
    pub rim: Vec<[u32; 2]>,
}

/// One side of a triangle.
struct HalfEdge {
    /// The lesser point first.
    ends: [u32; 2],
    is_reversed: bool,
    corner: usize,
}

/// Grows each slab from the largest triangle left, to `reach` on either side of its plane.
pub(super) fn split(points: &[Vec3], triangles: &[[u32; 3]], reach: f64) -> Vec<Slab> {
    let corners = |triangle: usize| triangles[triangle].map(|p| points[p as usize].as_dvec3());
    let normals: Vec<_> =
        (0..triangles.len()).map(corners).map(|[a, b, c]| (b - a).cross(c - a)).collect();
    let half_edges = sorted_half_edges(triangles);
    let mut neighbours = vec![0; half_edges.len()];
    for shared in half_edges.chunk_by(|a, b| a.ends == b.ends) {
        for (edge, next) in shared.iter().zip(shared.iter().cycle().skip(1)) {
            neighbours[edge.corner] = next.corner / 3;
        }
    }

    let mut seeds: Vec<_> = (0..triangles.len()).collect();
    seeds.sort_by_cached_key(|&seed| !normals[seed].length_squared().to_bits());
    let (mut slabs, mut homes, mut waiting) = (Vec::new(), vec![None; triangles.len()], Vec::new());
    for seed in seeds {
        let (None, Some(normal)) = (homes[seed], normals[seed].try_normalize()) else { continue };
        let level = normal.dot(corners(seed)[0]);
        let (heights, bounds) = ([level; 2], Aabb::EMPTY);
        let mut slab = Slab { normal, heights, bounds, triangle_count: 0, rim: Vec::new() };
        homes[seed] = Some(slabs.len());
        waiting.push(seed);
        while let Some(triangle) = waiting.pop() {
            slab.add(corners(triangle));
            for &next in &neighbours[3 * triangle..][..3] {
                if homes[next].is_none()
                    && corners(next).iter().all(|&p| (normal.dot(p) - level).abs() <= reach)
                    && normal.dot(normals[next]) >= LEAST_COSINE * normals[next].length()
                {
                    homes[next] = Some(slabs.len());
                    waiting.push(next);
                }
            }
        }
        slabs.push(slab);
    }

    for HalfEdge { ends: [a, b], is_reversed, corner } in half_edges {
        let Some(home) = homes[corner / 3].filter(|_| a != b) else { continue };
        let ([from, to], rim) = (if is_reversed { [b, a] } else { [a, b] }, &mut slabs[home].rim);
        // Those along one edge come in a row, so a pair that cancels meets at the end of the list.
        if rim.pop_if(|last| *last == [to, from]).is_none() {
            rim.push([from, to]);
        }
    }
    slabs
}

fn sorted_half_edges(triangles: &[[u32; 3]]) -> Vec<HalfEdge> {
    let sides = triangles.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let half_edge = |(corner, (from, to)): (usize, (u32, u32))| HalfEdge {
        ends: [from.min(to), from.max(to)],
        is_reversed: from > to,
        corner,
    };
    let mut half_edges: Vec<_> = sides.enumerate().map(half_edge).collect();
    half_edges.sort_unstable_by_key(|edge| u64::from(edge.ends[0]) << 32 | u64::from(edge.ends[1]));
    half_edges
}

impl Slab {
    fn add(&mut self, corners: [DVec3; 3]) {
        self.triangle_count += 1;
        self.bounds = self.bounds.union(Aabb::around(corners));
        for height in corners.map(|corner| self.normal.dot(corner)) {
            self.heights = [self.heights[0].min(height), self.heights[1].max(height)];
        }
    }
}
