//! Loading gives back every bit that was saved.

use cullet::baked::Baked;
use cullet::glam::{DAffine3, UVec2, Vec2, Vec3, Vec4};
use cullet::mesh::SourceMesh;
use cullet::scene::{ColorSpace, Instance, Material, SourceScene, Texture};
use proptest::prelude::*;

use crate::bad_input::seeded;
use crate::sample::{self, assert_identical, each_vertex, sheet};

/// Returns the size of the file.
#[track_caller]
fn check(baked: &Baked) -> usize {
    let bytes = baked.to_bytes().unwrap();
    assert_identical(&Baked::from_bytes(&bytes).unwrap(), baked);
    bytes.len()
}

fn alone(mesh: SourceMesh) -> Baked {
    let mut scene = SourceScene::default();
    let (mesh, material) = (scene.add_mesh(mesh), scene.add_material(Material::default()).unwrap());
    scene.add_instance(Instance { mesh, material, world_from_mesh: DAffine3::IDENTITY }).unwrap();
    Baked::build(scene, &|_| ())
}

#[test]
fn every_section_and_attribute_comes_back() {
    let (baked, source) = (sample::baked(), sample::source());
    check(&baked);
    assert_eq!(baked.source.triangle_count, source.triangle_count());
    assert_eq!(baked.source.mesh_triangle_count, 14 * 14 * 2 + 2);
    assert_eq!(baked.source.bounds, source.bounds());
}

#[test]
fn an_empty_scene_comes_back() {
    check(&Baked::build(SourceScene::default(), &|_| ()));
}

#[test]
fn a_scan_takes_under_12_bytes_a_triangle_and_bakes_alike_on_any_number_of_cores() {
    let noise = |at: Vec2| {
        ((Vec3::new(1.0, 1.3, 1.7) * at.dot([127.1, 311.7].into())).map(f32::sin) * 4375.0).fract()
    };
    let mesh = sheet(230, |at| {
        at.extend(0.1 * (at.x * 9.0).sin() * (at.y * 7.0).cos()) + noise(at) * 0.001
    });
    let normals = each_vertex(&mesh, |p| Vec3::Z + p * 0.5 + noise(p.truncate()) * 0.05);
    let mesh = mesh.with_normals(normals).unwrap();
    let baked = alone(mesh.clone());
    let size = check(&baked);
    assert!(size <= 12 * mesh.triangles().len(), "{size} bytes");

    let pool = rayon::ThreadPoolBuilder::new().num_threads(5).build().unwrap();
    assert!(pool.install(|| alone(mesh).to_bytes().unwrap()) == baked.to_bytes().unwrap());
}

#[test]
fn what_compresses_to_almost_nothing_comes_back() {
    let mut baked = alone(sheet(64, |at| at.extend(0.0)));
    let blank = Texture::new(UVec2::new(600, 500), vec![0; 1_200_000], ColorSpace::Linear);
    baked.scene.add_texture(blank.unwrap());
    assert!(check(&baked) < 150_000);
}

#[test]
fn triangles_that_all_share_an_edge_come_back() {
    let tips = (0..5000).map(|nth| Vec2::from_angle(nth as f32).extend(0.5));
    let positions = [Vec3::ZERO, Vec3::Z].into_iter().chain(tips).collect();
    let baked =
        alone(SourceMesh::new(positions, (2..5002).map(|tip| [0, 1, tip]).collect()).unwrap());
    assert_eq!(baked.scene.meshes()[0].triangle_count(), 5000);
    check(&baked);
}

/// Of every size that a source allows, and often equal to another.
fn number(largest: f32) -> impl Strategy<Value = f32> {
    prop_oneof![
        (-3..4).prop_map(|whole| whole as f32),
        -1.0_f32..1.0,
        any::<f32>().prop_map(move |any| any.clamp(-largest, largest)),
    ]
}

proptest! {
    // Enough to meet a mesh on which the simplifier gives NaN.
    #![proptest_config(seeded(800))]

    #[test]
    fn any_mesh_comes_back(
        positions in prop::collection::vec(prop::array::uniform3(number(SourceMesh::MAX_COORDINATE)), 150),
        attributes in prop::collection::vec(prop::array::uniform4(number(f32::MAX)), 150),
        triangles in prop::collection::vec(prop::array::uniform3(0..150_u32), 0..400),
    ) {
        let each = |pick: fn(Vec4) -> Vec4| attributes.iter().map(move |&four| pick(four.into()));
        let uvs = |pick| each(pick).map(|four| four.truncate().truncate()).collect();
        let mesh = SourceMesh::new(positions.into_iter().map(Vec3::from).collect(), triangles)?
            .with_normals(each(|four| four).map(Vec4::truncate).collect())?
            .with_uvs(uvs(|four| four))?
            .with_second_uvs(uvs(|four| -four))?
            .with_colors(each(Vec4::abs).collect())?;
        check(&alone(mesh));
    }
}
