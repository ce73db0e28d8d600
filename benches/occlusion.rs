//! Software occlusion culling: a whole frame, its two halves, and making occluder meshes.
//!
//! `CULLET_BENCH_SCENE` adds a glTF file, seen from the first half of its camera's flight.

use criterion::{BatchSize, Criterion, criterion_group, criterion_main};
use cullet::glam::{DAffine3, DVec3, UVec2};
use cullet::math::{Camera, Frustum, Lens, Projection};
use cullet::scene::{Instance, Material, Scene, SourceScene, demo};
use cullet::visibility::{Bvh, Occluder, OccluderMesh, OcclusionCuller};

#[allow(dead_code, reason = "shared with the renderer's tests")]
#[path = "../tests/render/shapes.rs"]
mod shapes;

const SIZE: UVec2 = UVec2::new(1920, 1080);
const LOD_ERROR_PX: f32 = 1.0;

/// A square of cubes: every fourth of every fourth row is a building, and the rest are crates.
fn town(side: u32) -> SourceScene {
    let mut scene = SourceScene::default();
    let mesh = scene.add_mesh(shapes::cube());
    let material = scene.add_material(Material::default()).expect("it has no textures");
    for index in 0..side * side {
        let place = UVec2::new(index % side, index / side).as_ivec2() - side as i32 / 2;
        let half_extent = if place.x & 3 == 2 && place.y & 3 == 2 {
            DVec3::new(11.0, f64::from(8 + index % 13), 11.0)
        } else {
            DVec3::splat(0.5)
        };
        let middle = DVec3::new(f64::from(place.x) * 8.0, half_extent.y, f64::from(place.y) * 8.0);
        let world_from_mesh =
            DAffine3::from_translation(middle) * DAffine3::from_scale(half_extent);
        scene.add_instance(Instance { mesh, material, world_from_mesh }).expect("it is finite");
    }
    let projection = Projection::new(Lens::Perspective { fov_y_radians: 1.0 }, 0.1);
    let eye = DVec3::new(2.0, 1.8, 3.0);
    let turning = |step: u8| {
        let (sin, cos) = f64::from(step).sin_cos();
        Camera::look_at(eye, eye + DVec3::new(cos, 0.0, sin), projection)
    };
    scene.flight = (0..64).map(turning).collect();
    scene
}

fn measure(criterion: &mut Criterion, name: &str, source: SourceScene) {
    let scene: Scene = source.build(&|_| ());
    let make_meshes = || scene.meshes().iter().map(OccluderMesh::new).collect::<Vec<_>>();
    let meshes = make_meshes();
    let occluder_of = |id: u32| {
        let Instance { mesh, material, world_from_mesh } = scene.instances()[id as usize];
        let (mesh, material) = (&meshes[mesh.index()], &scene.materials()[material.index()]);
        let double_sided = material.double_sided;
        material.is_opaque().then_some(Occluder { mesh, world_from_mesh, double_sided })
    };
    let bounds =
        |i: &Instance| scene.meshes()[i.mesh.index()].bounds().transformed(&i.world_from_mesh);
    let boxes: Vec<_> = scene.instances().iter().map(bounds).collect();
    let bvh = Bvh::new(&boxes).expect("the boxes are finite");
    let mut cameras = scene.flight[..scene.flight.len().div_ceil(2)].iter().cycle();
    let mut next_frame = || {
        let camera = cameras.next().expect("there is a camera");
        (camera, bvh.cull(&Frustum::new(camera, SIZE)))
    };

    let (mut group, mut culler) = (criterion.benchmark_group(name), OcclusionCuller::default());
    let (camera, in_frustum) = next_frame();
    group.bench_function("pick, draw and test", |bencher| {
        let cull = |(camera, kept): &mut (&Camera, _)| {
            culler.cull(camera, SIZE, LOD_ERROR_PX, kept, occluder_of)
        };
        bencher.iter_batched_ref(&mut next_frame, cull, BatchSize::LargeInput);
    });

    let first = culler.cull(camera, SIZE, LOD_ERROR_PX, &mut in_frustum.clone(), occluder_of);
    first.expect("the camera is valid");
    let picked: Vec<_> = culler.picked().iter().filter_map(|&id| occluder_of(id)).collect();
    group.bench_function("draw the first frame", |bencher| {
        bencher.iter(|| {
            culler.clear(camera, SIZE, LOD_ERROR_PX, &bvh.bounds()).map(|()| culler.draw(&picked))
        });
    });
    group.bench_function("test the first frame", |bencher| {
        let remove = |kept: &mut _| culler.remove_hidden(kept);
        bencher.iter_batched_ref(|| in_frustum.clone(), remove, BatchSize::LargeInput);
    });
    group.bench_function("make occluder meshes", |bencher| bencher.iter(make_meshes));
}

fn benches(criterion: &mut Criterion) {
    for side in [10, 100, 1000] {
        measure(criterion, &format!("town of {} boxes", side * side), town(side));
    }
    measure(criterion, "small demo", demo::city(demo::Scale::Small).expect("the demo is valid"));
    if let Some(path) = std::env::var_os("CULLET_BENCH_SCENE") {
        measure(criterion, "file", cullet::import::load(path).expect("the scene loads").scene);
    }
}

criterion_group!(all, benches);
criterion_main!(all);
