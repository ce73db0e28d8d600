//! Paints the sky where the forward pass drew nothing.

use super::Inputs;
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::Pass;

pub(crate) fn record(commands: &mut Commands, inputs: Inputs) {
    commands.pass(c"sky", Stage::Compute, |commands| {
        inputs.over_pixels(commands, &shaders::SKY_COMP, Pass::default())
    })
}
