//! The few kinds of surface that the demo's models are made of.

use std::f32::consts::{PI, TAU};

use glam::{Affine3A, UVec2, Vec2, Vec3};

use crate::mesh::SourceMesh;

/// Triangles with normals, under construction.
#[derive(Clone, Default)]
pub struct Shape {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Shape {
    /// A smooth surface over the unit square, facing the side from which U, V turn counter-clockwise.
    /// It closes on itself along U, and along V too if `closed`.
    pub fn surface(cells: UVec2, closed: bool, point: impl Fn(f32, f32) -> Vec3) -> Self {
        let rows = cells.y + u32::from(!closed);
        let at = |index: u32| {
            point(
                (index % cells.x) as f32 / cells.x as f32,
                (index / cells.x) as f32 / cells.y as f32,
            )
        };
        let positions: Vec<_> = (0..cells.x * rows).map(at).collect();
        let cell = |index: u32| {
            let vertex = |u, v| (index / cells.x + v) % rows * cells.x + (index + u) % cells.x;
            [[vertex(0, 0), vertex(1, 0), vertex(1, 1)], [vertex(0, 0), vertex(1, 1), vertex(0, 1)]]
        };
        let triangles: Vec<_> = (0..cells.element_product()).flat_map(cell).collect();
        let mut normals = vec![Vec3::ZERO; positions.len()];
        for triangle in &triangles {
            let [a, b, c] = triangle.map(|index| positions[index as usize]);
            triangle.iter().for_each(|&index| normals[index as usize] += (b - a).cross(c - a));
        }
        Self { positions, normals, triangles }
    }

    /// Turns `profile`, which gives a radius and a height for an angle and for V from the bottom
    /// to the top, about the Y axis.
    pub fn lathe(cells: UVec2, profile: impl Fn(f32, f32) -> Vec2) -> Self {
        Self::surface(cells, false, |u, v| {
            let Vec2 { x: radius, y } = profile(u * TAU, v);
            Vec3::new((u * TAU).cos() * radius, y, -(u * TAU).sin() * radius)
        })
    }

    /// A closed surface around the origin; `point` is given each unit direction.
    pub fn blob(cells: u32, point: impl Fn(Vec3) -> Vec3) -> Self {
        Self::surface(UVec2::new(2 * cells, cells), false, |u, v| {
            // Exactly zero at the poles, so that they close.
            let ring = (v.min(1.0 - v) * PI).sin();
            point(Vec3::new((u * TAU).cos() * ring, -(v * PI).cos(), -(u * TAU).sin() * ring))
        })
    }

    pub fn add_box(&mut self, min: impl Into<Vec3>, max: impl Into<Vec3>) {
        let ends = [min.into(), max.into()];
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let first = self.positions.len() as u32;
            for (u, v) in [(0, 0), (side, 1 - side), (1, 1), (1 - side, side)] {
                let mut corner = ends[side];
                corner[(axis + 1) % 3] = ends[u][(axis + 1) % 3];
                corner[(axis + 2) % 3] = ends[v][(axis + 2) % 3];
                self.positions.push(corner);
                self.normals.push(Vec3::AXES[axis] * (2.0 * side as f32 - 1.0));
            }
            self.triangles.extend([[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|v| first + v)));
        }
    }

    /// Adds a copy of `other`, turned about Y and then moved.
    pub fn add(&mut self, other: &Self, turn_radians: f32, offset: impl Into<Vec3>) {
        let transform =
            Affine3A::from_translation(offset.into()) * Affine3A::from_rotation_y(turn_radians);
        let first = self.positions.len() as u32;
        self.positions.extend(other.positions.iter().map(|&p| transform.transform_point3(p)));
        self.normals.extend(other.normals.iter().map(|&n| transform.transform_vector3(n)));
        self.triangles.extend(other.triangles.iter().map(|corners| corners.map(|v| first + v)));
    }

    /// Four copies, one facing each way.
    pub fn on_all_sides(&self) -> Self {
        let mut all = Self::default();
        (0..4).for_each(|side| all.add(self, side as f32 * TAU / 4.0, Vec3::ZERO));
        all
    }

    pub fn into_mesh(self) -> crate::Result<SourceMesh> {
        SourceMesh::new(self.positions, self.triangles)?.with_normals(self.normals)
    }
}

/// A number from 0 to 1 that looks random, and is the same for the same key.
pub fn random(key: [i32; 3]) -> f32 {
    let stir = |hash: u32, part: i32| {
        let hash = (hash ^ part.cast_unsigned()).wrapping_mul(0x9E37_79B1);
        (hash ^ hash >> 15).wrapping_mul(0x85EB_CA6B).rotate_left(13)
    };
    (stir(key.into_iter().fold(0x1234_5678, stir), 0) >> 8) as f32 / (1 << 24) as f32
}

/// Smooth noise from 0 to 1, with features about one unit wide.
pub fn noise(p: Vec3) -> f32 {
    let (cell, within) = (p.floor().as_ivec3(), p - p.floor());
    let blend = within * within * (3.0 - 2.0 * within);
    let corner = |bits: i32| {
        let offset = glam::IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
        random((cell + offset).to_array())
            * (1.0 - (offset.as_vec3() - blend).abs()).element_product()
    };
    (0..8).map(corner).sum()
}
