//! Builds the depth pyramid from what has been drawn so far.

use super::{Inputs, Phase, tiles};
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::{PYRAMID_PLAIN, PYRAMID_SEEDED, PYRAMID_TILE_PX};

/// If it is `seeded`, the reprojected depths count as drawn too.
pub(crate) fn record(commands: &mut Commands, inputs: Inputs, seeded: bool) {
    commands.pass(c"pyramid", Stage::Compute, |commands| {
        let pass = Phase::Early.pass(if seeded { PYRAMID_SEEDED } else { PYRAMID_PLAIN });
        let workgroups = tiles(inputs.targets.size(), PYRAMID_TILE_PX);
        commands.dispatch(shaders::PYRAMID_COMP.plain(), pass, workgroups);
    });
}
