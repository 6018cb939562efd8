//! The changes for which Knex copies a SQLite table.

use forewarn_base::{TextRange, Version};
use forewarn_schema::{ColumnOutline, ConstraintOutline, Reach, TableOutline};

use super::advice;
use super::column::Column;
use crate::writer::Writer;

pub(super) enum Edit {
    /// Columns and their new definitions.
    Alter(Vec<(String, String)>),
    NotNull(String, bool),
    DropColumns(Vec<String>),
    /// An element of CREATE TABLE, as is the next.
    AddPrimary(String),
    AddForeign(String),
    DropPrimary,
    /// The foreign keys that have any of these columns.
    DropForeign(Vec<String>),
    DropNamed(String),
}

/// What `alter` makes of a column.
pub(super) fn definition(column: &Column) -> String {
    let allowed = column.allowed.as_ref().map(|it| format!(" CHECK ({it})")).unwrap_or_default();
    let default = column.default.as_ref().map(|it| format!(" DEFAULT {it}")).unwrap_or_default();
    format!("{}{allowed}{}{default}", column.ty, if column.not_null { " NOT NULL" } else { "" })
}

fn has(names: &[String], name: &str) -> bool {
    names.iter().any(|it| it.eq_ignore_ascii_case(name))
}

/// `is_bare` says that no transaction is open, so that Knex can switch foreign keys off.
pub(super) fn rebuild(out: &mut Writer, range: TextRange, table: &str, edit: &Edit, is_bare: bool) {
    let (name, can_drop) =
        (out.name(table), out.target().is_none_or(|it| it.version >= Version(3, 35, 0)));
    let drop_column = |out: &mut Writer, column: &str| {
        out.send(range, format!("ALTER TABLE {name} DROP COLUMN {}", out.name(column)));
    };
    let mut wanted = match (out.table(table), edit) {
        (Some(outline), _) if outline.is_certain => outline,
        (None, _) if out.schema().is_complete() => {
            return out.send(range, format!("SELECT * FROM {name}"));
        }
        (_, Edit::DropColumns(columns)) if can_drop => {
            return columns.iter().for_each(|it| drop_column(out, it));
        }
        _ => {
            let reason = format!("Knex copies `{table}` as it is, which is not known");
            return out.unknown(range, reason, Reach::Tables(vec![table.to_owned()]));
        }
    };
    if let Edit::NotNull(column, _) = edit
        && !wanted.columns.iter().any(|it| it.name.eq_ignore_ascii_case(column))
    {
        return out.send(range, format!("UPDATE {name} SET {} = NULL", out.name(column)));
    }
    apply(out, table, &mut wanted, edit);
    // Knex leaves columns out of the copy. Dropping them after it says more plainly what is lost.
    let dropped: Vec<String> = match edit {
        Edit::DropColumns(names) => {
            wanted.columns.iter().map(|it| it.name.clone()).filter(|it| has(names, it)).collect()
        }
        _ => Vec::new(),
    };
    wanted.columns.retain(|it| can_drop || !dropped.contains(&it.name));
    let switches = is_bare && out.execution.sqlite.foreign_keys != Some(false);
    if switches {
        out.send_incidental(range, "PRAGMA foreign_keys = OFF");
    }
    copy(out, range, table, &wanted);
    dropped.iter().filter(|_| can_drop).for_each(|it| drop_column(out, it));
    if switches && out.execution.sqlite.foreign_keys == Some(true) {
        out.send_incidental(range, "PRAGMA foreign_keys = ON");
    }
}

