//! A project's routes, as its users meet them.

use std::collections::HashSet;

use smol_str::SmolStr;

use super::prefixes::with_constants;
use super::served::{Served, Site};
use crate::facts::Route;
use crate::{File, Found, Grammar, Index};

pub struct Endpoint<'a> {
    pub file: &'a File,
    pub route: &'a Route,
    /// With the prefixes of every router that it is mounted in.
    pub path: SmolStr,
    pub handler: Found<'a>,
    /// Those that certainly check who asks.
    pub guards: Vec<SmolStr>,
}

/// Those outside tests, in the order of their files. A route is here once for each way to it.
pub fn endpoints<'a>(index: &'a Index) -> Vec<Endpoint<'a>> {
    let site = Site::of(index);
    let endpoint = |it: &Served<'a>| {
        let guards = site.guards(it).into_iter().filter(|it| it.is_certain());
        Endpoint {
            file: it.file,
            route: it.route,
            path: with_constants(index, it),
            handler: through_local(index, it).unwrap_or_else(|| site.handler(it)),
            guards: guards.map(|it| it.name.clone()).collect(),
        }
    };
    // `use("/a", require("./a"))` is a route of its own only where that file's are not known.
    let mounts = site.served.iter().flat_map(|it| &it.mounts);
    let followed: HashSet<_> = mounts.map(|(file, it)| (&*file.path, it.range)).collect();
    let is_own = |it: &&Served<'a>| !followed.contains(&(&*it.file.path, it.route.range));
    site.served.iter().filter(is_own).map(endpoint).collect()
}

/// Go's `h.list`, by the type of the local `h`.
fn through_local<'a>(index: &'a Index, served: &Served<'a>) -> Option<Found<'a>> {
    let Served { file, route, .. } = *served;
    let [_, .., name] = &route.handler[..] else { return None };
    let references = if file.grammar == Grammar::Go { &file.facts.references[..] } else { &[] };
    let reference = references.iter().find(|it| {
        it.segments.last().is_some_and(|it| route.range.contains(it.range) && it.name == *name)
    })?;
    index.follow(index.in_scope(file, &reference.segments[0].name), reference).pop()
}
