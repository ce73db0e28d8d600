//! Time, memory and size of baking and loading, as a table.
//!
//! `cargo bench --bench bake -- ROW...`, where a row is `scan:TRIANGLES`, `parts:MESHES`,
//! `book:TRIANGLES` or a model file. Each runs in a process of its own, which has its own peak memory.

mod shapes;

use std::error::Error;
use std::hash::BuildHasher;
use std::process::Command;
use std::time::Instant;

use cullet::baked::Baked;
use cullet::mesh::Mesh;
use rayon::prelude::*;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USUAL_ROWS: &str = "scan:200000 scan:2000000 scan:20000000 parts:1000 parts:10000 \
                          parts:100000 book:100000 book:1000000";
const TRIANGLES_A_PART: u32 = 100;
const ONE_ROW: &str = "--one-row";

fn main() -> Result<()> {
    let mut rows: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    match &rows[..] {
        [flag, row] if flag == ONE_ROW => return measure(row),
        [] => rows = USUAL_ROWS.split(' ').map(String::from).collect(),
        _ => {}
    }
    println!("On {} threads. Bytes are for each source triangle.\n", rayon::current_num_threads());
    println!(
        "| Source | Triangles | Import ms | Build ms | Save ms | M triangles/s | Peak bytes \
         | File bytes | GPU bytes | Load ms | Sooner | Cracks |\n|---{}|",
        "|--:".repeat(11)
    );
    for row in rows {
        if !Command::new(std::env::current_exe()?).args([ONE_ROW, &row]).status()?.success() {
            return Err(format!("{row} failed").into());
        }
    }
    Ok(())
}

fn timed_ms<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64() * 1e3)
}

fn measure(row: &str) -> Result<()> {
    let (source, import_ms) = match row.split_once(':') {
        Some(("scan", count)) => (shapes::row([shapes::scan(count.parse()?)]), 0.0),
        Some(("book", count)) => (shapes::row([shapes::book(count.parse()?)]), 0.0),
        Some(("parts", count)) => {
            (shapes::row(vec![shapes::scan(TRIANGLES_A_PART); count.parse()?]), 0.0)
        }
        _ => {
            let (imported, import_ms) = timed_ms(|| cullet::import::load(row));
            (imported?.scene, import_ms)
        }
    };
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("bench.cullet");
    let (baked, build_ms) = timed_ms(|| Baked::build(source, &|_| ()));
    let (saved, save_ms) = timed_ms(|| baked.save(&path));
    saved?;
    let (triangles, peak_bytes) = (baked.source.mesh_triangle_count as f64, peak_bytes());
    drop(baked);
    let (loaded, load_ms) = timed_ms(|| Baked::load(&path));
    let scene = loaded?.scene;

    let name = row.rsplit(['/', '\\']).next().unwrap_or(row);
    let rate = triangles / (import_ms + build_ms + save_ms) / 1e3;
    let gpu_bytes = scene.meshes().iter().map(Mesh::gpu_bytes).sum::<usize>() as f64;
    let [peak, file, gpu] =
        [peak_bytes, path.metadata()?.len() as f64, gpu_bytes].map(|bytes| bytes / triangles);
    let sooner = (import_ms + build_ms) / load_ms;
    let cracks = match scene.meshes() {
        [mesh] if row.starts_with("scan:") => cracked_surfaces(mesh).to_string(),
        _ => String::new(),
    };
    println!(
        "| {name} | {triangles} | {import_ms:.0} | {build_ms:.0} | {save_ms:.0} | {rate:.2} \
         | {peak:.0} | {file:.1} | {gpu:.1} | {load_ms:.1} | {sooner:.0}x | {cracks} |"
    );
    Ok(())
}

/// The most that this process has had resident, or NaN where the system does not say.
fn peak_bytes() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status.lines().find_map(|line| line.strip_circumfix("VmHWM:", "kB"));
    kibibytes.and_then(|count| count.trim().parse().ok()).unwrap_or(f64::NAN) * 1024.0
}

/// How many surfaces of a closed mesh, from full detail to coarse, have an edge that no triangle
/// takes the other way.
fn cracked_surfaces(mesh: &Mesh) -> usize {
    let is_cracked = |&error: &f32| {
        let surface = mesh.surface(error);
        let balance = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle
                .map(|index| surface.positions[index as usize].to_array().map(f32::to_bits));
            let hash = |edge| i128::from(foldhash::quality::FixedState::default().hash_one(edge));
            [(a, b), (b, c), (c, a)].map(|(a, b)| hash((a, b)) - hash((b, a))).iter().sum::<i128>()
        };
        surface.triangles.par_iter().map(balance).sum::<i128>() != 0
    };
    [0.0, 1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 3e-2, 0.1].into_par_iter().filter(is_cracked).count()
}
