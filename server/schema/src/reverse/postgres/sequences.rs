//! The way back for sequences.

use crate::catalog::{Catalog, Column, DataType, Dependency, Relation};
use crate::quote;
use crate::reverse::plan::{Phase, Plan};

fn owner_of<'c>(catalog: &'c Catalog, sequence: &Relation) -> Option<(&'c Relation, &'c Column)> {
    let (table, column) = sequence.owner?;
    let table = catalog.get(table)?;
    Some((table, table.column_by_id(column)?))
}

fn serial_name(column: &Column) -> Option<&'static str> {
    let serials = [("smallint", "smallserial"), ("integer", "serial"), ("bigint", "bigserial")];
    serials.iter().find(|it| column.ty.is(&[it.0])).map(|it| it.1)
}

fn came_with(sequence: &Relation, column: &Column) -> bool {
    let origins = sequence.origin.as_ref().zip(column.origin.as_ref());
    origins.is_some_and(|(a, b)| a.at == b.at) && serial_name(column).is_some()
}

/// Whether `serial` made this sequence, and would make it again.
fn is_serial_of(sequence: &Relation, column: &Column) -> bool {
    let takes_it =
        column.default.as_ref().is_some_and(|it| it.relations().any(|id| id == sequence.id));
    takes_it && column.not_null && came_with(sequence, column)
}

impl Plan<'_> {
    /// The column of the other catalog that this one corresponds to.
    fn has_counterpart(&self, table: &Relation, column: &Column) -> bool {
        let mut tables = self.comparison.relations.kept.iter();
        let is_shared =
            |it: &Catalog| it.get(table.id).is_some_and(|it| it.column_by_id(column.id).is_some());
        (is_shared(self.was) && is_shared(self.now))
            || tables.any(|&(old, new)| {
                let columns = self.comparison.columns(old, new).kept;
                columns.iter().any(|(a, b)| [a.id, b.id].contains(&column.id))
            })
    }

    pub(in crate::reverse) fn goes_with_owner(&self, sequence: &Relation) -> bool {
        owner_of(self.now, sequence).is_some_and(|(table, column)| {
            column.identity.is_some() || !self.has_counterpart(table, column)
        })
    }

    /// One that a default still uses, while the old one needs its name.
    pub(in crate::reverse) fn drop_namesake_sequence(&mut self, sequence: &Relation) {
        let aside = format!("{}_aside", sequence.name);
        let sql =
            format!("ALTER SEQUENCE {} RENAME TO {}", self.name(sequence), self.was.quote(&aside));
        self.add(Phase::DropNamesakes, sql);
        let name = self.was.sql_name(&sequence.schema, &aside);
        self.add(Phase::DropFoundations, format!("DROP SEQUENCE IF EXISTS {name}"));
    }

    /// A column that comes back, spelt so that it brings its sequence along.
    pub(in crate::reverse) fn as_serial(&self, table: &Relation, column: &Column) -> Column {
        let mut sequences = self.comparison.relations.removed.iter();
        let is_serial =
            sequences.any(|it| it.owner == Some((table.id, column.id)) && is_serial_of(it, column));
        match serial_name(column).filter(|_| is_serial) {
            Some(name) => Column { ty: DataType::named(name), default: None, ..column.clone() },
            None => column.clone(),
        }
    }

    pub(in crate::reverse) fn with_serials(&self, table: &Relation) -> Relation {
        let columns = table.columns.iter().map(|it| self.as_serial(table, it)).collect();
        Relation { columns, ..table.clone() }
    }

    pub(in crate::reverse) fn create_sequence(&mut self, sequence: &Relation) {
        let (was, name) = (self.was, self.name(sequence));
        let owner = owner_of(was, sequence);
        let has_rows = owner.is_some_and(|(table, column)| self.has_counterpart(table, column));
        match owner {
            Some((table, column))
                if column.identity.is_some() || (is_serial_of(sequence, column) && !has_rows) =>
            {
                let given = crate::postgres::sequence_name(table, column);
                let options = was.sequence_options(sequence);
                if !options.is_empty() {
                    self.add(Phase::Extras, format!("ALTER SEQUENCE {name}{options}"));
                }
                if given != sequence.name {
                    let (given, name) =
                        (was.sql_name(&table.schema, &given), was.quote(&sequence.name));
                    self.add(
                        Phase::Parts,
                        format!("ALTER SEQUENCE IF EXISTS {given} RENAME TO {name}"),
                    );
                }
            }
            _ => {
                let ty = owner
                    .filter(|it| came_with(sequence, it.1))
                    .map(|it| format!(" AS {}", it.1.ty));
                let ty = ty
                    .filter(|_| was.extra(sequence.id, sequence.id, "as").is_none())
                    .unwrap_or_default();
                let sql = format!("CREATE SEQUENCE {name}{ty}{}", was.sequence_options(sequence));
                self.create(Phase::Foundations, Dependency::Relation(sequence.id), sql);
                self.restore_owner(sequence, None);
            }
        }
        match owner.filter(|_| has_rows) {
            Some((table, column)) => {
                let (column, table) = (was.quote(&column.name), self.name(table));
                let sql =
                    format!("SELECT setval({}, max({column})) FROM {table}", quote::string(&name));
                self.add(Phase::Attach, sql);
            }
            None if owner.is_none() && !self.migration.made(sequence) => {
                self.reversal.lost.push(format!("the position of sequence `{}`", sequence.label()));
            }
            None => {}
        }
    }

    pub(in crate::reverse) fn restore_owner(&mut self, old: &Relation, new: Option<&Relation>) {
        if old.owner == new.and_then(|it| it.owner) {
            return;
        }
        // Otherwise it would go with a column that is dropped.
        if let Some(new) = new.filter(|it| it.owner.is_some()) {
            self.add(Phase::Detach, format!("ALTER SEQUENCE {} OWNED BY NONE", self.name(new)));
        }
        if let Some((table, column)) = owner_of(self.was, old) {
            let owner = format!("{}.{}", self.name(table), self.was.quote(&column.name));
            self.add(Phase::Parts, format!("ALTER SEQUENCE {} OWNED BY {owner}", self.name(old)));
        }
    }
}
