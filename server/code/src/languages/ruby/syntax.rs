//! Calls and literals, as declarations and routes are written with them.

use tree_sitter::Node;

use crate::{Parsed, parts};

pub(super) struct Call<'a> {
    file: &'a Parsed<'a>,
    pub node: Node<'a>,
    pub name: &'a str,
    pub receiver: Option<Node<'a>>,
    pub arguments: Vec<Node<'a>>,
    pub block: Option<Node<'a>>,
}

impl<'a> Call<'a> {
    /// A bare word is a call without arguments.
    pub(super) fn of(file: &'a Parsed<'a>, node: Node<'a>) -> Option<Self> {
        let field = |name| node.child_by_field_name(name);
        let name = file.text_of(if node.kind() == "identifier" { node } else { field("method")? });
        let arguments = field("arguments").map(parts).unwrap_or_default();
        Some(Self {
            file,
            node,
            name,
            receiver: field("receiver"),
            arguments,
            block: field("block"),
        })
    }

    /// The strings and symbols that it is given.
    pub(super) fn words(&self) -> Vec<(&'a str, Node<'a>)> {
        self.arguments.iter().flat_map(|it| words(self.file, *it)).collect()
    }

    pub(super) fn pairs(&self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> {
        let all = self
            .arguments
            .iter()
            .flat_map(|it| if it.kind() == "hash" { parts(*it) } else { vec![*it] });
        all.filter_map(|it| it.child_by_field_name("key").zip(it.child_by_field_name("value")))
    }

    pub(super) fn option(&self, name: &str) -> Option<Node<'a>> {
        self.pairs()
            .find(|it| it.0.kind() != "string" && word(self.file, it.0) == Some(name))
            .map(|it| it.1)
    }

    pub(super) fn word(&self, option: &str) -> Option<&'a str> {
        word(self.file, self.option(option)?)
    }

    pub(super) fn list(&self, option: &str) -> Option<Vec<&'a str>> {
        Some(words(self.file, self.option(option)?).into_iter().map(|it| it.0).collect())
    }

    /// Without its block.
    pub(super) fn head(&self) -> forewarn_base::TextRange {
        let end = self.block.and_then(|it| it.prev_sibling()).unwrap_or(self.node).end_byte();
        forewarn_base::TextRange::new(self.node.start_byte(), end)
    }
}

/// A symbol, or a string with nothing interpolated.
pub(super) fn word<'a>(file: &Parsed<'a>, node: Node<'_>) -> Option<&'a str> {
    match (node.kind(), &parts(node)[..]) {
        ("simple_symbol" | "hash_key_symbol", _) => {
            Some(file.text_of(node).trim_start_matches(':'))
        }
        ("string" | "delimited_symbol" | "bare_symbol" | "bare_string", inner) => match inner {
            [] => Some(""),
            [only] if only.kind() == "string_content" => Some(file.text_of(*only)),
            _ => None,
        },
        _ => None,
    }
}

/// One word, or a list of them.
pub(super) fn words<'a>(file: &Parsed<'a>, node: Node<'a>) -> Vec<(&'a str, Node<'a>)> {
    let items = if node.kind().ends_with("array") { parts(node) } else { vec![node] };
    items.into_iter().filter_map(|it| Some((word(file, it)?, it))).collect()
}

/// The calls that a body or block makes itself, through conditions and classes but not methods.
pub(super) fn calls<'a>(file: &'a Parsed<'a>, body: Node<'a>) -> Vec<Call<'a>> {
    let (mut all, mut pending) = (Vec::new(), vec![body]);
    while let Some(next) = pending.pop() {
        match next.kind() {
            "call" | "identifier" => all.extend(Call::of(file, next)),
            "method" | "singleton_method" | "block_parameters" => {}
            "class" | "module" if next != body => {}
            _ => pending.extend(parts(next).into_iter().rev()),
        }
    }
    all
}

/// The names of `A::B`, and whether it starts at the top. Nothing for any other expression.
pub(super) fn constant(node: Node<'_>) -> Option<(Vec<Node<'_>>, bool)> {
    let (mut names, mut next) = (Vec::new(), Some(node));
    while let Some(path) = next.filter(|it| it.kind() == "scope_resolution") {
        names.push(path.child_by_field_name("name")?);
        next = path.child_by_field_name("scope");
    }
    names.extend(next);
    names.reverse();
    names.iter().all(|it| it.kind() == "constant").then_some((names, next.is_none()))
}

/// `/a/b` from any pieces of a path.
pub(super) fn join(pieces: &[&str]) -> String {
    let steps: Vec<&str> =
        pieces.iter().flat_map(|it| it.split('/')).filter(|it| !it.is_empty()).collect();
    format!("/{}", steps.join("/")).replace("/(/", "(/")
}
