//! Runs egui, and draws what it lays out.

use anyhow::Result;
use cullet::ash::vk;
use cullet::glam::UVec2;
use cullet::headless::Device;
use egui::epaint::ImageDelta;
use egui::{ClippedPrimitive, Context, TextureId, TextureOptions, Ui, ViewportId};
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, Options, RenderMode, Renderer};
use winit::event::WindowEvent;
use winit::window::Window;

use super::screen::Screen;
use super::swapchain::extent;

/// The side of the font atlas at most; every Vulkan device has this.
const ATLAS_PX: usize = 2048;

/// It is dropped only while the device is idle.
pub struct Overlay {
    input: egui_winit::State,
    renderer: Renderer<DefaultAllocator>,
    upload_pool: vk::CommandPool,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
    /// Last, since it must outlive the renderer.
    device: Device,
}

impl Overlay {
    pub fn new(screen: &Screen, context: Context) -> Result<Self> {
        let (device, window) = (screen.device().clone(), screen.window());
        let pixels_per_point = window.scale_factor() as f32;
        let (viewport, atlas_px) = (ViewportId::ROOT, Some(ATLAS_PX));
        let input = egui_winit::State::new(
            context,
            viewport,
            window,
            Some(pixels_per_point),
            None,
            atlas_px,
        );
        let renderer = Renderer::with_default_allocator(
            device.instance().raw(),
            device.physical(),
            device.raw().clone(),
            RenderMode::DynamicRendering(DynamicRendering {
                color_attachment_format: screen.format.format,
                depth_attachment_format: None,
                stencil_attachment_format: None,
            }),
            Options { in_flight_frames: screen.frames_in_flight(), ..Options::default() },
        )?;
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(device.queue_family());
        // SAFETY: the device has a queue of that family, and the pool is new.
        let upload_pool =
            unsafe { device.named("font uploads", device.raw().create_command_pool(&info, None)?) };
        Ok(Self { input, renderer, upload_pool, primitives: Vec::new(), pixels_per_point, device })
    }

    pub fn take_event(&mut self, window: &Window, event: &WindowEvent) {
        // All input goes through egui, and every frame is drawn anyway.
        let _ = self.input.on_window_event(window, event);
    }

    /// Lays out one frame, with the input since the last.
    pub fn run(&mut self, screen: &mut Screen, show: impl FnMut(&mut Ui)) -> Result<()> {
        let context = self.input.egui_ctx().clone();
        let mut output = context.run_ui(self.input.take_egui_input(screen.window()), show);
        self.input.handle_platform_output(screen.window(), output.platform_output);
        self.pixels_per_point = output.pixels_per_point;
        self.primitives = context.tessellate(output.shapes, output.pixels_per_point);

        // The fonts are the only texture. They are sent whole, because the renderer's partial
        // update starts from an undefined layout, which lets a driver discard the rest.
        let has_new_glyphs = !output.textures_delta.is_empty();
        output.textures_delta.clear();
        if has_new_glyphs {
            screen.queue.wait_for_all()?;
            let atlas =
                ImageDelta::full(context.fonts(|fonts| fonts.image()), TextureOptions::LINEAR);
            let queue = screen.queue.raw();
            self.renderer.set_texture(queue, self.upload_pool, TextureId::default(), &atlas)?;
        }
        Ok(())
    }

    /// Draws that frame, inside a render pass on the window.
    pub fn draw(&mut self, commands: vk::CommandBuffer, size: UVec2) -> Result<()> {
        Ok(self.renderer.cmd_draw(
            commands,
            extent(size),
            self.pixels_per_point,
            &self.primitives,
        )?)
    }
}

impl Drop for Overlay {
    fn drop(&mut self) {
        // SAFETY: each upload was waited for.
        unsafe { self.device.raw().destroy_command_pool(self.upload_pool, None) }
    }
}
