//! Sorts the hardware rasteriser's clusters by draw class, and then roughly front to back.

use super::{Inputs, Phase};
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::LIST_HARDWARE;

pub(crate) fn record(commands: &mut Commands, inputs: Inputs, phase: Phase) {
    commands.pass(c"order", Stage::Compute, |commands| {
        inputs.over_list(commands, &shaders::ORDER_COUNT_COMP, LIST_HARDWARE, phase.pass(0));
        commands.barrier(Stage::Compute);
        inputs.over_list(commands, &shaders::ORDER_SCATTER_COMP, LIST_HARDWARE, phase.pass(0))
    })
}
