//! Cameras and their reverse-Z projections.

use glam::{DAffine3, DMat3, DMat4, DVec3, Mat4, Quat, UVec2, Vec2, Vec4};

use super::Aabb;
use crate::error::{Result, ensure};

/// How much of the world a camera sees from top to bottom. The width follows the picture's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// Rays meet at the eye.
    Perspective {
        /// The vertical field of view, between 0 and π.
        fov_y_radians: f32,
    },
    /// Rays are parallel.
    Orthographic {
        /// The height of the picture in world units.
        height: f32,
    },
}

/// A lens and its clipping planes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Projection {
    /// The lens.
    pub lens: Lens,
    /// The distance to the near plane; above zero for a perspective lens.
    pub near: f32,
    /// The distance to the far plane, if there is one.
    pub far: Option<f32>,
    /// Moves the picture right and down: a fraction of a pixel for jitter, more for off-centre views.
    pub shift_px: Vec2,
}

impl Projection {
    /// A centred projection with no far plane.
    pub fn new(lens: Lens, near: f32) -> Self {
        Self { lens, near, far: None, shift_px: Vec2::ZERO }
    }
}

/// A viewpoint. It looks along its own -Z, with its +Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Where it stands.
    pub eye: DVec3,
    /// Turns the camera's axes into the world's.
    pub orientation: Quat,
    /// What it sees.
    pub projection: Projection,
}

impl Camera {
    /// A camera at `eye` that faces `target` with +Y up; looking straight down, -Z is up.
    pub fn look_at(eye: DVec3, target: DVec3, projection: Projection) -> Self {
        let back = (eye - target).normalize_or(DVec3::Z);
        let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
        let axes = DMat3::from_cols(right, back.cross(right), back);
        Self { eye, orientation: Quat::from_mat3(&axes.as_mat3()), projection }
    }

    /// The unit vector along the view axis.
    pub fn forward(&self) -> DVec3 {
        self.orientation.as_dquat().normalize() * DVec3::NEG_Z
    }

    /// Checks that the camera describes a picture.
    ///
    /// # Errors
    /// [`Error::Invalid`](crate::Error::Invalid), naming the field that does not.
    pub fn validate(&self) -> Result<()> {
        let Projection { lens, near, far, shift_px } = self.projection;
        ensure!(
            self.eye.as_vec3().is_finite() && shift_px.is_finite() && near.is_finite(),
            "the camera's position, shift and near plane must be finite"
        );
        ensure!(self.orientation.length().is_normal(), "the camera's orientation is no rotation");
        match lens {
            Lens::Perspective { fov_y_radians: fov } => {
                ensure!(
                    fov.is_normal() && (0.0..std::f32::consts::PI).contains(&fov),
                    "the field of view must be between 0 and 180 degrees, not {}",
                    fov.to_degrees()
                );
                ensure!(near > 0.0, "a perspective near plane must be above 0, not {near}");
            }
            Lens::Orthographic { height } => {
                ensure!(
                    height.is_normal() && height > 0.0,
                    "the orthographic height must be above 0, not {height}"
                );
            }
        }
        if let Some(far) = far {
            ensure!(far > near, "the far plane ({far}) must lie beyond the near plane ({near})");
        }
        Ok(())
    }

