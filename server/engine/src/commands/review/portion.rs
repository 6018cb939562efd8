//! What one phase of a review found, placed by line, so that it can be saved.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Related, Snapshot};
use forewarn_host::relative;
use serde::{Deserialize, Serialize};

use super::{BreakingChange, Concerned};
use crate::commands::{Places, ReportedFinding};
use crate::page::Page;
use crate::review::{Break, Reach, Review};
use crate::survey::Part;

/// Its fields are those of a [`Review`].
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Portion {
    pub(super) base: Option<String>,
    pub(super) files: Vec<String>,
    pub(super) sources: Vec<String>,
    pub(super) breaks: Vec<PlacedBreak>,
    pub(super) findings: Vec<ReportedFinding>,
    pub(super) recognised: Vec<String>,
    pub(super) undoing: Vec<String>,
    pub(super) gaps: Vec<String>,
    pub(super) notes: Vec<String>,
    pub(super) hit_bug: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PlacedBreak {
    pub(super) change: BreakingChange,
    pub(super) reason: String,
    pub(super) checks: Vec<String>,
    pub(super) rollback: Option<String>,
    /// In a preview, which has no findings of its own.
    pub(super) finding: Option<ReportedFinding>,
}

impl Portion {
    pub(super) fn of(review: Review, is_preview: bool, files: &dyn Snapshot, cwd: &Path) -> Self {
        let mut places = Places::new(files, cwd);
        let place = |found: Break| PlacedBreak {
            change: listed(&found, &mut places),
            finding: is_preview.then(|| places.report(found.as_finding(), Vec::new())),
            reason: found.reason.into(),
            checks: found.checks,
            rollback: found.rollback,
        };
        let spell = |path: &Arc<Path>| relative(cwd, path);
        Self {
            base: review.base,
            files: review.files.iter().map(spell).collect(),
            sources: review.sources.iter().map(spell).collect(),
            breaks: review.breaks.into_iter().map(place).collect(),
            findings: review.findings,
            recognised: review.recognised,
            undoing: review.undoing,
            gaps: review.gaps,
            notes: review.notes,
            hit_bug: review.hit_bug,
        }
    }

    pub(super) fn add(&mut self, later: Self) {
        self.files.extend(later.files);
        self.sources.extend(later.sources);
        self.breaks.extend(later.breaks);
        self.findings.extend(later.findings);
        self.recognised.extend(later.recognised);
        self.undoing.extend(later.undoing);
        self.gaps.extend(later.gaps);
        self.notes.extend(later.notes);
        self.hit_bug |= later.hit_bug;
    }

    /// The files with code that a change certainly concerns.
    pub(super) fn users(&self) -> impl Iterator<Item = &String> {
        let places = self.breaks.iter().flat_map(|it| &it.change.locations);
        places.filter(|it| it.certain).map(|it| &it.at.path)
    }
}

impl Part for Portion {
    fn write(&self, page: &mut Page) {
        let files = self.files.iter().map(|it| format!("`{it}`"));
        let breaks = self.breaks.iter().map(|PlacedBreak { change, .. }| {
            let at = &change.at;
            format!("`{}:{}` {}: {}", at.path, at.line, change.severity.name(), at.message)
        });
        page.list(files.chain(breaks).chain(self.gaps.iter().chain(&self.notes).cloned()));
    }
}

impl Part for Reach {
    fn write(&self, page: &mut Page) {
        for (name, paths) in self.rows() {
            page.heading(name).list(paths.iter().map(|it| format!("`{it}`")));
        }
    }
}

fn listed(found: &Break, places: &mut Places<'_>) -> BreakingChange {
    let certain = found.certain.iter().map(|it| (it, true));
    let concerned = certain.chain(found.possible.iter().map(|it| (it, false)));
    BreakingChange {
        kind: found.kind,
        severity: found.gravity,
        rule: found.rule.into(),
        at: places
            .note(Related { location: found.location.clone(), message: found.message.clone() }),
        locations: concerned
            .map(|(it, certain)| Concerned { at: places.note(it.clone()), certain })
            .collect(),
        migration_path: found.migration_path.clone(),
    }
}
