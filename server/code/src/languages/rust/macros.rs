//! Macros are not expanded. Items that one is given are read as items, and the rest as paths.

use std::collections::BTreeMap;

use tree_sitter::{Node, Parser, Tree};

use super::attributes::{Attribute, Attributes};
use super::{Capture, QUERY, Reader};
use crate::facts::{Arguments, Reference, Segment, Then};
use crate::languages::compiled::{argument, field, value_of};
use crate::{Parsed, parts, range};

const ITEMS: [&str; 10] =
    ["mod", "fn", "struct", "enum", "use", "impl", "trait", "const", "static", "type"];
const MOST_NESTING: usize = 3;

/// By where each macro call starts.
pub(super) type Bodies = BTreeMap<usize, Tree>;

fn tokens_of(call: Node<'_>) -> Option<Node<'_>> {
    parts(call).pop().filter(|it| it.kind() == "token_tree")
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).filter(|it| !it.is_extra()).collect()
}

/// The arguments of calls such as `cfg_rt! { pub mod task; }`, parsed where they stand.
pub(super) fn item_bodies(file: &Parsed<'_>) -> Bodies {
    let (mut bodies, mut pending) = (Bodies::new(), vec![(file.tree.clone(), 0)]);
    while let Some((tree, nesting)) = pending.pop() {
        let mut nodes = vec![tree.root_node()];
        while let Some(node) = nodes.pop() {
            match node.kind() {
                "source_file"
                | "mod_item"
                | "impl_item"
                | "trait_item"
                | "declaration_list"
                | "expression_statement" => nodes.extend(parts(node)),
                "macro_invocation" if nesting < MOST_NESTING => {
                    if let Some(body) = as_items(file, node) {
                        pending.push((body.clone(), nesting + 1));
                        bodies.insert(node.start_byte(), body);
                    }
                }
                _ => {}
            }
        }
    }
    bodies
}

fn as_items(file: &Parsed<'_>, call: Node<'_>) -> Option<Tree> {
    let tokens = children(tokens_of(call)?);
    let [open, inside @ .., close] = &tokens[..] else { return None };
    inside.iter().find(|it| ITEMS.contains(&it.kind()))?;
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_rust::LANGUAGE.into()).ok()?;
    let inside = tree_sitter::Range {
        start_byte: open.end_byte(),
        end_byte: close.start_byte(),
        start_point: open.end_position(),
        end_point: close.start_position(),
    };
    parser.set_included_ranges(&[inside]).ok()?;
    parser.parse(&**file.text, None).filter(|it| !it.root_node().has_error())
}

/// Those of the file and of its macros' items, outer nodes first.
pub(super) fn captures<'a>(file: &'a Parsed<'a>, bodies: &'a Bodies) -> Vec<Capture<'a>> {
    let mut all = file.captures(&QUERY);
    all.extend(bodies.values().flat_map(|body| QUERY.captures(body)));
    all.sort_by_key(|(name, node)| {
        (node.start_byte(), std::cmp::Reverse(node.end_byte()), *name != "statement")
    });
    let (mut captures, mut attributes, mut read_to) = (Vec::new(), Attributes::default(), 0);
    for (name, node) in all {
        if node.start_byte() < read_to {
            continue;
        }
        if matches!(name, "attribute" | "inner_attribute" | "skip" | "use" | "macro_rules") {
            read_to = node.end_byte();
        }
        match name {
            "attribute" => attributes.0.extend(Attribute::of(file, node)),
            "macro" if bodies.contains_key(&node.start_byte()) => {
                captures.push(Capture {
                    name: "items",
                    node,
                    attributes: std::mem::take(&mut attributes),
                });
            }
            _ => {
                read_to = if name == "macro" { node.end_byte() } else { read_to };
                captures.push(Capture { name, node, attributes: std::mem::take(&mut attributes) });
            }
        }
    }
    captures
}

impl<'a> Reader<'a> {
    pub(super) fn macro_call(&mut self, call: Node<'a>) {
        let Some((name, tokens)) = field(call, "macro").zip(tokens_of(call)) else { return };
        // A bare name may be a macro that is in scope by its place in the text.
        if name.kind() == "scoped_identifier"
            || self.namespaces.is_imported(self.file.text_of(name))
        {
            let segments = self.path(name);
            self.facts.references.extend(Reference::new(segments));
        }
        let is_item = self.scopes.is_empty()
            && self.holders.last().is_none_or(|it| {
                it.definition.is_some()
                    && matches!(it.node.kind(), "mod_item" | "impl_item" | "trait_item")
            });
        if is_item {
            self.item_macro(name, tokens);
        }
        // These quote code, or take another language, in which our names mean nothing.
        let is_quoted = |it: &str| {
            it.contains("quote") || matches!(it, "stringify" | "cfg" | "table" | "joinable")
        };
        if !is_item && !self.file.text_of(name).rsplit("::").next().is_some_and(is_quoted) {
            self.paths_in(tokens);
        }
    }

