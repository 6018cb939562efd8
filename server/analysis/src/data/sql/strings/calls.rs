//! Calls that put text together: formats, joins, and wrappers that change nothing.

use forewarn_base::TextRange;
use forewarn_code::{Grammar, Text, parts};
use tree_sitter::Node;

use super::callee::Callee;
use super::compose::Composer;
use super::literal;
use crate::data::sql::tokens::HOLE;
use crate::data::sql::words::{Words, first_word};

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

pub fn receiver(call: Node<'_>) -> Option<Node<'_>> {
    let holder = call.child_by_field_name("function").unwrap_or(call);
    ["object", "receiver", "value", "operand"].iter().find_map(|it| holder.child_by_field_name(it))
}

impl<'t> Composer<'_, 't, '_> {
    pub fn call(&mut self, node: Node<'t>, scope: usize) -> Option<Text> {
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
            let uses_braces = matches!(self.file.grammar, Grammar::Rust | Grammar::Python);
            Some(self.formatted(&pattern, if uses_braces { '{' } else { '%' }, values, scope))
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
    pub fn formatted(
        &mut self,
        pattern: &Text,
        mark: char,
        values: &[Node<'t>],
        scope: usize,
    ) -> Text {
        let is_rust = self.file.grammar == Grammar::Rust;

        // A macro's arguments are loose tokens, so `a.b` would count as two.
        let is_apart =
            |it: &[Node<'t>]| self.file.text[it[0].end_byte()..it[1].start_byte()].contains(',');
        let mut values =
            values[..if values.windows(2).all(is_apart) { values.len() } else { 0 }].iter();
        let (source, mut text, mut copied) = (pattern.as_str(), Text::default(), 0);
        for (at, _) in source.match_indices(mark) {
            let (rest, name) = (&source[at + 1..], first_word(&source[at + 1..]));
            let (length, value) = match rest.as_bytes() {
                _ if at < copied => continue,
                _ if rest.starts_with(mark) => (2, Some(source[at..=at].into())),
                [b'}', ..] if mark == '{' => {
                    (2, values.next().and_then(|it| self.text(*it, scope)))
                }
                [b'a'..=b'z', ..] if mark == '%' => {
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
