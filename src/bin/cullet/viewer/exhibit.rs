//! The scene on show, with its clocks and its camera.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use cullet::baked::{Baked, SourceSummary};
use cullet::glam::DVec3;
use cullet::gpu::Gpu;
use cullet::math::{Aabb, Camera};
use cullet::mesh::Mesh;
use cullet::renderer::{GpuScene, Picture};
use cullet::scene::{Animation, FRAMES_PER_SECOND, InstanceId};

use super::markers::Markers;
use super::pilot::Pilot;
use crate::args::Options;
use crate::flight::Flight;

pub struct Exhibit {
    pub path: PathBuf,
    pub scene: GpuScene,
    pub source: SourceSummary,
    /// In the order of their handles.
    pub meshes: Vec<MeshFacts>,
    pub pilot: Pilot,
    pub markers: Markers,
    pub selected: Option<InstanceId>,
    pub motion: Clock,
    pub flight_clock: Clock,
    flight: Flight,
    animation: Animation,
    posed_at_seconds: Option<f64>,
}

pub struct MeshFacts {
    pub bounds: Aabb,
    pub triangles: u32,
    pub clusters: usize,
    pub levels: usize,
}

/// A time that loops.
pub struct Clock {
    pub seconds: f64,
    pub length_seconds: f64,
    pub is_playing: bool,
}

impl Clock {
    fn advance(&mut self, seconds: f64) {
        if self.is_playing && self.length_seconds > 0.0 {
            self.seconds = (self.seconds + seconds) % self.length_seconds;
        }
    }

    pub fn frame(&self) -> u32 {
        (self.seconds * f64::from(FRAMES_PER_SECOND)).round() as u32
    }
}

impl Exhibit {
    pub fn new(options: &Options, gpu: &Arc<Gpu>, baked: Baked) -> Result<Self> {
        let Baked { mut scene, source, pvs } = baked;
        let start = options.frame.unwrap_or(0);
        let camera = Flight::as_given(options, &scene.flight, source.bounds)?.camera(start);
        let unplaced = Options { eye: None, target: None, ..options.clone() };
        let flight = Flight::moving(&unplaced, &scene.flight, source.bounds)?;
        let mut uploaded = GpuScene::new(gpu, &scene)?;
        pvs.into_iter().try_for_each(|pvs| uploaded.set_pvs(pvs))?;

        let facts = |mesh: &Mesh| MeshFacts {
            bounds: mesh.bounds(),
            triangles: mesh.triangle_count(),
            clusters: mesh.cluster_count(),
            levels: mesh.level_count(),
        };
        let seconds = |frames: u32| f64::from(frames) / f64::from(FRAMES_PER_SECOND);
        let clock = |length_seconds, is_playing| Clock {
            seconds: seconds(start),
            length_seconds,
            is_playing,
        };
        let is_placed = options.eye.is_some() || !scene.flight.is_empty();
        Ok(Self {
            path: options.scene.clone(),
            scene: uploaded,
            source,
            meshes: scene.meshes().iter().map(facts).collect(),
            pilot: Pilot::new(camera, source.bounds, is_placed),
            markers: Markers::over_riders(&scene),
            selected: None,
            motion: clock(scene.animation.duration(), options.frame.is_none()),
            flight_clock: clock(seconds(flight.frame_count()), false),
            flight,
            animation: std::mem::take(&mut scene.animation),
            posed_at_seconds: None,
        })
    }

    pub fn has_motion(&self) -> bool {
        !self.animation.riders().is_empty()
    }

    /// Lets time pass, and returns the flight's camera if that is playing.
    pub fn advance(&mut self, seconds: f64) -> Result<Option<Camera>> {
        self.motion.advance(seconds);
        self.flight_clock.advance(seconds);
        if !self.motion.is_playing {
            // It stops on a frame that `--frame` can name.
            self.motion.seconds = f64::from(self.motion.frame()) / f64::from(FRAMES_PER_SECOND);
        }
        let now = self.motion.seconds;
        if self.has_motion() && self.posed_at_seconds.replace(now) != Some(now) {
            let poses = self.animation.poses(now);
            self.scene.move_instances(&poses)?;
            self.markers.follow(&poses);
        }
        Ok(self.flight_clock.is_playing.then(|| self.flight.camera(self.flight_clock.frame())))
    }

    /// Selects what is at a pixel of the pilot's picture, and makes its depth the orbit's centre.
    pub fn pick(&mut self, picture: &Picture, pixel: usize) {
        let index = picture.instances.get(pixel).copied().flatten();
        self.selected = index.and_then(|index| self.scene.instance_at(index));
        if self.selected.is_some() {
            self.pilot.set_focus(picture.distances()[pixel].into());
        }
    }

    /// The corners of the selected instance's own box. Bit N of an index picks a side on axis N.
    pub fn selected_corners(&self) -> Option<[DVec3; 8]> {
        let instance = self.scene.instance(self.selected?).ok()?;
        let Aabb { min, max } = self.meshes[instance.mesh.index()].bounds;
        let corner = |bits: usize| {
            DVec3::from(std::array::from_fn(|axis| [min, max][bits >> axis & 1][axis]))
        };
        Some(std::array::from_fn(|bits| instance.world_from_mesh.transform_point3(corner(bits))))
    }
}
