//! Whether a requirement calls for a migration.

use std::sync::LazyLock;

use regex::Regex;

use super::files::Files;
use super::risks::Risks;

fn pattern(words: &str) -> Regex {
    Regex::new(&format!(r"(?i)\b(?:{words})\b")).expect("a valid pattern")
}

/// Whatever else it names.
static OUTRIGHT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:a|new|add|write|create) migration|foreign key|not null|(?:database|db) (?:column|table|index|schema)|(?:add|create|introduce|new) (?:an? )?(?:new )?(?:[\w`]+ ){0,2}table (?:for|with|that|to store|named|called)|(?:add|create) (?:an? |the )?(?:new )?[\w`]+ table",
    )
});
/// Beside the name of a table or column.
static OF_TABLES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:add|create|new|drop|remove|delete|rename|widen|split|change)\w* (?:\S+ ){0,4}(?:columns?|fields?|attributes?|constraints?|flags?|timestamps?)|(?:an?|unique) index|index on|nullable|persist|(?:store|record|track) (?:an?|the|each|when|whether)|add (?:an? |the )?(?:\S+ ){0,2}(?:`?\w+_\w+`?|number|date|time|address|status|name|title|description|code|note|price|amount|count|email|phone|url|id|role) (?:to|on)",
    )
});
static NOUNS: LazyLock<Regex> = LazyLock::new(|| pattern("columns?|tables?"));
static ALTERING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?:renam|drop|remov|delet|widen|retyp)\w*|required|mandatory|type|bigint")
});

pub(super) fn is_changed(requirement: &str, files: &Files, risks: &Risks) -> bool {
    let is_known = |name: &str| {
        files
            .data
            .iter()
            .any(|it| it.column.as_ref().is_some_and(|of| name == format!("{}.{of}", it.table)))
    };
    let mut columns = risks.recognised.iter().filter_map(|it| it.strip_prefix("the column `"));
    // As in "add users.phone".
    let is_new = columns.any(|it| {
        let name = it.trim_end_matches('`');
        requirement.contains(name) && !is_known(name)
    });
    // "Delete inactive users" takes rows, and "remove the email from the log" nothing that is stored.
    let is_of_schema =
        files.data.iter().any(|it| it.column.is_some()) || NOUNS.is_match(requirement);
    let is_broken = risks.verdict.is_none() || risks.risks.iter().any(|it| it.kind == "data");
    let alters = is_of_schema && is_broken;
    is_new
        || OUTRIGHT.is_match(requirement)
        || (alters && ALTERING.is_match(requirement))
        || (!files.data.is_empty() && OF_TABLES.is_match(requirement))
}
