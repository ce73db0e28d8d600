//! An occluder as one view sees it.

use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec3, Vec3A};

use super::Occluder;
use super::mesh::{OccluderMesh, RimEdge, Slab};
use super::view::{ROUNDING, View};
use crate::math::largest_stretch;

/// The GPU keeps about 32 bits of a translation and of the eye's position.
const TRANSLATION_ROUNDING: f64 = 1.0 / (1u64 << 30) as f64;
/// A transform that leaves less of a cube's volume, for its stretch, has no reliable handedness.
const LEAST_VOLUME_SHARE: f64 = 1e-12;

pub(super) struct Placed<'a> {
    pub mesh: &'a OccluderMesh,
    pub relative_from_mesh: DAffine3,
    pub grid_from_mesh: Affine3A,
    pub stretch: f64,
    /// How far rounding, here and on the GPU together, can move a vertex, in world units.
    pub error: f32,
    /// What is farther than this is clear of the GPU's near plane.
    pub near: f32,
    /// Take a plane's normal from the mesh's space to the world's, and to grid space.
    world_normals: DMat3,
    grid_normals: DMat3,
    /// Grid space's origin, in the mesh's space.
    origin: DVec3,
    /// -1 if it is mirrored, else 1.
    handedness: i32,
    double_sided: bool,
}

/// A slab with one of its sides to the eye.
pub(super) struct Facing {
    /// The winding number of its rim in the picture, where it hides things: 1 or -1.
    pub winding: i32,
    /// Its nearness at a point (x, y) lies between these two, each dotted with (x, y, 1).
    pub back: DVec3,
    pub front: DVec3,
    /// No point of it that is in the picture is at a lesser distance.
    pub clearance: f32,
}

impl<'a> Placed<'a> {
    /// `None` if the occluder is empty or flattened, or its transform is not finite.
    pub fn new(view: &View, occluder: &Occluder<'a>) -> Option<Self> {
        let Occluder { mesh, world_from_mesh, double_sided } = *occluder;
        let DAffine3 { matrix3, translation } = world_from_mesh;
        let relative_from_mesh = DAffine3 { matrix3, translation: translation - view.eye };
        let (stretch, volume) = (largest_stretch(&matrix3), matrix3.determinant());
        let reach = matrix3.abs() * mesh.bounds.min.abs().max(mesh.bounds.max.abs());
        let error = (f64::from(ROUNDING) * (reach + relative_from_mesh.translation.abs()).length()
            + TRANSLATION_ROUNDING * (translation.length() + view.eye.length()))
            as f32;
        let grid_from_mesh = view.grid_from_relative * relative_from_mesh;
        let is_solid = volume.abs() > LEAST_VOLUME_SHARE * stretch.powi(3);
        (is_solid && error.is_finite() && grid_from_mesh.as_affine3a().is_finite()).then(|| {
            let mesh_from_grid = grid_from_mesh.inverse();
            Self {
                mesh,
                relative_from_mesh,
                grid_from_mesh: grid_from_mesh.as_affine3a(),
                stretch,
                error,
                near: view.surely_beyond(view.near) + error,
                world_normals: matrix3.inverse().transpose(),
                grid_normals: mesh_from_grid.matrix3.transpose(),
                origin: mesh_from_grid.translation,
                handedness: volume.signum() as i32,
                double_sided,
            }
        })
    }

    #[inline(always)]
    pub fn to_grid(&self, point: Vec3) -> Vec3A {
        self.grid_from_mesh.transform_point3a(point.into())
    }

    /// The part of an edge beyond the near plane, in grid space.
    #[inline(always)]
    pub fn clip(&self, edge: &RimEdge) -> Option<[Vec3A; 2]> {
        let (from, to) = (self.to_grid(edge.from), self.to_grid(edge.to));
        match (from.z > self.near, to.z > self.near) {
            (true, true) => Some([from, to]),
            (true, false) => Some([from, self.cut(from, to)]),
            (false, true) => Some([self.cut(to, from), to]),
            (false, false) => None,
        }
    }

    /// Where an edge meets the near plane; the same bits whichever way the edge runs.
    #[inline(always)]
    pub fn cut(&self, inside: Vec3A, outside: Vec3A) -> Vec3A {
        let share = (inside.z - self.near) / (inside.z - outside.z);
        (inside + (outside - inside) * share).with_z(self.near)
    }

    /// The least and the greatest distance of the slab.
    #[inline(always)]
    pub fn distances(&self, slab: &Slab) -> [f32; 2] {
        let middle = self.grid_from_mesh.transform_point3a(slab.center).z;
        let reach = (self.grid_from_mesh.matrix3.abs() * slab.half_extent).z + self.error;
        [middle - reach, middle + reach]
    }

    /// `None` if the eye is in the slab, or on a side of it that is not drawn.
    #[inline(always)]
    pub fn facing(&self, view: &View, slab: &Slab) -> Option<Facing> {
        let (normal, eye_height) = (self.grid_normals * slab.normal, slab.normal.dot(self.origin));
        let is_front =
            if view.is_orthographic { normal.z < 0.0 } else { eye_height > slab.heights[1] };
        if !is_front && !self.double_sided {
            return None;
        }
        let heights_a_unit = (self.world_normals * slab.normal).length();
        let error = f64::from(self.error) * heights_a_unit;
        let [low, high] =
            [slab.heights[0] - error, slab.heights[1] + error].map(|h| h - eye_height);
        let (side, normal, back, front) =
            if is_front { (1, normal, low, high) } else { (-1, -normal, -high, -low) };
        let winding = side * self.handedness;
        if view.is_orthographic {
            let [back, front] = [back, front].map(|height| normal.with_z(-height) / normal.z);
            (normal.z < 0.0).then_some(Facing { winding, back, front, clearance: view.near })
        } else {
            let clearance = (-front / heights_a_unit) as f32 * view.corner_cosine;
            let [back, front] = [back, front].map(|height| normal * height.recip());
            (clearance > 0.0).then_some(Facing { winding, back, front, clearance })
        }
    }
}
