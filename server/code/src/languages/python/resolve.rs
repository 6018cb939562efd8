//! From a dotted name to a module's file.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use smol_str::SmolStr;

use super::manifest::Manifest;
use super::standard::is_standard;
use crate::facts::{Binds, Facts, Import, Visibility};
use crate::languages::{Implicit, Layout, Resolver, Surroundings, Target};

/// Modules that have no source in the index: generated, ignored by git, or compiled.
const UNINDEXED: [&str; 4] = ["py", "pyx", "so", "pyd"];

pub(super) struct Modules<'a> {
    layout: Layout<'a>,
    manifests: Mutex<HashMap<PathBuf, Option<Arc<Manifest>>>>,
    /// By the name of each module and folder, the folders that hold one.
    holders: OnceLock<HashMap<&'a OsStr, BTreeSet<&'a Path>>>,
}

impl<'a> Modules<'a> {
    pub(super) fn new(layout: Layout<'a>) -> Self {
        Self { layout, manifests: Mutex::default(), holders: OnceLock::new() }
    }

    fn manifest(&self, dir: &Path) -> Option<Arc<Manifest>> {
        let mut all = self.manifests.lock().unwrap_or_else(PoisonError::into_inner);
        let read = || Manifest::read(self.layout.files, dir).map(Arc::new);
        all.entry(dir.to_owned()).or_insert_with(read).clone()
    }

    fn above<'p>(&self, path: &'p Path) -> impl Iterator<Item = &'p Path> {
        path.ancestors().skip(1).take_while(|it| it.starts_with(self.layout.root))
    }

    fn package(&self, dir: &Path) -> Option<&Arc<Path>> {
        ["__init__.py", "__init__.pyi"].iter().find_map(|it| self.layout.source(&dir.join(it)))
    }

    /// A source comes before the stub beside it.
    fn module(&self, path: &Path) -> Option<&Arc<Path>> {
        let file = |ending| self.layout.source(&path.with_added_extension(ending));
        self.package(path).or_else(|| file("py")).or_else(|| file("pyi"))
    }

    fn unindexed(&self, path: &Path) -> Option<Arc<Path>> {
        let (dir, name) = (path.parent()?, path.file_name()?.to_str()?);
        let is_it = |file: &str| {
            file.split('.').next() == Some(name)
                && UNINDEXED.iter().any(|it| file.rsplit_once('.').is_some_and(|end| end.1 == *it))
        };
        let file = self.layout.files.entries(dir).into_iter().find(|it| is_it(&it.name));
        let package = || Some(path.join("__init__.py")).filter(|it| self.layout.files.exists(it));
        file.map(|it| dir.join(it.name)).or_else(package).map(Into::into)
    }

    fn facts(&self, path: &Path) -> Option<&Facts> {
        let at = self.layout.sources.binary_search_by(|(it, _)| (***it).cmp(path)).ok()?;
        Some(self.layout.sources[at].1)
    }

    fn holds_sources(&self, dir: &Path) -> bool {
        let at = self.layout.sources.partition_point(|(it, _)| ***it < *dir);
        self.layout.sources.get(at).is_some_and(|(it, _)| it.starts_with(dir))
    }

    /// The folders that may be on `sys.path` for a file, likeliest first.
    fn roots(&self, from: &Path) -> Vec<PathBuf> {
        let (mut likely, mut unlikely) = (Vec::new(), Vec::new());
        for dir in self.above(from) {
            let is_project = self.layout.source(&dir.join("manage.py")).is_some();
            if let Some(manifest) = self.manifest(dir) {
                likely.extend(manifest.roots.iter().cloned());
            } else if self.package(dir).is_none() || is_project {
                // Inside a package, a folder without `__init__` is more likely a package too.
                let is_inside = self.above(dir).any(|it| self.package(it).is_some());
                if is_inside && !is_project { &mut unlikely } else { &mut likely }
                    .extend([dir.to_owned(), dir.join("src")]);
            } else if dir == self.layout.root {
                unlikely.push(dir.to_owned());
            }
        }
        [likely, unlikely].concat()
    }

    /// The roots of the project's packages that ship a module of this name.
    fn shipping(&self, top: &str) -> Vec<PathBuf> {
        let holders = self.holders.get_or_init(|| {
            let mut all: HashMap<&OsStr, BTreeSet<&Path>> = HashMap::new();
            for (path, _) in self.layout.sources {
                for it in path.ancestors().take_while(|it| it.starts_with(self.layout.root)) {
                    let Some((name, dir)) = it.file_stem().zip(it.parent()) else { break };
                    if !all.entry(name).or_default().insert(dir) {
                        break;
                    }
                }
            }
            all
        });
        let ships = |dir: &&&Path| {
            let (path, is_outermost) = (dir.join(top), self.package(dir).is_none());
            let is_package = self.package(&path).is_some();
            let manifest = self.above(&path).find_map(|it| self.manifest(it));
            is_package && path == self.layout.root
                || manifest.is_some_and(|it| {
                    is_outermost
                        && it.roots.iter().any(|it| it == **dir)
                        && it.ships(dir, top, is_package)
                })
        };
        let all = holders.get(OsStr::new(top)).into_iter().flatten();
        all.filter(ships).map(|it| it.to_path_buf()).collect()
    }

    /// `path` is the module's, without an ending.
    fn target(&self, path: &Path, import: &Import, from: &Path) -> Option<Target> {
        let is_folder = import.specifier.ends_with('.');
        let module = if is_folder { self.package(path) } else { self.module(path) };
        let inner =
            import.names.first().and_then(|it| Some((it, self.module(&path.join(it.as_str()))?)));
        let Some((name, inner)) = inner else {
            return Some(Target::file(module?.clone(), import.names.clone()));
        };
        // After `from .run import run`, the package's `run` is the function.
        let hides_it = |it: &Import| {
            matches!(&it.binds, Binds::Name(bound) if bound == name)
                && it.names == import.names
                && it.specifier.rsplit('.').next() == Some(name)
                && it.specifier.contains('.')
        };
        let facts = module.filter(|it| ***it != *from).and_then(|it| self.facts(it));
        let is_hidden = facts.is_some_and(|it| it.imports.iter().any(hides_it));
        Some(Target::file(inner.clone(), if is_hidden { import.names.clone() } else { Vec::new() }))
    }

    /// For a module of the project that has no file in the index.
    fn fallback(&self, path: &Path, import: &Import) -> Target {
        match self.unindexed(path) {
            Some(file) => Target::file(file, import.names.clone()),
            // A bare folder has no names but its modules.
            None if self.holds_sources(path) && import.names.is_empty() => {
                Target::External(import.specifier.clone())
            }
            None => Target::Missing,
        }
    }

    /// How the users of a package import a file of it.
    fn public_name(&self, path: &Path, manifest: Option<&Manifest>) -> Option<SmolStr> {
        let is_package = path.file_stem()? == "__init__";
        let module = if is_package { path.parent()?.to_owned() } else { path.with_extension("") };
        let root = match manifest {
            Some(manifest) => {
                manifest.roots.iter().find(|it| module.starts_with(it) && **it != module)?.as_path()
            }
            None => self.above(path).filter(|it| self.package(it).is_some()).last()?.parent()?,
        };
        let names: Vec<&str> =
            module.strip_prefix(root).ok()?.iter().filter_map(OsStr::to_str).collect();
        let is_shipped = manifest.is_none_or(|it| {
            it.ships(root, names[0], self.package(&root.join(names[0])).is_some())
        });
        let is_public = |it: &&str| {
            it.starts_with(char::is_alphabetic)
                && it.chars().all(|it| it.is_alphanumeric() || it == '_')
        };
        let is_own_source = self.module(&module).is_some_and(|it| **it == *path);
        (is_shipped && is_own_source && names.iter().all(is_public)).then(|| names.join(".").into())
    }

    /// A package's modules, which become its attributes as they are imported.
    fn children(&self, dir: &Path) -> Vec<Implicit> {
        let start = self.layout.sources.partition_point(|(it, _)| ***it < *dir);
        let inside =
            self.layout.sources[start..].iter().map_while(|(it, _)| it.strip_prefix(dir).ok());
        let names: BTreeSet<&str> =
            inside.filter_map(|it| it.iter().next()?.to_str()?.split('.').next()).collect();
        let child = |name: &str| {
            let file = self.module(&dir.join(name)).filter(|_| !matches!(name, "__init__" | ""))?;
            let (binds, target) =
                (Binds::Name(name.into()), Target::file(file.clone(), Vec::new()));
            Some(Implicit { binds, target, visibility: Visibility::Internal })
        };
        names.into_iter().filter_map(child).collect()
    }
}

