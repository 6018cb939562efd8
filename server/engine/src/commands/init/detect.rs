//! Which clients the project or its user has, and how they can start Forewarn.

use std::env;
use std::path::PathBuf;

use forewarn_base::Snapshot;
use forewarn_gate::wiring::{Client, Program};
use forewarn_host::{Disk, real_path, relative};

use crate::agents::Site;

pub(super) fn clients(disk: &Disk, site: &Site) -> Vec<Client> {
    let is_found = |client: &Client| {
        client.marks().iter().any(|name| disk.exists(&site.root.join(name)))
            || site.user_dir(*client).is_some_and(|dir| disk.is_dir(&dir))
            || client.programs().iter().any(|name| is_on_path(disk, name))
    };
    Client::ALL.into_iter().filter(is_found).collect()
}

/// The project's own copy if that is what is running, as after `npm install` or in a virtual
/// environment. Not on Windows, where each client has a shell of its own.
pub(super) fn program(disk: &Disk, site: &Site) -> Program {
    let own = || {
        let (running, top) = (real_path(&env::current_exe().ok()?), real_path(&site.root));
        let path = running.starts_with(&top).then(|| relative(&top, &running))?;
        // npm's launcher, whose place is the same on every platform.
        let path = match path.split_once("node_modules/") {
            Some((package, _)) => format!("{package}node_modules/.bin/forewarn"),
            None => path,
        };
        Program::in_project(&path).filter(|_| cfg!(unix) && disk.exists(&top.join(&path)))
    };
    own().unwrap_or(Program::OnPath)
}

/// Whether the hooks that `init` writes from here find their program.
pub(in crate::commands) fn hooks_can_start(disk: &Disk, site: &Site) -> bool {
    program(disk, site) != Program::OnPath || is_on_path(disk, "forewarn")
}

fn is_on_path(disk: &Disk, program: &str) -> bool {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let is_in = |dir: PathBuf| {
        let mut paths = endings.iter().map(|ending| dir.join(format!("{program}{ending}")));
        paths.any(|path| disk.exists(&path) && !disk.is_dir(&path))
    };
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter(|it| it.is_absolute())
        .any(is_in)
}
