//! Each client's side of its hook protocol, behind the same few actions.

use std::cell::Cell;

use serde_json::{Value, json};

use super::fed;
use crate::project::Project;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    ClaudeCode,
    Codex,
    Cursor,
    /// With Claude Code's settings beside its own, so that each event comes twice.
    CursorWithBoth,
    Opencode,
}

pub struct Client<'a> {
    project: &'a Project,
    kind: Kind,
    calls: Cell<usize>,
}

/// What came of a call.
#[derive(Debug, PartialEq, Eq)]
pub enum Fate {
    /// With what the model was told beside the result.
    Done(String),
    Refused(String),
    Asked(String),
}

pub const SESSION: &str = "s1";

impl<'a> Client<'a> {
    pub fn start(project: &'a Project, kind: Kind, prompt: &str) -> Self {
        let client = Self { project, kind, calls: Cell::new(0) };
        client.send(["SessionStart", "sessionStart", "session.created"], json!({}));
        let prompted = ["UserPromptSubmit", "beforeSubmitPrompt", "chat.message"];
        client.send(prompted, json!({"prompt": prompt}));
        client
    }

    pub fn compact(&self) {
        self.send(["PostCompact", "preCompact", "session.compacted"], json!({}));
    }

    pub fn write(&self, name: &str, text: &str) -> Fate {
        let path = self.project.path(name);
        let added: String = text.lines().map(|line| format!("+{line}\n")).collect();
        let (tool, input) = match self.kind {
            Kind::Codex => patch(&format!("*** Add File: {name}\n{added}")),
            Kind::Opencode => ("write", json!({"filePath": path, "content": text})),
            _ => ("Write", json!({"file_path": path, "content": text})),
        };
        self.change(tool, &input, name, text)
    }

    pub fn edit(&self, name: &str, old_line: &str, new_line: &str) -> Fate {
        let (path, old, new) = (self.project.path(name), old_line, new_line);
        let text = self.project.read(name).replace(old, new);
        let (tool, input) = match self.kind {
            Kind::ClaudeCode => {
                ("Edit", json!({"file_path": path, "old_string": old, "new_string": new}))
            }
            Kind::Codex => patch(&format!("*** Update File: {name}\n@@\n-{old}\n+{new}\n")),
            Kind::Opencode => {
                ("edit", json!({"filePath": path, "oldString": old, "newString": new}))
            }
            Kind::Cursor | Kind::CursorWithBoth => return self.write(name, &text),
        };
        self.change(tool, &input, name, &text)
    }

    /// Runs the command only if it is ours. Any other is said to end with `exit`.
    pub fn shell(&self, command: &str, exit: i32) -> Fate {
        let tool = self.by_family(["Bash", "Shell", "bash"]);
        let run =
            || command.strip_prefix("forewarn ").map_or(exit, |it| self.project.run(it).status);
        self.call(tool, &json!({"command": command}), run)
    }

    /// A model that has no skill tool reads the file.
    pub fn load(&self, skill: &str) -> Fate {
        let file = format!(".agents/skills/{skill}/SKILL.md");
        match self.kind {
            Kind::ClaudeCode => self.call("Skill", &json!({"skill": skill}), || 0),
            Kind::Opencode => self.call("skill", &json!({"name": skill}), || 0),
            Kind::Codex => self.shell(&format!("cat {file}"), 0),
            _ => self.call("Read", &json!({"file_path": self.project.path(&file)}), || 0),
        }
    }

    fn change(&self, tool: &str, input: &Value, name: &str, text: &str) -> Fate {
        self.call(tool, input, || {
            self.project.write(name, text);
            0
        })
    }

    fn call(&self, tool: &str, input: &Value, work: impl FnOnce() -> i32) -> Fate {
        let id = format!("call-{}", self.calls.replace(self.calls.get() + 1));
        let call = match self.kind {
            Kind::Opencode => json!({"tool": tool, "callID": id, "args": input}),
            _ => json!({"tool_name": tool, "tool_use_id": id, "tool_input": input}),
        };
        let before = self.send(["PreToolUse", "preToolUse", "tool.execute.before"], call.clone());
        let Fate::Done(told) = before else { return before };
        let (event, result) = self.result(&id, work());
        let after = self.send([event, "postToolUse", "tool.execute.after"], joined(call, result));
        let Fate::Done(more) = after else { panic!("refused too late: {after:?}") };
        Fate::Done(told + &more)
    }

