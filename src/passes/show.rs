//! The debug views that are painted over a finished picture.

use glam::UVec2;

use super::{Inputs, Phase};
use crate::error::Result;
use crate::gpu::{Commands, Descriptor, Stage, shaders};
use crate::layout::{CULL_THREADS, JOB_BUFFER, LIST_INSTANCE_GROUPS, Line, NONE, Pass};

fn bind<T: bytemuck::Pod>(commands: &mut Commands, items: &[T]) -> Result<()> {
    let staged = commands.staged(items)?;
    commands.bind_job("debug view", &[(JOB_BUFFER, Descriptor::Buffer(&staged))])
}

fn record_depths(commands: &mut Commands, inputs: Inputs, pass: Pass) {
    commands.pass(c"show_depths", Stage::Compute, |commands| {
        inputs.over_pixels(commands, &shaders::SHOW_DEPTHS_COMP, pass);
    });
}

pub(crate) fn record_pyramid(commands: &mut Commands, inputs: Inputs, level: u8) -> Result<()> {
    bind::<f32>(commands, &[])?;
    record_depths(commands, inputs, Phase::Early.pass(level.into()));
    Ok(())
}

pub(crate) fn record_distances(
    commands: &mut Commands,
    inputs: Inputs,
    size: UVec2,
    distances: &[f32],
) -> Result<()> {
    bind(commands, distances)?;
    let pass = Pass { step: size.x, last_step: size.y, ..Phase::Early.pass(NONE) };
    record_depths(commands, inputs, pass);
    Ok(())
}

pub(crate) fn record_bounds(commands: &mut Commands, inputs: Inputs, phase: Phase) {
    commands.pass(c"show_bounds", Stage::Compute, |commands| {
        inputs.over_list(commands, &shaders::SHOW_BOUNDS_COMP, LIST_INSTANCE_GROUPS, phase.pass(0));
    });
}

pub(crate) fn record_lines(commands: &mut Commands, lines: &[Line]) -> Result<()> {
    bind(commands, lines)?;
    commands.pass(c"show_lines", Stage::Compute, |commands| {
        let count = lines.len() as u32;
        let workgroups = UVec2::new(count.div_ceil(CULL_THREADS), 1);
        commands.dispatch(shaders::SHOW_LINES_COMP.plain(), Phase::Early.pass(count), workgroups);
    });
    Ok(())
}
