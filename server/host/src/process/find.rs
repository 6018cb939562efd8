//! Finding an installed program. Nothing is ever downloaded, so `npx` and its kin are never used.

use std::env;
use std::path::{Path, PathBuf};

const SCRIPTS: &str = if cfg!(windows) { "Scripts" } else { "bin" };
const SUFFIXES: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat"] } else { &[""] };
const VIRTUAL_ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];

/// The project's own copy, in `dir` or above it as far as `top`, and else the one on `PATH`.
/// `names` are the program's names, best first. Links are not resolved, as a virtual
/// environment's Python depends on that.
pub fn find_program(names: &[&str], dir: &Path, top: &Path) -> Option<PathBuf> {
    let own = levels(dir, top).flat_map(|level| managed(level).chain([level.join("bin")]));
    let active = env::var_os("VIRTUAL_ENV").map(|root| Path::new(&root).join(SCRIPTS));
    let path = env::var_os("PATH").unwrap_or_default();
    // A relative entry would mean wherever we happen to have been started.
    let installed = active.into_iter().chain(env::split_paths(&path)).filter(|it| it.is_absolute());
    let first_in = |folders: Vec<PathBuf>| {
        names.iter().find_map(|name| folders.iter().find_map(|folder| program_in(folder, name)))
    };
    first_in(own.collect()).or_else(|| first_in(installed.collect()))
}

/// `PATH` as it is with the project's environments active. Nothing if that changes nothing.
pub fn own_search_path(dir: &Path, top: &Path) -> Option<String> {
    let own: Vec<PathBuf> = levels(dir, top).flat_map(managed).filter(|it| it.is_dir()).collect();
    let path = env::var_os("PATH").filter(|_| !own.is_empty())?;
    env::join_paths(own.into_iter().chain(env::split_paths(&path))).ok()?.into_string().ok()
}

fn levels<'a>(dir: &'a Path, top: &'a Path) -> impl Iterator<Item = &'a Path> {
    dir.ancestors().take_while(move |level| *level == dir || level.starts_with(top))
}

/// Where package managers put the programs of a folder.
fn managed(level: &Path) -> impl Iterator<Item = PathBuf> {
    let python = VIRTUAL_ENVIRONMENTS.map(|name| level.join(name).join(SCRIPTS));
    [level.join("node_modules").join(".bin")].into_iter().chain(python)
}

fn program_in(folder: &Path, name: &str) -> Option<PathBuf> {
    SUFFIXES.iter().map(|suffix| folder.join(format!("{name}{suffix}"))).find(|it| is_program(it))
}

#[cfg(unix)]
fn is_program(path: &Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
}

#[cfg(not(unix))]
fn is_program(path: &Path) -> bool {
    path.is_file()
}
