//! Files that must be refused.

use serde_json::{Value, json};

use crate::fixture::*;

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = read(name, bytes).unwrap_err().to_string();
    assert!(
        message.contains(name) && message.contains(cause),
        "{message:?} should mention {cause:?}"
    );
}

#[test]
fn bad_gltf_files_are_refused() {
    let changed = |pointer: &str, value: Value| {
        let mut gltf = elaborate();
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        gltf.json.pointer_mut(parent).unwrap()[key] = value;
        gltf.binary()
    };
    let with = |edit: fn(&mut Gltf)| {
        let mut gltf = Gltf::triangle();
        edit(&mut gltf);
        gltf.binary()
    };
    for (bytes, cause) in [
        (Vec::new(), "empty"),
        (elaborate().binary()[..300].to_vec(), "truncated"),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "Git LFS"),
        (changed("/asset/version", "1.0".into()), "version"),
        (changed("/extensionsRequired", json!(["KHR_texture_basisu"])), "KHR_texture_basisu"),
        (changed("/nodes/0/children", json!([0])), "cycle"),
        (changed("/nodes/0/mesh", 7.into()), "no mesh 7"),
        (changed("/nodes/0/scale", json!([1e300, 1, 1])), "not finite"),
        (changed("/accessors/1/count", 4_000_000_000_u64.into()), "do not fit"),
        (
            changed("/bufferViews/0/extensions/EXT_meshopt_compression/count", 1_000_000.into()),
            "cannot hold",
        ),
        (
            changed(
                "/bufferViews/0/extensions/EXT_meshopt_compression/count",
                1_000_000_000.into(),
            ),
            "would expand",
        ),
        (
            changed("/bufferViews/0/extensions/EXT_meshopt_compression/byteLength", 9.into()),
            "damaged",
        ),
        (changed("/buffers/0/uri", "https://model.invalid/model.bin".into()), "not a local file"),
        (changed("/buffers/0/uri", ".".into()), "not a regular file"),
        (
            with(|gltf| {
                gltf.primitive()["indices"] = gltf.accessor(5123, &[[0_u16], [1], [3]]).into()
            }),
            "index 3 is out of range",
        ),
        (with(|gltf| gltf.bytes[..4].copy_from_slice(&f32::NAN.to_le_bytes())), "must be finite"),
    ] {
        assert_refused("model.gltf", bytes, cause);
    }
}

#[test]
fn bad_obj_ply_and_stl_files_are_refused() {
    let stl = text_stl(&SQUARE);
    let mut overcounted = binary_stl("solid", &SQUARE);
    overcounted[80..84].fill(0xff);
    for (name, text, cause) in [
        ("a.obj", OBJ.replace("f -1", "f 8"), "line 17: index 8 is out of range for 7 vertices"),
        ("a.obj", OBJ.replace("f -1", "f -8"), "index -8"),
        ("a.obj", OBJ.replace("f -1", "f 0"), "index 0"),
        ("a.obj", OBJ.replace("6/1/1", "6/2/1"), "1 texture coordinates"),
        ("a.obj", OBJ.replace("-1.5", "nan"), "must be finite"),
        ("a.obj", OBJ.replace("v 1 1 0", "v 1 one 0").replace('\n', "\r\n"), "line 5: \"one\""),
        ("a.obj", OBJ[..OBJ.find(" -3").unwrap()].into(), "truncated"),
        ("a.obj", OBJ[..OBJ.find("/1 6/").unwrap()].into(), "truncated"),
        ("a.obj", OBJ[..OBJ.find("\nv 0 2").unwrap()].into(), "truncated"),
        ("a.obj", "<html>Not found</html>\n".into(), "no vertices"),
        ("a.ply", PLY.replace("4 5\n", "4 6\n"), "face 0 of 1: index 6 is out of range"),
        ("a.ply", PLY.replace("4 5\n", "4 -1\n"), "index -1"),
        ("a.ply", PLY.replace("2 1 0", "2 nan 0"), "must be finite"),
        ("a.ply", PLY.replace("vertex 6", "vertex 4000000000"), "truncated"),
        ("a.ply", PLY.replace("6 0 1", "4000000000 0 1"), "fewer values"),
        ("a.ply", PLY.replace("property uchar blue\n", ""), "more values"),
        ("a.ply", PLY.replace("short", "tall"), "no type \"tall\""),
        ("a.ply", PLY[..60].into(), "truncated"),
        ("a.stl", stl[..stl.len() - 20].into(), "truncated"),
        ("a.stl", stl.replace("vertex 2e0 0e0 0e0\n", ""), "only 2 vertices"),
        ("a.stl", stl.replace("2e0 0e0", "inf 0e0"), "must be finite"),
        ("a.stl", "version https://git-lfs.github.com/spec/v1\r\n".into(), "Git LFS"),
        ("a.fbx", "Kaydara FBX Binary".into(), "not a glTF, GLB, OBJ, PLY or STL file"),
    ] {
        assert_refused(name, text, cause);
    }
    assert_refused("a.stl", overcounted, "counts 4294967295 triangles");
}

