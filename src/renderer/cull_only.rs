//! Culling alone, for a host that draws with its own pipelines.

mod draw_list;

use ash::vk;

pub use draw_list::{DrawList, IndexedDraws};

use super::in_flight::{Reading, Report};
use super::plan::{Part, Plan};
use super::target::check_shared_depth;
use super::view::Request;
use super::{Raster, Recording, Renderer, Settings, Shot, Show, View};
use crate::error::{Error, Result, ensure};
use crate::gpu::{Commands, Descriptor, Stage, Timeline};
use crate::layout::SET_VIEW;
use crate::passes::{Phase, pyramid};

/// A depth image of the host's, to be read. It has the view's size and its reversed depths.
#[derive(Clone, Copy, Debug)]
pub struct SampledDepth {
    /// A 2D view of its depth alone, for sampling.
    pub view: vk::ImageView,
    /// The layout that it is in, and stays in: the general one, or one in which depth is read-only.
    pub layout: vk::ImageLayout,
}

impl SampledDepth {
    pub(super) fn validate(&self) -> Result<()> {
        use vk::ImageLayout as Layout;
        let can_be_sampled = matches!(
            self.layout,
            Layout::GENERAL
                | Layout::READ_ONLY_OPTIMAL
                | Layout::SHADER_READ_ONLY_OPTIMAL
                | Layout::DEPTH_READ_ONLY_OPTIMAL
                | Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL
                | Layout::DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL
        );
        ensure!(can_be_sampled, "depth cannot be sampled in {:?}", self.layout);
        Ok(())
    }
}

/// How far a frame that the host draws has come since its early cull.
pub(super) enum HalfCulled {
    /// With the times of the calls so far.
    AwaitsPyramid(Vec<Timeline>),
    AwaitsLateCull(Vec<Timeline>),
    /// Only a pyramid for the next frame may follow.
    Reported,
}

impl Plan {
    fn cull_for_host(&self, commands: &mut Commands, phase: Phase) {
        if self.phases().contains(&phase) {
            self.cull(commands, phase);
            self.prepare_hardware(commands, phase, Part::Main);
        }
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
    /// As [`Self::record`]; the `queries` cull is on, which needs cullet's own depth; or an
    /// orthographic camera has no far plane.
    ///
    /// # Safety
    /// See [`Recording`]. Until the frame's last draw, no view records a later state of the scene.
    pub unsafe fn record_early_cull(
        &mut self,
        recording: Recording,
        view: &mut View,
        shot: &Shot,
    ) -> Result<DrawList> {
        ensure!(!shot.settings.culls.queries, "the queries cull needs cullet to draw the frame");
        check_shared_depth(&shot.camera)?;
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
        let list = DrawList::of(&plan, Phase::Early);
        view.advance(plan, false);
        view.half_culled = Some(HalfCulled::AwaitsPyramid(timelines));
        Ok(list)
    }

    /// Builds the view's pyramid from the host's depth. The late cull needs one. Another after the
    /// late draws is optional, and makes the next frame's early cull a better guess.
    ///
    /// # Errors
    /// The view's last frame did not start with [`Self::record_early_cull`], `depth` cannot be
    /// sampled in its layout, or memory runs out.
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
        ensure!(view.half_culled.is_some(), "the view's frame has had no early cull");
        depth.validate()?;
        let depth = Descriptor::View(depth.view, depth.layout);
        let set = plan.storage.set_with_depth(plan.gpu(), &self.layouts.view, depth)?;
        let mut commands = Commands::new(&mut self.context);
        plan.resume(&mut commands);
        commands.bind_set(SET_VIEW, &set);
        commands.hold(set);
        commands.start_timing()?;
        pyramid::record(&mut commands, plan.inputs(), pyramid::Build::Plain);
        let timeline = commands.stop_timing();
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, None)? };
        view.has_history = true;
        if let Some(HalfCulled::AwaitsPyramid(timelines) | HalfCulled::AwaitsLateCull(timelines)) =
            &mut view.half_culled
        {
            timelines.push(timeline);
            view.half_culled = Some(HalfCulled::AwaitsLateCull(std::mem::take(timelines)));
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
        let Some(HalfCulled::AwaitsLateCull(timelines)) = &view.half_culled else {
            let order = "the late cull comes once, after an early cull and a pyramid";
            return Err(Error::Invalid(order.into()));
        };
        let mut timelines = timelines.clone();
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
        view.half_culled = Some(HalfCulled::Reported);
        Ok(DrawList::of(&plan, Phase::Late))
    }
}
