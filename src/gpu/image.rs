//! Two-dimensional images.

use std::sync::Arc;

use ash::vk;
use glam::UVec2;
use gpu_allocator::MemoryLocation;

use super::device::OwnedMemory;
use super::{DEPTH_FORMAT, Gpu, Owned};
use crate::error::Result;

#[derive(Clone, Copy)]
pub(crate) struct ImageDesc {
    pub size: UVec2,
    pub format: vk::Format,
    pub levels: u32,
    pub usage: vk::ImageUsageFlags,
}

impl ImageDesc {
    pub fn whole(&self) -> vk::ImageSubresourceRange {
        let is_depth = self.format == DEPTH_FORMAT;
        vk::ImageSubresourceRange::default()
            .aspect_mask(if is_depth {
                vk::ImageAspectFlags::DEPTH
            } else {
                vk::ImageAspectFlags::COLOR
            })
            .level_count(self.levels)
            .layer_count(1)
    }

    pub fn level(&self, level: u32) -> vk::ImageSubresourceLayers {
        vk::ImageSubresourceLayers::default()
            .aspect_mask(self.whole().aspect_mask)
            .mip_level(level)
            .layer_count(1)
    }

    pub fn halving_into(&self, level: u32) -> vk::ImageBlit {
        let corners = |level: u32| {
            let size = (self.size >> level).max(UVec2::ONE).as_ivec2();
            [vk::Offset3D::default(), vk::Offset3D { x: size.x, y: size.y, z: 1 }]
        };
        vk::ImageBlit::default()
            .src_subresource(self.level(level - 1))
            .src_offsets(corners(level - 1))
            .dst_subresource(self.level(level))
            .dst_offsets(corners(level))
    }

    pub fn extent(&self) -> vk::Extent2D {
        vk::Extent2D { width: self.size.x, height: self.size.y }
    }
}

pub(crate) struct Image {
    view: Owned<vk::ImageView>,
    image: Owned<vk::Image>,
    memory: OwnedMemory,
    pub desc: ImageDesc,
}

impl Image {
    pub fn new(gpu: &Arc<Gpu>, name: &str, desc: ImageDesc) -> Result<Self> {
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(desc.format)
            .extent(desc.extent().into())
            .mip_levels(desc.levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(desc.usage);
        let view_info = vk::ImageViewCreateInfo::default()
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(desc.format)
            .subresource_range(desc.whole());
        // SAFETY: the memory is allocated for this image's requirements, and outlives it.
        unsafe {
            let image = gpu.own(name, gpu.device.create_image(&info, None)?)?;
            let requirements = gpu.device.get_image_memory_requirements(image.handle);
            let memory = gpu.allocate(name, requirements, MemoryLocation::GpuOnly, false)?;
            let allocation = &memory.allocation;
            gpu.device.bind_image_memory(image.handle, allocation.memory(), allocation.offset())?;
            let view =
                gpu.own(name, gpu.device.create_image_view(&view_info.image(image.handle), None)?)?;
            Ok(Self { view, image, memory, desc })
        }
    }

    pub fn handle(&self) -> vk::Image {
        self.image.handle
    }

    pub fn view(&self) -> vk::ImageView {
        self.view.handle
    }

    pub fn bytes(&self) -> u64 {
        self.memory.allocation.size()
    }
}
