//! Follows the scene's first camera through the animations of its node and that node's ancestors.

use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::buffers::Buffers;
use super::nodes::Placed;
use super::rig::Rig;
use super::schema::{self, item};
use crate::import::warnings::Warnings;
use crate::import::{Result, cause};
use crate::math::{Camera, Lens, Projection};
use crate::scene::FRAMES_PER_SECOND;

const LONGEST_FLIGHT_SECONDS: f64 = 3600.0;
/// Bounds the work for a long flight under a deep hierarchy.
const MOST_NODE_POSES: usize = 1 << 24;

pub fn read(buffers: &Buffers, placed: &[Placed], warnings: &mut Warnings) -> Result<Vec<Camera>> {
    let document = buffers.document;
    let camera_of =
        |(holder, placed): (usize, &Placed)| Some((holder, document.nodes[placed.node].camera?));
    let Some((holder, camera)) = placed.iter().enumerate().find_map(camera_of) else {
        return Ok(Vec::new());
    };
    let projection = projection(item(&document.cameras, camera, "camera")?)?;
    let rig = Rig::new(buffers, placed, [holder])?;
    let (mount, seconds) = (rig.mounts[holder], rig.seconds);
    let frames =
        (seconds.min(LONGEST_FLIGHT_SECONDS) * f64::from(FRAMES_PER_SECOND)).round() as usize + 1;
    let frames = frames.min((MOST_NODE_POSES / rig.animation.joints().len().max(1)).max(1));
    if (frames as f64) < seconds * f64::from(FRAMES_PER_SECOND) {
        warnings.add(format!("the camera's animation is cut off after {frames} frames"));
    }
    let camera_at = |frame: usize| {
        // Keys are single precision. Rounding the same way lands on a key, not just before a cut.
        let time = f64::from((frame as f64 / f64::from(FRAMES_PER_SECOND)) as f32);
        let joint = mount.joint.map(|joint| rig.animation.joints_at(time)[joint as usize]);
        camera_in(joint.unwrap_or(DAffine3::IDENTITY) * mount.joint_from_node, projection)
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
