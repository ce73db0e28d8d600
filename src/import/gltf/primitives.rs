//! Turns primitives into meshes.

use glam::{Affine2, DVec2, DVec3};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::materials::UvSource;
use super::schema::Primitive;
use crate::import::{Result, cause, require};
use crate::mesh::SourceMesh;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topology {
    List,
    Strip,
    Fan,
}

/// All that decides a primitive's geometry, so that primitives which agree in it share a mesh.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    topology: Topology,
    indices: Option<usize>,
    positions: usize,
    normals: Option<usize>,
    /// An accessor, and the bits of the transform to apply.
    uvs: Option<(usize, [u32; 6])>,
}

impl Shape {
    /// `None` for points, lines and primitives without positions.
    pub fn of(primitive: &Primitive, uvs: Option<UvSource>) -> Result<Option<Self>> {
        let topology = match primitive.mode.unwrap_or(4) {
            0..4 => return Ok(None),
            4 => Topology::List,
            5 => Topology::Strip,
            6 => Topology::Fan,
            mode => return Err(cause!("there is no primitive mode {mode}")),
        };
        let attribute = |name: &str| primitive.attributes.get(name).copied();
        let uvs = uvs.and_then(|UvSource { set, transform }| {
            Some((
                attribute(&format!("TEXCOORD_{set}"))?,
                transform.to_cols_array().map(f32::to_bits),
            ))
        });
        let (indices, normals) = (primitive.indices, attribute("NORMAL"));
        Ok(attribute("POSITION").map(|positions| Self {
            topology,
            indices,
            positions,
            normals,
            uvs,
        }))
    }

    pub fn read(&self, buffers: &Buffers) -> Result<SourceMesh> {
        let vertex_count = Accessor::<3>::new(buffers, self.positions)?.count;
        let mut indices = match self.indices {
            Some(accessor) => Accessor::<1>::new(buffers, accessor)?.indices()?,
            None => (0..vertex_count as u32).collect(),
        };
        let last = indices.iter().max().map_or(0, |&last| last as usize + 1);
        require!(
            last <= vertex_count,
            "index {} is out of range for {vertex_count} vertices",
            last - 1
        );

        // Many primitives may each use a little of one large accessor.
        let used = if vertex_count > indices.len() {
            compact(&mut indices)
        } else {
            (0..vertex_count as u32).collect()
        };
        let vectors =
            |accessor| gather(buffers, accessor, &used, vertex_count, |v| DVec3::from(v).as_vec3());
        let mut mesh = SourceMesh::new(vectors(self.positions)?, self.triangles(&indices))?;
        if let Some(normals) = self.normals {
            mesh = mesh.with_normals(vectors(normals)?)?;
        }
        if let Some((uvs, transform)) = self.uvs {
            let transform = Affine2::from_cols_array(&transform.map(f32::from_bits));
            let convert = |uv| transform.transform_point2(DVec2::from(uv).as_vec2());
            mesh = mesh.with_uvs(gather(buffers, uvs, &used, vertex_count, convert)?)?;
        }
        Ok(mesh)
    }

    fn triangles(&self, v: &[u32]) -> Vec<[u32; 3]> {
        let windows = 0..v.len().saturating_sub(2);
        match self.topology {
            Topology::List => v.as_chunks().0.to_vec(),
            Topology::Strip => {
                windows.map(|i| [v[i], v[i + 1 + i % 2], v[i + 2 - i % 2]]).collect()
            }
            Topology::Fan => windows.map(|i| [v[i + 1], v[i + 2], v[0]]).collect(),
        }
    }
}

/// Renumbers `indices` without gaps, and returns each new number's old one.
fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    indices.iter_mut().for_each(|index| *index = used.partition_point(|old| old < index) as u32);
    used
}

fn gather<const N: usize, T>(
    buffers: &Buffers,
    accessor: usize,
    used: &[u32],
    vertex_count: usize,
    convert: impl Fn([f64; N]) -> T,
) -> Result<Vec<T>> {
    let values = Accessor::<N>::new(buffers, accessor)?;
    require!(
        values.count >= vertex_count,
        "accessor {accessor} has {} elements for {vertex_count} vertices",
        values.count
    );
    Ok(used.iter().map(|&vertex| convert(values.get(vertex as usize))).collect())
}
