//! Finds open edges, and pins what simplification must not move.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use glam::{IVec4, Vec3A};
use rayon::prelude::*;

use super::disjoint_sets::DisjointSets;
use super::numbering::{number_keys, position_key};
use super::parallel::{each_mut, filled};
use super::patch::{OPEN, PINNED, at_corners};
use super::weld::{Point, Welded};
use crate::math::Aabb;

/// An open border this large, relative to its mesh, is an outline, as a tile has, and not a hole.
const OUTLINE_SHARE: f64 = 0.5;

/// Normals that cancel to less than this belong to faces that lie on each other.
const FOLDED_SHARE: f32 = 0.03;
/// Angles are summed as whole numbers, which give the same sum in any order.
const STEPS_A_RADIAN: f32 = (1 << 20) as f32;

pub(super) fn mark(meshes: &mut [Welded]) {
    meshes.par_iter_mut().for_each(|mesh| {
        mark_open(mesh);
        pin_outlines(mesh);
        pin_folds(mesh);
    });
    if meshes.len() > 1 {
        pin_shared(meshes);
    }
}

fn edges([a, b, c]: [u32; 3]) -> [(u32, u32); 3] {
    [(a, b), (b, c), (c, a)]
}

fn is_open(point: &Point) -> bool {
    point.flags & OPEN != 0
}

/// A point is closed if every edge that leaves it also arrives, in which case hashes of the edges'
/// other ends cancel. That needs no table of edges.
fn mark_open(mesh: &mut Welded) {
    let hash = |point: u32| {
        let mixed = (u64::from(point) + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed ^ mixed >> 29).wrapping_mul(mixed)
    };
    let balances = filled(mesh.points.len(), AtomicU64::default);
    mesh.triangles().for_each(|[a, b, c]| {
        for [point, to, from] in [[a, b, c], [b, c, a], [c, a, b]] {
            balances[point as usize].fetch_add(hash(to).wrapping_sub(hash(from)), Relaxed);
        }
    });
    let open = each_mut(&mut mesh.points).filter(|(nth, _)| balances[*nth].load(Relaxed) != 0);
    open.for_each(|(_, point)| point.flags |= OPEN);
}

fn pin_outlines(mesh: &mut Welded) {
    let is_on_border = |&(from, to): &(u32, u32)| {
        [from, to].iter().all(|&point| is_open(&mesh.points[point as usize]))
    };
    let border_edges: Vec<_> = mesh.triangles().flat_map_iter(edges).filter(is_on_border).collect();
    if border_edges.is_empty() {
        return;
    }
    let mut borders = DisjointSets::new(mesh.points.len());
    border_edges.into_iter().for_each(|(from, to)| borders.join(from, to));
    let mut open: Vec<_> = each_mut(&mut mesh.points).filter(|(_, point)| is_open(point)).collect();
    open.iter_mut().for_each(|(nth, _)| *nth = borders.root(*nth as u32));
    open.par_sort_unstable_by_key(|&(border, _)| border);
    let least = mesh.bounds.half_extent().length() * OUTLINE_SHARE;
    for border in open.chunk_by_mut(|a, b| a.0 == b.0) {
        let extent = Aabb::around(border.iter().map(|(_, point)| point.position.as_dvec3()));
        if extent.half_extent().length() >= least {
            border.iter_mut().for_each(|(_, point)| point.flags |= PINNED);
        }
    }
}

/// Sheets that lie back to back have no open edge, and no inside to measure a loss of shape against.
/// Simplifying them would eat their outline and mix up their sides.
fn pin_folds(mesh: &mut Welded) {
    // For each point, the sum of its triangles' normals weighted by their angles, and of the angles.
    // Two share an atomic, and a carry between them is of no account.
    // It wraps where hundreds of sheets meet, and then either answer will do.
    let sums = filled(mesh.points.len(), <[AtomicU64; 2]>::default);
    mesh.triangles().for_each(|triangle| {
        let [a, b, c] = at_corners(&mesh.points, triangle, |point| Vec3A::from(point.position));
        let (ab, bc, ca) =
            ((b - a).normalize_or_zero(), (c - b).normalize_or_zero(), (a - c).normalize_or_zero());
        let Some(normal) = ab.cross(bc).try_normalize() else { return };
        let angles = rough_angles(-Vec3A::new(ca.dot(ab), ab.dot(bc), bc.dot(ca)));
        for (point, steps) in triangle.into_iter().zip((angles * STEPS_A_RADIAN).to_array()) {
            let terms = normal.extend(1.0) * steps;
            for (sum, term) in
                sums[point as usize].iter().zip(bytemuck::cast::<_, [u64; 2]>(terms.as_ivec4()))
            {
                sum.fetch_add(term, Relaxed);
            }
        }
    });
    each_mut(&mut mesh.points).for_each(|(nth, point)| {
        let sum =
            bytemuck::cast::<_, IVec4>(sums[nth].each_ref().map(|sum| sum.load(Relaxed))).as_vec4();
        point.flags |= if sum.truncate().length() < sum.w * FOLDED_SHARE { PINNED } else { 0 };
    });
}

/// Arc cosines to within 1e-4, by formula 4.4.45 of Abramowitz and Stegun.
fn rough_angles(cosines: Vec3A) -> Vec3A {
    let x = cosines.abs().min(Vec3A::ONE);
    let factor = ((x * -0.018_729_3 + 0.074_261) * x - 0.212_114_4) * x + 1.570_728_8;
    let acute = (1.0 - x).sqrt() * factor;
    Vec3A::select(cosines.cmplt(Vec3A::ZERO), std::f32::consts::PI - acute, acute)
}

/// Pins the open points that several meshes have, and makes those meshes agree on their reach.
fn pin_shared(meshes: &mut [Welded]) {
    let points = meshes.iter_mut().flat_map(|mesh| &mut mesh.points);
    let mut open: Vec<_> = points.filter(|point| is_open(point)).collect();
    let mut numbers = vec![0; open.len()];
    let firsts = number_keys(&mut numbers, |nth| Some(position_key(open[nth].position)));
    // For each position, how many meshes have it, and the longest of their reaches.
    let mut meetings = vec![(0_u32, 0.0_f32); firsts.len()];
    for (point, &number) in open.iter().zip(&numbers) {
        let (count, reach) = &mut meetings[number as usize];
        (*count, *reach) = (*count + 1, reach.max(point.reach));
    }
    each_mut(&mut open).for_each(|(nth, point)| {
        let (count, reach) = meetings[numbers[nth] as usize];
        point.flags |= if count > 1 { PINNED } else { 0 };
        point.reach = reach;
    });
}
