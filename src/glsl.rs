//! cullet's GLSL includes, for a host's own shaders.
//!
//! A shader includes `cullet.glsl`, which documents its functions. With `CULLET_VERTEX_SHADER`
//! defined it can fetch culled vertices, and otherwise read the visibility buffer. With
//! `CULLET_FRAGMENT_SHADER` it can also look up materials for interpolated vertices.

/// Each file's name and text.
pub const INCLUDES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/includes.rs"));

/// A file's text, for a shader compiler's include callback.
pub fn include(name: &str) -> Option<&'static str> {
    INCLUDES.iter().find(|(own, _)| *own == name).map(|(_, text)| *text)
}
