//! Looks for the longest ray out of a cell in each bin of directions.
//!
//! Long rays are rare but have long neighbours, so each bin varies its own best ray and those of
//! the bins beside it, as PatchMatch does for pixels. A bin rests after a run of tries that gain
//! nothing: a short run where depth is smooth, a long one at an outline or an opening.

mod seams;

use fastrand::Rng;
use glam::{USizeVec2, Vec2, Vec3A, Vec3Swizzles};

use super::LocalBox;
use super::face::Face;
use super::occluders::Occluders;
use super::reach::Reach;

/// The fruitless tries after which a bin rests, at a quality of 1.
const SMOOTH_TRIES: f32 = 1.0;
const ROUGH_TRIES: f32 = 4.0;
/// Multiplies those at the horizon, where the farthest things and the other players are.
const HORIZON_EFFORT: f32 = 2.0;
/// No bin has more than this many times its longest run of tries, which bounds the time.
const MOST_RUNS: f32 = 4.0;
/// Depths that differ by this share of the distance from the cell's back make an outline.
const ROUGH_STEP: f32 = 0.4;
/// A gain of this share wakes a bin and its neighbours.
const WAKING_STEP: f32 = 0.2;
/// Keeps slopes inside their bins, and so away from zero.
const SLOPE_INSET: f32 = 1e-5;

/// Measures the reach from `cell`. The same `seed` gives the same result.
pub(super) fn survey(occluders: &Occluders, cell: LocalBox, quality: f32, seed: u64) -> Reach {
    let (random, heights) = (&mut Rng::with_seed(seed), &mut [cell.min.y, cell.max.y]);
    let depths = Face::ALL.map(|face| {
        let best = Vec::with_capacity(face.bins().element_product());
        Search { occluders, face, cell: face.view(&cell), quality, random, heights, best }.run()
    });
    Reach::new(cell, depths, *heights)
}

/// A ray, in the face's space.
#[derive(Clone, Copy)]
struct Sight {
    start: Vec3A,
    slope: Vec2,
    /// The Z at which it ends.
    depth: f32,
    /// What ends it.
    instance: Option<usize>,
}

impl Sight {
    fn at(&self, depth: f32) -> Vec3A {
        self.start + Vec3A::from(self.slope.extend(1.0)) * (depth - self.start.z)
    }
}

struct Search<'a> {
    occluders: &'a Occluders,
    face: Face,
    /// In the face's space.
    cell: LocalBox,
    quality: f32,
    random: &'a mut Rng,
    /// The least and greatest Y that any of the cell's rays has reached.
    heights: &'a mut [f32; 2],
    /// For each bin.
    best: Vec<Sight>,
}

