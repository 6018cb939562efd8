//! The statements that are refused for their size. `docs/limits.md` lists all limits.

use forewarn_sql::ast::{Mentions, Path, StatementKind};

use super::Context;
use crate::effects::EffectKind;

/// No engine takes more columns, and the work on a table grows as the square of its parts.
const MAX_TABLE_PARTS: usize = 4096;

impl Context<'_> {
    pub(super) fn is_too_wide(&self, kind: &StatementKind) -> bool {
        let parts_of = |path: &Path| {
            let table = self.find_relation(path);
            table.map_or(0, |it| it.columns.len() + it.indexes.len() + it.constraints.len())
        };
        let parts = match kind {
            StatementKind::CreateTable(table) => table.elements.len(),
            StatementKind::AlterRelation(alter) => parts_of(&alter.name).max(alter.actions.len()),
            StatementKind::CreateIndex(index) => parts_of(&index.table),
            _ => 0,
        };
        parts > MAX_TABLE_PARTS
    }

    pub(super) fn pass_too_wide(&mut self) {
        let message = format!(
            "its table is over the limit of {MAX_TABLE_PARTS} columns, indexes and constraints"
        );
        self.emit(EffectKind::Unreadable { message, is_over_limit: true }).help("split the table");
        self.pass_unmodelled(&Mentions::of_text(&self.text[self.range]));
    }
}
