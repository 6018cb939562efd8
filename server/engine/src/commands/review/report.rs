//! The result of `review`.

use std::path::Path;

use forewarn_base::{Related, Snapshot};
use forewarn_code::Index;
use serde::Serialize;

use super::{Depth, ReviewArgs};
use crate::commands::{Note, Places, ReportedFinding};
use crate::page::Links;
use crate::review::{Break, BreakType, Gravity, Reach, Review, Verdict};
use crate::words::{count, sentence};

/// Of the tests that a checklist names.
const MOST_NAMED: usize = 5;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReviewReport {
    pub verdict: Verdict,
    pub deciding_factors: Vec<String>,
    pub requirement: Option<String>,
    pub recognised: Vec<String>,
    pub base: Option<String>,
    pub depth: Depth,
    pub scope: Reach,
    /// The gravest first.
    pub breaking_changes: Vec<BreakingChange>,
    pub checklist: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollback: Option<Vec<String>>,
    pub findings: Vec<ReportedFinding>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub hit_bug: bool,
    #[serde(skip)]
    pub(super) links: Links,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BreakingChange {
    #[serde(rename = "type")]
    pub kind: BreakType,
    pub severity: Gravity,
    pub rule: &'static str,
    /// Its own place, and what it is.
    #[serde(flatten)]
    pub at: Note,
    pub locations: Vec<Concerned>,
    pub migration_path: String,
}

#[derive(Debug, Serialize)]
pub struct Concerned {
    #[serde(flatten)]
    pub at: Note,
    pub certain: bool,
}

impl ReviewReport {
    pub(super) fn new(
        args: &ReviewArgs,
        mut review: Review,
        index: &Index,
        files: &dyn Snapshot,
        cwd: &Path,
    ) -> Self {
        let (verdict, deciding_factors) = review.verdict();
        let scope = review.reach(index, args.options.depth != Depth::Quick, cwd);
        let total = review.breaks.len();
        review.breaks.sort_by_key(|it| (it.gravity, it.kind));
        review
            .breaks
            .retain(|it| args.options.depth != Depth::Quick || it.gravity <= Gravity::High);
        if total > review.breaks.len() {
            let hidden = count(total - review.breaks.len(), "change");
            review
                .notes
                .push(format!("A quick review leaves out {hidden} of medium or low severity."));
        }
        let mut places = Places::new(files, cwd);
        let breaking_changes: Vec<BreakingChange> =
            review.breaks.iter().map(|it| listed(it, &mut places)).collect();
        if review.base.is_none() {
            review
                .findings
                .extend(review.breaks.iter().map(|it| places.report(it.as_finding(), Vec::new())));
        }
        let paired = || review.breaks.iter().zip(&breaking_changes);
        Self {
            verdict,
            deciding_factors,
            requirement: args.requirement().map(str::to_owned),
            depth: args.options.depth,
            checklist: checklist(paired(), &scope.affected_tests),
            rollback: (args.options.depth == Depth::Deep).then(|| rollback(paired(), &review)),
            links: Links::default(),
            scope,
            breaking_changes,
            recognised: review.recognised,
            base: review.base,
            findings: review.findings,
            notes: review.notes,
            hit_bug: review.hit_bug,
        }
    }

    /// What was reviewed, as a sentence.
    pub(super) fn subject(&self) -> String {
        match &self.base {
            Some(base) if self.scope.files.is_empty() => {
                format!("Nothing has changed since `{base}`.")
            }
            Some(base) => {
                format!("{} changed since `{base}`.", count(self.scope.files.len(), "file"))
            }
            None if self.recognised.is_empty() => {
                "A preview, in which nothing was recognised.".into()
            }
            None => format!(
                "A preview of what the requirement would do to {}.",
                self.recognised.join(", ")
            ),
        }
    }

    /// Each row's name and members.
    pub(super) fn scope_rows(&self) -> Vec<(&'static str, &[String])> {
        let Reach { files, modules, direct_dependents, transitive_dependents, affected_tests } =
            &self.scope;
        let rows = [
            ("Files", Some(files)),
            ("Modules", Some(modules)),
            ("Direct dependents", Some(direct_dependents)),
            ("Transitive dependents", transitive_dependents.as_ref()),
            ("Affected tests", Some(affected_tests)),
        ];
        let rows = rows.into_iter().filter_map(|(name, all)| Some((name, &all?[..])));
        rows.filter(|_| !files.is_empty() || !direct_dependents.is_empty()).collect()
    }

    pub(in crate::commands) fn exit_status(&self) -> u8 {
        if self.hit_bug { 2 } else { u8::from(self.verdict == Verdict::Blocked) }
    }
}

fn listed(found: &Break, places: &mut Places<'_>) -> BreakingChange {
    let marked = |all: &'_ [Related], certain| {
        all.iter().map(move |it| (it.clone(), certain)).collect::<Vec<_>>()
    };
    let concerned = [marked(&found.certain, true), marked(&found.possible, false)].concat();
    BreakingChange {
        kind: found.kind,
        severity: found.gravity,
        rule: found.rule,
        at: places
            .note(Related { location: found.location.clone(), message: found.message.clone() }),
        locations: concerned
            .into_iter()
            .map(|(it, certain)| Concerned { at: places.note(it), certain })
            .collect(),
        migration_path: found.migration_path.clone(),
    }
}

/// A step about a migration names it, as its words alone would fit any.
fn step(clause: &str, listed: &BreakingChange) -> String {
    match listed.kind == BreakType::Data && !clause.contains('`') {
        true => sentence(&format!("{clause} (`{}:{}`)", listed.at.path, listed.at.line)),
        false => sentence(clause),
    }
}

fn checklist<'a>(
    all: impl Iterator<Item = (&'a Break, &'a BreakingChange)>,
    tests: &[String],
) -> Vec<String> {
    let steps = all.flat_map(|(found, listed)| found.checks.iter().map(|it| step(it, listed)));
    let named: Vec<String> = tests.iter().take(MOST_NAMED).map(|it| format!("`{it}`")).collect();
    let run = match tests.len() {
        0 => None,
        1..=MOST_NAMED => Some(format!("Run the affected tests: {}.", named.join(", "))),
        many => Some(format!("Run the {many} affected test files.")),
    };
    each_once(steps.chain(run))
}

/// In the order in which to take them: the schema goes back before the code that needs it so.
fn rollback<'a>(
    all: impl Iterator<Item = (&'a Break, &'a BreakingChange)>,
    review: &Review,
) -> Vec<String> {
    let own = all.filter_map(|(found, listed)| Some(step(found.rollback.as_ref()?, listed)));
    let last = match &review.base {
        _ if review.files.is_empty() => None,
        Some(base) => Some(format!("Revert the changes since `{base}`, and deploy that.")),
        None => Some("Revert the change, and deploy that.".into()),
    };
    each_once(review.undoing.iter().cloned().chain(own).chain(last))
}

fn each_once(steps: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    steps.filter(|it| seen.insert(it.clone())).collect()
}
