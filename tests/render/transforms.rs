//! Instances may have any affine transform, anywhere.

use cullet::glam::{DAffine3, DMat3, DVec3, UVec2, Vec3};
use cullet::math::{Camera, Projection};
use cullet::mesh::SourceMesh;
use cullet::renderer::View;

use crate::ray_cast::RayCast;
use crate::rig::*;
use crate::shapes::*;

#[test]
fn a_mirrored_instance_is_the_right_way_out_and_lit_from_the_front() {
    // Both shapes are symmetric, so a mirror must change nothing; the bowl is seen from behind.
    let bowl = sheet(16, |uv| (uv * 2.0 - 1.0).extend((uv - 0.5).length_squared()))
        .with_normals(vec![Vec3::Z; 17 * 17])
        .unwrap();
    let scene = |x: f64| {
        let mut world = World::new();
        world.add(
            ball(32, 0.0),
            [placed([-1.2, 1.0, 0.0], [x, 1.0, 1.0]), placed([1.2, 1.0, 0.0], [-x, 1.0, 1.0])],
        );
        let turned = |place| {
            placed(place, [0.8; 3])
                * DAffine3::from_rotation_y(3.0)
                * placed([0.0; 3], [x, 1.0, 1.0])
        };
        world.double_sided().add(bowl.clone(), [turned([0.0, -1.0, 0.0])]).build()
    };
    on_every_path(|path| {
        let camera = perspective([0.0, 0.0, 5.0], [0.0; 3]);
        let [(plain, counts), (mirrored, _)] =
            [1.0, -1.0].map(|x| path.check_flight(&scene(x), [camera], SIZE));
        assert!(share_of_other_colors(&plain, &mirrored, 4) < 0.003);
        assert!(counts.clusters.back_facing > 0);
        assert!(at(&mirrored.color, SIZE, 80, 82)[0] > 170, "the sun lights the bowl's back");
    });
}

#[test]
fn a_hundred_times_larger_and_farther_is_the_same_picture() {
    let scene = |scale: f64| {
        World::new().add(ball(96, 0.1), [placed([0.0, 0.0, -4.0 * scale], [scale; 3])]).build()
    };
    let scenes = [1.0, 128.0, 1.0 / 128.0].map(|scale| (scene(scale), scale as f32));
    on_every_path(|path| {
        path.settings.lod_error_px = allowing(1.0, SIZE);
        let [first, others @ ..] = scenes.each_ref().map(|(scene, scale)| {
            let camera = perspective([0.0; 3], [0.0, 0.0, -1.0]);
            let camera = Camera {
                projection: Projection { near: 0.1 * scale, ..camera.projection },
                ..camera
            };
            path.check_flight(scene, [camera], SIZE)
        });
        assert!(first.1.triangles.total() < 96 * 96, "it is simplified");
        for (picture, counts) in others {
            assert_eq!(counts.clusters, first.1.clusters);
            assert_same(&picture, &first.0, "scaled");
        }
    });
}

#[test]
fn cones_hold_under_uneven_scale_and_shear() {
    let patch = sheet(40, |uv| (uv * 2.0 - 1.0).extend(-2.0 * (uv - 0.5).length_squared()));
    let turn = DAffine3::from_rotation_y(0.9) * DAffine3::from_rotation_x(0.4);
    let shear = DAffine3::from_mat3(DMat3::from_cols(
        DVec3::X,
        DVec3::new(3.0, 1.0, 0.0),
        DVec3::new(-2.0, 1.0, -1.0),
    ));
    for transform in
        [placed([0.0; 3], [10.0, 1.0, 0.1]) * turn, turn * placed([0.0; 3], [1.0, 0.3, 6.0]), shear]
    {
        let scene = World::new().add(patch.clone(), [transform]).build();
        on_every_path(|path| {
            path.settings.culls = only("cone");
            let orbit = (0..10).map(|step| {
                let (sin, cos) = (f64::from(step) * 0.7).sin_cos();
                let camera = perspective([sin * 8.0, 2.0, cos * 8.0], [0.0; 3]);
                if step % 2 == 0 {
                    camera
                } else {
                    Camera { projection: orthographic([0.0; 3], 8.0).projection, ..camera }
                }
            });
            assert!(path.check_flight(&scene, orbit, SIZE).1.clusters.back_facing > 20);
        });
    }
}

