//! Where a tool looks for its config.

use std::path::Path;

use forewarn_base::Snapshot;

/// A folder and those above it, as far as the top of its repository.
pub(super) fn upwards<'a>(files: &dyn Snapshot, dir: &'a Path) -> Vec<&'a Path> {
    up_to(files, dir, &[".git"])
}

/// A folder and those above it, as far as the first that has one of these.
pub(super) fn up_to<'a>(files: &dyn Snapshot, dir: &'a Path, marks: &[&str]) -> Vec<&'a Path> {
    let is_top = |dir: &Path| marks.iter().any(|it| files.exists(&dir.join(it)));
    let count = dir.ancestors().position(is_top).map_or(usize::MAX, |top| top + 1);
    dir.ancestors().take(count).collect()
}
