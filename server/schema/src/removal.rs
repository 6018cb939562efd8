//! Removing columns and tables, and whether stored values go with them.

use forewarn_sql::ast::Persistence;

use crate::catalog::{Column, Dependency, Id, Relation};
use crate::effects::LossKind;
use crate::replay::Context;

impl Context<'_> {
    /// The columns that still exist, and to which this migration has copied all of a column's values.
    fn copies_of(&self, column: &Column) -> Vec<Id> {
        let copies = self.session.copied.iter().filter_map(|(from, to)| {
            let Dependency::Column(table, to) = *to else { return None };
            let lasts = self.catalog.get(table).is_some_and(|it| it.column_by_id(to).is_some());
            (*from == column.id && lasts).then_some(to)
        });
        copies.collect()
    }

    pub fn is_copied(&self, column: &Column) -> bool {
        !self.copies_of(column).is_empty()
    }

    pub fn is_wholly_copied(&self, table: &Relation) -> bool {
        table.is_fully_known()
            && table.columns.iter().all(|it| it.generated.is_some() || self.is_copied(it))
    }

    /// Whether every value of a table lives on elsewhere. The copies are then relied on.
    pub fn hand_over(&mut self, table: &Relation) -> bool {
        let is_whole = self.is_wholly_copied(table);
        table.columns.iter().filter(|_| is_whole).for_each(|it| self.rely_on_copies(table, it));
        is_whole
    }

    /// Whether a column may hold values that are older than this migration: its own, or the last
    /// copy of another's.
    pub fn holds_old_values(&self, table: &Relation, column: &Column) -> bool {
        let is_old = self.is_old_table(table) && !self.is_new(column.origin.as_ref());
        column.generated.is_none()
            && !self.is_empty(table)
            && (is_old || self.session.last_copies.contains(&column.id))
    }

    fn is_old_table(&self, table: &Relation) -> bool {
        table.is_table() && table.holds_rows() && !self.is_new(table.origin.as_ref())
    }

    /// Once the original is gone, dropping its copy loses the values after all.
    fn rely_on_copies(&mut self, table: &Relation, column: &Column) {
        if self.holds_old_values(table, column) {
            self.session.last_copies.extend(self.copies_of(column));
        }
    }

    /// Records the loss of a column's values and name, and removes it.
    pub fn remove_column(&mut self, table: &Relation, column: &Column) {
        let is_lasting = |id: &Id| {
            self.catalog.relations().all(|it| {
                it.persistence != Persistence::Temporary || it.column_by_id(*id).is_none()
            })
        };
        if self.holds_old_values(table, column) && !self.copies_of(column).iter().any(is_lasting) {
            self.lose(table, LossKind::Column(column.name.clone()))
                .because(column.origin.as_ref().map(|it| &it.at), table.addition_of(column));
            self.depart(table.id, &column.name, None);
        } else {
            self.rely_on_copies(table, column);
            self.retire_column(table, column, None);
        }
        self.catalog.edit(table.id, |it| it.columns.retain(|it| it.id != column.id));
    }

    /// Records the loss of a relation's rows and name, and removes it.
    pub fn remove_relation(&mut self, relation: &Relation) {
        let old: Vec<&Column> =
            relation.columns.iter().filter(|it| self.holds_old_values(relation, it)).collect();
        let has_old_rows =
            !old.is_empty() || (self.is_old_table(relation) && !self.is_empty(relation));
        // With most of it left behind, it is the table that is lost, and not some columns.
        let copied = relation.columns.iter().filter(|it| self.is_copied(it)).count();
        if has_old_rows && (copied == 0 || copied * 2 < old.len()) {
            self.lose(relation, LossKind::Table).because(
                relation.origin.as_ref().map(|it| &it.at),
                format!("`{}` was created", relation.label()),
            );
            self.depart(Id::default(), &relation.name, None);
        } else {
            for column in old {
                if !self.is_copied(column) {
                    self.lose(relation, LossKind::NotCopied(column.name.clone()));
                }
                self.rely_on_copies(relation, column);
            }
            self.retire_relation(relation, None);
        }
        self.catalog.remove(relation.id);
    }
}
