//! Our entries under `hooks`, in the layouts of Claude Code, Codex and Cursor.

use serde_json::{Value, json};

use super::json::{Document, pointer};
use super::program::as_on_path;
use super::{Client, Edit, Found, Program};

/// The other clients do not document all their tools' names, so they get no matcher.
const CLAUDE_TOOLS: &str =
    "Bash|PowerShell|Edit|MultiEdit|Write|NotebookEdit|Read|Skill|mcp__forewarn__.*";
/// A call that times out goes through unchecked, and a long history takes a while to replay.
const TIMEOUT_SECONDS: u32 = 30;
const VERSION: &str = "version";

fn command(client: Client, program: &Program) -> String {
    format!("{} hook {}", program.in_hook(client), client.id())
}

fn entry(client: Client, program: &Program, event: &str) -> Value {
    let command = command(client, program);
    let handler = json!({"type": "command", "command": command, "timeout": TIMEOUT_SECONDS});
    match client {
        Client::Cursor => json!({"command": command, "timeout": TIMEOUT_SECONDS}),
        Client::ClaudeCode if event.contains("ToolUse") => {
            json!({"matcher": CLAUDE_TOOLS, "hooks": [handler]})
        }
        _ => json!({"hooks": [handler]}),
    }
}

fn has_entry(client: Client, settings: &Value, event: &str) -> bool {
    let ours = entry(client, &Program::OnPath, event);
    items(&settings["hooks"][event]).iter().any(|it| as_on_path(it) == ours)
}

pub(super) fn add(
    (client, program): (Client, &Program),
    document: &mut Document,
    found: &mut Found,
    is_first: bool,
    edit: &mut Edit,
) -> Result<(), String> {
    if client == Client::Cursor {
        add_version(document, found, edit)?;
    }
    let missing = missing(client, &document.value);
    let mut added: Vec<(Value, Vec<&str>)> = Vec::new();
    for event in client.events() {
        let ours = entry(client, program, event);
        if missing.contains(event) {
            document.push(&["hooks", event], &ours, found)?;
            match added.iter_mut().find(|it| it.0 == ours) {
                Some((_, events)) => events.push(event),
                None => added.push((ours, vec![event])),
            }
        } else if !has_entry(client, &document.value, event) {
            edit.notes
                .push(format!("{event} already calls Forewarn in its own way, and is left alone"));
            if is_first {
                found.insert(own_entry(event), String::new());
            }
        }
    }
    edit.what
        .extend(added.iter().map(|(ours, events)| format!("on {}: `{ours}`", events.join(", "))));
    Ok(())
}

/// It comes and goes with `hooks`.
fn add_version(document: &mut Document, found: &mut Found, edit: &mut Edit) -> Result<(), String> {
    match (document.value.get(VERSION), document.value.get("hooks")) {
        (None, None) => document.insert(&[VERSION], &json!(1), found)?,
        (Some(_), None) => drop(found.insert(pointer(&[VERSION]), String::new())),
        (None, Some(_)) => edit.notes.push(r#"Cursor wants `"version": 1` in it: add that"#.into()),
        (Some(_), Some(_)) => {}
    }
    Ok(())
}

pub(super) fn remove(
    client: Client,
    document: &mut Document,
    found: &Found,
    edit: &mut Edit,
) -> Result<(), String> {
    let mut removed: Vec<String> = Vec::new();
    // Also those that another version of ours wrote.
    let events = document.value["hooks"].as_object().into_iter().flat_map(|it| it.keys().cloned());
    for event in events.collect::<Vec<String>>() {
        if found.contains_key(&own_entry(&event)) {
            continue;
        }
        while let Some(steps) = find_ours(client, &document.value["hooks"][&event]) {
            let steps = steps.iter().map(String::as_str);
            document
                .remove(&["hooks", &event].into_iter().chain(steps).collect::<Vec<_>>(), found)?;
            removed.push(event.clone());
        }
    }
    if !removed.is_empty() {
        let command = command(client, &Program::OnPath);
        edit.what.push(format!("on {}: `{command}`", removed.join(", ")));
    }
    let is_emptied = !removed.is_empty() && document.value.get("hooks").is_none();
    if client == Client::Cursor && is_emptied && !found.contains_key(&pointer(&[VERSION])) {
        document.remove(&[VERSION], found)?;
    }
    if missing(client, &document.value).len() < client.events().len() {
        edit.notes.push("hooks that `init` did not write still call Forewarn".into());
    }
    Ok(())
}

/// The way from an event's list to our entry, or to our handler if the user's share its entry.
fn find_ours(client: Client, list: &Value) -> Option<Vec<String>> {
    let is_ours =
        |handler: &Value| as_on_path(&handler["command"]) == command(client, &Program::OnPath);
    items(list).iter().enumerate().find_map(|(at, entry)| match items(&entry["hooks"]) {
        [] => is_ours(entry).then(|| vec![at.to_string()]),
        [only] => is_ours(only).then(|| vec![at.to_string()]),
        several => {
            let inner = several.iter().position(is_ours)?;
            Some(vec![at.to_string(), "hooks".into(), inner.to_string()])
        }
    })
}

pub(super) fn missing(client: Client, settings: &Value) -> Vec<&'static str> {
    let calls_us = |handler: &Value| {
        let words = [&handler["command"]].into_iter().chain(items(&handler["args"]));
        let line = words.filter_map(Value::as_str).collect::<Vec<&str>>().join(" ");
        let call = line.split_once(&format!(" hook {}", client.id()));
        call.is_some_and(|it| it.0.to_lowercase().contains("forewarn"))
    };
    let is_wired = |event: &str| {
        let mut entries = items(&settings["hooks"][event]).iter();
        entries.any(|entry| calls_us(entry) || items(&entry["hooks"]).iter().any(calls_us))
    };
    client.events().iter().copied().filter(|event| !is_wired(event)).collect()
}

pub(super) fn is_from_init(client: Client, settings: &Value) -> bool {
    client.events().iter().any(|it| has_entry(client, settings, it))
}

fn own_entry(event: &str) -> String {
    pointer(&["hooks", event, "forewarn"])
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
