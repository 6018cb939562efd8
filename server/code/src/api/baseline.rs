//! The code that a change starts from, and what of it other people can name.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use smol_str::SmolStr;

use super::successor::successor;
use crate::facts::{DefinitionKind, Visibility};
use crate::{File, Found, Index, Meaning, Package, Symbol};

type Names = HashMap<(Arc<Path>, usize), Way>;

/// A module that other people may import, and the names that lead on from it.
#[derive(Clone)]
struct Way {
    module: Arc<Path>,
    names: Vec<SmolStr>,
}

pub struct Baseline {
    pub index: Index,
    /// By manifest, worked out on first use.
    public: Mutex<HashMap<Option<Arc<Path>>, Arc<Names>>>,
}

impl Baseline {
    pub fn new(index: Index) -> Self {
        Self { index, public: Mutex::default() }
    }

    /// The shortest way to it from a module that its package's users may import.
    pub fn public_name(&self, symbol: Symbol<'_>) -> Option<String> {
        let way = self.way(symbol)?;
        let module = self.index.file(&way.module)?.surroundings.public_name.clone()?;
        Some([vec![module], way.names].concat().join(symbol.file.support().separator()))
    }

    /// Whether that way leads to something in the new code.
    pub(super) fn is_still_offered(&self, symbol: Symbol<'_>, new: &Index) -> bool {
        let follow = |way: Way| {
            let module = successor(&self.index, new, self.index.file(&way.module)?);
            way.names.iter().fold(module, |owner, name| new.member(&owner, name)).visibility
        };
        self.way(symbol).and_then(follow) == Some(Visibility::Public)
    }

    fn way(&self, symbol: Symbol<'_>) -> Option<Way> {
        let package = &symbol.file.surroundings.package;
        let mut public = self.public.lock().unwrap_or_else(PoisonError::into_inner);
        let manifest = package.as_ref().map(|it| it.manifest.clone());
        let names = public.entry(manifest).or_insert_with(|| Arc::new(self.public_names(package)));
        names.get(&(symbol.file.path.clone(), symbol.index)).cloned()
    }

    fn public_names(&self, package: &Option<Arc<Package>>) -> Names {
        let own = self
            .index
            .files()
            .filter(|it| it.surroundings.package == *package && !it.facts.is_test);
        let mut modules: Vec<&File> =
            own.filter(|it| it.surroundings.public_name.is_some()).collect();
        modules.sort_by_key(|it| it.surroundings.public_name.as_ref().map(SmolStr::len));
        let start = |file: &File| {
            (
                Way { module: file.path.clone(), names: Vec::new() },
                Found::module([file.path.clone()].into()),
            )
        };
        let (mut pending, mut names) =
            (VecDeque::from_iter(modules.into_iter().map(start)), Names::new());
        let mut modules_seen = Vec::new();
        while let Some((outer, owner)) = pending.pop_front() {
            for name in self.index.member_names(&owner) {
                let found = self.index.member(&owner, &name);
                if found.visibility != Some(Visibility::Public) {
                    continue;
                }
                let (mut way, mut is_new) = (outer.clone(), false);
                way.names.push(name);
                for meaning in &found.meanings {
                    is_new |= match meaning {
                        Meaning::Definition(it) => {
                            let key = (it.file.path.clone(), it.index);
                            let is_first = !names.contains_key(&key);
                            names.entry(key).or_insert_with(|| way.clone());
                            is_first && it.definition().kind != DefinitionKind::Function
                        }
                        Meaning::Module(files) => {
                            let is_first = !modules_seen.contains(files);
                            modules_seen.extend(is_first.then(|| files.clone()));
                            is_first
                        }
                    };
                }
                pending.extend(is_new.then_some((way, found)));
            }
        }
        names
    }
}
