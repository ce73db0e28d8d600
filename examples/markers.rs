//! Puts a million markers over the demo city, finds those that can be seen, and saves markers.png.
//!
//! `cargo run --release --example markers`

use cullet::glam::{DVec3, U16Vec2, UVec2};
use cullet::headless::{DeviceOptions, Headless};
use cullet::renderer::{DrawMarkers, MarkerSettings, Settings, Shot, View};
use cullet::scene::demo;
use cullet::visibility::{Marker, project_markers};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let city = demo::city(demo::Scale::Small)?.build(&|_| ());
    let (camera, size) = (city.flight[200], UVec2::new(1920, 1080));
    let on_the_ground = |index: u32| Marker {
        position: DVec3::new(f64::from(index % 1000) - 500.0, 0.1, f64::from(index / 1000) - 970.0)
            * 4.0,
        size_px: U16Vec2::splat(7),
        color: [255, (index % 1000 * 37) as u8, 40],
    };
    let markers: Vec<_> = (0..1_000_000).map(on_the_ground).collect();

    let mut headless = Headless::new(&DeviceOptions::default())?;
    let (scene, uploaded) = (&headless.upload(&city)?, headless.upload_markers(&markers)?);
    let mut view = View::new(size);
    headless.draw(&mut view, &Shot { scene, camera, settings: Settings::default() })?;
    let settings = MarkerSettings { bias: 0.5, draw: DrawMarkers::Unhidden, read_back: true };
    let results = headless.mark(&view, &uploaded, settings)?;
    let picture = headless.read(&view)?;
    image::save_buffer(
        "markers.png",
        picture.color.as_flattened(),
        size.x,
        size.y,
        image::ColorType::Rgba8,
    )?;

    let start = std::time::Instant::now();
    let on_screen = project_markers(&markers, &camera, size).iter().flatten().count();
    println!("{on_screen} are on the screen, which took the CPU {:.1?} to find", start.elapsed());
    println!(
        "{} of them can be seen",
        results.markers.iter().flatten().filter(|marker| !marker.hidden).count()
    );
    for (pass, ms) in results.passes {
        println!("{pass}: {ms:.3} ms on {}", headless.gpu().capabilities().name);
    }
    Ok(())
}
