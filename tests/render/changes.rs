//! A scene that has been edited draws what a scene made that way draws.

use std::assert_matches;

use cullet::Error;
use cullet::glam::{DAffine3, DVec3, UVec2, Vec4};
use cullet::mesh::Mesh;
use cullet::renderer::{GpuScene, Shot, View};
use cullet::scene::{ColorSpace, Instance, Material, Scene, Texture};

use crate::rig::*;
use crate::shapes::*;

pub fn plain_texture(rgba: [u8; 4]) -> Texture {
    Texture::new(UVec2::splat(2), [rgba; 4].concat(), ColorSpace::Srgb).unwrap()
}

#[test]
fn every_kind_of_edit_shows_in_the_next_frame() {
    let (round, flat) = (Mesh::build(&ball(16, 0.1)), Mesh::build(&square(4)));
    let at = |x: f64| placed([x, 0.0, -6.0], [0.8; 3]);
    let camera = perspective([0.0; 3], [0.0, 0.0, -1.0]);
    let made = |parts: &[(&Mesh, [u8; 4], f64)]| {
        let mut scene = Scene::default();
        for &(mesh, rgba, x) in parts {
            let base_color_texture = Some(scene.add_texture(plain_texture(rgba)));
            let material =
                scene.add_material(Material { base_color_texture, ..Material::default() }).unwrap();
            let mesh = scene.add_mesh(mesh.clone());
            scene.add_instance(Instance { mesh, material, world_from_mesh: at(x) }).unwrap();
        }
        scene
    };
    let (red, green) = ([255, 0, 0, 255], [0, 255, 0, 255]);
    on_every_path(|path| {
        let (mut scene, mut view) = (path.upload(&Scene::default()), View::new(SIZE));
        let mut expect = |scene: &GpuScene, parts: &[_]| {
            let picture = path.check_frame(&mut view, scene, camera).0;
            assert_same(&picture, &path.render(&made(parts), camera, SIZE), "after an edit");
        };
        let add = |scene: &mut GpuScene, mesh, rgba, x| {
            let texture = scene.add_texture(plain_texture(rgba)).unwrap();
            let material = Material { base_color_texture: Some(texture), ..Material::default() };
            let (mesh, material) =
                (scene.add_mesh(mesh).unwrap(), scene.add_material(material).unwrap());
            (
                scene.add_instance(Instance { mesh, material, world_from_mesh: at(x) }).unwrap(),
                texture,
            )
        };
        expect(&scene, &[]);
        let (first, first_texture) = add(&mut scene, &round, red, -2.0);
        expect(&scene, &[(&round, red, -2.0)]);
        let (second, second_texture) = add(&mut scene, &flat, green, 2.0);
        scene.move_instances(&[(first, at(9.0)), (first, at(0.0))]).unwrap();
        expect(&scene, &[(&round, red, 0.0), (&flat, green, 2.0)]);
        scene.set_hidden(first, true).unwrap();
        expect(&scene, &[(&flat, green, 2.0)]);
        scene.set_hidden(first, false).unwrap();
        let old = scene.instance(first).unwrap();
        let repainted =
            Material { base_color_texture: Some(second_texture), ..Material::default() };
        scene.set_material(old.material, repainted).unwrap();
        scene.remove_texture(first_texture).unwrap();
        expect(&scene, &[(&round, green, 0.0), (&flat, green, 2.0)]);

        let memory = scene.memory();
        scene.remove_instance(first).unwrap();
        scene.remove_mesh(old.mesh).unwrap();
        scene.remove_material(old.material).unwrap();
        add(&mut scene, &flat, red, -1.0);
        scene.move_instance(second, at(1.0)).unwrap();
        expect(&scene, &[(&flat, red, -1.0), (&flat, green, 1.0)]);
        assert_eq!(
            (scene.memory().geometry, scene.memory().instances),
            (memory.geometry, memory.instances)
        );
    });
}

#[test]
fn a_stale_handle_or_a_bad_edit_is_an_error_that_changes_nothing() {
    let source = World::new().block([-1.0, -1.0, -5.0], [1.0, 1.0, -4.0]).build();
    let (original, camera) = (source.instances()[0], perspective([0.0; 3], [0.0, 0.0, -1.0]));
    on_every_path(|path| {
        let mut scene = path.upload(&source);
        let (kept, gone) = (scene.instance_at(0).unwrap(), scene.add_instance(original).unwrap());
        scene.remove_instance(gone).unwrap();
        let successor = scene.add_instance(original).unwrap();
        assert!(successor.index() == gone.index() && successor != gone);
        scene.set_hidden(successor, true).unwrap();
        let texture = scene.add_texture(plain_texture([9; 4])).unwrap();
        scene.remove_texture(texture).unwrap();

        let away = DAffine3::from_translation(DVec3::X * 50.0);
        for result in [
            scene.remove_instance(gone),
            scene.set_hidden(gone, false),
            scene.move_instances(&[(kept, away), (gone, away)]),
            scene.remove_texture(texture),
            scene.set_material(
                original.material,
                Material {
                    normal_texture: Some(texture),
                    base_color: Vec4::X,
                    ..Material::default()
                },
            ),
        ] {
            assert_matches!(result, Err(Error::Stale { .. }));
        }
        let not_finite = Instance { world_from_mesh: DAffine3::NAN, ..original };
        for result in [
            scene.remove_mesh(original.mesh),
            scene.remove_material(original.material),
            scene.move_instance(kept, DAffine3::NAN),
            scene
                .add_instances(&[Instance { world_from_mesh: away, ..original }, not_finite])
                .map(drop),
        ] {
            assert_matches!(result, Err(Error::Invalid(_)));
        }
        assert_eq!(scene.instance_count(), 2);
        let picture = path.render_in(&mut View::new(SIZE), &scene, camera).0;
        assert_same(&picture, &path.render(&source, camera, SIZE), "after failed edits");
    });
}

