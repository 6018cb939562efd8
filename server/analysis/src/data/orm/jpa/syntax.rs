//! Java's annotations, strings and names of properties.

use forewarn_code::parts;
use tree_sitter::Node;

use crate::data::orm::reading::{Word, all_of, child};

#[derive(Clone, Copy)]
pub(super) struct Annotation<'a> {
    source: &'a str,
    pub node: Node<'a>,
    pub name: &'a str,
}

impl<'a> Annotation<'a> {
    pub fn of(source: &'a str, node: Node<'a>) -> Option<Self> {
        let name =
            Word::of(source, child(node, "name").filter(|_| node.kind().ends_with("annotation"))?);
        Some(Self { source, node, name: name.text.rsplit('.').next()? })
    }

    pub fn get(self, key: &str) -> Option<Node<'a>> {
        parts(child(self.node, "arguments")?).into_iter().find_map(|it| match child(it, "key") {
            Some(name) => child(it, "value").filter(|_| Word::of(self.source, name).text == key),
            None => Some(it).filter(|_| key == "value"),
        })
    }

    /// A name, without the marks that make Hibernate quote it.
    pub fn name_at(self, key: &str) -> Option<Word<'a>> {
        Some(string(self.source, self.get(key)?)?.trim(&['`', '\\', '"', '[', ']']))
    }
}

/// Its modifiers, as a node.
pub(super) fn modifiers(declaration: Node<'_>) -> Option<Node<'_>> {
    declaration.named_child(0).filter(|it| it.kind() == "modifiers")
}

pub(super) fn annotation<'a>(
    source: &'a str,
    declaration: Node<'a>,
    name: &str,
) -> Option<Annotation<'a>> {
    let all = modifiers(declaration).into_iter().flat_map(parts);
    all.filter_map(|it| Annotation::of(source, it)).find(|it| it.name == name)
}

pub(super) fn string<'a>(source: &'a str, node: Node<'_>) -> Option<Word<'a>> {
    let word = Some(Word::of(source, node)).filter(|_| node.kind() == "string_literal")?;
    let quotes = if word.text.starts_with("\"\"\"") { 3 } else { 1 };
    Some(word.part(word.text.get(quotes..word.text.len().checked_sub(quotes)?)?))
}

/// The pieces of a string that is joined with `+`.
pub(super) fn pieces<'a>(source: &'a str, node: Node<'_>) -> Vec<Word<'a>> {
    all_of(node, "string_literal").into_iter().filter_map(|it| string(source, it)).collect()
}

/// `FirstName` as `firstName`.
pub(super) fn uncapitalised(name: &str) -> String {
    let mut letters = name.chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

/// The property that a getter or setter is for.
pub(super) fn property(method: &str) -> Option<String> {
    let name = ["get", "set", "is"].iter().find_map(|it| method.strip_prefix(it))?;
    name.starts_with(char::is_uppercase).then(|| uncapitalised(name))
}
