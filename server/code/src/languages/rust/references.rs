//! Paths, the fields and calls that follow them, and struct literals and patterns.

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use crate::facts::{Arguments, Reference, Segment, Then};
use crate::languages::compiled::{argument, field, names_of, value_of};
use crate::{parts, range};

/// Unless the file itself declares one, it may be the language's own.
const PRELUDE: &str = "AsMut AsRef Box Clone Copy Default Drop Eq Err Extend Fn FnMut FnOnce From \
    Into IntoIterator Iterator None Ok Option Ord PartialEq PartialOrd Result Send Sized Some \
    String Sync ToOwned ToString TryFrom TryInto Vec drop size_of std core alloc";
/// They give what their receiver is, or holds.
const TRANSPARENT: &str = "as_mut as_ref clone cloned expect map_err ok ok_or ok_or_else unwrap \
    unwrap_or_default unwrap_or_else context with_context";
/// We do not tell a type from an `Option` or `Result` of it, whose methods these may be.
const AMBIGUOUS: &str = "and and_then as_deref as_slice cmp copied eq err filter flatten fmt \
    get_or_insert get_or_insert_with hash insert inspect into into_iter is_err is_none is_ok \
    is_some iter iter_mut map map_or or or_else replace take to_owned transpose try_into unwrap_or zip";

fn is_among(list: &str, name: &str) -> bool {
    list.split(' ').any(|it| it == name)
}

impl<'a> Reader<'a> {
    pub(super) fn reference(&mut self, node: Node<'a>) {
        if !self.taken.remove(&node.id()) {
            let (segments, links) = self.chain(node);
            self.take(&links);
            self.facts.references.extend(Reference::new(segments));
        }
    }

    /// The last link is where the chain starts. A path's own parts are taken with it.
    fn take(&mut self, links: &[Node<'a>]) {
        self.taken.extend(links.iter().map(Node::id));
        let mut path = links.last().copied();
        while let Some(node) = path.filter(|it| is_path(*it)) {
            self.taken
                .extend([Some(node), field(node, "name")].into_iter().flatten().map(|it| it.id()));
            path = field(node, "path").or(field(node, "type"));
        }
    }

    /// With the nodes that it is made of, outermost first.
    pub(super) fn chain(&self, outermost: Node<'a>) -> (Vec<Segment>, Vec<Node<'a>>) {
        let inner = |it: &Node<'a>| match it.kind() {
            "field_expression" | "reference_expression" => field(*it, "value"),
            "call_expression" | "generic_function" => field(*it, "function"),
            "await_expression" | "try_expression" | "parenthesized_expression" => it.named_child(0),
            _ => None,
        };
        let links: Vec<Node<'a>> = std::iter::successors(Some(outermost), inner).collect();
        let start = links[links.len() - 1];
        let mut segments = match start.kind() {
            "struct_expression" => {
                value_of(&field(start, "name").map(|it| self.named(it)).unwrap_or_default())
            }
            _ if is_path(start) => self.path(start),
            _ if self.is_literal(start) => value_of(&[Segment::LITERAL.into()]),
            _ => value_of(&[]),
        };
        let (mut is_bare, mut is_skipped) = (start.kind() == "self", false);
        for (at, &link) in links.iter().enumerate().rev().skip(1) {
            match (link.kind(), segments.last_mut()) {
                ("field_expression", _) => {
                    let Some(name) = field(link, "field") else { continue };
                    let is_called = at > 0
                        && matches!(links[at - 1].kind(), "call_expression" | "generic_function");
                    is_skipped = is_called && is_among(TRANSPARENT, self.file.text_of(name));
                    if !is_skipped {
                        self.member(&mut segments, name, is_bare || !is_called);
                    }
                    is_bare = false;
                }
                ("call_expression", _) if std::mem::take(&mut is_skipped) => {}
                ("call_expression", Some(last)) if last.then == Then::Nothing => {
                    let is_used = links[..at]
                        .iter()
                        .any(|it| !matches!(it.kind(), "await_expression" | "try_expression"));
                    last.then = Then::Call(Box::new(Arguments {
                        is_awaited: at > 0 && links[at - 1].kind() == "await_expression",
                        is_discarded: !is_used && self.discarded == Some(outermost),
                        ..self.arguments(field(link, "arguments").map(parts).unwrap_or_default())
                    }));
                }
                ("call_expression", _) => segments.push(Segment::unknown()),
                _ => {}
            }
        }
        (segments, links)
    }

    fn is_literal(&self, node: Node<'_>) -> bool {
        let made = field(node, "macro").map(|it| self.file.text_of(it));
        node.kind().ends_with("_literal")
            || node.kind() == "array_expression"
            || matches!(made, Some("vec" | "format"))
    }

    pub(super) fn member(&self, segments: &mut Vec<Segment>, name: Node<'a>, is_sure: bool) {
        let text = self.file.text_of(name);
        // A constant or a unit struct is a value here, and no type on which a function is called.
        if let Some(last) = segments.last_mut().filter(|it| it.then == Then::Nothing) {
            last.then = Then::Instance;
        }
        if !is_sure && (is_among(AMBIGUOUS, text) || is_among(TRANSPARENT, text)) {
            segments.push(Segment::unknown());
        }
        segments.push(self.segment(name));
    }

