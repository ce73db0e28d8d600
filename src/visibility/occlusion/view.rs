//! From the world to the buffer's cells, and how far the GPU's arithmetic may stray from that.

use glam::{DAffine3, DMat3, DVec3, UVec2, Vec2, Vec3A, Vec3Swizzles};

use crate::error::{Result, ensure};
use crate::math::{Aabb, Camera, Lens, drawn_error_px};

/// Twice the coarsest grid that Vulkan lets a device snap vertices to.
const SNAP_MARGIN_PX: f32 = 1.0 / 8.0;
/// Of the largest coordinate on a point's way to the picture: sixteen single-precision roundings.
pub(super) const ROUNDING: f32 = 8.0 * f32::EPSILON;
/// Of a distance, or of an orthographic view's depth range: far more than interpolating depth loses.
const DEPTH_SLACK: f32 = 1.0 / (1 << 15) as f32;
/// The largest picture that the renderer draws.
const MOST_PIXELS_A_SIDE: u32 = 1 << 14;

/// A camera in front of a grid of cells.
///
/// Grid space is affine: Z is the distance along the view axis, and X and Y are in cells from the
/// picture's top left, times that distance if the lens is perspective. Nearness is what is linear
/// across a plane's picture and grows towards the eye: one over the distance, or its negative.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct View {
    pub eye: DVec3,
    pub grid_from_relative: DAffine3,
    pub forward: DVec3,
    pub is_orthographic: bool,
    pub near: f32,
    pub cells: UVec2,
    pub cell_px: UVec2,
    /// How many cells snapping can move a vertex.
    pub snap_margin: Vec2,
    /// The pixels that one unit spans, at a distance of 1 if that matters.
    pub focal_px: f32,
    /// Of the widest angle between the view axis and a ray of the picture.
    pub corner_cosine: f32,
    pub lod_error_px: f32,
    /// Distances that differ by less than this may come out in either order in an orthographic view.
    linear_slack: f32,
}

impl View {
    pub fn new(
        camera: &Camera,
        size: UVec2,
        lod_error_px: f32,
        world: &Aabb,
        most_cells: UVec2,
    ) -> Result<Self> {
        camera.validate()?;
        ensure!(
            size.min_element() > 0 && size.max_element() <= MOST_PIXELS_A_SIDE,
            "a picture's sides must be from 1 to {MOST_PIXELS_A_SIDE} pixels, not {size}"
        );
        ensure!(
            lod_error_px.is_finite() && lod_error_px >= 0.0,
            "the LOD error must be finite and not negative, not {lod_error_px}"
        );
        let cell_px = (size - 1) / most_cells.max(UVec2::ONE) + 1;
        let is_orthographic = matches!(camera.projection.lens, Lens::Orthographic { .. });
        let (half_size, shift_px) = (size.as_vec2() * 0.5, camera.projection.shift_px);
        let clip_from_view = camera.clip_from_view(size, world);
        let focal_px = -clip_from_view.y_axis.y * half_size.y;

        let scale = f64::from(focal_px) / cell_px.as_dvec2();
        let center = ((half_size + shift_px).as_dvec2() / cell_px.as_dvec2()).extend(0.0);
        let (lean, translation) =
            if is_orthographic { (DVec3::ZERO, center) } else { (center, DVec3::ZERO) };
        let lens = DMat3::from_cols(DVec3::X * scale.x, DVec3::NEG_Y * scale.y, -lean - DVec3::Z);
        let rotation = DMat3::from_quat(camera.orientation.as_dquat().normalize().inverse());
        let depth_range = 1.0 / clip_from_view.z_axis.z;
        Ok(Self {
            eye: camera.eye,
            grid_from_relative: DAffine3::from_mat3_translation(lens * rotation, translation),
            forward: camera.forward(),
            is_orthographic,
            near: camera.projection.near,
            cells: (size - 1) / cell_px + 1,
            cell_px,
            snap_margin: SNAP_MARGIN_PX / cell_px.as_vec2(),
            focal_px,
            corner_cosine: focal_px / (half_size + shift_px.abs()).extend(focal_px).length(),
            lod_error_px: drawn_error_px(lod_error_px, size),
            linear_slack: if is_orthographic { DEPTH_SLACK * depth_range } else { 0.0 },
        })
    }

    /// A point of grid space beyond the near plane, in cells. Z means nothing.
    #[inline(always)]
    pub fn project(&self, point: Vec3A) -> Vec3A {
        if self.is_orthographic { point } else { point / point.zzz() }
    }

    pub fn nearness(&self, distance: f32) -> f32 {
        if self.is_orthographic { -distance } else { 1.0 / distance }
    }

    pub fn distance(&self, nearness: f32) -> f32 {
        // Both mappings are their own inverses.
        self.nearness(nearness)
    }

    /// A distance whose depth on the GPU is surely farther than that of `distance`.
    pub fn surely_beyond(&self, distance: f32) -> f32 {
        distance + distance.abs() * DEPTH_SLACK + self.linear_slack
    }

    /// The factor and the term that take a nearness to one that is surely farther on the GPU.
    pub fn nearness_slack(&self) -> (f32, f32) {
        if self.is_orthographic { (1.0, -self.linear_slack) } else { (1.0 - DEPTH_SLACK, 0.0) }
    }

    /// How many cells a point in the picture can move, if it is `distance` or more away, off by
    /// `error`, and snapped.
    pub fn margin(&self, error: f32, distance: f32) -> Vec2 {
        let divisor = if self.is_orthographic { 1.0 } else { distance * self.corner_cosine };
        self.snap_margin * (1.0 + error * self.focal_px / (divisor * SNAP_MARGIN_PX))
    }
}
