//! A history's migrations. Cloning them, comparing a clone and finding a file take constant time,
//! since an editor does each at every keystroke, and `check` for every file.

use std::ffi::OsString;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use crate::Migration;

#[derive(Clone, Debug, Default)]
pub struct Sequence(Arc<Shared>);

#[derive(Clone, Debug, Default)]
struct Shared {
    list: Vec<Migration>,
    /// By the up and down files.
    positions: OnceLock<FxHashMap<OsString, usize>>,
    namesakes: OnceLock<Vec<Vec<usize>>>,
}

/// Paths that are equal may differ in their separators.
fn spelling(path: &Path) -> OsString {
    path.components().collect::<PathBuf>().into()
}

impl Sequence {
    /// The index of the first migration whose up or down file is `path`.
    pub fn position(&self, path: &Path) -> Option<usize> {
        let positions = self.0.positions.get_or_init(|| {
            let all = self.iter().enumerate().rev();
            let files = all.flat_map(|(at, it)| it.files().map(move |it| (it, at)));
            files.map(|(path, at)| (spelling(path), at)).collect()
        });
        positions.get(path.as_os_str()).or_else(|| positions.get(&spelling(path))).copied()
    }

    /// The indexes of those that share a version. They are worked out once.
    pub(crate) fn namesakes(&self, find: impl FnOnce() -> Vec<Vec<usize>>) -> &[Vec<usize>] {
        self.0.namesakes.get_or_init(find)
    }
}

impl From<Vec<Migration>> for Sequence {
    fn from(list: Vec<Migration>) -> Self {
        Self(Arc::new(Shared { list, ..Shared::default() }))
    }
}

impl Deref for Sequence {
    type Target = Vec<Migration>;

    fn deref(&self) -> &Self::Target {
        &self.0.list
    }
}

impl DerefMut for Sequence {
    fn deref_mut(&mut self) -> &mut Self::Target {
        let shared = Arc::make_mut(&mut self.0);
        (shared.positions, shared.namesakes) = Default::default();
        &mut shared.list
    }
}

impl<'a> IntoIterator for &'a Sequence {
    type Item = &'a Migration;
    type IntoIter = std::slice::Iter<'a, Migration>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl PartialEq for Sequence {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.list == other.0.list
    }
}

impl Eq for Sequence {}
