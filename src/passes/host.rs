//! Takes depth from the host's images, and gives the picture to them.

use ash::vk::{self, ImageLayout as Layout};
use glam::UVec2;

use super::{Inputs, whole_picture};
use crate::error::Result;
use crate::gpu::{
    Attachment, Attachments, Commands, DepthUse, Descriptor, GraphicsDesc, Stage, shaders,
};
use crate::layout::{COMPOSE_AS_IT_IS, COMPOSE_DECODED, JOB_IMAGE, Pass};

/// A single-sampled image of the host's. Its first mipmap level is used.
#[derive(Clone, Copy, Debug)]
pub struct HostImage {
    /// The image, with the usage of an attachment. Depth that is read also needs `SAMPLED`.
    pub image: vk::Image,
    /// A 2D view of one layer's colour, or of its depth alone.
    pub view: vk::ImageView,
    /// The view's format.
    pub format: vk::Format,
    /// The image's width and height.
    pub size: UVec2,
    /// The view's layer, such as a cube's face; 0 in a plain image. The layouts are this layer's.
    pub layer: u32,
    /// The layout that it is in when cullet's commands start. `UNDEFINED` gives up what is in it.
    pub layout_before: Layout,
    /// The layout to leave it in.
    pub layout_after: Layout,
}

/// What the numbers of a colour format mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Encoding {
    /// Display colours, which the shader has to encode.
    Unorm,
    /// Display colours, which the attachment encodes.
    Srgb,
    /// Light.
    Float,
}

impl HostImage {
    pub(crate) fn encoding(&self) -> Option<Encoding> {
        use vk::Format as F;
        match self.format {
            F::R8G8B8A8_UNORM
            | F::B8G8R8A8_UNORM
            | F::A8B8G8R8_UNORM_PACK32
            | F::A2B10G10R10_UNORM_PACK32
            | F::A2R10G10B10_UNORM_PACK32
            | F::R16G16B16A16_UNORM => Some(Encoding::Unorm),
            F::R8G8B8A8_SRGB | F::B8G8R8A8_SRGB | F::A8B8G8R8_SRGB_PACK32 => Some(Encoding::Srgb),
            F::R16G16B16A16_SFLOAT | F::B10G11R11_UFLOAT_PACK32 => Some(Encoding::Float),
            _ => None,
        }
    }

    pub(crate) fn aspects(&self) -> vk::ImageAspectFlags {
        use vk::{Format as F, ImageAspectFlags as Aspect};
        match self.format {
            F::D16_UNORM | F::X8_D24_UNORM_PACK32 | F::D32_SFLOAT => Aspect::DEPTH,
            F::D16_UNORM_S8_UINT | F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => {
                Aspect::DEPTH | Aspect::STENCIL
            }
            _ => Aspect::COLOR,
        }
    }

    /// Whether a barrier on all of its aspects may name `layout`.
    pub(crate) fn can_be_in(&self, layout: Layout) -> bool {
        use vk::ImageAspectFlags as Aspect;
        let aspects = self.aspects();
        match layout {
            Layout::COLOR_ATTACHMENT_OPTIMAL => aspects == Aspect::COLOR,
            Layout::DEPTH_ATTACHMENT_OPTIMAL | Layout::DEPTH_READ_ONLY_OPTIMAL => {
                aspects == Aspect::DEPTH
            }
            Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL
            | Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL
            | Layout::DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL
            | Layout::DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL => aspects != Aspect::COLOR,
            Layout::STENCIL_ATTACHMENT_OPTIMAL | Layout::STENCIL_READ_ONLY_OPTIMAL => false,
            _ => true,
        }
    }

    fn change_layout(&self, commands: &mut Commands, from: Layout, to: Layout) {
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspects())
            .level_count(1)
            .base_array_layer(self.layer)
            .layer_count(1);
        commands.change_layouts([(self.image, range)], from, to);
    }

    /// Has it in `layout` as an attachment, in between its own two.
    fn attached(
        &self,
        commands: &mut Commands,
        layout: Layout,
        record: impl FnOnce(&mut Commands, Option<Attachment>),
    ) {
        self.change_layout(commands, self.layout_before, layout);
        record(
            commands,
            Some(Attachment { view: self.view, format: self.format, layout, clear: None }),
        );
        self.change_layout(commands, layout, self.layout_after);
    }
}

pub(crate) const READ_LAYOUT: Layout = Layout::SHADER_READ_ONLY_OPTIMAL;

fn at_offset(offset: UVec2, selector: u32) -> Pass {
    Pass { selector, step: offset.y << 16 | offset.x, ..Pass::default() }
}

/// Starts the view's depth from the host's, which is left in [`READ_LAYOUT`].
pub(crate) fn record_import(
    commands: &mut Commands,
    inputs: Inputs,
    depth: &HostImage,
    offset: UVec2,
) -> Result<()> {
    commands.bind_job("host's depth", &[(JOB_IMAGE, Descriptor::View(depth.view, READ_LAYOUT))])?;
    depth.change_layout(commands, depth.layout_before, READ_LAYOUT);
    let (targets, pass) = (inputs.targets, at_offset(offset, 0));
    if targets.desc.rasterisers.hardware {
        commands.pass(c"import_depth", Stage::Draw, |commands| {
            let pipeline = whole_picture(&shaders::IMPORT_DEPTH_FRAG, DepthUse::Replaced);
            commands.cover(Attachments::depth(&targets.depth, true), pipeline, pass);
        });
    } else {
        commands.pass(c"import_depth", Stage::Compute, |commands| {
            inputs.over_pixels(commands, &shaders::IMPORT_DEPTH_COMP, pass);
        });
    }
    Ok(())
}

/// With `blends`, the host's colour stays where cullet drew nothing.
pub(crate) fn record_compose(
    commands: &mut Commands,
    inputs: Inputs,
    [color, depth]: [Option<HostImage>; 2],
    offset: UVec2,
    blends: bool,
) -> Result<()> {
    let targets = inputs.targets;
    let area = vk::Rect2D {
        offset: vk::Offset2D { x: offset.x as i32, y: offset.y as i32 },
        extent: targets.depth.desc.extent(),
    };
    commands.bind_job("picture", &[(JOB_IMAGE, Descriptor::Image(&targets.color))])?;
    commands.pass(c"compose", Stage::Draw, |commands| {
        if let Some(color) = color {
            let decodes = color.encoding() == Some(Encoding::Srgb);
            let pass = at_offset(offset, if decodes { COMPOSE_DECODED } else { COMPOSE_AS_IT_IS });
            let pipeline =
                GraphicsDesc { blends, ..whole_picture(&shaders::COMPOSE_FRAG, DepthUse::Ignored) };
            color.attached(commands, Layout::COLOR_ATTACHMENT_OPTIMAL, |commands, color| {
                commands.cover(
                    Attachments { area, depth: None, colors: [color, None] },
                    pipeline,
                    pass,
                );
            });
        }
        if let Some(depth) = depth {
            let pipeline = whole_picture(&shaders::COMPOSE_DEPTH_FRAG, DepthUse::Replaced);
            depth.attached(
                commands,
                Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
                |commands, depth| {
                    let attachments = Attachments { area, depth, colors: [None; 2] };
                    commands.cover(attachments, pipeline, at_offset(offset, 0));
                },
            );
        }
    });
    Ok(())
}
