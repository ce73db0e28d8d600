//! Tells which format a file is in.

use std::path::Path;

use super::text::{self, Lines};
use super::{Result, cause, stl};

pub enum Format {
    Gltf,
    Obj,
    Ply,
    Stl,
}

impl Format {
    pub fn of(path: &Path, bytes: &[u8]) -> Result<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let opening = text::opening(bytes);
        let mut statements = Lines(&opening).filter(|line| !line.starts_with('#'));
        let keyword = statements.next().map(|line| text::keyword(line).0);
        // A binary STL file may begin with anything.
        let is_gltf = (opening.starts_with("glTF") || opening.trim_start().starts_with('{'))
            && !stl::is_binary(bytes);
        Ok(match (extension.to_str().unwrap_or_default(), keyword.as_deref()) {
            _ if is_gltf => Self::Gltf,
            ("gltf" | "glb", _) => Self::Gltf,
            ("obj", _) => Self::Obj,
            ("ply", _) => Self::Ply,
            ("stl", _) => Self::Stl,
            _ if stl::is_binary(bytes) || stl::is_text(bytes) => Self::Stl,
            (_, Some("ply")) => Self::Ply,
            (_, Some("v" | "vt" | "vn" | "o" | "g" | "s" | "mtllib" | "usemtl")) => Self::Obj,
            _ => return Err(cause!("it is not a glTF, GLB, OBJ, PLY or STL file")),
        })
    }
}
