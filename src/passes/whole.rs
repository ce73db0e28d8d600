//! Draws whole lists of clusters over a finished picture: blended surfaces, and the overdraw view.

use glam::UVec2;

use super::{Inputs, Phase, whole_draw_offset};
use crate::gpu::{Attachments, Commands, DepthUse, GraphicsDesc, Shader, Stage, shaders};
use crate::layout::{LIST_BLENDED, LIST_COMPUTE, LIST_HARDWARE, PHASE_COUNT, Pass};

/// Comes before either draw.
pub(crate) fn record_arguments(commands: &mut Commands) {
    commands.pass(c"whole_draws", Stage::Compute, |commands| {
        commands.dispatch(shaders::WHOLE_DRAWS_COMP.plain(), Pass::default(), UVec2::ONE);
    });
}

/// The list is sorted, and the depth image is complete.
pub(crate) fn record_blended(commands: &mut Commands, inputs: Inputs) {
    let stages = [&shaders::BLENDED_VERT, &shaders::BLENDED_FRAG];
    commands.pass(c"blended", Stage::Draw, |commands| {
        draw(commands, inputs, stages, DepthUse::Probe, None, [LIST_BLENDED]);
    });
}

pub(crate) fn record_overdraw(commands: &mut Commands, inputs: Inputs) {
    const _: () = assert!(LIST_COMPUTE == LIST_HARDWARE + PHASE_COUNT);
    let lists = (LIST_HARDWARE..LIST_COMPUTE + PHASE_COUNT).chain([LIST_BLENDED]);
    let stages = [&shaders::OVERDRAW_VERT, &shaders::OVERDRAW_FRAG];
    commands.pass(c"overdraw", Stage::Draw, |commands| {
        let opaque_black = [0, 0, 0, 1.0_f32.to_bits()];
        draw(commands, inputs, stages, DepthUse::Ignored, Some(opaque_black), lists);
    });
}

fn draw(
    commands: &mut Commands,
    inputs: Inputs,
    [vertex, fragment]: [&'static Shader; 2],
    depth: DepthUse,
    clear: Option<[u32; 4]>,
    lists: impl IntoIterator<Item = u32>,
) {
    let targets = inputs.targets;
    let pipeline = GraphicsDesc {
        double_sided: false,
        blends: true,
        ..GraphicsDesc::new(vertex.plain(), Some(fragment.plain()), depth)
    };
    let attachments = Attachments::depth(&targets.depth, false).and(&targets.color, clear);
    commands.rendering(attachments, |commands| {
        for list in lists {
            commands.bind_graphics(pipeline, Phase::Early.pass(list));
            let offset = whole_draw_offset(list);
            commands.draw_indirect(&targets.counters, offset, offset);
        }
    });
}
