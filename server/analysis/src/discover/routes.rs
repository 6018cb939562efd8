//! The routes that the product serves.

use forewarn_code::File;
use forewarn_code::api::{Endpoint, endpoints};
use forewarn_code::facts::UNKNOWN_PATH;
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
    for endpoint in all.iter_mut().filter(|it| is_subresource(it.file)) {
        endpoint.path = format!("/{UNKNOWN_PATH}{}", endpoint.path.trim_end_matches('/')).into();
    }
    all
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
