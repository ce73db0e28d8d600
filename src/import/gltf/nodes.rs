//! Walks the node hierarchy.

use std::collections::HashSet;

use glam::{DAffine3, DMat4, DQuat, DVec4};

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

/// The default scene's nodes, each after its parent. Without a scene, all nodes are drawn.
pub fn place_scene(document: &Document) -> Result<Vec<Placed>> {
    if document.scenes.is_empty() {
        return place_all(document);
    }
    place(document, item(&document.scenes, document.scene.unwrap_or(0), "scene")?.nodes.clone())
}

/// Where each node of the file is, in a scene or not.
pub fn world_from_nodes(document: &Document) -> Result<Vec<DAffine3>> {
    let mut all = place_all(document)?;
    all.sort_by_key(|placed| placed.node);
    Ok(all.iter().map(|placed| placed.world_from_node).collect())
}

fn place_all(document: &Document) -> Result<Vec<Placed>> {
    let count = document.nodes.len();
    let children: HashSet<_> = document.nodes.iter().flat_map(|node| &node.children).collect();
    let placed = place(document, (0..count).filter(|node| !children.contains(node)).collect())?;
    require!(
        placed.len() == count,
        "{} of its nodes are in or under a cycle",
        count - placed.len()
    );
    Ok(placed)
}

fn place(document: &Document, roots: Vec<usize>) -> Result<Vec<Placed>> {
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
            world_from_node: world_from_parent * local_transform(node),
        });
    }
    Ok(placed)
}

/// A transform in the parts that an animation or an instance replaces.
pub struct Pose {
    pub translation: [f64; 3],
    pub rotation: [f64; 4],
    pub scale: [f64; 3],
}

impl Pose {
    fn new(
        translation: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
    ) -> Self {
        Self {
            translation: translation.unwrap_or([0.0; 3]),
            rotation: rotation.map_or(DVec4::W, DVec4::from).normalize_or(DVec4::W).to_array(),
            scale: scale.unwrap_or([1.0; 3]),
        }
    }

    pub fn of(node: &Node) -> Self {
        let Some(matrix) = matrix(node) else {
            return Self::new(node.translation, node.rotation, node.scale);
        };
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        Self::new(Some(translation.into()), Some(rotation.into()), Some(scale.into()))
    }

    fn transform(&self) -> DAffine3 {
        let rotation = DQuat::from_array(self.rotation);
        DAffine3::from_scale_rotation_translation(
            self.scale.into(),
            rotation,
            self.translation.into(),
        )
    }
}

/// The node's transform within its parent.
pub fn local_transform(node: &Node) -> DAffine3 {
    matrix(node).unwrap_or_else(|| Pose::of(node).transform())
}

fn matrix(node: &Node) -> Option<DAffine3> {
    node.matrix.map(|matrix| DAffine3::from_mat4(DMat4::from_cols_array(&matrix)))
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
        if ["TRANSLATION", "ROTATION", "SCALE"].into_iter().all(|name| accessor(name).is_none()) {
            buffers.allow_unbacked(count.unwrap_or(0))?;
        }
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
        let pose = Pose::new(
            self.translations.as_ref().map(|values| values.get(copy)),
            self.rotations.as_ref().map(|values| values.get(copy)),
            self.scales.as_ref().map(|values| values.get(copy)),
        );
        pose.transform()
    }
}
