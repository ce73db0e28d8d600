//! Turns primitives into meshes.

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::draco::Decoded;
use super::schema::item;
use super::shape::{Attribute, Shape, Topology};
use super::skin::Skin;
use crate::import::indexing::{check_counts, compact};
use crate::import::threads::{LEAST_A_TASK, gather};
use crate::import::{Result, polygon, require};
use crate::mesh::SourceMesh;

/// About how many bytes its triangles take, or 0 if they are Draco's, which has its own limit.
pub fn triangle_bytes(buffers: &Buffers, shape: &Shape) -> Result<u64> {
    let corners = match shape.indices {
        _ if shape.draco_view.is_some() => 0,
        Some(indices) => Accessor::<1>::with_at_least(buffers, indices, 0)?.count,
        None => Accessor::<3>::with_at_least(buffers, shape.positions.accessor, 0)?.count,
    };
    Ok((corners as u64).saturating_mul(if shape.topology == Topology::List { 4 } else { 12 }))
}

pub fn read(buffers: &Buffers, shape: &Shape, skin: Option<&Skin>) -> Result<SourceMesh> {
    let draco = shape.draco_view.map(|view| Decoded::new(buffers.view(view)?)).transpose()?;
    let (count, mut triangles) = match &draco {
        Some(draco) => (draco.vertex_count(), draco.triangles()),
        None => {
            let count = Accessor::<3>::new(buffers, shape.positions.accessor)?.count;
            (count, triangles(buffers, shape, count)?)
        }
    };
    let corners = triangles.as_flattened_mut();
    let last = corners.iter().max().map_or(0, |&last| last as usize + 1);
    require!(last <= count, "index {} is out of range for {count} vertices", last - 1);
    // Many primitives may each use a little of one large accessor.
    let used = if count > corners.len() { compact(corners) } else { (0..count as u32).collect() };
    let vertices = Vertices { buffers, draco, count, used };

    let mut positions = vertices.read(&shape.positions, Vec3::from)?;
    let normals = shape.normals.as_ref().map(|normals| vertices.read(normals, Vec3::from));
    let mut normals = normals.transpose()?;
    if let Some(skin) = skin {
        let influence = |[joints, weights]: &[Attribute; 2]| {
            Ok([vertices.read(joints, Vec4::from)?, vertices.read(weights, Vec4::from)?])
        };
        let influences: Vec<_> = shape.influences.iter().map(influence).collect::<Result<_>>()?;
        skin.pose(&influences, &mut positions, normals.as_deref_mut())?;
    }
    let mut mesh = SourceMesh::new(positions, triangles)?;
    if let Some(normals) = normals {
        mesh = mesh.with_normals(normals)?;
    }
    if let Some(uvs) = &shape.uvs[0] {
        mesh = mesh.with_uvs(vertices.read(uvs, Vec2::from)?)?;
    }
    if let Some(uvs) = &shape.uvs[1] {
        mesh = mesh.with_second_uvs(vertices.read(uvs, Vec2::from)?)?;
    }
    if let Some(colors) = &shape.colors {
        let kind = &item(&buffers.document.accessors, colors.accessor, "accessor")?.shape;
        mesh = mesh.with_colors(match kind.as_str() {
            "VEC3" => vertices.read(colors, |rgb| Vec3::from(rgb).extend(1.0))?,
            _ => vertices.read(colors, Vec4::from)?,
        })?;
    }
    Ok(mesh)
}

fn triangles(buffers: &Buffers, shape: &Shape, vertex_count: usize) -> Result<Vec<[u32; 3]>> {
    let indices = shape.indices.map(|index| Accessor::<1>::new(buffers, index)?.into_indices());
    let indices = indices.transpose()?;
    let corners = indices.as_ref().map_or(vertex_count, |indices| indices.count);
    let count =
        if shape.topology == Topology::List { corners / 3 } else { corners.saturating_sub(2) };
    check_counts(vertex_count, count)?;
    let vertex = |corner| indices.as_ref().map_or(corner as u32, |list| list.get(corner)[0] as u32);
    let triangle = |i: usize| match shape.topology {
        Topology::List => [3 * i, 3 * i + 1, 3 * i + 2].map(vertex),
        Topology::Strip => polygon::in_strip(i).map(vertex),
        Topology::Fan => [i + 1, i + 2, 0].map(vertex),
    };
    Ok((0..count).into_par_iter().with_min_len(LEAST_A_TASK).map(triangle).collect())
}

/// The vertices of one primitive.
struct Vertices<'a, 'file> {
    buffers: &'a Buffers<'file>,
    draco: Option<Decoded>,
    count: usize,
    /// Those that the mesh keeps.
    used: Vec<u32>,
}

impl Vertices<'_, '_> {
    /// The attribute's value at each used vertex, with its morph targets applied.
    fn read<const N: usize, T: Send>(
        &self,
        attribute: &Attribute,
        convert: impl Fn([f32; N]) -> T + Sync,
    ) -> Result<Vec<T>> {
        let accessor = |index| Accessor::<N>::with_at_least(self.buffers, index, self.count);
        let decoded = self.draco.as_ref().zip(attribute.draco_id);
        let decoded = decoded.map(|(draco, id)| draco.attribute(id, N)).transpose()?;
        let values = match &decoded {
            None => accessor(attribute.accessor)?,
            Some((bytes, component)) => {
                let declared =
                    item(&self.buffers.document.accessors, attribute.accessor, "accessor")?;
                Accessor::packed(bytes, *component, declared.normalized)
            }
        };
        let morph = |&(index, weight): &_| Ok((accessor(index)?, f64::from_bits(weight)));
        let morphs: Vec<_> = attribute.morphs.iter().map(morph).collect::<Result<_>>()?;
        let value = |vertex| {
            let mut value = values.get(vertex);
            for (target, weight) in &morphs {
                let offset = target.get(vertex);
                value = std::array::from_fn(|axis| value[axis] + weight * offset[axis]);
            }
            convert(value.map(|part| part as f32))
        };
        Ok(gather(&self.used, value))
    }
}
