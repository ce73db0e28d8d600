//! The images and buffers of a view whose size does not depend on the scene.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as BufferUsage, ImageUsageFlags as Usage};
use bytemuck::Zeroable;
use glam::UVec2;

use super::tiles;
use crate::error::{Error, Result};
use crate::gpu::{Buffer, DEPTH_FORMAT, Gpu, Image, ImageDesc, Memory, Owned};
use crate::layout::{
    Counters, Frame, MOST_QUERIES, PYRAMID_MAX_LEVELS, PYRAMID_TILE_PX, PyramidLevel,
};

/// Shaders encode sRGB themselves, since compute shaders cannot write sRGB formats.
pub const COLOR_FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
pub(super) const ID_FORMAT: vk::Format = vk::Format::R32_UINT;

/// Which rasterisers write a view's surfaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Rasterisers {
    pub hardware: bool,
    pub compute: bool,
    /// Whether the hardware writes triangle IDs for the resolve, and not colours.
    pub hardware_ids: bool,
}

pub(crate) struct Targets {
    pub rasterisers: Rasterisers,
    pub frame: Buffer,
    pub counters: Buffer,
    pub color: Image,
    pub depth: Image,
    pub ids: Image,
    /// The compute rasteriser's depths and IDs. On the indirect path, `cull_triangles`' depths.
    pub visibility: Buffer,
    pub pyramid: Buffer,
    pub queries: Owned<vk::QueryPool>,
    pub query_results: Buffer,
    pub pyramid_levels: [PyramidLevel; PYRAMID_MAX_LEVELS as usize],
    pub pyramid_level_count: u32,
}

impl Targets {
    pub fn visibility_bytes(size: UVec2) -> u64 {
        size.as_u64vec2().element_product() * size_of::<u64>() as u64
    }

    pub fn new(gpu: &Arc<Gpu>, size: UVec2, rasterisers: Rasterisers) -> Result<Self> {
        let mut pyramid_levels = [PyramidLevel::zeroed(); PYRAMID_MAX_LEVELS as usize];
        // A workgroup always reduces its whole tile, however small the picture.
        let pyramid_level_count =
            size.max_element().max(PYRAMID_TILE_PX).next_power_of_two().ilog2();
        let mut texels = 0;
        for (level, place) in (0..pyramid_level_count).zip(&mut pyramid_levels) {
            *place = PyramidLevel { size: tiles(size, 2 << level), first: texels, unused: 0 };
            texels += place.size.element_product();
        }

        let image = |name, format, size, usage| {
            Image::new(
                gpu,
                name,
                ImageDesc {
                    size,
                    format,
                    levels: 1,
                    usage: usage | Usage::SAMPLED | Usage::TRANSFER_SRC,
                },
            )
        };
        let storage = |name, what, bytes| {
            Error::check_limit(
                what,
                bytes,
                gpu.capabilities.limits.max_storage_buffer_range.into(),
            )?;
            Buffer::storage(gpu, name, bytes, BufferUsage::empty())
        };
        let visibility_bytes = match rasterisers {
            Rasterisers { compute: true, .. } => Self::visibility_bytes(size),
            Rasterisers { hardware_ids: true, .. } => 0,
            _ => Self::visibility_bytes(size) / 2,
        };
        let id_size = if rasterisers.hardware_ids { size } else { UVec2::ONE };
        let queries = vk::QueryPoolCreateInfo::default()
            .query_type(vk::QueryType::OCCLUSION)
            .query_count(MOST_QUERIES);
        Ok(Self {
            rasterisers,
            // SAFETY: every device has occlusion queries.
            queries: gpu
                .own("occlusion queries", unsafe { gpu.device.create_query_pool(&queries, None)? }),
            query_results: Buffer::storage(
                gpu,
                "query results",
                u64::from(MOST_QUERIES) * 4,
                BufferUsage::empty(),
            )?,
            frame: Buffer::new(
                gpu,
                "frame",
                size_of::<Frame>() as u64,
                Memory::Device(BufferUsage::UNIFORM_BUFFER),
            )?,
            counters: Buffer::storage(
                gpu,
                "counters",
                size_of::<Counters>() as u64,
                BufferUsage::INDIRECT_BUFFER,
            )?,
            visibility: storage(
                "visibility buffer",
                "bytes in the visibility buffer",
                visibility_bytes,
            )?,
            pyramid: storage("depth pyramid", "bytes in the depth pyramid", u64::from(texels) * 4)?,
            color: image("colour", COLOR_FORMAT, size, Usage::COLOR_ATTACHMENT | Usage::STORAGE)?,
            depth: image("depth", DEPTH_FORMAT, size, Usage::DEPTH_STENCIL_ATTACHMENT)?,
            ids: image("triangle IDs", ID_FORMAT, id_size, Usage::COLOR_ATTACHMENT)?,
            pyramid_levels,
            pyramid_level_count,
        })
    }

    pub fn size(&self) -> UVec2 {
        self.color.desc.size
    }

    pub fn images(&self) -> [&Image; 3] {
        [&self.color, &self.depth, &self.ids]
    }

    pub fn bytes(&self) -> u64 {
        let buffers =
            [&self.frame, &self.counters, &self.visibility, &self.pyramid, &self.query_results];
        buffers.map(|buffer| buffer.bytes).into_iter().chain(self.images().map(Image::bytes)).sum()
    }
}
