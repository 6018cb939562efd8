//! How the project's recent tables do things, which new ones copy.

use std::collections::BTreeMap;

use forewarn_base::{Location, Snapshot, TextRange};
use forewarn_sql::ast::{Action, Identity, IndexKind};
use forewarn_sql::{TokenKind, lex};

use super::naming::{self, Named, Pattern};
use super::types::{Family, Typed};
use crate::catalog::{Catalog, Column, Relation, RelationKind};

/// Habits change, so only this many of the last tables have a vote.
const RECENT: usize = 20;

const STAMPS: [&str; 8] =
    ["create", "insert", "publish", "update", "modif", "lastmodif", "datecreat", "lastupdat"];

/// One habit, and the evidence for it.
#[derive(Clone, Debug)]
pub struct Convention {
    pub topic: &'static str,
    /// A phrase, with SQL in backticks.
    pub habit: String,
    /// How many of the cases that were looked at have it.
    pub count: usize,
    pub of: usize,
    /// The newest of them.
    pub example: Location,
}

/// How a key gets its values.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Generation {
    Serial,
    Identity {
        always: bool,
    },
    AutoIncrement,
    /// SQLite numbers an `integer` key unasked.
    RowId,
    Default(String),
    Application,
}

#[derive(Clone, Debug)]
pub(super) struct Key {
    /// With `{table}` for the table's name in the singular.
    pub name: String,
    pub typed: Typed,
    pub generation: Generation,
}

/// Each is absent or false where the tables show no habit.
#[derive(Default)]
pub(super) struct Conventions {
    pub key: Option<Key>,
    pub timestamps: Vec<Column>,
    pub string_type: Option<String>,
    pub moment_type: Option<String>,
    pub json_type: Option<String>,
    pub patterns: BTreeMap<Named, Pattern>,
    pub unique_by_index: bool,
    pub leaves_keys_unindexed: bool,
    pub cascades_updates: bool,
    pub camel_columns: bool,
    pub quotes_names: bool,
    pub lower_case_keywords: bool,
    /// What follows the closing bracket of CREATE TABLE.
    pub table_options: String,
    pub evidence: Vec<Convention>,
}

/// A case: how it reads, what to copy, and where it is.
type Vote<T> = (String, T, Location);

impl Conventions {
    pub fn of(catalog: &Catalog, files: &dyn Snapshot) -> Self {
        let is_own = |it: &&Relation| {
            it.kind == RelationKind::Table && it.origin.is_some() && it.parents.is_empty()
        };
        let all: Vec<&Relation> = catalog.relations().map(|it| &**it).filter(is_own).collect();
        let tables = &all[all.len().saturating_sub(RECENT)..];
        let mut found = Self::default();
        found.key = found.most("key", tables.iter().filter_map(|it| key_of(catalog, it)));
        found.read_timestamps(catalog, tables);
        found.read_types(catalog, tables);
        found.read_names(catalog, tables);
        found.read_foreign_keys(tables);
        found.read_spelling(catalog, tables, files);
        let options = tables.iter().filter_map(|it| Some((options_of(it), it.origin.as_ref()?)));
        let options = options.map(|(sql, origin)| (format!("`{sql}`"), sql, origin.at.clone()));
        found.table_options = found.most("table-options", options).unwrap_or_default();
        found.evidence.retain(|it| it.habit != "``");
        found
    }

    /// The commonest of the votes, which come oldest first. A tie goes to the newest.
    fn most<T>(&mut self, topic: &'static str, votes: impl Iterator<Item = Vote<T>>) -> Option<T> {
        let votes: Vec<Vote<T>> = votes.collect();
        let mut counts: BTreeMap<String, usize> = BTreeMap::new();
        votes.iter().for_each(|it| *counts.entry(it.0.clone()).or_default() += 1);
        let of = votes.len();
        let (habit, value, example) = votes.into_iter().max_by_key(|it| counts[&it.0])?;
        self.evidence.push(Convention { topic, count: counts[&habit], habit, of, example });
        Some(value)
    }

    /// Whether most cases hold, given the phrases for one that does not and one that does.
    fn mostly<'l>(
        &mut self,
        topic: &'static str,
        phrases: [&str; 2],
        cases: impl Iterator<Item = (bool, &'l Location)>,
    ) -> bool {
        let votes = cases.map(|(it, at)| (phrases[usize::from(it)].to_owned(), it, at.clone()));
        self.most(topic, votes).unwrap_or(false)
    }

