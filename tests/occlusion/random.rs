//! Random scenes, transforms, cameras and sizes. `PROPTEST_CASES` runs more.

use std::cell::Cell;
use std::sync::LazyLock;

use cullet::glam::{DAffine3, DMat3, DVec3, UVec2, Vec2, Vec3};
use cullet::math::{Camera, Lens, Projection};
use cullet::mesh::Mesh;
use cullet::scene::{Instance, Material, Scene};
use cullet::visibility::{OcclusionCuller, OcclusionOptions};
use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};

use crate::shapes::*;
use crate::stage::Stage;

static MESHES: LazyLock<[Mesh; 5]> = LazyLock::new(|| {
    // Folds over itself, so that slabs hold back faces.
    let ripple = |uv: Vec2| {
        let (sin, cos) = (uv.x * 25.0).sin_cos();
        Vec3::new(uv.x * 2.0 - 1.0 + 0.085 * sin, uv.y * 2.0 - 1.0, 0.02 * cos)
    };
    let bowl = sheet(3, |uv| (uv * 2.0 - 1.0).extend((uv - 0.5).length_squared() * 3.0));
    [cube(), square(1), bowl, sheet(24, ripple), ball(24, 0.25)].map(|mesh| Mesh::build(&mesh))
});

fn vector(reach: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-reach..reach).prop_map(DVec3::from)
}

/// A mesh, whether it is double-sided, and a sheared transform that is mirrored half the time.
fn instance() -> impl Strategy<Value = (usize, bool, DAffine3)> {
    let transform = (prop::array::uniform3(vector(1.0)), -4.0..3.5_f64, vector(6.0)).prop_map(
        |([x, y, z], size, place)| {
            DAffine3::from_mat3_translation(DMat3::from_cols(x, y, z) * size.exp2(), place)
        },
    );
    (0..MESHES.len(), any::<bool>(), transform)
}

fn camera() -> impl Strategy<Value = Camera> {
    let lens = prop_oneof![
        2 => (0.2..2.6_f32).prop_map(|fov_y_radians| Lens::Perspective { fov_y_radians }),
        1 => (1.0..20.0_f32).prop_map(|height| Lens::Orthographic { height }),
    ];
    let (far, shift) = (prop::option::of(5.0..30.0_f32), prop::array::uniform2(-30.0..30.0_f32));
    (vector(10.0), vector(2.0), lens, -7.0..1.5_f32, far, shift).prop_map(
        |(eye, target, lens, near, far, shift)| {
            let projection = Projection { lens, near: near.exp2(), far, shift_px: shift.into() };
            Camera::look_at(eye, target, projection)
        },
    )
}

fn scene_of(instances: &[(usize, bool, DAffine3)], middle: DVec3) -> Scene {
    let mut scene = Scene::default();
    let materials = [false, true].map(|double_sided| {
        scene.add_material(Material { double_sided, ..Material::default() }).unwrap()
    });
    let meshes = MESHES.clone().map(|mesh| scene.add_mesh(mesh));
    for &(mesh, double_sided, transform) in instances {
        let (mesh, material) = (meshes[mesh], materials[usize::from(double_sided)]);
        let world_from_mesh = DAffine3::from_translation(middle) * transform;
        scene.add_instance(Instance { mesh, material, world_from_mesh }).unwrap();
    }
    scene
}

#[test]
fn the_buffer_is_never_nearer_than_the_picture() {
    let cases = std::env::var("PROPTEST_CASES").map_or(32, |cases| cases.parse().unwrap());
    let mut runner = TestRunner::new(ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(2027),
        max_shrink_iters: 0,
        failure_persistence: None,
        ..ProptestConfig::default()
    });
    let frame = (
        prop::collection::vec(instance(), 1..40),
        prop_oneof![Just(DVec3::ZERO), vector(1e5)],
        camera(),
        prop::array::uniform2(1..160_u32),
        // Cells of one pixel leave the least room for error.
        prop_oneof![Just([256; 2]), prop::array::uniform2(1..64_u32)],
        prop_oneof![Just(0.0), 0.3..4.0_f32],
    );
    let hidden_count = Cell::new(0);
    let outcome = runner.run(&frame, |(instances, middle, camera, size, cells, lod_error_px)| {
        let mut stage = Stage::new(scene_of(&instances, middle));
        let lod_error_px = crate::rig::allowing(lod_error_px, size.into());
        (stage.size, stage.lod_error_px) = (size.into(), lod_error_px);
        let camera = Camera { eye: camera.eye + middle, ..camera };
        let options = OcclusionOptions { most_cells: UVec2::from(cells), ..Default::default() };
        let (mut culler, mut kept) = (OcclusionCuller::new(options), stage.in_frustum(&camera));
        let all: Vec<_> = kept.iter().filter_map(|id| stage.occluder(id)).collect();
        culler.cull_behind(&camera, stage.size, lod_error_px, &mut kept, &all).unwrap();
        let hidden = stage.removed(&camera, &kept);
        stage.assert_sound(&culler, camera, &hidden);
        hidden_count.set(hidden_count.get() + hidden.len() as u32);
        Ok(())
    });
    outcome.unwrap();
    assert!(hidden_count.get() > cases, "only {} were hidden", hidden_count.get());
}
