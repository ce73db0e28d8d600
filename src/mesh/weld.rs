//! Finds how a source mesh is connected, however its exporter split the vertices.
//!
//! Only points are kept for the whole mesh. Its vertices, which are far larger, are made a region
//! at a time.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};

use glam::{DVec3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::numbering::{Renumbering, number_keys, position_key};
use super::parallel::{LEAST_ITEMS_A_TASK, each_mut, filled, indices};
use super::patch::{Patch, UV_SEAM, Vertex, WHITE, area, at_corners, color_bytes, edge_lengths};
use super::{SourceMesh, regions};
use crate::layout::NONE;
use crate::math::Aabb;

/// The cosine of the largest angle between a stored normal and its triangle's that still counts
/// as flat shading. Normals of 8 bits an axis stay within it.
const FLAT_COSINE: f64 = 0.9998;

/// Edges longer than this share of their mesh are recorded; see `hardware_vertex.glsl`.
const LONG_EDGE_SHARE: f32 = 1.0 / 32.0;

/// Each cut between regions leaves a few clusters part empty.
const MOST_TRIANGLES_A_REGION: usize = 1 << 16;

/// What the vertices at one position share.
pub(super) struct Point {
    pub position: Vec3,
    /// This and the next are as in [`Vertex`].
    pub flags: u32,
    pub reach: f32,
    /// Of the triangles around it.
    pub longest_edge: f32,
}

pub(super) struct Welded<'a> {
    source: &'a SourceMesh,
    /// `None` where the mesh is flat-shaded: without normals its vertices weld, and each
    /// simplified triangle gets the right one for free.
    normals: Option<&'a [Vec3]>,
    /// For each of the source's vertices, its point, or `NONE` if no triangle that is kept uses it.
    point_of: Vec<u32>,
    pub points: Vec<Point>,
    pub bounds: Aabb,
}

impl<'a> Welded<'a> {
    pub fn new(source: &'a SourceMesh) -> Self {
        let positions = source.positions();
        let triangles = || source.triangles().par_iter().with_min_len(LEAST_ITEMS_A_TASK).copied();
        // A triangle of three points in a line stays: it may be what closes a T-junction.
        let kept = || {
            triangles().filter(|t| are_distinct(at_corners(positions, *t, |&position| position)))
        };
        let is_used = filled(positions.len(), AtomicBool::default);
        if triangles().any(|triangle| face_normal(source, triangle) != DVec3::ZERO) {
            kept()
                .flat_map_iter(|t| t)
                .for_each(|index| is_used[index as usize].store(true, Relaxed));
        }

        let key =
            |index: usize| is_used[index].load(Relaxed).then(|| position_key(positions[index]));
        let mut point_of = vec![0; positions.len()];
        let firsts = number_keys(&mut point_of, key);
        let point = |nth: usize| Point {
            // Adding zero turns -0 into 0.
            position: positions[firsts[nth] as usize] + 0.0,
            flags: 0,
            reach: 0.0,
            longest_edge: 0.0,
        };
        let points: Vec<_> = indices(firsts.len()).map(point).collect();
        let boxes =
            indices(points.len()).map(|nth| Aabb::around([points[nth].position.as_dvec3()]));
        let bounds = boxes.reduce(|| Aabb::EMPTY, Aabb::union);

        let normals =
            source.normals().filter(|normals| !kept().all(|t| is_flat(source, normals, t)));
        let mut welded = Self { source, normals, point_of, points, bounds };
        welded.mark_uv_seams(&firsts);
        welded.measure_edges();
        welded
    }

    /// The points of each triangle that is kept.
    pub fn triangles(&self) -> impl ParallelIterator<Item = [u32; 3]> {
        let triangles = self.source.triangles().par_iter().with_min_len(LEAST_ITEMS_A_TASK);
        triangles.filter_map(|&triangle| self.points_of(triangle))
    }

    fn points_of(&self, triangle: [u32; 3]) -> Option<[u32; 3]> {
        Some(at_corners(&self.point_of, triangle, |&point| point))
            .filter(|&points| are_distinct(points) && !points.contains(&NONE))
    }

    pub fn corners(&self, points: [u32; 3]) -> [Vec3; 3] {
        at_corners(&self.points, points, |point| point.position)
    }

    pub fn area(&self) -> f32 {
        let sum = |triangles: &[[u32; 3]]| -> f64 {
            let kept = triangles.iter().filter_map(|&triangle| self.points_of(triangle));
            kept.map(|points| f64::from(area(self.corners(points)))).sum()
        };
        // In a fixed order, so that the rounding is the same on any number of cores.
        let sums: Vec<_> =
            self.source.triangles().par_chunks(LEAST_ITEMS_A_TASK).map(sum).collect();
        sums.iter().sum::<f64>() as f32
    }

