//! Cursor's hooks: those for any tool, and the older ones for commands, reads, edits and MCP.

use forewarn_gate::{Abilities, Action, Answer, HookCall, Moment, Outcome, ToolCall, Verdict};
use serde_json::{Value, json};

use super::payload::{Payload, field, is_set, unpacked};
use super::{Protocol, context, tools, without_nulls};

pub const PROTOCOL: Protocol = Protocol { read, write };

/// Those for which Cursor documents it.
const WITH_CONTEXT: &[&str] = &["sessionStart", "postToolUse"];

pub fn has_sent(payload: &Payload) -> bool {
    !payload.fields["cursor_version"].is_null()
}

fn read(payload: &Payload) -> Result<HookCall, String> {
    let event = own_name(payload.event()?);
    let whole = |tool| tools::call(payload, tool, &payload.fields);
    let moment = match event.as_str() {
        "sessionStart" | "subagentStart" => Moment::Start,
        "preCompact" => Moment::Compacted,
        "beforeSubmitPrompt" => payload.prompt(),
        "preToolUse" | "beforeMCPExecution" => Moment::Before(tool_call(payload)?),
        "beforeShellExecution" => Moment::Before(whole("Shell")?),
        "beforeReadFile" => Moment::Before(whole("Read")?),
        "postToolUse" | "afterMCPExecution" => ended(payload, tool_call(payload)?),
        "afterShellExecution" => ended(payload, whole("Shell")?),
        "afterFileEdit" => ended(payload, whole("Write")?),
        "postToolUseFailure" => Moment::After(tool_call(payload)?, failure(payload)),
        _ => Moment::Other,
    };
    let takes_context = WITH_CONTEXT.contains(&event.as_str());
    let abilities = Abilities { takes_context, ..Abilities::default() };
    let mut call = payload.call("cursor", &event, moment, abilities);
    if let Some(own) = payload.word(&["conversation_id"]).filter(|it| *it != call.actor.session) {
        call.actor.agent = payload.word(&["subagent_id"]).unwrap_or(own).to_owned();
    }
    Ok(call)
}

/// An event may come under the name that Claude Code's settings give it.
fn own_name(event: &str) -> String {
    match event.split_at_checked(1) {
        _ if event == "UserPromptSubmit" => "beforeSubmitPrompt".to_owned(),
        Some((first, rest)) => first.to_ascii_lowercase() + rest,
        None => event.to_owned(),
    }
}

fn tool_call(payload: &Payload) -> Result<ToolCall, String> {
    let tool = payload.word(&["tool_name"]).unwrap_or_default();
    let is_about_mcp = payload.event()?.ends_with("MCPExecution");
    let Some(name) = tool.strip_prefix("MCP:").or(is_about_mcp.then_some(tool)) else {
        return tools::call_in(payload);
    };
    let input = tools::input_of(payload);
    let mut call = tools::call(payload, &format!("MCP:{name}"), &input)?;
    // Cursor may leave the server out. Then only the tool that loads a skill is taken for ours.
    let server = payload.word(&["mcp_server_name", "command"]);
    let is_ours = server.map_or(name.starts_with("skill"), |it| it.contains("forewarn"));
    if is_ours && call.action == Action::Other {
        call.action = tools::ours(name, &input);
    }
    Ok(call)
}

fn ended(payload: &Payload, call: ToolCall) -> Moment {
    let result = unpacked(field(&payload.fields, &["tool_output", "result_json"]));
    let outcome = match tools::exit_in(&result).or_else(|| tools::exit_in(&payload.fields)) {
        Some(outcome) => outcome,
        None if is_set(&result, &["isError"]) => Outcome::Failed(None),
        None => tools::unremarked(&call),
    };
    Moment::After(call, outcome)
}

fn failure(payload: &Payload) -> Outcome {
    let is_timeout = payload.word(&["failure_type"]) == Some("timeout");
    if is_timeout || is_set(&payload.fields, &["is_interrupt"]) {
        return Outcome::Unknown;
    }
    tools::failure(payload.word(&["error_message", "error"]))
}

/// Silence lets a call through unless the hook is set to `failClosed`, while an object without a
/// `permission` may block it. So nothing else is ever printed before a call.
fn write(call: &HookCall, answer: &Answer) -> Option<Value> {
    match &answer.verdict {
        Some(Verdict::Deny(reason) | Verdict::Ask(reason)) => {
            Some(json!({"permission": "deny", "user_message": reason, "agent_message": reason}))
        }
        None => without_nulls(json!({"additional_context": context(call, answer)})),
    }
}
