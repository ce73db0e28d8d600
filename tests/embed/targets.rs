//! Pictures in the host's images: formats, layouts, layers and offsets.

use ash::vk::{self, Format, ImageLayout as Layout};
use cullet::glam::UVec2;
use cullet::renderer::{Show, Target, View};

use crate::host::{Canvas, Image};
use crate::pixels::{self, assert_colors, assert_depths, depth_step, light_of};
use crate::render_rig::perspective;
use crate::rig::{DEPTH_FORMATS, PLAIN, on_every_path, target_of, with_rig};
use crate::yard::{self, SIZE, camera};

#[test]
fn display_formats_get_the_headless_picture() {
    let (yard, solid) = (yard::glazed().build(), yard::solid().build());
    on_every_path(|rig| {
        let (expected, scene) = (rig.expected(&yard, camera(), View::new(SIZE)), rig.upload(&yard));
        let unglazed = rig.expected(&solid, camera(), View::new(SIZE));
        assert!(expected.differences(&unglazed).color_only > 300, "the glass is not seen");
        let (shot, mut view) = (rig.shot(&scene, camera()), View::new(SIZE));
        for (format, steps) in [
            (Format::R8G8B8A8_UNORM, 0),
            (Format::B8G8R8A8_UNORM, 0),
            (Format::R8G8B8A8_SRGB, 1),
            (Format::B8G8R8A8_SRGB, 1),
            (Format::A8B8G8R8_UNORM_PACK32, 0),
            (Format::A8B8G8R8_SRGB_PACK32, 1),
            (Format::A2B10G10R10_UNORM_PACK32, 0),
            (Format::A2R10G10B10_UNORM_PACK32, 0),
            (Format::R16G16B16A16_UNORM, 0),
        ] {
            let image = Image::new(&rig.device, format, SIZE).unwrap();
            let color = Some(image.lend(Layout::UNDEFINED, Canvas::LAYOUT));
            rig.draw_to(&mut view, &shot, &Target { color, ..Target::default() }).unwrap();
            assert_colors(&rig.colors(&image), &expected.color, steps);
        }
    });
}

#[test]
fn float_targets_get_the_light_before_tone_mapping() {
    // Below its knee, the tone curve takes at most 0.025 from any light.
    const KNEE: f32 = 0.7;
    let yard = yard::solid().build();
    on_every_path(|rig| {
        let (expected, scene) = (rig.expected(&yard, camera(), View::new(SIZE)), rig.upload(&yard));
        let shot = rig.shot(&scene, camera());
        for (format, step) in
            [(Format::R16G16B16A16_SFLOAT, 0.0), (Format::B10G11R11_UFLOAT_PACK32, 1.0 / 64.0)]
        {
            let canvas = rig.canvas([format, Format::D32_SFLOAT], SIZE);
            rig.draw_to(&mut View::new(SIZE), &shot, &target_of(&canvas, false)).unwrap();
            let bytes = rig.queue.read(&canvas.color, Canvas::LAYOUT).unwrap();

            let (mut compared, mut lamp) = (0, 0);
            for (&[r, g, b, a], shown) in pixels::lights(&bytes, format).iter().zip(&expected.color)
            {
                assert_eq!(a, 1.0);
                lamp += usize::from(r >= 6.0 && g >= 3.0);
                if r.max(g).max(b) < KNEE {
                    compared += 1;
                    for (light, &shown) in [r, g, b].into_iter().zip(shown) {
                        let taken = light - light_of(shown);
                        let allowed = -0.01 - step..0.035 + step;
                        assert!(allowed.contains(&taken), "{light} is shown as {shown}");
                    }
                }
            }
            assert!(compared > expected.color.len() / 5 && lamp > 10, "{compared} and {lamp}");
        }
    });
}

#[test]
fn depth_formats_get_the_headless_depth() {
    let yard = yard::glazed().build();
    on_every_path(|rig| {
        let (expected, scene) = (rig.expected(&yard, camera(), View::new(SIZE)), rig.upload(&yard));
        let (shot, mut view) = (rig.shot(&scene, camera()), View::new(SIZE));
        for format in DEPTH_FORMATS {
            let canvas = rig.canvas([Format::R8G8B8A8_UNORM, format], SIZE);
            rig.draw_to(&mut view, &shot, &target_of(&canvas, false)).unwrap();
            assert_depths(&rig.depths(&canvas.depth), &expected.depth, depth_step(format));
        }
    });
}

