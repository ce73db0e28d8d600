//! Records commands. A pass is a scope that emits its barrier, its label and its timestamp.

use std::ffi::CStr;
use std::ops::Range;

use ash::vk::{self, ImageLayout as Layout};

use super::pipelines::Compiled;
use super::{Buffer, DescriptorSet, Gpu, GraphicsDesc, Image, Pipelines, Queries};
use crate::error::Result;
use crate::layout::{IndexedDraw, Pass};

/// The kind of work that a pass does, which is all that its barrier depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stage {
    /// Whatever else the command buffer or its queue holds.
    Outside,
    Transfer,
    Compute,
    Draw,
    Host,
}

impl Stage {
    fn mask(self) -> vk::PipelineStageFlags2 {
        use vk::PipelineStageFlags2 as Flags;
        match self {
            Self::Outside => Flags::ALL_COMMANDS,
            Self::Transfer => Flags::ALL_TRANSFER,
            Self::Compute => Flags::COMPUTE_SHADER | Flags::DRAW_INDIRECT,
            Self::Draw => Flags::ALL_GRAPHICS,
            Self::Host => Flags::HOST,
        }
    }

    fn label_color(self) -> [f32; 4] {
        match self {
            Self::Compute => [0.3, 0.6, 1.0, 1.0],
            Self::Draw => [1.0, 0.6, 0.2, 1.0],
            _ => [0.6, 0.6, 0.6, 1.0],
        }
    }
}

/// What a draw pass renders to, in the general layout. Each image is cleared or kept.
#[derive(Clone, Copy)]
pub(crate) struct Attachments<'a> {
    pub depth: &'a Image,
    pub clear_depth: bool,
    pub color: Option<&'a Image>,
    /// The value for every channel of an integer image.
    pub clear_color: Option<u32>,
}

pub(crate) struct Commands<'a> {
    gpu: &'a Gpu,
    raw: vk::CommandBuffer,
    pipelines: &'a mut Pipelines,
    queries: Option<&'a mut Queries>,
    last: Stage,
}

// SAFETY: for every block in this impl, `new`'s contract.
impl<'a> Commands<'a> {
    /// # Safety
    /// `raw` is recording, outside a render pass, for a graphics and compute queue of `gpu`.
    /// Everything given to the methods outlives its execution, and offsets lie inside their buffers.
    pub unsafe fn new(gpu: &'a Gpu, raw: vk::CommandBuffer, pipelines: &'a mut Pipelines) -> Self {
        Self { gpu, raw, pipelines, queries: None, last: Stage::Outside }
    }

    /// Times the passes from here on.
    pub fn start_timing(&mut self, queries: &'a mut Queries) {
        queries.start(self.raw);
        self.queries = Some(queries);
    }

    /// Makes all that was recorded visible to the caller's later commands, and to the host.
    pub fn finish(mut self) {
        self.barrier(Stage::Outside);
        self.barrier(Stage::Host);
    }

    /// Makes all that came before visible to work of the kind `next`.
    pub fn barrier(&mut self, next: Stage) {
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(self.last.mask())
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(next.mask())
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let info = vk::DependencyInfo::default().memory_barriers(&barrier);
        unsafe { self.gpu.device.cmd_pipeline_barrier2(self.raw, &info) };
        self.last = next;
    }

    /// Groups passes under a label.
    pub fn labelled<T>(
        &mut self,
        name: &CStr,
        stage: Stage,
        record: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Some(debug_utils) = &self.gpu.debug_utils else { return record(self) };
        let label = vk::DebugUtilsLabelEXT::default().label_name(name).color(stage.label_color());
        unsafe { debug_utils.cmd_begin_debug_utils_label(self.raw, &label) };
        let result = record(self);
        unsafe { debug_utils.cmd_end_debug_utils_label(self.raw) };
        result
    }

    /// Records work that starts when everything before it has ended.
    pub fn pass(
        &mut self,
        name: &'static CStr,
        stage: Stage,
        record: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.barrier(stage);
        self.labelled(name, stage, record)?;
        if let Some(queries) = &mut self.queries {
            queries.end_pass(self.raw, name);
        }
        Ok(())
    }

    pub fn bind_sets(&mut self, sets: [&DescriptorSet; 2]) {
        let (layout, sets) = (self.pipelines.layout(), sets.map(|set| set.handle));
        for point in [vk::PipelineBindPoint::COMPUTE, vk::PipelineBindPoint::GRAPHICS] {
            unsafe {
                self.gpu.device.cmd_bind_descriptor_sets(self.raw, point, layout, 0, &sets, &[])
            };
        }
    }

    fn bind(&mut self, point: vk::PipelineBindPoint, pipeline: vk::Pipeline, pass: Pass) {
        let (device, layout) = (&self.gpu.device, self.pipelines.layout());
        unsafe {
            device.cmd_bind_pipeline(self.raw, point, pipeline);
            device.cmd_push_constants(
                self.raw,
                layout,
                vk::ShaderStageFlags::ALL,
                0,
                bytemuck::bytes_of(&pass),
            );
        }
    }

