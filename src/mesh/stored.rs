//! A cluster with its attributes rounded as the GPU holds them, but not yet packed into bits.
//!
//! `encode` and `decode` go between this and those bits without loss, and baked files hold this.

use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles};

use super::patch::{Patch, Vertex, at_corners, extremes};
use super::{SourceMesh, cone, strips};
use crate::layout::{NORMAL_AXIS_BITS, REACH_BITS};
use crate::math::Aabb;

/// Whether a built mesh may have a vertex here. Simplification can pass a source's limit a little.
pub(crate) fn is_in_range(position: Vec3) -> bool {
    position.abs().cmple(Vec3::splat(1000.0 * SourceMesh::MAX_COORDINATE)).all()
}

/// All floats, so that one coder serves every field. Baked files number the floats in this order.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct StoredVertex {
    pub position: Vec3,
    /// Octahedral, in whole numbers up to [`Self::LARGEST_NORMAL`].
    pub normal: Vec2,
    pub uv: Vec2,
    /// All but its top [`REACH_BITS`] are 0.
    pub reach: f32,
    /// sRGB and a linear alpha, in whole numbers up to 255.
    pub color: [f32; 4],
    pub second_uv: Vec2,
}

impl StoredVertex {
    pub const LARGEST_NORMAL: f32 = ((1 << (NORMAL_AXIS_BITS - 1)) - 1) as f32;
    pub const WHITE: [f32; 4] = [255.0; 4];

    /// Adding zero turns -0, which a grid cannot hold, into 0.
    fn new(vertex: &Vertex) -> Self {
        let reach_mask = u32::MAX << (u32::BITS - REACH_BITS);
        Self {
            position: vertex.position + 0.0,
            normal: if vertex.normal == Vec3::ZERO {
                Vec2::ZERO
            } else {
                fold_normal(vertex.normal)
            },
            uv: vertex.uvs[0] + 0.0,
            reach: f32::from_bits(vertex.reach.to_bits() & reach_mask),
            color: vertex.color.map(f32::from),
            second_uv: vertex.uvs[1] + 0.0,
        }
    }
}

/// It has from 1 to `CLUSTER_SIZE` vertices, and as many triangles.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StoredCluster {
    pub vertices: Vec<StoredVertex>,
    pub triangles: Vec<[u8; 3]>,
    pub has_normals: bool,
    /// This and the next are as in `layout::Cluster`.
    pub cone: u32,
    pub finer_group: u32,
}

impl StoredCluster {
    pub(super) fn new(patch: &Patch, finer_group: u32) -> Self {
        let (triangles, order) = strips::order(&patch.triangles);
        // The file's codec turns triangles round, once. After that it keeps them as they are.
        let triangles =
            decode_triangles(&code_triangles(&triangles), triangles.len()).unwrap_or(triangles);
        Self {
            vertices: order
                .iter()
                .map(|&v| StoredVertex::new(&patch.vertices[v as usize]))
                .collect(),
            triangles,
            has_normals: patch.has_normals(),
            cone: cone::around_normals(patch),
            finer_group,
        }
    }

    pub(super) fn bounds(&self) -> Aabb {
        let (min, max) = extremes(self.vertices.iter().map(|vertex| vertex.position.into()));
        Aabb { min: min.as_dvec3(), max: max.as_dvec3() }
    }

    /// How far the farthest vertex is from `center`, rounded up.
    pub(super) fn radius_about(&self, center: Vec3) -> f32 {
        let square = |v: &StoredVertex| v.position.as_dvec3().distance_squared(center.as_dvec3());
        // No square is NaN, so their bits are in the same order, and compare faster.
        let most = self.vertices.iter().map(|vertex| square(vertex).to_bits()).fold(0, u64::max);
        (f64::from_bits(most).sqrt() as f32).next_up()
    }

    pub(super) fn longest_edge(&self) -> f32 {
        let squares = |&[a, b, c]: &[u8; 3]| {
            let [a, b, c] =
                at_corners(&self.vertices, [a.into(), b.into(), c.into()], |v| v.position);
            Vec3A::new(a.distance_squared(b), b.distance_squared(c), c.distance_squared(a))
        };
        self.triangles.iter().map(squares).fold(Vec3A::ZERO, Vec3A::max).max_element().sqrt()
    }
}

/// meshopt's meshlet codec, which may start a triangle at another of its corners.
pub(crate) fn code_triangles(triangles: &[[u8; 3]]) -> Vec<u8> {
    let meshlet = meshopt::Meshlet { vertices: &[], triangles: triangles.as_flattened() };
    meshopt::encode_meshlet(meshlet).expect("meshopt makes room for the worst case")
}

/// Takes any bytes, and may give any corners for them. `count` is at most `CLUSTER_SIZE`.
pub(crate) fn decode_triangles(bytes: &[u8], count: usize) -> Option<Vec<[u8; 3]>> {
    let (_, corners) = meshopt::decode_meshlet(bytes, 0, count).ok()?;
    Some(corners.as_chunks().0.to_vec())
}

/// The octahedral mapping of Meyer et al. (2010), in whole numbers.
fn fold_normal(normal: Vec3) -> Vec2 {
    let n = normal / normal.abs().element_sum();
    let folded = if n.z >= 0.0 { n.xy() } else { (Vec2::ONE - n.yx().abs()).copysign(n.xy()) };
    let steps = folded * StoredVertex::LARGEST_NORMAL;
    // As `round` does, which is a call on most targets.
    (steps + Vec2::splat(0.5_f32.next_down()).copysign(steps)).as_ivec2().as_vec2()
}
