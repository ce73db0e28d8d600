//! Sources of any size.

use std::f64::consts::TAU;
use std::hash::BuildHasher;

use cullet::glam::{DAffine3, DVec2, DVec3, Vec2, Vec3};
use cullet::mesh::SourceMesh;
use cullet::scene::{Instance, Material, SourceScene};
use rayon::prelude::*;

/// From 0 to 1.
fn noise(index: u32, nth: u8) -> f64 {
    foldhash::quality::FixedState::default().hash_one((index, nth)) as f64 / u64::MAX as f64
}

/// A closed ring with hills of every size down to its triangles', like a scan: it has float
/// positions and normals, uneven vertices and uneven valences.
pub fn scan(triangles: u32) -> SourceMesh {
    let across = (f64::from(triangles) / 4.0).sqrt().round() as u32;
    let along = 2 * across;
    let surface = |turns: DVec2| {
        let angles = turns * TAU;
        let waves = std::iter::successors(Some(2.0), |waves| Some(waves * 3.0));
        let hill = |waves: f64| (2.0 * waves * angles.x).sin() * (waves * angles.y).cos() / waves;
        let hills: f64 = waves.take_while(|waves| waves * 6.0 < across.into()).map(hill).sum();
        let tube = DVec2::from_angle(angles.y) * (0.5 + 0.1 * hills);
        (DVec2::from_angle(angles.x) * (1.0 + tube.x)).extend(tube.y)
    };
    let vertex = |index: u32| {
        let jitter = DVec2::new(noise(index, 0), noise(index, 1)) * 0.5;
        let cell = DVec2::new((index % along).into(), (index / along).into());
        let turns = (cell + jitter) / DVec2::new(along.into(), across.into());
        let [at, x, y] = [DVec2::ZERO, DVec2::X, DVec2::Y].map(|way| surface(turns + way * 1e-7));
        let normal = (x - at).cross(y - at).normalize();
        let roughness = noise(index, 2) * 0.2 / f64::from(across);
        ((at + normal * roughness).as_vec3(), normal.as_vec3())
    };
    let triangle = |nth: u32| {
        let (cell, x, y) = (nth / 2, nth / 2 % along, nth / 2 / along);
        let mut corners = [(0, 0), (1, 0), (1, 1), (0, 1)]
            .map(|(right, up)| (x + right) % along + (y + up) % across * along);
        corners.rotate_left(usize::from(noise(cell, 3) < 0.5) + nth as usize % 2 * 2);
        [corners[0], corners[1], corners[2]]
    };
    let (positions, normals) = (0..along * across).into_par_iter().map(vertex).unzip();
    let triangles = (0..2 * along * across).into_par_iter().map(triangle).collect();
    let mesh = SourceMesh::new(positions, triangles).and_then(|mesh| mesh.with_normals(normals));
    mesh.expect("the ring is valid")
}

/// Triangles that all share one edge, as pages do a spine.
pub fn book(triangles: u32) -> SourceMesh {
    let turn = |page: u32| (f64::from(page) / f64::from(triangles) * TAU) as f32;
    let tips = (0..triangles).map(|page| Vec2::from_angle(turn(page)).extend(0.5));
    let positions = [Vec3::ZERO, Vec3::Z].into_iter().chain(tips).collect();
    SourceMesh::new(positions, (0..triangles).map(|page| [0, 1, 2 + page]).collect())
        .expect("the book is valid")
}

/// One instance of each mesh, in a row.
pub fn row(meshes: impl IntoIterator<Item = SourceMesh>) -> SourceScene {
    let mut scene = SourceScene::default();
    let material = scene.add_material(Material::default()).expect("it has no textures");
    for (nth, mesh) in (0..).zip(meshes) {
        let world_from_mesh = DAffine3::from_translation(DVec3::X * 4.0 * f64::from(nth));
        let instance = Instance { mesh: scene.add_mesh(mesh), material, world_from_mesh };
        scene.add_instance(instance).expect("the instance is valid");
    }
    scene
}
