//! Rendering scopes, draws and occlusion queries.

use std::ops::Range;

use ash::vk;

use super::{Commands, Step};
use crate::gpu::pipelines::{Formats, PipelineDesc};
use crate::gpu::{Buffer, GraphicsDesc, Image};
use crate::layout::{IndexedDraw, Pass};

#[derive(Clone, Copy)]
pub(crate) struct Attachment {
    pub view: vk::ImageView,
    pub format: vk::Format,
    pub layout: vk::ImageLayout,
    /// The bits of each channel. Zero is also depth 0, the far plane.
    pub clear: Option<[u32; 4]>,
}

/// What a draw pass renders to.
#[derive(Clone, Copy)]
pub(crate) struct Attachments {
    pub area: vk::Rect2D,
    pub depth: Option<Attachment>,
    /// Those that are there come first.
    pub colors: [Option<Attachment>; 2],
}

impl Attachment {
    fn of(image: &Image, clear: Option<[u32; 4]>) -> Option<Self> {
        let (view, format) = (image.view(), image.desc.format);
        Some(Self { view, format, layout: vk::ImageLayout::GENERAL, clear })
    }

    fn describe(self) -> vk::RenderingAttachmentInfo<'static> {
        let color = vk::ClearColorValue { uint32: self.clear.unwrap_or_default() };
        vk::RenderingAttachmentInfo::default()
            .image_view(self.view)
            .image_layout(self.layout)
            .load_op(self.clear.map_or(vk::AttachmentLoadOp::LOAD, |_| vk::AttachmentLoadOp::CLEAR))
            .store_op(vk::AttachmentStoreOp::STORE)
            .clear_value(vk::ClearValue { color })
    }
}

impl Attachments {
    pub fn depth(image: &Image, clear: bool) -> Self {
        let depth = Attachment::of(image, clear.then_some([0; 4]));
        Self { area: image.desc.extent().into(), depth, colors: [None; 2] }
    }

    pub fn and(mut self, color: &Image, clear: Option<[u32; 4]>) -> Self {
        self.colors[usize::from(self.colors[0].is_some())] = Attachment::of(color, clear);
        self
    }
}

impl Commands<'_> {
    pub fn rendering(&mut self, attachments: Attachments, record: impl FnOnce(&mut Self)) {
        let Attachments { area, depth, colors } = attachments;
        let format = |attachment: Option<Attachment>| attachment.map(|used| used.format);
        self.formats = Formats { depth: format(depth), colors: colors.map(format) };
        self.call(move |at| {
            let depth = depth.map_or_default(Attachment::describe);
            let colors: Vec<_> = colors.into_iter().flatten().map(Attachment::describe).collect();
            let info = vk::RenderingInfo::default()
                .render_area(area)
                .layer_count(1)
                .color_attachments(&colors)
                .depth_attachment(&depth);
            let viewport = vk::Viewport::default()
                .x(area.offset.x as f32)
                .y(area.offset.y as f32)
                .width(area.extent.width as f32)
                .height(area.extent.height as f32)
                .max_depth(1.0);
            unsafe {
                at.device.cmd_begin_rendering(at.raw, &info);
                at.device.cmd_set_viewport(at.raw, 0, &[viewport]);
                at.device.cmd_set_scissor(at.raw, 0, &[area]);
            }
        });
        record(self);
        self.call(|at| unsafe { at.device.cmd_end_rendering(at.raw) });
    }

    pub fn bind_graphics(&mut self, desc: GraphicsDesc, pass: Pass) {
        self.steps.push(Step::Bind(PipelineDesc::Graphics(desc, self.formats), pass));
    }

    /// Draws one triangle, in a rendering scope of its own.
    pub fn cover(&mut self, attachments: Attachments, pipeline: GraphicsDesc, pass: Pass) {
        self.rendering(attachments, |commands| {
            commands.bind_graphics(pipeline, pass);
            commands.call(|at| unsafe { at.device.cmd_draw(at.raw, 3, 1, 0, 0) });
        });
    }

    /// One draw, unless the word at `count` is 0; the buffer has room for as many as that word says.
    /// It is counted because lavapipe applies the last counted draw's count to plain ones too.
    pub fn draw_indirect(&mut self, from: &Buffer, offset: u64, count: u64) {
        let (from, stride) = (from.handle(), size_of::<vk::DrawIndirectCommand>() as u32);
        self.call(move |at| unsafe {
            at.device.cmd_draw_indirect_count(at.raw, from, offset, from, count, 1, stride)
        });
    }

    pub fn draw_mesh_indirect(&mut self, from: &Buffer, offset: u64) {
        let (from, stride) = (from.handle(), size_of::<vk::DrawMeshTasksIndirectCommandEXT>());
        self.call(move |at| unsafe {
            at.gpu.mesh_shader.cmd_draw_mesh_tasks_indirect(at.raw, from, offset, 1, stride as u32)
        });
    }

    /// `draws` and `count` are each a buffer and an offset into it.
    pub fn draw_indexed_indirect_count(
        &mut self,
        indices: &Buffer,
        (draws, first): (&Buffer, u64),
        (counts, count): (&Buffer, u64),
        most: u32,
    ) {
        let [indices, draws, counts] = [indices, draws, counts].map(Buffer::handle);
        let stride = size_of::<IndexedDraw>() as u32;
        self.call(move |at| unsafe {
            let (device, raw) = (at.device, at.raw);
            device.cmd_bind_index_buffer(raw, indices, 0, vk::IndexType::UINT32);
            device.cmd_draw_indexed_indirect_count(raw, draws, first, counts, count, most, stride);
        });
    }

    /// Draws each run of instances inside an occlusion query of its own, and writes a word for
    /// each into `results`. It is the GPU that waits for them.
    pub fn draw_in_queries(
        &mut self,
        (attachments, pipeline): (Attachments, GraphicsDesc),
        (pool, flags): (vk::QueryPool, vk::QueryControlFlags),
        vertices: u32,
        runs: impl ExactSizeIterator<Item = Range<u32>> + 'static,
        results: &Buffer,
    ) {
        let (count, results) = (runs.len() as u32, results.handle());
        if count == 0 {
            return;
        }
        self.call(move |at| unsafe { at.device.cmd_reset_query_pool(at.raw, pool, 0, count) });
        self.rendering(attachments, |commands| {
            commands.bind_graphics(pipeline, Pass::default());
            commands.call(move |at| {
                for (query, run) in (0..).zip(runs) {
                    unsafe {
                        at.device.cmd_begin_query(at.raw, pool, query, flags);
                        at.device.cmd_draw(at.raw, vertices, run.len() as u32, 0, run.start);
                        at.device.cmd_end_query(at.raw, pool, query);
                    }
                }
            });
        });
        self.barrier(super::Stage::Transfer);
        let (stride, wait) = (size_of::<u32>() as u64, vk::QueryResultFlags::WAIT);
        self.call(move |at| unsafe {
            at.device.cmd_copy_query_pool_results(at.raw, pool, 0, count, results, 0, stride, wait)
        });
    }
}
