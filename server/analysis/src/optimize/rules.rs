//! What each rule is about, and the classes by which its findings are ranked.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Category {
    Security,
    Performance,
    Upkeep,
}

/// A class of impact or of effort. `docs/optimize.md` defines them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Low = 1,
    Medium = 2,
    High = 3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    pub rule: &'static str,
    pub category: Category,
    pub impact: Level,
    pub effort: Level,
    /// It is precise enough to show in an editor's open files.
    pub is_live: bool,
}

pub const SQL_INJECTION: &str = "sql-injection";
pub const SHELL_INJECTION: &str = "shell-injection";
pub const RAW_HTML: &str = "raw-html";
pub const COMMITTED_SECRET: &str = "committed-secret";
pub const VULNERABLE_DEPENDENCY: &str = "vulnerable-dependency";
pub const QUERY_IN_LOOP: &str = "query-in-loop";
pub const MISSING_FOREIGN_KEY_INDEX: &str = "missing-foreign-key-index";
pub const UNINDEXED_FILTER: &str = "unindexed-filter";
pub const REDUNDANT_INDEX: &str = "redundant-index";
pub const BLOCKING_CALL: &str = "blocking-call";
pub const COMPLEX_FUNCTION: &str = "complex-function";
pub const DUPLICATE_CODE: &str = "duplicate-code";
pub const UNUSED_EXPORT: &str = "unused-export";

pub const CLASSES: [Class; 13] = {
    use Category::{Performance, Security, Upkeep};
    use Level::{High, Low, Medium};
    [
        Class::new(SQL_INJECTION, Security, High, Low).live(),
        Class::new(SHELL_INJECTION, Security, High, Low).live(),
        Class::new(RAW_HTML, Security, Medium, Low),
        Class::new(COMMITTED_SECRET, Security, High, Medium).live(),
        Class::new(VULNERABLE_DEPENDENCY, Security, Medium, Medium),
        Class::new(QUERY_IN_LOOP, Performance, High, Medium).live(),
        Class::new(MISSING_FOREIGN_KEY_INDEX, Performance, Medium, Low),
        Class::new(UNINDEXED_FILTER, Performance, Medium, Low),
        Class::new(REDUNDANT_INDEX, Performance, Low, Low),
        Class::new(BLOCKING_CALL, Performance, High, Low).live(),
        Class::new(COMPLEX_FUNCTION, Upkeep, Medium, High),
        Class::new(DUPLICATE_CODE, Upkeep, Low, Medium),
        Class::new(UNUSED_EXPORT, Upkeep, Low, Low),
    ]
};

impl Class {
    const fn new(rule: &'static str, category: Category, impact: Level, effort: Level) -> Self {
        Self { rule, category, impact, effort, is_live: false }
    }

    const fn live(self) -> Self {
        Self { is_live: true, ..self }
    }

    pub fn of(rule: &str) -> Option<Self> {
        CLASSES.into_iter().find(|it| it.rule == rule)
    }

    pub fn is_quick_win(self) -> bool {
        self.effort == Level::Low && self.impact > Level::Low
    }

    /// The least comes first: security, then by impact over effort.
    pub fn rank(self) -> impl Ord + use<> {
        // Six is a multiple of every effort, so the ratio is exact.
        let worth = 6 * self.impact as u8 / self.effort as u8;
        (self.category != Category::Security, std::cmp::Reverse(worth), self.category)
    }
}
