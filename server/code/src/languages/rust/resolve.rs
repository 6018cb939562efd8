//! From a path to the file of the deepest module on it.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::manifest::Manifest;
use super::tree::{Declaration, Module, Tree, facts_of};
use crate::facts::{Binds, Definition, DefinitionKind, Facts, Import, Visibility};
use crate::languages::{Implicit, Layout, Resolver, Surroundings, Target};

const BUILT_IN: [&str; 5] = ["std", "core", "alloc", "proc_macro", "test"];

pub(super) struct Crates<'a> {
    layout: Layout<'a>,
    /// Every folder that holds a source at any depth, by its spelling, which is quick to hash.
    folders: FxHashMap<&'a OsStr, Folder>,
}

#[derive(Default)]
struct Folder {
    manifest: OnceLock<Option<Manifest>>,
    tree: OnceLock<Tree>,
}

/// A file, and the inline modules in it.
type Place = (Arc<Path>, Vec<SmolStr>);

impl<'a> Crates<'a> {
    pub(super) fn new(layout: Layout<'a>) -> Self {
        let mut folders: FxHashMap<&OsStr, Folder> = FxHashMap::default();
        for (path, _) in layout.sources {
            for dir in path.ancestors().skip(1) {
                if folders.insert(dir.as_os_str(), Folder::default()).is_some() {
                    break;
                }
            }
        }
        Self { layout, folders }
    }

    fn manifest(&self, dir: &Path) -> Option<&Manifest> {
        self.folders
            .get(dir.as_os_str())?
            .manifest
            .get_or_init(|| Manifest::read(self.layout, dir))
            .as_ref()
    }

    fn package_dir<'p>(&'p self, file: &'p Path) -> &'p Path {
        file.ancestors().skip(1).find(|it| self.manifest(it).is_some()).unwrap_or(self.layout.root)
    }

    fn module(&self, file: &Path) -> Option<&Module> {
        let dir = self.package_dir(file);
        let grow = || {
            let start = self.layout.sources.partition_point(|(it, _)| ***it < *dir);
            let under = self.layout.sources[start..]
                .iter()
                .map(|it| it.0)
                .take_while(|it| it.starts_with(dir));
            let own: Vec<&Arc<Path>> = under.filter(|it| self.package_dir(it) == dir).collect();
            Tree::grow(self.layout, dir, self.manifest(dir), &own)
        };
        self.folders.get(dir.as_os_str())?.tree.get_or_init(grow).get(file)
    }

    /// The crates that a file can name, each with its root if that is in the project.
    fn crates(&self, file: &Path) -> Vec<(&SmolStr, Option<&Arc<Path>>)> {
        let Some(manifest) = self.manifest(self.package_dir(file)) else { return Vec::new() };
        let is_outside = |root| self.module(file).is_some_and(|it| it.root != root);
        let own = manifest.library.iter().filter(|it| is_outside(it.1.clone()));
        let others = manifest.dependencies.iter().map(|it| {
            let library = it.dir.as_ref().and_then(|dir| self.manifest(dir)?.library.as_ref());
            (
                library.filter(|_| !it.is_renamed).map_or(&it.name, |it| &it.0),
                library.map(|it| &it.1),
            )
        });
        own.map(|(name, root)| (name, Some(root))).chain(others).collect()
    }

