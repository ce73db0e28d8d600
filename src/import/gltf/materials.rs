//! Reads materials, and decodes the images that they use.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::io::Cursor;

use glam::{Affine2, UVec2, Vec2, Vec4};
use rayon::prelude::*;

use super::Warnings;
use super::buffers::Buffers;
use super::container::read_uri;
use super::schema::{self, TextureUse, item};
use crate::import::{Result, cause};
use crate::scene::{
    ColorSpace, Material, MaterialId, Sampling, SourceScene, Texture, TextureId, Wrap,
};

/// What every device with the features that cullet needs can hold.
const MOST_TEXELS_A_SIDE: u32 = 16384;

/// Which of a primitive's texture coordinates a material reads, and how it moves them.
#[derive(Clone, Copy, PartialEq)]
pub struct UvSource {
    pub set: u32,
    pub transform: Affine2,
}

impl UvSource {
    fn of(texture: &TextureUse) -> Self {
        let moved = &texture.extensions.transform;
        let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
        // V points down, so glTF's counter-clockwise rotation is a negative angle here.
        let transform =
            Affine2::from_scale_angle_translation(scale, -moved.rotation, moved.offset.into());
        Self { set: moved.tex_coord.unwrap_or(texture.tex_coord), transform }
    }
}

/// Base colour, metallic-roughness, normal and emissive.
fn texture_uses(material: &schema::Material) -> [(Option<&TextureUse>, ColorSpace); 4] {
    let pbr = &material.pbr_metallic_roughness;
    [
        (pbr.base_color_texture.as_ref(), ColorSpace::Srgb),
        (pbr.metallic_roughness_texture.as_ref(), ColorSpace::Linear),
        (material.normal_texture.as_ref(), ColorSpace::Linear),
        (material.emissive_texture.as_ref(), ColorSpace::Srgb),
    ]
}

/// A mesh has one set of texture coordinates: those of its material's first texture.
pub fn uv_source(material: &schema::Material) -> Option<UvSource> {
    texture_uses(material).into_iter().find_map(|(texture, _)| texture.map(UvSource::of))
}

/// Adds the `wanted` materials to `scene`. `None` stands for primitives that name none.
pub fn add(
    buffers: &Buffers,
    wanted: &BTreeSet<Option<usize>>,
    scene: &mut SourceScene,
    warnings: &mut Warnings,
) -> Result<HashMap<Option<usize>, MaterialId>> {
    let document = buffers.document;
    let uses = wanted.iter().flatten().flat_map(|&index| texture_uses(&document.materials[index]));
    let sources = uses.filter_map(|(texture, _)| document.textures.get(texture?.index)?.source);
    let sources: BTreeSet<_> = sources.collect();
    let images =
        sources.into_par_iter().map(|index| (index, decode_image(buffers, index))).collect();
    let mut reader = Reader { document, images, added: HashMap::new(), scene, warnings };
    let mut add_one = |index: Option<usize>| {
        // glTF's default is a rough white metal, which shows little of a shape.
        let material = index
            .map_or(Ok(Material::default()), |index| reader.material(&document.materials[index]))?;
        Ok((index, reader.scene.add_material(material)?))
    };
    wanted.iter().map(|&index| add_one(index)).collect()
}

struct Reader<'a> {
    document: &'a schema::Document,
    images: HashMap<usize, Result<Texture>>,
    added: HashMap<(usize, ColorSpace, Sampling), TextureId>,
    scene: &'a mut SourceScene,
    warnings: &'a mut Warnings,
}