    fn read_timestamps(&mut self, catalog: &Catalog, tables: &[&Relation]) {
        // A table that only joins two others often goes without.
        let tables: Vec<_> = tables
            .iter()
            .filter(|it| it.primary_key().is_none_or(|it| it.keys.len() == 1))
            .collect();
        let stamps: Vec<&Column> =
            tables.iter().flat_map(|it| &it.columns).filter(|it| is_stamp(catalog, it)).collect();
        for (at, first) in stamps.iter().enumerate() {
            let namesakes = || stamps.iter().filter(|it| it.name == first.name);
            if namesakes().count() * 2 <= tables.len()
                || stamps[..at].iter().any(|it| it.name == first.name)
            {
                continue;
            }
            let vote = |it: &&Column| {
                let habit = format!("`{} {}`", it.name, catalog.restated(it));
                Some((habit, (*it).clone(), it.typed_at()?.clone()))
            };
            let usual = self.most("timestamps", namesakes().filter_map(vote));
            if let Some((column, evidence)) = usual.zip(self.evidence.last_mut()) {
                evidence.of = tables.len();
                self.timestamps.push(column);
            }
        }
    }

    fn read_types(&mut self, catalog: &Catalog, tables: &[&Relation]) {
        let mut usual = |topic, wanted: &dyn Fn(&Column) -> bool| {
            let columns = tables.iter().flat_map(|it| &it.columns).filter(|it| wanted(it));
            let vote = |it: &Column| {
                let sql = catalog.sql_type(&it.ty);
                Some((format!("`{sql}`"), sql, it.typed_at()?.clone()))
            };
            self.most(topic, columns.filter_map(vote))
        };
        // MySQL cannot index TEXT, and a length under this is for some code or other.
        let is_string = |it: &Column| match it.ty.name.as_str() {
            "text" => !catalog.is_mysql_family() && !it.ty.array,
            _ => it.ty.is(&["varchar"]) && it.ty.number(0).is_none_or(|it| it >= 100),
        };
        let family = |it: &Column| catalog.family_of(&it.ty);
        let string = usual("string-type", &is_string);
        let moment =
            usual("time-type", &|it| family(it) == Family::Moment || is_stamp(catalog, it));
        let json = usual("json-type", &|it| family(it) == Family::Json);
        (self.string_type, self.moment_type, self.json_type) = (string, moment, json);
    }

    fn read_names(&mut self, catalog: &Catalog, tables: &[&Relation]) {
        let names: Vec<_> = tables.iter().flat_map(|it| naming::patterns(catalog, it)).collect();
        for kind in [Named::PrimaryKey, Named::Index, Named::Unique, Named::ForeignKey] {
            let votes = names.iter().filter(|it| it.0 == kind);
            let votes =
                votes.map(|(_, it, at)| (format!("`{}`", it.template), it.clone(), at.clone()));
            if let Some(mut pattern) = self.most(kind.topic(), votes) {
                // Only a name of several columns shows what goes between them.
                let joiners = names.iter().filter(|it| it.1.template == pattern.template);
                pattern.joiner = joiners.filter_map(|it| it.1.joiner).next_back();
                self.patterns.insert(kind, pattern);
            }
        }
        let uniques = tables.iter().flat_map(|it| &it.indexes).filter(|it| {
            it.kind == IndexKind::Unique
                && it.unique_columns().is_some()
                && !catalog.is_mysql_family()
        });
        let phrases = ["a constraint", "an index"];
        self.unique_by_index =
            self.mostly("unique", phrases, uniques.map(|it| (!it.constraint, &it.at)));
        let compounds = tables.iter().flat_map(|it| &it.columns).filter_map(|it| {
            let is_camel = naming::is_camel(&it.name);
            (is_camel || it.name.contains('_')).then_some((is_camel, it.typed_at()?))
        });
        self.camel_columns = self.mostly("column-case", ["`snake_case`", "`camelCase`"], compounds);
    }

