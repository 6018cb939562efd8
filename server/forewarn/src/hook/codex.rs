//! Codex's hooks: Claude Code's layout, without "ask" and without an event for a failed call.

use forewarn_gate::{Abilities, Action, HookCall, Moment, Outcome, ToolCall};

use super::payload::{Payload, is_set, unpacked};
use super::{Protocol, claude_code, tools, transcript};

pub const PROTOCOL: Protocol = Protocol { read, write: claude_code::write };

const WITH_CONTEXT: &[&str] =
    &["SessionStart", "SubagentStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"];

fn read(payload: &Payload) -> Result<HookCall, String> {
    let event = payload.event()?;
    let moment = match event {
        "PostToolUse" => {
            let call = tools::call_in(payload)?;
            let outcome = outcome(payload, &call);
            Moment::After(call, outcome)
        }
        _ => claude_code::moment(payload, event)?,
    };
    let abilities = Abilities {
        asks: false,
        takes_context: WITH_CONTEXT.contains(&event),
        takes_context_before: true,
        has_skill_tool: false,
    };
    Ok(payload.call("codex", event, moment, abilities))
}

fn outcome(payload: &Payload, call: &ToolCall) -> Outcome {
    let response = unpacked(&payload.fields["tool_response"]);
    if is_set(&response, &["isError"]) {
        return Outcome::Failed(None);
    }
    let transcribed = || {
        let is_command = matches!(call.action, Action::Shell { .. });
        let path = payload.word(&["transcript_path"]).filter(|_| is_command)?;
        transcript::exit_of(call.id.as_deref()?, &payload.path(path))
    };
    let stated = || tools::exit_in(&response).or_else(|| exit_in_header(response.as_str()?));
    // The transcript comes first, as a command's response is whatever it printed.
    transcribed().or_else(stated).unwrap_or_else(|| tools::unremarked(call))
}

/// The lines that Codex puts above a patch's output, and that older versions put above a command's.
fn exit_in_header(response: &str) -> Option<Outcome> {
    let (header, _) = response.split_once("\nOutput:")?;
    header.contains("Wall time:").then(|| header.lines().take(4).find_map(tools::exit_on))?
}
