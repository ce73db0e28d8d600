//! Draws scenes into views, in the caller's command buffers. It never submits, waits or presents.

mod batch;
mod calibrate;
mod cpu_culls;
mod frame;
mod gpu_scene;
mod in_flight;
mod markers;
mod packing;
mod picture;
mod settings;
mod sizing;
mod stats;
mod textures;
mod uniform;
mod view;

use std::sync::Arc;

use ash::vk;

pub use batch::Batch;
pub use gpu_scene::{GpuScene, SceneMemory};
pub use markers::{
    DrawMarkers, GpuMarkers, MAX_MARKERS, MarkerDepth, MarkerReadback, MarkerResults,
    MarkerSettings, TestedMarker,
};
pub use picture::{Differences, Picture, Readback};
pub use settings::{Culls, Raster, Settings};
pub use sizing::ListLimits;
pub use stats::{Counts, CpuCull, FrameStats, Funnel, Overflow};
pub use view::{MAX_SIZE_PX, View, ViewImages};

use crate::error::{Error, Result, ensure};
use crate::gpu::{Buffer, Commands, Gpu, Memory, Pipelines, SetLayout, Stage};
use crate::math::Camera;
use crate::passes::{self, Inputs, Targets};
use crate::scene::Scene;
use in_flight::{InFlight, Report};
use view::Drawn;

/// The format of a view's colour image. Its bytes are sRGB-encoded.
pub const COLOR_FORMAT: vk::Format = passes::COLOR_FORMAT;

/// A command buffer to record into.
///
/// Every `unsafe` method that takes one needs all of this to hold:
/// - It is recording, outside a render pass, for a queue with graphics and compute.
/// - It is submitted to that queue, after those that were recorded into before it, unless the
///   method fails; then it is discarded.
/// - The [`Renderer`] is not dropped before it has finished.
///
/// The commands start and end with a full memory barrier, and leave other pipelines, descriptor
/// sets and dynamic state bound.
#[derive(Clone, Copy, Debug)]
pub struct Recording {
    /// The command buffer.
    pub command_buffer: vk::CommandBuffer,
    /// The caller's number for this frame, by which [`Renderer::retire`] learns that it is done.
    pub frame_number: u64,
}

/// What to draw, from where, and how.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    /// The scene.
    pub scene: &'a GpuScene,
    /// The camera.
    pub camera: Camera,
    /// The raster path, the culls and the level of detail.
    pub settings: Settings,
}

/// The pipelines for one device, and what frames in flight still use.
pub struct Renderer {
    gpu: Arc<Gpu>,
    in_flight: InFlight,
    pipelines: Pipelines,
    marker_pipelines: Pipelines,
    marker_layout: SetLayout,
    view_layout: SetLayout,
    scene_layout: SetLayout,
    auto: Raster,
}

