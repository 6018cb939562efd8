//! Finds the strings of a program that look like SQL.

mod callee;
mod calls;
mod compose;
pub(crate) mod literal;
mod rows;
mod variables;

use std::collections::{HashMap, VecDeque};

use callee::{Callee, is_arguments};
use calls::{arguments, composes};
use compose::{Composer, is_percent, is_sum};
use forewarn_base::TextRange;
use forewarn_code::{Grammar, Parsed, Text};
use tree_sitter::Node;
use variables::{Scoped, Variables};

use super::engine::Engines;
use super::shape::{self, Shape};
use super::words::{Words, first_word};
use super::{Facts, Query};

/// What may stand between a string and the list of arguments that it is in.
static AROUND_ARGUMENT: Words = Words::new(
    "pair object keyword_argument element_value_pair reference_expression parenthesized_expression",
);
static ROWS: Words = Words::new("row r rs record rec result results resultSet res");

struct Candidate<'t> {
    at: Scoped<'t>,
    /// The arguments that it is among.
    list: Option<Node<'t>>,
}

struct Walk<'a, 't> {
    file: &'t Parsed<'a>,
    variables: Variables<'a, 't>,
    candidates: Vec<Candidate<'t>>,
    heredocs: HashMap<usize, Node<'t>>,
    open_heredocs: VecDeque<Node<'t>>,
    facts: Facts,
}

impl<'t> Walk<'_, 't> {
    fn run(&mut self) {
        let mut cursor = self.file.tree.walk();
        // Each with the scope of what it holds.
        let mut ancestors: Vec<Scoped<'t>> = Vec::new();
        loop {
            let node = cursor.node();
            if node.is_named() {
                let (kind, scope) = (node.kind(), ancestors.last().map_or(0, |it| it.scope));
                self.visit(kind, Scoped { node, scope }, &ancestors);
                if cursor.goto_first_child() {
                    let scope = self.variables.enter(self.file.grammar, kind, scope);
                    ancestors.push(Scoped { node, scope });
                    continue;
                }
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    return;
                }
                ancestors.pop();
            }
        }
    }

    fn visit(&mut self, kind: &str, at: Scoped<'t>, ancestors: &[Scoped<'t>]) {
        let (file, node) = (self.file, at.node);
        let Some(parent) = ancestors.last().map(|it| it.node) else { return };
        self.variables.note(file, kind, at);
        let is_candidate = match kind {
            "heredoc_beginning" => {
                self.open_heredocs.push_back(node);
                true
            }
            "heredoc_body" => {
                self.heredocs.extend(self.open_heredocs.pop_front().map(|it| (it.id(), node)));
                false
            }
            "member_expression" => {
                self.note_row_field(node);
                false
            }
            "concatenated_string" | "chained_string" => true,
            "element_value_array_initializer" => {
                node.named_child(0).is_some_and(literal::is_literal)
            }
            "binary_operator" if is_percent(node) => true,
            "binary_expression" | "binary_operator" | "binary" => is_sum(node) && !is_sum(parent),
            "call" | "call_expression" | "method_invocation" | "token_tree" => {
                arguments(node).is_some_and(|it| composes(Callee::before(file, it)))
            }
            _ if literal::is_literal(node) => {
                self.note_row_key(node, parent);
                let is_docstring =
                    parent.kind() == "expression_statement" && file.grammar == Grammar::Python;
                !is_docstring
                    && (kind == "template_string"
                        || file.text_of(node).contains([' ', '.', '\n', '=']))
            }
            _ => false,
        };
        if is_candidate {
            let mut around = ancestors.iter().rev().take(4).map(|it| it.node);
            let is_passed =
                |it: &Node<'t>| AROUND_ARGUMENT.has(it.kind()) || it.kind() == "macro_invocation";
            let list = around.find(|it| !is_passed(it)).filter(|it| is_arguments(*it));
            self.candidates.push(Candidate { at, list });
        }
    }

    /// `row.name`, in JavaScript.
    fn note_row_field(&mut self, node: Node<'t>) {
        let rest = self.file.text_of(node).strip_prefix("row");
        let name = rest.and_then(|it| it.strip_prefix('.').or(it.strip_prefix("?.")));
        if let Some(name) = name.filter(|it| first_word(it) == *it) {
            let range = TextRange::new(node.end_byte() - name.len(), node.end_byte());
            self.facts.row_keys.push((name.into(), range));
        }
    }

    /// `row["name"]` or `rs.getString("name")`.
    fn note_row_key(&mut self, node: Node<'t>, parent: Node<'t>) {
        let file = self.file;
        let is_key = match parent.kind() {
            "subscript" | "subscript_expression" | "element_reference" => {
                ROWS.has(first_word(file.text_of(parent)))
            }
            "arguments" | "argument_list" => {
                let callee = Callee::before(file, parent);
                let name = callee.name();
                ROWS.has(first_word(callee.0)) && (name.starts_with("get") || name == "try_get")
            }
            _ => false,
        };
        if is_key && let Some(range) = literal::content(file, node) {
            self.facts.row_keys.push((file.text[range.start..range.end].into(), range));
        }
    }
}

