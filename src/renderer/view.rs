//! One camera's pictures over time.

use std::sync::{Arc, Mutex, PoisonError};

use ash::vk;
use glam::UVec2;

use super::gpu_scene::SceneStorage;
use super::{GpuScene, ListLimits, Raster, Shot};
use crate::error::{Error, Result, ensure};
use crate::gpu::{Descriptor, DescriptorSet, Gpu, SetLayout};
use crate::layout::{self, Viewpoint};
use crate::math::Camera;
use crate::passes::{Capacities, Lists, Targets};

/// The longest side of a picture: the rasterisers' integers are sized for it.
pub const MAX_SIZE_PX: u32 = 1 << layout::PYRAMID_MAX_LEVELS;

/// A picture's images, its work lists, and what its last frame saw. It may be dropped at any time.
pub struct View {
    /// The picture's width and height. A change takes effect with the next frame.
    pub size: UVec2,
    /// Bounds on the work lists.
    pub list_limits: ListLimits,
    pub(super) drawn: Option<Drawn>,
    pub(super) asked: Arc<Demand>,
}

/// What a view's last frame left behind.
#[derive(Clone)]
pub(super) struct Drawn {
    pub storage: ViewStorage,
    pub scene: Arc<SceneStorage>,
    pub camera: Camera,
    pub clip_from_view: glam::Mat4,
    /// Where the pyramid was seen from, if it is to be used.
    pub history: Option<Viewpoint>,
}

impl Drawn {
    /// After a jump this long, what was visible says less than a guess by size and distance.
    /// A turn needs no such rule: what it brings into view is known to be unseen.
    pub fn is_cut_to(&self, shot: &Shot) -> bool {
        const SHARE_OF_SCENE: f64 = 0.1;
        self.camera.eye.distance(shot.camera.eye)
            > SHARE_OF_SCENE * shot.scene.bounds().half_extent().length()
    }
}

#[derive(Clone)]
pub(super) struct ViewStorage {
    pub set: Arc<DescriptorSet>,
    pub targets: Arc<Targets>,
    pub lists: Arc<Lists>,
}

/// The most that a view's finished frames have asked of each list.
#[derive(Default)]
pub(super) struct Demand(Mutex<Capacities>);

impl Demand {
    pub fn raise(&self, asked: Capacities) -> Capacities {
        let mut most = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *most = most.combine(asked, u32::max);
        *most
    }
}

/// A view's images, in the general layout. They are replaced when its size or raster path changes.
#[derive(Clone, Copy, Debug)]
pub struct ViewImages {
    /// The picture, sRGB-encoded, in [`COLOR_FORMAT`](super::COLOR_FORMAT).
    pub color: vk::Image,
    /// Reversed depth, whole after [`Renderer::record_depth`](super::Renderer::record_depth).
    pub depth: vk::Image,
    /// A view of it for sampling.
    pub depth_view: vk::ImageView,
}

impl View {
    /// A view with no history. Its memory is allocated by its first frame.
    pub fn new(size: UVec2) -> Self {
        Self { size, list_limits: ListLimits::default(), drawn: None, asked: Arc::default() }
    }

    /// Forgets the last frame's depth. A cut is drawn right without this; it only saves a poor guess.
    pub fn reset_history(&mut self) {
        if let Some(drawn) = &mut self.drawn {
            drawn.history = None;
        }
    }

    /// The images of the last recorded frame.
    pub fn images(&self) -> Option<ViewImages> {
        let targets = &self.drawn.as_ref()?.storage.targets;
        Some(ViewImages {
            color: targets.color.handle(),
            depth: targets.depth.handle(),
            depth_view: targets.depth.view(),
        })
    }

    /// The GPU memory of the view's images and pyramid.
    pub fn target_bytes(&self) -> u64 {
        self.drawn.as_ref().map_or(0, |drawn| drawn.storage.targets.bytes())
    }

    /// The GPU memory of the view's work lists and indices.
    pub fn list_bytes(&self) -> u64 {
        self.drawn.as_ref().map_or(0, |drawn| drawn.storage.lists.bytes())
    }

