//! The BVH against a flat SIMD sweep of the same boxes, and its upkeep.
//!
//! `CULLET_BENCH_SCENE` adds a glTF file, seen from the first half of its camera's flight.

use criterion::{Criterion, criterion_group, criterion_main};
use cullet::glam::{DVec3, UVec2};
use cullet::math::{Aabb, Camera, Frustum, Lens, Projection};
use cullet::visibility::Bvh;

const SIZE: UVec2 = UVec2::new(1920, 1080);

/// Boxes spread evenly over a town ten storeys high.
fn town(count: u32) -> Vec<Aabb> {
    let extent = DVec3::new(1.0, 0.0, 1.0) * f64::from(count).sqrt() * 8.0 + DVec3::Y * 30.0;
    let place = |index| {
        ((DVec3::new(0.819_172_513_4, 0.671_043_606_7, 0.549_700_477_9) * f64::from(index)).fract()
            - 0.5)
            * extent
    };
    (0..count).map(place).map(|min| Aabb { min, max: min + 2.0 }).collect()
}

fn compare(criterion: &mut Criterion, name: &str, boxes: &[Aabb], cameras: &[Camera]) {
    let bvh = Bvh::new(boxes).expect("the boxes are finite");
    let mut frusta = cameras
        .iter()
        .map(|camera| Frustum::new(camera, SIZE))
        .collect::<Vec<_>>()
        .into_iter()
        .cycle();
    let mut next = || frusta.next().expect("there is a camera");
    let mut group = criterion.benchmark_group(name);
    group.bench_function("cull", |bencher| bencher.iter(|| bvh.cull(&next())));
    group.bench_function("sweep", |bencher| bencher.iter(|| bvh.sweep(&next())));
    group.bench_function("build", |bencher| bencher.iter(|| Bvh::new(boxes)));

    let (mut moving, mut offset) = (bvh.clone(), 0.1);
    group.bench_function("move a tenth", |bencher| {
        bencher.iter(|| {
            offset = -offset;
            let mut edit = moving.edit();
            let moved = |(id, Aabb { min, max }): (u32, &Aabb)| {
                edit.set(id, &Aabb { min: min + offset, max: max + offset })
            };
            (0..).zip(boxes).step_by(10).try_for_each(moved)
        });
    });
}

fn benches(criterion: &mut Criterion) {
    let projection = Projection::new(Lens::Perspective { fov_y_radians: 1.0 }, 0.1);
    let turning = |step: u8| {
        Camera::look_at(
            DVec3::ZERO,
            DVec3::new(f64::from(step).cos(), 0.0, f64::from(step).sin()),
            projection,
        )
    };
    for count in [100, 10_000, 1_000_000] {
        compare(
            criterion,
            &format!("{count} boxes"),
            &town(count),
            &(0..32).map(turning).collect::<Vec<_>>(),
        );
    }
    if let Some(path) = std::env::var_os("CULLET_BENCH_SCENE") {
        let scene = cullet::import::load(path).expect("the scene loads").scene;
        let meshes: Vec<_> = scene.meshes().iter().map(|mesh| mesh.bounds()).collect();
        let boxes: Vec<_> = scene
            .instances()
            .iter()
            .map(|i| meshes[i.mesh.index()].transformed(&i.world_from_mesh))
            .collect();
        compare(criterion, "scene", &boxes, &scene.flight[..scene.flight.len().div_ceil(2)]);
    }
}

criterion_group!(all, benches);
criterion_main!(all);
