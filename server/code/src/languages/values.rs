//! What a file's own constants stand for, in the paths and the middleware of its routes.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use forewarn_base::TextRange;
use tree_sitter::Node;

use super::compiled::{MOST_DEPTH, field, fields};
use crate::facts::UNKNOWN_PATH;
use crate::{Parsed, parts, range};

/// Constants can name each other, and many times over.
const MOST_PIECES: usize = 256;
const SCOPES: [&str; 11] = [
    "arrow_function",
    "class",
    "class_definition",
    "func_literal",
    "function_declaration",
    "function_definition",
    "function_expression",
    "function_item",
    "method",
    "method_declaration",
    "method_definition",
];
const GROWING: [&str; 5] = ["push", "unshift", "append", "extend", "insert"];

pub(super) struct Values<'a> {
    file: &'a Parsed<'a>,
    /// Most files never ask.
    declared: OnceCell<Declared<'a>>,
}

#[derive(Default)]
struct Declared<'a> {
    /// Each with its scope.
    values: HashMap<&'a str, Vec<(TextRange, Node<'a>)>>,
    /// Parameters, and names that are set again or added to.
    varying: HashSet<&'a str>,
}

impl<'a> Values<'a> {
    pub(super) fn new(file: &'a Parsed<'a>) -> Self {
        Self { file, declared: OnceCell::new() }
    }

    /// A string, through constants, `+` and templates, with `UNKNOWN_PATH` for any other piece.
    pub(super) fn string(&self, node: Node<'a>) -> String {
        let (mut all, mut pending) = (String::new(), vec![node]);
        for _ in 0..MOST_PIECES {
            let Some(next) = pending.pop().map(|it| self.followed(it)) else { return all };
            let text = self.file.text_of(next);
            let is_sum = field(next, "operator").is_some_and(|it| it.kind() == "+");
            if let Some(pieces) = self.joined(next) {
                pending.extend(pieces.into_iter().rev());
                continue;
            }
            match next.kind() {
                "string_start" | "string_end" => {}
                "string_content" if next.named_child_count() > 0 => {
                    all.push_str(&text.replace("{{", "{").replace("}}", "}"))
                }
                "string_content" | "string_fragment" | "escape_sequence" => all.push_str(text),
                "simple_symbol" => all.push_str(text.trim_start_matches(':')),
                kind if kind.ends_with("string_literal") => {
                    all.push_str(text.trim_start_matches(['r', '#']).trim_matches(['"', '`', '#']))
                }
                kind if kind.ends_with("string") || is_sum => {
                    pending.extend(parts(next).into_iter().rev())
                }
                _ if all.ends_with(UNKNOWN_PATH) => {}
                _ => all.push_str(UNKNOWN_PATH),
            }
        }
        all + UNKNOWN_PATH
    }

