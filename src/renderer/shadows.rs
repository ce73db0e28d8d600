//! The sun's shadows: a few depth-only orthographic views, each around a slice of the camera's.

use glam::{DMat4, DVec3, UVec2};

use super::gpu_scene::Snapshot;
use super::plan::Sight;
use super::{Culls, Settings, Show};
use crate::layout::{Cascade, SHADOW_CASCADES};
use crate::math::{Aabb, Camera, Frustum, Lens, Projection};

/// The first slice is never shorter than this share of the whole range would give.
const NEAREST_SHARE: f64 = 1.0 / 500.0;

/// About one texel for each pixel of the picture.
pub(super) fn size_px(picture: UVec2) -> u32 {
    picture.max_element().next_power_of_two().clamp(256, 2048)
}

/// The same whatever the frame's own culls, which therefore cannot change its shadows.
pub(super) fn settings(frame: &Settings) -> Settings {
    Settings {
        raster: frame.raster,
        culls: Culls { cone: false, ..Culls::default() },
        show: Show::DepthOnly,
        deterministic: frame.deterministic,
        ..Settings::default()
    }
}

/// Nearest first. Their sizes go in steps and their positions by whole texels, so edges keep still.
pub(super) fn cameras(camera: &Camera, size: UVec2, scene: &Snapshot) -> Vec<Camera> {
    let (bounds, range) = (scene.bounds, camera.depth_range(&scene.bounds).as_dvec2());
    let (near, far) = (range.x, range.y.min(camera.projection.far.unwrap_or(f32::MAX).into()));
    if bounds.is_empty() || far <= near {
        return Vec::new();
    }
    let split = |nth: u32| {
        let (share, least) =
            (f64::from(nth) / f64::from(SHADOW_CASCADES), near.max(far * NEAREST_SHARE));
        match camera.projection.lens {
            Lens::Perspective { .. } if nth > 0 => least * (far / least).powf(share),
            _ => near + (far - near) * share,
        }
    };
    let (frustum, mut cameras) = (Frustum::new(camera, size), Vec::new());
    let to_sun = scene.lighting.to_sun.as_dvec3().normalize_or(DVec3::Y);
    for nth in 0..SHADOW_CASCADES {
        let corners = [nth, nth + 1].map(|end| frustum.corners(split(end)));
        let center = corners.as_flattened().iter().sum::<DVec3>() / 8.0;
        let radius = corners.as_flattened().iter().map(|c| c.distance(center)).fold(0.0, f64::max);
        let whole = (bounds.center(), bounds.half_extent().length());
        cameras.push(facing(
            if radius < whole.1 { (center, radius) } else { whole },
            to_sun,
            &bounds,
            size,
        ));
        if radius >= whole.1 {
            break;
        }
    }
    cameras.retain(|camera| camera.validate().is_ok());
    cameras
}

fn facing((center, radius): (DVec3, f64), to_sun: DVec3, bounds: &Aabb, picture: UVec2) -> Camera {
    // With room for the filter and the snapping.
    let height = (((2.1 * radius).log2() * 2.0).ceil() / 2.0).exp2() as f32;
    let reach =
        center.distance(bounds.center()) + bounds.half_extent().length() + f64::from(height);
    let projection = Projection::new(Lens::Orthographic { height }, -reach as f32);
    let camera = Camera::look_at(DVec3::ZERO, -to_sun, projection);
    let (view, texel) = (camera.view_from_world(), f64::from(height) / f64::from(size_px(picture)));
    let snapped = (view.transform_point3(center) / texel).round() * texel;
    Camera { eye: view.inverse().transform_point3(snapped), ..camera }
}

/// How a frame that looks from `eye` finds its way into the cascade.
pub(super) fn describe(cascade: &Sight, size_px: u32, eye: DVec3) -> Cascade {
    let half_size = DVec3::new(0.5, 0.5, 0.0) * f64::from(size_px);
    let map_from_clip =
        DMat4::from_translation(half_size) * DMat4::from_scale(half_size + DVec3::Z);
    Cascade {
        map_from_relative: (map_from_clip * cascade.clip_from(eye)).as_mat4(),
        texel: -2.0 / (cascade.clip_from_view.y_axis.y * size_px as f32),
        unused: glam::Vec3::ZERO,
    }
}
