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

    /// The gravest change decides. Each has its reason, and the factors are sentences.
    pub(crate) fn of(grades: &[(Gravity, &str)], gaps: &[String]) -> (Self, Vec<String>) {
        let gravest = grades.iter().map(|it| it.0).min();
        let verdict = match gravest {
            Some(Gravity::Critical) => Verdict::Blocked,
            Some(Gravity::High) => Verdict::RequireStakeholderReview,
            Some(Gravity::Medium) => Verdict::ProceedWithCaution,
            _ if !gaps.is_empty() => return (Verdict::ProceedWithCaution, gaps.to_vec()),
            Some(Gravity::Low) => Verdict::Proceed,
            None => return (Verdict::Proceed, vec!["No breaking change was found.".into()]),
        };
        let mut reasons: BTreeMap<(Gravity, &str), usize> = BTreeMap::new();
        for grade in grades.iter().filter(|it| Some(it.0) == gravest) {
            *reasons.entry(*grade).or_default() += 1;
        }
        let factor = |((gravity, reason), number): ((Gravity, &str), usize)| {
            format!("{} of {} severity: {reason}.", count(number, "change"), gravity.name())
        };
        (verdict, reasons.into_iter().map(factor).chain(gaps.iter().cloned()).collect())
    }
}

impl Review {
    pub(crate) fn verdict(&self) -> (Verdict, Vec<String>) {
        let grades: Vec<_> = self.breaks.iter().map(|it| (it.gravity, it.reason)).collect();
        Verdict::of(&grades, &self.gaps)
    }
}
