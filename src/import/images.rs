//! Decodes a model's images, and makes textures of them.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Display;
use std::io::Cursor;

use glam::UVec2;
use image::{ImageFormat, ImageReader};
use rayon::prelude::*;

use super::warnings::Warnings;
use super::{Result, cause, expansion, require};
use crate::scene::{ColorSpace, Sampling, SourceScene, Texture, TextureId};

/// What every device with the features that cullet needs can hold.
const MOST_TEXELS_A_SIDE: u32 = 16384;

/// Decodes the images that `names` stand for, on all cores. One that is missing or damaged is
/// left out with a warning; one past a limit is an error.
pub fn decode<'a, Name: Display + Ord + Send + Sync>(
    names: BTreeSet<Name>,
    fetch: impl Fn(&Name) -> Result<Cow<'a, [u8]>> + Sync,
    warnings: &mut Warnings,
) -> Result<BTreeMap<Name, Texture>> {
    let encoded: Vec<_> =
        names.into_par_iter().map(|name| (fetch(&name).and_then(Encoded::new), name)).collect();
    let found = || encoded.iter().filter_map(|(image, name)| Some((image.as_ref().ok()?, name)));
    for (Encoded { size, .. }, name) in found() {
        require!(
            size.max_element() <= MOST_TEXELS_A_SIDE,
            "image {name} has {}x{} texels, and the limit is {MOST_TEXELS_A_SIDE} a side",
            size.x,
            size.y
        );
    }
    expansion::check("images", found().map(|(image, _)| image.bytes_before_and_after()))?;

    let decode = |(image, name): (Result<Encoded>, Name)| (image.and_then(Encoded::decode), name);
    let mut textures = BTreeMap::new();
    for (texture, name) in encoded.into_par_iter().map(decode).collect::<Vec<_>>() {
        match texture {
            Ok(texture) => drop(textures.insert(name, texture)),
            Err(cause) => warnings.add(format!("image {name} is left out: {cause}")),
        }
    }
    Ok(textures)
}

struct Encoded<'a> {
    bytes: Cow<'a, [u8]>,
    format: ImageFormat,
    size: UVec2,
}

impl<'a> Encoded<'a> {
    fn new(bytes: Cow<'a, [u8]>) -> Result<Self> {
        // TGA alone has no signature.
        let format = image::guess_format(&bytes).ok();
        let mut image =
            Self { bytes, format: format.unwrap_or(ImageFormat::Tga), size: UVec2::ZERO };
        let size = image.reader().into_dimensions().map_err(|error| match format {
            Some(_) => cause!("{error}"),
            None => cause!("it is not PNG, JPEG, WebP, BMP or TGA"),
        });
        image.size = size?.into();
        Ok(image)
    }

    fn reader(&self) -> ImageReader<Cursor<&[u8]>> {
        let mut reader = ImageReader::with_format(Cursor::new(&*self.bytes), self.format);
        let mut limits = image::Limits::default();
        // Sixteen-bit RGBA at the largest size.
        limits.max_alloc = Some(u64::from(MOST_TEXELS_A_SIDE).pow(2) * 8);
        reader.limits(limits);
        reader
    }

    fn bytes_before_and_after(&self) -> [u64; 2] {
        [self.bytes.len() as u64, self.size.as_u64vec2().element_product() * 4]
    }

    fn decode(self) -> Result<Texture> {
        let rgba = self.reader().decode().map_err(|error| cause!("{error}"))?.into_rgba8();
        Ok(Texture::new(rgba.dimensions().into(), rgba.into_raw(), ColorSpace::Srgb)?)
    }
}

/// Adds each image to a scene once for each way of reading it.
#[derive(Default)]
pub struct Textures(HashMap<(*const u8, ColorSpace, Sampling), TextureId>);

impl Textures {
    pub fn add(
        &mut self,
        scene: &mut SourceScene,
        image: &Texture,
        color_space: ColorSpace,
        sampling: Sampling,
    ) -> TextureId {
        // Clones share their texels, and the scene keeps them alive, so the address names them.
        *self.0.entry((image.rgba().as_ptr(), color_space, sampling)).or_insert_with(|| {
            let mut texture = image.clone();
            (texture.color_space, texture.sampling) = (color_space, sampling);
            scene.add_texture(texture)
        })
    }
}
