//! The sun's shadows, and the depth-only views that they are made of.

use cullet::glam::{DVec3, Vec3};
use cullet::math::Camera;
use cullet::renderer::{Show, View};
use cullet::visibility::{Marker, project_markers};

use crate::rig::*;
use crate::shapes::*;

#[test]
fn a_depth_only_view_has_the_same_depth_and_no_colour() {
    let mut world = World::new();
    world.add(ball(24, 0.1), [placed([0.0, 0.0, -5.0], [1.0; 3])]).fence();
    let scene = world.add(square(1), [placed([0.0, 0.0, -2.0], [1.0; 3])]).build();
    on_every_path(|path| {
        let shaded = path.render(&scene, orthographic([0.0; 3], 3.0), SIZE);
        path.settings.show = Show::DepthOnly;
        let bare = path.check_flight(&scene, [orthographic([0.0; 3], 3.0); 2], SIZE).0;
        assert!(bare.color.is_empty() && bare.depth == shaded.depth && drawn_pixels(&bare) > 1000);
    });
}

#[test]
fn shadows_fall_where_the_sun_is_hidden_near_and_far_and_nowhere_else() {
    // Slabs float over the ground, each as large for its distance. The first is behind the camera.
    let casters = [(3.0, 1.0), (-30.0, 5.0), (-300.0, 50.0)];
    let mut world = World::new();
    world.block([-500.0, -1.0, -999.0], [500.0, 0.0, 50.0]);
    for (z, size) in casters {
        world.block([-size, 8.0 * size, z - size], [size, 8.1 * size, z + size]);
    }
    let mut scene = world.build();
    scene.lighting.to_sun = Vec3::new(0.0, 1.0, 1.0);
    on_every_path(|path| {
        let (scene, mut view) = (path.upload(&scene), View::new(SIZE));
        for (z, size) in casters {
            let middle = DVec3::Z * (z - 8.05 * size);
            let camera: Camera = perspective([0.0, -0.6 * middle.z, 0.0], middle.into());
            let [lit, shadowed] = [false, true].map(|shadows| {
                path.settings.shadows = shadows;
                path.check_frame(&mut view, &scene, camera).0
            });
            let darkening = |position: DVec3| {
                let marker = Marker { position, size_px: Default::default(), color: [0; 3] };
                let pixel = project_markers(&[marker], &camera, SIZE)[0].unwrap().pixel.as_uvec2();
                let [lit, shadowed] =
                    [&lit, &shadowed].map(|p| at(&p.color, SIZE, pixel.x, pixel.y)[0]);
                lit.abs_diff(shadowed)
            };
            assert!(darkening(middle) > 50, "at {z}");
            assert!(
                [-2.0, 2.0].iter().all(|side| darkening(middle + DVec3::X * size * side) <= 1),
                "at {z}"
            );
        }
    });
}

#[test]
fn a_curved_surface_does_not_shadow_its_own_lit_side() {
    let mut scene = World::new().add(ball(64, 0.0), [placed([0.0, 0.0, -3.0], [1.0; 3])]).build();
    scene.lighting.to_sun = Vec3::new(0.8, 0.3, 0.5);
    on_every_path(|path| {
        // Only the wider picture's shadow maps are large enough to use all of their error.
        for size in [SIZE, SIZE * 4] {
            path.settings.lod_error_px = allowing(1.0, size);
            let [lit, shadowed] = [false, true].map(|shadows| {
                path.settings.shadows = shadows;
                path.render(&scene, perspective([0.0; 3], [0.0, 0.0, -1.0]), size)
            });
            assert!(share_of_other_colors(&lit, &shadowed, 8) < 0.001, "at {size}");
        }
    });
}
