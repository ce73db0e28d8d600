//! Colour, depth and instance IDs, with no window and no Vulkan: `cargo run --example picture`.
use cullet::headless::{DeviceOptions, Headless};
use cullet::renderer::{Picture, Settings, Shot, View};
use cullet::scene::{Scene, demo};

pub fn draw(device: &DeviceOptions, city: &Scene, size: [u32; 2]) -> cullet::Result<Picture> {
    let mut headless = Headless::new(device)?;
    let scene = &headless.upload(city)?;
    let shot = Shot { scene, camera: city.flight[0], settings: Settings::default() };
    Ok(headless.render(&mut View::new(size.into()).with_instance_ids(), &shot)?.0)
}

pub fn main() -> Result<(), Box<dyn std::error::Error>> {
    let city = demo::city(demo::Scale::Small)?.build(&|_| ());
    let (picture, middle) = (draw(&DeviceOptions::default(), &city, [640, 360])?, 180 * 640 + 320);
    println!("{:?} is {} m ahead", picture.instances[middle], picture.distances()[middle]);
    let rgba = picture.color.as_flattened();
    Ok(image::save_buffer("picture.png", rgba, 640, 360, image::ColorType::Rgba8)?)
}
