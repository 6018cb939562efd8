//! What a manifest depends on, and which files a new major version reaches.

mod bundler;
mod gradle;
mod importers;
mod json;
mod lines;
pub(crate) mod maven;
mod tables;
mod versions;

use std::path::Path;

use forewarn_base::{Location, Snapshot, TextRange};
use smol_str::SmolStr;

use crate::Index;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dependency {
    /// As its registry knows it. In Java, `group:artifact`.
    pub name: SmolStr,
    /// As written, here or in the property that it names. Empty if it has none.
    pub version: SmolStr,
    /// Of the version, or else of the name.
    pub range: TextRange,
    pub is_dev: bool,
    /// The name that the manifest gives it instead.
    pub alias: Option<SmolStr>,
    /// The packages below the manifest take it from here.
    pub is_shared: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bump {
    pub name: SmolStr,
    pub from: SmolStr,
    /// None if it was removed while files still import it.
    pub to: Option<SmolStr>,
    /// In the new text.
    pub location: Location,
    pub importers: Vec<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Registry {
    Npm,
    PyPi,
    Go,
    Cargo,
    Gems,
    Maven,
}

/// It gives nothing for a text that is not well formed.
type Read = fn(&str) -> Option<Vec<Dependency>>;

fn format(path: &Path) -> Option<(Registry, Read)> {
    let name = path.file_name()?.to_str()?;
    let is_listed = name.contains("requirements") || path.parent()?.ends_with("requirements");
    Some(match name {
        "package.json" => (Registry::Npm, json::package),
        "pyproject.toml" => (Registry::PyPi, tables::pyproject),
        "go.mod" => (Registry::Go, lines::go_mod),
        "Cargo.toml" => (Registry::Cargo, tables::cargo),
        "Gemfile" | "gems.rb" => (Registry::Gems, bundler::gems),
        "pom.xml" => (Registry::Maven, maven::dependencies),
        "build.gradle" | "build.gradle.kts" => (Registry::Maven, gradle::dependencies),
        _ if name.ends_with(".gemspec") => (Registry::Gems, bundler::gems),
        _ if name.ends_with(".versions.toml") => (Registry::Maven, tables::catalog),
        _ if is_listed && name.ends_with(".txt") => (Registry::PyPi, lines::requirements),
        _ => return None,
    })
}

pub fn is_manifest(path: &Path) -> bool {
    format(path).is_some()
}

pub fn is_well_formed(path: &Path, text: &str) -> bool {
    read(path, text).is_some()
}

/// In the order of the text. Nothing if it is not well formed.
pub fn dependencies(path: &Path, text: &str) -> Vec<Dependency> {
    read(path, text).unwrap_or_default()
}

fn read(path: &Path, text: &str) -> Option<Vec<Dependency>> {
    let mut all = format(path)?.1(text)?;
    let name = path.file_name()?.to_str()?;
    if name.ends_with(".txt") && ["dev", "test", "lint", "doc"].iter().any(|it| name.contains(it)) {
        all.iter_mut().for_each(|it| it.is_dev = true);
    }
    all.sort_by_key(|it| it.range);
    Some(all)
}

/// A half-typed manifest has none. Pass removals through [`is_declared_nearby`].
pub fn bumps(old_text: &str, new_text: &str, path: &Path, index: &Index) -> Vec<Bump> {
    let (Some((registry, _)), Some(old), Some(new)) =
        (format(path), read(path, old_text), read(path, new_text))
    else {
        return Vec::new();
    };
    let mut bumps: Vec<Bump> = Vec::new();
    for was in &old {
        let same: Vec<&Dependency> = new.iter().filter(|it| registry.is_same(was, it)).collect();
        let has_twin = same.iter().any(|it| it.is_dev == was.is_dev);
        let heirs = || same.iter().filter(|it| !has_twin || it.is_dev == was.is_dev);
        let is_told = bumps.iter().any(|it| it.name == was.name);
        if is_told || !heirs().all(|it| versions::is_major(&was.version, &it.version, registry)) {
            continue;
        }
        let now = heirs().next_back();
        let importers = importers::of(was, now.is_none(), &new, registry, path, index);
        if now.is_some() || !importers.is_empty() {
            let range = now.map_or_else(|| where_it_stood(old_text, new_text), |it| it.range);
            bumps.push(Bump {
                name: was.name.clone(),
                from: was.version.clone(),
                to: now.map(|it| it.version.clone()),
                location: Location { path: path.into(), range },
                importers,
            });
        }
    }
    bumps
}

/// Whether another manifest, beside this one or above it, has the dependency: then it only moved.
pub fn is_declared_nearby(files: &dyn Snapshot, root: &Path, path: &Path, name: &str) -> bool {
    let Some((registry, _)) = format(path) else { return false };
    let dirs = path.ancestors().skip(1).take_while(|it| it.starts_with(root));
    let dirs = dirs.flat_map(|it| [it.to_owned(), it.join("requirements"), it.join("gradle")]);
    let paths =
        dirs.flat_map(|dir| files.entries(&dir).into_iter().map(move |it| dir.join(it.name)));
    // A crate or a Go module sees only what its own manifest lists.
    !matches!(registry, Registry::Cargo | Registry::Go)
        && paths.filter(|it| it != path && format(it).is_some_and(|it| it.0 == registry)).any(
            |it| {
                let all = dependencies(&it, &files.text(&it).unwrap_or_default());
                all.iter().any(|it| registry.key(&it.name) == registry.key(name))
            },
        )
}

/// The first line that differs.
fn where_it_stood(old: &str, new: &str) -> TextRange {
    let pairs = old.split_inclusive('\n').zip(new.split_inclusive('\n'));
    let same: usize = pairs.take_while(|(a, b)| a == b).map(|(it, _)| it.len()).sum();
    let rest = new[same..].lines().map(str::trim).find(|it| !it.is_empty());
    rest.or(new.lines().next_back()).map(|it| within(new, it)).unwrap_or_default()
}

/// Where a slice of a text stands in it.
fn within(text: &str, part: &str) -> TextRange {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    TextRange::new(start, start + part.len())
}

impl Dependency {
    fn new(name: &str, version: &str, range: TextRange, is_dev: bool) -> Self {
        let (name, version) = (name.into(), version.into());
        Self { name, version, range, is_dev, alias: None, is_shared: false }
    }
}

impl Registry {
    /// The same for every spelling and major version of a package.
    fn key(self, name: &str) -> String {
        match self {
            Self::PyPi | Self::Cargo => name.to_lowercase().replace(['-', '.'], "_"),
            Self::Go => {
                let bare = name.trim_end_matches(|it: char| it.is_ascii_digit());
                let base = bare.strip_suffix("/v").or(bare.strip_suffix(".v"));
                base.unwrap_or(name).to_owned()
            }
            _ => name.to_owned(),
        }
    }

    /// Code knows a dependency by its alias, whichever package stands behind that.
    fn is_same(self, one: &Dependency, other: &Dependency) -> bool {
        let key = |it: &Dependency| self.key(it.alias.as_ref().unwrap_or(&it.name));
        key(one) == key(other)
    }
}
