//! Brings the GPU's copy of a scene up to date.
//!
//! Frames run one after another on one queue, so a change is written in place, however many are in
//! flight. A buffer that is too small is replaced, and lives on until its last frame has finished.

use std::sync::Arc;

use ash::vk;

use super::instance_upload;
use super::textures::{GpuTexture, most_textures};
use super::world::World;
use crate::error::Result;
use crate::gpu::{Buffer, Commands, Descriptor, DescriptorSet, Gpu, SetLayout, Stage, Tier};
use crate::layout::{
    self, BINDING_INSTANCE_GROUPS, BINDING_INSTANCE_IDS, BINDING_INSTANCES, BINDING_TEXTURES,
    SET_SCENE,
};
use crate::math::Aabb;
use crate::passes::{Capacities, Contents};
use crate::scene::Lighting;

/// By binding.
const BUFFER_NAMES: [&str; BINDING_TEXTURES as usize] = [
    "instance groups",
    "instances",
    "instance IDs",
    "materials",
    "meshes",
    "LOD levels",
    "LOD groups",
    "clusters",
    "geometry",
];

pub(in crate::renderer) struct SceneStorage {
    pub gpu: Arc<Gpu>,
    pub set: DescriptorSet,
    pub(super) buffers: Vec<Arc<Buffer>>,
    pub(super) textures: Vec<Arc<GpuTexture>>,
}

impl SceneStorage {
    pub fn set_layout(gpu: &Arc<Gpu>) -> Result<SetLayout> {
        let mut types = vec![vk::DescriptorType::STORAGE_BUFFER; BINDING_TEXTURES as usize];
        types.push(vk::DescriptorType::COMBINED_IMAGE_SAMPLER);
        SetLayout::new(gpu, "scene", &types, most_textures(gpu))
    }
}

/// A scene as one frame sees it.
#[derive(Clone)]
pub(in crate::renderer) struct Snapshot {
    pub storage: Arc<SceneStorage>,
    pub contents: Contents,
    pub bounds: Aabb,
    pub lighting: Lighting,
    pub worst_case: Capacities,
}

/// How large each buffer must be, and what is to be copied into it.
#[derive(Default)]
pub(super) struct Patches([Patch; BINDING_TEXTURES as usize]);

#[derive(Default)]
struct Patch {
    needed_bytes: u64,
    contents: Vec<u8>,
    regions: Vec<vk::BufferCopy>,
}

impl Patches {
    pub fn need(&mut self, binding: u32, bytes: usize) {
        self.0[binding as usize].needed_bytes = bytes as u64;
    }

    pub fn put<T: bytemuck::Pod>(&mut self, binding: u32, first: u32, items: &[T]) {
        let Patch { contents, regions, .. } = &mut self.0[binding as usize];
        let (dst_offset, size) =
            (u64::from(first) * size_of::<T>() as u64, size_of_val(items) as u64);
        match regions.last_mut() {
            Some(last) if last.dst_offset + last.size == dst_offset => last.size += size,
            _ => {
                regions.push(vk::BufferCopy { src_offset: contents.len() as u64, dst_offset, size })
            }
        }
        contents.extend_from_slice(bytemuck::cast_slice(items));
    }
}

impl World {
    /// Records what has changed, and binds the scene. The changes stay pending until
    /// [`Self::commit`], so that none is lost with commands that are never played.
    pub fn record_changes(
        &mut self,
        commands: &mut Commands,
        set_layout: &SetLayout,
        lighting: Lighting,
    ) -> Result<Snapshot> {
        self.regroup_loose();
        let has_changed = self.slots.has_unsent
            || self.textures.has_changed
            || !self.meshes.unsent.is_empty()
            || !self.materials.unsent.is_empty();
        let storage = match self.storage.clone().filter(|_| !has_changed) {
            Some(storage) => storage,
            None => commands.pass(c"update_scene", Stage::Transfer, |commands| {
                self.record_upload(commands, set_layout)
            })?,
        };
        commands.bind_set(SET_SCENE, &storage.set);
        commands.hold(storage.clone());

        let tier = if self.materials.elaborate + self.meshes.with_extra_attributes > 0 {
            Tier::Full
        } else if self.textures.table.len() > 0 {
            Tier::Textured
        } else {
            Tier::Plain
        };
        let contents = Contents {
            instance_groups: self.slots.groups.len() as u32,
            first_queried_group: 0,
            classes: self.totals.classes(),
            has_blended: self.totals.has_blended(),
            tier,
        };
        Ok(Snapshot {
            storage,
            contents,
            bounds: self.bounds,
            lighting,
            worst_case: self.worst_case(),
        })
    }

