//! Boxes and spheres.

use glam::{DAffine3, DMat3, DVec3, Vec3, Vec4};

/// An axis-aligned box, in double precision so that it stays exact far from the origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// The corner with the smallest coordinates.
    pub min: DVec3,
    /// The corner with the largest coordinates.
    pub max: DVec3,
}

impl Aabb {
    /// The box that holds nothing, and changes nothing in a union.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    /// The smallest box around `points`.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, p| all.union(Self { min: p, max: p }))
    }

    /// Whether the box holds no point.
    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether `other` lies wholly inside.
    pub fn contains(&self, other: &Self) -> bool {
        self.union(*other) == *self
    }

    /// Whether the two share a point.
    pub fn touches(&self, other: &Self) -> bool {
        !Self { min: self.min.max(other.min), max: self.max.min(other.max) }.is_empty()
    }

    /// The middle of the box.
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// Half the length of each side.
    pub fn half_extent(&self) -> DVec3 {
        (self.max - self.min) * 0.5
    }

    /// The smallest box around this one after `transform`.
    #[must_use]
    pub fn transformed(&self, transform: &DAffine3) -> Self {
        if self.is_empty() {
            return *self;
        }
        let center = transform.transform_point3(self.center());
        let half_extent = transform.matrix3.abs() * self.half_extent();
        Self { min: center - half_extent, max: center + half_extent }
    }

    /// The centre and half extent of a single-precision box that still holds this one.
    pub(crate) fn to_f32(self) -> (Vec3, Vec3) {
        if self.is_empty() {
            return (Vec3::ZERO, Vec3::ZERO);
        }
        let center = self.center().as_vec3();
        let reach = (self.max - center.as_dvec3()).max(center.as_dvec3() - self.min);
        (center, reach.as_vec3().map(f32::next_up))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

impl Sphere {
    /// A sphere around `spheres`, of which there is at least one.
    pub fn around(spheres: impl Iterator<Item = Self> + Clone) -> Self {
        let corners = spheres.clone().flat_map(|s| [s.center - s.radius, s.center + s.radius]);
        let center = Aabb::around(corners.map(|p| p.as_dvec3())).center().as_vec3();
        let reach = |s: Self| center.as_dvec3().distance(s.center.as_dvec3()) as f32 + s.radius;
        Self { center, radius: spheres.map(reach).fold(0.0, f32::max).next_up() }
    }

    pub fn to_vec4(self) -> Vec4 {
        self.center.extend(self.radius)
    }
}

/// An upper bound on how much `matrix` lengthens any vector, shear included.
///
/// Gershgorin's bound on the eigenvalues of MᵀM; exact when the columns are perpendicular.
pub(crate) fn largest_stretch(matrix: &DMat3) -> f64 {
    ((matrix.transpose() * *matrix).abs() * DVec3::ONE).max_element().sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shear_stretches_more_than_its_longest_column() {
        let shear = DMat3::from_cols(DVec3::X, DVec3::new(1.0, 0.1, 0.0), DVec3::Z);
        let diagonal = DVec3::new(1.0, 1.0, 0.0).normalize();
        assert!(largest_stretch(&shear) >= (shear * diagonal).length());
        assert!(largest_stretch(&shear) < 1.5);
    }

    #[test]
    fn single_precision_box_holds_a_small_one_far_away() {
        let min = DVec3::splat(100_000.001);
        let exact = Aabb { min, max: min + 0.001 };
        let (center, half) = exact.to_f32();
        let (center, half) = (center.as_dvec3(), half.as_dvec3());
        assert!(Aabb { min: center - half, max: center + half }.contains(&exact));
    }
}
