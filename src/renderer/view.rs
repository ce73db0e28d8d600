//! One camera's pictures over time.

use std::sync::{Arc, Mutex};

use ash::vk;
use glam::UVec2;

use super::cull_only::HalfCulled;
use super::gpu_scene::{Snapshot, World};
use super::plan::{Plan, Sight};
use super::storage::ViewStorage;
use super::{Batch, ListLimits, Raster, Settings, Show, Target, cpu_culls, shadows};
use crate::error::{Error, Result, ensure};
use crate::gpu::{Capabilities, Commands, Gpu, SetLayout, lock};
use crate::layout::{self, Cascade};
use crate::math::{Aabb, Camera};
use crate::passes::{COLOR_FORMAT, Capacities, LINEAR_FORMAT, TargetsDesc};
use crate::visibility::OcclusionCuller;

/// The longest side of a picture: the rasterisers' integers are sized for it.
pub const MAX_SIZE_PX: u32 = 1 << layout::PYRAMID_MAX_LEVELS;

/// A picture's images, its work lists, and what its last frame saw. It may be dropped at any time.
pub struct View {
    /// The picture's width and height. A change takes effect with the next frame.
    pub size: UVec2,
    /// Bounds on the work lists.
    pub list_limits: ListLimits,
    /// Whether frames also record which instance is at each pixel.
    pub instance_ids: bool,
    pub(super) last: Option<Arc<Plan>>,
    /// Whether the pyramid holds what the last frame saw.
    pub(super) has_history: bool,
    pub(super) half_culled: Option<HalfCulled>,
    pub(super) asked: Arc<Demand>,
    /// Only its memory lasts from frame to frame.
    occlusion: Mutex<OcclusionCuller>,
    /// The views that its shadows are drawn in.
    pub(super) cascades: Vec<View>,
}

/// What is wanted of a frame, once it has been checked.
pub(super) struct Request {
    pub camera: Camera,
    /// Its raster path is not `Auto`.
    pub settings: Settings,
    pub batch: Option<Batch>,
    pub target: Option<Target>,
    /// Whether the host has depths of its own, so that an orthographic range cannot be narrowed.
    pub shares_depth: bool,
    pub cascades: Vec<Cascade>,
}

impl Request {
    pub fn new(camera: Camera, settings: Settings) -> Self {
        Self {
            camera,
            settings,
            batch: None,
            target: None,
            shares_depth: false,
            cascades: Vec::new(),
        }
    }
}

pub(super) fn check_side(device: &Capabilities, size: UVec2) -> Result<()> {
    let limit = MAX_SIZE_PX
        .min(device.limits.max_framebuffer_width)
        .min(device.limits.max_framebuffer_height);
    Error::check_limit("pixels along the picture's side", size.max_element().into(), limit.into())
}

/// After a jump this long, what was visible says less than a guess by size and distance.
/// A turn needs no such rule: what it brings into view is known to be unseen.
fn is_cut(from: &Camera, to: &Camera, world: &Aabb) -> bool {
    const SHARE_OF_SCENE: f64 = 0.1;
    from.eye.distance(to.eye) > SHARE_OF_SCENE * world.half_extent().length()
}

/// The most that a view's finished frames have asked of each list.
#[derive(Default)]
pub(super) struct Demand(Mutex<Capacities>);

impl Demand {
    pub fn raise(&self, asked: Capacities) -> Capacities {
        let mut most = lock(&self.0);
        *most = most.combine(asked, u32::max);
        *most
    }
}

/// A view's images, in the general layout. They are replaced when its size, its raster path or
/// what it has to hold changes.
#[derive(Clone, Copy, Debug)]
pub struct ViewImages {
    /// The picture, sRGB-encoded, in [`COLOR_FORMAT`](super::COLOR_FORMAT).
    pub color: vk::Image,
    /// Reversed depth, whole after [`Renderer::record_depth`](super::Renderer::record_depth).
    pub depth: vk::Image,
    /// A view of it for sampling.
    pub depth_view: vk::ImageView,
    /// With [`View::instance_ids`], in `R32_UINT`: one more than the index of each pixel's instance, or 0.
    pub instance_ids: Option<vk::Image>,
    /// Sets 0 and 1 for a shader that reads the visibility buffer through `cullet.glsl`.
    pub sets: [vk::DescriptorSet; 2],
}

impl View {
    /// A view with no history. Its memory is allocated by its first frame.
    pub fn new(size: UVec2) -> Self {
        Self {
            size,
            list_limits: ListLimits::default(),
            instance_ids: false,
            last: None,
            has_history: false,
            half_culled: None,
            asked: Arc::default(),
            occlusion: Mutex::default(),
            cascades: Vec::new(),
        }
    }

    /// The same, with [`Self::instance_ids`] on.
    #[must_use]
    pub fn with_instance_ids(self) -> Self {
        Self { instance_ids: true, ..self }
    }

