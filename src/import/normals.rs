//! Makes the normals that a file lacks: smooth, with creases kept.
//!
//! The triangles around a point fall into fans, which end at creases and borders. Each fan has
//! one normal, and a vertex that lies in several is split.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use super::surface::Surface;
use super::threads::LEAST_A_TASK;
use crate::mesh::{number_keys, position_key};

/// The cosine of 41 degrees: a chamfer and an icosahedron stay sharp, and a rough scan in one piece.
const CREASE_COSINE: f32 = 0.7547;
/// Bounds the search where very many triangles share an edge.
const MOST_ON_AN_EDGE: usize = 8;

/// Replaces each normal that is zero. `smoothing_groups` is empty or has a number for each
/// triangle; where two differ there is a crease.
pub fn complete(surface: &mut Surface, smoothing_groups: &[u32]) {
    let mut points = vec![0; surface.positions.len()];
    let count =
        number_keys(&mut points, |vertex| Some(position_key(surface.positions[vertex]))).len();
    let (starts, corners) = corners_by_point(surface.triangles.as_flattened(), &points, count);
    let around = Around { surface, smoothing_groups, points, starts, corners };
    let tasks = (0..count).into_par_iter().step_by(LEAST_A_TASK);
    let found: Vec<_> =
        tasks.map(|first| around.normals(first..count.min(first + LEAST_A_TASK))).collect();
    drop(around);

    for Found { normals, splits, split_corners } in found {
        normals.into_iter().for_each(|(vertex, normal)| surface.normals[vertex as usize] = normal);
        for (vertex, normal, corners) in splits {
            let copy = surface.copy_vertex(vertex, normal);
            for &corner in &split_corners[corners] {
                surface.triangles.as_flattened_mut()[corner as usize] = copy;
            }
        }
    }
}

/// A counting sort. Those of point `p` are from `starts[p]` to `starts[p + 1]`, in any order.
fn corners_by_point(vertices: &[u32], points: &[u32], count: usize) -> (Vec<u32>, Vec<u32>) {
    let zeros = |count| -> Vec<_> {
        (0..count).into_par_iter().with_min_len(LEAST_A_TASK).map(|_| AtomicU32::new(0)).collect()
    };
    let (mut starts, corners) = (zeros(count + 1), zeros(vertices.len()));
    let points_of_corners = || {
        vertices
            .par_iter()
            .with_min_len(LEAST_A_TASK)
            .map(|&vertex| points[vertex as usize] as usize)
    };
    points_of_corners().for_each(|point| _ = starts[point].fetch_add(1, Relaxed));
    (1..=count).for_each(|point| *starts[point].get_mut() += *starts[point - 1].get_mut());
    points_of_corners().enumerate().for_each(|(corner, point)| {
        corners[starts[point].fetch_sub(1, Relaxed) as usize - 1].store(corner as u32, Relaxed);
    });
    [starts, corners].map(|list| list.into_iter().map(AtomicU32::into_inner).collect()).into()
}

#[derive(Default)]
struct Found {
    /// For the vertices as they are.
    normals: Vec<(u32, Vec3)>,
    /// A vertex to copy, the copy's normal, and which of `split_corners` move to it.
    splits: Vec<(u32, Vec3, Range<usize>)>,
    split_corners: Vec<u32>,
}

/// A triangle, seen from one of its corners.
struct Wedge {
    corner: u32,
    vertex: u32,
    /// The points at the far ends of its two edges.
    from: u32,
    to: u32,
    normal: Vec3A,
    /// Area keeps a large face flat beside a small bevel; angle hides how a face was cut up.
    weight: f32,
    next: Option<usize>,
    has_previous: bool,
    fan: Option<usize>,
}

struct Around<'a> {
    surface: &'a Surface,
    smoothing_groups: &'a [u32],
    /// Of each vertex.
    points: Vec<u32>,
    starts: Vec<u32>,
    corners: Vec<u32>,
}

