//! What OBJ, PLY and STL files come down to, and how that becomes a scene's meshes.

use std::hash::Hash;
use std::ops::Range;

use glam::{DAffine3, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::indexing::{check_counts, compact};
use super::threads::{LEAST_A_TASK, gather, try_map};
use super::{Result, normals};
use crate::mesh::SourceMesh;
use crate::scene::{Instance, Material, MaterialId, SourceScene};

/// Triangles whose indices are in range. Each attribute is empty, or as long as `positions`.
#[derive(Default)]
pub struct Surface {
    pub positions: Vec<Vec3>,
    /// Zero where the file gives none.
    pub normals: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<Vec4>,
    pub triangles: Vec<[u32; 3]>,
}

/// The triangles that become one mesh.
pub struct Part {
    pub material: MaterialId,
    pub runs: Vec<Range<usize>>,
}

/// These formats have no flag for it, and their models are often open or wound both ways, so
/// both sides are drawn.
pub fn plain_material(is_painted: bool) -> Material {
    let plain = Material { double_sided: true, ..Material::default() };
    if is_painted { Material { base_color: Vec4::ONE, ..plain } } else { plain }
}

/// These formats give colours as a screen shows them, in sRGB.
pub fn linear_color(srgb: Vec3) -> Vec4 {
    let decode = |c: f32| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    srgb.map(decode).extend(1.0)
}

/// These formats count V from a texture's bottom.
pub fn from_the_top(uv: Vec2) -> Vec2 {
    Vec2::new(uv.x, 1.0 - uv.y)
}

impl Surface {
    /// The vertices at `used`, under new triangles.
    pub fn select(&self, used: &[u32], triangles: Vec<[u32; 3]>) -> Self {
        fn pick<T: Copy + Send + Sync>(values: &[T], used: &[u32]) -> Vec<T> {
            if values.is_empty() { Vec::new() } else { gather(used, |vertex| values[vertex]) }
        }
        Self {
            positions: pick(&self.positions, used),
            normals: pick(&self.normals, used),
            uvs: pick(&self.uvs, used),
            colors: pick(&self.colors, used),
            triangles,
        }
    }

    /// Returns the copy's index.
    pub fn copy_vertex(&mut self, vertex: u32, normal: Vec3) -> u32 {
        self.positions.push(self.positions[vertex as usize]);
        self.normals.push(normal);
        self.uvs.extend(self.uvs.get(vertex as usize).copied());
        self.colors.extend(self.colors.get(vertex as usize).copied());
        self.positions.len() as u32 - 1
    }

    /// Adds a mesh and an instance for each part. The parts hold every triangle once.
    /// `smoothing_groups` are as [`normals::complete`] takes them.
    pub fn add_to(
        mut self,
        scene: &mut SourceScene,
        parts: &[Part],
        smoothing_groups: &[u32],
    ) -> Result<()> {
        check_counts(self.positions.len(), self.triangles.len())?;
        if self.triangles.is_empty() {
            return Ok(());
        }
        self.wind_with_normals();
        let missing = rayon::iter::repeat_n(Vec3::ZERO, self.positions.len() - self.normals.len());
        self.normals.par_extend(missing.with_min_len(LEAST_A_TASK));
        if self.normals.contains(&Vec3::ZERO) {
            normals::complete(&mut self, smoothing_groups);
        }
        let material = |part: &Part| &scene.materials()[part.material.index()];
        let meshes = match parts {
            [whole] => vec![self.into_mesh(material(whole))?],
            _ => try_map(parts, |part| self.part(part).into_mesh(material(part)))?,
        };
        for (mesh, &Part { material, .. }) in meshes.into_iter().zip(parts) {
            let mesh = scene.add_mesh(mesh);
            scene.add_instance(Instance { mesh, material, world_from_mesh: DAffine3::IDENTITY })?;
        }
        Ok(())
    }

    /// A back face is lit with its normals reversed, so one that they all face away from is turned.
    fn wind_with_normals(&mut self) {
        let Self { positions, normals, triangles, .. } = self;
        if normals.is_empty() {
            return;
        }
        normals.iter_mut().filter(|normal| !normal.is_finite()).for_each(|bad| *bad = Vec3::ZERO);
        triangles.par_iter_mut().with_min_len(LEAST_A_TASK).for_each(|triangle| {
            let front = area_vector(positions, *triangle);
            if triangle.iter().all(|&vertex| normals[vertex as usize].dot(front) < 0.0) {
                triangle.swap(1, 2);
            }
        });
    }

    fn part(&self, part: &Part) -> Self {
        let runs: Vec<_> = part.runs.iter().map(|run| &self.triangles[run.clone()]).collect();
        let mut triangles = runs.concat();
        self.select(&compact(triangles.as_flattened_mut()), triangles)
    }

    /// Whether only rounding tells the normals from their triangles' own. Such a mesh simplifies
    /// better without them.
    fn is_flat(&self) -> bool {
        const ROUNDING: f32 = 1e-3;
        self.triangles.iter().all(|&triangle| {
            let Some(front) = area_vector(&self.positions, triangle).try_normalize() else {
                return true;
            };
            triangle
                .iter()
                .all(|&vertex| self.normals[vertex as usize].abs_diff_eq(front, ROUNDING))
        })
    }

    fn into_mesh(self, material: &Material) -> Result<SourceMesh> {
        let is_flat = self.is_flat();
        let mut mesh = SourceMesh::new(self.positions, self.triangles)?;
        if !is_flat {
            mesh = mesh.with_normals(self.normals)?;
        }
        // Coordinates that nothing reads would only keep the mesh from simplifying at its seams.
        if !self.uvs.is_empty() && material.textures().next().is_some() {
            mesh = mesh.with_uvs(self.uvs)?;
        }
        if !self.colors.is_empty() {
            mesh = mesh.with_colors(self.colors)?;
        }
        Ok(mesh)
    }
}

fn area_vector(positions: &[Vec3], triangle: [u32; 3]) -> Vec3 {
    let [a, b, c] = triangle.map(|vertex| positions[vertex as usize]);
    (b - a).cross(c - a)
}

/// The runs of triangles before `end` that have one key. `changes` has, in order, each triangle
/// from which another key holds; the first is 0.
pub fn runs<Key: Copy>(
    changes: &[(usize, Key)],
    end: usize,
) -> impl Iterator<Item = (Range<usize>, Key)> {
    let ends = changes.iter().skip(1).map(|&(start, _)| start).chain([end]);
    let runs = changes.iter().zip(ends).map(|(&(start, key), end)| (start..end, key));
    runs.filter(|(run, _)| !run.is_empty())
}

/// Sorts the [`runs`] into one part for each key.
pub fn parts<Key: Copy + Eq + Hash>(
    changes: &[(usize, Key)],
    end: usize,
    mut material: impl FnMut(Key) -> Result<MaterialId>,
) -> Result<Vec<Part>> {
    let (mut parts, mut numbers) = (Vec::new(), foldhash::HashMap::default());
    for (run, key) in runs(changes, end) {
        let number = *numbers.entry(key).or_insert(parts.len());
        if number == parts.len() {
            parts.push(Part { material: material(key)?, runs: Vec::new() });
        }
        parts[number].runs.push(run);
    }
    Ok(parts)
}
