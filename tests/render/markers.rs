//! Markers are projected, tested against depth and drawn.

use cullet::ash::vk::ImageLayout;
use cullet::glam::{DVec3, U16Vec2, Vec2};
use cullet::math::{Camera, Projection};
use cullet::renderer::{DrawMarkers, MarkerDepth, MarkerSettings, Show, View};
use cullet::visibility::{Marker, project_markers};

use crate::rig::*;
use crate::shapes::*;

const RED: [u8; 3] = [255, 0, 0];

fn marker(position: [f64; 3], color: [u8; 3]) -> Marker {
    Marker { position: position.into(), size_px: U16Vec2::splat(10), color }
}

/// A view of a wall over the left half of the world, 5 units down -Z.
fn beside_a_wall(path: &mut Path, camera: Camera) -> View {
    let (scene, mut view) = (
        path.upload(&World::new().block([-999.0, -999.0, -6.0], [0.0, 999.0, -5.0]).build()),
        View::new(SIZE),
    );
    path.render_in(&mut view, &scene, camera);
    view
}

#[test]
fn the_gpu_agrees_with_the_cpu_and_hides_what_is_behind_the_wall() {
    let markers: Vec<_> =
        lattice(30, 12).map(|place| marker((place * 0.83 + DVec3::Z * 0.7).into(), RED)).collect();
    let (wide, flat) = (perspective([0.0; 3], [0.0, 0.0, -1.0]), orthographic([0.0; 3], 9.0));
    let clipped = Camera {
        projection: Projection { far: Some(8.0), shift_px: Vec2::new(9.0, 3.0), ..wide.projection },
        ..wide
    };
    on_every_path(|path| {
        let uploaded = path.headless.upload_markers(&markers).unwrap();
        for (camera, bias) in [(wide, 0.0), (flat, 0.0), (clipped, 1.0)] {
            let (view, settings) = (
                beside_a_wall(path, camera),
                MarkerSettings { bias, draw: DrawMarkers::None, read_back: true },
            );
            let tested = path.headless.mark(&view, &uploaded, settings).unwrap().markers;
            for ((marker, on_gpu), on_cpu) in
                markers.iter().zip(&tested).zip(project_markers(&markers, &camera, SIZE))
            {
                assert_eq!(on_gpu.is_some(), on_cpu.is_some(), "{marker:?}");
                let Some((on_gpu, on_cpu)) = on_gpu.zip(on_cpu) else { continue };
                assert!(
                    on_gpu.point.pixel.distance(on_cpu.pixel) < 0.01
                        && (on_gpu.point.distance - on_cpu.distance).abs() < 1e-4
                );
                assert_eq!(
                    on_gpu.hidden,
                    marker.position.x < 0.0 && marker.position.z < -5.0 - f64::from(bias),
                    "{marker:?}"
                );
            }
            assert!(
                tested.iter().flatten().filter(|marker| marker.hidden).count() > 50
                    && tested.contains(&None)
            );
        }
    });
}

#[test]
fn markers_are_drawn_in_order_skipped_or_tinted_and_do_not_pop_at_the_edge() {
    // One unit a pixel. Enough markers at one spot to fill several workgroups, then one on top.
    let mut markers = vec![marker([20.0, 0.0, -9.0], [0, 0, 255]); 1000];
    markers.extend(
        [[20.0, 0.0, -9.0], [-20.0, 0.0, -9.0], [82.0, 0.0, -9.0], [86.0, 20.0, -9.0]]
            .map(|place| marker(place, RED)),
    );
    on_every_path(|path| {
        let (uploaded, none) = (
            path.headless.upload_markers(&markers).unwrap(),
            path.headless.upload_markers(&[]).unwrap(),
        );
        for draw in [DrawMarkers::Unhidden, DrawMarkers::TintHidden] {
            let (view, settings) = (
                beside_a_wall(path, orthographic([0.0; 3], SIZE.y as f32)),
                MarkerSettings { draw, ..MarkerSettings::default() },
            );
            path.headless.mark(&view, &none, settings).unwrap();
            let before = path.headless.read(&view).unwrap();
            path.headless.mark(&view, &uploaded, settings).unwrap();
            let after = path.headless.read(&view).unwrap();
            let drawn = |x, y| {
                Some(at(&after.color, SIZE, x, y))
                    .filter(|&color| color != at(&before.color, SIZE, x, y))
            };
            assert_eq!(
                [drawn(100, 60), drawn(159, 60), drawn(159, 40)],
                [Some([255, 0, 0, 255]), Some([255, 0, 0, 255]), None]
            );
            assert_eq!(
                drawn(60, 60).is_some_and(|[red, green, ..]| green < red && red < 200),
                draw == DrawMarkers::TintHidden
            );
            assert_eq!(after.differences(&before).depth, 0);
        }
    });
}

#[test]
fn a_depth_only_frame_tests_markers_and_draws_none() {
    on_every_path(|path| {
        path.settings.show = Show::DepthOnly;
        let view = beside_a_wall(path, perspective([0.0; 3], [0.0, 0.0, -1.0]));
        let markers = [-1.0, 1.0].map(|x| marker([x, 0.0, -9.0], RED));
        let markers = path.headless.upload_markers(&markers).unwrap();
        let settings = MarkerSettings { read_back: true, ..MarkerSettings::default() };
        let tested = path.headless.mark(&view, &markers, settings).unwrap().markers;
        assert!(tested[0].unwrap().hidden && !tested[1].unwrap().hidden);
    });
}

#[test]
fn another_depth_image_can_stand_in_for_the_views() {
    on_every_path(|path| {
        let camera = perspective([0.0; 3], [0.0, 0.0, -1.0]);
        let walled = beside_a_wall(path, camera);
        let (nothing, mut open) = (path.upload(&World::new().build()), View::new(SIZE));
        path.render_in(&mut open, &nothing, camera);
        let uploaded = path.headless.upload_markers(&[marker([-1.0, 0.0, -9.0], RED)]).unwrap();
        let settings = MarkerSettings { read_back: true, ..MarkerSettings::default() };
        assert!(
            !path.headless.mark(&open, &uploaded, settings).unwrap().markers[0].unwrap().hidden
        );

        let depth =
            MarkerDepth { view: walled.images().unwrap().depth_view, layout: ImageLayout::GENERAL };
        // SAFETY: reading `walled` back completed its depth image, and it outlives the call.
        let results =
            unsafe { path.headless.mark_against(&open, &uploaded, settings, Some(depth)) };
        assert!(results.unwrap().markers[0].unwrap().hidden);
    });
}
