//! What can go wrong with the store, and which of it is damage.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{ErrorCode, ffi};

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error(
        "the store `{0}` has version {1}, which needs a newer Forewarn: update Forewarn, or move \
         its folder away to start afresh"
    )]
    Newer(PathBuf, u32),
    #[error("the store `{0}` cannot be used: {1}")]
    Unusable(PathBuf, String),
}

#[derive(Clone, Debug)]
pub(super) enum Fault {
    Missing,
    /// With how, in words that quote nothing from the file.
    Damaged(&'static str),
    Newer(u32),
    Unusable(String),
}

pub(super) const BAD_PAGE: Fault = Fault::Damaged("a page is malformed or missing");
pub(super) const BUSY: &str = "another process has held it for seconds, so try again";
const READ_ONLY: &str = "it is read-only, so nothing can be recorded: make its folder writable";
const FULL: &str = "the disk is full";

impl Fault {
    pub(super) fn at(self, path: &Path) -> StoreError {
        let why = match self {
            Self::Newer(version) => return StoreError::Newer(path.to_owned(), version),
            Self::Missing => "it keeps being removed".to_owned(),
            Self::Damaged(how) => format!("it is damaged: {how}"),
            Self::Unusable(why) => why,
        };
        StoreError::Unusable(path.to_owned(), why)
    }
}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Self {
        let cause = match &error {
            rusqlite::Error::SqliteFailure(cause, _) => cause,
            rusqlite::Error::SqlInputError { error, .. } => error,
            _ => return Self::Unusable(error.to_string()),
        };
        match (cause.code, cause.extended_code.get()) {
            (ErrorCode::NotADatabase, _) => Self::Damaged("it is not a database"),
            (ErrorCode::DatabaseCorrupt, _) | (_, ffi::SQLITE_IOERR_SHORT_READ) => BAD_PAGE,
            (ErrorCode::DatabaseBusy, _) => Self::Unusable(BUSY.into()),
            (ErrorCode::ReadOnly, _) => Self::Unusable(READ_ONLY.into()),
            (ErrorCode::DiskFull, _) => Self::Unusable(FULL.into()),
            (_, ffi::SQLITE_ERROR) if names_unknown_part(&error.to_string()) => {
                Self::Damaged("its tables are not ours")
            }
            _ => Self::Unusable(error.to_string()),
        }
    }
}

/// SQLite has no code of its own for these.
fn names_unknown_part(message: &str) -> bool {
    let signs = ["no such table", "no such column", "no column named", "unsupported file format"];
    signs.iter().any(|it| message.contains(it))
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Unusable(match error.kind() {
            _ if is_read_only(&error) => READ_ONLY.into(),
            io::ErrorKind::StorageFull => FULL.into(),
            _ => error.to_string(),
        })
    }
}

pub(super) fn is_read_only(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
}
