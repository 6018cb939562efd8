//! The routes that a file serves, and what guards them.

mod layers;
mod nest;
mod next;
mod routers;
mod trpc;

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use super::syntax::{DEEPEST, arguments, bare, callee, field, is_function};
use crate::facts::is_guard;
use crate::parts;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"];

/// `get` or `Get`, as `GET`.
fn method(name: &str) -> Option<&'static str> {
    let any = name.eq_ignore_ascii_case("all").then_some("ANY");
    any.or_else(|| METHODS.into_iter().find(|it| it.eq_ignore_ascii_case(name)))
}

fn join(prefix: &str, path: &str) -> SmolStr {
    let parts: Vec<&str> =
        prefix.split('/').chain(path.split('/')).filter(|it| !it.is_empty()).collect();
    format!("/{}", parts.join("/")).into()
}

/// Beside the names that every language has.
fn checks_who_asks(name: &str) -> bool {
    const MARKS: [&str; 4] = ["requiresession", "signedin", "hasrole", "checkrole"];
    let lower = name.to_lowercase();
    is_guard(name) || MARKS.iter().any(|it| lower.contains(it))
}

impl<'a> Reader<'a> {
    pub(super) fn read_routes(&mut self, statements: &[Node<'a>], captures: &[(&str, Node<'a>)]) {
        self.router_routes(captures);
        self.next_routes(statements);
        if self.file.text.contains("@Controller") {
            statements.iter().for_each(|it| self.controller(*it));
        }
        if self.file.text.contains("rocedure") {
            let calls = captures.iter().filter(|it| it.0 == "call");
            calls.for_each(|(_, call)| self.procedures(*call));
        }
    }

    /// The guards among some middleware, each by its name: `a`, `a.b(c)` or `[a, b]`.
    fn guards(&self, middleware: &[Node<'a>]) -> Vec<SmolStr> {
        let all = middleware
            .iter()
            .flat_map(|it| if it.kind() == "array" { parts(*it) } else { vec![*it] });
        let names = all.map(bare).map(|it| self.dotted(callee(it).unwrap_or(it)));
        names.map(|it| SmolStr::from(it.join("."))).filter(|it| checks_who_asks(it)).collect()
    }

    /// The names of a handler, and the guards that are wrapped around it.
    fn handler(&self, mut node: Node<'a>) -> (Vec<SmolStr>, Vec<SmolStr>) {
        let mut guards = Vec::new();
        for _ in 0..DEEPEST {
            node = bare(node);
            let Some(function) = callee(node) else { break };
            if self.last_name(function) == "bind" {
                node = field(function, "object").unwrap_or(function);
                break;
            }
            guards.extend(self.guards(&[node]));
            let is_handler = |it: &Node<'_>| {
                is_function(*it) || callee(*it).is_some() || !self.dotted(*it).is_empty()
            };
            let Some(inner) = arguments(node).into_iter().rfind(is_handler) else { break };
            node = inner;
        }
        (self.names(node), guards)
    }
}
