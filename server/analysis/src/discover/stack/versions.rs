//! The version of a dependency: from a lock file, and else from its manifest or one above that.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use super::declared::{Declared, assigned};
use super::locks::{self, Holds, Locked};
use super::{Manifest, Manifests, Registry};
use crate::paths::folder_of;

/// Properties can name each other, in a ring too.
const MOST_STEPS: usize = 8;

pub(super) struct Version {
    pub text: String,
    pub is_exact: bool,
    pub lock_file: Option<PathBuf>,
}

pub(super) struct Versions<'a> {
    manifests: &'a Manifests<'a>,
    locks: HashMap<PathBuf, Vec<Locked>>,
}

impl<'a> Versions<'a> {
    pub(super) fn new(manifests: &'a Manifests<'a>) -> Self {
        Self { manifests, locks: HashMap::new() }
    }

    pub(super) fn of(&mut self, manifest: &Manifest, declared: &Declared) -> Option<Version> {
        let range = self.range(manifest, declared);
        if let Some(path) = self.manifests.lock_of(manifest) {
            let read = || locks::read(&path, &self.manifests.tree.text(&path));
            let all = self.locks.entry(path.clone()).or_insert_with(read);
            let folder = manifest.folder().strip_prefix(folder_of(&path)).unwrap_or(Path::new(""));
            let key = manifest.registry.key(&declared.name);
            let named = all.iter().filter(|it| manifest.registry.key(&it.name) == key);
            if let Some(text) = choose(named.collect(), folder, range.as_deref().unwrap_or("")) {
                return Some(Version { text, is_exact: true, lock_file: Some(path) });
            }
        }
        let range = range.filter(|it| it.contains(|it: char| it.is_ascii_digit()))?;
        // An address may hold a password, and is no version.
        let range = Some(range).filter(|it| !it.contains([':', '/', '$']))?;
        let pinned = pinned(&range, manifest.registry);
        let text = pinned.unwrap_or(&range).to_owned();
        Some(Version { text, is_exact: pinned.is_some(), lock_file: None })
    }

    /// With what it leaves to a parent, a workspace or a property filled in.
    fn range(&self, manifest: &Manifest, declared: &Declared) -> Option<String> {
        let inherits =
            matches!(manifest.registry, Registry::Cargo | Registry::Maven | Registry::NuGet);
        let above = self.manifests.over(manifest).filter(|_| inherits).flat_map(|it| &it.declared);
        let mut same = [declared].into_iter().chain(above.filter(|it| it.name == declared.name));
        let written = same.find(|it| !it.range.is_empty())?.range.clone();
        let next = |it: &String| {
            self.property(manifest, it.strip_prefix('$')?.trim_matches(['{', '}', '(', ')']))
        };
        std::iter::successors(Some(written), next).take(MOST_STEPS).last()
    }

    fn property(&self, manifest: &Manifest, name: &str) -> Option<String> {
        let tree = self.manifests.tree;
        let settings = tree.folders_over(&manifest.path).map(|it| it.join("gradle.properties"));
        let texts = self.manifests.over(manifest).map(|it| it.text.clone());
        texts.chain(settings.map(|it| tree.text(&it))).find_map(|text| {
            let element =
                text.split_once(&format!("<{name}>")).and_then(|it| it.1.split('<').next());
            element.or_else(|| assigned(&text, name)).map(|it| it.trim().to_owned())
        })
    }
}

/// Nothing if several fit.
fn choose(named: Vec<&Locked>, folder: &Path, range: &str) -> Option<String> {
    let is_own = |it: &&&Locked| match &it.holds {
        Holds::In(own) => Path::new(own) == folder,
        Holds::For(asked) => asked == range,
        Holds::Everywhere => false,
    };
    if let Some(own) = named.iter().find(is_own) {
        return Some(own.version.clone());
    }
    let shared = named.iter().filter(|it| !matches!(it.holds, Holds::In(_)));
    let fitting: BTreeSet<&String> =
        shared.map(|it| &it.version).filter(|it| may_fit(range, it)).collect();
    fitting.first().filter(|_| fitting.len() == 1).map(|it| (*it).clone())
}

/// False only where a simple range is of another series.
fn may_fit(range: &str, version: &str) -> bool {
    let start = range.trim_start_matches(['^', '~', '=', ' ']);
    let is_number = |it: &&str| it.parse::<u64>().is_ok();
    let wanted: Vec<&str> = start.split('.').take_while(is_number).collect();
    let series = if wanted.first() == Some(&"0") && !range.starts_with("~=") { 2 } else { 1 };
    !version.is_empty()
        && (range.contains('|')
            || wanted.iter().zip(version.split('.')).take(series).all(|(a, b)| *a == b))
}

/// The one version that a range allows.
fn pinned(range: &str, registry: Registry) -> Option<&str> {
    let version = range.trim_start_matches(['=', 'v', ' ']);
    let is_plain = version.starts_with(|it: char| it.is_ascii_digit())
        && !version.contains([' ', ',', '*', '|'])
        && !version.ends_with(['x', '+']);
    let is_exact = match registry {
        Registry::Cargo => range.starts_with('='),
        Registry::Npm => version.split('.').count() >= 3,
        _ => true,
    };
    (is_plain && is_exact).then_some(version)
}
