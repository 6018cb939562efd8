//! What a change breaks, whether it is made or only planned, and whether it may go ahead.

mod changed;
mod grading;
mod history;
mod intent;
mod phrases;
mod planned;
mod reach;
mod verdict;
mod words;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

pub(crate) use changed::{WorkingTree, base_of};
use forewarn_base::{Location, Related};
pub(crate) use intent::Intent;
pub(crate) use planned::of_requirement;
pub use reach::Reach;
use serde::{Deserialize, Serialize};
pub use verdict::Verdict;

use crate::commands::ReportedFinding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BreakType {
    Api,
    Data,
    Behavior,
    Dependency,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Gravity {
    Critical,
    High,
    Medium,
    Low,
}

/// One breaking change. Its texts are clauses, with names in backticks.
pub(crate) struct Break {
    pub(crate) kind: BreakType,
    pub(crate) gravity: Gravity,
    /// Why it is that grave.
    pub(crate) reason: &'static str,
    pub(crate) rule: &'static str,
    pub(crate) message: String,
    pub(crate) location: Location,
    /// The code that it certainly concerns, and that it may.
    pub(crate) certain: Vec<Related>,
    pub(crate) possible: Vec<Related>,
    pub(crate) migration_path: String,
    /// What to do before it ships.
    pub(crate) checks: Vec<String>,
    pub(crate) rollback: Option<String>,
}

#[derive(Default)]
pub(crate) struct Review {
    /// What it was compared with.
    pub(crate) base: Option<String>,
    /// The changed files, or those that define what a requirement names.
    pub(crate) files: BTreeSet<Arc<Path>>,
    /// Those of them that others may depend on as a whole.
    pub(crate) sources: BTreeSet<Arc<Path>>,
    pub(crate) breaks: Vec<Break>,
    pub(crate) findings: Vec<ReportedFinding>,
    /// What a requirement was seen to name.
    pub(crate) recognised: Vec<String>,
    /// A sentence for each changed migration, the last first.
    pub(crate) undoing: Vec<String>,
    /// Sentences on what could not be judged, which is a reason for caution.
    pub(crate) gaps: Vec<String>,
    pub(crate) notes: Vec<String>,
    pub(crate) hit_bug: bool,
}

impl BreakType {
    pub fn name(self) -> &'static str {
        ["api", "data", "behavior", "dependency"][self as usize]
    }
}

impl Gravity {
    pub fn name(self) -> &'static str {
        ["critical", "high", "medium", "low"][self as usize]
    }
}
