//! The extensions and collations of `django.contrib.postgres`.

use forewarn_base::Dialect::Postgres;

use super::names::quoted;
use super::operation::{Change, Obstacle, Planned, text};
use super::value::{Call, Value};

const EXTENSIONS: [(&str, &str); 8] = [
    ("BloomExtension", "bloom"),
    ("BtreeGinExtension", "btree_gin"),
    ("BtreeGistExtension", "btree_gist"),
    ("CITextExtension", "citext"),
    ("CryptoExtension", "pgcrypto"),
    ("HStoreExtension", "hstore"),
    ("TrigramExtension", "pg_trgm"),
    ("UnaccentExtension", "unaccent"),
];

pub(super) fn plan(call: &Call) -> Planned {
    let listed = EXTENSIONS.iter().find(|it| it.0 == call.name());
    let name =
        quoted(Postgres, &listed.map_or_else(|| text(call, 0, "name"), |it| Ok(it.1.into()))?);
    if call.name().ends_with("Extension") {
        let (create, drop) = ("CREATE EXTENSION IF NOT EXISTS", "DROP EXTENSION IF EXISTS");
        return Ok(Change::Postgres([format!("{create} {name}"), format!("{drop} {name}")]));
    }
    let mut options = format!("locale={}", quoted(Postgres, &text(call, 1, "locale")?));
    if let Some(provider) = call.keyword("provider").and_then(Value::text) {
        options += &format!(", provider={}", quoted(Postgres, provider));
    }
    if call.keyword("deterministic").and_then(Value::truth) == Some(false) {
        options += ", deterministic=false";
    }
    let (create, drop) =
        (format!("CREATE COLLATION {name} ({options})"), format!("DROP COLLATION {name}"));
    match call.name() {
        "CreateCollation" => Ok(Change::Postgres([create, drop])),
        "RemoveCollation" => Ok(Change::Postgres([drop, create])),
        _ => Err(Obstacle::NotModelled),
    }
}
