//! Sends mutated events to a real `forewarn hook` in a scratch project: `hook PROGRAM SECONDS`.
//!
//! No event names a working folder, so all that the hook writes stays in that project.

use std::io::Write;
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::{Duration, Instant};

use fastrand::Rng;
use forewarn_fuzz::{mutated, seeds};
use serde_json::{Value, json};

const SLOW: Duration = Duration::from_secs(10);
/// The store would otherwise grow, and slow every call.
const CALLS_PER_PROJECT: usize = 500;
const TABLE: &str = "CREATE TABLE users (id int PRIMARY KEY, name text);\n";
const FILES: [(&str, &str); 4] = [
    (
        "forewarn.toml",
        "[[gate.rules]]\nid = \"a\"\npaths = [\"src/**\"]\nrequire = [\"safe-migrations\"]\n",
    ),
    ("migrations/0001_a.up.sql", TABLE),
    ("src/app.py", "def name(db):\n    return db.execute('SELECT name FROM users')\n"),
    (
        ".agents/skills/safe-migrations/SKILL.md",
        "---\nname: safe-migrations\ndescription: A\n---\nB\n",
    ),
];
/// Each client, its key for an event's name, and its events.
const CLIENTS: [(&str, &str, &str); 4] = [
    ("claude-code", "hook_event_name", CLAUDE_EVENTS),
    ("codex", "hook_event_name", CLAUDE_EVENTS),
    (
        "cursor",
        "hook_event_name",
        "preToolUse preToolUse postToolUse sessionStart beforeSubmitPrompt preCompact stop",
    ),
    (
        "opencode",
        "hook",
        "tool.execute.before tool.execute.before tool.execute.after session.created chat.message",
    ),
];
const CLAUDE_EVENTS: &str = "PreToolUse PreToolUse PreToolUse PostToolUse PostToolUseFailure SessionStart UserPromptSubmit PostCompact Stop";

struct Events {
    random: Rng,
    sql: Vec<String>,
    commands: Vec<String>,
}

impl Events {
    fn pick<'a>(&mut self, spaced: &'a str) -> &'a str {
        self.random.choice(spaced.split(' ').collect::<Vec<_>>()).unwrap_or_default()
    }

    fn call(&mut self) -> (&'static str, Value) {
        let path =
            self.pick("migrations/0001_a.up.sql migrations/0002_b.up.sql src/app.py forewarn.toml");
        let sql = self
            .random
            .choice(&self.sql)
            .and_then(|it| it.rsplit('\u{c}').next())
            .unwrap_or_default();
        let patch = format!(
            "*** Begin Patch\n*** Update File: {path}\n@@\n-{TABLE}+{sql}\n*** End Patch\n"
        );
        let edit = json!({"file_path": path, "old_string": "name", "new_string": sql, "replace_all": true});
        match self.random.u8(..8) {
            0 => ("Write", json!({"file_path": path, "content": sql})),
            1 => ("write", json!({"filePath": path, "content": sql})),
            2 => ("Edit", edit),
            3 => ("MultiEdit", json!({"file_path": path, "edits": [edit, edit]})),
            4 => ("apply_patch", json!({"command": patch, "patchText": patch})),
            5 => (
                self.pick("Skill skill Read"),
                json!({"skill": "safe-migrations", "file_path": FILES[3].0}),
            ),
            _ => (
                self.pick("Bash Shell bash"),
                json!({"command": self.random.choice(&self.commands)}),
            ),
        }
    }

    fn next(&mut self) -> (&'static str, String) {
        let (client, key, names) = CLIENTS[self.random.usize(..CLIENTS.len())];
        let (tool, input) = self.call();
        let mut event = json!({
            key: self.pick(names), "session_id": "s", "prompt": "drop the name of users",
            "tool_name": tool, "tool": tool, "tool_input": input, "args": input,
            "tool_use_id": "1", "callID": "1", "permission_mode": "default",
            "tool_response": {"interrupted": false}, "metadata": {"exit": 1}, "error": "Exit code 2",
        });
        self.spoil(&mut event);
        let text = event.to_string();
        (
            client,
            if self.random.u8(..10) == 0 {
                mutated(&text, &self.sql, &mut self.random)
            } else {
                text
            },
        )
    }

    fn spoil(&mut self, value: &mut Value) {
        let odd =
            [json!(null), json!(-1), json!(1e300), json!(""), json!([]), json!([[0]]), json!({})];
        match value {
            _ if self.random.u8(..40) == 0 => *value = odd[self.random.usize(..odd.len())].clone(),
            Value::String(text)
                if self.random.usize(..40) < text.len().min(20) - text.len().min(14) + 2 =>
            {
                *text = mutated(text, &self.commands, &mut self.random);
            }
            Value::Array(all) => all.iter_mut().for_each(|it| self.spoil(it)),
            Value::Object(all) => all.values_mut().for_each(|it| self.spoil(it)),
            _ => {}
        }
    }
}

fn project(dir: &Path) -> std::io::Result<()> {
    for (name, text) in FILES {
        let path = dir.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(dir))?;
        std::fs::write(path, text)?;
    }
    Command::new("git").args(["init", "--quiet"]).current_dir(dir).status().map(drop)
}

/// What is wrong with how the hook took an event.
fn fault(
    program: &Path,
    home: &Path,
    (client, event): &(&str, String),
) -> std::io::Result<Option<String>> {
    let (started, mut command) = (Instant::now(), Command::new(program));
    command.args(["hook", client]).current_dir(home.join("project")).env_clear().env("HOME", home);
    command.envs(std::env::var_os("PATH").map(|it| ("PATH", it)));
    let mut hook =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    hook.stdin.take().map(|mut it| it.write_all(event.as_bytes())).transpose()?;
    let output = hook.wait_with_output()?;
    let errors = String::from_utf8_lossy(&output.stderr);
    let is_answer =
        output.stdout.is_empty() || serde_json::from_slice::<Value>(&output.stdout).is_ok();
    let is_bug = errors.contains("panicked") || errors.contains("a bug of its own");
    let is_fine = output.status.success() && is_answer && !is_bug && started.elapsed() < SLOW;
    Ok((!is_fine).then(|| format!("{} after {:?}: {errors}", output.status, started.elapsed())))
}

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let [_, program, seconds] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give the program and a number of seconds".into());
    };
    let (program, end) =
        (std::path::absolute(program)?, Instant::now() + Duration::from_secs(seconds.parse()?));
    let mut events = Events { random: Rng::new(), sql: seeds::sql(), commands: seeds::shell() };
    let (mut calls, mut faults) = (0, 0);
    while Instant::now() < end {
        let home = tempfile::tempdir()?;
        project(&home.path().join("project"))?;
        for event in std::iter::repeat_with(|| events.next()).take(CALLS_PER_PROJECT) {
            if let Some(fault) = fault(&program, home.path(), &event)? {
                println!("{fault}\n{}: {}\n", event.0, event.1);
                faults += 1;
            }
        }
        calls += CALLS_PER_PROJECT;
    }
    println!("{calls} calls, {faults} faults");
    Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
