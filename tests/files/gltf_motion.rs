//! glTF's animations, of cameras and of meshes.

use cullet::glam::DVec3;
use cullet::math::Lens;
use serde_json::json;

use crate::fixture::*;

#[test]
fn the_camera_follows_each_kind_of_interpolation_and_its_parent() {
    let mut gltf = Gltf::triangle();
    gltf.fly([0.0, 0.0, 0.0], [8.0, 0.0, 0.0]);
    let parent = gltf
        .push("nodes", json!({ "children": [1], "translation": [0, 5, 0], "scale": [2, 2, 2] }));
    gltf.json["scenes"][0]["nodes"] = json!([0, parent]);
    let spline =
        gltf.floats(&[[0.0; 3], [0.0; 3], [0.0, 0.0, 64.0], [0.0; 3], [8.0, 0.0, 0.0], [0.0; 3]]);
    let linear = gltf.json["animations"][0]["samplers"][0]["output"].clone();
    for (interpolation, output, expected) in [
        ("LINEAR", linear.clone(), [4.0, 5.0, 0.0]),
        ("STEP", linear, [0.0, 5.0, 0.0]),
        ("CUBICSPLINE", spline.into(), [2.5, 5.0, 18.0]),
    ] {
        let sampler = &mut gltf.json["animations"][0]["samplers"][0];
        (sampler["interpolation"], sampler["output"]) = (interpolation.into(), output);
        let flight = scene(&gltf).flight;
        assert_eq!(
            (flight.len(), flight[15].eye, flight[60].eye.x),
            (61, expected.into(), 16.0),
            "{interpolation}"
        );
        assert_eq!(
            (flight[0].projection.lens, flight[0].forward()),
            (Lens::Perspective { fov_y_radians: 1.0 }, DVec3::NEG_Z)
        );
    }
}

#[test]
fn a_rotation_turns_evenly_and_the_short_way_round() {
    let mut gltf = Gltf::triangle();
    gltf.fly([0.0; 3], [0.0; 3]);
    let turns =
        gltf.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, -(0.5_f32.sqrt()), 0.0, -(0.5_f32.sqrt())]]);
    gltf.json["animations"][0]["samplers"][0]["output"] = turns.into();
    gltf.json["animations"][0]["channels"][0]["target"]["path"] = "rotation".into();
    assert!(
        scene(&gltf).flight[20]
            .forward()
            .abs_diff_eq(DVec3::new(-0.5, 0.0, -(0.75_f64.sqrt())), 1e-6)
    );
}

/// Adds an animation of one channel, with a key at 0 s and one at 2 s.
fn animate<const N: usize>(gltf: &mut Gltf, node: usize, path: &str, keys: [[f32; N]; 2]) {
    let (input, output) = (gltf.floats(&[[0.0], [2.0]]), gltf.floats(&keys));
    let channel = json!({ "sampler": 0, "target": { "node": node, "path": path } });
    let sampler = json!({ "input": input, "output": output });
    gltf.push("animations", json!({ "channels": [channel], "samplers": [sampler] }));
}

#[test]
fn instances_ride_on_the_nodes_above_them_and_keep_their_rest_pose() {
    let mut gltf = Gltf::triangle();
    let places = gltf.floats(&[[0.0; 3], [0.0, 0.0, 1.0]]);
    let twice = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": places } } });
    gltf.json["nodes"] = json!([
        { "mesh": 0 },
        { "children": [2], "translation": [100, 0, 0] },
        { "children": [3], "scale": [2, 2, 2] },
        { "children": [4], "translation": [0, 1, 0] },
        { "children": [5] },
        { "mesh": 0, "translation": [0, 0, 3], "extensions": twice },
    ]);
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    animate(&mut gltf, 2, "translation", [[0.0; 3], [8.0, 0.0, 0.0]]);
    animate(&mut gltf, 4, "scale", [[1.0; 3], [3.0; 3]]);
    let scene = scene(&gltf);
    assert_bounds(&scene, [0.0; 3], [102.0, 4.0, 8.0]);
    assert_eq!((scene.animation.joints().len(), scene.animation.duration()), (2, 2.0));
    let poses = scene.animation.poses(1.0);
    assert_eq!(
        Vec::from_iter(poses.iter().map(|(id, pose)| (id.index(), pose.translation.to_array()))),
        [(1, [104.0, 2.0, 12.0]), (2, [104.0, 2.0, 16.0])]
    );
}

#[test]
fn only_what_leaves_its_place_is_a_rider() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"][0]["translation"] = json!([0.1, 0, 0]);
    gltf.fly([0.0; 3], [1.0; 3]);
    animate(&mut gltf, 0, "translation", [[0.1, 0.0, 0.0]; 2]);
    animate(&mut gltf, 0, "rotation", [[0.0, 0.0, 0.0, -1.0]; 2]);
    assert_eq!(scene(&gltf).animation, Default::default());
    animate(&mut gltf, 0, "scale", [[2.0; 3]; 2]);
    assert_eq!(scene(&gltf).animation.riders().len(), 1);
}
