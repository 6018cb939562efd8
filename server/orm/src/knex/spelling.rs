//! Names and values as Knex writes them.

use forewarn_base::Dialect;
use forewarn_code::{Kind, Node};
use forewarn_migrations::SnakeCase;

use super::calls::raw_of;

#[derive(Clone, Copy)]
pub(super) struct Spelling {
    pub dialect: Dialect,
    pub snake_case: Option<SnakeCase>,
}

impl Spelling {
    pub fn is_postgres(self) -> bool {
        self.dialect == Dialect::Postgres
    }

    pub fn is_mysql(self) -> bool {
        self.dialect.is_mysql_family()
    }

    pub fn is_sqlite(self) -> bool {
        self.dialect == Dialect::Sqlite
    }

    /// What the database calls a name, or each part of a dotted one.
    pub fn stored(self, name: &str) -> String {
        let part = |it: &str| {
            self.snake_case.map_or_else(|| it.trim().to_owned(), |style| snake(it.trim(), style))
        };
        name.split('.').map(part).collect::<Vec<_>>().join(".")
    }

    /// Exactly this name.
    pub fn quoted(self, name: &str) -> String {
        // Knex gives SQLite backticks too.
        let style = if self.is_sqlite() { Dialect::MySql } else { self.dialect };
        style.quote_name(name)
    }

    /// Knex reads dots and ` as ` in any name.
    pub fn name(self, name: &str) -> String {
        if let Some(at) = name.to_ascii_lowercase().find(" as ") {
            return format!("{} AS {}", self.name(&name[..at]), self.name(&name[at + 4..]));
        }
        let part = |it: &str| if it == "*" { it.to_owned() } else { self.quoted(&self.stored(it)) };
        name.split('.').map(part).collect::<Vec<_>>().join(".")
    }

    /// A name or a raw, or a list of them.
    pub fn names(self, value: &Node) -> Option<String> {
        let one = |it: &Node| match raw_of(it) {
            Some(sql) => sql.as_str().map(str::to_owned),
            None => Some(self.name(it.as_str()?)),
        };
        Some(listed(value).iter().map(one).collect::<Option<Vec<_>>>()?.join(", "))
    }

    pub fn string(self, text: &str) -> String {
        self.dialect.quote_string(text)
    }

    pub fn value(self, value: &Node) -> Option<String> {
        Some(match &value.kind {
            Kind::Null => "NULL".to_owned(),
            Kind::Bool(_) | Kind::Number(_) => stringified(value)?,
            Kind::Text(text) => self.string(text.as_str()),
            _ => raw_of(value)?.as_str()?.to_owned(),
        })
    }

    pub fn values(self, list: &Node) -> Option<String> {
        Some(
            list.as_list()?.iter().map(|it| self.value(it)).collect::<Option<Vec<_>>>()?.join(", "),
        )
    }

    pub fn random_uuid(self) -> &'static str {
        match self.dialect {
            Dialect::Postgres => "(gen_random_uuid())",
            Dialect::Sqlite => {
                "(lower(hex(randomblob(4))) || '-' || lower(hex(randomblob(2))) || '-4' || \
                 substr(lower(hex(randomblob(2))),2) || '-' || \
                 substr('89ab',abs(random()) % 4 + 1, 1) || substr(lower(hex(randomblob(2))),2) || \
                 '-' || lower(hex(randomblob(6))))"
            }
            Dialect::MySql | Dialect::MariaDb => "(UUID())",
        }
    }
}

/// A list's items, or the one value.
pub(super) fn listed(value: &Node) -> &[Node] {
    value.as_list().unwrap_or(std::slice::from_ref(value))
}

/// As JavaScript's `toString`.
pub(super) fn stringified(value: &Node) -> Option<String> {
    Some(match &value.kind {
        Kind::Bool(value) => value.to_string(),
        Kind::Number(digits) if value.as_integer().is_some() => digits.to_string(),
        Kind::Number(digits) => digits.parse::<f64>().ok()?.to_string(),
        Kind::List(items) => items.iter().map(stringified).collect::<Option<Vec<_>>>()?.join(","),
        _ => value.as_str()?.to_owned(),
    })
}

/// As `JSON.stringify`.
pub(super) fn json(value: &Node) -> Option<String> {
    let joined = |items: Option<Vec<String>>| items.map(|it| it.join(","));
    Some(match &value.kind {
        Kind::Null => "null".to_owned(),
        Kind::Text(text) => {
            let escaped = text.as_str().replace('\\', "\\\\").replace('"', "\\\"");
            format!(
                "\"{}\"",
                escaped.replace('\n', "\\n").replace('\r', "\\r").replace('\t', "\\t")
            )
        }
        Kind::List(items) => format!("[{}]", joined(items.iter().map(json).collect())?),
        Kind::Map(entries) => {
            let pairs =
                entries.iter().map(|it| Some(format!("{}:{}", json(&it.key)?, json(&it.value)?)));
            format!("{{{}}}", joined(pairs.collect())?)
        }
        _ => stringified(value)?,
    })
}

fn snake(name: &str, style: SnakeCase) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut text = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let starts_word = at.checked_sub(1).map(|it| letters[it]).is_some_and(|before| {
            let after_capital = before.is_uppercase();
            let at_capital = letter.is_uppercase() && !after_capital;
            let ends_acronym =
                letter.is_uppercase() && letters.get(at + 1).is_some_and(|it| it.is_lowercase());
            let at_digit = letter.is_ascii_digit() != before.is_ascii_digit();
            at_capital || (style == SnakeCase::AtDigitsToo && (ends_acronym || at_digit))
        });
        text.extend(starts_word.then_some('_').into_iter().chain(letter.to_lowercase()));
    }
    if style == SnakeCase::AtCapitals {
        return text;
    }
    let words = text.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
    words.collect::<Vec<_>>().join("_")
}
