//! The disk as a snapshot: each answer stays the same until `refresh`.

use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::{Entry, ReadError, Snapshot};

use crate::decode::{MAX_FILE_BYTES, decode};
use crate::stamp::{Memo, Sources};
use crate::walk::{Listing, walk};

pub struct Disk {
    bytes: Memo<Result<Vec<u8>, ReadError>>,
    texts: Memo<Result<Arc<str>, ReadError>>,
    entries: Memo<Vec<Entry>>,
    listings: Memo<Arc<Listing>>,
    kinds: Memo<Option<Kind>>,
    /// Files and folders that are taken to be gone.
    hidden: Vec<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    File,
    Dir,
}

impl Default for Disk {
    fn default() -> Self {
        Self {
            bytes: Memo::new(|path, sources| read(path, sources)),
            texts: Memo::new(|path, sources| Ok(decode(&read(path, sources)?)?.into())),
            entries: Memo::new(|dir, _| entries(dir)),
            listings: Memo::new(|dir, sources| Arc::new(walk(dir, sources))),
            kinds: Memo::new(|path, _| {
                let metadata = fs::metadata(path).ok()?;
                Some(if metadata.is_dir() { Kind::Dir } else { Kind::File })
            }),
            hidden: Vec::new(),
        }
    }
}

impl Disk {
    /// The disk as it would be with these files and folders deleted.
    pub fn without(hidden: Vec<PathBuf>) -> Self {
        Self { hidden, ..Self::default() }
    }

    fn shows(&self, path: &Path) -> bool {
        !self.hidden.iter().any(|it| path.starts_with(it))
    }

    /// Catches up with the disk, and tells whether any answer given so far has changed.
    pub fn refresh(&self) -> bool {
        self.bytes.refresh()
            | self.texts.refresh()
            | self.entries.refresh()
            | self.listings.refresh()
            | self.kinds.refresh()
    }

    /// Frees all that was read. Changes to it are no longer noticed.
    pub fn forget(&self) {
        self.bytes.clear();
        self.texts.clear();
        self.entries.clear();
        self.listings.clear();
        self.kinds.clear();
    }

    pub fn is_dir(&self, path: &Path) -> bool {
        self.shows(path) && self.kinds.get(path) == Some(Kind::Dir)
    }

    /// The folders that `files_under(dir)` could not open.
    pub fn closed_under(&self, dir: &Path) -> Vec<PathBuf> {
        self.listings.get(dir).closed.clone()
    }
}

impl Snapshot for Disk {
    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        if self.shows(path) { self.bytes.get(path) } else { Err(ReadError::Missing) }
    }

    fn text(&self, path: &Path) -> Result<Arc<str>, ReadError> {
        if self.shows(path) { self.texts.get(path) } else { Err(ReadError::Missing) }
    }

    fn entries(&self, dir: &Path) -> Vec<Entry> {
        let mut entries = self.entries.get(dir);
        entries.retain(|it| self.hidden.is_empty() || self.shows(&dir.join(&it.name)));
        entries
    }

    fn files_under(&self, dir: &Path) -> Vec<PathBuf> {
        self.listings.get(dir).files.iter().filter(|it| self.shows(it)).cloned().collect()
    }

    fn exists(&self, path: &Path) -> bool {
        self.shows(path) && self.kinds.get(path).is_some()
    }
}

fn read(path: &Path, sources: &Sources) -> Result<Vec<u8>, ReadError> {
    let length = match sources.file_length() {
        Some(length) => length,
        None => match fs::metadata(path).map_err(read_error)? {
            metadata if metadata.is_file() => metadata.len(),
            // Reading a pipe or a device might never end.
            _ => return Err(ReadError::Unreadable("it is not a regular file".into())),
        },
    };
    if length > MAX_FILE_BYTES {
        return Err(ReadError::TooLarge { mebibytes: MAX_FILE_BYTES >> 20 });
    }
    // `fs::read` would ask for the size again. One byte more finds the end without growing.
    let mut bytes = Vec::with_capacity(length as usize + 1);
    let file = fs::File::open(path).map_err(read_error)?;
    file.take(u64::MAX).read_to_end(&mut bytes).map_err(read_error)?;
    Ok(bytes)
}

fn read_error(error: io::Error) -> ReadError {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => ReadError::Missing,
        _ => ReadError::Unreadable(error.to_string()),
    }
}

fn entries(dir: &Path) -> Vec<Entry> {
    let entry = |found: fs::DirEntry| Entry {
        name: found.file_name().to_string_lossy().into_owned(),
        is_dir: found
            .file_type()
            .is_ok_and(|kind| kind.is_dir() || kind.is_symlink() && found.path().is_dir()),
    };
    let mut entries: Vec<Entry> =
        fs::read_dir(dir).into_iter().flatten().flatten().map(entry).collect();
    entries.sort();
    entries
}
