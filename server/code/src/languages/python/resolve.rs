//! From a dotted name to a module's file.

use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::facts::{Binds, Facts, Import, Visibility};
use crate::languages::{Implicit, Layout, Resolver, Surroundings, Target};

pub(super) struct Modules<'a> {
    layout: Layout<'a>,
}

impl<'a> Modules<'a> {
    pub(super) fn new(layout: Layout<'a>) -> Self {
        Self { layout }
    }

    fn module(&self, dir: &Path, dotted: &str) -> Option<&Arc<Path>> {
        let path = dotted.split('.').fold(dir.to_owned(), |path, name| path.join(name));
        let files =
            [path.join("__init__.py"), path.with_extension("py"), path.with_extension("pyi")];
        files
            .iter()
            .take(if dotted.is_empty() { 1 } else { 3 })
            .find_map(|it| self.layout.source(it))
    }

    /// The folders that may be on `sys.path` for a file, nearest first.
    fn roots<'p>(&self, from: &'p Path) -> impl Iterator<Item = &'p Path> {
        let above = from.ancestors().skip(1).take_while(|it| it.starts_with(self.layout.root));
        above.filter(|it| self.module(it, "").is_none())
    }
}

impl Resolver for Modules<'_> {
    fn resolve(&self, from: &Path, import: &Import) -> Target {
        let dotted = import.specifier.trim_start_matches('.');
        let dots = import.specifier.len() - dotted.len();
        let in_dir = |dir: &Path| {
            let inner = import.names.first().and_then(|name| {
                self.module(dir, format!("{dotted}.{name}").trim_start_matches('.'))
            });
            let outer =
                || Some(Target::file(self.module(dir, dotted)?.clone(), import.names.clone()));
            inner.map(|it| Target::file(it.clone(), Vec::new())).or_else(outer)
        };
        if dots > 0 {
            return from.ancestors().nth(dots).and_then(in_dir).unwrap_or(Target::Missing);
        }
        let found =
            self.roots(from).find_map(|dir| in_dir(dir).or_else(|| in_dir(&dir.join("src"))));
        let top = dotted.split('.').next().unwrap_or(dotted);
        let is_own = || self.roots(from).any(|dir| self.module(dir, top).is_some());
        found.unwrap_or_else(
            || if is_own() { Target::Missing } else { Target::External(top.into()) },
        )
    }

    fn surroundings(&self, path: &Path, _: &Facts) -> Surroundings {
        let (dir, is_package) = (path.parent().unwrap_or(path), path.ends_with("__init__.py"));
        let entries = if is_package { self.layout.files.entries(dir) } else { Vec::new() };
        let child = |name: &str| {
            let target = Target::file(
                self.module(dir, name).filter(|it| ***it != *path)?.clone(),
                Vec::new(),
            );
            Some(Implicit {
                binds: Binds::Name(name.into()),
                target,
                visibility: Visibility::Internal,
            })
        };
        let implicit =
            entries.iter().filter_map(|it| child(it.name.trim_end_matches(".py"))).collect();
        let module = if is_package { dir.to_owned() } else { path.with_extension("") };
        let inside = self.roots(path).next().and_then(|root| module.strip_prefix(root).ok());
        let names: Vec<&str> = inside.into_iter().flatten().filter_map(|it| it.to_str()).collect();
        let public_name =
            names.iter().all(|it| !it.starts_with('_')).then(|| SmolStr::from(names.join(".")));
        Surroundings { implicit, public_name, ..Surroundings::default() }
    }
}
