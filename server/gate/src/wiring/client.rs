//! Each client's files, and what goes into them.

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Piece, Program, Table};
use crate::skills::stamp;

const PLUGIN: &str = include_str!("../../../../editors/opencode/plugin.js");

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Client {
    #[serde(alias = "claude")]
    ClaudeCode,
    Codex,
    Cursor,
    Opencode,
}

impl Client {
    pub const ALL: [Self; 4] = [Self::ClaudeCode, Self::Codex, Self::Cursor, Self::Opencode];

    /// As `hook` names it.
    pub fn id(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::Opencode => "opencode",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::ClaudeCode => "Claude Code",
            Self::Codex => "Codex",
            Self::Cursor => "Cursor",
            Self::Opencode => "opencode",
        }
    }

    pub fn programs(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode => &["claude"],
            Self::Codex => &["codex"],
            Self::Cursor => &["cursor", "cursor-agent"],
            Self::Opencode => &["opencode"],
        }
    }

    /// What a project that uses it has at its top.
    pub fn marks(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode => &[".claude", "CLAUDE.md"],
            Self::Codex => &[".codex"],
            Self::Cursor => &[".cursor", ".cursorrules"],
            Self::Opencode => &[".opencode", "opencode.json", "opencode.jsonc"],
        }
    }

    /// The project's folder for its hooks, and the file in that folder, or in the user's own.
    pub fn hooks_file(self) -> (&'static str, &'static str) {
        match self {
            Self::ClaudeCode => (".claude", "settings.json"),
            Self::Codex => (".codex", "hooks.json"),
            Self::Cursor => (".cursor", "hooks.json"),
            Self::Opencode => (".opencode", "plugins/forewarn.js"),
        }
    }

    /// From the project's top.
    pub fn hooks_path(self) -> String {
        let (dir, file) = self.hooks_file();
        format!("{dir}/{file}")
    }

    /// To look for or to remove, whichever program they start.
    pub fn hooks(self) -> Piece {
        self.hooks_for(&Program::OnPath)
    }

    pub fn hooks_for(self, program: &Program) -> Piece {
        match self {
            Self::Opencode => {
                let call = |program: &Program| format!("execFile({}", program.in_plugin());
                let plugin = PLUGIN.replace(&call(&Program::OnPath), &call(program));
                Piece::File(stamp::stamped(&plugin, stamp::JAVASCRIPT))
            }
            _ => Piece::Hooks(self, program.clone()),
        }
    }

    /// The files that may list its MCP servers. The first is made if there is none.
    pub fn server_files(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode => &[".mcp.json"],
            Self::Codex => &[".codex/config.toml"],
            Self::Cursor => &[".cursor/mcp.json"],
            Self::Opencode => &["opencode.json", "opencode.jsonc"],
        }
    }

    /// To look for or to remove, whichever program it starts.
    pub fn server(self) -> Piece {
        self.server_for(&Program::OnPath)
    }

    pub fn server_for(self, program: &Program) -> Piece {
        let program = program.as_server(self);
        match self {
            Self::ClaudeCode | Self::Cursor => {
                let entry = json!({"command": program, "args": ["mcp"]});
                Piece::Server { section: "mcpServers", entry }
            }
            Self::Codex => Piece::Table(Table::codex_server(&program)),
            Self::Opencode => {
                let entry = json!({"type": "local", "command": [program, "mcp"]});
                Piece::Server { section: "mcp", entry }
            }
        }
    }

    pub fn skills_dir(self) -> &'static str {
        if self == Self::ClaudeCode { ".claude/skills" } else { ".agents/skills" }
    }

    /// Those that the hook acts on. opencode's plugin picks its own.
    pub fn events(self) -> &'static [&'static str] {
        match self {
            Self::ClaudeCode => &[
                "SessionStart",
                "SubagentStart",
                "UserPromptSubmit",
                "UserPromptExpansion",
                "PreToolUse",
                "PostToolUse",
                "PostToolUseFailure",
                "PostCompact",
            ],
            Self::Codex => &[
                "SessionStart",
                "SubagentStart",
                "UserPromptSubmit",
                "PreToolUse",
                "PostToolUse",
                "PostCompact",
            ],
            Self::Cursor => &[
                "sessionStart",
                "beforeSubmitPrompt",
                "preToolUse",
                "postToolUse",
                "postToolUseFailure",
                "preCompact",
            ],
            Self::Opencode => &[],
        }
    }
}

impl FromStr for Client {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = || format!("use one of {}", Self::ALL.map(Self::id).join(", "));
        serde_json::from_value(name.to_lowercase().into()).map_err(|_| known())
    }
}
