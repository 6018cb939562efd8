//! Portable types and defaults, as each engine and this project spell them.

use forewarn_base::{Dialect, Version};
use forewarn_sql::ast::TypeName;

use super::writer::Writer;
use super::{Code, Problem, excerpt};
use crate::catalog::{Catalog, DataType};
use crate::postgres;

/// Each with its type on PostgreSQL, on MySQL, on SQLite, and in a STRICT table of SQLite.
const PORTABLE: [(&str, [&str; 4]); 15] = [
    ("string", ["text", "varchar(255)", "text", "text"]),
    ("text", ["text", "text", "text", "text"]),
    ("smallint", ["smallint", "smallint", "integer", "integer"]),
    ("integer", ["integer", "int", "integer", "integer"]),
    ("bigint", ["bigint", "bigint", "integer", "integer"]),
    ("decimal", ["numeric", "decimal(65,30)", "numeric", "real"]),
    ("float", ["double precision", "double", "real", "real"]),
    ("boolean", ["boolean", "boolean", "boolean", "integer"]),
    ("date", ["date", "date", "date", "text"]),
    ("time", ["time", "time", "time", "text"]),
    ("timestamp", ["timestamptz", "datetime(6)", "datetime", "text"]),
    ("datetime", ["timestamptz", "datetime(6)", "datetime", "text"]),
    ("uuid", ["uuid", "char(36)", "text", "text"]),
    ("json", ["jsonb", "json", "text", "text"]),
    ("binary", ["bytea", "longblob", "blob", "blob"]),
];

/// What kind of value a type holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Family {
    Text,
    Integer,
    Number,
    Boolean,
    Moment,
    Date,
    Time,
    Json,
    Binary,
    Array,
    Other,
}

const FAMILIES: [(Family, &str); 10] = [
    (
        Family::Text,
        "text varchar char bpchar character citext tinytext mediumtext longtext clob nchar nvarchar",
    ),
    (Family::Integer, "smallint integer int bigint tinyint mediumint int2 int4 int8"),
    (Family::Number, "numeric decimal real double float"),
    (Family::Boolean, "boolean bool"),
    (Family::Moment, "timestamp timestamptz datetime"),
    (Family::Date, "date"),
    (Family::Time, "time timetz"),
    (Family::Json, "json jsonb"),
    (Family::Binary, "bytea blob tinyblob mediumblob longblob binary varbinary"),
    (
        Family::Other,
        "any uuid enum set bit year serial geometry point linestring polygon multipoint \
         multilinestring multipolygon geometrycollection vector inet4 inet6",
    ),
];

fn family_named(name: &str) -> Option<Family> {
    let first = name.split(' ').next()?;
    let has = |names: &str| names.split(' ').any(|it| it.eq_ignore_ascii_case(first));
    FAMILIES.iter().find(|it| has(it.1)).map(|it| it.0)
}

/// A type as it is written, and as the catalog holds it.
#[derive(Clone, Debug)]
pub(super) struct Typed {
    pub sql: String,
    pub ty: DataType,
}

impl Catalog {
    pub(super) fn family_of(&self, ty: &DataType) -> Family {
        match self.base_type(ty) {
            ty if ty.array => Family::Array,
            ty if ty.user.is_some() => Family::Other,
            ty if ty.is(&["tinyint"]) && ty.number(0) == Some(1) => Family::Boolean,
            ty => family_named(&ty.name).unwrap_or(Family::Other),
        }
    }

    /// What the engine's model makes of a type.
    fn resolve_type(&self, sql: &str) -> DataType {
        const PROBE: &str = "forewarn type probe";
        let mut scratch = self.clone();
        scratch.run(&format!("CREATE TABLE {} (c {sql})", self.quote(PROBE)), Default::default());
        let column = scratch.ever_named(PROBE).next().and_then(|it| it.columns.first());
        column.map(|it| it.ty.clone()).unwrap_or_default()
    }

    /// SQLite takes any word for a type, so there this only catches slips.
    fn may_have_type(&self, name: &TypeName, ty: &DataType) -> bool {
        let is_used =
            || self.relations().flat_map(|it| &it.columns).any(|it| it.ty.name == ty.name);
        let is_known = match self.is_postgres() {
            true => {
                ty.user.is_some()
                    || postgres::type_named(&ty.name, false).is_some()
                    // Another schema, or an extension, may have types that we have not seen.
                    || name.path.qualifier().is_some()
                    || self.extensions.contains(&ty.name)
                    || (!self.extensions.is_empty() || self.incomplete.is_some())
                        && self.similar_type(&name.spelling).is_none()
            }
            false => family_named(&ty.name).is_some(),
        };
        is_known || is_used()
    }

