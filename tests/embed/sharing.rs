//! One picture that the host and cullet both draw into.

use ash::vk::Format;
use cullet::glam::{UVec2, Vec2, Vec3, Vec4};
use cullet::math::{Aabb, Camera};
use cullet::renderer::{Counts, Culls, Target, View};
use cullet::scene::{Material, Scene};

use crate::host::{Canvas, ColoredBox};
use crate::pixels::{Rgba, assert_colors, assert_depths, depth_step, is_near, light_of};
use crate::render_rig::{at, only, orthographic};
use crate::rig::{DEPTH_FORMATS, PLAIN, Rig, on_every_path, target_of};
use crate::shapes::{World, placed, square};
use crate::yard::{self, SIZE, camera};

/// Behind the yard's fence, and before the balls that its wall does not hide.
pub const SLAB: ColoredBox =
    ColoredBox { min: [-0.4, -2.0, -0.7], max: [2.4, 2.6, -0.5], color: [1.0, 0.0, 0.0, 1.0] };

/// What a canvas holds.
struct Layer {
    colors: Vec<Rgba>,
    depths: Vec<f32>,
}

impl Layer {
    fn read(rig: &mut Rig, canvas: &Canvas) -> Self {
        Self { colors: rig.colors(&canvas.color), depths: rig.depths(&canvas.depth) }
    }

    fn of_slab(rig: &mut Rig, canvas: &Canvas, camera: Camera) -> Self {
        rig.draw_first(canvas, camera, &[SLAB]);
        Self::read(rig, canvas)
    }

    /// With depths as the host's matrix gives them.
    fn of_scene(rig: &mut Rig, scene: &Scene, camera: Camera) -> Self {
        let picture = rig.expected(scene, camera, View::new(SIZE));
        let clip_from_view = camera.clip_from_view(SIZE, &Aabb::EMPTY);
        let depth = |distance: f32| {
            if distance == 0.0 { 0.0 } else { clip_from_view.project_point3(-distance * Vec3::Z).z }
        };
        Self { depths: picture.distances().into_iter().map(depth).collect(), colors: picture.color }
    }

    /// Puts `other` in wherever it is nearer. Each must hide some of the other.
    fn add(&mut self, other: &Self) {
        let (mut won, mut lost) = (0, 0);
        for at in (0..self.depths.len()).filter(|&at| other.depths[at] > 0.0) {
            if other.depths[at] > self.depths[at] {
                won += usize::from(self.depths[at] > 0.0);
                (self.colors[at], self.depths[at]) = (other.colors[at], other.depths[at]);
            } else {
                lost += 1;
            }
        }
        assert!(won > 50 && lost > 50, "{won} pixels were won and {lost} lost");
    }

    #[track_caller]
    fn assert_is_on(&self, rig: &mut Rig, canvas: &Canvas) {
        let found = Self::read(rig, canvas);
        assert_depths(&found.depths, &self.depths, depth_step(canvas.depth.format) + 2e-6);
        assert_colors(&found.colors, &self.colors, 1);
    }
}

/// Checks a first frame behind the slab, and one with history. Returns the counts of that one.
#[track_caller]
fn check_slab_first(rig: &mut Rig, yard: &Scene, camera: Camera, depth: Format) -> Counts {
    let (scene, canvas) = (rig.upload(yard), rig.canvas([PLAIN[0], depth], SIZE));
    let mut expected = Layer::of_slab(rig, &canvas, camera);
    expected.add(&Layer::of_scene(rig, yard, camera));
    let mut view = View::new(SIZE);
    for _ in 0..2 {
        rig.draw_first(&canvas, camera, &[SLAB]);
        rig.draw_to(&mut view, &rig.shot(&scene, camera), &target_of(&canvas, true)).unwrap();
        expected.assert_is_on(rig, &canvas);
    }
    rig.finish().pop().unwrap().counts
}

#[test]
fn the_hosts_depth_hides_and_culls() {
    let yard = yard::solid().build();
    on_every_path(|rig| {
        let (scene, canvas) = (rig.upload(&yard), rig.canvas(PLAIN, SIZE));
        let (shot, mut view) = (rig.shot(&scene, camera()), View::new(SIZE));
        for _ in 0..2 {
            rig.draw_to(&mut view, &shot, &target_of(&canvas, false)).unwrap();
        }
        let alone = rig.finish().pop().unwrap().counts;
        for format in DEPTH_FORMATS {
            let counts = check_slab_first(rig, &yard, camera(), format);
            assert!(counts.instances.hidden >= alone.instances.hidden + 12, "{counts:?} {alone:?}");
            assert!(counts.triangles.kept() < alone.triangles.kept() / 2, "{counts:?} {alone:?}");
        }
    });
}

#[test]
fn the_hosts_depth_hides_under_every_cull_and_with_shadows() {
    let yard = yard::solid().build();
    on_every_path(|rig| {
        for culls in ["none", "queries", "frustum,reproject", "default,bvh,software"] {
            println!("with {culls}");
            rig.settings.culls = only(culls);
            check_slab_first(rig, &yard, camera(), Format::D32_SFLOAT);
        }
        (rig.settings.culls, rig.settings.frozen) = (Culls::default(), Some(camera()));
        check_slab_first(rig, &yard, camera(), Format::D32_SFLOAT);
        (rig.settings.shadows, rig.settings.frozen) = (true, None);
        check_slab_first(rig, &yard, camera(), Format::D32_SFLOAT);
    });
}

