//! Turns MTL's materials into metallic-roughness ones.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::path::PathBuf;

use glam::{UVec2, Vec3, Vec4};

use super::mtl::{Description, Libraries, Map};
use crate::import::Result;
use crate::import::files::{self, Folder};
use crate::import::images::{self, Textures};
use crate::import::surface::{linear_color, plain_material};
use crate::import::warnings::Warnings;
use crate::scene::{
    ColorSpace, Material, MaterialId, Sampling, SourceScene, Texture, TextureId, UvMapping,
    UvMappings, Wrap,
};

/// Adds a material for each of `names`. The empty name stands for none.
pub fn add<'a>(
    names: BTreeSet<&'a str>,
    libraries: &Libraries,
    folder: &Folder,
    plain: Material,
    scene: &mut SourceScene,
    warnings: &mut Warnings,
) -> Result<HashMap<&'a str, MaterialId>> {
    let mut files = HashMap::new();
    for described in names.iter().filter_map(|name| libraries.find(name)) {
        let Description { diffuse_map, opacity_map, emissive_map, bump_map, .. } = described;
        for map in [diffuse_map, opacity_map, emissive_map, bump_map].into_iter().flatten() {
            match libraries.folders[map.library].find(&map.name).or_else(|_| folder.find(&map.name))
            {
                Ok(path) => drop(files.insert((map.library, &*map.name), File(path))),
                Err(cause) => warnings.add(format!("image {} is left out: {cause}", map.name)),
            }
        }
    }
    let fetch = |file: &&File| files::read(&file.0).map(Cow::Owned);
    let images = images::decode(files.values().collect(), fetch, warnings)?;
    let (textures, masked) = Default::default();
    let mut reader = Reader { files: &files, images: &images, textures, masked, scene, warnings };

    let mut add_one = |name| {
        let described = libraries.find(name);
        if described.is_none() && !name.is_empty() && !libraries.is_incomplete {
            reader.warnings.add(format!("no MTL file has the material {name:?}"));
        }
        let material = described.map_or_else(|| plain.clone(), |it| reader.material(it, &plain));
        Ok((name, reader.scene.add_material(material)?))
    };
    names.into_iter().map(&mut add_one).collect()
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct File(PathBuf);

impl fmt::Display for File {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.file_name().unwrap_or_default().display().fmt(out)
    }
}

struct Reader<'a> {
    files: &'a HashMap<(usize, &'a str), File>,
    images: &'a BTreeMap<&'a File, Texture>,
    textures: Textures,
    /// Colour images with an opacity map as their alpha, by the addresses of the two.
    masked: HashMap<(Option<*const Texture>, *const Texture), Texture>,
    scene: &'a mut SourceScene,
    warnings: &'a mut Warnings,
}

impl<'a> Reader<'a> {
    fn material(&mut self, described: &'a Description, plain: &Material) -> Material {
        for keyword in &described.other_maps {
            self.warnings.add(format!("{keyword} textures are left out"));
        }
        let (diffuse, mask) =
            (self.image(&described.diffuse_map), self.image(&described.opacity_map));
        let base = match mask {
            None => diffuse.map(|(map, image)| (map, image.clone())),
            Some((map, mask)) => {
                let color = diffuse.map(|(_, image)| image);
                let key = (color.map(std::ptr::from_ref), std::ptr::from_ref(mask));
                let image = self.masked.entry(key).or_insert_with(|| with_mask(color, mask));
                Some((diffuse.map_or(map, |(map, _)| map), image.clone()))
            }
        };
        let mut bump = self.image(&described.bump_map);
        if let Some((map, _)) = bump.take_if(|(_, image)| !holds_normals(image)) {
            self.warnings.add(format!("the height map {} is left out", map.name));
        }
        let glow = self.image(&described.emissive_map);
        let base = self.texture(base.as_ref().map(|(map, image)| (*map, image)), ColorSpace::Srgb);
        let (normal, emissive) =
            (self.texture(bump, ColorSpace::Linear), self.texture(glow, ColorSpace::Srgb));

        // Exporters put black or grey beside a map, and do not mean it to darken the map.
        let color = |given: Option<Vec3>, is_mapped| {
            if is_mapped { Some(Vec4::ONE) } else { given.map(linear_color) }
        };
        // `Tr` means opacity to some exporters, and none of them means a surface to be invisible.
        let opacity =
            described.opacity.or(described.transparency.filter(|&it| it < 1.0).map(|it| 1.0 - it));
        let alpha = opacity.filter(|_| mask.is_none()).unwrap_or(1.0).clamp(0.0, 1.0);
        let glow_color = described.emissive.filter(|_| described.emissive_map.is_none());
        Material {
            base_color: color(described.diffuse, diffuse.is_some())
                .unwrap_or(plain.base_color)
                .with_w(alpha),
            metallic: described.metallic.unwrap_or(0.0).clamp(0.0, 1.0),
            roughness: roughness(described).unwrap_or(plain.roughness).clamp(0.0, 1.0),
            emissive: color(glow_color, glow.is_some()).unwrap_or_default().truncate(),
            alpha_cutoff: mask.map(|_| 0.5),
            blended: alpha < 1.0,
            base_color_texture: base.0,
            normal_texture: normal.0,
            normal_scale: bump.map_or(1.0, |(map, _)| map.bump_scale),
            emissive_texture: emissive.0,
            uv_mappings: UvMappings {
                base_color: base.1,
                normal: normal.1,
                emissive: emissive.1,
                ..UvMappings::default()
            },
            ..plain_material(false)
        }
    }

