//! From a `require` or a constant to its files.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::{Snapshot, folded};
use smol_str::SmolStr;

use super::TOP;
use super::constants::{Constants, Definer, nesting, owner_at};
use crate::facts::{Binds, DefinitionKind, Facts, Import, Visibility};
use crate::languages::nearest::Nearest;
use crate::languages::{Implicit, Layout, Package, Resolver, Surroundings, Target};

/// The folders that are on the load path, besides those in a Rails application's `app`.
const LOADED: [&str; 4] = ["lib", "spec", "test", "."];

pub(super) struct Loader<'a> {
    layout: Layout<'a>,
    gems: Nearest<'a>,
    constants: Constants<'a>,
    /// The files in every `lib` and `app/*`, by the name that `require` takes.
    libraries: HashMap<PathBuf, Vec<&'a Arc<Path>>>,
}

/// A written path, as far as the project defines it.
struct Meant<'a> {
    /// Where its first name is.
    scope: Vec<SmolStr>,
    /// Of its longest start that is defined, with that start's last name.
    definers: Vec<Definer<'a>>,
    name: SmolStr,
    is_whole: bool,
}

impl<'a> Loader<'a> {
    pub(super) fn new(layout: Layout<'a>) -> Self {
        let mut libraries: HashMap<PathBuf, Vec<_>> = HashMap::new();
        for (path, _) in layout.sources {
            let dirs = path.ancestors().skip(1).take_while(|it| *it != layout.root);
            let dirs = dirs.filter(|it| {
                it.ends_with("lib")
                    || it.parent().is_some_and(|it| it.ends_with("app") && it != layout.root)
            });
            for name in dirs.filter_map(|it| path.strip_prefix(it).ok()) {
                libraries.entry(name.to_owned()).or_default().push(*path);
            }
        }
        Self {
            layout,
            gems: Nearest::new(layout, package),
            constants: Constants::new(layout),
            libraries,
        }
    }

    /// Another application's code is never loaded, but a gem's may be.
    fn can_load(&self, from: &Path, path: &Path) -> bool {
        self.gems.of(path).is_none_or(|it| {
            is_gem(&it) || it.manifest.parent().is_some_and(|it| from.starts_with(it))
        })
    }

