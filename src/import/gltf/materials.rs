//! Reads materials, and the textures that they use.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::buffers::Buffers;
use super::container::{name_of, read_uri};
use super::schema::{self, Document, SpecularGlossiness, TextureUse, item};
use crate::import::images::{self, Textures};
use crate::import::warnings::Warnings;
use crate::import::{Result, cause};
use crate::scene::{
    ColorSpace, Material, MaterialId, Mipmaps, Sampling, SourceScene, Texture, TextureId,
    UvMapping, UvMappings, Wrap,
};

/// Which material a primitive has.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Look {
    Material(usize),
    /// None. glTF's default is a rough white metal, which shows little of a shape.
    Plain,
    /// None, and vertex colours.
    Painted,
}

/// The `n` of the `TEXCOORD_n` that become a mesh's first and second set under this material.
pub fn uv_sets(material: &schema::Material) -> [Option<u32>; 2] {
    let mut sets = texture_uses(material).into_iter().filter_map(|(used, _)| used.map(uv_set));
    let first = sets.next();
    match sets.find(|&set| Some(set) != first) {
        Some(other) => [first.min(Some(other)), first.max(Some(other))],
        None => [first, None],
    }
}

fn uv_set(texture: &TextureUse) -> u32 {
    texture.extensions.transform.tex_coord.unwrap_or(texture.tex_coord)
}

fn uv_transform(texture: &TextureUse) -> Affine2 {
    let moved = &texture.extensions.transform;
    let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
    // V points down, so glTF's counter-clockwise rotation is a negative angle here.
    Affine2::from_scale_angle_translation(scale, -moved.rotation, moved.offset.into())
}

/// The specular-glossiness values, unless the author gave metallic-roughness ones to fall back on.
fn glossy(material: &schema::Material) -> Option<&SpecularGlossiness> {
    let (glossy, pbr) = (material.extensions.glossy.as_ref()?, &material.pbr_metallic_roughness);
    let has_fallback = pbr.base_color_texture.is_some()
        || pbr.base_color_factor.is_some() && glossy.diffuse_texture.is_none();
    (!has_fallback).then_some(glossy)
}

/// Base colour, metallic-roughness, normal, emissive and occlusion.
fn texture_uses(material: &schema::Material) -> [(Option<&TextureUse>, ColorSpace); 5] {
    let pbr = &material.pbr_metallic_roughness;
    let (base_color, metallic_roughness) = match glossy(material) {
        Some(glossy) => (glossy.diffuse_texture.as_ref(), None),
        None => (pbr.base_color_texture.as_ref(), pbr.metallic_roughness_texture.as_ref()),
    };
    [
        (base_color, ColorSpace::Srgb),
        (metallic_roughness, ColorSpace::Linear),
        (material.normal_texture.as_ref(), ColorSpace::Linear),
        (material.emissive_texture.as_ref(), ColorSpace::Srgb),
        (material.occlusion_texture.as_ref(), ColorSpace::Linear),
    ]
}

/// Adds the `wanted` materials to `scene`. Their indices have been checked.
pub fn add(
    buffers: &Buffers,
    wanted: &BTreeSet<Look>,
    scene: &mut SourceScene,
    warnings: &mut Warnings,
) -> Result<HashMap<Look, MaterialId>> {
    let document = buffers.document;
    let mut sources = BTreeSet::new();
    for look in wanted {
        let &Look::Material(index) = look else { continue };
        for (used, _) in texture_uses(&document.materials[index]) {
            let texture = used.map(|used| item(&document.textures, used.index, "texture"));
            let source = texture.map(|texture| Source::of(document, texture?)).transpose()?;
            sources.extend(source.flatten());
        }
    }
    // A short buffer is damage to the model itself, not a missing picture.
    for &source in &sources {
        if let Source::View(view) = source {
            buffers.view(view)?;
        }
    }
    let images = images::decode(sources, |source| source.bytes(buffers), warnings)?;

    let mut reader = Reader { document, images, textures: Textures::default(), scene, warnings };
    let mut add_one = |look| {
        let material = match look {
            Look::Material(index) => reader.material(&document.materials[index])?,
            Look::Plain => Material::default(),
            Look::Painted => Material { base_color: Vec4::ONE, ..Material::default() },
        };
        Ok((look, reader.scene.add_material(material)?))
    };
    wanted.iter().map(|&look| add_one(look)).collect()
}

/// Where an image's bytes are. Images that agree in it are decoded once.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Source<'a> {
    View(usize),
    Uri(&'a str),
}

impl<'a> Source<'a> {
    fn of(document: &'a Document, texture: &schema::Texture) -> Result<Option<Self>> {
        let Some(index) = texture.extensions.webp.source.or(texture.source) else {
            return Ok(None);
        };
        let image = item(&document.images, index, "image")?;
        Ok(image.buffer_view.map(Self::View).or(image.uri.as_deref().map(Self::Uri)))
    }

    fn bytes<'b>(self, buffers: &'b Buffers) -> Result<Cow<'b, [u8]>> {
        match self {
            Self::View(view) => buffers.view(view).map(Cow::Borrowed),
            Self::Uri(uri) => read_uri(uri, buffers.folder).map(Cow::Owned),
        }
    }
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::View(view) => write!(out, "in buffer view {view}"),
            Self::Uri(uri) => out.write_str(&name_of(uri)),
        }
    }
}

struct Reader<'a> {
    document: &'a Document,
    images: BTreeMap<Source<'a>, Texture>,
    textures: Textures,
    scene: &'a mut SourceScene,
    warnings: &'a mut Warnings,
}

