//! Shows from above what each culling technique keeps for a camera in one of the demo's streets.
//!
//! `cargo run --release --example techniques` saves a JPEG file for each.

use cullet::glam::{DVec3, UVec2};
use cullet::headless::{DeviceOptions, Headless};
use cullet::math::{Aabb, Camera};
use cullet::renderer::{Settings, Shot, View};
use cullet::scene::demo;
use cullet::visibility::{Pvs, PvsOptions};
use image::imageops::{FilterType, resize};

const SIZE: UVec2 = UVec2::new(1920, 1080);

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let city = demo::city(demo::Scale::Full)?.build(&|_| ());
    let (eye, lens) = (DVec3::new(32.0, 2.0, 150.0), city.flight[0].projection);
    let frozen = Some(Camera::look_at(eye, eye + DVec3::new(-0.2, 0.0, -1.0), lens));
    let camera =
        Camera::look_at(DVec3::new(260.0, 330.0, 250.0), DVec3::new(-30.0, 0.0, -90.0), lens);

    let region =
        Some(Aabb { min: eye - DVec3::new(2.0, 1.0, 2.0), max: eye + DVec3::new(2.0, 1.0, 2.0) });
    let options = PvsOptions { region, cell_size: Some(4.0), ..PvsOptions::default() };
    let mut headless = Headless::new(&DeviceOptions::default())?;
    let mut scene = headless.upload(&city)?;
    scene.set_pvs(Pvs::bake(&city, &options, &|_| ())?)?;

    for name in ["bvh", "hiz", "software", "pvs", "queries", "reproject"] {
        let settings =
            Settings { culls: format!("frustum,{name}").parse()?, frozen, ..Settings::default() };
        let (shot, mut view) = (Shot { scene: &scene, camera, settings }, View::new(SIZE));
        // Occlusion culls take a frame or two to settle.
        for _ in 0..3 {
            headless.draw(&mut view, &shot)?;
        }
        let (picture, outcome) = headless.render(&mut view, &shot)?;
        let pixel =
            |x, y| image::Rgb([0, 1, 2].map(|c| picture.color[(y * SIZE.x + x) as usize][c]));
        let whole = image::RgbImage::from_fn(SIZE.x, SIZE.y, pixel);
        resize(&whole, SIZE.x / 3, SIZE.y / 3, FilterType::Triangle).save(format!("{name}.jpg"))?;
        println!("{name} keeps {} instances", outcome.counts.instances.kept());
    }
    Ok(())
}
