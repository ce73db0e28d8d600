//! The `cullet` command. It uses only the library's public API.

mod args;
mod bake;
mod bench;
mod capture;
mod compare;
mod files;
mod flight;
mod info;
mod load;
mod render;
mod report;
mod stage;
mod trace;
mod verify;
#[cfg(feature = "viewer")]
mod viewer;

use std::process::ExitCode;

use anyhow::{Context, Result};

use args::{BadUsage, Cli, Command};

fn main() -> ExitCode {
    let result = run(Cli::read().command);
    let Err(error) = result else { return ExitCode::SUCCESS };
    report::say(&format!("error: {error:#}"));
    ExitCode::from(if error.is::<BadUsage>() { 2 } else { 1 })
}

fn run(command: Command) -> Result<()> {
    // Left to itself, rayon panics where it cannot have its threads.
    rayon::ThreadPoolBuilder::new().build_global().context("cannot start threads")?;
    match command {
        #[cfg(feature = "viewer")]
        Command::View { options, window } => viewer::run(options, window),
        Command::Render { options, files, capture } => render::run(&options, &files, capture),
        Command::Bench { options, compare: true, .. } => compare::run(&options),
        Command::Bench { options, files, profile, .. } => bench::run(&options, &files, &profile),
        Command::Verify { options, lod_frames } => verify::run(&options, lod_frames),
        Command::Info { options } => info::run(&options),
        Command::Bake(options) => bake::run(&options),
    }
}
