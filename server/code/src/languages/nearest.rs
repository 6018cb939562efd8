//! The package whose manifest is nearest above a file. Each folder is read once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use forewarn_base::Snapshot;

use super::{Layout, Package};

/// The package that a folder holds, given the files and the project's root.
type Read = fn(&dyn Snapshot, &Path, &Path) -> Option<Package>;

pub(super) struct Nearest<'a> {
    layout: Layout<'a>,
    read: Read,
    known: Mutex<HashMap<PathBuf, Option<Arc<Package>>>>,
}

impl<'a> Nearest<'a> {
    pub(super) fn new(layout: Layout<'a>, read: Read) -> Self {
        Self { layout, read, known: Mutex::default() }
    }

    pub(super) fn of(&self, path: &Path) -> Option<Arc<Package>> {
        let Layout { files, root, .. } = self.layout;
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        let (mut passed, mut found) = (Vec::new(), None);
        for dir in path.ancestors().skip(1).take_while(|it| it.starts_with(root)) {
            if let Some(package) = known.get(dir) {
                found = package.clone();
                break;
            }
            passed.push(dir);
            found = (self.read)(files, root, dir).map(Arc::new);
            if found.is_some() {
                break;
            }
        }
        known.extend(passed.into_iter().map(|dir| (dir.to_owned(), found.clone())));
        found
    }
}
