//! The prefixes and guards that a route gets from the routers of its own file.

use std::collections::{HashMap, HashSet};

use forewarn_base::TextRange;
use smol_str::SmolStr;

use super::super::syntax::DEEPEST;
use super::join;
use crate::facts::{Facts, Import, Mount, Mounted, Route};

/// Middleware, for the routes that are added after it and lie under its path.
pub(super) struct Layer<'a> {
    pub router: &'a str,
    pub path: SmolStr,
    pub from: usize,
    /// That of the function which adds it, since the name may mean another router elsewhere.
    pub within: TextRange,
    pub guards: Vec<SmolStr>,
}

#[derive(Default)]
pub(super) struct Routers<'a> {
    /// With their prefixes.
    pub made: HashMap<&'a str, SmolStr>,
    /// The last to be declared, whose routes may be chained to its making.
    pub newest: (&'a str, TextRange),
    pub routes: Vec<(&'a str, Route)>,
    pub layers: Vec<Layer<'a>>,
    /// By the router that is mounted: where, and with the guards that are given there.
    pub mounts: HashMap<&'a str, Layer<'a>>,
    /// The routers of other files, each as a route whose handler it is.
    pub imported: Vec<(&'a str, Route)>,
    /// The names for those among them that are loaded in place.
    pub loaded: Vec<Import>,
    /// Fastify's, that are written in place, with their prefixes.
    pub plugins: Vec<(TextRange, String)>,
}

impl<'a> Routers<'a> {
    /// Each route is left on its outermost router, which another file may mount.
    pub(super) fn finish(mut self, facts: &mut Facts) {
        let names = |router: &str| router.split('.').map(SmolStr::from).collect();
        facts.imports.append(&mut self.loaded);
        self.routes.sort_by_key(|(_, it)| it.range.start);
        for (router, route) in &self.routes {
            let (router, route) = self.placed(router, route.clone());
            let mount = Mount::new(names(router), Mounted::Route(facts.routes.len()));
            facts.mounts.extend((!router.is_empty()).then_some(mount));
            facts.routes.push(route);
        }
        for (router, route) in &self.imported {
            let (router, Route { path, guards, range, handler, .. }) =
                self.placed(router, route.clone());
            let mount = Mount::new(names(router), Mounted::Router(handler));
            facts.mounts.push(Mount { prefix: path, guards, range, ..mount });
        }
    }

    /// With the prefixes and the guards of its router, and of those that it is mounted on.
    fn placed(&self, router: &'a str, mut route: Route) -> (&'a str, Route) {
        let (mut router, mut at) = (router, route.range);
        for _ in 0..DEEPEST {
            let covers = |it: &&Layer<'_>| {
                let rest = route.path.strip_prefix(it.path.trim_end_matches(['*', '/']));
                // A plugin has the hooks of the server that it is registered on, whatever it calls it.
                let is_inherited = self
                    .plugins
                    .iter()
                    .any(|(plugin, _)| plugin.contains(at) && it.from < plugin.start);
                (it.router == router || is_inherited)
                    && it.from < at.start
                    && it.within.contains(at)
                    && rest.is_some_and(|it| it.is_empty() || it.starts_with('/'))
            };
            let outer = self.layers.iter().filter(covers).flat_map(|it| &it.guards);
            route.guards = outer.chain(&route.guards).cloned().collect();
            let Some(mount) = self.mounts.get(router).filter(|it| it.router != router) else {
                break;
            };
            route.path = join(&mount.path, &route.path);
            route.guards = [&mount.guards[..], &route.guards].concat();
            (router, at) = (mount.router, TextRange::new(mount.from, mount.from));
        }
        for (_, prefix) in self.plugins.iter().rev().filter(|it| it.0.contains(route.range)) {
            route.path = join(prefix, &route.path);
        }
        let mut seen = HashSet::new();
        route.guards.retain(|it| seen.insert(it.clone()));
        (router, route)
    }
}