impl Reader<'_> {
    fn material(&mut self, material: &schema::Material) -> Result<Material> {
        let mut textures = [None; 4];
        for (slot, (texture, color_space)) in textures.iter_mut().zip(texture_uses(material)) {
            let Some(texture) = texture else { continue };
            if Some(UvSource::of(texture)) == uv_source(material) {
                *slot = self.texture(texture.index, color_space)?;
            } else {
                self.warnings.add(
                    "textures with other coordinates than their material's first are left out",
                );
            }
        }
        let [base_color_texture, metallic_roughness_texture, normal_texture, emissive_texture] =
            textures;
        let alpha_cutoff = match material.alpha_mode.as_deref().unwrap_or("OPAQUE") {
            "OPAQUE" => None,
            "MASK" => Some(material.alpha_cutoff.unwrap_or(0.5)),
            "BLEND" => {
                self.warnings.add("blended materials are drawn as cut-outs, at an alpha of 0.5");
                Some(0.5)
            }
            mode => return Err(cause!("there is no alpha mode {mode:?}")),
        };
        let pbr = &material.pbr_metallic_roughness;
        Ok(Material {
            base_color: pbr.base_color_factor.map_or(Vec4::ONE, Vec4::from),
            metallic: pbr.metallic_factor.unwrap_or(1.0),
            roughness: pbr.roughness_factor.unwrap_or(1.0),
            emissive: material.emissive_factor.into(),
            alpha_cutoff,
            double_sided: material.double_sided,
            base_color_texture,
            metallic_roughness_texture,
            normal_texture,
            normal_scale: material
                .normal_texture
                .as_ref()
                .and_then(|texture| texture.scale)
                .unwrap_or(1.0),
            emissive_texture,
            ..Material::default()
        })
    }

    fn texture(&mut self, index: usize, color_space: ColorSpace) -> Result<Option<TextureId>> {
        let texture = item(&self.document.textures, index, "texture")?;
        let Some(source) = texture.source else {
            self.warnings.add(format!("texture {index} has no PNG or JPEG image, and is left out"));
            return Ok(None);
        };
        let sampler = texture
            .sampler
            .map(|index| item(&self.document.samplers, index, "sampler"))
            .transpose()?;
        let sampling = sampler.map_or_else(Sampling::default, sampling);
        match &self.images[&source] {
            Ok(image) => {
                Ok(Some(*self.added.entry((source, color_space, sampling)).or_insert_with(|| {
                    let mut texture = image.clone();
                    (texture.color_space, texture.sampling) = (color_space, sampling);
                    self.scene.add_texture(texture)
                })))
            }
            Err(cause) => {
                self.warnings.add(format!("image {source} is left out: {cause}"));
                Ok(None)
            }
        }
    }
}

fn sampling(sampler: &schema::Sampler) -> Sampling {
    const NEAREST: u32 = 9728;
    const CLAMP_TO_EDGE: u32 = 33071;
    const MIRRORED_REPEAT: u32 = 33648;
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
        Some(MIRRORED_REPEAT) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    Sampling { wrap, pixelated: sampler.mag_filter == Some(NEAREST), ..Sampling::default() }
}

fn decode_image(buffers: &Buffers, index: usize) -> Result<Texture> {
    let image = item(&buffers.document.images, index, "image")?;
    let bytes = match (&image.uri, image.buffer_view) {
        (_, Some(view)) => Cow::Borrowed(buffers.view(view)?),
        (Some(uri), None) => Cow::Owned(read_uri(uri, buffers.folder)?),
        (None, None) => return Err(cause!("it has no data")),
    };
    let mut limits = image::Limits::default();
    (limits.max_image_width, limits.max_image_height) =
        (Some(MOST_TEXELS_A_SIDE), Some(MOST_TEXELS_A_SIDE));
    limits.max_alloc = Some(u64::from(MOST_TEXELS_A_SIDE).pow(2) * 4);
    let mut reader = image::ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()
        .map_err(|error| cause!("{error}"))?;
    reader.limits(limits);
    let rgba = reader.decode().map_err(|error| cause!("{error}"))?.into_rgba8();
    Ok(Texture::new(UVec2::from(rgba.dimensions()), rgba.into_raw(), ColorSpace::Srgb)?)
}
