//! The examples' host, with a `Headless` beside it to say what pictures should be.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use ash::vk::Format;
use cullet::glam::UVec2;
use cullet::gpu::{DeviceHandles, Gpu};
use cullet::headless::Headless;
use cullet::math::Camera;
use cullet::renderer::{
    FrameStats, GpuScene, Picture, Raster, Recording, Renderer, Settings, Shot, Target, View,
};
use cullet::scene::Scene;

use crate::host::{BoxPainter, Canvas, ColoredBox, Device, Image, Options, Queue};
use crate::pixels::{self, Rgba};
use crate::render_rig::device_options;
use crate::spy;

pub const PLAIN: [Format; 2] = [Format::R8G8B8A8_UNORM, Format::D32_SFLOAT];
pub const DEPTH_FORMATS: [Format; 5] = [
    Format::D32_SFLOAT,
    Format::D16_UNORM,
    Format::D32_SFLOAT_S8_UINT,
    Format::X8_D24_UNORM_PACK32,
    Format::D24_UNORM_S8_UINT,
];
/// What the host clears to.
pub const BACKDROP: [f32; 4] = [0.2, 0.0, 0.4, 1.0];

pub struct Rig {
    // Dropped first: it waits for the renderer's frames.
    pub queue: Queue,
    pub renderer: Renderer,
    pub gpu: Arc<Gpu>,
    pub device: Arc<Device>,
    pub settings: Settings,
    headless: Headless,
    box_painters: HashMap<[Format; 2], BoxPainter>,
    options: Options,
}

/// Lends `test` the rig, and fails if the validation layers then have anything to say.
pub fn with_rig(test: impl FnOnce(&mut Rig)) {
    // Tests take turns with one, since making its pipelines takes most of the time.
    static IDLE: Mutex<Option<Rig>> = Mutex::new(None);
    let mut idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner);
    let mut rig = idle.take().unwrap_or_else(Rig::new);
    rig.settings = Settings { raster: Raster::Indirect, lod_error_px: 0.0, ..Settings::default() };
    test(&mut rig);
    rig.finish();
    *idle = Some(rig);
}

pub fn on_every_path(mut test: impl FnMut(&mut Rig)) {
    with_rig(|rig| {
        let (settings, paths) = (rig.settings, Raster::FIXED.map(|raster| (raster, true)));
        for (raster, prepass) in paths.into_iter().chain([(Raster::Indirect, false)]) {
            // Shown if the test fails.
            println!("on {raster}, with prepass {prepass}");
            rig.settings = Settings { raster, prepass, ..settings };
            test(rig);
            rig.finish();
        }
    });
}

/// Both images of a canvas, in the layout that the host draws in.
pub fn target_of(canvas: &Canvas, drawn_first: bool) -> Target {
    let before = if drawn_first { Canvas::LAYOUT } else { ash::vk::ImageLayout::UNDEFINED };
    let [color, depth] =
        [canvas.color, canvas.depth].map(|image| Some(image.lend(before, Canvas::LAYOUT)));
    Target { color, depth, drawn_first, ..Target::default() }
}

impl Rig {
    fn new() -> Self {
        let chosen = device_options();
        let options = Options::new(chosen.device.clone(), chosen.validate);
        let device = Device::new(&options).unwrap();
        let handles = DeviceHandles { device: &spy::counting(&device), ..device.handles() };
        let (capabilities, allocator) = (device.capabilities.clone(), device.allocator.clone());
        // SAFETY: the device was made with cullet's requirements, and the `Gpu` keeps it alive.
        let gpu = unsafe { Gpu::with_allocator(handles, capabilities, allocator, device.clone()) };
        Self {
            queue: Queue::new(&device).unwrap(),
            renderer: Renderer::new(&gpu).unwrap(),
            gpu,
            device,
            settings: Settings::default(),
            headless: Headless::new(&chosen).unwrap(),
            box_painters: HashMap::new(),
            options,
        }
    }

    pub fn upload(&self, scene: &Scene) -> GpuScene {
        GpuScene::new(&self.gpu, scene).unwrap()
    }

    pub fn shot<'a>(&self, scene: &'a GpuScene, camera: Camera) -> Shot<'a> {
        Shot { scene, camera, settings: self.settings }
    }

    /// The picture with the same settings and no host.
    pub fn expected(&mut self, scene: &Scene, camera: Camera, mut view: View) -> Picture {
        let scene = self.headless.upload(scene).unwrap();
        let shot = self.shot(&scene, camera);
        self.headless.render(&mut view, &shot).unwrap().0
    }

    pub fn canvas(&self, formats: [Format; 2], size: UVec2) -> Canvas {
        Canvas::new(&self.device, formats, size).unwrap()
    }

    pub fn box_painter(&mut self, formats: [Format; 2]) -> BoxPainter {
        let new = || BoxPainter::new(&self.device, formats).unwrap();
        *self.box_painters.entry(formats).or_insert_with(new)
    }

    /// Has the host clear a canvas, and draw boxes on it.
    pub fn draw_first(&mut self, canvas: &Canvas, camera: Camera, boxes: &[ColoredBox]) {
        let painter = self.box_painter(canvas.formats());
        let clip_from_world = camera.clip_from_world(canvas.color.size);
        let submitted = self.queue.submit(|frame| {
            frame.render(canvas, Some(BACKDROP), |pass| {
                boxes.iter().for_each(|drawn| painter.draw(pass, clip_from_world, drawn));
            });
            Ok(())
        });
        submitted.unwrap();
    }

    /// Submits a frame with one call to the renderer. If that fails, it must have recorded nothing.
    #[track_caller]
    pub fn call<T>(
        &mut self,
        record: impl FnOnce(&mut Renderer, Recording) -> cullet::Result<T>,
    ) -> cullet::Result<T> {
        let before = spy::barriers();
        let result = self.queue.submit(|frame| Ok(record(&mut self.renderer, frame.recording)));
        let result = result.unwrap();
        assert_eq!(spy::barriers() > before, result.is_ok(), "only a call that works records");
        result
    }

    #[track_caller]
    pub fn draw_to(&mut self, view: &mut View, shot: &Shot, target: &Target) -> cullet::Result<()> {
        // SAFETY: the queue keeps the contract of `Recording`, and tests describe their images truly.
        self.call(|renderer, recording| unsafe {
            renderer.record_to(recording, view, shot, target)
        })
    }

    /// Waits for all frames, checks validation, and returns their reports.
    #[track_caller]
    pub fn finish(&mut self) -> Vec<FrameStats> {
        self.queue.wait().unwrap();
        if let Err(messages) = self.options.check_validation() {
            panic!("{messages}");
        }
        // SAFETY: just waited for.
        unsafe { self.renderer.retire(self.queue.completed()) }.unwrap()
    }

    pub fn colors(&mut self, image: &Image) -> Vec<Rgba> {
        pixels::colors(&self.queue.read(image, Canvas::LAYOUT).unwrap(), image.format)
    }

    pub fn depths(&mut self, image: &Image) -> Vec<f32> {
        pixels::depths(&self.queue.read(image, Canvas::LAYOUT).unwrap(), image.format)
    }
}
