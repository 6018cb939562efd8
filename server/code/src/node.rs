//! The tree that the languages share. Cloning a node is cheap.

use std::sync::Arc;

use forewarn_base::TextRange;

use crate::Text;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub range: TextRange,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// `None`, `nil`, `null` and `undefined`.
    Null,
    Bool(bool),
    /// As written, with its sign and without underscores.
    Number(Arc<str>),
    Text(Arc<Text>),
    /// A string with values in it: its parts, in order.
    Template(Arc<[Node]>),
    /// Ruby's `:name`.
    Symbol(Arc<str>),
    Name(Arc<str>),
    /// `object.name`, and Ruby's `Object::Name`. Ruby's `object.name` is a call of one.
    Member(Arc<Node>, Arc<str>),
    /// `object[index]`.
    Index(Arc<Node>, Arc<Node>),
    /// JavaScript's `new` too.
    Call(Arc<Call>),
    /// Tuples, sets and Ruby's `%w[]` too.
    List(Arc<[Node]>),
    Map(Arc<[Entry]>),
    /// `*items`, `**entries` or `...either`.
    Spread(Arc<Node>),
    Function(Arc<Function>),
    /// Ruby's modules too.
    Class(Arc<Class>),
    /// Declarations, imports and TypeScript's enums are assignments too:
    /// `import a as b` is `b = a`, and `import {a} from "b"` is `a = require("b").a`.
    Assign {
        target: Arc<Node>,
        value: Arc<Node>,
        declares: bool,
    },
    /// Conditional expressions and Ruby's `unless` too. The branches are blocks or expressions.
    If {
        condition: Arc<Node>,
        then: Arc<Node>,
        otherwise: Option<Arc<Node>>,
    },
    /// With `collects`, a comprehension.
    For {
        target: Arc<Node>,
        items: Arc<Node>,
        body: Arc<Node>,
        collects: bool,
    },
    /// Python's `with value as target`.
    With {
        value: Arc<Node>,
        target: Option<Arc<Node>>,
        body: Arc<Node>,
    },
    /// A `finally` follows it in a block.
    Try {
        body: Arc<Node>,
        handlers: Arc<[Node]>,
    },
    Block(Arc<[Node]>),
    Return(Option<Arc<Node>>),
    /// `continue`, and Ruby's `next`.
    Continue,
    Break,
    /// What is raised or thrown.
    Raise(Option<Arc<Node>>),
    Await(Arc<Node>),
    Not(Arc<Node>),
    /// The operator is as written, but `and`, `or`, `==` and `!=` stand for all their spellings.
    Binary(Arc<Node>, Arc<str>, Arc<Node>),
    /// Anything else: the grammar's name for it, and its parts.
    Other(&'static str, Arc<[Node]>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub callee: Node,
    pub arguments: Vec<Node>,
    /// Python's and Ruby's. A spread of them is an entry whose key is that spread.
    pub keywords: Vec<Entry>,
    /// Ruby's, as a function.
    pub block: Option<Node>,
}

/// A bare key is a `Text` or a `Symbol`. A spread is the key of an entry with no value.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub key: Node,
    pub value: Node,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    /// Ruby's `def self.up` is named `up`.
    pub name: Option<Arc<str>>,
    pub parameters: Vec<Parameter>,
    /// An expression for a body is returned. So is the last statement in Ruby, without a `Return`.
    pub body: Node,
    /// For an interpreter, to number the variables around it.
    pub frame: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// A name, or a list or map that takes the value apart.
    pub target: Node,
    pub default: Option<Node>,
    pub takes: Takes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    One,
    /// Ruby's `name:`.
    Keyword,
    Rest,
    OtherKeywords,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Class {
    pub name: Arc<str>,
    pub bases: Vec<Node>,
    pub body: Vec<Node>,
}

impl Node {
    pub fn new(range: TextRange, kind: Kind) -> Self {
        Self { range, kind }
    }

    pub fn of_str(range: TextRange, value: &str) -> Self {
        Self::new(range, Kind::Text(Arc::new(value.into())))
    }

