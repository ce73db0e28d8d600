//! What changing a large scene costs, and how a frame's time grows with ten times the instances.
//!
//! `CULLET_BENCH_SCENE` names a file whose instances fill a box evenly, and that has a flight.

use std::error::Error;
use std::time::Instant;

use cullet::glam::{DAffine3, DVec3, IVec3, UVec2};
use cullet::headless::{DeviceOptions, Headless};
use cullet::math::{Aabb, Camera};
use cullet::renderer::{FrameStats, GpuScene, Settings, Shot, View};
use cullet::scene::{Instance, Scene};

const SIZE: UVec2 = UVec2::new(1920, 1080);
const MOVED: usize = 100_000;
const ADDED: usize = 1_000_000;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Mean CPU and GPU milliseconds of the flight's second pass. `change` returns the seconds it took.
fn fly(
    headless: &mut Headless,
    scene: &mut GpuScene,
    flight: &[Camera],
    mut change: impl FnMut(&mut GpuScene, usize) -> Result<f64>,
) -> Result<[f64; 2]> {
    let (mut view, mut means) = (View::new(SIZE), [0.0; 2]);
    for _ in 0..2 {
        let mut seconds = 0.0;
        for (frame, &camera) in flight.iter().enumerate() {
            seconds += change(scene, frame)?;
            let shot = Shot { scene, camera, settings: Settings::default() };
            seconds += headless.submit(&mut view, &shot)?.as_secs_f64();
        }
        let frames = headless.finish()?;
        means = [seconds * 1e3, frames.iter().map(FrameStats::gpu_ms).sum()];
        means[1] = if frames.iter().any(FrameStats::lost_geometry) { f64::NAN } else { means[1] };
    }
    Ok(means.map(|total| total / flight.len() as f64))
}

/// Copies of the scene all round it, out to ten times its volume.
fn surroundings(scene: &Scene) -> Vec<Instance> {
    let filled = Aabb::around(scene.instances().iter().map(|i| i.world_from_mesh.translation));
    let reach = filled.half_extent() * 10_f64.cbrt();
    let tiles =
        (0..27).map(|n| IVec3::new(n % 3, n / 3 % 3, n / 9) - 1).filter(|&t| t != IVec3::ZERO);
    let copies = tiles.flat_map(|tile| {
        let shift = DAffine3::from_translation(tile.as_dvec3() * filled.half_extent() * 2.0);
        scene
            .instances()
            .iter()
            .map(move |&i| Instance { world_from_mesh: shift * i.world_from_mesh, ..i })
    });
    copies
        .filter(|i| (i.world_from_mesh.translation - filled.center()).abs().cmple(reach).all())
        .collect()
}

fn main() -> Result<()> {
    let Some(path) = std::env::var_os("CULLET_BENCH_SCENE") else {
        println!("set CULLET_BENCH_SCENE to a glTF file");
        return Ok(());
    };
    let source = cullet::import::load(path)?.scene.build(&|_| ());
    let mut headless = Headless::new(&DeviceOptions::default())?;
    let (mut scene, flight) = (headless.upload(&source)?, &source.flight[..]);
    println!(
        "{}\n\n| A frame | CPU ms | GPU ms |\n|---|--:|--:|",
        headless.gpu().capabilities().name
    );
    let row = |name: String, [cpu, gpu]: [f64; 2]| println!("| {name} | {cpu:.3} | {gpu:.3} |");
    let still = |_: &mut GpuScene, _| Ok(0.0);
    row(
        format!("{} instances", scene.instance_count()),
        fly(&mut headless, &mut scene, flight, still)?,
    );

    let (mut random, mut indices) =
        (fastrand::Rng::with_seed(1), Vec::from_iter(0..source.instances().len()));
    random.shuffle(&mut indices);
    let pose = |&index: &usize| {
        Some((scene.instance_at(index as u32)?, source.instances()[index].world_from_mesh))
    };
    let rest: Vec<_> = indices.iter().take(MOVED).filter_map(pose).collect();
    let mut moves = rest.clone();
    let sway = |scene: &mut GpuScene, frame: usize| {
        for (nth, ((_, moved), (_, rest))) in moves.iter_mut().zip(&rest).enumerate() {
            let step = (frame + nth) % 32;
            *moved =
                *rest * DAffine3::from_translation(DVec3::Y * step.min(32 - step) as f64 * 1e-3);
        }
        let start = Instant::now();
        scene.move_instances(&moves)?;
        Ok(start.elapsed().as_secs_f64())
    };
    row(
        format!("moving {} of them, picked at random", rest.len()),
        fly(&mut headless, &mut scene, flight, sway)?,
    );

    let more = surroundings(&source);
    let (first, others) = more.split_at(ADDED.min(more.len()));
    let mut view = View::new(SIZE);
    let mut draw = |scene: &GpuScene| {
        headless.draw(&mut view, &Shot { scene, camera: flight[0], settings: Settings::default() })
    };
    draw(&scene)?;
    let start = Instant::now();
    scene.add_instances(first)?;
    let added = start.elapsed();
    draw(&scene)?;
    let drawn = start.elapsed();
    scene.add_instances(others)?;
    row(
        format!("{} instances", scene.instance_count()),
        fly(&mut headless, &mut scene, flight, still)?,
    );
    println!("\nAdding {}: {added:.0?}, and {drawn:.0?} until they are drawn", first.len());
    Ok(())
}
