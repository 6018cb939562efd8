//! What `package.json` offers: its entry points, and the names that lead to them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use smol_str::SmolStr;

use super::files::stem;
use super::{Modules, best_match};
use crate::Package;

const ENTRY_FIELDS: [&str; 5] = ["source", "main", "module", "types", "typings"];

pub(super) struct Manifest {
    pub dir: PathBuf,
    pub json: Value,
    face: OnceLock<Face>,
}

pub(super) struct Face {
    pub package: Arc<Package>,
    /// The files that its users can import, but for those behind a `*`.
    entries: HashMap<Arc<Path>, SmolStr>,
}

impl Manifest {
    pub(super) fn name(&self) -> Option<&str> {
        self.json["name"].as_str()
    }

    /// The keys of `exports`, without their `./`.
    fn subpaths(&self) -> impl Iterator<Item = &str> {
        let keys = self.json["exports"].as_object().into_iter().flat_map(|it| it.keys());
        keys.filter_map(|it| it.strip_prefix("./"))
    }

    /// Where a path inside the package may lead, best first.
    fn targets(&self, subpath: &str) -> Vec<String> {
        let exports = &self.json["exports"];
        let is_map = exports.as_object().is_some_and(|it| it.keys().any(|it| it.starts_with('.')));
        match subpath {
            "" => {
                let mut all = if is_map { targets(exports, ".") } else { leaves(exports, "") };
                all.extend(
                    ENTRY_FIELDS.iter().filter_map(|it| Some(self.json[it].as_str()?.to_owned())),
                );
                all
            }
            _ if is_map => targets(exports, &format!("./{subpath}")),
            _ => vec![subpath.to_owned(), format!("src/{subpath}")],
        }
    }

    fn named(&self, subpath: &str) -> SmolStr {
        let name = self.name().unwrap_or_default();
        if subpath.is_empty() { name.into() } else { format!("{name}/{subpath}").into() }
    }
}

/// What a key of `exports` or `imports` leads to.
pub(super) fn targets(map: &Value, key: &str) -> Vec<String> {
    best_match(map, key).map(|(value, star)| leaves(value, star)).unwrap_or_default()
}

/// Under every condition, since all are as a rule built from one source. Those for one platform come last.
fn leaves(value: &Value, star: &str) -> Vec<String> {
    const USUAL: [&str; 7] = ["source", "types", "import", "module", "require", "node", "default"];
    let (mut pending, mut all) = (vec![value], Vec::new());
    while let Some(next) = pending.pop() {
        match next {
            Value::String(path) => all.push(path.replace('*', star)),
            Value::Array(choices) => pending.extend(choices.iter().rev()),
            Value::Object(conditions) => {
                let mut conditions: Vec<_> = conditions.iter().collect();
                conditions.sort_by_key(|(key, _)| !USUAL.contains(&key.as_str()));
                pending.extend(conditions.into_iter().rev().map(|(_, it)| it));
            }
            _ => {}
        }
    }
    all
}

impl Modules<'_> {
    /// The nearest. One that only sets the kind of its modules is passed over.
    pub(super) fn manifest(&self, dir: &Path) -> Option<Arc<Manifest>> {
        self.manifests.get(dir, || {
            let is_package =
                |it: &Value| it.as_object().is_some_and(|it| it.keys().any(|it| it != "type"));
            match self.json(&dir.join("package.json")).filter(is_package) {
                Some(json) => {
                    Some(Arc::new(Manifest { dir: dir.to_owned(), json, face: OnceLock::new() }))
                }
                None => self.manifest(self.above(dir)?),
            }
        })
    }

    pub(super) fn entry(&self, manifest: &Manifest, subpath: &str) -> Option<Arc<Path>> {
        let targets = manifest.targets(subpath);
        // A bundle may be named anything.
        let usual = ["src/index", "index", "src/main"].into_iter().filter(|_| subpath.is_empty());
        let mut sources = targets.iter().map(String::as_str).chain(usual);
        let source = sources.find_map(|it| self.own_source(manifest, it));
        source.or_else(|| targets.iter().find_map(|it| self.unbuilt(manifest, it)))
    }

    pub(super) fn face<'m>(&self, manifest: &'m Manifest) -> &'m Face {
        manifest.face.get_or_init(|| {
            let mut entries = HashMap::new();
            let subpaths =
                [""].into_iter().chain(manifest.subpaths().filter(|it| !it.contains('*')));
            for subpath in subpaths.filter(|_| manifest.name().is_some()) {
                let targets = manifest.targets(subpath);
                let mut files: Vec<_> =
                    targets.iter().filter_map(|it| self.own_source(manifest, it)).collect();
                if files.is_empty() && !targets.is_empty() {
                    files.extend(self.entry(manifest, subpath));
                }
                for file in files {
                    entries.entry(file).or_insert_with(|| manifest.named(subpath));
                }
            }
            let has_entry = !entries.is_empty()
                || (manifest.name().is_some() && manifest.subpaths().next().is_some());
            let is_private = manifest.json["private"] == true || manifest.json["private"] == "true";
            // An editor loads its extension's `main`, and no other code does.
            let is_extension = !manifest.json["engines"]["vscode"].is_null();
            let package = Package {
                name: manifest.named(""),
                manifest: manifest.dir.join("package.json").into(),
                is_published: has_entry && !is_private && !is_extension,
            };
            Face { package: Arc::new(package), entries }
        })
    }

    pub(super) fn public_name(&self, manifest: &Manifest, path: &Path) -> Option<SmolStr> {
        if let Some(name) = self.face(manifest).entries.get(path) {
            return Some(name.clone());
        }
        let inside = path.strip_prefix(&manifest.dir).ok()?.to_str()?.replace('\\', "/");
        // A `*` stands for some end of the file's path, so each is tried the other way round.
        let wholes = [stem(&inside).strip_suffix("/index"), Some(stem(&inside)), Some(&inside)];
        let stars = wholes.into_iter().flatten().flat_map(|whole| {
            whole.rmatch_indices('/').map(move |(at, _)| &whole[at + 1..]).chain([whole])
        });
        let patterns = manifest.subpaths().filter(|it| it.contains('*'));
        let mut subpaths =
            patterns.flat_map(|key| stars.clone().map(move |it| key.replace('*', it)));
        let leads_here = |subpath: &String| {
            let mut sources = manifest
                .targets(subpath)
                .into_iter()
                .filter_map(|it| self.own_source(manifest, &it));
            sources.any(|it| *it == *path)
        };
        subpaths.find(leads_here).map(|it| manifest.named(&it))
    }
}
