//! The numbers that every shader of a frame reads.

use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::view::ViewStorage;
use super::{Batch, Shot, bits};
use crate::gpu::Capabilities;
use crate::layout::{self, Frame, Light, Viewpoint};
use crate::math::{Aabb, Camera, Lens, Projection};
use crate::scene::Lighting;

/// Parallel rays would all see one point of the sky, so an orthographic view shows this much of it.
const ORTHOGRAPHIC_SKY_RADIANS: f32 = 0.7;

/// Up to this size, a snapped vertex's rounding on its way to the hardware stays well under half a subpixel.
const LARGEST_EXACT_SNAP_PX: u32 = 4096;

pub(super) fn frame_uniform(
    device: &Capabilities,
    shot: &Shot,
    storage: &ViewStorage,
    clip_from_view: Mat4,
    history: Option<Viewpoint>,
    batch: Option<&Batch>,
) -> Frame {
    let Shot { scene, camera, settings } = *shot;
    let ViewStorage { targets, lists, .. } = storage;
    let size = targets.size();
    let half_size = size.as_vec2() * 0.5;
    let is_orthographic = matches!(camera.projection.lens, Lens::Orthographic { .. });
    let subpixel_bits = device.limits.sub_pixel_precision_bits;
    let snaps_exactly =
        subpixel_bits >= layout::SNAP_BITS && size.max_element() <= LARGEST_EXACT_SNAP_PX;
    let flags = bits([
        (settings.culls.frustum, layout::FLAG_FRUSTUM),
        (settings.culls.cone, layout::FLAG_CONE),
        (settings.culls.triangle, layout::FLAG_TRIANGLE),
        (settings.culls.hiz, layout::FLAG_HIZ),
        (history.is_some(), layout::FLAG_HISTORY),
        (is_orthographic, layout::FLAG_ORTHOGRAPHIC),
        (targets.rasterisers.hardware, layout::FLAG_HARDWARE_RASTER),
        (targets.rasterisers.compute, layout::FLAG_COMPUTE_RASTER),
        (settings.front_to_back, layout::FLAG_FRONT_TO_BACK),
        (snaps_exactly, layout::FLAG_EXACT_SNAP),
        (settings.culls.bvh, layout::FLAG_CPU_MEMBERS),
        (settings.culls.queries, layout::FLAG_QUERIES),
        (batch.is_some(), layout::FLAG_BATCHED),
    ]);
    let batch = batch.cloned().unwrap_or_else(|| Batch::whole(scene));

    let world_from_view = Mat3::from_quat(camera.orientation.normalize());
    let eye = camera.eye.as_vec3();
    let now = Viewpoint {
        clip_from_relative: clip_from_view * Mat4::from_mat3(world_from_view.transpose()),
        eye: eye.extend(0.0),
        eye_low: (camera.eye - eye.as_dvec3()).as_vec3().extend(0.0),
    };
    let focal_px = -clip_from_view.y_axis.y * half_size.y;
    let error_at_unit_w = settings.lod_error_px / focal_px;
    let corner_px = half_size + camera.projection.shift_px.abs();
    Frame {
        now,
        history: history.unwrap_or(now),
        lists: lists.places,
        pyramid: targets.pyramid_levels,
        light: light(&scene.lighting),
        relative_from_pixel: Mat4::from_mat3(world_from_view)
            * clip_from_view.as_dmat4().inverse().as_mat4()
            * Mat4::from_scale(half_size.recip().extend(1.0)),
        sky_rays: sky_rays(camera.projection, half_size, world_from_view),
        forward: -world_from_view.z_axis,
        near: camera.projection.near,
        size,
        half_size,
        batch_instances: UVec2::new(batch.instances.start, batch.instances.end),
        batch_clusters: UVec2::new(batch.clusters.start, batch.clusters.end),
        depth_range: depth_range(&camera, &scene.bounds()),
        flags,
        pyramid_levels: targets.pyramid_level_count,
        lod_slope: if is_orthographic { 0.0 } else { error_at_unit_w },
        lod_constant: if is_orthographic { error_at_unit_w } else { 0.0 },
        corner_cosine: focal_px / corner_px.extend(focal_px).length(),
        focal_px,
        instance_group_count: scene.contents.instance_groups,
        index_capacity_triangles: lists.capacities.indexed_triangles,
        draws_per_class: lists.draws_per_class,
        snap_slack: 1 << layout::SNAP_BITS.saturating_sub(subpixel_bits),
        groups_per_query: scene.contents.groups_per_query(),
        unused: [0; 3],
    }
}

fn light(lighting: &Lighting) -> Light {
    let [sun, zenith, horizon, ground] =
        [lighting.sun, lighting.zenith, lighting.horizon, lighting.ground]
            .map(|color| color.extend(0.0));
    Light {
        to_sun: lighting.to_sun.normalize_or(Vec3::Y),
        haze: lighting.haze,
        sun,
        zenith,
        horizon,
        ground,
    }
}

fn sky_rays(projection: Projection, half_size: Vec2, world_from_view: Mat3) -> [Vec4; 3] {
    let fov = match projection.lens {
        Lens::Perspective { fov_y_radians } => fov_y_radians,
        Lens::Orthographic { .. } => ORTHOGRAPHIC_SKY_RADIANS,
    };
    let center = half_size + projection.shift_px;
    let top_left = Vec3::new(-center.x, center.y, -half_size.y / (fov * 0.5).tan());
    [Vec3::X, Vec3::NEG_Y, top_left].map(|ray| (world_from_view * ray).xyzz())
}

/// From the nearest that anything is drawn to the farthest, along the view axis.
fn depth_range(camera: &Camera, world: &Aabb) -> Vec2 {
    let forward = camera.forward();
    let (middle, reach) =
        (forward.dot(world.center() - camera.eye), forward.abs().dot(world.half_extent()));
    let nearest = ((middle - reach) as f32).max(camera.projection.near);
    Vec2::new(nearest, ((middle + reach) as f32).max(nearest.next_up()))
}
