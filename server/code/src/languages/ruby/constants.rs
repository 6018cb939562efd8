//! Where constants are defined. Any file may use any, with or without a `require`.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use smol_str::SmolStr;

use crate::facts::{Definition, DefinitionKind, Facts};
use crate::languages::Layout;
use crate::{File, Grammar, Index, Symbol};

#[derive(Clone, Copy)]
pub(super) struct Definer<'a> {
    pub path: &'a Arc<Path>,
    pub is_test: bool,
    /// It only passes through the name, as `class A::B` does through `A`.
    pub is_in_passing: bool,
}

/// Each constant by its names from the top.
pub(super) struct Constants<'a>(HashMap<Vec<SmolStr>, Vec<Definer<'a>>>);

impl<'a> Constants<'a> {
    pub(super) fn new(layout: Layout<'a>) -> Self {
        use DefinitionKind::*;
        let mut all: HashMap<Vec<SmolStr>, Vec<Definer<'a>>> = HashMap::new();
        for &(path, facts) in layout.sources {
            let definitions = facts.definitions.iter().enumerate();
            for (at, it) in
                definitions.filter(|it| matches!(it.1.kind, Class | Module | Alias | Variable))
            {
                let definer =
                    Definer { path, is_test: facts.is_test, is_in_passing: it.kind == Alias };
                all.entry(facts.names_of(at)).or_default().push(definer);
            }
        }
        Self(all)
    }

    /// In the order of their paths.
    pub(super) fn definers(&self, names: &[SmolStr]) -> &[Definer<'a>] {
        self.0.get(names).map_or(&[], Vec::as_slice)
    }
}

/// Where other files of its gem or application define a constant or a method too.
pub(super) fn reopened<'a>(index: &'a Index, was: Symbol<'_>) -> Vec<Symbol<'a>> {
    /// A namespace may be in thousands of files.
    const MOST_PARTS: usize = 8;
    let (home, before) = (was.file, was.definition());
    let is_loaded = |it: &&File| {
        it.grammar == Grammar::Ruby
            && before.kind != DefinitionKind::Function
            && it.facts.is_test <= home.facts.is_test
            && it.surroundings.package == home.surroundings.package
    };
    let is_in_passing = |it: &Definition| it.kind == DefinitionKind::Alias && it.yields.is_empty();
    let names = home.facts.names_of(was.index);
    let is_it = |it: &Symbol<'_>| {
        let now = it.definition();
        now.name == before.name
            && now.is_static == before.is_static
            && is_in_passing(now) <= is_in_passing(before)
            && it.file.facts.names_of(it.index) == names
    };
    let symbols =
        |file: &'a File| (0..file.facts.definitions.len()).map(move |index| Symbol { file, index });
    let mut all: Vec<Symbol<'a>> =
        index.files().filter(is_loaded).flat_map(symbols).filter(is_it).collect();
    all.sort_by_key(|it| it.definition().bases.is_empty());
    all.truncate(MOST_PARTS);
    all
}

/// The classes and modules that are searched for a constant, innermost first. `class A::B` leaves out `A`.
pub(super) fn nesting(facts: &Facts, owner: Option<usize>) -> impl Iterator<Item = usize> {
    let around = std::iter::successors(owner, |it| facts.definitions[*it].parent);
    around.filter(|it| {
        matches!(facts.definitions[*it].kind, DefinitionKind::Class | DefinitionKind::Module)
    })
}

/// The innermost class or module whose body holds an offset.
pub(super) fn owner_at(facts: &Facts, offset: usize) -> Option<usize> {
    facts.definitions.iter().rposition(|it| {
        matches!(it.kind, DefinitionKind::Class | DefinitionKind::Module)
            && it.header.end <= offset
            && offset < it.range.end
    })
}
