//! Turns the animations of nodes into joints.

use std::collections::HashMap;

use glam::DAffine3;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::nodes::{Placed, Pose, local_transform};
use super::schema::{Curve, Document, item};
use crate::Error;
use crate::import::{Result, cause};
use crate::scene::{Animation, Interpolation, Joint, Track};

/// Any number of nodes may share one long curve, so no file size bounds their tracks.
const MOST_VALUES: u64 = 1 << 25;
/// Keys are single precision, and a node's own pose may be printed more coarsely still.
const SAME_WITHIN: f64 = 1e-6;

/// Where a node sits on the nearest joint above it, or in the world if there is none.
#[derive(Clone, Copy, Default)]
pub struct Mount {
    pub joint: Option<u32>,
    pub joint_from_node: DAffine3,
}

/// The joints that carry some chosen nodes: one for each node that really moves.
#[derive(Default)]
pub struct Rig {
    pub animation: Animation,
    /// For each placed node; only those of the chosen nodes mean anything.
    pub mounts: Vec<Mount>,
    /// The time of the last key, of the curves that change nothing too.
    pub seconds: f64,
}

impl Rig {
    /// `chosen` are positions in `placed`.
    pub fn new(
        buffers: &Buffers,
        placed: &[Placed],
        chosen: impl IntoIterator<Item = usize>,
    ) -> Result<Self> {
        let document = buffers.document;
        let mut carries = vec![false; document.nodes.len()];
        for chosen in chosen {
            let mut ancestry = std::iter::successors(Some(chosen), |&child| placed[child].parent);
            ancestry.any(|index| std::mem::replace(&mut carries[placed[index].node], true));
        }
        let curves = curves(document, &carries)?;

        let mut rig = Self::default();
        for &Placed { node, parent, .. } in placed {
            let above = parent.map_or_default(|parent| rig.mounts[parent]);
            let joint = curves.get(&node).map(|curves| rig.joint(buffers, node, curves, above));
            let joint = joint.transpose().map_err(|cause| cause!("node {node}: {cause}"))?;
            rig.mounts.push(match joint.flatten() {
                Some(joint) => Mount { joint: Some(joint), ..Mount::default() },
                None => {
                    let local = local_transform(&document.nodes[node]);
                    Mount { joint_from_node: above.joint_from_node * local, ..above }
                }
            });
        }
        Ok(rig)
    }

    /// Adds a joint for the node, unless its curves leave it where it is.
    fn joint(
        &mut self,
        buffers: &Buffers,
        node: usize,
        &[translation, rotation, scale]: &Curves,
        above: Mount,
    ) -> Result<Option<u32>> {
        let rest = Pose::of(&buffers.document.nodes[node]);
        let joint = Joint {
            parent: above.joint,
            base: above.joint_from_node,
            translation: track(buffers, translation, rest.translation)?,
            rotation: track(buffers, rotation, rest.rotation)?,
            scale: track(buffers, scale, rest.scale)?,
        };
        self.seconds = self.seconds.max(joint.end());
        let is_still = stays_at(&joint.translation, rest.translation)
            && stays_at(&joint.scale, rest.scale)
            && [rest.rotation, rest.rotation.map(|part| -part)]
                .into_iter()
                .any(|rest| stays_at(&joint.rotation, rest));
        Ok((!is_still).then(|| self.animation.add_joint(joint)).transpose()?)
    }
}

/// A node's translation, rotation and scale.
type Curves<'a> = [Option<&'a Curve>; 3];

/// Exporters often give each object an animation of its own, so all are played together.
/// Where two move the same thing, the first counts.
fn curves<'a>(document: &'a Document, wanted: &[bool]) -> Result<HashMap<usize, Curves<'a>>> {
    let (mut curves, mut values) = (HashMap::<_, Curves>::new(), 0_u64);
    for animation in &document.animations {
        for channel in &animation.channels {
            let node = channel.target.node.filter(|&node| wanted.get(node) == Some(&true));
            let paths = ["translation", "rotation", "scale"];
            let part = paths.iter().position(|&path| path == channel.target.path);
            let (Some(node), Some(part)) = (node, part) else { continue };
            if let free @ None = &mut curves.entry(node).or_default()[part] {
                let curve = item(&animation.samplers, channel.sampler, "animation sampler")?;
                let count = item(&document.accessors, curve.output, "accessor")?.count;
                values = values.saturating_add(count as u64);
                *free = Some(curve);
            }
        }
    }
    Error::check_limit("animation keys", values, MOST_VALUES)?;
    Ok(curves)
}

fn track<const N: usize>(
    buffers: &Buffers,
    curve: Option<&Curve>,
    rest: [f64; N],
) -> Result<Track<N>> {
    let Some(curve) = curve else { return Ok(Track::constant(rest)) };
    let interpolation = match curve.interpolation.as_deref().unwrap_or("LINEAR") {
        "STEP" => Interpolation::Step,
        "LINEAR" => Interpolation::Linear,
        "CUBICSPLINE" => Interpolation::Cubic,
        other => return Err(cause!("there is no interpolation {other:?}")),
    };
    let times = Accessor::<1>::new(buffers, curve.input)?.iter().map(|[time]| time).collect();
    let values = Accessor::<N>::new(buffers, curve.output)?.iter().collect();
    Ok(Track::new(times, values, interpolation)?)
}

fn stays_at<const N: usize>(track: &Track<N>, rest: [f64; N]) -> bool {
    let (_, values, interpolation) = track.keys();
    let tolerance = SAME_WITHIN * rest.iter().fold(0.0, |most, part| part.abs().max(most));
    values.iter().enumerate().all(|(nth, value)| {
        let is_tangent = interpolation == Interpolation::Cubic && nth % 3 != 1;
        let still = if is_tangent { [0.0; N] } else { rest };
        value.iter().zip(still).all(|(value, still)| (value - still).abs() <= tolerance)
    })
}
