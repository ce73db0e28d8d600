//! Culling alone, for a host that draws with its own pipelines.

use std::sync::Arc;

use ash::vk;

use super::in_flight::{Reading, Report};
use super::plan::Plan;
use super::uniform::Part;
use super::view::Request;
use super::{Raster, Recording, Renderer, Settings, Shot, Show, View};
use crate::error::{Error, Result, ensure};
use crate::gpu::{Commands, Descriptor, Stage, Timeline};
use crate::layout::{LIST_BLENDED, SET_SCENE, SET_VIEW};
use crate::passes::{Phase, pyramid, whole_draw_offset};

/// A depth image of the host's, to be read. It has the view's size and its reversed depths.
#[derive(Clone, Copy, Debug)]
pub struct SampledDepth {
    /// A view of it for sampling.
    pub view: vk::ImageView,
    /// The layout that it is in, and stays in.
    pub layout: vk::ImageLayout,
}

/// The arguments of one `vkCmdDrawIndexedIndirectCount`, for surfaces that one pipeline can draw.
#[derive(Clone, Copy, Debug)]
pub struct IndexedDraws {
    /// Whether back faces are to be drawn too. Front faces are counter-clockwise.
    pub double_sided: bool,
    /// Whether the materials have holes. Those that do not must be drawn solid.
    pub masked: bool,
    /// Where the draws start in [`DrawList::draws`]. They are tightly packed.
    pub draws_offset: u64,
    /// Where their count is in [`DrawList::counts`].
    pub count_offset: u64,
    /// The most that the count can be.
    pub most_draws: u32,
}

/// What one phase has left to draw. It is valid until the view's next frame is recorded, for
/// commands with the same frame number.
#[derive(Clone, Debug)]
pub struct DrawList {
    /// Sets 0 and 1, of the [layouts](Renderer::set_layouts) that `cullet.glsl` declares.
    pub sets: [vk::DescriptorSet; 2],
    /// 32-bit indices, which `cullet_vertex` turns into vertices.
    pub indices: vk::Buffer,
    /// `VkDrawIndexedIndirectCommand`s.
    pub draws: vk::Buffer,
    /// Draw counts, among other things.
    pub counts: vk::Buffer,
    /// Opaque before masked.
    pub classes: Vec<IndexedDraws>,
    /// After the late cull, if the scene has blended surfaces: where in `counts` the one
    /// `VkDrawIndirectCommand` is that draws them back to front. Cull back faces, and use
    /// `cullet_blended_vertex`.
    pub blended_offset: Option<u64>,
}

/// A frame whose early cull has been recorded, and whose late cull has not.
pub(super) struct HalfCulled {
    timelines: Vec<Timeline>,
    has_pyramid: bool,
}

impl Plan {
    fn draw_list(&self, phase: Phase) -> DrawList {
        let (inputs, lists) = (self.inputs(), &self.storage.lists);
        let classes = inputs.contents.classes().map(|class| IndexedDraws {
            double_sided: class.is_double_sided(),
            masked: class.is_masked(),
            draws_offset: class.draws_offset(phase, lists),
            count_offset: class.count_offset(phase),
            most_draws: lists.draws_per_class,
        });
        let has_blended = phase == Phase::Late && self.draws_blended();
        DrawList {
            sets: self.sets(),
            indices: lists.indices.handle(),
            draws: lists.draws.handle(),
            counts: inputs.targets.counters.handle(),
            classes: classes.collect(),
            blended_offset: has_blended.then(|| whole_draw_offset(LIST_BLENDED)),
        }
    }

    pub(super) fn sets(&self) -> [vk::DescriptorSet; 2] {
        [self.storage.set.handle, self.scene.storage.set.handle]
    }

    fn cull_for_host(&self, commands: &mut Commands, phase: Phase) {
        if self.phases().contains(&phase) {
            self.cull(commands, phase);
            self.prepare_hardware(commands, phase, Part::Main);
        }
    }

    /// Binds a frame that is already under way, or over, and keeps it alive.
    pub(super) fn resume(self: &Arc<Self>, commands: &mut Commands) {
        commands.bind_set(SET_VIEW, &self.storage.set);
        commands.bind_set(SET_SCENE, &self.scene.storage.set);
        commands.hold(self.clone());
    }
}

impl Renderer {
    /// The layouts of descriptor sets 0 and 1, for pipelines whose shaders include `cullet.glsl`.
    pub fn set_layouts(&self) -> [vk::DescriptorSetLayout; 2] {
        [self.layouts.view.handle(), self.layouts.scene.handle()]
    }

