//! The normals that are made for files without them.

use std::f32::consts::TAU;

use cullet::glam::Vec3;
use cullet::mesh::SourceMesh;

use crate::fixture::*;

/// Closed prisms, one above another around the Z axis.
fn prisms(count: usize, sides: usize) -> SourceMesh {
    let rim = |nth: usize, z: f32| {
        let (y, x) = ((nth % sides) as f32 * TAU / sides as f32).sin_cos();
        [x, y, z]
    };
    let sector = |nth| {
        let [low, high] = [0.0, 3.0].map(|z| z + 4.0 * (nth / sides) as f32);
        let [a, b, c, d] = [rim(nth, low), rim(nth + 1, low), rim(nth + 1, high), rim(nth, high)];
        [[a, b, c], [a, c, d], [[0.0, 0.0, low], b, a], [[0.0, 0.0, high], d, c]]
    };
    let triangles: Vec<_> = (0..count * sides).flat_map(sector).collect();
    read("prism.stl", binary_stl("", &triangles)).unwrap().scene.meshes()[0].clone()
}

/// Each corner's position and normal, and its triangle's normal.
fn corners(mesh: &SourceMesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.triangles().iter().flat_map(|triangle| {
        let [a, b, c] = triangle.map(|vertex| mesh.positions()[vertex as usize]);
        let face = (b - a).cross(c - a).normalize();
        triangle.map(|vertex| {
            [mesh.positions()[vertex as usize], mesh.normals().unwrap()[vertex as usize], face]
        })
    })
}

#[test]
fn a_cylinder_is_smooth_around_and_sharp_at_its_rims() {
    for (count, sides) in [(1500, 9), (1, 500)] {
        let mesh = prisms(count, sides);
        assert_eq!(mesh.positions().len(), count * (4 * sides + 2));
        for [position, normal, face] in corners(&mesh) {
            let expected = if face.z.abs() > 0.5 { face } else { position.with_z(0.0) };
            assert!(normal.abs_diff_eq(expected, 1e-3), "{normal} at {position}");
        }
    }
}

#[test]
fn an_octagon_stays_flat() {
    assert_eq!(prisms(1, 8).normals(), None);
}

#[test]
fn smoothing_groups_make_creases_and_materials_and_texture_seams_do_not() {
    let roof = |between: &str| {
        let vertices = "v 0 0 1\nv 0 1 1\nv -4 0 0\nv 4 0 0\nvt 0 0\nvt 1 1\n";
        let text = format!("{vertices}s 1\nf 1/1 2/1 3/1\n{between}\nf 2/2 1/2 4/2\n");
        read("roof.obj", text).unwrap().scene.meshes()[0].normals().map(|normals| normals[0])
    };
    assert!(roof("usemtl other").unwrap().abs_diff_eq(Vec3::Z, 1e-5));
    assert_eq!(roof("s 2"), None);
}

#[test]
fn given_normals_stay_and_decide_which_side_is_the_front() {
    let text = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvn 0 0.6 -0.8\nf 1//1 2//1 3//1\nf 2 4 3\n";
    let scene = read("mixed.obj", text).unwrap().scene;
    let sides: Vec<_> =
        corners(&scene.meshes()[0]).map(|[_, normal, face]| [normal, face]).collect();
    assert_eq!(sides, [[[Vec3::new(0.0, 0.6, -0.8), Vec3::NEG_Z]; 3], [[Vec3::Z; 2]; 3]].concat());
}
