//! Visibility for very many points at once, in place of a ray cast each.

use std::sync::Arc;

use ash::vk::BufferUsageFlags as Usage;
use glam::DVec3;
use rayon::prelude::*;

use super::{Recording, Renderer, View};
use crate::error::{Error, Result, ensure};
use crate::gpu::{Buffer, Commands, Descriptor, Gpu, Stage, Timeline};
use crate::layout::{
    self, MARKER_ON_SCREEN, MARKER_THREADS, MARKER_UNHIDDEN, MarkerJob, MarkerState,
};
use crate::math::Aabb;
use crate::passes;
use crate::visibility::{Marker, ScreenPoint};

/// The most markers in one upload.
pub const MAX_MARKERS: usize = 1 << 22;

/// Markers on the GPU, in single precision about their own middle. To move them, upload them
/// again. They may be dropped at any time.
pub struct GpuMarkers {
    storage: Arc<Storage>,
    origin: DVec3,
    count: u32,
}

struct Storage {
    gpu: Arc<Gpu>,
    job: Buffer,
    markers: Buffer,
    states: Buffer,
    counts: Buffer,
    drawn: Buffer,
}

/// Which markers are drawn over the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DrawMarkers {
    /// None: they are only tested.
    None,
    /// Those that nothing hides.
    #[default]
    Unhidden,
    /// Hidden ones too, greyed.
    TintHidden,
}

/// How markers are tested.
#[derive(Clone, Copy, Debug, Default)]
pub struct MarkerSettings {
    /// A marker counts as unhidden up to this far behind a surface, in world units.
    pub bias: f32,
    /// What to draw.
    pub draw: DrawMarkers,
    /// Whether to copy each marker's result to the CPU.
    pub read_back: bool,
}

/// A depth image of the caller's to test against, such as one with translucent surfaces in it.
/// It has the view's size, and the depths of [`Camera::clip_from_view`](crate::math::Camera::clip_from_view)
/// for the scene's [`bounds`](super::GpuScene::bounds).
pub type MarkerDepth = super::SampledDepth;

/// A marker on the screen.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TestedMarker {
    /// Where.
    pub point: ScreenPoint,
    /// Whether a surface is in front of its centre.
    pub hidden: bool,
}

