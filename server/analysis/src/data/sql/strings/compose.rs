//! The text that an expression makes, with a hole for each part that is not known.

use std::collections::{HashMap, HashSet};

use forewarn_base::TextRange;
use forewarn_code::{Grammar, Parsed, Text, parts};
use tree_sitter::Node;

use super::callee::Callee;
use super::literal::{self, Part};
use super::variables::{Scoped, Value, Variables};
use crate::data::sql::shape::starts_clause;
use crate::data::sql::tokens::HOLE;
use crate::data::sql::words::{Words, first_word};

const MAX_DEPTH: usize = 16;
/// Constants made of constants can double at each step, so a file may splice only so much.
const SPLICED_BYTES: usize = 4 << 20;

static FORMATS: Words = Words::new("Sprintf sprintf format formatted formatcp formatdoc");
static JOINS: Words = Words::new("join Join");
static CONCATENATES: Words = Words::new("concat concatcp");
/// They give their argument's text.
static WRAPPERS: Words =
    Words::new("raw unsafe sql SQL text dedent indoc from new StringBuilder StringBuffer");
/// They give their receiver's text.
static KEEP_TEXT: Words = Words::new(
    "squish freeze dup strip trim stripIndent strip_heredoc to_string to_owned into as_str toString String",
);

pub struct Composer<'a, 't, 'v> {
    file: &'v Parsed<'a>,
    variables: &'v Variables<'a, 't>,
    /// The body of each of Ruby's heredocs, by the id of its opening.
    heredocs: &'v HashMap<usize, Node<'t>>,
    /// The ids of nodes that were read as part of a larger expression.
    pub taken: HashSet<usize>,
    depth: usize,
    splices: usize,
    budget: usize,
}

pub fn arguments(call: Node<'_>) -> Option<Node<'_>> {
    match call.kind() {
        "token_tree" => Some(call),
        "macro_invocation" => parts(call).pop(),
        _ => call.child_by_field_name("arguments"),
    }
}

/// Whether a call may put text together.
pub fn composes(callee: Callee<'_>) -> bool {
    [&FORMATS, &JOINS, &CONCATENATES].iter().any(|it| it.has(callee.name()))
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

fn receiver(call: Node<'_>) -> Option<Node<'_>> {
    let holder = call.child_by_field_name("function").unwrap_or(call);
    ["object", "receiver", "value", "operand"].iter().find_map(|it| holder.child_by_field_name(it))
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

    fn all(&mut self, nodes: &[Node<'t>], scope: usize, separator: &str) -> Option<Text> {
        joined(nodes.iter().map(|it| self.text(*it, scope)).collect(), separator)
    }

    fn read(&mut self, node: Node<'t>, scope: usize) -> Option<Text> {
        let source = self.file.text_of(node);
        match node.kind() {
            _ if literal::is_literal(node) => self.literal(node, scope),
            _ if is_sum(node) => self.all(&operands(node), scope, ""),
            "concatenated_string" | "chained_string" => self.all(&parts(node), scope, ""),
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

    fn variable(&mut self, name: &str, scope: usize) -> Option<Text> {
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

    fn call(&mut self, node: Node<'t>, scope: usize) -> Option<Text> {
        let Some(list) = arguments(node) else {
            let method = self.file.text_of(node.child_by_field_name("method")?);
            return KEEP_TEXT.has(method).then(|| self.text(receiver(node)?, scope))?;
        };
        if list.kind() == "template_string" {
            return self.text(list, scope);
        }
        let (name, given) = (Callee::before(self.file, list).name(), parts(list));
        if FORMATS.has(name) {
            let own = receiver(node).and_then(|it| self.text(it, scope));
            let (pattern, values) = match own {
                Some(pattern) => (pattern, &given[..]),
                None => (self.text(*given.first()?, scope)?, &given[1..]),
            };
            Some(self.formatted(&pattern, values, scope))
        } else if JOINS.has(name) {
            self.join(receiver(node).into_iter().chain(given).collect(), scope)
        } else if CONCATENATES.has(name) && list.kind() == "token_tree" {
            self.all(&given, scope, "")
        } else if KEEP_TEXT.has(name) && given.is_empty() {
            self.text(receiver(node)?, scope)
        } else if name.starts_with("StringBu") && given.is_empty() {
            Some(Text::default())
        } else {
            (WRAPPERS.has(name) && given.len() == 1).then(|| self.text(given[0], scope))?
        }
    }

    /// A list that is written out, and its separator, in either order.
    fn join(&mut self, given: Vec<Node<'t>>, scope: usize) -> Option<Text> {
        let separator = given.iter().find(|it| literal::is_literal(**it))?;
        let list = given.iter().find_map(|&it| {
            let value = self.variables.value(self.file.text_of(it), scope);
            let named =
                value.filter(|it| it.appended.is_empty() && self.file.grammar != Grammar::Python);
            let it = named.and_then(|it| it.first).map_or(it, |it| it.node);
            let it = it
                .child_by_field_name("body")
                .filter(|it| it.kind() == "literal_value")
                .unwrap_or(it);
            matches!(it.kind(), "array" | "list" | "tuple" | "literal_value" | "array_expression")
                .then_some(it)
        })?;
        let bare = |it: Node<'t>| {
            it.named_child(0).filter(|_| it.kind() == "literal_element").unwrap_or(it)
        };
        let items: Vec<_> = parts(list).into_iter().map(bare).collect();
        let separator = self.text(*separator, scope)?;
        self.budget = self.budget.checked_sub(list.byte_range().len())?;
        self.all(&items, scope, separator.as_str())
    }

    /// Fills `%s` and `{}` in turn, and Rust's `{NAME}` by name.
    fn formatted(&mut self, pattern: &Text, values: &[Node<'t>], scope: usize) -> Text {
        let is_rust = self.file.grammar == Grammar::Rust;
        let uses_braces = is_rust || self.file.grammar == Grammar::Python;
        // A macro's arguments are loose tokens, so `a.b` would count as two.
        let is_apart =
            |it: &[Node<'t>]| self.file.text[it[0].end_byte()..it[1].start_byte()].contains(',');
        let mut values =
            values[..if values.windows(2).all(is_apart) { values.len() } else { 0 }].iter();
        let (source, mut text, mut copied) = (pattern.as_str(), Text::default(), 0);
        for (at, _) in source.match_indices(if uses_braces { '{' } else { '%' }) {
            let (rest, name) = (&source[at + 1..], first_word(&source[at + 1..]));
            let (length, value) = match rest.as_bytes() {
                _ if at < copied => continue,
                [b'%' | b'{', ..] => (2, Some(source[at..=at].into())),
                [b'}', ..] => (2, values.next().and_then(|it| self.text(*it, scope))),
                [b'a'..=b'z', ..] if !uses_braces => {
                    (2, values.next().and_then(|it| self.text(*it, scope)))
                }
                _ if is_rust && rest[name.len()..].starts_with('}') => {
                    (name.len() + 2, self.variable(name, scope))
                }
                _ => continue,
            };
            text.push_slice(pattern, TextRange::new(copied, at));
            text.push(&value.unwrap_or_else(|| HOLE.into()));
            copied = at + length;
        }
        text.push_slice(pattern, TextRange::new(copied, source.len()));
        text
    }
}
