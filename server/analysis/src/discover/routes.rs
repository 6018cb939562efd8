//! The routes that the product serves.

use std::path::Path;

use forewarn_code::api::{Endpoint, endpoints};
use forewarn_code::facts::UNKNOWN_PATH;
use forewarn_code::{File, Grammar};
use serde::{Deserialize, Serialize};

use super::roles::Role;
use super::tree::in_code;
use super::{Place, Tree};
use crate::Codebase;
use crate::paths::folder_of;

/// In a family of grammars: what sets a prefix, and what a file says whose routes get it.
const SHARED_PREFIXES: [(Grammar, &str, &str); 4] = [
    (Grammar::JavaScript, ".setGlobalPrefix(", "@Controller"),
    (Grammar::Java, "@ApplicationPath(", ".ws.rs."),
    (Grammar::Java, "new ServletContainer(", ".ws.rs."),
    (Grammar::Java, "jersey().setUrlPattern(", ".ws.rs."),
];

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

/// What an application puts before all its routes at once.
struct Prefix<'c> {
    /// Its package's.
    folder: &'c Path,
    /// What the files of those routes say.
    mark: &'static str,
    /// What a file says that has another in its place.
    overrides: &'static [&'static str],
    text: String,
}

pub(super) fn served<'c>(tree: &Tree<'_>, code: &'c Codebase) -> Vec<Endpoint<'c>> {
    let mut all = endpoints(&code.index);
    all.retain(|it| tree.role_of(it.file) == Role::Product);
    let has_prefixes = mounts_only_below_the_top(code);
    let lacks_prefix = |it: &&mut Endpoint<'_>| {
        is_subresource(it.file)
            || has_prefixes && it.file.grammar == Grammar::Rust && it.path == it.route.path
    };
    all.iter_mut().filter(lacks_prefix).for_each(|it| put_before(it, UNKNOWN_PATH));
    // A version goes inside a global prefix.
    for prefix in nest_versions(tree, code).iter().chain(&shared_prefixes(tree, code)) {
        for endpoint in &mut all {
            if let Some(text) = prefix.of(endpoint.file) {
                put_before(endpoint, text);
            }
        }
    }
    all
}

fn put_before(endpoint: &mut Endpoint<'_>, prefix: &str) {
    endpoint.path = format!("/{prefix}{}", endpoint.path.trim_end_matches('/')).into();
}

impl Prefix<'_> {
    fn of(&self, file: &File) -> Option<&str> {
        let says = |mark: &str| file.text.contains(mark);
        let has_own = || self.overrides.iter().any(|it| says(it));
        (file.path.starts_with(self.folder) && says(self.mark))
            .then(|| if has_own() { UNKNOWN_PATH } else { self.text.as_str() })
    }
}

/// A package with several is left alone.
fn shared_prefixes<'c>(tree: &Tree<'_>, code: &'c Codebase) -> Vec<Prefix<'c>> {
    let mut all = Vec::new();
    for file in tree.product(code) {
        let Some(folder) = package_folder(tree, file) else { continue };
        for (_, setter, mark) in SHARED_PREFIXES.iter().filter(|it| it.0 == file.grammar.family()) {
            let lines = in_code(&file.text, setter).filter_map(|at| file.text[at..].lines().next());
            let prefixes = lines.map(|it| given(&it[setter.len()..]).unwrap_or(UNKNOWN_PATH));
            all.extend(prefixes.map(|it| (folder, *mark, it.trim_matches(['/', '*']))));
        }
    }
    all.sort();
    all.dedup();
    let alike = all.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
    let only = alike.filter(|it| it.len() == 1 && !it[0].2.is_empty()).map(|it| it[0]);
    only.map(|(folder, mark, text)| Prefix { folder, mark, overrides: &[], text: text.into() })
        .collect()
}

/// The default versions that NestJS puts into each path.
fn nest_versions<'c>(tree: &Tree<'_>, code: &'c Codebase) -> Vec<Prefix<'c>> {
    let version = |file: &'c File| {
        let start = in_code(&file.text, ".enableVersioning(").next()?;
        let options = file.text[start..].split(')').next()?;
        let is_in_path = options.contains("VersioningType.URI") && !options.contains("prefix");
        let version = given(options.split_once("defaultVersion:")?.1.trim_start())?;
        is_in_path.then_some(Prefix {
            folder: package_folder(tree, file)?,
            mark: "@Controller",
            overrides: &["@Version(", "version: '", "VERSION_NEUTRAL"],
            text: format!("v{version}"),
        })
    };
    let mut all: Vec<_> = tree.product(code).into_iter().filter_map(version).collect();
    all.dedup_by_key(|it| it.folder);
    all
}

fn package_folder<'c>(tree: &Tree<'_>, file: &'c File) -> Option<&'c Path> {
    let manifest = file.surroundings.package.as_ref().map(|it| folder_of(&it.manifest));
    manifest.or(tree.folders_over(&file.path).last())
}

/// The string that a call's arguments start with, or a servlet's pattern further on.
fn given(arguments: &str) -> Option<&str> {
    let mut pieces = arguments.split(['"', '\'']);
    let (before, string) = pieces.next().zip(pieces.next())?;
    (before.is_empty() || string.ends_with("/*")).then_some(string)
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
