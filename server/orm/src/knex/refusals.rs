//! The calls at which Knex stops with an error, or sends SQL that no engine takes.

use forewarn_base::Dialect;

use super::calls::{Chain, Link};
use super::spelling::Spelling;

const ONLY_IN_ALTER: [&str; 8] = [
    "alter",
    "dropColumn",
    "dropColumns",
    "dropTimestamps",
    "dropChecks",
    "renameColumn",
    "setNullable",
    "dropNullable",
];
const AFTER_REFERENCES: [&str; 6] =
    ["inTable", "on", "onDelete", "onUpdate", "withKeyName", "deferrable"];

fn lacks(spelling: Spelling, call: &Link) -> String {
    format!("Knex has no `{}` for {}", call.name, spelling.dialect)
}

/// For a method of `knex.schema`.
pub(super) fn of_operation(spelling: Spelling, call: &Link) -> Option<String> {
    let name = call.name.as_str();
    let is_for_postgres = name.contains("Schema") || name.contains("MaterializedView");
    let is_lacking = (is_for_postgres && !spelling.is_postgres())
        || (name == "renameView" && spelling.is_sqlite());
    is_lacking.then(|| lacks(spelling, call))
}

/// For a call on a table, and its modifiers.
pub(super) fn of_chain(spelling: Spelling, chain: &Chain, creates: bool) -> Option<String> {
    let mut has_reference = chain.first.name == "foreign";
    let calls = [&chain.first].into_iter().chain(&chain.rest).enumerate();
    calls.filter(|it| !it.1.is_conditional).find_map(|(at, call)| {
        let name = call.name.as_str();
        has_reference |= chain.rest[..at].iter().any(|it| it.name == "references");
        let is_lacking = match name {
            "engine" | "charset" | "collate" => at == 0 && !spelling.is_mysql(),
            "inherits" => !spelling.is_postgres(),
            "deferrable" => spelling.is_mysql(),
            "dropForeignIfExists" | "dropPrimaryIfExists" => !spelling.is_postgres(),
            "dropUniqueIfExists" => spelling.dialect == Dialect::MySql,
            _ => false,
        };
        Some(match name {
            _ if is_lacking => lacks(spelling, call),
            _ if creates && ONLY_IN_ALTER.contains(&name) => format!("Knex has `{name}` only in `alterTable`"),
            _ if at > 0 && !has_reference && AFTER_REFERENCES.contains(&name) => {
                format!("Knex has `{name}` only after `references`")
            }
            "check" if at == 0 && !creates && call.argument(2).is_none() => {
                "in `alterTable`, Knex sends invalid SQL for a `check` without a name as its third argument".to_owned()
            }
            _ => return None,
        })
    })
}
