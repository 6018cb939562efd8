//! Which clients the project or its user has.

use std::env;
use std::path::PathBuf;

use forewarn_base::Snapshot;
use forewarn_gate::wiring::Client;
use forewarn_host::Disk;

use crate::agents::Site;

pub(super) fn clients(disk: &Disk, site: &Site) -> Vec<Client> {
    let is_found = |client: &Client| {
        client.marks().iter().any(|name| disk.exists(&site.root.join(name)))
            || site.user_dir(*client).is_some_and(|dir| disk.is_dir(&dir))
            || client.programs().iter().any(|name| is_on_path(disk, name))
    };
    Client::ALL.into_iter().filter(is_found).collect()
}

/// A client starts a hook by `PATH` alone, and so finds no copy that only the project has.
pub(in crate::commands) fn is_on_path(disk: &Disk, program: &str) -> bool {
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd"] } else { &[""] };
    let is_in = |dir: PathBuf| {
        let mut paths = endings.iter().map(|ending| dir.join(format!("{program}{ending}")));
        paths.any(|path| disk.exists(&path) && !disk.is_dir(&path))
    };
    env::split_paths(&env::var_os("PATH").unwrap_or_default())
        .filter(|it| it.is_absolute())
        .any(is_in)
}
