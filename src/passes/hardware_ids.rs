//! Draws depth and triangle IDs with the hardware rasteriser, for the resolve.

use std::mem::offset_of;

use super::{Inputs, Phase};
use crate::gpu::{Attachments, Commands, DepthUse, GraphicsDesc, Stage, Variant, shaders};
use crate::layout::{ClassDraws, NONE};

/// Without `from_mesh` a vertex shader draws, which needs `cull_triangles` to have run.
pub(crate) fn record(
    commands: &mut Commands,
    inputs: Inputs,
    phase: Phase,
    from_mesh: bool,
    clear_depth: bool,
) {
    let targets = inputs.targets;
    // IDs name slots of this batch's lists, so those of an earlier batch must go.
    let clear_ids = (phase == Phase::Early).then_some([NONE; 4]);
    let attachments = Attachments::depth(&targets.depth, clear_depth).and(&targets.ids, clear_ids);
    let geometry =
        if from_mesh { &shaders::HARDWARE_IDS_MESH } else { &shaders::HARDWARE_IDS_VERT };
    let draw = |commands: &mut Commands| {
        for class in inputs.classes() {
            let variant = Variant { from_mesh, ..inputs.depth_variant(class.is_masked()) };
            let fragment = Some(shaders::HARDWARE_IDS_FRAG.with(variant));
            let pipeline = GraphicsDesc {
                double_sided: class.is_double_sided(),
                ..GraphicsDesc::new(geometry.with(variant), fragment, DepthUse::Nearer)
            };
            commands.bind_graphics(pipeline, phase.pass(class.0));
            if from_mesh {
                let offset = class.argument_offset(phase, offset_of!(ClassDraws, mesh_workgroups));
                commands.draw_mesh_indirect(&targets.counters, offset);
            } else {
                let offset = class.argument_offset(phase, offset_of!(ClassDraws, corner_count));
                commands.draw_indirect(&targets.counters, offset, offset);
            }
        }
    };
    commands.pass(c"hardware_ids", Stage::Draw, |commands| commands.rendering(attachments, draw))
}
