//! The predicates that queries may use. Each has a `not-` form.

use forewarn_sql::{Node, TokenKind};

use super::phrases::Phrases;
use super::source::Source;

pub(super) struct Condition {
    pub capture: &'static str,
    test: Test,
    negated: bool,
    /// Any one of them will do.
    arguments: Vec<&'static str>,
}

enum Test {
    /// An ancestor is of this kind.
    Inside,
    /// A child is of this kind.
    Has,
    /// The text from the node onwards starts with this phrase.
    Starts(Phrases),
    /// The token before the node is this.
    After,
    /// The named sibling before the node is of this kind.
    Follows,
    /// SQLite takes the node for more words of a column's type.
    ExtendsType,
}

impl Condition {
    pub fn new(
        name: &str,
        capture: &'static str,
        arguments: Vec<&'static str>,
    ) -> Result<Self, String> {
        let plain = name.strip_prefix("#not-");
        let test = match plain.unwrap_or(&name[1..]) {
            "inside?" => Test::Inside,
            "has?" => Test::Has,
            "starts?" => Test::Starts(Phrases::new(arguments.iter().copied())),
            "after?" => Test::After,
            "follows?" => Test::Follows,
            "extends-type?" => Test::ExtendsType,
            _ => return Err(format!("unknown predicate `{name}`")),
        };
        Ok(Self { capture, test, negated: plain.is_some(), arguments })
    }

    pub fn holds(&self, node: Node<'_>, source: &Source<'_>) -> bool {
        let listed = |it: Node<'_>| self.arguments.contains(&it.kind());
        let passes = match &self.test {
            Test::Inside => is_inside(node, &self.arguments),
            Test::Has => node.parts().any(listed),
            Test::Starts(phrases) => source.phrases_at(node)(phrases).is_some(),
            Test::After => {
                source.split_at(node).0.last().is_some_and(|it| it.is_any(&self.arguments))
            }
            Test::Follows => node.previous_child().is_some_and(listed),
            Test::ExtendsType => extends_type(node, source),
        };
        passes != self.negated
    }
}

pub(super) fn is_inside(node: Node<'_>, kinds: &[&str]) -> bool {
    std::iter::successors(node.parent(), |it| it.parent()).any(|it| kinds.contains(&it.kind()))
}

/// To SQLite a type is any run of words, up to a bracket or the first constraint.
fn extends_type(node: Node<'_>, source: &Source<'_>) -> bool {
    const CONSTRAINTS: [&str; 7] =
        ["null", "default", "primary", "unique", "references", "collate", "constraint"];
    let stop = source.split_at(node).0.iter().rev().find(|it| {
        !matches!(it.kind, TokenKind::Word | TokenKind::Quoted | TokenKind::String)
            || it.is_any(&CONSTRAINTS)
            || it.is("add")
    });
    stop.is_some_and(|it| it.is_any(&["(", ",", "add"]))
}
