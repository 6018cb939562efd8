//! Code actions: the fixes of the findings at the cursor, New migration, Generate down migration,
//! and Convert to Playwright.

use std::path::Path;

use forewarn_base::{Edit, Finding, Safety};
use forewarn_engine::Offer;
use serde_json::json;
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, CodeActionTriggerKind,
    Command, DocumentChanges, OneOf, OptionalVersionedTextDocumentIdentifier, Range,
    TextDocumentEdit, TextEdit, WorkspaceEdit,
};

use super::diagnostics::diagnostic;
use super::documents::Files;
use super::question::Question;
use super::session::Session;
use super::{fixes, gate, lint};

/// Not a `source` action, which VS Code would leave out of its Ctrl+. menu.
pub const NEW_MIGRATION: CodeActionKind = CodeActionKind::new("refactor.newMigration");
pub const GENERATE_DOWN: CodeActionKind = CodeActionKind::new("refactor.generateDown");
pub const CONVERT: CodeActionKind = CodeActionKind::new("refactor.rewrite.playwright");
const GENERATE_DOWN_TITLE: &str = "Generate down migration";

pub fn at(
    session: &Session,
    files: &mut Files,
    path: &Path,
    params: &CodeActionParams,
) -> CodeActionResponse {
    let (wants, is_asked) = (|kind| wants(params, &kind), is_asked(params));
    let mut actions = Vec::new();
    if wants(CodeActionKind::QUICKFIX) {
        actions.extend(quick_fixes(session, files, path, params.range));
        actions.extend(lint::actions::quick_fixes(session, files, path, params.range));
        actions.extend(gate::quick_fixes(session, files, path, params));
    }
    // Unasked, it would put a light bulb on every line.
    if is_asked && wants(NEW_MIGRATION) {
        actions.extend(offered_choices(session));
        // A file that is open only to be linted, indexed or gated has nothing to do with migrations.
        let is_guest = session.linting.is_linted(path)
            || forewarn_engine::is_indexed(path)
            || session.gating.is_guest_in(path);
        if !is_guest || session.engine.status(path).is_some() {
            actions.push(new_migration(session, path));
        }
    }
    let has_it = actions.iter().any(|it| it.title.starts_with(GENERATE_DOWN_TITLE));
    if is_asked && wants(GENERATE_DOWN) && !has_it && session.engine.lacks_down(path) {
        actions.push(generate_down(session, files, path));
    }
    if is_asked && wants(CONVERT) && session.engine.is_convertible(path) {
        actions.push(convert(path));
    }
    actions.into_iter().map(Into::into).collect()
}

pub fn wants(params: &CodeActionParams, kind: &CodeActionKind) -> bool {
    let only = params.context.only.as_deref();
    only.is_none_or(|only| only.iter().any(|wanted| includes(wanted, kind)))
}

/// The user asked, and did not only move the cursor.
pub fn is_asked(params: &CodeActionParams) -> bool {
    params.context.trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC)
}

/// Those at the cursor, or else those on its line: in a modal editor it is often just somewhere there.
pub fn meant<T>(all: &[T], place: impl Fn(&T) -> Range, cursor: Range) -> Vec<&T> {
    let touches = |found: Range| found.start <= cursor.end && cursor.start <= found.end;
    let shares_line =
        |found: Range| found.start.line <= cursor.end.line && cursor.start.line <= found.end.line;
    let is_on_one = all.iter().map(&place).any(touches);
    let is_meant = |it: &&T| if is_on_one { touches(place(it)) } else { shares_line(place(it)) };
    all.iter().filter(is_meant).collect()
}

