//! The host's own geometry: plain boxes, of which cullet knows nothing.

use ash::vk;
use cullet::glam::{DMat4, DVec3, Mat4, Vec4};
use shaderc::ShaderKind;

use super::{Device, Pass, Result, Surfaces};

const VERTEX: &str = "#version 460
layout(push_constant) uniform Box { mat4 clip_from_box; vec4 box_color; };
layout(location = 0) flat out vec4 color;

void main() {
    const vec2 SQUARE[] = { vec2(0, 0), vec2(1, 0), vec2(1, 1), vec2(0, 0), vec2(1, 1), vec2(0, 1) };
    int face = gl_VertexIndex / 6, axis = face / 2;
    vec3 corner = vec3(SQUARE[gl_VertexIndex % 6], face % 2);
    gl_Position = clip_from_box * vec4(axis == 0 ? corner : axis == 1 ? corner.zxy : corner.yzx, 1.0);
    color = vec4(box_color.rgb * (1.0 - 0.3 * axis), 1.0);
}";

const FRAGMENT: &str = "#version 460
layout(location = 0) flat in vec4 color;
layout(location = 0) out vec4 pixel;

void main() {
    pixel = color;
}";

#[derive(Clone, Copy)]
pub struct ColoredBox {
    pub min: [f64; 3],
    pub max: [f64; 3],
    pub color: [f32; 4],
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Constants {
    clip_from_box: Mat4,
    color: Vec4,
}

#[derive(Clone, Copy)]
pub struct BoxPainter {
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
}

impl BoxPainter {
    /// For a canvas of these colour and depth formats.
    pub fn new(device: &Device, formats: [vk::Format; 2]) -> Result<Self> {
        let layout = device.pipeline_layout(&[], size_of::<Constants>() as u32)?;
        let shaders = [
            device.shader(ShaderKind::Vertex, VERTEX, &[])?,
            device.shader(ShaderKind::Fragment, FRAGMENT, &[])?,
        ];
        let pipeline = device.pipeline(layout, shaders, formats, Surfaces::DoubleSided)?;
        Ok(Self { layout, pipeline })
    }

    pub fn draw(&self, pass: &Pass, clip_from_world: DMat4, drawn: &ColoredBox) {
        let (min, max) = (DVec3::from(drawn.min), DVec3::from(drawn.max));
        let world_from_box = DMat4::from_translation(min) * DMat4::from_scale(max - min);
        let clip_from_box = (clip_from_world * world_from_box).as_mat4();
        let constants = Constants { clip_from_box, color: drawn.color.into() };
        let (Pass { device, commands }, bytes) = (pass, bytemuck::bytes_of(&constants));
        // SAFETY: the command buffer is in a render pass, and the pipeline needs only the constants.
        unsafe {
            device.cmd_bind_pipeline(*commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            device.cmd_push_constants(
                *commands,
                self.layout,
                vk::ShaderStageFlags::VERTEX,
                0,
                bytes,
            );
            device.cmd_draw(*commands, 36, 1, 0, 0);
        }
    }
}
