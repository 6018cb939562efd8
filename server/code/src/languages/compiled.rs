//! What the readers of Go and Rust share: arguments go by position, and locals have types.

use forewarn_base::TextRange;
use smol_str::{SmolStr, format_smolstr};
use tree_sitter::Node;

use super::Calling;
use crate::facts::{Parameter, Passed, Segment, Then, shape_of};
pub(super) use crate::field;

/// A type or expression that is nested deeper is not followed.
pub(super) const MOST_DEPTH: usize = 16;
/// A local that takes more steps to explain has no known type.
const MOST_NAMES: usize = 8;
const LONGEST_ARGUMENT: usize = 400;

pub(super) const CALLING: Calling =
    Calling { checks_types: true, checks_count: true, passes_receiver: true, constructor: "" };

pub(super) fn fields<'a>(node: Node<'a>, name: &str) -> Vec<Node<'a>> {
    node.children_by_field_name(name, &mut node.walk()).filter(Node::is_named).collect()
}

/// A declaration without its body.
pub(super) fn up_to(node: Node<'_>, body: Option<Node<'_>>) -> TextRange {
    TextRange::new(node.start_byte(), body.map_or(node.end_byte(), |it| it.start_byte()))
}

/// Its children as `spell` gives them, with one space wherever the text has any.
pub(super) fn respelled<'a>(
    node: Node<'a>,
    spell: impl Fn(Node<'a>) -> Option<String>,
) -> Option<String> {
    let (mut all, mut end) = (String::new(), node.start_byte());
    for child in node.children(&mut node.walk()) {
        all.push_str(if child.start_byte() > end { " " } else { "" });
        all.push_str(&spell(child)?);
        end = child.end_byte();
    }
    Some(all)
}

/// One without a name goes by its place.
pub(super) fn parameter(name: &str, place: usize, ty: Option<SmolStr>) -> Parameter {
    let is_named = is_name(name) && name != "_";
    Parameter {
        name: if is_named { name.into() } else { format_smolstr!("#{}", place + 1) },
        passed: Passed::ByPosition,
        ty,
        default: None,
        is_optional: false,
    }
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || it == '_')
}

/// The name that an argument ends in. Any other gets a digest, so that a swap of two shows.
pub(super) fn argument(text: &str) -> SmolStr {
    if text.len() > LONGEST_ARGUMENT {
        return SmolStr::default();
    }
    match text.rsplit(['.', '&', '*', ' ']).next().filter(|it| is_name(it)) {
        Some(name) => name.into(),
        None => format_smolstr!("#{:x}", shape_of(text, ",")),
    }
}

/// The value that a chain of types, fields and calls leads to.
pub(super) fn value_of(names: &[SmolStr]) -> Vec<Segment> {
    let mut segments = Segment::instance_of(names);
    segments.iter_mut().for_each(|it| it.then = Then::Instance);
    segments
}

/// The reverse of `value_of`. Empty if the chain has an unknown link.
pub(super) fn names_of(segments: &[Segment]) -> Vec<SmolStr> {
    let is_known = segments.len() <= MOST_NAMES && segments.iter().all(|it| !it.name.is_empty());
    segments.iter().filter(|_| is_known).map(|it| it.name.clone()).collect()
}

pub(super) fn http_method(name: &str) -> Option<SmolStr> {
    const METHODS: [&str; 9] =
        ["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE", "ANY"];
    METHODS.into_iter().find(|it| it.eq_ignore_ascii_case(name)).map(SmolStr::new_static)
}
