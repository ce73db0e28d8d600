//! The images and buffers of a view whose size does not depend on the scene.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as BufferUsage, ImageUsageFlags as Usage};
use bytemuck::Zeroable;
use glam::UVec2;

use super::tiles;
use crate::error::{Error, Result};
use crate::gpu::{Buffer, DEPTH_FORMAT, Gpu, Image, ImageDesc, Memory, Owned, query_pool};
use crate::layout::{
    Counters, Frame, MOST_QUERIES, PYRAMID_MAX_LEVELS, PYRAMID_TILE_PX, PyramidLevel, SEED_LEVEL,
    SHADOW_CASCADES,
};

/// Shaders encode sRGB themselves, since compute shaders cannot write sRGB formats.
pub const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
/// For pictures on their way to a floating-point image of the host's.
pub(crate) const LINEAR_FORMAT: vk::Format = vk::Format::R16G16B16A16_SFLOAT;
const ID_FORMAT: vk::Format = vk::Format::R32_UINT;

/// Which rasterisers write a view's surfaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rasterisers {
    pub hardware: bool,
    pub compute: bool,
    /// Whether the hardware writes triangle IDs for the resolve, and not colours.
    pub hardware_ids: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct TargetsDesc {
    pub size: UVec2,
    pub rasterisers: Rasterisers,
    /// None for depth alone.
    pub color: Option<vk::Format>,
    pub instance_ids: bool,
    /// The side of each cascade; 0 for no shadows.
    pub shadow_size_px: u32,
}

pub(crate) struct Pyramid {
    pub buffer: Buffer,
    pub levels: [PyramidLevel; PYRAMID_MAX_LEVELS as usize],
    pub level_count: u32,
    /// After the levels comes room for one more of [`SEED_LEVEL`].
    pub first_seed_texel: u32,
}

/// Images that the description does not call for have one pixel, since every binding needs one.
pub(crate) struct Targets {
    pub desc: TargetsDesc,
    pub frame: Buffer,
    pub counters: Buffer,
    pub color: Image,
    pub depth: Image,
    pub ids: Image,
    /// One more than the index of each pixel's instance, or 0.
    pub pixel_instances: Image,
    /// The compute rasteriser's depths and IDs. On the indirect path, `cull_triangles`' depths.
    pub visibility: Buffer,
    pub pyramid: Pyramid,
    pub shadows: Buffer,
    pub queries: Owned<vk::QueryPool>,
    pub query_results: Buffer,
}

fn storage(gpu: &Arc<Gpu>, what: &'static str, bytes: u64) -> Result<Buffer> {
    Error::check_limit(what, bytes, gpu.capabilities.limits.max_storage_buffer_range.into())?;
    Buffer::storage(gpu, what.trim_start_matches("bytes in the "), bytes, BufferUsage::empty())
}

impl Pyramid {
    fn new(gpu: &Arc<Gpu>, size: UVec2) -> Result<Self> {
        let mut levels = [PyramidLevel::zeroed(); PYRAMID_MAX_LEVELS as usize];
        // A workgroup always reduces its whole tile, however small the picture.
        let level_count = size.max_element().max(PYRAMID_TILE_PX).next_power_of_two().ilog2();
        let mut texels = 0;
        for (level, place) in (0..level_count).zip(&mut levels) {
            *place = PyramidLevel { size: tiles(size, 2 << level), first: texels, unused: 0 };
            texels += place.size.element_product();
        }
        let all_texels = texels + levels[SEED_LEVEL as usize].size.element_product();
        let buffer = storage(gpu, "bytes in the depth pyramid", u64::from(all_texels) * 4)?;
        Ok(Self { buffer, levels, level_count, first_seed_texel: texels })
    }
}

impl Targets {
    pub fn visibility_bytes(size: UVec2) -> u64 {
        size.as_u64vec2().element_product() * size_of::<u64>() as u64
    }

    pub fn new(gpu: &Arc<Gpu>, desc: TargetsDesc) -> Result<Self> {
        let TargetsDesc { size, rasterisers, color, instance_ids, shadow_size_px } = desc;
        let image = |name, format, is_used, usage| {
            let size = if is_used { size } else { UVec2::ONE };
            let usage = usage | Usage::SAMPLED | Usage::TRANSFER_SRC;
            Image::new(gpu, name, ImageDesc { size, format, levels: 1, usage })
        };
        let written = Usage::COLOR_ATTACHMENT | Usage::STORAGE | Usage::TRANSFER_DST;
        let visibility_bytes = match rasterisers {
            Rasterisers { compute: true, .. } => Self::visibility_bytes(size),
            Rasterisers { hardware_ids: true, .. } => 0,
            _ => Self::visibility_bytes(size) / 2,
        };
        let shadow_bytes = u64::from(shadow_size_px.pow(2) * SHADOW_CASCADES) * 4;
        let (uniform, indirect) = (BufferUsage::UNIFORM_BUFFER, BufferUsage::INDIRECT_BUFFER);
        Ok(Self {
            desc,
            visibility: storage(gpu, "bytes in the visibility buffer", visibility_bytes)?,
            pyramid: Pyramid::new(gpu, size)?,
            shadows: storage(gpu, "bytes in the shadow maps", shadow_bytes)?,
            queries: query_pool(gpu, "occlusion queries", vk::QueryType::OCCLUSION, MOST_QUERIES)?,
            query_results: storage(gpu, "bytes in the query results", u64::from(MOST_QUERIES) * 4)?,
            frame: Buffer::new(gpu, "frame", size_of::<Frame>() as u64, Memory::Device(uniform))?,
            counters: Buffer::storage(gpu, "counters", size_of::<Counters>() as u64, indirect)?,
            color: image("colour", color.unwrap_or(COLOR_FORMAT), color.is_some(), written)?,
            depth: image("depth", DEPTH_FORMAT, true, Usage::DEPTH_STENCIL_ATTACHMENT)?,
            ids: image(
                "triangle IDs",
                ID_FORMAT,
                rasterisers.hardware_ids,
                Usage::COLOR_ATTACHMENT,
            )?,
            pixel_instances: image("instance IDs", ID_FORMAT, instance_ids, written)?,
        })
    }

    pub fn size(&self) -> UVec2 {
        self.desc.size
    }

    pub fn images(&self) -> [&Image; 4] {
        [&self.color, &self.depth, &self.ids, &self.pixel_instances]
    }

    pub fn bytes(&self) -> u64 {
        let Self { frame, counters, visibility, pyramid, shadows, query_results, .. } = self;
        let buffers = [frame, counters, visibility, &pyramid.buffer, shadows, query_results];
        buffers.map(|buffer| buffer.bytes).into_iter().chain(self.images().map(Image::bytes)).sum()
    }
}
