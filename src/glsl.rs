//! cullet's GLSL includes, for a host's own shaders.
//!
//! A shader that includes `cullet.glsl` can fetch culled vertices, if it first defines
//! `CULLET_VERTEX_SHADER`, or else read the visibility buffer. That file documents its functions.

/// Each file's name and text.
pub const INCLUDES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/includes.rs"));

/// A file's text, for a shader compiler's include callback.
pub fn include(name: &str) -> Option<&'static str> {
    INCLUDES.iter().find(|(own, _)| *own == name).map(|(_, text)| *text)
}
