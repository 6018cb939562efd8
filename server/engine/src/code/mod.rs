//! The project's code as it is and as it was, kept between requests.
//!
//! It has its own view of the disk and its own lock, so that indexing never holds up a migration.

mod api;
mod background;
mod boundaries;
mod cache;
mod hover;
mod references;
mod study;
mod waiver;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub(crate) use api::{FileChanges, api_finding, bump_finding};
pub(crate) use background::Background;
pub(crate) use boundaries::breaches;
pub(crate) use cache::fill_cache;
use forewarn_analysis::Codebase;
use forewarn_base::Snapshot;
use forewarn_code::api::Baseline;
use forewarn_host::{Base, Buffers, Disk, GitError, Overlay, Repository};
pub(crate) use waiver::graded;

use crate::lock::lock;
use crate::pools::in_pool;
use crate::project::is_shared;

/// An editor closes its last file and opens another all the time.
const KEPT_UNUSED: Duration = Duration::from_secs(600);

pub(crate) struct Codebases {
    disk: Disk,
    kept: Mutex<Kept>,
}

impl Default for Codebases {
    fn default() -> Self {
        // A server outlives its program's file.
        forewarn_host::build_identity();
        Self { disk: Disk::default(), kept: Mutex::default() }
    }
}

#[derive(Default)]
struct Kept {
    /// Counts the changes that were seen on the disk.
    epoch: u64,
    /// By the top of the project.
    current: HashMap<PathBuf, Current>,
    earlier: HashMap<PathBuf, Arc<Earlier>>,
}

struct Current {
    code: Codebase,
    epoch: u64,
    buffers: Buffers,
    last_used: Instant,
}

/// The code at the commit that a change starts from.
pub(crate) struct Earlier {
    pub(crate) repository: Repository,
    pub(crate) base: Base,
    pub(crate) baseline: Baseline,
    /// The files that were asked for.
    texts: Mutex<HashMap<PathBuf, Option<Arc<str>>>>,
    /// The epoch in which git last named it as the default base.
    default_in: Mutex<Option<u64>>,
}

impl Codebases {
    /// Catches up with the disk, by `stat`, and tells the count of its changes.
    pub(crate) fn refresh(&self) -> u64 {
        let mut kept = lock(&self.kept);
        kept.epoch += u64::from(self.disk.refresh());
        kept.epoch
    }

    /// Frees the projects that have long had no open file.
    fn keep(&self, is_open: impl Fn(&Path) -> bool) {
        let Kept { epoch, current, earlier } = &mut *lock(&self.kept);
        let before = current.len();
        current.retain(|root, it| {
            it.last_used = if is_open(root) { Instant::now() } else { it.last_used };
            it.last_used.elapsed() < KEPT_UNUSED
        });
        if current.len() < before {
            earlier.retain(|root, _| current.contains_key(root));
            self.disk.forget();
            *epoch += 1;
        }
    }

    /// The files as the index reads them.
    pub(crate) fn files(&self, buffers: &Buffers) -> Overlay<'_> {
        Overlay { disk: &self.disk, buffers: buffers.clone() }
    }

    /// Reads whatever differs from the last time. Nothing if it was cancelled, or if the folder
    /// holds many projects and is none itself.
    pub(crate) fn current(
        &self,
        buffers: &Buffers,
        root: &Path,
        is_cancelled: &(dyn Fn() -> bool + Sync),
    ) -> Option<Codebase> {
        if is_shared(root) {
            return None;
        }
        let (mut kept, files) = (lock(&self.kept), self.files(buffers));
        let (epoch, known) = (kept.epoch, kept.current.get(root));
        let code = in_pool(|| {
            let edited = known.filter(|it| it.epoch == epoch).and_then(|it| it.edited(&files));
            edited.or_else(|| match known {
                Some(known) => Codebase::build(&files, root, Some(&known.code), is_cancelled),
                None => cache::with_cache(root, |it| {
                    Codebase::build_with(it, &files, root, None, is_cancelled)
                }),
            })
        })?;
        let current = Current {
            code: code.clone(),
            epoch,
            buffers: files.buffers,
            last_used: Instant::now(),
        };
        kept.current.insert(root.to_owned(), current);
        Some(code)
    }

    /// At `since`, or else where the branch began. It shares every unchanged file with `now`.
    pub(crate) fn earlier(
        &self,
        now: &Codebase,
        since: Option<&str>,
    ) -> Result<Arc<Earlier>, GitError> {
        let (mut kept, root) = (lock(&self.kept), &now.index.root);
        let default_in = since.is_none().then_some(kept.epoch);
        let known = kept.earlier.get(root);
        if let Some(known) =
            known.filter(|it| since.is_none() && *lock(&it.default_in) == default_in)
        {
            return Ok(known.clone());
        }
        let repository = Repository::holding(root)?;
        repository.watch(&self.disk);
        let base =
            since.map_or_else(|| repository.default_base(), |it| repository.base_since(it))?;
        if let Some(known) = known.filter(|it| it.base == base) {
            *lock(&known.default_in) = default_in;
            return Ok(known.clone());
        }
        let commit = repository.commit_at(&base, &self.disk, &Codebase::reads)?;
        let code = in_pool(|| Codebase::build(&commit, root, Some(now), &|| false));
        let baseline = Baseline::new(code.map_or_else(|| now.index.clone(), |it| it.index));
        let earlier = Arc::new(Earlier {
            repository,
            base,
            baseline,
            texts: Mutex::default(),
            default_in: default_in.into(),
        });
        kept.earlier.insert(root.clone(), earlier.clone());
        Ok(earlier)
    }
}

impl Earlier {
    pub(crate) fn text(&self, path: &Path) -> Option<Arc<str>> {
        let read = || self.repository.text_at(&self.base, path).map(Into::into);
        lock(&self.texts).entry(path.to_owned()).or_insert_with(read).clone()
    }
}

impl Current {
    /// Nothing if the edits take a new build. A manifest counts once it is saved.
    fn edited(&self, files: &Overlay<'_>) -> Option<Codebase> {
        let differs = |path: &&PathBuf| self.buffers.get(*path) != files.buffers.get(*path);
        let is_read = |path: &&PathBuf| {
            let may_be_new = Codebase::reads(path) && path.starts_with(&self.code.index.root);
            self.code.has(path) || may_be_new && !files.disk.exists(path)
        };
        let mut edited =
            self.buffers.keys().chain(files.buffers.keys()).filter(differs).filter(is_read);
        edited.try_fold(self.code.clone(), |code, path| code.with_edit(files, path))
    }
}

/// Whether it is source code or a manifest.
pub fn is_indexed(path: &Path) -> bool {
    forewarn_code::Grammar::of(path).is_some() || forewarn_code::manifests::is_manifest(path)
}
