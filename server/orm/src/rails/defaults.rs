//! Ruby values as SQL. Rails first casts a value to the column's type.

use forewarn_code::{Kind, Node};

use super::operation::{Known, Operation};
use super::sender::Sender;

/// The kind of node that holds what `-> { "now()" }` gives.
pub(super) const EXPRESSION: &str = "SQL expression";

const FALSE_WORDS: [&str; 7] = ["0", "f", "F", "false", "FALSE", "off", "OFF"];

impl Sender<'_> {
    /// `ty` is the column's type in SQL, or empty if that is not known.
    pub(super) fn literal(&self, operation: &Operation, value: &Node, ty: &str) -> Known<String> {
        self.cast(value, &ty.to_lowercase()).ok_or_else(|| operation.unknown("default"))
    }

    fn cast(&self, value: &Node, ty: &str) -> Option<String> {
        let base = ty.split(['(', ' ']).next().unwrap_or_default();
        let quoted = |text: &str| Some(self.out.string(text));
        let null = || Some("NULL".to_owned());
        match &value.kind {
            Kind::Null => return null(),
            Kind::Other(EXPRESSION, parts) => {
                return Some(self.expression(parts.first()?.as_str()?));
            }
            _ if ty.ends_with("[]") => {
                return quoted(&value.as_str().map(str::to_owned).or_else(|| array(value))?);
            }
            _ if base.starts_with("json") => return quoted(&json(value)?),
            Kind::Map(entries) if entries.is_empty() && base == "hstore" => return quoted(""),
            _ => {}
        }
        let text = scalar(value)?;
        let is_number = text.parse::<f64>().is_ok_and(f64::is_finite);
        let is_integer = ["int", "integer"].iter().any(|it| base.ends_with(it)) && base != "point";
        match (value.as_bool(), base) {
            (truth, _)
                if base == "boolean"
                    || ty == "tinyint(1)"
                    || (truth.is_some() && ty.is_empty()) =>
            {
                let words = if self.is_sqlite() { ["1", "0"] } else { ["TRUE", "FALSE"] };
                let word = words[usize::from(FALSE_WORDS.contains(&text))];
                if text.is_empty() { null() } else { Some(word.to_owned()) }
            }
            (truth, _)
                if is_integer
                    || ["decimal", "numeric", "float", "double", "real"].contains(&base) =>
            {
                match truth {
                    Some(truth) => Some(u8::from(truth).to_string()),
                    None if !is_number => null().filter(|_| text.is_empty()),
                    None => {
                        Some(if is_integer { text.split('.').next()? } else { text }.to_owned())
                    }
                }
            }
            (_, "uuid") if text.contains("()") => Some(text.to_owned()),
            (_, "date" | "datetime" | "timestamp" | "timestamptz" | "time") => {
                // What Rails cannot read as a time becomes NULL.
                match text.contains(|it: char| it.is_ascii_digit() && it != '0') || base == "time" {
                    true => value.as_str().and_then(quoted),
                    false => null(),
                }
            }
            (Some(truth), _) => quoted(if truth { "t" } else { "f" }),
            (None, "") if value.as_str().is_none() => Some(text.to_owned()),
            _ => quoted(text),
        }
    }

    fn expression(&self, sql: &str) -> String {
        let is_call = sql.ends_with(')') && !sql.starts_with('(');
        if self.is_sqlite() && is_call { format!("({sql})") } else { sql.to_owned() }
    }
}

fn scalar(value: &Node) -> Option<&str> {
    match &value.kind {
        Kind::Bool(truth) => Some(if *truth { "true" } else { "false" }),
        Kind::Number(digits) => Some(digits),
        _ => value.as_str(),
    }
}

fn double_quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
}

fn array(value: &Node) -> Option<String> {
    let element = |it: &Node| match scalar(it) {
        Some(text) if text.is_empty() || text.contains([' ', ',', '"', '{', '}', '\\']) => {
            Some(double_quoted(text))
        }
        Some(text) => Some(text.to_owned()),
        None if it.is_null() => Some("NULL".to_owned()),
        None => array(it),
    };
    let elements: Option<Vec<String>> = value.as_list()?.iter().map(element).collect();
    Some(format!("{{{}}}", elements?.join(",")))
}

pub(super) fn json(value: &Node) -> Option<String> {
    Some(match &value.kind {
        Kind::Null => "null".to_owned(),
        Kind::List(items) => {
            format!("[{}]", items.iter().map(json).collect::<Option<Vec<_>>>()?.join(","))
        }
        Kind::Map(entries) => {
            let pairs = entries.iter().map(|it| {
                Some(format!("{}:{}", double_quoted(scalar(&it.key)?), json(&it.value)?))
            });
            format!("{{{}}}", pairs.collect::<Option<Vec<_>>>()?.join(","))
        }
        _ => value.as_str().map(double_quoted).or(scalar(value).map(str::to_owned))?,
    })
}
