//! Signs that a query is meant for another database than the schema's.

use std::path::Path;

use forewarn_base::Dialect;
use serde::{Deserialize, Serialize};

use super::tokens::{Kind, Tokens};
use super::words::{Words, first_word};

const OTHERS: [&str; 11] = [
    "athena",
    "bigquery",
    "cassandra",
    "clickhouse",
    "databricks",
    "duckdb",
    "gocql",
    "influx",
    "pyspark",
    "snowflake",
    "trino",
];
const OURS: [(&str, Dialect); 9] = [
    ("postgres", Dialect::Postgres),
    ("psycopg", Dialect::Postgres),
    ("asyncpg", Dialect::Postgres),
    ("pgx", Dialect::Postgres),
    ("lib/pq", Dialect::Postgres),
    ("\"pg\"", Dialect::Postgres),
    ("mysql", Dialect::MySql),
    ("mariadb", Dialect::MySql),
    ("sqlite", Dialect::Sqlite),
];
static CLICKHOUSE_FUNCTIONS: Words = Words::new(
    "argmax argmin countif sumif multiif uniq uniqexact grouparray groupuniqarray arrayjoin \
     todate todatetime todatetime64 tostartofday tostartofhour tostring now64 anylast",
);

/// The databases that some text names. One that Forewarn does not know is `None`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Engines(Vec<Option<Dialect>>);

impl Engines {
    pub fn named_in(text: &str) -> Self {
        let text = text.to_ascii_lowercase();
        let other = OTHERS.iter().any(|it| text.contains(it)).then_some(None);
        let ours = OURS.iter().filter(|it| text.contains(it.0)).map(|it| Some(it.1));
        Self(ours.chain(other).collect())
    }

    /// By its name, its folder and its imports.
    pub fn of_file(path: &Path, text: &str) -> Self {
        let is_import = |line: &&str| {
            matches!(first_word(line), "import" | "use" | "require")
                || (first_word(line) == "from" && line.contains(" import "))
                || ["} from ", "\"github.com/", "_ \""].iter().any(|it| line.starts_with(it))
                || line.contains("= require(")
        };
        let imports = text.lines().take(300).map(str::trim_start).filter(is_import);
        // Code for several engines imports a name for each, from a module of its own.
        let imports = imports.map(|it| it.split_once(" import ").map_or(it, |it| it.0));
        let names = path.iter().rev().take(2).filter_map(|it| it.to_str());
        Self::named_in(&imports.chain(names).collect::<Vec<_>>().join(" "))
    }

    pub fn has(&self, dialect: Option<Dialect>) -> bool {
        let is_same = |own: Dialect, it: Dialect| {
            own == it || (own.is_mysql_family() && it.is_mysql_family())
        };
        self.0.iter().flatten().any(|&it| dialect.is_none_or(|own| is_same(own, it)))
    }

    pub fn has_unknown(&self) -> bool {
        self.0.contains(&None)
    }

    pub fn has_only_known_others(&self, dialect: Option<Dialect>) -> bool {
        self.0.iter().any(Option::is_some) && !self.has(dialect)
    }

    pub fn has_only_others(&self, dialect: Option<Dialect>) -> bool {
        !self.0.is_empty() && !self.has(dialect)
    }
}

/// ClickHouse's `{name: Type}`.
fn has_typed_parameter(sql: &str) -> bool {
    sql.split('{').skip(1).any(|rest| {
        let name = first_word(rest);
        let kind = rest[name.len()..].strip_prefix(':').map_or("", str::trim_start);
        let types = ["String", "Int", "UInt", "Float", "Date", "Array", "Bool", "Decimal", "UUID"];
        !name.is_empty() && types.iter().any(|it| kind.starts_with(it))
    })
}

/// Syntax that none of our engines has.
pub fn is_foreign(sql: &str, tokens: &Tokens) -> bool {
    let is_sign = |at: usize| {
        let (key, next) = (tokens.key(at), tokens.key(at + 1));
        let before = |count: usize| tokens.key(at.wrapping_sub(count));
        match key {
            "final" => {
                let is_source = |count| matches!(before(count), "from" | "join");
                sql[tokens.all[at].range.start..].starts_with("FINAL")
                    && !is_source(1)
                    && (2..=4).any(is_source)
            }
            "prewhere" => true,
            "array" => next == "join",
            "allow" => next == "filtering",
            "limit" => tokens.is(at + 1, Kind::Value) && tokens.key(at + 2) == "by",
            _ => next == "(" && CLICKHOUSE_FUNCTIONS.has(key),
        }
    };
    has_typed_parameter(sql) || (0..tokens.all.len()).any(is_sign)
}

/// Syntax of another of our engines, as in a project that runs on several.
pub fn is_of_other_dialect(tokens: &Tokens, dialect: Option<Dialect>) -> bool {
    match dialect {
        Some(Dialect::Postgres) => tokens.has_backticks,
        Some(_) => (0..tokens.all.len()).any(|at| tokens.key(at) == "::"),
        None => false,
    }
}
