//! PLY and STL.

use cullet::glam::{Vec2, Vec3, Vec4};
use cullet::import::{Imported, load};

use crate::fixture::*;

#[test]
fn ply_gives_the_same_polygons_and_colours_in_every_encoding() {
    let Imported { scene, warnings } = read("l.ply", PLY).unwrap();
    let mesh = &scene.meshes()[0];
    assert_eq!((mesh.triangles().len(), area(mesh), area_vector(mesh)), (4, 3.0, 3.0 * Vec3::Z));
    let colors = mesh.colors().unwrap();
    assert!(colors[0] == Vec4::X + Vec4::W && (colors[5].y - 0.503).abs() < 1e-3);
    assert!(warnings.is_empty() && scene.materials()[0].base_color == Vec4::ONE);
    for big_endian in [false, true] {
        assert_eq!(read("l.ply", binary_ply(big_endian)).unwrap().scene.meshes(), scene.meshes());
    }
}

#[test]
fn binary_ply_may_begin_with_a_line_feed_after_any_header() {
    let header = "ply\nformat binary_little_endian 1.0\nelement vertex 3\nproperty uchar x\n\
                  property uchar y\nproperty uchar z\nelement face 1\n\
                  property list uchar uchar vertex_index\nend_header\n";
    for end in ["\n", "\r\n", "\r"] {
        let body = [b'\n', 0, 0, 0, 1, 0, 0, 0, 0, 3, 0, 1, 2];
        let bytes = [header.replace('\n', end).as_bytes(), &body].concat();
        assert_bounds(&read("a.ply", bytes).unwrap().scene, [0.0; 3], [10.0, 1.0, 0.0]);
    }
}

#[test]
fn long_binary_ply_may_have_faces_of_one_length_or_of_several() {
    const FACES: usize = 70_000;
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement face {FACES}\n\
         property list uchar uchar vertex_index\nelement vertex 4\nproperty uchar x\n\
         property uchar y\nproperty uchar z\nend_header\n"
    );
    let (triangle, quad) = (&[3, 0, 1, 2][..], &[4, 0, 1, 2, 3][..]);
    for (odd_one, triangles) in [(triangle, FACES), (quad, FACES + 1)] {
        let mut faces = vec![triangle; FACES];
        faces[50_000] = odd_one;
        let corners = [0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0];
        let Imported { scene, warnings } =
            read("a.ply", [header.as_bytes(), &faces.concat(), &corners].concat()).unwrap();
        assert_eq!((scene.meshes()[0].triangles().len(), warnings.len()), (triangles, 0));
        assert_bounds(&scene, [0.0; 3], [1.0, 1.0, 0.0]);
    }
}

/// A unit square's corners, after `faces` with their own header lines.
fn square_ply(header: &str, faces: &str) -> String {
    let vertex = "element vertex 4\nproperty float x\nproperty float y\nproperty float z";
    format!(
        "ply\nformat ascii 1.0\n{header}\n{vertex}\nend_header\n{faces}\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n"
    )
}

#[test]
fn ply_faces_have_their_texture_or_else_their_colours() {
    let header = "comment TextureFile Maps\\Red Brick.png\nelement face 2\n\
                  property list uchar int vertex_indices\nproperty list uchar float texcoord\n\
                  property float red\nproperty float green\nproperty float blue";
    let text = square_ply(header, "3 0 1 2 6 0 0 1 0 1 1 1 0 0\n3 0 2 3 6 0 0 1 1 0 1 0 0 1");
    let folder = obj_folder("");
    let scene = load(write(folder.path(), "square.ply", &text)).unwrap().scene;
    let mesh = &scene.meshes()[0];
    assert_eq!(mesh.uvs().unwrap(), [Vec2::Y, Vec2::ONE, Vec2::X, Vec2::ZERO]);
    assert!(mesh.colors().is_none() && scene.materials()[0].base_color_texture.is_some());

    let Imported { scene, warnings } = read("square.ply", text).unwrap();
    let colors = [[Vec4::X + Vec4::W; 3], [Vec4::Z + Vec4::W; 3]].concat();
    assert_eq!(scene.meshes()[0].colors().unwrap(), colors);
    assert!(warnings[0].contains("Red Brick.png"), "{warnings:?}");
}

#[test]
fn ply_strips_edges_and_points() {
    let header = "element tristrips 1\nproperty list int int vertex_indices";
    let scene = read("a.ply", square_ply(header, "8 0 1 3 2 -1 0 1 2")).unwrap().scene;
    assert_eq!(area_vector(&scene.meshes()[0]), 1.5 * Vec3::Z);
    let header = "element edge 1\nproperty int vertex1\nproperty int vertex2";
    let warnings = read("a.ply", square_ply(header, "0 1")).unwrap().warnings;
    assert_eq!(warnings, ["it has no triangles to draw", "points (4) and lines (1) are left out"]);
}

#[test]
fn stl_gives_the_same_welded_mesh_as_text_and_binary() {
    let scene = read("square.stl", text_stl(&SQUARE)).unwrap().scene;
    let mesh = &scene.meshes()[0];
    assert_eq!((mesh.positions().len(), area_vector(mesh)), (4, 4.0 * Vec3::Z));
    assert!(scene.materials()[0].double_sided);
    let mut uncounted = binary_stl("solid", &SQUARE);
    uncounted[80] = 0;
    let padded = [binary_stl("solid part", &SQUARE), b"\r\n".into()].concat();
    let titled =
        ["", "solid part\nfacet", "{part}", "glTF to STL"].map(|title| binary_stl(title, &SQUARE));
    for bytes in titled.into_iter().chain([uncounted, padded]) {
        assert_eq!(read("square.stl", bytes).unwrap().scene.meshes(), scene.meshes());
    }
}
