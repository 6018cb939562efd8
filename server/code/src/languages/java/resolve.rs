//! From a package's name to its files.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use super::modules::module;
use crate::facts::{Binds, Facts, Import, Visibility};
use crate::languages::nearest::Nearest;
use crate::languages::{Implicit, Layout, Resolver, Surroundings, Target};

type Files = Arc<[Arc<Path>]>;
/// A folder, a package's name, and whether its tests count.
type View = (Arc<Path>, String, bool);
type TypeName<'a> = (&'a str, &'a str);
type Source<'a> = (&'a Arc<Path>, &'a Facts);

pub(super) struct Packages<'a> {
    layout: Layout<'a>,
    modules: Nearest<'a>,
    by_name: HashMap<&'a str, Vec<Source<'a>>>,
    /// By package and the name of a type at the top of a file.
    by_type: HashMap<TypeName<'a>, Vec<Source<'a>>>,
    /// What each folder sees of a package.
    seen: Mutex<HashMap<View, Files>>,
}

impl<'a> Packages<'a> {
    pub(super) fn new(layout: Layout<'a>) -> Self {
        let (mut by_name, mut by_type) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for &(path, facts) in layout.sources {
            by_name.entry(package(facts)).or_default().push((path, facts));
            let tops =
                facts.definitions.iter().filter(|it| it.parent.is_none()).map(|it| &*it.name);
            // The file's own name stands for its type while that is half typed.
            let names: HashSet<&str> =
                tops.chain(path.file_stem().and_then(|it| it.to_str())).collect();
            for name in names {
                by_type.entry((package(facts), name)).or_default().push((path, facts));
            }
        }
        Self {
            layout,
            modules: Nearest::new(layout, module),
            by_name,
            by_type,
            seen: Default::default(),
        }
    }

    /// A module's own files hide those of the same name in others.
    fn visible(&self, from: &Path, sources: &[Source<'a>], with_tests: bool) -> Files {
        let home = self.modules.of(from);
        let sources = || sources.iter().filter(|it| with_tests || !it.1.is_test).map(|it| it.0);
        let is_own = |path: &Path| self.modules.of(path) == home;
        let own: HashSet<_> = sources().filter(|it| is_own(it)).map(|it| it.file_name()).collect();
        sources().filter(|it| is_own(it) || !own.contains(&it.file_name())).cloned().collect()
    }

    fn files(&self, from: &Path, package: &str, with_tests: bool) -> Option<Files> {
        let (dir, mut sources) = (from.parent()?, self.by_name.get(package)?.iter().copied());
        let key = (dir.into(), package.to_owned(), with_tests);
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        // Files without a package are unrelated, unless they stand together.
        let is_near = |it: &Source<'a>| {
            !package.is_empty()
                || it.0.parent() == Some(dir)
                || self.modules.of(it.0).is_some_and(|it| Some(it) == self.modules.of(from))
        };
        let files = seen.entry(key).or_insert_with(|| {
            self.visible(from, &sources.by_ref().filter(is_near).collect::<Vec<_>>(), with_tests)
        });
        Some(files.clone())
    }

    /// The package is the project's. A test may use a library's, or what the build generates.
    fn is_own(&self, from: &Path, import: &Import) -> bool {
        let sources = self.by_name.get(&*import.specifier).map_or(&[][..], Vec::as_slice);
        let file = format!("{}.java", import.names[0]);
        let is_skipped = |it: &Source<'_>| self.layout.files.exists(&it.0.with_file_name(&file));
        self.layout.facts(from).is_some_and(|it| !it.is_test)
            && sources.iter().find(|it| !it.1.is_test).is_some_and(|it| !is_skipped(it))
    }

    /// The files of `import package.*`, without those that the importer's own package hides.
    fn on_demand(&self, from: &Path, name: &str) -> Option<Files> {
        let facts = self.layout.facts(from)?;
        let is_hidden = |path: &Path| {
            let stem = path.file_stem().and_then(|it| it.to_str()).unwrap_or_default();
            name != package(facts) && self.by_type.contains_key(&(package(facts), stem))
        };
        let files = self.files(from, name, facts.is_test).filter(|it| !it.is_empty())?;
        Some(files.iter().filter(|it| !is_hidden(it)).cloned().collect())
    }
}

impl Resolver for Packages<'_> {
    fn resolve(&self, from: &Path, import: &Import) -> Target {
        let external = || Target::External(import.specifier.clone());
        let files = match import.names.first() {
            Some(name) => match self.by_type.get(&(&*import.specifier, &**name)) {
                Some(sources) => Some(self.visible(from, sources, true)),
                None if self.is_own(from, import) => return Target::Missing,
                None => None,
            },
            None => self.on_demand(from, &import.specifier),
        };
        files.map_or_else(external, |files| Target::Module { files, names: import.names.clone() })
    }

    fn surroundings(&self, path: &Path, facts: &Facts) -> Surroundings {
        let name = package(facts);
        let siblings = self.files(path, name, facts.is_test).map(|files| Implicit {
            binds: Binds::All,
            target: Target::Module { files, names: Vec::new() },
            visibility: Visibility::Public,
        });
        let is_offered =
            !facts.is_test && !name.is_empty() && !name.split('.').any(|it| it == "internal");
        Surroundings {
            implicit: Vec::from_iter(siblings),
            package: self.modules.of(path),
            public_name: is_offered.then(|| name.into()),
            circle: Some(Path::new(name).into()),
        }
    }
}

fn package(facts: &Facts) -> &str {
    facts.namespace.as_deref().unwrap_or_default()
}
