//! The shapes of Ruby that models and queries are written in.

use forewarn_code::parts;
use tree_sitter::Node;

use crate::data::orm::reading::{Word, child};

pub(super) struct Call<'a> {
    pub receiver: Option<Node<'a>>,
    pub name: Word<'a>,
    /// With the items of a list in its place, and without hashes.
    pub arguments: Vec<Node<'a>>,
    /// Its keywords, and the entries of its hashes. `name:` alone has no value.
    pub pairs: Vec<(Word<'a>, Option<Node<'a>>)>,
    /// Whether a hash has more entries than those.
    pub is_open: bool,
    pub block: Option<Node<'a>>,
}

/// A symbol, a key or a string, without its marks.
pub(super) fn literal<'a>(source: &'a str, node: Node<'_>) -> Option<Word<'a>> {
    let word = Word::of(source, node);
    match node.kind() {
        "simple_symbol" | "hash_key_symbol" => Some(word.trim(&[':'])),
        "bare_symbol" | "bare_string" => Some(word),
        "string" | "delimited_symbol" => {
            let all = parts(node);
            let (start, end) = (all.first()?.start_byte(), all.last()?.end_byte());
            Some(word.part(source.get(start..end)?))
        }
        _ => None,
    }
}

/// The items of a list, or else the value itself.
pub(super) fn items(node: Node<'_>) -> Vec<Node<'_>> {
    match node.kind() {
        "array" | "symbol_array" | "string_array" | "right_assignment_list" => parts(node),
        _ => vec![node],
    }
}

pub(super) fn pair<'a>(source: &'a str, node: Node<'a>) -> Option<(Word<'a>, Option<Node<'a>>)> {
    Some((literal(source, child(node, "key")?)?, child(node, "value")))
}

impl<'a> Call<'a> {
    /// A lone identifier is read as a call too.
    pub fn of(source: &'a str, node: Node<'a>) -> Option<Self> {
        let name = if node.kind() == "identifier" { node } else { child(node, "method")? };
        let mut call = Self {
            receiver: child(node, "receiver"),
            name: Word::of(source, name),
            arguments: Vec::new(),
            pairs: Vec::new(),
            is_open: false,
            block: child(node, "block"),
        };
        let given = child(node, "arguments").into_iter().flat_map(parts).flat_map(items);
        for it in given.flat_map(|it| if it.kind() == "hash" { parts(it) } else { vec![it] }) {
            match (it.kind(), pair(source, it)) {
                ("block_argument", _) => call.block = Some(it),
                ("pair", Some(pair)) => call.pairs.push(pair),
                ("pair" | "hash_splat_argument", _) => call.is_open = true,
                _ => call.arguments.push(it),
            }
        }
        Some(call)
    }

    pub fn option(&self, name: &str) -> Option<Node<'a>> {
        self.pairs.iter().find(|it| it.0.text == name)?.1
    }

    pub fn literals(&self, source: &'a str) -> Vec<Word<'a>> {
        self.arguments.iter().filter_map(|it| literal(source, *it)).collect()
    }
}
