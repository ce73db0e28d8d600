//! The host's own commands. Its barriers are blunt, to keep it short.

use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};
use cullet::renderer::Recording;

use super::{Buffer, Canvas, Device, Image};

/// A command buffer that is recording, outside a render pass.
pub struct Frame<'a> {
    pub device: &'a Device,
    pub recording: Recording,
}

/// The same, inside one.
pub struct Pass<'a> {
    pub device: &'a Device,
    pub commands: vk::CommandBuffer,
}

impl<'a> Frame<'a> {
    /// # Safety
    /// The command buffer is this device's, and is recording for as long as the frame lives.
    pub(super) unsafe fn new(device: &'a Device, recording: Recording) -> Self {
        Self { device, recording }
    }

    /// Makes all that came before visible to all that follows, and to the CPU.
    pub fn barrier(&self) {
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS | Stage::HOST)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)];
        self.depend(vk::DependencyInfo::default().memory_barriers(&barrier));
    }

    pub fn transition(&self, image: &Image, from: Layout, to: Layout) {
        let barrier = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(Stage::ALL_COMMANDS)
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_stage_mask(Stage::ALL_COMMANDS)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(image.handle)
            .subresource_range(image.range())];
        self.depend(vk::DependencyInfo::default().image_memory_barriers(&barrier));
    }

    fn depend(&self, info: vk::DependencyInfo) {
        // SAFETY: the command buffer is recording.
        unsafe { self.device.cmd_pipeline_barrier2(self.recording.command_buffer, &info) };
    }

    /// Draws to a canvas in [`Canvas::LAYOUT`]. With a colour to `clear` to, it starts afresh from
    /// any layout, with depth at the far plane.
    pub fn render(&self, canvas: &Canvas, clear: Option<[f32; 4]>, draw: impl FnOnce(&Pass)) {
        let attach = |image: &Image, value: vk::ClearValue| {
            if clear.is_some() {
                self.transition(image, Layout::UNDEFINED, Canvas::LAYOUT);
            }
            vk::RenderingAttachmentInfo::default()
                .image_view(image.view)
                .image_layout(Canvas::LAYOUT)
                .load_op(clear.map_or(vk::AttachmentLoadOp::LOAD, |_| vk::AttachmentLoadOp::CLEAR))
                .store_op(vk::AttachmentStoreOp::STORE)
                .clear_value(value)
        };
        let color = vk::ClearColorValue { float32: clear.unwrap_or_default() };
        let colors = [attach(&canvas.color, vk::ClearValue { color })];
        let depth = attach(&canvas.depth, vk::ClearValue { depth_stencil: Default::default() });
        let size = canvas.color.size;
        let area = vk::Rect2D::from(vk::Extent2D { width: size.x, height: size.y });
        let viewport =
            vk::Viewport::default().width(size.x as f32).height(size.y as f32).max_depth(1.0);
        let info = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(1)
            .color_attachments(&colors)
            .depth_attachment(&depth);
        let (device, commands) = (self.device, self.recording.command_buffer);
        // SAFETY: the command buffer is recording, and the images last as long as the device.
        unsafe {
            device.cmd_begin_rendering(commands, &info);
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[area]);
            draw(&Pass { device, commands });
            device.cmd_end_rendering(commands);
        }
    }

    pub(super) fn copy_out(
        &self,
        image: &Image,
        layout: Layout,
        aspect: vk::ImageAspectFlags,
        to: &Buffer,
    ) {
        let part = vk::ImageSubresourceLayers::default()
            .aspect_mask(aspect)
            .base_array_layer(image.layer)
            .layer_count(1);
        let extent = vk::Extent3D { width: image.size.x, height: image.size.y, depth: 1 };
        let regions = [vk::BufferImageCopy::default().image_subresource(part).image_extent(extent)];
        let (commands, read) = (self.recording.command_buffer, Layout::TRANSFER_SRC_OPTIMAL);
        self.transition(image, layout, read);
        // SAFETY: the command buffer is recording, and the queue sized the buffer for the image.
        unsafe {
            self.device.cmd_copy_image_to_buffer(commands, image.handle, read, to.handle, &regions);
        }
        self.transition(image, read, layout);
        self.barrier();
    }
}
