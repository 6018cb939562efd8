//! Small questions about a node.

use smol_str::SmolStr;
use tree_sitter::Node;

use super::Reader;
pub(super) use crate::field;
use crate::{Grammar, parts};

/// No person writes a longer chain of names, or nests wrappers deeper.
pub(super) const DEEPEST: usize = 16;

/// Types with the members of their first argument, or with some of them.
const SEE_THROUGH: [&str; 8] =
    ["Promise", "Awaited", "Readonly", "NonNullable", "Partial", "Required", "Omit", "Pick"];

pub(super) fn first(node: Node<'_>) -> Option<Node<'_>> {
    node.named_children(&mut node.walk()).find(|it| !it.is_extra())
}

pub(super) fn child<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    node.children(&mut node.walk()).find(|it| it.kind() == kind)
}

pub(super) fn has(node: Node<'_>, token: &str) -> bool {
    child(node, token).is_some()
}

pub(super) fn arguments(call: Node<'_>) -> Vec<Node<'_>> {
    field(call, "arguments").filter(|it| it.kind() == "arguments").map(parts).unwrap_or_default()
}

pub(super) fn type_arguments(node: Node<'_>) -> Vec<Node<'_>> {
    field(node, "type_arguments").map(parts).unwrap_or_default()
}

pub(super) fn callee(call: Node<'_>) -> Option<Node<'_>> {
    match call.kind() {
        "call_expression" => field(call, "function").map(bare),
        "new_expression" => field(call, "constructor"),
        _ => None,
    }
}

/// The type after the colon of a field.
pub(super) fn annotation<'a>(node: Node<'a>, name: &str) -> Option<Node<'a>> {
    let found = field(node, name)?;
    if found.kind().ends_with("annotation") { first(found) } else { Some(found) }
}

/// Without what leaves a value's type as it is.
pub(super) fn bare(mut node: Node<'_>) -> Node<'_> {
    loop {
        let is_wrapper = match node.kind() {
            "parenthesized_expression" | "parenthesized_type" | "non_null_expression" => true,
            "await_expression" | "satisfies_expression" => true,
            "as_expression" => has(node, "const"),
            _ => false,
        };
        match is_wrapper.then(|| first(node)).flatten() {
            Some(inner) => node = inner,
            None => return node,
        }
    }
}

pub(super) fn is_function(node: Node<'_>) -> bool {
    matches!(node.kind(), "arrow_function" | "function_expression" | "generator_function")
}

pub(super) fn is_literal(node: Node<'_>) -> bool {
    matches!(node.kind(), "string" | "number" | "true" | "false" | "null")
}

/// The sides of `A | B | C` or `A & B & C`, in order.
pub(super) fn operands<'a>(node: Node<'a>, kind: &str) -> Vec<Node<'a>> {
    let (mut pending, mut all) = (vec![node], Vec::new());
    while let Some(next) = pending.pop().map(bare) {
        if next.kind() == kind {
            pending.extend(parts(next).into_iter().rev());
        } else {
            all.push(next);
        }
    }
    all
}

