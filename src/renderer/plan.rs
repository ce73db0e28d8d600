//! All that is decided about a frame before any of its commands is recorded.

use std::sync::Arc;

use ash::vk;
use glam::{DMat4, DVec3, Mat3, Mat4, UVec2};

use super::cpu_culls::CpuResults;
use super::gpu_scene::Snapshot;
use super::storage::ViewStorage;
use super::{Batch, Culls, Settings, Show, Target};
use crate::gpu::{Commands, Gpu, Tier};
use crate::layout::{Cascade, SET_SCENE, SET_VIEW, Viewpoint};
use crate::math::{Aabb, Camera};
use crate::passes::{Inputs, Phase};

/// A camera, and the projection that a frame gives it.
#[derive(Clone, Copy)]
pub(super) struct Sight {
    pub camera: Camera,
    pub clip_from_view: Mat4,
}

impl Sight {
    pub fn new(camera: Camera, size: UVec2, world: &Aabb) -> Self {
        Self { camera, clip_from_view: camera.clip_from_view(size, world) }
    }

    pub fn world_from_view(&self) -> Mat3 {
        Mat3::from_quat(self.camera.orientation.normalize())
    }

    pub fn viewpoint(&self) -> Viewpoint {
        let eye = self.camera.eye.as_vec3();
        Viewpoint {
            clip_from_relative: self.clip_from_view
                * Mat4::from_mat3(self.world_from_view().transpose()),
            eye: eye.extend(0.0),
            eye_low: (self.camera.eye - eye.as_dvec3()).as_vec3().extend(0.0),
        }
    }

    /// For points that are given relative to `origin`.
    pub fn clip_from(&self, origin: DVec3) -> DMat4 {
        let moved = Camera { eye: self.camera.eye - origin, ..self.camera };
        self.clip_from_view.as_dmat4() * DMat4::from(moved.view_from_world())
    }
}

/// A stretch of a frame that has numbers of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    /// The prepass of occluders that seeds the pyramid.
    Seed,
    Main,
    /// With frozen culling, the live camera's picture.
    Redraw,
}

/// A view keeps its last frame's, which in turn keeps alive what that frame's commands use.
pub(super) struct Plan {
    pub storage: ViewStorage,
    pub scene: Snapshot,
    /// Its raster path is not `Auto`.
    pub settings: Settings,
    pub seen_from: Sight,
    /// The same, unless culling is frozen.
    pub culled_from: Sight,
    /// Where the pyramid was seen from, if it is any guide.
    pub history: Option<Sight>,
    /// Whether the view's images have never been used.
    pub has_new_targets: bool,
    pub batch: Option<Batch>,
    pub target: Option<Target>,
    pub cpu: CpuResults,
    pub cascades: Vec<Cascade>,
}

impl Plan {
    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.scene.storage.gpu
    }

    pub fn inputs(&self) -> Inputs<'_> {
        let ViewStorage { targets, lists, .. } = &self.storage;
        let least_tier = if targets.desc.instance_ids {
            Tier::Identifying
        } else if !self.cascades.is_empty() || self.settings.show.tint().is_some() {
            Tier::Full
        } else {
            Tier::Plain
        };
        let mut contents = self.scene.contents;
        contents.first_queried_group = self.cpu.first_queried_group;
        Inputs { targets, lists, contents, least_tier }
    }

    /// Without an occlusion cull nothing is deferred.
    pub fn phases(&self) -> &'static [Phase] {
        let culls = self.settings.culls;
        if culls.uses_pyramid() || culls.queries {
            &[Phase::Early, Phase::Late]
        } else {
            &[Phase::Early]
        }
    }

    /// False for a batch that adds to the picture.
    pub fn clears(&self) -> bool {
        self.has_new_targets || !self.batch.as_ref().is_some_and(|batch| batch.continues)
    }

    pub fn has_color(&self) -> bool {
        self.settings.show != Show::DepthOnly
    }

    pub fn draws_opaque(&self) -> bool {
        self.batch.as_ref().is_none_or(|batch| batch.opaque)
    }

    pub fn draws_blended(&self) -> bool {
        self.scene.contents.has_blended
            && self.has_color()
            && self.batch.as_ref().is_none_or(|batch| batch.blended)
    }

    /// The host's images, if there is something in them to draw among.
    pub fn drawn_first(&self) -> Option<&Target> {
        self.target.as_ref().filter(|target| target.drawn_first)
    }

    /// A batch that continues has the depth of those before it, which a prepass would spoil.
    pub fn is_seeded(&self) -> bool {
        self.settings.culls.reproject && self.clears()
    }

    pub fn culls_of(&self, part: Part) -> Culls {
        let culls = self.settings.culls;
        match part {
            Part::Seed => {
                Culls { frustum: true, hiz: false, queries: false, reproject: false, ..culls }
            }
            Part::Main => culls,
            Part::Redraw => Culls { triangle: culls.triangle, ..Culls::NONE },
        }
    }

    pub fn sets(&self) -> [vk::DescriptorSet; 2] {
        [self.storage.set.handle, self.scene.storage.set.handle]
    }

    /// Binds a frame that is already under way, or over, and keeps it alive.
    pub fn resume(self: &Arc<Self>, commands: &mut Commands) {
        commands.bind_set(SET_VIEW, &self.storage.set);
        commands.bind_set(SET_SCENE, &self.scene.storage.set);
        commands.hold(self.clone());
    }
}
