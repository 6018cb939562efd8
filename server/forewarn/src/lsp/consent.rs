//! Asks the user to agree to something that they must read first. The default is no.

use forewarn_engine::Consent;
use serde_json::{Value, json};
use tower_lsp_server::ls_types::{MessageActionItem, MessageType};

use super::session::Session;

/// It comes first, since editors preselect the first choice.
const NO: &str = "No";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Yes,
    No,
    Dismissed,
    /// The editor has no prompts.
    NotAsked,
}

/// The prompt is a one-line question, an empty line, and what there is to read. It is sent as a
/// warning, by which the plugins know to show all of it.
pub async fn ask(session: &Session, prompt: String, yes: &str) -> Answer {
    if !session.features().prompts {
        return Answer::NotAsked;
    }
    let item = |title: &str| MessageActionItem { title: title.into(), properties: [].into() };
    let items = Some(vec![item(NO), item(yes)]);
    match session.client.show_message_request(MessageType::WARNING, prompt, items).await {
        Ok(Some(picked)) if picked.title == yes => Answer::Yes,
        Ok(Some(picked)) if picked.title == NO => Answer::No,
        Ok(_) => Answer::Dismissed,
        Err(_) => Answer::NotAsked,
    }
}

/// The command's result, unless the user agrees to the plan. A token for another plan is refused,
/// and never replaced by a prompt.
pub async fn refusal(session: &Session, consent: &Consent) -> Option<Value> {
    let prompt = format!("{}\n\n{}", consent.question.prompt, consent.text.trim_end());
    let message = if consent.mismatched {
        "That token is not for this plan, so nothing was done."
    } else {
        match ask(session, prompt, &consent.question.choices[0].label).await {
            Answer::Yes => return None,
            Answer::No | Answer::Dismissed => "Declined, so nothing was done.",
            Answer::NotAsked => {
                "Nothing was done: this needs your consent to a plan that the editor cannot show. \
                 Run the command in a terminal."
            }
        }
    };
    if !session.features().shows_reports {
        session.client.show_message(MessageType::WARNING, message).await;
    }
    let markdown = format!("{}\n{message}\n", consent.markdown);
    Some(json!({"markdown": markdown, "data": consent.data, "message": message, "declined": true}))
}