    pub(super) fn set_layout(gpu: &Arc<Gpu>) -> Result<SetLayout> {
        let type_of = |binding| match binding {
            layout::BINDING_FRAME => vk::DescriptorType::UNIFORM_BUFFER,
            layout::BINDING_DEPTH | layout::BINDING_IDS => vk::DescriptorType::SAMPLED_IMAGE,
            layout::BINDING_COLOR => vk::DescriptorType::STORAGE_IMAGE,
            _ => vk::DescriptorType::STORAGE_BUFFER,
        };
        SetLayout::new(
            gpu,
            "view",
            &(0..=layout::BINDING_COLOR).map(type_of).collect::<Vec<_>>(),
            0,
        )
    }

    pub(super) fn check_size(&self, gpu: &Gpu) -> Result<()> {
        ensure!(self.size.min_element() > 0, "a picture needs at least one pixel");
        let limits = &gpu.capabilities.limits;
        let limit =
            MAX_SIZE_PX.min(limits.max_framebuffer_width).min(limits.max_framebuffer_height);
        Error::check_limit(
            "pixels along the picture's side",
            self.size.max_element().into(),
            limit.into(),
        )
    }

    pub(super) fn capacities(&self, gpu: &Gpu, scene: &GpuScene, raster: Raster) -> Capacities {
        let asked = self.asked.raise(Capacities::default());
        self.list_limits.capacities(&gpu.capabilities, scene, raster, self.size, asked)
    }

    /// The last frame's storage, with whatever no longer fits replaced.
    pub(super) fn storage_for(
        &self,
        gpu: &Arc<Gpu>,
        set_layout: &SetLayout,
        scene: &GpuScene,
        raster: Raster,
    ) -> Result<ViewStorage> {
        let last = self
            .drawn
            .as_ref()
            .filter(|drawn| Arc::ptr_eq(&drawn.scene.gpu, gpu))
            .map(|drawn| &drawn.storage);
        let capacities = self.capacities(gpu, scene, raster);
        let rasterisers = raster.rasterisers();
        let targets = last
            .map(|last| &last.targets)
            .filter(|t| t.size() == self.size && t.rasterisers == rasterisers);
        let lists = last.map(|last| &last.lists).filter(|lists| lists.capacities == capacities);
        if let (Some(last), Some(_), Some(_)) = (last, targets, lists) {
            return Ok(last.clone());
        }

        let targets = targets
            .cloned()
            .map_or_else(|| Targets::new(gpu, self.size, rasterisers).map(Arc::new), Ok)?;
        let lists = lists.cloned().map_or_else(|| Lists::new(gpu, capacities).map(Arc::new), Ok)?;
        let bindings = [
            (layout::BINDING_FRAME, Descriptor::Buffer(&targets.frame)),
            (layout::BINDING_COUNTERS, Descriptor::Buffer(&targets.counters)),
            (layout::BINDING_ITEMS, Descriptor::Buffer(&lists.items)),
            (layout::BINDING_WAITING_MEMBERS, Descriptor::Buffer(&lists.waiting_members)),
            (layout::BINDING_ORDER, Descriptor::Buffer(&lists.order)),
            (layout::BINDING_TRIANGLE_MASKS, Descriptor::Buffer(&lists.triangle_masks)),
            (layout::BINDING_INDICES, Descriptor::Buffer(&lists.indices)),
            (layout::BINDING_DRAWS, Descriptor::Buffer(&lists.draws)),
            (layout::BINDING_PYRAMID, Descriptor::Buffer(&targets.pyramid)),
            (layout::BINDING_VISIBILITY, Descriptor::Buffer(&targets.visibility)),
            (layout::BINDING_QUERY_RESULTS, Descriptor::Buffer(&targets.query_results)),
            (layout::BINDING_DEPTH, Descriptor::Image(&targets.depth)),
            (layout::BINDING_IDS, Descriptor::Image(&targets.ids)),
            (layout::BINDING_COLOR, Descriptor::Image(&targets.color)),
        ];
        let set = Arc::new(DescriptorSet::new(gpu, "view", set_layout, &bindings)?);
        Ok(ViewStorage { set, targets, lists })
    }
}
