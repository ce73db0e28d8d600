//! A small scene with every kind of surface, and much that is hidden.

use cullet::glam::{DVec3, UVec2, Vec3, Vec4};
use cullet::math::Camera;
use cullet::scene::Material;

use crate::render_rig::perspective;
use crate::shapes::{World, ball, lattice, placed, square};

/// Odd, so that no tile or pyramid level fits it.
pub const SIZE: UVec2 = UVec2::new(97, 61);
/// The index of the wall's instance.
pub const WALL: u32 = 1;

pub fn camera() -> Camera {
    perspective([0.3, 0.6, 5.0], [0.0, 0.5, 0.0])
}

/// Balls on a floor. Before them stand a wall on the left and a fence on the right, with a lamp
/// above and the back of a double-sided sheet to one side.
pub fn solid() -> World {
    let mut world = World::new();
    world.block([-6.0, -1.2, -8.0], [6.0, -1.0, 3.0]);
    world.block([-2.5, -1.0, -0.2], [-0.1, 2.2, 0.0]);
    let at = |place: DVec3| placed((place + DVec3::new(0.0, 1.0, -2.0)).into(), [0.4; 3]);
    let blue = Material { base_color: Vec4::new(0.1, 0.3, 0.8, 1.0), ..Material::default() };
    world.paint(blue).add(ball(12, 0.1), lattice(4, 3).map(at));
    let lamp = Material { emissive: Vec3::new(6.0, 3.0, 0.0), ..Material::default() };
    world.paint(lamp).block([-0.5, 2.4, 0.0], [0.5, 2.7, 0.3]);
    world.double_sided().add(square(2), [placed([3.0, 0.0, 0.5], [-0.5, 0.7, -1.0])]);
    world.fence().add(square(1), [placed([1.2, 0.0, 1.0], [0.8; 3])]);
    world
}

/// The same, with two panes of glass that overlap. The back of the nearer one is seen.
pub fn glazed() -> World {
    let mut world = solid();
    let glass = |color: Vec3| Material {
        base_color: color.extend(0.5),
        blended: true,
        double_sided: true,
        ..Material::default()
    };
    world.paint(glass(Vec3::X)).add(square(1), [placed([-0.8, 0.6, 2.0], [-0.6, 0.6, -1.0])]);
    world.paint(glass(Vec3::Y)).add(square(1), [placed([-0.3, 1.0, 1.5], [0.6; 3])]);
    world
}
