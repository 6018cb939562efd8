//! The gate in the editor: its code actions, and word of a refusal that is about no open file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_engine::gating::{News, Notice, Remedy};
use serde_json::{Value, json};
use tower_lsp_server::ls_types::notification::Notification;
use tower_lsp_server::ls_types::{
    CodeAction, CodeActionKind, CodeActionParams, Command, Diagnostic, ExecuteCommandParams,
    MessageActionItem, MessageType, Range,
};

use super::documents::Files;
use super::session::Session;
use super::{actions, commands, diagnostics};

/// It comes first, since editors preselect the first choice.
const DISMISS: &str = "Dismiss";

enum Refused {}

impl Notification for Refused {
    type Params = Value;
    const METHOD: &str = "forewarn/refused";
}

enum GateChanged {}

impl Notification for GateChanged {
    type Params = Value;
    const METHOD: &str = "forewarn/gateChanged";
}

/// Tells the editor what is new, and gives the files whose diagnostics may have changed.
pub async fn look(session: &Arc<Session>) -> Vec<PathBuf> {
    let news = session.compute(|session, _| {
        let state = session.state();
        let (roots, open) =
            (state.roots.clone(), Vec::from_iter(state.documents.open.keys().cloned()));
        drop(state);
        session.gating.look(&roots, &open)
    });
    let News { files, may_cover_more, notice } = news.await.unwrap_or_else(|error| {
        tracing::error!("could not look at the gate: {}", error.message);
        News::default()
    });
    if may_cover_more && session.features().follows_gate {
        session.client.send_notification::<GateChanged>(json!({})).await;
    }
    if let Some(notice) = notice {
        // Diagnostics must not wait for the person's answer.
        tokio::spawn(announce(Arc::clone(session), notice));
    }
    files
}

async fn announce(session: Arc<Session>, Notice { refusal, message, remedies }: Notice) {
    let (client, offered) = (&session.client, Vec::from_iter(remedies.iter().map(command)));
    if session.features().follows_gate {
        let params = json!({"message": message, "actions": offered});
        return client.send_notification::<Refused>(params).await;
    }
    if !session.features().prompts {
        let message = format!("{message} To let it pass: forewarn waive {refusal}");
        return client.show_message(MessageType::WARNING, message).await;
    }
    let titles = [DISMISS].into_iter().chain(offered.iter().map(|it| it.title.as_str()));
    let items = titles.map(|it| MessageActionItem { title: it.into(), properties: [].into() });
    // Not a warning, which clients take for a request for consent.
    let picked = client.show_message_request(MessageType::INFO, message, Some(items.collect()));
    let Ok(Some(picked)) = picked.await else { return };
    let Some(Command { command, arguments, .. }) =
        offered.into_iter().find(|it| it.title == picked.title)
    else {
        return;
    };
    let arguments = arguments.unwrap_or_default();
    let params = ExecuteCommandParams { command, arguments, ..Default::default() };
    let result = commands::execute(&session, params).await;
    // The editor did not send this command, so it cannot show what came of it.
    if session.features().shows_reports {
        match result.as_ref().map(|it| it["message"].as_str()) {
            Ok(Some(message)) => client.show_message(MessageType::INFO, message).await,
            Ok(None) => {}
            Err(error) => client.show_message(MessageType::ERROR, &error.message).await,
        }
    }
}

pub fn diagnostics(session: &Session, files: &Files, path: &Path) -> Vec<Diagnostic> {
    remarks(session, files, path).into_iter().map(|(diagnostic, _)| diagnostic).collect()
}

/// A remark is about the whole file, so whoever asks gets its remedies on any line.
pub fn quick_fixes(
    session: &Session,
    files: &Files,
    path: &Path,
    params: &CodeActionParams,
) -> Vec<CodeAction> {
    let mut fixes: Vec<CodeAction> = Vec::new();
    if params.range.start.line > 0 && !actions::is_asked(params) {
        return fixes;
    }
    for (diagnostic, remedies) in remarks(session, files, path) {
        for command in remedies.iter().map(command) {
            match fixes.iter_mut().find(|it| it.command.as_ref() == Some(&command)) {
                Some(fix) => fix.diagnostics.get_or_insert_default().push(diagnostic.clone()),
                None => fixes.push(CodeAction {
                    title: command.title.clone(),
                    kind: Some(CodeActionKind::QUICKFIX),
                    diagnostics: Some(vec![diagnostic.clone()]),
                    command: Some(command),
                    ..CodeAction::default()
                }),
            }
        }
    }
    fixes
}

fn remarks(session: &Session, files: &Files, path: &Path) -> Vec<(Diagnostic, Vec<Remedy>)> {
    // A closed file is not read: it may be the very secret that an agent was kept from.
    let text = files.opened(path).map(|it| &it.text);
    let remarks = session.gating.remarks(path, text.map(|it| it.contents()).as_deref());
    let place = |range| text.map_or(Range::default(), |it| it.range(range));
    let remarks = remarks.into_iter().map(|it| {
        (diagnostics::placed(&it.finding, place(it.finding.location.range)), it.remedies)
    });
    remarks.collect()
}

fn command(remedy: &Remedy) -> Command {
    Command::new(remedy.title.clone(), remedy.command.into(), Some(vec![remedy.arguments.clone()]))
}
