//! Culls a scene, and checks the result against the renderer's picture.

use std::sync::{LazyLock, Mutex, PoisonError};

use cullet::glam::{DAffine3, DVec3, UVec2};
use cullet::headless::{DeviceOptions, Headless};
use cullet::math::{Camera, Frustum};
use cullet::mesh::Mesh;
use cullet::renderer::{Culls, Picture, Raster, Settings, Shot, View};
use cullet::scene::{Instance, Scene};
use cullet::visibility::{
    Bvh, InFrustum, Occluder, OccluderMesh, OcclusionCuller, OcclusionOptions,
};

use crate::rig::{SIZE, device_options};
use crate::shapes::cube;

pub struct Stage {
    pub scene: Scene,
    pub bvh: Bvh,
    meshes: Vec<OccluderMesh>,
    pub size: UVec2,
    pub lod_error_px: f32,
}

/// Cells of 8 by 4 pixels at [`SIZE`], as the default gives at 1920x1080.
pub fn coarse() -> OcclusionCuller {
    OcclusionCuller::new(OcclusionOptions { most_cells: UVec2::new(20, 30), ..Default::default() })
}

impl Stage {
    pub fn new(scene: Scene) -> Self {
        let bounds = |instance: &Instance| {
            scene.meshes()[instance.mesh.index()].bounds().transformed(&instance.world_from_mesh)
        };
        let boxes: Vec<_> = scene.instances().iter().map(bounds).collect();
        let meshes = scene.meshes().iter().map(OccluderMesh::new).collect();
        Self { bvh: Bvh::new(&boxes).unwrap(), scene, meshes, size: SIZE, lod_error_px: 0.0 }
    }

    pub fn occluder(&self, id: u32) -> Option<Occluder<'_>> {
        let Instance { mesh, material, world_from_mesh } = self.scene.instances()[id as usize];
        let (mesh, material) =
            (&self.meshes[mesh.index()], &self.scene.materials()[material.index()]);
        let double_sided = material.double_sided;
        material.is_opaque().then_some(Occluder { mesh, world_from_mesh, double_sided })
    }

    pub fn in_frustum(&self, camera: &Camera) -> InFrustum<'_> {
        self.bvh.cull(&Frustum::new(camera, self.size))
    }

    /// The instances in the frustum that `culler` removes, in order.
    pub fn hidden(&self, culler: &mut OcclusionCuller, camera: &Camera) -> Vec<u32> {
        let mut kept = self.in_frustum(camera);
        culler
            .cull(camera, self.size, self.lod_error_px, &mut kept, |id| self.occluder(id))
            .unwrap();
        self.removed(camera, &kept)
    }

    pub fn removed(&self, camera: &Camera, kept: &InFrustum) -> Vec<u32> {
        let all = self.in_frustum(camera);
        let mut removed: Vec<_> = all.iter().filter(|&id| !kept.contains(id)).collect();
        removed.sort_unstable();
        removed
    }

    /// [`Self::hidden`], checked by [`Self::assert_sound`].
    #[track_caller]
    pub fn check(&self, culler: &mut OcclusionCuller, camera: Camera) -> Vec<u32> {
        let hidden = self.hidden(culler, &camera);
        self.assert_sound(culler, camera, &hidden);
        hidden
    }

    /// On both rasterisers, no pixel is farther than its cell, and none needs anything in `hidden`.
    #[track_caller]
    pub fn assert_sound(&self, culler: &OcclusionCuller, camera: Camera, hidden: &[u32]) {
        let limits = culler.distances();
        for (whole, culled) in self.pictures(camera, &[]).iter().zip(self.pictures(camera, hidden))
        {
            assert_eq!(whole.differences(&culled).depth, 0, "{hidden:?} hidden from {camera:?}");
            for (index, distance) in (0..).zip(whole.distances()) {
                let cell = UVec2::new(index % self.size.x, index / self.size.x) / culler.cell_px();
                let limit = limits[(cell.y * culler.cells().x + cell.x) as usize];
                let distance = if distance == 0.0 { f32::INFINITY } else { distance };
                // What the far plane cuts away is no less of an occluder: all behind it is cut too.
                let is_cut = camera.projection.far.is_some_and(|far| limit >= far);
                assert!(distance <= limit || is_cut, "{distance} in {cell} at {limit}: {camera:?}");
            }
        }
    }

    fn pictures(&self, camera: Camera, left_out: &[u32]) -> [Picture; 2] {
        static DEVICE: LazyLock<Mutex<Headless>> = LazyLock::new(|| {
            let options = DeviceOptions { validate: false, ..device_options() };
            Mutex::new(Headless::new(&options).unwrap())
        });
        let scene = self.without(left_out);
        let mut headless = DEVICE.lock().unwrap_or_else(PoisonError::into_inner);
        let scene = &headless.upload(&scene).unwrap();
        [Raster::Indirect, Raster::Compute].map(|raster| {
            let (culls, lod_error_px) = (Culls::NONE, self.lod_error_px);
            let settings = Settings { raster, culls, lod_error_px, ..Settings::default() };
            headless.render(&mut View::new(self.size), &Shot { scene, camera, settings }).unwrap().0
        })
    }

    fn without(&self, left_out: &[u32]) -> Scene {
        let mut scene = Scene::default();
        self.scene.meshes().iter().for_each(|mesh| _ = scene.add_mesh(mesh.clone()));
        self.scene.textures().iter().for_each(|texture| _ = scene.add_texture(texture.clone()));
        for material in self.scene.materials() {
            scene.add_material(material.clone()).unwrap();
        }
        // Specks past two corners hold the scene's bounds, and so an orthographic view's depths, still.
        let (mesh, world) = (scene.add_mesh(Mesh::build(&cube())), self.bvh.bounds());
        let specks = [world.min - 0.1, world.max + 0.1].map(|corner| Instance {
            mesh,
            world_from_mesh: DAffine3::from_translation(corner)
                * DAffine3::from_scale(DVec3::splat(1e-6)),
            ..self.scene.instances()[0]
        });
        let kept = (0..).zip(self.scene.instances()).filter(|(id, _)| !left_out.contains(id));
        for instance in kept.map(|(_, instance)| *instance).chain(specks) {
            scene.add_instance(instance).unwrap();
        }
        scene
    }
}
