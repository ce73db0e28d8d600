//! Brings the compute rasteriser's depth into the depth image.

use super::{Targets, whole_picture};
use crate::gpu::{Attachments, Commands, DepthUse, Stage, shaders};
use crate::layout::Pass;

pub(crate) fn record(commands: &mut Commands, targets: &Targets) {
    let rasterisers = targets.desc.rasterisers;
    if !rasterisers.compute {
        return;
    }
    let attachments = Attachments::depth(&targets.depth, !rasterisers.hardware);
    commands.pass(c"export_depth", Stage::Draw, |commands| {
        let pipeline = whole_picture(&shaders::EXPORT_DEPTH_FRAG, DepthUse::Nearer);
        commands.cover(attachments, pipeline, Pass::default());
    });
}
