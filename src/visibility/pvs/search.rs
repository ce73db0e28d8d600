//! Looks for the longest ray out of a cell in each bin of directions.
//!
//! Long rays are rare but have long neighbours, so each bin varies its own best ray and those of
//! the bins beside it, as PatchMatch does for pixels. A bin rests after a run of tries that gain
//! nothing: a short run where depth is smooth, a long one at an outline or an opening.

use fastrand::Rng;
use glam::{USizeVec2, Vec2, Vec3A, Vec3Swizzles};

use super::LocalBox;
use super::occluders::Occluders;
use super::reach::{BIN_SLOPE, Face, Reach, SIDE};

/// The fruitless tries after which a bin rests, at a quality of 1.
const SMOOTH_TRIES: f32 = 2.0;
const ROUGH_TRIES: f32 = 6.0;
/// Multiplies those at the horizon, where the farthest things and the other players are.
const HORIZON_EFFORT: f32 = 4.0;
/// No bin has more than this many times its longest run of tries, which bounds the time.
const MOST_RUNS: f32 = 4.0;
/// Depths that differ by this share of the distance from the cell's back make an outline.
const ROUGH_STEP: f32 = 0.25;
/// A gain of this share wakes a bin and its neighbours.
const WAKING_STEP: f32 = 0.1;
/// Keeps slopes inside their bins, and so away from zero.
const SLOPE_INSET: f32 = 1e-5;

/// Measures the reach from `cell`. The same `seed` gives the same result.
pub(super) fn survey(occluders: &Occluders, cell: LocalBox, quality: f32, seed: u64) -> Reach {
    let mut random = Rng::with_seed(seed);
    Reach::new(cell, |face| {
        let cell = face.view(&cell);
        let best = Vec::with_capacity(SIDE * SIDE);
        Search { occluders, face, cell, quality, random: random.fork(), best }.run()
    })
}

/// A ray, in the face's space.
#[derive(Clone, Copy)]
struct Sight {
    start: Vec3A,
    slope: Vec2,
    /// The Z at which it ends.
    depth: f32,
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
    random: Rng,
    /// For each bin.
    best: Vec<Sight>,
}

/// At the face's rim, a bin stands in for the neighbours that it lacks.
fn neighbours(bin: usize) -> [usize; 4] {
    let (x, y) = (bin % SIDE, bin / SIDE);
    [
        bin - usize::from(x > 0),
        bin + usize::from(x + 1 < SIDE),
        bin - SIDE * usize::from(y > 0),
        bin + SIDE * usize::from(y + 1 < SIDE),
    ]
}

fn middle_slope(bin: usize) -> Vec2 {
    (USizeVec2::new(bin % SIDE, bin / SIDE).as_vec2() + 0.5) * BIN_SLOPE - 1.0
}

impl Search<'_> {
    fn run(mut self) -> Vec<f32> {
        for bin in 0..SIDE * SIDE {
            let first = self.explore(bin);
            self.best.push(first);
        }
        let mut failures = [0; SIDE * SIDE];
        let mut awake: Vec<_> = (0..SIDE * SIDE).collect();
        let mut is_awake = [true; SIDE * SIDE];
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
                    for woken in neighbours(bin).into_iter().chain([bin]) {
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

    fn exceeds(&self, depth: f32, other: f32, share: f32) -> bool {
        depth - other > (other - self.cell.min.z) * share
    }

    /// The run of fruitless tries that `bin` deserves.
    fn tries(&self, bin: usize) -> u32 {
        let depth = self.best[bin].depth;
        if depth == f32::INFINITY {
            return 0;
        }
        let differs = |other: usize| {
            let other = self.best[other].depth;
            self.exceeds(depth.max(other), depth.min(other), ROUGH_STEP)
        };
        let tries =
            if neighbours(bin).into_iter().any(differs) { ROUGH_TRIES } else { SMOOTH_TRIES };
        let is_level = self.face.is_upright() && middle_slope(bin).y.abs() < BIN_SLOPE;
        (tries * self.quality * if is_level { HORIZON_EFFORT } else { 1.0 }).ceil() as u32
    }

    fn attempt(&mut self, bin: usize, nth: u32) -> Sight {
        let (own, beside) = (self.best[bin], neighbours(bin).map(|other| self.best[other]));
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
        let slope = middle_slope(bin) + self.noise().xy() * BIN_SLOPE * OVERSHOOT;
        self.cast(bin, point.clamp(self.cell.min, self.cell.max), slope)
    }

    /// A ray near `sight`, by a large step or a small one.
    fn vary(&mut self, bin: usize, sight: Sight) -> Sight {
        let [shift, turn] = [(); 2].map(|()| self.noise() * self.random.f32().powi(2));
        let point = sight.start + shift * self.cell.diagonal() * 0.5;
        self.cast(bin, point, sight.slope + turn.xy() * BIN_SLOPE)
    }

    /// A ray from where a deeper one began or, if that is blocked, through the opening it found.
    fn follow(&mut self, bin: usize, leader: Sight) -> Sight {
        let slope = leader.slope + self.noise().xy() * BIN_SLOPE * 2.0;
        let beside = self.cast(bin, leader.start, slope);
        if !self.exceeds(leader.depth, beside.depth, ROUGH_STEP) {
            return beside;
        }
        let through = self.cast(bin, leader.at(beside.depth), slope);
        if through.depth > beside.depth { through } else { beside }
    }

    /// Casts along the line through `point`, kept to the cell and to `bin`. It starts where the
    /// line leaves the cell, since no viewpoint on it sees farther than that one.
    fn cast(&self, bin: usize, point: Vec3A, slope: Vec2) -> Sight {
        let (middle, half) = (middle_slope(bin), BIN_SLOPE * 0.5 - SLOPE_INSET);
        let slope = slope.clamp(middle - half, middle + half);
        let direction = Vec3A::from(slope.extend(1.0));
        let exits = ((self.cell.min - point) / direction).max((self.cell.max - point) / direction);
        let start = (point + direction * exits.min_element()).clamp(self.cell.min, self.cell.max);
        let length =
            self.occluders.first_hit(self.face.to_local(start), self.face.to_local(direction));
        Sight { start, slope, depth: start.z + length }
    }
}
