//! What stands in the demo's streets and squares. `density` multiplies each model's resolution.

use std::f32::consts::{PI, TAU};

use glam::{UVec2, Vec2, Vec3};

use super::shapes::{Shape, noise};

/// A fluted rope, tied in a torus knot that winds `turns` times around its axis.
pub fn knot(turns: f32, loops: f32, density: u32) -> Shape {
    let path = |t: f32| {
        let radius = 3.0 + 1.25 * (loops * t).cos();
        Vec3::new(
            radius * (turns * t).cos(),
            radius * (turns * t).sin() + 6.2,
            1.5 * (loops * t).sin(),
        )
    };
    Shape::surface(UVec2::new(32, 256) * density, true, |u, v| {
        let (around, t) = (u * TAU, v * TAU);
        let (behind, here, ahead) = (path(t - 0.02), path(t), path(t + 0.02));
        let along = (ahead - behind).normalize();
        let inward = (ahead + behind - 2.0 * here).reject_from_normalized(along).normalize();
        let thickness = 0.56
            + 0.09 * (3.0 * around + 24.0 * t).sin()
            + 0.012 * (12.0 * around - 96.0 * t).sin();
        here + (inward * around.cos() + along.cross(inward) * around.sin()) * thickness
    })
}

/// Round steps up to a pedestal.
pub fn plinth(density: u32) -> Shape {
    Shape::lathe(UVec2::new(32, 32) * density, |_, v| {
        let (step, within) = ((v * 4.0).floor(), (v * 4.0).fract());
        let (rise, tread) = ((within * 2.0).min(1.0), (within * 2.0 - 1.0).max(0.0));
        Vec2::new(if v < 1.0 { 6.4 - (step + tread) * 1.2 } else { 0.0 }, (step + rise) * 0.38)
    })
}

/// A fluted column that carries a ball.
pub fn column(density: u32) -> Shape {
    let mut column = Shape::lathe(UVec2::new(40, 24) * density, |angle, v| {
        let moulding = (v.min(1.0 - v) * 14.0).min(1.0);
        let flutes = if moulding < 1.0 { 0.0 } else { 0.035 * (angle * 10.0).sin().abs() };
        Vec2::new(
            0.46 - 0.09 * v * v - flutes + 0.14 * (moulding * 2.0 * PI).sin().abs(),
            0.4 + v * 6.0,
        )
    });
    column.add_box([-0.7, 0.0, -0.7], [0.7, 0.42, 0.7]);
    column.add_box([-0.58, 6.38, -0.58], [0.58, 6.65, 0.58]);
    column.add(&Shape::blob(8 * density, |direction| direction * 0.45), 0.0, Vec3::Y * 7.08);
    column
}

/// A trunk and its crown.
pub fn tree(seed: f32, density: u32) -> [Shape; 2] {
    let trunk = Shape::lathe(UVec2::new(6, 4) * density, |angle, v| {
        Vec2::new(0.15 + (0.2 + 0.06 * (angle * 5.0).sin()) * (1.0 - v).powi(6), v * 4.0)
    });
    let crown = Shape::blob(32 * density, |direction| {
        let lumps = |scale: f32| (noise(direction * scale + seed) * 2.0 - 1.0).abs();
        let radius = 1.65 + 0.75 * lumps(2.0) + 0.3 * lumps(5.5) + 0.14 * lumps(15.0);
        direction * radius * Vec3::new(1.0, 1.1, 1.0) + Vec3::Y * 5.0
    });
    [trunk, crown]
}

/// A post and its globe.
pub fn lamp(density: u32) -> [Shape; 2] {
    let post = Shape::lathe(UVec2::new(5, 24) * density, |_, v| {
        let collars = 0.035 * (v * 4.0 * PI).cos().powi(40);
        Vec2::new(0.05 + 0.13 * (1.0 - v).powi(12) + collars, v * 4.2)
    });
    [post, Shape::blob(6 * density, |direction| direction * 0.27 + Vec3::Y * 4.4)]
}

/// A body, its windows and its wheels; it points along Z.
pub fn car(density: u32) -> [Shape; 3] {
    // A superellipsoid: the higher the power, the squarer.
    let rounded = |half: [f32; 3], power: f32, middle: Vec3| {
        Shape::blob(12 * density, |d| {
            d / d.abs().powf(power).element_sum().powf(1.0 / power) * Vec3::from(half) + middle
        })
    };
    let mut wheels = Shape::default();
    let wheel = rounded([0.13, 0.34, 0.34], 2.3, Vec3::ZERO);
    for (x, z) in [(-0.8, -1.3), (0.8, -1.3), (-0.8, 1.35), (0.8, 1.35)] {
        wheels.add(&wheel, 0.0, [x, 0.33, z]);
    }
    let mut body = rounded([0.88, 0.34, 2.1], 4.5, Vec3::Y * 0.58);
    body.add(&rounded([0.62, 0.06, 0.8], 3.5, Vec3::ZERO), 0.0, [0.0, 1.35, -0.25]);
    [body, rounded([0.76, 0.52, 1.2], 3.5, Vec3::new(0.0, 0.86, -0.25)), wheels]
}
