//! Adding, altering, renaming and dropping the columns of a table that exists.

use std::sync::Arc;

use forewarn_base::{Dialect, Version};

use super::naming::Named;
use super::operations::{AddColumn, AlterColumn, DropColumn, NewColumn, RenameColumn};
use super::planner::ONE_UPDATE;
use super::types::{Family, Typed};
use super::writer::{Piece, Writer};
use super::{Code, Problem};
use crate::catalog::{Column, Expression, Relation};

const ALL_NULL: &str = "the column is new, and holds only NULL";
const BACKFILLED: &str = "the column is new, and every row gets a new UUID";

impl Writer<'_> {
    pub(super) fn add_column(&mut self, add: &AddColumn, at: &str) -> Option<Vec<Piece>> {
        let (table, new) = (self.table(&add.table, &format!("{at}.table")), &add.column);
        let at = &format!("{at}.column");
        if new.primary_key {
            let (message, help) =
                ("a key cannot be added to a table that exists", "make the column unique");
            self.unsupported::<()>(message, help, &format!("{at}.primaryKey"));
        }
        let defined =
            self.define(table.as_deref().unwrap_or(&Relation::default()), new, &[], at)?;
        let (table, names) = (table?, [new.name.clone()]);
        let link = match &new.references {
            Some(reference) => Some(self.link(&table, &names, reference, &[], at)?),
            None => None,
        };
        let is_null = new.default.is_none() && new.default_expression.is_none();
        // SQLite can add a foreign key only with its column, and PostgreSQL then checks no NULL.
        let is_inline = self.catalog.is_sqlite() || (self.catalog.is_postgres() && is_null);
        let inline = link.as_ref().filter(|_| is_inline);
        let inline = inline.map(|it| format!(" {}", it.column_constraint)).unwrap_or_default();
        let column = self.alter(&table, &format!("ADD COLUMN {}{inline}", defined.sql));
        let is_random = matches!(new.default_expression.as_deref(), Some("uuid" | "uuid()"));
        let mut pieces = match is_random && self.catalog.dialect() == Some(Dialect::MySql) {
            true => self.backfilled(&table, new, &defined.sql, at)?,
            false => vec![column],
        };
        let filled = (is_random && link.is_none()).then_some(BACKFILLED);
        pieces.iter_mut().for_each(|it| it.certain = filled);
        let certain = is_null.then_some(ALL_NULL).or(filled);
        let index = if new.unique {
            Some(Piece { certain, ..self.unique(&table, &names, None) })
        } else if new.references.as_ref().is_some_and(|it| self.wants_index(it)) {
            Some(Piece { can_wait: true, ..self.index(&table, &names, Named::Index, None).into() })
        } else {
            None
        };
        let key = link.filter(|_| !is_inline).map(|link| {
            let mut key = self.alter(&table, &format!("ADD {}", link.table_constraint));
            if self.catalog.is_mysql_family() && is_null {
                // With no value to check, this spares the copy of the table.
                key.statements.insert(0, "SET foreign_key_checks = 0".into());
                key.statements.push("SET foreign_key_checks = 1".into());
            }
            Piece { certain, can_wait: true, ..key }
        });
        // On MySQL the key would make an index of its own.
        let rest = if self.catalog.is_mysql_family() { [index, key] } else { [key, index] };
        pieces.extend(rest.into_iter().flatten());
        Some(pieces)
    }

    /// With its binary log on, MySQL refuses to fill a new column with random values itself.
    fn backfilled(
        &mut self,
        table: &Relation,
        new: &NewColumn,
        definition: &str,
        at: &str,
    ) -> Option<Vec<Piece>> {
        let empty = NewColumn { nullable: None, default_expression: None, ..new.clone() };
        let (empty, name) = (self.define(table, &empty, &[], at)?, self.catalog.quote(&new.name));
        let update =
            format!("UPDATE {} SET {name} = uuid() WHERE {name} IS NULL", self.name_of(table));
        self.notes.push(ONE_UPDATE.into());
        let mut pieces = vec![
            self.alter(table, &format!("ADD COLUMN {}", empty.sql)),
            self.alter(table, &format!("ALTER COLUMN {name} SET DEFAULT (uuid())")),
            Piece { undo: Some(Vec::new()), ..update.into() },
        ];
        let require = || self.alter(table, &format!("MODIFY COLUMN {definition}"));
        pieces.extend((new.nullable == Some(false)).then(require));
        Some(pieces)
    }

    pub(super) fn alter_column(&mut self, alter: &AlterColumn, at: &str) -> Option<Vec<Piece>> {
        let table = self.table(&alter.table, &format!("{at}.table"))?;
        let old = self.column(&table, &alter.column, &format!("{at}.column"));
        let typed = match &alter.ty {
            Some(text) => {
                Some(self.typed(text, table.option("strict").is_some(), &format!("{at}.type"))?)
            }
            None => None,
        };
        let (old, using) = (old?, self.conversion(alter, at));
        let ty = typed.as_ref().map_or(&old.ty, |it| &it.ty);
        let (value, expression) = (alter.default.as_ref(), alter.default_expression.as_deref());
        let default = self.default(value, expression, ty, at)?;
        let is_given = value.is_some() || expression.is_some();
        let mut changes = Changes {
            default: (is_given && (default.is_some() || old.default.is_some())).then_some(default),
            typed: typed.filter(|it| it.ty != old.ty || alter.using.is_some()),
            using: using?,
            not_null: alter.nullable.map(|it| !it).filter(|it| *it != old.not_null),
        };
        // After DROP DEFAULT, MySQL refuses an insert that leaves out even a nullable column.
        let is_nullable = !changes.not_null.unwrap_or(old.not_null);
        if self.catalog.is_mysql_family() && is_nullable && changes.default == Some(None) {
            changes.default = Some(Some("NULL".into()));
        }
        let tightens = changes.typed.is_some() || changes.not_null == Some(true);
        let actions = match self.catalog.is_mysql_family() && changes.needs_restating() {
            true => vec![self.modification(&old, changes)],
            false => changes.actions(
                &self.catalog.quote(&old.name),
                old.default.is_some() && self.catalog.is_postgres(),
            ),
        };
        if actions.is_empty() {
            let message = format!("this changes nothing about `{}`", table.column_label(&old));
            let help =
                "give a `type`, `nullable`, `default` or `defaultExpression` that it does not have";
            return self.refuse(Problem::new(Code::InvalidValue, at, message).help(help));
        }
        // One statement makes one rebuild.
        let actions = if self.catalog.is_sqlite() { vec![actions.join(", ")] } else { actions };
        Some(actions.iter().map(|it| Piece { tightens, ..self.alter(&table, it) }).collect())
    }

    /// The USING clause, which may be empty.
    fn conversion(&mut self, alter: &AlterColumn, at: &str) -> Option<String> {
        let path = format!("{at}.using");
        match &alter.using {
            None => Some(String::new()),
            Some(_) if alter.ty.is_none() => self.conflict("`using` needs a `type`", &path),
            Some(_) if self.catalog.is_mysql_family() => self.unsupported(
                "MySQL converts values only in its own way",
                "leave `using` out",
                &path,
            ),
            Some(text) => Some(format!(" USING {}", self.expression(text, &path)?)),
        }
    }

    /// MySQL forgets whatever MODIFY does not say again.
    fn modification(&self, old: &Column, changes: Changes) -> String {
        let mut column =
            Column { not_null: changes.not_null.unwrap_or(old.not_null), ..old.clone() };
        if let Some(Typed { ty, .. }) = changes.typed {
            if self.catalog.family_of(&ty) != Family::Text && !ty.is(&["enum", "set"]) {
                (column.charset, column.collation) = (None, None);
            }
            column.ty = ty;
        }
        if let Some(default) = changes.default {
            let expression =
                |text: String| Expression { text: text.into(), ..Expression::default() };
            column.default = default.map(|it| Arc::new(expression(it)));
        }
        column.default.take_if(|it| column.not_null && it.text.eq_ignore_ascii_case("null"));
        // What goes on purpose is spelt out, so that it does not look forgotten.
        let loses = (old.not_null && !column.not_null)
            || (old.default.is_some() && column.default.is_none() && !column.not_null);
        let ending = match column.default {
            Some(_) if loses => " NULL",
            None if loses => " DEFAULT NULL",
            _ => "",
        };
        let name = self.catalog.quote(&old.name);
        format!("MODIFY COLUMN {name} {}{ending}", self.catalog.restated(&column))
    }

    pub(super) fn rename_column(&mut self, rename: &RenameColumn, at: &str) -> Option<Vec<Piece>> {
        let table = self.table(&rename.table, &format!("{at}.table"))?;
        let column = self.column(&table, &rename.column, &format!("{at}.column"));
        self.check_new_column(&table, &rename.to, &format!("{at}.to"));
        let (catalog, column) = (self.catalog, column?);
        let (old, new) = (catalog.quote(&column.name), catalog.quote(&rename.to));
        let since = if catalog.dialect() == Some(Dialect::MariaDb) {
            Version(10, 5, 2)
        } else {
            Version(8, 0, 0)
        };
        let action = match catalog.is_mysql_family() && catalog.version() < since {
            true => format!("CHANGE COLUMN {old} {new} {}", catalog.restated(&column)),
            false => format!("RENAME COLUMN {old} TO {new}"),
        };
        Some(vec![self.alter(&table, &action)])
    }

    /// The table's own indexes and foreign keys on it go too, as PostgreSQL does unasked.
    pub(super) fn drop_column(&mut self, drop: &DropColumn, at: &str) -> Option<Vec<Piece>> {
        let table = self.table(&drop.table, &format!("{at}.table"))?;
        let column = self.column(&table, &drop.column, &format!("{at}.column"))?;
        let catalog = self.catalog;
        let keys = table
            .foreign_keys()
            .filter(|it| it.1.columns.contains(&column.id) && catalog.is_mysql_family());
        let mut pieces: Vec<Piece> = keys.map(|it| self.key_removal(&table, &it.0.name)).collect();
        let indexes = table
            .indexes
            .iter()
            .filter(|it| it.uses(column.id) && !it.constraint && catalog.is_sqlite());
        pieces.extend(indexes.map(|it| format!("DROP INDEX {}", catalog.quote(&it.name)).into()));
        pieces.push(self.alter(&table, &format!("DROP COLUMN {}", catalog.quote(&column.name))));
        Some(pieces)
    }
}

/// What differs from the column as it is.
struct Changes {
    typed: Option<Typed>,
    using: String,
    not_null: Option<bool>,
    default: Option<Option<String>>,
}

impl Changes {
    /// MySQL's SET DEFAULT takes only a literal on every version.
    fn needs_restating(&self) -> bool {
        let is_computed =
            |it: &String| it.starts_with('(') || it.to_lowercase().starts_with("current_");
        self.typed.is_some()
            || self.not_null.is_some()
            || self.default.iter().flatten().any(is_computed)
    }

    /// PostgreSQL casts a default along with its column, so one that is going goes first.
    fn actions(self, column: &str, casts_default: bool) -> Vec<String> {
        let clears = self.default == Some(None)
            || (casts_default && self.default.is_some() && self.typed.is_some());
        let actions = [
            clears.then(|| "DROP DEFAULT".to_owned()),
            self.typed.map(|it| format!("TYPE {}{}", it.sql, self.using)),
            self.default.flatten().map(|it| format!("SET DEFAULT {it}")),
            self.not_null.map(|it| format!("{} NOT NULL", if it { "SET" } else { "DROP" })),
        ];
        actions.into_iter().flatten().map(|it| format!("ALTER COLUMN {column} {it}")).collect()
    }
}
