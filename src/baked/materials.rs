//! Textures and materials.

use glam::{Affine2, UVec2};
use rayon::prelude::*;

use super::error::{Result, require};
use super::fields::{Field, Reader, Writer, choices, in_item, look_up, record};
use super::packed::{self, Packed};
use crate::scene::{
    ColorSpace, Material, Mipmaps, Sampling, Texture, TextureId, UvMapping, UvMappings, Wrap,
};

choices!(ColorSpace { Srgb = 0, Linear = 1 });
choices!(Wrap { Repeat = 0, Mirror = 1, Clamp = 2 });
choices!(Mipmaps { Blended = 0, Nearest = 1, None = 2 });
record!(Sampling {
    wrap: [Wrap; 2],
    pixelated: bool,
    pixelated_when_minified: bool,
    mipmaps: Mipmaps
});
record!(UvMapping { second_set: bool, transform: Affine2 });
record!(UvMappings {
    base_color: UvMapping,
    metallic_roughness: UvMapping,
    normal: UvMapping,
    emissive: UvMapping,
    occlusion: UvMapping,
});

pub(super) fn write_texture(to: &mut Writer, texture: &Texture) -> Result<()> {
    to.write(&texture.size())?;
    to.write(&texture.color_space)?;
    to.write(&texture.sampling)?;
    packed::write(to, texture.rgba())
}

pub(super) fn read_textures(from: &mut Reader) -> Result<Vec<Texture>> {
    let listed = from.list(|from| {
        let (size, color_space, sampling): (UVec2, _, _) =
            (from.read()?, from.read()?, from.read()?);
        let rgba = Packed::read(from)?;
        require!(
            size.as_u64vec2().element_product().checked_mul(4) == Some(rgba.length_bytes),
            "its size of {size} does not match its {} bytes",
            rgba.length_bytes
        );
        Ok((size, color_space, sampling, rgba))
    })?;
    let unpack = |(size, color_space, sampling, rgba): (_, _, _, Packed)| {
        let mut texture = Texture::new(size, rgba.unpack()?, color_space)?;
        texture.sampling = sampling;
        Ok(texture)
    };
    let listed = listed.into_par_iter().enumerate();
    listed.map(|(nth, texture)| unpack(texture).map_err(in_item(nth))).collect()
}

pub(super) fn write_material(to: &mut Writer, material: &Material) -> Result<()> {
    to.write(&material.base_color)?;
    to.write(&material.emissive)?;
    to.write(&[material.metallic, material.roughness])?;
    to.write(&[material.normal_scale, material.occlusion_strength])?;
    to.write(&material.alpha_cutoff)?;
    to.write(&[material.blended, material.unlit, material.double_sided])?;
    to.write(&material.uv_mappings)?;
    let textures = [
        material.base_color_texture,
        material.metallic_roughness_texture,
        material.normal_texture,
        material.emissive_texture,
        material.occlusion_texture,
    ];
    to.write(&textures.map(|texture| texture.map(|id| id.index() as u32)))
}

pub(super) fn read_material(from: &mut Reader, textures: &[TextureId]) -> Result<Material> {
    let texture = |from: &mut Reader| {
        from.read::<Option<u32>>()?.map(|number| look_up(textures, number, "texture")).transpose()
    };
    Ok(Material {
        base_color: from.read()?,
        emissive: from.read()?,
        metallic: from.read()?,
        roughness: from.read()?,
        normal_scale: from.read()?,
        occlusion_strength: from.read()?,
        alpha_cutoff: from.read()?,
        blended: from.read()?,
        unlit: from.read()?,
        double_sided: from.read()?,
        uv_mappings: from.read()?,
        base_color_texture: texture(from)?,
        metallic_roughness_texture: texture(from)?,
        normal_texture: texture(from)?,
        emissive_texture: texture(from)?,
        occlusion_texture: texture(from)?,
    })
}
