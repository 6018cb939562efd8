//! Following an expression back, through the names of its function, to what it is made of.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;

use forewarn_base::TextRange;
use forewarn_code::{Grammar, Parsed, field, range};
use tree_sitter::Node;

use super::scopes::{Binding, Given, Scopes};
use super::sources;
use super::syntax::{Call, Shape, entry, says, shape};
use super::value::{Holds, Origin, Value};
use crate::data::sql::literal::{self, Part};

const DEEPEST: usize = 80;
/// A name with such a word says that its value was made safe.
#[rustfmt::skip]
pub(super) const MADE_SAFE: &[&str] = &[
    "safe", "sanitized", "sanitised", "sanitize", "sanitise", "escaped", "escape", "quoted", "clean",
    "cleaned", "trusted", "purified", "purify", "validated", "placeholders", "shellescape",
    "shelljoin",
];
/// No person chooses their text.
const PLAIN_FIELDS: &[&str] = &["length", "size", "count", "len", "to_i", "to_f", "pk", "class"];
#[rustfmt::skip]
const ITERATORS: &[&str] = &[
    "map", "forEach", "flatMap", "each", "each_with_index", "flat_map", "collect", "for_each",
];

pub(super) struct Flow<'t> {
    pub(super) file: &'t Parsed<'t>,
    scopes: OnceCell<Scopes<'t>>,
    /// By the node of a binding's name. One that is being worked out counts as constant.
    known: RefCell<HashMap<(usize, usize), Value>>,
    depth: Cell<usize>,
}

impl<'t> Flow<'t> {
    pub(super) fn new(file: &'t Parsed<'t>) -> Self {
        Self { file, scopes: OnceCell::new(), known: RefCell::default(), depth: Cell::new(0) }
    }

