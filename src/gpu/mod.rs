//! Vulkan objects that free themselves, and command recording. Nothing here knows about scenes.
//!
//! Every object holds the [`Gpu`] that made it, and is dropped only once no pending command buffer
//! uses it. That is the contract of the `unsafe` blocks that say no more than "see the module".

mod buffer;
mod capabilities;
mod commands;
mod descriptors;
mod device;
mod image;
mod pipelines;
mod queries;

pub(crate) use buffer::{Buffer, Memory};
pub use capabilities::{Capabilities, Requirements};
pub(crate) use commands::{Attachments, Commands, Stage};
pub(crate) use descriptors::{Descriptor, DescriptorSet, SetLayout};
pub(crate) use device::Owned;
pub use device::{DeviceHandles, Gpu};
pub(crate) use image::{Image, ImageDesc};
pub(crate) use pipelines::{DepthUse, GraphicsDesc, Pipelines, Shader, Variant, shaders};
pub(crate) use queries::Queries;

/// The format of every depth image.
pub const DEPTH_FORMAT: ash::vk::Format = ash::vk::Format::D32_SFLOAT;
