//! Runs egui, and draws what it lays out.

use anyhow::Result;
use cullet::ash::vk;
use cullet::glam::UVec2;
use egui::{ClippedPrimitive, Context, Ui, ViewportId};
use winit::event::WindowEvent;
use winit::window::Window;

use super::painter::Painter;
use super::screen::Screen;

/// The side of the font atlas at most; every Vulkan device has this.
const ATLAS_PX: usize = 2048;

/// It is dropped only while the device is idle.
pub struct Overlay {
    input: egui_winit::State,
    painter: Painter,
    primitives: Vec<ClippedPrimitive>,
    pixels_per_point: f32,
}

impl Overlay {
    pub fn new(screen: &Screen, context: Context) -> Result<Self> {
        let window = screen.window();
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
        Ok(Self { input, painter: Painter::new(screen)?, primitives: Vec::new(), pixels_per_point })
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

        // The fonts are the only texture, and change too seldom to be worth sending in parts.
        let has_new_glyphs = !output.textures_delta.is_empty();
        output.textures_delta.clear();
        if has_new_glyphs {
            self.painter.set_atlas(&mut screen.queue, &context.fonts(|fonts| fonts.image()))?;
        }
        Ok(())
    }

    /// Draws that frame.
    ///
    /// # Safety
    /// As [`Painter::draw`].
    pub unsafe fn draw(&mut self, commands: vk::CommandBuffer, size: UVec2) -> Result<()> {
        // SAFETY: the caller's contract.
        unsafe { self.painter.draw(commands, size, self.pixels_per_point, &self.primitives) }
    }
}
