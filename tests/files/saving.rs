//! However a text file was saved and named, it gives the same scene.

use cullet::import::{Imported, load};

use crate::fixture::*;

const WAYS: [fn(&str) -> Vec<u8>; 9] = [
    |text| text.replace('\n', "\r\n").into(),
    |text| text.replace('\n', "\r").into(),
    |text| format!("\u{feff}{text}").into(),
    utf16,
    |text| text.trim_end().into(),
    |text| format!("\n{}", text.replace('\n', " \t\n\n  ")).into(),
    |text| text.replace(" 0", " \t 0").into(),
    |text| text.to_uppercase().into(),
    |text| {
        text.replace("An L", "An L ?")
            .bytes()
            .map(|it| if it == b'?' { 0xe9 } else { it })
            .collect()
    },
];

#[track_caller]
fn assert_same(Imported { scene, warnings }: Imported, clean: &Imported, how: &str) {
    assert_eq!(
        (scene.meshes(), scene.materials().len(), scene.textures(), &warnings),
        (
            clean.scene.meshes(),
            clean.scene.materials().len(),
            clean.scene.textures(),
            &clean.warnings
        ),
        "{how}"
    );
    assert!(scene.materials().iter().all(|it| clean.scene.materials().contains(it)), "{how}");
}

fn read_beside(mtl: &[u8], name: &str, bytes: &[u8]) -> Imported {
    load(write(obj_folder(mtl).path(), name, bytes)).unwrap()
}

#[test]
fn line_ends_encodings_spacing_and_letter_case_change_nothing() {
    for (name, text) in [("a.obj", OBJ), ("a.ply", PLY), ("a.stl", &text_stl(&SQUARE))] {
        let clean = read_beside(MTL.as_bytes(), name, text.as_bytes());
        for (way, save) in WAYS.iter().enumerate() {
            for name in [name, &name.to_uppercase(), "download"] {
                assert_same(
                    read_beside(&save(MTL), name, &save(text)),
                    &clean,
                    &format!("{name}, way {way}"),
                );
            }
        }
    }
}

#[test]
fn binary_files_are_known_by_their_content() {
    for (bytes, triangles) in
        [(binary_ply(true), 4), (binary_stl("", &SQUARE), 2), (elaborate().binary(), 2)]
    {
        assert_eq!(read("download.tmp", bytes).unwrap().scene.triangle_count(), triangles);
    }
    assert_eq!(read("misnamed.obj", elaborate().text()).unwrap().scene.triangle_count(), 2);
}

#[test]
fn textures_are_found_as_windows_names_them() {
    let clean = read_beside(MTL.as_bytes(), "a.obj", OBJ.as_bytes());
    for name in [
        ".\\Maps\\\\Red Brick.PNG",
        "D:\\work\\maps\\red brick.png",
        "\"maps/red brick.png\" # old",
    ] {
        let mtl = MTL.replace("maps/red brick.png", name).replace("0.", "0,");
        assert_same(read_beside(mtl.as_bytes(), "a.obj", OBJ.as_bytes()), &clean, name);
    }
}
