//! What a migration asks of its connection.

use forewarn_base::Dialect;
use forewarn_code::{Kind, Node};

use super::operation::Operation;
use super::sender::Sender;
use crate::run::unknown;

/// Each `supports_NAME?`, with the answers of PostgreSQL, MySQL and SQLite.
const SUPPORT: [(&str, [bool; 3]); 9] = [
    ("datetime_with_precision", [true, true, true]),
    ("foreign_keys", [true, true, true]),
    ("check_constraints", [true, true, true]),
    ("partial_index", [true, false, true]),
    ("validate_constraints", [true, false, false]),
    ("extensions", [true, false, false]),
    ("comments", [true, true, false]),
    ("bulk_alter", [true, true, false]),
    ("ddl_transactions", [true, false, true]),
];

/// Methods that only read, and whose answers we do not know.
const READS: &str = "columns indexes tables views foreign_keys check_constraints primary_key \
    data_sources extensions current_database current_schema database_version postgresql_version \
    schema_cache raw_connection query_value query_values index_name native_database_types \
    type_to_sql pool";

impl Sender<'_> {
    /// None for a call that is no question.
    pub(super) fn answer(&mut self, it: &Operation) -> Option<Node> {
        let name = it.name.as_str();
        let engine = self.out.target().map(|it| match it.dialect {
            Dialect::Postgres => 0,
            Dialect::Sqlite => 2,
            _ => 1,
        });
        let text =
            |text: Option<String>| Some(text.map_or_else(|| unknown(it.at), |text| it.text(&text)));
        let truth = match name {
            "adapter_name" => {
                let mysql = if self.settings.uses_trilogy { "Trilogy" } else { "Mysql2" };
                return text(engine.map(|at| ["PostgreSQL", mysql, "SQLite"][at].to_owned()));
            }
            "quote_table_name" => return text(it.word(0).ok().map(|it| self.path(it))),
            "quote_column_name" => return text(it.word(0).ok().map(|it| self.out.name(it))),
            "quote" => {
                return text(
                    it.arguments.first().and_then(|value| self.literal(it, value, "").ok()),
                );
            }
            "quoted_true" | "quoted_false" => {
                return text(
                    self.literal(it, &Node::new(it.at, Kind::Bool(name == "quoted_true")), "").ok(),
                );
            }
            "table_exists?" | "data_source_exists?" => self.has("table", it),
            "column_exists?" => {
                // A type or an option narrows the question, which only a missing column settles.
                let is_narrow = it.argument(2).is_some() || !it.options.is_empty();
                self.has("column", it).filter(|exists| !(*exists && is_narrow))
            }
            "index_exists?" => self.has("index", it),
            "index_name_exists?" => {
                let name = it.arguments.get(1).filter(|it| it.as_str().is_some());
                let table = it.word(0).ok().zip(name);
                table.and_then(|(table, name)| {
                    self.has(
                        "index",
                        &it.becomes(&it.name, &[table]).with("name", name.kind.clone()),
                    )
                })
            }
            "foreign_key_exists?" | "check_constraint_exists?" => self.has("constraint", it),
            _ if name.ends_with('?') => {
                let feature = name.strip_prefix("supports_").and_then(|it| it.strip_suffix('?'));
                let answers = SUPPORT.iter().find(|it| Some(it.0) == feature).map(|it| it.1);
                answers.and_then(|answers| {
                    engine.map(|at| answers[at]).or((answers == [true; 3]).then_some(true))
                })
            }
            _ if name.starts_with("select")
                || name.starts_with("quote")
                || READS.split(' ').any(|it| it == name) =>
            {
                None
            }
            _ => return None,
        };
        Some(truth.map_or_else(|| unknown(it.at), |truth| Node::new(it.at, Kind::Bool(truth))))
    }

    /// Whether the table, column, index or constraint that a call describes exists.
    pub(super) fn has(&mut self, subject: &str, it: &Operation) -> Option<bool> {
        let Some(table) = self.out.table(it.word(0).ok()?) else {
            return self.out.schema().is_complete().then_some(false);
        };
        table.is_certain.then_some(())?;
        Some(match subject {
            "table" => true,
            "column" => table.column(it.word(1).ok()?).is_some(),
            "index" => {
                let must_be_unique = it.flag("unique").ok()? && it.name.ends_with('?');
                self.matching_indexes(it, &table)
                    .ok()?
                    .iter()
                    .any(|it| it.is_unique || !must_be_unique)
            }
            _ => self.matching_constraint(it, &table).ok()?.is_some(),
        })
    }
}
