//! What is drawn: meshes, materials and instances, with the light and a camera's flight.

mod animation;
pub mod demo;
mod handle;
mod lighting;
mod material;

use std::sync::{Mutex, PoisonError};

use glam::DAffine3;
use rayon::prelude::*;

pub use animation::{Animation, Interpolation, Joint, Rider, Track};
pub(crate) use handle::Handle;
pub use handle::{InstanceId, MaterialId, MeshId, TextureId};
pub use lighting::Lighting;
pub use material::{ColorSpace, Material, Mipmaps, Sampling, Texture, UvMapping, UvMappings, Wrap};

use crate::error::{Error, Result, ensure};
use crate::math::{Aabb, Camera};
use crate::mesh::{Mesh, SourceMesh};

/// The most instances in a scene.
pub const MAX_INSTANCES: usize = 1 << 24;
/// How many cameras of [`Scene::flight`] pass in a second.
pub const FRAMES_PER_SECOND: u32 = 60;

/// A mesh placed in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// Its shape.
    pub mesh: MeshId,
    /// Its surface.
    pub material: MaterialId,
    /// Any affine transform: mirrored, non-uniform and sheared ones too.
    pub world_from_mesh: DAffine3,
}

/// A world of instances. `M` is [`Mesh`] when it is ready to draw; see [`SourceScene`].
#[derive(Clone, Debug)]
pub struct Scene<M = Mesh> {
    meshes: Vec<M>,
    textures: Vec<Texture>,
    materials: Vec<Material>,
    instances: Vec<Instance>,
    /// The sun and the sky.
    pub lighting: Lighting,
    /// The scene's own camera at each frame: none, one that stands still, or an animation.
    pub flight: Vec<Camera>,
    /// How its instances move. Those that do not ride on it are static.
    pub animation: Animation,
}

/// A scene whose meshes are plain triangles, as importers give it. [`Scene::build`] readies it.
pub type SourceScene = Scene<SourceMesh>;

impl<M> Default for Scene<M> {
    fn default() -> Self {
        Self {
            meshes: Vec::new(),
            textures: Vec::new(),
            materials: Vec::new(),
            instances: Vec::new(),
            lighting: Lighting::default(),
            flight: Vec::new(),
            animation: Animation::default(),
        }
    }
}

/// With a mesh's largest coordinates, such a transform still gives what single precision can hold.
pub(crate) fn check_transform(transform: &DAffine3) -> Result<()> {
    const LARGEST_NUMBER: f64 = 1e27;
    let numbers = transform.to_cols_array().map(|number| number.abs() <= LARGEST_NUMBER);
    ensure!(
        numbers == [true; 12],
        "the instance's transform is not finite, or passes {LARGEST_NUMBER:e}"
    );
    Ok(())
}

fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}

impl<M> Scene<M> {
    /// Adds a mesh for instances to use.
    pub fn add_mesh(&mut self, mesh: M) -> MeshId {
        MeshId::new(push(&mut self.meshes, mesh), 0)
    }

    /// Adds a texture for materials to use.
    pub fn add_texture(&mut self, texture: Texture) -> TextureId {
        TextureId::new(push(&mut self.textures, texture), 0)
    }

    /// Adds a material for instances to use.
    ///
    /// # Errors
    /// It names a texture that this scene does not have.
    pub fn add_material(&mut self, material: Material) -> Result<MaterialId> {
        ensure!(
            material.textures().all(|id| id.index() < self.textures.len()),
            "the material names a texture of another scene"
        );
        Ok(MaterialId::new(push(&mut self.materials, material), 0))
    }

    /// Places a mesh in the world.
    ///
    /// # Errors
    /// It names a mesh or material that this scene does not have, its transform is not finite,
    /// or the scene has [`MAX_INSTANCES`] already.
    pub fn add_instance(&mut self, instance: Instance) -> Result<InstanceId> {
        Error::check_limit("instances", self.instances.len() as u64 + 1, MAX_INSTANCES as u64)?;
        ensure!(
            instance.mesh.index() < self.meshes.len()
                && instance.material.index() < self.materials.len(),
            "the instance names a mesh or material of another scene"
        );
        check_transform(&instance.world_from_mesh)?;
        Ok(InstanceId::new(push(&mut self.instances, instance), 0))
    }

    /// The meshes, in the order of their handles.
    pub fn meshes(&self) -> &[M] {
        &self.meshes
    }

    /// The textures, in the order of their handles.
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// The materials, in the order of their handles.
    pub fn materials(&self) -> &[Material] {
        &self.materials
    }

    /// The instances, in the order of their handles.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }
}

impl SourceScene {
    /// Builds every mesh's clusters and levels of detail, on all cores. Handles stay valid.
    ///
    /// `progress` is called from any thread with the share of the work just finished;
    /// the shares add up to about 1.
    pub fn build(self, progress: &(dyn Fn(f32) + Sync)) -> Scene {
        let Self { meshes, textures, materials, instances, lighting, flight, animation } = self;
        let meshes = Mesh::build_together(&meshes, progress);
        Scene { meshes, textures, materials, instances, lighting, flight, animation }
    }

    /// The triangles of all instances together, degenerate ones too.
    pub fn triangle_count(&self) -> u64 {
        let count = |instance: &Instance| self.meshes[instance.mesh.index()].triangles().len();
        self.instances.iter().map(|instance| count(instance) as u64).sum()
    }

    /// The box around the transformed vertices that triangles use.
    pub fn bounds(&self) -> Aabb {
        let positions: Vec<_> = self.meshes.par_iter().map(SourceMesh::used_positions).collect();
        let boxes: Vec<_> = self.meshes.par_iter().map(SourceMesh::bounds).collect();
        let bounds_of = |instance: &Instance, most_vertices| {
            let positions = positions[instance.mesh.index()].iter().take(most_vertices);
            Aabb::around(positions.map(|p| instance.world_from_mesh.transform_point3(p.as_dvec3())))
        };
        // One vertex of each instance nearly fills the answer, so that only the few instances
        // whose boxes reach beyond it need all their vertices transformed.
        let first_vertices = self.instances.par_iter().map(|instance| bounds_of(instance, 1));
        let inner = first_vertices.reduce(|| Aabb::EMPTY, Aabb::union);
        // Tasks share what they find, or each would find the same extremes again.
        let found = Mutex::new(inner);
        let share = |more: Aabb| {
            let mut found = found.lock().unwrap_or_else(PoisonError::into_inner);
            *found = found.union(more);
            *found
        };
        let grow = |known: Aabb, instance: &Instance| {
            let outer = boxes[instance.mesh.index()].transformed(&instance.world_from_mesh);
            let known = if known.contains(&outer) { known } else { share(known) };
            if known.contains(&outer) { known } else { share(bounds_of(instance, usize::MAX)) }
        };
        self.instances.par_iter().fold(|| inner, grow).reduce(|| inner, Aabb::union)
    }
}
