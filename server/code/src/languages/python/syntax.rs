//! Small readings of expressions.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
use crate::{parts, range};

const MOST_NAMES: usize = 12;

pub(super) struct Call<'a> {
    pub node: Node<'a>,
    /// The callee's last name.
    pub name: &'a str,
    pub receiver: Option<Node<'a>>,
    pub positional: Vec<Node<'a>>,
    keywords: Vec<(&'a str, Node<'a>)>,
}

impl<'a> Call<'a> {
    pub(super) fn keyword(&self, name: &str) -> Option<Node<'a>> {
        self.keywords.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    pub(super) fn argument(&self, position: usize, name: &str) -> Option<Node<'a>> {
        self.positional.get(position).copied().or_else(|| self.keyword(name))
    }
}

impl<'a> Reader<'a> {
    pub(super) fn call(&self, node: Node<'a>) -> Option<Call<'a>> {
        let callee = node.child_by_field_name("function")?;
        let receiver = callee.child_by_field_name("object");
        let (name, mut positional, mut keywords) = (self.last_name(callee), Vec::new(), Vec::new());
        for argument in parts(node.child_by_field_name("arguments")?) {
            let [name, value] = ["name", "value"].map(|it| argument.child_by_field_name(it));
            match name.zip(value).filter(|_| argument.kind() == "keyword_argument") {
                Some((name, value)) => keywords.push((self.file.text_of(name), value)),
                None => positional.push(argument),
            }
        }
        Some(Call { node, name, receiver, positional, keywords })
    }

    /// The names of `a.b` or `a.b[c]`. Nothing for any other expression.
    pub(super) fn names(&self, node: Node<'_>) -> Vec<SmolStr> {
        let generic = node.child_by_field_name("value").filter(|_| node.kind() == "subscript");
        let (mut node, mut names) = (generic.unwrap_or(node), Vec::new());
        while let Some(object) =
            node.child_by_field_name("object").filter(|_| names.len() < MOST_NAMES)
        {
            names.push(self.last_name(node).into());
            node = object;
        }
        if node.kind() != "identifier" {
            return Vec::new();
        }
        names.push(self.file.text_of(node).into());
        names.reverse();
        names
    }

    /// `c` of `c`, `a.c` or `a.c(d)`. Empty for any other expression.
    pub(super) fn last_name(&self, node: Node<'_>) -> &'a str {
        let callee = node.child_by_field_name("function").unwrap_or(node);
        let name = callee.child_by_field_name("attribute").unwrap_or(callee);
        if name.kind() == "identifier" { self.file.text_of(name) } else { "" }
    }

    /// What stands between the quotes of a string that has no values in it.
    pub(super) fn string(&self, node: Node<'_>) -> Option<&'a str> {
        match Some(node).filter(|it| it.kind() == "string").map(parts)?[..] {
            [_, _] => Some(""),
            [_, content, _] if content.kind() == "string_content" => {
                Some(self.file.text_of(content))
            }
            _ => None,
        }
    }

    /// The grammar reads on into the next line after an unfinished `a.` or `a =`, and Python does not.
    pub(super) fn dangling(&mut self, mark: Node<'_>) {
        let rest = self.file.text[mark.end_byte()..].trim_start_matches([' ', '\t']);
        if rest.starts_with(['\r', '\n']) {
            self.facts.errors.push(range(mark));
        }
    }

    pub(super) fn decorators_of(&self, definition: Node<'_>) -> Vec<Node<'a>> {
        self.decorators.get(&definition.id()).cloned().unwrap_or_default()
    }
}

/// What a list, tuple or set holds, or else the expression alone.
pub(super) fn items(node: Node<'_>) -> Vec<Node<'_>> {
    let is_many = matches!(
        node.kind(),
        "list" | "tuple" | "set" | "expression_list" | "parenthesized_expression"
    );
    if is_many { parts(node) } else { vec![node] }
}

pub(super) fn is_special(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}