/// Makes `table` into `wanted`, which has no column that it lacks.
fn copy(out: &mut Writer, range: TextRange, table: &str, wanted: &TableOutline) {
    let old = out.table(table).map(|it| it.indexes).unwrap_or_default();
    let (name, copy) = (out.name(table), out.name(&format!("_knex_temp_alter_{table}")));
    let has_counter = wanted.columns.iter().any(|it| it.auto_increment);
    let column = |it: &ColumnOutline| {
        let key = if it.auto_increment { " PRIMARY KEY AUTOINCREMENT" } else { "" };
        format!("{} {}{key}", out.name(&it.name), it.definition)
    };
    let keys =
        wanted.indexes.iter().filter(|it| it.is_constraint && !(it.is_primary && has_counter));
    let rest = keys.map(|it| &it.sql).chain(wanted.constraints.iter().map(|it| &it.sql));
    let elements: Vec<String> = wanted.columns.iter().map(column).chain(rest.cloned()).collect();
    let stored = out.names(wanted.columns.iter().filter(|it| !it.is_generated).map(|it| &it.name));
    out.send_incidental(range, format!("CREATE TABLE {copy} ({})", elements.join(", ")));
    out.send(range, format!("INSERT INTO {copy} ({stored}) SELECT {stored} FROM {name}"));
    for sql in [format!("DROP TABLE {name}"), format!("ALTER TABLE {copy} RENAME TO {name}")] {
        out.send_incidental(range, sql);
        advice::give(out, advice::REBUILD);
    }
    for index in wanted.indexes.iter().filter(|it| !it.is_constraint) {
        out.send_incidental(range, index.sql.as_str());
        // The same rows were unique a moment ago.
        if old.iter().any(|it| it.sql == index.sql) {
            out.excuse("stored-values");
        }
    }
}

/// Knex passes over a column or a key that is not there.
fn apply(out: &Writer, name: &str, table: &mut TableOutline, edit: &Edit) {
    let element = |sql: &String| ConstraintOutline {
        name: String::new(),
        columns: Vec::new(),
        references: None,
        sql: sql.clone(),
    };
    // A counter's key is a part of its column, which Knex does not touch.
    let has_counter = table.columns.iter().any(|it| it.auto_increment);
    match edit {
        Edit::Alter(changes) => {
            for column in &mut table.columns {
                if let Some((_, definition)) =
                    changes.iter().find(|it| it.0.eq_ignore_ascii_case(&column.name))
                {
                    column.definition.clone_from(definition);
                }
            }
        }
        Edit::NotNull(name, not_null) => {
            for column in table
                .columns
                .iter_mut()
                .filter(|it| it.name.eq_ignore_ascii_case(name) && it.not_null != *not_null)
            {
                column.definition = match not_null {
                    true => format!("{} NOT NULL", column.definition),
                    false => column.definition.replacen(" NOT NULL", "", 1),
                };
            }
        }
        Edit::DropColumns(columns) => drop_uses(out, name, table, columns),
        Edit::AddPrimary(key) => {
            table.indexes.retain(|it| !it.is_primary || has_counter);
            table.constraints.push(element(key));
        }
        Edit::AddForeign(key) => table.constraints.push(element(key)),
        Edit::DropPrimary => table.indexes.retain(|it| !it.is_primary || has_counter),
        Edit::DropForeign(columns) => {
            table.constraints.retain(|it| {
                it.references.is_none() || !it.columns.iter().any(|it| has(columns, it))
            });
        }
        Edit::DropNamed(name) => {
            table
                .constraints
                .retain(|it| it.references.is_none() || !it.name.eq_ignore_ascii_case(name));
        }
    }
}

/// Keys that have one of the columns go, and indexes go on without it.
fn drop_uses(out: &Writer, name: &str, table: &mut TableOutline, dropped: &[String]) {
    let is_dropped = |it: &String| has(dropped, it);
    table.constraints.retain(|it| {
        let is_own = it.references.is_some() || it.columns.len() == 1;
        !(is_own && it.columns.iter().any(is_dropped))
    });
    table.indexes.retain_mut(|index| {
        if !index.columns.iter().any(is_dropped) {
            return true;
        }
        index.columns.retain(|it| !is_dropped(it));
        let kind = if index.is_unique { "UNIQUE " } else { "" };
        let filter = index.sql.find(" WHERE ").map_or("", |at| &index.sql[at..]);
        let (index_name, table, columns) =
            (out.name(&index.name), out.name(name), out.names(&index.columns));
        index.sql = format!("CREATE {kind}INDEX {index_name} ON {table} ({columns}){filter}");
        !index.is_constraint && !index.columns.is_empty()
    });
}
