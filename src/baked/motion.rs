//! Cameras, and the animation of instances.

use glam::DAffine3;

use super::error::{Result, require};
use super::fields::{Field, Reader, Writer, choices, look_up, record};
use crate::math::{Camera, Lens, Projection};
use crate::scene::{Animation, InstanceId, Interpolation, Joint, Rider, Scene, Track};

impl Field for Camera {
    fn write(&self, to: &mut Writer) -> Result<()> {
        self.validate()?;
        let Self { eye, orientation, projection: Projection { lens, near, far, shift_px } } = self;
        let (is_orthographic, opening) = match *lens {
            Lens::Perspective { fov_y_radians } => (false, fov_y_radians),
            Lens::Orthographic { height } => (true, height),
        };
        to.write(eye)?;
        to.write(orientation)?;
        to.write(&is_orthographic)?;
        to.write(&[opening, *near])?;
        // A far plane at infinity is the same as none.
        to.write(&far.filter(|far| far.is_finite()))?;
        to.write(shift_px)
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let (eye, orientation) = (from.read()?, from.read()?);
        let lens = if from.read()? {
            Lens::Orthographic { height: from.read()? }
        } else {
            Lens::Perspective { fov_y_radians: from.read()? }
        };
        let projection =
            Projection { lens, near: from.read()?, far: from.read()?, shift_px: from.read()? };
        let camera = Self { eye, orientation, projection };
        camera.validate()?;
        Ok(camera)
    }
}

choices!(Interpolation { Step = 0, Linear = 1, Cubic = 2 });
record!(Joint {
    parent: Option<u32>,
    base: DAffine3,
    translation: Track<3>,
    rotation: Track<4>,
    scale: Track<3>,
});

impl<const N: usize> Field for Track<N> {
    fn write(&self, to: &mut Writer) -> Result<()> {
        let (times, values, interpolation) = self.keys();
        to.list(times, Writer::write)?;
        to.list(values, Writer::write)?;
        to.write(&interpolation)
    }

    fn read(from: &mut Reader) -> Result<Self> {
        Ok(Self::new(from.list(Reader::read)?, from.list(Reader::read)?, from.read()?)?)
    }
}

pub(super) fn write_animation(to: &mut Writer, scene: &Scene) -> Result<()> {
    to.list(scene.animation.joints(), Writer::write)?;
    to.list(scene.animation.riders(), |to, Rider { instance, joint, joint_from_mesh }| {
        require!(instance.index() < scene.instances().len(), "its instance is of another scene");
        to.write(&[instance.index() as u32, *joint])?;
        to.write(joint_from_mesh)
    })
}

pub(super) fn read_animation(from: &mut Reader, instances: &[InstanceId]) -> Result<Animation> {
    let mut animation = Animation::default();
    from.list(|from| Ok(animation.add_joint(from.read()?)?))?;
    from.list(|from| {
        let instance = look_up(instances, from.read()?, "instance")?;
        let rider = Rider { instance, joint: from.read()?, joint_from_mesh: from.read()? };
        Ok(animation.add_rider(rider)?)
    })?;
    Ok(animation)
}
