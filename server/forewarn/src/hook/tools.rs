//! What a tool call does. The clients borrow each other's tools, so one table serves them all.

use forewarn_base::shell_word;
use forewarn_gate::change::parse_patch;
use forewarn_gate::{Action, Change, FileChange, Outcome, Replacement, ToolCall};
use serde_json::Value;

use super::payload::{Payload, field, is_set, unpacked, word};

const PATH: &[&str] = &["file_path", "filePath", "path", "notebook_path", "target_file", "file"];
const SERVER: &str = "forewarn";

/// The call that an event's usual fields describe.
pub fn call_in(payload: &Payload) -> Result<ToolCall, String> {
    let tool = payload.word(&["tool_name", "tool"]).ok_or("the hook's input names no tool")?;
    call(payload, tool, &input_of(payload))
}

pub fn input_of(payload: &Payload) -> Value {
    unpacked(field(&payload.fields, &["tool_input", "args", "input"]))
}

pub fn call(payload: &Payload, tool: &str, input: &Value) -> Result<ToolCall, String> {
    let id = payload.word(&["tool_use_id", "callID"]).map(str::to_owned);
    let unreadable = || format!("the input of the tool `{tool}` is in a form that is not known");
    let action = action(payload, tool, input).ok_or_else(unreadable)?;
    Ok(ToolCall { id, tool: tool.to_owned(), action })
}

/// Nothing for a tool that we know, whose input we do not.
fn action(payload: &Payload, tool: &str, input: &Value) -> Option<Action> {
    if let Some(command) = our_command(tool) {
        return Some(ours(command, input));
    }
    let path = || word(input, PATH).map(|name| payload.path(name));
    let one = |change| Some(Action::Change(vec![FileChange { path: path()?, change }]));
    match tool.to_ascii_lowercase().replace('_', "").as_str() {
        "write" | "edit" | "multiedit" | "strreplace" | "applypatch" | "patch" => {
            patch(payload, input).or_else(|| one(change(input)))
        }
        "notebookedit" | "editnotebook" => {
            let name =
                word(input, &["notebook_path", "target_notebook"]).map(|it| payload.path(it));
            let change = FileChange { path: name.or_else(path)?, change: Change::Unknown };
            Some(Action::Change(vec![change]))
        }
        "delete" => one(Change::Delete),
        "bash" | "shell" | "shellcommand" | "execcommand" | "localshell" => {
            shell(payload, input, false)
        }
        "powershell" => shell(payload, input, true),
        "read" => Some(Action::Read { path: path()?, is_whole: is_whole(payload, input) }),
        "skill" => {
            let name = word(input, &["skill", "name", "id", "command"])?;
            Some(Action::Skill(name.trim().trim_start_matches('/').to_owned()))
        }
        _ => Some(Action::Other),
    }
}

/// `mcp__forewarn__new_migration`, and the other clients' spellings of it.
fn our_command(tool: &str) -> Option<&str> {
    if let Some((server, command)) = tool.strip_prefix("mcp__").and_then(|it| it.split_once("__")) {
        let is_in_plugin = server.starts_with("plugin_") && server.ends_with(SERVER);
        return (server == SERVER || is_in_plugin).then_some(command);
    }
    let qualified = tool.strip_prefix("MCP:").unwrap_or(tool);
    qualified.strip_prefix(SERVER)?.strip_prefix(['_', '-', ':', '.'])
}

pub fn ours(command: &str, input: &Value) -> Action {
    Action::Ours { command: command.replace('_', "-"), arguments: input.clone() }
}

fn change(input: &Value) -> Change {
    let replacements = match input["edits"].as_array() {
        Some(edits) => edits.iter().map(replacement).collect(),
        None => replacement(input).map(|it| vec![it]),
    };
    let content = field(input, &["content", "contents"]).as_str();
    let written = || content.map(|text| Change::Write(text.to_owned()));
    replacements.map(Change::Replace).or_else(written).unwrap_or(Change::Unknown)
}

fn replacement(edit: &Value) -> Option<Replacement> {
    Some(Replacement {
        old: field(edit, &["old_string", "oldString"]).as_str()?.to_owned(),
        new: field(edit, &["new_string", "newString"]).as_str()?.to_owned(),
        is_everywhere: is_set(edit, &["replace_all", "replaceAll"]),
    })
}

fn patch(payload: &Payload, input: &Value) -> Option<Action> {
    let given = field(input, &["command", "patchText", "patch", "input"]);
    let last_word = || given.as_array()?.last()?.as_str();
    let text = input.as_str().or(given.as_str()).or_else(last_word)?;
    Some(Action::Change(parse_patch(text, &payload.cwd)))
}

fn shell(payload: &Payload, input: &Value, is_powershell: bool) -> Option<Action> {
    let command = match field(input, &["command", "cmd"]) {
        Value::String(line) => line.clone(),
        Value::Array(words) => {
            let quoted = words.iter().map(|it| it.as_str().map(shell_word));
            quoted.collect::<Option<Vec<String>>>()?.join(" ")
        }
        _ => return None,
    };
    let dir = word(input, &["workdir", "working_directory", "cwd"]).map(|it| payload.path(it));
    Some(Action::Shell { command, dir: dir.unwrap_or_else(|| payload.cwd.clone()), is_powershell })
}

/// By what came back if the client says, as a model often asks for more lines than there are.
fn is_whole(payload: &Payload, input: &Value) -> bool {
    let file = &payload.fields["tool_response"]["file"];
    if let (Some(read), Some(total)) = (file["numLines"].as_u64(), file["totalLines"].as_u64()) {
        return read >= total;
    }
    let is_cut = payload.fields["metadata"]["truncated"].as_bool();
    input["offset"].as_u64().unwrap_or(0) <= 1 && !is_cut.unwrap_or(!input["limit"].is_null())
}

/// From a result that has the exit code as a field.
pub fn exit_in(result: &Value) -> Option<Outcome> {
    let keys = ["exit_code", "exitCode", "exit"];
    let code = field(result, &keys).as_i64().or(field(&result["metadata"], &keys).as_i64())?;
    Some(exited(code))
}

/// From a line such as `Exit code 3`.
pub fn exit_on(line: &str) -> Option<Outcome> {
    let openings = ["Exit code", "Process exited with code", "Command failed with exit code"];
    let line = line.strip_prefix("Error: ").unwrap_or(line);
    let code = openings.iter().find_map(|it| line.strip_prefix(it))?;
    code.trim_matches([':', ' ', '.']).parse().ok().map(exited)
}

fn exited(code: i64) -> Outcome {
    if code == 0 { Outcome::Succeeded } else { Outcome::Failed(i32::try_from(code).ok()) }
}

/// How a call ended that the client reports as failed, with this message.
pub fn failure(message: Option<&str>) -> Outcome {
    let exit = message.and_then(|it| exit_on(it.lines().next()?));
    exit.filter(|it| *it != Outcome::Succeeded).unwrap_or(Outcome::Failed(None))
}

/// How a call ended of which the client reports no failure and no exit code.
pub fn unremarked(call: &ToolCall) -> Outcome {
    match call.action {
        Action::Shell { .. } => Outcome::Unknown,
        _ => Outcome::Succeeded,
    }
}
