//! A finding as reports give it: by path, line and column.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::{
    Finding, Fix, Kind, LineColumn, LineIndex, Related, Safety, Severity, Snapshot, TextRange,
};
use forewarn_host::relative;
use forewarn_lint::Problem;
use serde::{Deserialize, Serialize};

use super::ListedFix;
use crate::markdown::{code, prose};

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportedFinding {
    pub rule: String,
    /// The outside linter that found it, and its page on the rule.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub linter: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    pub kind: Kind,
    pub severity: Severity,
    pub message: String,
    /// The cause, which a snippet shows under the source.
    pub label: Option<String>,
    pub help: Option<String>,
    pub path: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
    pub related: Vec<Note>,
    pub fixes: Vec<ListedFix>,
    /// The whole file, and the finding's bytes in it.
    #[serde(skip)]
    pub source: (Arc<str>, TextRange),
}

/// Evidence elsewhere.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    pub path: String,
    pub line: usize,
    pub column: usize,
    pub message: String,
}

/// Turns offsets into lines and columns, indexing each file once.
pub(crate) struct Places<'a> {
    files: &'a dyn Snapshot,
    cwd: &'a Path,
    indexed: HashMap<Arc<Path>, (Arc<str>, LineIndex)>,
}

impl<'a> Places<'a> {
    pub(crate) fn new(files: &'a dyn Snapshot, cwd: &'a Path) -> Self {
        Self { files, cwd, indexed: HashMap::new() }
    }

    fn file(&mut self, path: &Arc<Path>) -> &(Arc<str>, LineIndex) {
        self.indexed.entry(path.clone()).or_insert_with(|| {
            let text = self.files.text(path).unwrap_or_default();
            (text.clone(), LineIndex::new(&text))
        })
    }

    fn position(&mut self, path: &Arc<Path>, offset: usize) -> LineColumn {
        let (text, lines) = self.file(path);
        lines.position(text, offset)
    }

    pub(super) fn problem(&mut self, linter: &str, problem: Problem) -> ReportedFinding {
        let Problem { source, range, code, severity, message, help, url, related, fixes } = problem;
        let index = || (source.text.clone(), LineIndex::new(&source.text));
        self.indexed.entry(source.path.clone()).or_insert_with(index);
        let listed = |fix: Fix| ListedFix {
            in_bulk: fix.safety == Safety::Safe,
            title: fix.title,
            safety: fix.safety,
        };
        let (kind, location) = (Kind::Lint, source.location(range));
        let finding = Finding {
            rule: "",
            kind,
            severity,
            message,
            label: None,
            help,
            location,
            related,
            fixes: Vec::new(),
        };
        let reported = self.report(finding, fixes.into_iter().map(listed).collect());
        ReportedFinding {
            rule: code.unwrap_or_else(|| linter.into()),
            linter: Some(linter.into()),
            url,
            ..reported
        }
    }

    pub(crate) fn note(&mut self, Related { location, message }: Related) -> Note {
        let LineColumn { line, column } = self.position(&location.path, location.range.start);
        Note { path: relative(self.cwd, &location.path), line, column, message }
    }

    pub(crate) fn report(&mut self, finding: Finding, fixes: Vec<ListedFix>) -> ReportedFinding {
        let Finding { rule, kind, severity, message, label, help, location, .. } = finding;
        let start = self.position(&location.path, location.range.start);
        let end = self.position(&location.path, location.range.end);
        let related: Vec<Note> = finding.related.into_iter().map(|it| self.note(it)).collect();
        ReportedFinding {
            rule: rule.into(),
            linter: None,
            url: None,
            kind,
            severity,
            message,
            label,
            help,
            path: relative(self.cwd, &location.path),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            related,
            fixes,
            source: (self.file(&location.path).0.clone(), location.range),
        }
    }
}

impl ReportedFinding {
    /// Unique among all linters: `ruff/F401`.
    pub fn full_rule(&self) -> String {
        match self.linter.as_ref().filter(|it| **it != self.rule) {
            Some(linter) => format!("{linter}/{}", self.rule),
            None => self.rule.clone(),
        }
    }

    pub(super) fn is_fixed_by_its_linter(&self) -> bool {
        self.rule == Problem::UNFORMATTED || self.fixes.iter().any(|it| it.in_bulk)
    }

    /// The message with its cause, notes and help, for formats that have no snippet.
    pub fn full_message(&self) -> String {
        self.details().iter().fold(self.message.clone(), |text, detail| text + "\n" + detail)
    }

    fn details(&self) -> Vec<String> {
        let notes = self.related.iter().map(|note| format!("note: {}", note.sentence()));
        let help = self.help.iter().map(|help| format!("help: {help}"));
        self.label.iter().cloned().chain(notes).chain(help).collect()
    }

    pub(super) fn markdown(&self) -> String {
        let place = code(&format!("{}:{}", self.path, self.line));
        let (severity, message) = (self.severity.name(), prose(&self.message));
        let head = format!("- **{severity}** {place}: {message} ({})", code(&self.rule));
        self.details().iter().fold(head, |text, detail| text + "\n  - " + &prose(detail))
    }
}

impl Note {
    pub fn sentence(&self) -> String {
        Related::with_place(&self.message, &format!("{}:{}", self.path, self.line), str::to_owned)
    }
}
