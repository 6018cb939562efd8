//! Follows a program as far as its values can be known, and runs none of it.
//!
//! A value is a [`Node`]. Constants, the file's own functions, loops over literals and conditions
//! that can be decided are worked out. What cannot be stays as the code that would make it, with its
//! parts worked out and its imports spelt in full: `sa.String(LENGTH)` is `sqlalchemy.String(40)`.
//! A tool's [`Library`] gives meaning to the calls that the file does not define.

mod builtins;
mod calls;
mod flow;
mod operators;
#[cfg(test)]
mod tests;
mod variables;

use std::sync::Arc;

use forewarn_base::TextRange;
use forewarn_code::{Call, Class, Entry, Kind, Language, Node};
use forewarn_schema::Reach;
use variables::Variables;

use crate::writer::Writer;

/// Far above any real migration, and low enough that loops within loops end in a moment.
const MAX_STEPS: usize = 2_000_000;
const MAX_DEPTH: usize = 1500;

pub(crate) trait Library {
    fn out(&mut self) -> &mut Writer;

    /// A call of something that the file does not define, with its callee and arguments worked out.
    /// Gives its value, or nothing to leave the call itself as the value. Functions among the
    /// arguments are not followed unless it says so, with [`Run::invoke`] or [`Run::invoke_perhaps`].
    fn call(&mut self, run: &mut Run, node: &Node, call: &Call) -> Option<Node>;

    /// The value of a name, member, index or operation that the file leaves open: the dialect's name.
    fn value(&mut self, _run: &mut Run, _node: &Node) -> Option<Node> {
        None
    }

    /// A statement's value that nothing uses.
    fn discarded(&mut self, _run: &mut Run, _value: &Node) {}

    fn awaited(&mut self, _run: &mut Run, value: Node) -> Node {
        value
    }

    /// Before the body of a `with`. Gives what its `as` names.
    fn enter(&mut self, _run: &mut Run, value: &Node) -> Node {
        value.clone()
    }

    /// After the body of a `with`, with what `enter` was given and gave.
    fn leave(&mut self, _run: &mut Run, _value: &Node, _entered: &Node) {}
}

pub(crate) struct Run {
    language: Language,
    variables: Variables,
    /// Why the statements at hand are being left.
    exit: Option<flow::Exit>,
    doubt: flow::Doubt,
    steps: usize,
    depth: usize,
    /// The bodies being followed that were entered from conditional code.
    entered: Vec<TextRange>,
}

/// A value that is known only at run time.
pub(crate) fn unknown(range: TextRange) -> Node {
    Node::new(range, Kind::Other("unknown", [].into()))
}

impl Run {
    pub fn new(language: Language) -> Self {
        let (variables, exit, doubt) = Default::default();
        Self { language, variables, exit, doubt, steps: 0, depth: 0, entered: Vec::new() }
    }

    /// Follows the top level of a file, or a class's body, so that what it defines can be used.
    pub fn load(&mut self, library: &mut dyn Library, statements: &[Node]) {
        let last = self.block(library, statements, TextRange::default());
        library.discarded(self, &last);
        self.exit = None;
    }

    /// A variable in sight, or what was assigned to a dotted name such as `exports.up`.
    pub fn get(&self, name: &str) -> Option<Node> {
        self.variables.get(name).cloned()
    }

    pub fn set(&mut self, name: &str, value: Node) {
        self.variables.declare(name, value);
    }

    pub fn value(&mut self, library: &mut dyn Library, node: &Node) -> Node {
        self.steps += 1;
        if self.steps == MAX_STEPS || (self.depth == MAX_DEPTH && self.steps < MAX_STEPS) {
            self.steps = MAX_STEPS;
            library.out().unknown(
                node.range,
                "it loops or recurs too much to follow",
                Reach::Everything,
            );
        }
        if self.is_exhausted() {
            return unknown(node.range);
        }
        self.depth += 1;
        let value = self.work_out(library, node);
        self.depth -= 1;
        value
    }

    fn is_exhausted(&self) -> bool {
        self.steps >= MAX_STEPS
    }

