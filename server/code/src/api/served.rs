//! A route as it is served: with the prefixes and guards that its routers and its handler add,
//! whichever files those are in.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use forewarn_base::TextRange;
use smol_str::SmolStr;

use super::hierarchy::lineage;
use crate::facts::DefinitionKind::{Alias, Class, Enum, Function, Method, Variable};
use crate::facts::{Definition, Mount, Mounted, Route, as_unread};
use crate::{File, Found, Grammar, Index, Symbol};

/// Routers can be mounted in each other, and in many places.
const MOST_STEPS: usize = 64;

#[derive(Clone)]
pub(super) struct Served<'a> {
    pub file: &'a File,
    pub route: &'a Route,
    pub path: SmolStr,
    /// The mounts that lead to it, innermost first.
    pub mounts: Vec<(&'a File, &'a Mount)>,
}

pub(super) struct Guard<'a> {
    pub name: &'a SmolStr,
    /// Where it is written, and then the places through which it reaches the route.
    pub way: Vec<(&'a File, TextRange)>,
    /// It is only a name for other guards, which are listed too.
    pub is_alias: bool,
    /// The aliases that lead to it, innermost first. `way` starts with their definitions.
    pub aliases: Vec<&'a SmolStr>,
}

/// A router, by where it is defined. One that is local to a function has only its name.
type Router<'a> = (&'a Path, Vec<SmolStr>);

pub(super) struct Site<'a> {
    index: &'a Index,
    pub served: Vec<Served<'a>>,
    guarding: HashMap<Router<'a>, Vec<(&'a File, &'a Mount)>>,
}

impl<'a> Site<'a> {
    pub(super) fn of(index: &'a Index) -> Self {
        let mut site = Self { index, served: Vec::new(), guarding: HashMap::new() };
        let files = || index.files().filter(|it| !it.facts.is_test);
        let mut holding: HashMap<Router<'a>, Vec<(&'a File, &'a Mount)>> = HashMap::new();
        for (file, mount) in
            files().flat_map(|file| file.facts.mounts.iter().map(move |it| (file, it)))
        {
            let (table, names) = match &mount.mounted {
                Mounted::Router(inner) => (&mut holding, inner),
                Mounted::Guards => (&mut site.guarding, &mount.router),
                Mounted::Route(_) => continue,
            };
            table.entry(router(index, file, names)).or_default().push((file, mount));
        }
        for file in files() {
            for (at, route) in file.facts.routes.iter().enumerate() {
                let own = file.facts.mounts.iter().filter(|it| it.mounted == Mounted::Route(at));
                let mounts = own.map(|it| (file, it)).collect();
                let mut pending = vec![Served { file, route, path: route.path.clone(), mounts }];
                for next in 0..MOST_STEPS {
                    let Some(inner) = pending.get(next).cloned() else { break };
                    match inner.routers(index).find_map(|it| holding.get(&it)) {
                        Some(outer) => pending.extend(outer.iter().map(|it| inner.under(*it))),
                        None => site.served.push(inner),
                    }
                }
            }
        }
        site
    }

