//! State that lasts from one frame to the next.

use std::assert_matches;

use cullet::Error;
use cullet::glam::{DAffine3, DVec3, UVec2};
use cullet::math::{Camera, Lens, Projection};
use cullet::renderer::{Raster, Settings, Shot, View};
use cullet::scene::Scene;

use crate::rig::*;
use crate::shapes::*;

fn crowd(turn: f64) -> Scene {
    let mut world = World::new();
    world.add(
        ball(20, 0.2),
        lattice(4, 4).map(|place| placed((place * 2.5 + DVec3::Z * 3.75).into(), [1.0; 3])),
    );
    world
        .fence()
        .add(cube(), [DAffine3::from_rotation_y(turn) * placed([0.0, 0.0, 0.7], [0.6, 0.6, 0.1])])
        .build()
}

#[test]
fn the_prepass_changes_no_pixel_and_shades_each_once() {
    let turn = DAffine3::from_rotation_z(0.7) * DAffine3::from_rotation_y(1.1);
    // Listed from back to front, the worst order.
    let scene = World::new()
        .add(
            ball(6, 0.0),
            (0..8).map(|n| {
                placed([0.0, 0.0, f64::from(n) * 3.0 - 21.0], [9.0 - f64::from(n); 3]) * turn
            }),
        )
        .build();
    on_every_path(|path| {
        if path.name != "indirect" {
            return;
        }
        path.settings.culls = only("frustum,cone,triangle");
        let scene = path.upload(&scene);
        let [(with, once), (ordered, fewer), (unordered, most)] =
            [(true, true), (false, true), (false, false)].map(|(prepass, order)| {
                (path.settings.prepass, path.settings.front_to_back) = (prepass, order);
                let (picture, outcome) = path.render_in(
                    &mut View::new(UVec2::splat(256)),
                    &scene,
                    perspective([0.0, 0.0, 6.0], [0.0; 3]),
                );
                (picture, outcome.counts.fragments.unwrap())
            });
        assert_same(&ordered, &with, "with no prepass");
        assert_same(&unordered, &with, "with no order");
        assert!(
            once > 0 && once <= fewer && fewer * 3 < most * 2,
            "{once}, {fewer} and {most} fragments"
        );
    });
}

#[test]
fn seven_views_keep_their_own_histories() {
    let projection = Projection::new(Lens::Perspective { fov_y_radians: 90_f32.to_radians() }, 0.1);
    let faces = DVec3::AXES
        .into_iter()
        .flat_map(|axis| [axis, -axis])
        .map(|axis| Camera::look_at(DVec3::ZERO, axis, projection));
    let cameras: Vec<_> = faces.chain([perspective([1.0, 2.0, 12.0], [0.0; 3])]).collect();
    on_every_path(|path| {
        let mut views: Vec<_> =
            (0..7).map(|nth| View::new(if nth < 6 { UVec2::splat(48) } else { SIZE })).collect();
        let mut hidden = 0;
        for turn in [0.0, 0.8, 1.6] {
            let scene = &path.upload(&crowd(turn));
            for (view, &camera) in views.iter_mut().zip(&cameras) {
                path.headless
                    .submit(view, &Shot { scene, camera, settings: path.settings })
                    .unwrap();
            }
            hidden += path
                .headless
                .finish()
                .unwrap()
                .iter()
                .map(|frame| frame.counts.clusters.hidden)
                .sum::<u64>();
            for (view, &camera) in views.iter().zip(&cameras) {
                assert_same(
                    &path.headless.read(view).unwrap(),
                    &path.unculled(scene, camera, view.size),
                    "one of seven",
                );
            }
        }
        assert!(hidden > 0);
    });
}

#[test]
fn every_option_can_change_every_frame() {
    on_every_path(|path| {
        let (scene, mut view, own) =
            (path.upload(&crowd(0.3)), View::new(SIZE), path.settings.raster);
        let mut hidden = 0;
        for frame in 0..32_u32 {
            let bit = |nth: u32| (frame * 11 + 5) >> nth & 1 == 1;
            let settings = &mut path.settings;
            (
                settings.culls.frustum,
                settings.culls.cone,
                settings.culls.triangle,
                settings.culls.hiz,
            ) = (bit(0), bit(1), bit(2), bit(3));
            (settings.culls.bvh, settings.culls.queries) = (bit(6), bit(7));
            (settings.prepass, settings.front_to_back, settings.lod_error_px) =
                (bit(4), bit(5), allowing((frame % 3) as f32, SIZE));
            settings.raster = [own, own, own, Raster::Indirect, own, Raster::Compute, Raster::Auto]
                [frame as usize % 7];
            view.size = if frame % 11 == 10 { UVec2::new(1 + frame % 2 * 76, 1) } else { SIZE };
            let (sin, cos) = (f64::from(frame) * 0.05).sin_cos();
            hidden += path
                .check_frame(
                    &mut view,
                    &scene,
                    perspective([sin * 11.0, 1.0, cos * 11.0], [0.0; 3]),
                )
                .1
                .clusters
                .hidden;
        }
        assert!(hidden > 0);
    });
}

#[test]
fn views_and_scenes_can_be_dropped_and_resized_in_flight_without_a_leak() {
    on_every_path(|path| {
        let mut reserved = Vec::new();
        for _ in 0..3 {
            let (scene, mut view) = (path.upload(&crowd(0.0)), View::new(SIZE));
            for width in [300, 1, 77, 200] {
                view.size.x = width;
                let shot = Shot {
                    scene: &scene,
                    camera: perspective([0.0, 0.0, 9.0], [0.0; 3]),
                    settings: path.settings,
                };
                path.headless.submit(&mut view, &shot).unwrap();
            }
            drop((scene, view));
            assert_eq!(path.headless.finish().unwrap().len(), 4);
            reserved.push(path.headless.gpu().reserved_bytes());
        }
        assert!(reserved[2] <= reserved[0], "{reserved:?}");
    });
}

#[test]
fn a_frame_that_makes_no_sense_is_an_error_and_the_next_one_works() {
    on_every_path(|path| {
        let (scene, camera) = (&path.upload(&crowd(0.0)), perspective([0.0, 0.0, 9.0], [0.0; 3]));
        let (good, mut view) = (Shot { scene, camera, settings: path.settings }, View::new(SIZE));
        let nowhere = Shot { camera: Camera { eye: DVec3::NAN, ..camera }, ..good };
        let no_near = Shot {
            camera: Camera { projection: Projection { near: 0.0, ..camera.projection }, ..camera },
            ..good
        };
        let no_detail =
            Shot { settings: Settings { lod_error_px: f32::NAN, ..path.settings }, ..good };
        for (size, shot) in
            [(UVec2::ZERO, good), (SIZE, nowhere), (SIZE, no_near), (SIZE, no_detail)]
        {
            view.size = size;
            assert_matches!(path.headless.draw(&mut view, &shot), Err(Error::Invalid(_)));
        }
        assert_matches!(
            path.headless.draw(&mut View::new(UVec2::new(1 << 20, 1)), &good),
            Err(Error::Limit { .. })
        );
        assert!(drawn_pixels(&path.check_frame(&mut view, scene, camera).0) > 0);
    });
}
