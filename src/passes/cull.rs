//! The front end: from all instances to the clusters that a phase draws.

use glam::UVec2;

use super::{Inputs, Phase};
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::{CULL_THREADS, LIST_CLUSTERS, LIST_INSTANCE_GROUPS, LIST_LOD_GROUPS};

pub(crate) fn record_groups(commands: &mut Commands, inputs: Inputs, phase: Phase) {
    commands.pass(c"cull_instance_groups", Stage::Compute, |commands| {
        let workgroups = UVec2::new(inputs.contents.instance_groups.div_ceil(CULL_THREADS), 1);
        commands.dispatch(shaders::CULL_INSTANCE_GROUPS_COMP.plain(), phase.pass(0), workgroups);
    });
}

/// From the listed instance groups on.
pub(crate) fn record_members(commands: &mut Commands, inputs: Inputs, phase: Phase) {
    for (name, shader, list) in [
        (c"cull_instances", &shaders::CULL_INSTANCES_COMP, LIST_INSTANCE_GROUPS),
        (c"cull_lod_groups", &shaders::CULL_LOD_GROUPS_COMP, LIST_LOD_GROUPS),
        (c"cull_clusters", &shaders::CULL_CLUSTERS_COMP, LIST_CLUSTERS),
    ] {
        commands.pass(name, Stage::Compute, |commands| {
            inputs.over_list(commands, shader, list, phase.pass(list));
        });
    }
}
