//! Damages files at random: each must be refused, or give a scene that builds.

use cullet::import::Imported;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::Value;

use crate::fixture::*;

fn numbers(value: &mut Value) -> Vec<&mut Value> {
    match value {
        Value::Array(items) => items.iter_mut().flat_map(numbers).collect(),
        Value::Object(entries) => entries.values_mut().flat_map(numbers).collect(),
        number => Vec::from_iter(number.is_number().then_some(number)),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_file_is_refused_or_builds(
        edits in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0..14_u64, 5120..5127_u64, Just(1 << 32), Just(u64::MAX)]), 0..3),
        flips in prop::collection::vec((any::<prop::sample::Index>(), any::<u8>()), 0..4),
    ) {
        let mut gltf = elaborate();
        for (place, number) in edits {
            **place.get_mut(&mut numbers(&mut gltf.json)) = number.into();
        }
        for (place, byte) in flips {
            *place.get_mut(&mut gltf.bytes) = byte;
        }
        match read("model.gltf", gltf.binary()) {
            Ok(Imported { scene, .. }) => {
                let instances = scene.instances().len();
                prop_assert!(scene.flight.iter().all(|camera| camera.validate().is_ok()));
                prop_assert_eq!(scene.build(&|_| ()).instances().len(), instances);
            }
            Err(error) => prop_assert!(error.to_string().contains("model.gltf")),
        }
    }
}
