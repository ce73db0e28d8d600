//! Scenes on which occlusion culling is known to go wrong. Instances are numbered as they are added.

use std::f64::consts::TAU;

use cullet::glam::{DAffine3, DVec3, Vec2};
use cullet::math::Camera;
use cullet::scene::Material;
use cullet::visibility::OcclusionCuller;

use crate::rig::{SIZE, orthographic, perspective};
use crate::shapes::*;
use crate::stage::*;

fn ahead() -> Camera {
    perspective([0.0; 3], [0.0, 0.0, -1.0])
}

/// One unit a pixel.
fn flat_view() -> Camera {
    orthographic([0.0; 3], SIZE.y as f32)
}

#[test]
fn a_gap_far_thinner_than_a_cell_stays_open() {
    // Each gap holds a column of pixel centres, at a cell's border or inside one.
    for (middle, half_width) in [(0.5, 0.5), (3.5, 0.5), (-0.5, 0.01), (4.5, 0.01)] {
        let scene = World::new()
            .block([-99.0, -99.0, -6.0], [middle - half_width, 99.0, -5.0])
            .block([middle + half_width, -99.0, -6.0], [99.0, 99.0, -5.0])
            .block([-9.0, -9.0, -21.0], [9.0, 9.0, -20.0])
            .block([30.0, -9.0, -21.0], [50.0, 9.0, -20.0])
            .build();
        assert_eq!(Stage::new(scene).check(&mut coarse(), flat_view()), [3]);
    }
}

#[test]
fn a_slit_within_one_mesh_stays_open_and_its_other_edges_do_not() {
    // A row of pixel centres is at a height of 0.5.
    let half = |low: f32, high: f32| {
        corners_of(&sheet(9, |uv| {
            Vec2::new(uv.x * 198.0 - 99.0, low + uv.y * (high - low)).extend(-5.0)
        }))
    };
    let scene = World::new()
        .add(soup([half(-99.0, 0.49), half(0.51, 99.0)].concat()), [DAffine3::IDENTITY])
        .block([-9.0, -9.0, -21.0], [9.0, 9.0, -20.0])
        .block([-70.0, 9.0, -21.0], [70.0, 55.0, -20.0])
        .build();
    assert_eq!(Stage::new(scene).check(&mut coarse(), flat_view()), [2]);
}

#[test]
fn a_box_is_kept_as_soon_as_it_peeks_past_a_wall() {
    let mut world = World::new();
    world.block([-99.0, -99.0, -2.0], [8.3, 99.0, -1.0]);
    for step in 0..20 {
        let (right, low) = (6.0 + f64::from(step) * 0.2, f64::from(step) * 5.0 - 50.0);
        world.block([-9.0, low, -9.0], [right, low + 4.0, -8.0]);
    }
    let hidden = Stage::new(world.build()).check(&mut coarse(), flat_view());
    assert_eq!(hidden, Vec::from_iter(1..=10));
}

#[test]
fn orthographic_tiles_hide_what_is_under_them_but_not_each_other() {
    let mut world = World::new();
    let tile = |place: DVec3| placed((place * 40.0 - DVec3::Z * 5.0).into(), [20.0; 3]);
    // Twice over, so that each lies exactly on another.
    world.add(square(1), lattice(3, 1).chain(lattice(3, 1)).map(tile));
    let scene = world.block([-9.0, -9.0, -9.0], [9.0, 9.0, -5.1]).build();
    assert_eq!(Stage::new(scene).check(&mut coarse(), flat_view()), [18]);
}

#[test]
fn the_walls_of_a_closed_room_hide_all_outside_it_near_and_far_from_the_origin() {
    for middle in [DVec3::ZERO, DVec3::new(1e5, -300.0, -1e5)] {
        let around = |step: u32| {
            let (sin, cos) = (f64::from(step) * TAU / 12.0).sin_cos();
            DVec3::new(cos, sin * 0.1, sin)
        };
        let outside = (0..12).map(|step| placed((middle + around(step) * 20.0).into(), [1.0; 3]));
        let mut world = World::new();
        world.add(cube(), outside).double_sided().add(cube(), [placed(middle.into(), [3.0; 3])]);
        let stage = Stage::new(world.build());
        // Close to a corner, so that walls pass the near plane on every side.
        let eye = middle + DVec3::new(2.7, -2.6, 2.5);
        for step in (0..12).step_by(2) {
            let camera = perspective(eye.into(), (eye + around(step)).into());
            let hidden = stage.check(&mut coarse(), camera);
            assert!(!hidden.is_empty());
            assert_eq!(hidden.len(), stage.in_frustum(&camera).count() - 1, "step {step}");
        }
    }
}

