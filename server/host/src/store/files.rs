//! The state folder, and the store's files in it. A cloned repository may have put links there, so
//! none is followed.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write as _};
use std::path::{Path, PathBuf};

use super::fault::is_read_only;

/// Where a project's state lives, under its top.
pub const STATE_DIR: &str = ".forewarn";
const NAME: &str = "store.db";
/// What SQLite adds to a database's name: nothing, and then for each file that it keeps beside it.
const ENDINGS: [&str; 4] = ["", "-wal", "-shm", "-journal"];

/// The project's state folder, which is made if it is missing, and ignores itself in git.
pub fn state_dir(root: &Path) -> io::Result<PathBuf> {
    let dir = root.join(STATE_DIR);
    if dir.symlink_metadata().is_err() {
        unless_there(fs::create_dir(&dir))?;
    }
    if !dir.symlink_metadata()?.is_dir() {
        return Err(io::Error::other(format!(
            "`{STATE_DIR}` is a link or a file, and must be a folder: remove it"
        )));
    }
    let ignore = dir.join(".gitignore");
    let opened = match ignore.symlink_metadata() {
        // Its maker was killed.
        Ok(found) if found.is_file() && found.len() == 0 => {
            File::options().write(true).open(ignore)
        }
        Ok(_) => return Ok(dir),
        Err(_) => File::create_new(ignore),
    };
    match unless_there(opened.and_then(|mut it| it.write_all(b"*\n"))) {
        Err(error) if !is_read_only(&error) => Err(error),
        _ => Ok(dir),
    }
}

fn unless_there(made: io::Result<()>) -> io::Result<()> {
    made.or_else(|error| if error.kind() == ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}

pub(super) struct Files {
    pub root: PathBuf,
    pub database: PathBuf,
}

/// The database and what SQLite keeps beside it, as they were at one time.
pub(super) struct Look([Option<Metadata>; ENDINGS.len()]);

impl Files {
    pub fn of(root: &Path) -> Self {
        Self { root: root.to_owned(), database: root.join(STATE_DIR).join(NAME) }
    }

    pub fn has_database(&self) -> bool {
        self.database.symlink_metadata().is_ok()
    }

    /// The database's path, with more at its end.
    pub fn beside(&self, ending: &str) -> PathBuf {
        self.database.with_file_name(format!("{NAME}{ending}"))
    }

    pub fn look(&self) -> Look {
        Look(ENDINGS.map(|it| self.beside(it).symlink_metadata().ok()))
    }

    pub fn log_bytes(&self) -> u64 {
        self.beside("-wal").symlink_metadata().map_or(0, |it| it.len())
    }

    /// A name for a damaged store that no file has yet.
    pub fn free_name(&self, time: i64) -> String {
        let is_taken = |name: &str| {
            let path = |ending| self.database.with_file_name(format!("{name}{ending}"));
            ENDINGS.iter().any(|it| path(it).symlink_metadata().is_ok())
        };
        let mut names = (time..).map(|it| format!("{NAME}.damaged-{it}"));
        names.find(|it| !is_taken(it)).unwrap_or_default()
    }

    /// The database goes first: whoever finds it missing moves what a killed process left.
    pub fn set_aside(&self, name: &str) -> io::Result<()> {
        ENDINGS.iter().try_for_each(|ending| {
            let new = self.database.with_file_name(format!("{name}{ending}"));
            match fs::rename(self.beside(ending), new) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                moved => moved,
            }
        })
    }
}

impl Look {
    pub fn database_bytes(&self) -> Option<u64> {
        self.0[0].as_ref().map(Metadata::len)
    }

    pub fn log_bytes(&self) -> u64 {
        self.0[1].as_ref().map_or(0, Metadata::len)
    }

    pub fn has_only_plain_files(&self) -> bool {
        self.0.iter().flatten().all(Metadata::is_file)
    }

    pub fn has_same_database(&self, other: &Self) -> bool {
        self.0[0].as_ref().map(identity) == other.0[0].as_ref().map(identity)
    }

    pub fn has_same_files(&self, other: &Self) -> bool {
        let mut pairs = self.0.iter().zip(&other.0);
        pairs.all(|(one, other)| one.as_ref().map(identity) == other.as_ref().map(identity))
    }
}

#[cfg(unix)]
fn identity(file: &Metadata) -> impl PartialEq + use<> {
    use std::os::unix::fs::MetadataExt;
    (file.dev(), file.ino())
}

#[cfg(not(unix))]
fn identity(file: &Metadata) -> impl PartialEq + use<> {
    file.created().ok()
}
