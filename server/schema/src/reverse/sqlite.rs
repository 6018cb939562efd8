//! The way back for a SQLite table that stays: by ALTER TABLE where that can do it, else by a rebuild.

use forewarn_base::Version;

use super::filler::Filler;
use super::plan::{Phase, Plan};
use crate::catalog::{Column, Constraint, Index, Relation};
use crate::diff::{Paired, TableParts, has_made_up_name};
use crate::quote;

impl<'a> Plan<'a> {
    pub(super) fn alter_sqlite(&mut self, old: &'a Relation, new: &'a Relation) {
        let parts = self.comparison.parts(old, new);
        let needs_rebuild = self.needs_rebuild(old, new, &parts);
        if needs_rebuild || !parts.columns.added.is_empty() {
            let broken = crate::sqlite::broken_views(self.now).into_iter();
            broken
                .filter(|id| self.was.get(*id).is_some())
                .collect::<Vec<_>>()
                .into_iter()
                .for_each(|id| self.remake_with_users(id));
        }
        if needs_rebuild {
            return self.rebuild(old, new, &parts.columns);
        }
        let was = self.was;
        let renamed =
            || parts.indexes.kept.iter().filter(|(a, b)| a.name != b.name && !a.constraint);
        for index in parts.indexes.added.iter().rev().chain(renamed().map(|it| &it.1)) {
            self.add(Phase::DropParts, format!("DROP INDEX IF EXISTS {}", was.quote(&index.name)));
        }
        for column in parts.columns.added.iter().rev().filter(|it| it.origin.is_some()) {
            self.alter(Phase::DropColumns, new, format!("DROP COLUMN {}", was.quote(&column.name)));
        }
        self.rename_columns(old, &parts.columns);
        for column in &parts.columns.removed {
            self.fill(old, column);
            if column.origin.is_some() {
                self.alter(
                    Phase::Columns,
                    old,
                    format!("ADD COLUMN {}", was.column_sql(old, column)),
                );
            } else {
                self.note_undefined(old, column, true);
            }
        }
        for index in parts.indexes.removed.iter().chain(renamed().map(|it| &it.0)) {
            self.add(Phase::Parts, was.index_sql(old, index));
        }
    }

    fn needs_rebuild(&self, old: &Relation, new: &Relation, parts: &TableParts<'_>) -> bool {
        let TableParts { columns, indexes, constraints, .. } = parts;
        let is_loose = |all: &[&Constraint], columns: &[&Column]| {
            all.iter().any(|it| !columns.iter().any(|column| column.is_written_around(&it.at)))
        };
        let is_key = |it: &&Index| it.constraint;
        let is_named = |name: &str| !has_made_up_name(self.was, name);
        let is_relabelled = |a: &str, b: &str| a != b && (is_named(a) || is_named(b));
        let cannot_be_added = |it: &&Column| {
            let default =
                it.default.as_ref().map(|it| self.was.spelling(&self.was.default_sql(it)));
            let is_key = old.foreign_keys().any(|key| key.1.columns.contains(&it.id));
            match default {
                Some(default) => {
                    let is_computed = forewarn_sql::lex(
                        default.trim_start_matches(['-', '+']),
                        self.was.dialect(),
                    )
                    .count()
                        > 1;
                    is_key || is_computed || default.starts_with("current_")
                }
                None => it.stored || (it.not_null && it.generated.is_none()),
            }
        };
        let is_changed = |&(a, b): &(&Column, &Column)| {
            !self.comparison.column_changes((old, a), (new, b)).is_empty()
                || (a.id != b.id && a.name != b.name)
        };
        let options =
            |it: &Relation| ["strict", "without rowid"].map(|name| it.option(name).is_some());
        indexes.added.iter().chain(&indexes.removed).any(is_key)
            || is_loose(&constraints.added, &columns.added)
            || is_loose(&constraints.removed, &columns.removed)
            || constraints.kept.iter().any(|(a, b)| is_relabelled(&a.name, &b.name))
            || columns.removed.iter().any(cannot_be_added)
            || columns.kept.iter().any(is_changed)
            || (!columns.added.is_empty() && self.was.version() < Version(3, 35, 0))
            || options(old) != options(new)
            // It could not be dropped alone, if that is why the migration rebuilt the table.
            || (old.id != new.id && !columns.added.is_empty())
    }