    /// Maps camera space to Vulkan's clip space: Y down, depth 1 at the near plane and 0 at the far.
    ///
    /// Orthographic depth is linear, so its range is narrowed to `world`, the box around
    /// everything drawn. That keeps precision, and stands in for a missing far plane.
    pub fn clip_from_view(&self, size: UVec2, world: &Aabb) -> Mat4 {
        let Projection { lens, near, far, shift_px } = self.projection;
        let far = far.unwrap_or(f32::INFINITY);
        let (scale_y, z_row, w_row) = match lens {
            Lens::Perspective { fov_y_radians } => {
                let slope = near / (far - near);
                let z_row = Vec4::new(0.0, 0.0, slope, near * (1.0 + slope));
                (1.0 / (fov_y_radians * 0.5).tan(), z_row, Vec4::NEG_Z)
            }
            Lens::Orthographic { height } => {
                let (near, far) = self.narrowed_range(near, far, height, world);
                (2.0 / height, Vec4::new(0.0, 0.0, 1.0, far) / (far - near), Vec4::W)
            }
        };
        let size = size.as_vec2();
        let shift = 2.0 * shift_px / size;
        let x_row = Vec4::X * (scale_y * size.y / size.x) + w_row * shift.x;
        let y_row = Vec4::NEG_Y * scale_y + w_row * shift.y;
        Mat4::from_cols(x_row, y_row, z_row, w_row).transpose()
    }

    /// The matrix for a host that shares a depth image with cullet. An orthographic camera's range
    /// is then not narrowed, so it needs a far plane.
    pub fn clip_from_world(&self, size: UVec2) -> DMat4 {
        self.clip_from_view(size, &Aabb::EMPTY).as_dmat4() * DMat4::from(self.view_from_world())
    }

    /// Maps the world to camera space.
    pub fn view_from_world(&self) -> DAffine3 {
        let rotation = self.orientation.as_dquat().normalize();
        DAffine3::from_rotation_translation(rotation, self.eye).inverse()
    }

    /// From the nearest that anything in `world` is drawn to the farthest, along the view axis.
    pub(crate) fn depth_range(&self, world: &Aabb) -> Vec2 {
        let seen = world.transformed(&self.view_from_world());
        let nearest = (-seen.max.z as f32).max(self.projection.near).min(f32::MAX / 2.0);
        Vec2::new(nearest, (-seen.min.z as f32).max(nearest.next_up()))
    }

    fn narrowed_range(&self, near: f32, far: f32, height: f32, world: &Aabb) -> (f32, f32) {
        let seen = world.transformed(&self.view_from_world());
        let (first, last) = (-seen.max.z as f32, -seen.min.z as f32);
        // Keeps surfaces on the box's faces clear of the planes, whatever the rounding.
        let margin = 0.01 * (first.abs().max(last.abs()) + height);
        let (first, last) = (near.max(first - margin), far.min(last + margin));
        if !world.is_empty() && first < last {
            (first, last)
        } else if far.is_finite() {
            (near, far)
        } else {
            (near, near + near.abs() + height)
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::Vec3;

    use super::*;

    fn project(projection: Projection, point: Vec3) -> Vec3 {
        let world = Aabb { min: DVec3::splat(-100.0), max: DVec3::splat(100.0) };
        let camera = Camera::look_at(DVec3::ZERO, DVec3::NEG_Z, projection);
        camera.clip_from_view(UVec2::new(200, 100), &world).project_point3(point)
    }

    #[test]
    fn depth_falls_from_one_at_the_near_plane_to_zero_at_the_far() {
        for lens in [Lens::Perspective { fov_y_radians: 1.0 }, Lens::Orthographic { height: 2.0 }] {
            let projection = Projection { far: Some(50.0), ..Projection::new(lens, 2.0) };
            assert!((project(projection, Vec3::NEG_Z * 2.0).z - 1.0).abs() < 1e-6);
            assert!(project(projection, Vec3::NEG_Z * 50.0).z.abs() < 1e-6);
            assert!(project(Projection::new(lens, 2.0), Vec3::NEG_Z * 100.0).z > 0.0);
        }
    }

    #[test]
    fn looking_straight_down_is_a_valid_camera() {
        let projection = Projection::new(Lens::Orthographic { height: 1.0 }, 0.0);
        let camera = Camera::look_at(DVec3::Y, DVec3::ZERO, projection);
        camera.validate().unwrap();
        assert!(camera.forward().abs_diff_eq(DVec3::NEG_Y, 1e-6));
    }
}
