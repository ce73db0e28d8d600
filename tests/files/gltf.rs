//! glTF's geometry, on files made here.

use cullet::glam::{Vec2, Vec3, Vec4};
use cullet::import::{Imported, load};
use serde_json::json;

use crate::fixture::*;

#[test]
fn compression_instancing_textures_and_their_transform_work_together() {
    let scene = scene(&elaborate());
    assert_eq!((scene.triangle_count(), scene.instances().len(), scene.meshes().len()), (2, 2, 1));
    assert_bounds(&scene, [0.0; 3], [6.0, 2.0, 0.0]);
    let transform = scene.materials()[0].uv_mappings.base_color.transform;
    assert_eq!(
        Vec::from_iter(
            scene.meshes()[0].uvs().unwrap().iter().map(|&uv| transform.transform_point2(uv))
        ),
        [Vec2::new(0.5, 0.0), Vec2::new(2.5, 0.0), Vec2::new(0.5, 4.0)]
    );
    assert_eq!(
        (scene.textures()[0].size().to_array(), scene.materials()[0].alpha_cutoff),
        ([2, 3], Some(0.5))
    );
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_scene() {
    let (gltf, folder) = (elaborate(), tempfile::tempdir().unwrap());
    let expected = scene(&gltf);
    write(folder.path(), "mój model.bin", &gltf.bytes);
    let beside = |uri: &str| {
        let mut json = gltf.json.clone();
        json["buffers"][0]["uri"] = uri.into();
        json.to_string().into_bytes()
    };
    for (name, bytes) in [
        ("plain.gltf", gltf.text().into_bytes()),
        ("WINDOWS.GLTF", format!("\u{feff}{}\r\n", gltf.text().replace('\n', "\r\n")).into_bytes()),
        ("notepad.gltf", utf16(&gltf.text())),
        ("misnamed.gltf", gltf.binary()),
        ("model.vrm", gltf.binary()),
        ("case.gltf", beside("MÓJ Model.BIN")),
        ("elsewhere.gltf", beside("C:\\Users\\me\\mój model.bin")),
        ("raw.gltf", beside("mój model.bin")),
        ("encoded.gltf", beside("m%C3%B3j%20model.bin")),
        ("backslash.gltf", beside(".\\mój model.bin")),
    ] {
        let scene = load(write(folder.path(), name, bytes)).unwrap().scene;
        assert_eq!(
            (scene.meshes(), scene.instances(), &scene.flight),
            (expected.meshes(), expected.instances(), &expected.flight),
            "{name}"
        );
    }
}

#[test]
fn parents_apply_after_children_in_double_precision() {
    let mut gltf = Gltf::triangle();
    let quarter_turn = [0.0, 0.0, 0.5_f64.sqrt(), 0.5_f64.sqrt()];
    gltf.json["nodes"] = json!([
        { "children": [1], "translation": [100_000.001, 0, 0], "rotation": quarter_turn },
        { "mesh": 0, "matrix": [2, 0, 0, 0, 0, -3, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1] },
    ]);
    assert_bounds(&scene(&gltf), [100_000.001, 0.0, 7.0], [100_003.001, 2.0, 7.0]);
}

#[test]
fn quantized_interleaved_and_sparse_positions() {
    let mut gltf = Gltf::triangle();
    let view = gltf.view(bytemuck::cast_slice(&[
        [0_i16, 0, 0, 99],
        [32767, 0, 0, 99],
        [0, -32768, 0, 99],
    ]));
    gltf.json["bufferViews"][view]["byteStride"] = 8.into();
    gltf.json["accessors"][0] =
        json!({ "bufferView": view, "componentType": 5122, "count": 3, "type": "VEC3" });
    assert_bounds(&scene(&gltf), [0.0, -32768.0, 0.0], [32767.0, 0.0, 0.0]);
    gltf.json["accessors"][0]["normalized"] = true.into();
    assert_bounds(&scene(&gltf), [0.0, -1.0, 0.0], [1.0, 0.0, 0.0]);

    let (indices, values) = (gltf.view(&[0]), gltf.view(bytemuck::cast_slice(&[0_i16, 0, 32767])));
    gltf.json["accessors"][0]["sparse"] = json!({ "count": 1, "indices": { "bufferView": indices, "componentType": 5121 }, "values": { "bufferView": values } });
    assert_bounds(&scene(&gltf), [0.0, -1.0, 0.0], [1.0, 0.0, 1.0]);
}

#[test]
fn strips_and_fans_keep_their_winding() {
    let (a, b, c, d) = ([0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]);
    for (mode, corners) in [(5, [a, b, d, c]), (6, [a, b, c, d])] {
        let mut gltf = Gltf::triangle();
        let positions = gltf.floats(&corners);
        *gltf.primitive() = json!({ "attributes": { "POSITION": positions }, "mode": mode });
        let Imported { scene, warnings } = read("model.glb", gltf.binary()).unwrap();
        assert_eq!((scene.triangle_count(), warnings.len()), (2, 0));
        for (mesh, triangle) in
            scene.meshes().iter().flat_map(|mesh| mesh.triangles().iter().map(move |t| (mesh, t)))
        {
            let [a, b, c] = triangle.map(|index| mesh.positions()[index as usize]);
            assert_eq!((b - a).cross(c - a), Vec3::Z);
        }
    }
}

#[test]
fn points_and_lines_are_counted() {
    let mut gltf = Gltf::triangle();
    gltf.json["meshes"][0]["primitives"] =
        (0..5).map(|mode| json!({ "attributes": { "POSITION": 0 }, "mode": mode })).collect();
    let Imported { scene, warnings } = read("model.glb", gltf.binary()).unwrap();
    assert_eq!(scene.triangle_count(), 1);
    assert_eq!(warnings, ["points (3) and lines (6) are left out"]);
}

#[test]
fn draco_gives_triangles_and_attributes() {
    let scene = scene(&draco_square());
    assert_bounds(&scene, [0.0; 3], [2.0, 2.0, 0.0]);
    let mesh = &scene.meshes()[0];
    assert_eq!(area_vector(mesh), 4.0 * Vec3::Z);
    for (position, &color) in mesh.positions().iter().zip(mesh.colors().unwrap()) {
        assert_eq!(color, Vec4::W + if position.y < 1.0 { Vec4::X } else { Vec4::Z });
    }
}

#[test]
fn the_default_scene_is_drawn_and_the_others_are_mentioned() {
    let mut gltf = Gltf::triangle();
    let node = gltf.push("nodes", json!({ "mesh": 0, "translation": [0, 0, 9] }));
    gltf.json["scene"] = gltf.push("scenes", json!({ "nodes": [node] })).into();
    let Imported { scene, warnings } = read("model.glb", gltf.binary()).unwrap();
    assert_bounds(&scene, [0.0, 0.0, 9.0], [1.0, 1.0, 9.0]);
    assert!(warnings[0].contains("2 scenes"), "{warnings:?}");
}

#[test]
fn morph_targets_take_the_nodes_weights_or_else_the_meshs() {
    let mut gltf = Gltf::triangle();
    let lift = gltf.floats(&[[0.0, 0.0, 4.0]; 3]);
    gltf.primitive()["targets"] = json!([{ "POSITION": 0 }, { "POSITION": lift }]);
    gltf.json["meshes"][0]["weights"] = json!([1.0, 0.5]);
    assert_bounds(&scene(&gltf), [0.0, 0.0, 2.0], [2.0, 2.0, 2.0]);
    let node = gltf.push("nodes", json!({ "mesh": 0, "weights": [0, -1] }));
    gltf.json["scenes"][0]["nodes"] = json!([0, node]);
    assert_bounds(&scene(&gltf), [0.0, 0.0, -4.0], [2.0, 2.0, 2.0]);
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    let scene = scene(&skinned_triangle());
    let (mesh, world_from_mesh) = (&scene.meshes()[0], scene.instances()[0].world_from_mesh);
    let expected = [[0.0, 0.0, 0.0], [1.0, 0.0, 3.0], [0.0, 0.0, 7.0]];
    for (position, expected) in mesh.positions().iter().zip(expected) {
        let position = world_from_mesh.transform_point3(position.as_dvec3());
        assert!(position.abs_diff_eq(expected.into(), 1e-5), "{position}");
    }
    assert!(mesh.normals().unwrap()[2].abs_diff_eq(Vec3::NEG_Y, 1e-6));
}
