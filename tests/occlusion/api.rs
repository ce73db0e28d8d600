//! The culler's calls, with no GPU.

use cullet::glam::{DAffine3, DVec3, UVec2, Vec3};
use cullet::math::{Aabb, Frustum};
use cullet::visibility::{
    Bvh, Occluder, OccluderCounts, OccluderMesh, OcclusionCuller, OcclusionOptions,
};
use fearless_simd::Level;

use crate::rig::{SIZE, perspective};
use crate::shapes::*;
use crate::stage::*;

const WORLD: Aabb = Aabb { min: DVec3::splat(-100.0), max: DVec3::splat(100.0) };

fn occluder_mesh(source: &cullet::mesh::SourceMesh) -> OccluderMesh {
    OccluderMesh::from_triangles(source.positions(), source.triangles()).unwrap()
}

fn wall(mesh: &OccluderMesh) -> Occluder<'_> {
    Occluder { mesh, world_from_mesh: placed([0.0, 0.0, -5.0], [2.0; 3]), double_sided: false }
}

fn block(middle: DVec3) -> Aabb {
    Aabb { min: middle - 0.2, max: middle + 0.2 }
}

#[test]
fn a_hand_made_wall_hides_what_is_behind_it_and_shows_in_the_buffer() {
    let (mesh, mut culler) = (occluder_mesh(&square(8)), coarse());
    let behind = block(DVec3::NEG_Z * 5.3);
    assert!(!culler.is_hidden(&behind));
    assert_eq!(culler.draw(&[wall(&mesh)]), OccluderCounts::default());

    culler.clear(&perspective([0.0; 3], [0.0, 0.0, -1.0]), SIZE, 1.0, &WORLD).unwrap();
    assert_eq!(culler.draw(&[wall(&mesh)]), OccluderCounts { occluders: 1, triangles: 128 });
    assert!(culler.is_hidden(&behind));
    for middle in [[0.0, 0.0, -5.1], [4.0, 0.0, -9.0], [0.0; 3], [f64::NAN; 3], [1e300; 3]] {
        assert!(!culler.is_hidden(&block(middle.into())), "{middle:?}");
    }
    assert_eq!((culler.cells(), culler.cell_px()), (UVec2::new(20, 30), UVec2::new(8, 4)));
    let distances = culler.distances();
    assert!((5.0..5.001).contains(&distances[15 * 20 + 10]) && distances[0] == f32::INFINITY);
}

#[test]
fn bad_input_is_an_error_or_hides_nothing() {
    let (camera, mut culler) = (perspective([0.0; 3], [0.0, 0.0, -1.0]), coarse());
    let nowhere = cullet::math::Camera { eye: DVec3::NAN, ..camera };
    for (camera, size, lod_error_px) in [
        (nowhere, SIZE, 1.0),
        (camera, UVec2::ZERO, 1.0),
        (camera, UVec2::MAX, 1.0),
        (camera, SIZE, -1.0),
        (camera, SIZE, f32::NAN),
    ] {
        assert!(culler.clear(&camera, size, lod_error_px, &WORLD).is_err());
    }
    assert!(OccluderMesh::from_triangles(&[Vec3::ZERO], &[[0, 0, 1]]).is_err());
    assert!(OccluderMesh::from_triangles(&[Vec3::NAN], &[[0, 0, 0]]).is_err());

    let meshes = [square(1), soup(vec![Vec3::ONE; 3]), soup(Vec::new())].map(|m| occluder_mesh(&m));
    let mut useless = vec![wall(&meshes[1]), wall(&meshes[2])];
    useless.extend([0.0, 1e-300, 1e37, 1e300, f64::INFINITY, f64::NAN].map(|scale| Occluder {
        world_from_mesh: placed([0.0, 0.0, -5.0], [scale; 3]),
        ..wall(&meshes[0])
    }));
    for boxes in [&[block(DVec3::NEG_Z * 9.0)][..], &[]] {
        let bvh = Bvh::new(boxes).unwrap();
        let mut kept = bvh.cull(&Frustum::new(&camera, SIZE));
        culler.cull_behind(&camera, SIZE, 1.0, &mut kept, &useless).unwrap();
        for &occluder in &useless {
            culler.cull(&camera, SIZE, 1.0, &mut kept, |_| Some(occluder)).unwrap();
        }
        assert_eq!(kept.count(), boxes.len());
    }
}

#[test]
fn the_hierarchy_removes_what_testing_each_box_does_after_edits_too() {
    let boxes: Vec<_> = lattice(20, 12).map(|place| block(place - DVec3::Z * 3.3)).collect();
    let mut bvh = Bvh::new(&boxes[..4000]).unwrap();
    let mut edit = bvh.edit();
    (4000..).zip(&boxes[4000..]).for_each(|(id, bounds)| edit.set(id, bounds).unwrap());
    (0..4000).step_by(7).for_each(|id| _ = edit.remove(id));
    drop(edit);

    let (mesh, mut culler) = (occluder_mesh(&cube()), OcclusionCuller::default());
    let camera = perspective([0.3, 0.2, 0.0], [0.0, 0.0, -9.0]);
    let all = bvh.cull(&Frustum::new(&camera, SIZE));
    let mut kept = all.clone();
    culler.cull_behind(&camera, SIZE, 1.0, &mut kept, &[wall(&mesh)]).unwrap();
    assert!((100..all.count() / 2).contains(&kept.count()));
    assert!(all.iter().all(|id| kept.contains(id) != culler.is_hidden(&boxes[id as usize])));
}

fn instruction_sets() -> Vec<Level> {
    let best = Level::new();
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    let lesser = [best.as_avx2().map(Level::Avx2), best.as_sse4_2().map(Level::Sse4_2)];
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    let lesser = [];
    lesser.into_iter().flatten().chain([Level::baseline(), best]).collect()
}

#[test]
fn instruction_sets_and_thread_counts_agree() {
    // Enough edges, cells and boxes for every stage to use threads.
    let (mesh, camera) = (occluder_mesh(&ball(32, 0.3)), perspective([0.0; 3], [1.0, 2.0, -30.0]));
    let ball_at = |place: DVec3| Occluder {
        world_from_mesh: DAffine3::from_translation(place * 2.1 - DVec3::Z * 10.0),
        ..wall(&mesh)
    };
    let occluders: Vec<_> = lattice(7, 1).map(ball_at).collect();
    let boxes: Vec<_> = lattice(80, 24).map(|place| block(place - DVec3::Z * 90.0)).collect();
    let (bvh, size) = (Bvh::new(&boxes).unwrap(), UVec2::new(1280, 960));
    let all = bvh.cull(&Frustum::new(&camera, size));
    let run = |simd: Level, threads: usize| {
        let options = OcclusionOptions { simd, most_cells: size, ..Default::default() };
        let (mut culler, mut kept) = (OcclusionCuller::new(options), all.clone());
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let counts = pool.install(|| culler.cull_behind(&camera, size, 1.0, &mut kept, &occluders));
        (counts.unwrap(), kept.iter().collect::<Vec<_>>(), culler.distances())
    };
    let expected = run(Level::new(), 1);
    assert!((1000..all.count() * 3 / 4).contains(&expected.1.len()), "{}", expected.1.len());
    for simd in instruction_sets() {
        assert!(run(simd, 3) == expected, "{simd:?}");
    }
}
