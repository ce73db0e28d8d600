//! The speed of a PVS or, given `accuracy` and perhaps a scene's name, how right it is.
//!
//! `CULLET_BENCH_SCENE` adds a glTF file, named `scene`.

mod accuracy;
mod scenes;
#[allow(dead_code)]
#[path = "../../tests/render/shapes.rs"]
mod shapes;
mod truth;

use std::cell::LazyCell;
use std::time::Instant;

use accuracy::{Pairs, Views, anywhere, looking_around, measure_pairs, measure_views, standing};
use criterion::Criterion;
use cullet::scene::{Scene, SourceScene, demo};
use cullet::visibility::{Pvs, PvsOptions};
use fastrand::Rng;
use scenes::{interior, town, turned};
use truth::{SIZE, Truth};

/// Leaves no wall in line with the cells.
const TURN_RADIANS: f64 = 0.4;

fn source(name: &str) -> Option<SourceScene> {
    Some(match name {
        "rooms" => interior(2, 1).source,
        "interior" => interior(8, 2).source,
        "turned-interior" => turned(&interior(8, 2).source, TURN_RADIANS),
        "town" => turned(&town(6).source, TURN_RADIANS),
        "demo" => demo::city(demo::Scale::Small).expect("the demo is valid"),
        _ => {
            let path = std::env::var_os("CULLET_BENCH_SCENE")?;
            cullet::import::load(path).expect("the scene loads").scene
        }
    })
}

fn bake(scene: &Scene) -> Pvs {
    Pvs::bake(scene, &PvsOptions::default(), &|_| ()).expect("the default options are valid")
}

fn report_accuracy(name: &str, source: &SourceScene) {
    let scene = source.clone().build(&|_| ());
    let start = Instant::now();
    let pvs = bake(&scene);
    let (seconds, bytes) = (start.elapsed().as_secs_f64(), pvs.to_bytes().len());
    let width = pvs.cells().next().map_or(0.0, |(_, cell)| cell.max.x - cell.min.x);
    println!(
        "{name}: {} instances, {} cells {width:.1} wide, {bytes} bytes, baked in {seconds:.1} s",
        pvs.instance_count(),
        pvs.cell_count()
    );
    if pvs.cell_count() == 0 {
        return;
    }
    let truth = Truth::new(source);
    let eyes = standing(&pvs, &truth, 20_000);
    for (views, cameras) in [
        ("standing", looking_around(&eyes[..eyes.len().min(1000)])),
        ("anywhere", looking_around(&anywhere(&pvs, 1000))),
        ("first half of the flight", source.flight[..source.flight.len() / 2].to_vec()),
    ] {
        if !cameras.is_empty() {
            let Views { covered, wrong, worst, removed } =
                measure_views(&pvs, &truth, &cameras, 4_000_000 / cameras.len());
            let [covered, wrong, worst, removed] =
                [covered, wrong, worst, removed].map(|s| s * 1e2);
            println!(
                "  {views}: {covered:.1}% in a cell, {wrong:.5}% wrong pixels ({worst:.3}% in \
                 the worst view), {removed:.1}% of hidden instances removed"
            );
        }
    }
    let Pairs { in_sight, wrongly_denied, hidden, denied } = measure_pairs(&pvs, &truth, &eyes, 25);
    println!(
        "  server: no for {wrongly_denied} of {in_sight} pairs in sight, and {:.1}% of {hidden} hidden",
        denied as f64 * 1e2 / hidden as f64
    );
}

fn time_lookups(criterion: &mut Criterion, name: &str, source: &SourceScene) {
    // Lazy, so that a scene that the command line filters out is not baked.
    let pvs = LazyCell::new(|| bake(&source.clone().build(&|_| ())));
    // Enough different questions that the answers do not stay in the nearest caches.
    let eyes = LazyCell::new(|| standing(&pvs, &Truth::new(source), 1 << 14));
    let cells = LazyCell::new(|| pvs.cells().map(|(cell, _)| cell).collect::<Vec<_>>());
    let (cameras, bytes) =
        (LazyCell::new(|| looking_around(&eyes)), LazyCell::new(|| pvs.to_bytes()));
    let (mut random, mut group) = (Rng::with_seed(6), criterion.benchmark_group(name));
    group.bench_function("might_see", |bencher| {
        let (pvs, eyes) = (&*pvs, &*eyes);
        bencher.iter(|| Some(pvs.might_see(*random.choice(eyes)?, *random.choice(eyes)?)));
    });
    group.bench_function("cell", |bencher| {
        let (pvs, cameras) = (&*pvs, &*cameras);
        bencher.iter(|| pvs.cell(random.choice(cameras)?, SIZE));
    });
    group.bench_function("contains", |bencher| {
        let (pvs, cells, count) = (&*pvs, &*cells, pvs.instance_count());
        bencher.iter(|| Some(pvs.contains(*random.choice(cells)?, random.usize(..count))));
    });
    group.bench_function("visible", |bencher| {
        let (pvs, cells) = (&*pvs, &*cells);
        bencher.iter(|| Some(pvs.visible(*random.choice(cells)?).sum::<usize>()));
    });
    group.bench_function("from_bytes", |bencher| {
        let bytes = &*bytes;
        bencher.iter(|| Pvs::from_bytes(bytes));
    });
}

fn main() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(("accuracy", chosen)) = words.split_first().map(|(first, rest)| (&**first, rest)) {
        for name in ["interior", "turned-interior", "town", "demo", "scene"] {
            if (chosen.is_empty() || chosen.iter().any(|word| word == name))
                && let Some(source) = source(name)
            {
                report_accuracy(name, &source);
            }
        }
        return;
    }
    let mut criterion = Criterion::default().configure_from_args();
    for name in ["rooms", "town", "scene"] {
        if let Some(source) = source(name) {
            time_lookups(&mut criterion, name, &source);
        }
    }
    let mut group = criterion.benchmark_group("bake");
    for rooms in [1, 3] {
        let scene = interior(rooms, 1).build();
        let name = format!("{} rooms", rooms * rooms);
        group.sample_size(10).bench_function(name, |bencher| bencher.iter(|| bake(&scene)));
    }
    group.finish();
    criterion.final_summary();
}
