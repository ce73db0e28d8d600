//! Devices, raster paths and the promise.

use std::sync::Mutex;

use cullet::glam::{DVec3, UVec2};
use cullet::headless::{DeviceOptions, Headless, Outcome};
use cullet::math::{Camera, Lens, Projection, drawn_error_px};
use cullet::renderer::{Counts, Culls, GpuScene, Picture, Raster, Settings, Shot, View};
use cullet::scene::Scene;

pub const SIZE: UVec2 = UVec2::new(160, 120);

pub fn device_options() -> DeviceOptions {
    DeviceOptions {
        device: Some(std::env::var("CULLET_TEST_DEVICE").unwrap_or("llvmpipe".into())),
        validate: std::env::var_os("CULLET_TEST_NO_VALIDATION").is_none(),
        restrict: None,
    }
}

/// The setting with which a picture of `size` really has this error, and so coarse meshes.
pub fn allowing(error_px: f32, size: UVec2) -> f32 {
    error_px / drawn_error_px(1.0, size)
}

/// One way of drawing, on a device that can.
pub struct Path<'a> {
    pub headless: &'a mut Headless,
    pub settings: Settings,
    pub name: &'static str,
}

/// Runs `test` on every raster path, at full detail unless it asks otherwise.
pub fn on_every_path(mut test: impl FnMut(&mut Path)) {
    // Devices are passed from test to test, since making their pipelines takes most of the time.
    static IDLE: Mutex<Vec<[Headless; 2]>> = Mutex::new(Vec::new());
    let idle = IDLE.lock().unwrap().pop();
    let mut devices = idle.unwrap_or_else(|| {
        let lesser = DeviceOptions {
            restrict: Some(|device| device.mesh_shaders = false),
            ..device_options()
        };
        [device_options(), lesser].map(|options| Headless::new(&options).unwrap())
    });
    for (name, device, raster, prepass) in [
        ("indirect", 0, Raster::Indirect, true),
        ("indirect without a prepass", 0, Raster::Indirect, false),
        ("mesh", 0, Raster::Mesh, true),
        ("compute", 0, Raster::Compute, true),
        ("mixed", 0, Raster::Mixed, true),
        ("mixed without mesh shaders", 1, Raster::Mixed, true),
    ] {
        // Shown if the test fails.
        println!("on {name}");
        let settings = Settings { raster, prepass, lod_error_px: 0.0, ..Settings::default() };
        test(&mut Path { headless: &mut devices[device], settings, name });
    }
    IDLE.lock().unwrap().push(devices);
}

impl Path<'_> {
    pub fn upload(&mut self, scene: &Scene) -> GpuScene {
        self.headless.upload(scene).unwrap()
    }

    pub fn render_in(
        &mut self,
        view: &mut View,
        scene: &GpuScene,
        camera: Camera,
    ) -> (Picture, Outcome) {
        self.headless.render(view, &Shot { scene, camera, settings: self.settings }).unwrap()
    }

    pub fn render(&mut self, scene: &Scene, camera: Camera, size: UVec2) -> Picture {
        let scene = self.upload(scene);
        self.render_in(&mut View::new(size), &scene, camera).0
    }

    pub fn unculled(&mut self, scene: &GpuScene, camera: Camera, size: UVec2) -> Picture {
        let settings = Settings { culls: Culls::NONE, ..self.settings };
        self.headless.render(&mut View::new(size), &Shot { scene, camera, settings }).unwrap().0
    }

    /// Draws the view's next frame, and asserts that it is the one that no culling gives.
    #[track_caller]
    pub fn check_frame(
        &mut self,
        view: &mut View,
        scene: &GpuScene,
        camera: Camera,
    ) -> (Picture, Counts) {
        let (picture, outcome) = self.render_in(view, scene, camera);
        assert_same(&picture, &self.unculled(scene, camera, view.size), &format!("{camera:?}"));
        (picture, outcome.counts)
    }

    /// Checks each frame of a flight. Returns the last picture, and the counts of all frames together.
    #[track_caller]
    pub fn check_flight(
        &mut self,
        scene: &Scene,
        cameras: impl IntoIterator<Item = Camera>,
        size: UVec2,
    ) -> (Picture, Counts) {
        let (scene, mut view) = (self.upload(scene), View::new(size));
        let (mut last, mut total) = (None, Counts::default());
        for camera in cameras {
            let (picture, counts) = self.check_frame(&mut view, &scene, camera);
            last = Some(picture);
            total += counts;
        }
        (last.expect("a flight has frames"), total)
    }
}

/// Depth is the same to the bit. So is colour, but for the odd pixel where two surfaces cross.
#[track_caller]
pub fn assert_same(picture: &Picture, expected: &Picture, context: &str) {
    let differences = picture.differences(expected);
    assert_eq!(differences.depth, 0, "depth differs at {}: {context}", picture.size);
    assert!(differences.color_only <= picture.color.len() / 2000, "{differences:?}: {context}");
}

pub fn drawn_pixels(picture: &Picture) -> usize {
    picture.depth.iter().filter(|&&depth| depth > 0.0).count()
}

pub fn at<T: Copy>(pixels: &[T], size: UVec2, x: u32, y: u32) -> T {
    pixels[(y * size.x + x) as usize]
}

/// The share of pixels in which some channel differs by more than `steps`.
pub fn share_of_other_colors(a: &Picture, b: &Picture, steps: u8) -> f64 {
    let differs =
        |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > steps);
    a.color.iter().zip(&b.color).filter(differs).count() as f64 / a.color.len() as f64
}

pub fn perspective(eye: [f64; 3], target: [f64; 3]) -> Camera {
    Camera::look_at(
        eye.into(),
        target.into(),
        Projection::new(Lens::Perspective { fov_y_radians: 1.0 }, 0.1),
    )
}

/// Looks along -Z from `eye`.
pub fn orthographic(eye: [f64; 3], height: f32) -> Camera {
    let eye = DVec3::from(eye);
    Camera::look_at(eye, eye - DVec3::Z, Projection::new(Lens::Orthographic { height }, 0.0))
}

pub fn only(culls: &str) -> Culls {
    culls.parse().unwrap()
}
