//! What a detector finds.

use forewarn_base::{Location, Related};

/// Its sentences start in lower case, have no full stop, and give names in backticks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Issue {
    /// One of those in `rules`.
    pub rule: &'static str,
    pub location: Location,
    /// What is there.
    pub message: String,
    /// Why it matters.
    pub reason: String,
    /// What to do.
    pub remedy: String,
    pub related: Vec<Related>,
    /// Among those of one rule, the heaviest is listed first.
    pub weight: usize,
}

impl Issue {
    pub fn new(rule: &'static str, location: Location, message: impl Into<String>) -> Self {
        let (message, reason, remedy) = (message.into(), String::new(), String::new());
        Self { rule, location, message, reason, remedy, related: Vec::new(), weight: 0 }
    }

    pub fn reason(self, reason: impl Into<String>) -> Self {
        Self { reason: reason.into(), ..self }
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: remedy.into(), ..self }
    }

    pub fn note(mut self, location: Location, message: impl Into<String>) -> Self {
        self.related.push(Related { location, message: message.into() });
        self
    }

    pub fn weight(self, weight: usize) -> Self {
        Self { weight, ..self }
    }
}
