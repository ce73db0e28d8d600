//! A device with the least that Vulkan 1.3 allows, or that cullet accepts where that is more.

use cullet::Error;
use cullet::glam::UVec2;
use cullet::gpu::Capabilities;
use cullet::headless::{DeviceOptions, Headless};
use cullet::math::Camera;
use cullet::renderer::{Raster, Settings, Shot, View};
use cullet::scene::{ColorSpace, Scene, Texture};

use crate::blending::unlit;
use crate::changes::plain_texture;
use crate::rig::*;
use crate::shapes::*;

const LONGEST_SIDE: u32 = 4096;

fn lower_to_minimums(device: &mut Capabilities) {
    device.pipeline_statistics = false;
    device.exact_sample_counts = false;
    device.anisotropy = false;
    let limits = &mut device.limits;
    limits.max_image_dimension2_d = LONGEST_SIDE;
    limits.max_framebuffer_width = LONGEST_SIDE;
    limits.max_framebuffer_height = LONGEST_SIDE;
    limits.max_storage_buffer_range = 1 << 27;
    limits.max_draw_indirect_count = (1 << 16) - 1;
    limits.max_per_stage_descriptor_samplers = 16;
    limits.max_per_stage_descriptor_sampled_images = 16;
    limits.max_per_stage_resources = 128;
    limits.max_descriptor_set_samplers = 96;
    limits.max_descriptor_set_sampled_images = 96;
    limits.max_sampler_anisotropy = 1.0;
    limits.sub_pixel_precision_bits = 4;
}

fn open(restrict: fn(&mut Capabilities)) -> Headless {
    Headless::new(&DeviceOptions { restrict: Some(restrict), ..device_options() }).unwrap()
}

/// Balls behind a wall, a fence and glass, over a floor.
fn yard() -> Scene {
    let mut world = World::new();
    world.block([-20.0, -3.0, -20.0], [20.0, -2.0, 20.0]).block([-4.0, -2.0, 1.0], [0.0, 3.0, 1.5]);
    world.add(ball(16, 0.1), lattice(4, 3).map(|place| placed(place.into(), [0.4; 3])));
    world.fence().add(square(4), [placed([1.0, 0.0, 2.0], [1.0; 3])]);
    world.paint(unlit([0.0, 1.0, 0.0, 0.5])).add(square(2), [placed([0.5, 0.5, 3.0], [0.5; 3])]);
    world.build()
}

fn in_front() -> Camera {
    perspective([0.0, 0.0, 7.0], [0.0; 3])
}

#[test]
fn every_path_keeps_the_promise_with_shadows_and_blending() {
    let mut devices = [
        open(lower_to_minimums),
        open(|device| {
            lower_to_minimums(device);
            device.mesh_shaders = false;
        }),
    ];
    let scene = yard();
    let cameras = [perspective([3.0, 1.0, 6.0], [0.0; 3]), in_front(), in_front()];
    on_every_path(|full| {
        full.settings.shadows = true;
        let has_mesh_shaders = full.headless.gpu().capabilities().mesh_shaders;
        let mut least = Path { headless: &mut devices[usize::from(!has_mesh_shaders)], ..*full };
        let (picture, counts) = least.check_flight(&scene, cameras, SIZE);
        assert!(counts.instances.hidden > 0 && drawn_pixels(&picture) > 5000, "{counts:?}");
        let expected = full.render(&scene, cameras[2], SIZE);
        assert_eq!(picture.differences(&expected).depth, 0);
        // The full device may filter the fence anisotropically.
        assert!(share_of_other_colors(&picture, &expected, 2) < 0.01);
    });
}

#[test]
fn passing_a_limit_is_an_error_that_names_it() {
    let mut headless = open(lower_to_minimums);
    let what = |error| match error {
        Error::Limit { what, .. } => what,
        other => panic!("{other}"),
    };
    let row = |width: u32| {
        Texture::new(UVec2::new(width, 1), vec![255; 4 * width as usize], ColorSpace::Srgb).unwrap()
    };
    let mut scene = headless.upload(&World::new().block([-1.0; 3], [1.0; 3]).build()).unwrap();
    let too_wide = scene.add_texture(row(LONGEST_SIDE + 1)).unwrap_err();
    assert_eq!(what(too_wide), "texels along a texture's side");
    scene.add_texture(row(LONGEST_SIDE)).unwrap();
    let too_many = (0..16).find_map(|_| scene.add_texture(plain_texture([0; 4])).err());
    assert_eq!(too_many.map(what), Some("textures"));

    let shot = Shot {
        scene: &scene,
        camera: orthographic([0.0, 0.0, 7.0], 1.0),
        settings: Settings::default(),
    };
    let mut view = View::new(UVec2::new(LONGEST_SIDE + 1, 4));
    assert_eq!(
        what(headless.draw(&mut view, &shot).unwrap_err()),
        "pixels along the picture's side"
    );
    view.size.x = LONGEST_SIDE;
    assert_eq!(drawn_pixels(&headless.render(&mut view, &shot).unwrap().0), 8 * 4);
}

#[test]
fn more_draws_than_one_command_may_have_come_in_batches() {
    // The real minimum takes four million clusters to reach.
    let headless = &mut open(|device| device.limits.max_draw_indirect_count = 2);
    let settings = Settings { raster: Raster::Indirect, ..Settings::default() };
    let mut path = Path { headless, settings, name: "indirect" };
    let places = lattice(16, 1).map(|place| placed(place.into(), [0.5; 3]));
    let scene = path.upload(&World::new().add(square(1), places).build());
    let (mut view, camera) = (View::new(UVec2::splat(32)), orthographic([0.0, 0.0, 1.0], 16.0));
    let (picture, outcome) = path.render_in(&mut view, &scene, camera);
    assert!(outcome.batches > 1, "{outcome:?}");
    assert_eq!(drawn_pixels(&picture), 32 * 32);
}

#[test]
fn textures_that_are_bound_as_update_after_bind_look_the_same() {
    let settings = Settings { raster: Raster::Indirect, ..Settings::default() };
    let restrictions: [fn(&mut Capabilities); 2] =
        [|_| (), |device| device.textures_update_after_bind = true];
    let [plain, after_bind] = restrictions.map(|restrict| {
        let mut path = Path { headless: &mut open(restrict), settings, name: "indirect" };
        path.render(&yard(), in_front(), SIZE)
    });
    assert_same(&after_bind, &plain, "update-after-bind");
}

#[test]
fn shadows_that_cannot_fit_are_an_error_and_the_renderer_goes_on() {
    let mut headless = open(|device| device.limits.max_draw_indirect_count = 2);
    let places = lattice(32, 1).map(|place| placed(place.into(), [0.5; 3]));
    let mut scene = World::new().add(square(1), places).build();
    scene.lighting.to_sun = cullet::glam::Vec3::new(0.1, 0.1, 1.0);
    let scene = headless.upload(&scene).unwrap();
    let settings = Settings { raster: Raster::Indirect, shadows: true, ..Settings::default() };
    let mut shot = Shot { scene: &scene, camera: orthographic([0.0, 0.0, 1.0], 32.0), settings };
    let mut view = View::new(UVec2::splat(64));
    let error = headless.draw(&mut view, &shot).unwrap_err();
    assert!(error.to_string().contains("shadows"), "{error}");
    shot.settings.shadows = false;
    assert!(drawn_pixels(&headless.render(&mut view, &shot).unwrap().0) > 0);
}
