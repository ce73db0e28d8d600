//! cullet inside another Vulkan renderer, sharing its device, allocator, command buffers and images.
//!
//! `cargo run --example embed` saves embed.png. Set `CULLET_VALIDATE` for the validation layers.

pub mod host;

use ash::vk::Format;
use cullet::glam::UVec2;
use cullet::gpu::Gpu;
use cullet::renderer::{GpuScene, Renderer, Settings, Shot, Target, View};
use cullet::scene::{Scene, demo};
use host::{BoxPainter, Canvas, ColoredBox, Device, Options, Queue, Result};

pub const FRAMES: usize = 6;
pub const SKY: [f32; 4] = [0.1, 0.0, 0.3, 1.0];
/// Drawn before the city, part of which it hides.
pub const SLAB: ColoredBox =
    ColoredBox { min: [1.0, 0.0, 13.0], max: [4.5, 6.0, 14.0], color: [1.0, 0.0, 0.0, 1.0] };
/// Drawn after the city, which hides part of it.
pub const BEAM: ColoredBox =
    ColoredBox { min: [-40.0, 5.0, -8.0], max: [40.0, 6.5, -7.0], color: [0.0, 1.0, 0.0, 1.0] };

/// Flies through the city, and returns the last frame's RGBA bytes.
pub fn draw(options: &Options, city: &Scene, size: UVec2) -> Result<Vec<u8>> {
    let device = Device::new(options)?;
    let (capabilities, allocator) = (device.capabilities.clone(), device.allocator.clone());
    // SAFETY: the device was made with cullet's requirements, and the `Gpu` keeps it alive.
    let gpu =
        unsafe { Gpu::with_allocator(device.handles(), capabilities, allocator, device.clone()) };
    let mut renderer = Renderer::new(&gpu)?;
    let (scene, mut view) = (GpuScene::new(&gpu, city)?, View::new(size));

    let mut queue = Queue::new(&device)?;
    let canvas = Canvas::new(&device, [Format::R8G8B8A8_SRGB, Format::D32_SFLOAT], size)?;
    let boxes = BoxPainter::new(&device, canvas.formats())?;
    let target = Target {
        color: Some(canvas.color.lend(Canvas::LAYOUT, Canvas::LAYOUT)),
        depth: Some(canvas.depth.lend(Canvas::LAYOUT, Canvas::LAYOUT)),
        drawn_first: true,
        ..Target::default()
    };

    for &camera in &city.flight[..FRAMES] {
        let shot = Shot { scene: &scene, camera, settings: Settings::default() };
        let clip_from_world = camera.clip_from_world(size);
        queue.submit(|frame| {
            frame.render(&canvas, Some(SKY), |pass| boxes.draw(pass, clip_from_world, &SLAB));
            // SAFETY: the frame is recording, the images are as the target says, and the queue is
            // dropped before the renderer. cullet brings the barriers on both sides.
            unsafe { renderer.record_to(frame.recording, &mut view, &shot, &target)? };
            frame.render(&canvas, None, |pass| boxes.draw(pass, clip_from_world, &BEAM));
            Ok(())
        })?;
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
    host::save("embed.png", &rgba, size)?;
    options.check_validation()
}