impl Resolver for Modules<'_> {
    fn resolve(&self, from: &Path, import: &Import) -> Target {
        let dotted = import.specifier.trim_start_matches('.');
        let names = dotted.split('.').filter(|it| !it.is_empty());
        let under = |dir: &Path| names.clone().fold(dir.to_owned(), |path, name| path.join(name));
        let dots = import.specifier.len() - dotted.len();
        if dots > 0 {
            let Some(path) = from.ancestors().nth(dots).map(under) else { return Target::Missing };
            return self
                .target(&path, import, from)
                .unwrap_or_else(|| self.fallback(&path, import));
        }
        let top = dotted.split('.').next().unwrap_or(dotted);
        if is_standard(top) {
            return Target::External(top.into());
        }
        let mut roots = self.roots(from);
        // `celery.py` does not import itself.
        roots.retain(|it| {
            self.module(&it.join(top)).is_none_or(|it| **it != *from || it.ends_with("__init__.py"))
        });
        let find =
            |roots: &[PathBuf]| roots.iter().find_map(|it| self.target(&under(it), import, from));
        let found = find(&roots).or_else(|| {
            roots.extend(self.shipping(top));
            find(&roots)
        });
        found.unwrap_or_else(|| {
            match roots.iter().find(|it| self.package(&it.join(top)).is_some()) {
                Some(root) => self.fallback(&under(root), import),
                None => Target::External(top.into()),
            }
        })
    }

    fn surroundings(&self, path: &Path, facts: &Facts) -> Surroundings {
        let dir = path.parent().unwrap_or(path);
        let is_package = path.file_stem().is_some_and(|it| it == "__init__");
        let mut implicit = if is_package { self.children(dir) } else { Vec::new() };
        // A module that makes its names as it runs may spell them in its stub.
        let stub = self.layout.source(&path.with_extension("pyi"));
        implicit.extend(stub.filter(|it| facts.is_open && ***it != *path).map(|it| Implicit {
            binds: Binds::All,
            target: Target::file(it.clone(), Vec::new()),
            visibility: Visibility::Internal,
        }));
        let manifest = self.above(path).find_map(|it| self.manifest(it));
        let public_name = self.public_name(path, manifest.as_deref()).filter(|_| !facts.is_test);
        let package = manifest.map(|it| it.package.clone());
        Surroundings { implicit, package, public_name, ..Surroundings::default() }
    }
}
