//! The code that a change starts from, and what of it other people can name.

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use crate::facts::{DefinitionKind, Visibility};
use crate::{Found, Index, Package, Symbol};

type Names = HashMap<(Arc<Path>, usize), String>;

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
        let modules = own.filter_map(|file| {
            Some((
                file.surroundings.public_name.as_ref()?.to_string(),
                Found::module([file.path.clone()].into()),
            ))
        });
        let mut pending: Vec<(String, Found<'_>)> = modules.collect();
        pending.sort_by_key(|(name, _)| name.len());
        let (mut pending, mut names) = (VecDeque::from(pending), Names::new());
        let mut modules_seen = Vec::new();
        while let Some((prefix, owner)) = pending.pop_front() {
            for name in self.index.member_names(&owner) {
                let found = self.index.member(&owner, &name);
                if found.visibility != Some(Visibility::Public) {
                    continue;
                }
                let (name, mut is_new) = (format!("{prefix}.{name}"), false);
                for meaning in &found.meanings {
                    is_new |= match meaning {
                        crate::Meaning::Definition(it) => {
                            let key = (it.file.path.clone(), it.index);
                            let is_first = !names.contains_key(&key);
                            names.entry(key).or_insert_with(|| name.clone());
                            is_first && it.definition().kind != DefinitionKind::Function
                        }
                        crate::Meaning::Module(files) => {
                            let is_first = !modules_seen.contains(files);
                            modules_seen.extend(is_first.then(|| files.clone()));
                            is_first
                        }
                    };
                }
                pending.extend(is_new.then_some((name, found)));
            }
        }
        names
    }
}
