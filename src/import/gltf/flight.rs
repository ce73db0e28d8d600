//! Follows the scene's first camera through the animations of its node and that node's ancestors.

use std::collections::HashMap;

use glam::{DAffine3, DMat3, DQuat, DVec3, DVec4};

use super::Warnings;
use super::accessor::Accessor;
use super::buffers::Buffers;
use super::nodes::{Placed, Pose, local_transform};
use super::schema::{self, item};
use crate::import::{Result, cause, require};
use crate::math::{Camera, Lens, Projection};
use crate::scene::FRAMES_PER_SECOND;

const LONGEST_FLIGHT_SECONDS: f64 = 3600.0;
/// Bounds the work for a long flight under a deep hierarchy.
const MOST_NODE_POSES: usize = 1 << 24;

pub fn read(buffers: &Buffers, placed: &[Placed], warnings: &mut Warnings) -> Result<Vec<Camera>> {
    let document = buffers.document;
    let camera_of = |placed: &Placed| document.nodes[placed.node].camera;
    let Some((holder, camera)) =
        placed.iter().find_map(|placed| Some((placed, camera_of(placed)?)))
    else {
        return Ok(Vec::new());
    };
    let projection = projection(item(&document.cameras, camera, "camera")?)?;
    let ancestry =
        std::iter::successors(Some(holder), |child| child.parent.map(|parent| &placed[parent]));
    let ancestry: Vec<_> = ancestry.map(|placed| placed.node).collect();
    let motions = motions(buffers, &ancestry)?;

    let seconds = motions.values().map(Motion::duration).fold(0.0, f64::max);
    let frames =
        (seconds.min(LONGEST_FLIGHT_SECONDS) * f64::from(FRAMES_PER_SECOND)).round() as usize + 1;
    let frames = frames.min((MOST_NODE_POSES / ancestry.len()).max(1));
    if (frames as f64) < seconds * f64::from(FRAMES_PER_SECOND) {
        warnings.add(format!("the camera's animation is cut off after {frames} frames"));
    }
    let camera_at = |frame: usize| {
        // Keys are single precision. Rounding the same way lands on a key, not just before a cut.
        let time = f64::from((frame as f64 / f64::from(FRAMES_PER_SECOND)) as f32);
        let local = |node: &usize| {
            let animated = motions.get(node).map_or_else(Pose::default, |motion| motion.at(time));
            local_transform(&document.nodes[*node], animated)
        };
        camera_in(
            ancestry.iter().map(local).fold(DAffine3::IDENTITY, |inner, outer| outer * inner),
            projection,
        )
    };
    let flight: Vec<_> = (0..frames).map(camera_at).collect();
    if let Err(error) = flight.iter().try_for_each(Camera::validate) {
        warnings.add(format!("camera {camera} is left out: {error}"));
        return Ok(Vec::new());
    }
    Ok(flight)
}

fn projection(camera: &schema::Camera) -> Result<Projection> {
    let (lens, planes) = match (&camera.perspective, &camera.orthographic) {
        (Some(lens), _) => (Lens::Perspective { fov_y_radians: lens.yfov }, lens),
        (None, Some(lens)) => (Lens::Orthographic { height: 2.0 * lens.ymag.abs() }, lens),
        (None, None) => return Err(cause!("a camera is neither perspective nor orthographic")),
    };
    Ok(Projection { far: planes.zfar, ..Projection::new(lens, planes.znear) })
}

/// A camera ignores its node's scale.
fn camera_in(world_from_node: DAffine3, projection: Projection) -> Camera {
    let back = world_from_node.z_axis.normalize_or(DVec3::Z);
    let right = world_from_node.y_axis.cross(back).normalize_or(back.any_orthonormal_vector());
    let orientation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).as_quat();
    Camera { eye: world_from_node.translation, orientation, projection }
}

/// Exporters often give each object an animation of its own, so all are played together.
/// Where two move the same thing, the first counts.
fn motions(buffers: &Buffers, nodes: &[usize]) -> Result<HashMap<usize, Motion>> {
    let mut motions: HashMap<_, _> = nodes.iter().map(|&node| (node, Motion::default())).collect();
    for animation in &buffers.document.animations {
        for channel in &animation.channels {
            let Some(motion) = channel.target.node.and_then(|node| motions.get_mut(&node)) else {
                continue;
            };
            let curve = item(&animation.samplers, channel.sampler, "animation sampler")?;
            match channel.target.path.as_str() {
                "translation" if motion.translation.is_none() => {
                    motion.translation = Some(Track::read(buffers, curve)?)
                }
                "rotation" if motion.rotation.is_none() => {
                    motion.rotation = Some(Track::read(buffers, curve)?)
                }
                "scale" if motion.scale.is_none() => {
                    motion.scale = Some(Track::read(buffers, curve)?)
                }
                _ => {}
            }
        }
    }
    Ok(motions)
}

#[derive(Default)]
struct Motion {
    translation: Option<Track<3>>,
    rotation: Option<Track<4>>,
    scale: Option<Track<3>>,
}

impl Motion {
    fn duration(&self) -> f64 {
        let times =
            [&self.translation, &self.scale].into_iter().flatten().map(|track| &track.times);
        let times = times.chain(self.rotation.as_ref().map(|track| &track.times));
        times.filter_map(|times| times.last().copied()).fold(0.0, f64::max)
    }

    fn at(&self, time: f64) -> Pose {
        Pose {
            translation: self.translation.as_ref().map(|track| track.at(time)),
            rotation: self.rotation.as_ref().map(|track| track.at(time)),
            scale: self.scale.as_ref().map(|track| track.at(time)),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Interpolation {
    Step,
    Linear,
    /// Each key has three values: the tangent in, the value and the tangent out.
    Cubic,
}

/// A track of four components is a rotation.
struct Track<const N: usize> {
    times: Vec<f64>,
    values: Vec<[f64; N]>,
    interpolation: Interpolation,
}

impl<const N: usize> Track<N> {
    fn read(buffers: &Buffers, curve: &schema::Curve) -> Result<Self> {
        let (interpolation, values_a_key) = match curve.interpolation.as_deref().unwrap_or("LINEAR")
        {
            "STEP" => (Interpolation::Step, 1),
            "LINEAR" => (Interpolation::Linear, 1),
            "CUBICSPLINE" => (Interpolation::Cubic, 3),
            other => return Err(cause!("there is no interpolation {other:?}")),
        };
        let times: Vec<_> =
            Accessor::<1>::new(buffers, curve.input)?.iter().map(|[time]| time).collect();
        let values: Vec<_> = Accessor::<N>::new(buffers, curve.output)?.iter().collect();
        require!(
            !times.is_empty() && times.is_sorted() && values.len() == times.len() * values_a_key,
            "an animation's times (accessor {}) are out of order or do not match its values",
            curve.input
        );
        Ok(Self { times, values, interpolation })
    }

    fn at(&self, time: f64) -> [f64; N] {
        let passed = self.times.partition_point(|&key| key <= time);
        let (from, to) = (passed.saturating_sub(1), passed.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (time - self.times[from]) / span } else { 0.0 };
        let blend = |terms: &[(usize, f64)]| {
            std::array::from_fn(|axis| {
                terms.iter().map(|&(value, weight)| self.values[value][axis] * weight).sum()
            })
        };
        match self.interpolation {
            Interpolation::Step => self.values[from],
            Interpolation::Linear if N == 4 => {
                let [from, to] = [from, to].map(|key| {
                    DQuat::from_vec4(DVec4::from_slice(&self.values[key]).normalize_or(DVec4::W))
                });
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
