//! Inlay hints for locks and rewrites.

use std::path::Path;
use std::sync::Arc;

use forewarn_engine::Hint;
use tower_lsp_server::ls_types::{InlayHint, MarkupContent, MarkupKind, Range};

use super::documents::Files;
use super::session::Session;

pub fn within(
    session: &Session,
    files: &mut Files,
    path: &Path,
    range: Range,
) -> Option<Vec<InlayHint>> {
    let text = &files.get(path)?.text;
    let tooltip = |value| MarkupContent { kind: MarkupKind::Markdown, value }.into();
    let inlay = |hint: Hint| InlayHint {
        position: text.range(hint.range).end,
        label: hint.label.into(),
        kind: None,
        text_edits: None,
        tooltip: (!hint.tooltip.is_empty()).then(|| tooltip(hint.tooltip)),
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    let all = session.engine.hints(path).into_iter().map(inlay);
    Some(all.filter(|it| (range.start..=range.end).contains(&it.position)).collect())
}

/// For when a file's hints may have changed though its text has not.
pub fn refresh(session: &Arc<Session>) {
    if session.features().refreshes_hints {
        let client = session.client.clone();
        // Diagnostics must not wait for the editor's answer.
        tokio::spawn(async move { client.inlay_hint_refresh().await });
    }
}
