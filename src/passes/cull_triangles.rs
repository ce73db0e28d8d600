//! Marks the triangles that vertex shaders need to see.

use std::mem::offset_of;

use super::{Inputs, Phase};
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::{SortedWorkgroups, TRIANGLES_MARK, TRIANGLES_ONCE, TRIANGLES_RETEST};

/// With `occlusion`, small triangles are also tested against each other, sample by sample.
pub(crate) fn record(commands: &mut Commands, inputs: Inputs, phase: Phase, occlusion: bool) {
    let steps: &[_] =
        if occlusion { &[TRIANGLES_MARK, TRIANGLES_RETEST] } else { &[TRIANGLES_ONCE] };
    steps.iter().for_each(|&step| {
        commands.pass(c"cull_triangles", Stage::Compute, |commands| {
            let workgroups = offset_of!(SortedWorkgroups, per_cluster);
            inputs.over_sorted(
                commands,
                &shaders::CULL_TRIANGLES_COMP,
                phase.pass(step),
                workgroups,
            )
        })
    })
}