    fn read_foreign_keys(&mut self, tables: &[&Relation]) {
        let keys =
            || tables.iter().flat_map(|table| table.foreign_keys().map(move |it| (table, it)));
        let bare = keys().map(|(table, (constraint, key))| {
            (!table.indexes.iter().any(|it| it.starts_with(&key.columns)), &constraint.at)
        });
        self.leaves_keys_unindexed =
            self.mostly("foreign-key-index", ["indexed", "not indexed"], bare);
        let updates = keys().map(|(_, (it, key))| (key.on_update == Action::Cascade, &it.at));
        let phrases = ["no `ON UPDATE CASCADE`", "`ON UPDATE CASCADE`"];
        self.cascades_updates = self.mostly("foreign-key-update", phrases, updates);
    }

    /// The catalog keeps no spelling, so this looks at how each CREATE TABLE starts.
    fn read_spelling(&mut self, catalog: &Catalog, tables: &[&Relation], files: &dyn Snapshot) {
        let read = |at: &Location| {
            at.path.extension().filter(|it| it.eq_ignore_ascii_case("sql"))?;
            let text = files.text(&at.path).ok()?;
            let line = text.get(..at.range.start)?.rfind('\n').map_or(0, |it| it + 1);
            let tokens = lex(&text[TextRange::new(line, text.len())], catalog.dialect());
            let mut tokens = tokens.filter(|it| it.kind != TokenKind::Comment).take(12);
            let is_lower = tokens.find(|it| it.is("table"))?.text == "table";
            let first = tokens.skip_while(|it| !it.is("(")).nth(1)?;
            let bare = first.text.trim_matches(['"', '`']);
            Some((is_lower, first.kind == TokenKind::Quoted && catalog.quote(bare) == bare))
        };
        let places = tables.iter().filter_map(|it| Some(&it.origin.as_ref()?.at));
        let seen: Vec<_> = places.filter_map(|at| Some((read(at)?, at))).collect();
        let (cases, quotes) =
            (seen.iter().map(|(it, at)| (it.0, *at)), seen.iter().map(|(it, at)| (it.1, *at)));
        self.lower_case_keywords = self.mostly("keywords", ["upper case", "lower case"], cases);
        self.quotes_names = self.mostly("quoting", ["where needed", "always"], quotes);
    }
}

/// Whether it records when its row was made or changed.
pub(super) fn is_stamp(catalog: &Catalog, column: &Column) -> bool {
    let name = column.name.to_lowercase().replace('_', "");
    let is_time = catalog.family_of(&column.ty) == Family::Moment
        // SQLite keeps times as text or numbers.
        || (name.ends_with("edat") && !catalog.is_postgres() && !catalog.is_mysql_family());
    is_time && column.generated.is_none() && STAMPS.iter().any(|it| name.starts_with(it))
}

fn key_of(catalog: &Catalog, table: &Relation) -> Option<Vote<Key>> {
    let [id] = table.primary_key()?.columns()?[..] else { return None };
    let column = table.column_by_id(id)?;
    let name = naming::key_template(&table.name, &column.name)?;
    if table.foreign_keys().any(|it| it.1.columns.contains(&id)) {
        return None;
    }
    let default = column.default.as_ref().map(|it| catalog.expression_sql(it));
    let (generation, how) = match (column.identity, default) {
        (Some(it), _) => {
            (Generation::Identity { always: it == Identity::Always }, "an identity".into())
        }
        (_, Some(it)) if it.starts_with("nextval(") => (Generation::Serial, "a serial".into()),
        _ if column.auto_increment => (Generation::AutoIncrement, "auto-incremented".into()),
        (_, Some(it)) => (Generation::Default(it.clone()), format!("with the default `{it}`")),
        _ if catalog.is_sqlite() && column.ty.is(&["integer"]) => {
            (Generation::RowId, "the row id".into())
        }
        _ => (Generation::Application, "set by the application".to_owned()),
    };
    let typed = Typed { sql: catalog.sql_type(&column.ty), ty: column.ty.clone() };
    let habit = format!("`{name} {}`, {how}", typed.sql);
    Some((habit, Key { name, typed, generation }, column.typed_at()?.clone()))
}

fn options_of(table: &Relation) -> String {
    let options = table.options.iter().filter_map(|(name, value)| match name.as_str() {
        "strict" => Some("STRICT".to_owned()),
        "engine" if value.eq_ignore_ascii_case("innodb") => Some("ENGINE=InnoDB".to_owned()),
        "charset" => Some(format!("DEFAULT CHARSET={value}")),
        "engine" | "collate" | "row_format" => Some(format!("{}={value}", name.to_uppercase())),
        _ => None,
    });
    options.collect::<Vec<_>>().join(" ")
}
