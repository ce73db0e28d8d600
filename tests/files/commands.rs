//! The command line's contract.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixture::*;

/// A folder with `flown.glb`, whose camera backs away from a triangle, and `still.glb`, with no camera.
fn scenes() -> TempDir {
    let (folder, mut gltf) = (tempfile::tempdir().unwrap(), Gltf::triangle());
    write(folder.path(), "still.glb", gltf.binary());
    gltf.fly([0.3, 0.3, 2.0], [0.3, 0.3, 8.0]);
    write(folder.path(), "flown.glb", gltf.binary());
    folder
}

/// The only channel of an EXR file, which is `Z` in 32 bits.
fn distances(path: &Path) -> Vec<f32> {
    let image = exr::prelude::read_first_flat_layer_from_file(path).unwrap();
    let [channel] = &image.layer_data.channel_data.list[..] else { panic!("not one channel") };
    let exr::prelude::FlatSamples::F32(samples) = &channel.sample_data else {
        panic!("not 32 bits")
    };
    assert_eq!(channel.name.to_string(), "Z");
    samples.clone()
}

#[test]
fn info_counts_without_a_gpu() {
    let folder = scenes();
    let info = results(cullet(folder.path(), "info", "flown.glb", "--device nonesuch"));
    assert_eq!(
        (&info["triangles"], &info["instances"], &info["camera_frames"]),
        (&json!(1), &json!(1), &json!(61))
    );
    assert_eq!(info["bounds"], json!({ "min": [0.0, 0.0, 0.0], "max": [1.0, 1.0, 0.0] }));
}

#[test]
fn render_saves_colour_and_distance_from_each_kind_of_camera() {
    let folder = scenes();
    for (scene, options, distance) in [
        ("flown.glb", "", 2.0),
        ("flown.glb", "--frame 30 --raster compute", 5.0),
        ("flown.glb", "--frame 999 --fov 20", 8.0),
        ("flown.glb", "--eye 0.2,0.2,3 --target 0.2,0.2,-1 --cull none --lod 0", 3.0),
        (
            "still.glb",
            "--eye 0.2,0.2,4 --target 0.2,0.2,0 --ortho 2 --near -1 --far 5 --cull default,hiz --no-prepass",
            4.0,
        ),
        ("flown.glb", "--far 1.5", 0.0),
    ] {
        let report = results(cullet(
            folder.path(),
            "render",
            scene,
            &format!("-o out.png --depth out.exr --size 65x33 {options}"),
        ));
        let depth = distances(&folder.path().join("out.exr"));
        assert!((depth[16 * 65 + 32] - distance).abs() < 1e-5 && depth[0] == 0.0, "{options}");
        assert_eq!(image::image_dimensions(folder.path().join("out.png")).unwrap(), (65, 33));
        assert_eq!(report["counts"]["triangles_rasterized"], u32::from(distance > 0.0));
    }
}

#[test]
fn with_no_camera_the_whole_scene_is_framed() {
    let folder = scenes();
    results(cullet(
        folder.path(),
        "render",
        "still.glb",
        "-o out.png --depth out.exr --size 40x90",
    ));
    let depth = distances(&folder.path().join("out.exr"));
    assert!(depth.iter().filter(|&&distance| distance > 0.0).count() > 150);
    assert!(depth.chunks(40).all(|row| row[0] == 0.0 && row[39] == 0.0));
}

#[test]
fn bench_reports_every_frame_and_saves_the_one_that_render_draws() {
    let folder = scenes();
    let options = "--size 64x48 --frame 20 --raster indirect -o out.png --depth";
    let report =
        results(cullet(folder.path(), "bench", "flown.glb", &format!("{options} bench.exr")));
    results(cullet(folder.path(), "render", "flown.glb", &format!("{options} render.exr")));
    assert_eq!(
        distances(&folder.path().join("bench.exr")),
        distances(&folder.path().join("render.exr"))
    );

    assert_eq!(
        (&report["frames"], &report["counts"]["triangles_rasterized"]),
        (&json!(61), &json!(1))
    );
    for time in ["gpu_ms", "cpu_ms"] {
        let [mean, median, p99, max] =
            ["mean", "median", "p99", "max"].map(|key| report[time][key].as_f64().unwrap());
        assert!(0.0 < median && median <= p99 && p99 <= max && mean <= max);
    }
    assert!(
        report["passes"]["prepass"].is_f64()
            && report["memory"]["total_bytes"].is_u64()
            && report["fragments_per_pixel"].is_f64()
    );
    assert!(report["device"].as_str().unwrap().contains("llvmpipe"));
    assert_eq!(
        results(cullet(folder.path(), "bench", "still.glb", "--size 8x8"))["frames"],
        240,
        "an orbit"
    );
}

