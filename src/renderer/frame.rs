//! The order of a frame's passes. Each one waits for the one before it.

use std::mem::offset_of;

use ash::vk::ImageLayout;

use super::plan::{Part, Plan};
use super::{Raster, Show};
use crate::error::Result;
use crate::gpu::{Commands, DepthUse, Stage};
use crate::layout::{
    Counters, LIST_BLENDED, LIST_COMPUTE, LIST_HARDWARE, LIST_LARGE_TRIANGLES, SET_VIEW,
};
use crate::passes::pyramid::Build;
use crate::passes::{
    Phase, compact_indices, cull, cull_triangles, export_depth, forward, hardware_ids, host,
    list_counter_offset, order, pyramid, queries, raster, reproject, resolve, show, sky, sort,
    whole,
};

impl Plan {
    pub fn record(&self, commands: &mut Commands) -> Result<()> {
        let (inputs, culls) = (self.inputs(), self.settings.culls);
        self.start(commands)?;
        self.phase(commands, Phase::Early);
        if culls.uses_pyramid() {
            pyramid::record(commands, inputs, Build::Plain);
        }
        if culls.queries {
            export_depth::record(commands, inputs.targets);
            queries::record(commands, inputs);
        }
        if self.phases().contains(&Phase::Late) {
            self.phase(commands, Phase::Late);
        }
        if self.leaves_pyramid() {
            let build = if culls.uses_pyramid() { Build::AfterLate } else { Build::Plain };
            pyramid::record(commands, inputs, build);
        }
        if self.settings.frozen.is_some() {
            commands.pass(c"redraw", Stage::Transfer, |commands| self.redraw(commands))?;
        }
        if self.has_color() {
            self.shade(commands);
            self.annotate(commands)?;
        }
        self.compose(commands)
    }

    /// For the next frame's early phase, or to be shown.
    pub fn leaves_pyramid(&self) -> bool {
        self.settings.culls.uses_pyramid() || matches!(self.settings.show, Show::Pyramid(_))
    }

    /// All that comes before the early phase.
    pub fn start(&self, commands: &mut Commands) -> Result<()> {
        let targets = &self.storage.targets;
        commands.bind_set(SET_VIEW, &self.storage.set);
        if self.has_new_targets {
            commands.transition(
                targets.images(),
                0..1,
                ImageLayout::UNDEFINED,
                ImageLayout::GENERAL,
            );
            commands.barrier(Stage::Transfer);
            commands.zero(&targets.query_results, 0);
        }
        if self.is_seeded() {
            commands.labelled(c"seed", Stage::Compute, |commands| self.seed_pyramid(commands))?;
        }
        let kept = if self.is_seeded() { offset_of!(Counters, overflowed_lists) } else { 0 };
        self.begin(commands, Part::Main, kept)
    }

    /// Fills the pyramid from the last frame's depth and a prepass of the largest occluders.
    /// The prepass's own depth is then thrown away.
    fn seed_pyramid(&self, commands: &mut Commands) -> Result<()> {
        let inputs = self.inputs();
        self.begin(commands, Part::Seed, 0)?;
        reproject::record(commands, inputs, self.history.is_some());
        commands.pass(c"occluder_prepass", Stage::Compute, |commands| {
            cull::record_groups(commands, inputs, Phase::Early);
            reproject::record_pick(commands, inputs);
            cull::record_members(commands, inputs, Phase::Early);
            self.draw(commands, Phase::Early, Part::Seed);
        });
        commands.pass(c"seed_pyramid", Stage::Compute, |commands| {
            pyramid::record(commands, inputs, Build::Seeded)
        });
        Ok(())
    }

    /// Draws the clusters that the frozen camera kept, as the live one sees them.
    fn redraw(&self, commands: &mut Commands) -> Result<()> {
        self.begin(commands, Part::Redraw, list_counter_offset(LIST_LARGE_TRIANGLES))?;
        self.phases().iter().for_each(|&phase| self.draw(commands, phase, Part::Redraw));
        Ok(())
    }

    /// The first `kept_bytes` of the counters stay as they are.
    fn begin(&self, commands: &mut Commands, part: Part, kept_bytes: usize) -> Result<()> {
        let inputs = self.inputs();
        let targets = inputs.targets;
        commands.pass(c"clear", Stage::Transfer, |commands| {
            commands.write(&targets.frame, &self.uniform(part));
            commands.zero(&targets.counters, kept_bytes);
            if let Some(members) = &self.cpu.members {
                let bytes = u64::from(inputs.contents.instance_groups) * size_of::<u32>() as u64;
                commands.copy(members, &inputs.lists.waiting_members, bytes);
            }
            if self.clears() {
                commands.zero(&targets.visibility, 0);
                if targets.desc.instance_ids {
                    commands.zero_image(&targets.pixel_instances);
                }
                if self.drawn_first().is_some() {
                    commands.zero_image(&targets.color);
                }
            }
        });
        match self.host_depth(part) {
            Some((depth, offset)) => host::record_import(commands, inputs, &depth, offset),
            None => Ok(()),
        }
    }

