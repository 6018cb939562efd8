//! Chains of attributes and calls. Each is read from its outermost node, since a node's parent is
//! slow to find.

use std::collections::HashSet;

use forewarn_base::TextRange;
use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use crate::facts::{Arguments, Binds, Reference, Segment, Then};
use crate::{parts, range};

/// What is known of the whole file before its first chain is read.
struct Context {
    awaited: HashSet<usize>,
    discarded: HashSet<usize>,
    /// The `a.b` of each `import a.b`.
    dotted: HashSet<SmolStr>,
}

const MOST_PACKAGES: usize = 10;

impl<'a> Reader<'a> {
    pub(super) fn references(&mut self, captures: &[(&str, Node<'a>)]) {
        let ids = |name| captures.iter().filter(|it| it.0 == name).map(|it| it.1.id()).collect();
        let dotted = self.facts.imports.iter().filter_map(|it| match &it.binds {
            Binds::Name(name) if name.contains('.') => Some(name.clone()),
            _ => None,
        });
        let context = Context {
            awaited: ids("awaited"),
            discarded: ids("discarded"),
            dotted: dotted.collect(),
        };
        let mut bodies = std::mem::take(&mut self.bodies);
        bodies.sort_by_key(|it| it.0.start);
        let (mut bodies, mut around) = (bodies.into_iter().peekable(), Vec::new());
        for &(_, node) in captures.iter().filter(|it| matches!(it.0, "call" | "chain")) {
            around.extend(std::iter::from_fn(|| {
                bodies.next_if(|it| it.0.start <= node.start_byte())
            }));
            while around.pop_if(|it| it.0.end <= node.start_byte()).is_some() {}
            if !self.settled.contains(&node.id()) {
                self.chain(node, around.last().and_then(|it| it.1), &context);
            }
        }
    }

    fn chain(&mut self, outermost: Node<'a>, class: Option<usize>, context: &Context) {
        let inner =
            |it: &Node<'a>| it.child_by_field_name("object").or(it.child_by_field_name("function"));
        let mut links: Vec<Node<'a>> = std::iter::successors(Some(outermost), inner).collect();
        self.settled.extend(links.iter().map(Node::id));
        let Some(root) = links.pop() else { return };
        let mut segments = self.root(root, class);
        if self.file.text_of(root) == "super" {
            links.pop_if(|it| it.kind() == "call");
        }
        for link in links.into_iter().rev() {
            match (link.child_by_field_name("attribute"), segments.last_mut()) {
                (Some(name), _) => {
                    self.settled.insert(name.id());
                    segments.push(Segment::new(self.file.text_of(name), range(name)));
                }
                (None, Some(last)) if last.then == Then::Nothing => {
                    last.then = Then::Call(Box::new(self.arguments(link, context)));
                }
                (None, _) => segments.push(Segment::unknown()),
            }
        }
        join_module(&mut segments, &context.dotted);
        self.facts.references.extend(Reference::new(segments));
    }

    fn root(&self, node: Node<'_>, class: Option<usize>) -> Vec<Segment> {
        if node.kind() != "identifier" {
            const LITERALS: [&str; 6] =
                ["concatenated_string", "dictionary", "list", "set", "string", "tuple"];
            return vec![Segment::literal_if(node.kind(), &LITERALS)];
        }
        let name = self.file.text_of(node);
        if let Some(local) = self.locals.at(name, range(node)) {
            return Segment::instance_of(&local.ty);
        }
        // A class's body sees the members above, and its methods do not.
        let is_above = |class: &usize| {
            let member = self.known(Some(*class), name).map(|it| &self.facts.definitions[it]);
            member.is_some_and(|it| it.header.end <= node.start_byte())
        };
        let holders = class.filter(is_above).map(|it| self.facts.names_of(it)).unwrap_or_default();
        let holders = holders.iter().map(|it| Segment::new(it, TextRange::default()));
        holders.chain([Segment::new(name, range(node))]).collect()
    }

    fn arguments(&self, call: Node<'_>, context: &Context) -> Arguments {
        let mut all = Arguments {
            is_awaited: context.awaited.contains(&call.id()),
            is_discarded: context.discarded.contains(&call.id()),
            ..Arguments::default()
        };
        let Some(list) = call.child_by_field_name("arguments") else { return all };
        all.is_open = list.has_error();
        for argument in if list.kind() == "argument_list" { parts(list) } else { vec![list] } {
            match argument.kind() {
                "list_splat" | "dictionary_splat" => all.is_open = true,
                "keyword_argument" => all.named.extend(
                    argument.child_by_field_name("name").map(|it| self.file.text_of(it).into()),
                ),
                "identifier" | "attribute" => all.positional.push(self.last_name(argument).into()),
                _ => all.positional.push(SmolStr::default()),
            }
        }
        all
    }
}

/// Makes one segment of the `a.b` in `a.b.c`, where `import a.b` binds it.
fn join_module(segments: &mut Vec<Segment>, dotted: &HashSet<SmolStr>) {
    if dotted.is_empty() {
        return;
    }
    let plain = segments.iter().take(MOST_PACKAGES);
    let plain = plain.take_while(|it| it.then == Then::Nothing && !it.range.is_empty());
    let names: Vec<&str> = plain.map(|it| it.name.as_str()).collect();
    let mut starts = (2..=names.len()).rev().map(|count| (count, names[..count].join(".")));
    if let Some((count, name)) = starts.find(|it| dotted.contains(it.1.as_str())) {
        let whole = TextRange::new(segments[0].range.start, segments[count - 1].range.end);
        segments.splice(..count, [Segment::new(&name, whole)]);
    }
}
