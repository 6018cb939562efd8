//! Keeps what the index says of an editor's open files up to date, apart from their own analysis.
//!
//! The work is done on a twin of the engine, so it holds no lock that a keystroke waits for.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use forewarn_analysis::Codebase;
use forewarn_base::Finding;
use forewarn_code::manifests::is_manifest;
use forewarn_host::Buffers;
use forewarn_migrations::Settings;

use super::lock;
use super::study::{Insight, Traces, study};
use crate::engine::Session;
use crate::error::guard;
use crate::impact::Trace;
use crate::project::Project;
use crate::track::Track;
use crate::{Engine, Monitor, is_within};

#[derive(Default)]
pub(crate) struct Background {
    worker: Mutex<Worker>,
    /// Never held during analysis.
    results: Mutex<HashMap<PathBuf, Arc<Insight>>>,
}

#[derive(Default)]
struct Worker {
    twin: Option<Box<Engine>>,
    /// What the results were worked out from: the buffers, the folders and the disk's epoch.
    inputs: Option<(Buffers, Vec<PathBuf>, u64)>,
    /// By project, with the epoch of their detection.
    tracks: HashMap<PathBuf, (u64, Arc<[Track]>)>,
    traces: Traces,
}

impl Background {
    /// It may be of an older text.
    pub(super) fn insight(&self, path: &Path) -> Option<Arc<Insight>> {
        lock(&self.results).get(path).cloned()
    }

    /// Lends the worker's twin, whose caches are warm, with the project's histories.
    pub(super) fn with_twin<T>(
        &self,
        engine: &Engine,
        (folders, path): (&[PathBuf], &Path),
        work: impl FnOnce(&Engine, &Path, &[Track]) -> T,
    ) -> Option<T> {
        let Worker { twin, tracks, .. } = &mut *lock(&self.worker);
        let twin = twin.get_or_insert_with(|| Box::new(engine.twin()));
        *twin.buffers() = engine.buffers().clone();
        let session = twin.fresh_session();
        let root = root_of(&session, folders, path)?;
        let tracks = tracks_of(&session, tracks, &root);
        drop(session);
        Some(work(twin, &root, &tracks))
    }

    pub(crate) fn trace(&self, migration: &Path) -> Option<Arc<Trace>> {
        self.insight(migration)?.trace.clone()
    }
}

impl Engine {
    /// Indexes the projects of the open files, which must lie in `folders` if there are any. Gives
    /// the files whose findings may now differ. It may take seconds, and delays no other method.
    pub fn index(
        &self,
        folders: &[PathBuf],
        sees_disk: bool,
        monitor: &dyn Monitor,
    ) -> Vec<PathBuf> {
        let (mut worker, buffers) = (lock(&self.background.worker), self.buffers().clone());
        let Worker { twin, inputs, tracks, traces } = &mut *worker;
        let twin = twin.get_or_insert_with(|| Box::new(self.twin()));
        *twin.buffers() = buffers.clone();
        self.code.keep(|root| buffers.keys().any(|it| it.starts_with(root)));
        let sees_disk = sees_disk && !buffers.is_empty();
        let known = inputs.as_ref().map(|it| it.2).filter(|_| !sees_disk);
        let has_changed = sees_disk && twin.refresh();
        let now = Some((buffers, folders.to_vec(), known.unwrap_or_else(|| self.code.refresh())));
        let before = std::mem::replace(inputs, now);
        if before == *inputs && !has_changed {
            return Vec::new();
        }
        let mut session = twin.session();
        match before.zip(inputs.as_ref()) {
            Some((old, new)) if !has_changed && (&old.1, old.2) == (&new.1, new.2) => {
                traces.forget_edited(&old.0, &session.files);
            }
            _ => *traces = Traces::default(),
        }
        let mut found = HashMap::new();
        for (root, open) in by_project(&session, folders) {
            let tracks = tracks_of(&session, tracks, &root);
            // A bug costs one project its hints, and the panic's message is in the log.
            found.extend(
                guard(|| study(&mut session, &root, &open, &tracks, traces, monitor))
                    .unwrap_or_default(),
            );
        }
        let found: HashMap<_, _> =
            found.into_iter().map(|(path, it)| (path, Arc::new(it))).collect();
        let before = std::mem::replace(&mut *lock(&self.background.results), found.clone());
        let differs = |path: &&PathBuf| match (before.get(*path), found.get(*path)) {
            (Some(old), Some(new)) if old.text == new.text => !old.tells_the_same(new),
            (old, new) => old.into_iter().chain(new).any(|it| it.tells_anything()),
        };
        session.files.buffers.keys().filter(differs).cloned().collect()
    }

    /// The findings that the index adds to an open file, and whether some await its present text.
    pub fn code_findings(&self, path: &Path) -> (Vec<Finding>, bool) {
        match self.background.insight(path) {
            Some(it) if self.text(path).as_ref() == Some(&it.text) => (it.findings.clone(), false),
            known => (Vec::new(), known.is_some_and(|it| !it.findings.is_empty())),
        }
    }
}

fn by_project(session: &Session<'_>, folders: &[PathBuf]) -> BTreeMap<PathBuf, Vec<PathBuf>> {
    let mut projects: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for path in session.files.buffers.keys().filter(|it| Codebase::reads(it) || is_manifest(it)) {
        if let Some(root) = root_of(session, folders, path) {
            projects.entry(root).or_default().push(path.clone());
        }
    }
    projects
}

/// Nothing for a file outside the folders, such as a dependency's.
fn root_of(session: &Session<'_>, folders: &[PathBuf], path: &Path) -> Option<PathBuf> {
    let folder = folders.iter().find(|it| is_within(path, it)).map(PathBuf::as_path);
    let root = || Project::around(&session.files, path, folder, Settings::default()).root;
    (folder.is_some() || folders.is_empty()).then(root)
}

fn tracks_of(
    session: &Session<'_>,
    known: &mut HashMap<PathBuf, (u64, Arc<[Track]>)>,
    root: &Path,
) -> Arc<[Track]> {
    let epoch = session.caches.epoch;
    known.retain(|_, it| it.0 == epoch);
    let detect = || (epoch, crate::impact::tracks(&session.files, root, Default::default()).into());
    known.entry(root.to_owned()).or_insert_with(detect).1.clone()
}
