//! Small models that several groups of tests start from.

use base64::Engine;
use cullet::glam::{Mat4, Vec3};
use serde_json::json;

use crate::fixture::{FLOAT, Gltf, picture, write};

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

/// A concave hexagon of area 3 that faces +Z, under `MTL`'s first material, and a triangle.
pub const OBJ: &str = "# An L
mtllib paint.mtl
o letter
v 2 1 0
v 1 1 0
v 1 2 0
v 0 2 0
v 0 0 0
v 2 0 0
vt 0.25 0.25
vn 0 0 1
usemtl Material #25
s 1
f 1/1/1 2/1/1 3/1/1 4/1/1 5/1/1 6/1/1
usemtl glass
v 0 0 -1.5
f -1 -2 -3
l 1 2 3
p 1
";

pub const MTL: &str = "newmtl Material #25
Kd 0 0 0
Ns 30
map_Kd -s 2 4 1 -o 0.5 0.25 -clamp on maps/red brick.png
newmtl glass
Kd 1 0.5 0
d 0.25
";

/// Writes what `OBJ` needs beside it, with `mtl` as its materials.
pub fn obj_folder(mtl: impl AsRef<[u8]>) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("maps")).unwrap();
    write(folder.path(), "maps/red brick.png", picture([200, 0, 0, 255], image::ImageFormat::Png));
    write(folder.path(), "paint.mtl", mtl);
    folder
}

/// `OBJ`'s hexagon, red at its first corner.
pub const PLY: &str = "ply
format ascii 1.0
comment An L
element vertex 6
property float x
property double y
property short z
property uchar red
property uchar green
property uchar blue
element face 1
property list uchar int vertex_indices
end_header
2 1 0 255 0 0
1 1 0 0 0 0
1 2 0 0 0 0
0 2 0 0 0 0
0 0 0 0 0 0
2 0 0 0 188 0
6 0 1 2 3 4 5
";

/// `PLY` in one of the byte orders.
pub fn binary_ply(big_endian: bool) -> Vec<u8> {
    let (header, body) = PLY.split_at(PLY.find("2 1 0").unwrap());
    let format = if big_endian { "binary_big_endian" } else { "binary_little_endian" };
    let mut bytes = header.replace("ascii", format).into_bytes();
    for (nth, word) in body.split_whitespace().enumerate() {
        let number: u8 = word.parse().unwrap();
        let mut value = match (nth, nth % 6) {
            (37.., _) => i32::from(number).to_le_bytes().to_vec(),
            (36, _) => vec![number],
            (_, 0) => f32::from(number).to_le_bytes().to_vec(),
            (_, 1) => f64::from(number).to_le_bytes().to_vec(),
            (_, 2) => i16::from(number).to_le_bytes().to_vec(),
            _ => vec![number],
        };
        if big_endian {
            value.reverse();
        }
        bytes.extend(value);
    }
    bytes
}

/// A square of area 4 that faces +Z.
pub const SQUARE: [[[f32; 3]; 3]; 2] = [
    [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [2.0, 2.0, 0.0]],
    [[-0.0, 0.0, 0.0], [2.0, 2.0, 0.0], [0.0, 2.0, 0.0]],
];

/// Each triangle is a solid of its own.
pub fn text_stl(triangles: &[[[f32; 3]; 3]]) -> String {
    let solid = |corners: &[[f32; 3]; 3]| {
        let vertices = corners.map(|[x, y, z]| format!("vertex {x:e} {y:e} {z:e}\n")).concat();
        format!(
            "solid a part\nfacet normal 0 0 0\nouter loop\n{vertices}endloop\nendfacet\nendsolid a part\n"
        )
    };
    triangles.iter().map(solid).collect()
}

pub fn binary_stl(title: &str, triangles: &[[[f32; 3]; 3]]) -> Vec<u8> {
    let facet = |corners| [&[0; 12], bytemuck::bytes_of(corners), &[0; 2]].concat();
    let header = format!("{title:80}").into_bytes().into_iter();
    let count = (triangles.len() as u32).to_le_bytes();
    header.chain(count).chain(triangles.iter().flat_map(facet)).collect()
}
