//! Native occlusion queries hide whole groups of instances, and keep the promise.

use cullet::glam::DVec3;
use cullet::math::{Aabb, Camera};
use cullet::renderer::{Samples, View};

use crate::rig::*;
use crate::shapes::*;

/// 1,024 small cubes, 50 units and more down -Z.
pub fn crowd() -> World {
    let mut world = World::new();
    world.add(
        cube(),
        lattice(16, 4).map(|place| placed((place + DVec3::new(0.5, 0.0, -50.0)).into(), [0.3; 3])),
    );
    world
}

/// A wall of 32 tiles, which are a group of their own, with a gap along X = 0.
fn wall(world: &mut World, gap: f64) -> &mut World {
    let tile = |n: u8| {
        placed(
            [(10.0 + gap) * (f64::from(n % 2) * 2.0 - 1.0), f64::from(n / 2) * 2.0 - 15.0, -5.0],
            [10.0, 1.0, 1.0],
        )
    };
    world.add(square(1), (0..32).map(tile))
}

pub fn cameras() -> [Camera; 2] {
    [perspective([0.0; 3], [0.0, 0.0, -1.0]), orthographic([0.0; 3], 20.0)]
}

#[test]
fn a_wall_hides_the_crowd_and_it_is_back_in_the_frame_that_the_wall_goes() {
    let (open, walled) = (crowd().build(), wall(&mut crowd(), 0.0).build());
    on_every_path(|path| {
        path.settings.culls = only("queries");
        let (open, walled) = (path.upload(&open), path.upload(&walled));
        for camera in cameras() {
            let inside = Camera { eye: DVec3::new(0.0, 0.5, -50.5), ..camera };
            for (scene, next) in [(&open, camera), (&walled, inside)] {
                let mut view = View::new(SIZE);
                let [.., settled] =
                    [(); 3].map(|()| path.check_frame(&mut view, &walled, camera).1);
                assert_eq!(
                    (settled.instances.kept(), settled.instances.hidden),
                    (32, 1024),
                    "{camera:?}"
                );
                let instances = path.check_frame(&mut view, scene, next).1.instances;
                assert!(
                    if next == inside { instances.kept_early } else { instances.kept_late } > 32
                );
            }
        }
    });
}

#[test]
fn a_thin_gap_and_a_fence_let_the_crowd_show() {
    let mut fenced = crowd();
    wall(fenced.fence(), 0.0);
    for scene in [wall(&mut crowd(), 0.09).build(), fenced.build()] {
        on_every_path(|path| {
            path.settings.culls = only("frustum,queries");
            let scene = path.upload(&scene);
            for camera in cameras() {
                let (camera, mut view) =
                    (Camera { eye: DVec3::X * 0.06, ..camera }, View::new(SIZE));
                let [.., settled] = [(); 3].map(|()| path.check_frame(&mut view, &scene, camera).1);
                assert!(settled.instances.kept() > 32, "{settled:?}");
                assert!(settled.instances.hidden > 0 || scene.memory().textures > 0, "{settled:?}");
            }
        });
    }
}

#[test]
fn samples_are_counted_exactly() {
    // One unit a pixel. The wall covers the left half.
    let scene = World::new().block([-99.0, -99.0, -6.0], [0.0, 99.0, -5.0]).build();
    let between = |min: [f64; 3], max: [f64; 3]| Aabb { min: min.into(), max: max.into() };
    let boxes = [
        (between([-10.0, 0.0, -5.5], [7.0, 9.0, -4.0]), Samples::Count(17 * 9)),
        (between([-10.0, 0.0, -5.9], [7.0, 9.0, -5.5]), Samples::Count(7 * 9)),
        (between([-10.0, 0.0, -5.9], [-2.0, 9.0, -5.5]), Samples::Count(0)),
        (between([500.0, 0.0, -5.5], [507.0, 9.0, -4.0]), Samples::Count(0)),
        (between([-1.0; 3], [1.0; 3]), Samples::AtCamera),
        // Beyond all of the scene.
        (between([-10.0, 0.0, -90.0], [7.0, 9.0, -80.0]), Samples::Count(7 * 9)),
    ];
    on_every_path(|path| {
        let (scene, mut view) = (path.upload(&scene), View::new(SIZE));
        path.render_in(&mut view, &scene, orthographic([0.0; 3], SIZE.y as f32));
        let counted = path.headless.count_samples(&view, &boxes.map(|(bounds, _)| bounds));
        assert_eq!(counted.unwrap(), boxes.map(|(_, expected)| expected));
        assert_eq!(path.headless.count_samples(&view, &[]).unwrap(), []);
    });
}
