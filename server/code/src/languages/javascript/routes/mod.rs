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
use crate::facts::{as_unread, is_guard, unread};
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
        statements.iter().for_each(|it| self.guarding_variables(*it));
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
        let guard = |node: Node<'a>| {
            let (own, meant) = (self.guard(node), self.guard(self.values.followed(node)));
            let mut both = own.iter().chain(&meant);
            both.find(|it| as_unread(it).is_none()).cloned().or(own)
        };
        self.values.items(middleware).into_iter().filter_map(guard).collect()
    }

    fn guard(&self, node: Node<'a>) -> Option<SmolStr> {
        let node = bare(node);
        let name = self.dotted(callee(node).unwrap_or(node)).join(".");
        let is_code = is_function(node)
            || matches!(
                node.kind(),
                "call_expression" | "ternary_expression" | "subscript_expression" | "as_expression"
            );
        match name.as_str() {
            "" => unread(node.kind()).filter(|_| is_code),
            name if checks_who_asks(name) => Some(name.into()),
            name => unread(name),
        }
    }

    /// Other files may take their middleware, or a handler that is wrapped in some, by name.
    fn guarding_variables(&mut self, statement: Node<'a>) {
        let declaration = field(statement, "declaration").unwrap_or(statement);
        for declarator in
            parts(declaration).into_iter().filter(|it| it.kind() == "variable_declarator")
        {
            let Some((name, value)) = field(declarator, "name").zip(field(declarator, "value"))
            else {
                continue;
            };
            let (name, value) = (self.text(name), bare(value));
            let guards = match value.kind() {
                "array" => {
                    let spread =
                        |it| if Node::kind(&it) == "spread_element" { parts(it) } else { vec![it] };
                    let items = parts(value).into_iter().take(DEEPEST).flat_map(spread);
                    items.filter_map(|it| self.guard(it)).collect()
                }
                _ if checks_who_asks(name) => continue,
                "call_expression" => self.handler(value).1,
                "identifier" | "member_expression" => Vec::from_iter(self.guard(value)),
                _ => continue,
            };
            if let Some(&index) = self.tops.get(name).and_then(|it| it.first()) {
                self.facts.definitions[index].guards = guards;
            }
        }
    }

    /// One path, or a list of them.
    fn strings(&self, node: Node<'a>) -> Vec<String> {
        let all = self.values.items(&[node]).into_iter();
        all.filter(|it| !is_function(*it)).map(|it| self.values.string(it)).collect()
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
            guards.extend(self.guard(node));
            let is_handler = |it: &Node<'_>| {
                is_function(*it) || callee(*it).is_some() || !self.dotted(*it).is_empty()
            };
            let Some(inner) = arguments(node).into_iter().rfind(is_handler) else { break };
            node = inner;
        }
        (self.names(node), guards)
    }
}
