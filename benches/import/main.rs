//! Import time and memory in every format, at 1, 10 and 100 times a usual size.
//!
//! `cargo bench --bench import -- [TRIANGLES] [NAME]` sets the usual size of the large mesh, and
//! keeps the files whose name holds `NAME`. Processor time and memory are known on Linux only.

mod models;

use std::error::Error;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use models::{FORMATS, Model};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const USUAL_TRIANGLES: usize = 50_000;
const USUAL_SMALL_MESHES: usize = 1000;
const SMALL_MESH_TRIANGLES: usize = 18;
/// Names the file that a child process imports, so that its peak of memory is the import's alone.
const FILE_VARIABLE: &str = "CULLET_BENCH_IMPORT";

fn main() -> Result<()> {
    if let Some(path) = std::env::var_os(FILE_VARIABLE) {
        return measure(path.as_ref());
    }
    let (mut usual, mut filter) = (USUAL_TRIANGLES, String::new());
    for argument in std::env::args().skip(1).filter(|argument| !argument.starts_with("--")) {
        match argument.parse() {
            Ok(triangles) => usual = triangles,
            Err(_) => filter = argument,
        }
    }
    let folder = tempfile::tempdir()?;
    println!(
        "| File | Meshes | File MB | Triangles | Wall s | Processor s | Peak bytes a triangle |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|");
    let large = [1, 10, 100].map(|times| (1, usual * times));
    let small = [1, 10, 100].map(|times| (USUAL_SMALL_MESHES * times, SMALL_MESH_TRIANGLES));
    for (meshes, triangles) in large.into_iter().chain(small) {
        let model = Model::new(meshes, triangles);
        for (name, write) in FORMATS.into_iter().filter(|(name, _)| name.contains(&filter)) {
            let path = folder.path().join(name);
            let mut file = BufWriter::new(File::create(&path)?);
            write(&model, &mut file)?;
            file.flush()?;
            print!(
                "| {name} | {} | {:.0} | ",
                model.meshes,
                fs::metadata(&path)?.len() as f64 / 1e6
            );
            std::io::stdout().flush()?;
            if !Command::new(std::env::current_exe()?).env(FILE_VARIABLE, &path).status()?.success()
            {
                return Err(format!("{name} was not imported").into());
            }
            fs::remove_file(path)?;
        }
    }
    Ok(())
}

/// Prints the rest of the table's row.
fn measure(path: &Path) -> Result<()> {
    let (start, idle_bytes) = (Instant::now(), peak_bytes());
    let scene = cullet::import::load(path)?.scene;
    let (wall, triangles) = (start.elapsed().as_secs_f64(), scene.triangle_count());
    let (processor, bytes) = (processor_seconds(), (peak_bytes() - idle_bytes) / triangles as f64);
    println!("{triangles} | {wall:.3} | {processor:.3} | {bytes:.0} |");
    Ok(())
}

/// Of all threads together, in the kernel too.
fn processor_seconds() -> f64 {
    let Ok(threads) = fs::read_dir("/proc/self/task") else { return f64::NAN };
    let nanoseconds = |thread: fs::DirEntry| {
        let counts = fs::read_to_string(thread.path().join("schedstat")).ok()?;
        counts.split(' ').next()?.parse::<f64>().ok()
    };
    threads.flatten().map(|thread| nanoseconds(thread).unwrap_or(f64::NAN)).sum::<f64>() / 1e9
}

fn peak_bytes() -> f64 {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status.split_whitespace().skip_while(|&word| word != "VmHWM:").nth(1);
    kibibytes.and_then(|number| number.parse().ok()).unwrap_or(f64::NAN) * 1024.0
}
