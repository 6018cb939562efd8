//! `Enum`, which is a type of its own on PostgreSQL, a column's on MySQL and a string on SQLite.

use forewarn_base::TextRange;
use forewarn_code::{Call, Class, Kind, Node};
use forewarn_schema::Reach;

use super::Session;
use super::advice::REUSE_THE_TYPE;
use super::arguments::{Arguments, Read, refused, unread};
use super::tables::Table;
use super::types::Type;

#[derive(Clone)]
pub(super) struct Enum {
    name: Table,
    /// As a list of strings in SQL. None if they come from another file.
    values: Option<String>,
    with_table: WithTable,
}

/// Whether `create_table` makes the type too.
#[derive(Clone, Copy, PartialEq, Eq)]
enum WithTable {
    Always,
    /// Versions of SQLAlchemy differ, so the one that works is assumed.
    IfMissing,
    Never,
}

/// A Python enum is stored by the names of its members, unless a function picks their values.
fn members(class: &Class, by_value: bool) -> Option<Vec<String>> {
    let mut members: Vec<(&str, &Node)> = Vec::new();
    for statement in &class.body {
        let Kind::Assign { target, value, .. } = &statement.kind else { continue };
        let is_alias =
            value.as_str().is_some_and(|text| members.iter().any(|it| it.1.as_str() == Some(text)));
        members.extend(
            target
                .as_name()
                .filter(|it| !it.starts_with('_') && !is_alias)
                .map(|it| (it, &**value)),
        );
    }
    let label = |(name, value): (&str, &Node)| {
        if by_value { value.as_str() } else { Some(name) }.map(str::to_owned)
    };
    members.into_iter().map(label).collect()
}

impl Session<'_> {
    pub fn enum_type(&self, call: &Call) -> Read<Type> {
        let arguments = Arguments::of(&Call { arguments: Vec::new(), ..call.clone() }, &[])?;
        let (class, labels) = match &call.arguments[..] {
            [only] if let Some(class) = only.as_class() => {
                (Some(&*class.name), members(class, arguments.get("values_callable").is_some()))
            }
            [only] if only.dotted().is_some() => (only.last_name(), None),
            all => (None, all.iter().map(|it| Some(it.as_str()?.to_owned())).collect()),
        };
        let listed = |all: &Vec<String>| {
            all.iter().map(|it| self.out.string(it)).collect::<Vec<_>>().join(", ")
        };
        let values = labels.as_ref().map(listed);
        let name = arguments.text("name")?.map(str::to_owned).or(class.map(str::to_lowercase));
        let is_native = arguments.choice("native_enum")? != Some(false);
        if is_native && self.is_postgres() {
            let Some(name) = name else {
                return refused("an enum needs a name on PostgreSQL", "give the `Enum` a `name`");
            };
            let name = Table { schema: arguments.text("schema")?.map(str::to_owned), name };
            let with_table = match arguments.choice("create_type")? {
                Some(false) if call.name() == Some("ENUM") => WithTable::Never,
                Some(false) => WithTable::IfMissing,
                _ if arguments.get("metadata").is_some() => WithTable::IfMissing,
                _ => WithTable::Always,
            };
            let sql = self.path(&name);
            return Ok(Type {
                sql,
                enumeration: Some(Enum { name, values, with_table }),
                check: None,
            });
        }
        let (labels, values) =
            labels.zip(values).ok_or_else(|| unread("the list of its values"))?;
        if is_native && self.is_mysql() {
            return Ok(format!("ENUM({values})").into());
        }
        let longest = labels.iter().map(|it| it.chars().count() as i64).max();
        let length = arguments.number("length")?.or(longest);
        let name = name.map(|it| Node::of_str(call.callee.range, &it));
        Ok(Type {
            sql: length.map_or("VARCHAR".to_owned(), |it| format!("VARCHAR({it})")),
            enumeration: None,
            check: arguments.flag("create_constraint")?.then_some((name, values)),
        })
    }

    /// Alembic makes each type once a run, and does not ask the database whether it is there.
    pub fn create_enum_with_table(&mut self, at: TextRange, wanted: &Enum) {
        let key = wanted.name.key();
        if wanted.with_table != WithTable::Never && !self.enums_made.contains(&key) {
            self.enums_made.push(key);
            self.create_enum(at, wanted, wanted.with_table == WithTable::IfMissing);
            self.out.advise("duplicate-object", REUSE_THE_TYPE);
        }
    }

    pub fn lacks_enum(&mut self, ty: &Type) -> bool {
        ty.enumeration.as_ref().is_some_and(|it| !self.out.schema().has_type(&it.name.key()))
    }

    fn create_enum(&mut self, at: TextRange, wanted: &Enum, checks_first: bool) {
        if checks_first && self.out.schema().has_type(&wanted.name.key()) {
            return;
        }
        let name = self.path(&wanted.name);
        match &wanted.values {
            Some(values) => self.out.send(at, format!("CREATE TYPE {name} AS ENUM ({values})")),
            None => {
                let reason =
                    format!("the values of `{}` are known only at run time", wanted.name.key());
                self.out.unknown(at, reason, Reach::Tables(Vec::new()));
            }
        }
    }

    /// `Enum(...).create(bind)` and `.drop(bind)`, which do nothing on other engines.
    pub fn enum_method(&mut self, at: TextRange, made_by: &Call, method: &Call) -> Read<()> {
        if !self.is_postgres() {
            return Ok(());
        }
        let Some(wanted) = self.enum_type(made_by)?.enumeration else { return Ok(()) };
        let checks_first = Arguments::of(method, &["bind", "checkfirst"])?.choice("checkfirst")?;
        let checks_first = checks_first.unwrap_or(made_by.name() == Some("ENUM"));
        if method.name() == Some("create") {
            self.create_enum(at, &wanted, checks_first);
        } else {
            let guard = if checks_first { "IF EXISTS " } else { "" };
            self.out.send(at, format!("DROP TYPE {guard}{}", self.path(&wanted.name)));
        }
        Ok(())
    }
}
