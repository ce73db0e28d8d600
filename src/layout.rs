//! The constants and structs of `shaders/include/layout.glsl`, which documents them.

// Some are used by shaders alone, and every array length is cast, whatever its form.
#![allow(dead_code, clippy::unnecessary_cast)]

include!(concat!(env!("OUT_DIR"), "/layout.rs"));
