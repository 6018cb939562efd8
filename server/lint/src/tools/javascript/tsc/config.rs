//! Reading `tsconfig.json`: which configs are projects, and which only lead to others.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use serde_json::Value;

use super::super::manifest::Manifest;
use crate::tools::folders::upwards;

pub(super) const NAME: &str = "tsconfig.json";

/// A config that extends itself would have no end.
const LONGEST_CHAIN: usize = 16;

/// Checkers for files that tsc cannot read, so that it would complain of their imports.
const OTHER_CHECKERS: &[&str] = &["svelte-check", "@astrojs/check", "@glint/core"];

pub(super) struct Config {
    pub(super) path: PathBuf,
    /// Its own JSON, and then that of the configs it extends, in order of precedence.
    layers: Vec<Value>,
}

impl Config {
    /// One that cannot be read is empty, and tsc says what is wrong with it.
    pub(super) fn read(files: &dyn Snapshot, path: &Path) -> Self {
        let mut config = Self { path: path.into(), layers: Vec::new() };
        let mut pending = vec![path.to_owned()];
        while let Some(path) = pending.pop().filter(|_| config.layers.len() < LONGEST_CHAIN) {
            let text = files.text(&path).unwrap_or_default();
            let json: Value =
                jsonc_parser::parse_to_serde_value(&text, &Default::default()).unwrap_or_default();
            let extends = &json["extends"];
            let names = extends.as_array().map_or(std::slice::from_ref(extends), Vec::as_slice);
            pending.extend(names.iter().filter_map(|it| extended(files, &path, it.as_str()?)));
            config.layers.push(json);
        }
        config
    }

    fn setting(&self, pointer: &str) -> Option<&Value> {
        self.layers.iter().find_map(|it| it.pointer(pointer))
    }

    pub(super) fn sets(&self, option: &str) -> bool {
        let value = self.setting(&format!("/compilerOptions/{option}"));
        value.is_some_and(|it| !matches!(it, Value::Null | Value::Bool(false)))
    }

    /// They are not inherited.
    pub(super) fn references(&self) -> Vec<PathBuf> {
        let listed = self.layers[0]["references"].as_array().into_iter().flatten();
        let path = |it: &Value| {
            let path = beside(&self.path, it["path"].as_str()?);
            Some(if is_json(&path) { path } else { path.join(NAME) })
        };
        listed.filter_map(path).collect()
    }

    fn lists(&self) -> impl Iterator<Item = &Vec<Value>> {
        ["/files", "/include"].into_iter().filter_map(|it| self.setting(it)?.as_array())
    }

    /// It has no files of its own.
    pub(super) fn is_solution(&self) -> bool {
        self.lists().next().is_some() && self.lists().all(Vec::is_empty)
    }

    /// The projects to check: this one, and those that it leads to in the folders that `is_ours`.
    pub(super) fn projects(
        self,
        files: &dyn Snapshot,
        is_ours: impl Fn(&Path) -> bool,
    ) -> Vec<Self> {
        let (mut found, mut at) = (vec![self], 0);
        while at < found.len() {
            for path in found[at].references() {
                if is_ours(&path) && found.iter().all(|it| it.path != path) {
                    found.push(Self::read(files, &path));
                }
            }
            at += 1;
        }
        found.retain(|it| !it.is_solution());
        found
    }
}

pub(super) fn recognise(files: &dyn Snapshot, marker: &Path) -> Option<String> {
    let (dir, config) = (marker.parent()?, Config::read(files, marker));
    let manifest = Manifest::around(files, dir).into_iter().next();
    if manifest.is_some_and(|it| OTHER_CHECKERS.iter().any(|name| it.wants(name).is_some())) {
        return None;
    }
    let is_project = if config.is_solution() {
        // Each folder with a `tsconfig.json` has its own run.
        config.references().iter().any(|it| owner(files, it).is_some_and(|it| it == dir))
    } else {
        config.lists().next().is_some() || !is_only_a_base(files, dir, marker)
    };
    is_project.then(|| "is there".into())
}

/// The nearest folder with a `tsconfig.json` that holds a file.
pub(super) fn owner<'a>(files: &dyn Snapshot, file: &'a Path) -> Option<&'a Path> {
    upwards(files, file.parent()?).into_iter().find(|it| files.exists(&it.join(NAME)))
}

/// With no list of files, a config takes everything under it, even other projects' sources.
fn is_only_a_base(files: &dyn Snapshot, dir: &Path, marker: &Path) -> bool {
    let paths = files.files_under(dir);
    let inner: Vec<&PathBuf> =
        paths.iter().filter(|it| it.ends_with(NAME) && *it != marker).collect();
    let is_own =
        |path: &Path| !inner.iter().filter_map(|it| it.parent()).any(|it| path.starts_with(it));
    let config = Config::read(files, marker);
    let is_source = |path: &&PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
        let is_checked = super::EXTENSIONS.contains(&extension)
            && (!extension.contains("js") || config.sets("checkJs") || config.sets("allowJs"));
        let is_incidental = name.contains(".config.") || name.contains(".d.");
        is_checked && (inner.is_empty() || !is_incidental)
    };
    !paths.iter().filter(is_source).any(|it| is_own(it))
}

fn extended(files: &dyn Snapshot, from: &Path, name: &str) -> Option<PathBuf> {
    let places: Vec<PathBuf> = if name.starts_with(['.', '/']) {
        vec![beside(from, name)]
    } else {
        from.ancestors().skip(1).map(|it| it.join("node_modules").join(name)).collect()
    };
    let spellings = |it: PathBuf| match is_json(&it) {
        true => vec![it],
        false => vec![it.with_added_extension("json"), it.join(NAME)],
    };
    places.into_iter().flat_map(spellings).find(|it| files.exists(it))
}

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|it| it == "json")
}

fn beside(file: &Path, relative: &str) -> PathBuf {
    forewarn_base::folded(&file.parent().unwrap_or(file).join(relative))
}
