//! The sun and the sky.

use glam::Vec3;

/// Outdoor light. Colours are linear; after tone mapping, about 1 is white.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lighting {
    /// The direction towards the sun.
    pub to_sun: Vec3,
    /// What a white, matt surface that faces the sun reflects of it.
    pub sun: Vec3,
    /// The sky straight up.
    pub zenith: Vec3,
    /// The sky at the horizon, which is also the colour of haze.
    pub horizon: Vec3,
    /// The light from below.
    pub ground: Vec3,
    /// The share of a surface's colour that each unit of distance gives up to haze.
    pub haze: f32,
}

impl Default for Lighting {
    /// A clear afternoon, with the sun to the left of a camera that looks along -Z.
    fn default() -> Self {
        Self {
            to_sun: Vec3::new(-0.48, 0.72, 0.5),
            sun: Vec3::new(1.22, 1.1, 0.92),
            zenith: Vec3::new(0.14, 0.33, 0.7),
            horizon: Vec3::new(0.62, 0.7, 0.8),
            ground: Vec3::new(0.17, 0.15, 0.13),
            haze: 0.0,
        }
    }
}
