//! A project's routes, as its users meet them.

use smol_str::SmolStr;

use super::served::{Served, Site};
use crate::facts::Route;
use crate::{File, Found, Index};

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
            path: it.path.clone(),
            handler: site.handler(it),
            guards: guards.map(|it| it.name.clone()).collect(),
        }
    };
    site.served.iter().map(endpoint).collect()
}
