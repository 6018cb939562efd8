//! `[[boundaries]]`: what some of a project's files may not import.

use forewarn_base::TextRange;
use forewarn_gate::policy::Glob;
use toml::de::DeTable;

use super::Config;
use super::gate::{entries, items, list, text};
use super::parse::{Value, range, unknown_key};

pub(super) const KEYS: [&str; 4] = ["from", "deny", "allow", "reason"];

#[derive(Debug, Default)]
pub(crate) struct Boundary {
    pub(crate) from: Vec<Glob>,
    /// With none, every file of the project that `allow` leaves out is denied.
    pub(crate) deny: Vec<Glob>,
    pub(crate) allow: Vec<Glob>,
    pub(crate) reason: Option<String>,
    pub(crate) range: TextRange,
}

pub(super) fn read_boundaries(config: &mut Config, value: &Value<'_>) {
    for (entry, table) in entries(config, value, "boundary", "boundaries") {
        let boundary = read_boundary(config, entry, table);
        config.boundaries.extend(boundary);
    }
}

/// None if it was misread, as it might then fire where it was not meant to.
fn read_boundary(config: &mut Config, entry: &Value<'_>, table: &DeTable<'_>) -> Option<Boundary> {
    let mut boundary = Boundary { range: range(entry), ..Boundary::default() };
    let earlier_mistakes = config.mistakes.len();
    for (key, value) in table {
        match key.get_ref().as_ref() {
            "from" | "deny" | "allow" if items(value).is_empty() => {
                let message = "this list is empty: fill it, or remove the line";
                config.reject(range(value), message.into());
            }
            "from" => boundary.from = list(config, value, pattern),
            "deny" => boundary.deny = list(config, value, pattern),
            "allow" => boundary.allow = list(config, value, pattern),
            "reason" => boundary.reason = text(config, value),
            name => config.reject(range(key), unknown(name)),
        }
    }
    let lack = if config.mistakes.len() > earlier_mistakes {
        return None;
    } else if boundary.from.is_empty() {
        "the files that it holds for, such as `from = [\"src/ui/**\"]`"
    } else if boundary.deny.is_empty() && boundary.allow.is_empty() {
        "what they may not import, such as `deny = [\"src/db/**\"]`, or else `allow`"
    } else {
        return Some(boundary);
    };
    config.reject(range(entry), format!("this boundary needs {lack}"));
    None
}

fn pattern(text: &str) -> Result<Glob, String> {
    match text.starts_with('!') {
        true => Err("a pattern cannot start with `!`: put exceptions in `allow`".into()),
        false => Glob::own(text),
    }
}

fn unknown(key: &str) -> String {
    let meant = match key {
        "files" | "path" | "paths" | "source" => "from",
        "to" | "forbid" | "forbidden" | "disallow" => "deny",
        "only" | "except" => "allow",
        "name" | "message" | "description" | "why" => "reason",
        _ => return unknown_key(key, &KEYS),
    };
    format!("unknown key `{key}`: did you mean `{meant}`?")
}
