//! Native occlusion queries on boxes, against the depth image.

use ash::vk::{self, QueryControlFlags};

use super::{Inputs, Targets};
use crate::gpu::{Attachments, Buffer, Commands, DepthUse, GraphicsDesc, Shader, Stage, shaders};
use crate::layout::BOX_CORNER_COUNT;

fn probe(
    targets: &Targets,
    boxes: &'static Shader,
    fragment: Option<&'static Shader>,
) -> (Attachments, GraphicsDesc) {
    let pipeline = GraphicsDesc::new(boxes.plain(), fragment.map(Shader::plain), DepthUse::Probe);
    (Attachments::depth(&targets.depth, false), GraphicsDesc { double_sided: false, ..pipeline })
}

/// Tests the boxes of instance groups, and leaves the results on the GPU.
pub(crate) fn record(commands: &mut Commands, inputs: Inputs) {
    let (targets, groups) = (inputs.targets, inputs.contents.queried_groups());
    let (end, span) = (groups.end, inputs.contents.groups_per_query());
    let runs = groups.step_by(span as usize).map(move |first| first..end.min(first + span));
    commands.pass(c"queries", Stage::Draw, |commands| {
        commands.draw_in_queries(
            probe(targets, &shaders::QUERIES_VERT, None),
            (targets.queries.handle, QueryControlFlags::empty()),
            BOX_CORNER_COUNT,
            runs,
            &targets.query_results,
        );
    });
}

/// Counts the visible samples of each of the job's boxes exactly.
pub(crate) fn record_counts(
    commands: &mut Commands,
    targets: &Targets,
    (pool, count): (vk::QueryPool, u32),
    results: &Buffer,
) {
    commands.pass(c"count_samples", Stage::Draw, |commands| {
        commands.draw_in_queries(
            probe(targets, &shaders::COUNT_SAMPLES_VERT, Some(&shaders::COUNT_SAMPLES_FRAG)),
            (pool, QueryControlFlags::PRECISE),
            BOX_CORNER_COUNT,
            (0..count).map(|nth| nth..nth + 1),
            results,
        );
    });
}
