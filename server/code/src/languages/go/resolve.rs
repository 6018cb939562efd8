//! From an import path to a package's files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use forewarn_base::folded;
use smol_str::SmolStr;

use super::manifest::Manifest;
use super::{is_version, usual_name};
use crate::facts::{Binds, Facts, Import, Visibility};
use crate::languages::{Implicit, Layout, Package, Resolver, Surroundings, Target};

type Files = Arc<[Arc<Path>]>;

pub(super) struct Packages<'a> {
    layout: Layout<'a>,
    /// Every folder that holds a source at any depth.
    folders: HashMap<&'a Path, Folder<'a>>,
}

#[derive(Default)]
struct Folder<'a> {
    sources: Vec<(&'a Arc<Path>, &'a Facts)>,
    /// By name, and by whether tests are included.
    packages: OnceLock<HashMap<(&'a str, bool), Files>>,
    module: OnceLock<Option<Module>>,
    generated: OnceLock<Vec<Implicit>>,
}

struct Module {
    dir: PathBuf,
    package: Arc<Package>,
    required: Vec<String>,
    /// The modules that it finds on disk: itself, those of its workspace, and replacements.
    local: Vec<(String, PathBuf)>,
}

impl<'a> Folder<'a> {
    fn files(&self, package: &str, with_tests: bool) -> Option<Files> {
        let packages = self.packages.get_or_init(|| {
            let mut all: HashMap<(&str, bool), Vec<Arc<Path>>> = HashMap::new();
            for &(path, facts) in &self.sources {
                for with_tests in [true, facts.is_test] {
                    let files = all.entry((name_of(facts), with_tests)).or_default();
                    files.extend((files.last() != Some(path)).then(|| path.clone()));
                }
            }
            all.into_iter().map(|(key, files)| (key, files.into())).collect()
        });
        packages.get(&(package, with_tests)).cloned()
    }

    /// Scripts that a build tag excludes may stand beside the package, as `main`.
    fn importable(&self) -> Option<&'a str> {
        let names = self.sources.iter().filter(|it| !it.1.is_test).map(|it| name_of(it.1));
        names.min_by_key(|it| matches!(*it, "main" | "documentation" | "ignore" | ""))
    }
}

impl<'a> Packages<'a> {
    pub(super) fn new(layout: Layout<'a>) -> Self {
        let mut folders: HashMap<&Path, Folder<'_>> = HashMap::new();
        for &(path, facts) in layout.sources {
            let Some(dir) = path.parent() else { continue };
            if !folders.contains_key(dir) {
                dir.ancestors().for_each(|it| _ = folders.entry(it).or_default());
            }
            folders.entry(dir).or_default().sources.push((path, facts));
        }
        Self { layout, folders }
    }

    fn manifest(&self, dir: &Path, name: &str) -> Option<Manifest> {
        Some(Manifest::parse(&self.layout.files.text(&dir.join(name)).ok()?, dir))
    }

    fn module_of(&self, path: &Path) -> Option<&Module> {
        let at = |dir| self.folders.get(dir)?.module.get_or_init(|| self.read_module(dir)).as_ref();
        path.ancestors().skip(1).find_map(at)
    }

    fn read_module(&self, dir: &Path) -> Option<Module> {
        let own = self.manifest(dir, "go.mod")?;
        let name = own.module?;
        let work = dir.ancestors().find_map(|it| self.manifest(it, "go.work"));
        let work = work.filter(|it| it.used.iter().any(|it| it == dir)).unwrap_or_default();
        let used = work.used.into_iter();
        let used = used.filter_map(|it| Some((self.manifest(&it, "go.mod")?.module?, it)));
        let local = own.replaced.into_iter().chain(work.replaced).chain(used);
        let local = local.chain([(name.clone(), dir.to_owned())]).collect();
        // A command at the top marks an application, and a path without a host cannot be fetched.
        let is_command = self.folders.get(dir).and_then(Folder::importable) == Some("main");
        let host = name.split('/').next().unwrap_or_default();
        let is_library =
            self.folders.get(dir).and_then(Folder::importable).is_some() || !self.has_command(dir);
        let is_published = host.contains('.') && !is_command && is_library;
        let package =
            Package { name: name.into(), manifest: dir.join("go.mod").into(), is_published };
        Some(Module {
            dir: dir.to_owned(),
            package: Arc::new(package),
            required: own.required,
            local,
        })
    }

    fn has_command(&self, dir: &Path) -> bool {
        let is_aside = |it: &str| {
            it.contains("example")
                || matches!(it, "internal" | "tools" | "scripts" | "hack" | "testdata")
        };
        self.folders.iter().any(|(path, folder)| {
            folder.importable() == Some("main")
                && path
                    .strip_prefix(dir)
                    .is_ok_and(|it| !it.iter().filter_map(|it| it.to_str()).any(is_aside))
        })
    }

