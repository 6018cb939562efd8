//! Which files depend on which, and where a definition is used.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use forewarn_base::Location;
use rayon::prelude::*;
use smol_str::SmolStr;

use super::{File, Found, Index, Symbol};
use crate::facts::{Binds, Reference};
use crate::languages::javascript::DEFAULT;
use crate::{Grammar, Target};

type Edges = BTreeMap<Arc<Path>, BTreeSet<Arc<Path>>>;

/// Each file with those that use it.
pub struct Graph(Edges);

/// What imports and exports turn names into, and what exported names are in their own files.
#[derive(Debug)]
pub(super) struct Aliases {
    aliases: HashMap<SmolStr, Vec<SmolStr>>,
    own_names: HashMap<SmolStr, Vec<SmolStr>>,
}

impl Index {
    /// Each file with those that its imports name.
    pub fn imports(&self) -> Edges {
        let of = |file: &File| {
            let named = written(file).flatten().filter(|it| **it != file.path);
            (file.path.clone(), named.cloned().collect())
        };
        self.files().map(of).collect()
    }

    /// Of a package of several files, a file uses only those whose names it uses.
    pub fn graph(&self) -> Graph {
        let used = |file: &&File| {
            let single = written(file).filter(|it| it.len() == 1);
            let mut used: BTreeSet<Arc<Path>> = single.flatten().cloned().collect();
            self.each_use(file, None, &mut |found, _| {
                used.extend(found.symbols().map(|it| it.file.path.clone()));
            });
            used.remove(&file.path);
            (file.path.clone(), used)
        };
        let mut users = Edges::new();
        for (user, used) in
            self.files().collect::<Vec<_>>().par_iter().map(used).collect::<Vec<_>>()
        {
            for path in used {
                users.entry(path).or_default().insert(user.clone());
            }
        }
        Graph(users)
    }

    /// The imports and references that certainly mean this definition, in the order of their files.
    pub fn uses(&self, symbol: Symbol<'_>) -> Vec<Location> {
        let names = self.spellings([&symbol.definition().name]);
        let in_file = |file: &Arc<File>| {
            let mut uses = Vec::new();
            self.each_use(file, Some(&names), &mut |found, location| {
                uses.extend(found.symbols().any(|it| it.id() == symbol.id()).then_some(location));
            });
            uses
        };
        let kin =
            self.files.par_iter().filter(|it| it.grammar.family() == symbol.file.grammar.family());
        kin.flat_map_iter(in_file).collect()
    }

    /// Some names, and all that imports and re-exports turn something of such a name into.
    pub(crate) fn spellings<'n>(
        &'n self,
        names: impl IntoIterator<Item = &'n SmolStr>,
    ) -> BTreeSet<SmolStr> {
        let Aliases { aliases, own_names } = self.aliases.get_or_init(|| self.read_aliases());
        let (mut all, mut pending) = (BTreeSet::new(), Vec::from_iter(names));
        let own: Vec<&SmolStr> =
            pending.iter().filter_map(|it| own_names.get(*it)).flatten().collect();
        pending.extend(own);
        while let Some(next) = pending.pop() {
            if all.insert(next.clone()) {
                pending.extend(aliases.get(next).into_iter().flatten());
            }
        }
        all
    }

    fn read_aliases(&self) -> Aliases {
        let mut aliases: HashMap<SmolStr, Vec<SmolStr>> = HashMap::new();
        let mut own_names = aliases.clone();
        static WHOLE: SmolStr = SmolStr::new_static(DEFAULT);
        for file in self.files() {
            // What `require` returns may be the default export.
            let module = (file.grammar.family() == Grammar::JavaScript).then_some(&WHOLE);
            for (import, _) in
                file.imports().filter(|(_, target)| !matches!(target, Target::External(_)))
            {
                if let (Some(taken), Binds::Name(bound)) =
                    (import.names.last().or(module), &import.binds)
                    && taken != bound
                {
                    aliases.entry(taken.clone()).or_default().push(bound.clone());
                }
                // What is exported under another name keeps its own in its file.
                if let ([own], Binds::Name(bound), "") =
                    (&import.names[..], &import.binds, &*import.specifier)
                {
                    own_names.entry(bound.clone()).or_default().push(own.clone());
                }
            }
        }
        Aliases { aliases, own_names }
    }

    /// Of these names, or else of any.
    fn each_use<'a>(
        &'a self,
        file: &'a File,
        names: Option<&BTreeSet<SmolStr>>,
        visit: &mut dyn FnMut(&Found<'a>, Location),
    ) {
        let is_wanted = |name: &SmolStr| names.is_none_or(|it| it.contains(name));
        for (import, target) in
            file.imports().filter(|(it, _)| it.names.last().is_some_and(is_wanted))
        {
            visit(&self.target(target), file.location(import.range));
        }
        let mut roots: HashMap<&SmolStr, Found<'a>> = HashMap::new();
        let references: Vec<&Reference> = match names {
            Some(names) => {
                file.facts.references.naming(names.iter().map(SmolStr::as_str)).collect()
            }
            None => file.facts.references.iter().collect(),
        };
        for reference in references {
            let name = &reference.segments[0].name;
            let first = roots.entry(name).or_insert_with(|| self.in_scope(file, name)).clone();
            for (found, segment) in self.follow(first, reference).iter().zip(&reference.segments) {
                if !segment.range.is_empty() && is_wanted(&segment.name) {
                    visit(found, file.location(segment.range));
                }
            }
        }
    }
}

fn written(file: &File) -> impl Iterator<Item = &[Arc<Path>]> {
    file.written_imports().map(|(_, target)| target.files())
}

impl Graph {
    pub fn users_of(&self, path: &Path) -> impl Iterator<Item = &Arc<Path>> {
        self.0.get(path).into_iter().flatten()
    }

    /// Every file that depends on these, each with its distance: 1 for those that use one directly.
    pub fn dependents<'p>(
        &self,
        paths: impl IntoIterator<Item = &'p Path>,
    ) -> BTreeMap<Arc<Path>, usize> {
        let mut distances: BTreeMap<Arc<Path>, usize> =
            paths.into_iter().map(|it| (it.into(), 0)).collect();
        let mut edge: Vec<Arc<Path>> = distances.keys().cloned().collect();
        for distance in 1.. {
            let next: BTreeSet<&Arc<Path>> = edge.iter().flat_map(|it| self.users_of(it)).collect();
            edge = next.into_iter().filter(|it| !distances.contains_key(*it)).cloned().collect();
            if edge.is_empty() {
                break;
            }
            distances.extend(edge.iter().map(|it| (it.clone(), distance)));
        }
        distances.retain(|_, distance| *distance > 0);
        distances
    }
}
