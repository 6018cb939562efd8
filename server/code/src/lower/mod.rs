//! From a grammar's concrete tree to the shared one.

mod javascript;
mod python;
mod ruby;

use std::cell::Cell;
use std::sync::Arc;

use forewarn_base::TextRange;
use tree_sitter::{Node as Syntax, Tree};

use crate::grammar::{parts, range};
use crate::text::Escapes;
use crate::{Entry, Function, Kind, Language, Node, Parameter, Program, Text};

/// Each link of a chain of calls is two levels. Deeper code is reported as unreadable.
const MAX_DEPTH: usize = 600;

struct Lowering<'a> {
    language: Language,
    text: &'a str,
    /// Where each of Ruby's heredocs is opened, and their bodies in the same order.
    heredocs: (Vec<usize>, Vec<Syntax<'a>>),
    depth: Cell<usize>,
    too_deep: Cell<Option<TextRange>>,
}

pub(crate) fn program(language: Language, text: Arc<str>) -> Program {
    let Some(tree) = language.grammar().tree(&text) else {
        let error = Some(TextRange::default());
        return Program { language, text, body: Vec::new(), comments: Vec::new(), error };
    };
    of_tree(language, text, &tree)
}

pub(crate) fn of_tree(language: Language, text: Arc<str>, tree: &Tree) -> Program {
    let (mut comments, mut error, mut heredocs) = (Vec::new(), None, (Vec::new(), Vec::new()));
    for syntax in preorder(tree.root_node()) {
        match syntax.kind() {
            "comment" => comments.push(range(syntax)),
            "heredoc_beginning" => heredocs.0.push(syntax.start_byte()),
            "heredoc_body" => heredocs.1.push(syntax),
            _ => {}
        }
        error = error.or((syntax.is_error() || syntax.is_missing()).then(|| range(syntax)));
    }
    let (depth, too_deep) = Default::default();
    let lowering = Lowering { language, text: &text, heredocs, depth, too_deep };
    let body = lowering.all(tree.root_node());
    let error = error.or(lowering.too_deep.get());
    Program { language, text, body, comments, error }
}

