//! Marks the triangles that vertex shaders need to see.

use std::mem::offset_of;

use super::{Inputs, Phase};
use crate::error::Result;
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::SortedWorkgroups;

pub(crate) fn record(commands: &mut Commands, inputs: Inputs, phase: Phase) -> Result<()> {
    commands.pass(c"cull_triangles", Stage::Compute, |commands| {
        let workgroups = offset_of!(SortedWorkgroups, per_cluster);
        inputs.over_sorted(commands, &shaders::CULL_TRIANGLES_COMP, phase, workgroups)
    })
}
