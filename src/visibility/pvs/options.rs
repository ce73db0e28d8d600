//! What a bake can be told.

use crate::error::{Result, ensure};
use crate::math::Aabb;
use crate::scene::InstanceId;

/// No length or coordinate of a bake is larger, which keeps their products finite.
pub(super) const LARGEST_LENGTH: f64 = 1e12;
const QUALITIES: std::ops::RangeInclusive<f32> = 0.25..=64.0;

/// The size and movement that [`Pvs::might_see`](super::Pvs::might_see) allows for, in world
/// units. The default is a person, in metres, who runs and jumps for a tenth of a second.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Player {
    /// How far the body reaches around and above the eye.
    pub radius: f64,
    /// How far it reaches below the eye.
    pub height: f64,
    /// How far a player can move sideways before the server's next answer reaches the client.
    pub travel: f64,
    /// How far it can move up or down in that time.
    pub climb: f64,
}

impl Default for Player {
    fn default() -> Self {
        Self { radius: 0.4, height: 1.8, travel: 1.0, climb: 0.5 }
    }
}

/// How to bake a [`Pvs`](super::Pvs). The default suits any scene, in bounded time and size.
#[derive(Clone, Debug, PartialEq)]
pub struct PvsOptions {
    /// The box to fill with cells. Without one, cells stand on the ground and on each floor
    /// wherever the bulk of the scene is, and along the scene's flight.
    pub region: Option<Aabb>,
    /// A cell's width, and its greatest height. Without one, there are at most 8,192 cells.
    pub cell_size: Option<f64>,
    /// Multiplies the number of rays; from 0.25 to 64.
    pub quality: f32,
    /// How far from the eye the corners of a camera's near plane may be. Without it, 0.25 or what
    /// the scene's own camera needs.
    pub near_margin: Option<f64>,
    /// The players of the server query.
    pub player: Player,
    /// Instances that move, besides the riders of the scene's animation.
    pub moving: Vec<InstanceId>,
}

impl Default for PvsOptions {
    fn default() -> Self {
        Self {
            region: None,
            cell_size: None,
            quality: 1.0,
            near_margin: None,
            player: Player::default(),
            moving: Vec::new(),
        }
    }
}

pub(super) fn is_length(value: f64) -> bool {
    (0.0..=LARGEST_LENGTH).contains(&value)
}

impl PvsOptions {
    pub(super) fn validate(&self) -> Result<()> {
        if let Some(region) = self.region {
            let corners = [region.min, region.max].map(|corner| corner.abs().to_array());
            ensure!(
                !region.is_empty() && corners.as_flattened().iter().all(|&at| is_length(at)),
                "the region must be finite, with its least corner first"
            );
        }
        if let Some(size) = self.cell_size {
            ensure!(size > 0.0 && is_length(size), "the cell size must be above 0, not {size}");
        }
        ensure!(
            QUALITIES.contains(&self.quality),
            "the quality must be from {} to {}, not {}",
            QUALITIES.start(),
            QUALITIES.end(),
            self.quality
        );
        let Player { radius, height, travel, climb } = self.player;
        ensure!(
            [radius, height, travel, climb].into_iter().chain(self.near_margin).all(is_length),
            "the near margin and the player's size and movement must be finite and not negative"
        );
        Ok(())
    }
}
