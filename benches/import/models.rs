//! Writes one model in every format.

use std::io::{Result, Write};

use cullet::glam::Vec3;
use serde_json::json;

/// Equal-sized meshes, one after another in the lists. Indices count from the first vertex of all.
pub struct Model {
    pub meshes: usize,
    positions: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Model {
    /// Square patches of rolling ground, of about `triangles` each.
    pub fn new(meshes: usize, triangles: usize) -> Self {
        let cells = (triangles as f64 / 2.0).sqrt().round() as u32;
        let (side, row) = (cells + 1, (meshes as f64).sqrt() as usize);
        let mut model = Self { meshes, positions: Vec::new(), triangles: Vec::new() };
        for mesh in 0..meshes {
            let first = model.positions.len() as u32;
            let [left, back] = [mesh % row, mesh / row].map(|place| place as u32 * side);
            for (x, z) in (0..side * side).map(|nth| (nth % side, nth / side)) {
                let [east, south] = [left + x, back + z].map(|steps| steps as f32 / 16.0);
                model.positions.push(Vec3::new(east, east.sin() * south.cos(), south));
                if x < cells && z < cells {
                    let at = first + z * side + x;
                    model
                        .triangles
                        .extend([[at, at + side, at + 1], [at + 1, at + side, at + side + 1]]);
                }
            }
        }
        model
    }

    fn meshes(&self) -> impl Iterator<Item = (&[Vec3], &[[u32; 3]])> {
        let positions = self.positions.chunks(self.positions.len() / self.meshes);
        positions.zip(self.triangles.chunks(self.triangles.len() / self.meshes))
    }

    fn corners(&self, triangle: &[u32; 3]) -> [Vec3; 3] {
        triangle.map(|vertex| self.positions[vertex as usize])
    }
}

type Writer = fn(&Model, &mut dyn Write) -> Result<()>;

/// Each with the name of its file.
pub const FORMATS: [(&str, Writer); 7] = [
    ("binary.glb", glb),
    ("binary.ply", |model, out| ply(model, out, true)),
    ("binary.stl", binary_stl),
    ("text.ply", |model, out| ply(model, out, false)),
    ("text.stl", text_stl),
    ("positions.obj", |model, out| obj(model, out, false)),
    ("attributes.obj", |model, out| obj(model, out, true)),
];

fn glb(model: &Model, out: &mut dyn Write) -> Result<()> {
    let (mut bytes, mut views, mut accessors) = (Vec::<u8>::new(), Vec::new(), Vec::new());
    for (nth, (positions, triangles)) in model.meshes().enumerate() {
        let first = (nth * positions.len()) as u32;
        let indices = Vec::from_iter(triangles.as_flattened().iter().map(|index| index - first));
        for (data, count, component, shape) in [
            (bytemuck::cast_slice(positions), positions.len(), 5126, "VEC3"),
            (bytemuck::cast_slice(&indices), indices.len(), 5125, "SCALAR"),
        ] {
            accessors.push(json!({ "bufferView": views.len(), "componentType": component, "count": count, "type": shape }));
            views.push(json!({ "buffer": 0, "byteOffset": bytes.len(), "byteLength": data.len() }));
            bytes.extend(data);
        }
    }
    let mesh = |nth| json!({ "primitives": [{ "attributes": { "POSITION": 2 * nth }, "indices": 2 * nth + 1 }] });
    let document = json!({
        "asset": { "version": "2.0" },
        "nodes": Vec::from_iter((0..model.meshes).map(|nth| json!({ "mesh": nth }))),
        "meshes": Vec::from_iter((0..model.meshes).map(mesh)),
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": bytes.len() }],
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header =
        [*b"glTF", word(2), word(28 + text.len() + bytes.len()), word(text.len()), *b"JSON"];
    let parts = [header.as_flattened(), &text, &word(bytes.len()), b"BIN\0", &bytes];
    parts.into_iter().try_for_each(|part| out.write_all(part))
}

fn ply(model: &Model, out: &mut dyn Write, is_binary: bool) -> Result<()> {
    writeln!(out, "ply\nformat {} 1.0", if is_binary { "binary_little_endian" } else { "ascii" })?;
    writeln!(out, "element vertex {}", model.positions.len())?;
    writeln!(out, "property float x\nproperty float y\nproperty float z")?;
    writeln!(out, "element face {}", model.triangles.len())?;
    writeln!(out, "property list uchar uint vertex_indices\nend_header")?;
    if is_binary {
        out.write_all(bytemuck::cast_slice(&model.positions))?;
        let face =
            |face| out.write_all(&[3]).and_then(|()| out.write_all(bytemuck::bytes_of(face)));
        return model.triangles.iter().try_for_each(face);
    }
    model.positions.iter().try_for_each(|Vec3 { x, y, z }| writeln!(out, "{x} {y} {z}"))?;
    model.triangles.iter().try_for_each(|[a, b, c]| writeln!(out, "3 {a} {b} {c}"))
}

fn binary_stl(model: &Model, out: &mut dyn Write) -> Result<()> {
    out.write_all(&[0; 80])?;
    out.write_all(&(model.triangles.len() as u32).to_le_bytes())?;
    let mut facet = [0; 50];
    for triangle in &model.triangles {
        facet[12..48].copy_from_slice(bytemuck::bytes_of(&model.corners(triangle)));
        out.write_all(&facet)?;
    }
    Ok(())
}

fn text_stl(model: &Model, out: &mut dyn Write) -> Result<()> {
    for (_, triangles) in model.meshes() {
        writeln!(out, "solid patch")?;
        for triangle in triangles {
            writeln!(out, "facet normal 0 1 0\n outer loop")?;
            for Vec3 { x, y, z } in model.corners(triangle) {
                writeln!(out, "  vertex {x} {y} {z}")?;
            }
            writeln!(out, " endloop\nendfacet")?;
        }
        writeln!(out, "endsolid patch")?;
    }
    Ok(())
}

fn obj(model: &Model, out: &mut dyn Write, has_attributes: bool) -> Result<()> {
    for (nth, (positions, triangles)) in model.meshes().enumerate() {
        writeln!(out, "o patch{nth}")?;
        for Vec3 { x, y, z } in positions {
            writeln!(out, "v {x} {y} {z}")?;
            if has_attributes {
                writeln!(out, "vt {x} {z}\nvn {y} 1 0")?;
            }
        }
        for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|index| index + 1)) {
            match has_attributes {
                true => writeln!(out, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")?,
                false => writeln!(out, "f {a} {b} {c}")?,
            }
        }
    }
    Ok(())
}