impl Renderer {
    /// Pipelines are made later, when a frame first needs them.
    ///
    /// # Errors
    /// Vulkan fails.
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let (view_layout, scene_layout) = (View::set_layout(gpu)?, GpuScene::set_layout(gpu)?);
        let marker_layout = markers::set_layout(gpu)?;
        Ok(Self {
            gpu: gpu.clone(),
            in_flight: InFlight::default(),
            pipelines: Pipelines::new(gpu, &[&view_layout, &scene_layout])?,
            marker_pipelines: Pipelines::new(gpu, &[&view_layout, &marker_layout])?,
            marker_layout,
            view_layout,
            scene_layout,
            auto: if gpu.capabilities.compute_raster { Raster::Mixed } else { Raster::Indirect },
        })
    }

    /// Records the copies that put `scene` on the GPU. Later commands can draw it.
    ///
    /// # Errors
    /// The scene passes a limit of the device, or memory runs out.
    ///
    /// # Safety
    /// See [`Recording`].
    pub unsafe fn record_upload(
        &mut self,
        recording: Recording,
        scene: &Scene,
    ) -> Result<GpuScene> {
        // SAFETY: the caller's contract; `in_flight` holds what the commands use.
        let mut commands =
            unsafe { Commands::new(&self.gpu, recording.command_buffer, &mut self.pipelines) };
        commands.barrier(Stage::Transfer);
        let (uploaded, staging) =
            commands.labelled(c"cullet upload", Stage::Transfer, |commands| {
                GpuScene::upload(&self.gpu, commands, &self.scene_layout, scene)
            })?;
        commands.barrier(Stage::Outside);
        self.in_flight.hold(recording.frame_number, (staging, uploaded.storage.clone()), None);
        Ok(uploaded)
    }

    /// Records one frame of `view`. With the default culls, its cost on the CPU does not depend on the scene.
    ///
    /// # Errors
    /// The camera, size or settings are invalid, the device lacks the raster path, or memory runs out.
    ///
    /// # Safety
    /// See [`Recording`].
    pub unsafe fn record(
        &mut self,
        recording: Recording,
        view: &mut View,
        shot: &Shot,
    ) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { self.record_batch(recording, view, shot, None) }
    }

    /// Records a frame that draws only `batch`, for pictures whose frames lose geometry at any list
    /// size. A batch that is [`continuing`](Batch::continuing) needs the same shot and size as the last.
    ///
    /// # Errors
    /// As [`Self::record`].
    ///
    /// # Safety
    /// See [`Recording`]. A batch that continues follows another batch.
    pub unsafe fn record_batch(
        &mut self,
        recording: Recording,
        view: &mut View,
        shot: &Shot,
        batch: Option<&Batch>,
    ) -> Result<()> {
        let raster = self.choose_raster(view, shot)?;
        let storage = view.storage_for(&self.gpu, &self.view_layout, shot.scene, raster)?;
        let last =
            view.drawn.as_ref().filter(|last| Arc::ptr_eq(&last.storage.targets, &storage.targets));
        let clip_from_view = shot.camera.clip_from_view(view.size, &shot.scene.bounds());
        let history = last.filter(|last| !last.is_cut_to(shot)).and_then(|last| last.history);
        let uniform = uniform::frame_uniform(
            &self.gpu.capabilities,
            shot,
            &storage,
            clip_from_view,
            history,
            batch,
        );
        let (cpu_members, cpu_culls) = cpu_culls::run(&self.gpu, shot, view.size)?;
        let plan = frame::Plan {
            inputs: Inputs {
                targets: &storage.targets,
                lists: &storage.lists,
                contents: shot.scene.contents,
            },
            uniform: &uniform,
            cpu_members: cpu_members.as_ref(),
            settings: Settings { raster, ..shot.settings },
            mesh_shaders: self.gpu.capabilities.mesh_shaders,
            new_targets: last.is_none(),
            clears: last.is_none() || !batch.is_some_and(|batch| batch.continues),
        };

        let mut meter = self.in_flight.take_meter(&self.gpu)?;
        // SAFETY: the caller's contract; `in_flight` holds what the commands use.
        let mut commands =
            unsafe { Commands::new(&self.gpu, recording.command_buffer, &mut self.pipelines) };
        commands.bind_sets([&storage.set, &shot.scene.storage.set]);
        commands.start_timing(&mut meter.queries);
        commands.labelled(c"cullet frame", Stage::Outside, |commands| plan.record(commands))?;
        commands.barrier(Stage::Transfer);
        commands.copy(&storage.targets.counters, &meter.counters);
        commands.finish();

        let report = Report {
            meter,
            raster,
            cpu_culls,
            capacities: storage.lists.capacities,
            demand: view.asked.clone(),
        };
        let history = shot.settings.culls.hiz.then_some(uniform.now);
        let drawn = Drawn {
            storage,
            scene: shot.scene.storage.clone(),
            camera: shot.camera,
            clip_from_view,
            history,
        };
        self.in_flight.hold(recording.frame_number, (drawn.clone(), cpu_members), Some(report));
        view.drawn = Some(drawn);
        Ok(())
    }

    /// Whether the view's next frame would have other lists than its last, as after an overflow.
    ///
    /// # Errors
    /// As [`Self::record`].
    pub fn lists_will_grow(&self, view: &View, shot: &Shot) -> Result<bool> {
        let next = view.capacities(&self.gpu, shot.scene, self.choose_raster(view, shot)?);
        Ok(self.last_frame(view)?.storage.lists.capacities != next)
    }

    fn choose_raster(&self, view: &View, shot: &Shot) -> Result<Raster> {
        let (device, Settings { raster, lod_error_px, .. }) =
            (&self.gpu.capabilities, shot.settings);
        ensure!(Arc::ptr_eq(&shot.scene.storage.gpu, &self.gpu), "the scene is on another device");
        ensure!(
            lod_error_px >= 0.0 && lod_error_px.is_finite(),
            "the LOD error must be 0 or more, not {lod_error_px}"
        );
        shot.camera.validate()?;
        view.check_size(&self.gpu)?;
        if let Some(feature) = raster.missing_feature(device) {
            return Err(Error::Unsupported(format!(
                "{} lacks {feature}, which the {raster} path needs",
                device.name
            )));
        }
        let fits =
            Targets::visibility_bytes(view.size) <= device.limits.max_storage_buffer_range.into();
        Ok(match raster {
            Raster::Auto if fits || !self.auto.rasterisers().compute => self.auto,
            Raster::Auto => Raster::Indirect,
            fixed => fixed,
        })
    }

    /// Completes the depth image of the view's last frame, which the compute rasteriser does not
    /// write. On the other paths it is complete already.
    ///
    /// # Errors
    /// The view has no frame from this device, or Vulkan fails.
    ///
    /// # Safety
    /// See [`Recording`].
    pub unsafe fn record_depth(&mut self, recording: Recording, view: &View) -> Result<()> {
        let drawn = self.last_frame(view)?;

        // SAFETY: the caller's contract; `in_flight` holds what the commands use.
        let mut commands =
            unsafe { Commands::new(&self.gpu, recording.command_buffer, &mut self.pipelines) };
        commands.bind_sets([&drawn.storage.set, &drawn.scene.set]);
        passes::export_depth::record(&mut commands, &drawn.storage.targets)?;
        commands.finish();
        self.in_flight.hold(recording.frame_number, drawn.clone(), None);
        Ok(())
    }

    /// Records a copy of the view's last frame to the CPU.
    ///
    /// # Errors
    /// As [`Self::record_depth`].
    ///
    /// # Safety
    /// See [`Recording`].
    pub unsafe fn record_readback(
        &mut self,
        recording: Recording,
        view: &View,
    ) -> Result<Readback> {
        let drawn = self.last_frame(view)?;
        let targets = &drawn.storage.targets;
        let bytes = targets.size().as_u64vec2().element_product() * 4;
        let buffer = |name| Buffer::new(&self.gpu, name, bytes, Memory::Readback);
        let buffers = Arc::new([buffer("colour readback")?, buffer("depth readback")?]);
        // SAFETY: the caller's contract; `in_flight` holds what the commands use.
        let mut commands = unsafe {
            self.record_depth(recording, view)?;
            Commands::new(&self.gpu, recording.command_buffer, &mut self.pipelines)
        };
        commands.barrier(Stage::Transfer);
        commands.copy_from_image(&targets.color, &buffers[0]);
        commands.copy_from_image(&targets.depth, &buffers[1]);
        commands.finish();
        self.in_flight.hold(recording.frame_number, (drawn.clone(), buffers.clone()), None);
        Ok(Readback { buffers, size: targets.size(), clip_from_view: drawn.clip_from_view })
    }

    fn last_frame<'a>(&self, view: &'a View) -> Result<&'a Drawn> {
        let drawn = view.drawn.as_ref().filter(|drawn| Arc::ptr_eq(&drawn.scene.gpu, &self.gpu));
        drawn.ok_or_else(|| Error::Invalid("the view has no frame from this device".into()))
    }

    /// Frees what frames up to `completed_frame` used, lets their views' lists grow, and returns
    /// their reports in the order they were recorded.
    ///
    /// # Errors
    /// The device was lost.
    ///
    /// # Safety
    /// Every command buffer recorded with a number up to `completed_frame` has finished.
    pub unsafe fn retire(&mut self, completed_frame: u64) -> Result<Vec<FrameStats>> {
        self.in_flight.retire(completed_frame)
    }
}

/// The flags whose conditions hold.
fn bits<const N: usize>(flags: [(bool, u32); N]) -> u32 {
    flags.into_iter().filter(|(holds, _)| *holds).map(|(_, flag)| flag).sum()
}
