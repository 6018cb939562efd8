//! A project's text files, as the terms that a requirement is matched with.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;
use forewarn_code::is_generated;
use rayon::prelude::*;

use super::Role;
use super::words::{Term, terms};

/// Of a larger file only the start is matched.
const MOST_BYTES: usize = 512 << 10;
/// A file that starts with this many of a requirement's words may be a copy of it.
const COPIED_WORDS: usize = 8;

#[derive(Debug, Default)]
pub struct Corpus {
    /// Sorted by path.
    pub(super) documents: Vec<Arc<Document>>,
    places: HashMap<PathBuf, usize>,
}

#[derive(Debug)]
pub struct Document {
    pub path: PathBuf,
    /// From the project's top, with `/`.
    pub relative: String,
    pub role: Role,
    pub text: Arc<str>,
    pub body: Vec<Term>,
    /// Of its name without the ending, and without what marks a test.
    pub(super) name: Vec<Term>,
    pub(super) folders: Vec<Term>,
}

impl Corpus {
    /// Reads in parallel, and only the files whose text differs. Nothing if it was cancelled.
    pub fn build(
        files: &dyn Snapshot,
        root: &Path,
        earlier: Option<&Self>,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Option<Self> {
        let read = |path: PathBuf| {
            let known = earlier.and_then(|it| Some(&it.documents[it.place(&path)?]));
            match known {
                _ if is_cancelled() => None,
                Some(known) if files.text(&path).is_ok_and(|it| it == known.text) => {
                    Some(known.clone())
                }
                _ => Document::read(files, root, path).map(Arc::new),
            }
        };
        let documents: Vec<_> = files.files_under(root).into_par_iter().filter_map(read).collect();
        (!is_cancelled()).then(|| Self::of(documents))
    }

    fn of(documents: Vec<Arc<Document>>) -> Self {
        let places = documents.iter().enumerate().map(|(at, it)| (it.path.clone(), at)).collect();
        Self { documents, places }
    }

    /// The file that a requirement was read from would match it best. Its secrets may be masked since.
    pub fn without_copy_of(mut self, requirement: &str) -> Self {
        let said = terms(requirement);
        let start = &said[..said.len().min(COPIED_WORDS)];
        self.documents.retain(|it| {
            let is_alike = it.body.starts_with(start) && it.body.len() <= said.len() * 2;
            !(is_alike && matches!(it.role, Role::Docs | Role::Config | Role::Data))
        });
        Self::of(self.documents)
    }

    pub fn documents(&self) -> &[Arc<Document>] {
        &self.documents
    }

    pub fn place(&self, path: &Path) -> Option<usize> {
        self.places.get(path).copied()
    }
}

impl Document {
    fn read(files: &dyn Snapshot, root: &Path, path: PathBuf) -> Option<Self> {
        let parts = path.strip_prefix(root).ok()?.iter().map(|it| it.to_string_lossy());
        let relative = parts.collect::<Vec<_>>().join("/");
        let role = Role::of(&relative)?;
        let text = files.text(&path).ok().filter(|it| !it.as_bytes().contains(&0))?;
        let role =
            if role != Role::Migration && is_generated(&text) { Role::Generated } else { role };
        let (folder, file) = relative.rsplit_once('/').unwrap_or(("", &relative));
        let stem = file.rsplit_once('.').map(|it| it.0).filter(|it| !it.is_empty()).unwrap_or(file);
        // These are known by their folder.
        let bare = stem.trim_end_matches(".test");
        let is_index = matches!(bare, "index" | "mod" | "__init__" | "page" | "route" | "+page");
        let owner = folder.rsplit('/').next().filter(|it| is_index && !it.is_empty());
        let mut name = terms(owner.unwrap_or(stem));
        if role == Role::Test && name.len() > 1 {
            let marks = terms("test spec");
            name.retain(|it| !marks.contains(it));
        }
        let (body, folders) = (terms(&text[..text.floor_char_boundary(MOST_BYTES)]), terms(folder));
        Some(Self { path, relative, role, text, body, name, folders })
    }

    pub(super) fn file_name(&self) -> &str {
        self.relative.rsplit('/').next().unwrap_or_default()
    }
}
