//! JSON values as literals, checked against their column's type.

use forewarn_base::Dialect;
use serde_json::Value;

use super::types::Family;
use crate::catalog::{Catalog, DataType};
use crate::quote;

const MOST_VALUE_BYTES: usize = 65_535;

/// Why a value does not fit, and what would.
pub(super) type Misfit = (String, &'static str);

impl Catalog {
    pub(super) fn literal(&self, value: &Value, ty: &DataType) -> Result<String, Misfit> {
        let family = self.family_of(ty);
        let misfit = |help| Err((format!("it is no value of type `{}`", self.sql_type(ty)), help));
        match (value, family) {
            (Value::Null, _) => Ok("NULL".into()),
            (_, Family::Json) => self.string(&value.to_string()),
            (Value::Array(items), Family::Array) => {
                let item = |it: &Value| self.literal(it, &ty.element());
                let items = items.iter().map(item).collect::<Result<Vec<_>, _>>()?;
                Ok(format!("ARRAY[{}]::{}", items.join(", "), self.sql_type(ty)))
            }
            // SQLite keeps JSON as text.
            (Value::Array(_) | Value::Object(_), Family::Text | Family::Other) => {
                self.string(&value.to_string())
            }
            (Value::Bool(it), Family::Boolean) if self.is_postgres() => Ok(it.to_string()),
            (Value::Bool(it), Family::Boolean | Family::Integer) if !self.is_postgres() => {
                Ok(u8::from(*it).to_string())
            }
            (Value::Number(it), Family::Boolean) if !self.is_postgres() => Ok(it.to_string()),
            (_, Family::Boolean) => misfit("write true or false"),
            (_, Family::Integer | Family::Number) => {
                let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
                let is_whole = text.parse::<i128>().is_ok();
                let is_number = text.len() <= 200 && text.parse::<f64>().is_ok_and(f64::is_finite);
                match family {
                    Family::Integer if !is_whole => misfit("write a whole number"),
                    _ if !is_number => misfit("write a number"),
                    _ => Ok(text),
                }
            }
            (Value::String(text), Family::Moment | Family::Date | Family::Time)
                if !text.starts_with(|it: char| it.is_ascii_digit()) =>
            {
                misfit("write it like `2025-01-31 12:00:00`, or use `defaultExpression` for `now`")
            }
            (Value::String(text), Family::Binary) => match text.strip_prefix("0x") {
                Some(hex) if is_hex(hex) && self.is_postgres() => {
                    Ok(format!("decode('{hex}', 'hex')"))
                }
                Some(hex) if is_hex(hex) => Ok(format!("X'{hex}'")),
                _ => misfit("write its bytes like `0x00ff`"),
            },
            (Value::String(text), _) => self.string(text),
            (Value::Number(it), Family::Other) => self.string(&it.to_string()),
            (_, Family::Array) => misfit("write a list"),
            _ => misfit("write a string"),
        }
    }

    /// A string on one line, with nothing in it that a migration tool would take for its own.
    fn string(&self, text: &str) -> Result<String, Misfit> {
        if text.contains('\0') || text.len() > MOST_VALUE_BYTES {
            return Err(("it holds a NUL, or is over 64 KiB".into(), "load it another way"));
        }
        let is_special = |at: usize, character: char| match character {
            '-' => text[..at].ends_with('-'),
            '{' => text[..at].ends_with(['$', '{']),
            // Knex cannot be made to keep a backslash before this.
            '?' => text[..at].ends_with('\\') && self.is_postgres(),
            '\\' => self.dialect() != Some(Dialect::Sqlite),
            _ => character.is_ascii_control(),
        };
        if !text.char_indices().any(|(at, it)| is_special(at, it)) {
            return Ok(quote::string(text));
        }
        let mut body = String::new();
        for (at, character) in text.char_indices() {
            let code = u32::from(character);
            match (character, self.dialect()) {
                ('\'', _) => body += "''",
                _ if !is_special(at, character) => body.push(character),
                (_, Some(Dialect::Sqlite)) => body += &format!("' || char({code}) || '"),
                ('\n', _) => body += "\\n",
                ('\r', _) => body += "\\r",
                ('\t', _) => body += "\\t",
                ('\\' | '-' | '{', _) => body.extend(['\\', character]),
                (_, Some(Dialect::Postgres)) => body += &format!("\\{code:03o}"),
                // MySQL has no escape for the other control characters.
                _ => body.push(character),
            }
        }
        Ok(match self.dialect() {
            Some(Dialect::Postgres) => format!("E'{body}'"),
            Some(Dialect::Sqlite) => format!("('{body}')"),
            _ => format!("'{body}'"),
        })
    }
}

fn is_hex(text: &str) -> bool {
    text.len() <= MOST_VALUE_BYTES
        && text.len().is_multiple_of(2)
        && text.bytes().all(|it| it.is_ascii_hexdigit())
}
