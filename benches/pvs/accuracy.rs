//! Measures a PVS against the truth, from viewpoints of its own choosing.

use cullet::glam::DVec3;
use cullet::math::{Aabb, Camera, Frustum, Lens, Projection};
use cullet::visibility::{Bvh, Player, Pvs};
use fastrand::Rng;
use rayon::prelude::*;

use super::truth::{SIZE, Truth};

const EYE_HEIGHT: f64 = 1.7;

pub fn camera(eye: DVec3, target: DVec3) -> Camera {
    let lens = Lens::Perspective { fov_y_radians: 60_f32.to_radians() };
    Camera::look_at(eye, target, Projection::new(lens, 0.1))
}

fn point_in(bounds: &Aabb, random: &mut Rng) -> DVec3 {
    bounds.min + (bounds.max - bounds.min) * DVec3::new(random.f64(), random.f64(), random.f64())
}

/// Points anywhere in the cells, inside walls too.
pub fn anywhere(pvs: &Pvs, count: usize) -> Vec<DVec3> {
    let (cells, mut random) = (pvs.cells().collect::<Vec<_>>(), Rng::with_seed(3));
    (0..count).map(|_| point_in(&cells[random.usize(..cells.len())].1, &mut random)).collect()
}

/// The eyes of people who stand in the open on the lowest floor, whether a cell holds them or not.
pub fn standing(pvs: &Pvs, truth: &Truth, count: usize) -> Vec<DVec3> {
    if pvs.cell_count() == 0 {
        return Vec::new();
    }
    let mut area = pvs.cells().map(|(_, bounds)| bounds).fold(Aabb::EMPTY, Aabb::union);
    (area.min.y, area.max.y) = (area.min.y + EYE_HEIGHT, area.min.y + EYE_HEIGHT + 0.3);
    let mut random = Rng::with_seed(4);
    let is_standing = |eye: &DVec3| {
        let first = |step, end| truth.first(*eye, step, 0.0..end, |_| true);
        first(DVec3::NEG_Y, 2.0 * EYE_HEIGHT).is_some()
            && first(DVec3::Y, f64::INFINITY).is_none_or(|hit| hit.is_front)
    };
    (0..count * 100).map(|_| point_in(&area, &mut random)).filter(is_standing).take(count).collect()
}

/// A camera at each eye, facing any way and up to 20 degrees up or down.
pub fn looking_around(eyes: &[DVec3]) -> Vec<Camera> {
    let mut random = Rng::with_seed(5);
    let look = |&eye: &DVec3| {
        let (x, z) = (random.f64() * std::f64::consts::TAU).sin_cos();
        camera(eye, eye + DVec3::new(x, (random.f64() - 0.5) * 0.73, z))
    };
    eyes.iter().map(look).collect()
}

/// Shares, from 0 to 1.
#[derive(Debug)]
pub struct Views {
    /// Of the cameras, those in a cell.
    pub covered: f64,
    /// Of all pixels, those that show a culled instance.
    pub wrong: f64,
    /// The same, in the worst view.
    pub worst: f64,
    /// Of the instances in the frusta that no ray met, those that are culled.
    pub removed: f64,
}

pub fn measure_views(pvs: &Pvs, truth: &Truth, cameras: &[Camera], rays: usize) -> Views {
    let bvh = Bvh::new(&truth.boxes).expect("the boxes are finite");
    let view = |(nth, camera): (usize, &Camera)| {
        let (cell, mut random) = (pvs.cell(camera, SIZE), Rng::with_seed(nth as u64));
        let is_culled = |instance: usize| cell.is_some_and(|cell| !pvs.contains(cell, instance));
        let mut seen = vec![false; truth.boxes.len()];
        let mut is_wrong = || {
            let shown = truth.pixel(camera, &mut random).inspect(|&instance| seen[instance] = true);
            shown.filter(|&instance| is_culled(instance)).count() > 0
        };
        let wrong = (0..rays).filter(|_| is_wrong()).count();
        let in_frustum = bvh.cull(&Frustum::new(camera, SIZE));
        let hidden = || in_frustum.iter().map(|id| id as usize).filter(|&instance| !seen[instance]);
        let removed = hidden().filter(|&instance| is_culled(instance)).count();
        [usize::from(cell.is_some()), wrong, hidden().count(), removed].map(|count| count as f64)
    };
    let views: Vec<_> = cameras.par_iter().enumerate().map(view).collect();
    let [covered, wrong, hidden, removed] =
        [0, 1, 2, 3].map(|column| views.iter().map(|view| view[column]).sum::<f64>());
    Views {
        covered: covered / cameras.len() as f64,
        wrong: wrong / (cameras.len() * rays) as f64,
        worst: views.iter().map(|view| view[1]).fold(0.0, f64::max) / rays as f64,
        removed: removed / hidden,
    }
}

/// Counts of pairs of players.
#[derive(Debug)]
pub struct Pairs {
    /// With a line of sight, as they stand or after a random step each.
    pub in_sight: usize,
    /// Those of them for which the query says no.
    pub wrongly_denied: usize,
    /// With no line of sight as they stand.
    pub hidden: usize,
    /// Those of them for which the query says no.
    pub denied: usize,
}

/// Pairs each eye with the `partners` after it.
pub fn measure_pairs(pvs: &Pvs, truth: &Truth, eyes: &[DVec3], partners: usize) -> Pairs {
    let Player { radius, height, travel, climb } = Player::default();
    let step = DVec3::new(travel, climb, travel);
    let step = Aabb { min: -step, max: step };
    let body = Aabb { min: DVec3::new(-radius, -height, -radius), max: DVec3::splat(radius) };
    let pair = |nth: usize| {
        let first = nth / partners;
        let (one, other) = (eyes[first], eyes[(first + 1 + nth % partners) % eyes.len()]);
        let mut random = Rng::with_seed(nth as u64);
        let mut offset = |within: &Aabb| point_in(within, &mut random);
        let ways = [(one, other), (other, one)];
        let still = truth.is_clear(one, other)
            || ways.iter().any(|&(eye, seen)| truth.is_clear(eye, seen + offset(&body)));
        let moved = ways.iter().any(|&(eye, seen)| {
            truth.is_clear(eye + offset(&step), seen + offset(&step) + offset(&body))
        });
        let (in_sight, is_denied) = (still || moved, !pvs.might_see(one, other));
        [in_sight, in_sight && is_denied, !still, !still && is_denied].map(usize::from)
    };
    let add = |a: [usize; 4], b: [usize; 4]| std::array::from_fn(|nth| a[nth] + b[nth]);
    let [in_sight, wrongly_denied, hidden, denied] =
        (0..eyes.len() * partners).into_par_iter().map(pair).reduce(|| [0; 4], add);
    Pairs { in_sight, wrongly_denied, hidden, denied }
}
