//! Writes the surviving triangles' indices, and the indirect draws over them.

use std::mem::offset_of;

use super::{Inputs, Phase};
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::SortedWorkgroups;

pub(crate) fn record(commands: &mut Commands, inputs: Inputs, phase: Phase) {
    commands.pass(c"compact_indices", Stage::Compute, |commands| {
        let workgroups = offset_of!(SortedWorkgroups, per_draw);
        inputs.over_sorted(commands, &shaders::COMPACT_INDICES_COMP, phase.pass(0), workgroups)
    })
}
