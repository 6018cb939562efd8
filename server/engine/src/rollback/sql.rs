//! A rollback in a down file, or in the down section of a SQL file.

use std::path::Path;

use forewarn_base::{Dialect, Needs, Snapshot};
use forewarn_migrations::{History, WithDown, with_down};
use forewarn_schema::{Catalog, Reversal, Step};
use forewarn_sql::{TokenKind, lex};

use super::{Placement, Rollback, needs};

/// Some tools, and MySQL, refuse a down with no statement.
const NOTHING: &str = "SELECT 1;\n";

pub(super) fn rollback<'a>(
    files: &'a dyn Snapshot,
    place: (&History, usize, &Path),
    before: &Catalog,
    step: Step<'_>,
) -> Option<Rollback<'a>> {
    let (history, index, path) = place;
    let dialect = history.target.map(|it| it.dialect);
    let put =
        |script: &str, needs| with_down(files, place, (script, needs), |old| heading(old, dialect));
    let execution = put("", Needs::Nothing)?.section.execution;
    let attempt = |may_leave_transaction| {
        let reversal = before.reverse_under(step, execution, may_leave_transaction);
        let mut sql = reversal.script(dialect, execution);
        sql.extend(reversal.statements.is_empty().then_some(NOTHING));
        let WithDown { files, .. } = put(&sql, needs(&reversal))?;
        Some((reversal, sql, files))
    };
    let (reversal, sql, changed) = attempt(true).or_else(|| attempt(false))?;
    let replaces = has_statements(files, history, index, path)
        && changed.text(path).ok() != files.text(path).ok();
    let (placement, model_changes, notes) = (Placement::Down, Vec::new(), Vec::new());
    Some(Rollback { placement, reversal, sql, files: changed, replaces, model_changes, notes })
}

/// Whether a migration's down holds more than comments and a `SELECT` of a constant.
pub(super) fn has_statements(
    files: &dyn Snapshot,
    history: &History,
    index: usize,
    path: &Path,
) -> bool {
    let Ok(text) = files.text(path) else { return files.exists(path) };
    let sections =
        forewarn_migrations::sections(history, &history.migrations[index], path, &text, files);
    let is_filler = |it: &forewarn_sql::Token<'_>| {
        matches!(it.kind, TokenKind::Comment | TokenKind::Number | TokenKind::String)
            || it.is_any(&["select", ";"])
    };
    let dialect = history.target.map(|it| it.dialect);
    sections.down.is_some_and(|it| !lex(&text[it.range], dialect).all(|it| is_filler(&it)))
}

/// The comments above a down's first statement, which are the author's or the tool's and so stay.
fn heading(old: &str, dialect: Option<Dialect>) -> String {
    let first = lex(old, dialect).find(|it| it.kind != TokenKind::Comment);
    let is_stale = |line: &str| {
        let comment = line.trim_start_matches(['-', ' ']);
        Reversal::is_note(comment) || comment.to_ascii_lowercase().starts_with("+goose statement")
    };
    let lines = old[..first.map_or(old.len(), |it| it.start)].lines().filter(|it| !is_stale(it));
    let kept = lines.collect::<Vec<_>>().join("\n");
    if kept.trim().is_empty() { String::new() } else { format!("{}\n\n", kept.trim()) }
}
