//! The schema, and ways to it from the routes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use forewarn_analysis::data::{self, Tables, Usage, unread_library};
use forewarn_analysis::discover::{self, DataPath, Hop, Place, Tree};
use forewarn_schema::{Catalog, DataName, Fate};
use serde::{Deserialize, Serialize};

use super::Listing;
use crate::Error;
use crate::code::in_pool;
use crate::impact::migration_files;
use crate::page::Page;
use crate::survey::{Depth, Part, Survey};
use crate::track::Track;
use crate::words::count;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data {
    pub(super) schema: Schema,
    pub(super) paths: Vec<DataPath>,
    /// A library of the project's whose queries are not read.
    pub(super) unread_library: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Schema {
    pub(super) histories: Vec<History>,
    /// Views too.
    pub(super) tables: Vec<Table>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct History {
    pub(super) dir: String,
    /// "goose, PostgreSQL 17".
    summary: String,
    migrations: usize,
    /// Its newest migration.
    pub(super) path: String,
    /// False where tables may exist that it does not show.
    pub(super) complete: bool,
    pub(super) not_analysed: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Table {
    pub(super) name: String,
    columns: Vec<String>,
    /// The tables that its foreign keys point at.
    references: Vec<String>,
    pub(super) certain: bool,
    /// Its history's folder.
    pub(super) history: String,
    /// Where it was made.
    #[serde(flatten)]
    pub(super) place: Place,
}

impl Data {
    pub(super) fn of(survey: &Survey<'_>, tree: &Tree<'_>) -> Result<Self, Error> {
        let is_own = |it: &&(Track, Catalog)| {
            it.0.history.migrations.last().is_some_and(|it| !tree.is_aside(&it.up))
        };
        let own = Vec::from_iter(survey.schemas().iter().filter(is_own));
        let read = Vec::from_iter(own.iter().filter(|it| it.0.history.unsupported.is_none()));
        let schema = Schema {
            histories: own.iter().filter_map(|it| History::of(tree, &it.0, &it.1)).collect(),
            tables: read.iter().flat_map(|it| tables(tree, &it.0, &it.1)).collect(),
        };
        let (code, monitor) = (survey.code()?, survey.monitor);
        let migrations = migration_files(survey.schemas().iter().map(|it| &it.0));
        let is_code = |path: &Path| !migrations.contains(path) && !tree.is_aside(path);
        let unread_library = unread_library(&code.index, &is_code).map(String::from);
        if survey.options.depth == Depth::Quick || schema.tables.is_empty() {
            return Ok(Self { schema, paths: Vec::new(), unread_library });
        }
        let mut columns: BTreeMap<&String, BTreeSet<&String>> = BTreeMap::new();
        schema
            .tables
            .iter()
            .for_each(|it| columns.entry(&it.name).or_default().extend(&it.columns));
        let names = columns.into_iter().map(|(name, columns)| data::Table {
            name: name.into(),
            columns: columns.into_iter().map(Into::into).collect(),
        });
        let dialects =
            Vec::from_iter(read.iter().map(|it| it.0.history.target.map(|it| it.dialect)));
        let dialect = dialects[0].filter(|_| dialects.iter().all(|it| *it == dialects[0]));
        let names = Tables::new(dialect, names);
        let paths = in_pool(|| {
            let usage = Usage::of(code, &names, &is_code);
            discover::paths(tree, code, &usage, &|| monitor.is_cancelled())
        });
        Ok(Self { schema, paths, unread_library })
    }

    pub(super) fn list(&self, listing: &mut Listing<'_>) {
        if !self.paths.is_empty() {
            listing
                .page
                .heading("From a route to a table")
                .nested_list(self.paths.iter().map(path));
        }
        let Schema { histories, tables } = &self.schema;
        let history = |it: &History| {
            let (migrations, own) = (
                count(it.migrations, "migration"),
                tables.iter().filter(|table| table.history == it.dir),
            );
            let tables = if it.not_analysed.is_some() {
                String::new()
            } else {
                format!(", {}", count(own.count(), "table"))
            };
            format!("`{}` ({}): {migrations} up to `{}`{tables}", it.dir, it.summary, it.path)
        };
        listing.section("Migrations", 4, histories.iter().map(history));
        let pointers = |table: &Table| {
            let own = tables.iter().filter(|it| it.history == table.history);
            own.filter(|it| it.references.contains(&table.name)).count()
        };
        let mut ordered = Vec::from_iter(tables);
        ordered.sort_by_cached_key(|it| Reverse((pointers(it), it.columns.len())));
        let table = |it: &Table| {
            let refers = if it.references.is_empty() { "" } else { ", refers to " };
            let (columns, parents) =
                (count(it.columns.len(), "column"), listing.names(3, &it.references));
            format!("`{}`: {columns}{refers}{parents}; made in `{}`", it.name, it.place)
        };
        let lines: Vec<String> = ordered.into_iter().map(table).collect();
        listing.section("Schema, the tables most referred to first", 10, lines);
    }
}

fn path(path: &DataPath) -> Vec<String> {
    let hop = |Hop { kind, name, place }: &Hop| match kind.as_str() {
        "route" => format!("`{name}` to `{}`: `{place}`", path.table),
        "handler" => format!("is served by `{name}`: `{place}`"),
        "call" => format!("calls `{name}`: `{place}`"),
        "query" => format!("takes the query `{name}`: `{place}`"),
        _ => format!("uses the table `{name}`: `{place}`"),
    };
    path.hops.iter().map(hop).collect()
}

impl History {
    fn of(tree: &Tree<'_>, track: &Track, catalog: &Catalog) -> Option<Self> {
        Some(Self {
            dir: tree.spell(&track.history.dir),
            summary: track.label(),
            migrations: track.history.migrations.len(),
            path: tree.spell(&track.history.migrations.last()?.up),
            complete: catalog.is_complete() && track.history.unsupported.is_none(),
            not_analysed: track.history.unsupported.clone(),
        })
    }
}

/// Those that its migrations make: not a tool's own, nor a platform's.
fn tables(tree: &Tree<'_>, track: &Track, catalog: &Catalog) -> Vec<Table> {
    let table = |name: DataName| {
        let (outline, made) =
            (catalog.table_outline(&name.table)?, catalog.planned(&name, Fate::Dropped)?);
        let parents =
            BTreeSet::from_iter(outline.constraints.into_iter().filter_map(|it| it.references));
        tree.has(&made.location.path).then(|| Table {
            name: name.table.into(),
            columns: outline.columns.into_iter().map(|it| it.name).collect(),
            references: parents.into_iter().collect(),
            certain: outline.is_certain,
            history: tree.spell(&track.history.dir),
            place: tree.locate(&made.location),
        })
    };
    let names = BTreeSet::from_iter(catalog.data_names().map(|it| it.0));
    names.into_iter().filter_map(|it| table(DataName { table: it, column: None })).collect()
}

impl Part for Data {
    fn write(&self, page: &mut Page) {
        self.list(&mut Listing::longest(page));
    }
}
