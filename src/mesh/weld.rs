//! Turns a source mesh into a connected patch, however its exporter split the vertices.

use glam::{DVec3, Vec2, Vec3, Vec4};

use super::SourceMesh;
use super::patch::{Patch, UV_SEAM, Vertex, WHITE, color_bytes, positions_of};

/// The cosine of the largest angle between a stored normal and its triangle's that still counts
/// as flat shading. Normals of 8 bits an axis stay within it.
const FLAT_COSINE: f64 = 0.9998;

/// Edges longer than this share of their mesh are recorded; see `hardware_vertex.glsl`.
const LONG_EDGE_SHARE: f32 = 1.0 / 32.0;

pub(super) fn weld(source: &SourceMesh) -> Patch {
    let has_area = |triangle: &[u32; 3]| face_normal(source, *triangle) != DVec3::ZERO;
    // A triangle of three points in a line stays: it may be what closes a T-junction.
    let has_three_points = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| source.positions()[index as usize]);
        a != b && b != c && c != a
    };
    if !source.triangles().iter().any(has_area) {
        return Patch::default();
    }
    let triangles: Vec<_> = source.triangles().iter().copied().filter(has_three_points).collect();

    let normals = smooth_normals(source, &triangles);
    // Adding zero turns -0 into 0, which must weld.
    let vertex = |index: usize| Vertex {
        position: source.positions()[index] + 0.0,
        normal: normals.as_ref().map_or(Vec3::ZERO, |normals| normals[index] + 0.0),
        uvs: [source.uvs(), source.second_uvs().or(source.uvs())]
            .map(|uvs| uvs.map_or(Vec2::ZERO, |uvs| uvs[index] + 0.0)),
        color: source.colors().map_or(WHITE, |colors| to_srgb(colors[index])),
        ..Vertex::default()
    };
    let vertices: Vec<_> = (0..source.positions().len()).map(vertex).collect();
    let mut patch = Patch::indexed(&vertices, triangles);
    find_points(&mut patch.vertices);
    find_reaches(&mut patch);
    patch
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

/// Unit normals, or `None` where the mesh is flat-shaded: without them its vertices weld, and each
/// simplified triangle gets the right normal for free.
fn smooth_normals(source: &SourceMesh, triangles: &[[u32; 3]]) -> Option<Vec<Vec3>> {
    let mut normals: Vec<_> = source.normals()?.iter().map(|n| n.normalize_or_zero()).collect();
    let is_flat = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|index| normals[index as usize]);
        let Some(face) = face_normal(source, *triangle).try_normalize() else { return true };
        a == b && b == c && (a == Vec3::ZERO || face.dot(a.as_dvec3()) > FLAT_COSINE)
    };
    if triangles.iter().all(is_flat) {
        return None;
    }
    for &triangle in triangles {
        for index in triangle {
            if normals[index as usize] == Vec3::ZERO {
                normals[index as usize] =
                    face_normal(source, triangle).normalize_or(DVec3::Y).as_vec3();
            }
        }
    }
    Some(normals)
}

/// Names each position after the first vertex at it, and marks texture seams.
fn find_points(vertices: &mut [Vertex]) {
    let points = meshopt::generate_position_remap(&positions_of(vertices));
    for (index, &point) in points.iter().enumerate() {
        vertices[index].point = point;
        if vertices[index].uvs != vertices[point as usize].uvs {
            vertices[point as usize].flags |= UV_SEAM;
        }
    }
    for (index, &point) in points.iter().enumerate() {
        vertices[index].flags = vertices[point as usize].flags;
    }
}

fn find_reaches(patch: &mut Patch) {
    let least = 2.0 * patch.bounds().half_extent().length() as f32 * LONG_EDGE_SHARE;
    let longest_edges = patch.longest_edges();
    for vertex in &mut patch.vertices {
        let longest = longest_edges[vertex.point as usize];
        vertex.reach = if longest > least { longest } else { 0.0 };
    }
}
