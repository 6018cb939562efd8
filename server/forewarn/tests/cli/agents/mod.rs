//! The gate, the ledger and the audit, as coding agents meet them.

mod audit;
mod consequences;
mod deciding;
mod gate;
mod hook_faults;
mod init;
mod ledger;
mod mcp;
mod pairing;
mod protocols;
mod sessions;
mod skills;

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::project::{Project, Run};

/// Runs a command with this on its standard input.
pub fn fed(command: &mut Command, input: &[u8]) -> Run {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // It may end without reading it all.
    let _ = child.stdin.take().unwrap().write_all(input);
    Run::from(child.wait_with_output().unwrap())
}

/// A session of Claude Code, as its hooks see it.
pub struct Agent<'a> {
    pub project: &'a Project,
    /// The fields that every event has.
    pub common: Value,
}

/// What a hook printed.
#[derive(Debug)]
pub struct Said(pub Value);

impl<'a> Agent<'a> {
    pub fn new(project: &'a Project, session: &str) -> Self {
        Self { project, common: json!({"session_id": session, "cwd": project.path("")}) }
    }

    pub fn send(&self, event: &str, fields: Value) -> Said {
        let mut input = self.common.clone();
        input["hook_event_name"] = event.into();
        input.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let run = fed(&mut self.project.forewarn("hook claude-code"), input.to_string().as_bytes());
        assert_eq!(run.status, 0, "{}", run.stderr);
        Said(serde_json::from_str(&run.stdout).unwrap_or_default())
    }

    pub fn before(&self, tool: &str, input: Value) -> Said {
        self.send("PreToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    pub fn after(&self, tool: &str, input: Value) -> Said {
        self.send("PostToolUse", json!({"tool_name": tool, "tool_input": input}))
    }

    /// Writes the file if the hook raises no objection, and gives the answer before the call.
    pub fn write(&self, name: &str, content: &str) -> Said {
        let input = json!({"file_path": self.project.path(name), "content": content});
        let said = self.before("Write", input.clone());
        if said.decision().is_empty() {
            self.project.write(name, content);
            self.after("Write", input);
        }
        said
    }

    /// Reports a shell command's end, without running it.
    pub fn ran(&self, command: &str, exit: i32) -> Said {
        let input = json!({"command": command});
        if exit == 0 {
            return self.after("Bash", input);
        }
        let error = format!("Exit code {exit}");
        self.send(
            "PostToolUseFailure",
            json!({"tool_name": "Bash", "tool_input": input, "error": error}),
        )
    }

    pub fn load(&self, skill: &str) -> Said {
        self.after("Skill", json!({"skill": skill}))
    }
}

impl Said {
    /// `deny`, `ask`, or empty.
    pub fn decision(&self) -> &str {
        self.field("permissionDecision")
    }

    pub fn reason(&self) -> &str {
        self.field("permissionDecisionReason")
    }

    pub fn context(&self) -> &str {
        self.field("additionalContext")
    }

    fn field(&self, name: &str) -> &str {
        self.0["hookSpecificOutput"][name].as_str().unwrap_or_default()
    }
}
