//! Brings the compute rasteriser's depth into the depth image.

use super::{Phase, Targets};
use crate::error::Result;
use crate::gpu::{Attachments, Commands, DepthUse, GraphicsDesc, Stage, Variant, shaders};

pub(crate) fn record(commands: &mut Commands, targets: &Targets) -> Result<()> {
    if !targets.rasterisers.compute {
        return Ok(());
    }
    let clear_depth = !targets.rasterisers.hardware;
    let attachments =
        Attachments { depth: &targets.depth, clear_depth, color: None, clear_color: None };
    let pipeline = GraphicsDesc {
        geometry: shaders::EXPORT_DEPTH_VERT.with(Variant::default()),
        fragment: Some(shaders::EXPORT_DEPTH_FRAG.with(Variant::default())),
        color: None,
        depth: DepthUse::Nearer,
        double_sided: true,
    };
    commands.pass(c"export_depth", Stage::Draw, |commands| {
        commands.rendering(attachments, |commands| {
            commands.bind_graphics(&pipeline, Phase::Early.pass(0))?;
            commands.draw_one_triangle();
            Ok(())
        })
    })
}
