//! A scene on the GPU, which may change between any two frames.
//!
//! `world` holds the CPU's side: `meshes`, `materials` and `textures` behind the handles of a
//! `table`, and instances, as `packing` lays them out, in `slots`. `upload` sends what has changed.

mod cull_data;
mod instance_upload;
mod materials;
mod meshes;
mod packing;
mod slots;
mod table;
mod textures;
mod totals;
mod upload;
mod world;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::DAffine3;

pub(super) use upload::{SceneStorage, Snapshot};
pub(super) use world::World;

use crate::error::Result;
use crate::gpu::{Gpu, lock};
use crate::layout::{BINDING_MESHES, INSTANCE_CHANGES};
use crate::math::Aabb;
use crate::mesh::Mesh;
use crate::scene::{
    Instance, InstanceId, Lighting, Material, MaterialId, MeshId, Scene, Texture, TextureId,
};
use crate::visibility::Pvs;

/// A scene that a [`Renderer`](super::Renderer) can draw. It may be dropped at any time.
///
/// Its methods change only the CPU's copy, and never wait. The next frame that draws it uploads
/// what has changed, while frames in flight still see it as it was. A method that fails changes
/// nothing. One that is given a removed thing's handle fails with [`Error::Stale`](crate::Error::Stale).
pub struct GpuScene {
    /// The sun and the sky.
    pub lighting: Lighting,
    world: Mutex<World>,
}

/// The GPU memory that a scene takes, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SceneMemory {
    /// Clusters and hierarchies.
    pub geometry: u64,
    /// Instances, their groups and their materials.
    pub instances: u64,
    /// Textures with their mipmaps.
    pub textures: u64,
}

impl GpuScene {
    /// Starts as a copy of `scene`, whose handles stay valid. It can be made on any thread.
    ///
    /// # Errors
    /// The scene passes a limit of the device.
    pub fn new(gpu: &Arc<Gpu>, scene: &Scene) -> Result<Self> {
        let mut new = Self { lighting: scene.lighting, world: Mutex::new(World::new(gpu)) };
        scene.meshes().iter().try_for_each(|mesh| new.add_mesh(mesh).map(drop))?;
        scene
            .textures()
            .iter()
            .try_for_each(|texture| new.add_texture(texture.clone()).map(drop))?;
        scene
            .materials()
            .iter()
            .try_for_each(|material| new.add_material(material.clone()).map(drop))?;
        new.add_instances(scene.instances())?;
        let world = new.edit();
        for rider in scene.animation.riders() {
            let slot = *world.instances.get(rider.instance)?;
            world.change_flags(slot as usize, INSTANCE_CHANGES, INSTANCE_CHANGES);
        }
        world.regroup_loose();
        Ok(new)
    }