    /// The value of a string or a symbol.
    pub fn as_str(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) => Some(text.as_str()),
            Kind::Symbol(name) => Some(name),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Kind::Text(text) = &self.kind { Some(text) } else { None }
    }

    pub fn as_bool(&self) -> Option<bool> {
        if let Kind::Bool(value) = self.kind { Some(value) } else { None }
    }

    pub fn as_integer(&self) -> Option<i64> {
        if let Kind::Number(digits) = &self.kind { digits.parse().ok() } else { None }
    }

    pub fn as_name(&self) -> Option<&str> {
        if let Kind::Name(name) = &self.kind { Some(name) } else { None }
    }

    pub fn as_call(&self) -> Option<&Call> {
        if let Kind::Call(call) = &self.kind { Some(call) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Node]> {
        if let Kind::List(items) = &self.kind { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&[Entry]> {
        if let Kind::Map(entries) = &self.kind { Some(entries) } else { None }
    }

    pub fn as_function(&self) -> Option<&Function> {
        if let Kind::Function(function) = &self.kind { Some(function) } else { None }
    }

    pub fn as_class(&self) -> Option<&Class> {
        if let Kind::Class(class) = &self.kind { Some(class) } else { None }
    }

    pub fn is_null(&self) -> bool {
        self.kind == Kind::Null
    }

    /// One string or symbol, or a list of nothing else.
    pub fn as_strs(&self) -> Option<Vec<&str>> {
        self.as_list().unwrap_or(std::slice::from_ref(self)).iter().map(Node::as_str).collect()
    }

    /// A map's value for a key.
    pub fn get(&self, key: &str) -> Option<&Node> {
        Entry::find(self.as_map()?, key)
    }

    /// `a.b.c`, if it is names alone.
    pub fn dotted(&self) -> Option<String> {
        match &self.kind {
            Kind::Name(name) => Some(name.to_string()),
            Kind::Member(object, name) => Some(format!("{}.{name}", object.dotted()?)),
            _ => None,
        }
    }

    /// `c` of `a.b.c` or `a().c`.
    pub fn last_name(&self) -> Option<&str> {
        if let Kind::Name(name) | Kind::Member(_, name) = &self.kind { Some(name) } else { None }
    }

    /// The last value that these statements assign to a name.
    pub fn assigned<'a>(statements: &'a [Node], name: &str) -> Option<&'a Node> {
        statements.iter().rev().find_map(|statement| match &statement.kind {
            Kind::Assign { target, value, .. } if target.as_name() == Some(name) => Some(&**value),
            Kind::Block(inner) => Self::assigned(inner, name),
            _ => None,
        })
    }

    /// A call from its method's name on, which tells it from the calls before it in a chain.
    pub fn link_range(&self) -> TextRange {
        let Some(call) = self.as_call() else { return self.range };
        let start = call.callee.range.end.saturating_sub(call.name().map_or(0, str::len));
        let is_own = call.receiver().is_some() && self.range.contains(call.callee.range);
        TextRange::new(if is_own { start } else { self.range.start }, self.range.end)
    }

    pub fn children(&self) -> Vec<&Node> {
        use Kind::*;
        match &self.kind {
            Null | Bool(_) | Number(_) | Text(_) | Symbol(_) | Name(_) | Continue | Break => {
                Vec::new()
            }
            Member(one, _) | Spread(one) | Await(one) | Not(one) => vec![one],
            Index(one, other) | Binary(one, _, other) => vec![one, other],
            Assign { target, value, .. } => vec![target, value],
            Template(all) | List(all) | Block(all) | Other(_, all) => all.iter().collect(),
            Return(value) | Raise(value) => value.as_deref().into_iter().collect(),
            Map(entries) => entries.iter().flat_map(|it| [&it.key, &it.value]).collect(),
            Call(call) => {
                let keywords = call.keywords.iter().flat_map(|it| [&it.key, &it.value]);
                let inputs = call.arguments.iter().chain(keywords).chain(&call.block);
                [&call.callee].into_iter().chain(inputs).collect()
            }
            Function(function) => vec![&function.body],
            Class(class) => class.bases.iter().chain(&class.body).collect(),
            If { condition, then, otherwise } => {
                [&**condition, then].into_iter().chain(otherwise.as_deref()).collect()
            }
            For { target, items, body, .. } => vec![target, items, body],
            With { value, body, .. } => vec![value, body],
            Try { body, handlers } => [&**body].into_iter().chain(handlers.iter()).collect(),
        }
    }

    /// Itself and all that it holds, outermost first.
    pub fn descendants(&self) -> impl Iterator<Item = &Node> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }
}

impl Entry {
    pub fn find<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Node> {
        entries.iter().rev().find(|it| it.key.as_str() == Some(key)).map(|it| &it.value)
    }
}

impl Call {
    /// `name` of `name()` or `receiver.name()`.
    pub fn name(&self) -> Option<&str> {
        self.callee.last_name()
    }

    pub fn receiver(&self) -> Option<&Node> {
        if let Kind::Member(object, _) = &self.callee.kind { Some(object) } else { None }
    }

    pub fn keyword(&self, name: &str) -> Option<&Node> {
        Entry::find(&self.keywords, name)
    }

    /// An argument that may be given by position or by name.
    pub fn argument(&self, position: usize, name: &str) -> Option<&Node> {
        self.arguments.get(position).or_else(|| self.keyword(name))
    }

    /// A keyword, or that key of a map that is the last argument.
    pub fn option(&self, name: &str) -> Option<&Node> {
        self.keyword(name).or_else(|| self.arguments.last()?.get(name))
    }

    /// Whether a spread leaves some of its arguments unknown.
    pub fn has_spread(&self) -> bool {
        let mut inputs = self.arguments.iter().chain(self.keywords.iter().map(|it| &it.key));
        inputs.any(|it| matches!(it.kind, Kind::Spread(_)))
    }
}
