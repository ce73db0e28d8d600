//! The numbers that every shader of a frame reads.

use bytemuck::Zeroable;
use glam::{Mat3, Mat4, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};

use super::bits;
use super::plan::{Part, Plan, Sight};
use crate::layout::{self, Frame, Light};
use crate::math::{Lens, Projection, drawn_error_px};
use crate::scene::Lighting;

/// Parallel rays would all see one point of the sky, so an orthographic view shows this much of it.
const ORTHOGRAPHIC_SKY_RADIANS: f32 = 0.7;

/// Up to this size, a snapped vertex's rounding on its way to the hardware stays well under half a subpixel.
const LARGEST_EXACT_SNAP_PX: u32 = 4096;

impl Plan {
    fn flags(&self, part: Part, sight: &Sight) -> u32 {
        let (culls, settings, desc) =
            (self.culls_of(part), &self.settings, self.storage.targets.desc);
        let snaps_exactly = self.gpu().capabilities.limits.sub_pixel_precision_bits
            >= layout::SNAP_BITS
            && desc.size.max_element() <= LARGEST_EXACT_SNAP_PX;
        bits([
            (culls.frustum, layout::FLAG_FRUSTUM),
            (culls.cone, layout::FLAG_CONE),
            (culls.triangle, layout::FLAG_TRIANGLE),
            (culls.uses_pyramid(), layout::FLAG_HIZ),
            (culls.queries, layout::FLAG_QUERIES),
            (self.cpu.members.is_some(), layout::FLAG_CPU_MEMBERS),
            (self.history.is_some() || self.is_seeded(), layout::FLAG_HISTORY),
            (
                matches!(sight.camera.projection.lens, Lens::Orthographic { .. }),
                layout::FLAG_ORTHOGRAPHIC,
            ),
            (desc.rasterisers.hardware, layout::FLAG_HARDWARE_RASTER),
            (desc.rasterisers.compute, layout::FLAG_COMPUTE_RASTER),
            (settings.front_to_back, layout::FLAG_FRONT_TO_BACK),
            (settings.deterministic, layout::FLAG_DETERMINISTIC),
            (snaps_exactly, layout::FLAG_EXACT_SNAP),
            (self.batch.is_some(), layout::FLAG_BATCHED),
            (!self.draws_opaque(), layout::FLAG_SKIP_OPAQUE),
            (self.scene.contents.has_blended && !self.draws_blended(), layout::FLAG_SKIP_BLENDED),
            (part == Part::Redraw, layout::FLAG_REDRAW),
            (desc.color == Some(crate::passes::LINEAR_FORMAT), layout::FLAG_LINEAR_COLOR),
            (self.drawn_first().is_some(), layout::FLAG_NO_SKY),
            (desc.instance_ids, layout::FLAG_INSTANCE_IDS),
        ])
    }

    pub fn uniform(&self, part: Part) -> Frame {
        let sight = if part == Part::Redraw { &self.seen_from } else { &self.culled_from };
        let (Sight { camera, clip_from_view }, inputs) = (*sight, self.inputs());
        let (targets, lists, contents) = (inputs.targets, inputs.lists, inputs.contents);
        let (half_size, world_from_view) =
            (targets.size().as_vec2() * 0.5, sight.world_from_view());
        let is_orthographic = matches!(camera.projection.lens, Lens::Orthographic { .. });
        let focal_px = -clip_from_view.y_axis.y * half_size.y;
        let error_at_unit_w = drawn_error_px(self.settings.lod_error_px, targets.size()) / focal_px;
        let corner_px = half_size + camera.projection.shift_px.abs();
        let last = self.history.unwrap_or(*sight);
        let in_batch = |range: fn(&super::Batch) -> &std::ops::Range<u32>| {
            self.batch
                .as_ref()
                .map(range)
                .map_or(UVec2::new(0, u32::MAX), |r| UVec2::new(r.start, r.end))
        };
        let subpixel_bits = self.gpu().capabilities.limits.sub_pixel_precision_bits;
        Frame {
            now: sight.viewpoint(),
            history: if self.is_seeded() { sight.viewpoint() } else { last.viewpoint() },
            lists: lists.places,
            pyramid: targets.pyramid.levels,
            light: light(&self.scene.lighting),
            cascades: std::array::from_fn(|nth| {
                self.cascades.get(nth).copied().unwrap_or(Zeroable::zeroed())
            }),
            clip_from_last_clip: (sight.clip_from(camera.eye)
                * last.clip_from(camera.eye).inverse())
            .as_mat4(),
            relative_from_pixel: Mat4::from_mat3(world_from_view)
                * clip_from_view.as_dmat4().inverse().as_mat4()
                * Mat4::from_scale(half_size.recip().extend(1.0)),
            sky_rays: sky_rays(camera.projection, half_size, world_from_view),
            forward: -world_from_view.z_axis,
            near: camera.projection.near,
            size: targets.size(),
            half_size,
            batch_instances: in_batch(|batch| &batch.instances),
            batch_clusters: in_batch(|batch| &batch.clusters),
            depth_range: camera.depth_range(&self.scene.bounds),
            flags: self.flags(part, sight),
            pyramid_levels: targets.pyramid.level_count,
            lod_slope: if is_orthographic { 0.0 } else { error_at_unit_w },
            lod_constant: if is_orthographic { error_at_unit_w } else { 0.0 },
            corner_cosine: focal_px / corner_px.extend(focal_px).length(),
            focal_px,
            instance_group_count: contents.instance_groups,
            index_capacity_triangles: lists.capacities.indexed_triangles,
            draws_per_class: lists.draws_per_class,
            snap_slack: 1 << layout::SNAP_BITS.saturating_sub(subpixel_bits),
            groups_per_query: contents.groups_per_query(),
            first_queried_group: contents.first_queried_group,
            most_occluders: self.settings.reproject_occluders,
            first_seed_texel: targets.pyramid.first_seed_texel,
            cascade_count: self.cascades.len() as u32,
            shadow_size_px: targets.desc.shadow_size_px,
            sort_capacity: lists.sort_capacity,
            tint: self.settings.show.tint().unwrap_or(layout::TINT_NONE),
        }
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
