//! The file that keeps a project's per-file facts between runs.

use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Duration;
use std::{env, fs};

use tempfile::NamedTempFile;

use crate::runs::is_folder;
use crate::{STATE_DIR, state_dir};

const CACHE: &str = "cache";
const FACTS: &str = "facts";
/// A staged file that is older was left by a writer that was killed.
const LONGEST_WRITE: Duration = Duration::from_secs(600);

/// Tells this program from every other build. Ask early: an upgrade may replace its file.
pub fn build_identity() -> Option<&'static str> {
    static IDENTITY: LazyLock<Option<String>> = LazyLock::new(|| {
        let program = fs::metadata(env::current_exe().ok()?).ok()?;
        let times = (program.modified().ok()?, program.created().ok());
        Some(format!("{} {} {times:?}", env!("CARGO_PKG_VERSION"), program.len()))
    });
    IDENTITY.as_deref()
}

/// `.forewarn/cache`. No link is followed, as a cloned repository may have put it there.
pub struct CacheFolder<'a>(pub &'a Path);

impl CacheFolder<'_> {
    pub fn read(&self, most_bytes: usize) -> Option<Vec<u8>> {
        let path = self.dir().join(FACTS);
        let found = path.symlink_metadata().ok()?;
        let is_ours = self.is_there() && found.is_file() && found.len() <= most_bytes as u64;
        is_ours.then(|| fs::read(path).ok()).flatten()
    }

    /// Whole or not at all, however the process ends.
    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(state_dir(self.0)?.join(CACHE))?;
        if !self.is_there() {
            return Err(io::Error::other(format!("`{STATE_DIR}/{CACHE}` is a link")));
        }
        for entry in fs::read_dir(self.dir())?.flatten().filter(|it| it.file_name() != FACTS) {
            let age =
                entry.metadata().and_then(|it| it.modified()).ok().and_then(|it| it.elapsed().ok());
            if age.is_some_and(|it| it > LONGEST_WRITE) {
                let _ = fs::remove_file(entry.path());
            }
        }
        let mut staged = NamedTempFile::new_in(self.dir())?;
        staged.write_all(bytes)?;
        staged.persist(self.dir().join(FACTS))?;
        Ok(())
    }

    /// Gives the bytes that it held. Of a link, only the link goes.
    pub fn clear(&self) -> io::Result<u64> {
        if !is_folder(&self.0.join(STATE_DIR)) || self.dir().symlink_metadata().is_err() {
            return Ok(0);
        }
        if !self.is_there() {
            return fs::remove_file(self.dir()).map(|()| 0);
        }
        let sizes = fs::read_dir(self.dir())?.flatten().filter_map(|it| it.metadata().ok());
        let bytes = sizes.map(|it| it.len()).sum();
        fs::remove_dir_all(self.dir()).map(|()| bytes)
    }

    fn dir(&self) -> PathBuf {
        self.0.join(STATE_DIR).join(CACHE)
    }

    fn is_there(&self) -> bool {
        is_folder(&self.0.join(STATE_DIR)) && is_folder(&self.dir())
    }
}
