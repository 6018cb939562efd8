//! What comes back without its values, and what the rows that are there get in their place.

use super::plan::Plan;
use crate::catalog::{Column, Constraint, DataType, Fact, Id, Relation};
use crate::quote;

/// What the old rows get for a NOT NULL column that has no default.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Filler {
    Constant(String),
    /// A unique index needs the values to differ.
    RowNumber,
    /// We know no value that the column takes, so it comes back nullable.
    None,
}

fn is_number(name: &str) -> bool {
    let words = ["int", "numeric", "decimal", "real", "float", "double", "money", "oid", "year"];
    words.iter().any(|it| name.contains(it))
        && !["interval", "point"].iter().any(|it| name.contains(it))
}

fn is_text(name: &str) -> bool {
    ["char", "text", "clob", "blob", "binary", "bytea"].iter().any(|it| name.contains(it))
}

impl Plan<'_> {
    /// Constants of a type, the blandest first, each without quotes and as SQL.
    fn constants(&self, ty: &DataType) -> Vec<(String, String)> {
        let ty = self.was.base_type(ty);
        let strings =
            |all: &[&str]| all.iter().map(|it| ((*it).to_owned(), quote::string(it))).collect();
        let bare =
            |all: &[&str]| all.iter().map(|it| ((*it).to_owned(), (*it).to_owned())).collect();
        let labels = self.was.user_type(&ty).and_then(|it| it.labels());
        match ty.name.to_lowercase().as_str() {
            _ if ty.array => strings(&["{}"]),
            _ if let Some(labels) = labels.or(ty.is(&["enum"]).then_some(&ty.arguments)) => {
                strings(&labels.iter().map(|it| it.as_str()).collect::<Vec<_>>())
            }
            _ if ty.user.is_some() => Vec::new(),
            "boolean" | "bool" if self.was.is_postgres() => bare(&["false", "true"]),
            "json" | "jsonb" => strings(&["{}"]),
            "uuid" => strings(&["00000000-0000-0000-0000-000000000000"]),
            "inet" | "cidr" => strings(&["0.0.0.0"]),
            "date" => strings(&["1970-01-02"]),
            "interval" | "time" | "timetz" => strings(&["00:00:00"]),
            "set" | "tsvector" => strings(&[""]),
            name if name.starts_with("timestamp") || name == "datetime" => {
                strings(&["1970-01-02 00:00:00"])
            }
            name if is_number(name) => bare(&["0", "1"]),
            name if is_text(name) => strings(&["", "-"]),
            "bit" if self.was.is_mysql_family() => bare(&["0"]),
            _ if self.is_sqlite() => bare(&["0", "1"]),
            _ => Vec::new(),
        }
    }

    /// The table as it was before the migration, whose indexes and checks will all come back.
    fn original<'t>(&'t self, table: &'t Relation, column: Id) -> &'t Relation {
        let first =
            self.migration.start.get(table.id).filter(|it| it.column_by_id(column).is_some());
        first.map_or(table, |it| it)
    }

    /// Notes the loss of a column that comes back. None if the old rows need no help to get it.
    pub(super) fn fill(&mut self, table: &Relation, column: &Column) -> Option<Filler> {
        self.note_lost_column(table, column);
        let domains = || self.was.domains(&column.ty);
        let has_value = column.fills_itself() || domains().any(|it| it.default.is_some());
        let is_row_id = self.is_sqlite() && crate::sqlite::is_row_id(table, column);
        if has_value || is_row_id || !(column.not_null || domains().any(|it| it.not_null)) {
            return None;
        }
        let (filler, label) = (self.choose_filler(table, column), table.column_label(column));
        match &filler {
            Filler::Constant(value) => {
                self.caution(format!("`{label}` is NOT NULL, so the rows that are there get {value}"));
            }
            Filler::RowNumber => self.caution(format!(
                "`{label}` is NOT NULL and unique, so the rows that are there get a number each"
            )),
            Filler::None => self.irreversible(format!(
                "`{label}` comes back nullable, as no value is known to suit the rows that are there: fill it, then make it NOT NULL"
            )),
        }
        Some(filler)
    }

    fn choose_filler(&self, table: &Relation, column: &Column) -> Filler {
        let table = self.original(table, column.id);
        let name = self.was.base_type(&column.ty).name.to_lowercase();
        let checks: Vec<_> = table.checks().filter(|it| it.1.uses_column(column.id)).collect();
        let facts =
            || checks.iter().flat_map(|it| &it.1.facts).filter(|it| it.column() == column.id);
        // PostgreSQL can take a constraint back without checking the rows, and the others cannot.
        let is_understood = self.was.is_postgres()
            || checks.iter().all(|it| it.1.facts.iter().any(|it| it.column() == column.id));
        let is_key = table.foreign_keys().any(|it| it.1.columns.contains(&column.id));
        let keys_are_off = self.migration.execution.sqlite.foreign_keys == Some(false);
        let is_checked_domain = self.was.domains(&column.ty).any(|it| !it.checks.is_empty());
        if !is_understood || is_checked_domain || (is_key && self.is_sqlite() && !keys_are_off) {
            return Filler::None;
        }
        if table.indexes.iter().any(|it| it.is_unique() && it.uses(column.id)) {
            let can_count =
                is_number(&name) || is_text(&name) || name == "uuid" || self.is_sqlite();
            let is_free = checks.is_empty() || self.was.is_postgres();
            return if can_count && is_free && !column.ty.array {
                Filler::RowNumber
            } else {
                Filler::None
            };
        }
        let named = facts().flat_map(|fact| match fact {
            Fact::OneOf(_, values) => values.clone(),
            Fact::AtLeast(_, value) | Fact::AtMost(_, value) => vec![value.clone()],
            _ => Vec::new(),
        });
        let named = named.map(|it| {
            let sql = if is_number(&name) { it.to_string() } else { quote::string(&it) };
            (it.to_string(), sql)
        });
        let mut candidates = self.constants(&column.ty).into_iter().chain(named);
        let admitted = candidates.find(|it| facts().all(|fact| fact.admits(&it.0) == Some(true)));
        admitted.map_or(Filler::None, |it| Filler::Constant(it.1))
    }

    /// Whether the values of a column were there before the migration, and are not after it.
    fn is_emptied(&self, table: Id, column: Id) -> bool {
        let super::plan::Migration { start, end, lineage, .. } = self.migration;
        let Some(first) = start.get(table).filter(|it| it.column_by_id(column).is_some()) else {
            return false;
        };
        let last = end.get(table).or(end.relation_in(&first.schema, &first.name));
        let old_name = first.column_name(column);
        !last.is_some_and(|last| {
            let is_heir = |it: &Column| {
                lineage.flows(column, it.id)
                    && (last.id != table || last.same_name(&it.name, old_name))
            };
            last.columns.iter().any(|it| it.id == column || is_heir(it))
        })
    }

    /// Whether rows that stayed may break a constraint, because of values that did not.
    pub(super) fn may_be_broken(&self, table: &Relation, constraint: &Constraint) -> bool {
        let is_invented = |id: &Id| {
            let column = table.column_by_id(*id);
            self.is_emptied(table.id, *id) && column.is_some_and(|it| it.not_null)
        };
        let columns = constraint.columns();
        match constraint.foreign_key() {
            Some(key) => {
                let has_values = columns.iter().all(|id| !self.is_emptied(table.id, *id));
                let lost_parents = key.referenced.iter().any(|id| self.is_emptied(key.table, *id));
                columns.iter().any(is_invented) || (has_values && lost_parents)
            }
            None => {
                let is_proven = |id: &Id| {
                    let mut checks = table.checks().filter(|it| it.0.name == constraint.name);
                    checks.any(|it| it.1.facts.iter().any(|it| it.column() == *id))
                        || table.column_by_id(*id).is_some_and(Column::fills_itself)
                };
                columns.iter().any(|id| is_invented(id) && !is_proven(id))
            }
        }
    }

    fn note_lost_column(&mut self, table: &Relation, column: &Column) {
        let super::plan::Migration { start, lineage, .. } = self.migration;
        // An earlier statement may have rebuilt the table.
        let Some(first) = start.get(table.id).or(start.relation_in(&table.schema, &table.name))
        else {
            return;
        };
        let source = || first.column(&column.name).filter(|it| lineage.flows(it.id, column.id));
        let Some(column) = first.column_by_id(column.id).or_else(source) else { return };
        if column.generated.is_none() && self.is_emptied(first.id, column.id) {
            let (label, copy) = (first.column_label(column), self.copied_to(&[column.id]));
            self.reversal.lost.push(format!("the values of `{label}`{copy}"));
        }
    }

    pub(super) fn note_lost_table(&mut self, table: &Relation) {
        let Some(first) = self.migration.start.get(table.id) else { return };
        let columns: Vec<Id> = first.columns.iter().map(|it| it.id).collect();
        if !first.is_partitioned() {
            let note = format!("the rows of `{}`{}", first.label(), self.copied_to(&columns));
            self.reversal.lost.push(note);
        }
    }

    /// Where the migration put values before it dropped them, from where only its author can tell
    /// how to get them back.
    fn copied_to(&self, columns: &[Id]) -> String {
        let super::plan::Migration { end, lineage, .. } = self.migration;
        let copy = end.relations().find_map(|table| {
            let is_copy = |it: &&Column| columns.iter().any(|from| lineage.flows(*from, it.id));
            let column = table.columns.iter().find(is_copy)?;
            Some(if columns.len() == 1 { table.column_label(column) } else { table.label() })
        });
        copy.map(|it| format!(", unless you copy them back from `{it}`")).unwrap_or_default()
    }
}
