//! Multi-draw-indirect-count over the compacted indices: the Z-prepass and the colour pass.

use std::mem::offset_of;

use super::{COLOR_FORMAT, DrawClass, Inputs, Phase};
use crate::error::Result;
use crate::gpu::{Attachments, Commands, DepthUse, GraphicsDesc, Stage, shaders};
use crate::layout::{ClassDraws, IndexedDraw};

pub(crate) fn record_prepass(
    commands: &mut Commands,
    inputs: Inputs,
    phase: Phase,
    clear_depth: bool,
) -> Result<()> {
    let attachments =
        Attachments { depth: &inputs.targets.depth, clear_depth, color: None, clear_color: None };
    let pipeline = |class: DrawClass| {
        let variant = inputs.variant(class.is_masked());
        GraphicsDesc {
            geometry: shaders::PREPASS_VERT.with(variant),
            fragment: class.is_masked().then(|| shaders::PREPASS_FRAG.with(variant)),
            color: None,
            depth: DepthUse::Nearer,
            double_sided: class.is_double_sided(),
        }
    };
    commands.pass(c"prepass", Stage::Draw, |commands| {
        commands.rendering(attachments, |commands| draw(commands, inputs, &[phase], pipeline))
    })
}

/// Shades what `phases` culled: at the prepass's depth, or with no prepass, writing depth too.
pub(crate) fn record_color(
    commands: &mut Commands,
    inputs: Inputs,
    phases: &[Phase],
    depth: DepthUse,
    clear_depth: bool,
) -> Result<()> {
    let targets = inputs.targets;
    let attachments = Attachments {
        depth: &targets.depth,
        clear_depth,
        color: Some(&targets.color),
        clear_color: None,
    };
    let pipeline = |class: DrawClass| {
        let variant = inputs.variant(class.is_masked());
        GraphicsDesc {
            geometry: shaders::FORWARD_VERT.with(variant),
            fragment: Some(shaders::FORWARD_FRAG.with(variant)),
            color: Some(COLOR_FORMAT),
            depth,
            double_sided: class.is_double_sided(),
        }
    };
    commands.pass(c"forward", Stage::Draw, |commands| {
        commands.counting_fragments(|commands| {
            commands.rendering(attachments, |commands| draw(commands, inputs, phases, pipeline))
        })
    })
}

fn draw(
    commands: &mut Commands,
    inputs: Inputs,
    phases: &[Phase],
    pipeline: impl Fn(DrawClass) -> GraphicsDesc,
) -> Result<()> {
    let (lists, counters) = (inputs.lists, &inputs.targets.counters);
    for class in inputs.classes() {
        commands.bind_graphics(&pipeline(class), Phase::Early.pass(class.0))?;
        for &phase in phases {
            let first = u64::from(class.slot(phase) * lists.draws_per_class);
            let draws = (&lists.draws, first * size_of::<IndexedDraw>() as u64);
            let count =
                (counters, class.argument_offset(phase, offset_of!(ClassDraws, draw_count)));
            commands.draw_indexed_indirect_count(
                &lists.indices,
                draws,
                count,
                lists.draws_per_class,
            );
        }
    }
    Ok(())
}
