//! How much of what is really hidden each occlusion technique removes, and how often a PVS is
//! wrong, both from the renderer's own pictures.
//!
//! `CULLET_BENCH_SCENE` names a file, whose flight's first half is used. Without it, a generated
//! interior gets the second measurement.

#[allow(dead_code)]
#[path = "pvs/scenes.rs"]
mod rooms;
#[allow(dead_code)]
#[path = "../tests/render/shapes.rs"]
mod shapes;

use std::collections::HashSet;
use std::error::Error;
use std::f64::consts::TAU;
use std::time::Instant;

use cullet::glam::{DVec2, DVec3, UVec2};
use cullet::headless::{DeviceOptions, Headless};
use cullet::math::{Camera, Lens, Projection};
use cullet::renderer::{GpuScene, Settings, Shot, View};
use cullet::visibility::{Pvs, PvsOptions};

const SIZE: UVec2 = UVec2::new(1920, 1080);
const VIEWPOINTS: usize = 1000;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn shot<'a>(scene: &'a GpuScene, camera: Camera, culls: &str) -> Result<Shot<'a>> {
    Ok(Shot { scene, camera, settings: Settings { culls: culls.parse()?, ..Settings::default() } })
}

/// An instance is really hidden if it is in the frustum and has no pixel.
fn print_shares(headless: &mut Headless, scene: &GpuScene, flight: &[Camera]) -> Result<()> {
    let (mut view, mut in_frustum, mut seen) = (View::new(SIZE).with_instance_ids(), 0, 0);
    for &camera in flight {
        let (picture, outcome) = headless.render(&mut view, &shot(scene, camera, "frustum")?)?;
        in_frustum += outcome.counts.instances.kept();
        seen += picture
            .instances
            .chunk_by(|a, b| a == b)
            .filter_map(|run| run[0])
            .collect::<HashSet<_>>()
            .len() as u64;
    }
    let frames = flight.len() as u64;
    println!(
        "A frame has {} instances in the frustum, and {} with a pixel.",
        in_frustum / frames,
        seen / frames
    );
    for technique in ["hiz", "software", "pvs", "queries", "reproject"] {
        let (mut view, culls, mut kept) = (View::new(SIZE), format!("frustum,{technique}"), 0);
        for &camera in flight {
            kept +=
                headless.draw(&mut view, &shot(scene, camera, &culls)?)?.counts.instances.kept();
        }
        let removed = (in_frustum - kept) as f64 / (in_frustum - seen) as f64;
        println!(
            "{technique} keeps {}, and removes {:.1}% of the hidden.",
            kept / frames,
            removed * 100.0
        );
    }
    Ok(())
}

/// From anywhere in random cells, in any direction near the horizontal.
fn print_misses(headless: &mut Headless, scene: &GpuScene, pvs: &Pvs) -> Result<()> {
    let (mut random, cells) = (fastrand::Rng::with_seed(7), Vec::from_iter(pvs.cells()));
    let projection = Projection::new(Lens::Perspective { fov_y_radians: 60_f32.to_radians() }, 0.1);
    let somewhere = || {
        let bounds = cells[random.usize(..cells.len())].1;
        let eye =
            bounds.min + (bounds.max - bounds.min) * DVec3::from([(); 3].map(|()| random.f64()));
        let level = DVec2::from_angle(random.f64() * TAU);
        Camera::look_at(eye, eye + DVec3::new(level.x, random.f64() - 0.5, level.y), projection)
    };
    let cameras = std::iter::repeat_with(somewhere).take(VIEWPOINTS * 100);
    let (mut view, mut wrong) = (View::new(SIZE), Vec::new());
    for camera in cameras.filter(|camera| pvs.cell(camera, SIZE).is_some()).take(VIEWPOINTS) {
        let expected = headless.render(&mut view, &shot(scene, camera, "frustum")?)?.0;
        let picture = headless.render(&mut view, &shot(scene, camera, "frustum,pvs")?)?.0;
        wrong.push(
            picture.differences(&expected).depth as f64 * 100.0 / f64::from(SIZE.element_product()),
        );
    }
    let (mean, worst) =
        (wrong.iter().sum::<f64>() / wrong.len() as f64, wrong.iter().fold(0.0, |a, b| b.max(a)));
    println!(
        "From {} viewpoints, {mean:.6}% of pixels are wrong; {worst:.4}% from the worst.",
        wrong.len()
    );
    Ok(())
}

fn main() -> Result<()> {
    let source = match std::env::var_os("CULLET_BENCH_SCENE") {
        Some(path) => cullet::import::load(path)?.scene,
        None => rooms::interior(8, 2).source,
    };
    let (source, start) = (source.build(&|_| ()), Instant::now());
    let pvs = Pvs::bake(&source, &PvsOptions::default(), &|_| ())?;
    println!("The bake took {:.1?} on {} threads.", start.elapsed(), rayon::current_num_threads());
    let mut headless = Headless::new(&DeviceOptions::default())?;
    let mut scene = headless.upload(&source)?;
    scene.set_pvs(pvs.clone())?;
    if source.flight.len() > 1 {
        print_shares(&mut headless, &scene, &source.flight[..source.flight.len() / 2])?;
    }
    if pvs.cell_count() > 0 { print_misses(&mut headless, &scene, &pvs) } else { Ok(()) }
}
