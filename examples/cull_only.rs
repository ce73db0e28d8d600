//! cullet only culls, and the host shades what is left with pipelines and GLSL of its own.
//!
//! `cargo run --example cull_only` saves cull_only.png. Set `CULLET_VALIDATE` for the validation layers.

pub mod host;

use ash::vk::{self, Format, ImageLayout as Layout, PipelineBindPoint as BindPoint};
use cullet::glam::UVec2;
use cullet::gpu::Gpu;
use cullet::renderer::{DrawList, GpuScene, Renderer, SampledDepth, Settings, Shot, View};
use cullet::scene::{Scene, demo};
use host::{Canvas, Device, Frame, Options, Pass, Queue, Result, Surfaces};
use shaderc::ShaderKind;

pub const FRAMES: usize = 6;
const FORMATS: [Format; 2] = [Format::R8G8B8A8_SRGB, Format::D32_SFLOAT];
const PAPER: [f32; 4] = [1.0, 1.0, 1.0, 1.0];

const VERTEX: &str = r#"#version 460
#define CULLET_VERTEX_SHADER
#include "cullet.glsl"

layout(location = 0) flat out uint material;
layout(location = 1) out Point { vec3 position; vec3 normal; vec4 uvs; vec4 color; } point;

void main() {
#ifdef BLENDED
    bool back_facing;
    CulletVertex vertex = cullet_blended_vertex(back_facing);
#else
    CulletVertex vertex = cullet_vertex();
#endif
    material = vertex.material;
    point.position = vertex.position;
    point.normal = vertex.normal;
    point.uvs = vec4(vertex.uv, vertex.second_uv);
    point.color = vertex.color;
}"#;

/// Three flat tones, by how squarely a surface faces the eye.
const FRAGMENT: &str = r#"#version 460
#define CULLET_FRAGMENT_SHADER
#include "cullet.glsl"

layout(location = 0) flat in uint material;
layout(location = 1) in Point { vec3 position; vec3 normal; vec4 uvs; vec4 color; } point;
layout(location = 0) out vec4 pixel;

void main() {
    vec4 base = cullet_base_color(material, point.uvs.xy, point.uvs.zw, point.color);
    vec3 face = cross(dFdx(point.position), dFdy(point.position));
    vec3 normal = point.normal == vec3(0.0) ? face : point.normal;
    float facing = abs(dot(normalize(normal), normalize(point.position)));
    pixel = vec4(base.rgb * (facing > 0.7 ? 0.9 : facing > 0.35 ? 0.6 : 0.3), 1.0);
#if defined(MASKED) || defined(BLENDED)
    if (cullet_is_hole(material, base.a)) discard;
#endif
#ifdef BLENDED
    pixel.a = base.a;
#endif
}"#;

/// The host's pipelines.
pub struct Painter {
    layout: vk::PipelineLayout,
    /// By whether they are masked, and then whether double-sided.
    solid: [[vk::Pipeline; 2]; 2],
    blended: vk::Pipeline,
}

impl Painter {
    pub fn new(device: &Device, renderer: &Renderer, formats: [Format; 2]) -> Result<Self> {
        let layout = device.pipeline_layout(&renderer.set_layouts(), 0)?;
        let vertex = |macros| device.shader(ShaderKind::Vertex, VERTEX, macros);
        let fragment = |macros| device.shader(ShaderKind::Fragment, FRAGMENT, macros);
        let pipeline = |shaders, surfaces| device.pipeline(layout, shaders, formats, surfaces);
        let solid_vertex = vertex(&[])?;
        let both = |fragment| -> Result<_> {
            let shaders = [solid_vertex, fragment];
            Ok([pipeline(shaders, Surfaces::OneSided)?, pipeline(shaders, Surfaces::DoubleSided)?])
        };
        Ok(Self {
            layout,
            solid: [both(fragment(&[])?)?, both(fragment(&["MASKED"])?)?],
            blended: pipeline([vertex(&["BLENDED"])?, fragment(&["BLENDED"])?], Surfaces::Blended)?,
        })
    }

