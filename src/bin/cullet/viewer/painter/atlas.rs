//! Puts egui's glyphs in an image.

use anyhow::Result;
use cullet::ash::vk::ImageLayout as Layout;
use cullet::ash::{self, vk};
use cullet::gpu_allocator::vulkan::AllocationScheme;
use cullet::headless::Queue;
use egui::ColorImage;

use super::objects::{Buffer, Objects};
use crate::viewer::canvas::change_layout;
use crate::viewer::swapchain::{WHOLE_IMAGE, WHOLE_LAYER};

const NAME: &str = "panel glyphs";

/// Returns the view, ready to be sampled, once the queue is idle.
pub fn upload(
    objects: &mut Objects,
    queue: &mut Queue,
    pixels: &ColorImage,
) -> Result<vk::ImageView> {
    let (device, format) = (queue.device().clone(), vk::Format::R8G8B8A8_UNORM);
    let (device, [width, height]) = (device.raw(), pixels.resolution().map(|side| side as u32));
    let extent = vk::Extent3D { width, height, depth: 1 };
    let info = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(format)
        .extent(extent)
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST);
    let bytes = pixels.as_raw();
    let mut staged = Buffer::new(objects, NAME, bytes.len(), vk::BufferUsageFlags::TRANSFER_SRC)?;
    staged.write(bytes);
    // SAFETY: the memory is allocated for this image, and the copy is waited for.
    unsafe {
        let image =
            objects.keep(NAME, device.create_image(&info, None)?, ash::Device::destroy_image);
        let needs = device.get_image_memory_requirements(image);
        let memory = objects.allocate(NAME, needs, AllocationScheme::DedicatedImage(image))?;
        device.bind_image_memory(image, memory, 0)?;
        queue.submit(|recording| {
            let (commands, copying) = (recording.command_buffer, Layout::TRANSFER_DST_OPTIMAL);
            let whole =
                vk::BufferImageCopy::default().image_subresource(WHOLE_LAYER).image_extent(extent);
            change_layout(device, commands, image, [Layout::UNDEFINED, copying]);
            device.cmd_copy_buffer_to_image(commands, staged.raw, image, copying, &[whole]);
            change_layout(device, commands, image, [copying, Layout::SHADER_READ_ONLY_OPTIMAL]);
            Ok(())
        })?;
        queue.wait_for_all()?;
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format)
            .subresource_range(WHOLE_IMAGE);
        Ok(objects.keep(
            NAME,
            device.create_image_view(&info, None)?,
            ash::Device::destroy_image_view,
        ))
    }
}
