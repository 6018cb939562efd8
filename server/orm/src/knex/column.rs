//! A column's type and modifiers on each engine.

use forewarn_base::{Dialect, TextRange};
use forewarn_code::{Kind, Node};

use super::calls::{Chain, Link, is_false, is_true, raw_of};
use super::spelling::{Spelling, json, stringified};
use crate::nodes::loose_integer;

const TYPES: &str = "increments bigincrements tinyint smallint mediumint int integer bigint biginteger \
    decimal float double real bit bool boolean serial date datetime timestamp time year geometry \
    geography point char varchar string tinytext text mediumtext longtext binary varbinary tinyblob \
    mediumblob blob longblob enu enum set json jsonb uuid specifictype";
const DEFAULTS: [&str; 3] = ["defaultTo", "defaultsTo", "default"];
/// In the order that Knex writes them.
const CHECKS: [&str; 7] = [
    "checkPositive",
    "checkNegative",
    "checkIn",
    "checkNotIn",
    "checkBetween",
    "checkLength",
    "checkRegex",
];
const OTHER_MODIFIERS: &str = "nullable notNullable notNull unsigned first after comment collate alter \
    index unique primary references inTable on onDelete onUpdate withKeyName deferrable queryContext";

pub(super) fn is_type(method: &str) -> bool {
    TYPES.split_whitespace().any(|it| it.eq_ignore_ascii_case(method))
}

pub(super) fn is_modifier(method: &str) -> bool {
    DEFAULTS.contains(&method)
        || CHECKS.contains(&method)
        || OTHER_MODIFIERS.split_whitespace().any(|it| it == method)
}

pub(super) fn is_default(link: &Link) -> bool {
    DEFAULTS.contains(&link.name.as_str())
}

pub(super) struct Column {
    /// As the code spells it.
    pub name: String,
    pub range: TextRange,
    pub ty: String,
    pub not_null: bool,
    pub default: Option<String>,
    pub is_counter: bool,
    /// All that follows its name in CREATE TABLE.
    pub definition: String,
    /// The check that `enu` stands for, where it has no type of its own.
    pub allowed: Option<String>,
    /// Each with its name, if it is given one.
    pub checks: Vec<(Option<String>, String)>,
    pub new_type: Option<String>,
    /// For PostgreSQL, which takes it in a statement of its own.
    pub comment: Option<String>,
    pub alter: Option<Link>,
}

impl Column {
    /// `has_key` says that the same builder calls `primary`.
    pub fn read(
        spelling: Spelling,
        schema: Option<&str>,
        chain: &Chain,
        has_key: bool,
    ) -> Option<Self> {
        let (call, kind) = (&chain.first, chain.first.name.to_ascii_lowercase());
        let is_counter = kind.ends_with("increments");
        let name = call.argument(0).map_or(is_counter.then_some("id"), Node::as_str)?;
        let nullable = chain.last(&["nullable", "notNullable", "notNull"]).filter(|_| !is_counter);
        let default = match chain.last(&DEFAULTS).filter(|_| !is_counter) {
            Some(link) => default(spelling, &kind, link.arguments.first()?)?,
            None => None,
        };
        let checks = CHECKS.iter().filter_map(|it| chain.last(&[it])).filter(|_| !is_counter);
        let comment =
            chain.last(&["comment"]).and_then(|it| it.text(0)).map(|it| spelling.string(it));
        let mut column = Self {
            name: name.to_owned(),
            range: chain.range,
            ty: String::new(),
            not_null: nullable.is_some_and(|it| it.name != "nullable" || is_false(it.argument(0))),
            default,
            is_counter,
            definition: String::new(),
            allowed: None,
            checks: checks
                .map(|it| check(spelling, &spelling.name(name), it))
                .collect::<Option<_>>()?,
            new_type: None,
            comment: comment.clone().filter(|_| spelling.is_postgres()),
            alter: chain.last(&["alter"]).cloned(),
        };
        column.ty = match kind.as_str() {
            "enu" | "enum" => column.enumeration(spelling, schema, call)?,
            _ => type_of(spelling.dialect, &kind, call)?,
        };
        let mut words = vec![column.ty.clone()];
        let is_key = !has_key
            && call.argument(1).map_or(is_counter, |_| is_true(call.option(1, "primaryKey")));
        words.extend(key_words(spelling, &kind, is_key).map(str::to_owned));
        words.extend(column.allowed.iter().map(|it| format!("CHECK ({it})")));
        let on_mysql = |name| chain.last(&[name]).filter(|_| spelling.is_mysql() && !is_counter);
        words.extend(on_mysql("unsigned").map(|_| "unsigned".to_owned()));
        words
            .extend(nullable.map(|_| if column.not_null { "NOT NULL" } else { "NULL" }.to_owned()));
        words.extend(column.default.iter().map(|it| format!("DEFAULT {it}")));
        words.extend(comment.filter(|_| spelling.is_mysql()).map(|it| format!("COMMENT {it}")));
        words.extend(
            on_mysql("collate")
                .and_then(|it| it.text(0))
                .map(|it| format!("COLLATE {}", spelling.string(it))),
        );
        words.extend(on_mysql("first").map(|_| "FIRST".to_owned()));
        words.extend(
            on_mysql("after")
                .and_then(|it| it.text(0))
                .map(|it| format!("AFTER {}", spelling.name(it))),
        );
        for (name, test) in column.checks.iter().filter(|_| column.alter.is_none()) {
            words.extend(name.iter().map(|it| format!("CONSTRAINT {it}")));
            words.push(format!("CHECK ({test})"));
        }
        column.definition = words.join(" ");
        Some(column)
    }

