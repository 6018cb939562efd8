//! Next.js, where a file's path is its route.

use std::path::Path;

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::super::syntax::{arguments, bare, field};
use super::super::{DEFAULT, Reader};
use super::{METHODS, join};
use crate::facts::{Binds, Route, Visibility};
use crate::{parts, range};

#[derive(PartialEq)]
enum Serves {
    /// `app/**/route.ts`, with an export for each method.
    Methods,
    /// `pages/api/**`.
    Anything,
    Page,
}

/// Other projects have folders called `pages` too, so a page there must show that it is Next's.
fn served(path: &Path, shows_next: impl Fn() -> bool) -> Option<(Serves, SmolStr)> {
    let stem = path.file_stem()?.to_str()?;
    let dirs: Vec<&str> = path.parent()?.iter().filter_map(|it| it.to_str()).collect();
    let after = |name: &str| {
        let in_src = dirs.windows(2).rposition(|it| it == ["src", name]).map(|at| at + 1);
        Some(&dirs[in_src.or_else(|| dirs.iter().rposition(|it| *it == name))? + 1..])
    };
    if let ("route" | "page", Some(inside), None) =
        (stem, after("app"), after("pages").filter(|it| it.first() == Some(&"api")))
    {
        let shown: Vec<&str> =
            inside.iter().copied().filter(|it| !it.starts_with(['(', '@'])).collect();
        let serves = if stem == "route" { Serves::Methods } else { Serves::Page };
        return inside
            .iter()
            .all(|it| !it.starts_with('_'))
            .then(|| (serves, join("", &shown.join("/"))));
    }
    let inside = after("pages")?;
    let serves = if inside.first() == Some(&"api") { Serves::Anything } else { Serves::Page };
    let is_served = serves == Serves::Anything || (!stem.starts_with('_') && shows_next());
    is_served.then(|| (serves, join(&inside.join("/"), if stem == "index" { "" } else { stem })))
}

impl<'a> Reader<'a> {
    pub(super) fn next_routes(&mut self, statements: &[Node<'a>]) {
        let shows_next = || {
            self.facts.imports.iter().any(|it| it.specifier.split('/').next() == Some("next"))
                || ["getServerSideProps", "getStaticProps"]
                    .iter()
                    .any(|it| self.tops.contains_key(*it))
        };
        let Some((serves, path)) = served(self.file.path, shows_next) else { return };
        let exports = match serves {
            Serves::Methods => METHODS.map(|it| (it, it)).to_vec(),
            Serves::Anything => vec![(DEFAULT, "ANY")],
            Serves::Page => vec![(DEFAULT, "GET")],
        };
        for (name, method) in exports {
            let Some((local, at)) = self.exported(name) else { continue };
            let value = statements.iter().find_map(|it| self.value_of(*it, &local));
            let guards = value.map(|it| self.handler(it).1).unwrap_or_default();
            let route = Route {
                method: method.into(),
                path: path.clone(),
                range: at,
                handler: vec![local],
                guards,
            };
            // `withMiddleware({ GET: a, POST: b })`
            let table = value
                .and_then(|it| arguments(bare(it)).into_iter().find(|it| it.kind() == "object"));
            let entries =
                table.map(parts).unwrap_or_default().into_iter().filter_map(|it| self.entry(it));
            let by_method = entries.filter(|(key, _)| METHODS.contains(&self.text(*key))).map(
                |(key, value)| {
                    let (handler, guards) = self.handler(value);
                    let (method, guards) =
                        (self.text(key).into(), [&route.guards[..], &guards].concat());
                    Route {
                        method,
                        range: range(key).cover(range(value)),
                        handler,
                        guards,
                        ..route.clone()
                    }
                },
            );
            let mut routes: Vec<Route> = by_method.collect();
            routes.extend(routes.is_empty().then_some(route));
            self.facts.routes.extend(routes);
        }
    }

    /// What the file itself calls an export, and where that stands.
    fn exported(&self, name: &str) -> Option<(SmolStr, TextRange)> {
        let defined =
            self.tops.get(name).into_iter().flatten().map(|it| &self.facts.definitions[*it]);
        let own = defined
            .filter(|it| it.visibility == Visibility::Public)
            .map(|it| (it.name.clone(), it.range))
            .next();
        own.or_else(|| {
            let mut offered =
                self.facts.imports.iter().filter(|it| it.visibility == Visibility::Public);
            let import =
                offered.find(|it| matches!(&it.binds, Binds::Name(bound) if bound == name))?;
            let local = import.names.first().filter(|_| import.specifier.is_empty());
            Some((local.cloned().unwrap_or_else(|| name.into()), import.range))
        })
    }

    fn value_of(&self, statement: Node<'a>, name: &str) -> Option<Node<'a>> {
        if name == DEFAULT {
            return field(statement, "value").filter(|_| statement.kind() == "export_statement");
        }
        let declarators = parts(field(statement, "declaration").unwrap_or(statement));
        let is_named = |it: &Node<'_>| field(*it, "name").is_some_and(|it| self.text(it) == name);
        field(declarators.into_iter().find(is_named)?, "value")
    }
}
