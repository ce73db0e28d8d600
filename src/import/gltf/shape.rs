//! Describes a primitive's geometry without reading it.

use super::schema::{Document, Primitive, item};
use crate::import::warnings::Warnings;
use crate::import::{Result, cause};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Topology {
    List,
    Strip,
    Fan,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub accessor: usize,
    /// If set, the values are in the primitive's Draco data under this name.
    pub draco_id: Option<u32>,
    /// The accessor of each morph target that counts, and the bits of its weight.
    pub morphs: Vec<(usize, u64)>,
}

/// All that decides a primitive's geometry, so that primitives which agree in it share a mesh.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Shape {
    pub topology: Topology,
    pub indices: Option<usize>,
    pub draco_view: Option<usize>,
    pub positions: Attribute,
    pub normals: Option<Attribute>,
    pub uvs: [Option<Attribute>; 2],
    pub colors: Option<Attribute>,
    /// The node whose skin poses it.
    pub skinned_node: Option<usize>,
    /// Joints and weights.
    pub influences: Vec<[Attribute; 2]>,
}

/// How a node poses its mesh.
#[derive(Clone, Copy)]
pub struct Posing<'a> {
    pub morph_weights: &'a [f64],
    pub skinned_node: Option<usize>,
}

impl Shape {
    /// `None`, and a warning, for points, lines and primitives without positions.
    pub fn of(
        document: &Document,
        primitive: &Primitive,
        uv_sets: [Option<u32>; 2],
        Posing { morph_weights, skinned_node }: Posing,
        warnings: &mut Warnings,
    ) -> Result<Option<Self>> {
        let draco = primitive.extensions.draco.as_ref();
        let attribute = |name: &str| {
            let targets = primitive.targets.iter().zip(morph_weights);
            let morphs = targets
                .filter(|(_, weight)| **weight != 0.0)
                .filter_map(|(target, weight)| Some((*target.get(name)?, weight.to_bits())));
            Some(Attribute {
                accessor: *primitive.attributes.get(name)?,
                draco_id: draco.and_then(|draco| draco.attributes.get(name).copied()),
                morphs: morphs.collect(),
            })
        };
        let Some(positions) = attribute("POSITION") else {
            warnings.add("primitives without positions are left out");
            return Ok(None);
        };
        let topology = match primitive.mode.unwrap_or(4) {
            mode @ 0..4 => {
                let corners = primitive.indices.unwrap_or(positions.accessor);
                let corners = item(&document.accessors, corners, "accessor")?.count as u64;
                let (points, lines) = match mode {
                    0 => (corners, 0),
                    1 => (0, corners / 2),
                    2 => (0, corners),
                    _ => (0, corners.saturating_sub(1)),
                };
                warnings.leave_out(points, lines);
                return Ok(None);
            }
            4 => Topology::List,
            5 => Topology::Strip,
            6 => Topology::Fan,
            mode => return Err(cause!("there is no primitive mode {mode}")),
        };
        let influence = |set: u32| {
            skinned_node?;
            Some([attribute(&format!("JOINTS_{set}"))?, attribute(&format!("WEIGHTS_{set}"))?])
        };
        Ok(Some(Self {
            topology,
            indices: primitive.indices,
            draco_view: draco.map(|draco| draco.buffer_view),
            positions,
            normals: attribute("NORMAL"),
            uvs: uv_sets.map(|set| attribute(&format!("TEXCOORD_{}", set?))),
            colors: attribute("COLOR_0"),
            skinned_node,
            influences: (0..).map_while(influence).collect(),
        }))
    }
}
