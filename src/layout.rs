//! The constants and structs of `shaders/include/layout.glsl`, which documents them.

// Some are used by shaders alone.
#![allow(dead_code)]

include!(concat!(env!("OUT_DIR"), "/layout.rs"));
