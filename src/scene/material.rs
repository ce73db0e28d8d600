//! glTF's metallic-roughness materials, and their textures.

use std::sync::Arc;

use glam::{Affine2, UVec2, Vec3, Vec4};

use super::TextureId;
use crate::error::{Result, ensure};

/// How a surface looks. Colours are linear; each texture multiplies its factor.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Colour and alpha.
    pub base_color: Vec4,
    /// 0 for a dielectric, 1 for a metal.
    pub metallic: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Light that the surface gives off.
    pub emissive: Vec3,
    /// If set, the surface has holes where its alpha is below this.
    pub alpha_cutoff: Option<f32>,
    /// Whether what is behind shows through, by alpha. Such surfaces are drawn last, back to
    /// front, and write no depth.
    pub blended: bool,
    /// Whether the base colour is shown as it is, without light.
    pub unlit: bool,
    /// Whether back faces are drawn too.
    pub double_sided: bool,
    /// Colour and alpha.
    pub base_color_texture: Option<TextureId>,
    /// Roughness in green, metalness in blue.
    pub metallic_roughness_texture: Option<TextureId>,
    /// Tangent-space normals, with green pointing to the top of the texture.
    pub normal_texture: Option<TextureId>,
    /// Scales the normal texture's X and Y.
    pub normal_scale: f32,
    /// Emitted colour.
    pub emissive_texture: Option<TextureId>,
    /// How much of the sky's light arrives, in red.
    pub occlusion_texture: Option<TextureId>,
    /// From 0, which ignores the occlusion texture, to 1.
    pub occlusion_strength: f32,
    /// Where each texture is read.
    pub uv_mappings: UvMappings,
}

/// Turns a mesh's texture coordinates into a texture's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UvMapping {
    /// Whether to start from the mesh's second set.
    pub second_set: bool,
    /// Applied to the coordinates.
    pub transform: Affine2,
}

/// A [`UvMapping`] for each texture of a material.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct UvMappings {
    /// For the base colour texture.
    pub base_color: UvMapping,
    /// For the metallic-roughness texture.
    pub metallic_roughness: UvMapping,
    /// For the normal texture.
    pub normal: UvMapping,
    /// For the emissive texture.
    pub emissive: UvMapping,
    /// For the occlusion texture.
    pub occlusion: UvMapping,
}

impl Default for Material {
    /// Light grey, matt, opaque and single-sided.
    fn default() -> Self {
        Self {
            base_color: Vec4::new(0.7, 0.7, 0.7, 1.0),
            metallic: 0.0,
            roughness: 0.7,
            emissive: Vec3::ZERO,
            alpha_cutoff: None,
            blended: false,
            unlit: false,
            double_sided: false,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            emissive_texture: None,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            uv_mappings: UvMappings::default(),
        }
    }
}

impl Material {
    /// Whether it hides all that is behind it.
    pub fn is_opaque(&self) -> bool {
        self.alpha_cutoff.is_none() && !self.blended
    }

    /// Base colour, metallic-roughness, normal, emissive and occlusion.
    pub(crate) fn texture_slots(&self) -> [(Option<TextureId>, UvMapping); 5] {
        let mappings = &self.uv_mappings;
        [
            (self.base_color_texture, mappings.base_color),
            (self.metallic_roughness_texture, mappings.metallic_roughness),
            (self.normal_texture, mappings.normal),
            (self.emissive_texture, mappings.emissive),
            (self.occlusion_texture, mappings.occlusion),
        ]
    }

    pub(crate) fn textures(&self) -> impl Iterator<Item = TextureId> + use<> {
        self.texture_slots().into_iter().filter_map(|(texture, _)| texture)
    }
}

/// What a texture shows beyond its edges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// Copies of itself.
    #[default]
    Repeat,
    /// Copies of itself, every second one mirrored.
    Mirror,
    /// Its edge texels.
    Clamp,
}

/// Which of a texture's reduced copies are read where it is minified.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Mipmaps {
    /// A blend of the two nearest in size.
    #[default]
    Blended,
    /// The nearest in size.
    Nearest,
    /// None: always the full texture.
    None,
}

/// How a texture is read. By default it is trilinear, and anisotropic where the device can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Along U, then along V.
    pub wrap: [Wrap; 2],
    /// Whether magnified texels stay square instead of blending.
    pub pixelated: bool,
    /// Whether a minified texture gives its nearest texel instead of a blend.
    pub pixelated_when_minified: bool,
    /// Which reduced copies are read.
    pub mipmaps: Mipmaps,
}

/// What a texture's red, green and blue bytes mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// Colours, sRGB-encoded.
    Srgb,
    /// Plain numbers, such as roughness or normals.
    Linear,
}

/// An RGBA picture of 8 bits a channel, rows from the top. The renderer makes its mipmaps.
#[derive(Clone, Debug, PartialEq)]
pub struct Texture {
    size: UVec2,
    rgba: Arc<[u8]>,
    /// What the bytes mean.
    pub color_space: ColorSpace,
    /// How it is read.
    pub sampling: Sampling,
}

impl Texture {
    /// Takes four bytes a texel.
    ///
    /// # Errors
    /// The size is zero or does not match the number of bytes.
    pub fn new(size: UVec2, rgba: impl Into<Arc<[u8]>>, color_space: ColorSpace) -> Result<Self> {
        let rgba = rgba.into();
        let texels = size.as_u64vec2().element_product();
        ensure!(
            texels > 0 && texels.checked_mul(4) == Some(rgba.len() as u64),
            "{} bytes are not a {}x{} RGBA texture",
            rgba.len(),
            size.x,
            size.y
        );
        Ok(Self { size, rgba, color_space, sampling: Sampling::default() })
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// The texels.
    pub fn rgba(&self) -> &[u8] {
        &self.rgba
    }
}
