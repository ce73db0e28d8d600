//! glTF's metallic-roughness materials, and their textures.

use std::sync::Arc;

use glam::{UVec2, Vec3, Vec4};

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
            double_sided: false,
            base_color_texture: None,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            emissive_texture: None,
        }
    }
}

impl Material {
    pub(crate) fn textures(&self) -> impl Iterator<Item = TextureId> {
        [
            self.base_color_texture,
            self.metallic_roughness_texture,
            self.normal_texture,
            self.emissive_texture,
        ]
        .into_iter()
        .flatten()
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

/// How a texture is read. Minification is always trilinear, and anisotropic where the device can.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampling {
    /// Along U, then along V.
    pub wrap: [Wrap; 2],
    /// Whether magnified texels stay square instead of blending.
    pub pixelated: bool,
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
