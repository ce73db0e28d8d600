//! A small Vulkan program in plain ash, standing in for your engine.
//!
//! Only `device` and `shaders` have anything to do with cullet: the first asks what to enable, and
//! the second finds `cullet.glsl`. Objects last until the device is dropped.

mod boxes;
mod device;
mod frame;
mod instance;
mod memory;
mod pipelines;
mod queue;
mod shaders;

pub use boxes::{BoxPainter, ColoredBox};
pub use device::Device;
pub use frame::{Frame, Pass};
pub use instance::Options;
pub use memory::{Buffer, Canvas, Image};
pub use pipelines::Surfaces;
pub use queue::Queue;

pub type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// Saves RGBA bytes as a PNG.
pub fn save(path: &str, rgba: &[u8], size: cullet::glam::UVec2) -> Result<()> {
    Ok(image::save_buffer(path, rgba, size.x, size.y, image::ColorType::Rgba8)?)
}
