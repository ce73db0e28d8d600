//! The stored form.

use cullet::glam::DVec3;
use cullet::visibility::Pvs;
use fastrand::Rng;

use crate::rig::{add_box, bake, cell_at, filling};
use crate::shapes::World;

fn sample() -> Pvs {
    let mut world = World::new();
    world.block([-30.0, -30.0, 5.0], [30.0, 30.0, 5.2]);
    for nth in 0..150 {
        add_box(&mut world, [f64::from(nth % 5), 3.0, f64::from(nth / 5) - 15.0], 0.1);
    }
    bake(&world, &filling([0.0, 0.0, 0.0], [4.0, 8.0, 12.0], 4.0))
}

fn with_checksum(mut content: Vec<u8>) -> Vec<u8> {
    content.extend(crc32fast::hash(&content).to_le_bytes());
    content
}

#[test]
fn bytes_round_trip_and_any_damage_is_an_error() {
    let pvs = sample();
    let bytes = pvs.to_bytes();
    assert_eq!(Pvs::from_bytes(&bytes).unwrap(), pvs);
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 1 << (at % 8);
        assert!(Pvs::from_bytes(&flipped).is_err() && Pvs::from_bytes(&bytes[..at]).is_err());
        let is_whole = at == bytes.len() - size_of::<u32>();
        assert_eq!(Pvs::from_bytes(&with_checksum(bytes[..at].to_vec())).is_ok(), is_whole);
    }
}

#[test]
fn forged_bytes_are_refused_or_safe_to_ask() {
    let (mut content, mut random, mut accepted) = (sample().to_bytes(), Rng::with_seed(1), 0);
    content.truncate(content.len() - size_of::<u32>());
    const ROUNDS: u32 = 10_000;
    for _ in 0..ROUNDS {
        let mut forged = content.clone();
        for _ in 0..random.u8(1..4) {
            let (at, any) = (random.usize(..forged.len() - 4), random.u8(..));
            forged[at..at + random.usize(1..=4)].fill([0, 0x7f, 0xff, any][random.usize(..4)]);
        }
        let Ok(pvs) = Pvs::from_bytes(&with_checksum(forged)) else { continue };
        accepted += 1;
        for (cell, bounds) in pvs.cells() {
            let tested = (0..pvs.instance_count()).filter(|&index| pvs.contains(cell, index));
            assert_eq!(pvs.visible(cell).count(), tested.count());
            assert_eq!(
                pvs.might_see(bounds.center(), DVec3::ONE),
                pvs.might_see(DVec3::ONE, bounds.center())
            );
        }
    }
    assert!((100..ROUNDS - 100).contains(&accepted), "{accepted}");
}

/// Written from the manual's table, and never to change: files of this version are in use.
#[test]
fn version_1_is_read() {
    let parts: [&[u8]; 13] = [
        &1_u32.to_le_bytes(),
        &[10.0, 20.0, 30.0, 4.0, 0.25, 0.5].map(f64::to_le_bytes).concat(),
        &[2, 1].map(u32::to_le_bytes).concat(),
        &[1, 1],
        &[0.0, 3.0, 1.0, 5.0].map(f32::to_le_bytes).concat(),
        // Four instances in two groups, and one of them moving.
        &4_u32.to_le_bytes(),
        &[2, 1, 0xffff, 0, 1].map(u16::to_le_bytes).concat(),
        &[1, 0, 0b01].map(u64::to_le_bytes).concat(),
        &[0, 1].map(u64::to_le_bytes).concat(),
        // Two cells, each of which sees only itself.
        &2_u32.to_le_bytes(),
        &[2, 0, 1].map(u16::to_le_bytes).concat(),
        &[1, 0, 0b01].map(u64::to_le_bytes).concat(),
        &[1, 0, 0b10].map(u64::to_le_bytes).concat(),
    ];
    let pvs = Pvs::from_bytes(&with_checksum(parts.concat())).unwrap();
    let eyes = [[11.0, 21.0, 31.0], [15.0, 24.0, 31.0]];
    let kept =
        eyes.map(|eye| [0, 1, 2, 3].map(|index| pvs.contains(cell_at(&pvs, eye).unwrap(), index)));
    assert_eq!(kept, [[false, true, true, false], [true; 4]]);
    let [west, east] = eyes.map(DVec3::from);
    assert!(pvs.might_see(west, west) && !pvs.might_see(west, east));

    let mut later = parts.concat();
    later[0] = 2;
    assert!(Pvs::from_bytes(&with_checksum(later)).unwrap_err().to_string().contains("version 2"));
}
