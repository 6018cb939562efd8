//! The names that SQLAlchemy gives to indexes and constraints.

use forewarn_base::Dialect;
use forewarn_code::Node;
use md5::{Digest, Md5};

use super::Session;
use super::arguments::{Read, name_in, refused, unread};
use super::tables::Table;

const DEFAULT_FOR_INDEXES: &str = "ix_%(column_0_label)s";

/// A `naming_convention`: templates by `pk`, `fk`, `uq`, `ck` and `ix`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Convention(Vec<(String, String)>);

/// What a template may mention.
#[derive(Clone, Copy)]
pub(super) struct Subject<'a> {
    pub kind: &'static str,
    pub table: &'a Table,
    pub columns: &'a [String],
    pub referred: Option<(&'a str, &'a [String])>,
}

impl<'a> Subject<'a> {
    pub fn new(kind: &'static str, table: &'a Table, columns: &'a [String]) -> Self {
        Self { kind, table, columns, referred: None }
    }

    fn token(&self, token: &str) -> Option<String> {
        let (columns, token) = match token.strip_prefix("referred_") {
            Some("table_name") => return Some(self.referred?.0.to_owned()),
            Some(token) => (self.referred?.1, token),
            None if token == "table_name" => return Some(self.table.name.clone()),
            None => (self.columns, token),
        };
        let (which, form) = token.strip_prefix("column_")?.rsplit_once('_')?;
        let spell = |column: &String| match form {
            "label" => format!("{}_{column}", self.table.key().replace('.', "_")),
            _ => column.clone(),
        };
        let all: Vec<String> = columns.iter().map(spell).collect();
        Some(match which {
            "0N" => all.concat(),
            "0_N" => all.join("_"),
            _ => all.get(which.parse::<usize>().ok()?).cloned().unwrap_or_default(),
        })
    }
}

impl Convention {
    /// Nothing if it has a key or a token of the project's own, which is a function.
    pub fn read(map: &Node) -> Option<Self> {
        let pairs = map.as_map()?.iter().map(|it| Some((it.key.as_str()?, it.value.as_str()?)));
        let pairs = pairs.map(|it| it.map(|(key, value)| (key.to_owned(), value.to_owned())));
        pairs.collect::<Option<_>>().map(Self)
    }

    /// Nothing where it leaves the name as it is.
    pub fn name(&self, subject: Subject<'_>, given: Option<&str>) -> Option<String> {
        let own = self.0.iter().find(|it| it.0 == subject.kind).map(|it| it.1.as_str());
        let mut rest = own.or((subject.kind == "ix").then_some(DEFAULT_FOR_INDEXES))?;
        if given.is_some() && !rest.contains("%(constraint_name)s") {
            return None;
        }
        let mut name = String::new();
        while let Some((before, after)) = rest.split_once("%(") {
            let token;
            (token, rest) = after.split_once(")s")?;
            name += before;
            name +=
                &if token == "constraint_name" { given?.into() } else { subject.token(token)? };
        }
        Some(name + rest)
    }
}

impl Session<'_> {
    /// The name that is sent. Nothing leaves it to the engine.
    pub fn final_name(&self, given: Option<&Node>, subject: Subject<'_>) -> Read<Option<String>> {
        let text = given.map(|it| name_in(it).ok_or_else(|| unread("its name"))).transpose()?;
        if matches!(given.and_then(|it| it.as_call()?.name()), Some("f" | "conv")) {
            return Ok(text.map(|it| self.shortened(it)));
        }
        self.note_guess(subject, text);
        let convention = self.environment.convention.clone().unwrap_or_default();
        match (convention.name(subject, text), text) {
            (Some(name), _) => Ok(Some(self.shortened(&name))),
            (None, Some(name)) if self.is_postgres() && name.chars().count() > 63 => refused(
                format!("SQLAlchemy refuses the name `{name}`, which has more than 63 characters"),
                "shorten it, or wrap it in `op.f()`, which cuts it to fit",
            ),
            (None, name) => Ok(name.map(str::to_owned)),
        }
    }

    /// A generated name that is too long is cut, and ends in a hash of the whole.
    fn shortened(&self, name: &str) -> String {
        let limit = match self.out.dialect() {
            Dialect::Postgres => 63,
            Dialect::MySql | Dialect::MariaDb => 64,
            Dialect::Sqlite => usize::MAX,
        };
        if name.chars().count() <= limit {
            return name.to_owned();
        }
        let (start, digest) = (name.chars().take(limit - 8).collect::<String>(), Md5::digest(name));
        format!("{start}_{:02x}{:02x}", digest[14], digest[15])
    }
}
