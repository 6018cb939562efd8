//! SQLAlchemy's expressions as SQL: defaults, conditions and the keys of indexes.

use forewarn_base::{Dialect, Version};
use forewarn_code::{Call, Kind, Node, Text};

use super::Session;
use super::arguments::{Read, construct, name_in, unread};
use super::raw::unescaped;
use crate::sql::Sql;

/// Makes the statement around it uncertain, and leaves the rest of it known.
const UNKNOWN: &str = "${expression}";

/// Functions that SQL writes without parentheses.
const KEYWORDS: [&str; 7] = [
    "current_timestamp",
    "current_date",
    "current_time",
    "localtime",
    "localtimestamp",
    "current_user",
    "session_user",
];

/// The string in `text("...")`.
pub(super) fn written(node: &Node) -> Option<&Text> {
    match construct(node)? {
        ("text" | "literal_column", call) => call.argument(0, "text")?.as_text(),
        _ => None,
    }
}

impl Session<'_> {
    pub fn strings(&self, items: &[Node]) -> Read<String> {
        let quoted = items.iter().map(|it| Some(self.out.string(it.as_str()?)));
        let all: Option<Vec<String>> = quoted.collect();
        Ok(all.ok_or_else(|| unread("the list of its values"))?.join(", "))
    }

    /// Where a string is a value.
    pub fn expression(&self, node: &Node) -> Sql {
        self.spelt(node).unwrap_or_else(|| UNKNOWN.into())
    }

    /// Where a string is SQL.
    pub fn condition(&self, node: &Node) -> Sql {
        node.as_text().map_or_else(|| self.expression(node), |it| Sql::from(&unescaped(it)))
    }

    /// Where a string is a column.
    pub fn key(&self, node: &Node) -> Sql {
        name_in(node).map_or_else(|| self.expression(node), |it| self.out.name(it).into())
    }

    /// What follows DEFAULT in a column's definition. MySQL and SQLite want expressions in parentheses.
    pub fn default_in_definition(&self, node: &Node) -> Sql {
        let sql = self.expression(node);
        let text = sql.text.trim().to_ascii_lowercase();
        let is_word = text.chars().all(|it| it.is_alphanumeric() || "_.-".contains(it));
        let is_clock = ["now(", "current_timestamp("]
            .iter()
            .any(|it| text.starts_with(it) && !text.ends_with("()"));
        let lacks_expressions = self.out.target().is_some_and(|it| it.version < Version(8, 0, 13));
        let stands_alone = self.is_postgres()
            || is_word
            || text.starts_with(['\'', '"', '(', '$'])
            || (self.is_mysql() && (is_clock || lacks_expressions || text.contains("on update")));
        if stands_alone { sql } else { Sql::from("(").then(sql).then(")") }
    }

    fn spelt(&self, node: &Node) -> Option<Sql> {
        Some(match &node.kind {
            Kind::Null => "NULL".into(),
            Kind::Bool(value) => self.truth(*value),
            Kind::Number(digits) => (**digits).into(),
            Kind::Text(text) => self.out.string(text.as_str()).into(),
            Kind::List(items) => Sql::from("(").then(self.listed(items, ", ")?).then(")"),
            Kind::Binary(left, operator, right) => self.binary(left, operator, right)?,
            Kind::Member(table, column) if table.last_name() == Some("c") => {
                self.out.name(column).into()
            }
            Kind::Call(call) => self.function(node, call)?,
            _ => return None,
        })
    }

    fn truth(&self, value: bool) -> Sql {
        match self.out.dialect() {
            Dialect::Sqlite => u8::from(value).to_string().into(),
            _ => value.to_string().into(),
        }
    }

    fn listed(&self, items: &[Node], separator: &str) -> Option<Sql> {
        Some(Sql::joined(
            items.iter().map(|it| self.spelt(it)).collect::<Option<Vec<_>>>()?,
            separator,
        ))
    }

    fn binary(&self, left: &Node, operator: &str, right: &Node) -> Option<Sql> {
        let operator = match operator {
            "==" if right.is_null() => "IS",
            "!=" if right.is_null() => "IS NOT",
            "==" => "=",
            "&" => "AND",
            "|" => "OR",
            "!=" | "<" | "<=" | ">" | ">=" | "-" | "*" | "IS" | "IS NOT" | "IN" | "NOT IN"
            | "LIKE" => operator,
            _ => return None,
        };
        let operand = |it: &Node| match it.kind {
            Kind::Binary(..) => Some(Sql::from("(").then(self.spelt(it)?).then(")")),
            _ => self.spelt(it),
        };
        Some(operand(left)?.then(format!(" {operator} ")).then(operand(right)?))
    }

    fn function(&self, node: &Node, call: &Call) -> Option<Sql> {
        if let Some(text) = written(node) {
            return Some(Sql::from(&unescaped(text)));
        }
        let (name, inputs) = (call.name()?, &call.arguments[..]);
        let around = |start: &str, inner: Sql| Sql::from(start).then(inner).then(")");
        if call.receiver().is_some_and(|it| it.last_name() == Some("func")) {
            return Some(match name.to_ascii_lowercase().as_str() {
                "now" if self.out.dialect() == Dialect::Sqlite => "CURRENT_TIMESTAMP".into(),
                word if KEYWORDS.contains(&word) && inputs.is_empty() => word.to_uppercase().into(),
                _ => around(&format!("{name}("), self.listed(inputs, ", ")?),
            });
        }
        if construct(node).is_none() && name != "inline_literal" {
            return self.method(call.receiver()?, name, inputs);
        }
        Some(match (name, inputs) {
            ("true" | "True_", []) => self.truth(true),
            ("false" | "False_", []) => self.truth(false),
            ("null", []) => "NULL".into(),
            ("column" | "Column", [column, ..]) => self.out.name(name_in(column)?).into(),
            ("literal" | "inline_literal" | "DefaultClause", [value, ..]) => self.spelt(value)?,
            ("asc" | "desc", [key]) => self.key(key).then(format!(" {}", name.to_uppercase())),
            ("and_", _) => around("(", self.listed(inputs, " AND ")?),
            ("or_", _) => around("(", self.listed(inputs, " OR ")?),
            ("not_", [inner]) => around("NOT (", self.spelt(inner)?),
            ("cast", [value, ty]) if !self.is_mysql() => around(
                "CAST(",
                self.spelt(value)?.then(" AS ").then(self.column_type(ty).ok()?.sql),
            ),
            _ => return None,
        })
    }

    fn method(&self, receiver: &Node, name: &str, inputs: &[Node]) -> Option<Sql> {
        let operator = match name {
            "asc" | "desc" | "nulls_first" | "nulls_last" => {
                let words = name.to_uppercase().replace('_', " ");
                return Some(self.spelt(receiver)?.then(" ").then(words));
            }
            "is_" => "IS",
            "is_not" | "isnot" => "IS NOT",
            "in_" => "IN",
            "not_in" | "notin_" => "NOT IN",
            "like" => "LIKE",
            _ => return None,
        };
        self.binary(receiver, operator, inputs.first()?)
    }
}
