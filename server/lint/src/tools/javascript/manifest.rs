//! What a `package.json` says about the tools.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use forewarn_base::Snapshot;
use regex::Regex;
use serde_json::Value;

use crate::tools::folders::upwards;

pub(super) const NAME: &str = "package.json";

/// A quoted word, a plain one, or what separates commands.
static WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?:"[^"]*"|'[^']*'|[^\s"';&|])+|[;&|]+"#).unwrap());

pub(super) struct Manifest {
    pub(super) dir: PathBuf,
    pub(super) json: Value,
}

impl Manifest {
    pub(super) fn read(files: &dyn Snapshot, dir: &Path) -> Option<Self> {
        let json = serde_json::from_str(&files.text(&dir.join(NAME)).ok()?).ok()?;
        Some(Self { dir: dir.to_owned(), json })
    }

    /// That of the folder and those above it, nearest first.
    pub(super) fn around(files: &dyn Snapshot, dir: &Path) -> Vec<Self> {
        upwards(files, dir).into_iter().filter_map(|it| Self::read(files, it)).collect()
    }

    /// The versions of a package that it asks for.
    pub(super) fn wants(&self, package: &str) -> Option<&str> {
        ["devDependencies", "dependencies"].iter().find_map(|it| self.json[it][package].as_str())
    }

    /// Whether it forces a version of a package on its whole workspace.
    pub(super) fn overrides(&self, package: &str) -> bool {
        let json = &self.json;
        [&json["overrides"], &json["resolutions"], &json["pnpm"]["overrides"]]
            .iter()
            .any(|it| !it[package].is_null())
    }

    /// The arguments of the first script that calls the program.
    pub(super) fn arguments_of(&self, program: &str) -> Option<Vec<String>> {
        self.json["scripts"].as_object()?.values().filter_map(Value::as_str).find_map(|script| {
            let mut words = WORD.find_iter(script).map(|it| it.as_str());
            words.find(|it| *it == program || it.ends_with(&format!(".bin/{program}")))?;
            let words = words.take_while(|it| !it.starts_with([';', '&', '|']));
            Some(words.map(|it| it.replace(['"', '\''], "")).collect())
        })
    }
}

pub(super) fn holds_any(files: &dyn Snapshot, dir: &Path, names: &[&str]) -> bool {
    names.iter().any(|it| files.exists(&dir.join(it)))
}

/// The values of an option among a script's arguments, written with `=` or without.
pub(super) fn values_of<'a>(arguments: &'a [String], option: &str) -> Vec<&'a str> {
    let value = |(at, word): (usize, &'a String)| match word.strip_prefix(option)? {
        "" => arguments.get(at + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    };
    arguments.iter().enumerate().filter_map(value).collect()
}

/// Those of the `options` that a script gives, each as one word.
pub(super) fn options_among(arguments: &[String], options: &[&str]) -> Vec<String> {
    let given = |option: &&str| -> Vec<String> {
        values_of(arguments, option).iter().map(|value| format!("{option}={value}")).collect()
    };
    options.iter().flat_map(given).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_gives_the_options_of_one_command() {
        let json = serde_json::json!({"scripts": {
            "a": "echo 'eslint --ext .no'",
            "b": "tsc&&eslint --ext .a,.b --ignore-path='my list' src; other --ext .c",
        }});
        let arguments = Manifest { dir: PathBuf::new(), json }.arguments_of("eslint").unwrap();
        let options = options_among(&arguments, &["--ext", "--ignore-path", "--ignore"]);
        assert_eq!(options, ["--ext=.a,.b", "--ignore-path=my list"]);
    }
}
