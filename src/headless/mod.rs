//! Rendering without a window or any Vulkan of one's own.
//!
//! A program with a window can use the same parts: an [`Instance`], an [`Adapter`] and its [`Queue`].

mod device;
mod instance;
mod queue;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use device::{Adapter, Device, DeviceOptions};
pub use instance::Instance;
pub use queue::{Queue, Submission};

use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::math::Aabb;
use crate::renderer::{
    Batch, Counts, CpuCull, FrameStats, GpuMarkers, GpuScene, MarkerDepth, MarkerResults,
    MarkerSettings, Overflow, Picture, Raster, Renderer, Samples, Shot, View,
};
use crate::scene::Scene;
use crate::visibility::Marker;

/// A [`Renderer`] with a device and a queue of its own.
pub struct Headless {
    // Dropped first: it waits for the frames that the renderer's objects are in.
    queue: Queue,
    renderer: Renderer,
    finished: Vec<FrameStats>,
    calibrated: bool,
}

/// How a whole picture was drawn.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The path that drew it.
    pub raster: Raster,
    /// The CPU's culls that were on.
    pub cpu_culls: Vec<CpuCull>,
    /// The counts of all its batches together.
    pub counts: Counts,
    /// How many parts it was drawn in: 1, unless a list could not grow far enough.
    pub batches: u32,
    /// How many attempts overflowed a list.
    pub overflows: u32,
}

impl Headless {
    /// Opens a device.
    ///
    /// # Errors
    /// [`Error::Unsupported`] says what is missing: the loader, a driver, the layers or a feature.
    pub fn new(options: &DeviceOptions) -> Result<Self> {
        Self::open(Adapter::choose(options)?)
    }

    /// The same, for a device that has been chosen already.
    ///
    /// # Errors
    /// Vulkan fails.
    pub fn open(adapter: Adapter) -> Result<Self> {
        let queue = adapter.open()?;
        let renderer = Renderer::new(queue.device().gpu())?;
        Ok(Self { queue, renderer, finished: Vec::new(), calibrated: false })
    }

    /// The device.
    pub fn gpu(&self) -> &Arc<Gpu> {
        self.queue.device().gpu()
    }

    /// Puts a scene on the GPU.
    ///
    /// # Errors
    /// As [`Renderer::record_upload`].
    pub fn upload(&mut self, scene: &Scene) -> Result<GpuScene> {
        // SAFETY: the queue keeps the contract of `Recording`.
        let scene = self
            .queue
            .submit(|recording| unsafe { self.renderer.record_upload(recording, scene) })?;
        self.wait()?;
        Ok(scene)
    }

    /// Draws a whole picture, and reads it back.
    ///
    /// # Errors
    /// As [`Renderer::record`].
    pub fn render(&mut self, view: &mut View, shot: &Shot) -> Result<(Picture, Outcome)> {
        let outcome = self.draw(view, shot)?;
        Ok((self.read(view)?, outcome))
    }

    /// Draws a whole picture, and waits for it. If a list overflows, it grows and the frame is
    /// drawn again; where it cannot grow enough, the frame is drawn in batches.
    ///
    /// # Errors
    /// As [`Renderer::record`], or the shadows need longer lists than the device can have.
    pub fn draw(&mut self, view: &mut View, shot: &Shot) -> Result<Outcome> {
        let mut outcome = Outcome {
            raster: shot.settings.raster,
            cpu_culls: Vec::new(),
            counts: Counts::default(),
            batches: 0,
            overflows: 0,
        };
        // The first attempt is an ordinary frame, which is not a batch.
        let mut to_draw = vec![None];
        let mut has_started = false;
        while let Some(batch) = to_draw.pop() {
            let batch = batch
                .map(|batch| Batch::continuing(batch, std::mem::replace(&mut has_started, true)));
            self.submit_batch(view, shot, batch.as_ref())?;
            self.wait()?;
            let stats = self.finished.pop().expect("the frame just waited for is the last");
            (outcome.raster, outcome.cpu_culls) = (stats.raster, stats.cpu_culls);
            outcome.overflows += u32::from(stats.overflow != Overflow::None);
            let Overflow::LostGeometry { load } = stats.overflow else {
                outcome.counts += stats.counts;
                outcome.batches += 1;
                continue;
            };
            if self.renderer.lists_will_grow(view, shot)? {
                to_draw.push(batch);
            } else if stats.lost_shadows {
                // Every batch draws whole cascades, so smaller ones would not help.
                return Err(Error::Unsupported(
                    "the device's buffers cannot hold this scene's shadows at this detail".into(),
                ));
            } else {
                let parts = batch
                    .unwrap_or_else(|| Batch::whole(shot.scene))
                    .split((load * 2.0).ceil() as u32);
                let too_small = || {
                    Error::Unsupported(
                        "the device's buffers cannot hold the work of one cluster".into(),
                    )
                };
                to_draw.extend(parts.ok_or_else(too_small)?.into_iter().rev().map(Some));
            }
        }
        Ok(outcome)
    }

