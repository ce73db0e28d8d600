//! What hides an instance, and what does not.

use cullet::glam::{DAffine3, DVec3, UVec2, Vec2};
use cullet::math::{Camera, Lens, Projection};
use cullet::scene::{Instance, Joint, Material, Rider};
use cullet::visibility::{Pvs, PvsOptions};

use crate::accuracy::{anywhere, camera, looking_around, measure_views};
use crate::rig::{add_box, assert_sees, bake, cell_at, filling, one_cell};
use crate::scenes::{interior, turned};
use crate::shapes::{World, cube, lattice, placed, square};
use crate::truth::{SIZE, Truth};

const MIDDLE: [f64; 3] = [0.0; 3];

/// A wall at Z = 5 with a box behind it, which is always to be culled.
fn with_a_hidden_box() -> (World, usize) {
    let mut world = World::new();
    world.block([-30.0, -30.0, 5.0], [30.0, 30.0, 5.2]);
    let hidden = add_box(&mut world, [0.0, 0.0, 8.0], 0.5);
    (world, hidden)
}

/// A square that faces the cell from Z = -5, or faces away.
fn screen(facing: f64) -> DAffine3 {
    placed([0.0, 0.0, -5.0], [30.0, 30.0, facing])
}

#[test]
fn a_thin_gap_stays_open() {
    for (at, gap) in (-6..=6).map(|nth| (f64::from(nth) * 0.41, [0.005, 0.02][nth as usize % 2])) {
        let (mut world, hidden) = with_a_hidden_box();
        world.block([-30.0, -30.0, -5.002], [at, 30.0, -5.0]);
        world.block([at + gap, -30.0, -5.002], [30.0, 30.0, -5.0]);
        let behind = add_box(&mut world, [at * 4.0, 0.0, -20.0], 0.1);
        let aside = add_box(&mut world, [at * 4.0 + 14.0, 0.0, -20.0], 0.1);
        assert_sees(&world, &bake(&world, &one_cell()), MIDDLE, &[behind], &[hidden, aside]);
    }
}

#[test]
fn tiles_that_touch_leave_no_gap() {
    let (mut world, hidden) = with_a_hidden_box();
    let behind = add_box(&mut world, [0.0, 0.0, -12.0], 0.5);
    let wall = DAffine3::from_rotation_y(0.3) * DAffine3::from_translation(DVec3::Z * -5.0);
    world.add(square(1), lattice(31, 1).map(|at| wall * placed((at * 1.4).into(), [0.7; 3])));
    assert_sees(&world, &bake(&world, &one_cell()), MIDDLE, &[0], &[hidden, behind]);
}

#[test]
fn a_box_that_peeks_past_a_wall_from_one_corner_is_kept() {
    let (mut world, hidden) = with_a_hidden_box();
    world.block([-30.0, -30.0, -5.0], [2.0, 30.0, -4.9]);
    // From (1, 0, -1), the wall's edge lines up with X = 6 at Z = -20.5.
    let peeking = add_box(&mut world, [5.5, 0.0, -20.5], 0.5);
    let short_of_it = add_box(&mut world, [-6.0, 0.0, -20.5], 0.5);
    assert_sees(&world, &bake(&world, &one_cell()), MIDDLE, &[peeking], &[hidden, short_of_it]);
}

#[test]
fn fences_and_glass_hide_nothing_but_can_be_hidden() {
    for is_glass in [false, true] {
        let (mut world, hidden) = with_a_hidden_box();
        let behind = add_box(&mut world, [0.0, 0.0, -8.0], 0.5);
        world.fence();
        if is_glass {
            world.paint(Material { blended: true, ..Material::default() });
        }
        world.add(square(1), [screen(1.0)]);
        let (veil, hidden_veil) = (behind + 1, add_box(&mut world, [2.0, 0.0, 8.0], 0.5));
        let pvs = bake(&world, &one_cell());
        assert_sees(&world, &pvs, MIDDLE, &[behind, veil], &[hidden, hidden_veil]);
    }
}

#[test]
fn only_faces_that_are_drawn_hide() {
    let mirrored = screen(1.0) * DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    for (transform, double_sided, hides) in [
        (screen(1.0), false, true),
        (mirrored, false, true),
        (screen(-1.0), false, false),
        (screen(-1.0), true, true),
    ] {
        let (mut world, hidden) = with_a_hidden_box();
        let behind = add_box(&mut world, [0.0, 0.0, -8.0], 0.5);
        world.paint(Material { double_sided, ..Material::default() }).add(square(3), [transform]);
        let pvs = bake(&world, &one_cell());
        assert_eq!(pvs.contains(cell_at(&pvs, MIDDLE).unwrap(), behind), !hides);
        assert_sees(&world, &pvs, MIDDLE, &[], &[hidden]);
    }
}

#[test]
fn a_closed_box_hides_the_outside_only_if_its_inside_is_drawn() {
    for double_sided in [true, false] {
        let (mut world, hidden) = with_a_hidden_box();
        let inside = add_box(&mut world, [1.5, 0.0, 0.0], 0.1);
        let sides = [DVec3::X, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y, DVec3::NEG_Z];
        let outside = sides.map(|side| add_box(&mut world, (side * 4.0).into(), 0.5));
        world.paint(Material { double_sided, ..Material::default() });
        world.add(cube(), [placed(MIDDLE, [2.5; 3])]);
        let pvs = bake(&world, &one_cell());
        let (kept, culled) =
            if double_sided { ([inside; 5], outside) } else { (outside, [hidden; 5]) };
        assert_sees(&world, &pvs, MIDDLE, &kept, &culled);
    }
}

