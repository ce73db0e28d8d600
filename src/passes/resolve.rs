//! Shades every pixel from the triangle IDs of either rasteriser.

use super::Inputs;
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::Pass;

pub(crate) fn record(commands: &mut Commands, inputs: Inputs) {
    commands.pass(c"resolve", Stage::Compute, |commands| {
        inputs.over_pixels(commands, &shaders::RESOLVE_COMP, Pass::default())
    })
}
