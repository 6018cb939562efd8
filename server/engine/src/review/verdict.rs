//! Whether a change may go ahead, and what decides it.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Gravity, Review};
use crate::words::count;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    Proceed,
    ProceedWithCaution,
    RequireStakeholderReview,
    Blocked,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        ["PROCEED", "PROCEED_WITH_CAUTION", "REQUIRE_STAKEHOLDER_REVIEW", "BLOCKED"][self as usize]
    }
}

impl Review {
    /// The gravest change decides. The factors are sentences.
    pub(crate) fn verdict(&self) -> (Verdict, Vec<String>) {
        let gravest = self.breaks.iter().map(|it| it.gravity).min();
        let verdict = match gravest {
            Some(Gravity::Critical) => Verdict::Blocked,
            Some(Gravity::High) => Verdict::RequireStakeholderReview,
            Some(Gravity::Medium) => Verdict::ProceedWithCaution,
            _ if !self.gaps.is_empty() => return (Verdict::ProceedWithCaution, self.gaps.clone()),
            Some(Gravity::Low) => Verdict::Proceed,
            None => return (Verdict::Proceed, vec!["No breaking change was found.".into()]),
        };
        let mut reasons: BTreeMap<(Gravity, &str), usize> = BTreeMap::new();
        for it in self.breaks.iter().filter(|it| Some(it.gravity) == gravest) {
            *reasons.entry((it.gravity, it.reason)).or_default() += 1;
        }
        let factor = |((gravity, reason), number): ((Gravity, &str), usize)| {
            format!("{} of {} severity: {reason}.", count(number, "change"), gravity.name())
        };
        (verdict, reasons.into_iter().map(factor).chain(self.gaps.iter().cloned()).collect())
    }
}
