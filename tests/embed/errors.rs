//! Misuse and faults are errors. [`Rig::call`] asserts that each one has recorded nothing.

use std::assert_matches;

use ash::vk::{Format, ImageLayout as Layout};
use cullet::Error;
use cullet::glam::UVec2;
use cullet::renderer::{DrawList, HostImage, SampledDepth, Settings, Shot, Show, Target, View};

use crate::host::Canvas;
use crate::pixels::{assert_colors, assert_depths};
use crate::render_rig::{only, orthographic};
use crate::rig::{PLAIN, Rig, on_every_path, target_of, with_rig};
use crate::yard::{self, SIZE, camera};

#[track_caller]
fn assert_invalid<T>(result: cullet::Result<T>, naming: &str) {
    match result.map(drop) {
        Err(Error::Invalid(message)) => assert!(message.contains(naming), "{message}"),
        other => panic!("expected an error about {naming}, and got {other:?}"),
    }
}

impl Rig {
    fn early(&mut self, view: &mut View, shot: &Shot) -> cullet::Result<DrawList> {
        // SAFETY: the queue keeps the contract of `Recording`.
        self.call(|renderer, at| unsafe { renderer.record_early_cull(at, view, shot) })
    }

    fn pyramid(&mut self, view: &mut View, depth: SampledDepth) -> cullet::Result<()> {
        // SAFETY: as above, and a description that is not true is refused.
        self.call(|renderer, at| unsafe { renderer.record_pyramid(at, view, depth) })
    }

    fn late(&mut self, view: &mut View) -> cullet::Result<DrawList> {
        // SAFETY: the queue keeps the contract of `Recording`.
        self.call(|renderer, at| unsafe { renderer.record_late_cull(at, view) })
    }

    /// A depth image with nothing in it.
    fn sampled_depth(&mut self) -> SampledDepth {
        let (canvas, layout) = (self.canvas(PLAIN, SIZE), Layout::DEPTH_READ_ONLY_OPTIMAL);
        self.draw_first(&canvas, camera(), &[]);
        let submitted = self.queue.submit(|frame| {
            frame.transition(&canvas.depth, Canvas::LAYOUT, layout);
            Ok(())
        });
        submitted.unwrap();
        SampledDepth { view: canvas.depth.view, layout }
    }

    /// Refuses each of a call's allocations in turn, until it needs no more. Returns how many.
    fn starve<T>(&mut self, mut call: impl FnMut(&mut Self) -> cullet::Result<T>) -> usize {
        let succeeds_with = |&allowed: &usize| {
            let mut asked = 0;
            self.gpu.set_budget(move |_| {
                asked += 1;
                asked <= allowed
            });
            let result = call(self).map(drop);
            self.gpu.set_budget(|_| true);
            assert_matches!(result, Ok(()) | Err(Error::OutOfMemory));
            result.is_ok()
        };
        (0..).find(succeeds_with).unwrap()
    }
}

#[test]
fn culls_out_of_order_are_errors() {
    with_rig(|rig| {
        let (scene, depth) = (rig.upload(&yard::solid().build()), rig.sampled_depth());
        let (shot, view) = (rig.shot(&scene, camera()), &mut View::new(SIZE));
        assert_invalid(rig.pyramid(view, depth), "no frame");
        assert_invalid(rig.late(view), "no frame");

        rig.early(view, &shot).unwrap();
        assert_invalid(rig.late(view), "pyramid");
        rig.pyramid(view, depth).unwrap();
        // A new early cull gives up the frame, and its pyramid.
        rig.early(view, &shot).unwrap();
        assert_invalid(rig.late(view), "pyramid");
        rig.pyramid(view, depth).unwrap();
        rig.late(view).unwrap();
        assert_invalid(rig.late(view), "once");
        rig.pyramid(view, depth).unwrap();
        assert_invalid(rig.late(view), "once");
        assert_eq!(rig.finish().len(), 1);

        let canvas = rig.canvas(PLAIN, SIZE);
        rig.draw_to(view, &shot, &target_of(&canvas, false)).unwrap();
        assert_invalid(rig.pyramid(view, depth), "no early cull");
        assert_invalid(rig.late(view), "early cull");
    });
}

