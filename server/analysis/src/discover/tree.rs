//! A project's files, and how a report cites them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::{LineIndex, Location, Snapshot, name_of, shared_folders};
use forewarn_code::{File, is_vendored};
use serde::{Deserialize, Serialize};

use super::roles::{Role, role};
use crate::Codebase;
use crate::copied::is_surely_copied;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    pub line: usize,
}

impl std::fmt::Display for Place {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}:{}", self.path, self.line)
    }
}

pub struct Tree<'a> {
    pub(super) files: &'a dyn Snapshot,
    pub(super) root: &'a Path,
    cwd: &'a Path,
    /// Sorted, and without what is vendored.
    pub(super) paths: Vec<PathBuf>,
}

impl<'a> Tree<'a> {
    /// Its places are spelt from `cwd`.
    pub fn new(files: &'a dyn Snapshot, root: &'a Path, cwd: &'a Path) -> Self {
        let mut paths = files.files_under(root);
        paths.retain(|it| !is_vendored(it.strip_prefix(root).unwrap_or(it)));
        paths.sort();
        Self { files, root, cwd, paths }
    }

    pub fn spell(&self, path: &Path) -> String {
        let shared = shared_folders(self.cwd, path);
        let up = self.cwd.iter().skip(shared).map(|_| "..".into());
        let parts: Vec<_> =
            up.chain(path.iter().skip(shared).map(|it| it.to_string_lossy())).collect();
        if parts.is_empty() { ".".into() } else { parts.join("/") }
    }

    pub fn locate(&self, at: &Location) -> Place {
        self.place(&at.path, &self.text(&at.path), at.range.start)
    }

    pub fn top_of(&self, path: &Path) -> Place {
        Place { path: self.spell(path), line: 1 }
    }

    /// Whether a file or folder is among tests or examples.
    pub fn is_aside(&self, path: &Path) -> bool {
        matches!(self.role(path), Role::Test | Role::Example)
    }

    pub(super) fn place(&self, path: &Path, text: &str, offset: usize) -> Place {
        let before = &text[..text.floor_char_boundary(offset)];
        Place { path: self.spell(path), line: LineIndex::new(before).line(offset) }
    }

    pub(super) fn place_in(&self, file: &File, offset: usize) -> Place {
        self.place(&file.path, &file.text, offset)
    }

    /// Empty if it cannot be read.
    pub(super) fn text(&self, path: &Path) -> Arc<str> {
        self.files.text(path).unwrap_or_default()
    }

    pub fn has(&self, path: &Path) -> bool {
        self.paths.binary_search_by(|it| it.as_path().cmp(path)).is_ok()
    }

    pub(super) fn inside<'p>(&self, path: &'p Path) -> &'p Path {
        path.strip_prefix(self.root).unwrap_or(path)
    }

    pub(super) fn role(&self, path: &Path) -> Role {
        role(self.inside(path), None)
    }

    pub(super) fn role_of(&self, file: &File) -> Role {
        let path = self.inside(&file.path);
        if is_surely_copied(path, &file.text) {
            Role::Copy
        } else {
            role(path, Some(file.facts.is_test))
        }
    }

    /// The files whose paths end so, outside tests and examples.
    pub fn own_named(&self, end: &str) -> impl Iterator<Item = &Path> {
        self.paths
            .iter()
            .map(PathBuf::as_path)
            .filter(move |it| it.ends_with(end) && !self.is_aside(it))
    }

    /// Whether it only has the name of a packaging script, or of Django's.
    pub(super) fn is_namesake(&self, path: &Path) -> bool {
        let lacks = |word| !self.text(path).contains(word);
        match name_of(path) {
            "setup.py" => self.has(&path.with_file_name("__init__.py")) && lacks("setuptools"),
            "manage.py" => lacks("django"),
            _ => false,
        }
    }

    pub(super) fn own_paths(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(PathBuf::as_path).filter(|it| self.role(it) == Role::Product)
    }

    /// The indexed files that are no tests, examples or migrations, sorted by path.
    pub(super) fn product<'c>(&self, code: &'c Codebase) -> Vec<&'c File> {
        code.index.files().filter(|it| self.role_of(it) == Role::Product).collect()
    }

    /// The folders that hold a file, from the nearest to the project's top.
    pub(super) fn folders_over<'p>(&self, path: &'p Path) -> impl Iterator<Item = &'p Path> {
        path.ancestors().skip(1).take_while(|it| it.starts_with(self.root))
    }
}

/// Where a slice of a text starts in it.
pub(super) fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// Where a phrase stands, but for lines on which a comment or a string has begun before it.
pub(super) fn in_code<'t>(text: &'t str, phrase: &'t str) -> impl Iterator<Item = usize> {
    const LONGEST_LINE: usize = 300;
    text.match_indices(phrase).map(|it| it.0).filter(|&at| {
        let near = &text[text.floor_char_boundary(at.saturating_sub(LONGEST_LINE))..at];
        let before = near.rsplit('\n').next().unwrap_or_default().trim_start();
        let is_quoted = ['"', '\'', '`'].iter().any(|it| before.matches(*it).count() % 2 == 1);
        !is_quoted
            && !before.starts_with(['*', '#'])
            && !["//", "/*", " # "].iter().any(|it| before.contains(it))
    })
}
