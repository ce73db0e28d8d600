//! A scene's textures on the GPU, with their mipmaps and samplers.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use ash::vk;

use super::table::Table;
use crate::error::{Error, Result, ensure};
use crate::gpu::{Commands, Gpu, Image, ImageDesc, Owned};
use crate::scene::{ColorSpace, Mipmaps, Sampling, Texture, TextureId, Wrap};

const MOST_ANISOTROPY: f32 = 8.0;

pub(super) struct GpuTexture {
    pub image: Image,
    sampler: Arc<Owned<vk::Sampler>>,
}

pub(super) struct StoredTexture {
    /// How many slots of materials name it.
    pub users: u32,
    on_gpu: Option<Arc<GpuTexture>>,
}

#[derive(Default)]
pub(super) struct Textures {
    pub table: Table<TextureId, StoredTexture>,
    pub has_changed: bool,
    unsent: BTreeMap<u32, Texture>,
    /// Shared, since a device may have as few as 4,000.
    samplers: HashMap<Sampling, Arc<Owned<vk::Sampler>>>,
}

/// The most textures in a scene.
pub(super) fn most_textures(gpu: &Gpu) -> u32 {
    // The view's own bindings count towards some of these limits.
    const OTHER_BINDINGS: u32 = 48;
    let limits = &gpu.capabilities.limits;
    let device_limits = [
        limits.max_per_stage_descriptor_samplers,
        limits.max_per_stage_descriptor_sampled_images,
        limits.max_descriptor_set_samplers,
        limits.max_descriptor_set_sampled_images,
        limits.max_per_stage_resources,
    ];
    device_limits
        .map(|limit| limit.saturating_sub(OTHER_BINDINGS))
        .into_iter()
        .fold(1 << 16, u32::min)
        .max(1)
}

impl Textures {
    pub fn add(&mut self, gpu: &Gpu, texture: Texture) -> Result<TextureId> {
        Error::check_limit("textures", self.table.len() as u64 + 1, most_textures(gpu).into())?;
        let (side, limit) =
            (texture.size().max_element(), gpu.capabilities.limits.max_image_dimension2_d);
        Error::check_limit("texels along a texture's side", side.into(), limit.into())?;
        self.has_changed = true;
        Ok(self.table.insert_with(|index| {
            self.unsent.insert(index, texture);
            StoredTexture { users: 0, on_gpu: None }
        }))
    }

    pub fn remove(&mut self, id: TextureId) -> Result<()> {
        ensure!(self.table.get(id)?.users == 0, "a material still has texture {}", id.index());
        self.table.remove(id)?;
        self.unsent.remove(&(id.index() as u32));
        self.has_changed = true;
        Ok(())
    }

    pub fn record_unsent(&mut self, commands: &mut Commands) -> Result<()> {
        let (gpu, mut sources) = (commands.gpu().clone(), Vec::new());
        for (&index, texture) in &self.unsent {
            let sampler = match self.samplers.entry(texture.sampling) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Arc::new(new_sampler(&gpu, texture.sampling)?)),
            };
            let image = new_image(&gpu, &format!("texture {index}"), texture)?;
            let on_gpu = Arc::new(GpuTexture { image, sampler: sampler.clone() });
            sources.push((commands.staged(texture.rgba())?, on_gpu.clone()));
            self.table[index].on_gpu = Some(on_gpu);
        }
        let copies = sources.iter().map(|(source, texture)| (source.clone(), &texture.image));
        commands.fill_textures(&copies.collect::<Vec<_>>());
        Ok(())
    }

    pub fn commit(&mut self) {
        self.unsent.clear();
        self.has_changed = false;
    }

    /// A descriptor for each index that is in use, and what they name.
    pub fn on_gpu(&self) -> (Vec<Option<vk::DescriptorImageInfo>>, Vec<Arc<GpuTexture>>) {
        let textures = || self.table.iter().map(|stored| stored?.on_gpu.as_ref());
        let describe = |texture: &Arc<GpuTexture>| vk::DescriptorImageInfo {
            sampler: texture.sampler.handle,
            image_view: texture.image.view(),
            image_layout: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
        };
        let descriptors = textures().map(|texture| texture.map(describe)).collect();
        (descriptors, textures().flatten().cloned().collect())
    }
}

fn new_image(gpu: &Arc<Gpu>, name: &str, texture: &Texture) -> Result<Image> {
    let has_mipmaps = texture.sampling.mipmaps != Mipmaps::None;
    let levels = if has_mipmaps { texture.size().max_element().bit_width() } else { 1 };
    let format = match texture.color_space {
        ColorSpace::Srgb => vk::Format::R8G8B8A8_SRGB,
        ColorSpace::Linear => vk::Format::R8G8B8A8_UNORM,
    };
    let usage = vk::ImageUsageFlags::SAMPLED
        | vk::ImageUsageFlags::TRANSFER_SRC
        | vk::ImageUsageFlags::TRANSFER_DST;
    Image::new(gpu, name, ImageDesc { size: texture.size(), format, levels, usage })
}

fn new_sampler(gpu: &Arc<Gpu>, sampling: Sampling) -> Result<Owned<vk::Sampler>> {
    let [u, v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let filter = |pixelated| if pixelated { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
    let is_smooth = sampling == Sampling { wrap: sampling.wrap, ..Sampling::default() };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter(sampling.pixelated))
        .min_filter(filter(sampling.pixelated_when_minified))
        .mipmap_mode(match sampling.mipmaps {
            Mipmaps::Blended => vk::SamplerMipmapMode::LINEAR,
            Mipmaps::Nearest | Mipmaps::None => vk::SamplerMipmapMode::NEAREST,
        })
        .address_mode_u(u)
        .address_mode_v(v)
        .anisotropy_enable(gpu.capabilities.anisotropy && is_smooth)
        .max_anisotropy(MOST_ANISOTROPY.min(gpu.capabilities.limits.max_sampler_anisotropy))
        .max_lod(vk::LOD_CLAMP_NONE);
    // SAFETY: anisotropy is on only where the device has it.
    gpu.own("texture sampler", unsafe { gpu.device.create_sampler(&info, None)? })
}
