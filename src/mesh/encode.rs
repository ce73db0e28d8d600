//! Packs a cluster into the bits that `shaders/include/geometry.glsl` reads.
//!
//! Positions are stored exactly: as integers on the coarsest power-of-two grid that holds them
//! all, or as plain floats if that takes too many bits.

use glam::{UVec3, Vec2, Vec3, Vec3Swizzles};

use super::patch::{Patch, positions_of};
use crate::layout::{
    CLUSTER_BITS, Cluster, FORMAT_AXES_SHIFT, FORMAT_AXIS_BITS, FORMAT_NORMALS, FORMAT_REACHES,
    FORMAT_UVS, NORMAL_AXIS_BITS, REACH_BITS,
};

pub(super) struct Encoded {
    /// Its `first_word` and `lod_group` are yet to be set.
    pub header: Cluster,
    pub words: Vec<u32>,
}

pub(super) fn encode(patch: &Patch, finer_group: u32) -> Encoded {
    let bounds = patch.bounds();
    let origin = bounds.min.as_vec3();
    let steps = |position: Vec3, step: f32| (position.as_dvec3() - bounds.min) / f64::from(step);
    // An axis along which the cluster is flat needs no grid: the origin holds it.
    let varies = bounds.min.cmpne(bounds.max);
    let coordinates =
        patch.vertices.iter().flat_map(|v| Vec3::select(varies, v.position, Vec3::ZERO).to_array());
    let step = coordinates.map(lowest_bit).fold(1.0, f32::min);
    let most_steps = steps(bounds.max.as_vec3(), step);
    // A float holds whole numbers exactly up to 2^24.
    let on_grid =
        step.is_normal() && most_steps.max_element() < f64::from(1 << f32::MANTISSA_DIGITS);
    let axis_bits = most_steps.as_uvec3().map(|most| u32::BITS - most.leading_zeros());
    let (has_normals, has_uvs) = (patch.has_normals(), patch.has_uvs());

    let reach = patch.vertices.iter().map(|vertex| vertex.reach).fold(0.0, f32::max);

    let mut bits = BitWriter::default();
    patch.triangles.as_flattened().iter().for_each(|&corner| bits.write(corner, CLUSTER_BITS));
    bits.length = bits.length.next_multiple_of(u32::BITS);
    for vertex in &patch.vertices {
        let (values, widths) = if on_grid {
            (steps(vertex.position, step).as_uvec3(), axis_bits)
        } else {
            (bytemuck::cast(vertex.position), UVec3::splat(u32::BITS))
        };
        (0..3).for_each(|axis| bits.write(values[axis], widths[axis]));
        if has_normals {
            fold_normal(vertex.normal)
                .into_iter()
                .for_each(|axis| bits.write(axis, NORMAL_AXIS_BITS));
        }
        if has_uvs {
            vertex.uv.to_array().into_iter().for_each(|axis| bits.write(axis.to_bits(), u32::BITS));
        }
        if reach > 0.0 {
            bits.write(vertex.reach.to_bits() >> (u32::BITS - REACH_BITS), REACH_BITS);
        }
    }

    let mut format =
        (patch.vertices.len() as u32 - 1) | (patch.triangles.len() as u32 - 1) << CLUSTER_BITS;
    format |= if has_normals { FORMAT_NORMALS } else { 0 } | if has_uvs { FORMAT_UVS } else { 0 };
    format |= if reach > 0.0 { FORMAT_REACHES } else { 0 };
    if on_grid {
        format |= (axis_bits << (FORMAT_AXES_SHIFT + UVec3::new(0, 1, 2) * FORMAT_AXIS_BITS))
            .element_sum();
    }
    let (center, half_extent) = bounds.to_f32();
    let edges = patch.triangles.iter().map(|&triangle| patch.edge_lengths(triangle).max_element());
    // One step more than rounding up, for the shader's own rounding.
    let share = |length: f32| {
        u32::from((length / (4.0 * half_extent.length()) * f32::from(u16::MAX) + 2.0) as u16)
    };
    let header = Cluster {
        center,
        cone: normal_cone(patch),
        half_extent,
        lengths: share(patch.radius_about(center))
            | share(edges.fold(reach, f32::max)) << u16::BITS,
        origin,
        grid_step: if on_grid { step } else { 0.0 },
        first_word: 0,
        format,
        lod_group: 0,
        finer_group,
    };
    Encoded { header, words: bits.words }
}

/// The largest power of two that divides `value`.
fn lowest_bit(value: f32) -> f32 {
    let bits = value.abs().to_bits();
    if value == 0.0 {
        f32::INFINITY
    } else if bits.trailing_zeros() >= f32::MANTISSA_DIGITS - 1 {
        value.abs()
    } else {
        value.abs() - f32::from_bits(bits & (bits - 1))
    }
}

/// The octahedral mapping of Meyer et al. (2010), as two signed integers.
fn fold_normal(normal: Vec3) -> [u32; 2] {
    let n = normal / normal.abs().element_sum();
    let folded = if n.z >= 0.0 { n.xy() } else { (Vec2::ONE - n.yx().abs()).copysign(n.xy()) };
    let largest = ((1 << (NORMAL_AXIS_BITS - 1)) - 1) as f32;
    (folded * largest).round().as_ivec2().to_array().map(i32::cast_unsigned)
}

/// meshopt widens its 8-bit cone to cover the rounding, and gives one that never culls where the
/// normals spread too far or cancel.
fn normal_cone(patch: &Patch) -> u32 {
    // At unit size, so that no triangle's area underflows and is overlooked.
    let sphere = patch.sphere();
    let scale = sphere.radius.log2().floor().exp2().recip();
    let positions: Vec<_> = patch.vertices.iter().map(|vertex| vertex.position * scale).collect();
    let bounds =
        meshopt::compute_cluster_bounds(patch.triangles.as_flattened(), &positions_of(&positions));
    let [x, y, z] = bounds.cone_axis_s8;
    u32::from_le_bytes([x, y, z, bounds.cone_cutoff_s8].map(i8::cast_unsigned))
}

#[derive(Default)]
struct BitWriter {
    words: Vec<u32>,
    length: u32,
}

impl BitWriter {
    /// Appends the lowest `count` bits of `value`.
    fn write(&mut self, value: u32, count: u32) {
        let shifted = (u64::from(value) & ((1 << count) - 1)) << (self.length % u32::BITS);
        let first = (self.length / u32::BITS) as usize;
        self.length += count;
        self.words.resize(self.length.div_ceil(u32::BITS) as usize, 0);
        for (word, part) in self.words[first..].iter_mut().zip([shifted, shifted >> u32::BITS]) {
            *word |= part as u32;
        }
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

    #[test]
    fn fields_straddle_words_and_may_be_empty() {
        let mut bits = BitWriter::default();
        bits.write(0, 0);
        bits.write(0xFFFF_FFF1, 4);
        bits.write(0x9876_5432, 32);
        assert_eq!(bits.words, [0x8765_4321, 0x9]);
    }
}
