//! The names that Django makes up, and how each engine quotes them.

use forewarn_base::{Dialect, hex};
use md5::{Digest, Md5};

fn longest(dialect: Dialect) -> Option<usize> {
    match dialect {
        Dialect::Postgres => Some(63),
        Dialect::MySql | Dialect::MariaDb => Some(64),
        Dialect::Sqlite => None,
    }
}

fn digest(text: &str, bytes: usize) -> String {
    hex(&Md5::digest(text)[..bytes])
}

fn start_of(text: &str, letters: usize) -> String {
    text.chars().take(letters).collect()
}

/// A table's name without quotes, after the schema that `"schema"."table"` gives it.
pub(super) fn split(table: &str) -> (Option<&str>, &str) {
    match table.split_once("\".\"") {
        Some((schema, name)) => (Some(schema.trim_matches('"')), name.trim_matches('"')),
        None => (None, table.trim_matches('"')),
    }
}

/// A table's name that Django derives, cut to what the engine allows.
pub(super) fn table(dialect: Dialect, name: String) -> String {
    match longest(dialect).filter(|&limit| name.chars().count() > limit) {
        Some(limit) => start_of(&name, limit - 4) + &digest(&name, 2),
        None => name,
    }
}

/// The name of an index or constraint: table, columns, a hash of both, and a suffix for its kind.
pub(super) fn part(dialect: Dialect, table: &str, columns: &[String], suffix: &str) -> String {
    let (table, limit) = (split(table).1, longest(dialect).unwrap_or(200));
    let end = digest(&format!("{table}{}", columns.concat()), 4) + suffix;
    let columns = columns.join("_");
    let whole = format!("{table}_{columns}_{end}");
    if whole.chars().count() <= limit {
        return whole;
    }
    let end = start_of(&end, limit / 3);
    let share = (limit - end.chars().count()) / 2 - 1;
    let mut short = format!("{}_{}_{end}", start_of(table, share), start_of(&columns, share));
    if short.starts_with(|it: char| it == '_' || it.is_ascii_digit()) {
        short.pop();
        short.insert(0, 'D');
    }
    short
}

pub(super) fn quoted(dialect: Dialect, name: &str) -> String {
    let one = |name| dialect.quote_name(name);
    match split(name) {
        (Some(schema), name) => format!("{}.{}", one(schema), one(name)),
        (None, name) => one(name.trim_matches('`')),
    }
}

pub(super) fn listed(dialect: Dialect, names: &[String]) -> String {
    names.iter().map(|name| quoted(dialect, name)).collect::<Vec<_>>().join(", ")
}
