//! Halves the triangles of one group of clusters, and says how far that moved the surface.

use glam::{Vec2, Vec3};
use meshopt::{SimplifyOptions, SimplifyVertex};

use super::disjoint_sets::DisjointSets;
use super::grid::Grid;
use super::lift;
use super::patch::{Patch, UV_SEAM, Vertex, at_corners, color_bytes, edge_lengths, positions_of};
use super::stored::is_in_range;

/// A result that keeps more than this share of the triangles is not worth a level.
const MOST_KEPT_SHARE: f32 = 0.8;
/// A piece that loses more than this share of its area has eroded, not merely become smoother.
const ERODED_SHARE: f32 = 0.3;

/// A vertex that moves by less than this share of its group stays, so that flat faces remain exact.
const ROUNDING_SHARE: f32 = 1e-5;

/// How much a change of normal counts, against a move by the length of the edges around it.
const NORMAL_WEIGHT: f32 = 0.6;
/// The same for a colour channel that goes from nothing to full.
const COLOR_WEIGHT: f32 = 1.0;
/// Wrong normals, colours and UVs stop showing once triangles are about three pixels wide.
const MOST_ERROR_AN_EDGE: f32 = 0.3;
/// The floor under that cap: this share of the distance at the group's worst spot.
const LEAST_ERROR_A_DISTANCE: f32 = 0.35;

pub(super) struct Simplified {
    pub patch: Patch,
    /// In the mesh's units.
    pub error: f32,
}

/// Vertices for which `is_locked` holds stay as they are. Those that move land on `grid`.
pub(super) fn halve(
    patch: &Patch,
    is_locked: impl Fn(&Vertex) -> bool,
    grid: Option<Grid>,
) -> Option<Simplified> {
    let lock = |vertex: &Vertex| {
        let mut lock = SimplifyVertex::None;
        lock.set(SimplifyVertex::Lock, is_locked(vertex));
        lock.set(SimplifyVertex::Protect, vertex.flags & UV_SEAM != 0);
        lock
    };
    let locks: Vec<_> = patch.vertices.iter().map(lock).collect();
    let most = (patch.triangles.len() as f32 * MOST_KEPT_SHARE) as usize;
    let is_useful = |result: &Simplified| (1..=most).contains(&result.patch.triangles.len());
    let Simplified { patch: mut result, error } = (!has_hub(patch))
        .then(|| collapse_edges(patch, &locks))
        .filter(is_useful)
        .or_else(|| Some(merge_cells(patch, &locks)).filter(is_useful))?;

    let points = meshopt::generate_position_remap(&positions_of(&patch.vertices));
    let fit = lift::fit(patch, &result, &points);
    let eroded = eroded_area(patch, &result, &points);
    let rounding = patch.sphere().radius * ROUNDING_SHARE;
    for index in used_vertices(&result) {
        let (vertex, old, point) =
            (&mut result.vertices[index], &patch.vertices[index], points[index]);
        let moved = vertex.position + fit.lifts[point as usize];
        // Attributes of wildly different sizes can make meshopt's solver overflow.
        let stays =
            is_locked(old) || !is_in_range(moved) || moved.distance(old.position) <= rounding;
        vertex.position =
            if stays { old.position } else { grid.map_or(moved, |grid| grid.snap(moved)) };
    }
    let area: f32 = result.triangles.iter().map(|&triangle| result.area(triangle)).sum();
    let edge = (2.0 * area / result.triangles.len() as f32).sqrt();
    let error = error
        .min(edge * MOST_ERROR_AN_EDGE)
        .max(fit.distance * LEAST_ERROR_A_DISTANCE)
        .max(eroded.sqrt());
    (error + edge)
        .is_finite()
        .then(|| Simplified { patch: Patch::indexed(&result.vertices, result.triangles), error })
}

/// About half of a simplified patch's vertices are in no triangle any more.
fn used_vertices(patch: &Patch) -> Vec<usize> {
    let mut is_used = vec![false; patch.vertices.len()];
    patch.triangles.as_flattened().iter().for_each(|&index| is_used[index as usize] = true);
    let (mut used, mut count) = (vec![0; is_used.len()], 0);
    // Without a branch, which could not be predicted.
    for (index, is_used) in is_used.into_iter().enumerate() {
        used[count] = index;
        count += usize::from(is_used);
    }
    used.truncate(count);
    used
}

/// meshopt collapses one edge of a vertex in each pass over the patch, so a hub takes a pass for
/// each of its triangles.
fn has_hub(patch: &Patch) -> bool {
    const MOST_TRIANGLES_A_VERTEX: u32 = 1024;
    let mut uses = vec![0; patch.vertices.len()];
    patch.triangles.as_flattened().iter().for_each(|&index| uses[index as usize] += 1);
    uses.into_iter().any(|count| count > MOST_TRIANGLES_A_VERTEX)
}

fn target_indices(patch: &Patch) -> usize {
    patch.triangles.len() / 2 * 3
}

/// What meshopt weighs and moves besides positions.
#[derive(Clone, Copy, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Attributes {
    normal: Vec3,
    uvs: [Vec2; 2],
    /// In sRGB, where equal steps look about equal.
    color: [f32; 4],
}

impl Attributes {
    fn of(vertex: &Vertex) -> Self {
        let color = vertex.color.map(|channel| f32::from(channel) / 255.0);
        Self { normal: vertex.normal, uvs: vertex.uvs, color }
    }
}

