//! The host's images, as a frame's destination.

use ash::vk::{ImageAspectFlags, ImageLayout};
use glam::UVec2;

use super::{HostImage, MAX_SIZE_PX, Shot, Show};
use crate::error::{Error, Result, ensure};
use crate::gpu::Capabilities;
use crate::math::Lens;
use crate::passes::host::Encoding;

/// Where [`Renderer::record_to`](super::Renderer::record_to) puts a picture.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// In an 8-bit sRGB format, or a UNORM one of 8, 10 or 16 bits, it gets the tone-mapped picture,
    /// sRGB-encoded. In `R16G16B16A16_SFLOAT` or `B10G11R11_UFLOAT_PACK32` it gets linear light.
    pub color: Option<HostImage>,
    /// Reversed depth by [`Camera::clip_from_world`](crate::math::Camera::clip_from_world), in any
    /// depth format. Afterwards it holds the nearer of the host's surfaces and cullet's.
    pub depth: Option<HostImage>,
    /// Where the view's top left corner goes. Pixels outside the view are left alone.
    pub offset: UVec2,
    /// Whether the host has drawn to the images already. Its depth then hides and culls what is
    /// behind it, and its colour stays wherever cullet draws nothing, in place of the sky.
    pub drawn_first: bool,
}

impl Target {
    pub(super) fn holds_light(&self) -> bool {
        self.color.is_some_and(|color| color.encoding() == Some(Encoding::Float))
    }

    pub(super) fn validate(&self, device: &Capabilities, size: UVec2, shot: &Shot) -> Result<()> {
        let limit = MAX_SIZE_PX
            .min(device.limits.max_framebuffer_width)
            .min(device.limits.max_framebuffer_height);
        let reach = self.offset.saturating_add(size).max_element();
        Error::check_limit("pixels along the target's side", reach.into(), limit.into())?;
        for image in self.color.iter().chain(&self.depth) {
            let is_given_up =
                |layout| matches!(layout, ImageLayout::UNDEFINED | ImageLayout::PREINITIALIZED);
            ensure!(
                !is_given_up(image.layout_after),
                "an image cannot be left in {:?}",
                image.layout_after
            );
            ensure!(
                !(self.drawn_first && is_given_up(image.layout_before)),
                "what the host drew first would be lost with a layout of {:?}",
                image.layout_before
            );
        }
        if let Some(color) = self.color {
            ensure!(
                color.encoding().is_some(),
                "cullet does not draw colour in {:?}",
                color.format
            );
            ensure!(
                shot.settings.show != Show::DepthOnly,
                "a depth-only frame has no colour for the target"
            );
        }
        if let Some(depth) = self.depth {
            let projection = shot.camera.projection;
            ensure!(
                depth.aspects().contains(ImageAspectFlags::DEPTH),
                "{:?} is no depth format",
                depth.format
            );
            ensure!(
                projection.far.is_some() || matches!(projection.lens, Lens::Perspective { .. }),
                "an orthographic camera needs a far plane to share depth with the host"
            );
        }
        Ok(())
    }
}
