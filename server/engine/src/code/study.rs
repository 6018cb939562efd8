//! Works out what the index says of one project's open files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_analysis::{Codebase, optimize};
use forewarn_base::{Finding, Snapshot};
use forewarn_code::manifests::is_manifest;
use forewarn_host::{Buffers, Overlay};
use forewarn_schema::NameChange;

use super::{FileChanges, breaches, graded};
use crate::config::Config;
use crate::engine::Session;
use crate::impact::{Scope, Trace};
use crate::selection::{self, select};
use crate::subject::Subject;
use crate::track::Track;
use crate::{Monitor, rules};

/// What the index says of one text of an open file.
pub(super) struct Insight {
    pub(super) text: Arc<str>,
    pub(super) code: Codebase,
    pub(super) findings: Vec<Finding>,
    pub(super) changes: FileChanges,
    /// For a migration.
    pub(super) trace: Option<Arc<Trace>>,
}

impl Insight {
    pub(super) fn tells_anything(&self) -> bool {
        !self.findings.is_empty() || self.trace.as_ref().is_some_and(|it| it.tells_anything())
    }

    pub(super) fn tells_the_same(&self, other: &Self) -> bool {
        let impacts = |it: &Self| it.trace.iter().flat_map(|it| it.impacts()).collect::<Vec<_>>();
        self.findings == other.findings && impacts(self) == impacts(other)
    }
}

/// By history. A trace reads the whole project, so it is kept through edits that cannot concern it.
#[derive(Default)]
pub(super) struct Traces(HashMap<PathBuf, Arc<Trace>>);

impl Traces {
    pub(super) fn forget_edited(&mut self, before: &Buffers, files: &Overlay<'_>) {
        let all = before.keys().chain(files.buffers.keys());
        for path in all.filter(|it| before.get(*it) != files.buffers.get(*it)) {
            let text = files.text(path).unwrap_or_default();
            self.0.retain(|dir, trace| !path.starts_with(dir) && !trace.may_concern(path, &text));
        }
    }
}

pub(super) fn study(
    session: &mut Session<'_>,
    root: &Path,
    open: &[PathBuf],
    tracks: &[Track],
    kept: &mut Traces,
    monitor: &dyn Monitor,
) -> HashMap<PathBuf, Insight> {
    let buffers = session.files.buffers.clone();
    let Some(code) = session.code.current(&buffers, root, &|| monitor.is_cancelled()) else {
        return HashMap::new();
    };
    let scope = Scope { code: &code, tracks };
    let (mut stale, mut traces) = (Vec::new(), HashMap::new());
    for (track, judged) in tracks.iter().zip(judged_changes(session, tracks)) {
        let own = open.iter().filter_map(|path| Some((path, track.history.position(path)?)));
        let own: Vec<(&PathBuf, usize)> = own.collect();
        if track.history.unsupported.is_some() || own.is_empty() && judged.is_empty() {
            continue;
        }
        let mut replay = session.replay(track);
        let mut changes: Vec<NameChange> =
            own.iter().flat_map(|(_, index)| replay.name_changes(*index)).collect();
        changes.extend(judged.iter().cloned());
        let known = kept.0.get(&track.history.dir).filter(|it| it.is_of(&changes)).cloned();
        let trace = known.unwrap_or_else(|| Arc::new(Trace::new(session, scope, track, changes)));
        kept.0.insert(track.history.dir.clone(), trace.clone());
        stale.extend(trace.stale(&judged));
        traces.extend(own.into_iter().map(|(path, _)| (path, trace.clone())));
    }
    let earlier = std::cell::LazyCell::new(|| session.code.earlier(&code, None).ok());
    let insight = |path: &PathBuf| {
        let (files, trace) = (&session.files, traces.get(path).cloned());
        let is_compared = trace.is_none() && (code.index.file(path).is_some() || is_manifest(path));
        let earlier = is_compared.then(|| earlier.as_ref()).flatten();
        let changes = earlier.map(|it| FileChanges::of(it, &code, files, path)).unwrap_or_default();
        let mut findings = changes.findings();
        for finding in stale.iter().filter(|it| *it.location.path == **path) {
            let is_known = findings.iter().any(|it| it.location == finding.location);
            findings.extend((!is_known).then(|| finding.clone()));
        }
        if trace.is_none() {
            let issues = optimize::in_open_file(&code, path);
            findings.extend(issues.into_iter().filter_map(rules::optimize::finding));
        }
        let config = Config::nearest(files, path);
        findings.extend(code.index.file(path).into_iter().flat_map(|it| breaches(&config, it)));
        let findings = findings.into_iter().filter_map(|it| graded(files, &config, it)).collect();
        let text = files.text(path).unwrap_or_default();
        (path.clone(), Insight { text, code: code.clone(), findings, changes, trace })
    };
    open.iter().map(insight).collect()
}

/// For each history, those of the migrations that `check` would judge.
fn judged_changes(session: &mut Session<'_>, tracks: &[Track]) -> Vec<Vec<NameChange>> {
    let subjects: Vec<Subject> = tracks.iter().map(Subject::all_of).collect();
    let selections = select(session, &subjects, selection::Scope::Default).unwrap_or_default();
    let changes = |(track, selection): (&Track, &selection::Selection)| {
        let mut replay = session.replay(track);
        selection.indexes().into_iter().flat_map(|it| replay.name_changes(it)).collect()
    };
    tracks.iter().zip(&selections).map(changes).collect()
}
