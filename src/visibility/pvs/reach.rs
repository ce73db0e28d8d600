//! How far sight reaches from anywhere in a cell, in each direction.
//!
//! Directions are binned on the faces of a cube. A box can be seen only if some direction that
//! leads from the cell to the box reaches as deep as the box begins. Forgetting where in the cell
//! a ray began, and where in its bin it pointed, is what makes a sample stand for its neighbours.

use glam::Vec3Swizzles;

use super::LocalBox;
use super::face::Face;

/// Widens each box by several pixels, for the outlines that a level of detail moves.
const SLOPE_MARGIN: f32 = 0.005;
/// Lengthens each reach, for surfaces that a level of detail moves.
const DEPTH_MARGIN: f32 = 0.01;

struct FaceReach {
    face: Face,
    /// In the face's space.
    cell: LocalBox,
    /// The greatest Z that each bin's rays reach, row by row.
    depths: Vec<f32>,
    deepest: f32,
}

pub(super) struct Reach {
    cell: LocalBox,
    faces: Vec<FaceReach>,
    /// The least and greatest Y that rays reach. The bins alone let a cell's height leak through
    /// a floor or a ceiling.
    heights: [f32; 2],
}

impl Reach {
    /// `depths` are the greatest Z that rays reach in each bin of each of [`Face::ALL`].
    pub fn new(cell: LocalBox, depths: [Vec<f32>; 6], heights: [f32; 2]) -> Self {
        let faces = Face::ALL.into_iter().zip(depths).map(|(face, mut depths)| {
            let cell = face.view(&cell);
            depths.iter_mut().for_each(|depth| *depth += (*depth - cell.min.z) * DEPTH_MARGIN);
            let deepest = depths.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            FaceReach { face, cell, depths, deepest }
        });
        Self { cell, faces: faces.collect(), heights }
    }

    pub fn touches(&self, target: &LocalBox) -> bool {
        let margin = self.cell.union(target).diagonal().max_element() * SLOPE_MARGIN;
        target.max.y + margin >= self.heights[0]
            && target.min.y - margin <= self.heights[1]
            && (self.cell.intersect_aabb(target)
                || self.faces.iter().any(|face| face.touches(target)))
    }
}

impl FaceReach {
    fn touches(&self, target: &LocalBox) -> bool {
        let target = self.face.view(target);
        // Every step from a point of the cell to a point of the target lies between these.
        let (least, most) = (target.min - self.cell.max, target.max - self.cell.min);
        // A step that belongs to this face goes at least as far in depth as to any side.
        let shortest = least.max(-most).max_element().max(f32::MIN_POSITIVE);
        let needed = target.min.z.max(self.cell.min.z + shortest);
        if shortest > most.z || needed > self.deepest {
            return false;
        }
        let first = self.face.bin_at((least / shortest).min(least / most.z).xy() - SLOPE_MARGIN);
        let last = self.face.bin_at((most / shortest).max(most / most.z).xy() + SLOPE_MARGIN);
        let row = |y: usize| &self.depths[y * self.face.bins().x..][first.x..=last.x];
        (first.y..=last.y).any(|y| row(y).iter().any(|&depth| depth >= needed))
    }
}
