//! A project as it was at a commit.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use forewarn_base::{Entry, ReadError, Snapshot};

use crate::decode::decode;
use crate::git::{Base, GitError, Repository, output};
use crate::revision::LINK_MODE;
use crate::walk::is_foreign;

/// Git is asked for each file that was not loaded with it. Dependencies are in no commit, so they
/// are read from `now`.
pub struct Commit<'a> {
    repository: &'a Repository,
    now: &'a dyn Snapshot,
    /// Each file's object.
    tree: BTreeMap<PathBuf, String>,
    texts: Mutex<HashMap<PathBuf, Result<Arc<str>, ReadError>>>,
}

impl Repository {
    /// The folder that the repository is seen from, at `base`. The `wanted` files are loaded at
    /// once. One that differs from `now` only in its line ends gets the text that `now` has.
    pub fn commit_at<'a>(
        &'a self,
        base: &Base,
        now: &'a dyn Snapshot,
        wanted: &dyn Fn(&Path) -> bool,
    ) -> Result<Commit<'a>, GitError> {
        let listed = self.tree(&base.commit)?.into_iter().filter(|it| it.mode != LINK_MODE);
        let tree: BTreeMap<PathBuf, String> = listed.map(|it| (it.path, it.id)).collect();
        let commit = Commit { repository: self, now, tree, texts: Mutex::default() };
        let own = commit.files_under(&self.dir).into_iter().filter(|it| wanted(it));
        let blobs =
            own.filter_map(|path| Some((path.clone(), commit.tree.get(&path)?.as_str()))).collect();
        let mut texts = HashMap::new();
        self.read_blobs(blobs, &mut |path, text| {
            let text = text.map(|it| commit.shared(&path, it));
            texts.insert(
                path,
                text.ok_or_else(|| ReadError::Unreadable("git holds no text for it".into())),
            );
        })?;
        Ok(Commit { texts: Mutex::new(texts), ..commit })
    }
}

impl Commit<'_> {
    fn shared(&self, path: &Path, text: String) -> Arc<str> {
        self.now
            .text(path)
            .ok()
            .filter(|now| **now == text || now.lines().eq(text.lines()))
            .unwrap_or_else(|| text.into())
    }

    fn is_dependency(&self, path: &Path) -> bool {
        let top = &self.repository.dir;
        !path.starts_with(top) || path.ancestors().take_while(|up| up != top).any(is_foreign)
    }

    fn under<'s>(&'s self, dir: &'s Path) -> impl Iterator<Item = &'s PathBuf> {
        self.tree
            .range(dir.to_owned()..)
            .map(|(path, _)| path)
            .take_while(move |it| it.starts_with(dir))
    }
}

impl Snapshot for Commit<'_> {
    fn bytes(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        match self.tree.get(path) {
            Some(id) => output(&self.repository.dir, &["cat-file", "blob", id])
                .map_err(|it| ReadError::Unreadable(it.to_string())),
            None if self.is_dependency(path) => self.now.bytes(path),
            None => Err(ReadError::Missing),
        }
    }

    fn text(&self, path: &Path) -> Result<Arc<str>, ReadError> {
        let mut texts = self.texts.lock().unwrap_or_else(PoisonError::into_inner);
        texts
            .entry(path.to_owned())
            .or_insert_with(|| Ok(self.shared(path, decode(&self.bytes(path)?)?.into_owned())))
            .clone()
    }

    fn entries(&self, dir: &Path) -> Vec<Entry> {
        if self.is_dependency(dir) {
            return self.now.entries(dir);
        }
        let entry = |path: &PathBuf| {
            let mut parts = path.strip_prefix(dir).ok()?.iter();
            Some(Entry {
                name: parts.next()?.to_string_lossy().into_owned(),
                is_dir: parts.next().is_some(),
            })
        };
        let mut entries: Vec<Entry> = self.under(dir).filter_map(entry).collect();
        entries.dedup();
        entries
    }

    fn files_under(&self, dir: &Path) -> Vec<PathBuf> {
        let is_own =
            |path: &&PathBuf| !path.ancestors().skip(1).take_while(|up| *up != dir).any(is_foreign);
        self.under(dir).filter(is_own).cloned().collect()
    }

    fn exists(&self, path: &Path) -> bool {
        self.under(path).next().is_some() || (self.is_dependency(path) && self.now.exists(path))
    }
}
