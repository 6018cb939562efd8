//! The versions that lock files hold.

use std::path::Path;

use forewarn_base::name_of;
use serde_json::Value;

pub(super) struct Locked {
    pub name: String,
    pub version: String,
    pub holds: Holds,
}

/// For whom a version is locked.
#[derive(PartialEq, Eq)]
pub(super) enum Holds {
    Everywhere,
    /// For the package in this folder under the lock file's.
    In(String),
    /// For whoever asks for this range.
    For(String),
}

fn locked(name: &str, version: &str, holds: Holds) -> Locked {
    Locked { name: name.into(), version: version.into(), holds }
}

fn anywhere((name, version): (&str, &str)) -> Locked {
    locked(name, version, Holds::Everywhere)
}

/// Nothing for a format that is not read, or a text that is not well formed.
pub(super) fn read(path: &Path, text: &str) -> Vec<Locked> {
    let json = || serde_json::from_str::<Value>(text).unwrap_or_default();
    let by_line = |read: fn(&str) -> Option<(&str, &str)>| {
        text.lines().filter_map(read).map(anywhere).collect()
    };
    match name_of(path) {
        "package-lock.json" | "npm-shrinkwrap.json" => npm(&json()),
        "pnpm-lock.yaml" => pnpm(text),
        "yarn.lock" => yarn(text),
        "bun.lock" => by_line(bun),
        "Gemfile.lock" | "gems.locked" => by_line(gem),
        "mix.lock" => by_line(hex),
        "gradle.lockfile" => by_line(|it| it.split('=').next()?.rsplit_once(':')),
        "Pipfile.lock" => {
            keyed(["default", "develop"].map(|it| json()[it].take()).iter(), "version")
        }
        "packages.lock.json" => keyed(members(&json()["dependencies"]).map(|it| it.1), "resolved"),
        "composer.lock" => composer(&json()),
        "pubspec.lock" => pubspec(text),
        _ => tables(text),
    }
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn keyed<'v>(objects: impl Iterator<Item = &'v Value>, key: &str) -> Vec<Locked> {
    let all = objects.flat_map(members);
    all.filter_map(|(name, it)| Some(anywhere((name, it[key].as_str()?.trim_start_matches('=')))))
        .collect()
}

fn npm(root: &Value) -> Vec<Locked> {
    let installed = |(place, package): (&String, &Value)| {
        let holds = match place.rsplit_once("node_modules/")? {
            ("", name) => (name, Holds::Everywhere),
            (folder, name) => (name, Holds::In(folder.trim_end_matches('/').into())),
        };
        Some(locked(holds.0, package["version"].as_str()?, holds.1))
    };
    match root.get("packages") {
        Some(packages) => members(packages).filter_map(installed).collect(),
        None => keyed([&root["dependencies"]].into_iter(), "version"),
    }
}

fn pnpm(text: &str) -> Vec<Locked> {
    let mut all = Vec::new();
    outline(text, |keys, value| {
        let (folder, keys) = match keys {
            ["importers", folder, rest @ ..] => (if *folder == "." { "" } else { *folder }, rest),
            _ => ("", keys),
        };
        if let [section, name] | [section, name, "version"] = keys
            && section.ends_with("ependencies")
            && value.starts_with(|it: char| it.is_ascii_digit())
        {
            // The versions of its peers follow.
            let version = value.split(['(', '_']).next().unwrap_or(value);
            all.push(locked(name, version, Holds::In(folder.into())));
        }
    });
    all
}

fn yarn(text: &str) -> Vec<Locked> {
    let (mut all, mut header) = (Vec::new(), "");
    for line in text.lines() {
        if !line.starts_with(' ') {
            header = line.trim_end_matches(':');
        } else if let Some(version) = line.strip_prefix("  version") {
            let requests =
                header.split(", ").filter_map(|it| it.trim_matches('"').rsplit_once('@'));
            all.extend(requests.map(|(name, range)| {
                let holds = Holds::For(range.trim_start_matches("npm:").into());
                locked(name, version.trim_matches([':', ' ', '"']), holds)
            }));
        }
    }
    all
}

/// `"name": ["name@1.2.3", …`. A copy that another package needs has a longer key.
fn bun(line: &str) -> Option<(&str, &str)> {
    let (key, rest) = line.trim_start().strip_prefix('"')?.split_once("\": [\"")?;
    rest.split('"').next()?.rsplit_once('@').filter(|it| it.0 == key)
}

/// `    name (1.2.3-x86_64-linux)`. What a gem needs is indented further.
fn gem(line: &str) -> Option<(&str, &str)> {
    let (name, rest) = line.strip_prefix("    ")?.split_once(" (")?;
    Some((name, rest.split(['-', ')']).next()?)).filter(|_| !name.starts_with(' '))
}

/// `"name": {:hex, :name, "1.2.3", …`
fn hex(line: &str) -> Option<(&str, &str)> {
    let mut quoted = line.split('"').skip(1).step_by(2);
    quoted.next().zip(quoted.next()).filter(|_| line.contains("{:hex,"))
}

fn composer(root: &Value) -> Vec<Locked> {
    let lists = ["packages", "packages-dev"].into_iter().filter_map(|it| root[it].as_array());
    let package = |it: &Value| {
        Some(anywhere((it["name"].as_str()?, it["version"].as_str()?.trim_start_matches('v'))))
    };
    lists.flatten().filter_map(package).collect()
}

fn pubspec(text: &str) -> Vec<Locked> {
    let mut all = Vec::new();
    outline(text, |keys, value| {
        // What comes with an SDK is locked at no version.
        if let ["packages", name, "version"] = *keys
            && value != "0.0.0"
        {
            all.push(anywhere((name, value)));
        }
    });
    all
}

/// Cargo, uv, Poetry and PDM write a `name` and a `version` in each table.
fn tables(text: &str) -> Vec<Locked> {
    let (mut all, mut name) = (Vec::new(), None);
    for line in text.lines() {
        match line.split_once('=').map(|it| (it.0.trim_end(), it.1.trim().trim_matches('"'))) {
            Some(("name", value)) => name = Some(value),
            Some(("version", value)) => all.extend(name.take().map(|it| anywhere((it, value)))),
            None if line.starts_with('[') => name = None,
            _ => {}
        }
    }
    all
}

/// Each `key: value` of YAML in block style, with the keys above it. A lock file of megabytes needs
/// no tree.
pub(super) fn outline<'t>(text: &'t str, mut visit: impl FnMut(&[&'t str], &'t str)) {
    let (mut keys, mut indents) = (Vec::new(), Vec::new());
    let bare = |it: &'t str| it.trim().trim_matches(['"', '\'']);
    for line in text.lines() {
        let content = line.trim_start();
        let pair = content.split_once(": ").or(content.strip_suffix(':').map(|it| (it, "")));
        let Some((key, value)) = pair.filter(|_| !content.starts_with('#')) else { continue };
        let indent = line.len() - content.len();
        let depth = indents.partition_point(|it| *it < indent);
        indents.truncate(depth);
        keys.truncate(depth);
        indents.push(indent);
        keys.push(bare(key));
        visit(&keys, bare(value));
    }
}
