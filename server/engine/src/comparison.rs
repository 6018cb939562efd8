//! A history beside the branch that a change starts from, as git tells it.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use forewarn_base::Snapshot;
use forewarn_host::{Base, BaseKind, Disk, GitError, Repository, Revision};
use forewarn_migrations::{History, Migration, Sequence};

use crate::engine::Session;
use crate::lock::lock;

/// A history's files at the commit that a change starts from.
pub(crate) struct Comparison {
    repository: Repository,
    pub(crate) base: Base,
    pub(crate) revision: Revision,
    /// The files in its folder that the base branch has gained since.
    pub(crate) incoming: Vec<PathBuf>,
    // An editor asks for these two at each keystroke.
    old_texts: Mutex<HashMap<PathBuf, Option<Arc<str>>>>,
    last_merge: Mutex<Option<Merge>>,
}

/// Our migrations, the incoming files that we lack, and the two together.
struct Merge {
    ours: Sequence,
    lacking: Vec<PathBuf>,
    merged: Sequence,
}

/// Comparisons with the default branch, by folder.
#[derive(Default)]
pub(crate) struct Comparisons(HashMap<PathBuf, Result<Arc<Comparison>, GitError>>);

/// Whether the default branch has a migration, however it has changed since. Nothing without git.
pub(crate) fn is_merged(
    session: &mut Session<'_>,
    history: &History,
    migration: &Migration,
) -> Option<bool> {
    Some(default_comparison(session, history).ok()?.revision.has(&migration.up))
}

impl Comparison {
    pub(crate) fn old_text(&self, path: &Path) -> Option<Arc<str>> {
        let read = || self.repository.text_at(&self.base, path).map(Into::into);
        lock(&self.old_texts).entry(path.to_owned()).or_insert_with(read).clone()
    }

    /// The history's migrations once the base branch's latest are merged in.
    pub(crate) fn merged(&self, files: &dyn Snapshot, history: &History) -> Sequence {
        let lacking: Vec<PathBuf> =
            self.incoming.iter().filter(|it| !files.exists(it)).cloned().collect();
        let mut last = lock(&self.last_merge);
        let merged = match last.take() {
            Some(it) if it.ours == history.migrations && it.lacking == lacking => it.merged,
            _ => history.merged_with(files, &lacking),
        };
        last.insert(Merge { ours: history.migrations.clone(), lacking, merged }).merged.clone()
    }

    /// A rollback is judged again when the migration that it undoes changes.
    pub(crate) fn touches(&self, files: &dyn Snapshot, migration: &Migration, path: &Path) -> bool {
        let differs = |path: &Path| self.revision.differs(path, files.text(path).ok().as_deref());
        differs(path) || path != migration.up && differs(&migration.up)
    }
}

/// What git could not tell.
pub(crate) fn caveat(base: &Base) -> Option<String> {
    let Base { name, kind, shallow, .. } = base;
    let lack = match kind {
        BaseKind::MergeBase => return None,
        BaseKind::Tip => {
            format!("no commit in common with {name}, so files were compared with its latest")
        }
        BaseKind::Head => "no default branch, so only uncommitted changes were seen".into(),
    };
    Some(if *shallow {
        format!("This shallow clone has {lack}. Fetch the full history, or pass `--since`.")
    } else {
        format!("Git has {lack}. Pass `--since` to compare with another commit.")
    })
}

pub(crate) fn default_comparison(
    session: &mut Session<'_>,
    history: &History,
) -> Result<Arc<Comparison>, GitError> {
    let known = session.caches.comparisons.0.entry(history.dir.clone());
    known.or_insert_with(|| compare(session.files.disk, history, None).map(Arc::new)).clone()
}

/// Does `work` while git is asked for the default comparison, unless that is known.
pub(crate) fn while_comparing<T>(
    session: &mut Session<'_>,
    history: &History,
    work: impl FnOnce(&mut Session<'_>) -> T,
) -> T {
    let (disk, is_known) =
        (session.files.disk, session.caches.comparisons.0.contains_key(&history.dir));
    std::thread::scope(|scope| {
        let ask =
            || std::thread::Builder::new().spawn_scoped(scope, || compare(disk, history, None));
        let (asking, result) = ((!is_known).then(ask), work(session));
        // With no answer, git is asked when one is needed.
        if let Some(answer) = asking.and_then(|it| it.ok()?.join().ok()) {
            session.caches.comparisons.0.insert(history.dir.clone(), answer.map(Arc::new));
        }
        result
    })
}

pub(crate) fn compare(
    disk: &Disk,
    history: &History,
    since: Option<&str>,
) -> Result<Comparison, GitError> {
    let files = history.migrations.iter().flat_map(Migration::files);
    let skipped = history.skipped.iter().map(|it| it.path.as_path());
    let paths: HashSet<&Path> = files.map(PathBuf::as_path).chain(skipped).collect();
    let holds_all = |dir: &&Path| paths.iter().all(|path| path.starts_with(dir));
    let repository =
        Repository::holding(history.dir.ancestors().find(holds_all).unwrap_or(&history.dir))?;
    repository.watch(disk);
    let base = match since {
        Some(revision) => repository.base_since(revision)?,
        None => repository.default_base()?,
    };
    let mut incoming =
        if history.has_links() { Vec::new() } else { repository.added_since(&base)? };
    incoming.retain(|path| path.starts_with(&history.dir));
    let revision = repository.revision(&base, &paths)?;
    let (old_texts, last_merge) = Default::default();
    Ok(Comparison { repository, base, revision, incoming, old_texts, last_merge })
}
