//! Hidden things are culled, and nothing else is.

use cullet::glam::{DAffine3, DVec3, UVec2};
use cullet::math::Camera;
use cullet::renderer::{Picture, View};
use cullet::scene::Material;

use crate::rig::*;
use crate::shapes::*;

fn pixels_beyond(picture: &Picture, distance: f32) -> usize {
    picture.distances().iter().filter(|&&own| own > distance).count()
}

#[test]
fn a_slit_on_the_last_row_and_column_stays_open_at_any_size() {
    on_every_path(|path| {
        for (width, height) in
            [(1, 1), (1, 37), (37, 1), (2, 3), (33, 17), (63, 65), (129, 67), (131, 257)]
        {
            // One unit a pixel, with the origin at the picture's top left.
            let (w, h) = (f64::from(width), f64::from(height));
            let scene = World::new()
                .block([-9.0, 1.0 - h, -2.0], [w - 1.0, 9.0, -1.0])
                .block([0.1, 0.1 - h, -9.0], [w - 0.1, -0.1, -8.0])
                .block([0.1, -0.9, -5.0], [0.9, -0.1, -4.0])
                .build();
            let camera = orthographic([w * 0.5, -h * 0.5, 0.0], height as f32);
            let (picture, counts) =
                path.check_flight(&scene, [camera; 2], UVec2::new(width, height));
            assert_eq!(pixels_beyond(&picture, 3.0) as u32, width + height - 1);
            assert!(counts.instances.hidden > 0 || width.min(height) < 3);
        }
    });
}

#[test]
fn a_box_is_seen_as_soon_as_it_peeks_past_a_wall() {
    on_every_path(|path| {
        let (mut view, mut seen, mut hidden) = (View::new(SIZE), 0, 0);
        // The wall ends where texels of several levels do, and the boxes are nearly four texels wide.
        for width in [3.0, 15.0, 30.0, 47.0] {
            for edge in (-12..8).map(|step| f64::from(step) * 0.37 + 8.0).chain([-20.0]) {
                let mut world = World::new();
                world
                    .block([-99.0, -99.0, -2.0], [8.0, 99.0, -1.0])
                    .block([edge - width, 0.0, -9.0], [edge, width, -8.0]);
                let scene = path.upload(&world.build());
                let (picture, counts) =
                    path.check_frame(&mut view, &scene, orthographic([0.0; 3], SIZE.y as f32));
                seen += pixels_beyond(&picture, 3.0);
                hidden += counts.instances.hidden;
            }
        }
        assert!(seen > 0 && hidden >= 3, "{seen} pixels seen, {hidden} boxes hidden");
    });
}

#[test]
fn a_large_block_shows_through_a_doorway_at_the_edge_of_the_picture() {
    // The block is farther from the eye than any of the wall, and yet nearer along the view axis than its left part.
    let scene = World::new()
        .block([-30.0, -9.0, -9.5], [2.8, 9.0, -9.0])
        .block([3.4, -9.0, -5.5], [30.0, 9.0, -5.0])
        .block([1.0, -9.0, -5.5], [2.8, 9.0, -5.0])
        .block([4.2, -4.0, -14.0], [12.0, 4.0, -7.5])
        .block([-3.0, -1.0, -21.0], [-1.0, 1.0, -20.0])
        .build();
    on_every_path(|path| {
        let (picture, counts) =
            path.check_flight(&scene, [perspective([0.0; 3], [0.0, 0.0, -1.0]); 2], SIZE);
        assert!(picture.distances().iter().any(|distance| (distance - 7.5).abs() < 1e-3));
        assert!(counts.instances.hidden > 0);
    });
}

#[test]
fn a_thin_gap_between_two_boxes_is_not_closed() {
    let scene = World::new()
        .block([-9.0, -9.0, -5.1], [-0.03, 9.0, -5.0])
        .block([0.03, -9.0, -5.1], [9.0, 9.0, -5.0])
        .block([-1.0, -1.0, -21.0], [1.0, 1.0, -20.0])
        .block([5.0, -1.0, -21.0], [7.0, 1.0, -20.0])
        .build();
    on_every_path(|path| {
        let cameras =
            (0..6).map(|step| perspective([0.0; 3], [f64::from(step) * 0.0023, 0.0, -1.0]));
        let (picture, counts) = path.check_flight(&scene, cameras, SIZE);
        assert!(pixels_beyond(&picture, 19.0) > 5 && counts.instances.hidden > 0);
    });
}

