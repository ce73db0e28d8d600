//! The camera of each frame, from the options and the scene.

use std::f64::consts::TAU;
use std::ops::Range;

use cullet::glam::{DQuat, DVec3};
use cullet::math::{Aabb, Camera, Lens, Projection};

use crate::args::{BadUsage, Options};

const ORBIT_FRAMES: u32 = 240;
const DEFAULT_FOV_DEGREES: f32 = 60.0;
/// From the front, a little above and to the right.
const TOWARDS_DEFAULT_EYE: DVec3 = DVec3::new(0.45, 0.4, 1.0);

pub struct Flight {
    cameras: Vec<Camera>,
    /// An orbit goes round again; an animation holds its last pose, as in glTF.
    repeats: bool,
}

impl Flight {
    /// What `render` sees: `--eye`, else the file's camera, else the whole scene.
    pub fn as_given(options: &Options, in_file: &[Camera], bounds: Aabb) -> Result<Self, BadUsage> {
        if options.eye.is_some() || in_file.is_empty() {
            return Self::checked([Framing::new(options, in_file, bounds).camera(0.0)]);
        }
        Self::checked(in_file.iter().map(|camera| {
            let projection = overridden(options, camera.projection);
            options.target.map_or(Camera { projection, ..*camera }, |target| {
                Camera::look_at(camera.eye, target, projection)
            })
        }))
    }

    /// What `bench` and `verify` fly: the same, but an orbit in place of a camera that stands
    /// still, unless `--eye` put it there.
    pub fn moving(options: &Options, in_file: &[Camera], bounds: Aabb) -> Result<Self, BadUsage> {
        if options.eye.is_none() && in_file.len() > 1 {
            return Self::as_given(options, in_file, bounds);
        }
        let framing = Framing::new(options, in_file, bounds);
        let orbit = (0..ORBIT_FRAMES)
            .map(|frame| framing.camera(f64::from(frame) / f64::from(ORBIT_FRAMES)));
        Ok(Self { repeats: true, ..Self::checked(orbit)? })
    }

    fn checked(cameras: impl IntoIterator<Item = Camera>) -> Result<Self, BadUsage> {
        let cameras: Vec<_> = cameras.into_iter().collect();
        cameras
            .iter()
            .try_for_each(Camera::validate)
            .map_err(|error| BadUsage(error.to_string()))?;
        Ok(Self { cameras, repeats: false })
    }

    /// The middle frames of up to `count` equal stretches of `frames`.
    pub fn spread(frames: Range<u32>, count: u32) -> impl Iterator<Item = u32> {
        let (length, count) = (frames.len() as u64, u64::from(count).min(frames.len() as u64));
        (0..count).map(move |nth| frames.start + ((2 * nth + 1) * length / (2 * count)) as u32)
    }

    pub fn frame_count(&self) -> u32 {
        self.cameras.len() as u32
    }

    pub fn camera(&self, frame: u32) -> Camera {
        let count = self.frame_count();
        self.cameras[if self.repeats { frame % count } else { frame.min(count - 1) } as usize]
    }
}

fn overridden(options: &Options, base: Projection) -> Projection {
    let perspective =
        options.fov.map(|degrees| Lens::Perspective { fov_y_radians: degrees.to_radians() });
    Projection {
        lens: perspective
            .or(options.ortho.map(|height| Lens::Orthographic { height }))
            .unwrap_or(base.lens),
        near: options.near.unwrap_or(base.near),
        far: options.far.or(base.far),
        ..base
    }
}

/// A middle and a radius above 0, even for an empty box.
pub fn sphere_around(bounds: Aabb) -> (DVec3, f64) {
    let has_size = !bounds.is_empty() && bounds.half_extent().length() > 0.0;
    if has_size { (bounds.center(), bounds.half_extent().length()) } else { (DVec3::ZERO, 1.0) }
}

/// From how many of its radii away a sphere fits in the picture.
pub fn radii_to_fit(lens: Lens, aspect: f64) -> f64 {
    match lens {
        Lens::Perspective { fov_y_radians } => {
            ((f64::from(fov_y_radians) * 0.5).tan() * aspect.min(1.0)).atan().sin().recip()
        }
        Lens::Orthographic { .. } => 2.0,
    }
}

/// A camera that the file did not place.
struct Framing {
    eye: Option<DVec3>,
    target: DVec3,
    /// From the target to where the whole scene fits in the picture.
    offset: DVec3,
    projection: Projection,
}

impl Framing {
    fn new(options: &Options, in_file: &[Camera], bounds: Aabb) -> Self {
        let (middle, radius) = sphere_around(bounds);
        let target = options.target.unwrap_or(middle);

        // Reversed float depth loses nothing to a close near plane.
        let to_target =
            options.eye.map(|eye| eye.distance(target)).filter(|&distance| distance > 0.0);
        let near = (radius * 1e-3).min(to_target.unwrap_or(f64::INFINITY) * 1e-2).min(0.05) as f32;
        let fallback = Projection::new(
            Lens::Perspective { fov_y_radians: DEFAULT_FOV_DEGREES.to_radians() },
            near,
        );
        let from_file = in_file.first().map(|camera| camera.projection);
        let mut projection =
            overridden(options, from_file.filter(|_| options.eye.is_some()).unwrap_or(fallback));
        if matches!(projection.lens, Lens::Perspective { .. })
            && options.near.is_none()
            && projection.near <= 0.0
        {
            projection.near = near;
        }

        let aspect = f64::from(options.size.x) / f64::from(options.size.y);
        let radii = radii_to_fit(projection.lens, aspect);
        let offset = TOWARDS_DEFAULT_EYE.normalize() * (radius + target.distance(middle)) * radii;
        Self { eye: options.eye, target, offset, projection }
    }

    fn camera(&self, turns: f64) -> Camera {
        let eye = self
            .eye
            .unwrap_or_else(|| self.target + DQuat::from_rotation_y(turns * TAU) * self.offset);
        Camera::look_at(eye, self.target, self.projection)
    }
}
