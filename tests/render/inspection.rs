//! Frozen culling, the debug views and deterministic frames.

use std::collections::HashSet;

use cullet::glam::DVec3;
use cullet::renderer::{Picture, Show, View};

use crate::queries::{cameras, crowd};
use crate::rig::*;
use crate::shapes::*;

#[test]
fn frozen_culling_shows_only_what_the_frozen_camera_kept() {
    let scene = crowd().block([-40.0, -40.0, -5.2], [40.0, 40.0, -5.0]).build();
    on_every_path(|path| {
        let (scene, mut view, [frozen, _]) =
            (path.upload(&scene), View::new(SIZE).with_instance_ids(), cameras());
        let aside = perspective([90.0, 10.0, -60.0], [0.0, 0.0, -30.0]);
        let seen =
            |picture: &Picture| picture.instances.iter().flatten().collect::<HashSet<_>>().len();
        assert!(seen(&path.render_in(&mut view, &scene, aside).0) > 20);

        path.settings.frozen = Some(frozen);
        let [.., (picture, outcome)] = [(); 3].map(|()| path.render_in(&mut view, &scene, aside));
        assert_eq!((seen(&picture), outcome.counts.instances.kept()), (1, 1));
        let is_outline =
            |&&[red, green, blue, _]: &&[u8; 4]| red == 255 && green > 200 && blue == 0;
        assert!(picture.color.iter().filter(is_outline).count() > 50, "the frustum is drawn");

        let (same_place, _) = path.render_in(&mut view, &scene, frozen);
        assert_same(
            &same_place,
            &{
                path.settings.frozen = None;
                path.unculled(&scene, frozen, SIZE)
            },
            "unmoved",
        );
    });
}

#[test]
fn each_view_has_a_picture_of_its_own_over_the_same_depth() {
    let mut world = World::new();
    world.block([-9.0, -2.0, -30.0], [9.0, -1.5, 0.0]).block([-1.0, -2.0, -4.0], [0.0, 1.0, -3.0]);
    let scene = world
        .add(
            ball(48, 0.05),
            lattice(3, 3).map(|at| placed((at * 3.0 - DVec3::Z * 6.0).into(), [1.0; 3])),
        )
        .build();
    on_every_path(|path| {
        path.settings.lod_error_px = allowing(1.0, SIZE);
        let (scene, [camera, _]) = (path.upload(&scene), cameras());
        let mut pictures: Vec<Picture> = Vec::new();
        // Without a PVS there are no cells, and on one rasteriser "raster" is "phase" or its opposite.
        for (name, show) in
            Show::NAMED.into_iter().filter(|(name, _)| !["pvs", "raster"].contains(name))
        {
            path.settings.show = show;
            let picture = path.render_in(&mut View::new(SIZE), &scene, camera).0;
            assert!(picture.color.iter().collect::<HashSet<_>>().len() > 3, "{name}");
            for earlier in &pictures {
                assert!(
                    picture.depth == earlier.depth
                        && share_of_other_colors(&picture, earlier, 8) > 0.02,
                    "{name}"
                );
            }
            pictures.push(picture);
        }
    });
}

#[test]
fn a_deterministic_frame_is_the_same_picture_and_breaks_ties_the_same_way() {
    let mut world = World::new();
    for shade in 0..40_u8 {
        let base_color = [f32::from(shade) / 40.0, 0.3, 0.3, 1.0].into();
        world.paint(cullet::scene::Material { base_color, ..Default::default() });
        world.add(ball(20, 0.05), [placed([0.0, 0.0, -4.0], [1.0; 3])]);
    }
    let (scene, [camera, _]) = (world.build(), cameras());
    on_every_path(|path| {
        let plain = path.render(&scene, camera, SIZE);
        path.settings.deterministic = true;
        let [first, second] = [(); 2].map(|()| path.render(&scene, camera, SIZE));
        assert!(
            first.depth == plain.depth
                && first.color == second.color
                && drawn_pixels(&first) > 1000
        );
    });
}
