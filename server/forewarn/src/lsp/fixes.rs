//! The command behind a fix that reaches files which are not open. The server writes those itself,
//! because editors leave a file that an edit creates empty on disk.

use std::path::PathBuf;
use std::sync::Arc;

use forewarn_base::{Finding, TextRange};
use forewarn_engine::{Offer, PreparedFix};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{Command, MessageType, WorkspaceEdit};

use super::commands::failed;
use super::documents::Files;
use super::publisher::Event;
use super::renames;
use super::session::Session;

pub const COMMAND: &str = "forewarn.applyFix";

/// Names a fix, which is worked out again so that it fits the files as they are by then.
#[derive(Serialize, Deserialize)]
struct Wanted {
    path: PathBuf,
    rule: String,
    /// The finding's bytes, and the file's version when it was offered.
    range: (usize, usize),
    version: Option<i32>,
    title: String,
}

pub fn command(files: &mut Files, finding: &Finding, offer: &Offer) -> Option<Command> {
    let (path, range) = (finding.location.path.to_path_buf(), finding.location.range);
    let (rule, title) = (finding.rule.to_owned(), offer.title.clone());
    let version = files.get(&path)?.version;
    let wanted = Wanted { path, rule, range: (range.start, range.end), version, title };
    let arguments = vec![serde_json::to_value(wanted).ok()?];
    Some(Command::new(offer.title.clone(), COMMAND.into(), Some(arguments)))
}

pub async fn apply(session: &Arc<Session>, arguments: Vec<Value>) -> Result<Value> {
    let wanted = arguments.into_iter().next().and_then(|it| serde_json::from_value(it).ok());
    let wanted: Wanted =
        wanted.ok_or_else(|| Error::invalid_params("only a code action can run this command"))?;
    let prepared = session.compute(move |session, files| prepare(session, files, &wanted)).await?;
    let (edit, rest) =
        prepared.ok_or_else(|| failed("the files have changed: ask for the fix again"))?;
    // New files go first: if the editor then declines, no statement has been lost.
    let rest = Arc::new(rest);
    let writer = Arc::clone(&rest);
    let told = session.compute(move |_, _| writer.write()).await?.map_err(failed)?;
    let is_applied = match edit {
        Some(edit) => session.client.apply_edit(edit).await.is_ok_and(|it| it.applied),
        None => true,
    };
    if !is_applied {
        session.compute(move |_, _| rest.take_back()).await?.map_err(failed)?;
    }
    session.notify(Event::LookAtDisk);
    if !is_applied {
        return Err(failed("the editor declined the edit, so nothing was changed"));
    }
    let message = told.join(" ");
    session.client.show_message(MessageType::INFO, &message).await;
    Ok(json!({"markdown": message, "data": {}}))
}

fn prepare(
    session: &Session,
    files: &mut Files,
    wanted: &Wanted,
) -> Option<(Option<WorkspaceEdit>, PreparedFix)> {
    files.get(&wanted.path).filter(|document| document.version == wanted.version)?;
    if session.engine.refresh() {
        session.notify(Event::Edited(wanted.path.clone()));
    }
    let range = TextRange::new(wanted.range.0, wanted.range.1);
    let mut findings = session.engine.findings(&wanted.path);
    findings.retain(|it| it.rule == wanted.rule && it.location.range == range);
    let mut offers = findings.iter().flat_map(|it| session.engine.fixes(it));
    let offer = offers.find(|it| it.title == wanted.title)?;
    let edit = renames::edit_of(session, files, &offer)?;
    let is_ours_alone = offer.edits.is_empty() && offer.renames.is_empty();
    Some(((!is_ours_alone).then_some(edit), offer.rest?))
}
