//! `[lint]` and `[[lint.commands]]`.

use std::path::Path;
use std::time::Duration;

use forewarn_base::Snapshot;
use forewarn_lint::{ALL_FILES, Category, Command, ONE_FILE, Unit, names_files};
use toml::de::{DeTable, DeValue};

use super::parse::{Value, range, read, unknown_key};
use super::{Config, Placed};
use crate::words;

pub(super) const KEYS: [&str; 5] =
    ["enable", "disable", "disable-in-editors", "timeout", "commands"];
pub(super) const COMMAND_KEYS: [&str; 7] =
    ["name", "command", "files", "stdin", "category", "fix", "columns"];
const COMMAND_FORM: &str = "start each command with `[[lint.commands]]`, in double brackets";
const SHELL_WORDS: [&str; 7] = ["|", "||", "&&", ">", "<", "2>&1", "2>/dev/null"];

pub(super) fn read_lint(config: &mut Config, files: &dyn Snapshot, table: &DeTable<'_>) {
    // First, as the lists may name them.
    let mut own = Vec::new();
    match table.get("commands").map(|it| (it, it.get_ref())) {
        Some((_, DeValue::Array(entries))) => {
            entries.iter().for_each(|entry| read_command(config, entry, &mut own));
        }
        Some((value, _)) => config.reject(range(value), COMMAND_FORM.into()),
        None => {}
    }
    let mut enabled = Vec::new();
    for (key, value) in table {
        match key.get_ref().as_ref() {
            "commands" => {}
            "enable" => enabled = list(config, value, "\"ruff\"", tool_name),
            "disable" => config.lint.disable = names(config, files, value, &own),
            "disable-in-editors" => {
                config.lint.disable_in_editors = names(config, files, value, &own)
            }
            "timeout" => config.lint.timeout = read(config, value, seconds).map(|it| it.value),
            name if COMMAND_KEYS.contains(&name) => {
                let message =
                    format!("unknown key `{name}` here: put it under `[[lint.commands]]`");
                config.reject(range(key), message);
            }
            name => config.reject(range(key), unknown_key(name, &KEYS)),
        }
    }
    for Placed { value, range } in enabled {
        match config.lint.disable.contains(&value) {
            true => config.reject(range, format!("`{value}` is also in `disable`: keep one")),
            false => config.lint.enable.push(value),
        }
    }
}

/// `names` gains the entry's name even if it has mistakes, so that they cause no further ones.
fn read_command(config: &mut Config, entry: &Value<'_>, names: &mut Vec<String>) {
    let DeValue::Table(table) = entry.get_ref() else {
        return config.reject(range(entry), COMMAND_FORM.into());
    };
    let mut command = Command {
        name: String::new(),
        dir: config.dir().map(Path::to_owned).unwrap_or_default(),
        check: Vec::new(),
        fix: Vec::new(),
        files: Vec::new(),
        reads_stdin: false,
        category: Category::Lint,
        unit: None,
    };
    let earlier_mistakes = config.mistakes.len();
    for (key, value) in table {
        match key.get_ref().as_ref() {
            "name" => {
                let name = read(config, value, |text| new_name(text, names));
                command.name = name.map(|it| it.value).unwrap_or_default();
                names.push(command.name.clone());
            }
            "command" => command.check = words(config, value),
            "fix" => command.fix = words(config, value),
            "files" => command.files = values(list(config, value, "\"*.sh\"", str::parse)),
            "stdin" => {
                let choices = [("true", true), ("false", false)];
                command.reads_stdin = choice(config, value, &choices).unwrap_or_default();
            }
            "category" => {
                let choices = [
                    ("format", Category::Format),
                    ("lint", Category::Lint),
                    ("types", Category::Types),
                ];
                command.category = choice(config, value, &choices).unwrap_or(command.category);
            }
            "columns" => {
                let choices = [
                    ("characters", Unit::CodePoints),
                    ("bytes", Unit::Bytes),
                    ("utf-16", Unit::Utf16),
                ];
                command.unit = choice(config, value, &choices);
            }
            name if KEYS.contains(&name) => {
                let message = format!("unknown key `{name}` here: put it under `[lint]`, above");
                config.reject(range(key), message);
            }
            name => config.reject(range(key), unknown_key(name, &COMMAND_KEYS)),
        }
    }
    // A command that was misread must not run.
    if config.mistakes.len() == earlier_mistakes {
        match lack(&command) {
            Some(what) => config.reject(range(entry), format!("this entry needs {what}")),
            None => config.lint.commands.push(command),
        }
    }
}

fn lack(command: &Command) -> Option<&'static str> {
    let takes_files =
        command.reads_stdin || names_files(&command.check) || names_files(&command.fix);
    if command.name.is_empty() {
        Some("a name, such as `name = \"shellcheck\"`")
    } else if command.check.is_empty() {
        Some("its command, such as `command = [\"shellcheck\", \"-f\", \"gcc\", \"{files}\"]`")
    } else if takes_files && command.files.is_empty() {
        Some("the files to give its command, such as `files = [\"*.sh\"]`")
    } else {
        None
    }
}