    pub fn dispatch(
        &mut self,
        shader: Compiled,
        pass: Pass,
        workgroups: glam::UVec2,
    ) -> Result<()> {
        let pipeline = self.pipelines.compute(shader)?;
        self.bind(vk::PipelineBindPoint::COMPUTE, pipeline, pass);
        unsafe { self.gpu.device.cmd_dispatch(self.raw, workgroups.x, workgroups.y, 1) };
        Ok(())
    }

    pub fn dispatch_indirect(
        &mut self,
        shader: Compiled,
        pass: Pass,
        arguments: &Buffer,
        offset: u64,
    ) -> Result<()> {
        let pipeline = self.pipelines.compute(shader)?;
        self.bind(vk::PipelineBindPoint::COMPUTE, pipeline, pass);
        unsafe { self.gpu.device.cmd_dispatch_indirect(self.raw, arguments.handle(), offset) };
        Ok(())
    }

    pub fn rendering(
        &mut self,
        attachments: Attachments,
        record: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let describe = |image: &Image, clear: Option<u32>| {
            vk::RenderingAttachmentInfo::default()
                .image_view(image.view())
                .image_layout(Layout::GENERAL)
                .load_op(if clear.is_some() {
                    vk::AttachmentLoadOp::CLEAR
                } else {
                    vk::AttachmentLoadOp::LOAD
                })
                .store_op(vk::AttachmentStoreOp::STORE)
                .clear_value(vk::ClearValue {
                    color: vk::ClearColorValue { uint32: [clear.unwrap_or(0); 4] },
                })
        };
        // Zero bits are also depth 0, the far plane.
        let depth = describe(attachments.depth, attachments.clear_depth.then_some(0));
        let color = attachments.color.map(|image| describe(image, attachments.clear_color));
        let area = vk::Rect2D::from(attachments.depth.desc.extent());
        let info = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(1)
            .color_attachments(color.as_slice())
            .depth_attachment(&depth);
        let size = attachments.depth.desc.size.as_vec2();
        let viewport = vk::Viewport::default().width(size.x).height(size.y).max_depth(1.0);
        unsafe {
            self.gpu.device.cmd_begin_rendering(self.raw, &info);
            self.gpu.device.cmd_set_viewport(self.raw, 0, &[viewport]);
            self.gpu.device.cmd_set_scissor(self.raw, 0, &[area]);
        }
        let result = record(self);
        unsafe { self.gpu.device.cmd_end_rendering(self.raw) };
        result
    }

    pub fn counting_fragments<T>(&mut self, record: impl FnOnce(&mut Self) -> T) -> T {
        self.queries.iter_mut().for_each(|queries| queries.begin_counting_fragments(self.raw));
        let result = record(self);
        self.queries.iter_mut().for_each(|queries| queries.end_counting_fragments(self.raw));
        result
    }

    pub fn bind_graphics(&mut self, desc: &GraphicsDesc, pass: Pass) -> Result<()> {
        let pipeline = self.pipelines.graphics(desc)?;
        self.bind(vk::PipelineBindPoint::GRAPHICS, pipeline, pass);
        Ok(())
    }

    pub fn draw_one_triangle(&mut self) {
        unsafe { self.gpu.device.cmd_draw(self.raw, 3, 1, 0, 0) };
    }

    pub fn draw_indirect(&mut self, arguments: &Buffer, offset: u64) {
        unsafe { self.gpu.device.cmd_draw_indirect(self.raw, arguments.handle(), offset, 1, 0) };
    }

    pub fn draw_mesh_indirect(&mut self, arguments: &Buffer, offset: u64) {
        let stride = size_of::<vk::DrawMeshTasksIndirectCommandEXT>() as u32;
        unsafe {
            self.gpu.mesh_shader.cmd_draw_mesh_tasks_indirect(
                self.raw,
                arguments.handle(),
                offset,
                1,
                stride,
            )
        };
    }

    /// `draws` and `count` are each a buffer and an offset into it.
    pub fn draw_indexed_indirect_count(
        &mut self,
        indices: &Buffer,
        draws: (&Buffer, u64),
        count: (&Buffer, u64),
        most: u32,
    ) {
        let (device, stride) = (&self.gpu.device, size_of::<IndexedDraw>() as u32);
        unsafe {
            device.cmd_bind_index_buffer(self.raw, indices.handle(), 0, vk::IndexType::UINT32);
            device.cmd_draw_indexed_indirect_count(
                self.raw,
                draws.0.handle(),
                draws.1,
                count.0.handle(),
                count.1,
                most,
                stride,
            );
        }
    }

    pub fn reset_queries(&mut self, pool: vk::QueryPool, count: u32) {
        unsafe { self.gpu.device.cmd_reset_query_pool(self.raw, pool, 0, count) };
    }

