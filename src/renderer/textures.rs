//! A scene's textures on the GPU, with their mipmaps and samplers.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::Arc;

use ash::vk;

use crate::error::{Error, Result};
use crate::gpu::{Buffer, Commands, Gpu, Image, ImageDesc, Owned};
use crate::scene::{ColorSpace, Sampling, Texture, Wrap};

const MOST_ANISOTROPY: f32 = 8.0;

pub(super) struct Textures {
    pub images: Vec<Image>,
    pub descriptors: Vec<vk::DescriptorImageInfo>,
    _samplers: HashMap<Sampling, Owned<vk::Sampler>>,
}

/// The most textures in a scene.
pub(super) fn most_textures(gpu: &Gpu) -> u32 {
    // The view's own bindings count towards some of these limits.
    const OTHER_BINDINGS: u32 = 32;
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
    /// What the recorded copies read is added to `staging`.
    pub fn upload(
        gpu: &Arc<Gpu>,
        commands: &mut Commands,
        textures: &[Texture],
        staging: &mut Vec<Buffer>,
    ) -> Result<Self> {
        Error::check_limit("textures", textures.len() as u64, most_textures(gpu).into())?;
        let (mut images, mut descriptors, mut samplers) = (Vec::new(), Vec::new(), HashMap::new());
        for (index, texture) in textures.iter().enumerate() {
            let image = new_image(gpu, &format!("texture {index}"), texture)?;
            let source = Buffer::staging(gpu, "texture upload", texture.rgba())?;

            let sampler = match samplers.entry(texture.sampling) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(new_sampler(gpu, texture.sampling)?),
            };
            descriptors.push(vk::DescriptorImageInfo {
                sampler: sampler.handle,
                image_view: image.view(),
                image_layout: vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
            });
            staging.push(source);
            images.push(image);
        }
        commands.fill_textures(&staging[staging.len() - images.len()..], &images);
        Ok(Self { images, descriptors, _samplers: samplers })
    }
}

fn new_image(gpu: &Arc<Gpu>, name: &str, texture: &Texture) -> Result<Image> {
    let longest = texture.size().max_element();
    let limit = gpu.capabilities.limits.max_image_dimension2_d;
    Error::check_limit("texels along a texture's side", longest.into(), limit.into())?;
    let format = match texture.color_space {
        ColorSpace::Srgb => vk::Format::R8G8B8A8_SRGB,
        ColorSpace::Linear => vk::Format::R8G8B8A8_UNORM,
    };
    let usage = vk::ImageUsageFlags::SAMPLED
        | vk::ImageUsageFlags::TRANSFER_SRC
        | vk::ImageUsageFlags::TRANSFER_DST;
    Image::new(
        gpu,
        name,
        ImageDesc { size: texture.size(), format, levels: longest.ilog2() + 1, usage },
    )
}

fn new_sampler(gpu: &Arc<Gpu>, sampling: Sampling) -> Result<Owned<vk::Sampler>> {
    let [u, v] = sampling.wrap.map(|wrap| match wrap {
        Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
        Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
    });
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(if sampling.pixelated { vk::Filter::NEAREST } else { vk::Filter::LINEAR })
        .min_filter(vk::Filter::LINEAR)
        .mipmap_mode(vk::SamplerMipmapMode::LINEAR)
        .address_mode_u(u)
        .address_mode_v(v)
        .anisotropy_enable(gpu.capabilities.anisotropy && !sampling.pixelated)
        .max_anisotropy(MOST_ANISOTROPY.min(gpu.capabilities.limits.max_sampler_anisotropy))
        .max_lod(vk::LOD_CLAMP_NONE);
    // SAFETY: anisotropy is on only where the device has it.
    Ok(gpu.own("texture sampler", unsafe { gpu.device.create_sampler(&info, None)? }))
}