    fn mark_uv_seams(&mut self, first_vertices: &[u32]) {
        let is_seam = filled(self.points.len(), AtomicBool::default);
        indices(self.point_of.len()).for_each(|vertex| {
            let point = self.point_of[vertex] as usize;
            if first_vertices
                .get(point)
                .is_some_and(|&first| self.uvs(first as usize) != self.uvs(vertex))
            {
                is_seam[point].store(true, Relaxed);
            }
        });
        let seams = each_mut(&mut self.points).filter(|(nth, _)| is_seam[*nth].load(Relaxed));
        seams.for_each(|(_, point)| point.flags |= UV_SEAM);
    }

    fn measure_edges(&mut self) {
        // Lengths are in the same order as their bits.
        let longest = filled(self.points.len(), AtomicU32::default);
        self.triangles().for_each(|points| {
            let length = edge_lengths(self.corners(points)).max_element().to_bits();
            for point in points {
                // Looking costs far less than changing.
                if longest[point as usize].load(Relaxed) < length {
                    longest[point as usize].fetch_max(length, Relaxed);
                }
            }
        });
        let least = 2.0 * self.bounds.half_extent().length() as f32 * LONG_EDGE_SHARE;
        each_mut(&mut self.points).for_each(|(nth, point)| {
            point.longest_edge = f32::from_bits(longest[nth].load(Relaxed));
            point.reach = if point.longest_edge > least { point.longest_edge } else { 0.0 };
        });
    }

    /// The surface, in compact pieces that are small enough for one core each.
    pub fn patches(&self) -> impl ParallelIterator<Item = Patch> {
        let triangles = self.source.triangles();
        let place =
            |nth: usize| Some(self.points[self.points_of(triangles[nth])?[0] as usize].position);
        let regions = regions::split(triangles.len(), MOST_TRIANGLES_A_REGION, place);
        regions.into_par_iter().with_max_len(1).map(|region| self.patch(&region))
    }

    fn patch(&self, region: &[u32]) -> Patch {
        let (mut numbers, mut vertices) =
            (Renumbering::with_capacity(region.len()), Vec::with_capacity(region.len()));
        let mut triangles: Vec<_> =
            region.iter().map(|&nth| self.source.triangles()[nth as usize]).collect();
        for corners in &mut triangles {
            let triangle = *corners;
            for corner in corners {
                let index = *corner;
                *corner = numbers.number(&index);
                if *corner as usize == vertices.len() {
                    vertices.push(self.vertex(index as usize, triangle));
                }
            }
        }
        Patch::indexed(&vertices, triangles)
    }

    fn vertex(&self, index: usize, triangle: [u32; 3]) -> Vertex {
        let point = self.point_of[index];
        let Point { position, flags, reach, .. } = self.points[point as usize];
        let own_normal = || face_normal(self.source, triangle).normalize_or(DVec3::Y).as_vec3();
        let normal = |normals: &[Vec3]| normals[index].try_normalize().unwrap_or_else(own_normal);
        Vertex {
            position,
            normal: self.normals.map_or(Vec3::ZERO, normal) + 0.0,
            uvs: self.uvs(index),
            color: self.source.colors().map_or(WHITE, |colors| to_srgb(colors[index])),
            point,
            flags,
            reach,
        }
    }

    fn uvs(&self, index: usize) -> [Vec2; 2] {
        let (first, second) = (self.source.uvs(), self.source.second_uvs());
        [first, second.or(first)].map(|uvs| uvs.map_or(Vec2::ZERO, |uvs| uvs[index] + 0.0))
    }
}

fn are_distinct<T: PartialEq>([a, b, c]: [T; 3]) -> bool {
    a != b && b != c && c != a
}

fn to_srgb(linear: Vec4) -> [u8; 4] {
    let curve = |value: f32| {
        if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 }
    };
    color_bytes(linear.truncate().map(curve).extend(linear.w))
}

/// As long as twice the triangle's area.
fn face_normal(source: &SourceMesh, triangle: [u32; 3]) -> DVec3 {
    let [a, b, c] = triangle.map(|index| source.positions()[index as usize].as_dvec3());
    (b - a).cross(c - a)
}

fn is_flat(source: &SourceMesh, normals: &[Vec3], triangle: [u32; 3]) -> bool {
    let [a, b, c] = triangle.map(|index| normals[index as usize].normalize_or_zero());
    let Some(face) = face_normal(source, triangle).try_normalize() else { return true };
    a == b && b == c && (a == Vec3::ZERO || face.dot(a.as_dvec3()) > FLAT_COSINE)
}
