//! Fills one image of the window: the picture, and the panel over it.

use anyhow::Result;
use cullet::ash;
use cullet::ash::vk::{self, ImageLayout as Layout};
use cullet::glam::UVec2;
use cullet::headless::Device;

use super::swapchain::{SwapImage, WHOLE_IMAGE, WHOLE_LAYER, extent};

const BACKDROP: [f32; 4] = [0.1, 0.115, 0.145, 1.0];
const LABEL_COLOR: [f32; 4] = [0.7, 0.4, 0.9, 1.0];

/// An image of the window, which must be presented.
pub struct Canvas {
    pub index: u32,
    pub image: SwapImage,
    pub size: UVec2,
}

/// A finished picture, in the general layout.
pub struct Drawn {
    pub image: vk::Image,
    pub size: UVec2,
}

impl Canvas {
    /// Leaves the canvas ready to present, even if `overlay` fails.
    ///
    /// # Safety
    /// `commands` is recording, and runs once the canvas has been acquired.
    pub unsafe fn paint(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        picture: Option<Drawn>,
        overlay: impl FnOnce(vk::CommandBuffer) -> Result<()>,
    ) -> Result<()> {
        let (raw, SwapImage { image, view, .. }) = (device.raw(), self.image);
        let (layout, load) = match picture {
            Some(_) => (Layout::TRANSFER_DST_OPTIMAL, vk::AttachmentLoadOp::LOAD),
            None => (Layout::UNDEFINED, vk::AttachmentLoadOp::CLEAR),
        };
        let attachment = [vk::RenderingAttachmentInfo::default()
            .image_view(view)
            .image_layout(Layout::COLOR_ATTACHMENT_OPTIMAL)
            .load_op(load)
            .store_op(vk::AttachmentStoreOp::STORE)
            .clear_value(vk::ClearValue { color: vk::ClearColorValue { float32: BACKDROP } })];
        let info = vk::RenderingInfo::default()
            .render_area(extent(self.size).into())
            .layer_count(1)
            .color_attachments(&attachment);
        // SAFETY: the caller's contract.
        unsafe {
            if let Some(picture) = picture {
                let stretch = || self.stretch(raw, commands, &picture);
                device.labelled(commands, c"copy to window", LABEL_COLOR, stretch);
            }
            device.labelled(commands, c"panel", LABEL_COLOR, || {
                change_layout(raw, commands, image, [layout, Layout::COLOR_ATTACHMENT_OPTIMAL]);
                raw.cmd_begin_rendering(commands, &info);
                let result = overlay(commands);
                raw.cmd_end_rendering(commands);
                change_layout(
                    raw,
                    commands,
                    image,
                    [Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::PRESENT_SRC_KHR],
                );
                result
            })
        }
    }

    /// # Safety
    /// As [`Self::paint`].
    unsafe fn stretch(&self, device: &ash::Device, commands: vk::CommandBuffer, picture: &Drawn) {
        let corners = |size: UVec2| {
            [vk::Offset3D::default(), vk::Offset3D { x: size.x as i32, y: size.y as i32, z: 1 }]
        };
        let whole = [vk::ImageBlit::default()
            .src_subresource(WHOLE_LAYER)
            .src_offsets(corners(picture.size))
            .dst_subresource(WHOLE_LAYER)
            .dst_offsets(corners(self.size))];
        let (from, source) = (picture.image, Layout::TRANSFER_SRC_OPTIMAL);
        let (to, destination) = (self.image.image, Layout::TRANSFER_DST_OPTIMAL);
        // SAFETY: the caller's contract, and every device can blit between these formats.
        unsafe {
            change_layout(device, commands, from, [Layout::GENERAL, source]);
            change_layout(device, commands, to, [Layout::UNDEFINED, destination]);
            device.cmd_blit_image(
                commands,
                from,
                source,
                to,
                destination,
                &whole,
                vk::Filter::LINEAR,
            );
            change_layout(device, commands, from, [source, Layout::GENERAL]);
        }
    }
}

/// # Safety
/// `commands` is recording, outside a render pass, and the colour image will be in `from`.
pub unsafe fn change_layout(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    image: vk::Image,
    [from, to]: [Layout; 2],
) {
    let barrier = [vk::ImageMemoryBarrier2::default()
        .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
        .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
        .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
        .old_layout(from)
        .new_layout(to)
        .image(image)
        .subresource_range(WHOLE_IMAGE)];
    let info = vk::DependencyInfo::default().image_memory_barriers(&barrier);
    // SAFETY: the caller's contract.
    unsafe { device.cmd_pipeline_barrier2(commands, &info) };
}
