//! The folders whose code an editor may run: one file in the user's own config folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write as _};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::real_path;

const VERSION: u32 = 1;

#[derive(Debug, thiserror::Error)]
pub enum TrustError {
    #[error("there is no home folder to keep the trust list in: set HOME or XDG_CONFIG_HOME")]
    NoHome,
    #[error("the trust list `{0}` cannot be read ({1}): mend or delete it")]
    Unreadable(PathBuf, String),
    #[error("the trust list `{0}` has version {1}, which needs a newer Forewarn")]
    Newer(PathBuf, u32),
    #[error("the trust list `{0}` cannot be written: {1}")]
    Unwritable(PathBuf, io::Error),
    #[error(
        "the trust list `{0}` is inside the project, which could then trust itself: point \
         XDG_CONFIG_HOME elsewhere"
    )]
    InsideProject(PathBuf),
}

pub struct TrustList {
    pub path: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// Whether each is trusted. Links in the paths are resolved.
    folders: BTreeMap<PathBuf, bool>,
}

#[derive(Deserialize)]
struct Header {
    version: u32,
}

impl TrustList {
    pub fn of_user() -> Result<Self, TrustError> {
        // A relative one would start in whichever project is open.
        let named = |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
        let config = named("XDG_CONFIG_HOME")
            .or_else(|| named("APPDATA").filter(|_| cfg!(windows)))
            .or_else(|| Some(home()?.join(".config")));
        Ok(Self { path: config.ok_or(TrustError::NoHome)?.join("forewarn").join("trust.json") })
    }

    /// Each folder that was decided on, and whether it is trusted.
    pub fn folders(&self) -> Result<BTreeMap<PathBuf, bool>, TrustError> {
        let unreadable = |cause: String| TrustError::Unreadable(self.path.clone(), cause);
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(BTreeMap::new()),
            read => read.map_err(|cause| unreadable(cause.to_string()))?,
        };
        let malformed = |cause: serde_json::Error| unreadable(cause.to_string());
        let Header { version } = serde_json::from_slice(&bytes).map_err(malformed)?;
        if version > VERSION {
            return Err(TrustError::Newer(self.path.clone(), version));
        }
        Ok(serde_json::from_slice::<Stored>(&bytes).map_err(malformed)?.folders)
    }

    /// The decision on this folder, or else on the nearest one above it.
    pub fn decision(&self, folder: &Path) -> Result<Option<bool>, TrustError> {
        let (folder, decided) = (self.apart_from(folder)?, self.folders()?);
        Ok(folder.ancestors().find_map(|it| decided.get(it).copied()))
    }

    /// The folders in this one that were refused by name.
    pub fn refusals_in(&self, folder: &Path) -> Result<Vec<PathBuf>, TrustError> {
        let (folder, decided) = (real_path(folder), self.folders()?.into_iter());
        let refused = decided.filter(|(it, is_trusted)| !is_trusted && it.starts_with(&folder));
        Ok(refused.map(|(it, _)| it).collect())
    }

    /// A refusal also takes back the trust in every folder inside.
    pub fn decide(&self, folder: &Path, is_trusted: bool) -> Result<(), TrustError> {
        let folder = self.apart_from(folder)?;
        let unwritable = |cause| TrustError::Unwritable(self.path.clone(), cause);
        let _turn = self.lock().map_err(unwritable)?;
        let mut folders = self.folders()?;
        folders.retain(|known, _| is_trusted || !known.starts_with(&folder));
        folders.insert(folder, is_trusted);
        self.write(&Stored { version: VERSION, folders }).map_err(unwritable)
    }

    /// The folder's real path, unless the list came with it. A home folder is the user's own.
    fn apart_from(&self, folder: &Path) -> Result<PathBuf, TrustError> {
        let folder = real_path(folder);
        let holds_home = home().is_some_and(|home| real_path(&home).starts_with(&folder));
        if real_path(&self.path).starts_with(&folder) && !holds_home {
            return Err(TrustError::InsideProject(self.path.clone()));
        }
        Ok(folder)
    }

    /// Without it, one of two decisions made at once would be lost.
    fn lock(&self) -> io::Result<File> {
        self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let file = File::create(self.path.with_extension("lock"))?;
        file.lock()?;
        Ok(file)
    }

    fn write(&self, stored: &Stored) -> io::Result<()> {
        let path = real_path(&self.path);
        let mut staged = NamedTempFile::new_in(path.parent().unwrap_or(&path))?;
        writeln!(staged, "{}", serde_json::to_string_pretty(stored)?)?;
        staged.as_file().sync_all()?;
        staged.persist(&path)?;
        Ok(())
    }
}

fn home() -> Option<PathBuf> {
    std::env::home_dir().filter(|it| it.is_absolute())
}