/// JPQL and HQL name classes and fields, and look like SQL.
fn is_jpql(file: &Parsed<'_>, callee: Callee<'_>, list: Option<Node<'_>>, uses_jpa: bool) -> bool {
    uses_jpa
        && matches!(
            callee.name(),
            "Query" | "NamedQuery" | "createQuery" | "createSelectionQuery" | "createMutationQuery"
        )
        && !is_marked_native(file, list)
}

fn is_marked_native(file: &Parsed<'_>, list: Option<Node<'_>>) -> bool {
    let marks =
        list.filter(|it| it.kind() == "annotation_argument_list").map(|it| file.text_of(it));
    let value = marks.and_then(|it| it.split_once("nativeQuery"));
    value.is_some_and(|it| it.1.trim_start_matches([' ', '=']).starts_with("true"))
}

fn query(text: Text, callee: Callee<'_>, is_native: bool) -> Option<Query> {
    let shape = match shape::of(text.as_str()) {
        _ if callee.takes_sql() => Shape::Sql,
        None | Some(Shape::Name) if callee.is_builder() => Shape::Likely,
        shape => shape?,
    };
    Some(Query { text, shape, engines: Engines::named_in(callee.0), is_native })
}

pub fn in_code(file: &Parsed<'_>) -> Facts {
    let mut walk = Walk {
        file,
        variables: Variables::new(),
        candidates: Vec::new(),
        heredocs: HashMap::new(),
        open_heredocs: VecDeque::new(),
        facts: Facts { is_java: file.grammar == Grammar::Java, ..Facts::default() },
    };
    walk.run();
    let Walk { variables, candidates, heredocs, mut facts, .. } = walk;
    let uses_jpa = facts.is_java
        && ["x.persistence.", "a.persistence.", ".jpa.", "org.hibernate."]
            .iter()
            .any(|it| file.text.contains(it));
    let mut composer = Composer::new(file, &variables, &heredocs);
    let mut positions = HashMap::new();
    for Candidate { at, list } in candidates {
        if composer.taken.contains(&at.node.id()) {
            continue;
        }
        let Some(text) = composer.text(at.node, at.scope) else { continue };
        let given_to = list.map(|it| Callee::before(file, it)).unwrap_or_default();
        let tag = (at.node.kind() == "template_string").then(|| Callee::before(file, at.node));
        let callee = tag.filter(|it| !it.0.is_empty()).unwrap_or(given_to);
        if !callee.shows_text() && !is_jpql(file, callee, list, uses_jpa) {
            let is_native = callee.is_native() || is_marked_native(file, list);
            if let Some(query) = query(text, callee, is_native) {
                positions.extend(
                    (query.shape > Shape::Name).then_some((at.node.id(), facts.queries.len())),
                );
                facts.queries.push(query);
            }
        }
    }
    for value in variables.built_in_steps() {
        facts
            .queries
            .extend(composer.value(value).and_then(|it| query(it, Callee::default(), false)));
    }
    let rows = rows::of(file, &positions);
    if facts.queries.is_empty() {
        return Facts { rows, ..Facts::default() };
    }
    Facts { engines: Engines::of_file(file.path, file.text), rows, ..facts }
}