    /// Starts a frame that the host draws: returns what the last frame's pyramid does not hide.
    /// Draw that, then call [`Self::record_pyramid`] and [`Self::record_late_cull`].
    ///
    /// Of the settings, only the culls, the LOD error and the order of draws count.
    ///
    /// # Errors
    /// As [`Self::record`], or the `queries` cull is on, which needs cullet's own depth.
    ///
    /// # Safety
    /// See [`Recording`].
    pub unsafe fn record_early_cull(
        &mut self,
        recording: Recording,
        view: &mut View,
        shot: &Shot,
    ) -> Result<DrawList> {
        ensure!(!shot.settings.culls.queries, "the queries cull needs cullet to draw the frame");
        let settings = Settings {
            raster: Raster::Indirect,
            shadows: false,
            show: Show::Shaded,
            frozen: None,
            ..shot.settings
        };
        let request =
            Request { shares_depth: true, ..self.request(view, &Shot { settings, ..*shot })? };
        let (mut world, mut commands) = (shot.scene.world(), Commands::new(&mut self.context));
        commands.start_timing()?;
        let plan = commands.labelled(c"cullet early cull", Stage::Compute, |commands| {
            let scene = world.record_changes(commands, &self.layouts.scene, shot.scene.lighting)?;
            let plan = view.plan(commands, &self.layouts.view, &mut world, &scene, request)?;
            plan.start(commands)?;
            plan.cull_for_host(commands, Phase::Early);
            Ok::<_, Error>(plan)
        })?;
        let timelines = vec![commands.stop_timing()];
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, None)? };
        world.commit(&plan.scene);
        let list = plan.draw_list(Phase::Early);
        view.advance(plan, false);
        view.half_culled = Some(HalfCulled { timelines, has_pyramid: false });
        Ok(list)
    }

    /// Builds the view's pyramid from the host's depth. The late cull needs one. Another after the
    /// late draws is optional, and makes the next frame's early cull a better guess.
    ///
    /// # Errors
    /// The view's last frame did not start with [`Self::record_early_cull`], or memory runs out.
    ///
    /// # Safety
    /// See [`Recording`]. `depth` is as [`SampledDepth`] says until the commands have finished.
    pub unsafe fn record_pyramid(
        &mut self,
        recording: Recording,
        view: &mut View,
        depth: SampledDepth,
    ) -> Result<()> {
        let plan = self.last_frame(view)?.clone();
        ensure!(plan.settings.raster == Raster::Indirect, "the view's frame has had no early cull");
        let depth = Descriptor::View(depth.view, depth.layout);
        let set = plan.storage.set_with_depth(plan.gpu(), &self.layouts.view, depth)?;
        let mut commands = Commands::new(&mut self.context);
        plan.resume(&mut commands);
        commands.bind_set(SET_VIEW, &set);
        commands.hold(set);
        commands.start_timing()?;
        pyramid::record(&mut commands, plan.inputs(), false);
        let timeline = commands.stop_timing();
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, None)? };
        view.has_history = true;
        if let Some(half) = &mut view.half_culled {
            half.timelines.push(timeline);
            half.has_pyramid = true;
        }
        Ok(())
    }

    /// Returns what the early cull held back and the pyramid does not hide. The frame's report,
    /// with the time of cullet's passes so far, then comes from [`Self::retire`].
    ///
    /// # Errors
    /// The early cull or the pyramid has not been recorded, or memory runs out.
    ///
    /// # Safety
    /// See [`Recording`].
    pub unsafe fn record_late_cull(
        &mut self,
        recording: Recording,
        view: &mut View,
    ) -> Result<DrawList> {
        let plan = self.last_frame(view)?.clone();
        let half = view.half_culled.as_ref().filter(|half| half.has_pyramid);
        let out_of_order =
            || Error::Invalid("the late cull must follow an early cull and a pyramid".into());
        let mut timelines = half.ok_or_else(out_of_order)?.timelines.clone();
        let mut commands = Commands::new(&mut self.context);
        plan.resume(&mut commands);
        commands.start_timing()?;
        commands.labelled(c"cullet late cull", Stage::Compute, |commands| {
            plan.cull_for_host(commands, Phase::Late);
            if plan.draws_blended() {
                plan.prepare_blended(commands);
            }
        });
        timelines.push(commands.stop_timing());
        let report = Report {
            timelines,
            raster: Raster::Indirect,
            cpu_culls: plan.cpu.reports.clone(),
            reading: Reading::record(&mut commands, &plan, view)?,
            cascades: Vec::new(),
        };
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, Some(report))? };
        view.half_culled = None;
        Ok(plan.draw_list(Phase::Late))
    }
}
