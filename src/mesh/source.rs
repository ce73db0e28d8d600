//! A triangle mesh as its author made it, checked once so that later code can trust it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::parallel::{self, LEAST_ITEMS_A_TASK};
use crate::error::{Error, Result, ensure};
use crate::math::Aabb;

/// Indexed triangles with counter-clockwise front faces. Without normals they are shaded flat.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SourceMesh {
    positions: Vec<Vec3>,
    normals: Option<Vec<Vec3>>,
    uvs: Option<Vec<Vec2>>,
    second_uvs: Option<Vec<Vec2>>,
    colors: Option<Vec<Vec4>>,
    triangles: Vec<[u32; 3]>,
}

impl SourceMesh {
    /// The most triangles, and the most vertices, in one mesh.
    pub const MAX_ELEMENTS: usize = 1 << 28;
    /// The largest coordinate, chosen so that squared areas stay finite.
    pub const MAX_COORDINATE: f32 = 1e9;

    /// Takes the vertices' positions, and three indices into them for each triangle.
    ///
    /// # Errors
    /// An index is out of range, a position that a triangle uses is not finite or is beyond
    /// [`Self::MAX_COORDINATE`], or a count is above [`Self::MAX_ELEMENTS`].
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Result<Self> {
        let limit = Self::MAX_ELEMENTS as u64;
        Error::check_limit("vertices in a mesh", positions.len() as u64, limit)?;
        Error::check_limit("triangles in a mesh", triangles.len() as u64, limit)?;
        let check = |&index: &u32| {
            let count = positions.len();
            ensure!((index as usize) < count, "index {index} is out of range for {count} vertices");
            let position = positions[index as usize];
            ensure!(
                position.abs().cmple(Vec3::splat(Self::MAX_COORDINATE)).all(),
                "vertex {index} is at {position}; coordinates must be finite and within ±{:e}",
                Self::MAX_COORDINATE
            );
            Ok(())
        };
        let tasks = triangles.as_flattened().par_chunks(16 * LEAST_ITEMS_A_TASK);
        let fault = tasks.find_map_first(|corners| corners.iter().try_for_each(check).err());
        fault.map_or(Ok(()), Err)?;
        Ok(Self { positions, triangles, ..Self::default() })
    }

    /// Adds a normal for each vertex. One with no direction gives way to its triangle's own.
    ///
    /// # Errors
    /// The count differs from the positions'.
    pub fn with_normals(mut self, normals: Vec<Vec3>) -> Result<Self> {
        self.check_count("normals", normals.len())?;
        self.normals = Some(normals);
        Ok(self)
    }

    /// Adds texture coordinates for each vertex, with (0, 0) at a texture's top left.
    /// Those that are not finite become 0.
    ///
    /// # Errors
    /// The count differs from the positions'.
    pub fn with_uvs(mut self, uvs: Vec<Vec2>) -> Result<Self> {
        self.uvs = Some(self.checked_uvs(uvs)?);
        Ok(self)
    }

    /// Adds a second set of texture coordinates, as [`Self::with_uvs`] does the first.
    ///
    /// # Errors
    /// The count differs from the positions'.
    pub fn with_second_uvs(mut self, uvs: Vec<Vec2>) -> Result<Self> {
        self.second_uvs = Some(self.checked_uvs(uvs)?);
        Ok(self)
    }

    /// Adds a linear colour and alpha for each vertex, which multiply the material's base colour.
    /// They are clamped between 0 and 1.
    ///
    /// # Errors
    /// The count differs from the positions'.
    pub fn with_colors(mut self, mut colors: Vec<Vec4>) -> Result<Self> {
        self.check_count("colours", colors.len())?;
        let clamp = |value: f32| if value.is_nan() { 1.0 } else { value.clamp(0.0, 1.0) };
        colors.iter_mut().for_each(|color| *color = color.map(clamp));
        self.colors = Some(colors);
        Ok(self)
    }

    fn checked_uvs(&self, mut uvs: Vec<Vec2>) -> Result<Vec<Vec2>> {
        self.check_count("texture coordinates", uvs.len())?;
        uvs.iter_mut().filter(|uv| !uv.is_finite()).for_each(|uv| *uv = Vec2::ZERO);
        Ok(uvs)
    }

    fn check_count(&self, what: &str, count: usize) -> Result<()> {
        let vertices = self.positions.len();
        ensure!(count == vertices, "there are {count} {what} for {vertices} positions");
        Ok(())
    }

    /// The position of each vertex.
    pub fn positions(&self) -> &[Vec3] {
        &self.positions
    }

    /// The normal of each vertex, if there are any.
    pub fn normals(&self) -> Option<&[Vec3]> {
        self.normals.as_deref()
    }

    /// The texture coordinates of each vertex, if there are any.
    pub fn uvs(&self) -> Option<&[Vec2]> {
        self.uvs.as_deref()
    }

    /// The second texture coordinates of each vertex, if there are any.
    pub fn second_uvs(&self) -> Option<&[Vec2]> {
        self.second_uvs.as_deref()
    }

    /// The colour of each vertex, if there are any.
    pub fn colors(&self) -> Option<&[Vec4]> {
        self.colors.as_deref()
    }

    /// Each triangle's vertex indices.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// The position of each vertex that a triangle uses, once.
    pub fn used_positions(&self) -> Vec<Vec3> {
        let is_used = parallel::filled(self.positions.len(), AtomicBool::default);
        let corners = self.triangles.as_flattened().par_iter().with_min_len(LEAST_ITEMS_A_TASK);
        corners.for_each(|&index| is_used[index as usize].store(true, Relaxed));
        let used = self.positions.iter().zip(is_used).filter(|(_, is_used)| is_used.load(Relaxed));
        used.map(|(position, _)| *position).collect()
    }

    /// The box around the triangles.
    pub fn bounds(&self) -> Aabb {
        let around = |triangles: &[[u32; 3]]| {
            Aabb::around(
                triangles
                    .as_flattened()
                    .iter()
                    .map(|&index| self.positions[index as usize].as_dvec3()),
            )
        };
        self.triangles
            .par_chunks(LEAST_ITEMS_A_TASK)
            .map(around)
            .reduce(|| Aabb::EMPTY, Aabb::union)
    }
}
