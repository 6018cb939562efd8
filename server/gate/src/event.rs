//! What the store keeps. This is a stored format: only add to it, and never a prompt's text, a
//! file's content or a secret.

use serde::{Deserialize, Serialize};

use crate::{Objection, Tree, ledger, pairing};

/// Whose doing an event is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Actor {
    /// Empty for the person, outside any agent's session.
    pub session: String,
    /// Empty unless it is a sub-agent.
    pub agent: String,
}

impl Actor {
    pub const PERSON: Self = Self { session: String::new(), agent: String::new() };

    /// The main agent of a session, or with none the person.
    pub fn of(session: Option<&str>) -> Self {
        Self { session: session.unwrap_or_default().to_owned(), agent: String::new() }
    }

    pub fn is_person(&self) -> bool {
        self.session.is_empty()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Rises with each event of the project.
    pub id: i64,
    /// Milliseconds since 1970.
    pub at: i64,
    pub actor: Actor,
    pub event: Event,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Event {
    /// The files as the session found them.
    Started {
        tree: Tree,
    },
    /// The categories that the prompt suggests, best first.
    Prompted {
        categories: Vec<String>,
    },
    Compacted,
    SkillLoaded {
        skill: String,
        by: Load,
    },
    /// The client's skill tool failed, so a load that was only requested did not happen.
    SkillFailed {
        skill: String,
    },
    /// The person loaded it, and its text waits for an agent's next hook.
    SkillOffered {
        skill: String,
    },
    Edited(Edited),
    Ran(Run),
    Refused(Refused),
    /// The person lets the objections of the record `refusal` pass.
    Waived {
        refusal: i64,
    },
    /// A waiver that holds once has been used.
    WaiverSpent {
        refusal: i64,
        call: Option<String>,
    },
    /// A call went unchecked, as this variable switches the gate off.
    Bypassed {
        variable: String,
    },
    /// Our own failure, which let a call through.
    Failed {
        what: String,
    },
    Ledger(ledger::Entry),
    Pairing(pairing::Entry),
}

/// Events that are read together, so that a hook call loads only what it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Start,
    /// What is in the model's context.
    Context,
    Edits,
    Runs,
    Refusals,
    Lapses,
    Ledger,
    Pairing,
}

impl Topic {
    pub const ALL: &[Self] = &[
        Self::Start,
        Self::Context,
        Self::Edits,
        Self::Runs,
        Self::Refusals,
        Self::Lapses,
        Self::Ledger,
        Self::Pairing,
    ];

    /// As it is stored.
    pub fn name(self) -> &'static str {
        match self {
            Self::Start => "start",
            Self::Context => "context",
            Self::Edits => "edits",
            Self::Runs => "runs",
            Self::Refusals => "refusals",
            Self::Lapses => "lapses",
            Self::Ledger => "ledger",
            Self::Pairing => "pairing",
        }
    }
}

impl Event {
    pub fn topic(&self) -> Topic {
        match self {
            Self::Started { .. } => Topic::Start,
            Self::Prompted { .. }
            | Self::Compacted
            | Self::SkillLoaded { .. }
            | Self::SkillFailed { .. }
            | Self::SkillOffered { .. } => Topic::Context,
            Self::Edited(_) => Topic::Edits,
            Self::Ran(_) => Topic::Runs,
            Self::Refused(_) | Self::Waived { .. } | Self::WaiverSpent { .. } => Topic::Refusals,
            Self::Bypassed { .. } | Self::Failed { .. } => Topic::Lapses,
            Self::Ledger(_) => Topic::Ledger,
            Self::Pairing(_) => Topic::Pairing,
        }
    }
}

/// How a skill's text reached its reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Load {
    /// The client's skill tool.
    Tool,
    /// The skill tool was called, in a session that may never report how such a call ends.
    Requested,
    /// The person typed its name to the agent.
    Typed,
    /// Its SKILL.md was read whole.
    Read,
    /// `skill load`, on the command line, in an editor or over MCP.
    Command,
    /// The sub-agent's definition lists it.
    Preloaded,
    /// A hook handed over what the person had loaded.
    Delivered,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Edited {
    /// The tool call's id.
    pub call: Option<String>,
    /// From the project's top.
    pub path: String,
    pub stage: Stage,
    /// How many lines it adds or removes, as far as that is known.
    pub lines: usize,
    /// The skills that rules required for it, and those of them that were not loaded.
    pub required: Vec<String>,
    pub missing: Vec<String>,
    /// The warnings that the agent has yet to be told: each one's rule and line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub untold: Vec<(String, usize)>,
    /// It is a migration, and what it would hold could not be known beforehand.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_unjudged: bool,
    /// Of the file afterwards, as in a [`Tree`].
    pub digest: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// The gate let it pass. The client or the person may still have stopped it.
    #[default]
    Proposed,
    Made,
    Failed,
}

/// A command that ran.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Run {
    pub call: Option<String>,
    /// With whatever might be a secret or a file's content left out.
    pub command: String,
    pub purposes: Vec<Purpose>,
    /// None if it is not known, as when a pipe hides it.
    pub exit: Option<i32>,
    /// The files when it ended.
    pub tree: Option<Tree>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Purpose {
    Test,
    /// Also a formatter's check, and a type checker.
    Lint,
    Build,
    Review,
    SecurityScan,
    /// Our own `check`.
    Check,
    /// Another program that does more than look around, such as a script that reproduces a bug.
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Refused {
    pub call: Option<String>,
    pub objections: Vec<Objection>,
    pub treatment: Treatment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Treatment {
    Denied,
    Asked,
    /// The mode is `warn`, so it went through, and the agent was told.
    Warned,
    /// The mode is `audit`, so it went through.
    Logged,
}
