//! Small models that several groups of tests start from.

use base64::Engine;
use cullet::glam::{Mat4, Vec3};
use serde_json::json;

use crate::fixture::{FLOAT, Gltf, picture};

/// Uses most of what the glTF reader knows.
pub fn elaborate() -> Gltf {
    let mut gltf = Gltf::triangle();
    let (indices, uvs) = (
        gltf.accessor(5121, &[[0_u8], [1], [2]]),
        gltf.floats(&[[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]]),
    );
    let places = gltf.floats(&[[0.0, 0.0, 0.0], [5.0, 0.0, 0.0]]);
    *gltf.primitive() = json!({ "attributes": { "POSITION": 0, "NORMAL": 0, "TEXCOORD_0": uvs }, "indices": indices, "material": 0 });
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    let view = gltf.view(&picture([0, 0, 0, 255], image::ImageFormat::Png));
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

/// From the origin to (2, 2, 0), red below and blue above.
pub fn draco_square() -> Gltf {
    // As the reference encoder packs it.
    const PACKED: &str = "RFJBQ08CAgEBAAAABAIBAgAAAR//ARH/ARECAAAA/wAAAQICAwEAAQEACQMAAQIBAQEAAwMBMAEQAwAkgp\
                          EAAAAAAP8AAAABAQEAAwMBMAEQAwAogpgAAAAAAP8HAAAAAAAAAAAAAAAAAAAAAABACw==";
    let mut gltf = Gltf::triangle();
    let view = gltf.view(&base64::engine::general_purpose::STANDARD.decode(PACKED).unwrap());
    gltf.json["accessors"] = json!([
        { "componentType": FLOAT, "count": 4, "type": "VEC3" },
        { "componentType": 5121, "count": 4, "type": "VEC3", "normalized": true },
        { "componentType": 5123, "count": 6, "type": "SCALAR" },
    ]);
    let draco = json!({ "bufferView": view, "attributes": { "POSITION": 1, "COLOR_0": 0 } });
    *gltf.primitive() = json!({
        "attributes": { "POSITION": 0, "COLOR_0": 1 },
        "indices": 2,
        "extensions": { "KHR_draco_mesh_compression": draco },
    });
    gltf.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    gltf
}

/// Its corners hang on a joint that is still, on both joints, and on one that turns a quarter
/// about X and rises by 6.
pub fn skinned_triangle() -> Gltf {
    let mut gltf = Gltf::triangle();
    let joints = gltf.accessor(5121, &[[0_u8, 1, 0, 0]; 3]);
    let weights = gltf.floats(&[[1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]]);
    let normals = gltf.floats(&[[0.0, 0.0, 1.0]; 3]);
    gltf.primitive()["attributes"] =
        json!({ "POSITION": 0, "NORMAL": normals, "JOINTS_0": joints, "WEIGHTS_0": weights });
    let bind = gltf.floats(&[Mat4::from_translation(-2.0 * Vec3::X).to_cols_array(); 2]);
    let quarter_turn = [0.5_f64.sqrt(), 0.0, 0.0, 0.5_f64.sqrt()];
    gltf.json["nodes"] = json!([
        { "mesh": 0, "skin": 0, "translation": [5, 5, 5] },
        { "translation": [2, 0, 0], "children": [2] },
        { "translation": [0, 0, 6], "rotation": quarter_turn },
    ]);
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    gltf.push("skins", json!({ "joints": [1, 2], "inverseBindMatrices": bind }));
    gltf
}
