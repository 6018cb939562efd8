//! `cargo xtask bench`: Forewarn beside squawk, in one run. `docs/performance.md` has the method.

mod client;
mod commands;
mod projects;
mod servers;
mod table;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};

use self::projects::Project;

const MIGRATIONS: usize = 1000;

#[derive(Args)]
pub struct BenchArgs {
    /// Projects to measure, in place of the generated ones
    #[arg(value_name = "FOLDER")]
    folders: Vec<PathBuf>,
    /// The program to measure [default: a fresh release build]
    #[arg(long, value_name = "PATH")]
    forewarn: Option<PathBuf>,
    /// The peer
    #[arg(long, value_name = "PATH", default_value = "squawk")]
    squawk: PathBuf,
    /// How many runs of a command make a median
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// Measure only these parts
    #[arg(long, value_delimiter = ',')]
    only: Vec<Part>,
    /// Generate the projects in this new folder, and leave them there for a profiler
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    Check,
    Edit,
    Memory,
    Growth,
    Bulk,
}

/// The two programs, and how often to run each.
struct Bench {
    forewarn: PathBuf,
    squawk: PathBuf,
    runs: usize,
}

pub fn run(args: &BenchArgs) -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "the benchmark reads memory from /proc, so it needs Linux");
    let bench = Bench::new(args)?;
    let wants = |part| args.only.is_empty() || args.only.contains(&part);
    let measure = |project: &Project| -> Result<()> {
        println!("\n## {}\n", project.title);
        table::head();
        if wants(Part::Check) {
            bench.check(project)?;
        }
        if wants(Part::Edit) {
            bench.edit(project)?;
        }
        if wants(Part::Memory) {
            bench.memory(project)?;
        }
        Ok(())
    };
    if !args.folders.is_empty() {
        return args.folders.iter().try_for_each(|it| measure(&Project::of(&bench.forewarn, it)?));
    }
    let scratch = tempfile::tempdir()?;
    let dir = std::path::absolute(args.keep.as_deref().unwrap_or(scratch.path()))?;
    let history = Project::with_history(&dir, MIGRATIONS)?;
    measure(&history)?;
    if wants(Part::Growth) {
        let longer = Project::with_history(&dir, 10 * MIGRATIONS)?;
        bench.growth("check --all", "migrations", [&history, &longer])?;
        for dialect in ["postgresql", "mysql", "sqlite"] {
            let of_length = |length| Project::with_rollbacks(&dir, dialect, length);
            let (short, long) = (of_length(MIGRATIONS)?, of_length(10 * MIGRATIONS)?);
            bench.growth("check --all", "migrations with rollbacks", [&short, &long])?;
        }
        let code = [Project::with_code(&dir, 500)?, Project::with_code(&dir, 5000)?];
        for command in ["check --all", "discover", "optimize"] {
            bench.growth(command, "source files", code.each_ref())?;
        }
    }
    if wants(Part::Bulk) {
        for project in Project::with_rows(&dir, 500_000)? {
            bench.alone(&project)?;
        }
    }
    history.commit()?;
    measure(&Project { title: format!("{}, in git", history.title), ..history })
}

impl Bench {
    fn new(args: &BenchArgs) -> Result<Self> {
        // They are started in other folders.
        let anchored = |program: &Path| match program.components().count() {
            1 => Ok(program.to_owned()),
            _ => std::path::absolute(program),
        };
        let squawk = anchored(&args.squawk)?;
        let peer = version(&squawk).context("install it with `pip install squawk-cli`")?;
        let forewarn = match &args.forewarn {
            Some(path) => anchored(path)?,
            None => release_build()?,
        };
        let cores = std::thread::available_parallelism()?;
        println!("# {} beside {peer}, on {cores} cores", version(&forewarn)?);
        Ok(Self { forewarn, squawk, runs: args.runs.into() })
    }
}

fn version(program: &Path) -> Result<String> {
    let output = Command::new(program).arg("--version").output();
    let output = output.with_context(|| format!("`{}` did not start", program.display()))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn release_build() -> Result<PathBuf> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--locked", "--release", "--package", "forewarn"]);
    ensure!(cargo.current_dir(crate::repository()).status()?.success(), "the release build failed");
    let target = std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into());
    Ok(crate::repository().join(target).join("release/forewarn"))
}
