//! `Q`, `F` and database functions as SQL. None means that we cannot tell what Django makes of one.

use forewarn_base::{Dialect, Target};

use super::field::{Field, Owner};
use super::layout::Table;
use super::literal::literal;
use super::names::quoted;
use super::types::{Holds, Type};
use super::value::{Call, Value};

/// Functions that are spelled the same on every engine.
const FUNCTIONS: [&str; 18] = [
    "Abs", "Ceil", "Coalesce", "Floor", "Length", "Lower", "LTrim", "MD5", "Mod", "NullIf",
    "Power", "Replace", "Reverse", "Round", "RTrim", "Sign", "Trim", "Upper",
];

#[derive(Clone, Copy)]
pub(super) struct Translator<'a> {
    pub target: Target,
    pub table: &'a Table,
}

/// Django's own classes, and not a project's of the same name.
fn own_name(call: &Call) -> Option<&str> {
    call.path.starts_with("django.").then(|| call.name())
}

impl Translator<'_> {
    fn dialect(self) -> Dialect {
        self.target.dialect
    }

    fn column(self, field: &str) -> Option<String> {
        (!field.contains("__")).then(|| quoted(self.dialect(), &self.table.column_name(field)))
    }

    /// One key of an index. Text names a field.
    pub fn key(self, value: &Value) -> Option<String> {
        let call = value.call().filter(|it| own_name(it).is_some());
        let inner = || self.key(call?.get(0, "expression")?);
        Some(match call.map(Call::name) {
            Some("OrderBy") => {
                let is =
                    |option: &str| call.and_then(|it| it.keyword(option)?.truth()) == Some(true);
                let nulls = [("nulls_first", " NULLS FIRST"), ("nulls_last", " NULLS LAST")];
                let nulls = nulls.iter().find(|it| is(it.0) && self.dialect() == Dialect::Postgres);
                let order = if is("descending") { "DESC" } else { "ASC" };
                format!("{} {order}{}", inner()?, nulls.map_or("", |it| it.1))
            }
            Some("OpClass") => format!("{} {}", inner()?, word(call?.get(1, "name")?)?),
            Some("Collate") if !self.dialect().is_mysql_family() => {
                let collation = quoted(self.dialect(), call?.get(1, "collation")?.text()?);
                format!("{} COLLATE {collation}", inner()?)
            }
            Some("F") => self.operand(value)?,
            None if value.text().is_some() => self.operand(value)?,
            _ => format!("({})", self.scalar(value)?),
        })
    }

    /// A function's argument, where text names a field.
    fn operand(self, value: &Value) -> Option<String> {
        value.text().map_or_else(|| self.scalar(value), |field| self.column(field))
    }

    pub fn scalar(self, value: &Value) -> Option<String> {
        self.typed(value, Holds::Other)
    }

    pub fn typed(self, value: &Value, holds: Holds) -> Option<String> {
        match value {
            Value::Operation(sign, parts) if ["+", "-", "*", "/"].contains(&sign.as_str()) => {
                let [left, right] = parts.as_slice() else { return None };
                Some(format!("({} {sign} {})", self.scalar(left)?, self.scalar(right)?))
            }
            Value::Operation(..) => self.condition(value),
            Value::Call(call) if own_name(call).is_some() => self.function(value, call, holds),
            _ => literal(self.dialect(), value, holds),
        }
    }

    fn function(self, value: &Value, call: &Call, holds: Holds) -> Option<String> {
        let arguments = || call.args.iter().map(|it| self.operand(it)).collect::<Option<Vec<_>>>();
        let is_postgres = self.dialect() == Dialect::Postgres;
        Some(match call.name() {
            "F" => self.column(call.get(0, "name")?.text()?)?,
            "Value" => literal(self.dialect(), call.get(0, "value")?, holds)?,
            "Q" => self.condition(value)?,
            "ExpressionWrapper" => self.scalar(call.get(0, "expression")?)?,
            "CombinedExpression" => {
                let [left, sign, right] = call.args.as_slice() else { return None };
                self.scalar(&Value::Operation(
                    sign.text()?.to_owned(),
                    vec![left.clone(), right.clone()],
                ))?
            }
            "Cast" if is_postgres => {
                let key = Default::default();
                let field = Field::read(
                    "",
                    call.get(1, "output_field")?,
                    Owner { key: &key, user_model: &key },
                );
                let inner = self.operand(call.get(0, "expression")?)?;
                format!("({inner})::{}", Type::of(&field, self.target).sql?)
            }
            "Now" => match self.dialect() {
                Dialect::Postgres => "STATEMENT_TIMESTAMP()".to_owned(),
                Dialect::MySql | Dialect::MariaDb => "CURRENT_TIMESTAMP(6)".to_owned(),
                Dialect::Sqlite => "STRFTIME('%Y-%m-%d %H:%M:%f', 'NOW')".to_owned(),
            },
            "TransactionNow" => "CURRENT_TIMESTAMP".to_owned(),
            "RandomUUID" | "UUID4" if is_postgres => "GEN_RANDOM_UUID()".to_owned(),
            "Random" if is_postgres => "RANDOM()".to_owned(),
            "Func" if call.keyword("template").is_none() => {
                format!("{}({})", word(call.keyword("function")?)?, arguments()?.join(", "))
            }
            "Length" if self.dialect().is_mysql_family() => {
                format!("CHAR_LENGTH({})", arguments()?.concat())
            }
            name if FUNCTIONS.contains(&name) && !call.args.is_empty() => {
                format!("{}({})", name.to_uppercase(), arguments()?.join(", "))
            }
            _ => return None,
        })
    }

    pub fn condition(self, value: &Value) -> Option<String> {
        let joined = |parts: Option<Vec<String>>, word: &str| match parts?.as_slice() {
            [] => None,
            [only] => Some(only.clone()),
            all => Some(format!("({})", all.join(&format!(" {word} ")))),
        };
        match value {
            Value::Operation(sign, parts) => {
                let all = parts.iter().map(|it| self.condition(it)).collect();
                match sign.as_str() {
                    "&" => joined(all, "AND"),
                    "|" => joined(all, "OR"),
                    "~" => Some(format!("NOT ({})", joined(all, "")?)),
                    _ => None,
                }
            }
            Value::List(pair) if pair.len() == 2 => self.lookup(pair[0].text()?, &pair[1]),
            Value::Call(call) if own_name(call) == Some("Q") => {
                let keywords = call
                    .keywords
                    .iter()
                    .filter(|it| !["_connector", "_negated"].contains(&it.0.as_str()));
                let all = call.args.iter().map(|it| self.condition(it));
                let all = all.chain(keywords.map(|(path, value)| self.lookup(path, value)));
                let word = call.keyword("_connector").map_or(Some("AND"), Value::text)?;
                let whole =
                    joined(all.collect(), Some(word).filter(|it| ["AND", "OR"].contains(it))?)?;
                let is_negated = call.keyword("_negated").and_then(Value::truth) == Some(true);
                Some(if is_negated { format!("NOT ({whole})") } else { whole })
            }
            _ => None,
        }
    }

    fn lookup(self, path: &str, value: &Value) -> Option<String> {
        let (field, lookup) = path.split_once("__").unwrap_or((path, "exact"));
        let column = self.column(field)?;
        let holds = self.table.column(field).map_or(Holds::Other, |it| it.ty.holds);
        let side = |value: &Value| self.typed(value, holds);
        let compared = |sign: &str| Some(format!("{column} {sign} {}", side(value)?));
        let is_postgres = self.dialect() == Dialect::Postgres;
        let like = |before: &str, after: &str| {
            let text =
                value.text().filter(|it| holds == Holds::Text && !it.contains(['%', '_', '\\']))?;
            let word = if self.dialect().is_mysql_family() { "LIKE BINARY" } else { "LIKE" };
            Some(format!(
                "{column} {word} {}",
                self.dialect().quote_string(&format!("{before}{text}{after}"))
            ))
        };
        match (lookup, value) {
            ("exact", Value::None) | ("isnull", Value::Bool(true)) => {
                Some(format!("{column} IS NULL"))
            }
            ("isnull", Value::Bool(false)) => Some(format!("{column} IS NOT NULL")),
            ("exact", Value::Bool(on))
                if holds == Holds::Boolean && !self.dialect().is_mysql_family() =>
            {
                Some(if *on { column } else { format!("NOT {column}") })
            }
            ("exact", _) => compared("="),
            ("gt", _) => compared(">"),
            ("gte", _) => compared(">="),
            ("lt", _) => compared("<"),
            ("lte", _) => compared("<="),
            ("in", Value::List(items)) if !items.is_empty() => {
                let items: Option<Vec<String>> = items.iter().map(side).collect();
                Some(format!("{column} IN ({})", items?.join(", ")))
            }
            ("range", Value::List(ends)) if ends.len() == 2 => {
                Some(format!("{column} BETWEEN {} AND {}", side(&ends[0])?, side(&ends[1])?))
            }
            ("startswith", _) => like("", "%"),
            ("endswith", _) => like("%", ""),
            ("contains", _) => like("%", "%"),
            ("regex", _) if is_postgres && holds == Holds::Text => compared("~"),
            ("iregex", _) if is_postgres && holds == Holds::Text => compared("~*"),
            _ => None,
        }
    }
}

/// Text that Django puts into SQL unquoted, if it is a plain name.
pub(super) fn word(value: &Value) -> Option<&str> {
    let is_plain = |text: &&str| text.chars().all(|it| it.is_alphanumeric() || "_.".contains(it));
    value.text().filter(is_plain).filter(|it| !it.is_empty())
}