    fn work_out(&mut self, library: &mut dyn Library, node: &Node) -> Node {
        let at = |kind| Node::new(node.range, kind);
        match &node.kind {
            Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::Text(_) | Kind::Symbol(_) => {
                node.clone()
            }
            Kind::Name(name) => self.name(library, node, name),
            Kind::Template(parts) => {
                let parts = self.items(library, parts);
                operators::concatenation(node.range, parts)
            }
            Kind::Member(object, name) => match node.dotted().and_then(|it| self.get(&it)) {
                Some(assigned) => assigned,
                None => {
                    let object = self.value(library, object);
                    self.member(library, node.range, object, name)
                }
            },
            Kind::Index(object, index) => {
                let (object, index) = (self.value(library, object), self.value(library, index));
                let element = operators::element(&object, &index, self.language);
                element.unwrap_or_else(|| {
                    self.open(library, at(Kind::Index(object.into(), index.into())))
                })
            }
            Kind::Call(call) => self.call(library, node, call),
            Kind::List(items) => at(Kind::List(self.items(library, items).into())),
            Kind::Map(entries) => at(Kind::Map(self.entries(library, entries).into())),
            Kind::Spread(value) => at(Kind::Spread(self.value(library, value).into())),
            Kind::Function(function) => self.closure(node, function),
            Kind::Class(class) => {
                let class = Class { bases: self.items(library, &class.bases), ..(**class).clone() };
                let name = class.name.clone();
                let value = at(Kind::Class(class.into()));
                self.set(&name, value.clone());
                value
            }
            Kind::Assign { target, value, declares } => {
                let value = self.value(library, value);
                self.assign(library, target, value, *declares);
                at(Kind::Null)
            }
            Kind::Await(value) => {
                let value = self.value(library, value);
                library.awaited(self, value)
            }
            Kind::Not(value) => {
                let value = self.value(library, value);
                at(self.truth(&value).map_or_else(|| Kind::Not(value.into()), |it| Kind::Bool(!it)))
            }
            Kind::Binary(left, operator, right) => {
                self.operate(library, node, (left, operator, right))
            }
            _ => self.control(library, node),
        }
    }

    fn name(&mut self, library: &mut dyn Library, node: &Node, name: &str) -> Node {
        match self.get(name) {
            // Ruby calls a method that is merely named.
            Some(value)
                if self.language == Language::Ruby
                    && value.as_function().is_some_and(|it| it.name.is_some()) =>
            {
                self.invoke(library, &value, &[])
            }
            Some(value) => value,
            None => self.open(library, node.clone()),
        }
    }

    fn member(
        &mut self,
        library: &mut dyn Library,
        range: TextRange,
        object: Node,
        name: &Arc<str>,
    ) -> Node {
        if let Some(value) = object.as_class().and_then(|it| Node::assigned(&it.body, name)) {
            return self.value(library, value);
        }
        let is_script = matches!(self.language, Language::JavaScript | Language::TypeScript);
        let known = match (&object.kind, &**name) {
            (Kind::Map(_), _) if is_script => {
                operators::element(&object, &Node::of_str(range, name), self.language)
            }
            (Kind::List(_), "length") => operators::length(&object),
            _ => None,
        };
        known.unwrap_or_else(|| {
            self.open(library, Node::new(range, Kind::Member(object.into(), name.clone())))
        })
    }

    fn open(&mut self, library: &mut dyn Library, node: Node) -> Node {
        library.value(self, &node).unwrap_or(node)
    }

    /// With the spreads that can be opened.
    fn items(&mut self, library: &mut dyn Library, items: &[Node]) -> Vec<Node> {
        let mut values = Vec::with_capacity(items.len());
        for item in items {
            let value = self.value(library, item);
            match &value.kind {
                Kind::Spread(inner) if inner.as_list().is_some() => {
                    values.extend_from_slice(inner.as_list().unwrap_or_default())
                }
                _ => values.push(value),
            }
        }
        values
    }

    fn entries(&mut self, library: &mut dyn Library, entries: &[Entry]) -> Vec<Entry> {
        let mut values = Vec::with_capacity(entries.len());
        for entry in entries {
            let key = self.value(library, &entry.key);
            match &key.kind {
                Kind::Spread(inner) if inner.as_map().is_some() => {
                    values.extend_from_slice(inner.as_map().unwrap_or_default())
                }
                _ => values.push(Entry { key, value: self.value(library, &entry.value) }),
            }
        }
        values
    }
}