fn new_name(text: &str, taken: &[String]) -> Result<String, String> {
    if forewarn_lint::names().contains(&text) {
        Err(format!("`{text}` is a built-in linter: choose another name, and `disable` that one"))
    } else if taken.iter().any(|it| it == text) {
        Err(format!("another command is called `{text}`: choose another name"))
    } else if text.contains(|it: char| !it.is_alphanumeric() && !"-_.".contains(it)) {
        Err("a name has only letters, digits, `-`, `_` and `.`".into())
    } else {
        Ok(text.into())
    }
}

/// Taken as they are written: a word may be empty, or end in a space.
fn words(config: &mut Config, value: &Value<'_>) -> Vec<String> {
    let word = |it: &Value<'_>| it.get_ref().as_str().map(str::to_owned);
    let words = value.get_ref().as_array().and_then(|all| all.iter().map(word).collect());
    let words: Vec<String> = words.unwrap_or_default();
    let is_one_line = matches!(&words[..], [only] if only.contains(" -") || only.contains(" {"));
    let mistake = if words.first().is_none_or(String::is_empty) || is_one_line {
        "write the program and each argument in quotes of its own: `[\"tool\", \"--flag\"]`".into()
    } else if let Some(word) = words.iter().find(|it| SHELL_WORDS.contains(&it.as_str())) {
        format!("no shell reads this, so `{word}` has no meaning: move the command into a script")
    } else if words.iter().any(|it| it != ALL_FILES && it.contains(ALL_FILES)) {
        format!("`{ALL_FILES}` must be a whole argument; `{ONE_FILE}` may be part of one")
    } else {
        return words;
    };
    config.reject(range(value), mistake);
    Vec::new()
}

/// Of built-in linters, and of the commands of this config and those above it.
fn names(
    config: &mut Config,
    files: &dyn Snapshot,
    value: &Value<'_>,
    own: &[String],
) -> Vec<String> {
    let mut known: Vec<String> = forewarn_lint::names().into_iter().map(Into::into).collect();
    known.extend_from_slice(own);
    for dir in config.path.ancestors().skip(2) {
        known.extend(command_names(files, &dir.join(super::CONFIG_FILE)).unwrap_or_default());
    }
    values(list(config, value, "\"mypy\"", |name| one_of(name, known.iter().map(String::as_str))))
}

fn command_names(files: &dyn Snapshot, path: &Path) -> Option<Vec<String>> {
    let table: toml::Table = files.text(path).ok()?.parse().ok()?;
    let commands = table.get("lint")?.get("commands")?.as_array()?;
    Some(commands.iter().filter_map(|it| Some(it.get("name")?.as_str()?.into())).collect())
}

fn tool_name(name: &str) -> Result<String, String> {
    let name = one_of(name, forewarn_lint::names().into_iter())?;
    match name.starts_with("make-") {
        true => Err(format!("`{name}` is on wherever a Makefile has the target: remove it here")),
        false => Ok(name),
    }
}

fn one_of<'a>(name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Result<String, String> {
    let found = known.clone().find(|it| it.eq_ignore_ascii_case(name));
    found.map(Into::into).ok_or_else(|| {
        let nearest = words::nearest(name, known.filter(|it| !it.is_empty()));
        format!("unknown linter `{name}`: did you mean `{nearest}`?")
    })
}

fn seconds(text: &str) -> Result<Duration, String> {
    let time = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
    time.filter(|it| !it.is_zero())
        .ok_or_else(|| "`timeout` is a number of seconds above 0, such as `timeout = 120`".into())
}

pub(super) fn choice<T: Copy>(
    config: &mut Config,
    value: &Value<'_>,
    choices: &[(&str, T)],
) -> Option<T> {
    let parse = |text: &str| {
        let chosen = choices.iter().find(|it| it.0.eq_ignore_ascii_case(text));
        chosen.map(|it| it.1).ok_or_else(|| {
            let names: Vec<&str> = choices.iter().map(|it| it.0).collect();
            format!("unknown value `{text}`: use {}", names.join(" or "))
        })
    };
    read(config, value, parse).map(|it| it.value)
}

fn list<T>(
    config: &mut Config,
    value: &Value<'_>,
    example: &str,
    parse: impl Fn(&str) -> Result<T, String>,
) -> Vec<Placed<T>> {
    let DeValue::Array(items) = value.get_ref() else {
        config.reject(range(value), format!("this takes a list, such as `[{example}]`"));
        return Vec::new();
    };
    items.iter().filter_map(|item| read(config, item, &parse)).collect()
}

fn values<T>(placed: Vec<Placed<T>>) -> Vec<T> {
    placed.into_iter().map(|it| it.value).collect()
}