impl<'a> Reader<'a> {
    pub(super) fn text(&self, node: Node<'_>) -> &'a str {
        self.file.text_of(node)
    }

    pub(super) fn is_typed(&self) -> bool {
        self.file.grammar != Grammar::JavaScript
    }

    /// A string, or a template with nothing to fill in.
    pub(super) fn string(&self, node: Node<'_>) -> Option<&'a str> {
        let is_plain = node.kind() == "string"
            || (node.kind() == "template_string" && !has(node, "template_substitution"));
        let text = self.text(node);
        text.get(1..text.len().checked_sub(1)?).filter(|_| is_plain)
    }

    /// The name of a property, unless it is computed.
    pub(super) fn key(&self, node: Node<'_>) -> Option<&'a str> {
        let is_name =
            node.kind().contains("identifier") || matches!(node.kind(), "number" | "default");
        if is_name { Some(self.text(node)) } else { self.string(node) }
    }

    /// The key and the value of one entry of an object or of a pattern.
    pub(super) fn entry(&self, node: Node<'a>) -> Option<(Node<'a>, Node<'a>)> {
        let (key, value) = match node.kind() {
            "pair" | "pair_pattern" => (field(node, "key")?, field(node, "value")?),
            "method_definition" => (field(node, "name")?, node),
            "object_assignment_pattern" => (field(node, "left")?, node),
            "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
                (node, node)
            }
            _ => return None,
        };
        self.key(key).map(|_| (key, value))
    }

    pub(super) fn property(&self, object: Node<'a>, name: &str) -> Option<Node<'a>> {
        let mut entries = parts(object).into_iter().filter_map(|it| self.entry(it));
        entries.find(|(key, _)| self.key(*key) == Some(name)).map(|(_, value)| value)
    }

    /// The names of `a.b.c`, as a value or as a type. Nothing for any other expression.
    pub(super) fn dotted(&self, mut node: Node<'_>) -> Vec<SmolStr> {
        let mut names = Vec::new();
        while names.len() < DEEPEST {
            let (inner, name) = match node.kind() {
                "member_expression" | "nested_identifier" => ("object", "property"),
                "nested_type_identifier" => ("module", "name"),
                "identifier" | "type_identifier" | "shorthand_property_identifier" | "this" => {
                    names.push(self.text(node).into());
                    names.reverse();
                    return names;
                }
                _ => break,
            };
            let Some((inner, name)) = field(node, inner).zip(field(node, name)) else { break };
            names.push(self.text(name).into());
            node = bare(inner);
        }
        Vec::new()
    }

    pub(super) fn last_name(&self, node: Node<'_>) -> &'a str {
        match node.kind() {
            "member_expression" => field(node, "property").map_or("", |it| self.text(it)),
            "nested_type_identifier" => field(node, "name").map_or("", |it| self.text(it)),
            kind if kind.ends_with("identifier") => self.text(node),
            _ => "",
        }
    }

    /// The same names from the file's scope: a local gives way to its type.
    pub(super) fn names(&self, node: Node<'_>) -> Vec<SmolStr> {
        let names = self.dotted(node);
        let Some((root, rest)) = names.split_first() else { return names };
        match self.local_type(root, node) {
            None => names,
            Some(ty) if ty.is_empty() || ty.len() > DEEPEST => Vec::new(),
            Some(ty) => [ty, rest].concat(),
        }
    }

    /// The names of the one type whose members a value of this type has.
    pub(super) fn type_names(&self, mut ty: Node<'_>) -> Vec<SmolStr> {
        for _ in 0..DEEPEST {
            let mut present = operands(ty, "union_type");
            present.retain(|it| !matches!(self.text(*it), "null" | "undefined"));
            let [only] = present[..] else { break };
            if only.kind() != "generic_type" {
                return self.names(only);
            }
            let Some(name) = field(only, "name") else { break };
            match type_arguments(only).first() {
                Some(inner) if SEE_THROUGH.contains(&self.text(name)) => ty = *inner,
                _ => return self.names(name),
            }
        }
        Vec::new()
    }

    /// The names of a value's type, or of what it is the result of, or the same as.
    pub(super) fn value_names(&self, value: Node<'_>) -> Vec<SmolStr> {
        let value = bare(value);
        match value.kind() {
            "as_expression" => {
                parts(value).get(1).map(|it| self.type_names(*it)).unwrap_or_default()
            }
            _ => self.names(callee(value).unwrap_or(value)),
        }
    }

    /// By its annotation, or else by its value.
    pub(super) fn declared_names(&self, declaration: Node<'_>) -> Vec<SmolStr> {
        let declared = annotation(declaration, "type").map(|it| self.type_names(it));
        declared
            .or_else(|| Some(self.value_names(field(declaration, "value")?)))
            .unwrap_or_default()
    }

    /// A type on one line, without its comments.
    pub(super) fn spelling(&self, ty: Node<'_>) -> SmolStr {
        let text = self.text(ty);
        if !text.contains("//") && !text.contains("/*") {
            return self.file.line_of(ty);
        }
        let (mut pending, mut kept, mut at) = (vec![ty], String::new(), ty.start_byte());
        while let Some(next) = pending.pop() {
            if next.kind() == "comment" {
                kept.push_str(&self.file.text[at..next.start_byte()]);
                at = next.end_byte();
            }
            let inner: Vec<Node<'_>> = next.named_children(&mut next.walk()).collect();
            pending.extend(inner.into_iter().rev());
        }
        kept.push_str(&self.file.text[at..ty.end_byte()]);
        kept.split_whitespace().collect::<Vec<&str>>().join(" ").into()
    }
}
