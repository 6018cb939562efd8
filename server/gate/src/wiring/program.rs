//! How a client's settings name Forewarn.

use serde_json::Value;

use super::Client;

const NAME: &str = "forewarn";
/// Where npm and pip put a project's own copy.
const PLACES: [&str; 4] =
    ["node_modules/.bin/forewarn", ".venv/bin/forewarn", "venv/bin/forewarn", "env/bin/forewarn"];

/// The project's top, in a hook's shell. An agent may be in any folder when one fires.
const CLAUDE_TOP: &str = "\"$CLAUDE_PROJECT_DIR\"/";
const GIT_TOP: &str = "\"$(git rev-parse --show-toplevel 2>/dev/null || pwd)\"/";
/// The same in Cursor's list of servers.
const CURSOR_TOP: &str = "${workspaceFolder}/";
const HERE: &str = "./";

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Program {
    OnPath,
    /// A copy that is installed in the project, and so on no agent's `PATH`.
    InProject(String),
}

impl Program {
    /// `path` starts at the project's top. It must need no quotes in a shell, JSON or JavaScript.
    pub fn in_project(path: &str) -> Option<Self> {
        let is_plain = path.chars().all(|it| it.is_alphanumeric() || "/._-@".contains(it));
        let is_in = |place: &&str| format!("/{path}").ends_with(&format!("/{place}"));
        (is_plain && PLACES.iter().any(is_in)).then(|| Self::InProject(path.into()))
    }

    pub(super) fn in_hook(&self, client: Client) -> String {
        self.below(match client {
            Client::ClaudeCode => CLAUDE_TOP,
            Client::Codex => GIT_TOP,
            Client::Cursor | Client::Opencode => HERE,
        })
    }

    pub(super) fn as_server(&self, client: Client) -> String {
        self.below(if client == Client::Cursor { CURSOR_TOP } else { HERE })
    }

    /// An expression in opencode's plugin, which is two folders below the top.
    pub(super) fn in_plugin(&self) -> String {
        match self {
            Self::OnPath => format!("\"{NAME}\""),
            Self::InProject(path) => format!("`${{import.meta.dirname}}/../../{path}`"),
        }
    }

    fn below(&self, top: &str) -> String {
        match self {
            Self::OnPath => NAME.into(),
            Self::InProject(path) => format!("{top}{path}"),
        }
    }
}

/// An entry as `init` writes it for the program on `PATH`, so that any copy knows another's work.
pub(super) fn as_on_path(entry: &Value) -> Value {
    match entry {
        Value::String(command) => by_name(command).map_or_else(|| entry.clone(), Value::from),
        Value::Array(items) => items.iter().map(as_on_path).collect(),
        Value::Object(keys) => keys.iter().map(|(key, it)| (key.clone(), as_on_path(it))).collect(),
        _ => entry.clone(),
    }
}

fn by_name(command: &str) -> Option<String> {
    let tops = [CLAUDE_TOP, GIT_TOP, CURSOR_TOP, HERE];
    let rest = tops.iter().find_map(|top| command.strip_prefix(top))?;
    let (path, arguments) = rest.split_at(rest.find(' ').unwrap_or(rest.len()));
    Program::in_project(path).map(|_| format!("{NAME}{arguments}"))
}
