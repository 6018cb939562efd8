//! The files around a history. Nothing above the root is read, and nothing is read twice.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use forewarn_base::{Entry, Snapshot};

use crate::document::Document;
use crate::{History, Overrides};

/// Lives for one call, so its caches never go stale.
pub(crate) struct Project<'a> {
    pub snapshot: &'a dyn Snapshot,
    pub root: &'a Path,
    pub overrides: &'a Overrides,
    entries: RefCell<HashMap<PathBuf, Rc<[Entry]>>>,
    texts: RefCell<HashMap<PathBuf, Option<Arc<str>>>>,
}

impl<'a> Project<'a> {
    pub fn new(snapshot: &'a dyn Snapshot, root: &'a Path, overrides: &'a Overrides) -> Self {
        Self { snapshot, root, overrides, entries: RefCell::default(), texts: RefCell::default() }
    }

    pub fn entries(&self, dir: &Path) -> Rc<[Entry]> {
        let mut cache = self.entries.borrow_mut();
        cache.entry(dir.to_owned()).or_insert_with(|| self.snapshot.entries(dir).into()).clone()
    }

    pub fn files(&self, dir: &Path) -> Vec<PathBuf> {
        self.entries(dir).iter().filter(|it| !it.is_dir).map(|it| dir.join(&it.name)).collect()
    }

    pub fn subfolders(&self, dir: &Path) -> Vec<PathBuf> {
        self.entries(dir).iter().filter(|it| it.is_dir).map(|it| dir.join(&it.name)).collect()
    }

    /// The folders beside `dir`.
    pub fn siblings(&self, dir: &Path) -> Vec<PathBuf> {
        let parent = self.ancestors(dir).nth(1);
        let all = parent.map(|parent| self.subfolders(parent)).unwrap_or_default();
        all.into_iter().filter(|other| other != dir).collect()
    }

    pub fn has(&self, dir: &Path, name: &str) -> bool {
        self.entries(dir).iter().any(|entry| entry.name == name)
    }

    /// The file of this name, or else in another letter case, which macOS and Windows ignore.
    pub fn find(&self, dir: &Path, name: &str) -> Option<PathBuf> {
        let entries = self.entries(dir);
        let exact = entries.binary_search_by(|it| it.name.as_str().cmp(name)).ok();
        let at = exact.or_else(|| entries.iter().position(|it| it.name.eq_ignore_ascii_case(name)));
        Some(dir.join(&entries[at?].name))
    }

    pub fn read(&self, path: &Path) -> Option<Document> {
        let mut cache = self.texts.borrow_mut();
        let text = cache.entry(path.to_owned()).or_insert_with(|| self.snapshot.text(path).ok());
        Some(Document { path: path.to_owned(), text: text.clone()? })
    }

    /// `dir` and the folders above it, up to the root.
    pub fn ancestors<'p>(&self, dir: &'p Path) -> impl Iterator<Item = &'p Path> + use<'p> {
        let depth = dir.strip_prefix(self.root).map_or(0, |inside| inside.iter().count());
        dir.ancestors().take(depth + 1)
    }

    /// The files in `dir` that match, in the order of the patterns. A pattern is a relative path
    /// in which each part may have one `*`.
    pub fn matching(&self, dir: &Path, patterns: &[&str]) -> Vec<Document> {
        let mut paths: Vec<PathBuf> = Vec::new();
        for path in patterns.iter().flat_map(|pattern| self.expand(dir, pattern)) {
            if !paths.contains(&path) {
                paths.push(path);
            }
        }
        paths.iter().filter_map(|path| self.read(path)).collect()
    }

    fn expand(&self, dir: &Path, pattern: &str) -> Vec<PathBuf> {
        let (first, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
        let entries = self.entries(dir);
        // Entries are sorted, so a folder of thousands of migrations is not read through.
        let start = first.split('*').next().unwrap_or(first);
        let from = entries.partition_point(|entry| entry.name.as_str() < start);
        let near = entries[from..].iter().take_while(|entry| entry.name.starts_with(start));
        let found = near.filter(|it| it.is_dir != rest.is_empty() && fits(&it.name, first));
        let paths = found.map(|entry| dir.join(&entry.name));
        match rest {
            "" => paths.collect(),
            _ => paths.flat_map(|path| self.expand(&path, rest)).collect(),
        }
    }

    /// The matching files in `dir` and above it, nearest first.
    pub fn above(&self, dir: &Path, patterns: &[&str]) -> Vec<Document> {
        self.ancestors(dir).flat_map(|level| self.matching(level, patterns)).collect()
    }

    /// What `read` finds in the matching files of the nearest folder where it finds anything.
    pub fn nearest<T>(
        &self,
        dir: &Path,
        patterns: &[&str],
        read: impl Fn(&Document) -> Vec<T>,
    ) -> Vec<T> {
        let at = |level| self.matching(level, patterns).iter().flat_map(&read).collect::<Vec<T>>();
        self.ancestors(dir).map(at).find(|found| !found.is_empty()).unwrap_or_default()
    }
}

fn fits(name: &str, pattern: &str) -> bool {
    match pattern.split_once('*') {
        Some((start, end)) => name.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => name == pattern,
    }
}

/// A folder that may be a history.
#[derive(Clone, Copy)]
pub(crate) struct Folder<'a> {
    pub project: &'a Project<'a>,
    pub dir: &'a Path,
    /// The user named it, or something in it.
    pub named: bool,
}

impl Folder<'_> {
    pub fn files(&self) -> Vec<PathBuf> {
        self.project.files(self.dir)
    }

    /// The folder above, unless that is the root, whose name says nothing about what is in it.
    pub fn parent(&self) -> Option<&Path> {
        self.project.ancestors(self.dir).nth(1).filter(|dir| *dir != self.project.root)
    }

    pub fn file(&self, relative: &str) -> Option<Document> {
        self.project.matching(self.dir, &[relative]).pop()
    }

    pub fn above(&self, patterns: &[&str]) -> Vec<Document> {
        self.project.above(self.dir, patterns)
    }
}

pub(crate) fn parent_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Joins a path from a config file, without its `.` and `..`.
pub(crate) fn resolve(base: &Path, relative: &str) -> PathBuf {
    forewarn_base::folded(&base.join(relative))
}

/// `path` from `base`, with `/`.
pub(crate) fn shown(base: &Path, path: &Path) -> String {
    let Ok(inside) = path.strip_prefix(base) else { return path.display().to_string() };
    let parts: Vec<_> = inside.iter().map(|part| part.to_string_lossy()).collect();
    if parts.is_empty() { ".".to_owned() } else { parts.join("/") }
}

/// Runs `work` on the history's folder as `files` has it.
pub(crate) fn in_folder<T>(
    files: &dyn Snapshot,
    history: &History,
    work: impl FnOnce(Folder<'_>) -> T,
) -> T {
    let overrides = Overrides::default();
    let project = &Project::new(files, &history.root, &overrides);
    work(Folder { project, dir: &history.dir, named: true })
}
