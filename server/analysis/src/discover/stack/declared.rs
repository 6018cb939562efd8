//! The dependencies that a manifest declares, in the formats that `code::manifests` reads and more.

use std::path::Path;
use std::sync::LazyLock;

use forewarn_base::name_of;
use forewarn_code::manifests;
use regex::Regex;
use serde_json::Value;

use super::locks::outline;
use crate::discover::tree::offset_in;
use crate::paths::{extension_of, is_among};

pub(in crate::discover) struct Declared {
    pub name: String,
    /// As written. Empty if it has none.
    pub range: String,
    pub offset: usize,
    pub is_dev: bool,
}

impl Declared {
    fn new(name: &str, range: &str, offset: usize, is_dev: bool) -> Self {
        Self { name: name.into(), range: range.trim().into(), offset, is_dev }
    }
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Nothing if it is not well formed.
pub(super) fn read(path: &Path, text: &str) -> Option<Vec<Declared>> {
    match (name_of(path), extension_of(path)) {
        ("composer.json", _) => composer(text),
        ("Pipfile", _) => Some(pipfile(text)),
        ("setup.py" | "setup.cfg", _) => Some(setuptools(text)),
        ("mix.exs", _) => Some(mix(text)),
        ("pubspec.yaml", _) => Some(pubspec(text)),
        (_, "csproj" | "fsproj" | "props") => Some(msbuild(text)),
        (name, "gradle") if name != "build.gradle" => Some(coordinates(text)),
        (name, _) => {
            let own = manifests::is_well_formed(path, text).then(|| common(path, text))?;
            let is_gradle = name.starts_with("build.gradle") || name.ends_with(".versions.toml");
            Some(is_gradle.then(|| plugins(text)).into_iter().flatten().chain(own).collect())
        }
    }
}

fn common(path: &Path, text: &str) -> Vec<Declared> {
    let rest_of_line =
        |at: usize| text.get(at..).and_then(|it| it.split(['\n', '\r']).next()).unwrap_or("");
    let all = manifests::dependencies(path, text).into_iter();
    all.filter(|it| !rest_of_line(it.range.start).contains("// indirect"))
        .map(|it| {
            // The version may stand far away, in a property.
            let artifact = it.name.split_once(':').map(|it| it.1);
            let spellings = artifact.map(|name| [format!(">{name}<"), it.name.to_string()]);
            let named = spellings.iter().flatten().find_map(|it| text.find(it));
            let is_dev = it.is_dev && !is_in_main_group(text, it.range.start);
            Declared::new(&it.name, &it.version, named.unwrap_or(it.range.start), is_dev)
        })
        .collect()
}

/// An application that is no package may list what it runs with among its `[dependency-groups]`.
fn is_in_main_group(text: &str, offset: usize) -> bool {
    let before = &text[..text.floor_char_boundary(offset)];
    let group = before.lines().rev().find_map(|it| it.split_once(" = ["));
    text.contains("[dependency-groups]")
        && group.is_some_and(|it| is_among("main prod production runtime", it.0))
}

/// Each `"group:artifact:version"` of a Gradle script that others apply.
fn coordinates(text: &str) -> Vec<Declared> {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r#"(?m)^[^/\n]*?["']([a-z][\w.-]+:[\w.-]+)(?::([^"':@\n]+))?["']"#)
    });
    let declared = |found: regex::Captures<'_>| {
        let (name, version) = (found.get(1)?, found.get(2).map_or("", |it| it.as_str()));
        let is_dev = found[0].trim_start().starts_with("test");
        Some(Declared::new(name.as_str(), version, name.start(), is_dev))
    };
    QUOTED.captures_iter(text).filter_map(declared).collect()
}

/// Each as `id:plugin`. In a catalog, the version is that which `version.ref` names.
fn plugins(text: &str) -> Vec<Declared> {
    static PLUGIN: LazyLock<Regex> = LazyLock::new(|| {
        let id = r#"(?m)^[^/#\n]*\bid[ (=]+["']([\w.-]+)["'][), ]+"#;
        pattern(&format!(r#"{id}version(\.ref)?[ (=]+["']([^"']+)["']"#))
    });
    let plugin = |found: regex::Captures<'_>| {
        let (id, written) = (found.get(1)?, found.get(3)?.as_str());
        let version = if found.get(2).is_some() { assigned(text, written)? } else { written };
        Some(Declared::new(&format!("{}:plugin", id.as_str()), version, id.start(), false))
    };
    PLUGIN.captures_iter(text).filter_map(plugin).collect()
}

/// The first `name = "value"`, with or without quotes.
pub(super) fn assigned<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    text.lines().find_map(|line| {
        let (left, right) = line.split_once('=')?;
        let last = left.trim().rsplit(' ').next()?;
        let value = right.trim().trim_start_matches(['"', '\'']).split(['"', '\'']).next()?;
        (last == name || last.strip_prefix("ext.") == Some(name)).then_some(value)
    })
}

