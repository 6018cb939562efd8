//! A project's files by name, without the copies of other projects that it keeps.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use forewarn_base::{Snapshot, name_of};

/// In lower case, and without `_`, `-` or `.`.
const COPIES: &[&str] = &[
    "3rdparty",
    "fixture",
    "fixtures",
    "snapshots",
    "template",
    "templates",
    "testdata",
    "testfixtures",
    "thirdparty",
    "vendor",
    "vendored",
    "yarn",
];
/// What lies right inside one of these is the project's own, whatever it is called.
const MEMBERS: &[&str] = &["apps", "crates", "libs", "packages", "services"];

pub(crate) struct Markers<'a> {
    files: &'a dyn Snapshot,
    root: &'a Path,
    by_name: BTreeMap<&'a str, Vec<&'a Path>>,
}

impl<'a> Markers<'a> {
    pub(crate) fn new(files: &'a dyn Snapshot, root: &'a Path, paths: &'a [PathBuf]) -> Self {
        let mut by_name: BTreeMap<&str, Vec<&Path>> = BTreeMap::new();
        for path in paths {
            by_name.entry(name_of(path)).or_default().push(path);
        }
        Self { files, root, by_name }
    }

    /// The files of each folder that have one of these names, in the names' order. A last `*` is
    /// any ending.
    pub(crate) fn by_folder(&self, names: &[&str]) -> BTreeMap<&'a Path, Vec<&'a Path>> {
        let mut folders: BTreeMap<&Path, Vec<&Path>> = BTreeMap::new();
        for name in names {
            let start = name.trim_end_matches('*');
            let fits = |it: &str| it == *name || start != *name && it.starts_with(start);
            let named = self.by_name.range(start..).take_while(|(it, _)| fits(it));
            for path in named.flat_map(|(_, paths)| paths) {
                folders.entry(path.parent().unwrap_or(self.root)).or_default().push(path);
            }
        }
        folders.retain(|_, paths| !is_in_copy(self.files, self.root, paths[0]));
        folders
    }
}

/// Whether a file belongs to a fixture, a template, a vendored project or a submodule.
pub fn is_in_copy(files: &dyn Snapshot, root: &Path, path: &Path) -> bool {
    let has = |dir: &Path, name: &str| files.exists(&dir.join(name));
    let is_copy = |dir: &Path| {
        let name = name_of(dir).to_lowercase();
        let is_member = dir.parent().is_some_and(|up| MEMBERS.contains(&name_of(up)));
        let is_named = COPIES.contains(&name.replace(['_', '-', '.'], "").as_str())
            || name.starts_with("template-");
        is_named && !is_member
            || name.contains("{{")
            || has(dir, "pyvenv.cfg")
            || has(dir, ".git") && has(root, ".git")
    };
    path.ancestors().skip(1).take_while(|up| *up != root && up.starts_with(root)).any(is_copy)
}
