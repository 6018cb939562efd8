//! A column's definition, as CREATE TABLE and ALTER TABLE spell it.

use forewarn_base::Dialect;
use forewarn_code::{Kind, Node};

use super::Version;
use super::operation::{Known, Operation, symbol};
use super::sender::Sender;

impl Sender<'_> {
    /// All that follows the name. `column` has the arguments of `add_column`.
    pub(super) fn definition(&self, column: &Operation) -> Known<String> {
        let (mut column, mut ty) = (column.clone(), column.word(2)?);
        let is_key = column.flag("primary_key")? || ty == "primary_key";
        if ty == "primary_key" {
            let is_wide = self.version >= Version(5, 1)
                && column.integer("limit")?.is_none_or(|it| it > 4 || !self.is_mysql());
            ty = if is_wide { "bigint" } else { "integer" };
            column = column.without(&["default"]);
        }
        if is_key
            && self.is_postgres()
            && ty == "uuid"
            && column.string("primary_key").ok().flatten().is_some()
        {
            let function = if self.version < Version(5, 1) {
                "uuid_generate_v4()"
            } else {
                "gen_random_uuid()"
            };
            column = column.or("default", symbol(function));
        }
        if is_key && ["integer", "bigint"].contains(&ty) && !column.has("default") {
            match self.out.dialect() {
                Dialect::Sqlite => {
                    return Ok("integer PRIMARY KEY AUTOINCREMENT NOT NULL".to_owned());
                }
                Dialect::Postgres if ty == "bigint" || column.integer("limit")? == Some(8) => {
                    ty = "bigserial"
                }
                Dialect::Postgres => ty = "serial",
                _ => column = column.with("auto_increment", Kind::Bool(true)),
            }
        }
        if is_key {
            column = column.with("null", Kind::Bool(false));
        }
        let ty = self.column_type(&column, ty)?;
        Ok(format!(
            "{ty}{}{}",
            self.attributes(&column, &ty)?,
            if is_key { " PRIMARY KEY" } else { "" }
        ))
    }

    /// What follows the type `ty`, with a space before it.
    pub(super) fn attributes(&self, column: &Operation, ty: &str) -> Known<String> {
        let mut parts = vec![String::new()];
        let is_mysql = self.is_mysql();
        parts.extend(
            column.string("charset")?.filter(|_| is_mysql).map(|it| format!("CHARACTER SET {it}")),
        );
        parts.extend(self.collation(column)?);
        if let Some(expression) = column.string("as")? {
            let keeping = if column.flag("stored")? { "STORED" } else { "VIRTUAL" };
            parts.push(format!("GENERATED ALWAYS AS ({expression}) {keeping}"));
        }
        let default = column.given("default").map(|it| self.literal(column, it, ty)).transpose()?;
        parts.extend(default.filter(|it| it != "NULL").map(|it| format!("DEFAULT {it}")));
        if column.is_off("null")? {
            parts.push("NOT NULL".to_owned());
        } else if is_mysql && ty.starts_with("timestamp") {
            parts.push("NULL".to_owned());
        }
        if is_mysql {
            parts.extend(column.flag("auto_increment")?.then(|| "AUTO_INCREMENT".to_owned()));
            parts.extend(self.comment(column).map(|it| format!("COMMENT {it}")));
        }
        Ok(parts.join(" "))
    }

    pub(super) fn collation(&self, column: &Operation) -> Known<Option<String>> {
        let spell = |it: &str| if self.is_mysql() { it.to_owned() } else { self.out.name(it) };
        Ok(column.string("collation")?.map(|it| format!("COLLATE {}", spell(it))))
    }

    /// `comment:` as SQL. One that we cannot read changes nothing that matters.
    pub(super) fn comment(&self, operation: &Operation) -> Option<String> {
        operation.option("comment").and_then(Node::as_str).map(|it| self.out.string(it))
    }

    /// MySQL's FIRST or AFTER, with a space before it.
    pub(super) fn position(&self, column: &Operation) -> Known<String> {
        Ok(match column.string("after")? {
            _ if !self.is_mysql() => String::new(),
            _ if column.flag("first")? => " FIRST".to_owned(),
            after => after.map(|it| format!(" AFTER {}", self.out.name(it))).unwrap_or_default(),
        })
    }
}
