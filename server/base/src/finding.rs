//! What Forewarn reports, and the edits that it offers.

use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::TextRange;

/// A range in a file. Paths are absolute until a front end prints them.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub path: Arc<Path>,
    pub range: TextRange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Hint,
    Info,
    Warning,
    Error,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// The consequence that a finding is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Fails,
    DataLoss,
    Blocks,
    Breaks,
    Dialect,
    History,
    Unanalysed,
    MayFail,
    Style,
    /// The three that `optimize` reports.
    Security,
    Performance,
    Upkeep,
    /// An outside linter's.
    Lint,
    /// The skill gate's.
    Gate,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Fails => "fails",
            Self::DataLoss => "data-loss",
            Self::Blocks => "blocks",
            Self::Breaks => "breaks",
            Self::Dialect => "dialect",
            Self::History => "history",
            Self::Unanalysed => "unanalysed",
            Self::MayFail => "may-fail",
            Self::Style => "style",
            Self::Security => "security",
            Self::Performance => "performance",
            Self::Upkeep => "upkeep",
            Self::Lint => "lint",
            Self::Gate => "gate",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub rule: &'static str,
    pub kind: Kind,
    pub severity: Severity,
    pub message: String,
    /// The cause, shown under the source that `location` points at.
    pub label: Option<String>,
    /// The safer way.
    pub help: Option<String>,
    pub location: Location,
    pub related: Vec<Related>,
    pub fixes: Vec<Fix>,
}

/// Evidence elsewhere. The message reads as a sentence without its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Related {
    pub location: Location,
    pub message: String,
}

impl Related {
    /// The message, spelt by `spell`, with its place: after "at" or "since", instead of a last "here".
    pub fn with_place(message: &str, place: &str, spell: impl Fn(&str) -> String) -> String {
        let start = message.strip_suffix(" here").unwrap_or(message);
        let joint = if start.rsplit(' ').next() == Some("since") { " " } else { " at " };
        format!("{}{joint}{place}", spell(start))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub safety: Safety,
    pub edits: Vec<Edit>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Safety {
    /// Keeps the meaning, so it may be applied in bulk.
    Safe,
    NeedsReview,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    pub location: Location,
    pub text: String,
}