impl Reader<'_> {
    fn material(&mut self, material: &schema::Material) -> Result<Material> {
        let (sets, mut slots) = (uv_sets(material), [(None, UvMapping::default()); 5]);
        for (slot, (used, color_space)) in slots.iter_mut().zip(texture_uses(material)) {
            let Some(used) = used else { continue };
            let Some(set) = sets.iter().position(|&set| set == Some(uv_set(used))) else {
                self.warnings.add("textures on a material's third set of coordinates are left out");
                continue;
            };
            let mapping = UvMapping { second_set: set == 1, transform: uv_transform(used) };
            *slot = (self.texture(used.index, color_space)?, mapping);
        }
        let [base_color, metallic_roughness, normal, emissive, occlusion] = slots;
        let (alpha_cutoff, blended) = match material.alpha_mode.as_deref().unwrap_or("OPAQUE") {
            "OPAQUE" => (None, false),
            "MASK" => (Some(material.alpha_cutoff.unwrap_or(0.5)), false),
            "BLEND" => (None, true),
            mode => return Err(cause!("there is no alpha mode {mode:?}")),
        };
        let pbr = &material.pbr_metallic_roughness;
        let (color, metallic, roughness) = match glossy(material) {
            None => (pbr.base_color_factor, pbr.metallic_factor, pbr.roughness_factor),
            Some(glossy) => {
                self.warnings
                    .add("specular-glossiness materials keep only their diffuse colour and gloss");
                // An unread texture is taken to be mid-grey.
                let texel = if glossy.specular_glossiness_texture.is_some() { 0.5 } else { 1.0 };
                let gloss = glossy.glossiness_factor.unwrap_or(1.0) * texel;
                (glossy.diffuse_factor, Some(0.0), Some(1.0 - gloss))
            }
        };
        let emissive_strength = material.extensions.emission.emissive_strength.unwrap_or(1.0);
        let normal_scale = material.normal_texture.as_ref().and_then(|used| used.scale);
        let occlusion_strength = material.occlusion_texture.as_ref().and_then(|used| used.strength);
        // Without its texture, a factor meant for a few lamps would light the whole surface.
        let lost_its_lamps = material.emissive_texture.is_some() && emissive.0.is_none();
        let glow = if lost_its_lamps { 0.0 } else { emissive_strength };
        Ok(Material {
            base_color: color.map_or(Vec4::ONE, Vec4::from),
            metallic: metallic.unwrap_or(1.0),
            roughness: roughness.unwrap_or(1.0),
            emissive: Vec3::from(material.emissive_factor) * glow,
            alpha_cutoff,
            blended,
            unlit: material.extensions.unlit.is_some(),
            double_sided: material.double_sided,
            base_color_texture: base_color.0,
            metallic_roughness_texture: metallic_roughness.0,
            normal_texture: normal.0,
            normal_scale: normal_scale.unwrap_or(1.0),
            emissive_texture: emissive.0,
            occlusion_texture: occlusion.0,
            occlusion_strength: occlusion_strength.unwrap_or(1.0),
            uv_mappings: UvMappings {
                base_color: base_color.1,
                metallic_roughness: metallic_roughness.1,
                normal: normal.1,
                emissive: emissive.1,
                occlusion: occlusion.1,
            },
        })
    }

    fn texture(&mut self, index: usize, color_space: ColorSpace) -> Result<Option<TextureId>> {
        let texture = item(&self.document.textures, index, "texture")?;
        let Some(source) = Source::of(self.document, texture)? else {
            self.warnings
                .add(format!("texture {index} has no PNG, JPEG or WebP image, and is left out"));
            return Ok(None);
        };
        let sampler = texture.sampler.map(|index| item(&self.document.samplers, index, "sampler"));
        let sampling = sampler.transpose()?.map_or_default(sampling);
        let image = self.images.get(&source);
        Ok(image.map(|image| self.textures.add(self.scene, image, color_space, sampling)))
    }
}

fn sampling(sampler: &schema::Sampler) -> Sampling {
    const NEAREST: u32 = 9728;
    const LINEAR: u32 = 9729;
    const NEAREST_MIPMAP_NEAREST: u32 = 9984;
    const LINEAR_MIPMAP_NEAREST: u32 = 9985;
    const NEAREST_MIPMAP_LINEAR: u32 = 9986;
    const CLAMP_TO_EDGE: u32 = 33071;
    const MIRRORED_REPEAT: u32 = 33648;
    let wrap = [sampler.wrap_s, sampler.wrap_t].map(|mode| match mode {
        Some(CLAMP_TO_EDGE) => Wrap::Clamp,
        Some(MIRRORED_REPEAT) => Wrap::Mirror,
        _ => Wrap::Repeat,
    });
    let (pixelated_when_minified, mipmaps) = match sampler.min_filter {
        Some(NEAREST) => (true, Mipmaps::None),
        Some(LINEAR) => (false, Mipmaps::None),
        Some(NEAREST_MIPMAP_NEAREST) => (true, Mipmaps::Nearest),
        Some(LINEAR_MIPMAP_NEAREST) => (false, Mipmaps::Nearest),
        Some(NEAREST_MIPMAP_LINEAR) => (true, Mipmaps::Blended),
        _ => (false, Mipmaps::Blended),
    };
    Sampling {
        wrap,
        pixelated: sampler.mag_filter == Some(NEAREST),
        pixelated_when_minified,
        mipmaps,
    }
}
