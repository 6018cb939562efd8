//! One call of Rails' migration methods, with its arguments worked out.

use forewarn_base::TextRange;
use forewarn_code::{Call, Entry, Kind, Node};

use crate::nodes::loose_integer;

/// Why an operation has no SQL.
#[derive(Clone, Debug)]
pub(super) enum Gap {
    /// We cannot tell what it does. A clause.
    Unknown(String),
    /// Rails raises before it sends anything.
    Refused { message: String, help: String },
}

pub(super) type Known<T = ()> = Result<T, Gap>;

#[derive(Clone, Debug)]
pub(super) struct Operation {
    pub name: String,
    pub at: TextRange,
    pub arguments: Vec<Node>,
    pub options: Vec<Entry>,
    pub block: Option<Node>,
    /// What the block of `create_table` or of a bulk `change_table` holds.
    pub body: Vec<Operation>,
    /// The code around it may not reach it.
    pub is_conditional: bool,
}

impl Operation {
    pub fn of(name: &str, at: TextRange, call: &Call) -> Self {
        let (mut arguments, mut options) = (call.arguments.clone(), call.keywords.clone());
        // Old code passes options as a hash. In these two a hash may be the value itself.
        let takes_value = ["change_column_default", "change_default"].contains(&name);
        if let Some(last) = arguments.last().filter(|it| !takes_value || it.get("to").is_some())
            && let Some(entries) = last.as_map()
        {
            options.splice(0..0, entries.iter().cloned());
            arguments.pop();
        }
        let (name, block) = (name.to_owned(), call.block.clone());
        Self { name, at, arguments, options, block, body: Vec::new(), is_conditional: false }
    }

    /// Another operation for the same call, with the same options.
    pub fn becomes(&self, name: &str, arguments: &[&str]) -> Self {
        let arguments = arguments.iter().map(|it| self.text(it)).collect();
        Self { name: name.to_owned(), arguments, ..self.clone() }
    }

    pub fn renamed(&self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self.clone() }
    }

    pub fn and(mut self, argument: Node) -> Self {
        self.arguments.push(argument);
        self
    }

    /// With the options that a value such as `index: { unique: true }` holds, and no others.
    pub fn with_options_of(mut self, value: &Node) -> Self {
        self.options = value.as_map().unwrap_or_default().to_vec();
        self
    }

    pub fn with(mut self, key: &str, value: Kind) -> Self {
        self.options.push(Entry { key: self.text(key), value: Node::new(self.at, value) });
        self
    }

    /// Sets an option that is not given.
    pub fn or(self, key: &str, value: Kind) -> Self {
        if self.has(key) { self } else { self.with(key, value) }
    }

    pub fn without(mut self, keys: &[&str]) -> Self {
        self.options.retain(|it| it.key.as_str().is_none_or(|key| !keys.contains(&key)));
        self
    }

    /// Takes these options from another operation.
    pub fn sharing(mut self, other: &Self, keys: &[&str]) -> Self {
        let is_shared = |it: &&Entry| it.key.as_str().is_some_and(|key| keys.contains(&key));
        self.options.extend(other.options.iter().filter(is_shared).cloned());
        self
    }

    pub fn text(&self, text: &str) -> Node {
        Node::of_str(self.at, text)
    }

    pub fn unknown(&self, what: &str) -> Gap {
        Gap::Unknown(format!("the {what} of `{}` is known only at run time", self.name))
    }

    pub fn unmodelled(&self) -> Gap {
        Gap::Unknown(format!("`{}` is not modelled", self.name))
    }

    pub fn has_spread(&self) -> bool {
        let mut inputs = self.arguments.iter().chain(self.options.iter().map(|it| &it.key));
        inputs.any(|it| matches!(it.kind, Kind::Spread(_)))
    }

    /// An argument that is given and is not `nil`.
    pub fn argument(&self, position: usize) -> Option<&Node> {
        self.arguments.get(position).filter(|it| !it.is_null())
    }

    /// An argument that must be a string or a symbol.
    pub fn word(&self, position: usize) -> Known<&str> {
        self.argument(position).and_then(Node::as_str).ok_or_else(|| self.unknown("argument"))
    }

    /// One name, or a list of them.
    pub fn words(&self, value: &Node) -> Known<Vec<String>> {
        let words = value.as_strs().ok_or_else(|| self.unknown("column"))?;
        Ok(words.into_iter().map(str::to_owned).collect())
    }

    pub fn has(&self, key: &str) -> bool {
        self.given(key).is_some()
    }

    /// An option, even if it is `nil`.
    pub fn given(&self, key: &str) -> Option<&Node> {
        Entry::find(&self.options, key)
    }

    /// An option that is neither `nil` nor `false`.
    pub fn option(&self, key: &str) -> Option<&Node> {
        self.given(key).filter(|it| !it.is_null() && it.as_bool() != Some(false))
    }

    fn read<'a, T>(&'a self, key: &str, read: impl Fn(&'a Node) -> Option<T>) -> Known<Option<T>> {
        self.option(key)
            .map(|it| read(it).ok_or_else(|| self.unknown(&format!("`{key}:`"))))
            .transpose()
    }

    pub fn string(&self, key: &str) -> Known<Option<&str>> {
        self.read(key, Node::as_str)
    }

    pub fn strings(&self, key: &str) -> Known<Option<Vec<String>>> {
        self.option(key).map(|it| self.words(it)).transpose()
    }

    pub fn integer(&self, key: &str) -> Known<Option<i64>> {
        self.read(key, loose_integer)
    }

    /// Whether an option is given and counts as true.
    pub fn flag(&self, key: &str) -> Known<bool> {
        Ok(self.read(key, truth)?.unwrap_or(false))
    }

    /// Whether an option is `false` itself, which Rails tells from `nil`.
    pub fn is_off(&self, key: &str) -> Known<bool> {
        self.flag(key).map(|_| self.given(key).and_then(Node::as_bool) == Some(false))
    }

    /// The new value of `change_column_default` and its like: an argument, or `to:`.
    pub fn new_value(&self, position: usize) -> Node {
        let entries = || Node::new(self.at, Kind::Map(self.options.as_slice().into()));
        self.arguments.get(position).or(self.given("to")).cloned().unwrap_or_else(entries)
    }
}

pub(super) fn truth(value: &Node) -> Option<bool> {
    match value.kind {
        Kind::Null => Some(false),
        Kind::Bool(value) => Some(value),
        Kind::Number(_) | Kind::Text(_) | Kind::Symbol(_) | Kind::List(_) | Kind::Map(_) => {
            Some(true)
        }
        _ => None,
    }
}

pub(super) fn symbol(name: &str) -> Kind {
    Kind::Symbol(name.into())
}

pub(super) fn refused(message: impl Into<String>, help: impl Into<String>) -> Gap {
    Gap::Refused { message: message.into(), help: help.into() }
}
