//! Descriptor sets, written once: when what they name changes, a new set replaces them.

use std::sync::Arc;

use ash::vk;

use super::{Buffer, Gpu, Image, Owned};
use crate::error::{Error, Result};

pub(crate) struct SetLayout {
    layout: Owned<vk::DescriptorSetLayout>,
    /// Each binding's type, from binding 0.
    types: Vec<vk::DescriptorType>,
    pool_flags: vk::DescriptorPoolCreateFlags,
}

impl SetLayout {
    /// A binding of combined image samplers must be the last; it is an array of up to `most_textures`.
    pub fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        types: &[vk::DescriptorType],
        most_textures: u32,
    ) -> Result<Self> {
        let after_bind = gpu.capabilities.textures_update_after_bind
            && types.contains(&vk::DescriptorType::COMBINED_IMAGE_SAMPLER);
        let (texture_flags, layout_flags, pool_flags) = if after_bind {
            (
                vk::DescriptorBindingFlags::UPDATE_AFTER_BIND,
                vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL,
                vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND,
            )
        } else {
            Default::default()
        };
        let describe = |(index, &kind)| {
            let binding = vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(kind)
                .stage_flags(vk::ShaderStageFlags::ALL);
            if kind == vk::DescriptorType::COMBINED_IMAGE_SAMPLER {
                let flags = vk::DescriptorBindingFlags::VARIABLE_DESCRIPTOR_COUNT
                    | vk::DescriptorBindingFlags::PARTIALLY_BOUND
                    | texture_flags;
                (binding.descriptor_count(most_textures), flags)
            } else {
                (binding.descriptor_count(1), vk::DescriptorBindingFlags::empty())
            }
        };
        let (bindings, flags): (Vec<_>, Vec<_>) = (0..).zip(types).map(describe).unzip();
        let mut flags =
            vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        let info = vk::DescriptorSetLayoutCreateInfo::default()
            .flags(layout_flags)
            .bindings(&bindings)
            .push_next(&mut flags);
        let mut support = vk::DescriptorSetLayoutSupport::default();
        // SAFETY: everything that `info` points to is alive.
        unsafe { gpu.device.get_descriptor_set_layout_support(&info, &mut support) };
        if support.supported == vk::FALSE {
            let device = &gpu.capabilities.name;
            return Err(Error::Unsupported(format!(
                "{device} lacks room for the {name} descriptor set"
            )));
        }
        // SAFETY: the device has the descriptor-indexing features that the flags need.
        let layout = unsafe { gpu.device.create_descriptor_set_layout(&info, None)? };
        Ok(Self { layout: gpu.own(name, layout)?, types: types.to_vec(), pool_flags })
    }

    pub fn handle(&self) -> vk::DescriptorSetLayout {
        self.layout.handle
    }
}

pub(crate) enum Descriptor<'a> {
    Buffer(&'a Buffer),
    /// In the general layout.
    Image(&'a Image),
    /// Someone else's image.
    View(vk::ImageView, vk::ImageLayout),
    /// An array, which may have gaps.
    Textures(&'a [Option<vk::DescriptorImageInfo>]),
}

pub(crate) struct DescriptorSet {
    _pool: Owned<vk::DescriptorPool>,
    pub handle: vk::DescriptorSet,
}

impl DescriptorSet {
    /// `contents` pairs binding numbers with what they name, which must outlive the set's use.
    /// Bindings that no shader will read may be left out.
    pub fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        layout: &SetLayout,
        contents: &[(u32, Descriptor)],
    ) -> Result<Self> {
        let count_of = |(_, descriptor): &(u32, Descriptor)| match descriptor {
            Descriptor::Textures(textures) => textures.len() as u32,
            _ => 1,
        };
        let texture_count = [contents.iter().map(count_of).fold(1, u32::max)];
        let size_of = |&ty| {
            let is_array = ty == vk::DescriptorType::COMBINED_IMAGE_SAMPLER;
            vk::DescriptorPoolSize {
                ty,
                descriptor_count: if is_array { texture_count[0] } else { 1 },
            }
        };
        let sizes: Vec<_> = layout.types.iter().map(size_of).collect();
        let pool_info = vk::DescriptorPoolCreateInfo::default()
            .flags(layout.pool_flags)
            .max_sets(1)
            .pool_sizes(&sizes);
        let mut variable = vk::DescriptorSetVariableDescriptorCountAllocateInfo::default()
            .descriptor_counts(&texture_count);
        let layouts = [layout.handle()];
        let info =
            vk::DescriptorSetAllocateInfo::default().set_layouts(&layouts).push_next(&mut variable);
        // SAFETY: the pool is sized for this one set.
        let (pool, handle) = unsafe {
            let pool = gpu.own(name, gpu.device.create_descriptor_pool(&pool_info, None)?)?;
            let handle =
                gpu.device.allocate_descriptor_sets(&info.descriptor_pool(pool.handle))?[0];
            (pool, handle)
        };
        gpu.name(name, handle);

        for (binding, descriptor) in contents {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(handle)
                .dst_binding(*binding)
                .descriptor_type(layout.types[*binding as usize]);
            // SAFETY: no command buffer has the new set yet.
            let apply = |write: vk::WriteDescriptorSet| unsafe {
                gpu.device.update_descriptor_sets(&[write], &[])
            };
            let apply_image = |view, layout| {
                apply(write.image_info(&[
                    vk::DescriptorImageInfo::default().image_view(view).image_layout(layout),
                ]));
            };
            match descriptor {
                Descriptor::Buffer(buffer) => {
                    let buffers = [vk::DescriptorBufferInfo::default()
                        .buffer(buffer.handle())
                        .range(vk::WHOLE_SIZE)];
                    apply(write.buffer_info(&buffers));
                }
                Descriptor::Image(image) => apply_image(image.view(), vk::ImageLayout::GENERAL),
                Descriptor::View(view, layout) => apply_image(*view, *layout),
                Descriptor::Textures(textures) => {
                    for (index, texture) in (0..).zip(*textures).filter(|(_, t)| t.is_some()) {
                        apply(write.dst_array_element(index).image_info(texture.as_slice()));
                    }
                }
            }
        }
        Ok(Self { _pool: pool, handle })
    }
}