    /// Waits until the next [`Self::submit`] would not have to.
    ///
    /// # Errors
    /// The device was lost.
    pub fn wait_for_room(&mut self) -> Result<()> {
        self.queue.wait_until_in_flight(Queue::MOST_IN_FLIGHT - 1)
    }

    /// Submits one frame as a live camera would, without waiting for it, and returns the time
    /// that recording it took. Its report comes from [`Self::finish`].
    ///
    /// # Errors
    /// As [`Renderer::record`].
    pub fn submit(&mut self, view: &mut View, shot: &Shot) -> Result<Duration> {
        self.submit_batch(view, shot, None)
    }

    fn submit_batch(
        &mut self,
        view: &mut View,
        shot: &Shot,
        batch: Option<&Batch>,
    ) -> Result<Duration> {
        if shot.settings.raster == Raster::Auto && !self.calibrated {
            self.calibrate()?;
        }
        let record = |recording| {
            let start = Instant::now();
            // SAFETY: the queue keeps the contract of `Recording`, and `draw` that of batches.
            unsafe { self.renderer.record_batch(recording, view, shot, batch)? };
            Ok(start.elapsed())
        };
        let submission = Submission { ends_frame: true, ..Submission::default() };
        // SAFETY: there are no semaphores.
        let recording_time = unsafe { self.queue.submit_as(submission, record)? };
        self.retire()?;
        Ok(recording_time)
    }

    /// Finds the fastest raster path now, and not in the first frame that asks for [`Raster::Auto`].
    ///
    /// # Errors
    /// As [`Renderer::calibrate`].
    pub fn calibrate(&mut self) -> Result<()> {
        self.wait()?;
        // SAFETY: every frame has just been retired.
        unsafe { self.queue.calibrate(&mut self.renderer)? };
        self.calibrated = true;
        Ok(())
    }

    /// Waits for all submitted frames, and returns their reports in order.
    ///
    /// # Errors
    /// The device was lost, or the validation layers reported something.
    pub fn finish(&mut self) -> Result<Vec<FrameStats>> {
        self.wait()?;
        Ok(std::mem::take(&mut self.finished))
    }

    /// Waits for the view's last frame, and reads it back.
    ///
    /// # Errors
    /// As [`Renderer::record_readback`].
    pub fn read(&mut self, view: &View) -> Result<Picture> {
        // SAFETY: the queue keeps the contract of `Recording`.
        let readback = self
            .queue
            .submit(|recording| unsafe { self.renderer.record_readback(recording, view) })?;
        self.wait()?;
        // SAFETY: just waited for.
        Ok(unsafe { readback.picture() })
    }

    /// Counts the pixels at which each box can be seen in the view's last frame, and waits.
    ///
    /// # Errors
    /// As [`Renderer::record_sample_counts`].
    pub fn count_samples(&mut self, view: &View, boxes: &[Aabb]) -> Result<Vec<Samples>> {
        // SAFETY: the queue keeps the contract of `Recording`.
        let readback = self.queue.submit(|recording| unsafe {
            self.renderer.record_sample_counts(recording, view, boxes)
        })?;
        self.wait()?;
        // SAFETY: just waited for.
        Ok(unsafe { readback.samples() })
    }

    /// Puts markers on the GPU.
    ///
    /// # Errors
    /// As [`Renderer::record_marker_upload`].
    pub fn upload_markers(&mut self, markers: &[Marker]) -> Result<GpuMarkers> {
        // SAFETY: the queue keeps the contract of `Recording`.
        self.queue
            .submit(|recording| unsafe { self.renderer.record_marker_upload(recording, markers) })
    }

    /// Tests markers against the view's last frame, draws them over it, and waits.
    ///
    /// # Errors
    /// As [`Renderer::record_markers`].
    pub fn mark(
        &mut self,
        view: &View,
        markers: &GpuMarkers,
        settings: MarkerSettings,
    ) -> Result<MarkerResults> {
        // SAFETY: there is no image of the caller's.
        unsafe { self.mark_against(view, markers, settings, None) }
    }

    /// The same, against `depth` if there is one.
    ///
    /// # Errors
    /// As [`Renderer::record_markers`].
    ///
    /// # Safety
    /// `depth` is on this device, and is as [`MarkerDepth`] says.
    pub unsafe fn mark_against(
        &mut self,
        view: &View,
        markers: &GpuMarkers,
        settings: MarkerSettings,
        depth: Option<MarkerDepth>,
    ) -> Result<MarkerResults> {
        // SAFETY: the caller's contract, and the queue keeps that of `Recording`.
        let readback = self.queue.submit(|recording| unsafe {
            self.renderer.record_markers(recording, view, markers, settings, depth)
        })?;
        self.wait()?;
        // SAFETY: just waited for.
        unsafe { readback.results() }
    }

    fn wait(&mut self) -> Result<()> {
        self.queue.wait_for_all()?;
        self.retire()
    }

    fn retire(&mut self) -> Result<()> {
        // SAFETY: the queue has seen these frames' fences.
        self.finished.extend(unsafe { self.renderer.retire(self.queue.completed())? });
        self.queue.device().instance().check_validation()
    }
}
