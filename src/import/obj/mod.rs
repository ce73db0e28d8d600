//! Wavefront OBJ, with its MTL files.

mod faces;
mod materials;
mod mtl;
mod statements;
mod vertices;

use super::files::Folder;
use super::indexing::weld;
use super::surface::{self, Surface, plain_material};
use super::text::Lines;
use super::threads::gather;
use super::warnings::Warnings;
use super::{Result, require, text};
use crate::scene::SourceScene;
use faces::{Setting, Settings};
use mtl::Libraries;
use vertices::Vertices;

/// Each object gives a mesh for each of its materials.
pub fn import(bytes: Vec<u8>, folder: &Folder, warnings: &mut Warnings) -> Result<SourceScene> {
    let (surface, settings) = read_geometry(bytes, warnings)?;
    let count = surface.triangles.len();

    let (mut libraries, mut smoothing_groups) = (Libraries::default(), Vec::new());
    let (mut object, mut material, mut group) = (0, "", 0);
    let mut changes = vec![(0, (object, material))];
    for &(triangle, ref setting) in &settings {
        match setting {
            Setting::Object => object += 1,
            Setting::Material(name) => material = name,
            Setting::Libraries(names) => libraries.add(names, folder, warnings),
            &Setting::SmoothingGroup(new) => {
                smoothing_groups.resize(triangle, std::mem::replace(&mut group, new));
            }
        }
        changes.push((triangle, (object, material)));
    }
    if !smoothing_groups.is_empty() {
        smoothing_groups.resize(count, group);
    }

    let mut scene = SourceScene::default();
    let names = surface::runs(&changes, count).map(|(_, (_, name))| name).collect();
    let plain = plain_material(!surface.colors.is_empty());
    let materials = materials::add(names, &libraries, folder, plain, &mut scene, warnings)?;
    let parts = surface::parts(&changes, count, |(_, name)| Ok(materials[name]))?;
    surface.add_to(&mut scene, &parts, &smoothing_groups)?;
    Ok(scene)
}

fn read_geometry(bytes: Vec<u8>, warnings: &mut Warnings) -> Result<(Surface, Settings)> {
    let text = text::decode(&bytes);
    let pieces = text::pieces(&text, |line| !statements::continues(line));
    let (vertices, starts) = Vertices::read(&text, &pieces)?;
    require!(!vertices.positions.is_empty(), "it is truncated or not OBJ: it has no vertices");
    check_ending(&text)?;
    let pieces = pieces.into_iter().zip(starts).collect();

    if let [_, 0, 0] = vertices.counts() {
        let (triangles, settings) = faces::read::<1>(&text, pieces, &vertices, warnings)?;
        let triangles = triangles.into_iter().map(|corners| corners.map(|[index]| index));
        return Ok((vertices.into_surface(triangles.collect()), settings));
    }
    let (corners, settings) = faces::read::<3>(&text, pieces, &vertices, warnings)?;
    drop(text);
    drop(bytes);
    let (mut triangles, corners) = (vec![[0; 3]; corners.len()], corners.as_flattened());
    let firsts = weld(triangles.as_flattened_mut(), |corner| corners[corner]);
    Ok((vertices.into_surface_of(&gather(&firsts, |first| corners[first]), triangles), settings))
}

/// OBJ has no count and no closing word, so only a last line that stops short shows a cut.
fn check_ending(text: &str) -> Result<()> {
    let unended = text.rsplit(['\n', '\r']).next().unwrap_or_default();
    let (keyword, rest) = text::keyword(unended.trim_ascii());
    let slashes = |word: &str| (word.matches('/').count(), word.ends_with('/'));
    let corners: Vec<_> = statements::words(rest).map(slashes).collect();
    let is_cut = match &*keyword {
        "f" => corners.len() < 3 || corners.first() != corners.last(),
        "v" | "vt" | "vn" => !Lines(text).any(|line| text::keyword(line).0 == "f"),
        _ => false,
    };
    require!(!is_cut, "it is truncated: it stops in the line {:?}", text::excerpt(unended));
    Ok(())
}