    /// A test's classes count only where no others have the name.
    fn definers(&self, from: &Path, facts: &Facts, names: &[SmolStr]) -> Vec<Definer<'a>> {
        let all = self.constants.definers(names).iter().copied();
        let mut all: Vec<Definer<'a>> = all
            .filter(|it| (facts.is_test || !it.is_test) && self.can_load(from, it.path))
            .collect();
        if all.iter().any(|it| !it.is_test) {
            all.retain(|it| !it.is_test || **it.path == *from);
        }
        all
    }

    fn meant(
        &self,
        from: &Path,
        facts: &Facts,
        owner: Option<usize>,
        path: &[SmolStr],
    ) -> Option<Meant<'a>> {
        let mut scopes = nesting(facts, owner).map(|it| facts.names_of(it)).chain([Vec::new()]);
        let is_there = |names: &[SmolStr]| {
            self.constants
                .definers(names)
                .iter()
                .any(|it| (facts.is_test || !it.is_test) && self.can_load(from, it.path))
        };
        let scope =
            scopes.find(|it| is_there(&[it, path.get(..1).unwrap_or_default()].concat()))?;
        let known =
            (1..=path.len()).take_while(|it| is_there(&[&scope, &path[..*it]].concat())).last()?;
        let definers = self.definers(from, facts, &[&scope, &path[..known]].concat());
        Some(Meant {
            scope,
            definers,
            name: path[known - 1].clone(),
            is_whole: known == path.len(),
        })
    }

    /// Of a module that many files reopen, the edge leads to the one that is named after it.
    fn constant(&self, from: &Path, import: &Import) -> Option<Target> {
        let facts = self.layout.facts(from)?;
        let owner =
            owner_at(facts, import.range.start).filter(|_| !import.specifier.starts_with(TOP));
        let path: Vec<SmolStr> =
            import.specifier.trim_start_matches(TOP).split(TOP).map(Into::into).collect();
        let Meant { scope, definers, name, is_whole } = self.meant(from, facts, owner, &path)?;
        let is_named = |it: &&Definer<'_>| {
            it.path.file_stem().is_some_and(|it| {
                it.to_string_lossy()
                    .replace(['_', '-'], "")
                    .eq_ignore_ascii_case(&name.replace('_', ""))
            })
        };
        let is_outside = |it: &&Definer<'_>| it.path.iter().any(|it| it == "initializers");
        let own = || definers.iter().filter(|it| !is_outside(it) || is_whole);
        let first = own().find(|it| !it.is_in_passing).or(own().next()).filter(|_| is_whole);
        Some(Target::file(own().find(is_named).or(first)?.path.clone(), [scope, path].concat()))
    }

    fn required(&self, from: &Path, name: &str) -> Target {
        let file = PathBuf::from(format!("{}.rb", name.trim_end_matches(".rb")));
        let home = self.gems.of(from);
        let home = home.as_ref().and_then(|it| it.manifest.parent()).unwrap_or(self.layout.root);
        let in_dir = |dir: &Path| {
            let path = folded(&dir.join(&file));
            let unread = || {
                [path.clone(), folded(&dir.join(name))]
                    .into_iter()
                    .find(|it| it.extension().is_some() && self.layout.files.exists(it))
            };
            self.layout.source(&path).cloned().or_else(|| unread().map(Into::into))
        };
        let found = if name.starts_with('.') {
            // A plain `require "./a"` starts where the program runs.
            from.parent().and_then(in_dir).or_else(|| in_dir(home))
        } else {
            let near = LOADED[..LOADED.len() - usize::from(!name.contains('/'))]
                .iter()
                .find_map(|it| in_dir(&home.join(it)));
            let shared = self
                .libraries
                .get(&file)
                .into_iter()
                .flatten()
                .filter(|it| self.can_load(from, it));
            let is_library = |it: &&&Arc<Path>| {
                name.contains('/') || it.parent().is_some_and(|it| it.ends_with("lib"))
            };
            near.or_else(|| {
                shared
                    .filter(is_library)
                    .min_by_key(|it| !it.starts_with(home))
                    .map(|it| (*it).clone())
            })
        };
        match found.filter(|it| **it != *from) {
            Some(path) => Target::file(path, Vec::new()),
            None if name.starts_with('.') => Target::Missing,
            None => Target::External(name.into()),
        }
    }

    /// For the first name of each reference, only the files that its chains need: a namespace may have thousands.
    fn constants_used(&self, path: &Path, facts: &Facts) -> Vec<Implicit> {
        let mut uses: BTreeSet<(Option<usize>, Vec<SmolStr>)> = BTreeSet::new();
        for reference in &facts.references {
            let is_constant =
                |it: &&SmolStr| it.starts_with(char::is_uppercase) || it.starts_with(TOP);
            let names: Vec<SmolStr> = reference
                .segments
                .iter()
                .map(|it| &it.name)
                .take_while(is_constant)
                .cloned()
                .collect();
            let at = reference
                .segments
                .iter()
                .find(|it| !it.range.is_empty())
                .map_or(0, |it| it.range.start);
            if let Some(root) = names.first() {
                uses.insert((
                    if root.starts_with(TOP) { None } else { owner_at(facts, at) },
                    names,
                ));
            }
        }
        let controllers = facts.routes.iter().filter_map(|it| it.handler.split_last());
        uses.extend(controllers.map(|(_, class)| (None, class.to_vec())));
        let mut roots: BTreeMap<(SmolStr, Vec<SmolStr>), BTreeSet<Arc<Path>>> = BTreeMap::new();
        for (owner, names) in uses {
            let (root, is_absolute) = (names[0].clone(), names[0].starts_with(TOP));
            let heir = || {
                let class =
                    facts.names_of(owner.filter(|it| !facts.definitions[*it].bases.is_empty())?);
                Some((self.definers(path, facts, &class), class))
            };
            let meant = self.meant(path, facts, owner, &names[usize::from(is_absolute)..]);
            let Some((definers, mut inside)) =
                meant.map(|it| (it.definers, it.scope)).or_else(heir)
            else {
                continue;
            };
            inside.extend((!is_absolute).then(|| root.clone()));
            roots
                .entry((root, inside))
                .or_default()
                .extend(definers.iter().map(|it| it.path.clone()));
        }
        let implicit =
            |((root, names), files): ((SmolStr, Vec<SmolStr>), BTreeSet<Arc<Path>>)| Implicit {
                binds: Binds::Name(root),
                target: Target::Module { files: files.into_iter().collect(), names },
                visibility: Visibility::Public,
            };
        roots.into_iter().map(implicit).collect()
    }

    /// The functions at the top of the files that it requires.
    fn functions_used(&self, path: &Path, facts: &Facts) -> Vec<Implicit> {
        let called: HashSet<&SmolStr> =
            facts.references.iter().map(|it| &it.segments[0].name).collect();
        let mut all = Vec::new();
        for import in facts.imports.iter().filter(|it| !it.is_type_only) {
            for file in self.required(path, &import.specifier).files() {
                let definitions =
                    self.layout.facts(file).into_iter().flat_map(|it| &it.definitions);
                all.extend(
                    definitions
                        .filter(|it| {
                            it.kind == DefinitionKind::Function && called.contains(&it.name)
                        })
                        .map(|it| Implicit {
                            binds: Binds::Name(it.name.clone()),
                            target: Target::file(file.clone(), vec![it.name.clone()]),
                            visibility: Visibility::Public,
                        }),
                );
            }
        }
        all
    }
}

