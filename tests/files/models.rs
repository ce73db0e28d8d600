//! Third-party models, from the folder that `CULLET_TEST_MODELS` names. Without it these do not run.
//!
//! It holds `data/expected.tsv` beside the models that the table lists, and the benchmarks in `scenes/`.

use std::path::PathBuf;

use cullet::glam::DVec3;

use crate::fixture::*;

fn folder() -> Option<PathBuf> {
    let folder = std::env::var_os("CULLET_TEST_MODELS").map(PathBuf::from);
    if folder.is_none() {
        eprintln!("not run: CULLET_TEST_MODELS is not set");
    }
    folder
}

#[test]
fn models_have_their_published_triangles_and_bounds() {
    let Some(data) = folder().map(|folder| folder.join("data")) else { return };
    let table = std::fs::read_to_string(data.join("expected.tsv")).unwrap();
    let mut compared = 0;
    for row in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let imported = cullet::import::load(data.join(row[0])).unwrap();
        assert_eq!(imported.scene.triangle_count().to_string(), row[1], "{}", row[0]);
        let [min, max] = [2, 5].map(|first| {
            DVec3::from_array([0, 1, 2].map(|axis| row[first + axis].parse().unwrap()))
        });
        let (bounds, tolerance) = (imported.scene.bounds(), min.distance(max) * 1e-5);
        let agrees =
            bounds.min.abs_diff_eq(min, tolerance) && bounds.max.abs_diff_eq(max, tolerance);
        assert!(agrees, "{}: {bounds:?}", row[0]);
        compared += 1;
    }
    assert!(compared > 50);
}

#[test]
fn the_benchmark_scenes_have_their_published_counts() {
    let Some(folder) = folder() else { return };
    for (name, instances, triangles) in [
        ("swarm", 1_000_000, 84_722_500_000_u64),
        ("statues", 10_001, 8_714_140_002),
        ("city", 104_001, 8_683_796_066),
        ("atrium", 11_583, 345_224_187),
    ] {
        let info = results(cullet(&folder, "info", format!("scenes/{name}.glb"), ""));
        assert_eq!(
            [&info["instances"], &info["triangles"], &info["camera_frames"]],
            [instances, triangles, 240],
            "{name}"
        );
    }
}

#[test]
fn the_atrium_keeps_the_promise_across_its_cut() {
    let Some(folder) = folder() else { return };
    for raster in ["indirect", "compute"] {
        let options =
            format!("--size 160x90 --frame 119 --frames 2 --lod-frames 1 --raster {raster}");
        let report = results(cullet(&folder, "verify", "scenes/atrium.glb", &options));
        assert_eq!([&report["passed"], &report["lod"]["within_bound"]], [true, true], "{report}");
    }
}
