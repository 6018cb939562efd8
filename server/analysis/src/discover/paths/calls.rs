//! What a stretch of code calls.

use forewarn_base::TextRange;
use forewarn_code::api::Endpoint;
use forewarn_code::facts::DefinitionKind::{Class, Constructor, Field, Function, Method, Variable};
use forewarn_code::facts::{Segment, Then, is_guard};
use forewarn_code::{File, Found, Grammar, Index, Symbol};

use super::Hop;
use super::interfaces::Interfaces;
use crate::discover::Tree;

/// The members of a class-based view that serve each method.
const VIEWS: [(&str, &[&str]); 6] = [
    ("GET", &["get", "list", "retrieve"]),
    ("POST", &["post", "create"]),
    ("PUT", &["put", "update"]),
    ("PATCH", &["patch", "partial_update"]),
    ("DELETE", &["delete", "destroy"]),
    ("ANY", &["get", "post", "put", "patch", "delete"]),
];

#[derive(Clone)]
pub(super) struct Body<'c> {
    pub file: &'c File,
    pub range: TextRange,
    /// Earlier routes of the same chain of calls.
    without: Vec<TextRange>,
    /// A hop's kind, what it leads to, and where it is made. A handler in its route has none.
    reached: Option<(&'static str, Symbol<'c>, &'c File, usize)>,
}

impl<'c> Body<'c> {
    fn of(kind: &'static str, symbol: Symbol<'c>, from: &'c File, offset: usize) -> Self {
        let (range, reached) = (symbol.definition().range, Some((kind, symbol, from, offset)));
        Self { file: symbol.file, range, without: Vec::new(), reached }
    }

    pub(super) fn holds(&self, range: TextRange) -> bool {
        self.range.contains(range) && !self.without.iter().any(|it| it.contains(range))
    }

    pub(super) fn is_constant(&self) -> bool {
        matches!(self.reached, Some(("query", ..)))
    }

    pub(super) fn hop(&self, tree: &Tree<'_>) -> Option<Hop> {
        let (kind, symbol, from, offset) = self.reached?;
        Some(Hop { kind: kind.into(), name: symbol.label(), place: tree.place_in(from, offset) })
    }
}

pub(super) struct Calls<'c> {
    index: &'c Index,
    interfaces: Interfaces<'c>,
}

impl<'c> Calls<'c> {
    pub(super) fn new(index: &'c Index, files: Vec<&'c File>) -> Self {
        Self { index, interfaces: Interfaces::new(index, &files) }
    }

    pub(super) fn serving(&self, endpoint: &Endpoint<'c>) -> Vec<Body<'c>> {
        let (file, route) = (endpoint.file, endpoint.route);
        let handler =
            |it: Symbol<'c>| Body::of("handler", it, it.file, it.definition().name_range.start);
        match endpoint.handler.symbols().collect::<Vec<_>>()[..] {
            [] if route.handler.is_empty() => {
                let others = file.facts.routes.iter().map(|it| it.range);
                let without =
                    others.filter(|it| *it != route.range && route.range.contains(*it)).collect();
                vec![Body { file, range: route.range, without, reached: None }]
            }
            [class] if class.definition().kind == Class => {
                let names = VIEWS.iter().filter(|it| it.0 == route.method).flat_map(|it| it.1);
                let members = names
                    .filter_map(|it| self.index.member(&endpoint.handler, it).symbols().next());
                // Which of a view set's two readers serves this path is not known.
                let members: Vec<Symbol<'c>> = members.collect();
                let is_clear = members.len() == 1 || route.method == "ANY";
                members.into_iter().filter(|_| is_clear).map(handler).collect()
            }
            // One value may serve several methods, each with a function of its own.
            [one]
                if one.definition().range.contains(route.range)
                    && one.definition().kind == Variable =>
            {
                vec![Body { file, range: route.range, without: Vec::new(), reached: None }]
            }
            [one] => vec![handler(one)],
            ref several => several
                .iter()
                .filter(|it| {
                    std::ptr::eq(it.file, file) && it.definition().range.contains(route.range)
                })
                .map(|it| handler(*it))
                .collect(),
        }
    }

    /// In the order of the text, but for guards, which lead every route to the users' table.
    pub(super) fn made_in(&self, body: &Body<'c>) -> Vec<Body<'c>> {
        let (file, mut all) = (body.file, Vec::new());
        let is_inside = |it: &Segment| !it.range.is_empty() && body.holds(it.range);
        for reference in file.facts.references.iter().filter(|it| it.segments.iter().any(is_inside))
        {
            let first = self.index.in_scope(file, &reference.segments[0].name);
            for (found, segment) in
                self.index.follow(first, reference).iter().zip(&reference.segments)
            {
                let is_typed = !found.meanings.is_empty() || file.grammar == Grammar::Rust;
                let callee = is_typed
                    .then(|| self.callee(found, segment))
                    .flatten()
                    .filter(|_| is_inside(segment) && !is_guard(&segment.name));
                let Some((kind, callee)) = callee else { continue };
                let (kind, run) = match self.interfaces.implementations(callee) {
                    [] => (kind, std::slice::from_ref(&callee)),
                    one @ [_] => (kind, one),
                    several => ("implementation", several),
                };
                let body = |it: &Symbol<'c>| Body::of(kind, *it, file, segment.range.start);
                all.extend(run.iter().map(|it| (segment.range, body(it))));
            }
        }
        all.sort_by_key(|it| it.0);
        all.into_iter().map(|it| it.1).collect()
    }

    /// Nothing where the name may mean several things.
    fn callee(&self, found: &Found<'c>, segment: &Segment) -> Option<(&'static str, Symbol<'c>)> {
        let fits = |it: &Symbol<'c>| {
            let (signatures, given) = (&it.definition().signatures, segment.arguments());
            it.file.grammar != Grammar::Java
                || given.is_none_or(|given| {
                    signatures.iter().any(|it| it.parameters.len() == given.positional.len())
                })
        };
        if found.meanings.is_empty() && segment.arguments().is_some() {
            return Some(("call", self.interfaces.only_of_a_trait(&segment.name)?));
        }
        let [symbol] = found.symbols().filter(fits).collect::<Vec<_>>()[..] else { return None };
        let (definition, is_called) = (symbol.definition(), matches!(segment.then, Then::Call(_)));
        let text = symbol.file.text.get(definition.range.start..definition.range.end)?;
        match definition.kind {
            Method if is_called || symbol.file.grammar == Grammar::Ruby => Some(("call", symbol)),
            Function | Constructor | Variable | Field if is_called => Some(("call", symbol)),
            Variable | Field
                if !["=>", "func", "lambda", "{"].iter().any(|it| text.contains(it)) =>
            {
                Some(("query", symbol))
            }
            _ => None,
        }
    }
}