    fn similar_type(&self, name: &str) -> Option<String> {
        let known = self.type_names();
        crate::replay::nearest(name, known.iter().map(String::as_str)).map(str::to_owned)
    }

    fn type_names(&self) -> Vec<String> {
        let own = self.types.values().map(|it| self.sql_name(&it.schema, &it.name));
        let built_in: Vec<&str> = match self.is_postgres() {
            true => postgres::type_names().collect(),
            false => FAMILIES.iter().flat_map(|it| it.1.split(' ')).collect(),
        };
        own.chain(built_in.into_iter().chain(PORTABLE.map(|it| it.0)).map(str::to_owned)).collect()
    }
}

impl Writer<'_> {
    fn portable(&self, text: &str, is_strict: bool) -> Option<String> {
        let (name, size) = text.split_at(text.find('(').unwrap_or(text.len()));
        let spellings = PORTABLE.iter().find(|it| it.0 == name)?.1;
        let plain = spellings[match self.catalog.dialect()? {
            Dialect::Postgres => 0,
            Dialect::MySql | Dialect::MariaDb => 1,
            Dialect::Sqlite => 2 + usize::from(is_strict),
        }];
        let habits = self.conventions;
        let usual = match (name, size) {
            _ if is_strict => None,
            ("string", "") => habits.string_type.clone(),
            ("timestamp" | "datetime", "") => habits.moment_type.clone(),
            ("json", "") => habits.json_type.clone(),
            (_, "") => None,
            ("string", _) => Some(format!("varchar{size}")),
            ("decimal", _) => Some(format!("{}{size}", plain.split('(').next()?)),
            _ => return None,
        };
        Some(usual.unwrap_or_else(|| plain.to_owned()))
    }

    pub(super) fn typed(&mut self, text: &str, is_strict: bool, path: &str) -> Option<Typed> {
        let catalog = self.catalog;
        // The project's own types can be given bare, like any other name.
        let own = catalog.types.values().find(|it| it.label() == text.trim_end_matches("[]"));
        let own = own.map(|it| catalog.sql_name(&it.schema, &it.name) + &text[it.label().len()..]);
        let sql = self.portable(text, is_strict).or(own).unwrap_or_else(|| text.trim().to_owned());
        let invalid = |fault: &str| {
            let message = format!("`{}` is not a type: {fault}", excerpt(text));
            Problem::new(Code::InvalidType, path, message)
        };
        let name = match catalog.read_type(&sql) {
            Ok(name) => name,
            Err(fault) => {
                let help =
                    "give the type alone: nullability, defaults and keys have their own fields";
                return self.refuse(invalid(&fault).help(help));
            }
        };
        let ty = catalog.resolve_type(&sql);
        if !catalog.may_have_type(&name, &ty) {
            let problem = invalid("the database has none of that name");
            return self.refuse(problem.suggest(&name.spelling, catalog.type_names()));
        }
        Some(Typed { sql, ty })
    }

    /// The default that gives the time now, for a column of this type.
    pub(super) fn now(&self, ty: &DataType) -> String {
        let (catalog, family) = (self.catalog, self.catalog.family_of(ty));
        let keyword = match family {
            Family::Date => "CURRENT_DATE",
            Family::Time => "CURRENT_TIME",
            _ => "CURRENT_TIMESTAMP",
        };
        match ty.number(0) {
            _ if !catalog.is_mysql_family() && family == Family::Integer => {
                let seconds = if catalog.is_postgres() {
                    "extract(epoch FROM now())"
                } else {
                    "strftime('%s', 'now')"
                };
                format!("(CAST({seconds} AS bigint))")
            }
            _ if !catalog.is_mysql_family() => keyword.to_owned(),
            _ if family == Family::Integer => "(unix_timestamp())".to_owned(),
            _ if family != Family::Moment => format!("({keyword})"),
            // MySQL wants the precision of the column.
            Some(digits) => format!("{keyword}({digits})"),
            None => keyword.to_owned(),
        }
    }

    pub(super) fn random_uuid(&self) -> &'static str {
        const SQLITE: &str = "(lower(hex(randomblob(4)) || '-' || hex(randomblob(2)) || '-4' || \
            substr(hex(randomblob(2)), 2) || '-' || substr('89ab', 1 + (random() & 3), 1) || \
            substr(hex(randomblob(2)), 2) || '-' || hex(randomblob(6))))";
        let catalog = self.catalog;
        match catalog.dialect() {
            Some(Dialect::Sqlite) => SQLITE,
            Some(Dialect::Postgres)
                if catalog.version() < Version(13, 0, 0)
                    && catalog.extensions.contains("uuid-ossp") =>
            {
                "uuid_generate_v4()"
            }
            Some(Dialect::Postgres) => "gen_random_uuid()",
            _ => "(uuid())",
        }
    }
}
