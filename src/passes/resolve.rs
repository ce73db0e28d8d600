//! Shades every pixel from the triangle IDs of either rasteriser.

use super::Inputs;
use crate::error::Result;
use crate::gpu::{Commands, Stage, shaders};

pub(crate) fn record(commands: &mut Commands, inputs: Inputs) -> Result<()> {
    commands.pass(c"resolve", Stage::Compute, |commands| {
        inputs.over_pixels(commands, &shaders::RESOLVE_COMP)
    })
}