    pub(super) fn world(&self) -> MutexGuard<'_, World> {
        lock(&self.world)
    }

    fn edit(&mut self) -> &mut World {
        self.world.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds a mesh, which [`Mesh::build`] may have made on any thread.
    ///
    /// # Errors
    /// The scene's geometry would pass the device's limit.
    pub fn add_mesh(&mut self, mesh: &Mesh) -> Result<MeshId> {
        self.edit().meshes.add(mesh)
    }

    /// Removes a mesh. Later ones reuse its memory.
    ///
    /// # Errors
    /// An instance still has it.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<()> {
        self.edit().meshes.remove(mesh)
    }

    /// Adds a texture.
    ///
    /// # Errors
    /// It is too large for the device, or one too many.
    pub fn add_texture(&mut self, texture: Texture) -> Result<TextureId> {
        let World { textures, gpu, .. } = self.edit();
        textures.add(gpu, texture)
    }

    /// Removes a texture.
    ///
    /// # Errors
    /// A material still has it.
    pub fn remove_texture(&mut self, texture: TextureId) -> Result<()> {
        self.edit().textures.remove(texture)
    }

    /// Adds a material.
    ///
    /// # Errors
    /// One of its textures is gone, or it is one too many.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        let world = self.edit();
        let most_bytes = world.most_bytes();
        world.materials.add(material, &mut world.textures, most_bytes)
    }

    /// Replaces a material. A change of sidedness, masking or blending looks through all instances.
    ///
    /// # Errors
    /// It, or one of the new one's textures, is gone.
    pub fn set_material(&mut self, id: MaterialId, material: Material) -> Result<()> {
        self.edit().set_material(id, material)
    }

    /// Removes a material.
    ///
    /// # Errors
    /// An instance still has it.
    pub fn remove_material(&mut self, material: MaterialId) -> Result<()> {
        let World { materials, textures, .. } = self.edit();
        materials.remove(material, textures)
    }

    /// Places a mesh in the world.
    ///
    /// # Errors
    /// Its mesh or material is gone, its transform is not finite, or it is one too many.
    pub fn add_instance(&mut self, instance: Instance) -> Result<InstanceId> {
        Ok(self.add_instances(&[instance])?[0])
    }

    /// The same for many, on all cores.
    ///
    /// # Errors
    /// As [`Self::add_instance`].
    pub fn add_instances(&mut self, instances: &[Instance]) -> Result<Vec<InstanceId>> {
        self.edit().add_instances(instances)
    }

    /// Gives an instance a new transform.
    ///
    /// # Errors
    /// It is gone, or the transform is not finite.
    pub fn move_instance(&mut self, instance: InstanceId, world_from_mesh: DAffine3) -> Result<()> {
        self.move_instances(&[(instance, world_from_mesh)])
    }

    /// The same for many, on all cores. It takes [`Animation::poses`](crate::scene::Animation::poses) as they are.
    ///
    /// # Errors
    /// As [`Self::move_instance`].
    pub fn move_instances(&mut self, moves: &[(InstanceId, DAffine3)]) -> Result<()> {
        self.edit().move_instances(moves)
    }

    /// Hides an instance, or shows it again.
    ///
    /// # Errors
    /// It is gone.
    pub fn set_hidden(&mut self, instance: InstanceId, hidden: bool) -> Result<()> {
        self.edit().set_hidden(instance, hidden)
    }

    /// Removes an instance.
    ///
    /// # Errors
    /// It is gone already.
    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<()> {
        self.edit().remove_instance(instance)
    }

    /// Sorts all instances into groups of neighbours again, and uploads them. Each frame does so
    /// only for those that are new or have strayed, which is best where they come in batches.
    pub fn regroup(&mut self) {
        self.edit().regroup_all();
    }

    /// Gives the `pvs` cull what was baked for the scene that this one started as.
    ///
    /// It holds only while its static instances stay as they were. Moving, hiding or removing one,
    /// or changing whether its material is opaque or double-sided, drops it; the cull then removes nothing.
    ///
    /// # Errors
    /// One of those instances is gone, hidden or changed already.
    pub fn set_pvs(&mut self, pvs: impl Into<Arc<Pvs>>) -> Result<()> {
        self.edit().set_pvs(pvs.into())
    }

    /// The PVS, if it has one that still holds.
    pub fn pvs(&self) -> Option<Arc<Pvs>> {
        self.world().pvs.clone()
    }

    /// An instance, with its transform rounded as it is drawn.
    ///
    /// # Errors
    /// It is gone.
    pub fn instance(&self, instance: InstanceId) -> Result<Instance> {
        let world = self.world();
        let packed = &world.slots.packed[*world.instances.get(instance)? as usize];
        let in_use = "what is in use is not removed";
        Ok(Instance {
            mesh: world.meshes.table.handle_at(packed.mesh).expect(in_use),
            material: world.materials.table.handle_at(packed.material()).expect(in_use),
            world_from_mesh: packed.world_from_mesh(),
        })
    }

    /// The instance that now has this [index](InstanceId::index), as pictures and shaders give it.
    pub fn instance_at(&self, index: u32) -> Option<InstanceId> {
        self.world().instances.handle_at(index)
    }

    /// How many instances it has, hidden ones too.
    pub fn instance_count(&self) -> usize {
        self.world().instances.len()
    }

    /// A box around everything that it draws. After moves and removals it may be larger than it has to be.
    pub fn bounds(&self) -> Aabb {
        self.world().bounds
    }

    /// The GPU memory that it took in its last frame.
    pub fn memory(&self) -> SceneMemory {
        self.world().storage.as_ref().map_or_default(|storage| {
            let (instances, geometry) = storage.buffers.split_at(BINDING_MESHES as usize);
            SceneMemory {
                geometry: geometry.iter().map(|buffer| buffer.bytes).sum(),
                instances: instances.iter().map(|buffer| buffer.bytes).sum(),
                textures: storage.textures.iter().map(|texture| texture.image.bytes()).sum(),
            }
        })
    }
}
