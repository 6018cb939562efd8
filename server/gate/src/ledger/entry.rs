//! The ledger's events. This is a stored format: only add to it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "entry", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Entry {
    Opened {
        task: u32,
        title: String,
        criteria: Vec<String>,
    },
    Added {
        task: u32,
        step: u32,
        plan: Plan,
        /// With none, it goes last.
        before: Option<u32>,
        /// The steps that depend on it from now on.
        blocks: Vec<u32>,
    },
    Moved {
        task: u32,
        step: u32,
        status: Status,
        /// Why it is blocked or dropped, or a note on what was done. It is never proof.
        reason: Option<String>,
        /// The id of the record of a run.
        proof: Option<i64>,
    },
    Closed {
        task: u32,
        is_abandoned: bool,
    },
}

/// What a step is to do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Plan {
    pub title: String,
    pub kind: Kind,
    pub depends_on: Vec<u32>,
    pub acceptance: Vec<String>,
    /// The one command that proves a verify step, as a `Run` spells it.
    pub command: Option<String>,
    /// `converge` appended it.
    pub is_remainder: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Read,
    #[default]
    Edit,
    Verify,
    Delegate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Pending,
    InProgress,
    Done,
    Blocked,
    Dropped,
}

impl Entry {
    pub fn task(&self) -> u32 {
        match self {
            Self::Opened { task, .. }
            | Self::Added { task, .. }
            | Self::Moved { task, .. }
            | Self::Closed { task, .. } => *task,
        }
    }
}

impl Kind {
    pub const ALL: [Self; 4] = [Self::Read, Self::Edit, Self::Verify, Self::Delegate];

    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Edit => "edit",
            Self::Verify => "verify",
            Self::Delegate => "delegate",
        }
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(name))
    }
}

impl Status {
    pub fn is_finished(self) -> bool {
        matches!(self, Self::Done | Self::Dropped)
    }

    /// As it reads after "is".
    pub fn words(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::InProgress => "in progress",
            Self::Done => "done",
            Self::Blocked => "blocked",
            Self::Dropped => "dropped",
        }
    }
}
