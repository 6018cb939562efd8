//! The files as the command has left them so far.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use forewarn_base::{MemorySnapshot, ReadError, Snapshot};

use super::text::{UNKNOWN, is_known};
use crate::change::Applied;
use crate::{Change, FileChange, Replacement};

const MOST_CHANGES: usize = 2000;

pub struct Draft<'a> {
    pub disk: &'a dyn Snapshot,
    /// One a file, each against the disk, the latest last.
    changes: Vec<FileChange>,
    folders: BTreeSet<PathBuf>,
    /// How often a file that was there has been changed, logs aside.
    pub edits: usize,
    pub is_full: bool,
}

impl<'a> Draft<'a> {
    pub fn new(disk: &'a dyn Snapshot) -> Self {
        Self { disk, changes: Vec::new(), folders: BTreeSet::new(), edits: 0, is_full: false }
    }

    fn change_to(&self, path: &Path) -> Option<&FileChange> {
        let covers = |it: &&FileChange| {
            it.path.as_os_str() == path || it.change == Change::Delete && path.starts_with(&it.path)
        };
        self.changes.iter().rfind(covers)
    }

    pub fn is_changed(&self, path: &Path) -> bool {
        self.changes.iter().any(|it| it.path.as_os_str() == path)
    }

    /// None if there is no such file.
    pub fn text(&self, path: &Path) -> Option<String> {
        match self.change_to(path).map(|it| it.applied(self.disk)) {
            Some(Applied::Text(text)) => Some(text),
            Some(Applied::Gone) => None,
            Some(Applied::Unknown) => Some(UNKNOWN.into()),
            None if path == Path::new("/dev/null") => Some(String::new()),
            None => match self.disk.text(path) {
                Ok(text) => Some(text.to_string()),
                Err(ReadError::Missing) => None,
                Err(ReadError::Unreadable(_) | ReadError::TooLarge { .. }) => Some(UNKNOWN.into()),
            },
        }
    }

    pub fn exists(&self, path: &Path) -> bool {
        let on_disk = || self.folders.contains(path) || self.disk.exists(path);
        self.change_to(path).map_or_else(on_disk, |it| it.change != Change::Delete)
    }

    pub fn is_folder(&self, path: &Path) -> bool {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return true };
        let is_listed =
            || self.disk.entries(parent).iter().any(|it| it.is_dir && name == &*it.name);
        self.folders.contains(path) || self.exists(path) && is_listed()
    }

    pub fn add_folder(&mut self, path: &Path) {
        self.folders.extend(path.ancestors().map(Path::to_owned));
    }

    /// Sorted.
    pub fn names_in(&self, dir: &Path) -> Vec<String> {
        let added =
            self.changes.iter().filter_map(|it| it.path.strip_prefix(dir).ok()?.iter().next());
        let added = added.map(|name| name.to_string_lossy().into_owned());
        let names = self.disk.entries(dir).into_iter().map(|it| it.name).chain(added);
        let names: BTreeSet<String> = names.collect();
        names.into_iter().filter(|name| !self.is_deleted(&dir.join(name))).collect()
    }

    pub fn files_under(&self, dir: &Path) -> Vec<PathBuf> {
        let added = self.changes.iter().map(|it| it.path.clone()).filter(|it| it.starts_with(dir));
        let files: BTreeSet<PathBuf> =
            self.disk.files_under(dir).into_iter().chain(added).collect();
        files.into_iter().filter(|it| !self.is_deleted(it)).collect()
    }

    fn is_deleted(&self, path: &Path) -> bool {
        self.change_to(path).is_some_and(|it| it.change == Change::Delete)
    }

    pub fn write(&mut self, path: PathBuf, text: &str, appends: bool) {
        let change = match appends {
            _ if !is_known(text) => Change::Unknown,
            true => Change::Append(text.to_owned()),
            false => Change::Write(text.to_owned()),
        };
        self.apply(FileChange { path, change });
    }

    /// Names only the lines that differ, where that is unambiguous, as rules match on new text.
    pub fn rewrite(&mut self, path: PathBuf, old: &str, new: &str) {
        let same = |(a, b): (&str, &str)| (a == b).then_some(a.len());
        let lines = |text| str::split_inclusive(text, '\n');
        let start: usize = lines(old).zip(lines(new)).map_while(same).sum();
        let (was, is) = (&old[start..], &new[start..]);
        let end: usize = lines(was).rev().zip(lines(is).rev()).map_while(same).sum();
        let (was, is) = (&was[..was.len() - end], &is[..is.len() - end]);
        let is_unique = !was.is_empty() && old.find(was) == old.rfind(was);
        if !is_unique || !is_known(new) || is.is_empty() || old.contains('\r') {
            return self.write(path, new, false);
        }
        let replacement = Replacement { old: was.into(), new: is.into(), is_everywhere: false };
        self.apply(FileChange { path, change: Change::Replace(vec![replacement]) });
    }

    pub fn apply(&mut self, next: FileChange) {
        if self.changes.len() >= MOST_CHANGES {
            self.is_full = true;
            return;
        }
        let (change, path) = (self.against_disk(&next), next.path);
        let is_log = path.extension().is_some_and(|it| it == "log" || it == "out" || it == "txt");
        let was_there = self.disk.exists(&path);
        self.edits += usize::from(was_there && !is_log && !path.starts_with("/dev"));
        let (count, is_delete) = (self.changes.len(), change == Change::Delete);
        self.changes.retain(|it| it.path != path && !(is_delete && it.path.starts_with(&path)));
        let was_temporary = is_delete && !was_there && self.changes.len() < count;
        if !was_temporary && path != Path::new("/dev/null") {
            self.changes.push(FileChange { path, change });
        }
    }

    /// A change that builds on an earlier one is merged with it.
    fn against_disk(&self, next: &FileChange) -> Change {
        let source = match &next.change {
            Change::Copy { from, .. } => from,
            Change::Append(_) | Change::Replace(_) | Change::Patch(_) => &next.path,
            Change::Write(_) | Change::Delete | Change::Unknown => return next.change.clone(),
        };
        match (self.change_to(source).map(|it| &it.change), &next.change) {
            (None, _) => return next.change.clone(),
            (Some(Change::Append(a)), Change::Append(b)) => return Change::Append(a.clone() + b),
            _ => {}
        }
        let mut files = MemorySnapshot::default();
        self.text(source).inspect(|text| files.insert(source, text));
        match next.applied(&files) {
            Applied::Text(text) if is_known(&text) => Change::Write(text),
            _ => Change::Unknown,
        }
    }

    pub fn into_changes(self) -> Vec<FileChange> {
        self.changes.into_iter().filter(|it| !it.path.starts_with("/dev")).collect()
    }
}
