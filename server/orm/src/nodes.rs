//! What every tool's reader asks of values.

use forewarn_base::TextRange;
use forewarn_code::{Call, Kind, Node};

pub(crate) fn number(range: TextRange, value: impl ToString) -> Node {
    Node::new(range, Kind::Number(value.to_string().into()))
}

/// The tools take `"40"` for `40`.
pub(crate) fn loose_integer(node: &Node) -> Option<i64> {
    node.as_integer().or_else(|| node.as_str()?.parse().ok())
}

/// Its arguments, by position and by name.
pub(crate) fn inputs(call: &Call) -> impl Iterator<Item = &Node> {
    call.arguments.iter().chain(call.keywords.iter().map(|it| &it.value))
}

/// The runs of letters, digits and underscores.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}
