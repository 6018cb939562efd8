//! What a file says about routes and guards, and which routes a change to that can reach.

use std::collections::{BTreeSet, HashMap};

use forewarn_base::TextRange;
use smol_str::SmolStr;

use super::served::Served;
use crate::facts::{Definition, DefinitionKind, Facts, Mount, Route, as_unread};
use crate::{File, Index};

/// Whether a file now says anything else about routes, routers or guards.
pub(super) fn routes_differently(before: &File, new: &Index) -> bool {
    let nothing = Facts::default();
    let (was, now) = (&before.facts, new.file(&before.path).map_or(&nothing, |it| &it.facts));
    routes(was).ne(routes(now)) || mounts(was).ne(mounts(now)) || handlers(was).ne(handlers(now))
}

fn routes(facts: &Facts) -> impl Iterator<Item = Route> {
    facts.routes.iter().map(|it| Route { range: TextRange::default(), ..it.clone() })
}

fn mounts(facts: &Facts) -> impl Iterator<Item = Mount> {
    facts.mounts.iter().map(|it| Mount { range: TextRange::default(), ..it.clone() })
}

fn handlers(facts: &Facts) -> impl Iterator<Item = (&SmolStr, &[SmolStr], &[Vec<SmolStr>])> {
    facts.definitions.iter().filter(has_say).map(|it| (&it.name, &it.guards[..], &it.bases[..]))
}

/// The variables and types that stand for guards, which any route may name.
fn aliases(facts: &Facts) -> impl Iterator<Item = (&SmolStr, &[SmolStr])> {
    let is_alias = |it: &&Definition| {
        matches!(it.kind, DefinitionKind::Variable | DefinitionKind::Alias)
            && it.guards.iter().any(|it| as_unread(it).is_none())
    };
    facts.definitions.iter().filter(is_alias).map(|it| (&it.name, &it.guards[..]))
}

fn has_say(definition: &&Definition) -> bool {
    !definition.guards.is_empty()
        || !definition.bases.is_empty()
        || definition.replaces_default_guards
}

/// The routes whose guards may differ through one file. Those of all take too long to work out.
pub(super) struct Reach {
    is_everything: bool,
    /// Of its handlers, their heirs, and what imports turn those into.
    names: BTreeSet<SmolStr>,
}

impl Reach {
    pub(super) fn of(old: &Index, new: &Index, before: &File) -> Self {
        let nothing = Facts::default();
        let (was, now) = (&before.facts, new.file(&before.path).map_or(&nothing, |it| &it.facts));
        let mut names = BTreeSet::new();
        for facts in [was, now].into_iter().filter(|_| handlers(was).ne(handlers(now))) {
            for it in facts.definitions.iter().filter(has_say) {
                let holder = it.parent.filter(|_| it.bases.is_empty());
                names.insert(it.name.clone());
                names.extend(holder.map(|at| facts.definitions[at].name.clone()));
            }
        }
        let is_everything = mounts(was).ne(mounts(now)) || aliases(was).ne(aliases(now));
        Self { is_everything, names: with_heirs(old, names) }
    }

    pub(super) fn holds(&self, was: &Served<'_>, now: &Served<'_>) -> bool {
        self.is_everything
            || was.file.path != now.file.path
            || (&was.route.handler, &was.route.guards) != (&now.route.handler, &now.route.guards)
            || was.route.handler.iter().any(|it| self.names.contains(it))
    }
}

/// By names alone, so it may hold too many.
fn with_heirs(index: &Index, mut names: BTreeSet<SmolStr>) -> BTreeSet<SmolStr> {
    let mut heirs: HashMap<&SmolStr, Vec<&SmolStr>> = HashMap::new();
    for it in index.files().flat_map(|it| &it.facts.definitions) {
        for base in it.bases.iter().filter_map(|it| it.last()) {
            heirs.entry(base).or_default().push(&it.name);
        }
    }
    let mut pending = Vec::from_iter(index.spellings(&names));
    while !pending.is_empty() {
        let mut found = Vec::new();
        while let Some(next) = pending.pop() {
            let below = heirs.remove(&next).unwrap_or_default();
            pending.extend(below.iter().map(|it| (*it).clone()));
            found.extend(below);
            names.insert(next);
        }
        pending.extend(index.spellings(found).into_iter().filter(|it| !names.contains(it)));
    }
    names
}
