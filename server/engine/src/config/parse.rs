//! Reads the config key by key, so that every mistake has its place and the rest still applies.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use forewarn_base::{Kind, Severity, Snapshot, TextRange};
use forewarn_host::absolute;
use forewarn_migrations::Settings;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{Config, Folder, Placed, boundaries, gate, lint};
use crate::{rules, words};

/// The newest format that this build reads, and the one that a file without `version` has.
pub(super) const FORMAT: u32 = 1;
pub(super) const TOP_KEYS: [&str; 7] =
    ["version", "migrations", "rules", "kinds", "lint", "gate", "boundaries"];
pub(super) const FOLDER_KEYS: [&str; 6] =
    ["dir", "tool", "dialect", "db-version", "baseline", "starting-schema"];

pub(super) type Value<'a> = Spanned<DeValue<'a>>;

pub(super) fn fill(config: &mut Config, files: &dyn Snapshot, text: Arc<str>) {
    config.text = text.clone();
    // TOML has no lone CR. One byte takes the place of another, so ranges hold.
    let source = if text.contains('\n') { text.to_string() } else { text.replace('\r', "\n") };
    match DeTable::parse(&source) {
        Ok(table) => read_top(config, files, table.get_ref()),
        Err(error) => {
            let span = error.span().unwrap_or_default();
            let cause = lookalike(&source, span.start).unwrap_or_else(|| error.message().into());
            let message = format!("this is not valid TOML: {cause}");
            config.reject(TextRange::new(span.start, span.end), message);
            gate::salvage(config, files, &source);
        }
    }
    config.mistakes.sort_by_key(|mistake| mistake.location.range);
}

/// Text pasted from a page brings spaces and quotes that only look like the plain ones.
fn lookalike(source: &str, offset: usize) -> Option<String> {
    let line = source.lines().nth(source.get(..offset)?.matches('\n').count())?;
    let is_odd = |it: &char| !it.is_ascii() && it.is_whitespace() || "‘’“”\u{200B}".contains(*it);
    let odd = line.split('#').next()?.chars().find(is_odd)?;
    Some(format!("the line holds U+{:04X}; retype it with plain spaces and quotes", u32::from(odd)))
}

fn read_top(config: &mut Config, files: &dyn Snapshot, table: &DeTable<'_>) {
    // A newer format's keys are not mistakes, so nothing else is said about such a file.
    if table.get("version").is_some_and(|value| read(config, value, format).is_none()) {
        return;
    }
    for (key, value) in table {
        match (key.get_ref().as_ref(), value.get_ref()) {
            ("version", _) => {}
            ("migrations", DeValue::Array(entries)) => {
                entries.iter().for_each(|entry| read_folder(config, entry));
            }
            ("migrations", _) => config.reject(range(key), FOLDER_FORM.into()),
            ("boundaries", _) => boundaries::read_boundaries(config, value),
            ("rules", DeValue::Table(rules)) => read_rules(config, rules),
            ("kinds", DeValue::Table(kinds)) => read_kinds(config, kinds),
            ("lint", DeValue::Table(table)) => lint::read_lint(config, files, table),
            ("gate", DeValue::Table(table)) => gate::read_gate(config, files, table),
            (name @ ("rules" | "kinds" | "lint" | "gate"), _) => {
                config.reject(range(key), format!("write `[{name}]`, then one setting a line"));
            }
            (name, _) if FOLDER_KEYS.contains(&name) => {
                let message = format!("unknown key `{name}` here: put it under `[[migrations]]`");
                config.reject(range(key), message);
            }
            (name, _) if lint::KEYS.contains(&name) => {
                config.reject(
                    range(key),
                    format!("unknown key `{name}` here: put it under `[lint]`"),
                );
            }
            (name, _) if gate::KEYS.contains(&name) => {
                let message = format!("unknown key `{name}` here: put it under `[gate]`");
                config.reject(range(key), message);
            }
            (name, _) => config.reject(range(key), unknown_key(name, &TOP_KEYS)),
        }
    }
}

const FOLDER_FORM: &str = "start each folder's settings with `[[migrations]]`, in double brackets";