#[test]
fn stencil_is_left_alone() {
    const MARK: u8 = 0x5A;
    with_rig(|rig| {
        let scene = rig.upload(&yard::solid().build());
        let image = Image::new(&rig.device, Format::D32_SFLOAT_S8_UINT, SIZE).unwrap();
        let layout = Layout::TRANSFER_DST_OPTIMAL;
        let cleared = rig.queue.submit(|frame| {
            let value = vk::ClearDepthStencilValue { depth: 0.0, stencil: MARK.into() };
            let (device, commands) = (frame.device, frame.recording.command_buffer);
            frame.transition(&image, Layout::UNDEFINED, layout);
            let all = [image.range()];
            // SAFETY: the frame is recording, and the image is in that layout.
            unsafe {
                device.cmd_clear_depth_stencil_image(commands, image.handle, layout, &value, &all);
            }
            Ok(())
        });
        cleared.unwrap();
        let depth = Some(image.lend(layout, Canvas::LAYOUT));
        let target = Target { depth, drawn_first: true, ..Target::default() };
        rig.draw_to(&mut View::new(SIZE), &rig.shot(&scene, camera()), &target).unwrap();
        let stencil = rig.queue.read_aspect(&image, Canvas::LAYOUT, vk::ImageAspectFlags::STENCIL);
        assert!(stencil.unwrap().iter().all(|&texel| texel == MARK));
        assert!(rig.depths(&image).iter().any(|&depth| depth > 0.0));
    });
}

/// The validation layers follow each image's layout, and object to a barrier that misstates it.
#[test]
fn images_are_taken_and_left_in_the_stated_layouts() {
    let layouts = [
        [Layout::COLOR_ATTACHMENT_OPTIMAL, Layout::DEPTH_ATTACHMENT_OPTIMAL],
        [Layout::SHADER_READ_ONLY_OPTIMAL, Layout::DEPTH_READ_ONLY_OPTIMAL],
        [Layout::GENERAL, Layout::SHADER_READ_ONLY_OPTIMAL],
        [Layout::TRANSFER_SRC_OPTIMAL, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL],
        [Layout::READ_ONLY_OPTIMAL, Layout::GENERAL],
    ];
    let yard = yard::solid().build();
    on_every_path(|rig| {
        let (expected, scene) = (rig.expected(&yard, camera(), View::new(SIZE)), rig.upload(&yard));
        let (shot, mut view) = (rig.shot(&scene, camera()), View::new(SIZE));
        let Canvas { color, depth } = rig.canvas(PLAIN, SIZE);
        let mut before = [Layout::UNDEFINED; 2];
        for (nth, after) in layouts.into_iter().enumerate() {
            let target = Target {
                color: Some(color.lend(before[0], after[0])),
                depth: Some(depth.lend(before[1], after[1])),
                drawn_first: nth % 2 == 1,
                ..Target::default()
            };
            rig.draw_to(&mut view, &shot, &target).unwrap();
            let colors = pixels::colors(&rig.queue.read(&color, after[0]).unwrap(), color.format);
            let depths = pixels::depths(&rig.queue.read(&depth, after[1]).unwrap(), depth.format);
            assert_colors(&colors, &expected.color, 0);
            assert_depths(&depths, &expected.depth, 0.0);
            before = after;
        }
    });
}

#[test]
fn views_at_offsets_leave_other_pixels_alone() {
    let (yard, whole) = (yard::glazed().build(), UVec2::new(2 * SIZE.x + 9, SIZE.y + 8));
    let from_behind = perspective([3.0, 2.0, -9.0], [0.0, 0.0, 0.0]);
    let parts = [(UVec2::new(2, 5), camera()), (whole - SIZE, from_behind)];
    on_every_path(|rig| {
        let (scene, canvas) = (rig.upload(&yard), rig.canvas(PLAIN, whole));
        rig.draw_first(&canvas, camera(), &[crate::sharing::SLAB]);
        let (mut colors, mut depths) = (rig.colors(&canvas.color), rig.depths(&canvas.depth));
        for (offset, camera) in parts {
            let target = Target { offset, drawn_first: false, ..target_of(&canvas, true) };
            rig.draw_to(&mut View::new(SIZE), &rig.shot(&scene, camera), &target).unwrap();
            let part = rig.expected(&yard, camera, View::new(SIZE));
            for pixel in 0..SIZE.element_product() {
                let place = offset + UVec2::new(pixel % SIZE.x, pixel / SIZE.x);
                let at = (place.y * whole.x + place.x) as usize;
                (colors[at], depths[at]) = (part.color[pixel as usize], part.depth[pixel as usize]);
            }
        }
        assert_colors(&rig.colors(&canvas.color), &colors, 0);
        assert_depths(&rig.depths(&canvas.depth), &depths, 0.0);
    });
}

#[test]
fn depth_only_views_fill_the_layers_of_an_array() {
    let yard = yard::glazed().build();
    let cameras = [camera(), perspective([0.0, 9.0, 1.0], [0.0; 3])];
    on_every_path(|rig| {
        let expected = cameras.map(|camera| rig.expected(&yard, camera, View::new(SIZE)));
        rig.settings.show = Show::DepthOnly;
        let scene = rig.upload(&yard);
        let layers = Image::layers(&rig.device, Format::D32_SFLOAT, SIZE, 2).unwrap();
        for (layer, camera) in layers.iter().zip(cameras) {
            let depth = Some(layer.lend(Layout::UNDEFINED, Canvas::LAYOUT));
            let target = Target { depth, ..Target::default() };
            rig.draw_to(&mut View::new(SIZE), &rig.shot(&scene, camera), &target).unwrap();
        }
        for (layer, expected) in layers.iter().zip(&expected) {
            assert_depths(&rig.depths(layer), &expected.depth, 0.0);
        }
    });
}
