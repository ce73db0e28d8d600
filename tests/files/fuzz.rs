//! Damages files at random: each must be refused, or give a scene that builds.
//!
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer or another run.

use std::path::Path;

use cullet::import::{Imported, load};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{RngSeed, TestCaseResult};
use serde_json::Value;

use crate::fixture::*;

const WORDS: &[&str] = &[
    "",
    "0",
    "1",
    "2",
    "7",
    "-1",
    "-7",
    "0.5",
    "255",
    "1e9",
    "1e-40",
    "1e39",
    "nan",
    "-inf",
    "4294967295",
    "18446744073709551615",
    "-9223372036854775808",
    "1/",
    "//",
    "1/1/1/1",
    "\\",
    "\\\n",
    "#",
    "\n",
    "\r",
    "é",
    "list",
    "double",
    "face",
    "tristrips",
    "vertex",
    "nx",
    "endloop",
    "solid",
    "f",
    "vn",
    "usemtl",
    "-s",
    "map_d",
];

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(entries) => entries.values_mut().flat_map(numbers).collect(),
        number => Vec::from_iter(number.is_number().then_some(number)),
    }
}

/// `elaborate`, with a mesh that moves, morphs and has a sparse accessor.
fn lively() -> Gltf {
    let mut gltf = elaborate();
    gltf.json["animations"][0]["channels"][0]["target"]["node"] = 0.into();
    gltf.json["meshes"][0]["weights"] = serde_json::json!([1]);
    gltf.primitive()["targets"] = serde_json::json!([{ "POSITION": 0 }]);
    gltf.json["accessors"][0]["sparse"] = serde_json::json!({
        "count": 1,
        "indices": { "bufferView": 1, "byteOffset": 1, "componentType": 5121 },
        "values": { "bufferView": 2, "byteOffset": 4 },
    });
    gltf
}

fn overwrite(bytes: &mut [u8], changes: &[(Index, u8)]) {
    changes.iter().for_each(|(place, byte)| *place.get_mut(bytes) = *byte);
}

fn is_refused_or_builds(path: &Path) -> TestCaseResult {
    match load(path) {
        Ok(Imported { scene, .. }) => {
            prop_assert!(scene.flight.iter().all(|camera| camera.validate().is_ok()));
            prop_assert_eq!(scene.animation.poses(0.5).len(), scene.animation.riders().len());
            let instances = scene.instances().len();
            prop_assert_eq!(scene.build(&|_| ()).instances().len(), instances);
        }
        Err(error) => prop_assert_eq!(error.path, path),
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn damaged_gltf(
        sample in select(&[elaborate, lively, draco_square, skinned_triangle][..]),
        edits in vec((any::<Index>(), prop_oneof![0..14_u64, 5120..5127_u64, Just(1 << 32), Just(u64::MAX)]), 0..3),
        changes in vec(any::<(Index, u8)>(), 0..4),
    ) {
        let (mut gltf, folder) = (sample(), tempfile::tempdir().unwrap());
        for (place, number) in edits {
            **place.get_mut(&mut numbers(&mut gltf.json)) = number.into();
        }
        overwrite(&mut gltf.bytes, &changes);
        is_refused_or_builds(&write(folder.path(), "a.glb", gltf.binary()))?;
    }

    #[test]
    fn damaged_text(sample in 0..4_usize, edits in vec((any::<Index>(), select(WORDS)), 1..5)) {
        let stl = text_stl(&SQUARE);
        let (name, text) = [("a.obj", OBJ), ("paint.mtl", MTL), ("a.ply", PLY), ("a.stl", &stl)][sample];
        let mut words: Vec<_> = text.split_inclusive([' ', '\n']).map(String::from).collect();
        for (place, new) in edits {
            let word = place.get_mut(&mut words);
            *word = format!("{new}{}", &word[word.len() - 1..]);
        }
        let folder = obj_folder(MTL);
        let obj = write(folder.path(), "a.obj", OBJ);
        let damaged = write(folder.path(), name, words.concat());
        is_refused_or_builds(if name == "paint.mtl" { &obj } else { &damaged })?;
    }

    #[test]
    fn damaged_binary(sample in 0..3_usize, changes in vec(any::<(Index, u8)>(), 1..5)) {
        let (name, mut bytes) = match sample {
            0 => ("a.stl", binary_stl("solid", &SQUARE)),
            order => ("a.ply", binary_ply(order == 1)),
        };
        // Damage to the text before this is the other test's.
        let start = bytes.windows(11).position(|it| it == b"end_header\n").map_or(80, |at| at + 11);
        overwrite(&mut bytes[start..], &changes);
        is_refused_or_builds(&write(tempfile::tempdir().unwrap().path(), name, bytes))?;
    }

    #[test]
    fn any_outline_gives_two_triangles_fewer_than_its_corners(corners in vec([0..4, 0..4, 0..2], 3..14)) {
        let vertices: String = corners.iter().map(|[x, y, z]| format!("v {x} {y} {z}\n")).collect();
        let face: String = (1..=corners.len()).map(|index| format!(" {index}")).collect();
        let scene = read("a.obj", format!("{vertices}f{face}\n")).unwrap().scene;
        prop_assert_eq!(scene.triangle_count(), corners.len() as u64 - 2);
    }
}
