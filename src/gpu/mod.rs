//! Vulkan objects that free themselves, and command recording. Nothing here knows about scenes.
//!
//! Every object holds the [`Gpu`] that made it, and is dropped only once no pending command buffer
//! uses it. That is the contract of the `unsafe` blocks that say no more than "see the module".

mod buffer;
mod capabilities;
mod commands;
mod context;
mod descriptors;
mod device;
mod image;
mod pipelines;
pub(crate) mod shaders;
mod timeline;

pub(crate) use buffer::{Buffer, Memory};
pub use capabilities::{Capabilities, DeviceFeatures, Requirements};
pub(crate) use commands::{Attachment, Attachments, Commands, Held, Stage};
pub(crate) use context::Context;
pub(crate) use descriptors::{Descriptor, DescriptorSet, SetLayout};
pub use device::{DeviceHandles, Gpu, Usage};
pub(crate) use device::{Owned, changing_loader_lists, lock};
pub(crate) use image::{Image, ImageDesc};
pub(crate) use pipelines::{DepthUse, GraphicsDesc, Pipelines};
#[cfg(feature = "hot-reload")]
pub use shaders::watch::{EditedShaders, ShaderWatcher};
pub(crate) use shaders::{Shader, Tier, Variant};
pub(crate) use timeline::{Tick, Timeline, query_pool};

/// The format of every depth image.
pub const DEPTH_FORMAT: ash::vk::Format = ash::vk::Format::D32_SFLOAT;
