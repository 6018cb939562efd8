//! Lets a project's code run only where the user trusts it.
//!
//! Trust comes from the editor as it starts the server, from the user's trust list, or from the
//! answer to a prompt. It is never offered as a code action, whose arguments anyone can write.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_engine::is_within;
use tower_lsp_server::jsonrpc::Result;

use super::commands::failed;
use super::consent::{Answer, ask};
use super::session::Session;

pub async fn require(session: &Arc<Session>, places: Vec<PathBuf>) -> Result<()> {
    if session.features().trusted == Some(false) {
        return Err(failed(
            "this would run the project's code, and the workspace is not trusted: trust it in the \
             editor, or run the command in a terminal",
        ));
    }
    for place in places {
        require_at(session, place).await?;
    }
    Ok(())
}

async fn require_at(session: &Arc<Session>, place: PathBuf) -> Result<()> {
    let trust = session.compute(move |session, _| {
        (!editor_trusts(session, &place)).then(|| session.engine.trust(&place)).transpose()
    });
    let Some(trust) = trust.await?.map_err(failed)? else { return Ok(()) };
    let folder = trust.folder.display().to_string().replace(char::is_control, " ");
    let prompt = format!(
        "Trust {folder}?\n\nThis command runs the project's own programs and settings, which can \
         do whatever you can.\nThe answer holds for all that is in the folder. `forewarn trust` \
         changes it."
    );
    let is_trusted = match trust.decision {
        Some(decision) => decision,
        None => match ask(session, prompt, "Trust this folder").await {
            answer @ (Answer::Yes | Answer::No) => {
                let is_trusted = answer == Answer::Yes;
                session.compute(move |_, _| trust.remember(is_trusted)).await?.map_err(failed)?;
                is_trusted
            }
            Answer::Dismissed | Answer::NotAsked => false,
        },
    };
    is_trusted.then_some(()).ok_or_else(|| {
        failed(format!(
            "this would run the project's code, and {folder} is not trusted: run `forewarn trust` \
             there"
        ))
    })
}

/// The editor speaks for its workspace, and not for every file that it can open.
fn editor_trusts(session: &Session, place: &Path) -> bool {
    let roots = session.state().roots.clone();
    session.features().trusted == Some(true) && roots.iter().any(|root| is_within(place, root))
}