    pub fn draw_in_query(
        &mut self,
        pool: vk::QueryPool,
        query: u32,
        vertices: u32,
        instances: Range<u32>,
    ) {
        let device = &self.gpu.device;
        unsafe {
            device.cmd_begin_query(self.raw, pool, query, vk::QueryControlFlags::empty());
            device.cmd_draw(self.raw, vertices, instances.len() as u32, 0, instances.start);
            device.cmd_end_query(self.raw, pool, query);
        }
    }

    /// A word for each query. It is the GPU that waits for them.
    pub fn copy_query_results(&mut self, pool: vk::QueryPool, count: u32, to: &Buffer) {
        let (stride, flags) = (size_of::<u32>() as u64, vk::QueryResultFlags::WAIT);
        unsafe {
            self.gpu.device.cmd_copy_query_pool_results(
                self.raw,
                pool,
                0,
                count,
                to.handle(),
                0,
                stride,
                flags,
            )
        };
    }

    pub fn zero(&mut self, buffer: &Buffer) {
        unsafe { self.gpu.device.cmd_fill_buffer(self.raw, buffer.handle(), 0, vk::WHOLE_SIZE, 0) };
    }

    pub fn write<T: bytemuck::Pod>(&mut self, buffer: &Buffer, value: &T) {
        unsafe {
            self.gpu.device.cmd_update_buffer(
                self.raw,
                buffer.handle(),
                0,
                bytemuck::bytes_of(value),
            )
        };
    }

    /// Copies as much as both buffers hold.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer) {
        let region = vk::BufferCopy::default().size(from.bytes.min(to.bytes));
        unsafe { self.gpu.device.cmd_copy_buffer(self.raw, from.handle(), to.handle(), &[region]) };
    }

    /// Waits for all earlier work, and gives some mipmap levels of each image a new layout.
    pub fn transition<'i>(
        &mut self,
        images: impl IntoIterator<Item = &'i Image>,
        levels: Range<u32>,
        from: Layout,
        to: Layout,
    ) {
        let describe = |image: &Image| {
            let count = levels.end.min(image.desc.levels) - levels.start;
            vk::ImageMemoryBarrier2::default()
                .src_stage_mask(Stage::Outside.mask())
                .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
                .dst_stage_mask(Stage::Outside.mask())
                .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
                .old_layout(from)
                .new_layout(to)
                .image(image.handle())
                .subresource_range(
                    image.desc.whole().base_mip_level(levels.start).level_count(count),
                )
        };
        let barriers: Vec<_> = images
            .into_iter()
            .filter(|image| levels.start < image.desc.levels)
            .map(describe)
            .collect();
        let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        unsafe { self.gpu.device.cmd_pipeline_barrier2(self.raw, &info) };
    }

    fn whole_level_0(image: &Image) -> [vk::BufferImageCopy; 1] {
        [vk::BufferImageCopy::default()
            .image_subresource(image.desc.level(0))
            .image_extent(image.desc.extent().into())]
    }

    /// The image is in the general layout, before and after.
    pub fn copy_from_image(&mut self, from: &Image, to: &Buffer) {
        let (layout, regions) = (Layout::TRANSFER_SRC_OPTIMAL, Self::whole_level_0(from));
        self.transition([from], 0..1, Layout::GENERAL, layout);
        unsafe {
            self.gpu.device.cmd_copy_image_to_buffer(
                self.raw,
                from.handle(),
                layout,
                to.handle(),
                &regions,
            )
        };
        self.transition([from], 0..1, layout, Layout::GENERAL);
    }

    /// Fills new images from their buffers, makes their mipmaps, and readies them for sampling.
    pub fn fill_textures(&mut self, sources: &[Buffer], images: &[Image]) {
        let (raw, device) = (self.raw, &self.gpu.device);
        let (read, written) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        let levels = images.iter().map(|image| image.desc.levels).max().unwrap_or(0);
        self.transition(images, 0..levels, Layout::UNDEFINED, written);
        for (source, image) in sources.iter().zip(images) {
            let regions = Self::whole_level_0(image);
            unsafe {
                device.cmd_copy_buffer_to_image(
                    raw,
                    source.handle(),
                    image.handle(),
                    written,
                    &regions,
                )
            };
        }
        for level in 1..=levels {
            self.transition(images, level - 1..level, written, read);
            for image in images.iter().filter(|image| level < image.desc.levels) {
                // A blit filters sRGB images in linear light.
                let (handle, blit) = (image.handle(), [image.desc.halving_into(level)]);
                unsafe {
                    device.cmd_blit_image(
                        raw,
                        handle,
                        read,
                        handle,
                        written,
                        &blit,
                        vk::Filter::LINEAR,
                    )
                };
            }
        }
        self.transition(images, 0..levels, read, Layout::SHADER_READ_ONLY_OPTIMAL);
    }
}
