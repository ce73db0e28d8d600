//! Multi-draw-indirect-count over the compacted indices: the Z-prepass and the colour pass.

use super::{DrawClass, Inputs, Phase};
use crate::gpu::{Attachments, Commands, DepthUse, GraphicsDesc, Stage, Variant, shaders};

pub(crate) fn record_prepass(
    commands: &mut Commands,
    inputs: Inputs,
    phase: Phase,
    clear_depth: bool,
) {
    let attachments = Attachments::depth(&inputs.targets.depth, clear_depth);
    let pipeline = |class: DrawClass| {
        let variant = inputs.depth_variant(class.is_masked());
        let fragment = class.is_masked().then(|| shaders::PREPASS_FRAG.with(variant));
        GraphicsDesc::new(shaders::PREPASS_VERT.with(variant), fragment, DepthUse::Nearer)
    };
    commands.pass(c"prepass", Stage::Draw, |commands| {
        commands.rendering(attachments, |commands| draw(commands, inputs, &[phase], pipeline));
    });
}

/// Shades what `phases` culled: at the prepass's depth, or with no prepass, writing depth too.
pub(crate) fn record_color(
    commands: &mut Commands,
    inputs: Inputs,
    phases: &[Phase],
    depth: DepthUse,
    clear_depth: bool,
) {
    let targets = inputs.targets;
    let mut attachments = Attachments::depth(&targets.depth, clear_depth).and(&targets.color, None);
    if targets.desc.instance_ids {
        attachments = attachments.and(&targets.pixel_instances, None);
    }
    let pipeline = |class: DrawClass| {
        let variant = Variant { masked: class.is_masked(), ..inputs.shading_variant() };
        let fragment = shaders::FORWARD_FRAG.with(variant);
        GraphicsDesc::new(shaders::FORWARD_VERT.with(variant), Some(fragment), depth)
    };
    commands.counted_pass(c"forward", |commands| {
        commands.rendering(attachments, |commands| draw(commands, inputs, phases, pipeline));
    });
}

fn draw(
    commands: &mut Commands,
    inputs: Inputs,
    phases: &[Phase],
    pipeline: impl Fn(DrawClass) -> GraphicsDesc,
) {
    let (lists, counters) = (inputs.lists, &inputs.targets.counters);
    for class in inputs.classes() {
        let pipeline = GraphicsDesc { double_sided: class.is_double_sided(), ..pipeline(class) };
        commands.bind_graphics(pipeline, Phase::Early.pass(class.0));
        for &phase in phases {
            commands.draw_indexed_indirect_count(
                &lists.indices,
                (&lists.draws, class.draws_offset(phase, lists)),
                (counters, class.count_offset(phase)),
                lists.draws_per_class,
            );
        }
    }
}
