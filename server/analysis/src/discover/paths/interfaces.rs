//! The methods that a call of an interface's method may run.

use std::collections::HashMap;
use std::path::Path;

use forewarn_code::facts::DefinitionKind::{Class, Extension, Interface, Method};
use forewarn_code::{File, Found, Grammar, Index, Symbol};

/// An interface with more is no way to one store, and a path through it tells nothing.
const MOST_IMPLEMENTATIONS: usize = 4;

type Id<'c> = (&'c Path, usize);

pub(super) struct Interfaces<'c> {
    /// By the interface's method.
    implementations: HashMap<Id<'c>, Vec<Symbol<'c>>>,
    /// Those of Go and Rust, by name.
    methods: HashMap<&'c str, Vec<Symbol<'c>>>,
}

impl<'c> Interfaces<'c> {
    pub(super) fn new(index: &'c Index, files: &[&'c File]) -> Self {
        let all = || {
            let of = |&file: &&'c File| {
                (0..file.facts.definitions.len()).map(move |index| Symbol { file, index })
            };
            files.iter().flat_map(of)
        };
        let mut this = Self { implementations: HashMap::new(), methods: HashMap::new() };
        let mut declared: HashMap<Id<'c>, Vec<Symbol<'c>>> = HashMap::new();
        for method in all().filter(|it| it.definition().kind == Method) {
            if let Some(interface) = owner(method).filter(|it| it.definition().kind == Interface) {
                declared.entry(interface.id()).or_default().push(method);
            }
            if matches!(method.file.grammar, Grammar::Go | Grammar::Rust) {
                this.methods.entry(&method.definition().name).or_default().push(method);
            }
        }
        let is_heir = |it: &Symbol<'c>| {
            matches!(it.definition().kind, Class | Extension) && it.file.grammar != Grammar::Go
        };
        for heir in all().filter(is_heir) {
            let bases = index.bases(heir);
            let methods =
                bases.iter().flat_map(Found::symbols).filter_map(|it| declared.get(&it.id()));
            for method in methods.flatten() {
                let own = index.member(&Found::of(heir), &method.definition().name);
                if let [own] = Vec::from_iter(own.symbols())[..]
                    && own.id() != method.id()
                {
                    this.implementations.entry(method.id()).or_default().push(own);
                }
            }
        }
        for methods in declared.values().filter(|it| it[0].file.grammar == Grammar::Go) {
            this.add_structural(methods);
        }
        this
    }

    /// In Go, a type implements an interface by having its methods.
    fn add_structural(&mut self, wanted: &[Symbol<'c>]) {
        let mut types: HashMap<_, Vec<(Id<'c>, Symbol<'c>)>> = HashMap::new();
        for method in wanted {
            let namesakes = self.methods.get(&*method.definition().name).into_iter().flatten();
            for own in namesakes
                .filter(|it| it.file.grammar == Grammar::Go && arity(**it) == arity(*method))
            {
                if let Some(ty) = owner(*own).filter(|it| it.definition().kind == Extension) {
                    let key = (own.file.path.parent(), &*ty.definition().name);
                    types.entry(key).or_default().push((method.id(), *own));
                }
            }
        }
        let mut whole = Vec::from_iter(types.into_iter().filter(|it| it.1.len() >= wanted.len()));
        whole.sort_by_key(|it| it.0);
        for (method, own) in whole.into_iter().flat_map(|it| it.1) {
            self.implementations.entry(method).or_default().push(own);
        }
    }

    pub(super) fn implementations(&self, method: Symbol<'c>) -> &[Symbol<'c>] {
        let all = self.implementations.get(&method.id());
        all.filter(|it| it.len() <= MOST_IMPLEMENTATIONS).map_or(&[], Vec::as_slice)
    }

    /// For a call on a value of a generic type: the method of a Rust trait, if its name has several
    /// words and only the trait's implementations have it too.
    pub(super) fn only_of_a_trait(&self, name: &str) -> Option<Symbol<'c>> {
        let all = self.methods.get(name).filter(|_| name.contains('_'))?;
        let is_it = |it: &Symbol<'c>| {
            it.file.grammar == Grammar::Rust && self.implementations(*it).len() + 1 == all.len()
        };
        all.iter().copied().find(is_it).filter(|_| all.len() > 1)
    }
}

fn owner(member: Symbol<'_>) -> Option<Symbol<'_>> {
    member.definition().parent.map(|index| Symbol { index, ..member })
}

fn arity(method: Symbol<'_>) -> Option<usize> {
    method.definition().signatures.first().map(|it| it.parameters.len())
}
