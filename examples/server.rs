//! A game server that sends each player only the opponents that it might see, so that a wall hack
//! has nothing to show. It needs no GPU.
//!
//! `cargo run --release --example server`

use cullet::glam::DVec3;
use cullet::math::Aabb;
use cullet::scene::demo;
use cullet::visibility::{Player, Pvs, PvsOptions};

const PLAYERS: u32 = 64;
const TICKS_PER_SECOND: u32 = 30;
const LATENCY_SECONDS: f64 = 0.15;
const RUNNING_SPEED: f64 = 7.0;
const JUMPING_SPEED: f64 = 3.0;
/// The demo city has a street every 64 m; the arena is six blocks across.
const BLOCK: f64 = 64.0;
const HALF_ARENA: f64 = 3.0 * BLOCK;

/// Each player runs along a street of its own, and starts again at the arena's edge.
fn eye_of(player: u32, seconds: f64) -> DVec3 {
    let street = (f64::from(player / 2 % 6) + 0.5) * BLOCK - HALF_ARENA;
    let along = (f64::from(player) * 53.0 + seconds * RUNNING_SPEED) % (2.0 * HALF_ARENA);
    if player.is_multiple_of(2) {
        DVec3::new(street, 1.7, along - HALF_ARENA)
    } else {
        DVec3::new(along - HALF_ARENA, 1.7, street)
    }
}

/// Done once, when the level is built. The server needs these bytes, and not the scene.
fn bake_level() -> cullet::Result<Vec<u8>> {
    let city = demo::city(demo::Scale::Small)?.build(&|_| ());
    let corner = DVec3::new(HALF_ARENA, 0.0, HALF_ARENA);
    let options = PvsOptions {
        region: Some(Aabb { min: DVec3::Y - corner, max: DVec3::Y * 3.0 + corner }),
        cell_size: Some(12.0),
        player: Player {
            travel: RUNNING_SPEED * LATENCY_SECONDS,
            climb: JUMPING_SPEED * LATENCY_SECONDS,
            ..Player::default()
        },
        ..PvsOptions::default()
    };
    Ok(Pvs::bake(&city, &options, &|_| ())?.to_bytes())
}

fn main() -> cullet::Result<()> {
    let bytes = bake_level()?;
    let pvs = Pvs::from_bytes(&bytes)?;
    println!("{} cells in {} bytes", pvs.cell_count(), bytes.len());

    let (mut sent, mut withheld) = (0, 0);
    for tick in 0..60 * TICKS_PER_SECOND {
        let seconds = f64::from(tick) / f64::from(TICKS_PER_SECOND);
        let eyes: Vec<_> = (0..PLAYERS).map(|player| eye_of(player, seconds)).collect();
        for (nth, &eye) in eyes.iter().enumerate() {
            // The answer is the same both ways, so each pair is asked about once.
            for &opponent in &eyes[..nth] {
                if pvs.might_see(eye, opponent) {
                    sent += 2;
                } else {
                    withheld += 2;
                }
            }
        }
    }
    println!(
        "in a minute, {PLAYERS} players were sent {sent} positions, and {withheld} were withheld"
    );
    Ok(())
}