#[test]
fn culls_refuse_what_they_cannot_work_with() {
    with_rig(|rig| {
        let (scene, depth) = (rig.upload(&yard::solid().build()), rig.sampled_depth());
        let (shot, view) = (rig.shot(&scene, camera()), &mut View::new(SIZE));
        let settings = Settings { culls: only("queries"), ..shot.settings };
        assert_invalid(rig.early(view, &Shot { settings, ..shot }), "queries");
        let camera = orthographic([0.0, 0.0, 5.0], 5.0);
        assert_invalid(rig.early(view, &Shot { camera, ..shot }), "far plane");

        rig.early(view, &shot).unwrap();
        let layout = Layout::DEPTH_ATTACHMENT_OPTIMAL;
        assert_invalid(rig.pyramid(view, SampledDepth { layout, ..depth }), "sampled");
        rig.pyramid(view, depth).unwrap();
        rig.late(view).unwrap();
    });
}

#[test]
fn bad_targets_are_errors() {
    with_rig(|rig| {
        let scene = rig.upload(&yard::solid().build());
        let (shot, view) = (rig.shot(&scene, camera()), &mut View::new(SIZE));
        let good = target_of(&rig.canvas([PLAIN[0], Format::D32_SFLOAT_S8_UINT], SIZE), false);
        let (color, depth) = (good.color.unwrap(), good.depth.unwrap());
        let with_color = |color| Target { color: Some(color), ..good };
        let with_depth = |depth| Target { depth: Some(depth), ..good };
        let depth_alone = Layout::DEPTH_ATTACHMENT_OPTIMAL;
        for (target, naming) in [
            (Target::default(), "no image"),
            (Target { offset: UVec2::Y, ..good }, "does not fit"),
            (with_depth(HostImage { size: SIZE - UVec2::X, ..depth }), "does not fit"),
            (Target { drawn_first: true, ..good }, "would be lost"),
            (with_color(depth), "colour"),
            (with_color(HostImage { format: Format::R32_UINT, ..color }), "R32_UINT"),
            (with_depth(color), "no depth format"),
            (with_color(HostImage { layout_after: Layout::UNDEFINED, ..color }), "left in"),
            (with_color(HostImage { layout_before: depth_alone, ..color }), "no layout"),
            (with_depth(HostImage { layout_after: depth_alone, ..depth }), "no layout"),
        ] {
            assert_invalid(rig.draw_to(view, &shot, &target), naming);
        }
        let far_off = rig.draw_to(view, &shot, &Target { offset: UVec2::MAX, ..good });
        assert_matches!(far_off, Err(Error::Limit { .. }));
        let settings = Settings { show: Show::DepthOnly, ..shot.settings };
        assert_invalid(rig.draw_to(view, &Shot { settings, ..shot }, &good), "depth-only");
        let camera = orthographic([0.0, 0.0, 5.0], 5.0);
        assert_invalid(rig.draw_to(view, &Shot { camera, ..shot }, &good), "far plane");
        assert!(view.images().is_none());
        rig.draw_to(view, &shot, &good).unwrap();
    });
}

#[test]
fn a_frame_that_runs_out_of_memory_can_be_tried_again() {
    let yard = yard::glazed().build();
    on_every_path(|rig| {
        let (scene, canvas) = (rig.upload(&yard), rig.canvas(PLAIN, SIZE));
        let (shot, view) = (rig.shot(&scene, camera()), &mut View::new(SIZE));
        assert!(rig.starve(|rig| rig.draw_to(view, &shot, &target_of(&canvas, false))) > 20);
        let expected = rig.expected(&yard, camera(), View::new(SIZE));
        assert_colors(&rig.colors(&canvas.color), &expected.color, 0);
        assert_depths(&rig.depths(&canvas.depth), &expected.depth, 0.0);
    });
}

#[test]
fn so_can_each_step_of_a_cull() {
    with_rig(|rig| {
        let (scene, depth) = (rig.upload(&yard::glazed().build()), rig.sampled_depth());
        let (shot, view) = (rig.shot(&scene, camera()), &mut View::new(SIZE));
        assert!(rig.starve(|rig| rig.early(view, &shot)) > 20);
        assert!(rig.starve(|rig| rig.pyramid(view, depth)) > 0);
        rig.starve(|rig| rig.late(view));

        let unstarved = &mut View::new(SIZE);
        rig.early(unstarved, &shot).unwrap();
        rig.pyramid(unstarved, depth).unwrap();
        rig.late(unstarved).unwrap();
        let reports = rig.finish();
        assert_eq!(reports[0].counts.clusters, reports[1].counts.clusters);
        assert!(reports[0].counts.clusters.kept() > 0);
    });
}
