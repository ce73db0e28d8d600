//! The second pass over an OBJ file: its faces, and what groups them.

use std::collections::BTreeSet;

use super::statements::{self, name, words};
use super::vertices::{Counts, Vertices};
use crate::import::indexing::{NONE, check_counts};
use crate::import::threads::{join, try_map};
use crate::import::warnings::Warnings;
use crate::import::{Result, cause, polygon, require, text};

/// A statement that holds for the faces after it.
pub enum Setting {
    Object,
    Material(String),
    /// Zero for none.
    SmoothingGroup(u32),
    Libraries(String),
}

/// Each comes with the number of triangles before it.
pub type Settings = Vec<(usize, Setting)>;

/// Each corner has the first `N` of the indices of its position, texture coordinates and normal.
pub fn read<const N: usize>(
    text: &str,
    pieces: Vec<(&str, Counts)>,
    vertices: &Vertices,
    warnings: &mut Warnings,
) -> Result<(Vec<[[u32; N]; 3]>, Settings)> {
    let mut pieces = try_map(pieces, |(piece, seen)| {
        let mut faces = Faces { seen, ..Faces::default() };
        statements::for_each(text, piece, |keyword, rest| faces.add(keyword, rest, vertices))?;
        Ok(faces)
    })?;
    let (mut settings, mut count) = (Vec::new(), 0);
    for piece in &mut pieces {
        settings.extend(piece.settings.drain(..).map(|(at, setting)| (count + at, setting)));
        count += piece.triangles.len();
        warnings.leave_out(piece.points, piece.lines);
        for keyword in &piece.unknown {
            warnings.add(format!("statements that begin with {keyword:?} are left out"));
        }
    }
    check_counts(0, count)?;
    if count == 0 && pieces.iter().all(|piece| piece.points + piece.lines == 0) {
        warnings.leave_out(vertices.positions.len() as u64, 0);
    }
    Ok((join(&mut pieces, |piece| &mut piece.triangles), settings))
}

#[derive(Default)]
struct Faces<const N: usize> {
    /// What a negative index counts back from.
    seen: Counts,
    triangles: Vec<[[u32; N]; 3]>,
    settings: Settings,
    points: u64,
    lines: u64,
    unknown: BTreeSet<String>,
    outline: Vec<[u32; N]>,
}

impl<const N: usize> Faces<N> {
    fn add(&mut self, keyword: &str, rest: &str, vertices: &Vertices) -> Result<()> {
        /// Enough to show what is wrong, if the file is not OBJ at all.
        const MOST_UNKNOWN: usize = 4;
        let mut set = |setting| self.settings.push((self.triangles.len(), setting));
        match keyword {
            "v" => self.seen[0] += 1,
            "vt" => self.seen[1] += 1,
            "vn" => self.seen[2] += 1,
            "f" | "fo" => self.add_face(rest, vertices)?,
            "p" => self.points += words(rest).count() as u64,
            "l" => self.lines += words(rest).skip(1).count() as u64,
            "o" => set(Setting::Object),
            "usemtl" => set(Setting::Material(name(rest).into())),
            "mtllib" => set(Setting::Libraries(name(rest).into())),
            "s" => set(Setting::SmoothingGroup(name(rest).parse().unwrap_or(0))),
            "g" | "mg" | "" => {}
            _ if self.unknown.len() < MOST_UNKNOWN => {
                self.unknown.insert(text::excerpt(keyword).into());
            }
            _ => {}
        }
        Ok(())
    }

    fn add_face(&mut self, rest: &str, vertices: &Vertices) -> Result<()> {
        self.outline.clear();
        for word in words(rest) {
            self.outline.push(corner(word, self.seen, vertices.counts())?);
        }
        // Old versions of Blender write a loose edge as a face.
        match self.outline.len() {
            0 | 1 => return Err(cause!("a face needs three corners")),
            2 => self.lines += 1,
            _ => {}
        }
        polygon::triangulate(
            self.outline.len(),
            |nth| vertices.positions[self.outline[nth][0] as usize],
            |triangle| self.triangles.push(triangle.map(|nth| self.outline[nth])),
        )
    }
}

/// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`.
fn corner<const N: usize>(word: &str, seen: Counts, counts: Counts) -> Result<[u32; N]> {
    let (mut corner, mut rest) = ([NONE; N], word);
    for (kind, what) in ["vertices", "texture coordinates", "normals"].into_iter().enumerate() {
        let (number, after) =
            rest.split_at(rest.bytes().position(|byte| byte == b'/').unwrap_or(rest.len()));
        rest = after.get(1..).unwrap_or_default();
        // Some exporters write 0 for what a corner lacks.
        if kind > 0 && matches!(number, "" | "0") {
            continue;
        }
        let (number, count) = (text::number::<i64>(number)?, counts[kind]);
        let index = if number < 0 { seen[kind] as i64 + number } else { number - 1 };
        require!(
            (0..count as i64).contains(&index),
            "index {number} is out of range for {count} {what}"
        );
        // A kind that the file has none of never gets this far.
        corner[kind] = index as u32;
    }
    Ok(corner)
}