    fn image(&self, map: &'a Option<Map>) -> Option<(&'a Map, &'a Texture)> {
        let map = map.as_ref()?;
        Some((map, self.images.get(self.files.get(&(map.library, &*map.name))?)?))
    }

    fn texture(
        &mut self,
        mapped: Option<(&Map, &Texture)>,
        color_space: ColorSpace,
    ) -> (Option<TextureId>, UvMapping) {
        let Some((map, image)) = mapped else { return Default::default() };
        let wrap = [if map.is_clamped { Wrap::Clamp } else { Wrap::Repeat }; 2];
        let id = self.textures.add(
            self.scene,
            image,
            color_space,
            Sampling { wrap, ..Sampling::default() },
        );
        (Some(id), UvMapping { second_set: false, transform: map.transform })
    }
}

fn roughness(described: &Description) -> Option<f32> {
    let is_matt = described.specular == Some(Vec3::ZERO);
    // A Phong exponent n has the highlight of a microfacet alpha of sqrt(2 / (n + 2)), which is
    // the square of perceptual roughness.
    let of_exponent = |exponent: f32| (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25);
    described.roughness.or(is_matt.then_some(1.0)).or(described.shininess.map(of_exponent))
}

fn texels(image: &Texture) -> &[[u8; 4]] {
    image.rgba().as_chunks().0
}

/// Normals point out of the surface, so their map is blue; heights are grey.
fn holds_normals(image: &Texture) -> bool {
    const SAMPLES: usize = 256;
    let samples = texels(image).iter().step_by(texels(image).len().div_ceil(SAMPLES) | 1);
    let is_blue = |&[red, green, blue, _]: &[u8; 4]| blue > red.max(green).saturating_add(32);
    samples.map(|texel| if is_blue(texel) { 1 } else { -1 }).sum::<i32>() > 0
}

/// `color`, or white, with the mask's alpha if that varies, and else with its brightness.
fn with_mask(color: Option<&Texture>, mask: &Texture) -> Texture {
    let channel = if texels(mask).iter().any(|texel| texel[3] < 255) { 3 } else { 1 };
    // The larger of the two, since a mask's detail often goes with one flat colour.
    let larger = color.into_iter().chain([mask]).max_by_key(|image| image.rgba().len());
    let size = larger.unwrap_or(mask).size();
    let nearest = |image: &Texture, at: UVec2| {
        let at = at * image.size() / size;
        texels(image)[(at.y * image.size().x + at.x) as usize]
    };
    let places = (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y)));
    let rgba = places.flat_map(|at| {
        let [red, green, blue, _] = color.map_or([255; 4], |color| nearest(color, at));
        [red, green, blue, nearest(mask, at)[channel]]
    });
    Texture::new(size, Vec::from_iter(rgba), ColorSpace::Srgb)
        .expect("there is a texel for each place")
}
