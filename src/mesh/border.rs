//! Finds open edges, and pins what simplification must not move.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::disjoint_sets::DisjointSets;
use super::patch::{OPEN, PINNED, Patch, Vertex};
use crate::math::Aabb;

/// An open border this large, relative to its mesh, is an outline, as a tile has, and not a hole.
const OUTLINE_SHARE: f64 = 0.5;

/// Normals that cancel to less than this belong to faces that lie on each other.
const FOLDED_SHARE: f32 = 0.03;

pub(super) fn mark(patches: &mut [Patch]) {
    patches.par_iter_mut().for_each(|patch| {
        mark_open(patch);
        pin_outlines(patch);
        pin_folds(patch);
    });
    pin_shared(patches);
}

fn point_edges(patch: &Patch) -> impl Iterator<Item = (usize, usize)> {
    patch.triangles.iter().flat_map(|triangle| {
        let [a, b, c] = triangle.map(|index| patch.vertices[index as usize].point as usize);
        [(a, b), (b, c), (c, a)]
    })
}

/// A point is closed if every edge that leaves it also arrives, in which case hashes of the edges'
/// other ends cancel. That needs no table of edges.
fn mark_open(patch: &mut Patch) {
    let hash = |point: usize| {
        let mixed = (point as u64 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed ^ mixed >> 29).wrapping_mul(mixed)
    };
    let mut balances = vec![0_u64; patch.vertices.len()];
    for (from, to) in point_edges(patch) {
        balances[from] = balances[from].wrapping_add(hash(to));
        balances[to] = balances[to].wrapping_sub(hash(from));
    }
    for vertex in patch.vertices.iter_mut().filter(|vertex| balances[vertex.point as usize] != 0) {
        vertex.flags |= OPEN;
    }
}

fn pin_outlines(patch: &mut Patch) {
    let is_open = |point: usize| patch.vertices[point].flags & OPEN != 0;
    let mut borders = DisjointSets::new(patch.vertices.len());
    for (from, to) in point_edges(patch).filter(|&(from, to)| is_open(from) && is_open(to)) {
        borders.join(from as u32, to as u32);
    }
    let mut extents = HashMap::new();
    for vertex in patch.vertices.iter().filter(|vertex| vertex.flags & OPEN != 0) {
        let extent = extents.entry(borders.root(vertex.point)).or_insert(Aabb::EMPTY);
        *extent = extent.union(Aabb::around([vertex.position.as_dvec3()]));
    }
    let least = patch.bounds().half_extent().length() * OUTLINE_SHARE;
    for vertex in patch.vertices.iter_mut().filter(|vertex| vertex.flags & OPEN != 0) {
        if extents[&borders.root(vertex.point)].half_extent().length() >= least {
            vertex.flags |= PINNED;
        }
    }
}

/// Sheets that lie back to back have no open edge, and no inside to measure a loss of shape against.
/// Simplifying them would eat their outline and mix up their sides.
fn pin_folds(patch: &mut Patch) {
    // For each point, the sum of its triangles' normals weighted by their angles, and of the angles.
    let mut sums = vec![Vec4::ZERO; patch.vertices.len()];
    for &triangle in &patch.triangles {
        let [a, b, c] = patch.corners(triangle);
        let [ab, bc, ca] = [b - a, c - b, a - c].map(Vec3::normalize_or_zero);
        let Some(normal) = ab.cross(bc).try_normalize() else { continue };
        for (index, cosine) in triangle.into_iter().zip([-ca.dot(ab), -ab.dot(bc), -bc.dot(ca)]) {
            sums[patch.vertices[index as usize].point as usize] +=
                normal.extend(1.0) * cosine.clamp(-1.0, 1.0).acos();
        }
    }
    for vertex in &mut patch.vertices {
        let sum = sums[vertex.point as usize];
        vertex.flags |= if sum.truncate().length() < sum.w * FOLDED_SHARE { PINNED } else { 0 };
    }
}

/// What all the meshes with an open edge at one position must agree on.
struct Meeting {
    first_mesh: usize,
    is_shared: bool,
    reach: f32,
}

fn pin_shared(patches: &mut [Patch]) {
    let key = |vertex: &Vertex| vertex.position.to_array().map(f32::to_bits);
    let mut meetings = HashMap::new();
    for (mesh, patch) in patches.iter().enumerate() {
        for vertex in patch.vertices.iter().filter(|vertex| vertex.flags & OPEN != 0) {
            let meeting = meetings.entry(key(vertex)).or_insert(Meeting {
                first_mesh: mesh,
                is_shared: false,
                reach: 0.0,
            });
            meeting.is_shared |= meeting.first_mesh != mesh;
            meeting.reach = meeting.reach.max(vertex.reach);
        }
    }
    patches.par_iter_mut().for_each(|patch| {
        for vertex in patch.vertices.iter_mut().filter(|vertex| vertex.flags & OPEN != 0) {
            let meeting = &meetings[&key(vertex)];
            vertex.flags |= if meeting.is_shared { PINNED } else { 0 };
            vertex.reach = meeting.reach;
        }
    });
}
