//! Each of the other occlusion culls, alone, on the scenes that break such culls.

use cullet::glam::{DAffine3, DVec3};
use cullet::headless::Outcome;
use cullet::math::{Aabb, Camera};
use cullet::renderer::{GpuScene, View};
use cullet::scene::{Instance, Material};
use cullet::visibility::{Pvs, PvsOptions};

use crate::queries::{cameras, crowd};
use crate::rig::*;
use crate::shapes::*;

const TECHNIQUES: [&str; 4] = [
    "frustum,software",
    "frustum,queries",
    "frustum,reproject",
    "default,bvh,software,queries,reproject",
];

fn with_each(mut test: impl FnMut(&mut Path)) {
    on_every_path(|path| {
        for culls in TECHNIQUES {
            println!("with {culls}");
            path.settings.culls = only(culls);
            // Too few for the crowd to be among them.
            path.settings.reproject_occluders = 40;
            test(path);
        }
    });
}

/// Checks three frames from one place, and returns how many instances the last one kept.
#[track_caller]
fn settle(path: &mut Path, view: &mut View, scene: &GpuScene, camera: Camera) -> u64 {
    [(); 3].map(|()| path.check_frame(view, scene, camera).1)[2].instances.kept()
}

fn slab(world: &mut World, from_x: f64, to_x: f64) -> &mut World {
    world.block([from_x, -40.0, -5.2], [to_x, 40.0, -5.0])
}

#[test]
fn a_wall_hides_the_crowd_but_a_thin_gap_in_it_stays_open() {
    let closed = slab(&mut crowd(), -40.0, 40.0).build();
    let ajar = slab(slab(&mut crowd(), -40.0, 0.03), 0.13, 40.0).build();
    with_each(|path| {
        let (closed, ajar) = (path.upload(&closed), path.upload(&ajar));
        for camera in cameras() {
            let camera = Camera { eye: DVec3::X * 0.06, ..camera };
            assert!(settle(path, &mut View::new(SIZE), &closed, camera) <= 32, "{camera:?}");
            assert!(settle(path, &mut View::new(SIZE), &ajar, camera) < 1000, "{camera:?}");
        }
    });
}

#[test]
fn floor_tiles_that_touch_do_not_hide_each_other_in_an_orthographic_view() {
    let mut world = crowd();
    let tiles = lattice(4, 1).map(|place| placed((place * 8.0 - DVec3::Z * 5.0).into(), [4.0; 3]));
    let scene = world.add(square(1), tiles).build();
    with_each(|path| {
        let (scene, [_, camera]) = (path.upload(&scene), cameras());
        assert!((16..400).contains(&settle(path, &mut View::new(SIZE), &scene, camera)));
    });
}

#[test]
fn the_walls_of_a_closed_room_hide_what_is_outside_however_close_they_are() {
    let scene = crowd().double_sided().block([-0.3; 3], [0.3; 3]).build();
    with_each(|path| {
        let (scene, mut view) = (path.upload(&scene), View::new(SIZE));
        for turn in [0.0, 0.2] {
            let kept =
                settle(path, &mut view, &scene, perspective([0.05, 0.0, -0.15], [turn, 0.0, -1.0]));
            assert!(kept <= 80, "{kept}");
        }
    });
}

#[test]
fn nothing_pops_in_after_a_teleport_or_when_the_wall_moves_away() {
    let scene = slab(&mut crowd(), -40.0, 40.0).build();
    with_each(|path| {
        let (mut scene, mut view, [before, _]) = (path.upload(&scene), View::new(SIZE), cameras());
        assert!(settle(path, &mut view, &scene, before) <= 32);
        let past = Camera { eye: DVec3::NEG_Z * 6.0, ..before };
        assert!(path.check_frame(&mut view, &scene, past).1.instances.kept() > 100);

        assert!(settle(path, &mut view, &scene, before) <= 32);
        let wall = scene.instance_at(1024).unwrap();
        scene.move_instance(wall, DAffine3::from_translation(DVec3::Y * 30.0)).unwrap();
        assert!(path.check_frame(&mut view, &scene, before).1.instances.kept() > 100);
    });
}

