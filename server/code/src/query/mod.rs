//! Runs the queries in `queries/`, which find nodes by their kind and their place in a parent.
//!
//! They are tree-sitter's queries, without predicates and quantifiers. Its own engine analyses the
//! whole parse table before a query's first use, which takes far longer than a small project's
//! whole check. A test holds the two to the same captures.

mod pattern;

use pattern::{Kind, Pattern};
use tree_sitter::{Language, Node, Tree};

pub struct Query {
    patterns: Vec<Pattern>,
    /// By the id of a node's kind, the patterns that can start at it.
    by_kind: Vec<Vec<usize>>,
}

type Captures<'q, 't> = Vec<(&'q str, Node<'t>)>;

/// A node, with the id of the field that it fills.
type Child<'t> = (Node<'t>, Option<u16>);

impl Query {
    pub(crate) fn new(language: &Language, source: &str) -> Result<Self, String> {
        let patterns = pattern::read(language, source)?;
        let mut by_kind = vec![Vec::new(); language.node_kind_count()];
        for (at, pattern) in patterns.iter().enumerate() {
            for kind in &pattern.kinds {
                let Kind::Id(id) = kind else { return Err("`(_)` must have a parent".into()) };
                by_kind[usize::from(*id)].push(at);
            }
        }
        Ok(Self { patterns, by_kind })
    }

    /// In the order of the nodes that their patterns start at.
    pub(crate) fn captures<'t>(&self, tree: &'t Tree) -> Captures<'_, 't> {
        let (mut cursor, mut found) = (tree.walk(), Vec::new());
        loop {
            let node = cursor.node();
            for &at in self.by_kind.get(usize::from(node.kind_id())).into_iter().flatten() {
                self.patterns[at].capture(node, &mut found);
            }
            if !cursor.goto_first_child() {
                while !cursor.goto_next_sibling() {
                    if !cursor.goto_parent() {
                        return found;
                    }
                }
            }
        }
    }
}

impl Pattern {
    /// Whether a node of its kind has the children that it asks for. If not, nothing is added.
    fn capture<'q, 't>(&'q self, node: Node<'t>, found: &mut Captures<'q, 't>) -> bool {
        let before = found.len();
        found.extend(self.name.as_deref().map(|name| (name, node)));
        let fits =
            self.children.is_empty() || capture_among(&self.children, &children(node), found);
        found.truncate(if fits { found.len() } else { before });
        fits
    }

    fn admits(&self, (node, field): Child<'_>) -> bool {
        let is_it = |kind: &Kind| match kind {
            Kind::Id(id) => *id == node.kind_id(),
            Kind::AnyNamed => node.is_named() && !node.is_error(),
        };
        self.field.is_none_or(|it| Some(it) == field) && self.kinds.iter().any(is_it)
    }
}

/// Every way in which the patterns fit some of the children, in their order.
fn capture_among<'q, 't>(
    patterns: &'q [Pattern],
    children: &[Child<'t>],
    found: &mut Captures<'q, 't>,
) -> bool {
    let Some((first, rest)) = patterns.split_first() else { return true };
    let has_named = |all: &[Child<'_>]| all.iter().any(|it| it.0.is_named());
    let mut has_fitted = false;
    for (at, child) in children.iter().enumerate().filter(|it| first.admits(*it.1)) {
        let (before, after) = (found.len(), &children[at + 1..]);
        let is_apart =
            (first.is_first && has_named(&children[..at])) || (first.is_last && has_named(after));
        if !is_apart && first.capture(child.0, found) && capture_among(rest, after, found) {
            has_fitted = true;
        } else {
            found.truncate(before);
        }
    }
    has_fitted
}

fn children(node: Node<'_>) -> Vec<Child<'_>> {
    let (mut cursor, mut all) = (node.walk(), Vec::new());
    let mut has_more = cursor.goto_first_child();
    while has_more {
        all.push((cursor.node(), cursor.field_id().map(u16::from)));
        has_more = cursor.goto_next_sibling();
    }
    all
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use tree_sitter::{QueryCursor, StreamingIterator};

    use super::*;
    use crate::Grammar;

    const QUERIES: [(Grammar, &[&str]); 8] = [
        (Grammar::Go, &["go/facts"]),
        (Grammar::Java, &["java/facts"]),
        (Grammar::JavaScript, &["javascript/facts", "javascript/jsx"]),
        (Grammar::Python, &["python/facts"]),
        (Grammar::Ruby, &["ruby/facts"]),
        (Grammar::Rust, &["rust/facts"]),
        (Grammar::Tsx, &["javascript/facts", "javascript/jsx", "typescript/facts"]),
        (Grammar::TypeScript, &["javascript/facts", "typescript/facts"]),
    ];

    fn read(path: impl AsRef<Path>) -> String {
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
    }

    /// The files of the index's cases, each with the questions after it as broken code.
    fn samples() -> Vec<(Grammar, String)> {
        let dir = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/index/cases");
        let cases: String =
            std::fs::read_dir(dir).unwrap().map(|it| read(it.unwrap().path())).collect();
        let sample = |file: &str| {
            let (name, text) = file.split_once('\n')?;
            Some((Grammar::of(Path::new(name))?, text.to_owned()))
        };
        cases.split("\n--- ").filter_map(sample).collect()
    }

    #[test]
    fn it_captures_what_tree_sitter_does() {
        let samples = samples();
        for (grammar, files) in QUERIES {
            let source: String =
                files.iter().map(|it| read(format!("../../queries/{it}.scm"))).collect();
            let ours = grammar.query(&source);
            let theirs = tree_sitter::Query::new(&grammar.table(), &source).unwrap();
            let texts = Vec::from_iter(samples.iter().filter(|it| it.0 == grammar).map(|it| &it.1));
            assert!(!texts.is_empty(), "no case in {grammar:?}");
            for text in texts {
                let (tree, mut cursor) = (grammar.tree(text).unwrap(), QueryCursor::new());
                let mut expected = Vec::new();
                cursor.matches(&theirs, tree.root_node(), text.as_bytes()).for_each(|found| {
                    let name = |index| theirs.capture_names()[index as usize];
                    expected.extend(found.captures.iter().map(|it| (name(it.index), it.node)));
                });
                let mut found = ours.captures(&tree);
                for all in [&mut found, &mut expected] {
                    all.sort_by_key(|(name, node)| (node.start_byte(), node.id(), *name));
                }
                assert_eq!(found, expected, "in:\n{text}");
            }
        }
    }

    #[test]
    fn what_it_cannot_run_is_refused() {
        let error = |source| Query::new(&Grammar::Go.table(), source).err().unwrap();
        assert_eq!(error("(blokk) @a"), "`blokk` is no kind of node");
        assert_eq!(error("(block (identifier)+ @a)"), "`+` is not supported here");
        assert_eq!(error("(block"), "it ends too early");
    }
}