fn read_folder(config: &mut Config, entry: &Value<'_>) {
    let DeValue::Table(table) = entry.get_ref() else {
        return config.reject(range(entry), FOLDER_FORM.into());
    };
    let base = config.dir().map(Path::to_owned).unwrap_or_default();
    let path = |text: &str| -> Result<PathBuf, String> {
        Ok(absolute(&base, Path::new(&text.replace('\\', "/"))))
    };
    let (mut dir, mut baseline, mut starting_schema) = (None, None, None);
    let mut settings = Settings::default();
    let earlier_mistakes = config.mistakes.len();
    for (key, value) in table {
        match key.get_ref().as_ref() {
            "dir" => dir = read(config, value, path),
            "tool" => settings.tool = parsed(config, value),
            "dialect" => settings.dialect = parsed(config, value),
            "db-version" => settings.version = parsed(config, value),
            "baseline" => baseline = read(config, value, |text| Ok(text.to_owned())),
            "starting-schema" => starting_schema = read(config, value, path),
            name => config.reject(range(key), unknown_key(name, &FOLDER_KEYS)),
        }
    }
    match dir {
        Some(dir) if config.folders.iter().any(|other| other.dir.value == dir.value) => {
            config.reject(dir.range, "this folder has an entry already: merge the two".into());
        }
        Some(dir) => config.folders.push(Folder { dir, settings, baseline, starting_schema }),
        // The mistake may be a misspelt `dir`.
        None if config.mistakes.len() > earlier_mistakes => {}
        None => {
            let message = "this entry needs its folder, such as `dir = \"db/migrations\"`";
            config.reject(range(entry), message.into());
        }
    }
}

fn read_rules(config: &mut Config, table: &DeTable<'_>) {
    for (key, value) in table {
        match rules::by_id(key.get_ref()) {
            Ok(rule) => {
                if let Some(level) = read(config, value, severity) {
                    config.severities.insert(rule.id, level.value);
                }
            }
            Err(_) if kind(key.get_ref()).is_some() => {
                config.reject(
                    range(key),
                    format!("`{key}` is a kind of rule: put it under `[kinds]`"),
                );
            }
            Err(message) => config.reject(range(key), message),
        }
    }
}

fn read_kinds(config: &mut Config, table: &DeTable<'_>) {
    for (key, value) in table {
        if let Some(kind) = kind(key.get_ref()) {
            let level = read(config, value, severity);
            config.kinds.extend(level.map(|it| (kind, it.value)));
        } else if rules::by_id(key.get_ref()).is_ok() {
            config.reject(range(key), format!("`{key}` is a rule: put it under `[rules]`"));
        } else {
            let known: Vec<&str> = rules::all().map(|rule| rule.kind.name()).collect();
            config.reject(range(key), unknown_key(key.get_ref(), &known));
        }
    }
}

fn kind(name: &str) -> Option<Kind> {
    rules::all().map(|rule| rule.kind).find(|kind| kind.name() == name)
}

fn format(text: &str) -> Result<(), String> {
    match text.parse::<u32>() {
        Ok(1..=FORMAT) => Ok(()),
        Ok(newer) if newer > FORMAT => Err(format!(
            "this file has format {newer}, but this Forewarn reads format {FORMAT}: upgrade \
             Forewarn (the database's version is `db-version`, under `[[migrations]]`)"
        )),
        _ => Err(format!("`version` is this file's format: write `version = {FORMAT}`")),
    }
}

fn severity(text: &str) -> Result<Option<Severity>, String> {
    let text = text.to_lowercase();
    let levels = [Severity::Error, Severity::Warning, Severity::Info, Severity::Hint];
    match levels.into_iter().find(|level| level.name() == text) {
        None if text != "off" => {
            Err(format!("unknown severity `{text}`: use error, warning, info, hint or off"))
        }
        level => Ok(level),
    }
}

fn parsed<T: FromStr<Err = String>>(config: &mut Config, value: &Value<'_>) -> Option<T> {
    read(config, value, |text| text.to_lowercase().parse()).map(|placed| placed.value)
}

/// A number counts as the text that spells it, so that `8.10` does not become `8.1`.
pub(super) fn read<T>(
    config: &mut Config,
    value: &Value<'_>,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Option<Placed<T>> {
    let range = range(value);
    let result = match value.get_ref() {
        DeValue::String(text) if text.trim().is_empty() => Err("this value is empty".into()),
        DeValue::String(text) => parse(text.trim()),
        DeValue::Integer(_) | DeValue::Float(_) | DeValue::Boolean(_) => {
            parse(&(*config.text)[range])
        }
        _ => Err("this takes one value, in quotes".into()),
    };
    result.map(|value| Placed { value, range }).map_err(|why| config.reject(range, why)).ok()
}

pub(super) fn unknown_key(name: &str, known: &[&str]) -> String {
    let meant =
        if ["folder", "path"].contains(&name) && known.contains(&"dir") { "dir" } else { name };
    let nearest = words::nearest(meant, known.iter().copied());
    format!("unknown key `{name}`: did you mean `{nearest}`?")
}

pub(crate) fn range<T>(spanned: &Spanned<T>) -> TextRange {
    TextRange::new(spanned.span().start, spanned.span().end)
}
