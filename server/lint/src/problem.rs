//! What a linter found.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Fix, Related, Safety, Severity, TextRange};

use crate::Source;

#[derive(Clone, Debug)]
pub struct Problem {
    /// The text that the ranges are in. A problem of no file is put on the linter's marker.
    pub source: Arc<Source>,
    pub range: TextRange,
    /// The tool's own name for the rule.
    pub code: Option<String>,
    /// The tool's own. Where it has none, whatever makes it fail is an error.
    pub severity: Severity,
    pub message: String,
    pub help: Option<String>,
    pub url: Option<String>,
    pub related: Vec<Related>,
    /// Each edits this file alone. Those that the tool's own `--fix` would apply are safe.
    pub fixes: Vec<Fix>,
}

impl Problem {
    /// The code of every formatter's one problem in a file.
    pub const UNFORMATTED: &str = "unformatted";

    pub fn error(source: &Arc<Source>, range: TextRange, message: impl Into<String>) -> Self {
        Self {
            source: source.clone(),
            range: TextRange::new(range.start, range.end.max(range.start)),
            code: None,
            severity: Severity::Error,
            message: message.into(),
            help: None,
            url: None,
            related: Vec::new(),
            fixes: Vec::new(),
        }
    }

    /// At the first change that the formatter would make, if it would make any.
    pub fn unformatted(source: &Arc<Source>, formatted: &str) -> Option<Self> {
        let edits = crate::edits(source, formatted);
        let problem = Self::unformatted_at(source, edits.first()?.location.range);
        let fix = Fix { title: "Format this file".into(), safety: Safety::Safe, edits };
        Some(Self { fixes: vec![fix], ..problem })
    }

    pub fn unformatted_at(source: &Arc<Source>, range: TextRange) -> Self {
        let problem = Self::error(source, range, "this file is not formatted");
        Self { code: Some(Self::UNFORMATTED.into()), ..problem }
    }

    /// The same for a problem that a tool reports twice.
    pub(crate) fn identity(&self) -> (Arc<Path>, TextRange, String) {
        (self.source.path.clone(), self.range, self.message.clone())
    }
}