#[test]
fn an_orthographic_view_culls_what_is_behind_but_not_what_is_beside() {
    let mut world = World::new();
    world.add(
        square(1),
        lattice(12, 1).map(|place| placed((place - DVec3::Z * 5.0).into(), [0.5; 3])),
    );
    let scene = world.block([-1.0, -1.0, -9.0], [1.0, 1.0, -8.0]).build();
    on_every_path(|path| {
        let (scene, mut view) = (path.upload(&scene), View::new(UVec2::splat(120)));
        for frame in 0..3 {
            let (picture, counts) =
                path.check_frame(&mut view, &scene, orthographic([0.0; 3], 12.0));
            assert_eq!(drawn_pixels(&picture), 120 * 120);
            assert!(
                frame == 0 || (counts.instances.kept(), counts.instances.hidden) == (144, 1),
                "{counts:?}"
            );
        }
    });
}

#[test]
fn flying_through_a_dense_ball_over_a_floor_that_runs_behind_the_camera() {
    let mut world = World::new();
    world
        .block([-500.0, -3.0, -500.0], [500.0, -2.0, 500.0])
        .block([-0.1, -0.1, -6.0], [0.1, 0.1, -5.0]);
    let scene = world.double_sided().add(ball(64, 0.05), [DAffine3::IDENTITY]).build();
    on_every_path(|path| {
        let cameras = [1.6, 1.15, 1.09, 1.04, 0.98, 0.3, -0.8, -0.93, -1.2]
            .map(|z| perspective([0.1, 0.05, z], [0.0, 0.0, -9.0]));
        let (_, counts) = path.check_flight(&scene, cameras, SIZE);
        assert!(
            counts.clusters.off_screen > 0
                && counts.clusters.hidden > 0
                && counts.instances.hidden > 0
        );
    });
}

#[test]
fn the_walls_of_a_closed_room_hide_everything_outside_it() {
    let around = |step: u32, count: u32| {
        DAffine3::from_rotation_y(f64::from(step) / f64::from(count) * std::f64::consts::TAU)
    };
    let mut world = World::new();
    world.add(
        ball(12, 0.0),
        (0..400).map(|step| around(step, 400) * placed([0.0, 0.0, 20.0], [1.0; 3])),
    );
    let scene = world.double_sided().block([-0.3; 3], [0.3; 3]).build();
    on_every_path(|path| {
        let (scene, mut view) = (path.upload(&scene), View::new(SIZE));
        for step in 0..10 {
            let camera = perspective([0.0; 3], around(step, 60).transform_point3(DVec3::Z).into());
            let (_, counts) = path.check_frame(&mut view, &scene, camera);
            // Only what has just turned into view may be drawn on a guess.
            assert!(step == 0 || counts.instances.kept() <= 12, "{counts:?}");
            assert!(step == 0 || counts.instances_culled_in_groups > 300, "{counts:?}");
        }
    });
}

#[test]
fn nothing_pops_in_after_a_teleport_or_when_a_wall_goes() {
    let mut world = World::new();
    world
        .add(ball(24, 0.1), [placed([0.0, 0.0, -12.0], [2.0; 3])])
        .block([-900.0, -9.0, -900.0], [900.0, -8.0, 900.0]);
    let open = world.build();
    let walled = world.block([-9.0, -9.0, -5.1], [9.0, 9.0, -5.0]).build();
    on_every_path(|path| {
        let (open, walled) = (path.upload(&open), path.upload(&walled));
        let [before, past] = [0.0, -6.0].map(|z| perspective([0.0, 0.0, z], [0.0, 0.0, -12.0]));
        for (scene, camera) in [(&walled, past), (&open, before)] {
            let mut view = View::new(SIZE);
            path.check_frame(&mut view, &walled, before);
            assert_eq!(path.check_frame(&mut view, &walled, before).1.instances.hidden, 1);
            let (picture, counts) = path.check_frame(&mut view, scene, camera);
            assert!(counts.instances.kept_late > 0, "the late phase draws the ball");
            assert!(at(&picture.distances(), SIZE, SIZE.x / 2, SIZE.y / 2) < 11.0);
        }
    });
}

