//! A read-only view of files, so that analysis needs no I/O of its own.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadError {
    #[error("there is no such file")]
    Missing,
    #[error("{0}")]
    Unreadable(String),
    #[error("it is over the limit of {mebibytes} MiB for one file; split it")]
    TooLarge { mebibytes: u64 },
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Entry {
    pub name: String,
    pub is_dir: bool,
}

/// The disk, the disk under unsaved buffers, or files in memory. Paths are absolute.
pub trait Snapshot: Send + Sync {
    /// The file as stored, for checksums.
    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError>;

    /// The decoded text, without a byte order mark. Every range counts bytes of this text.
    fn text(&self, path: &Path) -> Result<Arc<str>, ReadError>;

    /// What a folder holds, sorted by name; nothing if there is no such folder.
    fn entries(&self, dir: &Path) -> Vec<Entry>;

    /// The project's own files at any depth, sorted: not what git ignores, nor dependencies.
    fn files_under(&self, dir: &Path) -> Vec<PathBuf>;

    fn exists(&self, path: &Path) -> bool;

    fn has_byte_order_mark(&self, path: &Path) -> bool {
        self.bytes(path).is_ok_and(|bytes| bytes.starts_with("\u{FEFF}".as_bytes()))
    }
}

/// Files that exist only in memory.
#[derive(Clone, Debug, Default)]
pub struct MemorySnapshot {
    pub(crate) files: BTreeMap<PathBuf, Arc<str>>,
}

impl MemorySnapshot {
    pub fn insert(&mut self, path: impl Into<PathBuf>, text: &str) {
        self.files.insert(path.into(), text.into());
    }
}

impl Snapshot for MemorySnapshot {
    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        self.text(path).map(|text| text.as_bytes().to_vec())
    }

    fn text(&self, path: &Path) -> Result<Arc<str>, ReadError> {
        self.files.get(path).cloned().ok_or(ReadError::Missing)
    }

    fn entries(&self, dir: &Path) -> Vec<Entry> {
        let entry = |path: &PathBuf| {
            let mut parts = path.strip_prefix(dir).ok()?.iter();
            let name = parts.next()?.to_string_lossy().into_owned();
            Some(Entry { name, is_dir: parts.next().is_some() })
        };
        let entries: BTreeSet<Entry> = self.files.keys().filter_map(entry).collect();
        entries.into_iter().collect()
    }

    fn files_under(&self, dir: &Path) -> Vec<PathBuf> {
        self.files.keys().filter(|path| path.starts_with(dir)).cloned().collect()
    }

    fn exists(&self, path: &Path) -> bool {
        self.files.keys().any(|file| file.starts_with(path))
    }
}