#[test]
fn normals_that_cancel_never_cull() {
    let [a, b, c] = [Vec3::new(-1.0, -1.0, 0.0), Vec3::new(1.0, -1.0, 0.0), Vec3::Y];
    let mut world = World::new();
    world
        .block([-3.0, -0.5, -0.5], [-2.0, 0.5, 0.5])
        .add(soup(vec![a, b, c, a, c, b]), [DAffine3::IDENTITY]);
    let scene = world.double_sided().add(square(2), [placed([2.5, 0.0, 0.0], [0.5; 3])]).build();
    on_every_path(|path| {
        for z in [7.0, -7.0] {
            let (picture, counts) =
                path.check_flight(&scene, [perspective([0.0, 0.0, z], [0.0; 3])], SIZE);
            assert!([41, 80, 119].iter().all(|&x| at(&picture.depth, SIZE, x, 60) > 0.0));
            assert!(counts.clusters.back_facing == 0 && counts.triangles.back_facing > 0);
        }
    });
}

#[test]
fn a_room_is_the_same_a_hundred_kilometres_away() {
    let room = |origin: DVec3| {
        let mut world = World::new();
        let furniture = lattice(4, 3).map(|place| {
            placed((origin + place * 0.0613).into(), [0.04; 3]) * DAffine3::from_rotation_z(place.x)
        });
        world.add(ball(16, 0.2), furniture);
        (world, perspective((origin + DVec3::new(0.011, 0.023, 0.3)).into(), origin.into()))
    };
    for origin in [DVec3::ZERO, DVec3::new(1e5, -3e4, 7e4) + 0.123_456] {
        let (world, camera) = room(origin);
        let size = UVec2::new(48, 36);
        let (scene, rays) = (world.build(), RayCast::new(&world.source, &camera, size));
        on_every_path(|path| {
            let (picture, counts) = path.check_flight(&scene, [camera; 2], size);
            assert!(counts.clusters.hidden + counts.instances.hidden > 0);
            rays.assert_matches(&picture);
        });
    }
}

#[test]
fn a_millimetre_part_survives_in_one_mesh_with_ten_kilometres_of_terrain() {
    let terrain = sheet(130, |uv| Vec3::new(uv.x - 0.5, -1e-3, 0.5 - uv.y) * 1e4);
    let part = ball(12, 0.1);
    let first = terrain.positions().len() as u32;
    let positions =
        terrain.positions().iter().copied().chain(part.positions().iter().map(|p| p * 5e-4));
    let triangles = terrain
        .triangles()
        .iter()
        .copied()
        .chain(part.triangles().iter().map(|t| t.map(|v| v + first)));
    let mut world = World::new();
    world.add(
        SourceMesh::new(positions.collect(), triangles.collect()).unwrap(),
        [DAffine3::IDENTITY],
    );
    let camera = perspective([0.0, 1e-3, 1.5e-3], [0.0; 3]);
    let (camera, size) = (
        Camera { projection: Projection { near: 1e-4, ..camera.projection }, ..camera },
        UVec2::new(32, 24),
    );
    let (scene, rays) = (world.build(), RayCast::new(&world.source, &camera, size));
    on_every_path(|path| {
        let scene = path.upload(&scene);
        let (picture, counts) = path.check_frame(&mut View::new(size), &scene, camera);
        rays.assert_matches(&picture);
        assert!(counts.lod_groups.off_screen > 0);
    });
}
