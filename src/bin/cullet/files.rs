//! Saves pictures.

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use cullet::renderer::Picture;
use exr::prelude::{Encoding, Image, SpecificChannels, Vec2, WritableImage};
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ExtendedColorType, ImageEncoder};

use crate::args::{BadUsage, Files, Options};

impl Files {
    pub fn are_wanted(&self) -> bool {
        self.output.is_some() || self.depth.is_some()
    }

    pub fn check(&self, options: &Options, trace: Option<&PathBuf>) -> Result<()> {
        check_outputs(Some(&options.scene), self.output.iter().chain(&self.depth).chain(trace))
    }

    pub fn save(&self, picture: &Picture) -> Result<()> {
        let write = |path: &Path, bytes: Vec<u8>| {
            fs::write(path, bytes).with_context(|| cannot_write(path))
        };
        if let Some(path) = &self.output {
            write(path, png(picture)?)?;
        }
        if let Some(path) = &self.depth {
            write(path, exr(picture)?)?;
        }
        Ok(())
    }
}

/// Refuses, before any long work, a path that cannot be written or would destroy something.
pub fn check_outputs<'a>(
    scene: Option<&PathBuf>,
    outputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    let mut taken = Vec::from_iter(scene.and_then(|scene| fs::canonicalize(scene).ok()));
    for path in outputs {
        let folder =
            path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        let in_folder = fs::canonicalize(folder)
            .map(|folder| folder.join(path.file_name().unwrap_or_default()));
        let real = fs::canonicalize(path).or(in_folder).with_context(|| cannot_write(path))?;
        if taken.contains(&real) {
            let message =
                format!("{} would be written over the scene or another output", path.display());
            return Err(BadUsage(message).into());
        }
        taken.push(real);
    }
    Ok(())
}

pub fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}

pub fn png(picture: &Picture) -> Result<Vec<u8>> {
    let rgb: Vec<_> = picture.color.iter().map(|&[r, g, b, _]| [r, g, b]).collect();
    let mut bytes = Vec::new();
    let encoder =
        PngEncoder::new_with_quality(&mut bytes, CompressionType::Fast, FilterType::Adaptive);
    encoder.write_image(
        rgb.as_flattened(),
        picture.size.x,
        picture.size.y,
        ExtendedColorType::Rgb8,
    )?;
    Ok(bytes)
}

fn exr(picture: &Picture) -> Result<Vec<u8>> {
    let (distances, size) =
        (picture.distances(), (picture.size.x as usize, picture.size.y as usize));
    let channels = SpecificChannels::build()
        .with_channel("Z")
        .with_pixel_fn(|Vec2(x, y)| (distances[y * size.0 + x],));
    let mut bytes = Cursor::new(Vec::new());
    // Plain scan lines, which every reader takes.
    Image::from_encoded_channels(size, Encoding::UNCOMPRESSED, channels)
        .write()
        .to_buffered(&mut bytes)?;
    Ok(bytes.into_inner())
}
