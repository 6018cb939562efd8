//! Noticing which of a project's files another program changed.

use std::collections::BTreeMap;
use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::stamp::Sources;
use crate::walk::walk;

/// A larger file is compared by `stat` alone.
const MOST_READ: u64 = 1 << 20;

/// The project's own files under a folder, at one moment.
pub struct Census {
    root: PathBuf,
    files: BTreeMap<PathBuf, Record>,
}

struct Record {
    stamp: Sources,
    content: u64,
}

impl Census {
    pub fn take(root: &Path) -> Self {
        let mut census = Self { root: root.to_owned(), files: BTreeMap::new() };
        census.changes();
        census
    }

    /// The files that were changed, created or removed since the last look, in order. One that was
    /// written again with the same bytes did not change.
    pub fn changes(&mut self) -> Vec<PathBuf> {
        let (mut old, mut changed) = (std::mem::take(&mut self.files), Vec::new());
        for path in walk(&self.root, &mut Sources::default()).files {
            let record = match old.remove(&path) {
                Some(record) if !record.stamp.may_have_changed() => record,
                before => {
                    let record = Record::of(&path);
                    if before.is_none_or(|it| it.content != record.content) {
                        changed.push(path.clone());
                    }
                    record
                }
            };
            self.files.insert(path, record);
        }
        changed.extend(old.into_keys());
        changed.sort();
        changed
    }
}

impl Record {
    fn of(path: &Path) -> Self {
        let mut stamp = Sources::default();
        stamp.add(path);
        Self { stamp, content: content(path).unwrap_or_default() }
    }
}

fn content(path: &Path) -> std::io::Result<u64> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    let metadata = file.metadata()?;
    if metadata.len() > MOST_READ {
        bytes = format!("{} {:?}", metadata.len(), metadata.modified()?).into_bytes();
    } else {
        file.read_to_end(&mut bytes)?;
    }
    let mut hasher = DefaultHasher::new();
    hasher.write(&bytes);
    Ok(hasher.finish())
}
