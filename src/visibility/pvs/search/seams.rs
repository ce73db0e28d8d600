//! Looks for gaps between instances that are too thin for a random ray to find.
//!
//! Where neighbouring rays end on two instances at about one depth, a seam lies between them.
//! Halving the interval closes in on it, and goes through it if it is open.

use std::collections::HashMap;

use super::{ROUGH_STEP, Search, Sight};

/// How often the seam between two instances is tried in each face, at a quality of 1.
const TRIES_A_SEAM: f32 = 2.0;
/// Bounds the time where nearly every ray meets another instance.
const MOST_TRIES_A_BIN: f32 = 0.125;
/// The thinnest gap that is sought, as a share of its distance: about half a pixel.
const THINNEST_GAP: f32 = 5e-4;
const MOST_HALVINGS: u32 = 16;

impl Search<'_> {
    pub(super) fn search_seams(&mut self) {
        let pairs = (0..self.best.len()).flat_map(|bin| {
            let later = self.neighbours(bin).into_iter().filter(move |&other| other > bin);
            later.map(move |other| [bin, other])
        });
        let is_seam = |[a, b]: &[Sight; 2]| a.instance != b.instance && !self.differ(a, b);
        let mut seams: Vec<_> =
            pairs.map(|bins| bins.map(|bin| self.best[bin])).filter(is_seam).collect();
        self.random.shuffle(&mut seams);
        let mut tries = HashMap::new();
        seams.retain(|[a, b]| {
            let earlier = tries.entry((a.instance, b.instance)).or_insert(0.0);
            *earlier += 1.0;
            *earlier <= (TRIES_A_SEAM * self.quality).ceil()
        });
        seams.truncate((self.best.len() as f32 * MOST_TRIES_A_BIN * self.quality) as usize);
        for [a, b] in seams {
            if let Some((bin, sight)) = self.find_gap(a, b)
                && sight.depth > self.best[bin].depth
            {
                self.best[bin] = sight;
            }
        }
    }

    fn find_gap(&mut self, mut a: Sight, mut b: Sight) -> Option<(usize, Sight)> {
        for _ in 0..MOST_HALVINGS {
            let depth = a.depth.max(b.depth);
            if a.at(depth).distance(b.at(depth)) < (depth - self.cell.max.z) * THINNEST_GAP {
                break;
            }
            let (bin, middle) = self.cast_between(a, b, 0.5);
            if self.exceeds(middle.depth, depth, ROUGH_STEP) {
                // A crack that only rounding opens is too thin for a second ray.
                let (_, second) = self.cast_between(a, b, 0.51);
                return self.exceeds(second.depth, depth, ROUGH_STEP).then_some((bin, middle));
            }
            *if middle.instance == a.instance { &mut a } else { &mut b } = middle;
        }
        None
    }

    fn cast_between(&mut self, a: Sight, b: Sight, share: f32) -> (usize, Sight) {
        let slope = a.slope.lerp(b.slope, share);
        let at = self.face.bin_at(slope);
        let bin = at.y * self.face.bins().x + at.x;
        (bin, self.cast(bin, a.start.lerp(b.start, share), slope))
    }
}