    pub(super) fn scopes(&self) -> &Scopes<'t> {
        self.scopes.get_or_init(|| Scopes::of(self.file))
    }

    pub(super) fn value(&self, node: Node<'t>) -> Value {
        if self.depth.get() >= DEEPEST {
            return Value::default();
        }
        self.depth.set(self.depth.get() + 1);
        let value = match shape(self.file, node) {
            Shape::Literal(node) => self.literal(node),
            Shape::Name(name) => self.named(name, range(node)),
            Shape::Member(object, name) => self.member(object, name, range(node)),
            // The key does not matter: it picks one of the values that are there.
            Shape::Element(all) => self.value(all).seen_at(range(node)),
            Shape::Call(call) => self.result(&call),
            Shape::Sum(terms) => {
                terms.into_iter().fold(Value::default(), |sum, it| sum.then(self.value(it)))
            }
            Shape::Formatted(format, values) => self.with_percent(format, values),
            Shape::Any(all) => self.any(all),
            Shape::Plain => Value::default(),
            Shape::Other => Value::input(Origin::Elsewhere, Holds::Other, range(node)),
        };
        self.depth.set(self.depth.get() - 1);
        self.unless_checked(value, range(node))
    }

    pub(super) fn any(&self, nodes: impl IntoIterator<Item = Node<'t>>) -> Value {
        nodes.into_iter().fold(Value::default(), |any, it| any.or(self.value(it)))
    }

    pub(super) fn unless_checked(&self, mut value: Value, at: TextRange) -> Value {
        if value.whole().next().is_some() && self.scopes().is_checked(&self.file.text[at], at.start)
        {
            value.inputs.retain(|it| it.after.is_some() || it.holds == Holds::Other);
        }
        value
    }

    fn literal(&self, mut node: Node<'t>) -> Value {
        if node.kind() == "heredoc_beginning" {
            let mut bodies = self.scopes().heredocs.iter();
            node = *bodies.find(|it| it.start_byte() >= node.end_byte()).unwrap_or(&node);
        }
        literal::parts(self.file, node).into_iter().fold(Value::default(), |sum, part| match part {
            Part::Text(text) => sum.then(Value::constant(text.as_str())),
            // As in Python's `{limit:d}`.
            Part::Filled(it) if self.file.text[it.end_byte()..].starts_with(":d}") => sum,
            Part::Filled(it) => sum.then(self.value(it)),
        })
    }

    pub(super) fn named(&self, name: &str, at: TextRange) -> Value {
        let all = self.scopes().bindings.get(name).into_iter().flatten().rev();
        let mut values = Vec::new();
        for binding in all.filter(|it| it.from <= at.start && it.visible.touches(at.start)) {
            let value = self.bound(binding);
            let is_last = match binding.given {
                Given::Appended(_) => false,
                // `id = int(id)` is meant for all that follows, also from within a `try`.
                Given::Whole(it) if value.is_safe() && self.file.text_of(it).contains(name) => true,
                _ => binding.certain.touches(at.start),
            };
            values.push((matches!(binding.given, Given::Appended(_)), value));
            if is_last {
                break;
            }
        }
        if values.is_empty() {
            return self.unbound(name, at);
        }
        let join =
            |sum: Value, (is_appended, it)| if is_appended { sum.then(it) } else { sum.or(it) };
        let mut value = values.into_iter().rev().fold(Value::default(), join).seen_at(at);
        if says(name, MADE_SAFE) || name.starts_with(char::is_uppercase) {
            value.inputs.retain(|it| it.origin == Origin::Request);
        }
        value
    }

    /// An import or a global is taken for a constant.
    fn unbound(&self, name: &str, at: TextRange) -> Value {
        let is_ruby = self.file.grammar == Grammar::Ruby;
        match name {
            "params" | "cookies" if is_ruby => Value::input(Origin::Request, Holds::Text, at),
            _ if name.starts_with('@') => Value::input(Origin::Elsewhere, Holds::Unknown, at),
            "this" | "self" | "document" => Value::input(Origin::Elsewhere, Holds::Other, at),
            _ if is_ruby && name.starts_with(char::is_lowercase) => {
                Value::input(Origin::Elsewhere, Holds::Other, at)
            }
            _ => Value::default(),
        }
    }

    fn bound(&self, binding: &Binding<'t>) -> Value {
        let key = (binding.name.id(), binding.from);
        if let Some(known) = self.known.borrow().get(&key) {
            return known.clone();
        }
        self.known.borrow_mut().insert(key, Value::default());
        let (name, at) = (self.file.text_of(binding.name), range(binding.name));
        let value = match binding.given {
            Given::Whole(node) | Given::Appended(node) => self.value(node),
            Given::Part(node) => {
                self.state(node, name).unwrap_or_else(|| self.member(node, name, at))
            }
            Given::Each(all) => self.value(all),
            Given::Decoded(call) => Value::input(Origin::Request, Holds::Other, range(call)),
            Given::Parameter { function, node, index } => self.parameter(function, node, index, at),
        };
        self.known.borrow_mut().insert(key, value.clone());
        value
    }

    /// React's state holds what its setter is given.
    fn state(&self, hook: Node<'t>, name: &str) -> Option<Value> {
        let hook = Call::of(self.file, hook).filter(|it| it.name == "useState")?;
        let setter = format!("set{}{}", name.get(..1)?.to_uppercase(), name.get(1..)?);
        let calls = self.scopes().calls.get(setter.as_str()).into_iter().flatten();
        Some(self.any(calls.chain([&hook]).flat_map(Call::args)))
    }

    fn parameter(&self, function: Node<'t>, node: Node<'t>, index: usize, at: TextRange) -> Value {
        let name = &self.file.text[at];
        let (origin, mut holds) = sources::parameter(self.file, function, node, name);
        let pattern = field(node, "pattern").or(field(node, "left")).unwrap_or(node);
        let is_field = pattern.kind() == "object_pattern";
        if is_field {
            holds =
                self.field_holds(name, if pattern == node { Holds::Text } else { Holds::Unknown });
        }
        let given_to = std::iter::successors(function.parent(), Node::parent).take(2);
        let is_option = std::iter::successors(function.parent(), Node::parent)
            .map(|it| it.kind())
            .take(3)
            .eq(["pair", "object", "arguments"]);
        let is_anonymous = field(function, "name").is_none();
        match given_to.filter(|_| is_anonymous).find_map(|it| Call::of(self.file, it)) {
            _ if origin == Origin::Request => Value::input(origin, holds, at),
            Some(call) if ITERATORS.contains(&call.name) => match index {
                0 if holds != Holds::Other => self.any(call.receiver),
                _ => Value::default(),
            },
            Some(_) if name != "input" => Value::input(Origin::Elsewhere, holds, at),
            // As `success` among the options of a request.
            None if is_option => Value::input(Origin::Elsewhere, holds, at),
            _ => match self.harmless_arguments(function, (index, is_field), name) {
                Some(all) if all.iter().all(|it| is_written_out(self.file, *it)) => {
                    Value::default()
                }
                // They are no text of anyone's choice, but their fields may be.
                Some(_) => Value::input(Origin::Elsewhere, Holds::Other, at),
                None => Value::input(origin, holds, at),
            },
        }
    }

    /// What this parameter is given, if only this file calls the function, and never with an input.
    fn harmless_arguments(
        &self,
        function: Node<'t>,
        place: (usize, bool),
        name: &str,
    ) -> Option<Vec<Node<'t>>> {
        let file = self.file;
        let named = std::iter::successors(Some(function), Node::parent).take(2);
        let own = named.filter_map(|it| field(it, "name")).next()?;
        let line = file.text[..own.start_byte()].rsplit('\n').next().unwrap_or_default();
        let own = file.text_of(own);
        let calls = self.scopes().calls.get(own)?;
        let is_own_call = |it: &&Call<'t>| matches!(it.receiver_text(file), "" | "self" | "this");
        let is_private = match file.grammar {
            Grammar::Go => own.starts_with(char::is_lowercase),
            Grammar::Rust => !says(line, &["pub"]),
            Grammar::Java => says(line, &["private"]),
            Grammar::Python | Grammar::Ruby => calls.iter().any(|it| is_own_call(&it)),
            _ => !says(line, &["export", "exports"]) && calls.iter().any(|it| is_own_call(&it)),
        };
        let given = |call: &Call<'t>| {
            let by_name = call.option(file, &[name]);
            let by_place = call.args().get(place.0).copied();
            let is_other = |it: &Node<'t>| {
                it.kind() == "keyword_argument"
                    || place.1 && it.kind() == "object" && entry(file, *it, &[name]).is_none()
            };
            by_name.or(by_place.filter(|it| !is_other(it)))
        };
        let all: Vec<Node<'t>> = calls.iter().filter_map(given).collect();
        (is_private && self.any(all.iter().copied()).is_safe()).then_some(all)
    }

    fn field_holds(&self, name: &str, otherwise: Holds) -> Holds {
        match self.scopes().fields.get(name) {
            Some(types) if types.iter().any(|it| sources::holds(it) == Holds::Text) => Holds::Text,
            Some(_) => Holds::Other,
            None => otherwise,
        }
    }

    pub(super) fn member(&self, object: Node<'t>, name: &str, at: TextRange) -> Value {
        if sources::is_from_request(self.file.grammar, self.file.text_of(object), name) {
            return Value::input(Origin::Request, Holds::Text, at);
        }
        if object.kind() == "object" {
            return self.any(entry(self.file, object, &[name]));
        }
        self.field(self.value(object), name, at)
    }

    pub(super) fn field(&self, mut value: Value, name: &str, at: TextRange) -> Value {
        let is_constant = name.len() > 1 && !name.contains(char::is_lowercase);
        if PLAIN_FIELDS.contains(&name) || is_constant || says(name, MADE_SAFE) {
            return Value::default();
        }
        let is_enum = self.file.grammar == Grammar::Python
            && name == "value"
            && !self.scopes().fields.contains_key(name);
        value
            .inputs
            .retain(|it| !is_enum || it.holds != Holds::Other || it.origin == Origin::Elsewhere);
        for input in value.whole() {
            let is_untyped = input.origin == Origin::Request && input.holds == Holds::Text;
            input.holds =
                if is_untyped { Holds::Text } else { self.field_holds(name, Holds::Unknown) };
            input.range = at;
        }
        value
    }
}

/// A literal, or a name in capitals.
fn is_written_out(file: &Parsed<'_>, node: Node<'_>) -> bool {
    matches!(node.kind(), "object" | "dictionary" | "hash")
        || matches!(shape(file, node), Shape::Literal(_) | Shape::Plain | Shape::Any(_))
        || !file.text_of(node).contains(char::is_lowercase)
}
