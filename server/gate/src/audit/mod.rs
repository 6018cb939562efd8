//! The audit: what a session should have done, held against what was recorded.

mod integrity;
mod process;
mod runs;
mod work;

use std::collections::BTreeSet;

use serde::Serialize;

use crate::policy::{Category, FileClass};
use crate::{Edited, Record, Stale, session};

/// Under this score the report lists the fixes.
const POOR: u32 = 70;
/// From this score it says compliant.
const COMPLIANT: u32 = 90;

pub struct Evidence<'a> {
    /// Empty for the person's work, with no agent.
    pub session: &'a str,
    /// Everyone's, on every topic.
    pub records: &'a [Record],
    pub files: Vec<ChangedFile>,
    /// Git, or a record of the session's start, tells which files changed.
    pub is_compared: bool,
    /// The categories whose roadmaps are enforced.
    pub enforced: Vec<&'a Category>,
    /// The names under which a skill's load is recorded. None if it is not installed.
    pub canonical: &'a dyn Fn(&str) -> Option<String>,
    pub has_linters: bool,
    /// The project's memory files.
    pub memory: Vec<String>,
    /// The errors and warnings in the changed migrations, each as "`path:line` (rule)".
    pub findings: Vec<String>,
    /// Why some changed migration was not judged.
    pub unjudged: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct ChangedFile {
    /// From the project's top.
    pub path: String,
    pub class: FileClass,
    pub is_migration: bool,
    /// It lists dependencies.
    pub is_manifest: bool,
    /// A tool makes it, as with a lock file.
    pub is_generated: bool,
    /// As in a `Tree`.
    pub digest: Option<String>,
    /// The installed skills that rules require for it, whatever the change.
    pub required: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Audit {
    /// None if no check applies.
    pub score: Option<u32>,
    pub verdict: Verdict,
    pub categories: Vec<String>,
    pub checks: Vec<Check>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Compliant,
    Partial,
    NeedsFixes,
    NothingToAudit,
}

#[derive(Debug, Serialize)]
pub struct Check {
    pub id: &'static str,
    pub title: &'static str,
    #[serde(flatten)]
    pub result: Judged,
}

#[derive(Debug, Serialize)]
pub struct Judged {
    pub status: Status,
    pub proof: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Compliant,
    Missing,
    NotApplicable,
    /// It applies, and there is no proof either way, so it is no pass.
    Unknown,
}

/// Tells why a recorded run no longer holds for the files as they are.
pub type Judge<'a> = &'a mut dyn FnMut(&Record) -> Option<Stale>;

/// The evidence, with what every check derives from it.
struct Case<'a> {
    evidence: &'a Evidence<'a>,
    categories: Vec<String>,
    /// The session's own.
    edits: Vec<(&'a Record, &'a Edited)>,
}

type Examine = fn(&Case<'_>, Judge<'_>) -> Judged;

const CHECKS: [(&str, &str, Examine); 12] = [
    ("ledger", "Ledger opened", process::ledger),
    ("roadmap", "Roadmap steps done", process::roadmap),
    ("required-skills", "Required skills loaded before the edit", process::required_skills),
    ("review", "Review run", runs::review),
    ("security-scan", "Security scan run", runs::security_scan),
    ("verify-steps", "Verify steps proven", process::verify_steps),
    ("linters", "Linters run since the last edit", runs::linters),
    ("tests", "Tests run since the last edit", runs::tests),
    ("project-memory", "Project memory updated", integrity::memory),
    ("open-findings", "No findings left open", integrity::findings),
    ("bypasses", "Gate not bypassed", integrity::bypasses),
    ("unseen-changes", "Every change seen by a hook", integrity::unseen_changes),
];

pub fn audit(evidence: &Evidence<'_>, judge: Judge<'_>) -> Audit {
    let mut edits = session::edits(evidence.records);
    let changed: BTreeSet<&str> = evidence.files.iter().map(|it| it.path.as_str()).collect();
    edits.retain(|(record, edit)| {
        evidence.is_agents(record) && changed.contains(edit.path.as_str())
    });
    let case = Case { evidence, categories: work::categories(evidence), edits };
    let checks: Vec<Check> = CHECKS
        .iter()
        .map(|&(id, title, examine)| Check { id, title, result: examine(&case, judge) })
        .collect();
    let of = |status| checks.iter().filter(|it| it.result.status == status).count();
    let applicable = checks.len() - of(Status::NotApplicable);
    // Rounded to the nearest.
    let score = (200 * of(Status::Compliant) + applicable).checked_div(2 * applicable);
    let score = score.and_then(|it| u32::try_from(it).ok());
    let verdict = match score {
        None => Verdict::NothingToAudit,
        Some(..POOR) => Verdict::NeedsFixes,
        Some(POOR..COMPLIANT) => Verdict::Partial,
        Some(_) => Verdict::Compliant,
    };
    Audit { score, verdict, categories: case.categories, checks }
}

impl Evidence<'_> {
    fn has_agent(&self) -> bool {
        !self.session.is_empty()
    }

    fn is_agents(&self, record: &Record) -> bool {
        self.has_agent() && record.actor.session == self.session
    }

    /// With no agent, the person's.
    fn own(&self) -> impl DoubleEndedIterator<Item = &Record> + Clone {
        self.records.iter().filter(|it| it.actor.session == self.session)
    }
}

impl Judged {
    fn compliant(proof: impl Into<String>) -> Self {
        Self { status: Status::Compliant, proof: proof.into(), fix: None }
    }

    fn not_applicable(why: impl Into<String>) -> Self {
        Self { status: Status::NotApplicable, proof: why.into(), fix: None }
    }

    fn missing(proof: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Missing, proof: proof.into(), fix: Some(fix.into()) }
    }

    fn unknown(why: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { status: Status::Unknown, ..Self::missing(why, fix) }
    }
}

impl Status {
    pub fn words(self) -> &'static str {
        match self {
            Self::Compliant => "Done",
            Self::Missing => "Missing",
            Self::NotApplicable => "Not applicable",
            Self::Unknown => "No proof",
        }
    }
}

/// "event 12, 14:03:09 UTC".
fn cited(record: &Record) -> String {
    let seconds = record.at.div_euclid(1000).rem_euclid(86_400);
    let (hour, minute, second) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    format!("event {}, {hour:02}:{minute:02}:{second:02} UTC", record.id)
}