fn includes(general: &CodeActionKind, kind: &CodeActionKind) -> bool {
    let rest = kind.as_str().strip_prefix(general.as_str());
    general.as_str().is_empty() || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

fn quick_fixes(session: &Session, files: &mut Files, path: &Path, range: Range) -> Vec<CodeAction> {
    let Some(text) = files.get(path).map(|document| document.text.clone()) else {
        return Vec::new();
    };
    let all = session.engine.findings(path);
    let findings = || meant(&all, |it| text.range(it.location.range), range);

    let mut actions: Vec<CodeAction> = Vec::new();
    for finding in findings() {
        let offers = session.engine.fixes(finding);
        actions.extend(offers.iter().filter_map(|offer| mending(session, files, finding, offer)));
    }
    // Accepting comes after every way to mend.
    for finding in findings() {
        for fix in session.engine.acceptances(finding, &all) {
            let edit = workspace_edit(session, files, &fix.edits);
            let action = quick_fix(files, finding, fix.title, fix.safety);
            actions.extend(edit.map(|edit| CodeAction { edit: Some(edit), ..action }));
        }
    }
    // Two findings of one rule in a statement are accepted by one comment.
    let is_same = |a: &CodeAction, b: &CodeAction| a.edit == b.edit && a.command == b.command;
    let is_first = |at: usize| !actions[..at].iter().any(|it| is_same(it, &actions[at]));
    (0..actions.len()).filter(|&at| is_first(at)).map(|at| actions[at].clone()).collect()
}

fn mending(
    session: &Session,
    files: &mut Files,
    finding: &Finding,
    offer: &Offer,
) -> Option<CodeAction> {
    let edit = super::renames::edit_of(session, files, offer)?;
    let (edit, command) = match offer.rest {
        None => (Some(edit), None),
        Some(_) => (None, Some(fixes::command(files, finding, offer)?)),
    };
    let grade = if offer.safety == Safety::Safe { "" } else { " (needs review)" };
    let title = format!("{}{grade}", offer.title);
    Some(CodeAction { edit, command, ..quick_fix(files, finding, title, offer.safety) })
}

fn quick_fix(files: &mut Files, finding: &Finding, title: String, safety: Safety) -> CodeAction {
    CodeAction {
        title,
        kind: Some(CodeActionKind::QUICKFIX),
        diagnostics: Some(vec![diagnostic(finding, files)]),
        is_preferred: Some(safety == Safety::Safe),
        ..CodeAction::default()
    }
}

/// Nothing if a file cannot be read, since half a fix is worse than none.
pub fn workspace_edit(
    session: &Session,
    files: &mut Files,
    edits: &[Edit],
) -> Option<WorkspaceEdit> {
    let mut by_file: Vec<(OptionalVersionedTextDocumentIdentifier, Vec<TextEdit>)> = Vec::new();
    for edit in edits {
        let document = files.get(&edit.location.path)?;
        let change = TextEdit::new(document.text.range(edit.location.range), edit.text.clone());
        let (uri, version) = (document.uri.clone(), document.version);
        match by_file.iter_mut().find(|(file, _)| file.uri == uri) {
            Some((_, changes)) => changes.push(change),
            None => by_file
                .push((OptionalVersionedTextDocumentIdentifier { uri, version }, vec![change])),
        }
    }
    let by_file = by_file.into_iter();
    if !session.features().versioned_edits {
        return Some(WorkspaceEdit::new(by_file.map(|(file, edits)| (file.uri, edits)).collect()));
    }
    let changes = by_file.map(|(text_document, edits)| TextDocumentEdit {
        text_document,
        edits: edits.into_iter().map(OneOf::Left).collect(),
    });
    let document_changes = Some(DocumentChanges::Edits(changes.collect()));
    Some(WorkspaceEdit { document_changes, ..WorkspaceEdit::default() })
}

fn new_migration(session: &Session, near: &Path) -> CodeAction {
    let near = near.to_string_lossy();
    let (title, id, arguments) = match &session.features().new_migration_command {
        Some(id) => ("New migration…", id.as_str(), json!({"near": near})),
        None => {
            let arguments = json!({"near": near, "description": "new migration"});
            ("New migration", "forewarn.newMigration", arguments)
        }
    };
    of_command(Command::new(title.into(), id.into(), Some(vec![arguments])))
}

fn offered_choices(session: &Session) -> Vec<CodeAction> {
    session.state().offered.iter().flat_map(Question::as_commands).map(of_command).collect()
}

fn of_command(command: Command) -> CodeAction {
    CodeAction {
        title: command.title.clone(),
        kind: Some(NEW_MIGRATION),
        command: Some(command),
        ..CodeAction::default()
    }
}

/// An edit where the down is in an open file, and else the command, which writes to the disk.
fn generate_down(session: &Session, files: &mut Files, path: &Path) -> CodeAction {
    let offer = session.engine.generated_down(path).filter(|it| it.rest.is_none());
    let edit = offer.and_then(|it| workspace_edit(session, files, &it.edits));
    let (title, arguments) = (GENERATE_DOWN_TITLE.to_owned(), json!({"path": path, "write": true}));
    let command =
        Command::new(title.clone(), "forewarn.generateDown".into(), Some(vec![arguments]));
    let command = edit.is_none().then_some(command);
    CodeAction { title, kind: Some(GENERATE_DOWN), edit, command, ..CodeAction::default() }
}

fn convert(path: &Path) -> CodeAction {
    let (title, arguments) = ("Convert to Playwright".to_owned(), json!({"path": path}));
    let command = Command::new(title, "forewarn.convert".into(), Some(vec![arguments]));
    CodeAction { kind: Some(CONVERT), ..of_command(command) }
}
