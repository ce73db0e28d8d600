//! The glTF reader, on files made here.

use cullet::glam::{DVec3, Vec2, Vec3};
use cullet::import::{ImportError, Imported, load};
use cullet::math::{Aabb, Lens};
use cullet::scene::SourceScene;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use crate::fixture::*;

fn read(bytes: impl AsRef<[u8]>) -> Result<Imported, ImportError> {
    let folder = tempfile::tempdir().unwrap();
    load(write(folder.path(), "model.gltf", bytes))
}

fn scene(gltf: &Gltf) -> SourceScene {
    read(gltf.binary()).unwrap().scene
}

#[track_caller]
fn assert_bounds(scene: &SourceScene, min: [f64; 3], max: [f64; 3]) {
    let bounds @ Aabb { min: low, max: high } = scene.bounds();
    assert!(low.abs_diff_eq(min.into(), 1e-4) && high.abs_diff_eq(max.into(), 1e-4), "{bounds:?}");
}

/// Uses most of what the reader knows.
fn elaborate() -> Gltf {
    let mut gltf = Gltf::triangle();
    let (indices, uvs) = (
        gltf.accessor(5121, &[[0_u8], [1], [2]]),
        gltf.floats(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]),
    );
    let places = gltf.floats(&[[0.0, 0.0, 0.0], [5.0, 0.0, 0.0]]);
    *gltf.primitive() = json!({ "attributes": { "POSITION": 0, "NORMAL": 0, "TEXCOORD_0": uvs }, "indices": indices, "material": 0 });
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    let mut png = std::io::Cursor::new(Vec::new());
    image::GrayImage::new(2, 3).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let view = gltf.view(png.get_ref());
    gltf.push("images", json!({ "bufferView": view }));
    gltf.push("textures", json!({ "source": 0 }));
    let texture = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "offset": [0.5, 0.0], "scale": [2.0, 4.0] } } });
    gltf.push(
        "materials",
        json!({ "pbrMetallicRoughness": { "baseColorTexture": texture }, "alphaMode": "MASK" }),
    );

    let packed =
        meshopt::encode_vertex_buffer(&[[0.0_f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 2.0, 0.0]])
            .unwrap();
    let view = gltf.view(&packed);
    let mut compressed = gltf.json["bufferViews"][view].clone();
    (compressed["mode"], compressed["count"], compressed["byteStride"]) =
        ("ATTRIBUTES".into(), 3.into(), 12.into());
    gltf.json["bufferViews"][0] = json!({ "buffer": 1, "byteLength": 36, "extensions": { "EXT_meshopt_compression": compressed } });
    gltf.push("buffers", json!({ "byteLength": 36 }));
    gltf.fly([0.0, 0.0, 3.0], [6.0, 0.0, 3.0]);
    gltf
}

#[test]
fn compression_instancing_textures_and_their_transform_work_together() {
    let scene = scene(&elaborate());
    assert_eq!((scene.triangle_count(), scene.instances().len(), scene.meshes().len()), (2, 2, 1));
    assert_bounds(&scene, [0.0; 3], [6.0, 2.0, 0.0]);
    assert_eq!(
        scene.meshes()[0].uvs().unwrap(),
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
        ("misnamed.gltf", gltf.binary()),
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
fn strips_and_fans_keep_their_winding_and_lines_are_named() {
    let (a, b, c, d) = ([0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]);
    for (mode, corners, count) in [(5, [a, b, d, c], 2), (6, [a, b, c, d], 2), (1, [a, b, c, d], 0)]
    {
        let mut gltf = Gltf::triangle();
        let positions = gltf.floats(&corners);
        *gltf.primitive() = json!({ "attributes": { "POSITION": positions }, "mode": mode });
        let Imported { scene, warnings } = read(gltf.binary()).unwrap();
        assert_eq!((scene.triangle_count(), warnings.len()), (count, usize::from(count == 0)));
        for (mesh, triangle) in
            scene.meshes().iter().flat_map(|mesh| mesh.triangles().iter().map(move |t| (mesh, t)))
        {
            let [a, b, c] = triangle.map(|index| mesh.positions()[index as usize]);
            assert_eq!((b - a).cross(c - a), Vec3::Z);
        }
    }
}

#[test]
fn the_camera_follows_each_kind_of_interpolation_and_its_parent() {
    let mut gltf = Gltf::triangle();
    gltf.fly([0.0, 0.0, 0.0], [8.0, 0.0, 0.0]);
    let parent = gltf
        .push("nodes", json!({ "children": [1], "translation": [0, 5, 0], "scale": [2, 2, 2] }));
    gltf.json["scenes"][0]["nodes"] = json!([0, parent]);
    let spline =
        gltf.floats(&[[0.0; 3], [0.0; 3], [0.0, 0.0, 64.0], [0.0; 3], [8.0, 0.0, 0.0], [0.0; 3]]);
    let linear = gltf.json["animations"][0]["samplers"][0]["output"].clone();
    for (interpolation, output, expected) in [
        ("LINEAR", linear.clone(), [4.0, 5.0, 0.0]),
        ("STEP", linear, [0.0, 5.0, 0.0]),
        ("CUBICSPLINE", spline.into(), [2.5, 5.0, 18.0]),
    ] {
        let sampler = &mut gltf.json["animations"][0]["samplers"][0];
        (sampler["interpolation"], sampler["output"]) = (interpolation.into(), output);
        let flight = scene(&gltf).flight;
        assert_eq!(
            (flight.len(), flight[15].eye, flight[60].eye.x),
            (61, expected.into(), 16.0),
            "{interpolation}"
        );
        assert_eq!(
            (flight[0].projection.lens, flight[0].forward()),
            (Lens::Perspective { fov_y_radians: 1.0 }, DVec3::NEG_Z)
        );
    }
}

#[test]
fn a_rotation_turns_evenly_and_the_short_way_round() {
    let mut gltf = Gltf::triangle();
    gltf.fly([0.0; 3], [0.0; 3]);
    let turns =
        gltf.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, -(0.5_f32.sqrt()), 0.0, -(0.5_f32.sqrt())]]);
    gltf.json["animations"][0]["samplers"][0]["output"] = turns.into();
    gltf.json["animations"][0]["channels"][0]["target"]["path"] = "rotation".into();
    assert!(
        scene(&gltf).flight[20]
            .forward()
            .abs_diff_eq(DVec3::new(-0.5, 0.0, -(0.75_f64.sqrt())), 1e-6)
    );
}

