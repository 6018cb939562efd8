//! Every source file's facts, with its imports resolved. Cloning an index is cheap.

mod dependents;
mod found;
mod lookup;
mod memo;
mod namesakes;
mod skipped;
mod table;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

pub use dependents::Graph;
use forewarn_base::{Location, Snapshot, TextRange};
pub use found::{Found, Meaning, Symbol};
use rayon::prelude::*;
pub use skipped::{MAX_SOURCE_BYTES, is_generated, is_vendored};

use crate::facts::{Binds, Facts, Import};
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
    table: OnceLock<table::Table>,
}

#[derive(Clone, Debug)]
pub struct Index {
    pub root: PathBuf,
    /// Sorted by path.
    files: Arc<[Arc<File>]>,
    places: Arc<HashMap<Arc<Path>, usize>>,
    tops: Arc<memo::Tops>,
    offers: Arc<memo::Offers>,
    aliases: Arc<OnceLock<dependents::Aliases>>,
}

impl Source {
    pub fn read(parsed: &Parsed<'_>) -> Option<Self> {
        let mut facts = support(parsed.grammar)?.read(parsed);
        facts.errors.extend(parsed.errors());
        facts.compact();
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

    /// Those by which it depends on others. Rust's `mod a;` is one only beside a path like `a::b`.
    pub fn written_imports(&self) -> impl Iterator<Item = (&Import, &Target)> {
        let is_used_module = move |it: &Import| {
            let is_declaration =
                self.grammar == Grammar::Rust && it.names.is_empty() && !it.range.is_empty();
            let mut paths = self.facts.references.iter().filter(|it| it.segments.len() > 1);
            is_declaration
                && matches!(&it.binds, Binds::Name(name) if paths.any(|it| it.segments[0].name == *name))
        };
        self.imports().filter(move |(it, _)| !it.is_implied || is_used_module(it))
    }
}

impl Index {
    /// Resolves the imports of all the sources, in parallel.
    pub fn link(files: &dyn Snapshot, root: &Path, mut sources: Vec<Arc<Source>>) -> Self {
        sources.sort_by(|a, b| (a.grammar.family(), &a.path).cmp(&(b.grammar.family(), &b.path)));
        let sources: Vec<&Arc<Source>> = sources.iter().collect();
        let families = sources.chunk_by(|a, b| a.grammar.family() == b.grammar.family());
        Self::of(root, families.flat_map(|family| link(files, root, family, family)).collect())
    }

    /// With another text for one file. Only that file's imports are resolved again.
    pub fn with_source(&self, files: &dyn Snapshot, source: Arc<Source>) -> Self {
        let kin = self.files().filter(|it| it.grammar.family() == source.grammar.family());
        let mut family: Vec<&Arc<Source>> = kin.map(|it| &it.source).collect();
        match family.binary_search_by(|it| it.path.cmp(&source.path)) {
            Ok(at) => family[at] = &source,
            Err(at) => family.insert(at, &source),
        }
        let mut linked = link(files, &self.root, &family, &[&source]);
        let mut all = self.files.to_vec();
        let Some((&at, file)) =
            self.places.get(&source.path).and_then(|at| Some((at, linked.pop()?)))
        else {
            return Self::of(&self.root, [all, linked].concat());
        };
        let has_same_names = memo::top_names(&all[at]).eq(memo::top_names(&file));
        let tops = if has_same_names { self.tops.clone() } else { Arc::default() };
        all[at] = file;
        Self {
            files: all.into(),
            tops,
            offers: Arc::default(),
            aliases: Arc::default(),
            ..self.clone()
        }
    }

    fn of(root: &Path, mut files: Vec<Arc<File>>) -> Self {
        files.sort_by(|a, b| a.path.cmp(&b.path));
        let places = files.iter().enumerate().map(|(at, it)| (it.path.clone(), at)).collect();
        let (files, places) = (files.into(), Arc::new(places));
        let (tops, offers, aliases) = Default::default();
        Self { root: root.to_owned(), files, places, tops, offers, aliases }
    }

    pub fn file(&self, path: &Path) -> Option<&File> {
        self.places.get(path).map(|&at| &*self.files[at])
    }

    /// Sorted by path.
    pub fn files(&self) -> impl Iterator<Item = &File> {
        self.files.iter().map(|it| &**it)
    }
}

fn link(
    files: &dyn Snapshot,
    root: &Path,
    family: &[&Arc<Source>],
    chosen: &[&Arc<Source>],
) -> Vec<Arc<File>> {
    let Some(support) = family.first().and_then(|it| support(it.grammar)) else {
        return Vec::new();
    };
    let sources: Vec<(&Arc<Path>, &Facts)> =
        family.iter().map(|it| (&it.path, &it.facts)).collect();
    let resolver = support.resolver(Layout { files, root, sources: &sources });
    let file = |&source: &&Arc<Source>| {
        let target = |import: &Import| match import.specifier.is_empty() {
            true => Target::file(source.path.clone(), import.names.clone()),
            false => resolver.resolve(&source.path, import),
        };
        let targets = source.facts.imports.iter().map(target).collect();
        Arc::new(File {
            source: source.clone(),
            targets,
            surroundings: resolver.surroundings(&source.path, &source.facts),
            table: OnceLock::new(),
        })
    };
    // One file must not wait for a pool that is busy with a whole project.
    if chosen.len() == 1 {
        chosen.iter().map(file).collect()
    } else {
        chosen.par_iter().map(file).collect()
    }
}
