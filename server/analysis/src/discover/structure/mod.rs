//! How the files and folders depend on each other.

mod components;
mod cycles;
mod diagram;
mod grouping;
mod modules;
mod tiers;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

pub use cycles::{Cycle, Cycles};
use forewarn_code::facts::Import;
use forewarn_code::{File, Target};
pub use modules::{Dependency, Module, Modules};
pub use tiers::{Tiered, tiers};

use super::Tree;
use crate::Codebase;

/// Every indexed file, tests too, with those that its imports name.
pub fn imports(tree: &Tree<'_>, code: &Codebase) -> BTreeMap<String, Vec<String>> {
    let all = code.index.imports().into_iter();
    all.map(|(from, to)| (tree.spell(&from), to.iter().map(|it| tree.spell(it)).collect()))
        .collect()
}

/// The product's files, and the imports between them.
struct Network<'c> {
    files: Vec<&'c File>,
    /// For each file, in the order of its text.
    links: Vec<Vec<Link<'c>>>,
}

#[derive(Clone, Copy)]
struct Link<'c> {
    to: usize,
    import: &'c Import,
    target: &'c Target,
}

impl<'c> Network<'c> {
    fn of(tree: &Tree<'_>, code: &'c Codebase) -> Self {
        let files = tree.product(code);
        let places: HashMap<&Path, usize> =
            files.iter().enumerate().map(|(at, it)| (&*it.path, at)).collect();
        let links = |(from, file): (usize, &&'c File)| {
            let mut all = Vec::new();
            for (import, target) in file.written_imports() {
                let named = target.files().iter().filter_map(|it| places.get(&**it).copied());
                all.extend(named.filter(|it| *it != from).map(|to| Link { to, import, target }));
            }
            all
        };
        Self { links: files.iter().enumerate().map(links).collect(), files }
    }
}
