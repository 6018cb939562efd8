//! The outline of a query: which nodes it needs, under which parents, in any order.
//!
//! Reading it takes microseconds and compiling the query takes milliseconds, so the outline decides
//! whether to compile. It may say yes where the query says no, and never the reverse.

use std::iter::Peekable;

use forewarn_sql::{Node, kind_id};

use super::condition::Condition;

pub(super) struct Pattern {
    pub shape: Shape,
    pub conditions: Vec<Condition>,
}

pub(super) struct Shape {
    form: Form,
    captures: Vec<&'static str>,
}

enum Form {
    Any,
    /// Of this kind, or else of any rule. Optional children are left out.
    Node(Option<u16>, Vec<Shape>),
    OneOf(Vec<Shape>),
}

impl Shape {
    /// The kinds of node at which a match can start.
    pub fn roots(&self) -> Vec<u16> {
        match &self.form {
            Form::Any => Vec::new(),
            Form::Node(kind, _) => kind.iter().copied().collect(),
            Form::OneOf(choices) => choices.iter().flat_map(Self::roots).collect(),
        }
    }

    /// The kinds of node that every match has.
    pub fn needs(&self) -> Vec<u16> {
        match &self.form {
            Form::Node(kind, children) => {
                children.iter().flat_map(Self::needs).chain(*kind).collect()
            }
            Form::OneOf(choices) if choices.len() == 1 => choices[0].needs(),
            Form::Any | Form::OneOf(_) => Vec::new(),
        }
    }

    /// `accepts` tells whether a node may be captured under a name.
    pub fn fits(&self, node: Node<'_>, accepts: &impl Fn(&str, Node<'_>) -> bool) -> bool {
        let has = |shape: &Self| node.parts().any(|it| shape.fits(it, accepts));
        let has_form = match &self.form {
            Form::Any => true,
            Form::Node(kind, children) => {
                kind.map_or_else(|| node.is_named(), |it| it == node.kind_id())
                    && children.iter().all(has)
            }
            Form::OneOf(choices) => choices.iter().any(|it| it.fits(node, accepts)),
        };
        has_form && self.captures.iter().all(|name| accepts(name, node))
    }
}

/// The patterns of a query, in its order.
pub(super) fn read(source: &'static str) -> Result<Vec<Pattern>, String> {
    let code = source.lines().filter(|it| !it.starts_with(';'));
    let mut reader = Reader { tokens: code.flat_map(tokens).peekable(), conditions: Vec::new() };
    let mut patterns = Vec::new();
    while reader.tokens.peek().is_some() {
        let shape = reader.shape()?.filter(|it| !it.roots().is_empty());
        let shape = shape.ok_or("a pattern must start with a kind of node")?;
        patterns.push(Pattern { shape, conditions: std::mem::take(&mut reader.conditions) });
    }
    Ok(patterns)
}

fn known(kind: &str, is_named: bool) -> Result<u16, String> {
    kind_id(kind, is_named).ok_or_else(|| format!("the grammar has no `{kind}`"))
}

fn tokens(mut line: &'static str) -> impl Iterator<Item = &'static str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let end = match line.bytes().next()? {
            b'(' | b')' | b'[' | b']' => 1,
            b'"' => line[1..].find('"')? + 2,
            _ => line.find([' ', '(', ')', '[', ']']).unwrap_or(line.len()),
        };
        let token;
        (token, line) = line.split_at(end);
        Some(token)
    })
}

struct Reader<T: Iterator> {
    tokens: Peekable<T>,
    conditions: Vec<Condition>,
}

impl<T: Iterator<Item = &'static str>> Reader<T> {
    /// None for what a match can do without: optional nodes, anchors, fields and predicates.
    fn shape(&mut self) -> Result<Option<Shape>, String> {
        let form = match self.tokens.next().ok_or("a bracket is not closed")? {
            "[" => Form::OneOf(self.shapes_until("]")?),
            "(" => match self.tokens.next_if(|it| !it.starts_with(['(', '[', '"'])) {
                Some(name) if name.starts_with('#') => return self.condition(name).map(|()| None),
                Some("_") => Form::Node(None, self.shapes_until(")")?),
                Some(kind) => Form::Node(Some(known(kind, true)?), self.shapes_until(")")?),
                // A group only ties one node to its predicates.
                None => Form::OneOf(self.shapes_until(")")?),
            },
            "_" => Form::Any,
            token if token.starts_with('"') => {
                Form::Node(Some(known(token.trim_matches('"'), false)?), Vec::new())
            }
            _ => return Ok(None),
        };
        let repeats = self.tokens.next_if(|it| ["?", "*", "+"].contains(it));
        let names = std::iter::from_fn(|| self.tokens.next_if(|it| it.starts_with('@')));
        let shape = Shape { form, captures: names.map(|it| &it[1..]).collect() };
        Ok(repeats.is_none_or(|it| it == "+").then_some(shape))
    }

    fn shapes_until(&mut self, close: &'static str) -> Result<Vec<Shape>, String> {
        let mut shapes = Vec::new();
        while self.tokens.next_if_eq(&close).is_none() {
            shapes.extend(self.shape()?);
        }
        Ok(shapes)
    }

    fn condition(&mut self, name: &str) -> Result<(), String> {
        let mut words = self.tokens.by_ref().take_while(|it| *it != ")");
        let capture = words.next().and_then(|it| it.strip_prefix('@'));
        let capture = capture.ok_or("a predicate starts with a capture")?;
        let arguments = words.map(|it| it.trim_matches('"')).collect();
        // Tree-sitter tests these two itself.
        if !["#eq?", "#not-eq?"].contains(&name) {
            self.conditions.push(Condition::new(name, capture, arguments)?);
        }
        Ok(())
    }
}
