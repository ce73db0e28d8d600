//! Images and buffers, from the allocator that cullet may share.

use std::sync::{Arc, Mutex};

use ash::vk::{self, ImageAspectFlags as Aspect, ImageLayout as Layout};
use cullet::glam::UVec2;
use cullet::renderer::HostImage;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{Allocation, AllocationCreateDesc, AllocationScheme};

use super::{Device, Result};

/// One layer of an image that can be drawn to, sampled and copied from.
#[derive(Clone, Copy)]
pub struct Image {
    pub handle: vk::Image,
    /// Of its colour, or its depth alone.
    pub view: vk::ImageView,
    pub format: vk::Format,
    pub size: UVec2,
    pub layer: u32,
}

/// A colour image and a depth image of one size.
#[derive(Clone, Copy)]
pub struct Canvas {
    pub color: Image,
    pub depth: Image,
}

/// A buffer that the GPU writes and the CPU reads.
pub struct Buffer {
    pub handle: vk::Buffer,
    bytes: usize,
    memory: Arc<Mutex<Allocation>>,
}

fn aspects(format: vk::Format) -> Aspect {
    use vk::Format as F;
    match format {
        F::D16_UNORM | F::X8_D24_UNORM_PACK32 | F::D32_SFLOAT => Aspect::DEPTH,
        F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => Aspect::DEPTH | Aspect::STENCIL,
        _ => Aspect::COLOR,
    }
}

impl Image {
    pub fn new(device: &Device, format: vk::Format, size: UVec2) -> Result<Self> {
        Ok(Self::layers(device, format, size, 1)?[0])
    }

    /// Each layer of a new array.
    pub fn layers(
        device: &Device,
        format: vk::Format,
        size: UVec2,
        count: u32,
    ) -> Result<Vec<Self>> {
        use vk::ImageUsageFlags as Usage;
        let is_color = aspects(format) == Aspect::COLOR;
        let drawn =
            if is_color { Usage::COLOR_ATTACHMENT } else { Usage::DEPTH_STENCIL_ATTACHMENT };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width: size.x, height: size.y, depth: 1 })
            .mip_levels(1)
            .array_layers(count)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(drawn | Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST);
        // SAFETY: the memory is allocated for this image.
        let handle = unsafe {
            let handle = device.keep(device.create_image(&info, None)?, ash::Device::destroy_image);
            let needs = device.get_image_memory_requirements(handle);
            let memory = allocate(device, needs, MemoryLocation::GpuOnly, false)?;
            let memory = memory.lock().unwrap();
            device.bind_image_memory(handle, memory.memory(), memory.offset())?;
            handle
        };
        let with_view = |layer| {
            let image = Self { handle, view: vk::ImageView::null(), format, size, layer };
            let info = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(image.range().aspect_mask(image.main_aspect()));
            // SAFETY: the image has memory, and this layer.
            let view = unsafe {
                device.keep(device.create_image_view(&info, None)?, ash::Device::destroy_image_view)
            };
            Ok(Self { view, ..image })
        };
        (0..count).map(with_view).collect()
    }

    pub fn range(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(aspects(self.format))
            .level_count(1)
            .base_array_layer(self.layer)
            .layer_count(1)
    }

    /// Colour or depth.
    pub fn main_aspect(&self) -> Aspect {
        aspects(self.format) & !Aspect::STENCIL
    }

    /// Describes it to cullet.
    pub fn lend(&self, layout_before: Layout, layout_after: Layout) -> HostImage {
        let Self { handle: image, view, format, size, layer } = *self;
        HostImage { image, view, format, size, layer, layout_before, layout_after }
    }
}

impl Canvas {
    /// The layout that both images are drawn to in.
    pub const LAYOUT: Layout = Layout::ATTACHMENT_OPTIMAL;

    pub fn new(device: &Device, [color, depth]: [vk::Format; 2], size: UVec2) -> Result<Self> {
        Ok(Self {
            color: Image::new(device, color, size)?,
            depth: Image::new(device, depth, size)?,
        })
    }

    pub fn formats(&self) -> [vk::Format; 2] {
        [self.color.format, self.depth.format]
    }
}

impl Buffer {
    pub fn new(device: &Device, bytes: usize) -> Result<Self> {
        let usage = vk::BufferUsageFlags::TRANSFER_DST | vk::BufferUsageFlags::STORAGE_BUFFER;
        let info = vk::BufferCreateInfo::default().size(bytes as u64).usage(usage);
        // SAFETY: the memory is allocated for this buffer.
        unsafe {
            let handle =
                device.keep(device.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let needs = device.get_buffer_memory_requirements(handle);
            let memory = allocate(device, needs, MemoryLocation::GpuToCpu, true)?;
            let placed = memory.lock().unwrap();
            device.bind_buffer_memory(handle, placed.memory(), placed.offset())?;
            Ok(Self { handle, bytes, memory: memory.clone() })
        }
    }

    /// What finished frames have put in it.
    pub fn read(&self) -> Vec<u8> {
        self.memory.lock().unwrap().mapped_slice().expect("it is mapped")[..self.bytes].to_vec()
    }
}

fn allocate(
    device: &Device,
    requirements: vk::MemoryRequirements,
    location: MemoryLocation,
    linear: bool,
) -> Result<Arc<Mutex<Allocation>>> {
    let allocation_scheme = AllocationScheme::GpuAllocatorManaged;
    let desc =
        AllocationCreateDesc { name: "host", requirements, location, linear, allocation_scheme };
    let memory = Arc::new(Mutex::new(device.allocator.lock().unwrap().allocate(&desc)?));
    let to_free = memory.clone();
    device.defer(move |device| {
        let allocation = std::mem::take(&mut *to_free.lock().unwrap());
        device.allocator.lock().unwrap().free(allocation).expect("it is this allocator's");
    });
    Ok(memory)
}
