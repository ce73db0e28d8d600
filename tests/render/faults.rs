//! Running out of memory, at every point where that can happen.

use std::assert_matches;
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use cullet::glam::{DVec3, U16Vec2, UVec2};
use cullet::headless::Headless;
use cullet::math::Aabb;
use cullet::mesh::Mesh;
use cullet::renderer::{MarkerSettings, Picture, Raster, Settings, Shot, View};
use cullet::scene::{Instance, Material, Scene};
use cullet::visibility::Marker;
use cullet::{Error, Result};

use crate::changes::plain_texture;
use crate::rig::*;
use crate::shapes::*;

/// Tries again after running out of memory, and counts how often.
fn retried<T>(failures: &mut u32, mut call: impl FnMut() -> Result<T>) -> T {
    call().unwrap_or_else(|error| {
        assert_matches!(error, Error::OutOfMemory);
        *failures += 1;
        call().unwrap()
    })
}

/// Uploads, edits, draws, marks, counts and reads.
fn session(headless: &mut Headless, source: &Scene, added: &Mesh, failures: &mut u32) -> Picture {
    let mut scene = retried(failures, || headless.upload(source));
    let (mut view, camera) =
        (View::new(UVec2::splat(24)).with_instance_ids(), perspective([0.0; 3], [0.0, 0.0, -1.0]));
    let settings =
        Settings { raster: Raster::Compute, culls: only("frustum,bvh"), ..Settings::default() };
    retried(failures, || headless.draw(&mut view, &Shot { scene: &scene, camera, settings }));

    let base_color_texture = Some(scene.add_texture(plain_texture([0, 0, 255, 255])).unwrap());
    let material =
        scene.add_material(Material { base_color_texture, ..Material::default() }).unwrap();
    let mesh = scene.add_mesh(added).unwrap();
    scene
        .add_instance(Instance {
            mesh,
            material,
            world_from_mesh: placed([1.0, 0.0, -3.0], [0.5; 3]),
        })
        .unwrap();
    let settings = Settings { shadows: true, ..settings };
    retried(failures, || headless.draw(&mut view, &Shot { scene: &scene, camera, settings }));

    let marker = Marker { position: DVec3::NEG_Z, size_px: U16Vec2::splat(4), color: [255, 0, 0] };
    let markers = retried(failures, || headless.upload_markers(&[marker]));
    retried(failures, || headless.mark(&view, &markers, MarkerSettings::default()));
    retried(failures, || {
        headless.count_samples(&view, &[Aabb::around([DVec3::NEG_Z * 2.0, DVec3::NEG_ONE])])
    });
    retried(failures, || headless.read(&view))
}

#[test]
fn each_allocation_fails_in_turn_and_nothing_is_lost_or_leaked() {
    let (source, added) = (
        World::new().block([-1.0, -1.0, -5.0], [1.0, 1.0, -4.0]).build(),
        Mesh::build(&ball(6, 0.0)),
    );
    let mut headless = Headless::new(&device_options()).unwrap();
    let (gpu, until_failure) = (headless.gpu().clone(), Arc::new(AtomicI64::new(-1)));
    let countdown = until_failure.clone();
    gpu.set_budget(move |_| countdown.fetch_sub(1, Ordering::Relaxed) != 0);

    // First while pipelines and reused buffers are still being made: each call gets one step further.
    let mut attempts = 0;
    let (scene, mut view) = (headless.upload(&source).unwrap(), View::new(UVec2::splat(24)));
    let settings = Settings { raster: Raster::Compute, ..Settings::default() };
    let shot = Shot { scene: &scene, camera: perspective([0.0; 3], [0.0, 0.0, -1.0]), settings };
    while {
        until_failure.store(attempts, Ordering::Relaxed);
        headless
            .draw(&mut view, &shot)
            .inspect_err(|e| assert_matches!(e, Error::OutOfMemory))
            .is_err()
    } {
        attempts += 1;
    }
    assert!(attempts > 30, "{attempts}");
    drop((scene, view));

    until_failure.store(-1, Ordering::Relaxed);
    let expected = session(&mut headless, &source, &added, &mut 0);
    let settled = gpu.usage();
    for nth in 0.. {
        until_failure.store(nth, Ordering::Relaxed);
        let mut failures = 0;
        assert_same(
            &session(&mut headless, &source, &added, &mut failures),
            &expected,
            &format!("{nth}"),
        );
        assert_eq!(gpu.usage(), settled, "after allocation {nth} failed");
        if failures == 0 {
            assert!(nth > 100, "{nth}");
            break;
        }
    }
    drop(headless);
    assert_eq!(gpu.usage(), Default::default());
}
