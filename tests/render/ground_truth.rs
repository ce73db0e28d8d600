//! With no culling, the picture is right: it is what rays see, with no crack and no overlap.

use cullet::glam::{DAffine3, DMat3, DVec3, UVec2, Vec2, Vec3};
use cullet::math::{Camera, Projection};
use cullet::renderer::{Culls, Picture, View};
use cullet::scene::demo;

use crate::ray_cast::RayCast;
use crate::rig::*;
use crate::shapes::*;

#[test]
fn every_kind_of_camera_sees_what_rays_see() {
    let shear = DAffine3::from_mat3(DMat3::from_cols(
        DVec3::X,
        DVec3::new(0.8, 1.0, 0.0),
        DVec3::new(0.0, 0.4, 0.6),
    ));
    let mut world = World::new();
    world.add(
        ball(20, 0.2),
        [
            placed([0.0; 3], [1.0; 3]),
            placed([2.0, 0.5, -1.0], [-1.0, 0.6, 1.4]),
            placed([-2.0, 0.0, 0.0], [1.0; 3]) * shear,
        ],
    );
    world.block([-300.0, -2.0, -300.0], [300.0, -1.0, 300.0]);
    world
        .double_sided()
        .add(square(3), [placed([0.5, 1.0, 1.5], [0.5; 3]) * DAffine3::from_rotation_y(2.6)]);
    let (scene, size) = (world.build(), UVec2::new(97, 61));

    let (wide, flat) =
        (perspective([1.0, 1.5, 4.0], [0.0; 3]), orthographic([0.0; 3], 5.0).projection);
    for projection in [
        wide.projection,
        Projection { near: 3.6, far: Some(9.0), ..wide.projection },
        Projection { shift_px: Vec2::new(20.3, -9.6), ..wide.projection },
        flat,
        Projection { near: 3.6, far: Some(5.5), shift_px: Vec2::new(0.3, 0.4), ..flat },
    ] {
        let camera = Camera { projection, ..wide };
        let rays = RayCast::new(&world.source, &camera, size);
        on_every_path(|path| {
            let scene = path.upload(&scene);
            rays.assert_matches(&path.unculled(&scene, camera, size));
        });
    }
}

#[test]
fn a_floor_ten_kilometres_wide_is_level_underfoot() {
    // In one mesh with fine detail, so that nothing about the mesh as a whole gives the floor away.
    let mut corners = corners_of(&ball(16, 0.0));
    corners.extend(
        [(-1.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, 1.0), (1.0, -1.0)]
            .map(|(x, z)| Vec3::new(x, 0.0, z) * 5e3),
    );
    let scene = World::new().add(soup(corners), [DAffine3::IDENTITY]).build();
    on_every_path(|path| {
        for side in [3.0, 4.0, -5.0] {
            let camera = perspective([side, 2.0, 9.0], [side * 0.5, 0.0, 3.0]);
            let picture = path.render(&scene, camera, UVec2::new(161, 121));
            let expected = (2.0 / -camera.forward().y) as f32;
            let distance = at(&picture.distances(), picture.size, 80, 60);
            let tolerance = if path.name == "compute" { 1e-5 } else { 1e-3 };
            assert!((distance / expected - 1.0).abs() < tolerance, "{distance} for {expected}");
        }
    });
}

#[test]
fn a_dense_mesh_is_rounded_too_finely_to_tell_from_close_by() {
    let mut world = World::new();
    world.add(ball(140, 0.1), [DAffine3::IDENTITY]);
    let (scene, size, camera) =
        (world.build(), UVec2::new(32, 24), perspective([0.1, 0.2, 1.25], [0.0; 3]));
    let rays = RayCast::new(&world.source, &camera, size);
    on_every_path(|path| rays.assert_matches(&path.render(&scene, camera, size)));
}

#[test]
fn a_thin_axis_keeps_its_shape_for_an_instance_that_stretches_it() {
    let mut world = World::new();
    world.add(
        sheet(140, |uv| (uv * 2.0 - 1.0).extend(1e-5 * (uv.x * 9.0).sin())),
        [placed([0.0; 3], [1.0, 1.0, 2e4])],
    );
    let (scene, size, camera) =
        (world.build(), UVec2::new(32, 24), perspective([0.1, 0.2, 1.5], [0.0; 3]));
    let rays = RayCast::new(&world.source, &camera, size);
    on_every_path(|path| rays.assert_matches(&path.render(&scene, camera, size)));
}

