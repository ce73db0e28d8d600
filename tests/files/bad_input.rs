//! Files that must be refused.

use serde_json::{Value, json};

use crate::fixture::*;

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
        let message = read("model.gltf", bytes).unwrap_err().to_string();
        assert!(
            message.contains("model.gltf") && message.contains(cause),
            "{message:?} should mention {cause:?}"
        );
    }
}