    fn enumeration(
        &mut self,
        spelling: Spelling,
        schema: Option<&str>,
        call: &Link,
    ) -> Option<String> {
        let values = || {
            let value = |it| Some(spelling.string(&stringified(it)?));
            Some(
                call.argument(1)?
                    .as_list()?
                    .iter()
                    .map(value)
                    .collect::<Option<Vec<_>>>()?
                    .join(", "),
            )
        };
        if spelling.is_mysql() {
            return Some(format!("enum({})", values()?));
        }
        if spelling.is_sqlite() || !is_true(call.option(2, "useNative")) {
            self.allowed = Some(format!("{} IN ({})", spelling.name(&self.name), values()?));
            return Some("text".to_owned());
        }
        let schema = call.option(2, "schemaName").and_then(Node::as_str).or(schema);
        let prefix = schema.map(|it| spelling.quoted(it) + ".").unwrap_or_default();
        let name = prefix + &spelling.quoted(call.option(2, "enumName")?.as_str()?);
        if !is_true(call.option(2, "existingType")) {
            self.new_type = Some(format!("CREATE TYPE {name} AS ENUM ({})", values()?));
        }
        Some(name)
    }
}

fn key_words(spelling: Spelling, kind: &str, is_key: bool) -> Option<&'static str> {
    let is_counter = kind.ends_with("increments");
    Some(match spelling.dialect {
        Dialect::Postgres if is_key && (is_counter || kind == "uuid") => "PRIMARY KEY",
        Dialect::Postgres => return None,
        _ if !is_counter => return None,
        Dialect::Sqlite => "NOT NULL PRIMARY KEY AUTOINCREMENT",
        _ if is_key => "NOT NULL AUTO_INCREMENT PRIMARY KEY",
        _ => "NOT NULL",
    })
}

