//! Chains of attributes and calls, from the name that starts each.

use tree_sitter::Node;

use super::Reader;
use crate::facts::{Arguments, Reference, Segment, Then};
use crate::{parts, range};

impl<'a> Reader<'a> {
    pub(super) fn name(&mut self, node: Node<'a>) {
        let Some(parent) = node.parent() else { return };
        let is_field = |field| parent.child_by_field_name(field) == Some(node);
        let is_declared = matches!(parent.kind(), "dotted_name" | "aliased_import")
            || is_field("name")
            || is_field("attribute")
            || (parent.kind() == "assignment" && is_field("left"));
        if is_declared {
            return;
        }
        let text = self.file.text_of(node);
        let start = match self.locals.at(text, range(node)) {
            Some(local) => Segment::instance_of(&local.ty),
            None => vec![Segment::new(text, range(node))],
        };
        self.chain(node, start);
    }

    /// The object of an attribute, where it is no chain itself.
    pub(super) fn receiver(&mut self, node: Node<'a>) {
        if !matches!(node.kind(), "identifier" | "attribute" | "call") {
            self.chain(node, vec![Segment::unknown()]);
        }
    }

    fn chain(&mut self, start: Node<'a>, mut segments: Vec<Segment>) {
        let mut node = start;
        while let Some(parent) = node.parent() {
            let is_field = |field| parent.child_by_field_name(field) == Some(node);
            if let Some(name) =
                parent.child_by_field_name("attribute").filter(|_| is_field("object"))
            {
                segments.push(Segment::new(self.file.text_of(name), range(name)));
            } else if parent.kind() == "call" && is_field("function") {
                match segments.last_mut() {
                    Some(last) if last.then == Then::Nothing => {
                        last.then = Then::Call(Box::new(self.arguments(parent)))
                    }
                    _ => segments.push(Segment::unknown()),
                }
            } else {
                break;
            }
            node = parent;
        }
        self.facts.references.extend(Reference::new(segments));
    }

    fn arguments(&self, call: Node<'_>) -> Arguments {
        let around = call.parent().map_or("", |it| it.kind());
        let mut all = Arguments {
            is_awaited: around == "await",
            is_discarded: around == "expression_statement",
            ..Arguments::default()
        };
        let Some(list) = call.child_by_field_name("arguments") else { return all };
        for argument in if list.kind() == "argument_list" { parts(list) } else { vec![list] } {
            match argument.kind() {
                "list_splat" | "dictionary_splat" => all.is_open = true,
                "keyword_argument" => all.named.extend(
                    argument.child_by_field_name("name").map(|it| self.file.text_of(it).into()),
                ),
                "identifier" | "attribute" => {
                    all.positional.push(self.names(argument).pop().unwrap_or_default())
                }
                _ => all.positional.push(Default::default()),
            }
        }
        all
    }
}