#[test]
fn a_missing_texture_is_named_and_the_geometry_kept() {
    let mut gltf = elaborate();
    gltf.json["images"][0] = json!({ "uri": "gone.png" });
    let Imported { scene, warnings } = read(gltf.binary()).unwrap();
    assert!(
        scene.triangle_count() == 2
            && scene.textures().is_empty()
            && warnings[0].contains("gone.png"),
        "{warnings:?}"
    );
}

#[test]
fn bad_files_are_refused_with_their_name_and_the_cause() {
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
        (Vec::new(), "not valid glTF"),
        (elaborate().binary()[..300].to_vec(), "truncated"),
        (b"version https://git-lfs.github.com/spec/v1\n".to_vec(), "Git LFS"),
        (changed("/asset/version", "1.0".into()), "version"),
        (
            changed("/extensionsRequired", json!(["KHR_draco_mesh_compression"])),
            "KHR_draco_mesh_compression",
        ),
        (changed("/nodes/0/children", json!([0])), "cycle"),
        (changed("/nodes/0/mesh", 7.into()), "no mesh 7"),
        (changed("/nodes/0/scale", json!([1e300, 1, 1])), "not finite"),
        (changed("/accessors/1/count", 4_000_000_000_u64.into()), "do not fit"),
        (
            changed(
                "/bufferViews/0/extensions/EXT_meshopt_compression/count",
                1_000_000_000.into(),
            ),
            "cannot hold",
        ),
        (
            changed("/bufferViews/0/extensions/EXT_meshopt_compression/byteLength", 9.into()),
            "damaged",
        ),
        (changed("/buffers/0/uri", "https://example.com/model.bin".into()), "not a local file"),
        (changed("/buffers/0/uri", ".".into()), "not a regular file"),
        (
            with(|gltf| {
                gltf.primitive()["indices"] = gltf.accessor(5123, &[[0_u16], [1], [3]]).into()
            }),
            "index 3 is out of range",
        ),
        (with(|gltf| gltf.bytes[..4].copy_from_slice(&f32::NAN.to_le_bytes())), "must be finite"),
    ] {
        let message = read(bytes).unwrap_err().to_string();
        assert!(
            message.contains("model.gltf") && message.contains(cause),
            "{message:?} should mention {cause:?}"
        );
    }
}

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(entries) => entries.values_mut().flat_map(numbers).collect(),
        number => Vec::from_iter(number.is_number().then_some(number)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_builds(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0..14_u64, 5120..5127_u64, Just(1 << 32), Just(u64::MAX)]), 0..3),
        flips in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..4),
    ) {
        let mut gltf = elaborate();
        for (place, number) in edits {
            **place.get_mut(&mut numbers(&mut gltf.json)) = number.into();
        }
        for (place, byte) in flips {
            *place.get_mut(&mut gltf.bytes) = byte;
        }
        match read(gltf.binary()) {
            Ok(Imported { scene, .. }) => {
                let instances = scene.instances().len();
                prop_assert!(scene.flight.iter().all(|camera| camera.validate().is_ok()));
                prop_assert_eq!(scene.build(&|_| ()).instances().len(), instances);
            }
            Err(error) => prop_assert!(error.to_string().contains("model.gltf")),
        }
    }
}
