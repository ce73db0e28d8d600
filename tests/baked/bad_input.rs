//! Damaged and forged files give errors that say why.

use std::assert_matches;
use std::ops::Range;
use std::sync::LazyLock;

use cullet::baked::{Baked, Cause, MAGIC, VERSION, is_baked};
use cullet::glam::Vec3;
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};

use crate::sample::{self, assert_identical};

const HEADER_BYTES: usize = 24;
static GOOD: LazyLock<Vec<u8>> = LazyLock::new(|| sample::baked().to_bytes().unwrap());

/// `PROPTEST_CASES` asks for a longer run.
pub fn seeded(cases: u32) -> Config {
    let cases = std::env::var("PROPTEST_CASES").map_or(cases, |cases| cases.parse().unwrap());
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Puts the length and the checksum right.
fn repaired(mut bytes: Vec<u8>) -> Vec<u8> {
    let length = bytes.len() as u64;
    bytes[16..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
    let checksum = crc32fast::hash(&bytes[16..]);
    bytes[12..16].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// Where the block whose length is at `start` has its contents.
fn block_at(start: usize) -> Range<usize> {
    let length = u64::from_le_bytes(*GOOD[start..].first_chunk().unwrap());
    start + 8..start + 8 + length as usize
}

fn sections() -> impl Iterator<Item = Range<usize>> {
    let after = |end: usize| (end < GOOD.len()).then(|| block_at(end + 4));
    std::iter::successors(after(HEADER_BYTES), move |section| after(section.end))
}

fn section(tag: &str) -> Range<usize> {
    sections().find(|section| GOOD[section.start - 12..].starts_with(tag.as_bytes())).unwrap()
}

#[track_caller]
fn assert_refused(at: usize, forged: &[u8], expected: &str) {
    let mut bytes = GOOD.clone();
    bytes[at..at + forged.len()].copy_from_slice(forged);
    let message = Baked::from_bytes(&repaired(bytes)).map(|_| ()).unwrap_err().to_string();
    assert!(message.contains(expected), "{message}");
}

#[test]
fn the_first_bytes_tell_the_kind_of_file() {
    assert!(is_baked(&GOOD) && is_baked(&MAGIC) && !is_baked(&MAGIC[..7]));
    for other in [&b""[..], b"glTF\x02\0\0\0", b"solid cube"] {
        assert!(!is_baked(other));
        assert_matches!(Baked::from_bytes(other), Err(Cause::NotBaked));
    }
}

#[test]
fn a_newer_version_is_told_apart_whatever_follows() {
    let newer = Baked::from_bytes(&[&MAGIC[..], &(VERSION + 1).to_le_bytes()].concat());
    assert_matches!(newer, Err(Cause::Newer { version }) if version == VERSION + 1);
}

#[test]
fn every_truncation_and_changed_byte_is_noticed() {
    for at in 1..GOOD.len() {
        assert_matches!(Baked::from_bytes(&GOOD[..at]), Err(Cause::Truncated { .. }), "{at}");
        let mut changed = GOOD.clone();
        changed[at] ^= 1;
        let cause = Baked::from_bytes(&changed).map(|_| ()).unwrap_err();
        assert!(at < HEADER_BYTES || matches!(cause, Cause::Checksum), "{cause} at {at}");
    }
}

#[test]
fn sections_may_be_unknown_but_not_missing_or_doubled() {
    let longer = repaired([&GOOD[..], b"NEXT", &3_u64.to_le_bytes(), b"new"].concat());
    assert!(Baked::from_bytes(&longer).unwrap().to_bytes().unwrap() == *GOOD);
    assert_refused(section("LGHT").start - 12, b"NEXT", "no lighting section");
    assert_refused(section("LGHT").start - 12, b"SRCE", "two SRCE sections");
}

#[test]
fn absurd_counts_and_expansions_are_refused() {
    for tag in ["FLGT", "TEXS", "MATS", "MESH", "ANIM"] {
        assert_refused(section(tag).start, &u32::MAX.to_le_bytes(), "cannot hold a count");
        assert_refused(section(tag).start - 8, &u64::MAX.to_le_bytes(), "bytes are called for");
    }
    let (texture, huge) = (section("TEXS").start + 4, (1_u64 << 30).to_le_bytes());
    for length in [section("INST").start, section("PVS ").start, texture + 14] {
        assert_refused(length, &huge, "would expand");
    }
    assert_refused(texture, &16_384_u32.to_le_bytes(), "does not match");
}

#[test]
fn forged_fields_are_refused_by_name() {
    assert_refused(section("LGHT").start, &f32::NAN.to_le_bytes(), "lighting: a number is NaN");
    assert_refused(section("FLGT").start + 45, &4.0_f32.to_le_bytes(), "field of view");
    assert_refused(section("TEXS").start + 13, &[3], "textures: item 0: 3 is no Wrap");
    assert_refused(section("MATS").start + 182, &[5], "names texture 5");
    assert_refused(section("ANIM").end - 104, &[5], "names instance 5");
    assert_refused(section("ANIM").end - 100, &[2], "no joint 2");
}

#[test]
fn a_forged_hierarchy_is_refused() {
    let finest = block_at(block_at(section("MESH").start + 4).start + 24);
    let (radius, error, cluster) = (finest.start + 12, finest.start + 16, finest.start + 24);
    assert_refused(radius, &(-1.0_f32).to_le_bytes(), "group 0: its sphere");
    assert_refused(radius, &1000.0_f32.to_le_bytes(), "does not outgrow group 0");
    assert_refused(error, &1000.0_f32.to_le_bytes(), "does not outgrow group 0");
    assert_refused(error, &0.0_f32.to_le_bytes(), "its error is 0");
    assert_refused(cluster - 4, &[0], "0 clusters");
    assert_refused(cluster + 4, &[0; 4], "group 0 is not of a finer level");
    assert_refused(cluster + 9, &[129], "129 triangles");
}

#[test]
fn what_could_not_be_loaded_is_not_written() {
    let mut baked = sample::baked();
    baked.scene.lighting.sun = Vec3::INFINITY;
    assert_eq!(baked.to_bytes().unwrap_err().to_string(), "lighting: a number is inf");

    let mut stranger = Baked::build(Default::default(), &|_| ());
    stranger.scene.animation = baked.scene.animation;
    assert!(stranger.to_bytes().unwrap_err().to_string().contains("another scene"));
}

fn forgery() -> impl Strategy<Value = Vec<u8>> {
    let telling = [0, 1, 128, 1 << 31, u32::MAX, f32::MAX.to_bits(), f32::NAN.to_bits()];
    prop_oneof![
        prop::collection::vec(any::<u8>(), 1..4),
        prop::sample::select(telling.to_vec()).prop_map(|word| word.to_le_bytes().to_vec()),
    ]
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_forged_file_is_refused_or_sound(
        edits in prop::collection::vec((any::<Option<Index>>(), any::<Index>(), forgery()), 1..3),
    ) {
        let (mut bytes, sections) = (GOOD.clone(), sections().collect::<Vec<_>>());
        for (which, place, forged) in edits {
            let section = which.map_or_else(|| section("MESH"), |which| which.get(&sections).clone());
            let at = section.start - 12 + place.index(section.len() + 12);
            bytes[at..].iter_mut().zip(forged).for_each(|(byte, forged)| *byte = forged);
        }
        let Ok(baked) = Baked::from_bytes(&repaired(bytes)) else { return Ok(()) };
        for mesh in baked.scene.meshes() {
            for surface in [0.0, 0.01, f32::MAX].map(|error| mesh.surface(error)) {
                let corners = surface.triangles.as_flattened().iter();
                let corners = corners.map(|&index| surface.positions[index as usize].as_dvec3());
                prop_assert!(mesh.bounds().contains(&cullet::math::Aabb::around(corners)));
                prop_assert!(surface.positions.iter().all(|position| position.is_finite()));
                prop_assert!(surface.triangles.len() <= mesh.triangle_count() as usize);
            }
        }
        let again = Baked::from_bytes(&baked.to_bytes()?)?;
        assert_identical(&again.scene.instances(), &baked.scene.instances());
    }
}
