//! A hook call and its answer, in terms that belong to no one client.

use std::path::PathBuf;

use crate::Actor;

#[derive(Clone, Debug, PartialEq)]
pub struct HookCall {
    /// As `hook` names it: `claude-code`.
    pub client: &'static str,
    /// The client's own name for the event, for `doctor`.
    pub event: String,
    pub actor: Actor,
    /// What a sub-agent is called, as rules name it.
    pub agent_name: Option<String>,
    pub cwd: PathBuf,
    pub moment: Moment,
    pub abilities: Abilities,
}

/// What the client does with an answer to this event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Abilities {
    /// It holds a call until the person has confirmed it.
    pub asks: bool,
    /// The model gets to read `Answer::context`.
    pub takes_context: bool,
    /// The same, for the event before a tool call. If not, warnings wait for the event after it.
    pub takes_context_before: bool,
    /// The model has a tool that loads a skill, and the hook sees it used.
    pub has_skill_tool: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Moment {
    /// A session starts or is resumed, or a sub-agent starts.
    Start,
    /// The model's context was compacted or cleared.
    Compacted,
    Prompt(String),
    /// The person typed `/name`.
    SkillTyped(String),
    Before(ToolCall),
    After(ToolCall, Outcome),
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolCall {
    pub id: Option<String>,
    /// The client's name for the tool.
    pub tool: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Change(Vec<FileChange>),
    Shell {
        command: String,
        dir: PathBuf,
        is_powershell: bool,
    },
    /// `is_whole` is false if only some lines were asked for.
    Read {
        path: PathBuf,
        is_whole: bool,
    },
    Skill(String),
    /// One of our own MCP tools, by its command's name.
    Ours {
        command: String,
        arguments: serde_json::Value,
    },
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Succeeded,
    /// With its exit code, if the client gives one.
    Failed(Option<i32>),
    /// It was interrupted, it runs in the background, or the client does not say.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    /// Absolute.
    pub path: PathBuf,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    Write(String),
    Append(String),
    /// Applied in turn.
    Replace(Vec<Replacement>),
    /// The hunks of one file's section of a patch, as they came.
    Patch(String),
    /// It gets the text of another file, and then the hunks, if there are any.
    Copy {
        from: PathBuf,
        hunks: Option<String>,
    },
    /// A file, or a folder with all that is in it.
    Delete,
    /// It is written, but with what cannot be known beforehand.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub is_everywhere: bool,
}

/// There is no way to say "allow": that would skip the client's own permission prompt.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub verdict: Option<Verdict>,
    /// Paragraphs for the model. Empty unless `Abilities::takes_context`.
    pub context: Vec<String>,
    /// For the person alone.
    pub notice: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// With the reason, for the model.
    Deny(String),
    /// With the question, for the person. Only if `Abilities::asks`.
    Ask(String),
}
