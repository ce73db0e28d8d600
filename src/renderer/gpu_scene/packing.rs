//! An instance as shaders read it. The CPU keeps the same 64 bytes, and nothing more.

use glam::{DAffine3, DVec3, IVec3, Mat3, Vec3, Vec4Swizzles};

use crate::layout::{
    CLASS_COUNT, CLASS_DOUBLE_SIDED, CLASS_MASKED, INSTANCE_BLENDED, INSTANCE_HIDDEN,
    INSTANCE_MATERIAL_SHIFT, INSTANCE_MIRRORED, Instance as Packed, TRANSLATION_LOW_BITS,
    TRANSLATION_LOW_SHIFT,
};
use crate::math::{Aabb, largest_stretch};
use crate::mesh::Mesh;
use crate::renderer::bits;
use crate::scene::Material;

/// The flags that come from an instance's material.
pub(super) const SURFACE_FLAGS: u32 = (CLASS_COUNT - 1) | INSTANCE_BLENDED;

pub(super) fn surface_flags(material: &Material) -> u32 {
    bits([
        (material.double_sided, CLASS_DOUBLE_SIDED),
        (material.alpha_cutoff.is_some(), CLASS_MASKED),
        (material.blended, INSTANCE_BLENDED),
    ])
}

impl Packed {
    /// A slot with nothing in it.
    pub(super) const VACANT: Self =
        Self { rows: [glam::Vec4::ZERO; 3], mesh: 0, flags: 0, stretch: 0.0, translation_low: 0 };

    /// `mesh` is the one that it names, and `transform` has been checked.
    pub(super) fn move_to(&mut self, transform: &DAffine3, mesh: &Mesh) {
        let DAffine3 { matrix3, translation } = *transform;
        let (linear, high) = (matrix3.as_mat3(), translation.as_vec3());
        let stretch = largest_stretch(&matrix3) as f32;
        self.rows = [0, 1, 2].map(|row| linear.row(row).extend(high[row]));
        self.flags &= !INSTANCE_MIRRORED;
        self.flags |= bits([(matrix3.determinant() < 0.0, INSTANCE_MIRRORED)]);
        self.stretch =
            if stretch.is_normal() && !mesh.bounds.is_empty() { stretch.next_up() } else { 0.0 };
        self.translation_low = pack_remainder(translation, high);
    }

    pub(in crate::renderer) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(super) fn material(&self) -> u32 {
        self.flags >> INSTANCE_MATERIAL_SHIFT
    }

    pub(super) fn is_shown(&self) -> bool {
        self.stretch != 0.0 && !self.has(INSTANCE_HIDDEN)
    }

    /// In single precision.
    pub(super) fn transform_point(&self, point: Vec3) -> Vec3 {
        self.rows.map(|row| row.dot(point.extend(1.0))).into()
    }

    /// As it is drawn.
    pub(in crate::renderer) fn world_from_mesh(&self) -> DAffine3 {
        let [x, y, z] = self.rows;
        let high = Vec3::new(x.w, y.w, z.w).as_dvec3();
        let (word, bits) = (self.translation_low.cast_signed(), TRANSLATION_LOW_BITS as i32);
        let steps = IVec3::new(1, 2, 3).map(|nth| word << (32 - bits * nth) >> (32 - bits));
        DAffine3 {
            matrix3: Mat3::from_cols(x.xyz(), y.xyz(), z.xyz()).transpose().as_dmat3(),
            translation: high + steps.as_dvec3() * low_step(high),
        }
    }

    /// Holds it as the GPU draws it, whose single precision may move a vertex a little.
    /// Empty if it has no size.
    pub(super) fn world_bounds(&self, mesh: &Mesh) -> Aabb {
        if self.stretch == 0.0 {
            return Aabb::EMPTY;
        }
        let (local, transform) = (mesh.bounds, self.world_from_mesh());
        let reach = transform.matrix3.abs() * local.min.abs().max(local.max.abs());
        let rounding = reach * 8.0 * f64::from(f32::EPSILON);
        let Aabb { min, max } = local.transformed(&transform);
        Aabb { min: min - rounding, max: max + rounding }
    }
}

fn low_step(rounded: DVec3) -> DVec3 {
    rounded / (1_u64 << TRANSLATION_LOW_SHIFT) as f64
}

fn pack_remainder(exact: DVec3, rounded: Vec3) -> u32 {
    // Where the translation is 0 this is NaN, which converts to 0.
    let steps = (exact - rounded.as_dvec3()) / low_step(rounded.as_dvec3());
    let steps = (steps + DVec3::splat(0.5).copysign(steps)).as_ivec3().as_uvec3();
    let field = |axis: u32| {
        (steps[axis as usize] % (1 << TRANSLATION_LOW_BITS)) << (axis * TRANSLATION_LOW_BITS)
    };
    field(0) | field(1) | field(2)
}
