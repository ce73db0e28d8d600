//! A GPU-driven mesh-cluster renderer on Vulkan, with culling that never changes the picture.
//!
//! Make a [`Scene`](scene::Scene), or import one. Then draw it with
//! [`Headless`](headless::Headless), which owns a device, or with a
//! [`Renderer`](renderer::Renderer), which records into your command buffers.

#![deny(missing_docs)]

pub mod baked;
mod error;
pub mod glsl;
pub mod gpu;
pub mod headless;
#[cfg(feature = "import")]
pub mod import;
mod layout;
pub mod math;
pub mod mesh;
mod passes;
pub mod renderer;
pub mod scene;
pub mod visibility;

pub use error::{Error, Result};
pub use {ash, glam, gpu_allocator};

/// Runs the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
#[doc = include_str!("../docs/software-occlusion.md")]
#[doc = include_str!("../docs/pvs.md")]
struct Manual;
