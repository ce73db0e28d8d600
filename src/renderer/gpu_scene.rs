//! A scene in the GPU's memory.

use std::sync::Arc;

use ash::vk;
use bytemuck::cast_slice;

use super::packing::{PackedInstances, PackedMeshes, pack_material};
use super::textures::{Textures, most_textures};
use crate::error::{Error, Result};
use crate::gpu::{Buffer, Commands, Descriptor, DescriptorSet, Gpu, Image, SetLayout};
use crate::layout::{self, CLASS_COUNT};
use crate::math::Aabb;
use crate::mesh::Mesh;
use crate::passes::{Capacities, Contents};
use crate::scene::{Lighting, Scene};
use crate::visibility::Bvh;

/// A scene that a [`Renderer`](super::Renderer) has uploaded. It may be dropped at any time.
pub struct GpuScene {
    /// The sun and the sky. A change shows in the next frame.
    pub lighting: Lighting,
    pub(super) storage: Arc<SceneStorage>,
    pub(super) contents: Contents,
    pub(super) cluster_count: u32,
    /// The most that any frame can ask of each list.
    pub(super) worst_case: Capacities,
    pub(super) bvh: Bvh,
}

pub(super) struct SceneStorage {
    pub gpu: Arc<Gpu>,
    pub set: DescriptorSet,
    buffers: Vec<(u32, Buffer)>,
    textures: Textures,
}

/// The GPU memory that a scene takes, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SceneMemory {
    /// Clusters and hierarchies.
    pub geometry: u64,
    /// Instances, their groups and their materials.
    pub instances: u64,
    /// Textures with their mipmaps.
    pub textures: u64,
}

impl GpuScene {
    pub(super) fn set_layout(gpu: &Arc<Gpu>) -> Result<SetLayout> {
        let mut types = vec![vk::DescriptorType::STORAGE_BUFFER; layout::BINDING_TEXTURES as usize];
        types.push(vk::DescriptorType::COMBINED_IMAGE_SAMPLER);
        SetLayout::new(gpu, "scene", &types, most_textures(gpu))
    }

    /// Also returns the buffers that the recorded copies read.
    pub(super) fn upload(
        gpu: &Arc<Gpu>,
        commands: &mut Commands,
        set_layout: &SetLayout,
        scene: &Scene,
    ) -> Result<(Self, Vec<Buffer>)> {
        let (meshes, placed) =
            rayon::join(|| PackedMeshes::new(scene.meshes()), || PackedInstances::new(scene));
        let (meshes, placed) = (meshes?, placed?);
        let materials: Vec<_> = scene.materials().iter().map(pack_material).collect();
        let arrays: [(_, _, &[u8]); _] = [
            (
                layout::BINDING_INSTANCE_GROUPS,
                "bytes of instance groups",
                cast_slice(&placed.groups),
            ),
            (layout::BINDING_INSTANCES, "bytes of instances", cast_slice(&placed.instances)),
            (layout::BINDING_MESHES, "bytes of meshes", cast_slice(&meshes.meshes)),
            (layout::BINDING_LOD_LEVELS, "bytes of LOD levels", cast_slice(&meshes.levels)),
            (layout::BINDING_LOD_GROUPS, "bytes of LOD groups", cast_slice(&meshes.groups)),
            (layout::BINDING_CLUSTERS, "bytes of clusters", cast_slice(&meshes.clusters)),
            (layout::BINDING_GEOMETRY, "bytes of geometry", cast_slice(&meshes.words)),
            (layout::BINDING_MATERIALS, "bytes of materials", cast_slice(&materials)),
        ];
        let (mut buffers, mut staging) = (Vec::new(), Vec::new());
        for (binding, what, bytes) in arrays {
            Error::check_limit(
                what,
                bytes.len() as u64,
                gpu.capabilities.limits.max_storage_buffer_range.into(),
            )?;
            let name = what.trim_start_matches("bytes of ");
            let source = Buffer::staging(gpu, name, bytes)?;
            let buffer = Buffer::storage(gpu, name, source.bytes, vk::BufferUsageFlags::empty())?;
            commands.copy(&source, &buffer);
            staging.push(source);
            buffers.push((binding, buffer));
        }
        let textures = Textures::upload(gpu, commands, scene.textures(), &mut staging)?;

        let mut bindings: Vec<_> = buffers
            .iter()
            .map(|(binding, buffer)| (*binding, Descriptor::Buffer(buffer)))
            .collect();
        bindings.push((layout::BINDING_TEXTURES, Descriptor::Textures(&textures.descriptors)));
        let set = DescriptorSet::new(gpu, "scene", set_layout, &bindings)?;
        let contents = Contents {
            instance_groups: placed.groups.len() as u32,
            classes: placed
                .instances
                .iter()
                .fold(0, |classes, i| classes | 1 << (i.flags % CLASS_COUNT)),
            textured: !textures.images.is_empty(),
        };
        let uploaded = Self {
            lighting: scene.lighting,
            storage: Arc::new(SceneStorage { gpu: gpu.clone(), set, buffers, textures }),
            contents,
            cluster_count: meshes.clusters.len() as u32,
            worst_case: worst_case(scene, &placed),
            bvh: placed.bvh,
        };
        Ok((uploaded, staging))
    }

    /// A box around everything that it draws.
    pub fn bounds(&self) -> Aabb {
        self.bvh.bounds()
    }

    /// The GPU memory that the scene takes.
    pub fn memory(&self) -> SceneMemory {
        let (mut geometry, mut instances) = (0, 0);
        for (binding, buffer) in &self.storage.buffers {
            let is_geometry = (layout::BINDING_MESHES..=layout::BINDING_GEOMETRY).contains(binding);
            *(if is_geometry { &mut geometry } else { &mut instances }) += buffer.bytes;
        }
        SceneMemory {
            geometry,
            instances,
            textures: self.storage.textures.images.iter().map(Image::bytes).sum(),
        }
    }
}

fn worst_case(scene: &Scene, placed: &PackedInstances) -> Capacities {
    let total = |count: fn(&Mesh) -> u32| {
        placed
            .instances
            .iter()
            .map(|i| count(&scene.meshes()[i.mesh as usize]))
            .fold(0, u32::saturating_add)
    };
    let (clusters, triangles) =
        (total(|mesh| mesh.clusters.len() as u32), total(Mesh::triangle_count));
    let items = |list| match list {
        layout::LIST_INSTANCE_GROUPS => placed.groups.len() as u32,
        layout::LIST_LOD_GROUPS => total(|mesh| mesh.groups.len() as u32),
        layout::LIST_LARGE_TRIANGLES => triangles,
        layout::LIST_TILES => u32::MAX,
        _ => clusters,
    };
    Capacities::new(items, triangles)
}
