//! `KHR_draco_mesh_compression`.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, Mesh, MeshDecoder, PointIndex};

use super::accessor::Component;
use crate::import::{Result, cause, expansion, require};

/// About what a triangle and its share of the vertices take.
const BYTES_A_TRIANGLE: u64 = 24;

pub struct Decoded(Mesh);

impl Decoded {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let most_bytes = expansion::most_bytes(bytes.len() as u64);
        let limits = DecodeLimits::default()
            .with_max_faces(most_bytes / BYTES_A_TRIANGLE)
            .with_max_decoded_bytes(most_bytes);
        let mut mesh = Mesh::new();
        MeshDecoder::new()
            .decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh)
            .map_err(|error| cause!("its Draco data is damaged or too large: {error}"))?;
        Ok(Self(mesh))
    }

    pub fn vertex_count(&self) -> usize {
        self.0.num_points()
    }

    pub fn triangles(&self) -> Vec<[u32; 3]> {
        self.0.faces().iter().map(|face| face.map(|point| point.0)).collect()
    }

    /// The attribute's bytes for each vertex in turn, and what they hold.
    pub fn attribute(&self, id: u32, components: usize) -> Result<(Vec<u8>, Component)> {
        let attribute = self.0.attribute_by_unique_id(id);
        let attribute = attribute.ok_or_else(|| cause!("there is no Draco attribute {id}"))?;
        let component = match attribute.data_type() {
            DataType::Int8 => Component::I8,
            DataType::Uint8 => Component::U8,
            DataType::Int16 => Component::I16,
            DataType::Uint16 => Component::U16,
            DataType::Uint32 => Component::U32,
            DataType::Float32 => Component::F32,
            other => return Err(cause!("Draco attribute {id} is of {other:?}, which glTF lacks")),
        };
        require!(
            usize::from(attribute.num_components()) == components,
            "Draco attribute {id} does not have {components} components"
        );
        let (size, stride) = (components * component.bytes(), attribute.byte_stride() as usize);
        let mut bytes = Vec::new();
        for vertex in 0..self.vertex_count() as u32 {
            let start = attribute.mapped_index(PointIndex(vertex)).0 as usize * stride;
            let value = attribute.buffer().data().get(start..start + size);
            bytes.extend(value.ok_or_else(|| cause!("Draco attribute {id} is too short"))?);
        }
        Ok((bytes, component))
    }
}
