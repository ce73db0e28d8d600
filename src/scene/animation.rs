//! Rigid motion of instances through a hierarchy of keyframed nodes, as in glTF.

use glam::{DAffine3, DQuat, DVec4};
use rayon::prelude::*;

use super::InstanceId;
use crate::error::{Result, ensure};

/// How a [`Track`] gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// It jumps.
    Step,
    /// At an even pace; a rotation takes the shorter arc.
    Linear,
    /// Along a Hermite spline. Each key has three values: the tangent in, the value and the tangent out.
    Cubic,
}

/// A value over time. A track of four components is a rotation.
#[derive(Clone, Debug, PartialEq)]
pub struct Track<const N: usize> {
    times: Vec<f64>,
    values: Vec<[f64; N]>,
    interpolation: Interpolation,
}

impl<const N: usize> Track<N> {
    /// Takes the keys' times in seconds, and their values. Two keys at one time make a jump.
    ///
    /// # Errors
    /// There is no key, a number is not finite, or the times are out of order or do not match the values.
    pub fn new(
        times: Vec<f64>,
        values: Vec<[f64; N]>,
        interpolation: Interpolation,
    ) -> Result<Self> {
        let values_a_key = if interpolation == Interpolation::Cubic { 3 } else { 1 };
        ensure!(
            !times.is_empty() && times.is_sorted() && values.len() == times.len() * values_a_key,
            "an animation's times are out of order or do not match its values"
        );
        ensure!(
            times.iter().chain(values.as_flattened()).all(|number| number.is_finite()),
            "an animation's key is not finite"
        );
        Ok(Self { times, values, interpolation })
    }

    /// A track that never changes.
    pub fn constant(value: [f64; N]) -> Self {
        Self { times: vec![0.0], values: vec![value], interpolation: Interpolation::Step }
    }

    /// What [`Self::new`] was given.
    pub fn keys(&self) -> (&[f64], &[[f64; N]], Interpolation) {
        (&self.times, &self.values, self.interpolation)
    }

    fn end(&self) -> f64 {
        self.times[self.times.len() - 1]
    }

    /// Outside its keys, a track holds the nearest one.
    pub fn at(&self, seconds: f64) -> [f64; N] {
        let passed = self.times.partition_point(|&key| key <= seconds);
        let (from, to) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (seconds - self.times[from]) / span } else { 0.0 };
        let blend = |terms: &[(usize, f64)]| {
            std::array::from_fn(|axis| {
                terms.iter().map(|&(value, weight)| self.values[value][axis] * weight).sum()
            })
        };
        match self.interpolation {
            Interpolation::Step => self.values[from],
            Interpolation::Linear if N == 4 => {
                let [from, to] = [from, to].map(|key| rotation(&self.values[key]));
                let between = from.slerp(to, t).to_array();
                std::array::from_fn(|axis| between[axis])
            }
            Interpolation::Linear => blend(&[(from, 1.0 - t), (to, t)]),
            Interpolation::Cubic => {
                let (s, arrived) = (1.0 - t, t * t * (3.0 - 2.0 * t));
                let (leaving, arriving) = (span * t * s * s, -span * t * t * s);
                blend(&[
                    (3 * from + 1, 1.0 - arrived),
                    (3 * from + 2, leaving),
                    (3 * to, arriving),
                    (3 * to + 1, arrived),
                ])
            }
        }
    }
}

fn rotation(components: &[f64]) -> DQuat {
    DQuat::from_vec4(DVec4::from_slice(components).normalize_or(DVec4::W))
}

/// A frame of reference that may move: `parent`, then `base`, then its three tracks.
#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    /// An earlier joint of the same [`Animation`], or the world.
    pub parent: Option<u32>,
    /// The part of its transform that never changes.
    pub base: DAffine3,
    /// Its position.
    pub translation: Track<3>,
    /// Its rotation, as a quaternion's X, Y, Z and W.
    pub rotation: Track<4>,
    /// Its scale.
    pub scale: Track<3>,
}

impl Default for Joint {
    /// At rest at the world's origin.
    fn default() -> Self {
        Self {
            parent: None,
            base: DAffine3::IDENTITY,
            translation: Track::constant([0.0; 3]),
            rotation: Track::constant(DQuat::IDENTITY.to_array()),
            scale: Track::constant([1.0; 3]),
        }
    }
}

impl Joint {
    /// Its transform within its parent.
    pub fn at(&self, seconds: f64) -> DAffine3 {
        self.base
            * DAffine3::from_scale_rotation_translation(
                self.scale.at(seconds).into(),
                rotation(&self.rotation.at(seconds)),
                self.translation.at(seconds).into(),
            )
    }

    /// The time of its last key.
    pub fn end(&self) -> f64 {
        self.translation.end().max(self.rotation.end()).max(self.scale.end())
    }
}

/// An instance that a joint carries.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rider {
    /// Which.
    pub instance: InstanceId,
    /// The joint's number.
    pub joint: u32,
    /// Where it sits on the joint.
    pub joint_from_mesh: DAffine3,
}

/// The motion of a scene's instances.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Animation {
    joints: Vec<Joint>,
    riders: Vec<Rider>,
}

impl Animation {
    /// Returns the joint's number.
    ///
    /// # Errors
    /// Its parent has not been added.
    pub fn add_joint(&mut self, joint: Joint) -> Result<u32> {
        ensure!(
            joint.parent.is_none_or(|parent| (parent as usize) < self.joints.len()),
            "a joint must come after its parent"
        );
        Ok(super::push(&mut self.joints, joint))
    }

    /// Makes an instance follow a joint.
    ///
    /// # Errors
    /// The joint has not been added.
    pub fn add_rider(&mut self, rider: Rider) -> Result<()> {
        ensure!((rider.joint as usize) < self.joints.len(), "there is no joint {}", rider.joint);
        self.riders.push(rider);
        Ok(())
    }

    /// The joints, each after its parent.
    pub fn joints(&self) -> &[Joint] {
        &self.joints
    }

    /// The instances that move.
    pub fn riders(&self) -> &[Rider] {
        &self.riders
    }

    /// The time of the last key, in seconds.
    pub fn duration(&self) -> f64 {
        self.joints.iter().map(Joint::end).fold(0.0, f64::max)
    }

    /// Where each joint is in the world.
    pub fn joints_at(&self, seconds: f64) -> Vec<DAffine3> {
        const LEAST_A_TASK: usize = 1 << 10;
        let local = self.joints.par_iter().with_min_len(LEAST_A_TASK);
        let mut placed: Vec<_> = local.map(|joint| joint.at(seconds)).collect();
        for (index, joint) in self.joints.iter().enumerate() {
            if let Some(parent) = joint.parent {
                placed[index] = placed[parent as usize] * placed[index];
            }
        }
        placed
    }

    /// Where each rider is in the world.
    pub fn poses(&self, seconds: f64) -> Vec<(InstanceId, DAffine3)> {
        let joints = self.joints_at(seconds);
        let pose =
            |rider: &Rider| (rider.instance, joints[rider.joint as usize] * rider.joint_from_mesh);
        self.riders.iter().map(pose).collect()
    }
}