#[test]
fn a_fence_and_glass_are_no_occluders() {
    let glass =
        Material { base_color: [1.0, 1.0, 1.0, 0.3].into(), blended: true, ..Material::default() };
    let mut world = crowd();
    world.fence().add(square(1), [placed([0.0, 0.0, -3.0], [2.0; 3])]);
    slab(world.paint(glass), -40.0, 40.0);
    let scene = slab(world.paint(Material::default()), 0.2, 40.0).build();
    with_each(|path| {
        let (scene, [camera, _]) = (path.upload(&scene), cameras());
        assert!((50..900).contains(&settle(path, &mut View::new(SIZE), &scene, camera)));
    });
}

#[test]
fn reproject_has_a_prepass_of_the_largest_and_reports_its_mistakes() {
    let scene = slab(&mut crowd(), -40.0, 40.0).build();
    on_every_path(|path| {
        (path.settings.culls, path.settings.reproject_occluders) = (only("frustum,reproject"), 5);
        let (mut scene, mut view, [camera, _]) = (path.upload(&scene), View::new(SIZE), cameras());
        // With no last frame, the prepass alone finds the wall.
        let first = path.check_frame(&mut view, &scene, camera).1;
        assert_eq!((first.occluders, first.instances.kept()), (5, 1));

        // With no prepass, the last frame's depth alone does, from a little to the side.
        path.settings.reproject_occluders = 0;
        let moved = Camera { eye: DVec3::new(0.3, 0.1, -0.4), ..camera };
        let second = path.check_frame(&mut view, &scene, moved).1;
        assert_eq!((second.occluders, second.instances.kept()), (0, 1));

        scene.set_hidden(scene.instance_at(1024).unwrap(), true).unwrap();
        let third = path.check_frame(&mut view, &scene, moved).1.instances;
        assert!(third.kept_early == 0 && third.kept_late > 100, "{third:?}");
    });
}

fn cpu_kept(outcome: &Outcome, cull: &str) -> u64 {
    outcome.cpu_culls.iter().find(|report| report.name == cull).unwrap().kept
}

#[test]
fn the_pvs_culls_static_instances_and_leaves_moving_ones_to_the_queries() {
    let scene = slab(&mut crowd(), -40.0, 40.0).build();
    let region = Some(Aabb { min: DVec3::splat(-1.0), max: DVec3::splat(1.0) });
    let options = PvsOptions { region, cell_size: Some(2.0), ..PvsOptions::default() };
    let pvs = Pvs::bake(&scene, &options, &|_| ()).unwrap();
    let like_the_crowd = |place: DVec3| Instance {
        world_from_mesh: placed((place - DVec3::Z * 30.0).into(), [0.3; 3]),
        ..scene.instances()[0]
    };
    let newcomers: Vec<_> = lattice(16, 1).map(like_the_crowd).collect();
    on_every_path(|path| {
        let (mut scene, mut view, [camera, parallel]) =
            (path.upload(&scene), View::new(SIZE), cameras());
        scene.set_pvs(pvs.clone()).unwrap();
        path.settings.culls = only("pvs");
        let kept_by_pvs = |path: &mut Path, scene: &GpuScene, camera| {
            path.check_frame(&mut View::new(SIZE), scene, camera);
            cpu_kept(&path.render_in(&mut View::new(SIZE), scene, camera).1, "pvs")
        };
        let statics = kept_by_pvs(path, &scene, camera);
        assert!(statics <= 64, "{statics}");
        for in_no_cell in [Camera { eye: DVec3::NEG_Z * 9.0, ..camera }, parallel] {
            assert_eq!(kept_by_pvs(path, &scene, in_no_cell), 1025);
        }

        scene.add_instances(&newcomers).unwrap();
        assert_eq!(kept_by_pvs(path, &scene, camera), statics + 256);
        path.settings.culls = only("pvs,queries");
        assert!(settle(path, &mut view, &scene, camera) <= statics + 32);

        scene
            .move_instance(scene.instance_at(1024).unwrap(), placed([0.0, 50.0, 0.0], [1.0; 3]))
            .unwrap();
        assert!(scene.pvs().is_none() && scene.set_pvs(pvs.clone()).is_err());
        assert!(path.check_frame(&mut view, &scene, camera).1.instances.kept() > 1000);
    });
}
