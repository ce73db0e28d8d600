//! Puts a skinned mesh into the pose that its joints' nodes have.

use glam::{DAffine3, DMat4, Mat4, Vec3, Vec4};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::schema::item;
use crate::import::Result;

/// A skin as one node uses it.
pub struct Skin {
    /// The node's own transform, where it can be undone. glTF ignores it but for the winding,
    /// and a mesh far from the origin keeps its precision in it.
    pub world_from_mesh: DAffine3,
    mesh_from_bind: Vec<Mat4>,
}

impl Skin {
    pub fn new(buffers: &Buffers, skin: usize, node: usize, world: &[DAffine3]) -> Result<Self> {
        let skin = item(&buffers.document.skins, skin, "skin")?;
        let can_be_undone = world[node].matrix3.determinant().is_normal();
        let world_from_mesh = if can_be_undone { world[node] } else { DAffine3::IDENTITY };
        let mesh_from_world = world_from_mesh.inverse();
        let joint_from_bind = skin
            .inverse_bind_matrices
            .map(|index| Accessor::<16>::with_at_least(buffers, index, skin.joints.len()))
            .transpose()?;
        let matrix = |(nth, &joint): (usize, &usize)| {
            let joint_from_bind = joint_from_bind
                .as_ref()
                .map_or(DMat4::IDENTITY, |matrices| DMat4::from_cols_array(&matrices.get(nth)));
            Ok((mesh_from_world * *item(world, joint, "node")? * joint_from_bind).as_mat4())
        };
        let mesh_from_bind = skin.joints.iter().enumerate().map(matrix).collect::<Result<_>>()?;
        Ok(Self { world_from_mesh, mesh_from_bind })
    }

    /// `influences` are the joints and the weights of each vertex, in sets of four.
    pub fn pose(
        &self,
        influences: &[[Vec<Vec4>; 2]],
        positions: &mut [Vec3],
        mut normals: Option<&mut [Vec3]>,
    ) -> Result<()> {
        for (vertex, position) in positions.iter_mut().enumerate() {
            let (mut blend, mut total) = (Mat4::ZERO, 0.0);
            for [joints, weights] in influences {
                let pairs = joints[vertex].to_array().into_iter().zip(weights[vertex].to_array());
                for (joint, weight) in pairs.filter(|&(_, weight)| weight > 0.0) {
                    blend += *item(&self.mesh_from_bind, joint as usize, "joint")? * weight;
                    total += weight;
                }
            }
            if total == 0.0 {
                continue;
            }
            *position = blend.transform_point3(*position) / total;
            if let Some(normals) = &mut normals {
                let turned = glam::Mat3::from_mat4(blend).inverse().transpose() * normals[vertex];
                normals[vertex] = turned.normalize_or_zero();
            }
        }
        Ok(())
    }
}
