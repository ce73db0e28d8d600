//! The BVH, against clipping each box in double precision. No GPU is involved.

use std::collections::BTreeMap;

use cullet::glam::{DVec3, DVec4, UVec2, Vec2};
use cullet::math::{Aabb, Camera, Frustum, Lens, Projection};
use cullet::visibility::Bvh;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const SIZE: UVec2 = UVec2::new(160, 90);

/// Whether anything is left of the box's faces after clipping, or the box holds the whole frustum.
fn touches(camera: &Camera, bounds: Aabb) -> bool {
    let world = Aabb { min: DVec3::splat(-1e3), max: DVec3::splat(1e3) };
    let (clip_from_view, turn) =
        (camera.clip_from_view(SIZE, &world).as_dmat4(), camera.orientation.as_dquat().normalize());
    let corner = |bits: usize| {
        let point = DVec3::from_array(
            [0, 1, 2].map(|axis| [bounds.min, bounds.max][bits >> axis & 1][axis]),
        );
        clip_from_view * (turn.inverse() * (point - camera.eye)).extend(1.0)
    };
    let planes = [
        DVec4::W + DVec4::X,
        DVec4::W - DVec4::X,
        DVec4::W + DVec4::Y,
        DVec4::W - DVec4::Y,
        DVec4::Z,
        DVec4::W - DVec4::Z,
    ];
    let clip = |polygon: Vec<DVec4>, plane: &DVec4| {
        let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
        let kept = edges.flat_map(|(&a, &b)| {
            let (from, to) = (a.dot(*plane), b.dot(*plane));
            [(from >= 0.0).then_some(a), (from * to < 0.0).then(|| a.lerp(b, from / (from - to)))]
        });
        kept.flatten().collect()
    };
    let faces =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let inside = camera.eye + turn * clip_from_view.inverse().project_point3(DVec3::Z * 0.5);
    faces.iter().any(|face| !planes.iter().fold(face.map(corner).to_vec(), clip).is_empty())
        || bounds.contains(&Aabb::around([inside]))
}

#[track_caller]
fn check(bvh: &Bvh, boxes: &BTreeMap<u32, Aabb>, camera: &Camera) {
    const MARGIN: f64 = 0.02;
    let frustum = Frustum::new(camera, SIZE);
    let found = bvh.cull(&frustum);
    for (&id, &Aabb { min, max }) in boxes {
        let margin = if found.contains(id) { MARGIN } else { -MARGIN };
        assert_eq!(
            found.contains(id),
            touches(camera, Aabb { min: min - margin, max: max + margin }),
            "box {id}"
        );
    }
    assert!(
        found.iter().all(|id| boxes.contains_key(&id))
            && found.iter().eq(bvh.sweep(&frustum).iter())
    );
    assert_eq!((bvh.len(), found.count()), (boxes.len(), found.iter().count()));
}

fn vector(range: std::ops::Range<f64>) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(range).prop_map(DVec3::from)
}

fn any_box() -> impl Strategy<Value = Aabb> {
    (vector(-50.0..50.0), vector(-3.0..6.0))
        .prop_map(|(min, size)| Aabb { min, max: min + size.map(f64::exp2) })
}

fn any_camera() -> impl Strategy<Value = Camera> {
    let lens = prop_oneof![
        (0.2..2.6_f32).prop_map(|fov_y_radians| Lens::Perspective { fov_y_radians }),
        (1.0..90.0_f32).prop_map(|height| Lens::Orthographic { height }),
    ];
    (
        vector(-70.0..70.0),
        vector(-20.0..20.0),
        lens,
        0.1..9.0_f32,
        prop::option::of(10.0..90.0_f32),
        -99.0..99.0_f32,
    )
        .prop_map(|(eye, target, lens, near, far, shift)| {
            Camera::look_at(
                eye,
                target,
                Projection { lens, near, far, shift_px: Vec2::new(shift, shift / 3.0) },
            )
        })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn exactly_the_boxes_that_touch_are_found_through_any_edits(
        first in prop_oneof![prop::collection::vec(any_box(), 0..40), prop::collection::vec(any_box(), 200..600)],
        rounds in prop::collection::vec((prop::collection::vec((0..700_u32, prop::option::of(any_box())), 0..200), any_camera()), 1..6),
    ) {
        let (mut bvh, mut boxes) = (Bvh::new(&first).unwrap(), (0..).zip(first).collect::<BTreeMap<_, _>>());
        for (changes, camera) in rounds {
            check(&bvh, &boxes, &camera);
            let mut edit = bvh.edit();
            for (id, bounds) in changes {
                match bounds {
                    Some(bounds) => {
                        edit.set(id, &bounds).unwrap();
                        boxes.insert(id, bounds);
                    }
                    None => assert_eq!(edit.remove(id), boxes.remove(&id).is_some()),
                }
            }
            drop(edit);
            check(&bvh, &boxes, &camera);
        }
    }
}

fn ahead(far: Option<f32>) -> Frustum {
    let projection =
        Projection { far, ..Projection::new(Lens::Perspective { fov_y_radians: 1.0 }, 1.0) };
    Frustum::new(&Camera::look_at(DVec3::ZERO, DVec3::NEG_Z, projection), SIZE)
}

#[test]
fn a_large_box_past_a_corner_is_rejected_though_no_face_excludes_it() {
    let beside = Aabb { min: DVec3::new(11.0, -50.0, -100.0), max: DVec3::new(100.0, 50.0, 50.0) };
    let bvh = Bvh::new(&[beside]).unwrap();
    assert_eq!(
        (bvh.cull(&ahead(Some(10.0))).count(), bvh.cull(&ahead(Some(12.0))).count()),
        (0, 1)
    );
}

#[test]
fn threads_find_what_a_sweep_does() {
    let place = |n: u32| {
        DVec3::new(f64::from(n % 100), f64::from(n / 100 % 60), f64::from(n / 6000)) * 3.0 - 140.0
    };
    let bvh = Bvh::new(
        &(0..600_000).map(place).map(|min| Aabb { min, max: min + 1.0 }).collect::<Vec<_>>(),
    )
    .unwrap();
    let found = bvh.cull(&ahead(None));
    assert!(
        (50_000..200_000).contains(&found.count())
            && found.iter().eq(bvh.sweep(&ahead(None)).iter())
    );
}

#[test]
fn a_box_that_is_not_finite_is_an_error_and_changes_nothing() {
    let (good, bad) = (
        Aabb { min: DVec3::splat(-5.0), max: DVec3::ONE },
        Aabb { min: DVec3::NAN, max: DVec3::ONE },
    );
    assert!(Bvh::new(&[good, bad]).unwrap_err().to_string().contains("box 1"));
    let mut bvh = Bvh::new(&[good, Aabb::EMPTY]).unwrap();
    assert!(bvh.edit().set(0, &bad).is_err() && bvh.edit().set(u32::MAX, &good).is_err());
    assert_eq!(bvh.cull(&ahead(None)).iter().collect::<Vec<_>>(), [0]);
}
