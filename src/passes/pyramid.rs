//! Builds the depth pyramid from what has been drawn so far.

use super::{Inputs, Phase, tiles};
use crate::error::Result;
use crate::gpu::{Commands, Stage, Variant, shaders};
use crate::layout::PYRAMID_TILE_PX;

pub(crate) fn record(commands: &mut Commands, inputs: Inputs, after: Phase) -> Result<()> {
    commands.pass(c"pyramid", Stage::Compute, |commands| {
        let workgroups = tiles(inputs.targets.size(), PYRAMID_TILE_PX);
        commands.dispatch(shaders::PYRAMID_COMP.with(Variant::default()), after.pass(0), workgroups)
    })
}
