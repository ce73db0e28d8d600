//! The order of a frame's passes. Each one waits for the one before it.

use ash::vk;

use super::{Raster, Settings};
use crate::error::Result;
use crate::gpu::{Buffer, Commands, DepthUse, Stage};
use crate::layout::Frame;
use crate::passes::{
    Inputs, Phase, compact_indices, cull, cull_triangles, export_depth, forward, hardware_ids,
    order, pyramid, queries, raster, resolve, sky,
};

pub(super) struct Plan<'a> {
    pub inputs: Inputs<'a>,
    pub uniform: &'a Frame,
    /// A bit for each instance that the CPU's culls kept, if any ran.
    pub cpu_members: Option<&'a Buffer>,
    /// Its raster path is not `Auto`.
    pub settings: Settings,
    pub mesh_shaders: bool,
    /// Whether the view's images have never been used.
    pub new_targets: bool,
    /// False for a batch that adds to the picture.
    pub clears: bool,
}

impl Plan<'_> {
    pub fn record(&self, commands: &mut Commands) -> Result<()> {
        let (inputs, culls) = (self.inputs, self.settings.culls);
        self.begin(commands)?;
        commands.labelled(c"early phase", Stage::Compute, |commands| {
            self.phase(commands, Phase::Early)
        })?;
        if culls.hiz {
            pyramid::record(commands, inputs, Phase::Early)?;
        }
        if culls.queries {
            export_depth::record(commands, inputs.targets)?;
            queries::record(commands, inputs)?;
        }
        if self.phases().contains(&Phase::Late) {
            commands.labelled(c"late phase", Stage::Compute, |commands| {
                self.phase(commands, Phase::Late)
            })?;
        }
        if culls.hiz {
            // For the next frame's early phase.
            pyramid::record(commands, inputs, Phase::Late)?;
        }
        self.shade(commands)
    }

    /// Without an occlusion cull nothing is deferred.
    fn phases(&self) -> &'static [Phase] {
        let culls = self.settings.culls;
        if culls.hiz || culls.queries { &[Phase::Early, Phase::Late] } else { &[Phase::Early] }
    }

    fn begin(&self, commands: &mut Commands) -> Result<()> {
        let targets = self.inputs.targets;
        commands.pass(c"clear", Stage::Transfer, |commands| {
            if self.new_targets {
                commands.transition(
                    targets.images(),
                    0..1,
                    vk::ImageLayout::UNDEFINED,
                    vk::ImageLayout::GENERAL,
                );
                commands.zero(&targets.query_results);
            }
            commands.write(&targets.frame, self.uniform);
            commands.zero(&targets.counters);
            if let Some(members) = self.cpu_members {
                commands.copy(members, &self.inputs.lists.waiting_members);
            }
            if self.clears {
                commands.zero(&targets.visibility);
            }
            Ok(())
        })
    }

    fn phase(&self, commands: &mut Commands, phase: Phase) -> Result<()> {
        let inputs = self.inputs;
        cull::record(commands, inputs, phase)?;
        if inputs.targets.rasterisers.hardware {
            order::record(commands, inputs, phase)?;
            self.draw_with_hardware(commands, phase)?;
        }
        if inputs.targets.rasterisers.compute {
            raster::record(commands, inputs, phase)?;
        }
        Ok(())
    }

    fn draw_with_hardware(&self, commands: &mut Commands, phase: Phase) -> Result<()> {
        let (inputs, clear_depth) = (self.inputs, self.clears && phase == Phase::Early);
        if self.settings.raster != Raster::Indirect {
            if !self.mesh_shaders {
                cull_triangles::record(commands, inputs, phase, false)?;
            }
            return hardware_ids::record(commands, inputs, phase, self.mesh_shaders, clear_depth);
        }
        let culls = self.settings.culls;
        cull_triangles::record(commands, inputs, phase, culls.triangle && culls.hiz)?;
        compact_indices::record(commands, inputs, phase)?;
        if self.settings.prepass {
            forward::record_prepass(commands, inputs, phase, clear_depth)
        } else {
            forward::record_color(commands, inputs, &[phase], DepthUse::Nearer, clear_depth)
        }
    }

    fn shade(&self, commands: &mut Commands) -> Result<()> {
        if self.settings.raster != Raster::Indirect {
            return resolve::record(commands, self.inputs);
        }
        if self.settings.prepass {
            forward::record_color(commands, self.inputs, self.phases(), DepthUse::Equal, false)?;
        }
        sky::record(commands, self.inputs)
    }
}