impl Around<'_> {
    fn normals(&self, points: Range<usize>) -> Found {
        let (mut found, mut wedges, mut fans) = (Found::default(), Vec::new(), Vec::new());
        for point in points {
            let corners = self.starts[point] as usize..self.starts[point + 1] as usize;
            wedges.clear();
            wedges.extend(self.corners[corners].iter().filter_map(|&corner| self.wedge(corner)));
            self.link(&mut wedges);
            sum_fans(&mut wedges, &mut fans);

            wedges.sort_unstable_by_key(|wedge| (wedge.vertex, wedge.fan));
            for of_vertex in wedges.chunk_by(|a, b| a.vertex == b.vertex) {
                let vertex = of_vertex[0].vertex;
                if self.surface.normals[vertex as usize] != Vec3::ZERO {
                    continue;
                }
                for (nth, of_fan) in of_vertex.chunk_by(|a, b| a.fan == b.fan).enumerate() {
                    let normal = of_fan[0].fan.map_or(Vec3::ZERO, |fan| fans[fan]);
                    if nth == 0 {
                        found.normals.push((vertex, normal));
                        continue;
                    }
                    let start = found.split_corners.len();
                    found.split_corners.extend(of_fan.iter().map(|wedge| wedge.corner));
                    found.splits.push((vertex, normal, start..start + of_fan.len()));
                }
            }
        }
        found
    }

    /// `None` for a triangle without area.
    fn wedge(&self, corner: u32) -> Option<Wedge> {
        let triangle = self.surface.triangles[corner as usize / 3];
        let [own, from, to] = [0, 1, 2].map(|step| triangle[(corner as usize + step) % 3] as usize);
        let position = |vertex: usize| Vec3A::from(self.surface.positions[vertex]);
        let (along, across) = (position(from) - position(own), position(to) - position(own));
        let (normal, area) = along.cross(across).normalize_and_length();
        (area > 0.0).then(|| Wedge {
            corner,
            vertex: own as u32,
            from: self.points[from],
            to: self.points[to],
            normal,
            weight: area * along.angle_between(across),
            next: None,
            has_previous: false,
            fan: None,
        })
    }

    /// Joins each wedge to the one that goes on from its second edge without a crease.
    fn link(&self, wedges: &mut [Wedge]) {
        let group = |wedge: &Wedge| self.smoothing_groups.get(wedge.corner as usize / 3);
        // No two keys are equal, so the order that the corners came in does not matter.
        wedges.sort_unstable_by_key(|wedge| (wedge.from, wedge.corner));
        for index in 0..wedges.len() {
            let own = &wedges[index];
            let first = wedges.partition_point(|other| other.from < own.to);
            let mut on_edge = (first..wedges.len())
                .take(MOST_ON_AN_EDGE)
                .take_while(|&other| wedges[other].from == own.to);
            let next = on_edge.find(|&other| {
                let other = &wedges[other];
                !other.has_previous
                    && other.normal.dot(own.normal) > CREASE_COSINE
                    && group(other) == group(own)
            });
            if let Some(next) = next {
                (wedges[index].next, wedges[next].has_previous) = (Some(next), true);
            }
        }
    }
}

/// Gives each wedge its fan, and `fans` the normal of each.
fn sum_fans(wedges: &mut [Wedge], fans: &mut Vec<Vec3>) {
    fans.clear();
    // Open fans are walked from their start. What is left are rings, where any wedge will do.
    for is_ring in [false, true] {
        for first in 0..wedges.len() {
            if wedges[first].has_previous != is_ring || wedges[first].fan.is_some() {
                continue;
            }
            let (mut sum, mut next) = (Vec3A::ZERO, Some(first));
            while let Some(wedge @ Wedge { fan: None, .. }) = next.map(|next| &mut wedges[next]) {
                sum += wedge.normal * wedge.weight;
                (wedge.fan, next) = (Some(fans.len()), wedge.next);
            }
            fans.push(sum.normalize_or_zero().into());
        }
    }
}