#[test]
fn a_near_plane_that_cuts_a_wall_shows_what_is_behind() {
    let (mut world, hidden) = with_a_hidden_box();
    let behind = add_box(&mut world, [0.0, 0.0, -8.0], 0.5);
    world.add(square(1), [placed([0.0, 0.0, -1.05], [30.0; 3])]);
    assert_sees(&world, &bake(&world, &one_cell()), [0.0, 0.0, -0.99], &[behind], &[hidden]);
}

#[test]
fn a_second_door_is_found() {
    let (mut world, hidden) = with_a_hidden_box();
    for [from, to] in [[-60.0, -4.5], [-3.5, 3.5], [4.5, 60.0]] {
        world.block([from, -30.0, -5.2], [to, 30.0, -5.0]);
    }
    let [left, between, right] =
        [-12.0, 0.0, 12.0].map(|x| add_box(&mut world, [x, 0.0, -15.0], 0.3));
    assert_sees(&world, &bake(&world, &one_cell()), MIDDLE, &[left, right], &[hidden, between]);
}

#[test]
fn a_camera_that_the_bake_does_not_cover_has_no_cell() {
    let (world, hidden) = with_a_hidden_box();
    let pvs = bake(&world, &one_cell());
    assert_sees(&world, &pvs, MIDDLE, &[0], &[hidden]);
    for eye in
        [[1.01, 0.0, 0.0], [0.0, 0.0, -1.01], [0.0, 1.5, 0.0], [0.0, -9.0, 0.0], [f64::NAN; 3]]
    {
        assert_eq!(cell_at(&pvs, eye), None);
    }
    assert_eq!(cell_at(&pvs, [0.0, f64::NAN, 0.0]), None);
    let covered = camera(DVec3::ZERO, DVec3::Z);
    for projection in [
        Projection::new(Lens::Orthographic { height: 1.0 }, 0.1),
        Projection::new(Lens::Perspective { fov_y_radians: 3.0 }, 0.1),
        Projection { near: 0.3, ..covered.projection },
        Projection { shift_px: Vec2::X * 5000.0, ..covered.projection },
    ] {
        assert_eq!(pvs.cell(&Camera { projection, ..covered }, SIZE), None);
    }
    assert_eq!(pvs.cell(&covered, UVec2::ZERO), None);
}

#[test]
fn a_jump_past_a_wall_needs_no_history() {
    let (mut world, beyond) = with_a_hidden_box();
    let before = add_box(&mut world, [0.0, 0.0, 2.0], 0.5);
    let pvs = bake(&world, &filling([-1.0; 3], [1.0, 1.0, 11.0], 2.0));
    assert_sees(&world, &pvs, MIDDLE, &[before], &[beyond]);
    assert_sees(&world, &pvs, [0.0, 0.0, 10.0], &[beyond], &[before]);
}

#[test]
fn moving_instances_neither_hide_nor_are_culled() {
    let (mut world, hidden) = with_a_hidden_box();
    let behind = add_box(&mut world, [0.0, 0.0, -8.0], 0.5);
    let (mesh, material) = (world.source.add_mesh(cube()), world.material);
    let mut add = |world_from_mesh| {
        world.source.add_instance(Instance { mesh, material, world_from_mesh }).unwrap()
    };
    let [door, car] = [screen(0.1), placed([3.0, 0.0, 8.0], [0.5; 3])].map(&mut add);
    let joint = world.source.animation.add_joint(Joint::default()).unwrap();
    let rider = Rider { instance: door, joint, joint_from_mesh: screen(0.1) };
    world.source.animation.add_rider(rider).unwrap();
    let pvs = bake(&world, &PvsOptions { moving: vec![car], ..one_cell() });
    let added_later = pvs.instance_count();
    assert_sees(&world, &pvs, MIDDLE, &[behind, door.index(), car.index(), added_later], &[hidden]);
    let statics: Vec<_> = (0..=added_later).filter(|&index| pvs.is_static(index)).collect();
    assert_eq!(statics, [0, hidden, behind]);
    let mut visible: Vec<_> = pvs.visible(cell_at(&pvs, MIDDLE).unwrap()).collect();
    visible.sort_unstable();
    assert_eq!(visible, [0, behind, door.index(), car.index()]);
}

#[test]
fn far_from_the_origin_is_as_near_it() {
    let (mut world, far) = (World::new(), 1e7);
    world.block([far - 30.0, -30.0, 5.0], [far + 30.0, 30.0, 5.2]);
    let [seen, hidden] = [4.0, 6.0].map(|z| add_box(&mut world, [far, 0.0, z], 0.01));
    let pvs = bake(&world, &filling([far - 1.0, -1.0, -1.0], [far + 1.0, 1.0, 1.0], 2.0));
    assert_sees(&world, &pvs, [far, 0.0, 0.0], &[seen], &[hidden]);
}

#[test]
fn an_interior_has_few_wrong_pixels_and_is_mostly_culled() {
    let source = turned(&interior(5, 2).source, 0.4);
    let options = filling([16.0, 0.3, 5.0], [22.0, 2.4, 9.5], 2.25);
    let pvs = Pvs::bake(&source.clone().build(&|_| ()), &options, &|_| ()).unwrap();
    let views =
        measure_views(&pvs, &Truth::new(&source), &looking_around(&anywhere(&pvs, 300)), 500);
    assert!(views.covered > 0.8 && views.wrong < 1e-4 && views.removed > 0.6, "{views:?}");
}
