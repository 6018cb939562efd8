//! Rust.

mod attributes;
mod definitions;
mod guards;
mod imports;
mod locals;
mod macros;
mod manifest;
mod members;
mod namespaces;
mod references;
mod resolve;
mod routes;
mod tree;
mod types;

use std::collections::HashSet;
use std::path::Path;
use std::sync::LazyLock;

use smol_str::SmolStr;
use tree_sitter::Node;

use self::attributes::Attributes;
use self::namespaces::Namespaces;
use super::compiled::{CALLING, field};
use super::{Calling, Layout, Resolver, Support};
use crate::facts::{Facts, Locals};
use crate::{Grammar, Parsed, Query, range};

static QUERY: LazyLock<Query> =
    LazyLock::new(|| Grammar::Rust.query(include_str!("../../../../../queries/rust/facts.scm")));

pub(super) struct Rust;

/// A captured node, with the attributes before it.
struct Capture<'a> {
    name: &'static str,
    node: Node<'a>,
    attributes: Attributes<'a>,
}

struct Reader<'a> {
    file: &'a Parsed<'a>,
    facts: Facts,
    namespaces: Namespaces<'a>,
    locals: Locals,
    /// The items around the node at hand, outermost first.
    holders: Vec<Holder<'a>>,
    /// The blocks and branches around it.
    scopes: Vec<Node<'a>>,
    /// The nodes that an outer one has dealt with.
    taken: HashSet<usize>,
    /// The expression of the statement at hand, whose value nothing uses.
    discarded: Option<Node<'a>>,
    /// The names that macros are given, where they may define something.
    in_macros: HashSet<&'a str>,
    /// Where the last macro ends whose arguments are read as items.
    items_end: usize,
}

#[derive(Clone)]
struct Holder<'a> {
    node: Node<'a>,
    /// Nothing for a function, and for whatever is local to one.
    definition: Option<usize>,
    /// What `Self` stands for.
    own_type: Vec<SmolStr>,
    /// Others cannot build it, or match all of it.
    is_non_exhaustive: bool,
    has_repr: bool,
}

impl Support for Rust {
    fn read(&self, file: &Parsed<'_>) -> Facts {
        let bodies = macros::item_bodies(file);
        let captures = macros::captures(file, &bodies);
        let mut reader = Reader {
            file,
            facts: Facts { is_test: is_test(file.path), ..Facts::default() },
            namespaces: Namespaces::of(file, &captures),
            locals: Locals::default(),
            holders: Vec::new(),
            scopes: Vec::new(),
            taken: HashSet::new(),
            discarded: None,
            in_macros: HashSet::new(),
            items_end: 0,
        };
        captures.iter().for_each(|it| reader.capture(it));
        reader.finish_types();
        reader.imply_imports();
        (reader.facts.routes, reader.facts.mounts) = routes::read(file, &captures);
        reader.facts
    }

    fn resolver<'a>(&self, layout: Layout<'a>) -> Box<dyn Resolver + 'a> {
        Box::new(resolve::Crates::new(layout))
    }

    fn calling(&self, _: Grammar) -> Calling {
        CALLING
    }

    fn separator(&self) -> &'static str {
        "::"
    }
}

impl<'a> Reader<'a> {
    fn capture(&mut self, Capture { name, node, attributes }: &Capture<'a>) {
        let (node, start) = (*node, node.start_byte());
        while self.holders.pop_if(|it| it.node.end_byte() <= start).is_some() {}
        while self.scopes.pop_if(|it| it.end_byte() <= start).is_some() {}
        self.namespaces.move_to(node);
        match *name {
            "inner_attribute" => {
                let is_for_tests = self.file.text_of(node) == "#![cfg(test)]";
                self.facts.is_test |= is_for_tests && self.holders.is_empty();
            }
            "use" => self.import(node, attributes),
            "module" => self.module(node, attributes),
            "macro_rules" => self.macro_rules(node, attributes),
            "macro" => self.macro_call(node),
            "function" => self.function(node, attributes),
            "type" => self.named_type(node, attributes),
            "impl" => self.implementation(node, attributes),
            "value" => self.value(node, attributes),
            "variant" => self.variant(node, attributes),
            "field" => self.struct_field(node, attributes),
            "block" | "scope" => self.scopes.push(node),
            "binding" => self.binding(node),
            "statement" => {
                self.discarded = node.named_child(0).filter(|it| range(*it) != range(node));
            }
            "named" => self.taken.extend(field(node, "name").map(|it| it.id())),
            "items" => self.items_end = self.items_end.max(node.end_byte()),
            // What looks like a field's type may be a word of the macro's own.
            "chain"
                if start < self.items_end
                    && matches!(self.holder_kind(), "struct_item" | "enum_variant") => {}
            "chain" => self.reference(node),
            "built" => self.built(node),
            _ => {}
        }
    }
}

fn is_test(path: &Path) -> bool {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let nearest = path.iter().rev().skip(1).take(4).find(|it| *it == "tests" || *it == "src");
    nearest.is_some_and(|it| it == "tests") || name == "tests" || name.ends_with("_tests")
}
