//! Adding, renaming and dropping indexes and constraints.

use std::slice::from_ref;

use forewarn_base::{Dialect, Direction};

use super::Editor;
use super::deferred::Extra;
use crate::django::advice;
use crate::django::layout::Table;
use crate::django::operation::Manner;
use crate::django::part::{Form, Kind, Part};
use crate::writer::Advice;

impl Editor<'_> {
    /// Puts the way out in Django's terms, for the findings on the last statement.
    pub fn advise(&mut self, advice: Advice) {
        if self.out.direction() == Direction::Down {
            return self.out.advise(advice::WAY_BACK.0, advice::WAY_BACK.1);
        }
        let fitting = advice
            .iter()
            .filter(|it| self.target.dialect == Dialect::Postgres || !it.1.contains("RunSQL"));
        fitting.for_each(|(rule, help)| self.out.advise(rule, help));
    }

    /// `table` has it already.
    pub fn add_part(&mut self, table: &Table, part: &Part, manner: Manner) {
        let name = self.name(&part.name);
        match part.form(self.translator(table)) {
            None => self.add_unread(table, part, manner),
            Some(Form::Omitted) => {}
            Some(Form::Index { tail, .. }) if manner == Manner::Concurrently => {
                self.send(format!(
                    "CREATE INDEX CONCURRENTLY {name} ON {} {tail}",
                    self.name(&table.name)
                ));
                self.advise(advice::CONCURRENT);
            }
            Some(Form::Index { unique, tail }) => {
                self.create(
                    &table.name,
                    &[],
                    &Extra::Named { name: part.name.clone(), unique, tail },
                );
            }
            Some(Form::Constraint(_)) if self.is_sqlite() => self.remake(table, table, &[]),
            Some(Form::Constraint(sql)) => {
                let later = if manner == Manner::NotValid { " NOT VALID" } else { "" };
                self.alter_table(&table.name, &format!("ADD CONSTRAINT {name} {sql}{later}"));
                self.advise(match part.kind {
                    Kind::Unique => advice::UNIQUE,
                    Kind::Check => advice::CHECK,
                    _ => &[],
                });
            }
        }
    }

    /// Whatever its expression is, PostgreSQL reads every row under the same lock.
    fn add_unread(&mut self, table: &Table, part: &Part, manner: Manner) {
        self.tell(table, vec![part.name.clone()]);
        let (name, on) = (self.name(&part.name), self.name(&table.name));
        let (sql, advice) = match part.kind {
            _ if !self.is_postgres() || manner != Manner::Plain => return,
            Kind::Check => {
                (format!("ALTER TABLE {on} ADD CONSTRAINT {name} CHECK (1 = 1)"), advice::CHECK)
            }
            Kind::Index(_) | Kind::Unique if part.is_index() => {
                let advice = if part.kind == Kind::Unique { advice::UNIQUE } else { advice::INDEX };
                (format!("CREATE INDEX {name} ON {on} ((1 + 1))"), advice)
            }
            _ => return,
        };
        self.send_incidental(sql);
        self.advise(advice);
    }

    /// `table` no longer has it.
    pub fn drop_part(&mut self, table: &Table, part: &Part, manner: Manner) {
        if part.is_omitted(self.translator(table)) {
            return;
        }
        if part.kind != Kind::Check {
            self.keep_key_indexed(table, part.fields().first());
        }
        match part.kind {
            Kind::Custom => self.unknown(
                format!("the class of `{}` is not modelled", part.name),
                from_ref(&table.name),
            ),
            _ if manner == Manner::Concurrently => {
                self.drop_index(&table.name, &part.name, "CONCURRENTLY ");
                self.advise(advice::CONCURRENT);
            }
            _ if part.is_index() => self.drop_index(&table.name, &part.name, ""),
            _ if self.is_sqlite() => self.remake(table, table, &[]),
            Kind::Unique => self.drop_unique(&table.name, &part.name),
            _ => self.drop_check(&table.name, &part.name),
        }
    }

    pub(super) fn drop_index(&mut self, table: &str, index: &str, manner: &str) {
        self.forget_index(table, index);
        let name = self.name(index);
        self.send(match self.target.dialect {
            Dialect::Postgres => format!("DROP INDEX {manner}IF EXISTS {name}"),
            Dialect::Sqlite => format!("DROP INDEX {name}"),
            Dialect::MySql | Dialect::MariaDb => {
                format!("DROP INDEX {name} ON {}", self.name(table))
            }
        });
    }

    pub(super) fn drop_unique(&mut self, table: &str, name: &str) {
        if self.is_sqlite() {
            return self.drop_index(table, name, "");
        }
        let kind = if self.is_mysql() { "INDEX" } else { "CONSTRAINT" };
        self.alter_table(table, &format!("DROP {kind} {}", self.name(name)));
    }

    pub(super) fn drop_check(&mut self, table: &str, name: &str) {
        let kind = match self.target.dialect {
            Dialect::MySql => "CHECK",
            Dialect::MariaDb => "CONSTRAINT IF EXISTS",
            Dialect::Postgres | Dialect::Sqlite => "CONSTRAINT",
        };
        self.alter_table(table, &format!("DROP {kind} {}", self.name(name)));
    }

    /// MySQL will not drop the last index that a foreign key can use, so Django makes another.
    fn keep_key_indexed(&mut self, table: &Table, first_field: Option<&String>) {
        let column = first_field.and_then(|it| table.column(it)).filter(|_| self.is_mysql());
        let Some(column) = column.filter(|it| it.field.link.is_some() && !it.is_unique()) else {
            return;
        };
        let indexes = self.inspect(&table.name).indexes;
        if indexes.iter().filter(|it| it.columns.first() == Some(&column.name)).count() == 1 {
            self.create(&table.name, from_ref(&column.name), &Extra::Index(""));
        }
    }

    /// The name that the database has for `unique_together` or `index_together` on these fields.
    /// If it has none, the name that it should have had, for the engine to miss.
    pub fn name_of_set(&mut self, table: &Table, fields: &[String], unique: bool) -> String {
        let columns = table.column_names(fields);
        let usual =
            self.generated_name(&table.name, &columns, if unique { "_uniq" } else { "_idx" });
        let mut found = self.inspect(&table.name).indexes;
        found.retain(|it| it.columns == columns && it.is_unique == unique && !it.is_primary);
        found.retain(|index| table.parts.iter().all(|it| it.name != index.name));
        found.into_iter().min_by_key(|it| it.name != usual).map_or(usual, |it| it.name)
    }

    pub fn alter_sets(&mut self, table: &Table, [old, new]: [&[Vec<String>]; 2], unique: bool) {
        for fields in old.iter().filter(|it| !new.contains(it)) {
            self.keep_key_indexed(table, fields.first());
            let name = self.name_of_set(table, fields, unique);
            if unique {
                self.drop_unique(&table.name, &name)
            } else {
                self.drop_index(&table.name, &name, "")
            }
        }
        for fields in new.iter().filter(|it| !old.contains(it)) {
            let what = if unique { Extra::Unique } else { Extra::Index("_idx") };
            self.create(&table.name, &table.column_names(fields), &what);
        }
    }

    /// `table` has it under the new name.
    pub fn rename_index(&mut self, table: &Table, old: &str, new: &Part) {
        let (old_sql, new_sql) = (self.name(old), self.name(&new.name));
        match self.target.dialect {
            _ if old == new.name || new.is_omitted(self.translator(table)) => {}
            Dialect::Postgres => self.send(format!("ALTER INDEX {old_sql} RENAME TO {new_sql}")),
            Dialect::Sqlite => {
                self.drop_index(&table.name, old, "");
                self.add_part(table, new, Manner::Plain);
            }
            _ => self.alter_table(&table.name, &format!("RENAME INDEX {old_sql} TO {new_sql}")),
        }
    }

    /// Names the index of an `index_together`. Whether a model was created with one, and whether
    /// it outlived a remake, depends on Django's version.
    pub fn name_index(&mut self, table: &Table, old: &str, new: &Part) {
        if self.inspect(&table.name).indexes.iter().any(|it| it.name == old) {
            self.rename_index(table, old, new);
        } else {
            let reason =
                format!("the index that it names `{}` depends on Django's version", new.name);
            self.unknown(reason, from_ref(&table.name));
        }
    }
}
