//! The shapes of Python that models and queries are written in.

use forewarn_code::parts;
use tree_sitter::Node;

use crate::data::orm::reading::{Word, child};

pub(super) struct Call<'a> {
    pub node: Node<'a>,
    pub function: Node<'a>,
    /// What stands before the last dot.
    pub receiver: Option<Node<'a>>,
    pub name: Word<'a>,
    pub arguments: Vec<Node<'a>>,
    pub keywords: Vec<(Word<'a>, Node<'a>)>,
    pub spreads: Vec<Node<'a>>,
}

/// `name: annotation = value` in a class.
pub(super) struct Setting<'a> {
    pub name: Word<'a>,
    pub annotation: Option<Node<'a>>,
    pub value: Option<Node<'a>>,
}

pub(super) struct Class<'a> {
    pub name: Word<'a>,
    /// As they are written.
    pub bases: Vec<Word<'a>>,
    pub keywords: Vec<(Word<'a>, Node<'a>)>,
    pub settings: Vec<Setting<'a>>,
    /// Its functions and classes.
    pub definitions: Vec<Node<'a>>,
    pub decorators: Vec<Call<'a>>,
}

pub(super) fn last_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}

/// What is between the quotes of a string that has no parts to fill in.
pub(super) fn string<'a>(source: &'a str, node: Node<'_>) -> Option<Word<'a>> {
    match parts(Some(node).filter(|it| it.kind() == "string")?)[..] {
        [_, content, _] if content.kind() == "string_content" => Some(Word::of(source, content)),
        _ => None,
    }
}

/// The items of a list, tuple or set, or else the value itself.
pub(super) fn items(node: Node<'_>) -> Vec<Node<'_>> {
    match node.kind() {
        "list" | "tuple" | "set" | "expression_list" | "parenthesized_expression" => parts(node),
        _ => vec![node],
    }
}

/// The strings in a value, down to those of a list of lists.
pub(super) fn strings<'a>(source: &'a str, node: Node<'_>) -> Vec<Word<'a>> {
    items(node).into_iter().flat_map(items).filter_map(|it| string(source, it)).collect()
}

/// The entries of a dictionary whose keys are strings, and whether that is all of them.
pub(super) fn entries<'a>(source: &'a str, node: Node<'a>) -> (Vec<(Word<'a>, Node<'a>)>, bool) {
    if node.kind() != "dictionary" {
        return (Vec::new(), false);
    }
    let entry = |it: &Node<'a>| Some((string(source, child(*it, "key")?)?, child(*it, "value")?));
    let all = parts(node);
    let found = Vec::from_iter(all.iter().filter_map(entry));
    let is_whole = found.len() == all.len();
    (found, is_whole)
}

pub(super) fn decorators<'a>(source: &'a str, definition: Node<'a>) -> Vec<Call<'a>> {
    let outer = definition.parent().filter(|it| it.kind() == "decorated_definition");
    let all = outer.into_iter().flat_map(parts).filter(|it| it.kind() == "decorator");
    all.filter_map(|it| Call::of(source, it.named_child(0)?)).collect()
}

fn keyword<'a>(source: &'a str, node: Node<'a>) -> Option<(Word<'a>, Node<'a>)> {
    Some((Word::of(source, child(node, "name")?), child(node, "value")?))
}

impl<'a> Call<'a> {
    pub fn of(source: &'a str, node: Node<'a>) -> Option<Self> {
        let function = child(Some(node).filter(|it| it.kind() == "call")?, "function")?;
        let name = Word::of(source, child(function, "attribute").unwrap_or(function));
        let receiver = child(function, "object");
        let (mut arguments, mut keywords, mut spreads) = (Vec::new(), Vec::new(), Vec::new());
        let list = child(node, "arguments")?;
        for it in if list.kind() == "argument_list" { parts(list) } else { vec![list] } {
            match it.kind() {
                "keyword_argument" => keywords.extend(keyword(source, it)),
                "list_splat" | "dictionary_splat" => spreads.push(it),
                _ => arguments.push(it),
            }
        }
        Some(Self { node, function, receiver, name, arguments, keywords, spreads })
    }

    pub fn keyword(&self, name: &str) -> Option<Node<'a>> {
        self.keywords.iter().find(|it| it.0.text == name).map(|it| it.1)
    }

    pub fn first_or(&self, keyword: &str) -> Option<Node<'a>> {
        self.arguments.first().copied().or_else(|| self.keyword(keyword))
    }

    pub fn is_true(&self, keyword: &str) -> bool {
        self.keyword(keyword).is_some_and(|it| it.kind() == "true")
    }
}

impl<'a> Class<'a> {
    pub fn of(source: &'a str, node: Node<'a>) -> Option<Self> {
        let head = child(node, "superclasses").map(parts).unwrap_or_default();
        let base = |it: &Node<'a>| match it.kind() {
            "identifier" | "attribute" => Some(Word::of(source, *it)),
            "subscript" => Some(Word::of(source, child(*it, "value")?)),
            _ => None,
        };
        let setting = |statement: &Node<'a>| {
            let it = statement.named_child(0).filter(|it| it.kind() == "assignment")?;
            let name = Word::of(source, child(it, "left").filter(|it| it.kind() == "identifier")?);
            Some(Setting { name, annotation: child(it, "type"), value: child(it, "right") })
        };
        let body = parts(child(node, "body")?);
        let definitions = body.iter().map(|it| child(*it, "definition").unwrap_or(*it));
        Some(Self {
            name: Word::of(source, child(node, "name")?),
            bases: head.iter().filter_map(base).collect(),
            keywords: head.iter().filter_map(|it| keyword(source, *it)).collect(),
            settings: body.iter().filter_map(setting).collect(),
            definitions: definitions.filter(|it| it.kind().ends_with("_definition")).collect(),
            decorators: decorators(source, node),
        })
    }

    pub fn get(&self, name: &str) -> Option<Node<'a>> {
        self.settings.iter().rev().find(|it| it.name.text == name)?.value
    }

    pub fn is_true(&self, name: &str) -> bool {
        self.get(name).is_some_and(|it| it.kind() == "true")
    }

    pub fn definition(&self, source: &str, name: &str) -> Option<Node<'a>> {
        let is_it =
            |it: &Node<'_>| child(*it, "name").is_some_and(|it| &source[it.byte_range()] == name);
        self.definitions.iter().copied().find(is_it)
    }

    pub fn meta(&self, source: &'a str) -> Option<Self> {
        Self::of(source, self.definition(source, "Meta")?)
    }
}