#[test]
fn a_fence_and_glass_hide_only_what_their_solid_parts_cover() {
    let behind = |world: &mut World| {
        world.add(
            ball(8, 0.0),
            lattice(16, 1).map(|place| placed((place * 0.5 - DVec3::Z * 9.0).into(), [0.2; 3])),
        );
    };
    let glass = Material {
        base_color: [1.0, 1.0, 1.0, 0.2].into(),
        alpha_cutoff: Some(0.5),
        ..Material::default()
    };
    // Of two triangles, and of triangles smaller than a pixel.
    for cells in [1, 100] {
        let mut world = World::new();
        behind(&mut world);
        world.fence().add(square(cells), [placed([0.0, 0.0, -2.0], [4.0; 3])]);
        let scene = world
            .paint(glass.clone())
            .add(square(cells), [placed([0.0, 0.0, -1.0], [4.0; 3])])
            .build();
        on_every_path(|path| {
            let (picture, counts) =
                path.check_flight(&scene, [orthographic([0.0; 3], 8.0); 2], UVec2::splat(96));
            let fence = picture
                .distances()
                .iter()
                .filter(|&&distance| (distance - 2.0).abs() < 0.01)
                .count();
            assert_eq!(fence, 96 * 96 / 2);
            assert!(
                pixels_beyond(&picture, 8.0) > 1500 && counts.instances.hidden > 20,
                "{counts:?}"
            );
        });
    }
}

#[test]
fn each_cull_alone_removes_something_and_changes_nothing() {
    let mut world = World::new();
    world.add(ball(48, 0.02), lattice(7, 2).map(|place| placed((place * 1.7).into(), [1.0; 3])));
    let scene = world.build();
    let cameras: [Camera; 3] =
        [[0.0, 0.0, 3.0], [0.1, 0.05, 2.9], [6.0, 2.0, -9.0]].map(|eye| perspective(eye, [0.0; 3]));
    on_every_path(|path| {
        for cull in ["frustum", "cone", "triangle", "hiz"] {
            path.settings.culls = only(cull);
            let (_, counts) = path.check_flight(&scene, cameras, SIZE);
            let removed = [
                (
                    "frustum",
                    counts
                        .instances
                        .off_screen
                        .min(counts.clusters.off_screen + counts.lod_groups.off_screen),
                ),
                ("cone", counts.clusters.back_facing),
                ("hiz", counts.instances.hidden.min(counts.clusters.hidden)),
            ];
            for (name, count) in removed {
                assert_eq!(count > 0, name == cull, "{name} with only {cull} on: {counts:?}");
            }
            let triangles = counts.triangles;
            assert!(cull != "triangle" || triangles.back_facing.min(triangles.no_sample) > 0);
        }
    });
}

#[test]
fn the_bvh_alone_keeps_from_the_gpu_what_the_frustum_would_cull() {
    let scene = World::new()
        .add(cube(), lattice(21, 5).map(|place| placed(place.into(), [0.3; 3])))
        .build();
    on_every_path(|path| {
        let (scene, mut view) = (path.upload(&scene), View::new(SIZE));
        for camera in [
            perspective([0.0, 0.0, 3.0], [4.0, 1.0, 0.0]),
            orthographic([7.0, -2.0, -1.5], 6.0),
            perspective([0.0, 0.0, 3.0], [0.0, 0.0, 9.0]),
        ] {
            let [on_gpu, on_cpu] = ["frustum", "bvh"].map(|cull| {
                path.settings.culls = only(cull);
                path.check_frame(&mut view, &scene, camera).1.instances
            });
            let report = path.render_in(&mut view, &scene, camera).1.cpu_culls[0];
            assert_eq!(
                (report.taken, report.kept, on_cpu.off_screen),
                (21 * 21 * 5, on_cpu.total(), 0)
            );
            assert!(
                report.kept <= on_gpu.kept() && on_gpu.off_screen > 1000,
                "{report:?} {on_gpu:?}"
            );
        }
    });
}

#[test]
fn small_triangles_hide_each_other_ahead_of_the_hardware() {
    // In one mesh and nearly at one depth, where no box or pyramid can tell them apart.
    let layers = [-5.0, -5.01, -5.02].map(|z| placed([0.013, 0.007, z], [1.0; 3]));
    let scene = World::new().add(square(50), layers).build();
    on_every_path(|path| {
        let (_, counts) = path.check_flight(&scene, [orthographic([0.0; 3], 2.2)], SIZE);
        assert!(!path.name.starts_with("indirect") || counts.triangles.hidden > 9000, "{counts:?}");
    });
}