fn preorder(root: Syntax<'_>) -> impl Iterator<Item = Syntax<'_>> {
    let (mut cursor, mut is_done) = (root.walk(), false);
    std::iter::from_fn(move || {
        let next = (!is_done).then(|| cursor.node())?;
        if !cursor.goto_first_child() {
            while !is_done && !cursor.goto_next_sibling() {
                is_done = !cursor.goto_parent();
            }
        }
        Some(next)
    })
}

fn spread_entry(spread: Node) -> Entry {
    Entry { value: Node::new(spread.range, Kind::Null), key: spread }
}

fn function(name: Option<Arc<str>>, parameters: Vec<Parameter>, body: Node) -> Kind {
    Kind::Function(Arc::new(Function { name, parameters, body, frame: 0 }))
}

fn declaration(target: Node, value: Node) -> Kind {
    Kind::Assign { target: target.into(), value: value.into(), declares: true }
}

fn returning(value: Node) -> Node {
    Node::new(value.range, Kind::Return(Some(value.into())))
}

fn binary(left: Node, operator: &str, right: Node) -> Kind {
    let operator = match operator {
        "&&" => "and",
        "||" => "or",
        "===" | "is" => "==",
        "!==" | "is not" => "!=",
        other => other,
    };
    Kind::Binary(left.into(), operator.into(), right.into())
}

/// A chain of conditions, each tried if those before it fail.
fn branches(tested: Vec<(Node, Node)>, otherwise: Option<Node>) -> Option<Node> {
    tested.into_iter().rev().fold(otherwise, |otherwise, (condition, then)| {
        let range = condition.range.cover(otherwise.as_ref().unwrap_or(&then).range);
        let (condition, then) = (condition.into(), then.into());
        Some(Node::new(range, Kind::If { condition, then, otherwise: otherwise.map(Arc::new) }))
    })
}

impl<'a> Lowering<'a> {
    fn node(&self, syntax: Syntax<'a>) -> Node {
        if self.depth.get() >= MAX_DEPTH {
            self.too_deep.set(Some(range(syntax)));
            return Node::new(range(syntax), Kind::Other("too deep", [].into()));
        }
        self.depth.update(|depth| depth + 1);
        let kind = match self.language {
            Language::Python => self.python(syntax),
            Language::Ruby => self.ruby(syntax),
            Language::JavaScript | Language::TypeScript => self.javascript(syntax),
        };
        let kind = kind.unwrap_or_else(|| Kind::Other(syntax.kind(), self.all(syntax).into()));
        self.depth.update(|depth| depth - 1);
        Node::new(range(syntax), kind)
    }

    fn all(&self, syntax: Syntax<'a>) -> Vec<Node> {
        parts(syntax).into_iter().map(|it| self.node(it)).collect()
    }

    fn first(&self, syntax: Syntax<'a>) -> Option<Node> {
        parts(syntax).first().map(|it| self.node(*it))
    }

    fn field(&self, syntax: Syntax<'a>, name: &str) -> Option<Node> {
        syntax.child_by_field_name(name).map(|it| self.node(it))
    }

    fn spelling(&self, syntax: Syntax<'a>) -> &'a str {
        &self.text[range(syntax)]
    }

    fn spelt(&self, syntax: Syntax<'a>, field: &str) -> Option<Arc<str>> {
        syntax.child_by_field_name(field).map(|it| self.spelling(it).into())
    }

    fn name(&self, syntax: Syntax<'a>) -> Node {
        Node::new(range(syntax), Kind::Name(self.spelling(syntax).into()))
    }

    fn number(&self, syntax: Syntax<'a>) -> Kind {
        Kind::Number(self.spelling(syntax).replace(['_', ' '], "").into())
    }

    /// `not x`, or a number with its sign.
    fn unary(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let operator = self.spelling(syntax.child(0)?);
        let operand = *parts(syntax).last()?;
        match (operator, operand.kind()) {
            ("!" | "not", _) => Some(Kind::Not(self.node(operand).into())),
            ("-", "integer" | "float" | "number") => Some(self.number(syntax)),
            _ => None,
        }
    }

    fn operation(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let (left, right) = (self.field(syntax, "left")?, self.field(syntax, "right")?);
        Some(binary(left, &self.spelt(syntax, "operator")?, right))
    }

    /// `a += b` is `a = a + b`.
    fn assignment(&self, syntax: Syntax<'a>) -> Option<Kind> {
        let (target, mut value) = (self.field(syntax, "left")?, self.field(syntax, "right")?);
        if let Some(operator) = self.spelt(syntax, "operator") {
            let operation = binary(target.clone(), operator.trim_end_matches('='), value);
            value = Node::new(range(syntax), operation);
        }
        Some(Kind::Assign { target: target.into(), value: value.into(), declares: false })
    }

    fn pair(&self, syntax: Syntax<'a>) -> Option<Entry> {
        Some(Entry { key: self.field(syntax, "key")?, value: self.field(syntax, "value")? })
    }

    /// The literal whose characters lie in `inner`, around the values that it interpolates.
    fn string(&self, syntax: Syntax<'a>, inner: TextRange, escapes: Escapes, f: bool) -> Kind {
        let piece = |start, end| {
            let range = TextRange::new(start, end);
            Node::new(range, Kind::Text(Text::read(self.text, range, escapes, f).into()))
        };
        let (mut pieces, mut at) = (Vec::new(), inner.start);
        for hole in parts(syntax) {
            if matches!(hole.kind(), "interpolation" | "template_substitution") {
                pieces.push(piece(at, hole.start_byte()));
                // A format or a conversion after the value makes its text unknown.
                let value = self.first(hole).filter(|_| parts(hole).len() == 1);
                pieces.push(value.unwrap_or_else(|| self.node(hole)));
                at = hole.end_byte();
            }
        }
        let last = piece(at, inner.end.max(at));
        if pieces.is_empty() {
            return last.kind;
        }
        pieces.push(last);
        Kind::Template(pieces.into())
    }

    /// Strings that stand side by side.
    fn joined(&self, syntax: Syntax<'a>) -> Kind {
        let pieces = self.all(syntax);
        let mut whole = Text::default();
        match pieces.iter().try_for_each(|it| it.as_text().map(|it| whole.push(it))) {
            Some(()) => Kind::Text(whole.into()),
            None => Kind::Template(pieces.into()),
        }
    }
}

/// What lies between a literal's first and last child, which are its quotes.
fn between_quotes(syntax: Syntax<'_>) -> Option<TextRange> {
    let last = syntax.children(&mut syntax.walk()).last()?;
    let (start, end) = (syntax.child(0)?.end_byte(), last.start_byte());
    (start <= end).then(|| TextRange::new(start, end))
}
