//! A marker over each thing that moves, tested against the frame's depth on the GPU.

use std::collections::{HashSet, VecDeque};

use cullet::glam::{DAffine3, DVec3, U16Vec2};
use cullet::math::Camera;
use cullet::renderer::{DrawMarkers, MarkerReadback, MarkerSettings, Recording, Renderer, View};
use cullet::scene::{InstanceId, Scene};
use cullet::visibility::Marker;

/// A thing has a marker while it is within this many of its own radii.
const REACH_RADII: f64 = 90.0;
/// A marker's size as a share of the picture's height, from up close to out of reach.
const SIZES: [f64; 2] = [0.02, 0.007];
const COLOR: [u8; 3] = [90, 230, 255];

/// A joint, with all that rides on it.
pub struct Thing {
    /// Its first instance.
    pub instance: InstanceId,
    pub position: DVec3,
    /// That instance's place among the animation's poses.
    rider: usize,
    /// In the mesh's space.
    middle: DVec3,
    mesh_radius: f64,
    radius: f64,
}

/// A test that the GPU has yet to finish.
struct Test {
    frame_number: u64,
    things: Vec<usize>,
    readback: MarkerReadback,
}

pub struct Markers {
    things: Vec<Thing>,
    tests: VecDeque<Test>,
    /// What the last finished test found in sight, nearest first.
    unhidden: Vec<usize>,
}

impl Markers {
    pub fn over_riders(scene: &Scene) -> Self {
        let mut joints = HashSet::new();
        let riders = scene.animation.riders().iter().enumerate();
        let things = riders.filter(|(_, rider)| joints.insert(rider.joint)).map(|(rider, own)| {
            let bounds =
                scene.meshes()[scene.instances()[own.instance.index()].mesh.index()].bounds();
            let (middle, mesh_radius) = crate::flight::sphere_around(bounds);
            let position = DVec3::ZERO;
            Thing { instance: own.instance, position, rider, middle, mesh_radius, radius: 0.0 }
        });
        Self { things: things.collect(), tests: VecDeque::new(), unhidden: Vec::new() }
    }

    /// Takes the animation's poses, which are in the order of its riders.
    pub fn follow(&mut self, poses: &[(InstanceId, DAffine3)]) {
        for thing in &mut self.things {
            let world_from_mesh = poses[thing.rider].1;
            thing.radius = world_from_mesh.transform_vector3(DVec3::Y).length() * thing.mesh_radius;
            thing.position =
                world_from_mesh.transform_point3(thing.middle) + DVec3::Y * thing.radius;
        }
    }

    pub fn unhidden(&self) -> impl Iterator<Item = &Thing> {
        self.unhidden.iter().map(|&index| &self.things[index])
    }

    /// Tests the markers near `camera` against the view's last frame, and draws them over it.
    ///
    /// # Safety
    /// See [`Recording`].
    pub unsafe fn record(
        &mut self,
        renderer: &mut Renderer,
        recording: Recording,
        view: &View,
        camera: &Camera,
        draw: DrawMarkers,
    ) -> cullet::Result<()> {
        let remoteness =
            |thing: &Thing| thing.position.distance(camera.eye) / (REACH_RADII * thing.radius);
        let things = self.things.iter().map(remoteness).enumerate();
        let mut near: Vec<_> = things.filter(|(_, remoteness)| *remoteness < 1.0).collect();
        if draw == DrawMarkers::None || near.is_empty() {
            self.tests.clear();
            self.unhidden.clear();
            return Ok(());
        }
        // Later ones are drawn on top.
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        let marker = |&(index, remoteness): &(usize, f64)| {
            let share = SIZES[0] + (SIZES[1] - SIZES[0]) * remoteness.sqrt();
            let size_px = U16Vec2::splat((share * f64::from(view.size.y)).max(3.0) as u16);
            Marker { position: self.things[index].position, size_px, color: COLOR }
        };
        let markers: Vec<_> = near.iter().map(marker).collect();
        let settings = MarkerSettings { bias: 0.0, draw, read_back: true };
        // SAFETY: the caller's contract.
        let readback = unsafe {
            let markers = renderer.record_marker_upload(recording, &markers)?;
            renderer.record_markers(recording, view, &markers, settings, None)?
        };
        let things = near.into_iter().map(|(index, _)| index).collect();
        self.tests.push_back(Test { frame_number: recording.frame_number, things, readback });
        Ok(())
    }

    /// # Safety
    /// Every recording up to `completed_frame` has finished.
    pub unsafe fn retire(&mut self, completed_frame: u64) -> cullet::Result<()> {
        while let Some(test) = self.tests.pop_front_if(|test| test.frame_number <= completed_frame)
        {
            // SAFETY: the caller's contract.
            let results = unsafe { test.readback.results()? };
            let tested = test.things.into_iter().zip(results.markers).rev();
            let unhidden = tested.filter(|(_, marker)| marker.is_some_and(|marker| !marker.hidden));
            self.unhidden = unhidden.map(|(index, _)| index).collect();
        }
        Ok(())
    }
}
