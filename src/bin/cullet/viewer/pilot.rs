//! The camera that the user flies.

use std::f64::consts::FRAC_PI_2;

use cullet::glam::{DQuat, DVec2, DVec3, EulerRot};
use cullet::math::{Aabb, Camera, Lens};

/// A second's flight, as a share of the distance to what is being looked at.
const SPEED_A_FOCUS: f64 = 0.4;
const HURRY_FACTOR: f64 = 5.0;
/// In this time, speed gets most of the way to what the keys ask for.
const EASING_SECONDS: f64 = 0.08;
const GLIDE_SECONDS: f64 = 0.9;
/// For a drag as long as the window is high.
const RADIANS_A_DRAG: f64 = 2.6;
/// Short of straight up or down, where the heading would be lost.
const STEEPEST_RADIANS: f64 = FRAC_PI_2 - 0.01;

/// What the left button does. The right one does the other.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Fly,
    Orbit,
}

impl Mode {
    pub fn other(self) -> Self {
        if self == Self::Fly { Self::Orbit } else { Self::Fly }
    }
}

/// One frame's input. Drags are in window heights, right and down.
#[derive(Default)]
pub struct Steering {
    /// Right, up the world, and backwards.
    pub thrust: DVec3,
    pub hurries: bool,
    pub turn: Option<(Mode, DVec2)>,
    pub pan: DVec2,
    /// Each unit halves the distance, or doubles the speed.
    pub zoom: f64,
}

impl Steering {
    pub fn moves(&self) -> bool {
        let zooms = self.zoom != 0.0;
        self.thrust != DVec3::ZERO || self.turn.is_some() || self.pan != DVec2::ZERO || zooms
    }
}

struct Glide {
    from: Camera,
    to: Camera,
    seconds: f64,
}

pub struct Pilot {
    pub camera: Camera,
    pub mode: Mode,
    /// How far ahead the orbit's centre is. Speed follows it.
    focus: f64,
    velocity: DVec3,
    glide: Option<Glide>,
    middle: DVec3,
    radius: f64,
}

impl Pilot {
    /// A camera that somebody placed flies; one that frames the scene orbits it.
    pub fn new(camera: Camera, bounds: Aabb, is_placed: bool) -> Self {
        let (middle, radius) = crate::flight::sphere_around(bounds);
        let mode = if is_placed { Mode::Fly } else { Mode::Orbit };
        let mut new = Self {
            camera,
            mode,
            focus: radius,
            velocity: DVec3::ZERO,
            glide: None,
            middle,
            radius,
        };
        new.focus_from(camera.eye);
        new
    }

    fn focus_from(&mut self, eye: DVec3) {
        let distance = eye.distance(self.middle);
        let is_inside = distance < self.radius;
        // Inside a scene, its middle says nothing of what is near.
        self.set_focus(if is_inside {
            distance.clamp(0.02 * self.radius, 0.2 * self.radius)
        } else {
            distance
        });
    }

    pub fn set_focus(&mut self, distance: f64) {
        self.focus = distance.clamp(self.radius * 1e-5, self.radius * 1e3);
    }

    pub fn target(&self) -> DVec3 {
        self.camera.eye + self.camera.forward() * self.focus
    }

    pub fn speed(&self) -> f64 {
        self.focus * SPEED_A_FOCUS
    }

    pub fn jump_to(&mut self, camera: Camera) {
        (self.camera, self.glide, self.velocity) = (camera, None, DVec3::ZERO);
    }

    /// Goes back to a camera of the scene's or the user's.
    pub fn return_to(&mut self, to: Camera) {
        self.glide = Some(Glide { from: self.camera, to, seconds: 0.0 });
        self.focus_from(to.eye);
    }

    fn glide_to_see(&mut self, eye: DVec3, target: DVec3, lens: Lens) {
        let mut to = Camera::look_at(eye, target, self.camera.projection);
        to.projection.lens = lens;
        to.projection.far = None;
        self.glide = Some(Glide { from: self.camera, to, seconds: 0.0 });
        self.set_focus(eye.distance(target));
    }

    /// Shows the whole scene from above, without changing the heading.
    pub fn frame_all(&mut self, aspect: f64) {
        let back = (self.heading() * DVec3::new(0.0, 0.5, 1.0)).normalize();
        let lens = match self.camera.projection.lens {
            Lens::Orthographic { .. } => {
                Lens::Orthographic { height: (2.0 * self.radius / aspect.min(1.0)) as f32 }
            }
            perspective => perspective,
        };
        let distance = self.radius * crate::flight::radii_to_fit(lens, aspect);
        self.glide_to_see(self.middle + back * distance, self.middle, lens);
    }

    /// Goes up and to one side of a frozen camera, to where its frustum can be seen.
    pub fn step_outside(&mut self, frozen: Camera) {
        self.focus_from(frozen.eye);
        let reach = (2.0 * self.focus).min(self.focus + self.radius);
        let heading = DQuat::from_rotation_y(angles(&frozen).x);
        let eye = frozen.eye + heading * DVec3::new(0.5, 0.7, 0.65) * reach;
        let target = frozen.eye + frozen.forward() * (0.5 * reach);
        self.glide_to_see(eye, target, frozen.projection.lens);
    }

