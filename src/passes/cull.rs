//! The front end: from all instances to the clusters that a phase draws.

use glam::UVec2;

use super::{Inputs, Phase};
use crate::error::Result;
use crate::gpu::{Commands, Stage, Variant, shaders};
use crate::layout::{CULL_THREADS, LIST_CLUSTERS, LIST_INSTANCE_GROUPS, LIST_LOD_GROUPS};

pub(crate) fn record(commands: &mut Commands, inputs: Inputs, phase: Phase) -> Result<()> {
    commands.pass(c"cull_instance_groups", Stage::Compute, |commands| {
        let shader = shaders::CULL_INSTANCE_GROUPS_COMP.with(Variant::default());
        let workgroups = UVec2::new(inputs.contents.instance_groups.div_ceil(CULL_THREADS), 1);
        commands.dispatch(shader, phase.pass(0), workgroups)
    })?;
    for (name, shader, list) in [
        (c"cull_instances", &shaders::CULL_INSTANCES_COMP, LIST_INSTANCE_GROUPS),
        (c"cull_lod_groups", &shaders::CULL_LOD_GROUPS_COMP, LIST_LOD_GROUPS),
        (c"cull_clusters", &shaders::CULL_CLUSTERS_COMP, LIST_CLUSTERS),
    ] {
        commands.pass(name, Stage::Compute, |commands| {
            inputs.over_list(commands, shader, phase, list)
        })?;
    }
    Ok(())
}
