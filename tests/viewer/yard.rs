//! A small scene in which culling has something to hide.

use std::path::Path;

use cullet::baked::Baked;
use cullet::glam::{DAffine3, DQuat, DVec3, Vec3, Vec4};
use cullet::math::{Camera, Lens, Projection};
use cullet::mesh::SourceMesh;
use cullet::scene::{Instance, Interpolation, Joint, Material, Rider, SourceScene, Track};

pub const WALL: u64 = 0;
pub const RED_BOXES: u64 = 3;

/// Saves a camera that faces a grey wall, with red boxes behind it and a green one moving in front.
pub fn save(path: &Path) {
    let corner =
        |bits: u32| Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -0.5 } else { 0.5 }));
    let sides =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles = sides.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    let mut scene = SourceScene::default();
    let mesh = scene.add_mesh(SourceMesh::new((0..8).map(corner).collect(), triangles).unwrap());
    let mut add_box = |[r, g, b]: [f32; 3], size: [f64; 3], place: [f64; 3]| {
        let material = Material { base_color: Vec4::new(r, g, b, 1.0), ..Material::default() };
        let material = scene.add_material(material).unwrap();
        let world_from_mesh =
            DAffine3::from_scale_rotation_translation(size.into(), DQuat::IDENTITY, place.into());
        scene.add_instance(Instance { mesh, material, world_from_mesh }).unwrap()
    };
    add_box([0.5; 3], [8.0, 5.0, 0.2], [0.0; 3]);
    for nth in 0..RED_BOXES {
        add_box([0.9, 0.0, 0.0], [1.5; 3], [2.0 * nth as f64 - 2.0, 0.0, -8.0]);
    }
    let instance = add_box([0.0, 0.8, 0.0], [1.0; 3], [0.0; 3]);

    let places = vec![[-3.0, -1.5, 2.0], [-2.0, -1.5, 2.0]];
    let translation = Track::new(vec![0.0, 100.0], places, Interpolation::Linear).unwrap();
    let joint = scene.animation.add_joint(Joint { translation, ..Joint::default() }).unwrap();
    scene
        .animation
        .add_rider(Rider { instance, joint, joint_from_mesh: DAffine3::IDENTITY })
        .unwrap();
    let projection = Projection::new(Lens::Perspective { fov_y_radians: 1.0 }, 0.1);
    scene.flight = vec![Camera::look_at(DVec3::Z * 9.0, DVec3::ZERO, projection)];
    Baked::build(scene, &|_| ()).save(path).unwrap();
}
