//! Draws scenes into views, in the caller's command buffers. It never submits, waits or presents.

mod batch;
mod calibrate;
mod cpu_culls;
mod cull_only;
mod frame;
mod gpu_scene;
mod in_flight;
mod markers;
mod outlines;
mod picture;
mod plan;
mod readback;
mod record;
#[cfg(feature = "hot-reload")]
mod reload;
mod samples;
mod settings;
mod shadows;
mod sizing;
mod stats;
mod storage;
mod target;
mod uniform;
mod view;

use std::sync::Arc;

use ash::vk;

pub use batch::Batch;
pub use cull_only::{DrawList, IndexedDraws, SampledDepth};
pub use gpu_scene::{GpuScene, SceneMemory};
pub use markers::{
    DrawMarkers, GpuMarkers, MAX_MARKERS, MarkerDepth, MarkerReadback, MarkerResults,
    MarkerSettings, TestedMarker,
};
pub use picture::{Differences, Picture};
pub use readback::Readback;
pub use samples::{MAX_COUNTED_BOXES, SampleReadback, Samples};
pub use settings::{Culls, Raster, Settings, Show};
pub use sizing::ListLimits;
pub use stats::{Counts, CpuCull, FrameStats, Funnel, Overflow};
pub use target::Target;
pub use view::{MAX_SIZE_PX, View, ViewImages};

pub use crate::passes::host::HostImage;

use crate::error::{Error, Result, ensure};
use crate::gpu::{Commands, Context, Gpu, SetLayout};
use crate::math::Camera;
use crate::passes::{self, Targets};
use crate::scene::Scene;
use gpu_scene::SceneStorage;
use in_flight::InFlight;
use plan::Plan;
use storage::ViewStorage;
use view::Request;

/// The format of a view's colour image. Its bytes are sRGB-encoded.
pub const COLOR_FORMAT: vk::Format = passes::COLOR_FORMAT;

/// A command buffer to record into.
///
/// Every `unsafe` method that takes one needs all of this to hold:
/// - It is recording, outside a render pass, for a queue with graphics and compute.
/// - It is submitted to that queue, after those that were recorded into before it.
/// - The [`Renderer`] is not dropped before it has finished.
///
/// The commands start and end with a full memory barrier, and leave other pipelines, descriptor
/// sets and dynamic state bound. A method that fails has recorded nothing, and changed nothing.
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
    in_flight: InFlight,
    context: Context,
    layouts: SetLayouts,
    auto: Raster,
}

struct SetLayouts {
    view: SetLayout,
    scene: SetLayout,
}

impl Renderer {
    /// Pipelines are made later, when a frame first needs them.
    ///
    /// # Errors
    /// Vulkan fails.
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let (view, scene) = (ViewStorage::set_layout(gpu)?, SceneStorage::set_layout(gpu)?);
        Ok(Self {
            in_flight: InFlight::default(),
            context: Context::new(gpu, &view, &scene)?,
            layouts: SetLayouts { view, scene },
            auto: if gpu.capabilities.compute_raster { Raster::Mixed } else { Raster::Indirect },
        })
    }

    /// Records the copies that put `scene` on the GPU. [`GpuScene::new`] leaves them to its first frame.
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
        let uploaded = GpuScene::new(&self.context.gpu, scene)?;
        let (mut world, mut commands) = (uploaded.world(), Commands::new(&mut self.context));
        let snapshot = world.record_changes(&mut commands, &self.layouts.scene, scene.lighting)?;
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, None)? };
        world.commit(&snapshot);
        drop(world);
        Ok(uploaded)
    }

    /// Records one frame into the view's own images, after whatever has changed in the scene.
    /// With the default culls, its cost on the CPU depends only on those changes.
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

    /// The same, and then puts the picture into the host's images.
    ///
    /// # Errors
    /// As [`Self::record`], or the target's formats or layouts cannot be used.
    ///
    /// # Safety
    /// See [`Recording`]. The images are as [`HostImage`] says, hold the view at the target's offset,
    /// and last until the commands have finished.
    pub unsafe fn record_to(
        &mut self,
        recording: Recording,
        view: &mut View,
        shot: &Shot,
        target: &Target,
    ) -> Result<()> {
        let request = self.request(view, shot)?;
        target.validate(&self.context.gpu.capabilities, view.size, shot)?;
        let request =
            Request { target: Some(*target), shares_depth: target.depth.is_some(), ..request };
        // SAFETY: the caller's contract.
        unsafe { self.record_frame(recording, view, shot.scene, request) }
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
        ensure!(
            batch.is_none() || shot.settings.frozen.is_none(),
            "frozen culling cannot be drawn in batches"
        );
        let request = Request { batch: batch.cloned(), ..self.request(view, shot)? };
        // SAFETY: the caller's contract.
        unsafe { self.record_frame(recording, view, shot.scene, request) }
    }

    /// Whether the view's next frame would have other lists than its last, as after an overflow.
    ///
    /// # Errors
    /// As [`Self::record`].
    pub fn lists_will_grow(&self, view: &View, shot: &Shot) -> Result<bool> {
        let raster = self.request(view, shot)?.settings.raster;
        self.last_frame(view)?;
        Ok(view.lists_will_grow(&self.context.gpu, shot.scene.world().worst_case(), raster))
    }

    /// Checks a shot, and chooses its raster path.
    fn request(&self, view: &View, shot: &Shot) -> Result<Request> {
        let (gpu, Settings { raster, lod_error_px, frozen, .. }) =
            (&self.context.gpu, shot.settings);
        let device = &gpu.capabilities;
        ensure!(Arc::ptr_eq(&shot.scene.world().gpu, gpu), "the scene is on another device");
        ensure!(
            lod_error_px >= 0.0 && lod_error_px.is_finite(),
            "the LOD error must be 0 or more, not {lod_error_px}"
        );
        frozen.iter().chain([&shot.camera]).try_for_each(Camera::validate)?;
        view.check_size(gpu)?;
        if let Some(feature) = raster.missing_feature(device) {
            return Err(Error::Unsupported(format!(
                "{} lacks {feature}, which the {raster} path needs",
                device.name
            )));
        }
        let fits =
            Targets::visibility_bytes(view.size) <= device.limits.max_storage_buffer_range.into();
        let raster = match raster {
            Raster::Auto if fits || !self.auto.rasterisers().compute => self.auto,
            Raster::Auto => Raster::Indirect,
            fixed => fixed,
        };
        Ok(Request::new(shot.camera, Settings { raster, ..shot.settings }))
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
        let (plan, mut commands) = (self.last_frame(view)?, Commands::new(&mut self.context));
        plan.resume(&mut commands);
        passes::export_depth::record(&mut commands, &plan.storage.targets);
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, None) }
    }

    fn last_frame<'a>(&self, view: &'a View) -> Result<&'a Arc<Plan>> {
        let last = view.last.as_ref().filter(|last| Arc::ptr_eq(last.gpu(), &self.context.gpu));
        last.ok_or_else(|| Error::Invalid("the view has no frame from this device".into()))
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
