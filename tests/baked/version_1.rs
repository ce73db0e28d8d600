//! Every release opens `version-1.cullet`, and finds the sample scene in it.

use cullet::baked::{Baked, SourceSummary, VERSION};
use cullet::glam::{UVec2, Vec3};
use cullet::headless::Headless;
use cullet::renderer::{Raster, Settings, Shot, View};
use cullet::scene::Scene;

use crate::rig::{allowing, device_options};
use crate::sample;

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/baked/version-1.cullet");

#[test]
#[ignore = "rewrites the fixture, which must never change once version 1 is released"]
fn write_fixture() {
    assert_eq!(VERSION, 1);
    sample::baked().save(FIXTURE).unwrap();
}

/// The same whatever the order of the triangles, and whichever corner each starts at.
fn sorted_triangles(positions: &[Vec3], triangles: &[[u32; 3]]) -> Vec<[[u32; 3]; 3]> {
    let bits = |index: u32| (positions[index as usize] + 0.0).to_array().map(f32::to_bits);
    let corners = triangles.iter().map(|triangle| triangle.map(bits));
    let mut sorted: Vec<_> =
        corners.map(|[a, b, c]| [a, b, c].min([b, c, a]).min([c, a, b])).collect();
    sorted.sort_unstable();
    sorted
}

#[test]
fn the_fixture_holds_the_sample() {
    let (Baked { scene, source: summary, pvs }, source) =
        (Baked::load(FIXTURE).unwrap(), sample::source());
    assert_eq!(summary, SourceSummary::of(&source));
    let pvs = pvs.unwrap();
    assert_eq!((pvs.instance_count(), pvs.cell_count()), (source.instances().len(), 2));
    assert_eq!(scene.textures(), source.textures());
    assert_eq!(scene.materials(), source.materials());
    assert_eq!(scene.instances(), source.instances());
    assert_eq!((scene.lighting, &scene.flight), (source.lighting, &source.flight));
    assert_eq!(scene.animation, source.animation);

    assert_eq!(scene.meshes().len(), source.meshes().len());
    for (mesh, source) in scene.meshes().iter().zip(source.meshes()) {
        let full = mesh.surface(0.0);
        assert_eq!(
            sorted_triangles(&full.positions, &full.triangles),
            sorted_triangles(source.positions(), source.triangles())
        );
    }
    assert!(scene.meshes()[0].surface(0.1).triangles.len() < 200);
}

#[test]
fn loaded_scenes_draw_as_built_ones() {
    let (mut headless, size) = (Headless::new(&device_options()).unwrap(), UVec2::splat(96));
    let mut render = |scene: &Scene, error_px| {
        let lod_error_px = allowing(error_px, size);
        let settings = Settings { raster: Raster::Compute, lod_error_px, ..Settings::default() };
        let (camera, scene) = (scene.flight[0], &headless.upload(scene).unwrap());
        let mut view = View::new(size);
        headless.render(&mut view, &Shot { scene, camera, settings }).unwrap().0
    };
    let built = sample::baked();
    let loaded = Baked::from_bytes(&built.to_bytes().unwrap()).unwrap();
    let [saved, loaded] = [&built, &loaded].map(|baked| render(&baked.scene, 1.0));
    assert!(saved.depth.iter().filter(|&&depth| depth > 0.0).count() > 1000);
    assert!(loaded.color == saved.color && loaded.depth == saved.depth);

    // Building may have changed since, so only full detail compares, and up to rounding.
    let [old, new] = [Baked::load(FIXTURE).unwrap(), built].map(|baked| render(&baked.scene, 0.0));
    let channels = old.color.as_flattened().iter().zip(new.color.as_flattened());
    assert!(channels.filter(|(old, new)| old.abs_diff(**new) > 2).count() < 20);
}
