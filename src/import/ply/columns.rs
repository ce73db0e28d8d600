//! What the columns of a PLY file's vertices and faces mean.

use glam::{Vec2, Vec3, Vec4};

use super::header::{Element, Scalar};
use super::table::{Row, Table};
use crate::import::surface::{Surface, from_the_top, linear_color};
use crate::import::threads::join;
use crate::import::warnings::Warnings;
use crate::import::{Result, cause, polygon, require};

/// The columns of single values that together make one attribute, if all are there.
fn columns<const N: usize>(element: &Element, names: [&[&str]; N]) -> Option<[usize; N]> {
    let found = names.map(|names| element.scalar(names));
    found.iter().all(Option::is_some).then(|| found.map(Option::unwrap_or_default))
}

/// Alpha is not read: exporters write 0 as often as 255 for an opaque surface.
fn color_reader(element: &Element) -> Option<impl Fn(&Row) -> Vec4 + use<>> {
    let names: [&[_]; 3] = [
        &["red", "r", "diffuse_red"],
        &["green", "g", "diffuse_green"],
        &["blue", "b", "diffuse_blue"],
    ];
    let columns = columns(element, names)?;
    let white = match element.properties[columns[0]].value {
        Scalar::F32 | Scalar::F64 => 1.0,
        Scalar::U16 => 65535.0,
        _ => 255.0,
    };
    Some(move |row: &Row| linear_color(Vec3::from(columns.map(|it| row.scalar(it))) / white))
}

/// A textured surface gets coordinates; another gets colours.
pub fn vertices(table: &Table, is_textured: bool) -> Result<Surface> {
    let element = table.element;
    let position = columns(element, [&["x"], &["y"], &["z"]]);
    let position = position.ok_or_else(|| cause!("its vertices lack x, y or z"))?;
    let normal = columns(element, [&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]]);
    let uv = [["s", "u", "texture_u", "texture_s"], ["t", "v", "texture_v", "texture_t"]];
    let uv = columns(element, [&uv[0], &uv[1]]).filter(|_| is_textured);
    let color = color_reader(element).filter(|_| !is_textured);
    let mut blocks = table.read(|block: &mut Surface, row| {
        let scalar = |column| row.scalar(column);
        block.positions.push(position.map(scalar).into());
        block.normals.extend(normal.map(|normal| Vec3::from(normal.map(scalar))));
        block.uvs.extend(uv.map(|uv| from_the_top(uv.map(scalar).into())));
        block.colors.extend(color.as_ref().map(|color| color(row)));
        Ok(())
    })?;
    Ok(Surface {
        positions: join(&mut blocks, |block| &mut block.positions),
        normals: join(&mut blocks, |block| &mut block.normals),
        uvs: join(&mut blocks, |block| &mut block.uvs),
        colors: join(&mut blocks, |block| &mut block.colors),
        triangles: Vec::new(),
    })
}

/// Each list is empty, or has an item for each triangle.
#[derive(Default)]
pub struct Faces {
    pub triangles: Vec<[u32; 3]>,
    pub uvs: Vec<[Vec2; 3]>,
    pub colors: Vec<Vec4>,
    pub textures: Vec<u32>,
    /// Faces of one corner and of two.
    too_short: [u64; 2],
}

/// Reads polygons, or strips that -1 restarts. The vertices' colours go before the faces'.
pub fn faces(
    table: &Table,
    vertices: &Surface,
    is_textured: bool,
    warnings: &mut Warnings,
) -> Result<Faces> {
    let (element, positions) = (table.element, &vertices.positions);
    let indices = element.list(&["vertex_indices", "vertex_index"]);
    let indices = indices.ok_or_else(|| cause!("its faces have no list `vertex_indices`"))?;
    let uvs = element.list(&["texcoord"]).filter(|_| is_textured);
    let texture = element.scalar(&["texnumber"]).filter(|_| is_textured);
    let color = color_reader(element).filter(|_| !is_textured && vertices.colors.is_empty());
    let is_strip = element.name == "tristrips";

    let mut blocks = table.read(|block: &mut Faces, row| {
        let (corners, count) = (row.list(indices), positions.len());
        for &index in corners {
            require!(
                f64::from(index as u32) == index && (index as usize) < count
                    || is_strip && index == -1.0,
                "index {index} is out of range for {count} vertices"
            );
        }
        let emit = |triangle: [usize; 3]| {
            block.triangles.push(triangle.map(|nth| corners[nth] as u32));
            if let Some(uvs) = uvs.map(|column| row.list(column).as_chunks().0) {
                let uv = |nth| {
                    uvs.get(nth)
                        .map_or(Vec2::ZERO, |&[u, v]: &[f64; 2]| Vec2::new(u as f32, v as f32))
                };
                block.uvs.push(triangle.map(uv).map(from_the_top));
            }
            block.colors.extend(color.as_ref().map(|color| color(row)));
            block.textures.extend(texture.map(|column| row.scalar(column) as i32 as u32));
        };
        match corners.len() {
            _ if is_strip => strips(corners, emit),
            short @ (1 | 2) => block.too_short[short - 1] += 1,
            length => polygon::triangulate(length, |nth| positions[corners[nth] as usize], emit)?,
        }
        Ok(())
    })?;
    blocks.iter().for_each(|block| warnings.leave_out(block.too_short[0], block.too_short[1]));
    Ok(Faces {
        triangles: join(&mut blocks, |block| &mut block.triangles),
        uvs: join(&mut blocks, |block| &mut block.uvs),
        colors: join(&mut blocks, |block| &mut block.colors),
        textures: join(&mut blocks, |block| &mut block.textures),
        ..Faces::default()
    })
}

fn strips(corners: &[f64], mut emit: impl FnMut([usize; 3])) {
    let mut start = 0;
    for strip in corners.split(|&index| index == -1.0) {
        for nth in 0..strip.len().saturating_sub(2) {
            emit(polygon::in_strip(nth).map(|corner| start + corner));
        }
        start += strip.len() + 1;
    }
}
