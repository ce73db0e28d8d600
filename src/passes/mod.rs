//! One file for each pass, or run of related passes. Passes never call each other: `renderer::frame`
//! orders them. `targets` and `lists` hold the buffers and images that they share.

pub(crate) mod compact_indices;
pub(crate) mod cull;
pub(crate) mod cull_triangles;
pub(crate) mod export_depth;
pub(crate) mod forward;
pub(crate) mod hardware_ids;
pub(crate) mod host;
mod lists;
pub(crate) mod markers;
pub(crate) mod order;
pub(crate) mod pyramid;
pub(crate) mod queries;
pub(crate) mod raster;
pub(crate) mod reproject;
pub(crate) mod resolve;
pub(crate) mod shadow;
pub(crate) mod show;
pub(crate) mod sky;
pub(crate) mod sort;
mod targets;
pub(crate) mod update;
pub(crate) mod whole;

use std::mem::offset_of;
use std::ops::Range;

use glam::UVec2;

pub(crate) use lists::{Capacities, Lists};
pub(crate) use targets::{COLOR_FORMAT, LINEAR_FORMAT, Rasterisers, Targets, TargetsDesc};

use crate::gpu::{Commands, DepthUse, GraphicsDesc, Shader, Tier, Variant, shaders};
use crate::layout::{
    CLASS_COUNT, CLASS_DOUBLE_SIDED, CLASS_MASKED, ClassDraws, Counters, IndexedDraw, ListCounter,
    MOST_QUERIES, PHASE_EARLY, PHASE_LATE, PIXEL_TILE, Pass, SortedWorkgroups, WholeDraw,
};

impl Default for Pass {
    fn default() -> Self {
        bytemuck::Zeroable::zeroed()
    }
}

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
        Pass { phase: self as u32, selector, ..Pass::default() }
    }
}

/// Surfaces that one pipeline draws. Opaque classes have the lower numbers.
#[derive(Clone, Copy)]
pub(crate) struct DrawClass(u32);

impl DrawClass {
    pub fn is_masked(self) -> bool {
        self.0 & CLASS_MASKED != 0
    }

    pub fn is_double_sided(self) -> bool {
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

    /// Where the count of its indexed draws is in the counters.
    pub fn count_offset(self, phase: Phase) -> u64 {
        self.argument_offset(phase, offset_of!(ClassDraws, draw_count))
    }

    /// Where those draws start in theirs.
    pub fn draws_offset(self, phase: Phase, lists: &Lists) -> u64 {
        u64::from(self.slot(phase) * lists.draws_per_class) * size_of::<IndexedDraw>() as u64
    }
}

/// Where the draw of a whole list is in the counters.
pub(crate) fn whole_draw_offset(list: u32) -> u64 {
    (offset_of!(Counters, whole_draws) + list as usize * size_of::<WholeDraw>()) as u64
}

pub(crate) fn list_counter_offset(list: u32) -> usize {
    offset_of!(Counters, lists) + list as usize * size_of::<ListCounter>()
}

/// What a scene has in it, so that passes and shader code for the rest are left out.
#[derive(Clone, Copy, Default)]
pub(crate) struct Contents {
    pub instance_groups: u32,
    /// Groups before this one are left to the PVS.
    pub first_queried_group: u32,
    /// A bit for each draw class in use.
    pub classes: u32,
    pub has_blended: bool,
    /// What its materials need.
    pub tier: Tier,
}

impl Contents {
    fn queried_groups(self) -> Range<u32> {
        self.first_queried_group..self.instance_groups
    }

    /// A power of two, since those runs of groups are neighbours.
    pub fn groups_per_query(self) -> u32 {
        (self.queried_groups().len() as u32).div_ceil(MOST_QUERIES).next_power_of_two()
    }

    /// Opaque before alpha-masked.
    pub fn classes(self) -> impl Iterator<Item = DrawClass> {
        (0..CLASS_COUNT).filter(move |class| self.classes >> class & 1 != 0).map(DrawClass)
    }
}

/// Everything that a pass records with.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub targets: &'a Targets,
    pub lists: &'a Lists,
    pub contents: Contents,
    /// What the frame's settings need of the shading, whatever the materials.
    pub least_tier: Tier,
}

impl Inputs<'_> {
    fn classes(&self) -> impl Iterator<Item = DrawClass> {
        self.contents.classes()
    }

    /// For passes that read a material only to cut holes.
    fn depth_variant(&self, masked: bool) -> Variant {
        let tier = if masked { self.contents.tier } else { Tier::Plain };
        Variant { masked, tier, ..Variant::default() }
    }

    fn shading_variant(&self) -> Variant {
        Variant { tier: self.contents.tier.max(self.least_tier), ..Variant::default() }
    }

    /// Runs `shader` over the items that earlier passes put on a list in the pass's phase.
    fn over_list(&self, commands: &mut Commands, shader: &'static Shader, list: u32, pass: Pass) {
        let shader = shader.with(self.depth_variant(self.classes().any(DrawClass::is_masked)));
        let offset = list_counter_offset(list + pass.phase) + offset_of!(ListCounter, workgroups);
        commands.dispatch_indirect(shader, pass, &self.targets.counters, offset);
    }

    /// Runs `shader` over the sorted hardware list, as a field of [`SortedWorkgroups`] says.
    fn over_sorted(
        &self,
        commands: &mut Commands,
        shader: &'static Shader,
        pass: Pass,
        field: usize,
    ) {
        let offset = offset_of!(Counters, sorted)
            + pass.phase as usize * size_of::<SortedWorkgroups>()
            + field;
        commands.dispatch_indirect(shader.plain(), pass, &self.targets.counters, offset);
    }

    fn over_pixels(&self, commands: &mut Commands, shader: &'static Shader, pass: Pass) {
        let workgroups = tiles(self.targets.size(), PIXEL_TILE);
        commands.dispatch(shader.with(self.shading_variant()), pass, workgroups);
    }
}

/// A pipeline that runs `fragment` for every pixel.
fn whole_picture(fragment: &'static Shader, depth: DepthUse) -> GraphicsDesc {
    GraphicsDesc::new(shaders::WHOLE_PICTURE_VERT.plain(), Some(fragment.plain()), depth)
}

fn tiles(size: UVec2, tile_px: u32) -> UVec2 {
    size.map(|side| side.div_ceil(tile_px))
}
