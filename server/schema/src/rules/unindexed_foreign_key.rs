use forewarn_base::{Kind, Severity};

use super::{Annotate, Judge, Rule};
use crate::remarks::TableChange;

pub(super) static RULE: Rule = Rule {
    id: "unindexed-foreign-key",
    kind: Kind::Style,
    severity: Severity::Warning,
    summary: "No index serves a foreign key",
    docs: include_str!("unindexed_foreign_key.md"),
};

pub(super) fn check(judge: &mut Judge<'_>) {
    if !judge.step.after.leaves_keys_bare() {
        return;
    }
    for (range, table, change) in judge.table_changes() {
        let TableChange::KeyNeedsIndex(columns) = change else { continue };
        let Some((_, key)) = table.foreign_keys().find(|it| it.1.columns == *columns) else {
            continue;
        };
        if table.is_fully_known() && !table.finds_rows_by(columns) {
            let names: Vec<&str> = columns.iter().map(|&it| table.column_name(it)).collect();
            let (name, names) = (table.label(), names.join(", "));
            let parent =
                judge.step.after.get(key.table).map_or(key.table_name.to_string(), |it| it.label());
            judge
                .report_at(range, format!("the foreign key on `{name} ({names})` has no index"))
                .label(format!("each delete from `{parent}` scans `{name}`"))
                .help(format!("create an index on `{name} ({names})`"));
        }
    }
}
