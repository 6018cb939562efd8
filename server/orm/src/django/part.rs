//! A model's named indexes and constraints.

use std::sync::Arc;

use forewarn_base::{Dialect, Version};

use super::expression::{Translator, word};
use super::names::{listed, quoted};
use super::value::{Call, Value};

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub name: String,
    pub kind: Kind,
    call: Arc<Call>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// With PostgreSQL's method, unless that is the default.
    Index(Option<&'static str>),
    Unique,
    Check,
    Exclusion,
    /// A class of the project's own.
    Custom,
}

/// How the engine gets it.
pub(super) enum Form {
    /// What follows the table's name in CREATE INDEX.
    Index { unique: bool, tail: String },
    /// What follows its name in ADD CONSTRAINT.
    Constraint(String),
    /// Django leaves it out, as the engine lacks something that it needs.
    Omitted,
}

const METHODS: [(&str, &str); 7] = [
    ("BloomIndex", "bloom"),
    ("BrinIndex", "brin"),
    ("BTreeIndex", "btree"),
    ("GinIndex", "gin"),
    ("GistIndex", "gist"),
    ("HashIndex", "hash"),
    ("SpGistIndex", "spgist"),
];

impl Part {
    /// None unless it is a call that spells out a name.
    pub fn read(value: &Value) -> Option<Self> {
        let Value::Call(call) = value else { return None };
        let method = METHODS.iter().find(|it| it.0 == call.name());
        let kind = match call.name() {
            _ if !call.path.starts_with("django.") => Kind::Custom,
            "Index" => Kind::Index(None),
            "UniqueConstraint" => Kind::Unique,
            "CheckConstraint" => Kind::Check,
            "ExclusionConstraint" => Kind::Exclusion,
            _ => method.map_or(Kind::Custom, |it| Kind::Index(Some(it.1))),
        };
        Some(Self { name: call.keyword("name")?.text()?.to_owned(), kind, call: call.clone() })
    }

    pub fn index(name: &str, fields: &Value) -> Self {
        let call = Call { keywords: vec![("fields".into(), fields.clone())], ..Call::default() };
        Self { name: name.to_owned(), kind: Kind::Index(None), call: Arc::new(call) }
    }

    /// An option that is set to something.
    fn option(&self, name: &str) -> Option<&Value> {
        let is_set =
            |it: &&Value| **it != Value::None && it.items().is_none_or(|it| !it.is_empty());
        self.call.keyword(name).filter(is_set)
    }

    pub fn fields(&self) -> Vec<String> {
        let fields = self.option("fields").and_then(Value::texts).unwrap_or_default();
        fields.iter().map(|it| it.trim_start_matches('-').to_owned()).collect()
    }

    /// Whether it is an index on this engine, and not a constraint.
    pub fn is_index(&self) -> bool {
        let has = |name: &str| self.option(name).is_some();
        let needs_index = ["condition", "include", "opclasses"].into_iter().any(has)
            || !self.call.args.is_empty();
        matches!(self.kind, Kind::Index(_)) || (self.kind == Kind::Unique && needs_index)
    }

    pub fn is_omitted(&self, sql: Translator<'_>) -> bool {
        let (dialect, has) = (sql.target.dialect, |name: &str| self.option(name).is_some());
        let is_postgres = dialect == Dialect::Postgres;
        let lacks_for_unique = (has("condition") && dialect.is_mysql_family())
            || (!is_postgres && ["deferrable", "include", "nulls_distinct"].into_iter().any(has))
            || (is_postgres && has("nulls_distinct") && sql.target.version < Version(15, 0, 0));
        (self.kind == Kind::Unique && lacks_for_unique)
            || (self.is_index() && !self.call.args.is_empty() && dialect == Dialect::MariaDb)
    }

    /// None if an expression in it is beyond us.
    pub fn form(&self, sql: Translator<'_>) -> Option<Form> {
        Some(match self.kind {
            _ if self.is_omitted(sql) => Form::Omitted,
            Kind::Custom => return None,
            Kind::Index(method) => Form::Index { unique: false, tail: self.tail(sql, method)? },
            Kind::Unique if self.is_index() => {
                Form::Index { unique: true, tail: self.tail(sql, None)? }
            }
            Kind::Unique => Form::Constraint(format!(
                "UNIQUE{} ({}){}",
                self.nulls(),
                self.keys(sql)?,
                self.deferrable()
            )),
            Kind::Check => {
                let condition = self.option("condition").or(self.option("check"))?;
                Form::Constraint(format!("CHECK ({})", sql.condition(condition)?))
            }
            Kind::Exclusion => Form::Constraint(self.exclusion(sql)?),
        })
    }

