//! `[[gate.rules]]`.

use forewarn_gate::policy::{Content, FileClass, Glob, Rule};
use toml::de::{DeTable, DeValue};

use super::{flag, items, list, misplaced, name, text};
use crate::config::Config;
use crate::config::parse::{Value, range, read, unknown_key};

pub(in crate::config) const KEYS: [&str; 14] = [
    "id",
    "description",
    "paths",
    "exclude-paths",
    "file-classes",
    "categories",
    "agents",
    "env-files",
    "content",
    "content-excludes",
    "min-change",
    "require",
    "confine-to",
    "deny",
];
const LISTS: [&str; 7] =
    ["paths", "file-classes", "categories", "agents", "content", "confine-to", "deny"];

/// None if it was misread, as it might then fire where it was not meant to.
pub(super) fn read_rule(
    config: &mut Config,
    entry: &Value<'_>,
    table: &DeTable<'_>,
    earlier: &[Rule],
) -> Option<Rule> {
    let mut rule = Rule::default();
    let mut is_sound = true;
    for (key, value) in table {
        let (key, place) = (key.get_ref().as_ref(), range(key));
        let Rule { id, description, when, effect } = &mut rule;
        let earlier_mistakes = config.mistakes.len();
        match key {
            "id" => {
                *id = read(config, value, |it| new_id(it, earlier))
                    .map_or_else(String::new, |it| it.value)
            }
            "description" if value.get_ref().as_str() == Some("") => {}
            "description" => *description = text(config, value).unwrap_or_default(),
            _ if LISTS.contains(&key) && items(value).is_empty() => {
                config
                    .reject(range(value), "this list is empty: fill it, or remove the line".into());
            }
            "paths" => when.paths = list(config, value, Glob::own),
            "exclude-paths" => when.excluded_paths = list(config, value, Glob::own),
            "file-classes" => when.classes = list(config, value, class),
            "categories" => when.categories = list(config, value, name),
            "agents" | "agent" => when.agents = list(config, value, name),
            "env-files" => when.env_files = flag(config, value).unwrap_or_default(),
            "content" => when.content = content(config, value),
            "content-excludes" => when.content_excludes = content(config, value),
            "min-change" => when.min_change = read(config, value, size).map_or(0, |it| it.value),
            "require" => effect.require = list(config, value, name),
            "confine-to" => effect.confine_to = list(config, value, Glob::own),
            "deny" => {
                for (reads, writes) in list(config, value, access) {
                    effect.denies_reads |= reads;
                    effect.denies_writes |= writes;
                }
            }
            _ => config.reject(place, unknown(key)),
        }
        let is_harmless = ["id", "description"].contains(&key) || super::KEYS[..5].contains(&key);
        is_sound &= is_harmless || config.mistakes.len() == earlier_mistakes;
    }
    if !is_sound {
        return None;
    }
    if let Some(what) = lack(&rule) {
        config.reject(range(entry), format!("this rule needs {what}"));
        return None;
    }
    if rule.id.is_empty() {
        rule.id = format!("line-{}", config.line(range(entry)));
    }
    Some(rule)
}

fn lack(Rule { when, effect, .. }: &Rule) -> Option<&'static str> {
    let is_idle = effect.require.is_empty()
        && effect.confine_to.is_empty()
        && !effect.denies_reads
        && !effect.denies_writes;
    if is_idle && when.env_files {
        Some("to say what agents may not do with them: `deny = [\"read\", \"write\"]`")
    } else if is_idle && !when.agents.is_empty() {
        Some("`confine-to`, with the paths that the sub-agent may change, or `require` or `deny`")
    } else if is_idle {
        Some("a skill, such as `require = [\"safe-migrations\"]`, or else `deny` or `confine-to`")
    } else if !effect.confine_to.is_empty() && when.agents.is_empty() {
        Some("the sub-agent to confine, such as `agents = [\"docs-writer\"]`")
    } else {
        None
    }
}

fn unknown(key: &str) -> String {
    let meant = match key {
        _ if super::KEYS.contains(&key) => return misplaced(key, "`[gate]`, above"),
        "when" | "match" => {
            return format!("unknown key `{key}`: write each selector in the rule; all must hold");
        }
        "name" => "id",
        "skill" | "skills" => "require",
        "files" | "glob" | "globs" | "include" | "pathGlobs" => "paths",
        "exclude" | "excludes" | "ignore" | "pathExcludes" => "exclude-paths",
        "pattern" | "patterns" | "regex" => "content",
        "forbid" | "block" => "deny",
        "only" | "allow" | "allowed-paths" => "confine-to",
        _ => return unknown_key(key, &KEYS),
    };
    format!("unknown key `{key}`: did you mean `{meant}`?")
}

fn new_id(text: &str, earlier: &[Rule]) -> Result<String, String> {
    match earlier.iter().any(|it| it.id == text) {
        true => Err(format!("another rule is called `{text}`: choose another id")),
        false => Ok(text.into()),
    }
}

fn class(text: &str) -> Result<FileClass, String> {
    FileClass::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(text)).ok_or_else(|| {
        format!("unknown file class `{text}`: use code, design, text, data, config or other")
    })
}

/// A pattern is taken as it is written, as a space at its end is part of it.
fn content(config: &mut Config, value: &Value<'_>) -> Vec<Content> {
    let test = |item: &Value<'_>| {
        let parse = |trimmed: &str| match item.get_ref() {
            DeValue::String(text) if text.contains('\u{8}') => {
                Err("in double quotes `\\b` is a backspace: write the pattern in single quotes"
                    .into())
            }
            DeValue::String(text) => Content::own(text),
            _ => Content::own(trimmed),
        };
        read(config, item, parse).map(|it| it.value)
    };
    items(value).iter().filter_map(test).collect()
}

fn size(text: &str) -> Result<usize, String> {
    let size = text.replace('_', "").parse();
    size.map_err(|_| "`min-change` is a number of characters, such as `min-change = 40`".into())
}

/// Whether it denies reads, and whether writes.
fn access(text: &str) -> Result<(bool, bool), String> {
    match text.to_lowercase().as_str() {
        "read" => Ok((true, false)),
        "write" | "edit" => Ok((false, true)),
        "true" => Ok((true, true)),
        _ => Err(format!("unknown value `{text}`: use `[\"read\"]`, `[\"write\"]` or both")),
    }
}
