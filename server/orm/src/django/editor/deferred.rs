//! Indexes and keys that Django makes last, when all of a migration's operations have run.

use forewarn_base::TextRange;

use super::Editor;
use crate::django::advice;
use crate::django::layout::{Column, Pointee};
use crate::django::names::split;

pub(super) struct Deferred {
    at: TextRange,
    table: String,
    columns: Vec<String>,
    what: Extra,
}

/// Something that a table has beside its columns.
pub(super) enum Extra {
    /// With the suffix of its name.
    Index(&'static str),
    /// PostgreSQL's second index on text, with its operator class.
    Pattern(&'static str),
    Unique,
    ForeignKey(Pointee),
    Named {
        name: String,
        unique: bool,
        tail: String,
    },
}

impl Editor<'_> {
    pub(super) fn defer(&mut self, table: &str, columns: Vec<String>, what: Extra) {
        self.caused += 1;
        self.deferred.push(Deferred { at: self.at, table: table.to_owned(), columns, what });
    }

    pub fn send_deferred(&mut self) {
        let at = self.at;
        for deferred in std::mem::take(&mut self.deferred) {
            self.at = deferred.at;
            self.create(&deferred.table, &deferred.columns, &deferred.what);
        }
        self.at = at;
    }

    /// Brings back the indexes of a table that was remade, which its rows already fit.
    pub(super) fn restore_deferred(&mut self) {
        for Deferred { table, columns, what, .. } in std::mem::take(&mut self.deferred) {
            self.send_incidental(self.creation(&table, &columns, &what));
            self.out.excuse(super::STORED_VALUES);
        }
    }

    fn creation(&self, table: &str, columns: &[String], what: &Extra) -> String {
        let (on, list) = (self.name(table), self.names(columns));
        let name = |suffix| self.name(&self.generated_name(table, columns, suffix));
        match what {
            Extra::Index(suffix) => format!("CREATE INDEX {} ON {on} ({list})", name(suffix)),
            Extra::Pattern(class) => {
                format!("CREATE INDEX {} ON {on} ({list} {class})", name("_like"))
            }
            Extra::Unique if self.is_sqlite() => {
                format!("CREATE UNIQUE INDEX {} ON {on} ({list})", name("_uniq"))
            }
            Extra::Unique => {
                format!("ALTER TABLE {on} ADD CONSTRAINT {} UNIQUE ({list})", name("_uniq"))
            }
            Extra::ForeignKey(to) => self.foreign_key(table, columns, to, &key_suffix(to)),
            Extra::Named { name, unique, tail } => {
                format!(
                    "CREATE {}INDEX {} ON {on} {tail}",
                    if *unique { "UNIQUE " } else { "" },
                    self.name(name)
                )
            }
        }
    }

    pub(super) fn create(&mut self, table: &str, columns: &[String], what: &Extra) {
        self.send(self.creation(table, columns, what));
        self.advise(match what {
            Extra::Unique | Extra::Named { unique: true, .. } => advice::UNIQUE,
            Extra::Named { .. } => advice::INDEX,
            Extra::ForeignKey(_) => advice::FOREIGN_KEY,
            _ => advice::FIELD_INDEX,
        });
    }

    pub(super) fn foreign_key(
        &self,
        table: &str,
        columns: &[String],
        to: &Pointee,
        suffix: &str,
    ) -> String {
        let name = self.name(&self.generated_name(table, columns, suffix));
        let key = format!("FOREIGN KEY ({}) {}", self.names(columns), self.references(to));
        format!("ALTER TABLE {} ADD CONSTRAINT {name} {key}", self.name(table))
    }

    /// A key may point to a table that no migration in the repository creates.
    pub(super) fn assume_parent(&mut self, column: &Column) {
        if let Some(to) = column.foreign_key().filter(|it| it.is_outside) {
            self.out.assume_key(&super::label(&to.table), &to.column);
        }
    }

    pub(super) fn references(&self, to: &Pointee) -> String {
        let timing = if self.is_mysql() { "" } else { " DEFERRABLE INITIALLY DEFERRED" };
        format!("REFERENCES {} ({}){timing}", self.name(&to.table), self.name(&to.column))
    }

    /// Forgets what waits for a table or column that is gone.
    pub(super) fn forget(&mut self, table: &str, column: Option<&str>) {
        let is_meant = |name: &String| column.is_none_or(|it| it == name);
        self.deferred.retain(|it| {
            let is_own = it.table == table && (column.is_none() || it.columns.iter().any(is_meant));
            !is_own && !matches!(&it.what, Extra::ForeignKey(to) if to.table == table && is_meant(&to.column))
        });
    }

    /// Forgets an index that is dropped before it was made.
    pub(super) fn forget_index(&mut self, table: &str, index: &str) {
        let mut waiting = std::mem::take(&mut self.deferred);
        waiting.retain(|it| match &it.what {
            _ if it.table != table => true,
            Extra::Named { name, .. } => name != index,
            Extra::Pattern(_) => self.generated_name(table, &it.columns, "_like") != index,
            _ => true,
        });
        self.deferred = waiting;
    }

    pub(super) fn follow_table(&mut self, old: &str, new: &str) {
        for deferred in &mut self.deferred {
            let other = if let Extra::ForeignKey(to) = &mut deferred.what {
                Some(&mut to.table)
            } else {
                None
            };
            other
                .into_iter()
                .chain([&mut deferred.table])
                .filter(|it| *it == old)
                .for_each(|it| new.clone_into(it));
        }
    }

    pub(super) fn follow_column(&mut self, table: &str, old: &str, new: &str) {
        let (old_sql, new_sql) = (self.name(old), self.name(new));
        for deferred in &mut self.deferred {
            let is_own = deferred.table == table;
            deferred
                .columns
                .iter_mut()
                .filter(|it| is_own && *it == old)
                .for_each(|it| new.clone_into(it));
            match &mut deferred.what {
                Extra::ForeignKey(to) if to.table == table && to.column == old => {
                    new.clone_into(&mut to.column)
                }
                Extra::Named { tail, .. } if is_own => *tail = tail.replace(&old_sql, &new_sql),
                _ => {}
            }
        }
    }
}

pub(super) fn key_suffix(to: &Pointee) -> String {
    format!("_fk_{}_{}", split(&to.table).1, to.column)
}
