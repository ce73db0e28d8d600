//! How far sight reaches from anywhere in a cell, in each direction.
//!
//! Directions are binned on the faces of a cube. A box can be seen only if some direction that
//! leads from the cell to the box reaches as deep as the box begins. Forgetting where in the cell
//! a ray began, and where in its bin it pointed, is what makes a sample stand for its neighbours.

use glam::{UVec2, Vec2, Vec3A, Vec3Swizzles};

use super::LocalBox;

/// Bins along each side of a face.
pub(super) const SIDE: usize = 32;
/// A bin's width, in slope.
pub(super) const BIN_SLOPE: f32 = 2.0 / SIDE as f32;
/// Widens each box by several pixels, for the outlines that a level of detail moves.
const SLOPE_MARGIN: f32 = 0.005;
/// Lengthens each reach, for surfaces that a level of detail moves.
const DEPTH_MARGIN: f32 = 0.01;

/// A face of the cube. In its space Z is depth, and Y is up if the face is upright.
#[derive(Clone, Copy)]
pub(super) struct Face {
    axis: u8,
    sign: f32,
}

impl Face {
    const ALL: [Self; 6] = [
        Self { axis: 0, sign: 1.0 },
        Self { axis: 0, sign: -1.0 },
        Self { axis: 2, sign: 1.0 },
        Self { axis: 2, sign: -1.0 },
        Self { axis: 1, sign: 1.0 },
        Self { axis: 1, sign: -1.0 },
    ];

    pub fn is_upright(self) -> bool {
        self.axis != 1
    }

    fn swap_axes(self, vector: Vec3A) -> Vec3A {
        match self.axis {
            0 => vector.zyx(),
            1 => vector.xzy(),
            _ => vector,
        }
    }

    /// Takes a point or direction out of the face's space.
    pub fn to_local(self, vector: Vec3A) -> Vec3A {
        self.swap_axes(vector * Vec3A::new(1.0, 1.0, self.sign))
    }

    /// Takes a box into the face's space.
    pub fn view(self, bounds: &LocalBox) -> LocalBox {
        let flip = Vec3A::new(1.0, 1.0, self.sign);
        let [a, b] = [bounds.min, bounds.max].map(|corner| self.swap_axes(corner) * flip);
        LocalBox::new(a.min(b), a.max(b))
    }
}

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
    faces: [FaceReach; 6],
}

impl Reach {
    /// `depths_of` gives the greatest Z that rays reach in each bin of a face.
    pub fn new(cell: LocalBox, mut depths_of: impl FnMut(Face) -> Vec<f32>) -> Self {
        let faces = Face::ALL.map(|face| {
            let (cell, mut depths) = (face.view(&cell), depths_of(face));
            depths.iter_mut().for_each(|depth| *depth += (*depth - cell.min.z) * DEPTH_MARGIN);
            let deepest = depths.iter().copied().fold(f32::NEG_INFINITY, f32::max);
            FaceReach { face, cell, depths, deepest }
        });
        Self { cell, faces }
    }

    pub fn touches(&self, target: &LocalBox) -> bool {
        self.cell.intersect_aabb(target) || self.faces.iter().any(|face| face.touches(target))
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
        let bin = |slope: Vec2| {
            ((slope + 1.0) / BIN_SLOPE).as_uvec2().min(UVec2::splat(SIDE as u32 - 1)).as_usizevec2()
        };
        let first = bin((least / shortest).min(least / most.z).xy() - SLOPE_MARGIN);
        let last = bin((most / shortest).max(most / most.z).xy() + SLOPE_MARGIN);
        let row = |y: usize| &self.depths[y * SIDE + first.x..=y * SIDE + last.x];
        (first.y..=last.y).flat_map(row).any(|&depth| depth >= needed)
    }
}