/// What a test of markers found.
#[derive(Clone, Debug)]
pub struct MarkerResults {
    /// Each marker in order, `None` if it is off the screen. Empty unless they were read back.
    pub markers: Vec<Option<TestedMarker>>,
    /// Each pass, with its GPU time in milliseconds.
    pub passes: Vec<(&'static str, f64)>,
}

/// [`MarkerResults`] on their way from the GPU.
pub struct MarkerReadback {
    timeline: Timeline,
    states: Arc<Buffer>,
    count: usize,
}

impl MarkerReadback {
    /// Copies the results out. This does not block.
    ///
    /// # Errors
    /// The device was lost.
    ///
    /// # Safety
    /// The frame that recorded the test has finished.
    pub unsafe fn results(&self) -> Result<MarkerResults> {
        let unpack = |&MarkerState { pixel, distance, flags }| {
            let tested = TestedMarker {
                point: ScreenPoint { pixel, distance },
                hidden: flags & MARKER_UNHIDDEN == 0,
            };
            (flags & MARKER_ON_SCREEN != 0).then_some(tested)
        };
        Ok(MarkerResults {
            markers: self.states.read(self.count).iter().map(unpack).collect(),
            passes: self.timeline.pass_times()?,
        })
    }
}

impl Renderer {
    /// Records the copy that puts `markers` on the GPU.
    ///
    /// # Errors
    /// A position is not finite, there are more than [`MAX_MARKERS`], or memory runs out.
    ///
    /// # Safety
    /// See [`Recording`].
    pub unsafe fn record_marker_upload(
        &mut self,
        recording: Recording,
        markers: &[Marker],
    ) -> Result<GpuMarkers> {
        Error::check_limit("markers", markers.len() as u64, MAX_MARKERS as u64)?;
        ensure!(
            markers.iter().all(|marker| marker.position.as_vec3().is_finite()),
            "a marker's position is not finite"
        );
        let origin =
            Aabb::around(markers.iter().map(|marker| marker.position)).to_f32().0.as_dvec3();
        let pack = |&Marker { position, size_px, color: [r, g, b] }| layout::Marker {
            position: (position - origin).as_vec3().into(),
            size_px: u32::from(size_px.x) | u32::from(size_px.y) << u16::BITS,
            color: u32::from_le_bytes([r, g, b, 0]),
        };
        let (gpu, packed): (_, Vec<_>) =
            (&self.context.gpu, markers.par_iter().map(pack).collect());
        let buffer =
            |name, bytes: usize| Buffer::storage(gpu, name, bytes as u64, Usage::INDIRECT_BUFFER);
        let storage = Arc::new(Storage {
            gpu: gpu.clone(),
            job: buffer("marker job", size_of::<MarkerJob>())?,
            markers: buffer("markers", size_of_val(&packed[..]))?,
            states: buffer("marker states", markers.len() * size_of::<MarkerState>())?,
            counts: buffer(
                "marker counts",
                markers.len().div_ceil(MARKER_THREADS as usize) * size_of::<u32>(),
            )?,
            drawn: buffer("drawn markers", markers.len() * size_of::<u32>())?,
        });

        let mut commands = Commands::new(&mut self.context);
        let staged = commands.staged(&packed)?;
        commands.barrier(Stage::Transfer);
        commands.copy(&staged, &storage.markers, size_of_val(&packed[..]) as u64);
        commands.hold(storage.clone());
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, None)? };
        Ok(GpuMarkers { storage, origin, count: markers.len() as u32 })
    }

    /// Records a test of `markers` against the view's last frame, or against `depth`, and one
    /// indirect draw of them over its colour image, later ones on top.
    ///
    /// # Errors
    /// The view has no frame from this device, the markers are on another, or memory runs out.
    ///
    /// # Safety
    /// See [`Recording`]. `depth` is as [`MarkerDepth`] says until the commands have finished.
    pub unsafe fn record_markers(
        &mut self,
        recording: Recording,
        view: &View,
        markers: &GpuMarkers,
        settings: MarkerSettings,
        depth: Option<MarkerDepth>,
    ) -> Result<MarkerReadback> {
        let (frame, storage) = (self.last_frame(view)?, &markers.storage);
        ensure!(Arc::ptr_eq(&storage.gpu, frame.gpu()), "the markers are on another device");
        depth.iter().try_for_each(MarkerDepth::validate)?;
        let targets = &frame.storage.targets;
        let own_depth = depth.map_or(Descriptor::Image(&targets.depth), |depth| {
            Descriptor::View(depth.view, depth.layout)
        });
        let bindings = [
            (layout::BINDING_MARKER_JOB, Descriptor::Buffer(&storage.job)),
            (layout::BINDING_MARKERS, Descriptor::Buffer(&storage.markers)),
            (layout::BINDING_MARKER_STATES, Descriptor::Buffer(&storage.states)),
            (layout::BINDING_MARKER_COUNTS, Descriptor::Buffer(&storage.counts)),
            (layout::BINDING_DRAWN_MARKERS, Descriptor::Buffer(&storage.drawn)),
            (layout::JOB_IMAGE, own_depth),
        ];
        let job = MarkerJob {
            draw: [0, 1, 0, 0],
            draw_count: 1,
            unused: [0; 3],
            origin: (markers.origin - frame.seen_from.camera.eye).as_vec3(),
            bias: settings.bias,
            count: markers.count,
            drawn_flags: match settings.draw {
                DrawMarkers::None => 0,
                DrawMarkers::Unhidden => MARKER_UNHIDDEN,
                DrawMarkers::TintHidden => MARKER_ON_SCREEN,
            },
            has_own_depth: depth.is_some().into(),
            far: frame.seen_from.camera.projection.far.unwrap_or(f32::MAX),
        };
        let count = if settings.read_back { markers.count as usize } else { 0 };

        let mut commands = Commands::new(&mut self.context);
        frame.resume(&mut commands);
        commands.hold(storage.clone());
        commands.bind_job("markers", &bindings)?;
        commands.start_timing()?;
        passes::markers::record(&mut commands, targets, &storage.job, &job);
        let timeline = commands.stop_timing();
        let states = commands.read_back(&storage.states, count * size_of::<MarkerState>())?;
        // SAFETY: the caller's contract.
        unsafe { self.in_flight.play(commands, recording, None)? };
        Ok(MarkerReadback { timeline, states, count })
    }
}
