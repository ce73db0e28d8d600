//! The compute rasteriser: small triangles, then large ones, then the tiles of the largest.

use super::{Inputs, Phase};
use crate::gpu::{Commands, Stage, shaders};
use crate::layout::{LIST_COMPUTE, LIST_LARGE_TRIANGLES, LIST_TILES};

pub(crate) fn record(commands: &mut Commands, inputs: Inputs, phase: Phase) {
    for (name, shader, list) in [
        (c"raster_clusters", &shaders::RASTER_CLUSTERS_COMP, LIST_COMPUTE),
        (c"raster_large", &shaders::RASTER_LARGE_COMP, LIST_LARGE_TRIANGLES),
        (c"raster_tiles", &shaders::RASTER_LARGE_COMP, LIST_TILES),
    ] {
        commands.pass(name, Stage::Compute, |commands| {
            inputs.over_list(commands, shader, list, phase.pass(list))
        });
    }
}
