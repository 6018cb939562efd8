//! Seed rows, and the rollback that deletes them and no others.

use forewarn_sql::ast::Identity;
use serde_json::{Map, Value};

use super::conventions::is_stamp;
use super::operations::SeedRows;
use super::writer::{Piece, Writer};
use super::{Code, Problem, field_path};
use crate::catalog::{Column, Id, Relation};
use crate::quote;

/// SQLite refuses a longer chain of OR, and older releases a longer list of rows.
const ROWS_IN_A_STATEMENT: usize = 250;

/// Columns and their literals, in the table's order.
type Row<'t> = Vec<(&'t Column, String)>;

fn ids<'r>(row: &'r Row<'_>) -> impl Iterator<Item = Id> + use<'r> {
    row.iter().map(|it| it.0.id).collect::<Vec<_>>().into_iter()
}

impl Writer<'_> {
    pub(super) fn seed_rows(&mut self, seed: &SeedRows, at: &str) -> Option<Vec<Piece>> {
        let table = &*self.table(&seed.table, &format!("{at}.table"))?;
        let read = |(index, row)| self.row(table, row, &format!("{at}.rows[{index}]"));
        let rows: Vec<Option<Row<'_>>> = seed.rows.iter().enumerate().map(read).collect();
        let rows: Vec<Row<'_>> = rows.into_iter().collect::<Option<_>>()?;
        let groups =
            rows.chunk_by(|a, b| ids(a).eq(ids(b))).flat_map(|it| it.chunks(ROWS_IN_A_STATEMENT));
        let (mut statements, mut undo) = (Vec::new(), Vec::new());
        for group in groups {
            statements.push(self.insert(table, group));
            statements.extend(self.advance_sequences(table, group));
            let conditions: Vec<String> =
                group.iter().filter_map(|it| self.identify(table, it)).collect();
            if !conditions.is_empty() {
                undo.insert(
                    0,
                    format!(
                        "DELETE FROM {}\nWHERE {}",
                        self.name_of(table),
                        conditions.join("\n   OR ")
                    ),
                );
            }
        }
        let is_new = table.origin.as_ref().is_some_and(|it| it.migration == self.catalog.migration);
        if !is_new && rows.iter().any(|it| self.identify(table, it).is_none()) {
            self.notes.push(format!(
                "The rollback leaves in `{}` the seed rows that give no value for a unique key, \
                 because it could not tell them from other rows.",
                table.label()
            ));
        }
        // They go with a new table, but must not outlast the rows that they point at.
        let undo = (!is_new || table.foreign_keys().next().is_some()).then_some(undo);
        Some(vec![Piece { statements, undo, ..String::new().into() }])
    }

    fn row<'t>(
        &mut self,
        table: &'t Relation,
        given: &Map<String, Value>,
        at: &str,
    ) -> Option<Row<'t>> {
        let mut read = |(name, value): (&String, &Value)| {
            let path = field_path(at, name);
            let column = self.column(table, name, &path)?;
            if value.is_null() && column.not_null {
                let message = format!("`{}` cannot be NULL", table.column_label(&column));
                return self.refuse(Problem::new(Code::InvalidValue, path, message));
            }
            Some((column.id, self.value(value, &column.ty, &path)?))
        };
        let values: Vec<Option<(Id, String)>> = given.iter().map(&mut read).collect();
        let values: Vec<(Id, String)> = values.into_iter().collect::<Option<_>>()?;
        let (mut row, count) = (Vec::new(), self.problems.len());
        for column in &table.columns {
            let is_numbered = self.catalog.is_sqlite() && crate::sqlite::is_row_id(table, column);
            match values.iter().find(|it| it.0 == column.id) {
                Some((_, literal)) => row.push((column, literal.clone())),
                None if is_numbered || !table.requires(column) => {}
                // The application would have set it.
                None if is_stamp(self.catalog, column) => row.push((column, self.now(&column.ty))),
                None => {
                    let message =
                        format!("`{}` is NOT NULL and has no default", table.column_label(column));
                    let problem =
                        Problem::new(Code::MissingField, field_path(at, &column.name), message);
                    self.problems.push(problem.help("give it a value"));
                }
            }
        }
        if given.is_empty() {
            return self.refuse(Problem::new(
                Code::InvalidValue,
                at,
                "a row needs at least one value",
            ));
        }
        (self.problems.len() == count).then_some(row)
    }

    fn insert(&self, table: &Relation, rows: &[Row<'_>]) -> String {
        let names: Vec<String> = rows[0].iter().map(|it| it.0.name.to_string()).collect();
        let overrides = rows[0].iter().any(|it| it.0.identity == Some(Identity::Always));
        let tuple =
            |row: &Row<'_>| row.iter().map(|it| it.1.as_str()).collect::<Vec<_>>().join(", ");
        format!(
            "INSERT INTO {} ({}){} VALUES\n  ({})",
            self.name_of(table),
            self.list(&names),
            if overrides { " OVERRIDING SYSTEM VALUE" } else { "" },
            rows.iter().map(tuple).collect::<Vec<_>>().join("),\n  (")
        )
    }

    /// PostgreSQL would later hand out the numbers that the rows have taken.
    fn advance_sequences(&self, table: &Relation, rows: &[Row<'_>]) -> Vec<String> {
        let advance = |(at, (column, _)): (usize, &(&Column, String))| {
            let mut sequences = self.catalog.users_of(table.id);
            sequences.find(|it| it.owner == Some((table.id, column.id)))?;
            let highest = rows.iter().filter_map(|row| row[at].1.parse::<i64>().ok()).max()?;
            let (table, column) =
                (quote::string(&self.name_of(table)), quote::string(&column.name));
            let sequence = format!("pg_get_serial_sequence({table}, {column})");
            Some(format!("SELECT setval({sequence}, GREATEST({highest}, nextval({sequence})))"))
        };
        rows[0].iter().enumerate().filter_map(advance).collect()
    }

    /// The condition that holds for this row alone.
    fn identify(&self, table: &Relation, row: &Row<'_>) -> Option<String> {
        table.indexes.iter().filter_map(|it| it.unique_columns()).find_map(|key| {
            let equals = |id: &Id| {
                let (column, value) = row.iter().find(|it| it.0.id == *id && it.1 != "NULL")?;
                let is_constant = *value != self.now(&column.ty);
                is_constant.then(|| format!("{} = {value}", self.catalog.quote(&column.name)))
            };
            Some(key.iter().map(equals).collect::<Option<Vec<_>>>()?.join(" AND "))
        })
    }
}