    /// Several for modules of one name under `#[cfg]`.
    fn children(&self, (file, inline): &Place, name: &str) -> Vec<Arc<Path>> {
        let Some((facts, module)) = facts_of(self.layout, file).zip(self.module(file)) else {
            return Vec::new();
        };
        let is_it = |it: &Declaration<'_>| {
            it.names.iter().copied().eq(inline.iter().map(SmolStr::as_str).chain([name]))
        };
        let declared = facts
            .imports
            .iter()
            .filter(|it| it.specifier.contains(name))
            .filter_map(|it| Declaration::of(&it.specifier));
        let mut files: Vec<Arc<Path>> =
            declared.filter(is_it).filter_map(|it| it.find(self.layout, file, module)).collect();
        files.sort();
        files.dedup();
        files
    }

    /// Whether a file's top has the name for something other than a module in a file of its own.
    fn has_item(&self, file: &Path, name: &str) -> bool {
        facts_of(self.layout, file).is_some_and(|facts| {
            let mut tops = facts
                .definitions
                .iter()
                .filter(|it| it.parent.is_none() && it.kind != DefinitionKind::Extension);
            let mut imports = facts.imports.iter().filter(|it| !it.is_implied);
            tops.any(|it| it.name == name)
                || imports.any(|it| matches!(&it.binds, Binds::Name(bound) if bound == name))
        })
    }

    /// Whether a path may start with the name, as one of the file's own.
    fn starts_here(&self, file: &Path, name: &str) -> bool {
        let is_from_itself =
            |it: &Import| it.specifier.trim_start_matches("::").split("::").next() == Some(name);
        facts_of(self.layout, file).is_some_and(|facts| {
            let mut tops = facts.definitions.iter().filter(|it| it.parent.is_none());
            let is_bound = |it: &&Import| matches!(&it.binds, Binds::Name(bound) if bound == name);
            tops.any(|it| {
                it.name == name
                    && !matches!(it.kind, DefinitionKind::Function | DefinitionKind::Extension)
            }) || facts.imports.iter().filter(is_bound).any(|it| !is_from_itself(it))
        })
    }

    fn walk(&self, mut place: Place, path: &[&str]) -> Target {
        let owned = |names: &[&str]| names.iter().map(|it| SmolStr::from(*it)).collect::<Vec<_>>();
        for (at, name) in path.iter().enumerate() {
            if *name == "super" {
                if place.1.pop().is_none() {
                    let Some(parent) = self.module(&place.0).and_then(|it| it.parent.clone())
                    else {
                        return Target::External("super".into());
                    };
                    place = parent;
                }
                continue;
            }
            let mut files = self.children(&place, name);
            // A module and a function may share a name, and `use` takes both.
            let is_shared =
                at + 1 == path.len() && place.1.is_empty() && self.has_item(&place.0, name);
            if files.len() > 1 {
                return Target::Module { files: files.into(), names: owned(&path[at + 1..]) };
            }
            match files.pop().filter(|_| !is_shared) {
                Some(file) => place = (file, Vec::new()),
                None => place.1.push((*name).into()),
            }
        }
        Target::file(place.0, place.1)
    }

    /// Macros are exported at the root, whichever file defines them.
    fn exported_macros(&self, root: &Path) -> Vec<Implicit> {
        let dir = self.package_dir(root);
        let sources =
            self.layout.sources.iter().filter(|it| it.0.starts_with(dir) && **it.0 != *root);
        let macros = sources.flat_map(|(path, facts)| {
            // Every other function of a module has a signature.
            let is_macro =
                |it: &&Definition| it.kind == DefinitionKind::Function && it.signatures.is_empty();
            facts.definitions.iter().filter(is_macro).map(move |it| (*path, it))
        });
        let own = macros.filter(|(path, _)| self.module(path).is_some_and(|it| *it.root == *root));
        own.map(|(path, it)| Implicit {
            binds: Binds::Name(it.name.clone()),
            target: Target::file(path.clone(), vec![it.name.clone()]),
            visibility: it.visibility,
        })
        .collect()
    }
}

impl Resolver for Crates<'_> {
    fn resolve(&self, from: &Path, import: &Import) -> Target {
        let Some(module) = self.module(from) else { return Target::Missing };
        if let Some(declared) = Declaration::of(&import.specifier) {
            let file = declared.find(self.layout, from, module);
            return file.map_or(Target::Missing, |it| Target::file(it, Vec::new()));
        }
        let specifier = import.specifier.trim_start_matches("::");
        let path: Vec<&str> =
            specifier.split("::").chain(import.names.iter().map(SmolStr::as_str)).collect();
        let (here, root) = ((from.into(), Vec::new()), (module.root.clone(), Vec::new()));
        let is_local = specifier == import.specifier;
        match path[0] {
            "crate" => return self.walk(root, &path[1..]),
            "self" => return self.walk(here, &path[1..]),
            "super" => return self.walk(here, &path),
            first if is_local && self.starts_here(from, first) => return self.walk(here, &path),
            _ => {}
        }
        let crates = self.crates(from);
        let manifest = self.manifest(self.package_dir(from));
        let has_globs = || {
            facts_of(self.layout, from).is_some_and(|it| {
                it.imports.iter().any(|it| it.binds == Binds::All && it != import)
            })
        };
        match crates.iter().find(|it| it.0 == path[0]) {
            Some((_, Some(root))) => self.walk(((*root).clone(), Vec::new()), &path[1..]),
            None if BUILT_IN.contains(&path[0]) => Target::External(path[0].into()),
            None if manifest.is_some_and(|it| it.is_2015)
                && self.starts_here(&module.root, path[0]) =>
            {
                self.walk(root, &path)
            }
            None if is_local && path[0].starts_with(char::is_uppercase) && has_globs() => {
                self.walk(here, &path)
            }
            _ => Target::External(path[0].into()),
        }
    }

    fn surroundings(&self, path: &Path, _: &Facts) -> Surroundings {
        let module = self.module(path);
        let named = |(name, root): (&SmolStr, Option<&Arc<Path>>)| {
            let target = Target::file(root?.clone(), Vec::new());
            Some(Implicit {
                binds: Binds::Name(name.clone()),
                target,
                visibility: Visibility::Private,
            })
        };
        let mut implicit: Vec<Implicit> = self.crates(path).into_iter().filter_map(named).collect();
        let manifest = self.manifest(self.package_dir(path));
        if manifest.and_then(|it| it.library.as_ref()).is_some_and(|it| *it.1 == *path) {
            implicit.extend(self.exported_macros(path));
        }
        Surroundings {
            implicit,
            package: manifest.map(|it| it.package.clone()),
            public_name: module.and_then(|it| it.public_name.clone()),
            circle: module.map(|it| it.root.clone()),
        }
    }
}
