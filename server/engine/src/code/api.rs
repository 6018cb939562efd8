//! What the changes to one source file or manifest mean for other code, as findings.

use std::collections::HashSet;
use std::path::Path;

use forewarn_analysis::Codebase;
use forewarn_base::{Finding, Location, Related, Severity, Snapshot};
use forewarn_code::api::{Change, ChangeKind, changes};
use forewarn_code::manifests::{Bump, bumps, is_declared_nearby, is_manifest};

use super::Earlier;
use crate::pools::in_pool;
use crate::rules::code::{API_CHANGE, MAJOR_BUMP, UNGUARDED_ROUTE};
use crate::rules::finding_at;
use crate::words::count;

/// Against the base revision.
#[derive(Default)]
pub(crate) struct FileChanges {
    pub(crate) api: Vec<Change>,
    pub(crate) bumps: Vec<Bump>,
}

impl FileChanges {
    /// The file may have been deleted.
    pub(crate) fn of(earlier: &Earlier, now: &Codebase, files: &dyn Snapshot, path: &Path) -> Self {
        // A file that is no longer read, as when it has grown too large, has not lost its exports.
        let is_skipped = now.skipped().any(|(skipped, _)| skipped == path);
        let api = (!is_skipped).then(|| in_pool(|| changes(&earlier.baseline, &now.index, path)));
        let mut api = api.unwrap_or_default();
        // Inside an application, to change a constant is only to edit it.
        api.retain(|it| it.kind != ChangeKind::ValueChanged || it.is_published);
        let texts =
            is_manifest(path).then(|| earlier.text(path).zip(files.text(path).ok())).flatten();
        let mut bumps =
            texts.map(|(old, new)| bumps(&old, &new, path, &now.index)).unwrap_or_default();
        bumps.retain(|it| {
            it.to.is_some() || !is_declared_nearby(files, &now.index.root, path, &it.name)
        });
        Self { api, bumps }
    }

    pub(crate) fn findings(&self) -> Vec<Finding> {
        self.api.iter().map(api_finding).chain(self.bumps.iter().map(bump_finding)).collect()
    }
}

pub(crate) fn api_finding(change: &Change) -> Finding {
    let Change { kind, broken, possible, .. } = change;
    let rule = if *kind == ChangeKind::GuardRemoved { &UNGUARDED_ROUTE } else { &API_CHANGE };
    let breaks_others = change.is_published && !kind.is_behavior();
    let is_warning = !broken.is_empty() || breaks_others || *kind == ChangeKind::GuardRemoved;
    let label = match (broken.len(), &change.public_name) {
        (0, Some(name)) if breaks_others => {
            Some(format!("the package is published, with `{name}`"))
        }
        (0, _) => None,
        (uses, _) => Some(format!("it breaks {} in the repository", count(uses, "use"))),
    };
    let perhaps =
        |it: &Related| Related { message: format!("possibly, {}", it.message), ..it.clone() };
    Finding {
        severity: if is_warning { rule.severity } else { Severity::Hint },
        label,
        help: Some(change.advice.clone()),
        related: broken.iter().cloned().chain(possible.iter().map(perhaps)).collect(),
        ..finding_at(rule, change.location.clone(), change.message.clone())
    }
}

pub(crate) fn bump_finding(Bump { name, from, to, location, importers }: &Bump) -> Finding {
    let files = count(importers.iter().map(|it| &it.path).collect::<HashSet<_>>().len(), "file");
    let (severity, message, help) = match to {
        Some(to) => (
            Severity::Hint,
            format!(
                "moves `{name}` from `{from}` to `{to}`, a major version, which reaches {files}"
            ),
            "read its release notes for what these files use",
        ),
        None => (
            MAJOR_BUMP.severity,
            format!("removes `{name}`, which is still imported in {files}"),
            "keep it until nothing imports it",
        ),
    };
    let import = |it: &Location| Related {
        location: it.clone(),
        message: format!("`{name}` is imported here"),
    };
    Finding {
        severity,
        help: Some(help.into()),
        related: importers.iter().map(import).collect(),
        ..finding_at(&MAJOR_BUMP, location.clone(), message)
    }
}
