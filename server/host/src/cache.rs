//! Folders for what may be deleted at any time, outside every project.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// A folder in the user's own cache, which is made if it is missing.
pub fn cache_dir(name: &str) -> io::Result<PathBuf> {
    let variable = if cfg!(windows) { "LOCALAPPDATA" } else { "XDG_CACHE_HOME" };
    let stated = env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    let base = stated.or_else(|| Some(env::home_dir()?.join(".cache")));
    let dir = base.ok_or(io::Error::other("there is no home folder"))?.join("forewarn").join(name);
    fs::create_dir_all(&dir).map(|()| dir)
}

/// Writes a file unless it has this text already, so that a program reading it is not disturbed.
pub fn keep_in_cache(path: &Path, text: &str) -> io::Result<()> {
    if fs::read(path).is_ok_and(|it| it == text.as_bytes()) {
        Ok(())
    } else {
        fs::write(path, text)
    }
}