    /// Forgets the last frame's depth. A cut is drawn right without this; it only saves a poor guess.
    pub fn reset_history(&mut self) {
        self.has_history = false;
        self.cascades.iter_mut().for_each(Self::reset_history);
    }

    /// The images of the last recorded frame.
    pub fn images(&self) -> Option<ViewImages> {
        let last = self.last.as_ref()?;
        let targets = &last.storage.targets;
        Some(ViewImages {
            color: targets.color.handle(),
            depth: targets.depth.handle(),
            depth_view: targets.depth.view(),
            instance_ids: targets.desc.instance_ids.then(|| targets.pixel_instances.handle()),
            sets: last.sets(),
        })
    }

    fn sum(&self, bytes: fn(&ViewStorage) -> u64) -> u64 {
        let views = self.cascades.iter().chain([self]);
        views.filter_map(|view| Some(bytes(&view.last.as_ref()?.storage))).sum()
    }

    /// The GPU memory of the view's images and pyramid, and its shadows'.
    pub fn target_bytes(&self) -> u64 {
        self.sum(|storage| storage.targets.bytes())
    }

    /// The GPU memory of the view's work lists and indices, and its shadows'.
    pub fn list_bytes(&self) -> u64 {
        self.sum(|storage| storage.lists.bytes())
    }

    pub(super) fn check_size(&self, gpu: &Gpu) -> Result<()> {
        ensure!(self.size.min_element() > 0, "a picture needs at least one pixel");
        check_side(&gpu.capabilities, self.size)
    }

    fn capacities(&self, gpu: &Gpu, worst_case: Capacities, raster: Raster) -> Capacities {
        let asked = self.asked.raise(Capacities::default());
        self.list_limits.capacities(&gpu.capabilities, worst_case, raster, self.size, asked)
    }

    pub(super) fn lists_will_grow(
        &self,
        gpu: &Gpu,
        worst_case: Capacities,
        raster: Raster,
    ) -> bool {
        let next = self.capacities(gpu, worst_case, raster);
        self.last.as_ref().is_some_and(|last| last.storage.lists.capacities != next)
            || self.cascades.iter().any(|cascade| cascade.lists_will_grow(gpu, worst_case, raster))
    }

    /// Decides the next frame and allocates for it, without changing the view.
    pub(super) fn plan(
        &self,
        commands: &mut Commands,
        set_layout: &SetLayout,
        world: &mut World,
        scene: &Snapshot,
        request: Request,
    ) -> Result<Arc<Plan>> {
        let Request { camera, settings, batch, target, shares_depth, cascades } = request;
        let gpu = &scene.storage.gpu;
        let has_color = settings.show != Show::DepthOnly;
        let holds_light = target.is_some_and(|target| target.holds_light());
        let desc = TargetsDesc {
            size: self.size,
            rasterisers: settings.raster.rasterisers(),
            color: has_color.then_some(if holds_light { LINEAR_FORMAT } else { COLOR_FORMAT }),
            instance_ids: self.instance_ids && has_color,
            shadow_size_px: if settings.has_shadows() { shadows::size_px(self.size) } else { 0 },
        };
        let last = self.last.as_ref().filter(|last| Arc::ptr_eq(last.gpu(), gpu));
        let lists =
            (self.capacities(gpu, scene.worst_case, settings.raster), settings.deterministic);
        let storage =
            ViewStorage::new(gpu, set_layout, last.map(|last| &last.storage), desc, lists)?;
        let last = last.filter(|last| Arc::ptr_eq(&last.storage.targets, &storage.targets));

        let depth_bounds = |camera: &Camera| {
            let is_exact = shares_depth && camera.projection.far.is_some();
            if is_exact { &Aabb::EMPTY } else { &scene.bounds }
        };
        let sight = |camera| Sight::new(camera, self.size, depth_bounds(&camera));
        let culler = settings.frozen.unwrap_or(camera);
        let is_guide =
            |last: &Sight| self.has_history && !is_cut(&last.camera, &culler, &scene.bounds);
        let plan = Arc::new(Plan {
            storage,
            scene: scene.clone(),
            settings,
            seen_from: sight(camera),
            culled_from: sight(culler),
            history: last.map(|last| last.culled_from).filter(is_guide),
            has_new_targets: last.is_none(),
            batch,
            target,
            cpu: cpu_culls::run(
                commands,
                world,
                &mut lock(&self.occlusion),
                (&culler, self.size, depth_bounds(&culler)),
                &settings,
            )?,
            cascades,
        });
        commands.hold(plan.clone());
        Ok(plan)
    }

    /// The plan's commands have been played.
    pub(super) fn advance(&mut self, plan: Arc<Plan>, has_history: bool) {
        (self.last, self.has_history, self.half_culled) = (Some(plan), has_history, None);
    }
}
