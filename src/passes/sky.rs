//! Paints the sky where the forward pass drew nothing.

use super::Inputs;
use crate::error::Result;
use crate::gpu::{Commands, Stage, shaders};

pub(crate) fn record(commands: &mut Commands, inputs: Inputs) -> Result<()> {
    commands
        .pass(c"sky", Stage::Compute, |commands| inputs.over_pixels(commands, &shaders::SKY_COMP))
}
