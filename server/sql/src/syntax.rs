//! A statement's concrete tree as a flat list, which is cheap to make and to walk many times.

use std::sync::LazyLock;

use forewarn_base::{Dialect, TextRange};
use rustc_hash::FxHashMap;
use tree_sitter::Tree;

use crate::grammar::{direct, language};
use crate::statement::Reader;

/// Deeper trees are refused, so that nothing that walks them can overflow the stack.
const MAX_DEPTH: usize = 400;

/// The grammar's kinds of node and its fields, by their ids.
struct Names {
    /// Each with whether it is a rule.
    kinds: Vec<(&'static str, bool)>,
    fields: Vec<Option<&'static str>>,
}

static NAMES: LazyLock<Names> = LazyLock::new(|| {
    let grammar = language();
    let kind =
        |id| (grammar.node_kind_for_id(id).unwrap_or_default(), grammar.node_kind_is_named(id));
    Names {
        kinds: (0..grammar.node_kind_count() as u16).map(kind).collect(),
        fields: (0..=grammar.field_count() as u16)
            .map(|id| grammar.field_name_for_id(id))
            .collect(),
    }
});

/// The id that nodes of this kind have. A rule and a keyword may share a name.
pub fn kind_id(kind: &str, is_named: bool) -> Option<u16> {
    static IDS: LazyLock<FxHashMap<(&str, bool), u16>> = LazyLock::new(|| {
        let mut ids = FxHashMap::default();
        for (&name, id) in
            NAMES.kinds.iter().zip(0..).filter(|it| language().node_kind_is_visible(it.1))
        {
            // An alias gives several symbols one name. The grammar knows which stands for all, but is slow to ask.
            ids.entry(name)
                .and_modify(|it| *it = language().id_for_node_kind(name.0, name.1))
                .or_insert(id);
        }
        ids
    });
    IDS.get(&(kind, is_named)).copied()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Slot {
    pub kind: u16,
    /// Zero for none.
    pub field: u16,
    /// In the masked text.
    pub start: u32,
    pub end: u32,
    /// The index just past its last descendant.
    pub after: u32,
    pub parent: u32,
}

pub(crate) struct Syntax<'a> {
    /// In pre-order.
    slots: Vec<Slot>,
    deepest: usize,
    /// Where the masked text starts in the file.
    offset: usize,
    names: &'static Names,
    /// The whole file.
    pub text: &'a str,
    pub dialect: Option<Dialect>,
    /// That of the reader that made it.
    pub depth: usize,
}

impl<'a> Syntax<'a> {
    /// `offset` is where the masked text starts in the file. An error is the place in the masked
    /// text at which the parser stuck.
    pub fn parse(masked: &[u8], offset: usize, reader: Reader<'a>) -> Result<Self, usize> {
        Ok(Self::new(direct::parse(masked)?, offset, reader))
    }

    /// For text with errors, from which only tree-sitter's runtime recovers.
    pub fn of_tree(tree: &Tree, offset: usize, reader: Reader<'a>) -> Self {
        Self::new(flatten(tree), offset, reader)
    }

    fn new((slots, deepest): (Vec<Slot>, usize), offset: usize, reader: Reader<'a>) -> Self {
        let Reader { text, dialect, depth, .. } = reader;
        Self { slots, deepest, offset, names: &NAMES, text, dialect, depth }
    }

    pub fn is_too_deep(&self) -> bool {
        self.deepest > MAX_DEPTH
    }

    pub fn root(&self) -> Node<'_> {
        Node { syntax: self, index: 0 }
    }

    /// By its place in the masked text.
    pub fn find(&self, kind: u16, start: usize, end: usize) -> Option<Node<'_>> {
        let first = self.slots.partition_point(|it| (it.start as usize) < start);
        let mut there = self.slots[first..].iter().take_while(|it| it.start as usize == start);
        let found = there.position(|it| it.kind == kind && it.end as usize == end)?;
        Some(Node { syntax: self, index: first + found })
    }
}

