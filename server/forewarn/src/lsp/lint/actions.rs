//! The linters' own fixes: one at a time, or all that are safe.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::Safety;
use forewarn_engine::linting::Remark;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionKind, CodeActionParams, Range, Uri, WorkspaceEdit,
};

use super::{remarks, setting};
use crate::lsp::actions::{is_asked, meant, wants, workspace_edit};
use crate::lsp::commands::failed;
use crate::lsp::documents::Files;
use crate::lsp::progress::Progress;
use crate::lsp::session::Session;

pub const FIX_ALL: CodeActionKind = CodeActionKind::new("source.fixAll.forewarn");
const FIX_ALL_TITLE: &str = "Fix all that the linters can fix safely";

pub fn quick_fixes(
    session: &Session,
    files: &mut Files,
    path: &Path,
    range: Range,
) -> Vec<CodeAction> {
    let Some(text) = files.get(path).map(|it| it.text.clone()) else { return Vec::new() };
    let all = remarks::shown(session, path, &text).remarks;
    let mut actions = Vec::new();
    for remark in meant(&all, |it| text.range(it.range), range) {
        for fix in &remark.fixes {
            let is_safe = fix.safety == Safety::Safe;
            let grade = if is_safe { "" } else { ", needs review" };
            actions.push(CodeAction {
                title: format!("{} ({}{grade})", fix.title, remark.linter),
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![remarks::diagnostic(remark, &text, files)]),
                is_preferred: Some(is_safe && !remark.is_format),
                edit: workspace_edit(session, files, &fix.edits),
                ..CodeAction::default()
            });
        }
    }
    // A fix of the code comes before one of its layout.
    actions.sort_by_key(|it| it.is_preferred != Some(true));
    actions
}

/// It runs linters, so it is worked out only when asked for by kind, as on save, or once chosen.
pub async fn fix_all(session: &Arc<Session>, params: &CodeActionParams) -> Option<CodeAction> {
    let (uri, is_named) = (&params.text_document.uri, params.context.only.is_some());
    if !wants(params, &FIX_ALL) || !(is_named || is_asked(params)) {
        return None;
    }
    let (title, kind) = (FIX_ALL_TITLE.into(), Some(FIX_ALL));
    let action = CodeAction { title, kind, ..CodeAction::default() };
    if !is_named {
        let is_worth_it = session.compute_in(uri, |session, files, path| {
            let all = remarks::shown(session, path, &files.get(path)?.text).remarks;
            all.iter().any(has_safe_fix).then_some(())
        });
        is_worth_it.await.ok()??;
        if session.features().resolves_edits {
            return Some(CodeAction { data: Some(uri.as_str().into()), ..action });
        }
    }
    Some(CodeAction { edit: Some(edit(session, uri).await.ok()??), ..action })
}

pub async fn resolve(session: &Arc<Session>, action: CodeAction) -> Result<CodeAction> {
    let uri = action.data.as_ref().and_then(|it| it.as_str()?.parse::<Uri>().ok());
    match uri.filter(|_| action.kind == Some(FIX_ALL)) {
        Some(uri) => Ok(CodeAction { edit: edit(session, &uri).await?, ..action }),
        None => Ok(action),
    }
}

fn has_safe_fix(remark: &Remark) -> bool {
    !remark.is_format && remark.fixes.iter().any(|it| it.safety == Safety::Safe)
}

async fn edit(session: &Arc<Session>, uri: &Uri) -> Result<Option<WorkspaceEdit>> {
    let progress = Progress::background(session, "Fixing".into());
    let task = progress.task();
    let edit = session.compute_in(uri, move |session, files, path| {
        let text = files.get(path)?.text.contents().into();
        match session.linting.fix_all(&setting(session), path, &text, &*task) {
            Ok(edits) if edits.is_empty() => None,
            Ok(edits) => workspace_edit(session, files, &edits).map(Ok),
            Err(error) => Some(Err(failed(error))),
        }
    });
    edit.await?.transpose()
}
