//! A folder's files, where git cannot say which of them changed.

use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use crate::walk::{is_foreign, is_linked_worktree};

/// An agent may be started in a folder that is no project, such as the home folder.
const MOST_ENTRIES: usize = 50_000;

/// From `root`.
pub(super) fn every_file(root: &Path) -> Vec<PathBuf> {
    let files = list(root, true);
    // A repository further up may ignore the whole project.
    if files.is_empty() { list(root, false) } else { files }
}

fn list(root: &Path, heeds_parents: bool) -> Vec<PathBuf> {
    let is_dir = |entry: &DirEntry| entry.file_type().is_some_and(|kind| kind.is_dir());
    let is_own = move |entry: &DirEntry| match is_dir(entry) {
        true => !is_foreign(entry.path()) && !is_linked_worktree(entry.path()),
        false => entry.file_name() != ".git",
    };
    let walker = WalkBuilder::new(root)
        .hidden(false)
        .ignore(false)
        .parents(heeds_parents)
        .require_git(false)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(is_own)
        .build();
    let files = walker.take(MOST_ENTRIES).flatten().filter(|entry| !is_dir(entry));
    files.filter_map(|entry| Some(entry.path().strip_prefix(root).ok()?.to_owned())).collect()
}
