//! The choice of cells, the options and the form of the sets.

use std::sync::Mutex;

use cullet::glam::DVec3;
use cullet::mesh::SourceMesh;
use cullet::scene::Instance;
use cullet::visibility::{Player, Pvs, PvsOptions};

use crate::accuracy::camera;
use crate::rig::{add_box, assert_sees, bake, cell_at, filling, one_cell};
use crate::scenes::interior;
use crate::shapes::{World, cube, lattice, placed, sheet};

fn quick(cell_size: f64) -> PvsOptions {
    PvsOptions { cell_size: Some(cell_size), quality: 0.25, ..PvsOptions::default() }
}

#[test]
fn an_empty_scene_has_no_cells_and_a_cube_has_few() {
    let mut world = World::new();
    let pvs = bake(&world, &PvsOptions::default());
    assert_eq!((pvs.cell_count(), pvs.instance_count(), cell_at(&pvs, [0.0; 3])), (0, 0, None));
    assert!(pvs.might_see(DVec3::ZERO, DVec3::X));
    assert_eq!(Pvs::from_bytes(&pvs.to_bytes()).unwrap(), pvs);

    let cube = add_box(&mut world, [0.0; 3], 1.0);
    let pvs = bake(&world, &PvsOptions::default());
    assert!(pvs.cell_count() <= 8);
    assert_sees(&world, &pvs, [0.0, 2.7, 0.0], &[cube], &[]);
}

#[test]
fn a_vast_ground_and_a_stray_do_not_stretch_the_region() {
    let mut world = World::new();
    world.block([-5000.0, -0.1, -5000.0], [5000.0, 0.0, 5000.0]);
    world.add(cube(), lattice(4, 4).map(|at| placed([at.x * 4.0, 1.0, at.z * 4.0], [1.0; 3])));
    add_box(&mut world, [4000.0, 1.0, 0.0], 1.0);
    let buried = add_box(&mut world, [0.0, -20.0, -6.0], 1.0);
    let pvs = bake(&world, &quick(8.0));
    assert!(pvs.cells().all(|(_, cell)| cell.center().length() < 30.0));
    assert_sees(&world, &pvs, [0.0, 1.7, -6.0], &[0, 1], &[buried]);
}

#[test]
fn cells_stand_on_each_floor_and_cross_none() {
    let mut world = interior(1, 2);
    let [below, above] = [1.0, 4.2].map(|y| add_box(&mut world, [3.0, y, 3.0], 0.2));
    world.source.flight = vec![camera(DVec3::new(3.0, 14.0, 3.0), DVec3::ZERO)];
    let pvs = bake(
        &world,
        &PvsOptions { quality: 1.0, ..filling([2.0, 0.0, 2.0], [4.0, 6.0, 4.0], 2.0) },
    );
    assert_sees(&world, &pvs, [3.0, 1.7, 3.0], &[below], &[above]);
    assert_sees(&world, &pvs, [3.0, 4.9, 3.0], &[above], &[below]);
    assert_eq!(cell_at(&pvs, [3.0, 3.1, 3.0]), None);

    let pvs = bake(&world, &quick(2.0));
    let covered = [1.7, 3.1, 4.9, 14.0, 20.0].map(|y| cell_at(&pvs, [3.0, y, 3.0]).is_some());
    assert_eq!(covered, [true, false, true, true, false]);
}

#[test]
fn cells_stay_above_sloping_ground() {
    let mut world = World::new();
    let slope = sheet(8, |uv| (uv * 200.0 - 100.0).extend(uv.x * 40.0 - 20.0));
    let lying = cullet::glam::DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2);
    world.add(slope, [lying]);
    let [standing, buried] = [2.0, -12.0].map(|y| add_box(&mut world, [0.0, y, 0.0], 2.0));
    let pvs = bake(&world, &filling([0.0, -1.0, 0.0], [2.0, 3.0, 2.0], 2.0));
    assert_sees(&world, &pvs, [1.0, 1.9, 1.0], &[standing], &[buried]);
    assert_eq!(cell_at(&pvs, [1.0, 0.2, 1.0]), None);
}

