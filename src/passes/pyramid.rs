//! Builds the depth pyramid from what has been drawn so far.

use super::{Inputs, Phase, tiles};
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::{PYRAMID_AFTER_LATE, PYRAMID_PLAIN, PYRAMID_SEEDED, PYRAMID_TILE_PX};

#[derive(Clone, Copy)]
#[repr(u32)]
pub(crate) enum Build {
    Plain = PYRAMID_PLAIN,
    /// The reprojected depths count as drawn too.
    Seeded = PYRAMID_SEEDED,
    /// Does nothing if the late phase drew nothing, since the early phase's pyramid then holds.
    AfterLate = PYRAMID_AFTER_LATE,
}

pub(crate) fn record(commands: &mut Commands, inputs: Inputs, build: Build) {
    commands.pass(c"pyramid", Stage::Compute, |commands| {
        let pass = Phase::Early.pass(build as u32);
        let workgroups = tiles(inputs.targets.size(), PYRAMID_TILE_PX);
        commands.dispatch(shaders::PYRAMID_COMP.plain(), pass, workgroups);
    });
}
