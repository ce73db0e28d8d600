//! One file for each pass, or run of related passes. Passes never call each other: `renderer::frame`
//! orders them. `targets` and `lists` hold the buffers and images that they share.

pub(crate) mod compact_indices;
pub(crate) mod cull;
pub(crate) mod cull_triangles;
pub(crate) mod export_depth;
pub(crate) mod forward;
pub(crate) mod hardware_ids;
mod lists;
pub(crate) mod markers;
pub(crate) mod order;
pub(crate) mod pyramid;
pub(crate) mod queries;
pub(crate) mod raster;
pub(crate) mod resolve;
pub(crate) mod sky;
mod targets;

use std::mem::offset_of;

use glam::UVec2;

pub(crate) use lists::{Capacities, Lists};
pub(crate) use targets::{COLOR_FORMAT, Rasterisers, Targets};

use crate::error::Result;
use crate::gpu::{Commands, Shader, Variant};
use crate::layout::{
    CLASS_COUNT, CLASS_DOUBLE_SIDED, CLASS_MASKED, ClassDraws, Counters, ListCounter, MOST_QUERIES,
    PHASE_EARLY, PHASE_LATE, PIXEL_TILE, Pass, SortedWorkgroups,
};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub(crate) enum Phase {
    /// Draws what last frame's depth does not hide.
    Early = PHASE_EARLY,
    /// Draws what the early phase wrongly left out.
    Late = PHASE_LATE,
}

impl Phase {
    fn pass(self, selector: u32) -> Pass {
        Pass { phase: self as u32, selector }
    }
}

/// Surfaces that one pipeline draws. Opaque classes have the lower numbers.
#[derive(Clone, Copy)]
struct DrawClass(u32);

impl DrawClass {
    fn is_masked(self) -> bool {
        self.0 & CLASS_MASKED != 0
    }

    fn is_double_sided(self) -> bool {
        self.0 & CLASS_DOUBLE_SIDED != 0
    }

    fn slot(self, phase: Phase) -> u32 {
        phase as u32 * CLASS_COUNT + self.0
    }

    /// Where a field of the class's [`ClassDraws`] is in the counters.
    fn argument_offset(self, phase: Phase, field: usize) -> u64 {
        (offset_of!(Counters, classes)
            + self.slot(phase) as usize * size_of::<ClassDraws>()
            + field) as u64
    }
}

/// What a scene has in it, so that passes and shader code for the rest are left out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    pub instance_groups: u32,
    /// A bit for each draw class in use.
    pub classes: u32,
    pub textured: bool,
}

impl Contents {
    /// A power of two, since those runs of groups are neighbours.
    pub fn groups_per_query(self) -> u32 {
        self.instance_groups.div_ceil(MOST_QUERIES).next_power_of_two()
    }
}

/// Everything that a pass records with.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub targets: &'a Targets,
    pub lists: &'a Lists,
    pub contents: Contents,
}

impl Inputs<'_> {
    /// Opaque before alpha-masked.
    fn classes(&self) -> impl Iterator<Item = DrawClass> {
        (0..CLASS_COUNT).filter(|class| self.contents.classes >> class & 1 != 0).map(DrawClass)
    }

    fn variant(&self, masked: bool) -> Variant {
        Variant { masked, textured: self.contents.textured, from_mesh: false }
    }

    /// Runs `shader` over the items that earlier passes put on a list.
    fn over_list(
        &self,
        commands: &mut Commands,
        shader: &'static Shader,
        phase: Phase,
        list: u32,
    ) -> Result<()> {
        let counter =
            offset_of!(Counters, lists) + (list + phase as u32) as usize * size_of::<ListCounter>();
        let shader = shader.with(self.variant(self.classes().any(DrawClass::is_masked)));
        let offset = counter + offset_of!(ListCounter, workgroups);
        commands.dispatch_indirect(shader, phase.pass(list), &self.targets.counters, offset as u64)
    }

    /// Runs `shader` over the sorted hardware list, as a field of [`SortedWorkgroups`] says.
    fn over_sorted(
        &self,
        commands: &mut Commands,
        shader: &'static Shader,
        pass: Pass,
        field: usize,
    ) -> Result<()> {
        let offset = offset_of!(Counters, sorted)
            + pass.phase as usize * size_of::<SortedWorkgroups>()
            + field;
        let shader = shader.with(Variant::default());
        commands.dispatch_indirect(shader, pass, &self.targets.counters, offset as u64)
    }

    fn over_pixels(&self, commands: &mut Commands, shader: &'static Shader) -> Result<()> {
        let workgroups = tiles(self.targets.size(), PIXEL_TILE);
        commands.dispatch(shader.with(self.variant(false)), Phase::Early.pass(0), workgroups)
    }
}

fn tiles(size: UVec2, tile_px: u32) -> UVec2 {
    size.map(|side| side.div_ceil(tile_px))
}
