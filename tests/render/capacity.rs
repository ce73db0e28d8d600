//! Too much to draw, and nothing to draw.

use std::assert_matches;

use cullet::Error;
use cullet::glam::{DAffine3, DVec3, UVec2, Vec3};
use cullet::headless::{DeviceOptions, Headless};
use cullet::math::{Camera, Projection};
use cullet::mesh::SourceMesh;
use cullet::renderer::{ListLimits, Overflow, Raster, Settings, Shot, View};
use cullet::scene::Scene;

use crate::rig::*;
use crate::shapes::*;

/// One triangle over each pixel centre of a `side` by `side` picture, at one unit a pixel.
fn specks(side: u32) -> Scene {
    let speck = soup(vec![
        Vec3::new(-0.3, -0.3, -1.0),
        Vec3::new(0.3, -0.3, -1.0),
        Vec3::new(0.0, 0.3, -1.0),
    ]);
    World::new().add(speck, lattice(side, 1).map(DAffine3::from_translation)).build()
}

fn limited(size: UVec2, initial: u32, most: u32) -> View {
    let mut view = View::new(size);
    view.list_limits = ListLimits { initial, most };
    view
}

#[test]
fn more_than_65535_workgroups_and_clusters_all_draw() {
    let scene = specks(300);
    on_every_path(|path| {
        let scene = path.upload(&scene);
        let (picture, outcome) = path.render_in(
            &mut View::new(UVec2::splat(300)),
            &scene,
            orthographic([0.0; 3], 300.0),
        );
        assert_eq!(drawn_pixels(&picture), 90_000);
        assert_eq!((outcome.counts.triangles.kept(), outcome.overflows), (90_000, 0));
        assert!(
            picture.color.iter().all(|&color| color == picture.color[0]),
            "each ID finds its triangle"
        );
    });
}

#[test]
fn one_item_too_many_is_reported_and_the_list_grows() {
    let scene = specks(10);
    on_every_path(|path| {
        let scene = &path.upload(&scene);
        let shot = Shot { scene, camera: orthographic([0.0; 3], 10.0), settings: path.settings };
        for (capacity, is_lost) in [(100, false), (99, true)] {
            let mut view = limited(UVec2::splat(10), capacity, u32::MAX);
            for expects_loss in [is_lost, false] {
                path.headless.submit(&mut view, &shot).unwrap();
                assert_eq!(path.headless.finish().unwrap()[0].lost_geometry(), expects_loss);
                assert_eq!(drawn_pixels(&path.headless.read(&view).unwrap()) < 100, expects_loss);
            }
        }
    });
}

#[test]
fn a_full_index_buffer_keeps_the_picture_whole() {
    let scene = World::new().add(square(80), [placed([0.0, 0.0, -1.0], [1.0; 3])]).build();
    on_every_path(|path| {
        let (scene, camera, mut view) = (
            &path.upload(&scene),
            orthographic([0.0; 3], 2.0),
            limited(UVec2::splat(200), 200, u32::MAX),
        );
        if path.settings.raster != Raster::Indirect {
            return;
        }
        for expected in [Overflow::SlowDraws, Overflow::None] {
            path.headless
                .submit(&mut view, &Shot { scene, camera, settings: path.settings })
                .unwrap();
            assert_eq!(path.headless.finish().unwrap()[0].overflow, expected);
            let picture = path.headless.read(&view).unwrap();
            assert_same(&picture, &path.unculled(scene, camera, view.size), "with few indices");
        }
    });
}

#[test]
fn lists_that_cannot_grow_give_the_whole_picture_in_batches() {
    let mut world = World::new();
    world.add(ball(12, 0.1), lattice(4, 2).map(|place| placed(place.into(), [0.6; 3])));
    world.add(ball(64, 0.1), [placed([1.0, 0.0, -3.0], [3.0; 3])]);
    let scene = world.fence().add(square(12), [placed([0.0, 0.0, 2.0], [1.5; 3])]).build();
    on_every_path(|path| {
        let (scene, mut view) = (path.upload(&scene), limited(SIZE, 4, 16));
        for eye in [[0.0, 0.0, 5.0], [3.0, 1.0, 4.0]] {
            let camera = perspective(eye, [0.0; 3]);
            let (picture, outcome) = path.render_in(&mut view, &scene, camera);
            assert!(outcome.batches > 4 && outcome.overflows > 0, "{outcome:?}");
            assert_same(&picture, &path.unculled(&scene, camera, SIZE), "in batches");
        }
    });
}