#[test]
fn a_trace_has_each_frames_spans_in_order_on_both_tracks() {
    let (folder, scene) = (scenes(), "it's 100% {flown}.glb");
    fs::rename(folder.path().join("flown.glb"), folder.path().join(scene)).unwrap();
    let report =
        results(cullet(folder.path(), "bench", scene, "--size 32x32 --frames 4 --trace out.json"));
    let trace: Value =
        serde_json::from_slice(&fs::read(folder.path().join("out.json")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    assert_eq!(events[0]["args"]["name"], format!("cullet bench {scene}"));

    let spans = |track: u32, name: &str| -> Vec<[f64; 2]> {
        let named = events.iter().filter(|event| event["tid"] == track && event["name"] == name);
        let times = named.map(|event| ["ts", "dur"].map(|key| event[key].as_f64().unwrap()));
        times.map(|[start, length]| [start, start + length]).collect()
    };
    let (recordings, mut gpu_us) = (spans(1, "record"), 0.0);
    assert_eq!(recordings.len(), 4);
    for (frame, [_, recorded]) in recordings.into_iter().enumerate() {
        let [start, end] = spans(2, &format!("frame {frame}"))[0];
        assert!(recorded <= start + 1.0);
        assert!(spans(2, "cull_clusters").iter().any(|pass| start <= pass[0] && pass[1] <= end));
        gpu_us += end - start;
    }
    assert!((gpu_us / 4e3 - report["gpu_ms"]["mean"].as_f64().unwrap()).abs() < 1e-3);
}

/// Runs `cullet bake`, which takes none of the options for a device.
fn bake(folder: &Path, arguments: &str) -> Output {
    let mut cullet = Command::new(env!("CARGO_BIN_EXE_cullet"));
    cullet.current_dir(folder).args(["bake", "--json"]).args(arguments.split(' ')).output().unwrap()
}

#[test]
fn a_baked_scene_counts_and_draws_as_its_source_does() {
    let folder = scenes();
    let baked = results(bake(folder.path(), "flown.glb -o flown.cullet"));
    assert_eq!(baked["bytes"], fs::metadata(folder.path().join("flown.cullet")).unwrap().len());
    let [source, baked] = ["flown.glb", "flown.cullet"].map(|scene| {
        let options = "--size 64x48 --frame 20 -o out.png --depth out.exr";
        let drawn = results(cullet(folder.path(), "render", scene, options));
        assert_eq!(drawn["counts"]["triangles_rasterized"], 1);
        let files = ["out.png", "out.exr"].map(|name| fs::read(folder.path().join(name)).unwrap());
        (results(cullet(folder.path(), "info", scene, "")), files)
    });
    assert!(source == baked, "{} against {}", source.0, baked.0);
}

#[test]
fn a_failed_bake_leaves_the_old_file_and_nothing_else() {
    let folder = scenes();
    write(folder.path(), "bad.glb", b"glTF");
    let old = write(folder.path(), "old.cullet", "old");
    for (arguments, code) in [
        ("bad.glb -o old.cullet", 1),
        ("still.glb -o old.cullet --pvs --pvs-region -9,-9,-9:9,9,9 --pvs-cell 1e-9", 1),
        ("still.glb -o still.glb", 2),
    ] {
        assert_eq!(bake(folder.path(), arguments).status.code(), Some(code), "{arguments}");
    }
    assert_eq!(fs::read(old).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
}

#[test]
fn the_pvs_cull_needs_a_pvs_and_then_changes_nothing() {
    let folder = scenes();
    results(bake(folder.path(), "flown.glb -o flown.cullet"));
    let options = "--size 32x32 --frames 2 --lod-frames 0 --cull default,pvs";
    for scene in ["flown.glb", "flown.cullet"] {
        let output = cullet(folder.path(), "verify", scene, options);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains("bake --pvs"), "{message}");
    }

    let add_pvs = "flown.cullet -o flown.cullet --pvs --pvs-region 0,0,1:1,1,3 --pvs-cell 1";
    let cells = results(bake(folder.path(), add_pvs))["pvs_cells"].clone();
    assert!(cells.as_u64().unwrap() > 0);
    assert_eq!(results(cullet(folder.path(), "info", "flown.cullet", ""))["pvs_cells"], cells);
    let report = results(cullet(folder.path(), "verify", "flown.cullet", options));
    assert_eq!((&report["passed"], &report["pvs"]["missed_pixels"]), (&json!(true), &json!(0)));
}

#[test]
fn compare_has_a_row_for_each_technique() {
    let report =
        results(cullet(scenes().path(), "bench", "flown.glb", "--compare --size 32x32 --frames 3"));
    let rows = report["techniques"].as_array().unwrap();
    assert!(
        ["bvh", "frustum,queries", "default"]
            .iter()
            .all(|name| rows.iter().any(|row| row["cull"] == *name))
    );
    for row in rows {
        assert_eq!([&row["instances"], &row["triangles"], &row["wrong_pixels"]], [1, 1, 0]);
        assert!(row["gpu_ms"].is_f64() && row["overdraw"].is_f64());
    }
}

#[test]
fn verify_passes_on_the_demo_across_its_cut() {
    let report = results(cullet(
        Path::new("."),
        "verify",
        "demo",
        "--size 240x135 --frame 119 --frames 2 --lod-frames 1 --raster compute",
    ));
    assert_eq!(
        (&report["passed"], &report["frames"], &report["wrong_pixels"]),
        (&json!(true), &json!(2), &json!(0))
    );
    assert_eq!(report["lod"]["frames"][0]["frame"], 120);
}

#[test]
fn verify_claims_no_lod_bound_that_it_did_not_measure() {
    let report = results(cullet(
        scenes().path(),
        "verify",
        "flown.glb",
        "--size 8x8 --frames 2 --lod-frames 0",
    ));
    assert_eq!((&report["passed"], &report["lod"]), (&json!(true), &json!(null)));
}

#[test]
fn bad_usage_exits_2_and_bad_input_1_and_neither_destroys_anything() {
    let folder = scenes();
    write(folder.path(), "bad\u{1b}[2J.glb", b"glTF");
    for (command, scene, options, code, cause) in [
        ("render", "still.glb", "", 2, "--output"),
        ("render", "still.glb", "-o out.png --size 0x5", 2, "--size"),
        ("render", "still.glb", "-o out.png --cull frustum,psychic", 2, "psychic"),
        ("render", "still.glb", "-o out.png --fov 40 --ortho 2", 2, "--ortho"),
        ("render", "still.glb", "-o out.png --near 5 --far 1", 2, "far plane"),
        ("render", "still.glb", "-o ./still.glb", 2, "written over"),
        ("bench", "flown.glb", "--frame 61", 2, "--frame 61"),
        ("bench", "flown.glb", "--trace flown.glb", 2, "written over"),
        ("bench", "flown.glb", "--trace out.png -o out.png", 2, "written over"),
        ("render", "still.glb", "-o out.png --capture 1 --frame 2", 2, "--capture"),
        ("render", "still.glb", "-o out.png --capture 1", 1, "renderdoccmd capture"),
        ("render", "still.glb", "-o nowhere/out.png", 1, "nowhere/out.png"),
        ("render", "still.glb", "-o out.png --device nonesuch", 1, "llvmpipe"),
        ("verify", "gone.glb", "", 1, "gone.glb"),
        ("info", "bad\u{1b}[2J.glb", "", 1, "bad\\u{1b}[2J.glb: the GLB file is truncated"),
    ] {
        let output = cullet(folder.path(), command, scene, options);
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(code)
                && message.contains(cause)
                && output.stdout.is_empty(),
            "{options}: {message}"
        );
    }
    assert_eq!(fs::read(folder.path().join("still.glb")).unwrap(), Gltf::triangle().binary());
    assert!(!folder.path().join("out.png").exists());
}
