//! On SQLite, Rails makes most changes by copying the table, and keeps only what it can read back.

use forewarn_base::Direction;
use forewarn_code::Kind;
use forewarn_schema::{ColumnOutline, TableOutline};

use super::Version;
use super::operation::{Gap, Known, Operation};
use super::sender::Sender;

/// Gives a changed column the length or precision of its old type, unless it states its own.
pub(super) fn with_size_of(mut column: Operation, ty: &str) -> Operation {
    let Some((name, numbers)) = ty.trim_end_matches(')').split_once('(') else { return column };
    let is_precise = ["decimal", "datetime", "time"].iter().any(|it| name.eq_ignore_ascii_case(it));
    let keys = if is_precise { ["precision", "scale"] } else { ["limit", "scale"] };
    for (key, number) in keys.into_iter().zip(numbers.split(',')) {
        column = column.or(key, Kind::Number(number.trim().into()));
    }
    column
}

/// The type that Rails writes for one that it has read.
fn respelt(ty: &str, release: Version) -> String {
    let lower = ty.to_lowercase();
    let (name, size) = lower.split_at(lower.find('(').unwrap_or(lower.len()));
    match name {
        "bigint" if release >= Version(7, 1) => lower.clone(),
        "decimal" | "numeric" => format!("decimal{}", size.replace(",0)", ")")),
        "timestamp" => format!("datetime{size}"),
        "double" => "float".to_owned(),
        _ if name.contains("int") => format!("integer{size}"),
        _ if name.contains("char") => format!("varchar{size}"),
        _ => lower.clone(),
    }
}

fn read_back(column: &mut ColumnOutline, release: Version) {
    let size = column.definition.find(' ').unwrap_or(column.definition.len());
    if column.ty.eq_ignore_ascii_case(&column.definition[..size]) {
        column.definition.replace_range(..size, &respelt(&column.ty, release));
    }
    let is_computed =
        |it: &&String| it.starts_with('(') || it.to_uppercase().starts_with("CURRENT_");
    if let Some(default) =
        column.default.as_ref().filter(is_computed).filter(|_| release < Version(7, 0))
    {
        column.definition = column.definition.replacen(&format!(" DEFAULT {default}"), "", 1);
    }
}

/// AUTOINCREMENT goes back on its column. Before 7.1, Rails loses it.
fn inline_counter(table: &mut TableOutline, keeps: bool) {
    let Some(column) = table.columns.iter_mut().find(|it| it.auto_increment) else { return };
    table.indexes.retain(|it| !it.is_primary);
    let counts = keeps && column.definition.starts_with("integer");
    column.definition += if counts { " PRIMARY KEY AUTOINCREMENT" } else { " PRIMARY KEY" };
}

impl Sender<'_> {
    /// Copies the table that an operation names first, with an edit.
    pub(super) fn copy(
        &mut self,
        it: &Operation,
        edit: impl FnOnce(&Self, &mut TableOutline) -> Known,
    ) -> Known {
        let name = it.word(0)?;
        let Some(mut table) = self.certain_table(name) else {
            if self.out.table(name).is_none() && self.out.schema().is_complete() {
                return Err(super::columns::missing(format!("there is no table `{name}`")));
            }
            return Err(Gap::Unknown(format!("it copies `{name}`, which is not fully known")));
        };
        // What the copy loses is no fault of a rollback, which could not avoid it.
        let is_lossy = self.out.direction() == Direction::Up;
        table.columns.iter_mut().filter(|_| is_lossy).for_each(|it| read_back(it, self.release));
        if is_lossy && self.release < Version(7, 0) {
            table.indexes.iter_mut().for_each(|it| it.sql = it.sql.replace(" DESC", ""));
        }
        edit(self, &mut table)?;
        inline_counter(&mut table, !is_lossy || self.release >= Version(7, 1));
        // Rails switches foreign keys off, which does nothing within a transaction. Before 8.0 it
        // opens one for the copy first.
        let around = match self.out.execution.wrapped {
            true => ["PRAGMA defer_foreign_keys = ON", "PRAGMA defer_foreign_keys = OFF"],
            false if self.release < Version(8, 0) => {
                ["BEGIN; PRAGMA defer_foreign_keys = ON", "PRAGMA defer_foreign_keys = OFF; COMMIT"]
            }
            false => ["PRAGMA foreign_keys = OFF", "PRAGMA foreign_keys = ON"],
        };
        self.out.send_incidental(it.at, around[0]);
        self.out.rebuild(it.at, name, &table);
        self.out.send_incidental(it.at, around[1]);
        Ok(())
    }

    pub(super) fn copy_adding(&mut self, it: &Operation, definition: String) -> Known {
        let (name, is_generated) = (it.word(1)?.to_owned(), it.has("as"));
        let column = ColumnOutline {
            name,
            ty: String::new(),
            not_null: true,
            default: None,
            auto_increment: false,
            is_generated,
            definition,
        };
        self.copy(it, |_, table| {
            table.columns.push(column);
            Ok(())
        })
    }

    pub(super) fn copy_changing(&mut self, it: &Operation, definition: String) -> Known {
        let name = it.word(1)?;
        self.copy(it, |_, table| {
            if let Some(column) = table.columns.iter_mut().find(|it| it.name == name) {
                column.definition = definition;
            }
            Ok(())
        })
    }

    /// An index of several columns stays, on the rest of them.
    pub(super) fn copy_without(&mut self, it: &Operation) -> Known {
        let (table_name, name) = (it.word(0)?, it.word(1)?);
        // A DROP COLUMN after the copy has the same effect, and is told as what it is.
        let can_drop =
            self.out.target().is_some_and(|it| it.version >= forewarn_base::Version(3, 35, 0));
        let is_dropped = can_drop
            && self.out.table(table_name).is_some_and(|table| {
                let is_in_key = table
                    .indexes
                    .iter()
                    .any(|it| it.is_constraint && it.uses.iter().any(|it| it == name));
                table.column(name).is_some() && table.columns.len() > 1 && !is_in_key
            });
        self.copy(it, |sender, table| {
            table.columns.retain(|it| is_dropped || it.name != name);
            table.constraints.retain(|it| it.references.is_none() || it.columns != [name]);
            table.indexes.retain(|it| it.columns != [name]);
            for index in table
                .indexes
                .iter_mut()
                .filter(|it| !it.is_constraint && it.columns.iter().any(|it| it == name))
            {
                let rest = sender.out.names(index.columns.iter().filter(|it| *it != name));
                let condition = index.sql.find(" WHERE ").map_or("", |at| &index.sql[at..]);
                let unique = if index.is_unique { "UNIQUE " } else { "" };
                let (index_name, table) = (sender.out.name(&index.name), sender.path(table_name));
                index.sql =
                    format!("CREATE {unique}INDEX {index_name} ON {table} ({rest}){condition}");
            }
            Ok(())
        })?;
        if is_dropped {
            self.alter(it.at, table_name, format!("DROP COLUMN {}", self.out.name(name)));
        }
        Ok(())
    }
}
