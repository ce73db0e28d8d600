//! The first pass over an OBJ file: its positions, texture coordinates and normals.

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::statements::{self, words};
use crate::import::indexing::{NONE, check_counts};
use crate::import::surface::{Surface, from_the_top, linear_color};
use crate::import::threads::{LEAST_A_TASK, gather, join, try_map};
use crate::import::{Result, require, text};

/// Of positions, texture coordinates and normals, in the order of a face's indices.
pub type Counts = [usize; 3];

#[derive(Default)]
pub struct Vertices {
    pub positions: Vec<Vec3>,
    /// One for each position, or none. As the file gives them, and NaN where it does not.
    colors: Vec<Vec3>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
}

impl Vertices {
    /// Also returns how many come before each piece.
    pub fn read(text: &str, pieces: &[&str]) -> Result<(Self, Vec<Counts>)> {
        let mut pieces = try_map(pieces, |piece| {
            let mut vertices = Self::default();
            statements::for_each(text, piece, |keyword, rest| vertices.add(keyword, rest))?;
            Ok(vertices)
        })?;
        let (mut total, mut starts) = ([0; 3], Vec::new());
        let is_painted = pieces.iter().any(|piece| !piece.colors.is_empty());
        for piece in &mut pieces {
            starts.push(total);
            total = [0, 1, 2].map(|kind| total[kind] + piece.counts()[kind]);
            if is_painted {
                piece.colors.resize(piece.positions.len(), Vec3::NAN);
            }
        }
        total.into_iter().try_for_each(|count| check_counts(count, 0))?;
        let all = Self {
            positions: join(&mut pieces, |piece| &mut piece.positions),
            colors: join(&mut pieces, |piece| &mut piece.colors),
            uvs: join(&mut pieces, |piece| &mut piece.uvs),
            normals: join(&mut pieces, |piece| &mut piece.normals),
        };
        Ok((all, starts))
    }

    pub fn counts(&self) -> Counts {
        [self.positions.len(), self.uvs.len(), self.normals.len()]
    }

    fn add(&mut self, keyword: &str, rest: &str) -> Result<()> {
        let mut words = words(rest);
        match keyword {
            "v" => {
                self.positions.push(text::vector(&mut words)?);
                // One more number is a weight, which only curves use.
                if let (Some(red), Some(green), Some(blue)) =
                    (words.next(), words.next(), words.next())
                {
                    self.colors.resize(self.positions.len() - 1, Vec3::NAN);
                    self.colors.push(text::vector(&mut [red, green, blue].into_iter())?);
                }
            }
            "vt" => {
                require!(!rest.is_empty(), "it has no numbers");
                let mut next = || words.next().map_or(Ok(0.0), text::number);
                self.uvs.push(from_the_top(Vec2::new(next()?, next()?)));
            }
            // Exporters print the normal of a triangle without area in many ways, such as `-1.#IND`.
            "vn" => self.normals.push(text::vector(&mut words).unwrap_or_default()),
            _ => {}
        }
        Ok(())
    }

    /// For triangles that index the positions alone.
    pub fn into_surface(self, triangles: Vec<[u32; 3]>) -> Surface {
        // No colour that runs to 1 is rounded up this far.
        let white =
            if self.colors.iter().any(|color| color.max_element() >= 2.0) { 255.0 } else { 1.0 };
        let color =
            |&color: &Vec3| if color.is_nan() { Vec4::ONE } else { linear_color(color / white) };
        let colors = self.colors.par_iter().with_min_len(LEAST_A_TASK).map(color).collect();
        Surface { positions: self.positions, colors, triangles, ..Surface::default() }
    }

    /// For triangles that index `corners`, each a position, texture coordinates and a normal.
    pub fn into_surface_of(mut self, corners: &[[u32; 3]], triangles: Vec<[u32; 3]>) -> Surface {
        fn pick<T: Copy + Default + Send + Sync>(values: Vec<T>, indices: &[u32]) -> Vec<T> {
            let value = |index| if index == NONE as usize { T::default() } else { values[index] };
            if values.is_empty() { values } else { gather(indices, value) }
        }
        let indices = |kind: usize| Vec::from_iter(corners.iter().map(|corner| corner[kind]));
        let uvs = pick(std::mem::take(&mut self.uvs), &indices(1));
        let normals = pick(std::mem::take(&mut self.normals), &indices(2));
        Surface { uvs, normals, ..self.into_surface(Vec::new()).select(&indices(0), triangles) }
    }
}
