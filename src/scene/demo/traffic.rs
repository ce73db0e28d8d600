//! Cars that drive the length of the central streets, a block apart, and start again.

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DVec3};

use super::shapes::random;
use super::{BLOCK, Model, pick};
use crate::Result;
use crate::scene::{Instance, Interpolation, Joint, Rider, SourceScene, Track};

const METRES_A_SECOND: f64 = 11.0;
/// From the middle of a street to the middle of a lane.
const LANE_OFFSET: f64 = 1.7;
/// Streets this many blocks from the middle have traffic.
const BUSY_REACH: i32 = 8;
const SHARE_OF_PLACES_TAKEN: f32 = 0.7;

/// `reach` is the city's, in blocks from the middle.
pub(super) fn add(scene: &mut SourceScene, cars: &[Model], reach: i32) -> Result<()> {
    let (block, busy) = (f64::from(BLOCK), reach.min(BUSY_REACH));
    let half_length = (f64::from(reach) + 0.5) * block;
    let seconds = |metres: f64| metres / METRES_A_SECOND;
    for (heading, street) in
        (0..4).flat_map(|heading| (-busy..busy).map(move |street| (heading, street)))
    {
        let across = (f64::from(street) + 0.5) * block - LANE_OFFSET;
        let base = DAffine3::from_rotation_y(f64::from(heading) * FRAC_PI_2)
            * DAffine3::from_translation(DVec3::X * across);
        for place in -reach..=reach {
            let roll = |nth: i32| random([street * 4 + heading, place, 1000 + nth]);
            if roll(0) > SHARE_OF_PLACES_TAKEN {
                continue;
            }
            // Crossing streams are half a block out of step, so they take turns at each junction.
            let start =
                (f64::from(place) + f64::from(heading % 2) * 0.5 + f64::from(roll(1) - 0.5) * 0.3)
                    * block;
            let start = start.min(half_length);
            let at_end = seconds(half_length - start);
            let translation = Track::new(
                vec![0.0, at_end, at_end, seconds(2.0 * half_length)],
                [start, half_length, -half_length, start].map(|along| [0.0, 0.0, along]).into(),
                Interpolation::Linear,
            )?;
            let joint = Joint { base, translation, ..Joint::default() };
            let (world_from_mesh, joint) = (joint.at(0.0), scene.animation.add_joint(joint)?);
            for &(mesh, material) in pick(cars, roll(2)) {
                let instance = scene.add_instance(Instance { mesh, material, world_from_mesh })?;
                scene.animation.add_rider(Rider {
                    instance,
                    joint,
                    joint_from_mesh: DAffine3::IDENTITY,
                })?;
            }
        }
    }
    Ok(())
}
