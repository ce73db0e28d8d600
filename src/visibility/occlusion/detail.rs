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

/// Errors in the mesh's units, either side of what the GPU accepts.
#[derive(Clone, Copy)]
struct Accepted {
    surely: f64,
    perhaps: f64,
}

impl Accepted {
    /// At the nearest point of `sphere`, and anywhere in it.
    #[inline(always)]
    fn of(view: &View, placed: &Placed, sphere: Vec4) -> [Self; 2] {
        let center = placed.relative_from_mesh.transform_point3(sphere.xyz().as_dvec3());
        let (length, radius) = (center.length(), f64::from(sphere.w) * placed.stretch);
        let distance = center.dot(view.forward).max(length * f64::from(view.corner_cosine));
        let doubt = f64::from(placed.error) + DOUBT * (length + radius);
        let error_at_unit_distance = f64::from(view.lod_error_px / view.focal_px) / placed.stretch;
        let at = |distance: f64| {
            let scale = if view.is_orthographic { 1.0 } else { distance.max(view.near.into()) };
            (error_at_unit_distance * scale).min(MOST_ACCEPTED)
        };
        let surely = at(distance - radius - doubt) * (1.0 - DOUBT);
        let up_to = |end: f64| Self { surely, perhaps: at(end + doubt) * (1.0 + DOUBT) };
        [up_to(distance - radius), up_to(distance + radius)]
    }

    /// `None` if it could go either way.
    fn includes(self, error: f32) -> Option<bool> {
        let is_included = f64::from(error) <= self.surely;
        (is_included || f64::from(error) > self.perhaps).then_some(is_included)
    }
}

/// A part in doubt is left out, which only makes a hole in the occluder.
pub(super) fn surely_drawn<'a>(view: &View, placed: &Placed<'a>) -> impl Iterator<Item = &'a Part> {
    let [_, anywhere] = Accepted::of(view, placed, placed.mesh.lod_sphere);
    placed.mesh.parts.iter().filter(move |part| {
        let steps = [(part.made_by, true), (part.replaced_by, false)];
        let steps = || steps.iter().filter_map(|&(step, is_taken)| Some((step?, is_taken)));
        // The errors alone rule out most levels.
        steps().all(|(step, is_taken)| anywhere.includes(step.error) != Some(!is_taken))
            && steps().all(|(step, is_taken)| {
                let closely = || Accepted::of(view, placed, step.sphere)[0].includes(step.error);
                anywhere.includes(step.error).or_else(closely) == Some(is_taken)
            })
    })
}
