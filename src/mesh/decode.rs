//! Reads a built mesh's triangles back on the CPU, exactly as shaders do.

use glam::{UVec3, Vec3};

use super::Mesh;
use crate::layout::{
    CLUSTER_BITS, CLUSTER_SIZE, Cluster, FORMAT_AXES_SHIFT, FORMAT_AXIS_BITS, FORMAT_NORMALS,
    FORMAT_REACHES, FORMAT_UVS, NONE, NORMAL_AXIS_BITS, REACH_BITS,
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
                self.append(cluster, &mut surface);
            }
        }
        surface
    }

    fn append(&self, cluster: &Cluster, surface: &mut Surface) {
        let read = |bit: u32, count: u32| {
            let word = |nth: u32| {
                let index = cluster.first_word + bit / u32::BITS + nth;
                u64::from(self.words.get(index as usize).copied().unwrap_or(0))
            };
            ((word(0) | word(1) << u32::BITS) >> (bit % u32::BITS) & ((1 << count) - 1)) as u32
        };
        let format = cluster.format;
        let [vertices, triangles] = [format, format >> CLUSTER_BITS].map(|n| n % CLUSTER_SIZE + 1);
        let first = surface.positions.len() as u32;
        let corner = |nth: u32| first + read(nth * CLUSTER_BITS, CLUSTER_BITS);
        surface.triangles.extend((0..triangles).map(|t| [0, 1, 2].map(|c| corner(3 * t + c))));

        let on_grid = cluster.grid_step != 0.0;
        let width = |axis| (format >> (FORMAT_AXES_SHIFT + axis * FORMAT_AXIS_BITS)) % 32;
        let widths = UVec3::new(0, 1, 2).map(|axis| if on_grid { width(axis) } else { u32::BITS });
        let optional = [
            (FORMAT_NORMALS, 2 * NORMAL_AXIS_BITS),
            (FORMAT_UVS, 64),
            (FORMAT_REACHES, REACH_BITS),
        ];
        let stride = widths.element_sum()
            + optional.iter().filter(|(flag, _)| format & flag != 0).map(|(_, n)| n).sum::<u32>();
        let start = (triangles * 3 * CLUSTER_BITS).next_multiple_of(u32::BITS);
        surface.positions.extend((0..vertices).map(|vertex| {
            let bits = start + vertex * stride + UVec3::new(0, widths.x, widths.x + widths.y);
            let words = UVec3::from([0, 1, 2].map(|axis| read(bits[axis], widths[axis])));
            if on_grid {
                words.as_vec3() * cluster.grid_step + cluster.origin
            } else {
                bytemuck::cast(words)
            }
        }));
    }
}
