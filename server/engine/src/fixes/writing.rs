//! From fixed text to bytes on disk: each file in its own encoding, and the checksums in step.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use forewarn_base::{Proposal, ReadError, Snapshot};
use forewarn_host::{Overlay, Write, encode_like, relative, write_all};
use forewarn_migrations::{Checksums, checksums};

use crate::Error;

#[derive(Default)]
pub(crate) struct Writing {
    /// Each file's new bytes, and those that it must still hold.
    pub(super) files: BTreeMap<PathBuf, (Vec<u8>, Option<Vec<u8>>)>,
    pub(crate) notes: Vec<String>,
}

impl Writing {
    pub(crate) fn of(now: &Overlay<'_>, fixed: &Proposal<'_>, cwd: &Path) -> Result<Self, Error> {
        let mut writing = Self::default();
        for (path, text) in fixed.changed() {
            writing.add(now, path, text, cwd)?;
        }
        writing.match_new_files();
        let migrations = fixed.changed().keys().filter(|it| crate::engine::is_sql(it));
        let dirs: BTreeSet<&Path> = migrations.filter_map(|it| it.parent()).collect();
        dirs.into_iter().try_for_each(|dir| writing.add_checksums(now, dir, cwd))?;
        Ok(writing)
    }

    fn add(&mut self, now: &Overlay<'_>, path: &Path, text: &str, cwd: &Path) -> Result<(), Error> {
        let stored = stored(now, path, text).map_err(|cause| refusal(cwd, path, &cause))?;
        self.files.insert(path.to_owned(), stored);
        Ok(())
    }

    /// A new file is saved like one that it goes with, but without UTF-8's byte order mark, which
    /// would hide a marker on its first line from the tool.
    fn match_new_files(&mut self) {
        let (new, kept): (Vec<_>, Vec<_>) = self.files.iter_mut().partition(|it| it.1.1.is_none());
        for (path, (bytes, _)) in new {
            let like = kept.iter().find(|it| it.0.extension() == path.extension());
            let Some(old) = like.and_then(|it| it.1.1.as_deref()) else { continue };
            let old = old.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(old);
            if let Some(encoded) = encode_like(old, &String::from_utf8_lossy(bytes)) {
                *bytes = encoded;
            }
        }
    }

    fn add_checksums(&mut self, now: &Overlay<'_>, dir: &Path, cwd: &Path) -> Result<(), Error> {
        let open = now.buffers.iter().filter(|(path, _)| path.parent() == Some(dir));
        let unsaved =
            open.filter_map(|(path, text)| Some((path.clone(), stored(now, path, text).ok()?.0)));
        let changed = self.files.iter().map(|(path, (bytes, _))| (path.clone(), bytes.clone()));
        match checksums(now, dir, unsaved.collect(), changed.collect()) {
            Checksums::Absent => {}
            Checksums::Stale(note) => self.notes.push(note),
            Checksums::Fresh(file) => self.add(now, &file.path, &file.text, cwd)?,
        }
        Ok(())
    }

    /// All of the files, or none.
    pub(crate) fn write(&self, cwd: &Path) -> Result<(), Error> {
        write_all(&self.writes()).map_err(|error| refusal(cwd, &error.path, &error.cause))
    }

    pub(super) fn writes(&self) -> Vec<Write<'_>> {
        let files = self.files.iter();
        files.map(|(path, (content, old))| Write { path, content, replaces: old.clone() }).collect()
    }

    /// The files that are `new`, or else those that were there.
    pub(crate) fn names(&self, cwd: &Path, new: bool) -> Vec<String> {
        let wanted = self.files.iter().filter(|(_, (_, old))| old.is_none() == new);
        wanted.map(|(path, _)| relative(cwd, path)).collect()
    }
}

/// `text` as the file would store it, and what the file stores now.
fn stored(
    now: &Overlay<'_>,
    path: &Path,
    text: &str,
) -> Result<(Vec<u8>, Option<Vec<u8>>), String> {
    match now.disk.bytes(path) {
        Ok(old) => {
            let new = encode_like(&old, text).ok_or("it mixes encodings, so save it as UTF-8")?;
            Ok((new, Some(old)))
        }
        Err(ReadError::Missing) => Ok((text.into(), None)),
        Err(cause) => Err(cause.to_string()),
    }
}

fn refusal(cwd: &Path, path: &Path, cause: &dyn std::fmt::Display) -> Error {
    Error(format!("cannot write `{}`: {cause}. Nothing was changed.", relative(cwd, path)))
}
