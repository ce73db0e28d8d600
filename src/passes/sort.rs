//! Sorts a list of clusters exactly, so that its order does not depend on timing or on the culls.

use glam::UVec2;

use super::{Inputs, Phase};
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::{CULL_THREADS, Pass, SORT_WAYS, WORKGROUP_ROW};

pub(crate) fn record(commands: &mut Commands, inputs: Inputs, list: u32, phase: Phase) {
    let capacity = inputs.lists.capacities.of(list);
    if capacity < 2 {
        return;
    }
    let count = capacity.div_ceil(CULL_THREADS);
    let workgroups = UVec2::new(count.min(WORKGROUP_ROW), count.div_ceil(WORKGROUP_ROW));
    let last_step = (capacity - 1).ilog(SORT_WAYS) + 1;
    commands.pass(c"sort", Stage::Compute, |commands| {
        for step in 0..=last_step {
            commands.barrier(Stage::Compute);
            let pass = Pass { step, last_step, ..phase.pass(list) };
            commands.dispatch(shaders::SORT_COMP.plain(), pass, workgroups);
        }
    });
}
