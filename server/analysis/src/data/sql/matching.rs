//! Matches every file's queries with a schema, and decides how far to trust each.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Location, TextRange};
use forewarn_code::Index;
use rayon::prelude::*;

use super::read::{self, Mention, Reading};
use super::shape::Shape;
use super::tokens::Tokens;
use super::{Facts, Query, engine, loose, rows};
use crate::data::{Insert, Tables, Through, Usage, Use};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// For another database.
    Foreign,
    Doubtful,
    Certain,
}

pub struct Statement<'a> {
    pub query: &'a Query,
    /// That of its query among the file's.
    pub position: usize,
    pub reading: Reading<'a>,
    pub trust: Trust,
}

fn is_prose(reading: &Reading<'_>, shape: Shape) -> bool {
    let tokens_per_misfit = if shape == Shape::Sql { 4 } else { 20 };
    reading.length < reading.misfits * tokens_per_misfit
}

/// A few unknown names prove nothing: the query may be stale, or newer than the schema.
fn is_about_other_tables(reading: &Reading<'_>) -> bool {
    let known: HashSet<_> = reading.mentions.iter().map(|it| (&it.table.name, it.column)).collect();
    let tables = known.iter().filter(|it| it.1.is_none()).count();
    let (columns, unknown) = (known.len() - tables, reading.unknown_columns.len());
    let is_among_strangers =
        reading.unknown_tables.len() > tables.max(1) && (unknown > 0 || columns < 2);
    is_among_strangers || (unknown >= 2 && unknown > columns)
}

fn statements<'a>(facts: &'a Facts, tables: &'a Tables) -> Vec<Statement<'a>> {
    let (dialect, mut all) = (tables.dialect, Vec::new());
    let mut is_shared = facts.engines.has_only_others(dialect);
    for (position, query) in facts.queries.iter().enumerate() {
        let sql = query.text.as_str();
        let tokens = Tokens::of(sql, dialect);
        let is_foreign = query.engines.has_unknown() || engine::is_foreign(sql, &tokens);
        let is_doubtful =
            query.engines.has_only_others(dialect) || engine::is_of_other_dialect(&tokens, dialect);
        let is_native = query.is_native
            || query.engines.has(dialect)
            || (tokens.has_numbered_parameter && !facts.engines.has_only_known_others(dialect));
        let mut readings = read::statements(&tokens, tables);
        // Prose may hold a semicolon, and a query after it.
        if query.shape < Shape::Sql && readings.iter().any(|it| is_prose(it, query.shape)) {
            continue;
        }
        readings.retain(|it| !is_prose(it, query.shape));
        is_shared |= is_foreign;
        for reading in readings {
            let is_jpql = facts.is_java && reading.has_class_name && !query.is_native;
            let trust = if is_foreign {
                Trust::Foreign
            } else if is_doubtful
                || is_jpql
                || reading.has_guessed_table
                || is_about_other_tables(&reading)
            {
                Trust::Doubtful
            } else {
                Trust::Certain
            };
            all.push((Statement { query, position, reading, trust }, is_native));
        }
    }
    let created: HashSet<String> =
        all.iter().filter_map(|it| Some(it.0.reading.created.as_ref()?.to_lowercase())).collect();
    // A query file that holds its tables' definitions means the schema's own.
    let is_own_copy = |it: &Mention<'_>| {
        !facts.is_query_file
            && !created.is_empty()
            && created.contains(&it.table.name.to_lowercase())
    };
    let settle = |(mut it, is_native): (Statement<'a>, bool)| {
        if (is_shared && !is_native) || it.reading.mentions.iter().any(is_own_copy) {
            it.trust = it.trust.min(Trust::Doubtful);
        }
        it
    };
    all.into_iter().map(settle).collect()
}

fn inserts(path: &Arc<Path>, statements: &[Statement<'_>]) -> Vec<Insert> {
    let mut all = Vec::new();
    for Statement { query, reading, .. } in
        statements.iter().filter(|it| it.trust == Trust::Certain)
    {
        all.extend(reading.inserts.iter().filter_map(|it| {
            Some(Insert {
                table: it.table.name.clone(),
                columns: it.columns.clone(),
                is_open: it.is_open,
                location: Location { path: path.clone(), range: query.place(it.range)? },
                through: Through::Query,
            })
        }));
    }
    // The start of a statement is read alone, and again in the whole.
    let closed: HashSet<TextRange> =
        all.iter().filter(|it| !it.is_open).map(|it| it.location.range).collect();
    all.retain(|it| !it.is_open || !closed.contains(&it.location.range));
    all.sort_by_key(|it| (it.location.range, std::cmp::Reverse(it.columns.len())));
    all.dedup_by(|a, b| a.location == b.location && (a.is_open || a.columns == b.columns));
    all
}

pub fn resolve(index: &Index, files: &[(&Arc<Path>, &Facts)], tables: &Tables, usage: &mut Usage) {
    let read: Vec<Vec<Statement<'_>>> =
        files.par_iter().map(|it| statements(it.1, tables)).collect();
    let project = loose::Project::of(read.iter().flatten(), tables);
    let of_rows = rows::mentions(index, files, &read);
    for (((path, facts), statements), mut mentions) in files.iter().zip(&read).zip(of_rows) {
        for it in statements.iter().filter(|it| it.trust > Trust::Foreign) {
            mentions.extend(it.reading.mentions.iter().filter_map(|mention| it.placed(*mention)));
        }
        mentions.extend(loose::mentions(facts, statements, &project));
        usage.uses.extend(mentions.into_iter().map(|it| Use {
            table: it.table.name.clone(),
            column: it.column.cloned(),
            location: Location { path: Arc::clone(path), range: it.range },
            is_certain: it.is_certain,
            through: Through::Query,
        }));
        usage.inserts.extend(inserts(path, statements));
    }
}

impl<'a> Statement<'a> {
    /// With its range in the file, and no more certain than the statement.
    pub fn placed(&self, mention: Mention<'a>) -> Option<Mention<'a>> {
        let is_certain =
            mention.is_certain && self.trust == Trust::Certain && self.query.shape > Shape::Name;
        Some(Mention { range: self.query.place(mention.range)?, is_certain, ..mention })
    }
}
