//! A project's code: the index, and what each file says about the database.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;
use forewarn_code::{Grammar, Index, MAX_SOURCE_BYTES, Parsed, Source, is_generated, is_vendored};
use rayon::prelude::*;

use crate::FactCache;
use crate::data::DataFile;

/// Cloning it is cheap, and an update reads only the files whose text differs.
#[derive(Clone, Debug)]
pub struct Codebase {
    pub index: Index,
    entries: Arc<BTreeMap<PathBuf, Entry>>,
    /// Following rows through scripts is costly, and only Prisma and Drizzle need it.
    pub(crate) follows_scripts: bool,
}

#[derive(Clone, Debug)]
struct Entry {
    text: Arc<str>,
    content: Result<(Option<Arc<Source>>, Arc<DataFile>), Skipped>,
}

/// Why a file that would be read was not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Skipped {
    Generated,
    TooLarge,
    Unreadable(String),
}

impl Codebase {
    pub fn reads(path: &Path) -> bool {
        Grammar::of(path).is_some() || DataFile::reads(path)
    }

    /// Reads in parallel, on the current thread pool. Nothing if it was cancelled.
    pub fn build(
        files: &dyn Snapshot,
        root: &Path,
        earlier: Option<&Self>,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Option<Self> {
        Self::build_with(&FactCache::default(), files, root, earlier, is_cancelled)
    }

    /// Like `build`, without parsing the files that the cache has.
    pub fn build_with(
        cache: &FactCache<'_>,
        files: &dyn Snapshot,
        root: &Path,
        earlier: Option<&Self>,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Option<Self> {
        let mut paths = files.files_under(root);
        paths.retain(|it| Self::reads(it) && !is_vendored(it.strip_prefix(root).unwrap_or(it)));
        let follows_scripts = earlier.is_some_and(|it| it.follows_scripts)
            || paths.par_iter().any(|it| !is_cancelled() && concerns_scripts(files, it));
        let earlier = earlier.filter(|it| it.follows_scripts == follows_scripts);
        let read = |path: PathBuf| {
            let entry = (!is_cancelled())
                .then(|| Entry::read(files, &path, (earlier, cache), follows_scripts))?;
            Some((path, entry))
        };
        let entries: BTreeMap<PathBuf, Entry> =
            paths.into_par_iter().map(read).collect::<Option<_>>()?;
        let sources = entries.values().filter_map(Entry::source).collect();
        Some(Self {
            index: Index::link(files, root, sources),
            entries: Arc::new(entries),
            follows_scripts,
        })
    }

    /// After an edit to one file. A file that comes, goes or stops being read takes a `build`.
    pub fn with_edit(&self, files: &dyn Snapshot, path: &Path) -> Option<Self> {
        let old = self.entries.get(path)?;
        if !self.follows_scripts && concerns_scripts(files, path) {
            return None;
        }
        let new =
            Entry::read(files, path, (Some(self), &FactCache::default()), self.follows_scripts);
        if old.text == new.text {
            return Some(self.clone());
        }
        let index = match (old.source(), new.source()) {
            (Some(_), Some(source)) => self.index.with_source(files, source),
            (None, None) => self.index.clone(),
            _ => return None,
        };
        let mut entries = self.entries.clone();
        Arc::make_mut(&mut entries).insert(path.to_owned(), new);
        Some(Self { index, entries, ..*self })
    }

    pub fn has(&self, path: &Path) -> bool {
        self.entries.contains_key(path)
    }

    pub fn skipped(&self) -> impl Iterator<Item = (&Path, &Skipped)> {
        self.entries
            .iter()
            .filter_map(|(path, it)| Some((path.as_path(), it.content.as_ref().err()?)))
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = (&Source, &DataFile)> {
        let read = self.entries.values().filter_map(|it| it.content.as_ref().ok());
        read.filter_map(|(source, data)| Some((source.as_deref()?, &**data)))
    }

    pub(crate) fn data_file(&self, path: &Path) -> Option<&DataFile> {
        Some(&self.entries.get(path)?.content.as_ref().ok()?.1)
    }

    pub(crate) fn data_files(&self) -> impl Iterator<Item = &DataFile> {
        self.entries.values().filter_map(|it| Some(&*it.content.as_ref().ok()?.1))
    }
}

fn concerns_scripts(files: &dyn Snapshot, path: &Path) -> bool {
    files.text(path).is_ok_and(|text| DataFile::concerns_scripts(path, &text))
}

impl Entry {
    fn read(
        files: &dyn Snapshot,
        path: &Path,
        (earlier, cache): (Option<&Codebase>, &FactCache<'_>),
        follows_scripts: bool,
    ) -> Self {
        let text = match files.text(path) {
            Ok(text) => text,
            Err(cause) => {
                return Self {
                    text: "".into(),
                    content: Err(Skipped::Unreadable(cause.to_string())),
                };
            }
        };
        let known = earlier.and_then(|it| it.entries.get(path));
        if let Some(known) = known.filter(|it| !text.is_empty() && it.text == text) {
            return known.clone();
        }
        if let Some((source, data)) = cache.get(path, &text, follows_scripts) {
            return Self { text, content: Ok((Some(source.into()), data.into())) };
        }
        let read = || match Parsed::new(path, &text) {
            Some(parsed) => (
                Source::read(&parsed).map(Arc::new),
                Arc::new(DataFile::of_code(&parsed, follows_scripts)),
            ),
            None => (None, Arc::new(DataFile::of_text(path, text.clone()))),
        };
        let content = if text.len() > MAX_SOURCE_BYTES {
            Err(Skipped::TooLarge)
        } else if is_generated(&text) && !DataFile::is_read_though_generated(path, &text) {
            Err(Skipped::Generated)
        } else {
            let bug = |_| Skipped::Unreadable("Forewarn hit a bug of its own in it".into());
            catch_unwind(AssertUnwindSafe(read)).map_err(bug)
        };
        Self { text, content }
    }

    fn source(&self) -> Option<Arc<Source>> {
        self.content.as_ref().ok()?.0.clone()
    }
}