/// Nothing for a method that Knex has no type for on this engine.
fn type_of(dialect: Dialect, kind: &str, call: &Link) -> Option<String> {
    let (is_postgres, is_mysql) = (dialect == Dialect::Postgres, dialect.is_mysql_family());
    let number = |at| call.argument(at).and_then(loose_integer);
    let sized =
        |name: &str, size: Option<i64>| size.map_or(name.to_owned(), |it| format!("{name}({it})"));
    let scaled =
        |name: &str| format!("{name}({}, {})", number(1).unwrap_or(8), number(2).unwrap_or(2));
    let length = number(1).filter(|&it| it != 0);
    let precision = call.plain_or(1, "precision").and_then(Node::as_integer);
    let by_engine = |names: [&str; 3]| {
        names[usize::from(!is_postgres) + usize::from(dialect == Dialect::Sqlite)].to_owned()
    };
    Some(match kind {
        "specifictype" => {
            raw_of(call.argument(1)?).unwrap_or(call.argument(1)?).as_str()?.to_owned()
        }
        "increments" => by_engine(["serial", "int unsigned", "integer"]),
        "bigincrements" => by_engine(["bigserial", "bigint unsigned", "integer"]),
        "integer" if is_mysql => sized("int", length),
        "tinyint" if is_mysql => sized("tinyint", length),
        "integer" => "integer".to_owned(),
        "tinyint" => by_engine(["smallint", "", "tinyint"]),
        "smallint" => by_engine(["smallint", "smallint", "integer"]),
        "mediumint" => by_engine(["integer", "mediumint", "integer"]),
        "bigint" | "biginteger" => "bigint".to_owned(),
        "decimal" | "float" | "double" if dialect == Dialect::Sqlite => "float".to_owned(),
        "decimal" if call.arguments.get(1).is_some_and(Node::is_null) => {
            is_postgres.then(|| "decimal".to_owned())?
        }
        "decimal" => scaled("decimal"),
        "float" if is_mysql => scaled("float"),
        "float" => "real".to_owned(),
        "double" if is_mysql && length.is_some() => scaled("double"),
        "double" => by_engine(["double precision", "double", ""]),
        "bit" if is_mysql => sized("bit", length),
        "bit" if is_postgres => sized("bit", Some(call.option(1, "length")?.as_integer()?)),
        "bool" | "boolean" => "boolean".to_owned(),
        "string" | "varchar" => sized("varchar", number(1).or(Some(255))),
        "text" if is_mysql => match call.text(1) {
            Some("medium" | "mediumtext") => "mediumtext".to_owned(),
            Some("long" | "longtext") => "longtext".to_owned(),
            _ => "text".to_owned(),
        },
        "text" | "bit" => "text".to_owned(),
        "mediumtext" | "longtext" if is_mysql => kind.to_owned(),
        "datetime" | "timestamp" if is_postgres => {
            let is_naive = match call.argument(1) {
                Some(options) if options.as_map().is_some() => is_false(options.get("useTz")),
                // It was once the flag "without time zone", so a bare precision switches it on.
                flag => flag.is_some() && !is_false(flag) && number(1) != Some(0),
            };
            let precision = call.option(1, "precision").and_then(Node::as_integer).or(number(2));
            sized(if is_naive { "timestamp" } else { "timestamptz" }, precision)
        }
        "datetime" | "timestamp" | "time" if is_mysql => sized(kind, precision),
        "datetime" | "timestamp" => "datetime".to_owned(),
        "date" | "time" | "geometry" | "geography" | "point" => kind.to_owned(),
        "binary" if is_mysql && length.is_some() => sized("varbinary", length),
        "binary" => by_engine(["bytea", "blob", "blob"]),
        "json" | "jsonb" if is_postgres && (kind == "jsonb" || is_true(call.argument(1))) => {
            "jsonb".to_owned()
        }
        "json" | "jsonb" => "json".to_owned(),
        "uuid" if is_postgres => "uuid".to_owned(),
        "uuid" if is_true(call.option(1, "useBinaryUuid")) => "binary(16)".to_owned(),
        "uuid" => "char(36)".to_owned(),
        _ => return None,
    })
}

/// The outer nothing is for a value that is not known, and the inner for a default that Knex leaves out.
fn default(spelling: Spelling, kind: &str, value: &Node) -> Option<Option<String>> {
    let is_json = kind.starts_with("json") && matches!(value.kind, Kind::List(_) | Kind::Map(_));
    Some(Some(match &value.kind {
        _ if spelling.is_mysql() && (value.is_null() || kind.contains("text")) => {
            return Some(None);
        }
        Kind::Null => "NULL".to_owned(),
        _ if raw_of(value).is_some() => spelling.value(value)?,
        _ if kind.starts_with("bool") => {
            let is_off = ["false", "0", ""].contains(&stringified(value)?.as_str())
                && value.as_str() != Some("0");
            if is_off { "'0'" } else { "'1'" }.to_owned()
        }
        _ if is_json && spelling.is_mysql() => format!("({})", spelling.string(&json(value)?)),
        _ if is_json => spelling.string(&json(value)?),
        _ => spelling.string(&stringified(value)?),
    }))
}

fn check(spelling: Spelling, column: &str, call: &Link) -> Option<(Option<String>, String)> {
    let between = |ends: &Node| match ends.as_list()? {
        [low, high] => {
            Some(format!("{column} BETWEEN {} AND {}", spelling.value(low)?, spelling.value(high)?))
        }
        _ => None,
    };
    let (test, name_at) = match call.name.as_str() {
        "checkPositive" => (format!("{column} > 0"), 0),
        "checkNegative" => (format!("{column} < 0"), 0),
        "checkIn" => (format!("{column} IN ({})", spelling.values(call.argument(0)?)?), 1),
        "checkNotIn" => (format!("{column} NOT IN ({})", spelling.values(call.argument(0)?)?), 1),
        "checkBetween" => {
            let given = call.argument(0)?;
            let any = || {
                Some(given.as_list()?.iter().map(between).collect::<Option<Vec<_>>>()?.join(" OR "))
            };
            (between(given).or_else(any)?, 1)
        }
        "checkLength" => {
            (format!("length({column}) {} {}", call.text(0)?, call.argument(1)?.as_integer()?), 2)
        }
        _ => {
            let operator = if spelling.is_postgres() { "~" } else { "REGEXP" };
            (format!("{column} {operator} {}", spelling.string(call.text(0)?)), 1)
        }
    };
    Some((call.text(name_at).map(str::to_owned), test))
}