/// The result keeps the patch's vertex numbering, as does that of `merge_cells`.
fn collapse_edges(patch: &Patch, locks: &[SimplifyVertex]) -> Simplified {
    let mut attributes: Vec<_> = patch.vertices.iter().map(Attributes::of).collect();
    let has_second_uvs = patch.has_second_uvs();
    // meshopt spends nothing on an attribute without weight.
    let weights = Attributes {
        normal: Vec3::splat(if patch.has_normals() { NORMAL_WEIGHT } else { 0.0 }),
        uvs: [uv_weight(patch, 0), if has_second_uvs { uv_weight(patch, 1) } else { 0.0 }]
            .map(Vec2::splat),
        color: [if patch.varies_in_color() { COLOR_WEIGHT } else { 0.0 }; 4],
    };
    let options = SimplifyOptions::Permissive
        | SimplifyOptions::ErrorAbsolute
        | SimplifyOptions::ErrorClamped;
    let mut error = 0.0;

    // Vertices that only ever merge shrink whatever is convex; free ones keep its volume.
    let mut positions: Vec<_> = patch.vertices.iter().map(|v| v.position.to_array()).collect();
    let mut triangles = patch.triangles.clone();
    let index_count = meshopt::simplify_with_update(
        triangles.as_flattened_mut(),
        &mut positions,
        bytemuck::cast_slice_mut(&mut attributes),
        bytemuck::cast_slice(&[weights]),
        size_of::<Attributes>(),
        Some(locks),
        target_indices(patch),
        f32::MAX,
        options,
        Some(&mut error),
    );
    triangles.truncate(index_count / 3);
    let mut result = Patch { vertices: patch.vertices.clone(), triangles };
    for (vertex, position) in result.vertices.iter_mut().zip(positions) {
        vertex.position = position.into();
    }
    for index in used_vertices(&result) {
        let (vertex, moved) = (&mut result.vertices[index], attributes[index]);
        if moved != Attributes::of(vertex) && moved.uvs.iter().all(|uv| uv.is_finite()) {
            vertex.normal = moved.normal.normalize_or(vertex.normal);
            vertex.uvs = [moved.uvs[0], moved.uvs[usize::from(has_second_uvs)]];
            vertex.color = color_bytes(moved.color.into());
        }
    }
    Simplified { patch: result, error }
}

/// meshopt multiplies an attribute's error by the size of the triangles around it. One over that
/// size in UV units turns the product into how far the texture slid.
fn uv_weight(patch: &Patch, set: usize) -> f32 {
    let uv_area = |triangle: &[u32; 3]| {
        let [a, b, c] = at_corners(&patch.vertices, *triangle, |vertex| vertex.uvs[set]);
        (b - a).perp_dot(c - a).abs() * 0.5
    };
    const TRIANGLES_AROUND_A_VERTEX: f32 = 6.0;
    let mean = patch.triangles.iter().map(uv_area).sum::<f32>() / patch.triangles.len() as f32;
    if mean.is_normal() { (mean * TRIANGLES_AROUND_A_VERTEX).sqrt().recip() } else { 0.0 }
}

/// For surfaces whose topology stops edge collapses.
fn merge_cells(patch: &Patch, locks: &[SimplifyVertex]) -> Simplified {
    let positions = positions_of(&patch.vertices);
    let mut error = 0.0;
    let indices = meshopt::simplify_sloppy_with_locks(
        patch.triangles.as_flattened(),
        &positions,
        locks,
        target_indices(patch),
        f32::MAX,
        Some(&mut error),
    );
    let result =
        Patch { vertices: patch.vertices.clone(), triangles: indices.as_chunks().0.to_vec() };
    // This ignores attributes, so it looks wrong before its shape is; and a texture or a colour
    // can slide by as much as a triangle is long.
    let longest = result.triangles.iter().map(|&t| edge_lengths(result.corners(t)).max_element());
    let is_painted = patch.has_uvs() || patch.varies_in_color();
    let slide = if is_painted { longest.fold(0.0, f32::max) * 0.5 } else { 0.0 };
    Simplified {
        patch: result,
        error: slide.max(2.0 * error * meshopt::simplify_scale(&positions)),
    }
}

/// The area lost by pieces, such as leaves and wires, that simplification ate away.
///
/// Each may be far smaller than a pixel while together they cover many, so a distance alone
/// would let a tree go bare.
fn eroded_area(before: &Patch, after: &Patch, points: &[u32]) -> f32 {
    let mut pieces = DisjointSets::new(before.vertices.len());

    for [a, b, c] in before.triangles.iter().map(|t| at_corners(points, *t, |&point| point)) {
        pieces.join(a, b);
        pieces.join(a, c);
    }
    let piece_of: Vec<_> = points.iter().map(|&point| pieces.root(point)).collect();
    let areas_of = |patch: &Patch| {
        let mut areas = vec![0.0; points.len()];
        for &triangle in &patch.triangles {
            areas[piece_of[triangle[0] as usize]] += patch.area(triangle);
        }
        areas
    };
    let areas = areas_of(before).into_iter().zip(areas_of(after));
    areas.map(|(old, new)| if old - new > old * ERODED_SHARE { old - new } else { 0.0 }).sum()
}
