//! Keeps a cascade's depth for the view that it shades.

use super::{Inputs, Phase};
use crate::error::Result;
use crate::gpu::{Buffer, Commands, Descriptor, Stage, shaders};
use crate::layout::JOB_BUFFER;

/// `inputs` are the cascade's own.
pub(crate) fn record(
    commands: &mut Commands,
    inputs: Inputs,
    cascade: u32,
    shadows: &Buffer,
) -> Result<()> {
    commands.bind_job("shadows", &[(JOB_BUFFER, Descriptor::Buffer(shadows))])?;
    commands.pass(c"keep_shadow", Stage::Compute, |commands| {
        inputs.over_pixels(commands, &shaders::KEEP_SHADOW_COMP, Phase::Early.pass(cascade));
    });
    Ok(())
}
