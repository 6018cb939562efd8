//! The text that an expression makes, with a hole for each part that is not known.

use std::collections::{HashMap, HashSet};

use forewarn_code::{Grammar, Parsed, Text, parts};
use tree_sitter::Node;

use super::callee::Callee;
use super::calls::receiver;
use super::literal::{self, Part};
use super::variables::{Scoped, Value, Variables};
use crate::data::sql::shape::starts_clause;
use crate::data::sql::tokens::HOLE;

const MAX_DEPTH: usize = 16;
/// Constants made of constants can double at each step, so a file may splice only so much.
const SPLICED_BYTES: usize = 4 << 20;

pub struct Composer<'a, 't, 'v> {
    pub file: &'v Parsed<'a>,
    pub variables: &'v Variables<'a, 't>,
    /// The body of each of Ruby's heredocs, by the id of its opening.
    heredocs: &'v HashMap<usize, Node<'t>>,
    /// The ids of nodes that were read as part of a larger expression.
    pub taken: HashSet<usize>,
    depth: usize,
    splices: usize,
    pub budget: usize,
}

/// The operands of `a + b + c`, or else the node itself.
pub fn operands(node: Node<'_>) -> Vec<Node<'_>> {
    let (mut pending, mut all) = (vec![node], Vec::new());
    while let Some(node) = pending.pop() {
        match (is_sum(node), node.child_by_field_name("left"), node.child_by_field_name("right")) {
            (true, Some(left), Some(right)) => pending.extend([right, left]),
            _ => all.push(node),
        }
    }
    all
}

pub fn is_sum(node: Node<'_>) -> bool {
    matches!(node.kind(), "binary_expression" | "binary_operator" | "binary")
        && node.child_by_field_name("operator").is_some_and(|it| it.kind() == "+")
}

/// Python's `"…" % values`.
pub fn is_percent(node: Node<'_>) -> bool {
    node.child_by_field_name("operator").is_some_and(|it| it.kind() == "%")
        && node.child_by_field_name("left").is_some_and(|it| it.kind().ends_with("string"))
}

/// Nothing if no part is known.
fn joined(parts: Vec<Option<Text>>, separator: &str) -> Option<Text> {
    parts.iter().any(Option::is_some).then(|| {
        let mut text = Text::default();
        for (index, part) in parts.into_iter().enumerate() {
            text.push_str(if index > 0 { separator } else { "" });
            text.push(&part.unwrap_or_else(|| HOLE.into()));
        }
        text
    })
}

impl<'a, 't, 'v> Composer<'a, 't, 'v> {
    pub fn new(
        file: &'v Parsed<'a>,
        variables: &'v Variables<'a, 't>,
        heredocs: &'v HashMap<usize, Node<'t>>,
    ) -> Self {
        let taken = HashSet::new();
        Self { file, variables, heredocs, taken, depth: 0, splices: 0, budget: SPLICED_BYTES }
    }

    /// Nothing if it is not known to be text.
    pub fn text(&mut self, node: Node<'t>, scope: usize) -> Option<Text> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let text = self.read(node, scope);
        self.depth -= 1;
        if text.is_some() && self.splices == 0 {
            self.taken.insert(node.id());
        }
        text
    }

    pub fn all(&mut self, nodes: &[Node<'t>], scope: usize, separator: &str) -> Option<Text> {
        joined(nodes.iter().map(|it| self.text(*it, scope)).collect(), separator)
    }

    fn read(&mut self, node: Node<'t>, scope: usize) -> Option<Text> {
        let source = self.file.text_of(node);
        match node.kind() {
            _ if literal::is_literal(node) => self.literal(node, scope),
            _ if is_sum(node) => self.all(&operands(node), scope, ""),
            "concatenated_string" | "chained_string" => self.all(&parts(node), scope, ""),
            "element_value_array_initializer" => self.all(&parts(node), scope, " "),
            "binary_operator" if is_percent(node) => {
                let pattern = self.text(node.child_by_field_name("left")?, scope)?;
                let right = node.child_by_field_name("right")?;
                let values = if right.kind() == "tuple" { parts(right) } else { vec![right] };
                Some(self.formatted(&pattern, '%', &values, scope))
            }
            "heredoc_beginning" => self.text(*self.heredocs.get(&node.id())?, scope),
            "parenthesized_expression" | "as_expression" | "reference_expression" | "unary" => {
                self.text(*parts(node).first()?, scope)
            }
            "identifier" | "constant" => self.variable(source, scope),
            "attribute" | "field_access" | "scoped_identifier" => {
                let own = ["self.", "cls.", "this.", "Self::"]
                    .iter()
                    .find_map(|it| source.strip_prefix(it));
                self.variable(own?, scope)
            }
            "ternary_expression" | "conditional_expression" | "conditional" => {
                self.choice(node, scope)
            }
            "call"
            | "call_expression"
            | "method_invocation"
            | "macro_invocation"
            | "token_tree"
            | "object_creation_expression" => self.call(node, scope),
            _ => None,
        }
    }

    fn literal(&mut self, node: Node<'t>, scope: usize) -> Option<Text> {
        let is_tagged =
            node.kind() == "template_string" && !Callee::before(self.file, node).0.is_empty();
        let parts = literal::parts(self.file, node);
        let read = |part| match part {
            Part::Text(text) => Some(text),
            Part::Filled(node) if is_tagged && self.is_bound(node, scope) => None,
            Part::Filled(node) => self.text(node, scope),
        };
        joined(parts.into_iter().map(read).collect(), "")
    }

    /// A tagged template sends a plain string as a parameter, and splices only what is marked.
    fn is_bound(&self, node: Node<'t>, scope: usize) -> bool {
        let value = self.variables.value(self.file.text_of(node), scope).and_then(|it| it.first);
        let node = value.map_or(node, |it| it.node);
        let is_marked = |it: Node<'t>| {
            it.kind() == "call_expression"
                && receiver(it).is_none_or(|it| it.kind() == "identifier")
        };
        !is_marked(node) && node.kind() != "ternary_expression"
    }

    /// Optional clauses are all taken, one after the other.
    fn choice(&mut self, node: Node<'t>, scope: usize) -> Option<Text> {
        let mut branches = parts(node);
        let condition = usize::from(self.file.grammar == Grammar::Python);
        (branches.len() == 3).then(|| branches.remove(condition))?;
        // Each branch is read alone as well.
        self.splices += 1;
        let mut texts: Vec<_> = branches.iter().map(|it| self.text(*it, scope)).collect();
        self.splices -= 1;
        texts.retain(|it| it.as_ref().is_some_and(|it| starts_clause(it.as_str())));
        texts.extend((!texts.is_empty()).then(|| Some("".into())));
        joined(texts, " ")
    }

    pub fn variable(&mut self, name: &str, scope: usize) -> Option<Text> {
        let value = self.variables.value(name, scope)?;
        self.value(value).filter(|it| !it.as_str().is_empty())
    }

    pub fn value(&mut self, value: &Value<'t>) -> Option<Text> {
        self.budget = self.budget.checked_sub(64 * (1 + value.appended.len()))?;
        self.splices += 1;
        let first = value.first.map_or(Some(Text::default()), |it| self.text(it.node, it.scope));
        let text = first.and_then(|first| {
            // The calls of a chain are met from last to first.
            let mut steps: Vec<Scoped<'t>> = value.appended.clone();
            steps.sort_by_key(|it| it.node.start_byte());
            let appended = steps.iter().map(|it| self.text(it.node, it.scope));
            joined([Some(first)].into_iter().chain(appended).collect(), "")
        });
        self.splices -= 1;
        self.budget = self.budget.saturating_sub(text.as_ref()?.as_str().len());
        text
    }
}
