//! Packs a cluster into the bits that `shaders/include/geometry.glsl` reads.
//!
//! Positions are stored exactly: as integers on the coarsest power-of-two grid that holds them
//! all, or as plain floats if that takes too many bits.

use glam::{UVec3, Vec2, Vec3};

use super::bits::BitWriter;
use super::stored::{StoredCluster, StoredVertex};
use crate::layout::{
    CLUSTER_BITS, Cluster, FORMAT_AXES_SHIFT, FORMAT_AXIS_BITS, FORMAT_NORMALS, FORMAT_REACHES,
    FORMAT_UVS, GRID_COLORS, GRID_SECOND_UVS, NORMAL_AXIS_BITS, REACH_BITS,
};
use crate::math::Aabb;

/// Appends the cluster's bits to `bits`, which ends on a whole word. The header's `first_word`
/// counts from the start of those, and its `lod_group` is yet to be set.
pub(super) fn encode(cluster: &StoredCluster, bounds: Aabb, bits: &mut BitWriter) -> Cluster {
    let StoredCluster { vertices, triangles, has_normals, cone, finer_group } = cluster;
    let any = |has: fn(&StoredVertex) -> bool| vertices.iter().any(has);
    let has_uvs = any(|vertex| vertex.uv != Vec2::ZERO);
    let has_colors = any(|vertex| vertex.color != StoredVertex::WHITE);
    let has_second_uvs = any(|vertex| vertex.second_uv != vertex.uv);
    let reach = vertices.iter().map(|vertex| vertex.reach).fold(0.0, f32::max);
    let (origin, grid) = (bounds.min.as_vec3(), exact_grid(vertices, bounds));

    let first_word = bits.word_count() as u32;
    for &[a, b, c] in triangles {
        let (a, b, c) = (u32::from(a), u32::from(b), u32::from(c));
        bits.write(a | (b | c << CLUSTER_BITS) << CLUSTER_BITS, 3 * CLUSTER_BITS);
    }
    bits.end_word();
    for vertex in vertices {
        let (values, widths) = match grid {
            Some((step, widths)) => (((vertex.position - origin) / step).as_uvec3(), widths),
            None => (bytemuck::cast(vertex.position), UVec3::splat(u32::BITS)),
        };
        (0..3).for_each(|axis| bits.write(values[axis], widths[axis]));
        if *has_normals {
            let folded = vertex.normal.as_ivec2().as_uvec2();
            (0..2).for_each(|axis| bits.write(folded[axis], NORMAL_AXIS_BITS));
        }
        if has_uvs {
            (0..2).for_each(|axis| bits.write_float(vertex.uv[axis]));
        }
        if reach > 0.0 {
            bits.write(vertex.reach.to_bits() >> (u32::BITS - REACH_BITS), REACH_BITS);
        }
    }
    for vertex in vertices {
        if has_colors {
            vertex.color.into_iter().for_each(|channel| bits.write(channel as u32, u8::BITS));
        }
        if has_second_uvs {
            (0..2).for_each(|axis| bits.write_float(vertex.second_uv[axis]));
        }
    }
    bits.end_word();

    let flag = |is_set: bool, flag: u32| if is_set { flag } else { 0 };
    let (step, widths) = grid.unwrap_or_default();
    let (center, half_extent) = bounds.to_f32();
    // One step more than rounding up, for the shader's own rounding.
    let share = |length: f32| {
        u32::from((length / (4.0 * half_extent.length()) * f32::from(u16::MAX) + 2.0) as u16)
    };
    Cluster {
        center,
        cone: *cone,
        half_extent,
        lengths: share(cluster.radius_about(center))
            | share(cluster.longest_edge().max(reach)) << u16::BITS,
        origin,
        grid: step.to_bits()
            | flag(has_colors, GRID_COLORS)
            | flag(has_second_uvs, GRID_SECOND_UVS),
        first_word,
        format: (vertices.len() as u32 - 1)
            | (triangles.len() as u32 - 1) << CLUSTER_BITS
            | (widths << (FORMAT_AXES_SHIFT + UVec3::new(0, 1, 2) * FORMAT_AXIS_BITS))
                .element_sum()
            | flag(*has_normals, FORMAT_NORMALS)
            | flag(has_uvs, FORMAT_UVS)
            | flag(reach > 0.0, FORMAT_REACHES),
        lod_group: 0,
        finer_group: *finer_group,
    }
}

/// The step of a grid that holds every position, and each axis's width in bits.
fn exact_grid(vertices: &[StoredVertex], bounds: Aabb) -> Option<(f32, UVec3)> {
    let lowest_bits = vertices.iter().map(|vertex| vertex.position.map(lowest_bit));
    // An axis along which the cluster is flat needs no grid: the origin holds it.
    let varies = bounds.min.cmpne(bounds.max);
    let step =
        Vec3::select(varies, lowest_bits.fold(Vec3::ONE, Vec3::min), Vec3::ONE).min_element();
    let most_steps = (bounds.max - bounds.min) / f64::from(step);
    // A float holds whole numbers exactly up to 2^24.
    (step.is_normal() && most_steps.max_element() < f64::from(1 << f32::MANTISSA_DIGITS))
        .then(|| (step, most_steps.as_uvec3().map(u32::bit_width)))
}

/// The largest power of two that divides `value`.
pub(crate) fn lowest_bit(value: f32) -> f32 {
    let bits = value.abs().to_bits();
    if value == 0.0 {
        f32::INFINITY
    } else if bits.trailing_zeros() >= f32::MANTISSA_DIGITS - 1 {
        value.abs()
    } else {
        value.abs() - f32::from_bits(bits & (bits - 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lowest_bit_divides_exactly() {
        for (value, expected) in
            [(1.0, 1.0), (-6.0, 2.0), (0.375, 0.125), (1.0 + f32::EPSILON, f32::EPSILON)]
        {
            assert_eq!(lowest_bit(value), expected);
        }
    }
}