    fn result(&self, id: &str, exit: i32) -> (&'static str, Value) {
        let fields = match self.kind {
            Kind::ClaudeCode if exit != 0 => {
                return ("PostToolUseFailure", json!({"error": format!("Exit code {exit}")}));
            }
            Kind::ClaudeCode => json!({"tool_response": {"interrupted": false}}),
            Kind::Codex => {
                let entry = json!({"payload": {"item": {"id": id, "exit_code": exit}}});
                self.project.write("../rollout.jsonl", entry.to_string());
                let path = self.project.path("../rollout.jsonl");
                json!({"tool_response": "output", "transcript_path": path})
            }
            Kind::Opencode => json!({"metadata": {"exit": exit}}),
            _ => json!({"tool_output": json!({"exitCode": exit}).to_string()}),
        };
        ("PostToolUse", fields)
    }

    /// Of three that are for Claude Code or Codex, for Cursor, and for opencode.
    fn by_family<T>(&self, [claude, cursor, opencode]: [T; 3]) -> T {
        match self.kind {
            Kind::ClaudeCode | Kind::Codex => claude,
            Kind::Cursor | Kind::CursorWithBoth => cursor,
            Kind::Opencode => opencode,
        }
    }

    fn send(&self, events: [&str; 3], fields: Value) -> Fate {
        let (event, root) = (self.by_family(events), self.project.path(""));
        let common = self.by_family([
            json!({"hook_event_name": event, "session_id": SESSION, "cwd": root}),
            json!({"hook_event_name": event, "conversation_id": SESSION,
                   "cursor_version": "3.0", "workspace_roots": [root]}),
            json!({"hook": event, "sessionID": SESSION, "cwd": root}),
        ]);
        let input = joined(common, fields).to_string();
        let hooks: &[&str] = match self.kind {
            Kind::ClaudeCode => &["claude-code"],
            Kind::Codex => &["codex"],
            Kind::Cursor => &["cursor"],
            Kind::CursorWithBoth => &["cursor", "claude-code"],
            Kind::Opencode => &["opencode"],
        };
        let fates = hooks.iter().map(|hook| self.hear(hook, &input));
        let merged = fates.reduce(|first, second| match (first, second) {
            (Fate::Done(first), Fate::Done(second)) => Fate::Done(first + &second),
            (first, second) => {
                assert_eq!(first, second);
                first
            }
        });
        merged.unwrap()
    }

    fn hear(&self, hook: &str, input: &str) -> Fate {
        let run = fed(&mut self.project.forewarn(&format!("hook {hook}")), input.as_bytes());
        assert_eq!((run.status, run.stderr.as_str()), (0, ""), "{input}");
        if run.stdout.is_empty() {
            return Fate::Done(String::new());
        }
        let output: Value = serde_json::from_str(&run.stdout).unwrap();
        let fields = self.by_family([&output["hookSpecificOutput"], &output, &output]);
        let keys = self.by_family([
            ["permissionDecision", "permissionDecisionReason", "additionalContext"],
            ["permission", "agent_message", "additional_context"],
            ["decision", "reason", "context"],
        ]);
        match keys.map(|key| fields[key].as_str()) {
            [Some("deny"), Some(reason), _] => Fate::Refused(reason.into()),
            [Some("ask"), Some(reason), _] => Fate::Asked(reason.into()),
            [None, None, Some(context)] => Fate::Done(context.into()),
            _ => panic!("no answer in the client's terms: {output}"),
        }
    }
}

impl Fate {
    #[track_caller]
    pub fn done(self) -> String {
        let Self::Done(told) = self else { panic!("{self:?}") };
        told
    }

    #[track_caller]
    pub fn refused(self) -> String {
        let Self::Refused(reason) = self else { panic!("{self:?}") };
        reason
    }
}

fn patch(section: &str) -> (&'static str, Value) {
    ("apply_patch", json!({"command": format!("*** Begin Patch\n{section}*** End Patch\n")}))
}

fn joined(mut object: Value, more: Value) -> Value {
    object.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    object
}
