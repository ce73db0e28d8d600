//! A cone around a cluster's normals, in 8 bits a number, which tells when all of it faces away.

use glam::Vec3A;

use super::patch::{Patch, at_corners, extremes};

const LARGEST: f32 = i8::MAX as f32;
/// No axis, and a right angle.
const NEVER_CULLS: u32 = u32::from_le_bytes([0, 0, 0, i8::MAX as u8]);
/// A wider cone would cull from almost nowhere.
const LEAST_COSINE: f32 = 0.1;

/// The axis, and the sine of the half angle, widened to cover the rounding of both.
pub(super) fn around_normals(patch: &Patch) -> u32 {
    // At unit size, so that no triangle's area underflows and is overlooked.
    let (min, max) = extremes(patch.vertices.iter().map(|vertex| vertex.position.into()));
    let scale = (max - min).max_element().max(f32::MIN_POSITIVE).log2().floor().exp2().recip();
    let normal = |&triangle: &[u32; 3]| {
        let [a, b, c] = at_corners(&patch.vertices, triangle, |v| Vec3A::from(v.position));
        ((b - a) * scale).cross((c - a) * scale).try_normalize()
    };
    let mut normals = Vec::with_capacity(patch.triangles.len());
    normals.extend(patch.triangles.iter().filter_map(normal));

    let Some(axis) = middle(&normals).try_normalize() else { return NEVER_CULLS };
    let cosines = normals.iter().map(|normal| normal.dot_into_vec(axis));
    let cosine = cosines.fold(Vec3A::ONE, Vec3A::min).x;
    if cosine <= LEAST_COSINE {
        return NEVER_CULLS;
    }
    let rounded = (axis * LARGEST).round();
    let sine = (1.0 - cosine * cosine).sqrt() + (rounded / LARGEST - axis).abs().element_sum();
    let cone = rounded.extend((sine * LARGEST).floor() + 1.0);
    u32::from_le_bytes(cone.to_array().map(|number| (number as i8).cast_unsigned()))
}

/// The middle of a small sphere around the points, which starts within their box and grows
/// towards each that is outside it (Ritter, 1990). Not finite if there are none.
fn middle(points: &[Vec3A]) -> Vec3A {
    let (min, max) = extremes(points.iter().copied());
    let (mut center, mut radius) = (min.midpoint(max), (max - min).max_element() * 0.5);
    for &point in points {
        if point.distance_squared(center) > radius * radius {
            let distance = point.distance(center);
            let growth = (distance - radius) * 0.5;
            (center, radius) = (center.lerp(point, growth / distance), radius + growth);
        }
    }
    center
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::super::patch::Vertex;
    use super::*;

    /// Two triangles on one edge, whose normals lean by `angle` to either side of Z.
    fn roof(angle: f32, size: f32) -> [i8; 4] {
        let (sin, cos) = angle.sin_cos();
        let corners = [Vec3::ZERO, Vec3::Y, Vec3::new(-cos, 0.0, -sin), Vec3::new(cos, 0.0, -sin)];
        let vertices = corners.map(|at| Vertex { position: at * size, ..Vertex::default() }).into();
        let patch = Patch { vertices, triangles: vec![[0, 1, 2], [1, 0, 3]] };
        around_normals(&patch).to_le_bytes().map(u8::cast_signed)
    }

    #[test]
    fn a_cone_just_holds_its_normals_at_any_size() {
        for size in [1e-20, 1.0, 1e9] {
            assert_eq!(roof(0.0, size), [0, 0, 127, 1]);
            assert_eq!(roof(0.5, size), [0, 0, 127, 61]);
            assert_eq!(roof(1.5, size), [0, 0, 0, 127]);
        }
        assert_eq!(roof(0.5, 0.0), [0, 0, 0, 127]);
    }
}
