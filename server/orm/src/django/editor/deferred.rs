//! Indexes and keys that Django makes last, when all of a migration's operations have run.

use forewarn_base::TextRange;

use super::Editor;
use crate::django::advice;
use crate::django::layout::Pointee;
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

    pub(super) fn create(&mut self, table: &str, columns: &[String], what: &Extra) {
        let (on, list) = (self.name(table), self.names(columns));
        let name = |suffix| self.name(&self.generated_name(table, columns, suffix));
        let sql = match what {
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
            Extra::ForeignKey(to) => {
                return self.add_foreign_key(table, columns, to, &key_suffix(to));
            }
            Extra::Named { name, unique, tail } => {
                format!(
                    "CREATE {}INDEX {} ON {on} {tail}",
                    if *unique { "UNIQUE " } else { "" },
                    self.name(name)
                )
            }
        };
        self.send(sql);
        self.advise(match what {
            Extra::Unique | Extra::Named { unique: true, .. } => advice::UNIQUE,
            Extra::Named { .. } => advice::INDEX,
            _ => advice::FIELD_INDEX,
        });
    }

    pub(super) fn add_foreign_key(
        &mut self,
        table: &str,
        columns: &[String],
        to: &Pointee,
        suffix: &str,
    ) {
        let name = self.name(&self.generated_name(table, columns, suffix));
        let references = self.references(to);
        self.alter_table(
            table,
            &format!("ADD CONSTRAINT {name} FOREIGN KEY ({}) {references}", self.names(columns)),
        );
        self.advise(advice::FOREIGN_KEY);
    }

    pub(super) fn references(&mut self, to: &Pointee) -> String {
        if to.is_outside {
            self.out.assume_table(&super::label(&to.table));
        }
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
