//! Blended surfaces go over opaque ones from back to front, are culled, and hide nothing.

use cullet::glam::{DAffine3, UVec2};
use cullet::renderer::{ListLimits, View};
use cullet::scene::Material;

use crate::rig::*;
use crate::shapes::*;

pub fn unlit(rgba: [f32; 4]) -> Material {
    Material { base_color: rgba.into(), unlit: true, blended: rgba[3] < 1.0, ..Material::default() }
}

#[track_caller]
pub fn assert_near(color: [u8; 4], expected: [u8; 3]) {
    assert!(
        color.iter().zip(expected).all(|(own, expected)| own.abs_diff(expected) <= 2),
        "{color:?}"
    );
}

fn pane(z: f64) -> [DAffine3; 1] {
    [placed([0.0, 0.0, z], [1.0; 3])]
}

#[test]
fn panes_go_over_each_other_by_distance_whatever_their_order_in_the_scene() {
    let mut world = World::new();
    world.paint(unlit([1.0, 0.0, 0.0, 0.5])).add(square(1), pane(-2.0));
    world.paint(unlit([0.0, 0.0, 1.0, 0.5])).add(square(1), pane(-6.0));
    world.paint(unlit([0.0, 0.0, 0.0, 1.0])).add(square(1), [placed([0.0, 0.0, -5.0], [9.0; 3])]);
    world.paint(unlit([0.0, 1.0, 0.0, 0.5])).add(square(1), pane(-3.0));
    let scene = world.build();
    on_every_path(|path| {
        for camera in [perspective([0.0; 3], [0.0, 0.0, -1.0]), orthographic([0.0; 3], 4.0)] {
            let (picture, counts) = path.check_flight(&scene, [camera; 2], SIZE);
            assert_near(at(&picture.color, SIZE, 80, 60), [128, 64, 0]);
            assert!((at(&picture.distances(), SIZE, 80, 60) - 5.0).abs() < 1e-3);
            assert!(counts.instances.hidden > 0, "the blue pane is behind the wall");
        }
    });
}

#[test]
fn a_double_sided_shell_shows_its_back_through_its_front() {
    let mut world = World::new();
    world.paint(unlit([0.0, 0.0, 0.0, 1.0])).add(square(1), [placed([0.0, 0.0, -9.0], [9.0; 3])]);
    world
        .paint(unlit([1.0, 1.0, 1.0, 0.5]))
        .add(ball(24, 0.0), [placed([-2.0, 0.0, -4.0], [-1.0, 1.0, 1.0])]);
    world.paint(Material { double_sided: true, ..unlit([1.0, 1.0, 1.0, 0.5]) });
    let scene = world.add(ball(24, 0.0), [placed([2.0, 0.0, -4.0], [1.0; 3])]).build();
    on_every_path(|path| {
        let picture = path.check_flight(&scene, [orthographic([0.0; 3], 6.0)], SIZE).0;
        assert_near(at(&picture.color, SIZE, 42, 58), [128; 3]);
        assert_near(at(&picture.color, SIZE, 122, 58), [191; 3]);
    });
}

#[test]
fn many_layers_give_one_picture_on_every_path_and_in_batches() {
    let mut world = World::new();
    world
        .paint(unlit([0.0, 0.0, 0.0, 1.0]))
        .add(square(1), [placed([0.0, 0.0, -99.0], [200.0; 3])]);
    // 700 make four steps of the sort. Only the nearest few show, and they are the green ones.
    for nth in (0..700_u32).map(|nth| nth * 37 % 700) {
        let green = f32::from(nth < 9);
        world
            .paint(unlit([1.0 - green, green, 0.0, 0.5]))
            .add(square(1), pane(-2.0 - f64::from(nth) * 0.1));
    }
    let (scene, size, camera) = (world.build(), UVec2::splat(8), orthographic([0.0; 3], 4.0));
    on_every_path(|path| {
        assert_near(
            at(&path.check_flight(&scene, [camera], size).0.color, size, 4, 4),
            [0, 255, 0],
        );
        let (scene, mut view) = (path.upload(&scene), View::new(size));
        view.list_limits = ListLimits { initial: 256, most: 256 };
        let (picture, outcome) = path.render_in(&mut view, &scene, camera);
        let [red, green, ..] = at(&picture.color, size, 4, 4);
        assert!(outcome.batches > 2 && u32::from(red) + u32::from(green) > 250, "{outcome:?}");
        assert_near(at(&picture.color, size, 0, 0), [0; 3]);
    });
}
