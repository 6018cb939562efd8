//! A builder's calls as they were made, and the values that stand for Knex's objects.

use forewarn_base::TextRange;
use forewarn_code::{Kind, Node};

/// The name that stands for the `knex` of a migration, and for its transactions.
pub(super) const KNEX: &str = "%knex";

/// One call of a builder's method.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub name: String,
    pub arguments: Vec<Node>,
    pub range: TextRange,
    /// It may not be made, even if the builder runs.
    pub is_conditional: bool,
}

/// A call on a table or view, and those on what it gave: a column and its modifiers.
#[derive(Clone, Debug)]
pub(super) struct Chain {
    pub first: Link,
    pub rest: Vec<Link>,
    pub range: TextRange,
}

/// A call on `knex.schema`, with what its callback did.
#[derive(Clone, Debug)]
pub(super) struct Operation {
    pub link: Link,
    pub chains: Vec<Chain>,
}

impl Link {
    /// Nothing for one that is left out, or is `null`.
    pub fn argument(&self, position: usize) -> Option<&Node> {
        self.arguments.get(position).filter(|it| !it.is_null())
    }

    pub fn text(&self, position: usize) -> Option<&str> {
        self.arguments.get(position)?.as_str()
    }

    /// A key of an object of options.
    pub fn option(&self, position: usize, key: &str) -> Option<&Node> {
        self.arguments.get(position)?.get(key).filter(|it| !it.is_null())
    }

    /// An argument that may also be given as a key of an object in its place.
    pub fn plain_or(&self, position: usize, key: &str) -> Option<&Node> {
        let given = self.argument(position)?;
        if given.as_map().is_some() { self.option(position, key) } else { Some(given) }
    }

    /// Whether all of its arguments are.
    pub fn is_known(&self) -> bool {
        self.arguments.iter().all(is_known)
    }
}

impl Chain {
    /// The last of these modifiers, which is the one that counts.
    pub fn last(&self, names: &[&str]) -> Option<&Link> {
        self.rest.iter().rev().find(|it| names.contains(&it.name.as_str()))
    }
}

fn is_known(value: &Node) -> bool {
    match &value.kind {
        Kind::Null | Kind::Bool(_) | Kind::Number(_) | Kind::Text(_) | Kind::Function(_) => true,
        Kind::List(_) | Kind::Map(_) => value.children().into_iter().all(is_known),
        _ => raw_of(value).is_some_and(is_known) || super::query::links(value).is_some(),
    }
}

pub(super) fn is_true(value: Option<&Node>) -> bool {
    value.and_then(Node::as_bool) == Some(true)
}

pub(super) fn is_false(value: Option<&Node>) -> bool {
    value.and_then(Node::as_bool) == Some(false)
}

/// One of the session's objects. The numbers say which.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Handle {
    Schema(usize),
    Raw(usize),
    /// A table or a view, in its callback.
    Table(usize),
    /// A table and one of its chains.
    Chain(usize, usize),
}

impl Handle {
    /// A raw holds its `sql` too, so that it can be spelt without the session.
    pub fn node(self, range: TextRange, sql: Option<Node>) -> Node {
        let (what, numbers) = match self {
            Self::Schema(it) => ("%schema", [it, 0]),
            Self::Raw(it) => ("%raw", [it, 0]),
            Self::Table(it) => ("%table", [it, 0]),
            Self::Chain(table, it) => ("%chain", [table, it]),
        };
        let numbers = numbers.map(|it| Node::new(range, Kind::Number(it.to_string().into())));
        Node::new(range, Kind::Other(what, numbers.into_iter().chain(sql).collect()))
    }

    pub fn of(node: &Node) -> Option<Self> {
        let Kind::Other(what, parts) = &node.kind else { return None };
        let number = |at: usize| usize::try_from(parts.get(at)?.as_integer()?).ok();
        Some(match *what {
            "%schema" => Self::Schema(number(0)?),
            "%raw" => Self::Raw(number(0)?),
            "%table" => Self::Table(number(0)?),
            "%chain" => Self::Chain(number(0)?, number(1)?),
            _ => return None,
        })
    }
}

/// The SQL of a `knex.raw`, which is a string if all of it is known.
pub(super) fn raw_of(node: &Node) -> Option<&Node> {
    if let Kind::Other("%raw", parts) = &node.kind { parts.get(2) } else { None }
}
