//! Creating, renaming and dropping tables.

use super::Editor;
use super::deferred::Extra;
use crate::django::advice;
use crate::django::layout::Table;
use crate::django::part::Form;

impl Editor<'_> {
    pub fn create_table(&mut self, table: &Table) {
        let mut doubts = Vec::new();
        let elements = self.elements(table, &mut doubts);
        self.send(format!("CREATE TABLE {} ({elements})", self.name(&table.name)));
        if table.comment.is_some() {
            self.comment_table(table);
        }
        table
            .columns
            .iter()
            .filter(|it| it.comment().is_some())
            .for_each(|it| self.comment_column(table, it));
        self.defer_extras(table);
        self.tell(table, doubts);
    }

    /// What stands in the brackets of CREATE TABLE.
    pub(super) fn elements(&mut self, table: &Table, doubts: &mut Vec<String>) -> String {
        let mut elements = Vec::new();
        for column in &table.columns {
            self.assume_parent(column);
            let mut element = self.definition(table, column, None, doubts);
            if let Some(to) = column.foreign_key().filter(|_| self.is_sqlite()) {
                element = format!("{element} {}", self.references(to));
            }
            elements.push(element);
        }
        for part in &table.parts {
            match part.form(self.translator(table)) {
                Some(Form::Constraint(sql)) => {
                    elements.push(format!("CONSTRAINT {} {sql}", self.name(&part.name)))
                }
                Some(Form::Index { .. } | Form::Omitted) => {}
                None => doubts.push(part.name.clone()),
            }
        }
        if !table.composite_key.is_empty() {
            elements.push(format!("PRIMARY KEY ({})", self.names(&table.composite_key)));
        }
        elements.join(", ")
    }

    pub(super) fn defer_extras(&mut self, table: &Table) {
        for columns in &table.unique_together {
            self.defer(&table.name, columns.clone(), Extra::Unique);
        }
        for column in &table.columns {
            if let Some(to) = column.foreign_key().filter(|_| !self.is_sqlite()) {
                self.defer(&table.name, vec![column.name.clone()], Extra::ForeignKey(to.clone()));
            }
        }
        table.columns.iter().for_each(|column| self.defer_indexes(table, column));
        for part in &table.parts {
            if let Some(Form::Index { unique, tail }) = part.form(self.translator(table)) {
                let named = Extra::Named { name: part.name.clone(), unique, tail };
                self.defer(&table.name, table.column_names(&part.fields()), named);
            }
        }
    }

    /// Says which of a table's parts were left out or simplified.
    pub(super) fn tell(&mut self, table: &Table, doubts: Vec<String>) {
        if let Some(name) = doubts.first() {
            self.unknown(
                format!("the expression of `{name}` is not modelled"),
                std::slice::from_ref(&table.name),
            );
        }
    }

    pub fn drop_table(&mut self, table: &str) {
        let cascade = if self.is_postgres() { " CASCADE" } else { "" };
        self.send(format!("DROP TABLE {}{cascade}", self.name(table)));
        self.advise(advice::DROP_TABLE);
        self.forget(table, None);
    }

    pub fn rename_table(&mut self, old: &str, new: &str) {
        if old == new || (self.is_sqlite() && old.eq_ignore_ascii_case(new)) {
            return;
        }
        if self.is_mysql() {
            self.send(format!("RENAME TABLE {} TO {}", self.name(old), self.name(new)));
        } else {
            self.alter_table(old, &format!("RENAME TO {}", self.name(new)));
        }
        self.advise(advice::RENAME_TABLE);
        self.follow_table(old, new);
    }

    pub fn comment_table(&mut self, table: &Table) {
        let comment = self.out.string(table.comment.as_deref().unwrap_or_default());
        if self.is_mysql() {
            self.alter_table(&table.name, &format!("COMMENT = {comment}"));
        } else if self.is_postgres() {
            self.send(format!("COMMENT ON TABLE {} IS {comment}", self.name(&table.name)));
        }
    }

    /// Repoints the table of a many-to-many field.
    pub fn alter_pairs(&mut self, old: &Table, new: &Table) {
        if self.is_sqlite() {
            return self.remake_pairs(old, new);
        }
        self.rename_table(&old.name, &new.name);
        for (was, now) in old.columns.iter().zip(&new.columns).skip(1).rev() {
            if was.differs(now, "") {
                self.alter_column(new, new, [was, now], &[]);
            }
        }
    }
}
