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
    let levels = dir.ancestors().take_while(|level| *level == dir || level.starts_with(top));
    let own = levels.flat_map(|level| {
        let python = VIRTUAL_ENVIRONMENTS.map(|name| level.join(name).join(SCRIPTS));
        [level.join("node_modules").join(".bin")]
            .into_iter()
            .chain(python)
            .chain([level.join("bin")])
    });
    let active = env::var_os("VIRTUAL_ENV").map(|root| Path::new(&root).join(SCRIPTS));
    let path = env::var_os("PATH").unwrap_or_default();
    // A relative entry would mean wherever we happen to have been started.
    let installed = active.into_iter().chain(env::split_paths(&path)).filter(|it| it.is_absolute());
    let first_in = |folders: Vec<PathBuf>| {
        names.iter().find_map(|name| folders.iter().find_map(|folder| program_in(folder, name)))
    };
    first_in(own.collect()).or_else(|| first_in(installed.collect()))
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
