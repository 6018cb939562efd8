//! Queries that pick rows by columns which no index serves.

mod orm;
mod sql;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use forewarn_base::{Dialect, Location};
use forewarn_code::Parsed;
use rayon::prelude::*;
use smol_str::SmolStr;

use crate::Codebase;
use crate::data::{Through, Usage, Use};
use crate::optimize::Issue;
use crate::optimize::rules::UNINDEXED_FILTER;
use crate::optimize::syntax::names;

/// More places of one search are counted, and not listed.
const MOST_NOTES: usize = 3;

/// A table of which every index is known.
#[derive(Clone, Debug)]
pub struct Indexed {
    /// The columns by which some index may narrow a search.
    pub served: Vec<SmolStr>,
    /// Those with too few values for an index to help.
    pub flags: Vec<SmolStr>,
    pub at: Location,
}

/// One query, of which all the conditions can be seen.
struct Search<'a> {
    /// The columns that it compares with a value.
    compared: Vec<&'a Use>,
    /// Every table and column that it names.
    uses: Vec<&'a Use>,
    /// Those that it names in a condition, or sorts by to take the first few.
    narrowing: Vec<&'a Use>,
    /// The text of the same, which may name columns in ways that are not read.
    conditions: String,
}

/// `usage` holds the uses of these tables alone.
pub fn unindexed_filters(
    code: &Codebase,
    usage: &Usage,
    tables: &HashMap<SmolStr, Indexed>,
    dialect: Option<Dialect>,
    is_blamed: &(dyn Fn(&Path) -> bool + Sync),
) -> Vec<Issue> {
    let by_file = usage.uses.chunk_by(|a, b| a.location.path == b.location.path);
    let by_file: Vec<&[Use]> = by_file.filter(|it| is_blamed(&it[0].location.path)).collect();
    let scans = |uses: &&[Use]| -> Vec<Vec<Use>> {
        let path = &uses[0].location.path;
        let mut searches = sql::searches(code, path, uses, dialect);
        let has_models = uses.iter().any(|it| matches!(it.through, Through::Access { .. }));
        let file = code.index.file(path).filter(|_| has_models);
        if let Some(parsed) = file.and_then(|it| Parsed::new(path, &it.text)) {
            searches.extend(orm::searches(&parsed, uses));
        }
        searches.iter().filter_map(|it| it.scanned_by(tables)).collect()
    };
    let mut places: BTreeMap<(SmolStr, Vec<SmolStr>), Vec<Location>> = BTreeMap::new();
    for uses in by_file.par_iter().flat_map_iter(scans).collect::<Vec<_>>() {
        let mut columns: Vec<SmolStr> = uses.iter().filter_map(|it| it.column.clone()).collect();
        columns.sort();
        columns.dedup();
        let known = places.entry((uses[0].table.clone(), columns)).or_default();
        known.extend(Some(uses[0].location.clone()).filter(|it| !known.contains(it)));
    }
    let issue = |((table, columns), places): ((SmolStr, Vec<SmolStr>), Vec<Location>)| {
        let columns = columns.join(", ");
        let message = format!("no index serves this filter on `{table} ({columns})`");
        let issue = Issue::new(UNINDEXED_FILTER, places[0].clone(), message)
            .reason(format!("the query reads every row of `{table}`"))
            .remedy(format!("if the table grows, create an index on `{table} ({columns})`"))
            .note(tables[&table].at.clone(), format!("`{table}` is created here"))
            .weight(places.len());
        let others = places.into_iter().skip(1).take(MOST_NOTES);
        others.fold(issue, |issue, it| issue.note(it, "the same filter is here"))
    };
    places.into_iter().map(issue).collect()
}

fn plain(name: &str) -> String {
    name.replace('_', "").to_lowercase()
}

impl Search<'_> {
    /// The compared columns of one table, if nothing lets the query start from an index.
    fn scanned_by(&self, tables: &HashMap<SmolStr, Indexed>) -> Option<Vec<Use>> {
        let said = names(&self.conditions).flat_map(|it| it.1.split("__")).map(plain);
        let said: Vec<String> = said.collect();
        for used in &self.uses {
            let served = &tables.get(&used.table)?.served;
            let is_said = |column: &SmolStr| {
                let column = plain(column);
                said.iter()
                    .any(|it| it == "pk" || *it == column || column.strip_suffix("id") == Some(it))
            };
            let is_used = |it: &&Use| {
                it.table == used.table && it.column.as_ref().is_some_and(|it| served.contains(it))
            };
            if served.iter().any(is_said) || self.narrowing.iter().any(is_used) {
                return None;
            }
        }
        let is_selective = |it: &&&Use| {
            let flags = tables.get(&it.table).map(|it| &it.flags);
            it.is_certain
                && it.column.as_ref().zip(flags).is_some_and(|(it, flags)| !flags.contains(it))
        };
        let table = &self.compared.iter().find(is_selective)?.table;
        let own = self.compared.iter().filter(is_selective).filter(|it| it.table == *table);
        Some(own.map(|&it| it.clone()).collect())
    }
}
