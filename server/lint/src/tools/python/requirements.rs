//! The tools that a project asks to have installed: by a manifest, or by a pre-commit hook.

use toml::{Table, Value};
use yaml_rust2::{Yaml, YamlLoader};

use super::settings::ini_section;

/// Whether a file lists a package for development. What the product itself needs is no sign of
/// use: a code generator may depend on black.
pub(super) fn lists(file_name: &str, text: &str, package: &str) -> bool {
    if !text.contains(package) {
        return false;
    }
    let in_toml = |places: &[&str]| {
        let all = Value::Table(text.parse().unwrap_or_default());
        places.iter().any(|place| holds(&all, &place.split('.').collect::<Vec<_>>(), package))
    };
    match file_name {
        "pyproject.toml" => in_toml(&[
            "dependency-groups.*",
            "project.optional-dependencies.*",
            "tool.hatch.envs.*.dependencies",
            "tool.hatch.envs.*.extra-dependencies",
            "tool.pdm.dev-dependencies.*",
            "tool.pixi.feature.*.dependencies",
            "tool.poetry.dev-dependencies",
            "tool.poetry.group.*.dependencies",
            "tool.rye.dev-dependencies",
            "tool.uv.dev-dependencies",
        ]),
        "Pipfile" => in_toml(&["dev-packages"]),
        "setup.cfg" => {
            let extras: Table = ini_section(text, "options.extras_require").unwrap_or_default();
            let mut lines = extras.values().filter_map(Value::as_str).flat_map(str::lines);
            lines.any(|line| names(line, package))
        }
        _ => {
            (file_name.ends_with(".txt") || file_name.ends_with(".in"))
                && in_requirements(text, package)
        }
    }
}

fn holds(value: &Value, place: &[&str], package: &str) -> bool {
    match (place, value) {
        ([], Value::Array(items)) => {
            items.iter().filter_map(Value::as_str).any(|it| names(it, package))
        }
        ([], Value::Table(table)) => table.contains_key(package),
        (["*", rest @ ..], Value::Table(table)) => {
            table.values().any(|it| holds(it, rest, package))
        }
        ([key, rest @ ..], _) => value.get(key).is_some_and(|it| holds(it, rest, package)),
        _ => false,
    }
}

/// In a compiled list, "via" names what pulled a package in: an input file, or another package.
fn in_requirements(text: &str, package: &str) -> bool {
    let mut lines = text.lines().skip_while(|line| !names(line, package));
    let Some(first) = lines.next() else { return false };
    let later = lines.take_while(|line| line.starts_with(' '));
    let entry: String = std::iter::once(first).chain(later).collect();
    let via = entry.split_once("# via").map(|(_, via)| via);
    via.is_none_or(|via| via.contains("-r ") || via.contains('('))
}

fn names(requirement: &str, package: &str) -> bool {
    let is_in_name = |it: char| it.is_ascii_alphanumeric() || matches!(it, '-' | '_' | '.');
    requirement.trim_start().split(|it| !is_in_name(it)).next() == Some(package)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hook {
    Plain,
    /// It has settings or files of its own, so a plain run would report what the project allows.
    Tuned,
}

pub(super) fn hook(config: &str, ids: &[&str]) -> Option<Hook> {
    const HARMLESS: &[&str] = &[
        "--check",
        "--color",
        "--diff",
        "--exit-non-zero-on-fix",
        "--exit-non-zero-on-format",
        "--fix",
        "--force-exclude",
        "--quiet",
        "--safe",
        "--show-fixes",
        "--unsafe-fixes",
        "-q",
    ];
    fn items(list: &Yaml) -> &[Yaml] {
        list.as_vec().map_or(&[], Vec::as_slice)
    }

    if !ids.iter().any(|id| config.contains(id)) {
        return None;
    }
    let documents = YamlLoader::load_from_str(config).ok()?;
    let hooks = items(&documents.first()?["repos"]).iter().flat_map(|repo| items(&repo["hooks"]));
    let named = hooks.filter(|hook| hook["id"].as_str().is_some_and(|id| ids.contains(&id)));
    let kinds = named.map(|hook| {
        let is_harmless = |arg: &Yaml| arg.as_str().is_some_and(|it| HARMLESS.contains(&it));
        let is_plain = hook["files"].is_badvalue() && items(&hook["args"]).iter().all(is_harmless);
        if is_plain { Hook::Plain } else { Hook::Tuned }
    });
    kinds.min_by_key(|it| *it == Hook::Tuned)
}
