//! Claude Code's hooks.

use forewarn_gate::{Abilities, Answer, HookCall, Moment, Outcome, Verdict};
use serde_json::{Value, json};

use super::payload::{Payload, is_set};
use super::{Protocol, context, fitted, tools, without_nulls};

pub const PROTOCOL: Protocol = Protocol { read, write };

/// In the others nobody is asked, or users report that "ask" let the call through.
const ASKING_MODES: &[&str] = &["default", "acceptEdits", "plan"];

/// Not `Stop`, where context makes the agent go on.
const WITH_CONTEXT: &[&str] = &[
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "UserPromptExpansion",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
];

fn read(payload: &Payload) -> Result<HookCall, String> {
    let event = payload.event()?;
    let moment = match event {
        "PostToolUse" => Moment::After(tools::call_in(payload)?, success(payload)),
        _ => moment(payload, event)?,
    };
    let abilities = Abilities {
        asks: payload.word(&["permission_mode"]).is_none_or(|it| ASKING_MODES.contains(&it)),
        takes_context: WITH_CONTEXT.contains(&event),
        takes_context_before: true,
        has_skill_tool: true,
    };
    Ok(payload.call("claude-code", event, moment, abilities))
}

/// For the events that Codex shares.
pub fn moment(payload: &Payload, event: &str) -> Result<Moment, String> {
    Ok(match event {
        "SessionStart" if matches!(payload.word(&["source"]), Some("compact" | "clear")) => {
            Moment::Compacted
        }
        "SessionStart" | "SubagentStart" => Moment::Start,
        "PreCompact" | "PostCompact" => Moment::Compacted,
        "UserPromptSubmit" => payload.prompt(),
        "UserPromptExpansion" => match payload.word(&["command_name"]) {
            Some(name) => Moment::SkillTyped(name.trim_start_matches('/').to_owned()),
            None => Moment::Other,
        },
        "PreToolUse" => Moment::Before(tools::call_in(payload)?),
        "PostToolUseFailure" if is_set(&payload.fields, &["is_interrupt"]) => {
            Moment::After(tools::call_in(payload)?, Outcome::Unknown)
        }
        "PostToolUseFailure" => {
            Moment::After(tools::call_in(payload)?, tools::failure(payload.word(&["error"])))
        }
        _ => Moment::Other,
    })
}

fn success(payload: &Payload) -> Outcome {
    let response = &payload.fields["tool_response"];
    let is_unfinished = is_set(response, &["interrupted"])
        || !response["backgroundTaskId"].is_null()
        || is_set(&payload.fields["tool_input"], &["run_in_background"]);
    // As when `grep` or `diff` exits with 1, which the client counts as a success.
    let is_excused = !response["returnCodeInterpretation"].is_null();
    match tools::exit_in(response) {
        _ if is_unfinished => Outcome::Unknown,
        Some(outcome) => outcome,
        None if is_excused => Outcome::Unknown,
        None if response["success"] == false || is_set(response, &["isError"]) => {
            Outcome::Failed(None)
        }
        None => Outcome::Succeeded,
    }
}

pub fn write(call: &HookCall, answer: &Answer) -> Option<Value> {
    let (decision, reason) = match &answer.verdict {
        Some(Verdict::Ask(question)) if call.abilities.asks => (Some("ask"), Some(question)),
        Some(Verdict::Deny(reason) | Verdict::Ask(reason)) => (Some("deny"), Some(reason)),
        None => (None, None),
    };
    let mut specific = without_nulls(json!({
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
        "additionalContext": context(call, answer),
    }));
    if let Some(specific) = &mut specific {
        specific["hookEventName"] = call.event.clone().into();
    }
    let notice = answer.notice.as_deref().map(fitted);
    without_nulls(json!({"hookSpecificOutput": specific, "systemMessage": notice}))
}