/// The nodes in pre-order, and the depth of the deepest.
pub(crate) fn flatten(tree: &Tree) -> (Vec<Slot>, usize) {
    let mut slots: Vec<Slot> = Vec::with_capacity(tree.root_node().descendant_count());
    let (mut open, mut deepest, mut cursor) = (Vec::new(), 0, tree.walk());
    loop {
        let node = cursor.node();
        slots.push(Slot {
            kind: node.kind_id(),
            field: cursor.field_id().map_or(0, u16::from),
            start: node.start_byte() as u32,
            end: node.end_byte() as u32,
            after: 0,
            parent: open.last().map_or(0, |it| *it as u32),
        });
        open.push(slots.len() - 1);
        deepest = deepest.max(open.len());
        if cursor.goto_first_child() {
            continue;
        }
        while let Some(finished) = open.pop() {
            slots[finished].after = slots.len() as u32;
            if cursor.goto_next_sibling() {
                break;
            }
            if !cursor.goto_parent() {
                return (slots, deepest);
            }
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub(crate) syntax: &'a Syntax<'a>,
    index: usize,
}

impl<'a> Node<'a> {
    #[inline]
    fn slot(self) -> &'a Slot {
        &self.syntax.slots[self.index]
    }

    /// Among all the nodes of its tree, in pre-order.
    #[inline]
    pub fn place(self) -> usize {
        self.index
    }

    #[inline]
    pub fn kind_id(self) -> u16 {
        self.slot().kind
    }

    #[inline]
    fn name(self) -> (&'static str, bool) {
        // An error's id is past all others.
        self.syntax.names.kinds.get(usize::from(self.kind_id())).copied().unwrap_or(("ERROR", true))
    }

    /// A rule's name, or the keyword itself.
    #[inline]
    pub fn kind(self) -> &'static str {
        self.name().0
    }

    #[inline]
    pub fn is_named(self) -> bool {
        self.name().1
    }

    pub fn field_name(self) -> Option<&'static str> {
        self.syntax.names.fields[usize::from(self.slot().field)]
    }

    #[inline]
    pub fn range(self) -> TextRange {
        let (Slot { start, end, .. }, offset) = (*self.slot(), self.syntax.offset);
        TextRange::new(offset + start as usize, offset + end as usize)
    }

    pub fn text(self) -> &'a str {
        &self.syntax.text[self.range()]
    }

    pub fn parent(self) -> Option<Node<'a>> {
        (self.index > 0).then(|| Node { index: self.slot().parent as usize, ..self })
    }

    /// The rule before it among its parent's children.
    pub fn previous_child(self) -> Option<Node<'a>> {
        self.parent()?.children().take_while(|it| it.index < self.index).last()
    }

    /// Its children, keywords and punctuation included.
    #[inline]
    pub fn parts(self) -> impl Iterator<Item = Node<'a>> {
        let (mut next, end) = (self.index + 1, self.slot().after as usize);
        std::iter::from_fn(move || {
            let part = (next < end).then_some(Node { index: next, ..self })?;
            next = part.slot().after as usize;
            Some(part)
        })
    }

    /// Itself, and all under it.
    pub fn descendants(self) -> impl Iterator<Item = Node<'a>> {
        (self.index..self.slot().after as usize).map(move |index| Node { index, ..self })
    }

    /// Its children that are rules of the grammar.
    pub fn children(self) -> impl Iterator<Item = Node<'a>> {
        self.parts().filter(|part| part.is_named())
    }

    /// The tokens under it, at any depth.
    pub fn leaves(self) -> impl Iterator<Item = Node<'a>> {
        self.descendants().filter(|node| node.slot().after as usize == node.index + 1)
    }

    pub fn all(self, kind: &'static str) -> impl Iterator<Item = Node<'a>> {
        self.children().filter(move |child| child.kind() == kind)
    }

    pub fn child(self, kind: &'static str) -> Option<Node<'a>> {
        self.all(kind).next()
    }

    pub fn field(self, name: &str) -> Option<Node<'a>> {
        self.parts().find(|part| part.field_name() == Some(name))
    }

    /// Whether it has this keyword, or a child of this kind.
    pub fn has(self, kind: &str) -> bool {
        self.parts().any(|part| part.kind() == kind)
    }
}
