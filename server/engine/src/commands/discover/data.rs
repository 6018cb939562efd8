//! The schema, and ways to it from the routes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use forewarn_analysis::data::{self, Tables, Usage, unread_library};
use forewarn_analysis::discover::{self, DataPath, Hop, Tree};
use serde::{Deserialize, Serialize};

use super::Listing;
use super::schema::{History, Schema, Table};
use crate::Error;
use crate::page::Page;
use crate::pools::in_pool;
use crate::survey::{Depth, Part, Survey};
use crate::words::count;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Data {
    pub(super) schema: Schema,
    pub(super) paths: Vec<DataPath>,
    /// A library of the project's whose queries are not read.
    pub(super) unread_library: Option<String>,
}

impl Data {
    pub(super) fn of(survey: &Survey<'_>, tree: &Tree<'_>) -> Result<Self, Error> {
        let (code, monitor) = (survey.code()?, survey.monitor);
        let migrations = survey.migration_files();
        let is_code = |path: &Path| !migrations.contains(path) && !tree.is_aside(path);
        let schema = Schema::of(survey, tree, &is_code)?;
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
        let names = Tables::new(schema.dialect, names);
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
        let Schema { histories, tables, .. } = &self.schema;
        let history = |it: &History| {
            let own = tables.iter().filter(|table| table.history.as_ref() == Some(&it.dir));
            let (views, tables): (Vec<_>, Vec<_>) = own.partition(|it| it.view);
            let parts = [
                (it.dir != it.path).then(|| {
                    format!(", {} up to `{}`", count(it.migrations, "migration"), it.path)
                }),
                it.not_analysed.is_none().then(|| format!(", {}", count(tables.len(), "table"))),
                (!views.is_empty()).then(|| format!(", {}", count(views.len(), "view"))),
            ];
            format!(
                "`{}`: {}{}",
                it.dir,
                it.summary,
                String::from_iter(parts.into_iter().flatten())
            )
        };
        listing.section("Databases", 4, histories.iter().map(history));
        let pointers = |table: &Table| {
            let own = tables.iter().filter(|it| it.history == table.history);
            own.filter(|it| it.references.contains(&table.name)).count()
        };
        let mut ordered = Vec::from_iter(tables);
        ordered.sort_by_cached_key(|it| Reverse((pointers(it), it.columns.len())));
        // A project may keep one schema for several engines.
        let mut seen = HashSet::new();
        ordered.retain(|it| seen.insert(it.name.to_lowercase()));
        let table = |it: &Table| {
            let refers = if it.references.is_empty() { "" } else { ", refers to " };
            let (columns, parents) =
                (count(it.columns.len(), "column"), listing.names(3, &it.references));
            let kind = if it.view { "a view of " } else { "" };
            format!("`{}`: {kind}{columns}{refers}{parents}; from `{}`", it.name, it.place)
        };
        let lines: Vec<String> = ordered.into_iter().map(table).collect();
        listing.section("Schema", 10, lines);
    }
}

fn path(path: &DataPath) -> Vec<String> {
    let hop = |Hop { kind, name, place }: &Hop| match kind.as_str() {
        "route" => format!("`{name}` to `{}`: `{place}`", path.table),
        "handler" => format!("is served by `{name}`: `{place}`"),
        "call" => format!("calls `{name}`: `{place}`"),
        "implementation" => format!("calls `{name}`, or another implementation: `{place}`"),
        "query" => format!("takes the query `{name}`: `{place}`"),
        _ => format!("uses the table `{name}`: `{place}`"),
    };
    path.hops.iter().map(hop).collect()
}

impl Part for Data {
    fn write(&self, page: &mut Page) {
        self.list(&mut Listing::longest(page));
    }
}