#[test]
fn what_the_near_plane_cuts_from_a_wall_hides_nothing() {
    let slanted = DAffine3::from_translation(DVec3::NEG_Z) * DAffine3::from_rotation_y(1.0);
    let scene = World::new()
        .add(square(1), [slanted * DAffine3::from_scale(DVec3::splat(50.0))])
        .block([-7.0, -1.0, -21.0], [-5.0, 1.0, -20.0])
        .block([5.0, -1.0, -21.0], [7.0, 1.0, -20.0])
        .build();
    let (stage, mut camera) = (Stage::new(scene), ahead());
    assert_eq!(stage.check(&mut coarse(), camera), [1, 2]);
    camera.projection.near = 1.0;
    assert_eq!(stage.check(&mut coarse(), camera), [2]);
}

#[test]
fn a_bulge_that_the_near_plane_cuts_off_leaves_a_hole() {
    let bulging =
        sheet(8, |uv| (uv * 8.0 - 4.0).extend(if uv == Vec2::splat(0.5) { 0.1 } else { 0.0 }));
    let scene = World::new()
        .add(bulging, [DAffine3::from_translation(DVec3::NEG_Z * 1.05)])
        .block([-1.0, -1.0, -21.0], [1.0, 1.0, -20.0])
        .build();
    let (stage, mut camera) = (Stage::new(scene), ahead());
    assert_eq!(stage.check(&mut coarse(), camera), [1]);
    camera.projection.near = 1.0;
    assert!(stage.check(&mut coarse(), camera).is_empty());
}

#[test]
fn nothing_is_left_over_from_the_frame_before() {
    let with_wall_at = |x: f64| {
        let mut world = World::new();
        world.block([x - 4.0, -4.0, -6.0], [x + 4.0, 4.0, -5.0]);
        Stage::new(world.block([-1.0, -1.0, -21.0], [1.0, 1.0, -20.0]).build())
    };
    let (stage, mut culler) = (with_wall_at(0.0), coarse());
    assert_eq!(stage.check(&mut culler, ahead()), [1]);
    assert!(stage.check(&mut culler, perspective([0.0, 0.0, -7.0], [0.0, 0.0, -20.0])).is_empty());
    assert_eq!(stage.check(&mut culler, ahead()), [1]);
    assert!(with_wall_at(6.0).check(&mut culler, ahead()).is_empty());
}

#[test]
fn fences_and_glass_hide_nothing() {
    let at = |x: f64| [placed([x, 0.0, -6.0], [1.2; 3])];
    let mut world = World::new();
    world.add(cube(), [-8.0, 0.0, 8.0].map(|x| placed([x, 0.0, -20.0], [0.5; 3])));
    world.add(square(1), at(-2.4)).fence().add(square(1), at(0.0));
    world.paint(Material { blended: true, ..Material::default() }).add(square(1), at(2.4));
    assert_eq!(Stage::new(world.build()).check(&mut coarse(), ahead()), [0]);
}

#[test]
fn only_faces_that_are_drawn_hide_things() {
    // Mirroring in X leaves a square facing the eye, and mirroring in Z turns it away.
    for (scale, is_facing) in [
        ([4.0, 4.0, 4.0], true),
        ([-4.0, 4.0, 4.0], true),
        ([4.0, 4.0, -4.0], false),
        ([-4.0, 4.0, -4.0], false),
    ] {
        for double_sided in [false, true] {
            let scene = World::new()
                .block([-1.0, -1.0, -21.0], [1.0, 1.0, -20.0])
                .paint(Material { double_sided, ..Material::default() })
                .add(square(1), [placed([0.0, 0.0, -5.0], scale)])
                .build();
            let hidden = Stage::new(scene).check(&mut coarse(), ahead());
            assert_eq!(hidden.len(), usize::from(is_facing || double_sided), "{scale:?}");
        }
    }
}

#[test]
fn a_hilly_ball_hides_only_what_its_drawn_level_of_detail_does() {
    // Specks behind the outline, which moves by pixels from one level to another.
    let speck = |place: DVec3| placed((place * 0.12 - DVec3::Z * 6.0).into(), [0.01; 3]);
    let mut world = World::new();
    world.add(ball(48, 0.3), [placed([0.0, 0.0, -3.0], [1.0; 3])]);
    let mut stage = Stage::new(world.add(square(1), lattice(44, 1).map(speck)).build());
    let mut culler = OcclusionCuller::default();
    let results = [0.0, 1.0, 4.0, 16.0].map(|lod_error_px| {
        stage.lod_error_px = crate::rig::allowing(lod_error_px, stage.size);
        let hidden = stage.check(&mut culler, ahead());
        assert!(hidden.len() > 500, "{} at {lod_error_px} px", hidden.len());
        hidden
    });
    assert!(results[0].iter().any(|id| !results[3].contains(id)), "the levels are all alike");
}
