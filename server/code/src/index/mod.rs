//! Every source file's facts, with its imports resolved. Cloning an index is cheap.

mod dependents;
mod lookup;
mod skipped;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use dependents::Graph;
use forewarn_base::{Location, Snapshot, TextRange};
pub use lookup::{Found, Meaning, Symbol};
use rayon::prelude::*;
pub use skipped::{MAX_SOURCE_BYTES, is_generated, is_vendored};
use smol_str::SmolStr;

use crate::facts::{Facts, Import};
use crate::languages::{Calling, Layout, Surroundings, Target, support};
use crate::{Grammar, Parsed};

/// One file, as it reads by itself.
#[derive(Debug)]
pub struct Source {
    pub path: Arc<Path>,
    pub grammar: Grammar,
    pub text: Arc<str>,
    pub facts: Facts,
}

/// One file, in its project.
#[derive(Debug)]
pub struct File {
    source: Arc<Source>,
    /// One for each import.
    pub targets: Vec<Target>,
    pub surroundings: Surroundings,
}

#[derive(Clone, Debug)]
pub struct Index {
    pub root: PathBuf,
    files: Arc<BTreeMap<Arc<Path>, Arc<File>>>,
    /// The files that define or import each name at their top, worked out on first use.
    by_name: Arc<OnceLock<HashMap<SmolStr, Vec<Arc<Path>>>>>,
}

impl Source {
    pub fn read(parsed: &Parsed<'_>) -> Option<Self> {
        let facts = Facts { errors: parsed.errors(), ..support(parsed.grammar)?.read(parsed) };
        let (path, text) = (parsed.path.into(), parsed.text.clone());
        Some(Self { path, grammar: parsed.grammar, text, facts })
    }

    pub fn location(&self, range: TextRange) -> Location {
        Location { path: self.path.clone(), range }
    }

    pub fn calling(&self) -> Option<Calling> {
        support(self.grammar).map(|it| it.calling(self.grammar))
    }
}

impl std::ops::Deref for File {
    type Target = Source;

    fn deref(&self) -> &Source {
        &self.source
    }
}

impl File {
    pub fn source(&self) -> &Arc<Source> {
        &self.source
    }

    pub fn imports(&self) -> impl Iterator<Item = (&Import, &Target)> {
        self.facts.imports.iter().zip(&self.targets)
    }
}

impl Index {
    /// Resolves the imports of all the sources, in parallel.
    pub fn link(files: &dyn Snapshot, root: &Path, mut sources: Vec<Arc<Source>>) -> Self {
        sources.sort_by(|a, b| (a.grammar.family(), &a.path).cmp(&(b.grammar.family(), &b.path)));
        let families = sources.chunk_by(|a, b| a.grammar.family() == b.grammar.family());
        let linked = families.flat_map(|family| link(files, root, family, family));
        Self::of(root, linked.map(|it| (it.path.clone(), Arc::new(it))).collect())
    }

    /// With another text for one file. Only that file's imports are resolved again.
    pub fn with_source(&self, files: &dyn Snapshot, source: Arc<Source>) -> Self {
        let kin = self.files().filter(|it| it.grammar.family() == source.grammar.family());
        let mut family: Vec<Arc<Source>> = kin.map(|it| it.source.clone()).collect();
        match family.binary_search_by(|it| it.path.cmp(&source.path)) {
            Ok(at) => family[at] = source.clone(),
            Err(at) => family.insert(at, source.clone()),
        }
        let mut all = (*self.files).clone();
        let linked = link(files, &self.root, &family, &[source]);
        all.extend(linked.into_iter().map(|it| (it.path.clone(), Arc::new(it))));
        Self::of(&self.root, all)
    }

    fn of(root: &Path, files: BTreeMap<Arc<Path>, Arc<File>>) -> Self {
        Self { root: root.to_owned(), files: Arc::new(files), by_name: Arc::default() }
    }

    pub fn file(&self, path: &Path) -> Option<&File> {
        self.files.get(path).map(|it| &**it)
    }

    /// Sorted by path.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.files.values().map(|it| &**it)
    }
}

fn link(
    files: &dyn Snapshot,
    root: &Path,
    family: &[Arc<Source>],
    chosen: &[Arc<Source>],
) -> Vec<File> {
    let Some(support) = family.first().and_then(|it| support(it.grammar)) else {
        return Vec::new();
    };
    let sources: Vec<(&Arc<Path>, &Facts)> =
        family.iter().map(|it| (&it.path, &it.facts)).collect();
    let resolver = support.resolver(Layout { files, root, sources: &sources });
    let file = |source: &Arc<Source>| {
        let target = |import: &Import| match import.specifier.is_empty() {
            true => Target::file(source.path.clone(), import.names.clone()),
            false => resolver.resolve(&source.path, import),
        };
        let targets = source.facts.imports.iter().map(target).collect();
        File {
            source: source.clone(),
            targets,
            surroundings: resolver.surroundings(&source.path, &source.facts),
        }
    };
    chosen.par_iter().map(file).collect()
}
