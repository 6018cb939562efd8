//! The events of pairing. This is a stored format: only add to it.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "entry", rename_all = "kebab-case", rename_all_fields = "camelCase")]
pub enum Entry {
    /// It begins a pairing, or switches the mode of one that is going on.
    Began {
        mode: Mode,
        /// What a review goes through.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        findings: Vec<Spot>,
    },
    Paused,
    Resumed,
    CheckedIn,
    Decided {
        text: String,
    },
    FollowUp {
        text: String,
    },
    /// The person has dealt with a review's current finding.
    Settled {
        choice: Choice,
    },
    Ended,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Driver,
    Navigator,
    Tdd,
    Debug,
    Review,
}

/// Where a finding is. Its message may quote a file, so it is not kept.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub rule: String,
    /// From the project's top.
    pub path: String,
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Choice {
    /// The code stays as it is.
    Accept,
    /// It is still there, and is to be fixed.
    Fix,
    /// It was no longer found.
    Fixed,
    Skip,
}

impl Mode {
    pub const ALL: [Self; 5] =
        [Self::Driver, Self::Navigator, Self::Tdd, Self::Debug, Self::Review];

    pub fn name(self) -> &'static str {
        match self {
            Self::Driver => "driver",
            Self::Navigator => "navigator",
            Self::Tdd => "tdd",
            Self::Debug => "debug",
            Self::Review => "review",
        }
    }
}

impl Spot {
    pub fn is_like(&self, other: &Self) -> bool {
        self.rule == other.rule && self.path == other.path
    }

    /// "`table-rewrite` at `db/2.sql:3`".
    pub fn label(&self) -> String {
        format!("`{}` at `{}:{}`", self.rule, self.path, self.line)
    }
}
