//! World-space points that are shown at a size in pixels: name plates, icons, lens flares.

use glam::{DVec3, U16Vec2, UVec2, Vec2};
use rayon::prelude::*;

use crate::math::{Aabb, Camera};

/// A point to show.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    /// Where it is in the world.
    pub position: DVec3,
    /// Its width and height. It stays on the screen until all of it has left.
    pub size_px: U16Vec2,
    /// sRGB.
    pub color: [u8; 3],
}

/// Where a marker is in a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScreenPoint {
    /// Its centre, from the picture's top left.
    pub pixel: Vec2,
    /// Its distance along the view axis.
    pub distance: f32,
}

/// Projects `markers`, on all cores. `None` for those that are off the screen, or outside the
/// near and far planes. Nothing is tested against depth.
pub fn project_markers(
    markers: &[Marker],
    camera: &Camera,
    size: UVec2,
) -> Vec<Option<ScreenPoint>> {
    const LEAST_A_TASK: usize = 1 << 13;
    let clip_from_view = camera.clip_from_view(size, &Aabb::EMPTY);
    let view_from_world =
        glam::DMat3::from_quat(camera.orientation.as_dquat().normalize().inverse());
    let (half_size, projection) = (size.as_vec2() * 0.5, camera.projection);
    let distances = projection.near..=projection.far.unwrap_or(f32::MAX);
    let project = |marker: &Marker| {
        let in_view = (view_from_world * (marker.position - camera.eye)).as_vec3();
        let from_center = clip_from_view.project_point3(in_view).truncate() * half_size;
        let overlaps = from_center.abs().cmple(half_size + marker.size_px.as_vec2() * 0.5).all();
        (overlaps && distances.contains(&-in_view.z))
            .then_some(ScreenPoint { pixel: from_center + half_size, distance: -in_view.z })
    };
    markers.par_iter().with_min_len(LEAST_A_TASK).map(project).collect()
}
