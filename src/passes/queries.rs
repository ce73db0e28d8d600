//! Native occlusion queries on the boxes of instance groups, with their results left on the GPU.

use super::{Inputs, Phase};
use crate::error::Result;
use crate::gpu::{Attachments, Commands, DepthUse, GraphicsDesc, Stage, Variant, shaders};
use crate::layout::BOX_CORNER_COUNT;

/// Tests against the depth image, which must hold the early phase's depth.
pub(crate) fn record(commands: &mut Commands, inputs: Inputs) -> Result<()> {
    let (targets, groups, span) =
        (inputs.targets, inputs.contents.instance_groups, inputs.contents.groups_per_query());
    if groups == 0 {
        return Ok(());
    }
    let (pool, count) = (targets.queries.handle, groups.div_ceil(span));
    let attachments =
        Attachments { depth: &targets.depth, clear_depth: false, color: None, clear_color: None };
    let pipeline = GraphicsDesc {
        geometry: shaders::QUERIES_VERT.with(Variant::default()),
        fragment: None,
        color: None,
        depth: DepthUse::Probe,
        double_sided: false,
    };
    commands.pass(c"queries", Stage::Draw, |commands| {
        commands.reset_queries(pool, count);
        commands.rendering(attachments, |commands| {
            commands.bind_graphics(&pipeline, Phase::Late.pass(0))?;
            for query in 0..count {
                commands.draw_in_query(
                    pool,
                    query,
                    BOX_CORNER_COUNT,
                    query * span..groups.min((query + 1) * span),
                );
            }
            Ok(())
        })?;
        commands.barrier(Stage::Transfer);
        commands.copy_query_results(pool, count, &targets.query_results);
        Ok(())
    })
}