    fn keys(&self, sql: Translator<'_>) -> Option<String> {
        let Some(fields) = self.option("fields") else {
            let keys: Option<Vec<String>> = self.call.args.iter().map(|it| sql.key(it)).collect();
            return keys.filter(|it| !it.is_empty()).map(|it| it.join(", "));
        };
        let classes = self.option("opclasses").filter(|_| sql.target.dialect == Dialect::Postgres);
        let key = |(at, field): (usize, &String)| {
            let name = sql.table.column_name(field.trim_start_matches('-'));
            let class =
                classes.and_then(|it| it.items()?.get(at)).filter(|it| it.text() != Some(""));
            let class = class.map_or(Some(String::new()), |it| Some(format!(" {}", word(it)?)))?;
            let order = if field.starts_with('-') { " DESC" } else { "" };
            Some(format!("{}{class}{order}", quoted(sql.target.dialect, &name)))
        };
        Some(fields.texts()?.iter().enumerate().map(key).collect::<Option<Vec<_>>>()?.join(", "))
    }

    fn tail(&self, sql: Translator<'_>, method: Option<&str>) -> Option<String> {
        let method = method.filter(|_| sql.target.dialect == Dialect::Postgres);
        let using = method.map(|it| format!("USING {it} ")).unwrap_or_default();
        let filter =
            match self.option("condition").filter(|_| !sql.target.dialect.is_mysql_family()) {
                Some(condition) => format!(" WHERE {}", sql.condition(condition)?),
                None => String::new(),
            };
        Some(format!("{using}({}){}{}{filter}", self.keys(sql)?, self.include(sql)?, self.nulls()))
    }

    fn include(&self, sql: Translator<'_>) -> Option<String> {
        let dialect = sql.target.dialect;
        let Some(fields) = self.option("include").filter(|_| dialect == Dialect::Postgres) else {
            return Some(String::new());
        };
        Some(format!(" INCLUDE ({})", listed(dialect, &sql.table.column_names(&fields.texts()?))))
    }

    fn nulls(&self) -> &'static str {
        let distinct = self.option("nulls_distinct").and_then(Value::truth);
        if distinct == Some(false) { " NULLS NOT DISTINCT" } else { "" }
    }

    fn deferrable(&self) -> &'static str {
        match self.option("deferrable") {
            None => "",
            Some(when) if format!("{when:?}").contains("DEFERRED") => {
                " DEFERRABLE INITIALLY DEFERRED"
            }
            Some(_) => " DEFERRABLE INITIALLY IMMEDIATE",
        }
    }

    fn exclusion(&self, sql: Translator<'_>) -> Option<String> {
        const OPERATORS: [(&str, &str); 4] =
            [("EQUAL", "="), ("NOT_EQUAL", "<>"), ("OVERLAPS", "&&"), ("ADJACENT_TO", "-|-")];
        let element = |pair: &Value| {
            let [key, operator] = pair.items()? else { return None };
            let named = operator.name().and_then(|it| it.rsplit('.').next());
            let named = OPERATORS.iter().find(|it| Some(it.0) == named).map(|it| it.1);
            let operator = named
                .or(operator.text())
                .filter(|it| it.chars().all(|it| "=<>&|-@!~".contains(it)))?;
            Some(format!("{} WITH {operator}", sql.key(key)?))
        };
        let elements: Option<Vec<String>> =
            self.option("expressions")?.items()?.iter().map(element).collect();
        let method = self.option("index_type").map_or(Some("GIST"), word)?;
        let filter = match self.option("condition") {
            Some(condition) => format!(" WHERE ({})", sql.condition(condition)?),
            None => String::new(),
        };
        Some(format!(
            "EXCLUDE USING {method} ({}){}{filter}{}",
            elements?.join(", "),
            self.include(sql)?,
            self.deferrable()
        ))
    }
}
