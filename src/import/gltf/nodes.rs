//! Walks the node hierarchy.

use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::schema::{Document, Instancing, Node, item};
use crate::import::{Result, require};

/// A node of the scene, and where it is.
pub struct Placed {
    pub node: usize,
    /// Its parent's position in the list of placed nodes.
    pub parent: Option<usize>,
    pub world_from_node: DAffine3,
}

/// The default scene's nodes, each after its parent. Without a scene, every node with no parent is a root.
pub fn place(document: &Document) -> Result<Vec<Placed>> {
    let roots = if document.scenes.is_empty() {
        let children: std::collections::HashSet<_> =
            document.nodes.iter().flat_map(|node| &node.children).collect();
        (0..document.nodes.len()).filter(|node| !children.contains(node)).collect()
    } else {
        item(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes.clone()
    };
    let mut seen = vec![false; document.nodes.len()];
    let mut placed: Vec<Placed> = Vec::new();
    let mut waiting: Vec<_> = roots.into_iter().rev().map(|node| (node, None::<usize>)).collect();
    while let Some((index, parent)) = waiting.pop() {
        let node = item(&document.nodes, index, "node")?;
        require!(
            !std::mem::replace(&mut seen[index], true),
            "node {index} is in a cycle, or has two parents"
        );
        waiting.extend(node.children.iter().rev().map(|&child| (child, Some(placed.len()))));
        let world_from_parent =
            parent.map_or(DAffine3::IDENTITY, |parent| placed[parent].world_from_node);
        placed.push(Placed {
            node: index,
            parent,
            world_from_node: world_from_parent * local_transform(node, Pose::default()),
        });
    }
    Ok(placed)
}

/// Parts of a transform; an animation or an instance gives some of them.
#[derive(Clone, Copy, Default)]
pub struct Pose {
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
}

impl Pose {
    fn transform(self) -> DAffine3 {
        let rotation =
            self.rotation.and_then(|rotation| glam::DVec4::from(rotation).try_normalize());
        DAffine3::from_scale_rotation_translation(
            self.scale.map_or(DVec3::ONE, DVec3::from),
            rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
            self.translation.map_or(DVec3::ZERO, DVec3::from),
        )
    }
}

/// The node's transform within its parent, with what `animated` gives in place of its own.
pub fn local_transform(node: &Node, animated: Pose) -> DAffine3 {
    let pose = Pose {
        translation: animated.translation.or(node.translation),
        rotation: animated.rotation.or(node.rotation),
        scale: animated.scale.or(node.scale),
    };
    node.matrix.map_or_else(
        || pose.transform(),
        |matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix)),
    )
}

/// The copies of a node's mesh: `EXT_mesh_gpu_instancing`'s, or just the one.
pub struct Copies<'a> {
    pub count: usize,
    translations: Option<Accessor<'a, 3>>,
    rotations: Option<Accessor<'a, 4>>,
    scales: Option<Accessor<'a, 3>>,
}

impl<'a> Copies<'a> {
    pub fn of(buffers: &'a Buffers, node: &Node) -> Result<Self> {
        let attributes =
            node.extensions.instancing.as_ref().map(|Instancing { attributes }| attributes);
        let mut count = None;
        for &accessor in attributes.into_iter().flat_map(|attributes| attributes.values()) {
            let own = item(&buffers.document.accessors, accessor, "accessor")?.count;
            require!(
                *count.get_or_insert(own) == own,
                "its instancing attributes differ in length"
            );
        }
        let accessor = |name: &str| attributes?.get(name).copied();
        Ok(Self {
            count: count.unwrap_or(1),
            translations: accessor("TRANSLATION")
                .map(|index| Accessor::new(buffers, index))
                .transpose()?,
            rotations: accessor("ROTATION")
                .map(|index| Accessor::new(buffers, index))
                .transpose()?,
            scales: accessor("SCALE").map(|index| Accessor::new(buffers, index)).transpose()?,
        })
    }

    pub fn node_from_copy(&self, copy: usize) -> DAffine3 {
        let pose = Pose {
            translation: self.translations.as_ref().map(|values| values.get(copy)),
            rotation: self.rotations.as_ref().map(|values| values.get(copy)),
            scale: self.scales.as_ref().map(|values| values.get(copy)),
        };
        pose.transform()
    }
}
