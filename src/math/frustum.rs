//! The part of the world that a camera sees.

use glam::{DVec2, DVec3, DVec4, UVec2};

use super::{Aabb, Camera, Lens};

/// A camera's view volume, in world space.
#[derive(Clone, Copy, Debug)]
pub struct Frustum {
    /// For each corner of the picture, counter-clockwise from the bottom left: where its ray is at
    /// a distance of 0 along the view axis, and how it moves with each unit.
    rays: [(DVec3, DVec3); 4],
    eye: DVec3,
    /// Right, up and forward.
    axes: [DVec3; 3],
    near: f64,
    far: f64,
}

/// Planes `p`, each with `p.dot(point.extend(1.0)) >= 0` throughout a frustum.
pub(crate) struct Separators {
    pub faces: [DVec4; 6],
    /// With the faces, these are every axis of the separating axis theorem against a box.
    pub others: Vec<DVec4>,
}

impl Frustum {
    /// What `camera` sees in a picture of `size` pixels.
    pub fn new(camera: &Camera, size: UVec2) -> Self {
        let rotation = camera.orientation.as_dquat().normalize();
        let axes @ [right, up, forward] =
            [DVec3::X, DVec3::Y, DVec3::NEG_Z].map(|axis| rotation * axis);
        let (projection, size) = (camera.projection, size.as_dvec2());
        let ray = |corner: (f64, f64)| {
            let shift = projection.shift_px.as_dvec2() * DVec2::new(1.0, -1.0);
            let in_heights = (DVec2::from(corner) * size * 0.5 - shift) / size.y;
            let across = right * in_heights.x + up * in_heights.y;
            match projection.lens {
                Lens::Perspective { fov_y_radians } => {
                    (camera.eye, forward + across * 2.0 * f64::from(fov_y_radians * 0.5).tan())
                }
                Lens::Orthographic { height } => (camera.eye + across * f64::from(height), forward),
            }
        };
        let rays = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(ray);
        Self {
            rays,
            eye: camera.eye,
            axes,
            near: projection.near.into(),
            far: projection.far.map_or(f64::INFINITY, f64::from),
        }
    }

    /// The picture's corners at a distance along the view axis, counter-clockwise from the bottom left.
    pub fn corners(&self, distance: f64) -> [DVec3; 4] {
        self.rays.map(|(start, step)| start + step * distance)
    }

    /// The planes for testing boxes inside `world`, whose far side stands in for a missing far plane.
    pub(crate) fn separators(&self, world: &Aabb) -> Separators {
        let [right, up, forward] = self.axes;
        let beyond_world =
            forward.dot(world.center() - self.eye) + forward.abs().dot(world.half_extent());
        let far = self.far.min(beyond_world).max(self.near);
        let corners = [self.near, far].map(|distance| self.corners(distance));
        let planes_along = |axis: DVec3| {
            let heights = corners.as_flattened().iter().map(|corner| corner.dot(axis));
            let (low, high) = heights.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), h| {
                (low.min(h), high.max(h))
            });
            [axis.extend(-low), (-axis).extend(high)]
        };

        let along_sides = [right, up, -right, -up];
        let side =
            |nth: usize| planes_along(self.rays[nth].1.cross(-along_sides[nth]).normalize())[0];
        let [near_plane, far_plane] = planes_along(forward);
        let edges = self.rays.map(|(_, step)| step).into_iter().chain([right, up]);
        let crossed = edges
            .flat_map(|edge| DVec3::AXES.map(|axis| edge.cross(axis).try_normalize()))
            .flatten();
        Separators {
            faces: [side(0), side(1), side(2), side(3), near_plane, far_plane],
            others: DVec3::AXES.into_iter().chain(crossed).flat_map(planes_along).collect(),
        }
    }
}
