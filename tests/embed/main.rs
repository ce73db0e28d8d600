//! cullet inside a host that has its own device, images and pipelines.

// Each example brings its own copy of the host.
#![allow(clippy::duplicate_mod)]

#[path = "../../examples/cull_only.rs"]
pub mod cull_only;
#[path = "../../examples/embed.rs"]
pub mod embed;
#[path = "../../examples/picture.rs"]
pub mod picture;
#[path = "../render/rig.rs"]
pub mod render_rig;
#[path = "../render/shapes.rs"]
#[allow(dead_code)]
mod shapes;

mod culling;
mod determinism;
mod errors;
mod examples;
mod pixels;
mod rig;
mod sharing;
mod spy;
mod targets;
mod visibility;
mod yard;

use cull_only::host;
