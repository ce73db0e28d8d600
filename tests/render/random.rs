//! The promise, on random scenes, transforms, cameras and sizes. `PROPTEST_CASES` runs more.

use std::sync::LazyLock;

use cullet::glam::{DAffine3, DMat3, DVec3, UVec2, Vec2, Vec3};
use cullet::math::{Camera, Lens, Projection};
use cullet::mesh::Mesh;
use cullet::renderer::{Culls, View};
use cullet::scene::{Instance, Material, Scene};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::rig::*;
use crate::shapes::*;

static MESHES: LazyLock<[Mesh; 5]> = LazyLock::new(|| {
    let splinter = |n: u16| {
        (Vec3::new(1.7, 2.3, 3.1) * f32::from(n / 3)
            + f32::from(n % 3 / 2) * 2.0
            + f32::from(n % 3) * 0.02)
            .map(f32::sin)
    };
    [cube(), square(1), square(24), ball(40, 0.25), soup((0..300).map(splinter).collect())]
        .map(|mesh| Mesh::build(&mesh))
});

fn vector(reach: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-reach..reach).prop_map(DVec3::from)
}

/// A mesh, a material, and any transform: mirrored and sheared as often as not, and sometimes flat.
fn instance() -> impl Strategy<Value = (usize, usize, DAffine3)> {
    let transform = (prop::array::uniform3(vector(1.0)), -3.0..2.0_f64, vector(6.0), 0..12)
        .prop_map(|([x, y, z], size, place, kind)| {
            let matrix = DMat3::from_cols(x, y, if kind == 0 { DVec3::ZERO } else { z });
            DAffine3::from_mat3_translation(matrix * size.exp2(), place)
        });
    (0..MESHES.len(), 0..3_usize, transform)
}

fn camera() -> impl Strategy<Value = Camera> {
    let lens = prop_oneof![
        (0.2..2.6_f32).prop_map(|fov_y_radians| Lens::Perspective { fov_y_radians }),
        (1.0..20.0_f32).prop_map(|height| Lens::Orthographic { height }),
    ];
    let shift = prop::option::of(prop::array::uniform2(-30.0..30.0_f32));
    (vector(10.0), vector(2.0), lens, 0.01..2.0_f32, prop::option::of(5.0..30.0_f32), shift)
        .prop_map(|(eye, target, lens, near, far, shift)| {
            Camera::look_at(
                eye,
                target,
                Projection { lens, near, far, shift_px: shift.map_or(Vec2::ZERO, Vec2::from) },
            )
        })
}

fn scene_of(instances: &[(usize, usize, DAffine3)]) -> Scene {
    let mut scene = Scene::default();
    let fence = World::new().fence().source.textures()[0].clone();
    let masked = Material {
        base_color_texture: Some(scene.add_texture(fence)),
        alpha_cutoff: Some(0.5),
        ..Material::default()
    };
    let materials =
        [Material::default(), Material { double_sided: true, ..Material::default() }, masked];
    let materials = materials.map(|material| scene.add_material(material).unwrap());
    let meshes = MESHES.clone().map(|mesh| scene.add_mesh(mesh));
    for &(mesh, material, world_from_mesh) in instances {
        scene
            .add_instance(Instance {
                mesh: meshes[mesh],
                material: materials[material],
                world_from_mesh,
            })
            .unwrap();
    }
    scene
}

fn config() -> ProptestConfig {
    let cases = std::env::var("PROPTEST_CASES").map_or(24, |cases| cases.parse().unwrap());
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2027),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn culling_never_changes_depth(
        instances in prop::collection::vec(instance(), 1..150),
        [first, after_cut] in prop::array::uniform2(camera()),
        step in vector(0.2),
        size in prop::array::uniform2(1..200_u32),
        lod_error_px in prop_oneof![Just(0.0), 0.3..4.0_f32],
        (bvh, queries) in any::<(bool, bool)>(),
        switched_off in prop::array::uniform4(prop::bool::weighted(0.2)),
    ) {
        let scene = scene_of(&instances);
        let mut culls = Culls::NONE;
        [culls.frustum, culls.cone, culls.triangle, culls.hiz] = switched_off.map(|off| !off);
        (culls.bvh, culls.queries) = (bvh, queries);
        on_every_path(|path| {
            (path.settings.culls, path.settings.lod_error_px) = (culls, allowing(lod_error_px, size.into()));
            let (scene, mut view) = (path.upload(&scene), View::new(UVec2::from(size)));
            for camera in [first, Camera { eye: first.eye + step, ..first }, after_cut] {
                // Flattened instances tie with themselves in depth, so colour may differ.
                let picture = path.render_in(&mut view, &scene, camera).0;
                assert_eq!(picture.differences(&path.unculled(&scene, camera, view.size)).depth, 0, "{camera:?}");
            }
        });
    }
}