    /// It may define any name that it is given, and add members to any type.
    fn item_macro(&mut self, name: Node<'a>, tokens: Node<'a>) {
        let (mut pending, mut may_define) = (
            vec![tokens],
            self.file.text_of(name).contains("include") || tokens.child_count() <= 2,
        );
        while let Some(tree) = pending.pop() {
            let tokens = children(tree);
            for (at, token) in tokens.iter().enumerate() {
                let text = self.file.text_of(*token);
                if token.kind() == "token_tree" {
                    pending.push(*token);
                } else if let [.., keyword] = tokens[..at]
                    && keyword.kind() == "mod"
                    && tokens.get(at + 1).is_some_and(|it| it.kind() == ";")
                {
                    let is_public = at > 1 && tokens[at - 2].kind() == "pub";
                    self.module_in_macro(*token, is_public);
                } else if token.kind() == "identifier" {
                    self.in_macros.insert(text);
                    may_define |= !self.namespaces.is_declared(text);
                }
            }
        }
        match self.holders.last().and_then(|it| it.definition) {
            Some(holder) => {
                self.facts.definitions[holder].is_open |=
                    may_define || self.holders.last().is_some_and(|it| it.node.kind() != "mod_item")
            }
            None => self.facts.is_open |= may_define,
        }
    }

    fn paths_in(&mut self, tokens: Node<'a>) {
        let mut pending = vec![tokens];
        while let Some(tree) = pending.pop() {
            let tokens = children(tree);
            let text = |at: usize| tokens.get(at).map_or("", |it| self.file.text_of(*it));
            pending.extend(tokens.iter().filter(|it| it.kind() == "token_tree"));
            // From a closure or `let` on, a name may be a local that we have not seen bound.
            let (mut at, mut bound) = (1, Vec::new());
            while at < tokens.len() {
                let is_start =
                    is_word(tokens[at]) && !matches!(text(at - 1), "::" | "'" | "$" | "#" | "fn");
                if !is_start || matches!(text(at + 1), ":" | "=" | "!") {
                    at += 1;
                    continue;
                }
                let first = at;
                while text(at + 1) == "::" && tokens.get(at + 2).is_some_and(|it| is_word(*it)) {
                    at += 2;
                }
                let is_called = text(at + 1).starts_with('(');
                let is_listed = matches!(text(at + 1), "," | "]") && text(0) == "[";
                let is_plain =
                    first == at && !is_called && !text(at).starts_with(char::is_uppercase);
                if is_plain && matches!(text(first - 1), "|" | "let" | "mut" | "for") {
                    bound.push(text(at));
                }
                let path: Vec<Node<'a>> = tokens[first..=at].iter().step_by(2).copied().collect();
                let is_local =
                    text(at) == "self" || self.locals.at(text(at), range(tokens[at])).is_some();
                let mut segments = if text(first - 1) == "." {
                    [value_of(&[]), vec![self.segment(tokens[first])]].concat()
                } else if text(at + 1) == "!"
                    || (first == at && bound.contains(&text(at)))
                    || (is_plain && !is_local && !is_listed)
                {
                    value_of(&[])
                } else {
                    self.rooted(&path)
                };
                at = self.steps(&tokens, at + 1, &mut segments);
                self.facts.references.extend(Reference::new(segments));
            }
        }
    }

    /// Adds the calls and fields that follow a path, and gives the place after them.
    fn steps(&self, tokens: &[Node<'a>], mut at: usize, segments: &mut Vec<Segment>) -> usize {
        loop {
            match (&tokens[at.min(tokens.len())..], segments.last_mut()) {
                ([list, ..], Some(last))
                    if self.file.text_of(*list).starts_with('(') && last.then == Then::Nothing =>
                {
                    last.then = Then::Call(Box::new(self.token_arguments(*list)));
                    at += 1;
                }
                ([dot, name, ..], _) if dot.kind() == "." && name.kind() == "identifier" => {
                    self.member(segments, *name, false);
                    at += 2;
                }
                _ => return at,
            }
        }
    }

    fn token_arguments(&self, list: Node<'a>) -> Arguments {
        let tokens = children(list);
        let inside = tokens.get(1..tokens.len() - 1).unwrap_or_default();
        // A closure's parameters and a type's arguments have commas of their own.
        if inside.iter().any(|it| matches!(it.kind(), "|" | "<" | ".." | "#" | "$")) {
            return Arguments { is_open: true, ..Arguments::default() };
        }
        let each = inside
            .split(|it| it.kind() == ",")
            .filter_map(|it| Some(range(*it.first()?).cover(range(*it.last()?))));
        Arguments {
            positional: each.map(|it| argument(&self.file.text[it.start..it.end])).collect(),
            ..Arguments::default()
        }
    }
}

fn is_word(token: Node<'_>) -> bool {
    matches!(token.kind(), "identifier" | "self" | "super" | "crate" | "default")
}
