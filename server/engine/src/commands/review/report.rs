//! The result of `review`.

use forewarn_analysis::secrets::mask;
use serde::{Deserialize, Serialize};

use super::portion::{PlacedBreak, Portion};
use super::{Depth, ReviewArgs};
use crate::commands::{Note, ReportedFinding};
use crate::page::Links;
use crate::review::{BreakType, Gravity, Reach, Verdict};
use crate::survey::HotSpots;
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
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hot_spots: Option<HotSpots>,
    pub findings: Vec<ReportedFinding>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub hit_bug: bool,
    #[serde(skip)]
    pub(super) links: Links,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BreakingChange {
    #[serde(rename = "type")]
    pub kind: BreakType,
    pub severity: Gravity,
    pub rule: String,
    /// Its own place, and what it is.
    #[serde(flatten)]
    pub at: Note,
    pub locations: Vec<Concerned>,
    pub migration_path: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Concerned {
    #[serde(flatten)]
    pub at: Note,
    pub certain: bool,
}

impl ReviewReport {
    pub(super) fn new(
        args: &ReviewArgs,
        mut review: Portion,
        scope: Reach,
        hot_spots: Option<HotSpots>,
    ) -> Self {
        let grades: Vec<_> =
            review.breaks.iter().map(|it| (it.change.severity, &*it.reason)).collect();
        let (verdict, deciding_factors) = Verdict::of(&grades, &review.gaps);
        let (total, depth) = (review.breaks.len(), args.options.depth);
        review.breaks.sort_by_key(|it| (it.change.severity, it.change.kind));
        review.breaks.retain(|it| depth != Depth::Quick || it.change.severity <= Gravity::High);
        if total > review.breaks.len() {
            let hidden = count(total - review.breaks.len(), "change");
            review
                .notes
                .push(format!("A quick review leaves out {hidden} of medium or low severity."));
        }
        review.findings.extend(review.breaks.iter_mut().filter_map(|it| it.finding.take()));
        let unread = hot_spots.as_ref().and_then(|it| it.unread.as_ref());
        review
            .notes
            .extend(unread.map(|it| format!("No hot spots, as git's history was not read: {it}.")));
        Self {
            verdict,
            deciding_factors,
            requirement: args.requirement().map(|it| mask(it).into_owned()),
            depth,
            checklist: checklist(&review.breaks, &scope.affected_tests),
            rollback: (depth == Depth::Deep).then(|| rollback(&review)),
            hot_spots,
            links: Links::default(),
            scope,
            breaking_changes: review.breaks.into_iter().map(|it| it.change).collect(),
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

    /// Each hot spot's path, and what makes it one.
    pub(super) fn hot_spot_rows(&self) -> impl Iterator<Item = (&str, String)> {
        self.hot_spots.iter().flat_map(|it| &it.files).map(|it| {
            let mark =
                if self.scope.files.contains(&it.path) { ", and part of this change" } else { "" };
            (it.path.as_str(), it.figures() + mark)
        })
    }

    pub(in crate::commands) fn exit_status(&self) -> u8 {
        if self.hit_bug { 2 } else { u8::from(self.verdict == Verdict::Blocked) }
    }
}

/// A step about a migration names it, as its words alone would fit any.
fn step(clause: &str, listed: &BreakingChange) -> String {
    match listed.kind == BreakType::Data && !clause.contains('`') {
        true => sentence(&format!("{clause} (`{}:{}`)", listed.at.path, listed.at.line)),
        false => sentence(clause),
    }
}

fn checklist(all: &[PlacedBreak], tests: &[String]) -> Vec<String> {
    let steps = all.iter().flat_map(|found| found.checks.iter().map(|it| step(it, &found.change)));
    let named: Vec<String> = tests.iter().take(MOST_NAMED).map(|it| format!("`{it}`")).collect();
    let run = match tests.len() {
        0 => None,
        1..=MOST_NAMED => Some(format!("Run the affected tests: {}.", named.join(", "))),
        many => Some(format!("Run the {many} affected test files.")),
    };
    each_once(steps.chain(run))
}

/// In the order in which to take them: the schema goes back before the code that needs it so.
fn rollback(review: &Portion) -> Vec<String> {
    let own = review.breaks.iter().filter_map(|it| Some(step(it.rollback.as_ref()?, &it.change)));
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
