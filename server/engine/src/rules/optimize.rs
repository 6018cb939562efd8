//! The rules that `optimize` reports. Their classes are with the detectors.

use forewarn_analysis::optimize::{Issue, rules};
use forewarn_base::Kind::{Performance, Security, Upkeep};
use forewarn_base::Severity::{Info, Warning};
use forewarn_base::{Finding, Kind, Severity};
use forewarn_schema::Rule;

const fn rule(
    (id, kind, severity): (&'static str, Kind, Severity),
    summary: &'static str,
    docs: &'static str,
) -> Rule {
    Rule { id, kind, severity, summary, docs }
}

pub(super) static ALL: [Rule; 13] = [
    rule(
        (rules::SQL_INJECTION, Security, Warning),
        "SQL is built from input",
        include_str!("sql-injection.md"),
    ),
    rule(
        (rules::SHELL_INJECTION, Security, Warning),
        "A shell command is built from input",
        include_str!("shell-injection.md"),
    ),
    rule(
        (rules::RAW_HTML, Security, Warning),
        "A value is written into a page as HTML",
        include_str!("raw-html.md"),
    ),
    rule(
        (rules::COMMITTED_SECRET, Security, Warning),
        "A file holds a key, token or password",
        include_str!("committed-secret.md"),
    ),
    rule(
        (rules::VULNERABLE_DEPENDENCY, Security, Warning),
        "A dependency has a published advisory",
        include_str!("vulnerable-dependency.md"),
    ),
    rule(
        (rules::QUERY_IN_LOOP, Performance, Warning),
        "A query runs once for each element of a loop",
        include_str!("query-in-loop.md"),
    ),
    rule(
        (rules::MISSING_FOREIGN_KEY_INDEX, Performance, Warning),
        "The schema ends with a foreign key that no index serves",
        include_str!("missing-foreign-key-index.md"),
    ),
    rule(
        (rules::UNINDEXED_FILTER, Performance, Warning),
        "Code filters on columns that no index serves",
        include_str!("unindexed-filter.md"),
    ),
    rule(
        (rules::REDUNDANT_INDEX, Performance, Info),
        "An index does nothing that another does not",
        include_str!("redundant-index.md"),
    ),
    rule(
        (rules::BLOCKING_CALL, Performance, Warning),
        "Async code makes a call that blocks its thread",
        include_str!("blocking-call.md"),
    ),
    rule(
        (rules::COMPLEX_FUNCTION, Upkeep, Info),
        "A function has many branches, deeply nested",
        include_str!("complex-function.md"),
    ),
    rule(
        (rules::DUPLICATE_CODE, Upkeep, Info),
        "The same statements stand in several places",
        include_str!("duplicate-code.md"),
    ),
    rule(
        (rules::UNUSED_EXPORT, Upkeep, Info),
        "Nothing in the project names an export",
        include_str!("unused-export.md"),
    ),
];

/// At its rule's default severity.
pub(crate) fn finding(issue: Issue) -> Option<Finding> {
    let Issue { rule, location, message, reason, remedy, related, .. } = issue;
    let rule = ALL.iter().find(|it| it.id == rule)?;
    let (label, help) = (Some(reason), Some(remedy));
    Some(Finding { label, help, related, ..super::finding_at(rule, location, message) })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_class_has_a_rule_of_its_category() {
        let rules = ALL.iter().map(|it| json!([it.id, it.kind]));
        let classes = rules::CLASSES.map(|it| json!([it.rule, it.category]));
        assert_eq!(Vec::from_iter(rules), classes);
    }
}
