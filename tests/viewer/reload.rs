//! Edits a copy of the shaders under a running viewer.

use std::fs;

use cullet::gpu::ShaderWatcher;

use crate::desktop::{Desktop, Viewer, run};

#[test]
fn an_edit_shows_and_a_mistake_leaves_the_last_good_shader() {
    let desktop = Desktop::new();
    run(desktop.command("cp").args(["-r", ShaderWatcher::SOURCE_FOLDER, "shaders"]));
    let mut viewer = Viewer::open(&desktop, "--shaders shaders --no-shadows");
    let sky = desktop.path("shaders/sky.comp");
    let original = fs::read_to_string(&sky).unwrap();
    let paint_sky = |color: &str| {
        fs::write(desktop.path("edit"), original.replace("background(pixel)", color)).unwrap();
        fs::rename(desktop.path("edit"), &sky).unwrap();
    };
    let start = viewer.shot();

    paint_sky("vec4(1, 0, 1, 1)");
    let edited = viewer.shot_where("magenta sky", |shot| shot.picture[(0, 0)].0 == [255, 0, 255]);
    paint_sky("no_such_color");
    viewer.wait_to_hear("no_such_color");
    assert!(viewer.shot().picture == edited.picture);
    paint_sky("background(pixel)");
    viewer.shot_where("the first sky", |shot| shot.picture == start.picture);

    fs::write(desktop.path("shaders/include/layout.glsl"), "").unwrap();
    viewer.wait_to_hear("layout.glsl: this change needs a new build");
    viewer.quit();
}
