//! Stores changed instances, and refits their groups.

use glam::UVec2;

use crate::error::Result;
use crate::gpu::{Buffer, Commands, Descriptor, Stage, shaders};
use crate::layout::{JOB_BUFFER, JOB_SECOND_BUFFER, JOB_THIRD_BUFFER, Pass};

/// `updates` has a header for each of the `groups`, then IDs, and instances from `first_instance`.
pub(crate) fn record(
    commands: &mut Commands,
    updates: &Buffer,
    groups: u32,
    first_instance: u32,
) -> Result<()> {
    let views = [JOB_BUFFER, JOB_SECOND_BUFFER, JOB_THIRD_BUFFER]
        .map(|at| (at, Descriptor::Buffer(updates)));
    commands.bind_job("changed instances", &views)?;
    commands.pass(c"update_instances", Stage::Compute, |commands| {
        let workgroups = UVec2::new(groups, 1);
        commands.dispatch(
            shaders::UPDATE_INSTANCES_COMP.plain(),
            Pass { selector: first_instance, ..Pass::default() },
            workgroups,
        );
    });
    Ok(())
}
