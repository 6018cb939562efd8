//! What `editors/opencode/plugin.js` sends: the name of opencode's hook, and that hook's fields.

use forewarn_gate::{Abilities, Answer, HookCall, Moment, Outcome, Verdict};
use serde_json::{Value, json};

use super::payload::{Payload, is_set};
use super::{Protocol, context, tools, without_nulls};

pub const PROTOCOL: Protocol = Protocol { read, write };

const WITH_CONTEXT: &[&str] = &["chat.message", "tool.execute.after"];

fn read(payload: &Payload) -> Result<HookCall, String> {
    let event = payload.event()?;
    let has_failed = payload.word(&["status"]) == Some("error");
    let moment = match event {
        "session.created" => Moment::Start,
        "session.compacted" => Moment::Compacted,
        "chat.message" => payload.prompt(),
        "command.execute.before" => match payload.word(&["command"]) {
            Some(name) => Moment::SkillTyped(name.to_owned()),
            None => Moment::Other,
        },
        "tool.execute.before" => Moment::Before(tools::call_in(payload)?),
        "tool.execute.after" => {
            let call = tools::call_in(payload)?;
            let outcome = match tools::exit_in(&payload.fields) {
                _ if has_failed || is_set(&payload.fields, &["isError"]) => Outcome::Failed(None),
                stated => stated.unwrap_or_else(|| tools::unremarked(&call)),
            };
            Moment::After(call, outcome)
        }
        _ => Moment::Other,
    };
    let abilities = Abilities {
        takes_context: WITH_CONTEXT.contains(&event) && !has_failed,
        has_skill_tool: true,
        ..Abilities::default()
    };
    Ok(payload.call("opencode", event, moment, abilities))
}

fn write(call: &HookCall, answer: &Answer) -> Option<Value> {
    let reason = answer.verdict.as_ref().map(|(Verdict::Deny(it) | Verdict::Ask(it))| it);
    without_nulls(json!({
        "decision": reason.as_ref().map(|_| "deny"),
        "reason": reason,
        "context": context(call, answer),
        "notice": answer.notice,
    }))
}