fn composer(text: &str) -> Option<Vec<Declared>> {
    let (root, mut all) = (serde_json::from_str::<Value>(text).ok()?, Vec::new());
    for section in ["require", "require-dev"] {
        for (name, range) in root[section].as_object().into_iter().flatten() {
            let offset = text.find(&format!("\"{name}\"")).unwrap_or(0);
            let range = range.as_str().unwrap_or_default();
            all.push(Declared::new(name, range, offset, section != "require"));
        }
    }
    Some(all)
}

fn pipfile(text: &str) -> Vec<Declared> {
    let (mut all, mut section) = (Vec::new(), "");
    for line in text.lines().map(str::trim).filter(|it| !it.starts_with('#')) {
        if line.starts_with('[') {
            section = line;
        } else if let Some((name, value)) = line.split_once('=')
            && section.ends_with("packages]")
        {
            let value = value.split_once("version").map_or(value, |it| it.1);
            let range = value.split(['"', '\'']).nth(1).unwrap_or_default();
            let (name, is_dev) = (name.trim().trim_matches('"'), section != "[packages]");
            all.push(Declared::new(name, range, offset_in(text, line), is_dev));
        }
    }
    all
}

/// The list that is spelt out after `install_requires`, in Python or in `setup.cfg`.
fn setuptools(text: &str) -> Vec<Declared> {
    static LIST: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r#"install_requires *=(?:\s*\[((?:"[^"]*"|'[^']*'|[^\]"'])*)\]| *\r?((?:\n[ \t]+.+)+))"#,
        )
    });
    let Some(list) = LIST.captures(text) else { return Vec::new() };
    let quoted =
        list.get(1).into_iter().flat_map(|it| it.as_str().split(['"', '\'']).skip(1).step_by(2));
    let items = quoted.chain(list.get(2).into_iter().flat_map(|it| it.as_str().lines()));
    let item = |line: &str| {
        let found = manifests::dependencies(Path::new("/requirements.txt"), line).pop()?;
        Some(Declared::new(&found.name, &found.version, offset_in(text, line), false))
    };
    items.filter_map(item).collect()
}

fn mix(text: &str) -> Vec<Declared> {
    let dependency = |line: &str| {
        let (name, rest) = line.split_once(',')?;
        let range = rest.trim_start().strip_prefix('"').and_then(|it| it.split('"').next());
        let is_dev = rest.split('}').next()?.contains("only:");
        Some(Declared::new(name, range.unwrap_or(""), offset_in(text, line), is_dev))
    };
    let lines = text.lines().filter(|it| !it.trim_start().starts_with('#'));
    lines.flat_map(|it| it.split("{:").skip(1)).filter_map(dependency).collect()
}

fn pubspec(text: &str) -> Vec<Declared> {
    let mut all = Vec::new();
    outline(text, |keys, value| {
        if let [section @ ("dependencies" | "dev_dependencies"), name] = *keys {
            all.push(Declared::new(name, value, offset_in(text, name), section != "dependencies"));
        }
    });
    all
}

/// The web SDK counts as a dependency, at the version of the target framework.
fn msbuild(text: &str) -> Vec<Declared> {
    fn between<'t>(text: &'t str, start: &str, end: char) -> Option<&'t str> {
        text.split_once(start)?.1.split(end).next()
    }
    let element = |tag: &str| {
        let own = tag.split('>').next()?;
        let (name, version) = match own.split_whitespace().next()? {
            "Project" => (between(own, "Sdk=\"", '"')?, between(text, "<TargetFramework>net", '<')),
            "PackageReference" | "PackageVersion" | "FrameworkReference" => {
                (between(own, "Include=\"", '"')?, between(own, " Version=\"", '"'))
            }
            _ => return None,
        };
        let version = version.unwrap_or("").trim_start_matches("coreapp");
        Some(Declared::new(name, version, offset_in(text, tag), false))
    };
    let uncommented = text.split("<!--").map(|it| it.split_once("-->").map_or(it, |it| it.1));
    uncommented.flat_map(|it| it.split('<')).filter_map(element).collect()
}