#[test]
fn every_cut_of_a_binary_file_is_refused() {
    let files = [
        ("a.glb", draco_square().binary()),
        ("a.ply", binary_ply(false)),
        ("a.stl", binary_stl("solid", &SQUARE)),
    ];
    for (name, bytes) in files {
        for length in 5..bytes.len() {
            assert_refused(name, &bytes[..length], "truncated");
        }
    }
}

#[test]
fn an_image_that_expands_absurdly_is_refused_in_every_format() {
    for (side, cause) in [(16384_u16, "would expand"), (60000, "60000x60000")] {
        let mut tga = picture([0; 4], image::ImageFormat::Tga);
        tga[12..16].copy_from_slice([side.to_le_bytes(); 2].as_flattened());
        let folder = obj_folder("newmtl glass\nmap_Kd huge.tga");
        write(folder.path(), "huge.tga", tga);
        let mut gltf = elaborate();
        gltf.json["images"][0] = json!({ "uri": "huge.tga" });
        let ply = PLY.replace("An L", "TextureFile huge.tga");
        for (name, text) in [("a.gltf", &*gltf.text()), ("a.obj", OBJ), ("a.ply", &ply)] {
            let error = cullet::import::load(write(folder.path(), name, text)).unwrap_err();
            assert!(error.to_string().contains(cause), "{error}");
        }
    }
}

#[test]
fn what_no_bytes_back_is_bounded_over_the_whole_file() {
    let mut gltf = Gltf::triangle();
    gltf.json["accessors"][0] =
        json!({ "componentType": FLOAT, "count": 40_000_000, "type": "VEC3" });
    assert_refused("a.glb", gltf.binary(), "no buffer view");

    let mut gltf = Gltf::triangle();
    let zeros = gltf
        .push("accessors", json!({ "componentType": FLOAT, "count": 3_000_000, "type": "VEC3" }));
    let copies = |name: &str| json!({ "mesh": 0, "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { name: zeros } } } });
    gltf.json["nodes"] = json!([copies("TRANSLATION"), copies("_ID")]);
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    assert_refused("a.glb", gltf.binary(), "no buffer view");
}

#[test]
fn a_cycle_that_no_scene_reaches_is_refused_too() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([{ "mesh": 0, "children": [1] }, { "children": [0] }]);
    gltf.json["scenes"] = json!([]);
    assert_refused("a.glb", gltf.binary(), "cycle");
}

#[test]
fn meshes_that_copy_one_accessor_absurdly_often_are_refused() {
    let mut gltf = Gltf::triangle();
    let indices = gltf.accessor(5121, &vec![[0_u8]; 300_000]);
    let primitive = |_| {
        let positions = gltf.floats(&[[0.0; 3]]);
        json!({ "attributes": { "POSITION": positions }, "indices": indices })
    };
    gltf.json["meshes"][0]["primitives"] = (0..1000).map(primitive).collect();
    assert_refused("a.glb", gltf.binary(), "meshes would expand");
}
