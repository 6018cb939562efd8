//! The routes that the product serves.

use forewarn_code::api::{Endpoint, endpoints};
use forewarn_code::facts::UNKNOWN_PATH;
use forewarn_code::{File, Grammar};
use serde::{Deserialize, Serialize};

use super::roles::Role;
use super::{Place, Tree};
use crate::Codebase;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Route {
    pub method: String,
    /// With the prefixes of the routers that it is mounted in.
    pub route: String,
    /// Where it is declared.
    #[serde(flatten)]
    pub place: Place,
    pub handler: Option<String>,
    pub guards: Vec<String>,
}

pub(super) fn served<'c>(tree: &Tree<'_>, code: &'c Codebase) -> Vec<Endpoint<'c>> {
    let mut all = endpoints(&code.index);
    all.retain(|it| tree.role_of(it.file) == Role::Product);
    let has_prefixes = mounts_only_below_the_top(code);
    let lacks_prefix = |it: &&mut Endpoint<'_>| {
        is_subresource(it.file)
            || has_prefixes && it.file.grammar == Grammar::Rust && it.path == it.route.path
    };
    for endpoint in all.iter_mut().filter(lacks_prefix) {
        endpoint.path = format!("/{UNKNOWN_PATH}{}", endpoint.path.trim_end_matches('/')).into();
    }
    all
}

/// Rocket serves nothing that is not mounted, so a route with no prefix then has one that was missed.
fn mounts_only_below_the_top(code: &Codebase) -> bool {
    let files =
        code.index.files().filter(|it| it.grammar == Grammar::Rust && it.text.contains("rocket"));
    let mut mounts = files.flat_map(|it| it.text.split(".mount(").skip(1)).peekable();
    mounts.peek().is_some() && mounts.all(|it| !it.trim_start().starts_with("\"/\""))
}

/// A JAX-RS class with no path of its own is served under that of whichever method returns it.
fn is_subresource(file: &File) -> bool {
    let head = file.facts.definitions.first().and_then(|it| file.text.get(..it.name_range.start));
    head.is_some_and(|it| it.contains(".ws.rs.") && !it.contains("@Path"))
}

/// In the order of their files.
pub fn routes(tree: &Tree<'_>, code: &Codebase) -> Vec<Route> {
    let route = |it: Endpoint<'_>| Route {
        method: it.route.method.to_string(),
        route: it.path.to_string(),
        place: tree.place_in(it.file, it.route.range.start),
        handler: it.handler.symbols().next().map(|it| it.label()),
        guards: it.guards.iter().map(ToString::to_string).collect(),
    };
    let mut all: Vec<Route> = served(tree, code).into_iter().map(route).collect();
    all.sort_by_cached_key(|it| (it.place.clone(), it.route.clone(), it.method.clone()));
    all.dedup_by(|a, b| (&a.place, &a.route, &a.method) == (&b.place, &b.route, &b.method));
    all
}
