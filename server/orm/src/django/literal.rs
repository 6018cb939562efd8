//! Python values as SQL literals.

use forewarn_base::Dialect;

use super::field::Field;
use super::types::{Holds, Type};
use super::value::Value;

/// None unless the value is written out.
pub(super) fn literal(dialect: Dialect, value: &Value, holds: Holds) -> Option<String> {
    if holds == Holds::Json && *value != Value::None {
        return Some(dialect.quote_string(&json(value)?));
    }
    Some(match (value, holds) {
        (Value::None, _) => "NULL".to_owned(),
        (_, Holds::Boolean) | (Value::Bool(_), Holds::Other) => boolean(dialect, value.truth()?),
        (Value::Bool(on), Holds::Number) => u8::from(*on).to_string(),
        (Value::Number(digits), Holds::Text) => dialect.quote_string(digits),
        (Value::Number(digits), Holds::Number | Holds::Other) => digits.clone(),
        (Value::Text(text), Holds::Number) => text.parse::<f64>().map(|_| text.to_string()).ok()?,
        (Value::Text(text), Holds::Text | Holds::Other) => dialect.quote_string(text),
        (Value::Text(text), Holds::Date | Holds::DateTime | Holds::Time | Holds::Address) => {
            Some(dialect.quote_string(text)).filter(|_| !text.is_empty())?
        }
        (Value::Call(call), _) => {
            let parts: Vec<i64> = call.args.iter().map_while(Value::whole).collect();
            let part = |at: usize| parts.get(at).copied().unwrap_or_default();
            let date = format!("{:04}-{:02}-{:02}", part(0), part(1), part(2));
            let time = |at| format!("{:02}:{:02}:{:02}", part(at), part(at + 1), part(at + 2));
            match (call.name(), holds) {
                ("Decimal", _) => literal(dialect, call.args.first()?, Holds::Number)?,
                ("date" | "datetime", Holds::Date) if parts.len() > 2 => {
                    dialect.quote_string(&date)
                }
                ("date" | "datetime", Holds::DateTime) if parts.len() > 2 => {
                    dialect.quote_string(&format!("{date} {}", time(3)))
                }
                ("time", Holds::Time) => dialect.quote_string(&time(0)),
                _ => return None,
            }
        }
        _ => return None,
    })
}

fn boolean(dialect: Dialect, on: bool) -> String {
    if dialect == Dialect::Postgres { on.to_string() } else { u8::from(on).to_string() }
}

fn json(value: &Value) -> Option<String> {
    let joined = |parts: Option<Vec<String>>| Some(parts?.join(", "));
    let pair = |(key, value): &(Value, Value)| Some(format!("{}: {}", json(key)?, json(value)?));
    Some(match value {
        Value::None => "null".to_owned(),
        Value::Bool(on) => on.to_string(),
        Value::Number(digits) => digits.clone(),
        Value::Text(text) if text.is_ascii() && !text.contains(char::is_control) => {
            format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
        }
        Value::List(items) => format!("[{}]", joined(items.iter().map(json).collect())?),
        Value::Dict(pairs) => format!("{{{}}}", joined(pairs.iter().map(pair).collect())?),
        Value::Name(name) if name == "dict" => "{}".to_owned(),
        Value::Name(name) if name == "list" => "[]".to_owned(),
        _ => return None,
    })
}

/// Django computes a default once, and sends it as a constant. What the engine then does is the
/// same for any constant, so this one stands in for a value that only running the code would give.
pub(super) fn stand_in(dialect: Dialect, holds: Holds) -> String {
    let is_postgres = dialect == Dialect::Postgres;
    let text = match holds {
        Holds::Boolean => return boolean(dialect, false),
        Holds::Number => return "1".to_owned(),
        Holds::Duration if !is_postgres => return "0".to_owned(),
        Holds::Duration | Holds::Time => "00:00:00",
        Holds::Date => "2000-01-01",
        Holds::DateTime => "2000-01-01 00:00:00",
        Holds::Uuid => "00000000000000000000000000000000",
        Holds::Json | Holds::Array => "{}",
        Holds::Address => "0.0.0.0",
        Holds::Range => "empty",
        Holds::Text => "?",
        Holds::Bytes | Holds::Other => "",
    };
    dialect.quote_string(text)
}

/// What Django fills a field's existing rows with, if anything.
pub(super) fn filling(dialect: Dialect, field: &Field, ty: &Type) -> Option<String> {
    let any = || stand_in(dialect, ty.holds);
    let is_custom = ty.sql.is_none() && field.link.is_none();
    let may_be_empty = matches!(ty.holds, Holds::Text | Holds::Bytes) && field.link.is_none();
    match field.get("default") {
        Some(Value::None) => None,
        Some(value) => Some(literal(dialect, value, ty.holds).unwrap_or_else(any)),
        None if field.is("auto_now") || field.is("auto_now_add") => Some(any()),
        None if field.is("null") || field.builtin() == Some("GeneratedField") => None,
        None if field.is("blank") && may_be_empty => Some("''".to_owned()),
        // A custom field may bring its own default, which the migration does not show.
        None => is_custom.then(any),
    }
}

/// A constant as a column's DEFAULT.
pub(super) fn as_default(dialect: Dialect, ty: &Type, constant: &str) -> String {
    let needs_brackets = dialect.is_mysql_family() && dialect != Dialect::MariaDb && ty.is_large();
    if needs_brackets { format!("({constant})") } else { constant.to_owned() }
}