    /// The pieces of Rust's `[a, "/b"].concat()`, or of Go's `path.Join(a, "/b")` if it adds no slash.
    fn joined(&self, call: Node<'a>) -> Option<Vec<Node<'a>>> {
        let callee = field(call, "function")?;
        if self.file.text_of(callee) == "path.Join" {
            let pieces = parts(field(call, "arguments")?);
            let is_parted =
                |it: &Node<'a>| matches!(self.file.text_of(*it).get(..2), Some("\"/" | "\"\""));
            return pieces.iter().skip(1).all(is_parted).then_some(pieces);
        }
        let list = field(callee, "value").filter(|it| it.kind() == "array_expression")?;
        self.file.text_of(callee).ends_with(".concat").then(|| parts(list))
    }

    /// What lists hold, through their names and spreads. Anything else stands for itself.
    pub(super) fn items(&self, nodes: &[Node<'a>]) -> Vec<Node<'a>> {
        let (mut all, mut pending) = (Vec::new(), Vec::from_iter(nodes.iter().rev().copied()));
        for _ in 0..MOST_PIECES {
            let Some(next) = pending.pop() else { break };
            let value = self.followed(next);
            let list = match value.kind() {
                "array" | "spread_element" | "variadic_argument" | "literal_element" => Some(value),
                "composite_literal" if self.file.text_of(value).starts_with('[') => {
                    field(value, "body")
                }
                _ => None,
            };
            match list {
                Some(list) => pending.extend(parts(list).into_iter().rev()),
                None => all.push(next),
            }
        }
        all.extend(pending.into_iter().rev());
        all
    }

    /// The expression that a name stands for, or else the node itself.
    pub(super) fn followed(&self, node: Node<'a>) -> Node<'a> {
        self.followed_within(node, MOST_DEPTH)
    }

    fn followed_within(&self, mut node: Node<'a>, steps: usize) -> Node<'a> {
        for _ in 0..steps {
            let inner = match node.kind() {
                "identifier" | "constant" => self.value(node),
                "reference_expression" => field(node, "value"),
                "parenthesized_expression" | "as_expression" | "satisfies_expression" => {
                    node.named_child(0)
                }
                "interpolation" | "template_substitution" => node.named_child(0),
                "call" if self.file.text_of(node).ends_with(".freeze") => field(node, "receiver"),
                "member_expression" => self.property(node, steps / 4),
                _ => None,
            };
            let Some(inner) = inner else { break };
            node = inner;
        }
        node
    }

    /// `PATHS.users`, of an object or an enum.
    fn property(&self, member: Node<'a>, steps: usize) -> Option<Node<'a>> {
        let object = self.followed_within(field(member, "object")?, steps);
        let name = self.file.text_of(field(member, "property")?);
        let entries = matches!(object.kind(), "object" | "enum_body").then(|| parts(object))?;
        let is_it = |it: &Node<'a>| {
            field(*it, "key").or(field(*it, "name")).is_some_and(|it| self.file.text_of(it) == name)
        };
        field(entries.into_iter().rfind(is_it)?, "value")
    }

    fn value(&self, name: Node<'a>) -> Option<Node<'a>> {
        let (declared, text) = (self.declared.get_or_init(|| self.read()), self.file.text_of(name));
        let all = declared.values.get(text).filter(|_| !declared.varying.contains(text))?;
        let around = || all.iter().filter(|it| it.0.contains(range(name)));
        let (scope, value) = around().min_by_key(|it| it.0.len())?;
        (around().filter(|it| it.0 == *scope).count() == 1).then_some(*value)
    }

    fn read(&self) -> Declared<'a> {
        let mut declared = Declared::default();
        let mut pending = vec![(self.file.tree.root_node(), TextRange::of(self.file.text))];
        while let Some((node, scope)) = pending.pop() {
            for (name, value) in bindings(node) {
                declared.values.entry(self.file.text_of(name)).or_default().push((scope, value));
            }
            declared.varying.extend(self.varied(node).into_iter().map(|it| self.file.text_of(it)));
            let scope = if SCOPES.contains(&node.kind()) { range(node) } else { scope };
            pending.extend(parts(node).into_iter().map(|it| (it, scope)));
        }
        declared
    }

    fn varied(&self, node: Node<'a>) -> Vec<Node<'a>> {
        match node.kind() {
            "assignment_statement" => field(node, "left").map(parts).unwrap_or_default(),
            "assignment_expression"
            | "augmented_assignment"
            | "augmented_assignment_expression"
            | "operator_assignment" => fields(node, "left"),
            "member_expression" | "attribute" => match parts(node)[..] {
                [list, method] if GROWING.contains(&self.file.text_of(method)) => vec![list],
                _ => Vec::new(),
            },
            "parameter_declaration" => fields(node, "name"),
            kind if kind.ends_with("parameters") => parts(node),
            kind if kind.ends_with("parameter") => Vec::from_iter(node.named_child(0)),
            _ => Vec::new(),
        }
    }
}

/// The names that a declaration gives a value, each with that.
fn bindings(node: Node<'_>) -> Vec<(Node<'_>, Node<'_>)> {
    let (name, value) = match node.kind() {
        "variable_declarator" | "const_item" | "static_item" | "const_spec" | "var_spec" => {
            ("name", "value")
        }
        "enum_declaration" => ("name", "body"),
        "let_declaration" => ("pattern", "value"),
        "assignment" | "short_var_declaration" => ("left", "right"),
        _ => return Vec::new(),
    };
    let [names, values] = [name, value].map(|side| {
        let each = |it| if Node::kind(&it) == "expression_list" { parts(it) } else { vec![it] };
        fields(node, side).into_iter().flat_map(each).collect::<Vec<_>>()
    });
    if names.len() == values.len() { names.into_iter().zip(values).collect() } else { Vec::new() }
}