#[test]
fn degenerate_and_enormous_instances_are_baked() {
    let mut world = World::new();
    world.add(SourceMesh::new(Vec::new(), Vec::new()).unwrap(), [placed([0.0; 3], [1.0; 3])]);
    world.add(cube(), [0.0, 1e-30, 1e-8, 1e11, 1e27].map(|scale| placed([0.0; 3], [scale; 3])));
    world.add(cube(), [placed([1e27, 0.0, 0.0], [1.0; 3]), placed([0.0; 3], [1.0, 0.0, 1.0])]);
    let pvs = bake(&world, &one_cell());
    assert_eq!(pvs.visible(cell_at(&pvs, [0.0; 3]).unwrap()).count(), 8);
    assert!(bake(&world, &quick(1e12)).cell_count() <= 64);
}

#[test]
fn many_instances_share_groups_and_list_as_they_test() {
    let mut world = World::new();
    world.block([-200.0, -200.0, -12.4], [200.0, 200.0, -12.3]);
    world.fence();
    let places = || lattice(40, 25).map(|at| at - DVec3::Z * 3.0);
    world.add(cube(), places().map(|at| placed(at.into(), [0.05; 3])));
    let pvs = bake(&world, &one_cell());
    let cell = cell_at(&pvs, [0.0; 3]).unwrap();
    let mut listed: Vec<_> = pvs.visible(cell).collect();
    listed.sort_unstable();
    assert!((0..pvs.instance_count()).filter(|&index| pvs.contains(cell, index)).eq(listed));
    for (index, at) in (1..).zip(places()).filter(|(_, at)| !(-24.0..-12.5).contains(&at.z)) {
        assert_eq!(pvs.contains(cell, index), at.z > -12.5, "{at}");
    }
    assert_eq!(Pvs::from_bytes(&pvs.to_bytes()).unwrap(), pvs);
}

#[test]
fn threads_change_nothing_and_progress_adds_up() {
    let (scene, done) = (interior(2, 1).build(), Mutex::new(0.0));
    let options = PvsOptions { quality: 0.25, ..filling([1.0; 3], [10.0, 2.0, 4.0], 3.0) };
    let [alone, together] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| Pvs::bake(&scene, &options, &|share| *done.lock().unwrap() += share))
    });
    assert_eq!(alone.unwrap().to_bytes(), together.unwrap().to_bytes());
    assert!((done.into_inner().unwrap() - 2.0_f32).abs() < 1e-3);
}

#[test]
fn bad_options_are_errors() {
    let mut other = World::new();
    let (mesh, material) = (other.source.add_mesh(cube()), other.material);
    let world_from_mesh = placed([0.0; 3], [1.0; 3]);
    let foreign = other.source.add_instance(Instance { mesh, material, world_from_mesh }).unwrap();
    let scene = World::new().build();
    for (options, cause) in [
        (filling([1.0; 3], [0.0; 3], 1.0), "region"),
        (filling([0.0; 3], [f64::NAN; 3], 1.0), "region"),
        (filling([0.0; 3], [1.0; 3], 0.0), "cell size"),
        (filling([0.0; 3], [1.0; 3], 1e-300), "too many view cells"),
        (filling([0.0; 3], [1.0, 1e9, 1.0], 1.0), "above one another"),
        (filling([0.0; 3], [100.0; 3], 1.0), "too many view cells"),
        (PvsOptions { quality: f32::NAN, ..one_cell() }, "quality"),
        (PvsOptions { near_margin: Some(-1.0), ..one_cell() }, "near margin"),
        (
            PvsOptions {
                player: Player { travel: f64::INFINITY, ..Player::default() },
                ..one_cell()
            },
            "player",
        ),
        (PvsOptions { moving: vec![foreign], ..one_cell() }, "another scene"),
    ] {
        let message = Pvs::bake(&scene, &options, &|_| ()).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}
