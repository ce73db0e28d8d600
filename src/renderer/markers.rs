//! Visibility for very many points at once, in place of a ray cast each.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Usage};
use glam::DVec3;
use rayon::prelude::*;

use super::{Recording, Renderer, View};
use crate::error::{Error, Result, ensure};
use crate::gpu::{
    Buffer, Commands, Descriptor, DescriptorSet, Gpu, Memory, Queries, SetLayout, Stage,
};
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
#[derive(Clone, Copy, Debug)]
pub struct MarkerDepth {
    /// A view of it for sampling.
    pub view: vk::ImageView,
    /// The layout that it is in.
    pub layout: vk::ImageLayout,
}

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
pub struct MarkerReadback(Arc<(Queries, Buffer)>, usize);

impl MarkerReadback {
    /// Copies the results out. This does not block.
    ///
    /// # Errors
    /// The device was lost.
    ///
    /// # Safety
    /// The frame that recorded the test has finished.
    pub unsafe fn results(&self) -> Result<MarkerResults> {
        let (queries, states) = &*self.0;
        let unpack = |&MarkerState { pixel, distance, flags }| {
            let tested = TestedMarker {
                point: ScreenPoint { pixel, distance },
                hidden: flags & MARKER_UNHIDDEN == 0,
            };
            (flags & MARKER_ON_SCREEN != 0).then_some(tested)
        };
        Ok(MarkerResults {
            markers: states.read(self.1).iter().map(unpack).collect(),
            passes: queries.pass_times()?,
        })
    }
}

pub(super) fn set_layout(gpu: &Arc<Gpu>) -> Result<SetLayout> {
    let mut types = vec![vk::DescriptorType::STORAGE_BUFFER; layout::BINDING_MARKER_DEPTH as usize];
    types.push(vk::DescriptorType::SAMPLED_IMAGE);
    SetLayout::new(gpu, "markers", &types, 0)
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
        let (gpu, packed): (_, Vec<_>) = (&self.gpu, markers.par_iter().map(pack).collect());
        let staging = Buffer::staging(gpu, "marker upload", bytemuck::cast_slice(&packed))?;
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

        // SAFETY: the caller's contract; `in_flight` holds what the commands use.
        let mut commands =
            unsafe { Commands::new(gpu, recording.command_buffer, &mut self.marker_pipelines) };
        commands.barrier(Stage::Transfer);
        commands.copy(&staging, &storage.markers);
        commands.finish();
        self.in_flight.hold(recording.frame_number, (staging, storage.clone()), None);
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
        let (gpu, frame, storage) = (&self.gpu, self.last_frame(view)?, &markers.storage);
        ensure!(Arc::ptr_eq(&storage.gpu, gpu), "the markers are on another device");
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
            (layout::BINDING_MARKER_DEPTH, own_depth),
        ];
        let set = DescriptorSet::new(gpu, "markers", &self.marker_layout, &bindings)?;
        let job = MarkerJob {
            draw: [0, 1, 0, 0],
            origin: (markers.origin - frame.camera.eye).as_vec3(),
            bias: settings.bias,
            count: markers.count,
            drawn_flags: match settings.draw {
                DrawMarkers::None => 0,
                DrawMarkers::Unhidden => MARKER_UNHIDDEN,
                DrawMarkers::TintHidden => MARKER_ON_SCREEN,
            },
            has_own_depth: depth.is_some().into(),
            far: frame.camera.projection.far.unwrap_or(f32::MAX),
        };
        let read_count = if settings.read_back { markers.count as usize } else { 0 };
        let states = Buffer::new(
            gpu,
            "marker readback",
            (read_count * size_of::<MarkerState>()) as u64,
            Memory::Readback,
        )?;
        let mut queries = Queries::new(gpu)?;

        // SAFETY: the caller's contract; `in_flight` holds what the commands use.
        let mut commands =
            unsafe { Commands::new(gpu, recording.command_buffer, &mut self.marker_pipelines) };
        commands.bind_sets([&frame.storage.set, &set]);
        commands.start_timing(&mut queries);
        passes::markers::record(&mut commands, targets, &storage.job, &job)?;
        if settings.read_back {
            commands.barrier(Stage::Transfer);
            commands.copy(&storage.states, &states);
        }
        commands.finish();
        let results = Arc::new((queries, states));
        self.in_flight.hold(
            recording.frame_number,
            (frame.clone(), storage.clone(), set, results.clone()),
            None,
        );
        Ok(MarkerReadback(results, read_count))
    }
}