    /// The host's depth is the live camera's, and is read once.
    fn host_depth(&self, part: Part) -> Option<(super::HostImage, glam::UVec2)> {
        let live = if self.settings.frozen.is_some() { Part::Redraw } else { Part::Main };
        let target = self.drawn_first().filter(|_| part == live)?;
        Some((target.depth?, target.offset))
    }

    fn phase(&self, commands: &mut Commands, phase: Phase) {
        let name = if phase == Phase::Early { c"early phase" } else { c"late phase" };
        commands.labelled(name, Stage::Compute, |commands| {
            self.cull(commands, phase);
            self.draw(commands, phase, Part::Main);
        });
    }

    /// From all instances to the clusters that a phase draws.
    pub fn cull(&self, commands: &mut Commands, phase: Phase) {
        cull::record_groups(commands, self.inputs(), phase);
        cull::record_members(commands, self.inputs(), phase);
    }

    fn draw(&self, commands: &mut Commands, phase: Phase, part: Part) {
        let inputs = self.inputs();
        let rasterisers = inputs.targets.desc.rasterisers;
        if rasterisers.hardware {
            self.prepare_hardware(commands, phase, part);
            self.draw_with_hardware(commands, phase, part);
        }
        if rasterisers.compute {
            if self.settings.deterministic {
                sort::record(commands, inputs, LIST_COMPUTE, phase);
            }
            raster::record(commands, inputs, phase);
        }
    }

    /// From a phase's clusters to the arguments that draw them.
    pub fn prepare_hardware(&self, commands: &mut Commands, phase: Phase, part: Part) {
        let (inputs, culls) = (self.inputs(), self.culls_of(part));
        if self.settings.deterministic {
            sort::record(commands, inputs, LIST_HARDWARE, phase);
        }
        order::record(commands, inputs, phase);
        if self.settings.raster == Raster::Indirect {
            cull_triangles::record(commands, inputs, phase, culls.triangle && culls.uses_pyramid());
            compact_indices::record(commands, inputs, phase);
        } else if !self.gpu().capabilities.mesh_shaders {
            cull_triangles::record(commands, inputs, phase, false);
        }
    }

    fn draw_with_hardware(&self, commands: &mut Commands, phase: Phase, part: Part) {
        let inputs = self.inputs();
        let clear = self.clears() && phase == Phase::Early && self.host_depth(part).is_none();
        if self.settings.raster != Raster::Indirect {
            hardware_ids::record(
                commands,
                inputs,
                phase,
                self.gpu().capabilities.mesh_shaders,
                clear,
            );
        } else if self.has_prepass() || part == Part::Seed {
            forward::record_prepass(commands, inputs, phase, clear);
        } else {
            forward::record_color(commands, inputs, &[phase], DepthUse::Nearer, clear);
        }
    }

    fn has_prepass(&self) -> bool {
        self.settings.prepass || !self.has_color() || self.settings.frozen.is_some()
    }

    fn shade(&self, commands: &mut Commands) {
        let inputs = self.inputs();
        if self.draws_opaque() && self.settings.raster != Raster::Indirect {
            resolve::record(commands, inputs);
        } else if self.draws_opaque() {
            if self.has_prepass() {
                forward::record_color(commands, inputs, self.phases(), DepthUse::Equal, false);
            }
            sky::record(commands, inputs);
        }
        if self.draws_blended() {
            self.prepare_blended(commands);
            export_depth::record(commands, inputs.targets);
            whole::record_blended(commands, inputs);
        }
    }

    pub fn prepare_blended(&self, commands: &mut Commands) {
        sort::record(commands, self.inputs(), LIST_BLENDED, Phase::Early);
        whole::record_arguments(commands);
    }

    /// The debug views that go over the picture.
    fn annotate(&self, commands: &mut Commands) -> Result<()> {
        let inputs = self.inputs();
        match self.settings.show {
            Show::Overdraw => {
                whole::record_arguments(commands);
                whole::record_overdraw(commands, inputs);
            }
            Show::Bounds => {
                self.phases()
                    .iter()
                    .for_each(|&phase| show::record_bounds(commands, inputs, phase));
            }
            Show::Pyramid(level) => show::record_pyramid(commands, inputs, level)?,
            Show::Occluders => {
                let (size, distances) = &self.cpu.occluder_distances;
                show::record_distances(commands, inputs, *size, distances)?;
            }
            _ => {}
        }
        let lines = self.outlines();
        if lines.is_empty() { Ok(()) } else { show::record_lines(commands, &lines) }
    }

    fn compose(&self, commands: &mut Commands) -> Result<()> {
        let Some(target) = &self.target else { return Ok(()) };
        let depth = target.depth.map(|depth| {
            let layout_before =
                if target.drawn_first { host::READ_LAYOUT } else { depth.layout_before };
            super::HostImage { layout_before, ..depth }
        });
        let images = [target.color, depth];
        host::record_compose(commands, self.inputs(), images, target.offset, target.drawn_first)
    }
}
