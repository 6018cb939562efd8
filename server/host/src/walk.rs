//! Listing a project's own files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use ignore::{DirEntry, WalkBuilder};

use crate::stamp::Sources;

/// Folders of dependencies, output and tools' state, skipped even where git does not ignore them.
const FOREIGN: &[&str] = &[
    ".cache",
    ".forewarn",
    ".git",
    ".gradle",
    ".hg",
    ".jj",
    ".next",
    ".svn",
    ".terraform",
    ".tox",
    ".venv",
    "__pycache__",
    "bower_components",
    "node_modules",
    "site-packages",
    "target",
    "vendor",
];

/// Folders that are output, with copies of migrations, only beside a file that builds into them.
const BUILT: &[(&str, &[&str])] =
    &[("build", &["build.gradle", "build.gradle.kts"]), ("dist", &["package.json"])];

#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Listing {
    pub(crate) files: Vec<PathBuf>,
    /// The folders that could not be opened.
    pub(crate) closed: Vec<PathBuf>,
}

/// `root` itself is always entered, whatever its name and whether or not git ignores it.
pub(crate) fn walk(root: &Path, sources: &mut Sources) -> Listing {
    let real_root = crate::real_path(root);
    let walker = WalkBuilder::new(root)
        .hidden(false)
        .ignore(false)
        .require_git(root.ancestors().any(|dir| dir.join(".git").exists()))
        .follow_links(true)
        .filter_entry(move |entry| is_own(entry, &real_root))
        .build();
    let mut listing = Listing::default();
    for entry in walker {
        match entry {
            Ok(entry) if is_dir(&entry) => sources.add(entry.path()),
            Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                if entry.file_name() == ".gitignore" {
                    sources.add(entry.path());
                }
                listing.files.push(entry.into_path());
            }
            Ok(_) => {}
            Err(ignore::Error::WithPath { path, .. }) if path.is_dir() => listing.closed.push(path),
            // A dangling link holds nothing, and a link to a parent nothing new.
            Err(_) => {}
        }
    }
    // The order of paths, without cutting each into its parts at every comparison.
    let lowest = |byte: &u8| if std::path::is_separator(char::from(*byte)) { 0 } else { *byte };
    listing.files.sort_by_cached_key(|it| {
        it.as_os_str().as_encoded_bytes().iter().map(lowest).collect::<Vec<u8>>()
    });
    listing.closed.sort();
    listing
}

fn is_dir(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn is_own(entry: &DirEntry, real_root: &Path) -> bool {
    if !is_dir(entry) {
        return true;
    }
    let path = entry.path();
    if entry.path_is_symlink() {
        // What lies inside the project is listed under its real name.
        let target = crate::real_path(path);
        if target.starts_with(real_root) || real_root.starts_with(&target) {
            return false;
        }
    }
    // A worktree kept inside the project is a second copy of it.
    !is_foreign(path) && !is_linked_worktree(path)
}

/// Whether a folder holds dependencies or what a build made.
pub fn is_foreign(dir: &Path) -> bool {
    let name = dir.file_name().and_then(OsStr::to_str).unwrap_or_default();
    let is_beside = |manifest: &&str| dir.with_file_name(manifest).exists();
    FOREIGN.contains(&name)
        || BUILT.iter().any(|(built, manifests)| name == *built && manifests.iter().any(is_beside))
}

pub(crate) fn is_linked_worktree(dir: &Path) -> bool {
    let pointer = dir.join(".git");
    pointer.is_file()
        && std::fs::read_to_string(pointer).is_ok_and(|text| {
            let git_dir = Path::new(text.trim_end());
            git_dir.parent().is_some_and(|parent| parent.ends_with("worktrees"))
        })
}
