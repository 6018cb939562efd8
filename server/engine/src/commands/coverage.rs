//! The part of a report that says what was judged, why, and what was not analysed.

use std::path::Path;

use forewarn_base::{Dialect, Target};
use forewarn_host::relative;
use forewarn_migrations::{Evidence, Tool};
use serde::Serialize;

use crate::markdown;
use crate::selection::{Reason, Selection};
use crate::source::Gap;
use crate::subject::{Found, NOTHING_FOUND_HELP};
use crate::track::Track;

/// More files than this that share a note are counted, not named.
const MOST_NAMED: usize = 2;

#[derive(Debug, Default, Serialize)]
pub struct Coverage {
    pub histories: Vec<HistorySummary>,
    /// Sentences on what was passed over, or could not be known.
    pub notes: Vec<String>,
    /// Forewarn itself failed on some file.
    #[serde(skip)]
    pub hit_bug: bool,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HistorySummary {
    pub dir: String,
    pub tool: Tool,
    pub dialect: Option<Dialect>,
    pub db_version: Option<String>,
    pub version_assumed: bool,
    pub tool_from: String,
    pub dialect_from: Option<String>,
    pub version_from: Option<String>,
    pub migrations: usize,
    /// The judged files, up and down.
    pub judged: Vec<String>,
    pub reason: Reason,
    /// "goose, PostgreSQL 17; 1 of 4 judged: what changed since main".
    pub summary: String,
    /// The summary in parts, for a table: the reason, which rows share, and the row's cells.
    #[serde(skip)]
    pub heading: String,
    #[serde(skip)]
    pub cells: [String; 2],
}

impl Coverage {
    pub(super) fn new(found: &Found, selections: &[Selection], cwd: &Path) -> Self {
        let mut coverage = Self { notes: found.notes.clone(), ..Self::default() };
        if found.subjects.is_empty() {
            coverage.note(format!("Found no migrations. {NOTHING_FOUND_HELP}"));
        }
        for (subject, selection) in found.subjects.iter().zip(selections) {
            let history = &subject.track.history;
            coverage.histories.push(HistorySummary::new(&subject.track, selection, cwd));
            selection.caveat.iter().for_each(|caveat| coverage.note(caveat.clone()));
            let judged_for = history.target.filter(|_| !selection.files.is_empty());
            judged_for.and_then(beyond_the_model).into_iter().for_each(|it| coverage.note(it));
            let squawk = &subject.track.squawk;
            if let Some(problem) = &squawk.problem {
                coverage
                    .note(format!("`{}` was passed over: {problem}.", relative(cwd, &squawk.path)));
            }
            if subject.whole && history.unsupported.is_none() {
                let skipped = history.skipped.iter().map(|it| (&*it.path, it.reason.clone()));
                coverage.notes.extend(not_analysed(skipped.collect(), cwd));
            }
        }
        coverage
    }

    pub(super) fn add_gaps(&mut self, gaps: &[(&Path, &Gap)], cwd: &Path) {
        self.hit_bug |= gaps.iter().any(|(_, gap)| matches!(gap, Gap::Panic(_)));
        self.notes.extend(gap_notes(gaps, cwd));
    }

    pub(super) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// The flags that would widen or sharpen this run.
    pub fn tips(&self) -> Vec<&'static str> {
        let any = |test: fn(&HistorySummary) -> bool| self.histories.iter().any(test);
        let tips = [
            (any(|it| it.reason == Reason::Newest), "`--all` judges every migration"),
            (
                any(|it| it.version_assumed && !it.judged.is_empty()),
                "`--db-version`, or `db-version` in forewarn.toml, replaces an assumed version",
            ),
        ];
        tips.into_iter().filter_map(|(applies, tip)| applies.then_some(tip)).collect()
    }

    pub(super) fn markdown(&self) -> String {
        let line = |history: &HistorySummary| {
            format!("- {}: {}", markdown::code(&history.dir), markdown::prose(&history.summary))
        };
        let notes = Some(markdown::list(&self.notes)).filter(|list| !list.is_empty());
        self.histories.iter().map(line).chain(notes).collect::<Vec<String>>().join("\n")
    }
}

impl HistorySummary {
    fn new(track: &Track, selection: &Selection, cwd: &Path) -> Self {
        let history = &track.history;
        let source = |evidence: &Evidence| cite(evidence, cwd);
        let (judged, total) = (selection.indexes().len(), history.migrations.len());
        let (label, why) = (track.label(), &selection.why);
        let share = format!("{judged} of {total}");
        let (summary, heading, cells) = match selection.reason {
            Reason::Unsupported => {
                (label, "Not analysed".into(), [history.tool.to_string(), why.clone()])
            }
            _ => {
                (format!("{label}; {share} judged: {why}"), format!("Judged {why}"), [share, label])
            }
        };
        Self {
            dir: relative(cwd, &history.dir),
            tool: history.tool,
            dialect: history.target.map(|target| target.dialect),
            db_version: history.target.map(|target| target.version.to_string()),
            version_assumed: history.version_is_assumed(),
            tool_from: source(&history.tool_evidence),
            dialect_from: history.dialect_evidence.as_ref().map(source),
            version_from: history.version_evidence.as_ref().map(source),
            migrations: total,
            judged: selection.files.iter().map(|(_, path)| relative(cwd, path)).collect(),
            reason: selection.reason,
            summary,
            heading,
            cells,
        }
    }
}

fn beyond_the_model(Target { dialect, version }: Target) -> Option<String> {
    let (oldest, newest) = dialect.modelled().filter(|it| !it.contains(&version.0))?.into_inner();
    Some(format!(
        "Forewarn models {dialect} {oldest} to {newest}, so {dialect} {version} may lock or fail in \
         ways that it does not tell."
    ))
}

pub(super) fn cite(evidence: &Evidence, cwd: &Path) -> String {
    match (&evidence.path, evidence.line) {
        (Some(path), Some(line)) => format!("{} ({}:{line})", evidence.what, relative(cwd, path)),
        (Some(path), None) => format!("{} ({})", evidence.what, relative(cwd, path)),
        (None, _) => evidence.what.clone(),
    }
}

pub(super) fn gap_notes(gaps: &[(&Path, &Gap)], cwd: &Path) -> Vec<String> {
    not_analysed(gaps.iter().map(|(path, gap)| (*path, gap.cause())).collect(), cwd)
}

/// One sentence for each file, or for all that share a cause if they are many.
fn not_analysed(mut files: Vec<(&Path, String)>, cwd: &Path) -> Vec<String> {
    files.sort_by(|a, b| a.1.cmp(&b.1));
    let about = |(path, cause): &(&Path, String)| {
        format!("`{}` was not analysed: {cause}.", relative(cwd, path))
    };
    let sentences = |group: &[(&Path, String)]| match group.len() {
        ..=MOST_NAMED => group.iter().map(about).collect(),
        many => vec![format!("{} Nor were {} like it.", about(&group[0]), many - 1)],
    };
    files.chunk_by(|a, b| a.1 == b.1).flat_map(sentences).collect()
}