#[test]
fn a_frame_in_flight_keeps_the_scene_that_it_was_recorded_with() {
    let source = World::new().block([-1.0, -1.0, -5.0], [1.0, 1.0, -4.0]).build();
    let (camera, large) = (perspective([0.0; 3], [0.0, 0.0, -1.0]), Mesh::build(&ball(40, 0.0)));
    on_every_path(|path| {
        let (mut scene, mut views) = (path.upload(&source), [View::new(SIZE), View::new(SIZE)]);
        let settings = path.settings;
        path.headless.submit(&mut views[0], &Shot { scene: &scene, camera, settings }).unwrap();
        let old = source.instances()[0];
        scene.remove_instance(scene.instance_at(0).unwrap()).unwrap();
        scene.remove_mesh(old.mesh).unwrap();
        let mesh = scene.add_mesh(&large).unwrap();
        scene.add_instance(Instance { mesh, ..old }).unwrap();
        path.headless.submit(&mut views[1], &Shot { scene: &scene, camera, settings }).unwrap();
        drop(scene);

        let [before, after] = views.map(|view| path.headless.read(&view).unwrap());
        path.headless.finish().unwrap();
        assert_same(&before, &path.render(&source, camera, SIZE), "in flight");
        assert!((1..drawn_pixels(&before)).contains(&drawn_pixels(&after)));
    });
}

#[test]
fn instances_that_wander_off_leave_their_groups_tight() {
    let places: Vec<_> = lattice(16, 8).collect();
    let source = World::new()
        .add(cube(), places.iter().map(|&at| placed((at + DVec3::Z * 20.0).into(), [0.3; 3])))
        .build();
    on_every_path(|path| {
        let (mut scene, mut view) = (path.upload(&source), View::new(SIZE));
        // Every sixteenth comes round from behind the camera.
        let ahead = |index: usize| {
            (
                scene.instance_at(index as u32).unwrap(),
                placed((places[index] - DVec3::Z * 20.0).into(), [0.3; 3]),
            )
        };
        let moves: Vec<_> = (0..places.len()).step_by(16).map(ahead).collect();
        scene.move_instances(&moves).unwrap();
        let counts = path.check_frame(&mut view, &scene, perspective([0.0; 3], [0.0, 0.0, -1.0])).1;
        assert!(counts.instances.kept() > 50, "{counts:?}");
        assert!(
            counts.instances_culled_in_groups as usize >= places.len() - moves.len() - 32,
            "{counts:?}"
        );
    });
}

#[test]
fn each_pixel_names_its_instance() {
    let mut world = World::new();
    world
        .block([-9.0, -9.0, -9.0], [0.0, 9.0, -8.0])
        .fence()
        .add(square(1), [placed([0.0, 0.0, -2.0], [2.0; 3])]);
    let source = world.build();
    on_every_path(|path| {
        let (scene, mut view) = (path.upload(&source), View::new(SIZE).with_instance_ids());
        let picture = path.check_frame(&mut view, &scene, orthographic([0.0; 3], 8.0)).0;
        let by_depth = |distance: f32| (distance > 0.0).then_some(u32::from(distance < 5.0));
        assert_eq!(
            picture.instances,
            picture.distances().into_iter().map(by_depth).collect::<Vec<_>>()
        );
        assert!([None, Some(0), Some(1)].iter().all(|id| picture.instances.contains(id)));
    });
}

#[test]
fn adding_and_removing_between_frames_takes_no_more_room() {
    let source = World::new().block([-1.0, -1.0, -5.0], [1.0, 1.0, -4.0]).build();
    on_every_path(|path| {
        let mut scene = path.upload(&source);
        for _ in 0..20_000 {
            let added = scene.add_instances(&[source.instances()[0]; 3]).unwrap();
            added.into_iter().for_each(|id| scene.remove_instance(id).unwrap());
        }
        path.check_frame(&mut View::new(SIZE), &scene, perspective([0.0; 3], [0.0, 0.0, -1.0]));
        assert!(scene.memory().instances < 200_000, "{:?}", scene.memory());
    });
}
