//! Reads a built mesh's triangles back on the CPU, exactly as shaders do.

use bytemuck::Zeroable;
use glam::{UVec2, Vec2, Vec3};

use super::Mesh;
use super::bits::BitReader;
use super::stored::{StoredCluster, StoredVertex};
use crate::layout::{
    CLUSTER_BITS, CLUSTER_SIZE, Cluster, FORMAT_AXES_SHIFT, FORMAT_AXIS_BITS, FORMAT_NORMALS,
    FORMAT_REACHES, FORMAT_UVS, GRID_COLORS, GRID_SECOND_UVS, GRID_STEP_MASK, NONE,
    NORMAL_AXIS_BITS, REACH_BITS,
};

/// The triangles of one level of detail. Vertices on the rims of clusters are repeated.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surface {
    /// The vertices, in the mesh's space.
    pub positions: Vec<Vec3>,
    /// Three indices each, counter-clockwise from the front.
    pub triangles: Vec<[u32; 3]>,
    /// The largest error among its clusters, in the mesh's units; 0 at full detail.
    pub error: f32,
}

impl Cluster {
    pub(crate) fn triangle_count(&self) -> u32 {
        (self.format >> CLUSTER_BITS) % CLUSTER_SIZE + 1
    }
}

impl Mesh {
    /// What is drawn where an error of `accepted` mesh units is allowed everywhere.
    pub fn surface(&self, accepted: f32) -> Surface {
        let error_of = |group: u32| self.groups[group as usize].error;
        // The coarsest groups have the largest float as their error, and are never given up.
        let accepted = accepted.min(f32::MAX.next_down());
        let mut surface = Surface::default();
        for cluster in self.clusters.iter() {
            let own = if cluster.finer_group == NONE { 0.0 } else { error_of(cluster.finer_group) };
            if own <= accepted && error_of(cluster.lod_group) > accepted {
                surface.error = surface.error.max(own);
                let StoredCluster { vertices, triangles, .. } = self.decode(cluster);
                let first = surface.positions.len() as u32;
                surface.triangles.extend(triangles.iter().map(|t| t.map(|v| first + u32::from(v))));
                surface.positions.extend(vertices.iter().map(|vertex| vertex.position));
            }
        }
        surface
    }

    /// Undoes `encode`.
    pub(crate) fn decode(&self, cluster: &Cluster) -> StoredCluster {
        let &Cluster { format, grid, origin, cone, finer_group, first_word, .. } = cluster;
        let mut bits = BitReader::new(bytemuck::cast_slice(&self.words[first_word as usize..]));
        let triangles = (0..cluster.triangle_count())
            .map(|_| [(); 3].map(|()| bits.read(CLUSTER_BITS) as u8))
            .collect();
        bits.end_word();

        let step = f32::from_bits(grid & GRID_STEP_MASK);
        let width = |axis| {
            (format >> (FORMAT_AXES_SHIFT + axis * FORMAT_AXIS_BITS)) % (1 << FORMAT_AXIS_BITS)
        };
        let read_vec2 = |bits: &mut BitReader| Vec2::new(bits.read_float(), bits.read_float());
        let has_normals = format & FORMAT_NORMALS != 0;
        let mut vertices = vec![StoredVertex::zeroed(); (format % CLUSTER_SIZE + 1) as usize];
        for vertex in &mut vertices {
            vertex.position = if step == 0.0 {
                Vec3::new(bits.read_float(), bits.read_float(), bits.read_float())
            } else {
                Vec3::from([0, 1, 2].map(|axis| bits.read(width(axis)) as f32)) * step + origin
            };
            if has_normals {
                let spare = u32::BITS - NORMAL_AXIS_BITS;
                let folded = UVec2::new(bits.read(NORMAL_AXIS_BITS), bits.read(NORMAL_AXIS_BITS));
                vertex.normal = ((folded << spare).as_ivec2() >> spare).as_vec2();
            }
            if format & FORMAT_UVS != 0 {
                vertex.uv = read_vec2(&mut bits);
            }
            if format & FORMAT_REACHES != 0 {
                vertex.reach = f32::from_bits(bits.read(REACH_BITS) << (u32::BITS - REACH_BITS));
            }
        }
        for vertex in &mut vertices {
            vertex.color = if grid & GRID_COLORS == 0 {
                StoredVertex::WHITE
            } else {
                bits.read(u32::BITS).to_le_bytes().map(f32::from)
            };
            vertex.second_uv =
                if grid & GRID_SECOND_UVS == 0 { vertex.uv } else { read_vec2(&mut bits) };
        }
        StoredCluster { vertices, triangles, has_normals, cone, finer_group }
    }
}
