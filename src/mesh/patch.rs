//! A piece of surface that owns its vertices: a region of a mesh, a group of clusters or one cluster.

use glam::{Vec2, Vec3, Vec3A, Vec4};
use meshopt::VertexDataAdapter;

use super::numbering::Renumbering;
use crate::layout::{CLUSTER_SIZE, NONE};
use crate::math::Sphere;

/// The vertex is on an open edge.
pub(super) const OPEN: u32 = 1;
/// Simplification leaves the vertex alone; `border` says why.
pub(super) const PINNED: u32 = 2;
/// Vertices at this point differ in either set of texture coordinates.
pub(super) const UV_SEAM: u32 = 4;

/// The colour of a mesh that has none.
pub(super) const WHITE: [u8; 4] = [u8::MAX; 4];

#[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Vertex {
    pub position: Vec3,
    /// Zero throughout a mesh that is shaded flat.
    pub normal: Vec3,
    /// The second set is a copy of the first in a mesh that has no other.
    pub uvs: [Vec2; 2],
    /// In sRGB, with a linear alpha.
    pub color: [u8; 4],
    /// The same for all the vertices at one position, wherever simplification moves them.
    pub point: u32,
    pub flags: u32,
    /// The length of the longest edge at this point in the source, or 0 if that is short.
    pub reach: f32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Patch {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
}

/// Rounds channels that go from 0 to 1.
pub(super) fn color_bytes(color: Vec4) -> [u8; 4] {
    color.to_array().map(|channel| (channel * 255.0 + 0.5) as u8)
}

/// Lends meshopt the positions that `items` start with.
pub(super) fn positions_of<T: bytemuck::Pod>(items: &[T]) -> VertexDataAdapter<'_> {
    VertexDataAdapter::new(bytemuck::cast_slice(items), size_of::<T>(), 0)
        .expect("a slice is a whole number of its items")
}

/// `triangle.map` would do, but is not inlined reliably, and this is in every hot loop.
#[inline(always)]
pub(super) fn at_corners<T, U>(items: &[T], [a, b, c]: [u32; 3], pick: impl Fn(&T) -> U) -> [U; 3] {
    [pick(&items[a as usize]), pick(&items[b as usize]), pick(&items[c as usize])]
}

pub(super) fn edge_lengths([a, b, c]: [Vec3; 3]) -> Vec3 {
    Vec3::new(a.distance(b), b.distance(c), c.distance(a))
}

pub(super) fn area([a, b, c]: [Vec3; 3]) -> f32 {
    (b - a).cross(c - a).length() * 0.5
}

pub(super) fn extremes(points: impl Iterator<Item = Vec3A>) -> (Vec3A, Vec3A) {
    points.fold((Vec3A::INFINITY, Vec3A::NEG_INFINITY), |(min, max), p| (min.min(p), max.max(p)))
}

impl Patch {
    /// Joins equal vertices, and drops those that no triangle uses.
    pub fn indexed(vertices: &[Vertex], mut triangles: Vec<[u32; 3]>) -> Self {
        let mut numbers = Renumbering::with_capacity(vertices.len());
        let mut known = vec![NONE; vertices.len()];
        for index in triangles.as_flattened_mut() {
            let number = &mut known[*index as usize];
            if *number == NONE {
                *number = numbers.number(&vertices[*index as usize]);
            }
            *index = *number;
        }
        Self { vertices: numbers.into_values(), triangles }
    }

    pub fn merged<'a>(parts: impl Iterator<Item = &'a Self>) -> Self {
        let most = parts.size_hint().0 * CLUSTER_SIZE as usize;
        let (mut numbers, mut triangles) =
            (Renumbering::with_capacity(most), Vec::with_capacity(most));
        let mut known = Vec::new();
        for part in parts {
            known.clear();
            known.extend(part.vertices.iter().map(|vertex| numbers.number(vertex)));
            triangles.extend(part.triangles.iter().map(|&t| at_corners(&known, t, |&index| index)));
        }
        Self { vertices: numbers.into_values(), triangles }
    }

    pub fn corners(&self, triangle: [u32; 3]) -> [Vec3; 3] {
        at_corners(&self.vertices, triangle, |vertex| vertex.position)
    }

    pub fn area(&self, triangle: [u32; 3]) -> f32 {
        area(self.corners(triangle))
    }

    pub fn has_normals(&self) -> bool {
        self.vertices.iter().any(|vertex| vertex.normal != Vec3::ZERO)
    }

    pub fn has_uvs(&self) -> bool {
        self.vertices.iter().any(|vertex| vertex.uvs != [Vec2::ZERO; 2])
    }

    pub fn has_second_uvs(&self) -> bool {
        self.vertices.iter().any(|vertex| vertex.uvs[0] != vertex.uvs[1])
    }

    pub fn varies_in_color(&self) -> bool {
        self.vertices.iter().any(|vertex| vertex.color != self.vertices[0].color)
    }

    pub fn sphere(&self) -> Sphere {
        Sphere::around(self.vertices.iter().map(|v| Sphere { center: v.position, radius: 0.0 }))
    }
}

/// Shares the uses of a vertex that has very many among copies of it. meshopt's time to split or
/// to group goes with the square of a vertex's uses.
pub(super) fn split_hubs<T: Copy>(indices: &mut [u32], vertices: &mut Vec<T>) {
    const MOST_USES: u32 = 128;
    // For each vertex, its latest copy and the uses of that.
    let mut copies: Vec<_> = (0..vertices.len() as u32).map(|index| (index, 0)).collect();
    for index in indices {
        let (copy, uses) = &mut copies[*index as usize];
        if *uses == MOST_USES {
            (*copy, *uses) = (vertices.len() as u32, 0);
            vertices.push(vertices[*index as usize]);
        }
        (*index, *uses) = (*copy, *uses + 1);
    }
}
