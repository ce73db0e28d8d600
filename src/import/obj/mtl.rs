//! Reads MTL files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::{Affine2, Vec2, Vec3};

use super::statements::{self, name, words};
use crate::import::files::{self, Folder};
use crate::import::warnings::Warnings;
use crate::import::{Result, cause, text};

/// A material as its file describes it.
#[derive(Default)]
pub struct Description {
    pub diffuse: Option<Vec3>,
    pub specular: Option<Vec3>,
    pub emissive: Option<Vec3>,
    pub shininess: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub opacity: Option<f32>,
    pub transparency: Option<f32>,
    pub diffuse_map: Option<Map>,
    pub opacity_map: Option<Map>,
    pub emissive_map: Option<Map>,
    /// Normals, or heights: exporters use the same statements for both.
    pub bump_map: Option<Map>,
    /// The keywords of maps that are not read.
    pub other_maps: Vec<String>,
}

pub struct Map {
    /// From the MTL file's folder, or else the model's.
    pub name: String,
    pub library: usize,
    /// For coordinates that count from the top.
    pub transform: Affine2,
    pub is_clamped: bool,
    pub bump_scale: f32,
}

/// The materials of all of a model's MTL files.
#[derive(Default)]
pub struct Libraries {
    paths: HashMap<PathBuf, usize>,
    pub folders: Vec<Folder>,
    materials: Vec<Description>,
    by_name: HashMap<String, usize>,
    by_loose_name: HashMap<String, usize>,
    /// Whether a file was missing, which explains any material that is.
    pub is_incomplete: bool,
}

impl Libraries {
    /// `names` is one name that may hold blanks, or several.
    pub fn add(&mut self, names: &str, folder: &Folder, warnings: &mut Warnings) {
        let is_list = folder.find(names).is_err()
            && words(names).all(|word| word.to_ascii_lowercase().ends_with(".mtl"));
        for name in if is_list { words(names).collect() } else { vec![names] } {
            if let Err(cause) = folder.find(name).and_then(|path| self.read(&path, warnings)) {
                warnings.add(format!("the materials in {name} are left out: {cause}"));
                self.is_incomplete = true;
            }
        }
    }

    pub fn find(&self, name: &str) -> Option<&Description> {
        let number = self.by_name.get(name).or_else(|| self.by_loose_name.get(&loose(name)));
        number.map(|&number| &self.materials[number])
    }

    fn read(&mut self, path: &Path, warnings: &mut Warnings) -> Result<()> {
        let library = self.folders.len();
        if *self.paths.entry(path.into()).or_insert(library) != library {
            return Ok(());
        }
        self.folders.push(Folder::holding(path));
        let (bytes, first) = (files::read(path)?, self.materials.len());
        let text = text::decode(&bytes);
        statements::for_each(&text, &text, |keyword, rest| {
            if keyword == "newmtl" {
                self.by_name.entry(name(rest).into()).or_insert(self.materials.len());
                self.by_loose_name.entry(loose(name(rest))).or_insert(self.materials.len());
                self.materials.push(Description::default());
            } else if let Some(material) = self.materials[first..].last_mut()
                && let Err(cause) = material.set(keyword, rest, library)
            {
                let file = path.file_name().unwrap_or_default().display();
                warnings.add(format!("{keyword:?} in {file} is left out: {cause}"));
            }
            Ok(())
        })
    }
}

/// The same for names that differ only in letter case and blanks.
fn loose(name: &str) -> String {
    name.to_lowercase().split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Description {
    fn set(&mut self, keyword: &str, rest: &str, library: usize) -> Result<()> {
        // The last word, since `d` may have an option before it.
        let scalar = || text::number(words(rest).last().unwrap_or_default()).and_then(finite);
        let color = || match words(rest).count() {
            1 => scalar().map(Vec3::splat),
            _ => text::vector(&mut words(rest))
                .and_then(|rgb| finite(rgb.element_sum()).and(Ok(rgb))),
        };
        let map = || Map::parse(rest, library);
        match keyword {
            "kd" => self.diffuse = Some(color()?),
            "ks" => self.specular = Some(color()?),
            "ke" => self.emissive = Some(color()?),
            "ns" => self.shininess = Some(scalar()?),
            "pr" => self.roughness = Some(scalar()?),
            "pm" => self.metallic = Some(scalar()?),
            "d" => self.opacity = Some(scalar()?),
            "tr" => self.transparency = Some(scalar()?),
            "map_kd" => self.diffuse_map = map()?,
            "map_d" => self.opacity_map = map()?,
            "map_ke" => self.emissive_map = map()?,
            "norm" | "map_kn" => self.bump_map = map()?,
            "bump" | "map_bump" if self.bump_map.is_none() => self.bump_map = map()?,
            "map_ks" | "map_ns" | "map_pr" | "map_pm" | "disp" => {
                self.other_maps.push(keyword.into())
            }
            _ => {}
        }
        Ok(())
    }
}

fn finite(number: f32) -> Result<f32> {
    if number.is_finite() { Ok(number) } else { Err(cause!("{number} is not finite")) }
}

impl Map {
    /// Options, then a name. `None` if there is no name.
    fn parse(mut rest: &str, library: usize) -> Result<Option<Self>> {
        let (mut scale, mut offset, mut is_clamped, mut bump_scale) =
            (Vec2::ONE, Vec2::ZERO, false, 1.0);
        loop {
            let (option, mut after) = text::keyword(rest);
            let mut word = || text::take_word(&mut after).unwrap_or_default();
            match &*option {
                "-s" => scale = take_pair(&mut after, 1.0),
                "-o" => offset = take_pair(&mut after, 0.0),
                "-t" | "-mm" => _ = take_pair(&mut after, 0.0),
                "-bm" => bump_scale = finite(text::number(word())?)?,
                "-clamp" => is_clamped = word().eq_ignore_ascii_case("on"),
                "-blendu" | "-blendv" | "-boost" | "-cc" | "-colorspace" | "-imfchan"
                | "-texres" | "-type" => _ = word(),
                _ => break,
            }
            rest = after;
        }
        let from_top = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
        let transform = Affine2::from_scale_angle_translation(scale, 0.0, from_top);
        let name = String::from(name(rest));
        Ok((!name.is_empty()).then_some(Self { name, library, transform, is_clamped, bump_scale }))
    }
}

/// Takes up to three numbers off `rest`, and returns the first two.
fn take_pair(rest: &mut &str, default: f32) -> Vec2 {
    let mut numbers = [default; 3];
    for number in &mut numbers {
        let (word, after) = text::keyword(rest);
        let Ok(given) = text::number(&word).and_then(finite) else { break };
        (*number, *rest) = (given, after);
    }
    Vec2::from_slice(&numbers)
}