    pub fn worst_case(&self) -> Capacities {
        self.totals.worst_case(self.slots.groups.len())
    }

    /// The commands that made `snapshot` have been played.
    pub fn commit(&mut self, snapshot: &Snapshot) {
        self.storage = Some(snapshot.storage.clone());
        self.meshes.unsent.clear();
        self.materials.unsent.clear();
        self.textures.commit();
        if std::mem::take(&mut self.slots.has_unsent) {
            self.slots
                .changes
                .iter_mut()
                .for_each(|group| (group.unsent, group.has_new_ids) = (0, false));
        }
    }

    fn record_upload(
        &mut self,
        commands: &mut Commands,
        set_layout: &SetLayout,
    ) -> Result<Arc<SceneStorage>> {
        let mut patches = Patches::default();
        self.meshes.write_unsent(&mut patches);
        self.materials.write_unsent(&mut patches);
        patches.need(BINDING_INSTANCES, size_of_val(&self.slots.packed[..]));
        patches.need(BINDING_INSTANCE_IDS, size_of_val(&self.slots.ids[..]));
        let group_bytes = self.slots.groups.len() * size_of::<layout::InstanceGroup>();
        patches.need(BINDING_INSTANCE_GROUPS, group_bytes);

        let mut buffers = Vec::new();
        for (binding, Patch { needed_bytes, contents, regions }) in
            patches.0.into_iter().enumerate()
        {
            let buffer = self.buffer_of_at_least(commands, binding, needed_bytes)?;
            if !contents.is_empty() {
                let staged = commands.staged(&contents)?;
                commands.copy_regions(&staged, &buffer, regions);
            }
            buffers.push(buffer);
        }
        self.textures.record_unsent(commands)?;

        let is_same = |old: &Arc<SceneStorage>| {
            !self.textures.has_changed
                && old.buffers.iter().zip(&buffers).all(|(a, b)| Arc::ptr_eq(a, b))
        };
        let storage = match self.storage.clone().filter(is_same) {
            Some(storage) => storage,
            None => Arc::new(self.new_storage(set_layout, buffers)?),
        };
        commands.bind_set(SET_SCENE, &storage.set);
        instance_upload::record(commands, &self.slots)?;
        Ok(storage)
    }

    fn buffer_of_at_least(
        &self,
        commands: &mut Commands,
        binding: usize,
        bytes: u64,
    ) -> Result<Arc<Buffer>> {
        let new = |bytes| {
            Buffer::storage(&self.gpu, BUFFER_NAMES[binding], bytes, Default::default())
                .map(Arc::new)
        };
        let Some(old) = self.storage.as_ref().map(|old| &old.buffers[binding]) else {
            return new(bytes);
        };
        if old.bytes >= bytes {
            return Ok(old.clone());
        }
        let grown = new((old.bytes * 3 / 2).min(self.most_bytes().into()).max(bytes))?;
        commands.copy(old, &grown, old.bytes);
        commands.barrier(Stage::Transfer);
        commands.hold(old.clone());
        Ok(grown)
    }

    fn new_storage(
        &self,
        set_layout: &SetLayout,
        buffers: Vec<Arc<Buffer>>,
    ) -> Result<SceneStorage> {
        let (descriptors, textures) = self.textures.on_gpu();
        let mut bindings: Vec<_> =
            (0..).zip(buffers.iter().map(|b| Descriptor::Buffer(b))).collect();
        bindings.push((BINDING_TEXTURES, Descriptor::Textures(&descriptors)));
        let set = DescriptorSet::new(&self.gpu, "scene", set_layout, &bindings)?;
        Ok(SceneStorage { gpu: self.gpu.clone(), set, buffers, textures })
    }
}