    pub(super) fn guards(&self, served: &Served<'a>) -> Vec<Guard<'a>> {
        let (mut all, mut way) = (Vec::new(), vec![(served.file, served.route.range)]);
        let mut add =
            |names: &'a [SmolStr], place: (&'a File, TextRange), way: &[(&'a File, TextRange)]| {
                let way: Vec<_> = [place].into_iter().chain(way.iter().rev().copied()).collect();
                all.extend(names.iter().map(|name| Guard::new(name, &way)));
            };
        add(&served.route.guards, way[0], &[]);
        let place = |it: Symbol<'a>| (it.file, it.definition().name_range);
        let handler = self.handler(served);
        let through: Vec<_> = way.iter().copied().chain(handler.symbols().map(place)).collect();
        for part in self.parts(served) {
            add(&part.definition().guards, place(part), &through);
        }
        for &(file, mount) in &served.mounts {
            add(&mount.guards, (file, mount.range), &way);
            way.extend((!mount.range.is_empty()).then_some((file, mount.range)));
            let own = self.guarding.get(&router(self.index, file, &mount.router));
            for &(file, mount) in own.into_iter().flatten() {
                add(&mount.guards, (file, mount.range), &way);
            }
        }
        let mut all = self.with_aliased(all);
        all.sort_by_key(|it| it.name);
        all.dedup_by_key(|it| it.name);
        all
    }

    /// With what the variables among them stand for, and without the classes of requests' bodies.
    fn with_aliased(&self, mut pending: Vec<Guard<'a>>) -> Vec<Guard<'a>> {
        let (mut all, mut seen) = (Vec::new(), HashSet::new());
        while let Some(mut guard) = pending.pop() {
            let (file, unread) = (guard.way[0].0, as_unread(guard.name));
            let names: Vec<SmolStr> =
                unread.unwrap_or(guard.name).split('.').map(SmolStr::from).collect();
            if let Some(symbol) = named(self.index, file, &names).symbols().next() {
                let Definition { kind, guards, name_range, .. } = symbol.definition();
                match kind {
                    Class | Enum if unread.is_some() && file.grammar == Grammar::Python => continue,
                    Variable | Alias => {
                        guard.is_alias = guards.iter().any(|it| as_unread(it).is_none());
                        let way = [&[(symbol.file, *name_range)], &guard.way[..]].concat();
                        let aliases = [&[guard.name], &guard.aliases[..]].concat();
                        let inner =
                            |name| Guard { aliases: aliases.clone(), ..Guard::new(name, &way) };
                        if seen.insert(symbol.id()) {
                            pending.extend(guards.iter().map(inner));
                        }
                    }
                    _ => {}
                }
            }
            all.push(guard);
        }
        all.reverse();
        all
    }

    /// Whether the project's settings give a route this guard, with no word at the route.
    pub(super) fn has_by_default(&self, served: &Served<'a>, guard: &SmolStr) -> bool {
        self.index.files().any(|it| it.facts.default_guards.contains(guard))
            && !self.parts(served).iter().any(|it| it.definition().replaces_default_guards)
    }

    /// Whether it names a handler that is not there, as while that is being renamed.
    pub(super) fn is_dangling(&self, served: &Served<'a>) -> bool {
        self.handler(served).meanings.is_empty()
    }

    pub(super) fn handler(&self, served: &Served<'a>) -> Found<'a> {
        named(self.index, served.file, &served.route.handler)
    }

    /// The handler and, of a class, its bases and the members in force.
    fn parts(&self, served: &Served<'a>) -> Vec<Symbol<'a>> {
        let handler = self.handler(served);
        let names = self.index.member_names(&handler);
        let members =
            names.iter().filter_map(|it| self.index.member(&handler, it).symbols().next());
        let members =
            members.chain(served.file.support().filters(self.index, served.file, served.route));
        lineage(self.index, &handler).into_iter().chain(members).collect()
    }
}

impl<'a> Guard<'a> {
    fn new(name: &'a SmolStr, way: &[(&'a File, TextRange)]) -> Self {
        Self { name, way: way.to_vec(), is_alias: false, aliases: Vec::new() }
    }

    pub(super) fn is_certain(&self) -> bool {
        !self.is_alias && as_unread(self.name).is_none()
    }
}

impl<'a> Served<'a> {
    /// What may stand for its outermost router: that itself and, if it is local, the functions that
    /// make it or are given it, innermost first.
    fn routers(&self, index: &'a Index) -> impl Iterator<Item = Router<'a>> + use<'a> {
        let last = self.mounts.last().copied();
        let (file, at) = match last {
            Some((file, it)) if !it.range.is_empty() => (file, it.range),
            _ => (self.file, self.route.range),
        };
        let is_local = matches!(file.grammar.family(), Grammar::JavaScript | Grammar::Python)
            && last.is_none_or(|it| named(index, file, &it.1.router).symbols().next().is_none());
        let definitions = if is_local { &file.facts.definitions[..] } else { &[] };
        let around = definitions.iter().enumerate().rev().filter(move |(_, it)| {
            matches!(it.kind, Function | Method | Variable) && it.range.contains(at)
        });
        let own = last.map(|(file, it)| router(index, file, &it.router));
        own.into_iter().chain(around.map(move |it| (&*file.path, file.facts.names_of(it.0))))
    }

    fn under(&self, mount: (&'a File, &'a Mount)) -> Self {
        let replaced = self.mounts.last().filter(|_| mount.1.replaces_prefix);
        let replaced = Route::join(replaced.map(|it| it.1.own_prefix.as_str()));
        let rest = self.path.strip_prefix(replaced.trim_end_matches('/')).unwrap_or(&self.path);
        let path = Route::join([mount.1.prefix.as_str(), rest]);
        Self { path, mounts: [&self.mounts[..], &[mount]].concat(), ..*self }
    }
}

fn named<'a>(index: &'a Index, file: &'a File, names: &[SmolStr]) -> Found<'a> {
    let Some((first, rest)) = names.split_first() else { return Found::default() };
    rest.iter().fold(index.in_scope(file, first), |owner, name| index.member(&owner, name))
}

fn router<'a>(index: &'a Index, file: &'a File, names: &[SmolStr]) -> Router<'a> {
    match named(index, file, names).symbols().next() {
        Some(it) => (&it.file.path, it.file.facts.names_of(it.index)),
        None => (&file.path, names.to_vec()),
    }
}
