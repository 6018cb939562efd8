//! The way back for a MySQL or MariaDB table that stays.
//!
//! Columns and indexes change in one statement, as the server checks only the table that results:
//! an AUTO_INCREMENT column or a foreign key is never left without its index.

mod keys;

use forewarn_base::Dialect;

use super::filler::Filler;
use super::plan::{Phase, Plan};
use crate::catalog::{Column, Relation};
use crate::diff::{Paired, Property};

/// The table options that last, each with the value that stands for its absence.
const OPTIONS: [(&str, &str); 6] = [
    ("engine", "InnoDB"),
    ("row_format", "DEFAULT"),
    ("key_block_size", "0"),
    ("stats_persistent", "DEFAULT"),
    ("stats_auto_recalc", "DEFAULT"),
    ("stats_sample_pages", "DEFAULT"),
];

impl<'a> Plan<'a> {
    pub(super) fn mariadb_if_exists(&self) -> &'static str {
        if self.was.dialect() == Some(Dialect::MariaDb) { "IF EXISTS " } else { "" }
    }

    pub(super) fn alter_mysql(&mut self, old: &'a Relation, new: &'a Relation) {
        let mut parts = self.comparison.parts(old, new);
        self.restore_visibility(old, new, &mut parts.indexes);
        self.free_retyped_columns(old, new, &mut parts);
        let (drops, adds) = self.mysql_indexes(old, &parts.indexes);
        let mut actions = drops;
        actions.extend(self.mysql_options(old, new));
        actions.extend(self.mysql_columns(old, new, &parts.columns));
        actions.extend(adds);
        if !actions.is_empty() {
            let between = if actions.len() > 1 { "\n  " } else { " " };
            let actions = actions.join(&format!(",{between}"));
            self.add(Phase::Columns, format!("ALTER TABLE {}{between}{actions}", self.name(old)));
        }
        self.mysql_constraints(old, new, &parts.constraints);
    }

    fn mysql_options(&mut self, old: &Relation, new: &Relation) -> Vec<String> {
        let changed = OPTIONS.iter().filter_map(|(name, initial)| {
            let [was, now] = [old, new].map(|it| it.option(name).unwrap_or(initial));
            (!was.eq_ignore_ascii_case(now)).then(|| format!("{}={was}", name.to_uppercase()))
        });
        let mut options: Vec<String> = changed.collect();
        let [was, now] = [old, new].map(crate::mysql::default_encoding);
        if was != now {
            options.push(was);
            if old.option("charset").or(old.option("collate")).is_none() {
                self.caution(format!(
                    "no migration says which character set `{}` had, so it gets utf8mb4",
                    old.label()
                ));
            }
        }
        options
    }

    fn mysql_columns(
        &mut self,
        old: &Relation,
        new: &Relation,
        columns: &Paired<'_, Column>,
    ) -> Vec<String> {
        let was = self.was;
        let added = columns.added.iter().rev().filter(|it| it.origin.is_some());
        let mut actions: Vec<String> = added
            .map(|it| format!("DROP COLUMN {}{}", self.mariadb_if_exists(), was.quote(&it.name)))
            .collect();
        let counterpart =
            |it: &Column| columns.kept.iter().find(|pair| pair.0.id == it.id).map(|it| it.1);
        let is_kept = |it: &&Column| columns.kept.iter().any(|pair| pair.1.id == it.id);
        let mut order: Vec<_> = new.columns.iter().filter(is_kept).map(|it| it.id).collect();
        let mut place = " FIRST".to_owned();
        for column in &old.columns {
            // Where the order is not known, none is asked for.
            let here = if old.partial { "" } else { &place };
            match counterpart(column) {
                None => actions.extend(self.mysql_returning(old, column, here)),
                Some(now) => {
                    let has_moved = order.first() != Some(&now.id);
                    order.retain(|it| *it != now.id);
                    let here = if has_moved { here } else { "" };
                    actions.extend(self.mysql_change((old, column), (new, now), here));
                }
            }
            place = format!(" AFTER {}", was.quote(&column.name));
        }
        actions
    }

    fn mysql_change(
        &mut self,
        old: (&Relation, &Column),
        new: (&Relation, &Column),
        place: &str,
    ) -> Vec<String> {
        let changes = self.comparison.column_changes(old, new);
        let changes: Vec<Property> = changes.into_iter().map(|it| it.0).collect();
        let ((table, old), new) = (old, new.1);
        let [name, now] = [old, new].map(|it| self.was.quote(&it.name));
        let definition = self.was.column_definition(old);
        if old.origin.is_none() || !old.ty.is_known() {
            self.note_undefined(table, old, !changes.is_empty());
        } else if old.is_virtual() != new.is_virtual() && old.generated.is_some() {
            return vec![
                format!("DROP COLUMN {now}"),
                format!("ADD COLUMN {name} {definition}{place}"),
            ];
        } else if !changes.is_empty() || !place.is_empty() {
            if changes.contains(&Property::Type) && !self.migration.made(table) {
                let label = table.column_label(old);
                self.caution(format!(
                    "the values that `{label}` holds by then must fit {}",
                    old.ty
                ));
            }
            let head = if name == now {
                "MODIFY COLUMN".to_owned()
            } else {
                format!("CHANGE COLUMN {now}")
            };
            return vec![format!("{head} {name} {definition}{place}")];
        }
        match self.was.dialect() == Some(Dialect::MySql) && self.was.version().0 < 8 {
            _ if name == now => Vec::new(),
            true => vec![format!("CHANGE COLUMN {now} {name} {definition}")],
            false => vec![format!("RENAME COLUMN {now} TO {name}")],
        }
    }

    /// The action that adds a column. One that needs filling gets statements of its own beforehand.
    fn mysql_returning(
        &mut self,
        table: &Relation,
        column: &Column,
        place: &str,
    ) -> Option<String> {
        if column.origin.is_none() || !column.ty.is_known() {
            self.reversal.lost.push(format!("the values of `{}`", table.column_label(column)));
            self.note_undefined(table, column, true);
            return None;
        }
        let (was, name, on) = (self.was, self.was.quote(&column.name), self.name(table));
        let definition = was.column_definition(column);
        let nullable = was.column_definition(&Column { not_null: false, ..column.clone() });
        let value = match self.fill(table, column) {
            // The server gives the old rows these by itself.
            Some(Filler::Constant(value)) if matches!(value.as_str(), "0" | "''") => None,
            None => None,
            Some(Filler::None) => return Some(format!("ADD COLUMN {name} {nullable}{place}")),
            Some(Filler::Constant(value)) => Some(value),
            Some(Filler::RowNumber) => {
                self.add(Phase::Columns, "SET @row_number = 0".to_owned());
                Some("(@row_number := @row_number + 1)".to_owned())
            }
        };
        let Some(value) = value else {
            return Some(format!("ADD COLUMN {name} {definition}{place}"));
        };
        // Naming a column keeps its ON UPDATE from stamping every row.
        let stamped = self
            .now
            .get(table.id)
            .into_iter()
            .flat_map(|it| &it.columns)
            .filter(|it| it.on_update.is_some());
        let unchanged: String =
            stamped.map(|it| format!(", {0} = {0}", was.quote(&it.name))).collect();
        self.add(Phase::Columns, format!("ALTER TABLE {on} ADD COLUMN {name} {nullable}"));
        self.add(Phase::Columns, format!("UPDATE {on} SET {name} = {value}{unchanged}"));
        Some(format!("MODIFY COLUMN {name} {definition}{place}"))
    }
}
