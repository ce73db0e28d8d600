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
const STEEPEST_SLOPE: f64 = 0.75;
/// Slopes are sought among this many of the lowest surfaces, which bounds the time.
const MOST_LAYERS: usize = 16;

/// The heights between one floor or ceiling and the next. Either may be infinite.
pub(super) struct Storey {
    pub bottom: f64,
    pub top: f64,
    /// Whether there is something to stand on in this very column.
    pub has_floor: bool,
}

#[derive(Clone, Copy)]
struct Crossing {
    instance: usize,
    height: f64,
}

/// What each probe of a square meets, lowest first.
type Probes = [Vec<Crossing>; PROBES];

fn probe(occluders: &Occluders, middle: DVec2, width: f64) -> Probes {
    std::array::from_fn(|nth| {
        let step = UVec2::new(nth as u32 % PROBES_A_SIDE, nth as u32 / PROBES_A_SIDE).as_dvec2();
        let at = (middle + (step / f64::from(PROBES_A_SIDE - 1) - 0.5) * width).as_vec2();
        let mut met = Vec::new();
        occluders.heights_at(at.x, at.y, |instance, height| {
            met.push(Crossing { instance, height: height.into() });
        });
        met.sort_by(|a, b| a.height.total_cmp(&b.height));
        // A probe through an edge meets both of its triangles.
        met.dedup_by(|a, b| a.instance == b.instance && a.height - b.height <= width * FLATNESS);
        met
    })
}

/// The range of the lowest of `heights`, if at least `least` of them form one slope.
fn slope(heights: impl Iterator<Item = f64> + Clone, least: usize, width: f64) -> Option<[f64; 2]> {
    let lowest = heights.clone().reduce(f64::min)?;
    let near = heights.filter(|height| height - lowest <= width * STEEPEST_SLOPE);
    (near.clone().count() >= least).then(|| [lowest, near.fold(lowest, f64::max)])
}

/// The ranges of the lowest surface, and of each layer of an instance that spans the column.
fn slopes(probes: &Probes, width: f64) -> Vec<[f64; 2]> {
    let lowest = probes.iter().filter_map(|met| Some(met.first()?.height));
    let layer = |(nth, crossing): (usize, &Crossing)| {
        let is_same = |other: &&Crossing| other.instance == crossing.instance;
        let below = probes[0][..nth].iter().filter(is_same).count();
        let height = |met: &Vec<_>| Some(met.iter().filter(is_same).nth(below)?.height);
        slope(probes.iter().map_while(height), PROBES, width)
    };
    let layers = probes[0].iter().take(MOST_LAYERS).enumerate().filter_map(layer);
    layers.chain(slope(lowest, PROBES.div_ceil(2), width)).collect()
}

/// The ranges of the level surfaces that many probes meet.
fn levels(probes: Probes, tolerance: f64) -> Vec<[f64; 2]> {
    let distinct = |mut met: Vec<Crossing>| {
        met.dedup_by(|above, below| above.height - below.height <= tolerance);
        met.into_iter().map(|crossing| crossing.height)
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
    barriers.extend(slopes(&own, width));
    barriers.sort_by(|a, b| a[0].total_cmp(&b[0]));
    let (mut storeys, mut floor) = (Vec::new(), f64::NEG_INFINITY);
    for [low, high] in barriers.into_iter().chain([[f64::INFINITY; 2]]) {
        let (bottom, top) = (floor + tolerance, low - tolerance);
        if bottom < top {
            let has_floor = own.iter().flatten().any(|met| (met.height - floor).abs() <= tolerance);
            storeys.push(Storey { bottom, top, has_floor });
        }
        floor = floor.max(high);
    }
    storeys
}