    /// Whether the rebuild can go ahead. If not, says why.
    fn prepare_rebuild(&mut self, old: &Relation, new: &Relation) -> bool {
        let (migration, label) = (self.migration, old.label());
        if old.partial {
            self.irreversible(format!(
                "`{label}` would have to be rebuilt, and no migration defines all of it"
            ));
            return false;
        }
        // With foreign keys on, DROP TABLE deletes the rows, and so those that refer to them.
        let has_children =
            !self.now.keys_to(new.id).is_empty() || !self.was.keys_to(old.id).is_empty();
        if has_children && migration.execution.sqlite.foreign_keys != Some(false) {
            if !migration.may_leave_transaction {
                self.irreversible(format!(
                    "`{label}` has to be rebuilt with foreign keys off, which this tool's transaction prevents"
                ));
                return false;
            }
            self.reversal.needs_no_transaction = true;
        }
        if old.uncertain.is_some() || self.was.incomplete.is_some() || self.was.unseen_triggers {
            self.caution(format!("rebuilding `{label}` keeps only the columns, indexes and triggers that the migrations show"));
        }
        true
    }

    fn rebuild(&mut self, old: &Relation, new: &Relation, columns: &Paired<'_, Column>) {
        if !self.prepare_rebuild(old, new) {
            return;
        }
        let was = self.was;
        self.rebuilds = true;
        self.remake_with_users(new.id);
        let (mut wanted, mut values) = (old.clone(), Vec::new());
        for column in wanted.columns.iter_mut() {
            let value = match columns.kept.iter().find(|it| it.0.id == column.id) {
                Some((_, now)) => Some(was.quote(&now.name)),
                None => match self.fill(old, column) {
                    Some(Filler::Constant(value)) => Some(value),
                    Some(Filler::RowNumber) => Some("row_number() OVER ()".to_owned()),
                    Some(Filler::None) => {
                        column.not_null = false;
                        None
                    }
                    None => None,
                },
            };
            values.extend(
                value
                    .filter(|_| column.generated.is_none())
                    .map(|it| (was.quote(&column.name), it)),
            );
        }
        let is_free = |name: &String| {
            [was, self.now].iter().all(|it| it.relation_in(&old.schema, name).is_none())
        };
        let mut names = (1..).map(|count| format!("{}{}", "new_".repeat(count), old.name));
        let passing = names.find(is_free).unwrap_or_default();
        let (name, passing_name) = (self.name(old), was.quote(&passing));
        let mut steps = vec![was.table_sql(&wanted, &passing_name, true)];
        if [old, new].iter().all(|it| it.columns.iter().any(|it| it.auto_increment)) {
            // Otherwise the numbers of the last rows that were deleted would be used again.
            let (to, from) = (quote::string(&passing), quote::string(&old.name));
            steps.push(format!("INSERT INTO sqlite_sequence (name, seq) SELECT {to}, seq FROM sqlite_sequence WHERE name = {from}"));
        }
        let (targets, values): (Vec<String>, Vec<String>) = values.into_iter().unzip();
        let (targets, values) = (targets.join(", "), values.join(", "));
        steps.push(format!("INSERT INTO {passing_name} ({targets})\nSELECT {values} FROM {name}"));
        steps.push(format!("DROP TABLE {name}"));
        steps.push(format!("ALTER TABLE {passing_name} RENAME TO {name}"));
        steps.into_iter().for_each(|it| self.add(Phase::Columns, it));
        was.separate_indexes(old).for_each(|it| self.add(Phase::Parts, was.index_sql(old, it)));
    }
}
