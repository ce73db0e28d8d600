//! The host's images, as a frame's destination.

use ash::vk::{ImageAspectFlags, ImageLayout};
use glam::UVec2;

use super::view::check_side;
use super::{HostImage, Shot, Show};
use crate::error::{Result, ensure};
use crate::gpu::Capabilities;
use crate::math::{Camera, Lens};
use crate::passes::host::Encoding;

/// Where [`Renderer::record_to`](super::Renderer::record_to) puts a picture.
#[derive(Clone, Copy, Debug, Default)]
pub struct Target {
    /// In an 8-bit sRGB format, or a UNORM one of 8, 10 or 16 bits, it gets the tone-mapped picture,
    /// sRGB-encoded. In `R16G16B16A16_SFLOAT` or `B10G11R11_UFLOAT_PACK32` it gets linear light.
    pub color: Option<HostImage>,
    /// Reversed depth by [`Camera::clip_from_world`], in any depth format. Stencil is left alone.
    /// Afterwards it holds the nearer of the host's surfaces and cullet's.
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
        check_side(device, self.offset.saturating_add(size))?;
        ensure!(self.color.or(self.depth).is_some(), "the target has no image");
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
            ensure!(
                depth.aspects().contains(ImageAspectFlags::DEPTH),
                "{:?} is no depth format",
                depth.format
            );
            check_shared_depth(&shot.camera)?;
        }
        self.color.iter().chain(&self.depth).try_for_each(|image| self.check_image(image, size))
    }

    fn check_image(&self, image: &HostImage, view_size: UVec2) -> Result<()> {
        let HostImage { format, size, layout_before, layout_after, .. } = *image;
        ensure!(
            self.offset.saturating_add(view_size).cmple(size).all(),
            "a view of {view_size} at {} does not fit in an image of {size}",
            self.offset
        );
        for layout in [layout_before, layout_after] {
            ensure!(image.can_be_in(layout), "{layout:?} is no layout for the whole of {format:?}");
        }
        let is_given_up =
            |layout| matches!(layout, ImageLayout::UNDEFINED | ImageLayout::PREINITIALIZED);
        ensure!(!is_given_up(layout_after), "an image cannot be left in {layout_after:?}");
        ensure!(
            !(self.drawn_first && is_given_up(layout_before)),
            "what the host drew first would be lost with a layout of {layout_before:?}"
        );
        Ok(())
    }
}

/// Without a far plane an orthographic range follows the scene, and the host's depths would not.
pub(super) fn check_shared_depth(camera: &Camera) -> Result<()> {
    let projection = camera.projection;
    ensure!(
        projection.far.is_some_and(f32::is_finite)
            || matches!(projection.lens, Lens::Perspective { .. }),
        "an orthographic camera needs a far plane to share depth with the host"
    );
    Ok(())
}
