//! Which migrations are judged, and why. All are replayed.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;
use forewarn_migrations::{History, Migration};
use serde::Serialize;

use crate::Error;
use crate::comparison::{Comparison, caveat, compare, default_comparison};
use crate::engine::Session;
use crate::subject::Subject;
use crate::track::Track;

/// What the flags ask for.
#[derive(Clone, Copy)]
pub(crate) enum Scope<'a> {
    Default,
    All,
    Since(&'a str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    Named,
    All,
    AfterBaseline,
    Changed,
    Newest,
    NoGit,
    Unsupported,
}

pub(crate) struct Selection {
    /// Each judged file with the index of its migration, in order.
    pub(crate) files: Vec<(usize, PathBuf)>,
    pub(crate) reason: Reason,
    /// The reason in words that follow "judged": "what changed since main".
    pub(crate) why: String,
    /// The commit that was compared with, as people know it.
    base: Option<String>,
    pub(crate) comparison: Option<Arc<Comparison>>,
    /// What git could not tell.
    pub(crate) caveat: Option<String>,
}

impl Selection {
    /// The migrations that have a judged file, in order.
    pub(crate) fn indexes(&self) -> Vec<usize> {
        self.files.chunk_by(|a, b| a.0 == b.0).map(|files| files[0].0).collect()
    }

    /// Keeps the migrations that have a file at or below one of `paths`.
    pub(crate) fn narrow(&mut self, subject: &mut Subject, paths: &HashSet<PathBuf>) {
        let is_among = |_, path: &Path| path.ancestors().any(|it| paths.contains(it));
        let among = files_of(&subject.track.history, is_among);
        let indexes: HashSet<usize> = among.iter().map(|it| it.0).collect();
        self.files.retain(|(index, _)| indexes.contains(index));
        // A fault of the history as a whole is no concern of a change elsewhere.
        let dir = &subject.track.history.dir;
        subject.whole &= !indexes.is_empty() || paths.iter().any(|it| it.starts_with(dir));
        if self.reason != Reason::Unsupported {
            self.why += ", among the named files";
        }
    }
}

/// One selection for each subject.
pub(crate) fn select(
    session: &mut Session<'_>,
    subjects: &[Subject],
    scope: Scope<'_>,
) -> Result<Vec<Selection>, Error> {
    let mut selections = Vec::new();
    for subject in subjects {
        let mut selection = select_in(session, subject, scope)?;
        selection.files.retain(|(_, path)| subject.track.is_asked_about(path));
        selections.push(selection);
    }
    // A change to one history is no reason to blame the newest migration of another.
    let has_changes = |it: &Selection| it.reason == Reason::Changed && !it.files.is_empty();
    let is_idle = matches!(scope, Scope::Default) && !selections.iter().any(has_changes);
    for (selection, subject) in selections.iter_mut().zip(subjects) {
        let history = &subject.track.history;
        if is_idle && let Some(base) = &selection.base {
            let is_asked = |it: &Migration| !it.repeatable && subject.track.is_asked_about(&it.up);
            let newest = history.migrations.iter().rposition(is_asked);
            let newest = newest.or(history.migrations.len().checked_sub(1));
            selection.files = files_of(history, |index, _| Some(index) == newest);
            selection.reason = Reason::Newest;
            selection.why = format!("the newest, as nothing changed since {base}");
        }
        if selection.reason != Reason::Unsupported {
            selection.files.extend(subject.named.iter().cloned());
        }
        selection.files.sort_by_key(|(at, path)| (*at, *path != history.migrations[*at].up));
        selection.files.dedup();
    }
    Ok(selections)
}

fn select_in(
    session: &mut Session<'_>,
    subject: &Subject,
    scope: Scope<'_>,
) -> Result<Selection, Error> {
    let Track { history, baseline, .. } = &subject.track;
    let from = |first: usize, reason: Reason, why: String| {
        let files = files_of(history, |index, _| index >= first);
        Selection { files, reason, why, base: None, comparison: None, caveat: None }
    };
    let none = history.migrations.len();
    Ok(match (scope, &history.unsupported, baseline) {
        (_, Some(why), _) => from(none, Reason::Unsupported, why.clone()),
        _ if !subject.whole => from(none, Reason::Named, "what was named".into()),
        (Scope::All, ..) => from(0, Reason::All, "all, as asked".into()),
        (Scope::Since(revision), ..) => {
            let failed = |cause| Error(format!("cannot compare with `{revision}`: {cause}"));
            let comparison = compare(session.files.disk, history, Some(revision));
            changed(comparison.map_err(failed)?.into(), &session.files, history)
        }
        (Scope::Default, _, Some(baseline)) => {
            from(baseline + 1, Reason::AfterBaseline, "what follows the baseline".into())
        }
        (Scope::Default, _, None) => match default_comparison(session, history) {
            Ok(comparison) => changed(comparison, &session.files, history),
            Err(cause) => from(0, Reason::NoGit, format!("all, as {cause}")),
        },
    })
}

/// Whether an editor should show a file's findings as hints: it is old, and nobody is changing it.
pub(crate) fn is_settled(
    session: &mut Session<'_>,
    track: &Track,
    index: usize,
    path: &Path,
) -> bool {
    let history = &track.history;
    let is_old = track.baseline.map_or(history.newest() != Some(index), |last| index <= last);
    if !is_old {
        return false;
    }
    let comparison = default_comparison(session, history);
    let files = &session.files;
    match comparison {
        Ok(comparison) => !comparison.touches(files, &history.migrations[index], path),
        Err(_) => track.baseline.is_some() && files.text(path) == files.disk.text(path),
    }
}

fn changed(comparison: Arc<Comparison>, files: &dyn Snapshot, history: &History) -> Selection {
    let touched = |index, path: &Path| comparison.touches(files, &history.migrations[index], path);
    let base = &comparison.base;
    Selection {
        files: files_of(history, touched),
        reason: Reason::Changed,
        why: format!("what changed since {}", base.name),
        base: Some(base.name.clone()),
        caveat: caveat(base),
        comparison: Some(comparison),
    }
}

/// The files that `keep` accepts, each with the index of its migration: up first, then down.
pub(crate) fn files_of(
    history: &History,
    keep: impl Fn(usize, &Path) -> bool,
) -> Vec<(usize, PathBuf)> {
    let migrations = history.migrations.iter().enumerate();
    let files =
        migrations.flat_map(|(index, migration)| migration.files().map(move |path| (index, path)));
    files.filter(|(index, path)| keep(*index, path)).map(|(at, path)| (at, path.clone())).collect()
}