#[test]
fn an_orthographic_camera_shares_depth() {
    let (yard, mut camera) = (yard::solid().build(), orthographic([0.013, 0.71, 5.0], 5.0));
    camera.projection.far = Some(40.0);
    on_every_path(|rig| {
        let counts = check_slab_first(rig, &yard, camera, Format::D32_SFLOAT);
        assert!(counts.instances.hidden >= 24, "{counts:?}");
    });
}

#[test]
fn the_host_depth_tests_against_cullet_afterwards() {
    let (yard, mut flat) = (yard::solid().build(), orthographic([0.013, 0.71, 5.0], 5.0));
    flat.projection.far = Some(40.0);
    on_every_path(|rig| {
        let (scene, canvas) = (rig.upload(&yard), rig.canvas(PLAIN, SIZE));
        for camera in [camera(), flat] {
            let mut expected = Layer::of_scene(rig, &yard, camera);
            expected.add(&Layer::of_slab(rig, &canvas, camera));
            let (shot, target) = (rig.shot(&scene, camera), target_of(&canvas, false));
            let painter = rig.box_painter(PLAIN);
            let drawn = rig.queue.submit(|frame| {
                let view = &mut View::new(SIZE);
                // SAFETY: the queue keeps the contract of `Recording`, and the target is the canvas.
                unsafe { rig.renderer.record_to(frame.recording, view, &shot, &target)? };
                let clip_from_world = camera.clip_from_world(SIZE);
                frame.render(&canvas, None, |pass| painter.draw(pass, clip_from_world, &SLAB));
                Ok(())
            });
            drawn.unwrap();
            expected.assert_is_on(rig, &canvas);
        }
    });
}

#[test]
fn the_hosts_depth_is_read_at_the_views_offset() {
    let (yard, split) = (yard::solid().build(), 30);
    on_every_path(|rig| {
        let (scene, canvas) = (rig.upload(&yard), rig.canvas(PLAIN, SIZE));
        let mut expected = Layer::of_slab(rig, &canvas, camera());
        expected.add(&Layer::of_scene(rig, &yard, camera()));
        // Two views side by side, each with its own part of the one camera's picture.
        let mut view = View::new(SIZE);
        for (offset, width) in [(UVec2::ZERO, split), (UVec2::X * split, SIZE.x - split)] {
            view.size.x = width;
            let mut part = camera();
            part.projection.shift_px = Vec2::X * ((SIZE.x - width) as f32 / 2.0 - offset.x as f32);
            let target = Target { offset, ..target_of(&canvas, true) };
            rig.draw_to(&mut view, &rig.shot(&scene, part), &target).unwrap();
        }
        // Another projection snaps a few edges differently.
        let found = Layer::read(rig, &canvas);
        let wrong =
            found.depths.iter().zip(&expected.depths).filter(|(a, b)| (*a - *b).abs() > 1e-4);
        assert!(wrong.count() < 10);
    });
}

#[test]
fn blended_surfaces_go_over_the_hosts_pixels() {
    let mut world = World::new();
    let green = Vec4::new(0.0, 1.0, 0.0, 0.4);
    world.paint(Material { base_color: green, blended: true, unlit: true, ..Material::default() });
    let panes =
        [placed([0.0, 1.5, 0.0], [3.0, 0.8, 1.0]), placed([0.0, -0.5, -1.0], [3.0, 0.8, 1.0])];
    let panes = world.add(square(1), panes).build();
    let mut camera = orthographic([0.0, 0.5, 5.0], 6.1);
    camera.projection.far = Some(10.0);
    let pixel = |colors: &[Rgba], x: f32, y: f32| {
        at(colors, SIZE, (48.5 + x * 10.0) as u32, (35.5 - y * 10.0) as u32)
    };
    on_every_path(|rig| {
        let scene = rig.upload(&panes);
        for format in [Format::R8G8B8A8_UNORM, Format::R8G8B8A8_SRGB] {
            let canvas = rig.canvas([format, PLAIN[1]], SIZE);
            let host = Layer::of_slab(rig, &canvas, camera);
            let shot = rig.shot(&scene, camera);
            rig.draw_to(&mut View::new(SIZE), &shot, &target_of(&canvas, true)).unwrap();
            let found = Layer::read(rig, &canvas);
            assert_depths(&found.depths, &host.depths, 0.0);

            // An sRGB attachment mixes light, and any other its numbers as they are.
            let value = |byte: u8| match format {
                Format::R8G8B8A8_SRGB => light_of(byte),
                _ => f32::from(byte) / 255.0,
            };
            // Before the slab, and twice before the backdrop.
            for (x, y) in [(1.0, 1.5), (-2.0, 1.5), (-2.0, -0.5)] {
                let (under, over) = (pixel(&host.colors, x, y), pixel(&found.colors, x, y));
                for channel in 0..3 {
                    let mixed = value(under[channel]) * 0.6 + green[channel] * 0.4;
                    assert!((value(over[channel]) - mixed).abs() < 0.01, "{over:?} on {under:?}");
                }
                assert_eq!(over[3], 255);
            }
            // Behind the slab, and beside the panes.
            for (x, y) in [(1.0, -0.5), (-4.0, 1.5)] {
                assert!(is_near(pixel(&found.colors, x, y), pixel(&host.colors, x, y), 0));
            }
        }
    });
}
