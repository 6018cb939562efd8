//! Lets a project's code run only where the user trusts it.
//!
//! Trust comes from the editor as it starts the server, from the user's trust list, or from the
//! answer to a prompt. It is never offered as a code action, whose arguments anyone can write.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_engine::{Trust, is_within, linting};
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::MessageType;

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
    if look_up(session, place.clone()).await?.is_none_or(|it| it.decision == Some(true)) {
        return Ok(());
    }
    let _turn = session.asking.lock().await;
    let Some(trust) = look_up(session, place).await? else { return Ok(()) };
    let folder = spelled(&trust);
    let is_trusted = match trust.decision {
        Some(decision) => decision,
        None => decide(session, trust, "This command runs").await? == Answer::Yes,
    };
    is_trusted.then_some(()).ok_or_else(|| {
        failed(format!(
            "this would run the project's code, and {folder} is not trusted: run `forewarn trust` \
             there"
        ))
    })
}

/// Asks whether a project's linters may run. They start once the trust list says so.
pub async fn offer(session: Arc<Session>, trust: Trust, linter: String) {
    let _turn = session.asking.lock().await;
    let (folder, linter) = (spelled(&trust), linter.replace(char::is_control, " "));
    let is_open = |it: Option<Trust>| it.is_some_and(|it| it.decision.is_none());
    if !look_up(&session, trust.folder.clone()).await.is_ok_and(is_open) {
        return;
    }
    let what = format!("This project has linters, such as {linter}. Showing what they find runs");
    let (kind, message) = match decide(&session, trust, &what).await {
        Ok(Answer::NotAsked) => (
            MessageType::INFO,
            format!(
                "To see what {linter} and the project's other linters find, run `forewarn trust` in {folder}."
            ),
        ),
        Ok(_) => return,
        Err(error) => (MessageType::WARNING, error.message.into()),
    };
    session.client.show_message(kind, message).await;
}

/// Without asking. It may block.
pub fn holds(session: &Session, place: &Path) -> bool {
    let is_listed = || session.engine.trust(place).is_ok_and(|it| it.decision == Some(true));
    session.features().trusted != Some(false) && (editor_trusts(session, place) || is_listed())
}

/// Nothing where the editor's own trust is enough.
async fn look_up(session: &Arc<Session>, place: PathBuf) -> Result<Option<Trust>> {
    let trust = session.compute(move |session, _| {
        (!editor_trusts(session, &place)).then(|| session.engine.trust(&place)).transpose()
    });
    trust.await?.map_err(failed)
}

/// Asks, and remembers a yes or a no. `what` starts a sentence.
async fn decide(session: &Arc<Session>, trust: Trust, what: &str) -> Result<Answer> {
    let prompt = format!(
        "Trust {}?\n\n{what} the project's own programs and settings, which can do whatever you \
         can.\nThe answer holds for all that is in the folder. `forewarn trust` changes it.",
        spelled(&trust)
    );
    let answer = ask(session, prompt, "Trust this folder").await;
    if matches!(answer, Answer::Yes | Answer::No) {
        session
            .compute(move |_, _| trust.remember(answer == Answer::Yes))
            .await?
            .map_err(failed)?;
        session.tell_linters(linting::Event::LookAround);
    }
    Ok(answer)
}

fn spelled(trust: &Trust) -> String {
    trust.folder.display().to_string().replace(char::is_control, " ")
}

/// The editor speaks for its workspace, and not for every file that it can open.
fn editor_trusts(session: &Session, place: &Path) -> bool {
    let roots = session.state().roots.clone();
    session.features().trusted == Some(true) && roots.iter().any(|root| is_within(place, root))
}