#[test]
fn more_instances_times_clusters_than_an_id_holds() {
    // 2^25 clusters of 128 triangles fill 32 bits.
    let places = lattice(500, 1)
        .map(|place| placed((place * 3.0 + DVec3::new(1.5, 1.5, -4.0)).into(), [1.0; 3]));
    let scene = World::new().add(ball(100, 0.1), places).build();
    assert!(scene.meshes()[1].cluster_count() * scene.instances().len() > 1 << 25);
    let alone = World::new().add(ball(100, 0.1), [placed([750.0, 750.0, -4.0], [1.0; 3])]).build();
    on_every_path(|path| {
        let camera = Camera {
            projection: Projection { far: Some(9.0), ..orthographic([0.0; 3], 2.5).projection },
            ..orthographic([750.0, 750.0, 0.0], 2.5)
        };
        let [crowded, alone] =
            [&scene, &alone].map(|scene| path.render(scene, camera, UVec2::splat(64)));
        assert!(drawn_pixels(&alone) > 1500);
        assert_eq!(share_of_other_colors(&crowded, &alone, 0), 0.0);
    });
}

#[test]
fn nothing_to_draw_is_the_sky() {
    let line = soup(vec![Vec3::ZERO, Vec3::X, Vec3::X * 2.0]);
    let in_view = [placed([0.0, 0.0, -3.0], [1.0; 3])];
    let scenes = [
        Scene::default(),
        World::new().build(),
        World::new().add(SourceMesh::default(), in_view).add(line, in_view).build(),
        World::new().block([-1.0, -1.0, 5.0], [1.0, 1.0, 6.0]).build(),
        World::new()
            .add(
                ball(16, 0.0),
                [[0.0; 3], [1.0, 0.0, 0.0]].map(|scale| placed([0.0, 0.0, -3.0], scale)),
            )
            .build(),
    ];
    on_every_path(|path| {
        for (scene, camera) in scenes.iter().flat_map(|scene| {
            [(scene, perspective([0.0; 3], [0.0, 0.0, -1.0])), (scene, orthographic([0.0; 3], 4.0))]
        }) {
            let (picture, counts) = path.check_flight(scene, [camera; 2], SIZE);
            assert_eq!((drawn_pixels(&picture), counts.triangles.kept()), (0, 0));
            let [red, _, blue, alpha] = picture.color[0];
            assert!(blue > red && alpha == 255);
        }
    });
}

#[test]
fn a_lesser_device_says_what_it_lacks_and_still_draws() {
    let restrict = |device: &mut cullet::gpu::Capabilities| {
        (device.mesh_shaders, device.compute_raster, device.pipeline_statistics) =
            (false, false, false);
        device.limits.max_storage_buffer_range = 1 << 20;
    };
    let mut headless =
        Headless::new(&DeviceOptions { restrict: Some(restrict), ..device_options() }).unwrap();
    let too_large = headless.upload(&specks(200)).err().unwrap();
    assert_matches!(too_large, Error::Limit { what: "bytes of instances", .. });

    let scene = &headless.upload(&specks(120)).unwrap();
    let shot = |raster| Shot {
        scene,
        camera: orthographic([0.0; 3], 120.0),
        settings: Settings { raster, ..Settings::default() },
    };
    let mut view = View::new(UVec2::splat(120));
    for (raster, feature) in
        [(Raster::Mesh, "VK_EXT_mesh_shader"), (Raster::Compute, "shaderBufferInt64Atomics")]
    {
        assert!(headless.draw(&mut view, &shot(raster)).unwrap_err().to_string().contains(feature));
    }
    let (picture, outcome) = headless.render(&mut view, &shot(Raster::Auto)).unwrap();
    assert_eq!((drawn_pixels(&picture), outcome.raster), (120 * 120, Raster::Indirect));
    assert!(outcome.batches > 1);
}