impl Search<'_> {
    fn run(mut self) -> Vec<f32> {
        let count = self.face.bins().element_product();
        for bin in 0..count {
            let first = self.explore(bin);
            self.best.push(first);
        }
        self.search_seams();
        let (mut failures, mut is_awake) = (vec![0; count], vec![true; count]);
        let mut awake: Vec<_> = (0..count).collect();
        for _ in 0..(MOST_RUNS * ROUGH_TRIES * HORIZON_EFFORT * self.quality) as u32 {
            // Going each way in turn lets a find spread across the face in a pass or two.
            for bin in std::mem::take(&mut awake).into_iter().rev() {
                if failures[bin] >= self.tries(bin) {
                    is_awake[bin] = false;
                    continue;
                }
                awake.push(bin);
                let (sight, before) = (self.attempt(bin, failures[bin]), self.best[bin].depth);
                failures[bin] += 1;
                if sight.depth > before {
                    self.best[bin] = sight;
                }
                if self.exceeds(sight.depth, before, WAKING_STEP) {
                    for woken in self.neighbours(bin).into_iter().chain([bin]) {
                        failures[woken] = 0;
                        if !std::mem::replace(&mut is_awake[woken], true) {
                            awake.push(woken);
                        }
                    }
                }
            }
        }
        self.best.iter().map(|sight| sight.depth).collect()
    }

    fn column_and_row(&self, bin: usize) -> USizeVec2 {
        let columns = self.face.bins().x;
        USizeVec2::new(bin % columns, bin / columns)
    }

    /// At the face's rim, a bin stands in for the neighbours that it lacks.
    fn neighbours(&self, bin: usize) -> [usize; 4] {
        let (at, bins) = (self.column_and_row(bin), self.face.bins());
        [
            bin - usize::from(at.x > 0),
            bin + usize::from(at.x + 1 < bins.x),
            bin - bins.x * usize::from(at.y > 0),
            bin + bins.x * usize::from(at.y + 1 < bins.y),
        ]
    }

    /// The middle of a bin's slopes, and their range.
    fn slopes(&self, bin: usize) -> (Vec2, Vec2) {
        let [least, most] = [0, 1].map(|step| self.face.slope_at(self.column_and_row(bin) + step));
        (least.midpoint(most), most - least)
    }

    fn exceeds(&self, depth: f32, other: f32, share: f32) -> bool {
        depth - other > (other - self.cell.min.z) * share
    }

    /// Whether an outline lies between them.
    fn differ(&self, a: &Sight, b: &Sight) -> bool {
        self.exceeds(a.depth.max(b.depth), a.depth.min(b.depth), ROUGH_STEP)
    }

    /// The run of fruitless tries that `bin` deserves.
    fn tries(&self, bin: usize) -> u32 {
        if self.best[bin].depth == f32::INFINITY {
            return 0;
        }
        let differs = |other: usize| self.differ(&self.best[bin], &self.best[other]);
        let tries =
            if self.neighbours(bin).into_iter().any(differs) { ROUGH_TRIES } else { SMOOTH_TRIES };
        let (middle, range) = self.slopes(bin);
        let is_level = self.face.is_upright() && middle.y.abs() < range.y;
        (tries * self.quality * if is_level { HORIZON_EFFORT } else { 1.0 }).ceil() as u32
    }

    fn attempt(&mut self, bin: usize, nth: u32) -> Sight {
        let (own, beside) = (self.best[bin], self.neighbours(bin).map(|other| self.best[other]));
        let deeper = |a: Sight, b: Sight| if b.depth > a.depth { b } else { a };
        let leader = match nth % 4 {
            0 => beside.into_iter().fold(own, deeper),
            1 => return self.explore(bin),
            2 => own,
            _ => beside[self.random.usize(..beside.len())],
        };
        if leader.depth > own.depth { self.follow(bin, leader) } else { self.vary(bin, own) }
    }

    /// From -1 to 1 on each axis.
    fn noise(&mut self) -> Vec3A {
        Vec3A::new(self.random.f32(), self.random.f32(), self.random.f32()) * 2.0 - 1.0
    }

    /// A ray from anywhere.
    fn explore(&mut self, bin: usize) -> Sight {
        // What overshoots lands on the cell's edges and the bin's, where the extremes mostly are.
        const OVERSHOOT: f32 = 0.6;
        let point = self.cell.center() + self.cell.diagonal() * self.noise() * OVERSHOOT;
        let (middle, range) = self.slopes(bin);
        let slope = middle + self.noise().xy() * range * OVERSHOOT;
        self.cast(bin, point.clamp(self.cell.min, self.cell.max), slope)
    }

    /// A ray near `sight`, by a large step or a small one.
    fn vary(&mut self, bin: usize, sight: Sight) -> Sight {
        let [shift, turn] = [(); 2].map(|()| self.noise() * self.random.f32().powi(2));
        let point = sight.start + shift * self.cell.diagonal() * 0.5;
        self.cast(bin, point, sight.slope + turn.xy() * self.slopes(bin).1)
    }

    /// A ray from where a deeper one began or, if that is blocked, through the opening it found.
    fn follow(&mut self, bin: usize, leader: Sight) -> Sight {
        let slope = leader.slope + self.noise().xy() * self.slopes(bin).1 * 2.0;
        let beside = self.cast(bin, leader.start, slope);
        if !self.exceeds(leader.depth, beside.depth, ROUGH_STEP) {
            return beside;
        }
        let through = self.cast(bin, leader.at(beside.depth), slope);
        if through.depth > beside.depth { through } else { beside }
    }

    /// Casts along the line through `point`, kept to the cell and to `bin`. It starts where the
    /// line leaves the cell, since no viewpoint on it sees farther than that one.
    fn cast(&mut self, bin: usize, point: Vec3A, slope: Vec2) -> Sight {
        let (middle, range) = self.slopes(bin);
        let half = range * 0.5 - SLOPE_INSET;
        let slope = slope.clamp(middle - half, middle + half);
        let direction = Vec3A::from(slope.extend(1.0));
        let [a, b] = [self.cell.min, self.cell.max].map(|corner| (corner - point) / direction);
        let (entries, exits) = (a.min(b), a.max(b));
        // A line that passes beside the cell is moved only along the axis on which it misses, so
        // it stays in a slit that runs along that axis.
        let misses = exits.cmplt(entries.zzz()) | entries.cmpgt(exits.zzz());
        let exit = Vec3A::select(misses, exits.zzz(), exits).min_element();
        let start = (point + direction * exit).clamp(self.cell.min, self.cell.max);
        let [from, step] = [start, direction].map(|vector| self.face.to_local(vector));
        let (length, instance) = self.occluders.first_hit(from, step);
        let height = from.y + step.y * length;
        *self.heights = [self.heights[0].min(height), self.heights[1].max(height)];
        Sight { start, slope, depth: start.z + length, instance }
    }
}
