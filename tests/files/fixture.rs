//! Writes small files, reads them back, and runs the binary.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use base64::Engine;
use cullet::glam::Vec3;
use cullet::import::{ImportError, Imported, load};
use cullet::math::Aabb;
use cullet::mesh::SourceMesh;
use cullet::scene::SourceScene;
use serde_json::{Value, json};

pub use crate::samples::*;

pub const FLOAT: u32 = 5126;

/// A document, and the bytes of its one buffer.
#[derive(Clone)]
pub struct Gltf {
    pub json: Value,
    pub bytes: Vec<u8>,
}

impl Gltf {
    /// One node with one triangle, from the origin to +X to +Y. Its positions are accessor 0.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{}],
        });
        let mut gltf = Self { json, bytes: Vec::new() };
        gltf.floats(&[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        gltf
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self
            .json
            .as_object_mut()
            .unwrap()
            .entry(list)
            .or_insert(json!([]))
            .as_array_mut()
            .unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view =
            json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod, const N: usize>(
        &mut self,
        component_type: u32,
        elements: &[[T; N]],
    ) -> usize {
        let (view, shape) = (
            self.view(bytemuck::cast_slice(elements)),
            ["SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"][N.min(5) - 1],
        );
        self.push("accessors", json!({ "bufferView": view, "componentType": component_type, "count": elements.len(), "type": shape }))
    }

    pub fn floats<const N: usize>(&mut self, elements: &[[f32; N]]) -> usize {
        self.accessor(FLOAT, elements)
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Adds a camera as node 1 that moves from `from` to `to` in one second.
    pub fn fly(&mut self, from: [f32; 3], to: [f32; 3]) {
        self.push(
            "cameras",
            json!({ "type": "perspective", "perspective": { "yfov": 1.0, "znear": 0.1 } }),
        );
        self.push("nodes", json!({ "camera": 0 }));
        self.json["scenes"][0]["nodes"] = json!([0, 1]);
        let (input, output) = (self.floats(&[[0.0], [1.0]]), self.floats(&[from, to]));
        let channel = json!({ "sampler": 0, "target": { "node": 1, "path": "translation" } });
        self.push(
            "animations",
            json!({ "channels": [channel], "samplers": [{ "input": input, "output": output }] }),
        );
    }

    pub fn text(&self) -> String {
        let mut json = self.json.clone();
        let data = base64::engine::general_purpose::STANDARD.encode(&self.bytes);
        json["buffers"][0] = json!({ "uri": format!("data:application/octet-stream;base64,{data}"), "byteLength": self.bytes.len() });
        format!("{json:#}")
    }

    pub fn binary(&self) -> Vec<u8> {
        let mut json = self.json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let length = |bytes: usize| (bytes as u32).to_le_bytes();
        let header = [
            *b"glTF",
            length(2),
            length(28 + json.len() + self.bytes.len()),
            length(json.len()),
            *b"JSON",
        ];
        [header.as_flattened(), &json, &length(self.bytes.len()), b"BIN\0", &self.bytes].concat()
    }
}

pub fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

pub fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Imported, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    load(write(folder.path(), name, bytes))
}

pub fn scene(gltf: &Gltf) -> SourceScene {
    read("model.glb", gltf.binary()).unwrap().scene
}

#[track_caller]
pub fn assert_bounds(scene: &SourceScene, min: [f64; 3], max: [f64; 3]) {
    let bounds @ Aabb { min: low, max: high } = scene.bounds();
    assert!(low.abs_diff_eq(min.into(), 1e-4) && high.abs_diff_eq(max.into(), 1e-4), "{bounds:?}");
}

/// Each triangle's normal, as long as its area.
fn area_vectors(mesh: &SourceMesh) -> impl Iterator<Item = Vec3> {
    let corners = mesh.triangles().iter().map(|t| t.map(|index| mesh.positions()[index as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a) / 2.0)
}

pub fn area_vector(mesh: &SourceMesh) -> Vec3 {
    area_vectors(mesh).sum()
}

pub fn area(mesh: &SourceMesh) -> f32 {
    area_vectors(mesh).map(Vec3::length).sum()
}

pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A 2x3 picture of one colour.
pub fn picture(rgba: [u8; 4], format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 3, rgba.into()).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// Runs `cullet COMMAND SCENE OPTIONS` in `folder`, on lavapipe under validation.
pub fn cullet(folder: &Path, command: &str, scene: impl AsRef<OsStr>, options: &str) -> Output {
    let mut cullet = Command::new(env!("CARGO_BIN_EXE_cullet"));
    cullet.current_dir(folder).arg(command).arg(scene).args([
        "--device",
        "llvmpipe",
        "--validate",
        "--json",
    ]);
    cullet.args(options.split_whitespace()).output().unwrap()
}

#[track_caller]
pub fn results(output: Output) -> Value {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}
