//! PLY, as text and in both byte orders.

mod columns;
mod header;
mod table;

use std::borrow::Cow;

use super::files::Folder;
use super::images::{self, Textures};
use super::indexing::{check_counts, weld};
use super::surface::{self, Surface, plain_material};
use super::text::{self, Lines};
use super::threads::gather;
use super::warnings::Warnings;
use super::{Result, cause};
use crate::scene::{ColorSpace, Material, Sampling, SourceScene};
use columns::Faces;
use header::{Encoding, Header};
use table::{Body, Bytes, Table};

pub fn import(mut bytes: Vec<u8>, folder: &Folder, warnings: &mut Warnings) -> Result<SourceScene> {
    if encoding_rs::Encoding::for_bom(&bytes).is_some_and(|(it, _)| it != encoding_rs::UTF_8) {
        bytes = text::decode(&bytes).into_owned().into_bytes();
    }
    let (header, body) = Header::parse(&bytes)?;
    let fetch = |name: &&String| folder.read(name).map(Cow::Owned);
    let images = images::decode(header.textures.iter().collect(), fetch, warnings)?;
    let (vertices, faces) = read_body(&header, body, !images.is_empty(), warnings)?;
    drop(bytes);

    let mut changes = vec![(0, 0)];
    for (triangle, &texture) in faces.textures.iter().enumerate() {
        if changes.last().is_none_or(|&(_, last)| last != texture) {
            changes.push((triangle, texture));
        }
    }
    let surface = with_faces(vertices, faces)?;
    let (mut scene, mut textures) = (SourceScene::default(), Textures::default());
    let parts = surface::parts(&changes, surface.triangles.len(), |texture: u32| {
        let image = header.textures.get(texture as usize).and_then(|name| images.get(name));
        let base_color_texture = image
            .filter(|_| !surface.uvs.is_empty())
            .map(|image| textures.add(&mut scene, image, ColorSpace::Srgb, Sampling::default()));
        if image.is_some() && base_color_texture.is_none() {
            warnings.add("it has no texture coordinates, so its texture is left out");
        }
        let plain = plain_material(base_color_texture.is_some() || !surface.colors.is_empty());
        Ok(scene.add_material(Material { base_color_texture, ..plain })?)
    })?;
    surface.add_to(&mut scene, &parts, &[])?;
    Ok(scene)
}

fn read_body(
    header: &Header,
    bytes: &[u8],
    is_textured: bool,
    warnings: &mut Warnings,
) -> Result<(Surface, Faces)> {
    let text;
    let mut body = match header.encoding.ok_or_else(|| cause!("its header has no `format`"))? {
        Encoding::Binary { big_endian } => Body::Binary(Bytes { rest: bytes, big_endian }),
        Encoding::Text => {
            text = text::decode(bytes);
            Body::Text(Lines(&text))
        }
    };
    let tables = header.elements.iter().map(|element| Table::find(element, &mut body));
    let tables: Vec<_> = tables.collect::<Result<_>>()?;
    if !body.is_spent() {
        warnings.add("what follows the rows that its header counts is left out");
    }

    let (mut vertices, mut faces) = (None, None);
    for table in &tables {
        match (table.element.name.as_str(), table.element.count) {
            ("vertex", _) if vertices.is_none() => vertices = Some(table),
            (_, 0) => {}
            ("face" | "tristrips", _) if faces.is_none() => faces = Some(table),
            ("edge", count) => warnings.leave_out(0, count as u64),
            (name, _) => warnings.add(format!("the element {:?} is left out", text::excerpt(name))),
        }
    }
    let vertices = vertices.ok_or_else(|| cause!("it has no element `vertex`"))?;
    check_counts(vertices.element.count, faces.map_or(0, |faces| faces.element.count))?;
    let vertices = columns::vertices(vertices, is_textured)?;
    let Some(faces) = faces else {
        warnings.leave_out(vertices.positions.len() as u64, 0);
        return Ok(Default::default());
    };
    let faces = columns::faces(faces, &vertices, is_textured, warnings)?;
    Ok((vertices, faces))
}

/// Splits each vertex where the faces around it differ in colour or in texture coordinates.
fn with_faces(vertices: Surface, Faces { triangles, uvs, colors, .. }: Faces) -> Result<Surface> {
    if uvs.is_empty() && colors.is_empty() {
        return Ok(Surface { triangles, ..vertices });
    }
    check_counts(0, triangles.len())?;
    let (old, uvs) = (triangles.as_flattened(), uvs.as_flattened());
    let mut new = vec![[0; 3]; triangles.len()];
    let firsts = weld(new.as_flattened_mut(), |corner| {
        let uv = uvs.get(corner).map(|uv| uv.to_array().map(f32::to_bits));
        (old[corner], uv, colors.get(corner / 3).map(|color| color.to_array().map(f32::to_bits)))
    });
    let mut surface = vertices.select(&gather(&firsts, |corner| old[corner]), new);
    if !uvs.is_empty() {
        surface.uvs = gather(&firsts, |corner| uvs[corner]);
    }
    if !colors.is_empty() {
        surface.colors = gather(&firsts, |corner| colors[corner / 3]);
    }
    Ok(surface)
}
