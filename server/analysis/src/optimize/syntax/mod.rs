//! What the detectors ask of a syntax tree, in the same terms for every grammar.

mod bindings;
mod chain;

pub(super) use bindings::Bindings;
pub(super) use chain::{Chain, Link};
use forewarn_base::{Location, TextRange};
use forewarn_code::{Parsed, field};
use tree_sitter::Node;

/// Visits each named node, outer ones first, with those that hold it. It does not recurse.
pub(super) fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Node<'t>, &[Node<'t>]) -> Step) {
    let (mut cursor, mut ancestors) = (root.walk(), Vec::new());
    loop {
        let node = cursor.node();
        if node.is_named() && visit(node, &ancestors) == Step::Into && cursor.goto_first_child() {
            ancestors.push(node);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if ancestors.pop().is_none() || !cursor.goto_parent() {
                return;
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Into,
    Over,
}

pub(super) fn is_call(node: Node<'_>) -> bool {
    matches!(node.kind(), "call" | "call_expression" | "method_invocation")
}

pub(super) fn is_named_function(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "function_declaration"
            | "generator_function_declaration"
            | "method_definition"
            | "function_definition"
            | "method_declaration"
            | "constructor_declaration"
            | "function_item"
            | "method"
            | "singleton_method"
    )
}

/// A function that is a value. Ruby's blocks are told by `is_ruby_block`.
pub(super) fn is_closure(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "arrow_function"
            | "function_expression"
            | "generator_function"
            | "lambda"
            | "lambda_expression"
            | "func_literal"
            | "closure_expression"
    )
}

pub(super) fn is_function(node: Node<'_>) -> bool {
    is_named_function(node) || is_closure(node)
}

pub(super) fn is_ruby_block(node: Node<'_>, parent: Node<'_>) -> bool {
    matches!(node.kind(), "block" | "do_block") && parent.kind() == "call"
}

/// A list of statements.
pub(super) fn is_block(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "block"
            | "statement_block"
            | "statement_list"
            | "constructor_body"
            | "body_statement"
            | "block_body"
            | "then"
            | "else"
            | "do"
    )
}

pub(super) fn is_string(node: Node<'_>) -> bool {
    node.kind().contains("string") || matches!(node.kind(), "heredoc_beginning" | "text_block")
}

pub(super) fn is_field(parent: Node<'_>, name: &str, child: Node<'_>) -> bool {
    field(parent, name).is_some_and(|it| it.id() == child.id())
}

/// Rust keeps its tests in the files that they test.
pub(super) fn is_test_item(file: &Parsed<'_>, node: Node<'_>) -> bool {
    matches!(node.kind(), "mod_item" | "function_item" | "impl_item")
        && std::iter::successors(node.prev_named_sibling(), Node::prev_named_sibling)
            .take_while(|it| it.kind() == "attribute_item" || it.is_extra())
            .map(|it| file.text_of(it))
            .any(|it| ["cfg(test", "[test]", "::test"].iter().any(|mark| it.contains(mark)))
}

/// An editor or a library writes these for a Java class, field by field.
pub(super) fn is_boilerplate(file: &Parsed<'_>, node: Node<'_>) -> bool {
    node.kind() == "method_declaration"
        && field(node, "name").is_some_and(|it| matches!(file.text_of(it), "equals" | "hashCode"))
}

pub(super) fn location(file: &Parsed<'_>, range: TextRange) -> Location {
    Location { path: file.path.into(), range }
}

/// Up to the end of its first line.
pub(super) fn head(file: &Parsed<'_>, node: Node<'_>) -> Location {
    let line = file.text_of(node).lines().next().unwrap_or_default().trim_end();
    location(file, TextRange::new(node.start_byte(), node.start_byte() + line.len()))
}

pub(super) fn is_name_char(char: char) -> bool {
    char.is_alphanumeric() || char == '_' || char == '$'
}

/// The names in some text, each with its offset.
pub(super) fn names(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let all = text.split(|it| !is_name_char(it)).filter(|it| !it.is_empty());
    all.map(move |it| (it.as_ptr() as usize - text.as_ptr() as usize, it))
}

pub(super) fn has_name(text: &str, name: &str) -> bool {
    text.contains(name) && names(text).any(|it| it.1 == name)
}

/// The words of `camelCase` or `snake_case` names, in lower case.
pub(super) fn words(text: &str) -> Vec<String> {
    let (mut words, mut previous) = (Vec::<String>::new(), ' ');
    for char in text.chars() {
        if char.is_alphabetic() {
            match words.last_mut() {
                Some(word)
                    if previous.is_alphabetic()
                        && !(previous.is_lowercase() && char.is_uppercase()) =>
                {
                    word.push(char.to_ascii_lowercase());
                }
                _ => words.push(char.to_ascii_lowercase().into()),
            }
        }
        previous = char;
    }
    words
}

pub(super) fn is_capitalised(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}
