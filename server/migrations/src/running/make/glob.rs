//! The files that a name with `*`, `?` or `[...]` stands for in a Makefile.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use regex::Regex;

use crate::project::resolve;

pub(super) const MARKS: [char; 3] = ['*', '?', '['];

/// A name without marks stands for itself, whether or not it exists.
pub(super) fn paths(snapshot: &dyn Snapshot, dir: &Path, name: &str) -> Vec<PathBuf> {
    let start = if name.starts_with('/') { Path::new("/") } else { dir };
    name.split('/').fold(vec![start.to_owned()], |found, part| {
        if !part.contains(MARKS) {
            return found.iter().map(|it| resolve(it, part)).collect();
        }
        let spelt =
            [(r"\*", ".*"), (r"\?", "."), (r"\[!", "[^"), (r"\[", "["), (r"\]", "]"), (r"\-", "-")];
        let form = spelt.iter().fold(regex::escape(part), |it, (from, to)| it.replace(from, to));
        let Ok(form) = Regex::new(&format!("^{form}$")) else { return Vec::new() };
        let fits =
            |name: &str| form.is_match(name) && name.starts_with('.') == part.starts_with('.');
        let inside = |dir: &PathBuf| -> Vec<PathBuf> {
            snapshot
                .entries(dir)
                .iter()
                .filter(|it| fits(&it.name))
                .map(|it| dir.join(&it.name))
                .collect()
        };
        found.iter().flat_map(inside).collect()
    })
}

/// Where make globs by itself, `$(wildcard a/*)` is as good as `a/*`.
pub(super) fn without_wildcard(text: &str) -> String {
    let bare = pattern!(r"\$\(wildcard ([^()]*)\)").replace_all(text, "$1");
    pattern!(r"\$\(sort ([^()]*)\)").replace_all(&bare, "$1").into_owned()
}
