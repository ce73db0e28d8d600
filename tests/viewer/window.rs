//! Uses the viewer as a person would.

use std::fs;
use std::process::Command;

use image::RgbImage;

use crate::desktop::{CULLET, Desktop, Shot, Viewer, run};
use crate::yard::{RED_BOXES, WALL};

fn is_red([r, g, b]: [u8; 3]) -> bool {
    r > 90 && g < r / 2 && b < r / 2
}

fn is_frustum([r, g, b]: [u8; 3]) -> bool {
    r > 220 && g > 160 && b < 60
}

fn is_marker([r, g, b]: [u8; 3]) -> bool {
    r < 100 && g > 220 && b > 240
}

/// The share of pixels that are not nearly the same.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    let pairs = a.pixels().zip(b.pixels());
    let different = pairs.filter(|(a, b)| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > 2));
    different.count() as f64 / f64::from(a.width() * a.height())
}

fn hidden_instances(shot: &Shot) -> u64 {
    shot.report["counts"]["instances"]["hidden"].as_u64().unwrap()
}

#[test]
fn the_viewer_flies_switches_freezes_and_survives_a_resize_storm() {
    let desktop = Desktop::new();
    fs::write(desktop.path("cullet-001.png"), "somebody's").unwrap();
    let mut viewer = Viewer::open(&desktop, "");

    let marked = viewer.shot();
    assert_eq!(marked.report["screenshot"], "cullet-002.png");
    assert_eq!(fs::read(desktop.path("cullet-001.png")).unwrap(), b"somebody's");
    assert!(marked.count(is_marker) > 0);
    let size = marked.picture.dimensions();
    viewer.wait_for_screen("panel", size, |screen| {
        (0.5..0.99).contains(&difference(screen, &marked.picture))
    });

    // With no panel, markers or messages, the window is the picture.
    viewer.xdotool("key h m m");
    let start = viewer.shot();
    assert_eq!(
        (start.count(is_marker), start.count(is_red), hidden_instances(&start)),
        (0, 0, RED_BOXES)
    );
    viewer.xdotool("key Escape");
    viewer.wait_for_screen("bare picture", size, |screen| *screen == start.picture);

    switch_a_cull_and_a_view(&mut viewer, &start);
    identify(&mut viewer);
    let outside = freeze_and_go_outside(&mut viewer, &start);
    let moved = fly_and_look(&mut viewer, &outside);
    render_the_copied_command(&desktop, &moved);
    open_a_bad_file(&mut viewer, &moved);
    resize_storm(&mut viewer);
    open_a_good_file(&mut viewer);
    viewer.quit();
}

fn switch_a_cull_and_a_view(viewer: &mut Viewer, start: &Shot) {
    viewer.xdotool("key 4");
    let without_hiz = viewer.shot();
    assert!(without_hiz.picture == start.picture && hidden_instances(&without_hiz) == 0);
    viewer.xdotool("key 4 v y");
    assert!(difference(&viewer.shot().picture, &start.picture) > 0.1);
    // The rest of the way round the views, without `pvs`.
    viewer.xdotool("key --delay 0 --repeat 10 v");
    viewer.shot_where("shaded view", |shot| shot.picture == start.picture);
}

fn identify(viewer: &mut Viewer) {
    viewer.xdotool("mousemove 160 110 click 1");
    viewer.shot_where("selection", |shot| shot.report["selected"] == WALL);
    viewer.xdotool("mousemove 5 5 click 1");
    viewer.shot_where("empty selection", |shot| shot.report["selected"].is_null());
}

fn freeze_and_go_outside(viewer: &mut Viewer, start: &Shot) -> Shot {
    viewer.xdotool("key f g");
    let frozen = viewer.shot_after_moving(start);
    assert_eq!((hidden_instances(&frozen), frozen.count(is_red)), (RED_BOXES, 0));
    assert!(frozen.count(is_frustum) > 100);
    viewer.xdotool("key f");
    let thawed = viewer.shot();
    assert!(thawed.count(is_red) > 20 && thawed.count(is_frustum) == 0);
    thawed
}

fn fly_and_look(viewer: &mut Viewer, before: &Shot) -> Shot {
    viewer.xdotool("keydown s");
    viewer.shot_where("flight", |shot| difference(&shot.picture, &before.picture) > 0.005);
    viewer.xdotool("keyup s");
    let flown = viewer.shot_after_moving(before);
    // Each step of the drag gets a frame.
    for step in ["mousemove 100 100", "mousedown 1", "mousemove 110 100", "mousemove 120 105"] {
        viewer.xdotool(step);
        viewer.shot();
    }
    viewer.xdotool("mouseup 1");
    let turned = viewer.shot_after_moving(&flown);
    assert!(difference(&turned.picture, &flown.picture) > 0.005);
    turned
}

fn render_the_copied_command(desktop: &Desktop, shot: &Shot) {
    let command = shot.report["command"].as_str().unwrap().strip_prefix("cullet").unwrap();
    run(desktop.command("sh").args(["-c", &format!("\"$0\" {command} --device llvmpipe"), CULLET]));
    let rendered = image::open(desktop.path("view.png")).unwrap().into_rgb8();
    assert!(difference(&rendered, &shot.picture) < 0.002);
}

fn open(viewer: &mut Viewer, name: &str, contents: &str) {
    fs::write(viewer.desktop.path(name), contents).unwrap();
    // The prompt needs a frame to appear, and another to take the keyboard.
    viewer.xdotool("key o");
    viewer.shot();
    viewer.shot();
    viewer.xdotool(&format!("type {name}"));
    viewer.xdotool("key Return");
}

fn open_a_bad_file(viewer: &mut Viewer, before: &Shot) {
    open(viewer, "bad.glb", "glTF");
    viewer.wait_to_hear("bad.glb: the GLB file is truncated");
    assert!(viewer.shot().picture == before.picture);
    viewer.xdotool("key Escape");
}

fn resize_storm(viewer: &mut Viewer) {
    // The panel has to survive too.
    viewer.xdotool("key h");
    let mut random = fastrand::Rng::with_seed(26);
    for _ in 0..40 {
        viewer.xdotool(&format!("windowsize WINDOW {} {}", random.u32(1..400), random.u32(1..300)));
    }
    for size @ (width, height) in [(1, 1), (3, 200), (300, 200)] {
        viewer.xdotool(&format!("windowsize WINDOW {width} {height}"));
        viewer.shot_where("new size", |shot| shot.picture.dimensions() == size);
    }
    viewer.xdotool(
        "windowunmap --sync WINDOW windowmap --sync WINDOW windowfocus --sync WINDOW key h",
    );
    let shot = viewer.shot();
    assert!(shot.count(is_red) > 0);
    viewer.xdotool("key Escape");
    viewer.wait_for_screen("picture at the new size", (300, 200), |screen| *screen == shot.picture);
}

fn open_a_good_file(viewer: &mut Viewer) {
    open(viewer, "one.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    viewer.wait_for_title("one.obj - cullet");
    assert_eq!(viewer.shot().report["counts"]["triangles_rasterized"], 1);
}

#[test]
fn with_no_display_or_no_scene_the_viewer_says_so_and_exits_1() {
    let mut displayless = Command::new(CULLET);
    displayless.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    let desktop = Desktop::new();
    let mut sceneless = desktop.command(CULLET);
    sceneless.args(["view", "gone.glb", "--size", "64x64", "--device", "llvmpipe"]);
    for (mut command, cause) in [(displayless, "cullet render"), (sceneless, "gone.glb")] {
        let output = command.output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(1) && message.contains(cause), "{message}");
    }
}