impl Resolver for Loader<'_> {
    /// Only a constant is `is_type_only`.
    fn resolve(&self, from: &Path, import: &Import) -> Target {
        if !import.is_type_only {
            return self.required(from, &import.specifier);
        }
        let root = import.specifier.trim_start_matches(TOP).split(TOP).next().unwrap_or_default();
        self.constant(from, import).unwrap_or_else(|| Target::External(root.into()))
    }

    fn surroundings(&self, path: &Path, facts: &Facts) -> Surroundings {
        let package = self.gems.of(path);
        let home = package.as_ref().and_then(|it| it.manifest.parent()).unwrap_or(self.layout.root);
        let inside = path.strip_prefix(home).unwrap_or(path).with_extension("");
        let steps: Vec<&str> = inside.iter().filter_map(|it| it.to_str()).collect();
        let required = match &steps[..] {
            ["lib", rest @ ..] | ["app", _, "concerns", rest @ ..] | ["app", _, rest @ ..] => {
                Some(rest.join("/"))
            }
            _ => None,
        };
        Surroundings {
            implicit: [self.constants_used(path, facts), self.functions_used(path, facts)].concat(),
            package,
            public_name: required.map(Into::into),
            circle: None,
        }
    }
}

fn is_gem(package: &Package) -> bool {
    package.manifest.extension().is_some_and(|it| it == "gemspec")
}

/// A gem inside an application is that application's own.
fn package(files: &dyn Snapshot, root: &Path, dir: &Path) -> Option<Package> {
    let entries = files.entries(dir);
    let gemspec = entries.iter().find_map(|it| it.name.strip_suffix(".gemspec"));
    let manifest = dir.join(gemspec.map_or("Gemfile".into(), |it| format!("{it}.gemspec")));
    let mut above = dir.ancestors().skip(1).take_while(|it| it.starts_with(root));
    let is_published =
        gemspec.is_some() && !above.any(|it| files.exists(&it.join("config/application.rb")));
    let folder = dir.file_name().unwrap_or_default().to_string_lossy();
    files.exists(&manifest).then(|| Package {
        name: gemspec.unwrap_or(&folder).into(),
        manifest: manifest.into(),
        is_published,
    })
}