    pub(super) fn segment(&self, name: Node<'_>) -> Segment {
        Segment::new(self.file.text_of(name), range(name))
    }

    fn arguments(&self, mut all: Vec<Node<'a>>) -> Arguments {
        let is_open =
            all.iter().any(|it| matches!(it.kind(), "attribute_item" | "remaining_field_pattern"));
        all.retain(|_| !is_open);
        let positional = all.iter().map(|it| argument(self.file.text_of(*it))).collect();
        Arguments { positional, is_open, ..Arguments::default() }
    }

    pub(super) fn path(&self, mut node: Node<'a>) -> Vec<Segment> {
        let mut names = Vec::new();
        while let Some(inner) =
            field(node, "path").or(field(node, "type")).filter(|_| is_path(node))
        {
            names.extend(field(node, "name"));
            node = inner;
        }
        // `::name` is another crate, and `<T as Trait>::name` has no plain start.
        names.push(field(node, "name").filter(|_| is_path(node)).unwrap_or(node));
        names.reverse();
        if is_path(node) { self.rooted(&names) } else { self.after(value_of(&[]), &names[1..]) }
    }

    /// A path as it would be written at the file's top. What that adds has no place in the text.
    pub(super) fn rooted(&self, names: &[Node<'a>]) -> Vec<Segment> {
        let written: Vec<&str> = names.iter().map(|it| self.file.text_of(*it)).collect();
        let first = written[0];
        let own_type = || {
            let holder = self.holders.iter().rfind(|it| {
                matches!(it.node.kind(), "impl_item" | "trait_item" | "struct_item" | "enum_item")
            });
            holder.map_or(&[][..], |it| &it.own_type)
        };
        // A module may have the name of a local, but a type parameter does start a path.
        let local = self
            .locals
            .at(first, range(names[0]))
            .filter(|_| names.len() == 1 || first.starts_with(char::is_uppercase));
        if let Some(local) = local {
            return self.after(value_of(&local.ty), &names[1..]);
        } else if written == ["self"] {
            return value_of(own_type());
        } else if first == "Self" {
            let mut ty = value_of(own_type());
            ty.iter_mut().for_each(|it| it.then = Then::Nothing);
            return self.after(ty, &names[1..]);
        }
        let path = self.namespaces.absolute(&written).filter(|it| {
            let is_prelude = is_among(PRELUDE, first)
                && it.len() >= written.len()
                && it[it.len() - written.len()] == first
                && !self.namespaces.is_declared(first)
                && !self.namespaces.is_declared_at_top(first);
            !it.is_empty() && !is_prelude
        });
        let Some(path) = path else { return value_of(&[]) };
        let mut places =
            names.iter().rev().take_while(|it| !matches!(it.kind(), "self" | "super" | "crate"));
        let place = |name: &SmolStr| {
            Segment::new(name, places.next().map_or_else(TextRange::default, |it| range(*it)))
        };
        let mut segments: Vec<Segment> = path.iter().rev().map(place).collect();
        segments.reverse();
        segments
    }

    fn after(&self, mut start: Vec<Segment>, names: &[Node<'a>]) -> Vec<Segment> {
        start.extend(names.iter().map(|it| self.segment(*it)));
        start
    }

    /// A struct literal or a pattern, which must fit the fields as a call fits parameters.
    pub(super) fn built(&mut self, node: Node<'a>) {
        let Some(ty) = field(node, "name").or(field(node, "type")) else { return };
        self.take(&[ty]);
        let mut segments = self.path(ty);
        let names = names_of(&segments);
        let body = field(node, "body").unwrap_or(node);
        let is_part =
            |it: &Node<'a>| *it != ty && !it.is_extra() && (it.is_named() || it.kind() == "_");
        let entries: Vec<Node<'a>> = body.children(&mut body.walk()).filter(is_part).collect();
        let mut arguments = Arguments::default();
        if node.kind() == "tuple_struct_pattern" {
            arguments = self.arguments(entries);
        } else {
            for entry in entries {
                let name = field(entry, "field").or(field(entry, "name"));
                let name = name.or_else(|| {
                    parts(entry).pop().filter(|_| entry.kind() == "shorthand_field_initializer")
                });
                arguments.is_open |= name.is_none_or(|it| it.kind() == "integer_literal");
                if let Some(name) = name {
                    arguments.named.push(self.file.text_of(name).into());
                    let segments = self.after(value_of(&names), &[name]);
                    self.facts.references.extend(Reference::new(segments));
                }
            }
        }
        if let Some(last) = segments.last_mut().filter(|it| !it.name.is_empty()) {
            last.then = Then::Call(Box::new(arguments));
            last.range = if last.range.is_empty() { range(ty) } else { last.range };
        }
        self.facts.references.extend(Reference::new(segments));
    }
}

fn is_path(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "identifier"
            | "type_identifier"
            | "scoped_identifier"
            | "scoped_type_identifier"
            | "generic_type"
            | "generic_type_with_turbofish"
            | "self"
            | "super"
            | "crate"
    )
}