#[test]
fn a_floor_has_no_crack_between_triangles_of_any_size() {
    // From far smaller than a pixel to passing behind the eye, so every route has neighbours on another.
    let spread = |t: f32| (t * 2.0 - 1.0).powi(5) * 400.0;
    let floor = sheet(120, |uv| Vec3::new(spread(uv.x), 0.0, -spread(uv.y)));
    let scene = World::new().add(floor, [DAffine3::from_rotation_y(0.3)]).build();
    on_every_path(|path| {
        let scene = path.upload(&scene);
        for step in 0..8 {
            let (angle, reach) = (f64::from(step) * 0.8, f64::from(step) * 0.6);
            let camera = perspective([angle.cos() * reach, 3.0, angle.sin() * reach], [0.0; 3]);
            let (picture, outcome) =
                path.render_in(&mut View::new(UVec2::new(400, 300)), &scene, camera);
            assert_eq!(drawn_pixels(&picture), 400 * 300, "step {step}");
            if path.name.starts_with("mixed") {
                assert!(
                    (1..outcome.counts.clusters.kept()).contains(&outcome.counts.compute_clusters),
                    "both rasterisers draw"
                );
            }
        }
    });
}

#[test]
fn a_sample_on_an_edge_belongs_to_the_triangle_right_of_it_or_below() {
    on_every_path(|path| {
        // Small, large and tiled, with every edge through pixel centres.
        for half in [2, 20, 100] {
            let scene = World::new()
                .add(square(1), [placed([0.5, 0.5, -1.0], [f64::from(half); 3])])
                .build();
            let picture = path.render(&scene, orthographic([0.0; 3], 256.0), UVec2::splat(256));
            assert_eq!(drawn_pixels(&picture), (4 * half * half) as usize);
            assert!(
                at(&picture.depth, picture.size, 128 - half, 127 - half) > 0.0,
                "the top left corner is in"
            );
        }
    });
}

#[test]
fn all_paths_draw_the_same_demo() {
    let source = demo::city(demo::Scale::Small).unwrap();
    let (camera, scene) = (source.flight[30], source.build(&|_| ()));
    let (size, mut first) = (UVec2::new(320, 180), None::<Picture>);
    on_every_path(|path| {
        (path.settings.lod_error_px, path.settings.culls) = (allowing(1.0, size), Culls::default());
        let picture = path.render(&scene, camera, size);
        let first = first.get_or_insert_with(|| picture.clone());
        // 1e-4 at 1080 rows; snapping shifts a slanted surface by six times as much at 180.
        let apart = first
            .distances()
            .into_iter()
            .zip(picture.distances())
            .filter(|(a, b)| (a - b).abs() > a * 6e-4)
            .count();
        assert!(
            apart as f64 <= picture.depth.len() as f64 * 0.0005,
            "{apart} pixels differ in depth"
        );
        assert!(share_of_other_colors(first, &picture, 12) < 0.005);
        assert!(drawn_pixels(&picture) > picture.depth.len() / 2);
    });
}

#[test]
fn long_slivers_at_every_angle_cover_what_rays_see_and_leave_no_crack() {
    // A fan, of which every third blade is missing or none is. Each is about 100 pixels by 1.
    let blade = |nth: u32| {
        let tip = |nth: u32| Vec2::from_angle((nth % 600) as f32 / 600.0 * std::f32::consts::TAU);
        [
            Vec3::ZERO,
            (tip(nth) * 3.0).extend(tip(nth).x * 0.5),
            (tip(nth + 1) * 3.0).extend(tip(nth + 1).x * 0.5),
        ]
    };
    let camera = perspective([0.02, 0.01, 3.0], [0.0; 3]);
    for has_gaps in [false, true] {
        let blades = (0..600).filter(|nth| !has_gaps || nth % 3 != 0).flat_map(blade);
        let mut world = World::new();
        world.add(soup(blades.collect()), [DAffine3::IDENTITY]);
        let (scene, rays) = (world.build(), RayCast::new(&world.source, &camera, SIZE));
        on_every_path(|path| rays.assert_matches(&path.check_flight(&scene, [camera], SIZE).0));
    }
}
