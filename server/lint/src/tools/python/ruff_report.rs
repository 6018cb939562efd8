//! ruff's JSON.

use std::sync::Arc;

use forewarn_base::{Fix, Safety, Severity, TextRange};
use serde::Deserialize;

use super::notebook;
use crate::{Output, Problem, Source, Trouble, Unit};

#[derive(Deserialize)]
struct Message {
    filename: String,
    /// In a notebook, rows count from the start of this cell.
    cell: Option<usize>,
    code: Option<String>,
    severity: Option<String>,
    message: String,
    url: Option<String>,
    #[serde(flatten)]
    span: Span,
    fix: Option<Repair>,
}

#[derive(Deserialize)]
struct Repair {
    applicability: String,
    message: Option<String>,
    edits: Vec<Replacement>,
}

#[derive(Deserialize)]
struct Replacement {
    content: Option<String>,
    #[serde(flatten)]
    span: Span,
}

/// A file that cannot be read has no positions.
#[derive(Deserialize)]
struct Span {
    location: Option<Position>,
    end_location: Option<Position>,
}

#[derive(Clone, Copy, Deserialize)]
struct Position {
    row: usize,
    column: usize,
}

/// `applies_unsafe` is whether the config lets `--fix` make the unsafe fixes too.
pub(super) fn read(
    output: &Output,
    source: impl Fn(&str) -> Arc<Source>,
    applies_unsafe: bool,
) -> Result<Vec<Problem>, Trouble> {
    // It prints nothing at all for a buffer that is excluded, as old versions do for no files.
    if output.status == 0 && output.stdout.is_empty() {
        return Ok(Vec::new());
    }
    let messages: Vec<Message> =
        serde_json::from_str(&output.stdout).map_err(|_| output.nonsense())?;
    if messages.is_empty() && output.status != 0 {
        return Err(output.failure());
    }
    let problem = |it: Message| {
        let source = source(&it.filename);
        it.problem(&source, applies_unsafe)
    };
    Ok(messages.into_iter().map(problem).collect())
}

impl Message {
    fn problem(self, source: &Arc<Source>, applies_unsafe: bool) -> Problem {
        let severity = match self.severity.as_deref() {
            Some("warning") => Severity::Warning,
            Some("info") => Severity::Info,
            _ => Severity::Error,
        };
        let help = self.fix.as_ref().and_then(|it| it.message.clone());
        let repair = self.fix.filter(|_| self.cell.is_none());
        Problem {
            code: self.code,
            severity,
            help,
            url: self.url,
            fixes: repair.and_then(|it| it.fix(source, applies_unsafe)).into_iter().collect(),
            ..Problem::error(source, self.span.range(source, self.cell), self.message)
        }
    }
}

impl Repair {
    fn fix(self, source: &Source, applies_unsafe: bool) -> Option<Fix> {
        let safety = match self.applicability.to_lowercase().as_str() {
            "safe" => Safety::Safe,
            "unsafe" if applies_unsafe => Safety::Safe,
            "unsafe" => Safety::NeedsReview,
            // The others are for display only: ruff never applies them, as they may be wrong.
            _ => return None,
        };
        let edit = |it: Replacement| {
            source.edit(it.span.range(source, None), it.content.unwrap_or_default())
        };
        let title = self.message.unwrap_or_else(|| "Apply ruff's fix".into());
        Some(Fix { title, safety, edits: self.edits.into_iter().map(edit).collect() })
    }
}

impl Span {
    fn range(&self, source: &Source, cell: Option<usize>) -> TextRange {
        let offset = |at: Position| match cell {
            Some(cell) => notebook::offset(&source.text, cell, at.row, at.column),
            None => Some(source.offset(at.row, at.column, Unit::CodePoints)),
        };
        let start = self.location.and_then(offset).unwrap_or(0);
        TextRange::new(start, self.end_location.and_then(offset).unwrap_or(0).max(start))
    }
}