    /// The longest module path wins, so a nested module that is only required is not on disk.
    fn folder_of(&self, from: &Path, specifier: &str) -> Result<PathBuf, SmolStr> {
        if specifier.starts_with('.') {
            return Ok(folded(&from.parent().unwrap_or(from).join(specifier)));
        }
        let Some(module) = self.module_of(from) else { return Err(module_path(specifier)) };
        let required = module.required.iter().map(|it| (it, None));
        let local = module.local.iter().map(|(path, dir)| (path, Some(dir)));
        let holds = |path: &str| {
            specifier.strip_prefix(path).is_some_and(|it| it.is_empty() || it.starts_with('/'))
        };
        match required.chain(local).filter(|it| holds(it.0)).max_by_key(|it| it.0.len()) {
            Some((path, Some(dir))) if dir.starts_with(self.layout.root) || *dir == module.dir => {
                Ok(dir.join(specifier[path.len()..].trim_start_matches('/')))
            }
            Some((path, _)) => Err(path.into()),
            None => Err(module_path(specifier)),
        }
    }

    /// The Go files of a folder that are not indexed, such as generated ones.
    fn unread(&self, dir: &Path) -> Vec<Arc<Path>> {
        let paths = self.layout.files.entries(dir).into_iter().map(|it| dir.join(it.name.as_str()));
        let is_unread = |it: &PathBuf| {
            it.extension().is_some_and(|it| it == "go") && self.layout.source(it).is_none()
        };
        paths.filter(is_unread).map(Into::into).collect()
    }

    /// What generated files declare, so that a name that moves into one is not lost.
    fn generated(&self, dir: &Path) -> &[Implicit] {
        const MOST_NAMES: usize = 500;
        let declared = |path: Arc<Path>| {
            let text = self.layout.files.text(&path).unwrap_or_default();
            let rests = text.lines().filter_map(|it| {
                ["func ", "type ", "var ", "const "].iter().find_map(|word| it.strip_prefix(word))
            });
            let names =
                rests.filter_map(|it| it.split([' ', '(', '[']).next()).filter(|it| !it.is_empty());
            let implicit = |name: &str| Implicit {
                binds: Binds::Name(name.into()),
                target: Target::file(path.clone(), vec![name.into()]),
                visibility: Visibility::Public,
            };
            names.take(MOST_NAMES).map(implicit).collect::<Vec<Implicit>>()
        };
        let read = || self.unread(dir).into_iter().flat_map(declared).take(MOST_NAMES).collect();
        self.folders.get(dir).map_or(&[], |it| it.generated.get_or_init(read))
    }

    /// A package whose name is not the one that its path suggests.
    fn misnamed(&self, from: &Path, import: &Import) -> Option<Implicit> {
        let usual = usual_name(&import.specifier);
        let folder = self.folders.get(&*self.folder_of(from, &import.specifier).ok()?)?;
        let name = folder.importable()?;
        (name != usual && import.binds == Binds::Name(usual.into())).then(|| Implicit {
            binds: Binds::Name(name.into()),
            target: self.resolve(from, import),
            visibility: Visibility::Private,
        })
    }
}

impl Resolver for Packages<'_> {
    fn resolve(&self, from: &Path, import: &Import) -> Target {
        let dir = match self.folder_of(from, &import.specifier) {
            Ok(dir) => dir,
            Err(module) => return Target::External(module),
        };
        // A package's external tests see what its own test files export.
        let with_tests = from.parent() == Some(&dir);
        let files = self.folders.get(&*dir).and_then(|it| it.files(it.importable()?, with_tests));
        let files = files.unwrap_or_else(|| self.unread(&dir).into());
        if files.is_empty() { Target::Missing } else { Target::Module { files, names: Vec::new() } }
    }

    fn surroundings(&self, path: &Path, facts: &Facts) -> Surroundings {
        let dir = path.parent().unwrap_or(path);
        let siblings = self.folders.get(dir).and_then(|it| it.files(name_of(facts), facts.is_test));
        let siblings = siblings.map(|files| Implicit {
            binds: Binds::All,
            target: Target::Module { files, names: Vec::new() },
            visibility: Visibility::Public,
        });
        let misnamed = facts.imports.iter().filter_map(|it| self.misnamed(path, it));
        let module = self.module_of(path);
        let is_offered = !facts.is_test && name_of(facts) != "main";
        Surroundings {
            implicit: misnamed.chain(siblings).chain(self.generated(dir).iter().cloned()).collect(),
            package: module.map(|it| it.package.clone()),
            public_name: module.filter(|_| is_offered).and_then(|it| import_path(it, dir)),
            circle: Some(dir.into()),
        }
    }
}

fn name_of(facts: &Facts) -> &str {
    facts.namespace.as_deref().unwrap_or_default()
}

/// Nothing for a folder that other modules cannot import.
fn import_path(module: &Module, dir: &Path) -> Option<SmolStr> {
    let inside = dir.strip_prefix(&module.dir).ok()?.iter().filter_map(|it| it.to_str());
    let parts: Vec<&str> = module.package.name.split('/').chain(inside).collect();
    let is_closed =
        |it: &&str| matches!(*it, "internal" | "testdata") || it.starts_with(['_', '.']);
    (!parts.iter().any(is_closed)).then(|| parts.join("/").into())
}

/// A guess, for a module that `go.mod` does not list.
fn module_path(specifier: &str) -> SmolStr {
    let parts: Vec<&str> = specifier.split('/').collect();
    let length = 3 + usize::from(parts.get(3).is_some_and(|it| is_version(it)));
    if parts[0].contains('.') {
        parts[..length.min(parts.len())].join("/").into()
    } else {
        specifier.into()
    }
}
