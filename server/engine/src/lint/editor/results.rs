//! The newest result of each run, and what of it still holds for a text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::{Fix, Location, Related, Safety, Severity, TextRange};
use forewarn_lint::{Category, Linter, Problem, Source};

use super::Key;
use super::carry::Changes;

/// Of one linter in one file. Editors slow down with more.
const MOST_PROBLEMS: usize = 1000;

/// Of one linter. The problems of the others show once they are opened.
const MOST_CLOSED_FILES: usize = 200;

#[derive(Default)]
pub(super) struct Results {
    runs: BTreeMap<Key, BTreeMap<PathBuf, Arc<Report>>>,
    /// The saved texts of the files that are not open, and whose problems are shown.
    pub(super) closed: BTreeMap<PathBuf, Arc<str>>,
    /// The open files that have a linter.
    pub(super) covered: BTreeSet<PathBuf>,
}

/// One linter's problems in one text.
pub(super) struct Report {
    linter: String,
    category: Category,
    is_of_buffer: bool,
    source: Arc<Source>,
    problems: Vec<Problem>,
}

#[derive(Default)]
pub struct Shown {
    pub remarks: Vec<Remark>,
    /// A linter that reads buffers has yet to answer for this text.
    pub is_behind: bool,
}

/// A linter's problem, in the text that was asked about.
pub struct Remark {
    pub linter: String,
    pub range: TextRange,
    pub code: Option<String>,
    pub severity: Severity,
    pub message: String,
    pub help: Option<String>,
    pub url: Option<String>,
    pub related: Vec<Related>,
    /// None once the text has changed.
    pub fixes: Vec<Fix>,
    pub is_format: bool,
    pub(super) is_of_buffer: bool,
}

impl Results {
    /// Gives the files that it concerns.
    pub(super) fn put(
        &mut self,
        key: &Key,
        linter: &Linter,
        buffer: Option<Arc<Source>>,
        problems: Vec<Problem>,
    ) -> BTreeSet<PathBuf> {
        let report = |source: &Arc<Source>| Report {
            linter: linter.name.clone(),
            category: linter.category(),
            is_of_buffer: key.buffer.is_some(),
            source: source.clone(),
            problems: Vec::new(),
        };
        let mut reports: BTreeMap<PathBuf, Report> =
            buffer.iter().map(|it| (it.path.to_path_buf(), report(it))).collect();
        for problem in problems {
            let entry = reports.entry(problem.source.path.to_path_buf());
            entry.or_insert_with(|| report(&problem.source)).problems.push(problem);
        }
        let mut files = self.remove(|it| it == key);
        files.extend(reports.keys().cloned());
        let reports = reports.into_iter().map(|(path, it)| (path, Arc::new(it.bounded())));
        self.runs.insert(key.clone(), reports.collect());
        files
    }

    /// Gives the files that it concerns.
    pub(super) fn remove(&mut self, is_meant: impl Fn(&Key) -> bool) -> BTreeSet<PathBuf> {
        let removed = self.runs.extract_if(.., |key, _| is_meant(key));
        removed.flat_map(|(_, reports)| reports.into_keys()).collect()
    }

    pub(super) fn has(&self, key: &Key) -> bool {
        self.runs.contains_key(key)
    }

    pub(super) fn of(&self, path: &Path) -> Vec<Arc<Report>> {
        self.runs.values().filter_map(|reports| reports.get(path).cloned()).collect()
    }

    /// The saved files whose problems are shown even if they are not open.
    pub(super) fn listed(&self) -> BTreeSet<PathBuf> {
        let saved = self.runs.iter().filter(|(key, _)| key.buffer.is_none());
        saved.flat_map(|(_, reports)| reports.keys().take(MOST_CLOSED_FILES)).cloned().collect()
    }
}

impl Report {
    /// It shows that this linter has no safe fix for this text.
    pub(super) fn rules_out_fixes(&self, linter: &Linter, text: &str) -> bool {
        let mut fixes = self.problems.iter().flat_map(|it| &it.fixes);
        self.linter == linter.name
            && *self.source.text == *text
            && self.problems.len() <= MOST_PROBLEMS
            && !fixes.any(|it| it.safety == Safety::Safe)
    }

    fn bounded(mut self) -> Self {
        if let Some(next) = self.problems.get(MOST_PROBLEMS) {
            let more = self.problems.len() - MOST_PROBLEMS;
            let message = format!("{more} more problems are not shown: `forewarn lint` has them");
            let note = Problem::error(&self.source, next.range, message);
            self.problems.truncate(MOST_PROBLEMS);
            self.problems.push(Problem { severity: Severity::Info, ..note });
        }
        self
    }

    fn remark(&self, problem: &Problem, path: &Path, changes: &Changes<'_>) -> Option<Remark> {
        let moved = |location: &Location| {
            let is_here = *location.path == *path;
            let range = if is_here { changes.carry(location.range)? } else { location.range };
            Some(Location { path: location.path.clone(), range })
        };
        let related = |it: &Related| Some(Related { location: moved(&it.location)?, ..it.clone() });
        let fix = |fix: &Fix| {
            let mut fix = fix.clone();
            for edit in &mut fix.edits {
                edit.location = moved(&edit.location)?;
            }
            Some(fix)
        };
        let is_unformatted = problem.code.as_deref() == Some(Problem::UNFORMATTED);
        Some(Remark {
            linter: self.linter.clone(),
            range: changes.carry(problem.range)?,
            code: problem.code.clone(),
            // Half-typed text is never formatted.
            severity: if is_unformatted { Severity::Hint } else { problem.severity },
            message: problem.message.clone(),
            help: problem.help.clone(),
            url: problem.url.clone(),
            related: problem.related.iter().filter_map(related).collect(),
            fixes: problem.fixes.iter().filter(|_| changes.is_empty()).filter_map(fix).collect(),
            is_format: self.category == Category::Format,
            is_of_buffer: self.is_of_buffer,
        })
    }
}

pub(super) fn placed(reports: &[Arc<Report>], path: &Path, text: &str) -> Shown {
    let mut shown = Shown::default();
    for report in reports {
        let changes = Changes::between(&report.source, text);
        shown.is_behind |= report.is_of_buffer && !changes.is_empty();
        let remarks = report.problems.iter().filter_map(|it| report.remark(it, path, &changes));
        shown.remarks.extend(remarks);
    }
    shown
}
