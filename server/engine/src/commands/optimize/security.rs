//! The security findings that need no syntax tree: secrets, templates and advisories.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use forewarn_analysis::optimize::{Issue, security};
use forewarn_analysis::secrets;
use forewarn_base::Snapshot;
use forewarn_code::{MAX_SOURCE_BYTES, is_generated};
use forewarn_host::Repository;
use rayon::prelude::*;

use super::phases::Blame;
use super::report::Found;
use crate::advisories::{self, Outcome};
use crate::pools::in_pool;
use crate::survey::Survey;
use crate::words::{count, first_few};

/// With notes on what could not be checked.
pub(super) fn in_texts(survey: &Survey<'_>, blame: &Blame<'_>) -> (Vec<Issue>, Vec<String>) {
    let (files, root, monitor) = (survey.files(), survey.root(), survey.monitor);
    let mut paths = files.files_under(root);
    // Ignoring a file does not take it out of the repository.
    paths.extend(
        Repository::holding(root).and_then(|it| it.tracked_though_ignored()).unwrap_or_default(),
    );
    paths
        .retain(|it| secrets::is_searched(it.strip_prefix(root).unwrap_or(it)) && files.exists(it));
    let search = |path: &Path| {
        let is_large = path.metadata().is_ok_and(|it| it.len() > MAX_SOURCE_BYTES as u64);
        let text = match (!is_large).then(|| files.text(path))? {
            Ok(text) => text,
            // It is no text.
            Err(_) => return files.bytes(path).ok().map(|_| Vec::new()),
        };
        let mut issues = security::secrets_in(root, path, &text);
        if security::is_template(path) && blame.holds(path) && !is_generated(&text) {
            issues.extend(security::in_template(path, &text));
        }
        Some(issues)
    };
    let read = |path: &PathBuf| {
        (!monitor.is_cancelled())
            .then(|| catch_unwind(AssertUnwindSafe(|| search(path))).ok()?)?
    };
    let found: Vec<Option<Vec<Issue>>> = in_pool(|| paths.par_iter().map(read).collect());
    let unread = paths.iter().zip(&found).filter(|it| it.1.is_none());
    let unread: Vec<String> = unread.map(|it| survey.spell(it.0)).collect();
    let note = (!unread.is_empty()).then(|| {
        let files = count(unread.len(), "file");
        format!("Secrets in {files} too large or unreadable: {}.", first_few(&unread))
    });
    (found.into_iter().flatten().flatten().collect(), note.into_iter().collect())
}

pub(super) fn advisories(survey: &Survey<'_>) -> Found {
    let (issues, advisories) = advisories::check(survey);
    let mut by_reason: Vec<(&str, Vec<String>)> = Vec::new();
    for audit in &advisories {
        let Outcome::NotChecked { reason } = &audit.outcome else { continue };
        match by_reason.iter_mut().find(|it| it.0 == reason) {
            Some(known) => known.1.push(audit.path.clone()),
            None => by_reason.push((reason, vec![audit.path.clone()])),
        }
    }
    let note = |(reason, paths): &(&str, Vec<String>)| {
        let reason = reason.trim_end_matches('.');
        format!("Dependency advisories were not checked for {}: {reason}.", first_few(paths))
    };
    let mut notes: Vec<String> = by_reason.iter().map(note).collect();
    if advisories.is_empty() {
        notes.push(
            "Dependency advisories were not checked: no list of dependencies was found.".into(),
        );
    }
    Found { advisories, ..Found::of(survey, issues, notes) }
}
