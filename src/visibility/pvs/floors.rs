//! Finds the ground, floors and ceilings of a column.
//!
//! From under the ground, inside a slab or just over a roof, sight runs level through a whole
//! scene, so a cell that crossed one would cull little. A wrong guess here costs culling only.

use glam::{DVec2, UVec2};

use super::occluders::Occluders;

/// Vertical rays along each side of a probed square.
const PROBES_A_SIDE: u32 = 5;
const PROBES: usize = (PROBES_A_SIDE * PROBES_A_SIDE) as usize;
/// A floor is sought in a square this many columns wide, of which furniture covers little.
const SURROUNDINGS: f64 = 3.0;
/// The probes of that square that must meet a floor.
const LEAST_PROBES: usize = PROBES / 3;
/// How flat a floor is, and how far cells keep from it, as a share of the column's width.
const FLATNESS: f64 = 0.002;
/// The most that the ground rises across a column, as a share of its width.
const STEEPEST_GROUND: f64 = 0.75;

/// The heights between one floor or ceiling and the next. Either may be infinite.
pub(super) struct Storey {
    pub bottom: f64,
    pub top: f64,
    /// Whether there is something to stand on in this very column.
    pub has_floor: bool,
}

/// The heights that each probe of a square meets, lowest first.
fn probe(occluders: &Occluders, middle: DVec2, width: f64) -> [Vec<f64>; PROBES] {
    std::array::from_fn(|nth| {
        let step = UVec2::new(nth as u32 % PROBES_A_SIDE, nth as u32 / PROBES_A_SIDE).as_dvec2();
        let at = (middle + (step / f64::from(PROBES_A_SIDE - 1) - 0.5) * width).as_vec2();
        let mut heights = Vec::new();
        occluders.heights_at(at.x, at.y, |height| heights.push(f64::from(height)));
        heights.sort_by(f64::total_cmp);
        heights
    })
}

/// The range of the lowest surface, if it spans the column. It alone may slope.
fn ground(probes: &[Vec<f64>], width: f64) -> Option<[f64; 2]> {
    let firsts = probes.iter().filter_map(|heights| heights.first().copied());
    let lowest = firsts.clone().reduce(f64::min)?;
    let near = firsts.filter(|height| height - lowest <= width * STEEPEST_GROUND);
    (near.clone().count() > PROBES / 2).then(|| [lowest, near.fold(lowest, f64::max)])
}

/// The ranges of the level surfaces that many probes meet.
fn levels(probes: [Vec<f64>; PROBES], tolerance: f64) -> Vec<[f64; 2]> {
    let distinct = |mut heights: Vec<f64>| {
        heights.dedup_by(|above, below| *above - *below <= tolerance);
        heights
    };
    let mut heights: Vec<_> = probes.into_iter().flat_map(distinct).collect();
    heights.sort_by(f64::total_cmp);
    let ranges = heights.windows(LEAST_PROBES).map(|run| [run[0], run[LEAST_PROBES - 1]]);
    ranges.filter(|[low, high]| high - low <= tolerance).collect()
}

/// The storeys of the column that is `width` wide around `middle`, from the bottom up.
pub(super) fn storeys(occluders: &Occluders, middle: DVec2, width: f64) -> Vec<Storey> {
    let (own, tolerance) = (probe(occluders, middle, width), width * FLATNESS);
    let mut barriers = levels(probe(occluders, middle, width * SURROUNDINGS), tolerance);
    barriers.extend(ground(&own, width));
    barriers.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (mut storeys, mut floor) = (Vec::new(), f64::NEG_INFINITY);
    for [low, high] in barriers.into_iter().chain([[f64::INFINITY; 2]]) {
        let (bottom, top) = (floor + tolerance, low - tolerance);
        if bottom < top {
            let has_floor = own.iter().flatten().any(|height| (height - floor).abs() <= tolerance);
            storeys.push(Storey { bottom, top, has_floor });
        }
        floor = floor.max(high);
    }
    storeys
}
