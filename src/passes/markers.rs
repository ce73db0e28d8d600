//! Tests markers against a view's last frame, and draws them over it.

use glam::UVec2;

use super::{COLOR_FORMAT, Phase, Targets};
use crate::error::Result;
use crate::gpu::{Attachments, Buffer, Commands, DepthUse, GraphicsDesc, Stage, Variant, shaders};
use crate::layout::{MARKER_THREADS, MarkerJob};

/// `job_buffer` gets `job`, and then the draw's arguments.
pub(crate) fn record(
    commands: &mut Commands,
    targets: &Targets,
    job_buffer: &Buffer,
    job: &MarkerJob,
) -> Result<()> {
    let (pass, variant) = (Phase::Early.pass(0), Variant::default());
    let workgroups = UVec2::new(job.count.div_ceil(MARKER_THREADS), 1);
    commands.pass(c"test_markers", Stage::Transfer, |commands| {
        commands.write(job_buffer, job);
        commands.barrier(Stage::Compute);
        commands.dispatch(shaders::TEST_MARKERS_COMP.with(variant), pass, workgroups)
    })?;
    if job.drawn_flags == 0 {
        return Ok(());
    }
    commands.pass(c"list_markers", Stage::Compute, |commands| {
        commands.dispatch(shaders::LIST_MARKERS_COMP.with(variant), pass, workgroups)
    })?;

    let attachments = Attachments {
        depth: &targets.depth,
        clear_depth: false,
        color: Some(&targets.color),
        clear_color: None,
    };
    let pipeline = GraphicsDesc {
        geometry: shaders::DRAW_MARKERS_VERT.with(variant),
        fragment: Some(shaders::DRAW_MARKERS_FRAG.with(variant)),
        color: Some(COLOR_FORMAT),
        depth: DepthUse::Ignored,
        double_sided: true,
    };
    commands.pass(c"draw_markers", Stage::Draw, |commands| {
        commands.rendering(attachments, |commands| {
            commands.bind_graphics(&pipeline, pass)?;
            commands.draw_indirect(job_buffer, std::mem::offset_of!(MarkerJob, draw) as u64);
            Ok(())
        })
    })
}
