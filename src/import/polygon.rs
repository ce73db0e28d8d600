//! Cuts polygons into triangles.

use earcut::Earcut;
use glam::{DVec3, Vec3};

use super::{Result, require};

/// Ear clipping takes quadratic time at worst.
const MOST_CONCAVE_CORNERS: usize = 1 << 16;

/// Gives `emit` the corners of `count - 2` triangles that cover the polygon and turn its way.
/// It may be concave, and have holes that a bridge joins to its outline.
pub fn triangulate(
    count: usize,
    position: impl Fn(usize) -> Vec3,
    mut emit: impl FnMut([usize; 3]),
) -> Result<()> {
    let fan = (2..count).map(|last| [0, last - 1, last]);
    let area = |corners: [usize; 3]| {
        let [a, b, c] = corners.map(|corner| position(corner).as_dvec3());
        (b - a).cross(c - a)
    };
    let normal = if count > 3 { fan.clone().map(area).sum() } else { DVec3::NAN };
    let is_backwards = |corners| area(corners).dot(normal) < 0.0;
    if !normal.is_finite() || !fan.clone().any(is_backwards) {
        fan.for_each(emit);
        return Ok(());
    }
    require!(
        count <= MOST_CONCAVE_CORNERS,
        "a concave polygon has {count} corners, and the limit is {MOST_CONCAVE_CORNERS}"
    );
    // Dropping an axis rounds nothing, so the two sides of a bridge stay on one line.
    let facing = normal.abs().max_position();
    let flattened = |corner| [1, 2].map(|step| f64::from(position(corner)[(facing + step) % 3]));
    let mut ears = Vec::<usize>::new();
    Earcut::new().earcut((0..count).map(flattened), &[], &mut ears);
    // Corners that add no area get no ear, but still count.
    ears.resize(3 * (count - 2), 0);
    for &[a, b, c] in ears.as_chunks().0 {
        emit(if is_backwards([a, b, c]) { [a, c, b] } else { [a, b, c] });
    }
    Ok(())
}

/// The corners of a strip's `nth` triangle, turning as its first does.
pub fn in_strip(nth: usize) -> [usize; 3] {
    [nth, nth + 1 + nth % 2, nth + 2 - nth % 2]
}
