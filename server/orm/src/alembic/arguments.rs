//! The arguments of a call, by name, and why an operation is not translated.

use forewarn_base::Dialect;
use forewarn_code::{Call, Entry, Kind, Node};

use crate::nodes::loose_integer;

pub(super) enum Stop {
    /// A clause: "`nullable` is known only at run time".
    Unknown(String),
    /// Alembic raises before it sends anything.
    Refused { reason: String, help: &'static str },
}

pub(super) type Read<T> = Result<T, Stop>;

pub(super) fn unread(what: &str) -> Stop {
    Stop::Unknown(format!("{what} is known only at run time"))
}

pub(super) fn refused<T>(reason: impl Into<String>, help: &'static str) -> Read<T> {
    Err(Stop::Refused { reason: reason.into(), help })
}

/// `Column` for `sqlalchemy.Column`, however it is imported. Flask-SQLAlchemy's `db` has the same names.
pub(super) fn library_name(node: &Node) -> Option<&str> {
    let path = node.dotted()?;
    let modules: Vec<&str> = path.split('.').rev().skip(1).collect();
    let is_ours = matches!(modules[..], [] | [.., "sqlalchemy" | "sqlmodel"] | ["db", ..]);
    node.last_name().filter(|_| is_ours)
}

/// A call of one of SQLAlchemy's classes or functions, with its name.
pub(super) fn construct(node: &Node) -> Option<(&str, &Call)> {
    let call = node.as_call()?;
    Some((library_name(&call.callee)?, call))
}

/// A name as a string, `op.f("name")` or `quoted_name("name", True)`.
pub(super) fn name_in(node: &Node) -> Option<&str> {
    match node.as_call() {
        Some(call) if matches!(call.name()?, "f" | "conv" | "quoted_name") => {
            name_in(call.arguments.first()?)
        }
        _ => node.as_str(),
    }
}

/// What starts the keywords that are meant for this engine alone.
pub(super) fn prefix(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Postgres => "postgresql",
        Dialect::MySql | Dialect::MariaDb => "mysql",
        Dialect::Sqlite => "sqlite",
    }
}

#[derive(Clone)]
pub(super) struct Arguments {
    named: Vec<Entry>,
    /// The positional ones that follow those with a name.
    pub rest: Vec<Node>,
}

impl Arguments {
    /// `parameters` are the names of the leading positional arguments.
    pub fn of(call: &Call, parameters: &[&str]) -> Read<Self> {
        if call.has_spread() {
            return Err(unread("the list of its arguments"));
        }
        let entry = |(value, name): (&Node, &&str)| Entry {
            key: Node::of_str(value.range, name),
            value: value.clone(),
        };
        let named = call.arguments.iter().zip(parameters).map(entry);
        Ok(Self {
            named: named.chain(call.keywords.iter().cloned()).collect(),
            rest: call.arguments.iter().skip(parameters.len()).cloned().collect(),
        })
    }

    /// With `None` too, which some keywords tell from being left out.
    pub fn given(&self, name: &str) -> Option<&Node> {
        Entry::find(&self.named, name)
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.given(name).filter(|it| !it.is_null())
    }

    pub fn required(&self, name: &str) -> Read<&Node> {
        self.get(name).ok_or_else(|| Stop::Unknown(format!("it has no `{name}`")))
    }

    fn read<'a, T>(&'a self, name: &str, read: impl Fn(&'a Node) -> Option<T>) -> Read<Option<T>> {
        self.get(name).map(|it| read(it).ok_or_else(|| unread(&format!("`{name}`")))).transpose()
    }

    pub fn text(&self, name: &str) -> Read<Option<&str>> {
        self.read(name, name_in)
    }

    pub fn name(&self, name: &str) -> Read<&str> {
        name_in(self.required(name)?).ok_or_else(|| unread(&format!("`{name}`")))
    }

    pub fn names(&self, name: &str) -> Read<Vec<String>> {
        Ok(self.read(name, |it| names_in(it.as_list()?))?.unwrap_or_default())
    }

    pub fn number(&self, name: &str) -> Read<Option<i64>> {
        self.read(name, loose_integer)
    }

    pub fn choice(&self, name: &str) -> Read<Option<bool>> {
        self.read(name, |it| match &it.kind {
            Kind::Text(text) => Some(!text.as_str().is_empty()),
            _ => it.as_bool().or_else(|| Some(it.as_integer()? != 0)),
        })
    }

    pub fn flag(&self, name: &str) -> Read<bool> {
        Ok(self.choice(name)?.unwrap_or(false))
    }

    /// `sql` if the flag is set.
    pub fn words(&self, name: &str, sql: &'static str) -> Read<&'static str> {
        Ok(if self.flag(name)? { sql } else { "" })
    }

    /// The keywords for this engine, without their prefix.
    pub fn for_engine(&self, dialect: Dialect) -> Self {
        let own = |entry: &Entry| {
            let key = entry.key.as_str()?.strip_prefix(prefix(dialect))?.strip_prefix('_')?;
            Some(Entry { key: Node::of_str(entry.key.range, key), value: entry.value.clone() })
        };
        Self { named: self.named.iter().filter_map(own).collect(), rest: Vec::new() }
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.named.iter().filter(|it| !it.value.is_null()).filter_map(|it| it.key.as_str())
    }

    /// Stops at any keyword but these. An empty list or map asks for nothing.
    pub fn limited_to(self, known: &[&str]) -> Read<Self> {
        let is_empty = |it: &Node| {
            it.as_list().is_some_and(<[_]>::is_empty) || it.as_map().is_some_and(<[_]>::is_empty)
        };
        let other =
            self.keys().find(|it| !known.contains(it) && !self.get(it).is_some_and(is_empty));
        match other.map(|key| format!("its option `{key}` is not modelled")) {
            Some(reason) => Err(Stop::Unknown(reason)),
            None => Ok(self),
        }
    }
}

/// Of columns, as strings or as `column("name")`.
pub(super) fn names_in(items: &[Node]) -> Option<Vec<String>> {
    let name = |item: &Node| match construct(item) {
        Some(("column" | "Column", call)) => name_in(call.arguments.first()?).map(str::to_owned),
        _ => name_in(item).map(str::to_owned),
    };
    items.iter().map(name).collect()
}
