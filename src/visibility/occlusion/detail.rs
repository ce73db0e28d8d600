//! Finds the parts of a mesh that the GPU is sure to draw, by the rule in `lod.glsl`.
//!
//! A level's error is only an estimate, so no margin around one level is sure to lie inside
//! another. Using the GPU's own triangles needs no margin.

use glam::{Vec4, Vec4Swizzles};

use super::mesh::Part;
use super::placed::Placed;
use super::view::View;

/// Of an accepted error: far more than the shader's rounding.
const DOUBT: f64 = 1.0 / (1 << 16) as f64;
/// The shader accepts no more than this, so the coarsest level is never given up.
const MOST_ACCEPTED: f64 = 1e37;

/// One step from a level of detail to the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Simplification {
    pub sphere: Vec4,
    pub error: f32,
}

impl Simplification {
    /// Whether the GPU takes this step, unless rounding could tip it either way.
    fn is_taken(&self, view: &View, placed: &Placed) -> Option<bool> {
        let center = placed.relative_from_mesh.transform_point3(self.sphere.xyz().as_dvec3());
        let radius = f64::from(self.sphere.w) * placed.stretch;
        let (length, error_at_unit_distance) =
            (center.length(), f64::from(view.lod_error_px / view.focal_px) / placed.stretch);
        let distance = center.dot(view.forward).max(length * f64::from(view.corner_cosine));
        let accepted = |side: f64| {
            let doubt = side * (f64::from(placed.error) + DOUBT * (length + radius));
            let nearest = (distance - radius + doubt).max(view.near.into());
            let scale = if view.is_orthographic { 1.0 } else { nearest };
            (error_at_unit_distance * scale).min(MOST_ACCEPTED) * (1.0 + side * DOUBT)
        };
        let [surely, perhaps] = [-1.0, 1.0].map(|side| f64::from(self.error) <= accepted(side));
        (surely == perhaps).then_some(surely)
    }
}

impl Part {
    /// A part in doubt is left out, which only makes a hole in the occluder.
    pub fn is_surely_drawn(&self, view: &View, placed: &Placed) -> bool {
        self.replaced_by.is_none_or(|step| step.is_taken(view, placed) == Some(false))
            && self.made_by.is_none_or(|step| step.is_taken(view, placed) == Some(true))
    }
}