    fn heading(&self) -> DQuat {
        DQuat::from_rotation_y(angles(&self.camera).x)
    }

    pub fn steer(&mut self, steering: &Steering, seconds: f64) {
        if let Some(glide) = self.glide.take().filter(|_| !steering.moves()) {
            return self.follow(Glide { seconds: glide.seconds + seconds, ..glide });
        }
        if let Some((mode, drag)) = steering.turn {
            let (target, turned) = (self.target(), angles(&self.camera) - drag * RADIANS_A_DRAG);
            let pitch = turned.y.clamp(-STEEPEST_RADIANS, STEEPEST_RADIANS);
            self.camera.orientation =
                DQuat::from_euler(EulerRot::YXZ, turned.x, pitch, 0.0).as_quat();
            if mode == Mode::Orbit {
                self.camera.eye = target - self.camera.forward() * self.focus;
            }
        }
        if steering.zoom != 0.0 {
            self.zoom(steering.zoom);
        }
        let rotation = self.camera.orientation.as_dquat();
        let height_at_focus = match self.camera.projection.lens {
            Lens::Perspective { fov_y_radians } => {
                2.0 * self.focus * f64::from(fov_y_radians * 0.5).tan()
            }
            Lens::Orthographic { height } => height.into(),
        };
        self.camera.eye +=
            rotation * DVec3::new(-steering.pan.x, steering.pan.y, 0.0) * height_at_focus;

        let direction = rotation * steering.thrust.with_y(0.0) + DVec3::Y * steering.thrust.y;
        let speed = self.speed() * if steering.hurries { HURRY_FACTOR } else { 1.0 };
        let wanted = direction.normalize_or_zero() * speed;
        self.velocity = wanted.lerp(self.velocity, (-seconds / EASING_SECONDS).exp());
        if wanted == DVec3::ZERO && self.velocity.length() < 0.01 * speed {
            self.velocity = DVec3::ZERO;
        }
        self.camera.eye += self.velocity * seconds;
    }

    fn zoom(&mut self, steps: f64) {
        let target = self.target();
        match (&mut self.camera.projection.lens, self.mode) {
            (Lens::Orthographic { height }, _) => {
                let zoomed = f64::from(*height) * (-steps).exp2();
                *height = zoomed.clamp(self.radius * 1e-5, self.radius * 1e3) as f32;
            }
            (_, Mode::Fly) => self.set_focus(self.focus * steps.exp2()),
            (_, Mode::Orbit) => {
                self.set_focus(self.focus * (-steps).exp2());
                self.camera.eye = target - self.camera.forward() * self.focus;
            }
        }
    }

    fn follow(&mut self, glide: Glide) {
        let (Glide { from, to, .. }, t) = (&glide, glide.seconds / GLIDE_SECONDS);
        self.jump_to(*to);
        if t < 1.0 {
            let eased = t * t * (3.0 - 2.0 * t);
            self.camera.eye = from.eye.lerp(to.eye, eased);
            self.camera.orientation = from.orientation.slerp(to.orientation, eased as f32);
            self.glide = Some(glide);
        }
    }
}

/// The heading and the pitch, in radians.
fn angles(camera: &Camera) -> DVec2 {
    let (heading, pitch, _) = camera.orientation.as_dquat().normalize().to_euler(EulerRot::YXZ);
    DVec2::new(heading, pitch)
}

#[cfg(test)]
mod tests {
    use cullet::math::Projection;

    use super::*;

    fn pilot(scale: f64) -> Pilot {
        let projection = Projection::new(Lens::Perspective { fov_y_radians: 1.0 }, 0.1);
        let camera = Camera::look_at(DVec3::Z * 4.0 * scale, DVec3::ZERO, projection);
        Pilot::new(camera, Aabb::around([DVec3::splat(-scale), DVec3::splat(scale)]), false)
    }

    #[test]
    fn an_orbit_keeps_its_centre_and_stops_short_of_the_pole() {
        let mut pilot = pilot(1.0);
        let turn = Some((Mode::Orbit, DVec2::new(0.3, 5.0)));
        pilot.steer(&Steering { turn, zoom: 1.0, ..Steering::default() }, 0.1);
        assert!(pilot.target().length() < 1e-5);
        assert!((1.99..2.0).contains(&pilot.camera.eye.y), "{}", pilot.camera.eye);
    }

    #[test]
    fn speed_follows_the_size_of_the_scene() {
        let flown = [1e-3, 1e4].map(|scale| {
            let mut pilot = pilot(scale);
            pilot.steer(&Steering { thrust: DVec3::NEG_Z, ..Steering::default() }, 1.0);
            4.0 - pilot.camera.eye.z / scale
        });
        assert!(flown[0] > 1.0 && (flown[0] - flown[1]).abs() < 1e-6, "{flown:?}");
    }
}
