//! What SQLAlchemy learns by asking the database: for a batch's copy, and for an inspector.

use forewarn_base::TextRange;
use forewarn_code::{Call, Entry, Kind, Node};
use forewarn_schema::{IndexOutline, TableOutline};
use forewarn_sql::lex;

use super::Session;
use super::arguments::Arguments;
use super::batch::CopyOptions;
use super::naming::Subject;
use super::tables::Table;
use crate::run::unknown;

/// The keys of an index as written, and what follows them.
fn keys_of(index: &IndexOutline) -> Option<(usize, TextRange)> {
    let (mut depth, mut count, mut start) = (0, 1, 0);
    for token in lex(&index.sql, None) {
        match token.text {
            "(" if depth == 0 => (depth, start) = (1, token.start + 1),
            "(" => depth += 1,
            "," if depth == 1 => count += 1,
            ")" if depth == 1 => return Some((count, TextRange::new(start, token.start))),
            ")" => depth -= 1,
            _ => {}
        }
    }
    None
}

/// A map with a `name`. What else SQLAlchemy tells is left unknown.
fn described(at: TextRange, name: &str, others: &[&str]) -> Node {
    let entry = |key: &str, value| Entry { key: Node::of_str(at, key), value };
    let others = others.iter().map(|it| entry(it, unknown(at)));
    Node::new(at, Kind::Map(others.chain([entry("name", Node::of_str(at, name))]).collect()))
}

impl Session<'_> {
    /// Leaves out what SQLAlchemy cannot read back from SQLite, and applies the batch's options.
    pub fn reflect(&self, table: &Table, outline: &mut TableOutline, options: &CopyOptions) {
        outline.constraints.retain(|it| !it.sql.starts_with("CHECK"));
        outline.indexes.retain_mut(|index| {
            let Some((count, keys)) = keys_of(index) else { return true };
            let counts =
                options.keeps_autoincrement && index.sql.as_str()[keys].ends_with(" AUTOINCREMENT");
            let is_dressed = lex(&index.sql.as_str()[keys], None)
                .any(|it| it.is_any(&["desc", "collate", "autoincrement"]));
            if is_dressed && !counts {
                index.sql.replace_range(keys.start..keys.end, &self.out.names(&index.columns));
            }
            count == index.columns.len()
        });
        let name = |sql: &mut String, subject: Subject<'_>| {
            if let Some(name) =
                options.convention.name(subject, None).filter(|_| !sql.starts_with("CONSTRAINT"))
            {
                *sql = format!("CONSTRAINT {} {sql}", self.out.name(&name));
            }
        };
        for key in outline.indexes.iter_mut().filter(|it| it.is_constraint) {
            name(
                &mut key.sql,
                Subject::new(if key.is_primary { "pk" } else { "uq" }, table, &key.columns),
            );
        }
        for key in &mut outline.constraints {
            let Some(parent) = &key.references else { continue };
            let listed =
                key.sql.rsplit_once('(').and_then(|it| it.1.split_once(')')).unwrap_or_default().0;
            let referred: Vec<String> =
                listed.split(", ").map(|it| it.trim_matches('"').to_owned()).collect();
            let subject = Subject::new("fk", table, &key.columns);
            name(&mut key.sql, Subject { referred: Some((parent, &referred)), ..subject });
        }
        options.extras.constraints.iter().for_each(|it| self.insert_constraint(it, outline));
    }

    /// Nothing unless the history so far settles it.
    pub fn has_table(&mut self, key: &str) -> Option<bool> {
        match self.out.table(key) {
            Some(table) => table.is_certain.then_some(true),
            None => self.out.schema().is_complete().then_some(false),
        }
    }

    /// An inspector's answer, so that a guard such as "unless the column is there" can be followed.
    pub fn inspect(&mut self, at: TextRange, call: &Call) -> Option<Node> {
        let arguments = Arguments::of(call, &["table_name", "schema"]).ok()?;
        let key = Table::of(&arguments, "table_name", "schema").ok()?.key();
        let name = call.name()?;
        if name == "has_table" {
            return Some(Node::new(at, Kind::Bool(self.has_table(&key)?)));
        }
        let table = self.out.table(&key).filter(|it| it.is_certain)?;
        let items: Vec<Node> = match name {
            "get_columns" => {
                let others =
                    ["type", "nullable", "default", "autoincrement", "comment", "primary_key"];
                table.columns.iter().map(|it| described(at, &it.name, &others)).collect()
            }
            // Engines differ on whether a unique constraint is among them.
            "get_indexes" if table.indexes.iter().all(|it| it.is_primary || !it.is_constraint) => {
                let indexes = table.indexes.iter().filter(|it| !it.is_constraint);
                indexes
                    .map(|it| {
                        described(at, &it.name, &["column_names", "unique", "dialect_options"])
                    })
                    .collect()
            }
            _ => return None,
        };
        Some(Node::new(at, Kind::List(items.into())))
    }
}
