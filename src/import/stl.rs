//! STL, text and binary.

use glam::Vec3;

use super::indexing::{check_counts, weld};
use super::surface::{self, Surface, plain_material};
use super::text::{self, Lines};
use super::threads::{gather, join, try_map};
use super::warnings::Warnings;
use super::{Result, cause, polygon, require};
use crate::mesh::position_key;
use crate::scene::SourceScene;

/// Eighty bytes of anything, and the number of facets.
const HEADER_BYTES: usize = 84;
/// A normal, three corners, and two spare bytes.
const FACET_BYTES: usize = 50;

pub fn import(bytes: Vec<u8>, warnings: &mut Warnings) -> Result<SourceScene> {
    // Facets' own normals are often zero or wrong, and never smooth, so they are not read.
    let surface = if is_text(&bytes) {
        let corners = text_corners(&text::decode(&bytes))?;
        drop(bytes);
        welded(corners.len() / 3, |corner| corners[corner])?
    } else {
        let facets = binary_facets(&bytes, warnings)?;
        let surface = welded(facets.len(), |corner| {
            let numbers = facets[corner / 3].as_chunks().0;
            Vec3::from([3, 4, 5].map(|nth| f32::from_le_bytes(numbers[nth + 3 * (corner % 3)])))
        });
        drop(bytes);
        surface?
    };
    let mut scene = SourceScene::default();
    let material = |()| Ok(scene.add_material(plain_material(false))?);
    let parts = surface::parts(&[(0, ())], surface.triangles.len(), material)?;
    surface.add_to(&mut scene, &parts, &[])?;
    Ok(scene)
}

/// Whether the file is exactly as long as a binary one with its header would be.
pub fn is_binary(bytes: &[u8]) -> bool {
    declared_facets(bytes).is_some_and(|count| bytes.len() == HEADER_BYTES + count * FACET_BYTES)
}

/// Many binary files begin with `solid` too, but their count or their first facets hold a zero.
pub fn is_text(bytes: &[u8]) -> bool {
    let opening = text::opening(bytes).to_ascii_lowercase();
    opening.trim_start().starts_with("solid") && !opening.contains('\0') && !is_binary(bytes)
}

fn declared_facets(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(..HEADER_BYTES)?.last_chunk()?) as usize)
}

fn binary_facets<'a>(bytes: &'a [u8], warnings: &mut Warnings) -> Result<&'a [[u8; FACET_BYTES]]> {
    let count = declared_facets(bytes).ok_or_else(|| {
        cause!("it is truncated or not STL: it lacks both `solid` and a whole binary header")
    })?;
    let (facets, odd_bytes) = bytes[HEADER_BYTES..].as_chunks();
    // Exporters that cannot seek back leave the count at zero.
    let count = if count == 0 && odd_bytes.is_empty() { facets.len() } else { count };
    require!(
        count <= facets.len(),
        "it is truncated or not STL: its header counts {count} triangles, and it holds {}",
        facets.len()
    );
    if count < facets.len() {
        let rest = bytes.len() - HEADER_BYTES - count * FACET_BYTES;
        warnings.add(format!("{rest} bytes after the header's {count} triangles are left out"));
    }
    Ok(&facets[..count])
}

/// Three for each triangle, of all the file's solids.
fn text_corners(text: &str) -> Result<Vec<Vec3>> {
    let last_line = text.trim_ascii_end().rsplit(['\n', '\r']).next().unwrap_or_default();
    require!(
        last_line.trim_ascii_start().to_ascii_lowercase().starts_with("end")
            && last_line.to_ascii_lowercase().contains("solid"),
        "it is truncated: its last line is not `endsolid`"
    );
    let read_piece = |piece| {
        let (mut corners, mut outline) = (Vec::new(), Vec::new());
        for line in Lines(piece) {
            read_line(line, &mut outline, &mut corners)
                .map_err(|cause| text::at_line(text, line, cause))?;
        }
        Ok(corners)
    };
    let pieces = text::pieces(text, |line| line.eq_ignore_ascii_case("endfacet"));
    Ok(join(&mut try_map(pieces, read_piece)?, |corners| corners))
}

fn read_line(mut line: &str, outline: &mut Vec<Vec3>, corners: &mut Vec<Vec3>) -> Result<()> {
    while !line.is_empty() {
        let (keyword, rest) = text::keyword(line);
        line = rest;
        match &*keyword {
            "vertex" => {
                let mut words = std::iter::from_fn(|| text::take_word(&mut line));
                outline.push(text::vector(&mut words)?);
            }
            "normal" => std::iter::from_fn(|| text::take_word(&mut line)).take(3).for_each(drop),
            "endloop" => {
                require!(outline.len() >= 3, "a facet has only {} vertices", outline.len());
                let emit = |triangle: [usize; 3]| corners.extend(triangle.map(|nth| outline[nth]));
                polygon::triangulate(outline.len(), |nth| outline[nth], emit)?;
                outline.clear();
            }
            _ if !outline.is_empty() => return Err(cause!("`vertex` or `endloop` is missing")),
            "facet" | "outer" | "loop" | "endfacet" | "end" => {}
            // The rest is a name.
            name if name.starts_with("solid") || name.starts_with("endsolid") => break,
            other => return Err(cause!("{:?} is not a word of STL", text::excerpt(other))),
        }
    }
    Ok(())
}

fn welded(count: usize, position: impl Fn(usize) -> Vec3 + Sync) -> Result<Surface> {
    check_counts(0, count)?;
    let mut triangles = vec![[0; 3]; count];
    let firsts = weld(triangles.as_flattened_mut(), |corner| position_key(position(corner)));
    Ok(Surface { positions: gather(&firsts, position), triangles, ..Surface::default() })
}
