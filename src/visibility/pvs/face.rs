//! The faces of a cube of directions, each cut into bins by slope.

use glam::{USizeVec2, Vec2, Vec3A, Vec3Swizzles};

use super::LocalBox;

/// Worlds are wide rather than tall, so far things lie near the horizon. The upright faces have
/// the most bins, and their rows crowd towards it.
const UPRIGHT_BINS: USizeVec2 = USizeVec2::new(96, 12);
const LEVEL_BINS: USizeVec2 = USizeVec2::splat(12);

/// A face of the cube. In its space Z is depth, and Y is up if the face is upright.
#[derive(Clone, Copy)]
pub(super) struct Face {
    axis: u8,
    sign: f32,
}

impl Face {
    pub const ALL: [Self; 6] = [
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

    /// The columns and rows. Both are even, so that no bin straddles an axis.
    pub fn bins(self) -> USizeVec2 {
        if self.is_upright() { UPRIGHT_BINS } else { LEVEL_BINS }
    }

    /// The least slopes of the bin in this column and row.
    pub fn slope_at(self, bin: USizeVec2) -> Vec2 {
        let even = bin.as_vec2() * 2.0 / self.bins().as_vec2() - 1.0;
        if self.is_upright() { even.with_y(even.y * even.y.abs()) } else { even }
    }

    /// The column and row of the bin that is nearest to `slope`.
    pub fn bin_at(self, slope: Vec2) -> USizeVec2 {
        let spread = slope.with_y(slope.y.abs().sqrt().copysign(slope.y));
        let even = if self.is_upright() { spread } else { slope };
        ((even + 1.0) * 0.5 * self.bins().as_vec2()).as_usizevec2().min(self.bins() - 1)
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
