//! The `cullet` command. It uses only the library's public API.

mod args;
mod bench;
mod compare;
mod files;
mod flight;
mod info;
mod render;
mod report;
mod stage;
mod verify;

use std::process::ExitCode;

use clap::Parser;

use args::{BadUsage, Cli, Command};

fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Render { options, files } => render::run(&options, &files),
        Command::Bench { options, compare: true, .. } => compare::run(&options),
        Command::Bench { options, files, .. } => bench::run(&options, &files),
        Command::Verify { options, lod_frames } => verify::run(&options, lod_frames),
        Command::Info { options } => info::run(&options),
    };
    let Err(error) = result else { return ExitCode::SUCCESS };
    report::say(&format!("error: {error:#}"));
    ExitCode::from(if error.is::<BadUsage>() { 2 } else { 1 })
}
