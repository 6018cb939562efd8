//! From a specifier to a file, in a checkout where nothing need be installed or built.
//!
//! A resolver that follows Node, such as `oxc_resolver`, finds a workspace's package through a link
//! in `node_modules` and then its built files. A git revision has neither, and the index needs the
//! source, so most of the work would be left to do beside it.

mod config;
mod files;
mod manifest;
mod workspace;

use std::borrow::Borrow;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use config::Config;
use files::{Prefer, joined};
use manifest::Manifest;
use serde_json::Value;

use crate::Grammar;
use crate::facts::{Facts, Import};
use crate::languages::{Layout, Resolver, Surroundings, Target};

pub(super) struct Modules<'a> {
    layout: Layout<'a>,
    sources: OnceLock<HashMap<&'a OsStr, &'a Arc<Path>>>,
    /// By folder, the nearest of each.
    configs: Memo<PathBuf, Arc<[Config]>>,
    manifests: Memo<PathBuf, Option<Arc<Manifest>>>,
    members: OnceLock<HashMap<String, Vec<PathBuf>>>,
    /// By the nearest folder with a config or a manifest, and by specifier.
    named: Memo<(PathBuf, String, Prefer), Result<Arc<Path>, Target>>,
    homes: Memo<PathBuf, PathBuf>,
}

struct Memo<K, V>(Mutex<HashMap<K, V>>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V: Clone> Memo<K, V> {
    /// The lock is not held while `make` runs, since it may ask again.
    fn get<Q>(&self, key: &Q, make: impl FnOnce() -> V) -> V
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = K> + ?Sized,
    {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = lock().get(key).cloned();
        known.unwrap_or_else(|| {
            let value = make();
            lock().entry(key.to_owned()).or_insert(value).clone()
        })
    }
}

impl<'a> Modules<'a> {
    pub(super) fn new(layout: Layout<'a>) -> Self {
        Self {
            layout,
            sources: OnceLock::new(),
            configs: Memo::default(),
            manifests: Memo::default(),
            members: OnceLock::new(),
            named: Memo::default(),
            homes: Memo::default(),
        }
    }

    fn json(&self, path: &Path) -> Option<Value> {
        let text = self.layout.files.text(path).ok()?;
        jsonc_parser::parse_to_serde_value(&text, &Default::default()).ok()
    }

    /// The nearest folder with a config or a manifest. All under it resolve a name alike.
    fn home(&self, dir: &Path) -> PathBuf {
        self.homes.get(dir, || {
            let is_home = ["package.json", "tsconfig.json", "jsconfig.json"]
                .iter()
                .any(|it| self.layout.files.text(&dir.join(it)).is_ok());
            match self.above(dir).filter(|_| !is_home) {
                Some(above) => self.home(above),
                None => dir.to_owned(),
            }
        })
    }

    fn above<'p>(&self, dir: &'p Path) -> Option<&'p Path> {
        dir.parent().filter(|it| it.starts_with(self.layout.root))
    }

    fn by_name(&self, home: &Path, specifier: &str, prefer: Prefer) -> Result<Arc<Path>, Target> {
        let configs = self.configs(home);
        let mapped = configs.iter().flat_map(|it| it.candidates(specifier));
        if let Some(file) = mapped.into_iter().find_map(|it| self.file(&it, prefer)) {
            return Ok(file);
        }
        let own = self.manifest(home);
        if specifier.starts_with('#') {
            let own = own.ok_or(Target::Missing)?;
            let targets = manifest::targets(&own.json["imports"], specifier);
            let (inner, outer): (Vec<_>, Vec<_>) =
                targets.iter().partition(|it| it.starts_with('.'));
            let other =
                || outer.first().map_or(Target::Missing, |it| Target::External(split(it).0.into()));
            return inner.iter().find_map(|it| self.unbuilt(&own, it)).ok_or_else(other);
        }
        // These cannot be a package's name.
        if specifier.starts_with("@/") || specifier.starts_with("~/") {
            let is_mapped = configs.iter().any(|it| !it.candidates(specifier).is_empty());
            return Err(if is_mapped {
                Target::Missing
            } else {
                Target::External(specifier.into())
            });
        }
        let (name, rest) = split(specifier);
        let package = own.filter(|it| it.name() == Some(name) && !it.json["exports"].is_null());
        let package = package.or_else(|| self.package(home, name));
        // What is not found in a package may be something that its build makes.
        package.and_then(|it| self.entry(&it, rest)).ok_or_else(|| Target::External(name.into()))
    }
}

impl Resolver for Modules<'_> {
    fn resolve(&self, from: &Path, import: &Import) -> Target {
        let dir = from.parent().unwrap_or(from);
        // Bundlers take a query, as in `./a.svg?raw`.
        let specifier = import.specifier.split('?').next().unwrap_or_default();
        let is_typed = Grammar::of(from) != Some(Grammar::JavaScript);
        let prefer = if is_typed { Prefer::Types } else { Prefer::Script };
        let found = if matches!(specifier.split('/').next(), Some("." | "..")) {
            let path = joined(dir, specifier);
            let is_dir = matches!(specifier.rsplit('/').next(), Some("" | "." | ".."));
            let found =
                if is_dir { self.in_folder(&path, prefer) } else { self.file(&path, prefer) };
            found.or_else(|| self.built(&path)).ok_or(Target::Missing)
        } else if specifier.starts_with("node:") {
            Err(Target::External(split(specifier).0.into()))
        } else {
            let key = (self.home(dir), specifier.to_owned(), prefer);
            self.named.get(&key, || self.by_name(&key.0, specifier, prefer))
        };
        found.map_or_else(|other| other, |file| Target::file(file, import.names.clone()))
    }

    fn surroundings(&self, path: &Path, _: &Facts) -> Surroundings {
        let Some(manifest) = path.parent().and_then(|it| self.manifest(it)) else {
            return Surroundings::default();
        };
        let package = Some(self.face(&manifest).package.clone());
        Surroundings {
            package,
            public_name: self.public_name(&manifest, path),
            ..Surroundings::default()
        }
    }
}

/// A package's name, and the path inside it.
fn split(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}

/// The entry whose key fits best, with what its `*` stands for.
fn best_match<'j, 's>(map: &'j Value, name: &'s str) -> Option<(&'j Value, &'s str)> {
    let starred = |(key, value): (&String, &'j Value)| {
        let (before, after) = key.split_once('*')?;
        Some(((before.len(), after.len()), value, name.strip_prefix(before)?.strip_suffix(after)?))
    };
    map.get(name).map(|it| (it, "")).or_else(|| {
        let best = map.as_object()?.iter().filter_map(starred).max_by_key(|it| it.0)?;
        Some((best.1, best.2))
    })
}
