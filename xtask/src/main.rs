//! Chores for Forewarn's developers: `cargo xtask --help`.

mod bench;
mod generate;
#[cfg(test)]
mod layers;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Write the parts of the docs that come from the code
    Generate {
        /// Write nothing, and fail if any is stale
        #[arg(long)]
        check: bool,
    },
    /// Measure speed and memory, beside squawk
    Bench(bench::BenchArgs),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Generate { check } => generate::run(check).map_err(anyhow::Error::msg),
        Task::Bench(args) => bench::run(&args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message:#}");
            ExitCode::FAILURE
        }
    }
}

fn repository() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}
