//! An expression such as `a.b(1).c`, as a list of names.

use forewarn_base::TextRange;
use forewarn_code::{Parsed, field, parts, range};
use tree_sitter::Node;

use super::Bindings;

/// No person writes more, and each call in a chain is read from its start.
const MOST_LINKS: usize = 64;

#[derive(Clone, Copy)]
pub(in crate::optimize) struct Link<'t> {
    /// Empty for a value that has no name.
    pub name: &'t str,
    pub range: TextRange,
    pub arguments: Option<Node<'t>>,
    pub is_call: bool,
}

#[derive(Clone)]
pub(in crate::optimize) struct Chain<'t> {
    /// Never empty.
    pub links: Vec<Link<'t>>,
    /// How many of the first links stand for a variable, and are written where it got its value.
    pub borrowed: usize,
}

impl<'t> Link<'t> {
    pub fn given(&self) -> Vec<Node<'t>> {
        match self.arguments {
            Some(it) if it.kind() == "template_string" => vec![it],
            it => it.map(parts).unwrap_or_default(),
        }
    }
}

impl<'t> Chain<'t> {
    pub fn of(file: &'t Parsed<'_>, node: Node<'t>) -> Self {
        let (mut links, mut next, mut call) = (Vec::new(), Some(node), None);
        while let Some(node) = next.filter(|_| links.len() < MOST_LINKS) {
            let at = |name| field(node, name);
            let (name, rest) = match node.kind() {
                "call" | "call_expression" if at("function").is_some() => {
                    (call, next) = (Some(at("arguments")), at("function"));
                    continue;
                }
                "new_expression" => {
                    (call, next) = (Some(at("arguments")), at("constructor"));
                    continue;
                }
                "macro_invocation" => {
                    (call, next) = (Some(parts(node).pop()), at("macro"));
                    continue;
                }
                "await"
                | "await_expression"
                | "parenthesized_expression"
                | "try_expression"
                | "non_null_expression"
                | "generic_function"
                | "as_expression" => {
                    next = node.named_child(0);
                    continue;
                }
                "call" => {
                    call = Some(at("arguments"));
                    (at("method"), at("receiver"))
                }
                "method_invocation" => {
                    call = Some(at("arguments"));
                    (at("name"), at("object"))
                }
                "method_reference" => {
                    call = Some(None);
                    (parts(node).pop(), node.named_child(0))
                }
                "member_expression" => (at("property"), at("object")),
                "attribute" => (at("attribute"), at("object")),
                "selector_expression" => (at("field"), at("operand")),
                "field_expression" => (at("field"), at("value")),
                "field_access" => (at("field"), at("object")),
                "scoped_identifier" => (at("name"), at("path")),
                "scope_resolution" => (at("name"), at("scope")),
                _ => ((node.named_child_count() == 0).then_some(node), None),
            };
            links.push(Link {
                name: name.map_or("", |it| file.text_of(it)),
                range: range(name.unwrap_or(node)),
                is_call: call.is_some(),
                arguments: call.take().flatten(),
            });
            next = rest;
        }
        if links.is_empty() {
            links.push(Link { name: "", range: range(node), arguments: None, is_call: false });
        }
        links.reverse();
        Self { links, borrowed: 0 }
    }

    /// With the call that its first name holds the result of, if there is one, in that name's place.
    pub fn expanded(&self, file: &'t Parsed<'_>, bindings: &Bindings<'t>) -> Option<Self> {
        let first = self.links.first().filter(|it| !it.is_call)?;
        let mut links = Self::of(file, bindings.value(first.name, first.range.start)?).links;
        links.last().filter(|it| it.is_call)?;
        let borrowed = self.borrowed.saturating_sub(1) + links.len();
        links.extend(&self.links[1..]);
        Some(Self { links, borrowed })
    }

    pub fn last(&self) -> Link<'t> {
        self.links[self.links.len() - 1]
    }

    /// All but the last.
    pub fn before(&self) -> &[Link<'t>] {
        &self.links[..self.links.len() - 1]
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.links.iter().position(|it| it.name == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.position(name).is_some()
    }

    /// Its names without their arguments, which may hold anything.
    pub fn label(&self) -> String {
        let names = self.links.iter().map(|it| it.name).filter(|it| !it.is_empty());
        let names: Vec<&str> = names.filter(|it| !it.starts_with(['"', '\'', '`'])).collect();
        match names[..] {
            [a, b, _, _, .., z] => format!("{a}.{b}…{z}"),
            _ => names.join("."),
        }
    }
}
