//! The question of whether two players might see each other.

use cullet::glam::DVec3;
use cullet::visibility::{Player, Pvs, PvsOptions};

use crate::accuracy::{measure_pairs, standing};
use crate::rig::{bake, filling};
use crate::scenes::town;
use crate::shapes::World;
use crate::truth::Truth;

/// A row of cells along Z, and a wall across it that reaches to `edge` on X and to `top`.
fn behind_a_wall(edge: f64, top: f64, player: Player) -> Pvs {
    let mut world = World::new();
    world.block([-99.0, -9.0, -99.0], [99.0, 0.0, 99.0]);
    world.block([-99.0, 0.0, -0.1], [edge, top, 0.1]);
    bake(&world, &PvsOptions { player, ..filling([-1.0, 1.5, -9.0], [1.0, 2.0, 9.0], 2.0) })
}

#[test]
fn size_and_movement_widen_the_answer() {
    let (north, south) = (DVec3::new(0.0, 1.7, -8.0), DVec3::new(0.0, 1.7, 8.0));
    let still = Player { travel: 0.0, climb: 0.0, ..Player::default() };
    for (edge, top, player, might) in [
        (5.0, 99.0, still, false),
        (5.0, 99.0, Player { travel: 4.0, ..still }, true),
        (5.0, 99.0, Player { radius: 4.5, ..still }, true),
        (99.0, 6.0, still, false),
        (99.0, 2.0, still, true),
    ] {
        let pvs = behind_a_wall(edge, top, player);
        assert_eq!([pvs.might_see(north, south), pvs.might_see(south, north)], [might; 2]);
        assert!(pvs.might_see(north, north + DVec3::Z * 6.0));
    }
}

#[test]
fn a_player_outside_the_cells_might_be_seen() {
    let pvs = behind_a_wall(99.0, 99.0, Player::default());
    let (north, south) = (DVec3::new(0.0, 1.7, -8.0), DVec3::new(0.0, 1.7, 8.0));
    assert!(!pvs.might_see(north, south));
    // The last could jump out of its cell before the next answer.
    for offset in [DVec3::X * 5.0, DVec3::NAN, DVec3::INFINITY, DVec3::Y * 0.5] {
        assert!(pvs.might_see(north, south + offset));
    }
}

#[test]
fn no_pair_in_sight_is_denied_in_a_town() {
    let world = town(4);
    let options =
        PvsOptions { quality: 0.25, ..filling([0.0, 1.0, 0.0], [180.0, 2.5, 72.0], 12.0) };
    let (pvs, truth) = (bake(&world, &options), Truth::new(&world.source));
    let pairs = measure_pairs(&pvs, &truth, &standing(&pvs, &truth, 2000), 10);
    assert!(pairs.in_sight > 1000 && pairs.wrongly_denied == 0, "{pairs:?}");
    assert!(pairs.denied > pairs.hidden / 10, "{pairs:?}");
}
