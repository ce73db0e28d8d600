//! Takes captures with `renderdoccmd`, reads them as XML, and replays them.

use std::collections::HashSet;
use std::fs;

use crate::desktop::{CULLET, Desktop, SCENE, run};

/// Runs `cullet COMMAND` under RenderDoc, and returns the capture's path and its XML.
fn capture(desktop: &Desktop, command: &str, options: &str) -> (String, String) {
    let mut renderdoc = desktop.command("renderdoccmd");
    renderdoc.args(["capture", "--wait-for-exit", "--capture-file"]).arg(desktop.path(command));
    renderdoc.arg("--working-dir").arg(desktop.path("."));
    renderdoc.args([CULLET, command, SCENE, "--size", "96x64", "--device", "llvmpipe"]);
    let said = String::from_utf8(run(renderdoc.args(options.split(' '))).stderr).unwrap();
    let path = said.lines().find_map(|line| line.strip_prefix("captured ")).expect(&said);
    run(desktop
        .command("renderdoccmd")
        .args(["convert", "-f", path, "-c", "xml", "-o", "out.xml"]));
    (path.into(), fs::read_to_string(desktop.path("out.xml")).unwrap())
}

/// The text of each element that has this `name` attribute.
fn values<'a>(xml: &'a str, name: &str) -> Vec<&'a str> {
    let attribute = format!(" name=\"{name}\"");
    let text = |rest: &'a str| Some(rest.split_once('>')?.1.split_once('<')?.0);
    xml.split(&attribute).skip(1).filter_map(text).collect()
}

#[track_caller]
fn assert_has(xml: &str, attribute: &str, wanted: &[&str]) {
    let found = values(xml, attribute);
    assert!(
        wanted.iter().all(|wanted| found.contains(wanted)),
        "{wanted:?} are not all in {found:?}"
    );
}

fn assert_all_named(xml: &str) {
    let named: HashSet<_> = values(xml, "Object").into_iter().collect();
    for kind in [
        "Buffer",
        "Image",
        "View",
        "Pipeline",
        "ShaderModule",
        "Memory",
        "QueryPool",
        "DescriptorSet",
    ] {
        let made = values(xml, kind);
        assert!(
            !made.is_empty() && made.iter().all(|id| named.contains(id)),
            "an unnamed {kind}: {made:?}"
        );
    }
}

#[test]
fn a_capture_of_the_default_path_has_labels_and_names_and_replays() {
    let desktop = Desktop::new();
    let (path, xml) = capture(&desktop, "render", "--capture 2 -o out.png");
    assert_has(
        &xml,
        "pLabelName",
        &["cullet frame", "cull_clusters", "prepass", "pyramid", "forward"],
    );
    assert_has(
        &xml,
        "ObjectName",
        &["cull_clusters.comp", "forward.vert + forward.frag", "colour", "cullet queue"],
    );
    assert!(xml.contains("name=\"vkCmdDrawIndexedIndirectCount\""));

    assert_all_named(&xml);

    run(desktop
        .command("renderdoccmd")
        .args(["replay", "--loops", "1", "--width", "96", "--height", "64", &path]));
}

#[test]
fn bench_and_the_window_capture_one_frame_each() {
    let desktop = Desktop::new();
    let frames = |xml: &str| {
        values(xml, "pLabelName").iter().filter(|label| **label == "cullet frame").count()
    };
    assert_eq!(frames(&capture(&desktop, "bench", "--frames 3 --capture 1").1), 1);

    let (_, xml) = capture(&desktop, "view", "--frames 3 --capture 1 --no-shadows");
    assert_eq!(frames(&xml), 1);
    assert_has(&xml, "pLabelName", &["draw_markers", "copy to window", "panel"]);
    assert!(values(&xml, "ObjectName").iter().any(|name| name.starts_with("window image")));
    assert_all_named(&xml);
}
