//! Fills, copies and changes of layout.

use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, ImageLayout as Layout};

use super::{Commands, Stage};
use crate::gpu::{Buffer, Image};

impl Commands<'_> {
    /// From `offset` to the end.
    pub fn zero(&mut self, buffer: &Buffer, offset: usize) {
        let (buffer, offset) = (buffer.handle(), offset as u64);
        self.call(move |at| unsafe {
            at.device.cmd_fill_buffer(at.raw, buffer, offset, vk::WHOLE_SIZE, 0)
        });
    }

    /// Makes a colour image transparent black. It is in the general layout, before and after.
    pub fn zero_image(&mut self, image: &Image) {
        let (handle, whole, layout) =
            (image.handle(), [image.desc.whole()], Layout::TRANSFER_DST_OPTIMAL);
        self.transition([image], 0..1, Layout::GENERAL, layout);
        self.call(move |at| unsafe {
            at.device.cmd_clear_color_image(at.raw, handle, layout, &Default::default(), &whole)
        });
        self.transition([image], 0..1, layout, Layout::GENERAL);
    }

    pub fn write<T: bytemuck::Pod>(&mut self, buffer: &Buffer, value: &T) {
        let (buffer, value) = (buffer.handle(), *value);
        self.call(move |at| unsafe {
            at.device.cmd_update_buffer(at.raw, buffer, 0, bytemuck::bytes_of(&value))
        });
    }

    pub fn copy(&mut self, from: &Buffer, to: &Buffer, bytes: u64) {
        self.copy_regions(from, to, vec![vk::BufferCopy::default().size(bytes)]);
    }

    pub fn copy_regions(&mut self, from: &Buffer, to: &Buffer, mut regions: Vec<vk::BufferCopy>) {
        let (from, to) = (from.handle(), to.handle());
        regions.retain(|region| region.size > 0);
        if !regions.is_empty() {
            self.call(move |at| unsafe { at.device.cmd_copy_buffer(at.raw, from, to, &regions) });
        }
    }

    /// Waits for all earlier work, and gives parts of images a new layout.
    pub fn change_layouts(
        &mut self,
        parts: impl IntoIterator<Item = (vk::Image, vk::ImageSubresourceRange)>,
        from: Layout,
        to: Layout,
    ) {
        let describe = |(image, range)| {
            vk::ImageMemoryBarrier2::default()
                .src_stage_mask(Stage::Outside.mask())
                .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
                .dst_stage_mask(Stage::Outside.mask())
                .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
                .old_layout(from)
                .new_layout(to)
                .image(image)
                .subresource_range(range)
        };
        let barriers: Vec<_> = parts.into_iter().map(describe).collect();
        self.call(move |at| {
            let info = vk::DependencyInfo::default().image_memory_barriers(&barriers);
            unsafe { at.device.cmd_pipeline_barrier2(at.raw, &info) };
        });
    }

    /// The same for some mipmap levels of each image.
    pub fn transition<'i>(
        &mut self,
        images: impl IntoIterator<Item = &'i Image>,
        levels: Range<u32>,
        from: Layout,
        to: Layout,
    ) {
        let part = |image: &Image| {
            let count = levels.end.min(image.desc.levels) - levels.start;
            (image.handle(), image.desc.whole().base_mip_level(levels.start).level_count(count))
        };
        let images = images.into_iter().filter(|image| levels.start < image.desc.levels);
        self.change_layouts(images.map(part), from, to);
    }

    /// The image is in the general layout, before and after.
    pub fn copy_from_image(&mut self, from: &Image, to: &Buffer) {
        let (layout, regions) = (Layout::TRANSFER_SRC_OPTIMAL, whole_level_0(from));
        let (image, to) = (from.handle(), to.handle());
        self.transition([from], 0..1, Layout::GENERAL, layout);
        self.call(move |at| unsafe {
            at.device.cmd_copy_image_to_buffer(at.raw, image, layout, to, &regions)
        });
        self.transition([from], 0..1, layout, Layout::GENERAL);
    }

    /// Fills images from their buffers, makes their mipmaps, and readies them for sampling.
    pub fn fill_textures(&mut self, textures: &[(Arc<Buffer>, &Image)]) {
        let images = || textures.iter().map(|(_, image)| *image);
        let (read, written) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        let Some(levels) = images().map(|image| image.desc.levels).max() else { return };
        self.transition(images(), 0..levels, Layout::UNDEFINED, written);
        for (source, image) in textures {
            let (source, regions, image) = (source.handle(), whole_level_0(image), image.handle());
            self.call(move |at| unsafe {
                at.device.cmd_copy_buffer_to_image(at.raw, source, image, written, &regions)
            });
        }
        for level in 1..=levels {
            self.transition(images(), level - 1..level, written, read);
            for image in images().filter(|image| level < image.desc.levels) {
                // A blit filters sRGB images in linear light.
                let (blit, filter) = ([image.desc.halving_into(level)], vk::Filter::LINEAR);
                let image = image.handle();
                self.call(move |at| unsafe {
                    at.device.cmd_blit_image(at.raw, image, read, image, written, &blit, filter)
                });
            }
        }
        self.transition(images(), 0..levels, read, Layout::SHADER_READ_ONLY_OPTIMAL);
    }
}

fn whole_level_0(image: &Image) -> [vk::BufferImageCopy; 1] {
    [vk::BufferImageCopy::default()
        .image_subresource(image.desc.level(0))
        .image_extent(image.desc.extent().into())]
}
