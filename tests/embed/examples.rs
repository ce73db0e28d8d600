//! Runs the examples, each on a device of its own, and checks their pictures.

use std::collections::HashSet;
use std::sync::LazyLock;

use cullet::glam::{DVec2, DVec3, UVec2};
use cullet::headless::Headless;
use cullet::math::Camera;
use cullet::renderer::{Picture, Raster, Settings, Shot, View};
use cullet::scene::{Scene, demo};

use crate::pixels::{Rgba, is_near};
use crate::render_rig::device_options;
use crate::{cull_only, embed, picture};

const SIZE: UVec2 = UVec2::new(160, 90);
const PIXELS: usize = (SIZE.x * SIZE.y) as usize;

static CITY: LazyLock<Scene> =
    LazyLock::new(|| demo::city(demo::Scale::Small).unwrap().build(&|_| ()));

fn headless_picture(camera: Camera, raster: Raster) -> Picture {
    let mut headless = Headless::new(&device_options()).unwrap();
    let settings = Settings { raster, ..Settings::default() };
    let shot = Shot { scene: &headless.upload(&CITY).unwrap(), camera, settings };
    headless.render(&mut View::new(SIZE), &shot).unwrap().0
}

/// Runs an example on its own copy of the host. Validation covers the device's destruction too.
macro_rules! run {
    ($example:ident) => {{
        let chosen = device_options();
        let options = $example::host::Options::new(chosen.device, chosen.validate);
        let rgba = $example::draw(&options, &CITY, SIZE).unwrap();
        options.check_validation().unwrap();
        rgba.as_chunks::<4>().0.to_vec()
    }};
}

/// The stretch of a pixel's ray that lies in a box, as distances along the view axis.
fn crossing(camera: &Camera, pixel: usize, min: [f64; 3], max: [f64; 3]) -> Option<[f64; 2]> {
    let place = DVec2::new((pixel as u32 % SIZE.x).into(), (pixel as u32 / SIZE.x).into()) + 0.5;
    let clip = (place / SIZE.as_dvec2() * 2.0 - 1.0).extend(0.01);
    let ray = camera.clip_from_world(SIZE).inverse().project_point3(clip) - camera.eye;
    let ray = ray / ray.dot(camera.forward());
    let [to_min, to_max] = [min, max].map(|corner| (DVec3::from(corner) - camera.eye) / ray);
    let (enters, leaves) = (to_min.min(to_max).max_element(), to_min.max(to_max).min_element());
    (enters.max(0.0) < leaves).then_some([enters.max(0.0), leaves])
}

#[test]
fn picture_gives_colour_depth_and_instances() {
    let picture = picture::draw(&device_options(), &CITY, SIZE.into()).unwrap();
    let (camera, distances) = (CITY.flight[0], picture.distances());
    for (pixel, (instance, &distance)) in picture.instances.iter().zip(&distances).enumerate() {
        let Some(instance) = instance else {
            let [red, _, blue, _] = picture.color[pixel];
            assert!(distance == 0.0 && blue > red, "pixel {pixel} is not sky");
            continue;
        };
        // What is seen lies in the box of the instance that is named, to within its detail.
        let instance = &CITY.instances()[*instance as usize];
        let bounds = CITY.meshes()[instance.mesh.index()].bounds();
        let (bounds, slack) =
            (bounds.transformed(&instance.world_from_mesh), 0.02 * distance as f64);
        let grown = [bounds.min - slack, bounds.max + slack].map(DVec3::into);
        let [enters, leaves] = crossing(&camera, pixel, grown[0], grown[1]).unwrap();
        assert!((enters..=leaves).contains(&distance.into()), "pixel {pixel}");
    }
    assert!(picture.instances.iter().collect::<HashSet<_>>().len() > 50);
    assert!(picture.color.iter().collect::<HashSet<_>>().len() > 1000);
}

#[test]
fn embed_draws_the_city_between_the_hosts_boxes() {
    let (found, camera) = (run!(embed), CITY.flight[embed::FRAMES - 1]);
    let city = headless_picture(camera, Raster::Mixed);
    let distances = city.distances();
    let is_pure = |color: Rgba, channel: usize| (0..3).all(|c| (color[c] > 0) == (c == channel));
    let (mut right, mut slab_hides, mut beam_hidden) = (0, 0, 0);
    for (pixel, &color) in found.iter().enumerate() {
        let distance = Some(f64::from(distances[pixel])).filter(|&distance| distance > 0.0);
        let [slab, beam] = [embed::SLAB, embed::BEAM]
            .map(|drawn| crossing(&camera, pixel, drawn.min, drawn.max).map(|[enters, _]| enters));
        let nearest = [distance, slab, beam].into_iter().flatten().min_by(f64::total_cmp);
        right += usize::from(match nearest {
            None => color[1] == 0 && color[2] > color[0],
            _ if nearest == slab => is_pure(color, 0),
            _ if nearest == beam => is_pure(color, 1),
            _ => is_near(color, city.color[pixel], 1),
        });
        slab_hides += usize::from(distance.is_some() && nearest == slab);
        beam_hidden += usize::from(beam.is_some() && nearest == distance);
    }
    assert!(right > PIXELS - 20, "{right} pixels of {PIXELS} are right");
    assert!(slab_hides > 500 && beam_hidden > 50, "{slab_hides} and {beam_hidden}");
}

#[test]
fn cull_only_shades_what_cullet_would_draw() {
    let found = run!(cull_only);
    let city = headless_picture(CITY.flight[cull_only::FRAMES - 1], Raster::Indirect);
    for (pixel, (&color, &depth)) in found.iter().zip(&city.depth).enumerate() {
        assert_eq!(color == [255; 4], depth == 0.0, "only the background is white: pixel {pixel}");
    }
    // The light differs, but where cullet's picture is clearly green, the materials are the same.
    let is_green = |[r, g, b, _]: Rgba, by: u8| g.saturating_sub(r.max(b)) > by;
    let leaves: Vec<_> = (0..PIXELS).filter(|&pixel| is_green(city.color[pixel], 20)).collect();
    assert!(leaves.len() > 50 && leaves.iter().all(|&pixel| is_green(found[pixel], 0)));
}
