//! The two sources of a seeded pyramid: the last frame's depth, and the largest occluders.

use super::{Inputs, Phase, tiles};
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::{
    LIST_INSTANCE_GROUPS, OCCLUDERS_PICK, OCCLUDERS_RANK, PIXEL_TILE, Pass, SEED_LEVEL,
};

pub(crate) fn record(commands: &mut Commands, inputs: Inputs, has_history: bool) {
    let pyramid = &inputs.targets.pyramid;
    commands.pass(c"reproject", Stage::Transfer, |commands| {
        commands.zero(&pyramid.buffer, pyramid.first_seed_texel as usize * size_of::<f32>());
        if has_history {
            let workgroups = tiles(pyramid.levels[SEED_LEVEL as usize].size, PIXEL_TILE);
            commands.barrier(Stage::Compute);
            commands.dispatch(shaders::REPROJECT_COMP.plain(), Pass::default(), workgroups);
        }
    });
}

/// Leaves only the occluders among the early phase's listed instances.
pub(crate) fn record_pick(commands: &mut Commands, inputs: Inputs) {
    for step in [OCCLUDERS_RANK, OCCLUDERS_PICK] {
        commands.pass(c"pick_occluders", Stage::Compute, |commands| {
            let pass = Phase::Early.pass(step);
            inputs.over_list(commands, &shaders::PICK_OCCLUDERS_COMP, LIST_INSTANCE_GROUPS, pass);
        });
    }
}
