//! Tests markers against a view's last frame, and draws them over it.

use std::mem::offset_of;

use glam::UVec2;

use super::Targets;
use crate::gpu::{Attachments, Buffer, Commands, DepthUse, GraphicsDesc, Stage, shaders};
use crate::layout::{MARKER_THREADS, MarkerJob, Pass};

/// `job_buffer` gets `job`, and then the draw's arguments.
pub(crate) fn record(
    commands: &mut Commands,
    targets: &Targets,
    job_buffer: &Buffer,
    job: &MarkerJob,
) {
    let pass = Pass::default();
    let workgroups = UVec2::new(job.count.div_ceil(MARKER_THREADS), 1);
    commands.pass(c"test_markers", Stage::Transfer, |commands| {
        commands.write(job_buffer, job);
        commands.barrier(Stage::Compute);
        commands.dispatch(shaders::TEST_MARKERS_COMP.plain(), pass, workgroups)
    });
    // A depth-only frame's colour image has one pixel.
    if job.drawn_flags == 0 || targets.desc.color.is_none() {
        return;
    }
    commands.pass(c"list_markers", Stage::Compute, |commands| {
        commands.dispatch(shaders::LIST_MARKERS_COMP.plain(), pass, workgroups)
    });

    let attachments = Attachments::depth(&targets.depth, false).and(&targets.color, None);
    let fragment = Some(shaders::DRAW_MARKERS_FRAG.plain());
    let pipeline =
        GraphicsDesc::new(shaders::DRAW_MARKERS_VERT.plain(), fragment, DepthUse::Ignored);
    commands.pass(c"draw_markers", Stage::Draw, |commands| {
        commands.rendering(attachments, |commands| {
            commands.bind_graphics(pipeline, pass);
            let [draw, count] = [offset_of!(MarkerJob, draw), offset_of!(MarkerJob, draw_count)];
            commands.draw_indirect(job_buffer, draw as u64, count as u64);
        })
    })
}