    /// Records a whole frame, and returns the lists of its two phases.
    pub fn frame(
        &self,
        frame: &Frame,
        canvas: &Canvas,
        renderer: &mut Renderer,
        view: &mut View,
        shot: &Shot,
    ) -> Result<[DrawList; 2]> {
        // SAFETY: the frame is recording, the queue is dropped before the renderer, and the scene
        // is borrowed until the last draw.
        let early = unsafe { renderer.record_early_cull(frame.recording, view, shot)? };
        frame.render(canvas, Some(PAPER), |pass| self.draw(pass, &early));
        build_pyramid(frame, canvas, renderer, view)?;
        // SAFETY: as above.
        let late = unsafe { renderer.record_late_cull(frame.recording, view)? };
        frame.render(canvas, None, |pass| self.draw(pass, &late));
        // This one is only for the next frame's early cull.
        build_pyramid(frame, canvas, renderer, view)?;
        Ok([early, late])
    }

    fn draw(&self, &Pass { device, commands }: &Pass, list: &DrawList) {
        let point = BindPoint::GRAPHICS;
        // SAFETY: the list is this frame's, and each pipeline was made for what it draws.
        unsafe {
            device.cmd_bind_descriptor_sets(commands, point, self.layout, 0, &list.sets, &[]);
            for class in &list.classes {
                let sides = self.solid[usize::from(class.masked)];
                device.cmd_bind_pipeline(commands, point, sides[usize::from(class.double_sided)]);
                list.draw(device, commands, class);
            }
            device.cmd_bind_pipeline(commands, point, self.blended);
            list.draw_blended(device, commands);
        }
    }
}

fn build_pyramid(
    frame: &Frame,
    Canvas { depth, .. }: &Canvas,
    renderer: &mut Renderer,
    view: &mut View,
) -> Result<()> {
    let layout = Layout::READ_ONLY_OPTIMAL;
    let sampled = SampledDepth { view: depth.view, layout };
    frame.transition(depth, Canvas::LAYOUT, layout);
    // SAFETY: the frame is recording, and the image has just been put in that layout.
    unsafe { renderer.record_pyramid(frame.recording, view, sampled)? };
    frame.transition(depth, layout, Canvas::LAYOUT);
    Ok(())
}

/// Flies through the city, and returns the last frame's RGBA bytes.
pub fn draw(options: &Options, city: &Scene, size: UVec2) -> Result<Vec<u8>> {
    let device = Device::new(options)?;
    // SAFETY: the device was made with cullet's requirements, and the `Gpu` keeps it alive.
    let gpu = unsafe { Gpu::new(device.handles(), device.capabilities.clone(), device.clone())? };
    let mut renderer = Renderer::new(&gpu)?;
    let (scene, mut view) = (GpuScene::new(&gpu, city)?, View::new(size));

    let mut queue = Queue::new(&device)?;
    let canvas = Canvas::new(&device, FORMATS, size)?;
    let painter = Painter::new(&device, &renderer, FORMATS)?;
    for &camera in &city.flight[..FRAMES] {
        let shot = Shot { scene: &scene, camera, settings: Settings::default() };
        queue.submit(|frame| painter.frame(frame, &canvas, &mut renderer, &mut view, &shot))?;
        // SAFETY: the queue has seen that frame's fence.
        for stats in unsafe { renderer.retire(queue.completed())? } {
            println!("frame {}: {} triangles", stats.frame_number, stats.counts.triangles.kept());
        }
    }
    queue.read(&canvas.color, Canvas::LAYOUT)
}

pub fn main() -> Result<()> {
    let (options, size) = (Options::from_env(), UVec2::new(640, 360));
    let rgba = draw(&options, &demo::city(demo::Scale::Small)?.build(&|_| ()), size)?;
    host::save("cull_only.png", &rgba, size)?;
    options.check_validation()
}
