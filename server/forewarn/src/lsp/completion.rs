//! Completion of the schema's names.

use std::path::Path;

use forewarn_engine::{Candidate, CandidateKind};
use tower_lsp_server::ls_types::{CompletionItem, CompletionItemKind, Position, TextEdit};

use super::documents::Files;
use super::hover::short_name;
use super::session::Session;

pub fn at(
    session: &Session,
    files: &mut Files,
    path: &Path,
    position: Position,
) -> Option<Vec<CompletionItem>> {
    let text = files.get(path)?.text.clone();
    let completion = session.engine.complete(path, text.offset(position))?;
    let range = text.range(completion.range);
    let item = |(index, candidate): (usize, Candidate)| {
        let Candidate { kind, label, sql, detail, origin, .. } = candidate;
        let origin = origin.and_then(|origin| {
            let line = files.locate(&origin)?.range.start.line + 1;
            Some(format!(", {}:{line}", short_name(&origin.path, path)))
        });
        // Editors match what is typed, quote and all, against this.
        let filter = completion.quote.map_or(label.clone(), |quote| format!("{quote}{label}"));
        CompletionItem {
            label,
            kind: Some(item_kind(kind)),
            detail: Some(detail + &origin.unwrap_or_default()),
            filter_text: Some(filter),
            // Columns stay in the table's order.
            sort_text: Some(format!("{index:05}")),
            text_edit: Some(TextEdit::new(range, sql).into()),
            ..CompletionItem::default()
        }
    };
    Some(completion.candidates.into_iter().enumerate().map(item).collect())
}

fn item_kind(kind: CandidateKind) -> CompletionItemKind {
    match kind {
        CandidateKind::Table => CompletionItemKind::CLASS,
        CandidateKind::View => CompletionItemKind::INTERFACE,
        CandidateKind::Column => CompletionItemKind::FIELD,
        CandidateKind::Part => CompletionItemKind::REFERENCE,
        CandidateKind::Type => CompletionItemKind::TYPE_PARAMETER,
        CandidateKind::Schema => CompletionItemKind::MODULE,
    }
}
