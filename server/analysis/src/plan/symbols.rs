//! Matches a requirement with what the code defines, serves and stores.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use forewarn_code::facts::{DefinitionKind, Route};
use forewarn_code::{File, Index};
use rayon::prelude::*;

use super::rank::{Candidate, Reason, scale};
use super::request::Request;
use super::words::terms;
use super::{Signal, Sources};
use crate::data::{Table, Through, Use};

const MOST_SYMBOLS: usize = 4;
/// What "the invoice total" counts for `invoice_total`, beside the name as it is spelt.
const IN_PROSE: f32 = 0.6;

#[derive(Clone, Debug)]
pub struct Symbol {
    /// With its owners, as in `User.email`, or a route's path.
    pub name: String,
    pub kind: &'static str,
    pub offset: usize,
}

/// A table that a requirement names, or one of its columns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedData {
    pub table: String,
    pub column: Option<String>,
    /// The files that certainly use it, and whether as a model.
    pub users: BTreeSet<(Arc<Path>, bool)>,
}

pub(super) fn weigh<'a>(
    request: &Request<'a>,
    worth: &[f32],
    index: &Index,
    files: &mut [Candidate<'a>],
) {
    let read = |file: &mut Candidate<'a>| {
        let source = index.file(&file.document.path).filter(|_| file.signals[Signal::Words] > 0.0);
        source.map(|source| weigh_definitions(request, worth, source, file)).unwrap_or_default()
    };
    let defined: Vec<BTreeMap<&str, f32>> = files.par_iter_mut().map(read).collect();
    let namesakes = |name: &str| defined.iter().filter(|it| it.contains_key(name)).count() as f32;
    for (file, names) in files.iter_mut().zip(&defined) {
        let sum = names.iter().map(|(name, share)| share / namesakes(name).sqrt()).sum();
        file.note(Signal::Definition, sum, || {
            let named: Vec<&str> = names.keys().copied().take(MOST_SYMBOLS).collect();
            Reason::Said(format!("defines `{}`", named.join("`, `")))
        });
    }
    scale(files, Signal::Definition, 1.0);
    scale(files, Signal::LikeDefinition, 4.0);
    for written in request.paths.iter().filter(|it| it.starts_with('/')) {
        weigh_route(written, index, files);
    }
}

/// Gives the names that the file defines and the request says, each with what it counts.
fn weigh_definitions<'a, 'f>(
    request: &Request<'a>,
    worth: &[f32],
    source: &'f File,
    file: &mut Candidate<'a>,
) -> BTreeMap<&'f str, f32> {
    let (mut defined, mut like) = (BTreeMap::new(), Vec::new());
    for (at, definition) in source.facts.definitions.iter().enumerate() {
        if definition.kind == DefinitionKind::Extension {
            continue;
        }
        let exact = request.names.iter().copied().find(|it| *it == definition.name.as_str());
        let words = terms(&definition.name);
        let said: BTreeSet<usize> = words.iter().filter_map(|it| request.place(*it)).collect();
        let share = said.len() as f32 / words.len().max(1) as f32;
        let is_value = matches!(definition.kind, DefinitionKind::Field | DefinitionKind::Variable);
        let value = said.iter().map(|at| worth[*at]).sum::<f32>() * share;
        let value = if is_value { value * 0.7 } else { value };
        if value > 0.0 || exact.is_some() {
            like.push((exact.is_some(), value, share, at));
        }
        let is_telling = said.iter().filter(|at| worth[**at] > 0.0).count() > 1;
        if exact.is_some() {
            defined.insert(definition.name.as_str(), 1.0);
        } else if is_telling && !is_value && request.says(&words) {
            defined.insert(definition.name.as_str(), IN_PROSE);
        }
    }
    like.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    let name = |at: usize| source.facts.names_of(at).join(".");
    if let Some(&(_, value, _, at)) = like.first() {
        file.note(Signal::LikeDefinition, value, || {
            Reason::Said(format!("defines `{}`", name(at)))
        });
    }
    let best = like.first().map_or(0.0, |it| it.1);
    let shown = like.iter().filter(|it| it.0 || (it.2 >= 0.5 && it.1 >= best / 2.0));
    file.symbols.extend(shown.take(MOST_SYMBOLS).map(|&(.., at)| {
        let definition = &source.facts.definitions[at];
        Symbol { name: name(at), kind: definition.kind.noun(), offset: definition.name_range.start }
    }));
    defined
}

/// A route may be mounted under a prefix in another file, so its path need only end the same.
fn weigh_route(written: &str, index: &Index, files: &mut [Candidate<'_>]) {
    let asked = segments(written);
    let fit = |route: &Route| {
        let own = segments(&route.path);
        let fits = own.iter().rev().zip(asked.iter().rev()).all(|(own, asked)| own == asked);
        let shared = own.len().min(asked.len());
        let is_telling = own.iter().rev().take(shared).any(Option::is_some);
        (fits && is_telling).then(|| shared as f32 / own.len().max(asked.len()) as f32)
    };
    let mut found = Vec::new();
    for (at, file) in files.iter().enumerate() {
        let source = index.file(&file.document.path).filter(|it| !it.facts.is_test);
        let routes = source.into_iter().flat_map(|it| &it.facts.routes);
        found.extend(routes.filter_map(|route| Some((fit(route)?, at, route))));
    }
    let best = found.iter().map(|it| it.0).fold(0.0, f32::max);
    found.retain(|it| it.0 == best);
    found.dedup_by_key(|it| it.1);
    let share = best.sqrt() / (found.len() as f32).sqrt();
    for (_, at, route) in found {
        let name = route.path.to_string();
        files[at].note(Signal::Route, share, || Reason::Said(format!("serves `{name}`")));
        files[at].symbols.insert(0, Symbol { name, kind: "route", offset: route.range.start });
    }
}

/// Nothing stands for a parameter.
fn segments(path: &str) -> Vec<Option<&str>> {
    let is_parameter = |it: &str| {
        it.starts_with([':', '{', '<', '[', '*']) || it.bytes().all(|it| it.is_ascii_digit())
    };
    let parts = path.split('/').filter(|it| !it.is_empty());
    parts.map(|it| (!is_parameter(it)).then_some(it)).collect()
}

/// A column counts beside its table's name, or if it is spelt as code.
pub fn named_data<'a>(
    requirement: &str,
    tables: impl IntoIterator<Item = &'a Table>,
    uses: &[Use],
) -> Vec<NamedData> {
    let (request, mut owned, mut loose) = (Request::read(requirement), Vec::new(), Vec::new());
    for table in tables {
        let is_named = request.says(&terms(table.bare_name()));
        owned.extend(is_named.then_some((&table.name, None)));
        for column in &table.columns {
            let words = terms(column);
            if is_named && request.says(&words) {
                owned.push((&table.name, Some(column)));
            } else if words.len() > 1 && request.names.contains(&column.as_str()) {
                loose.push((&table.name, Some(column)));
            }
        }
    }
    // `user_id` of a table that is named is not that of every other.
    loose.retain(|it| owned.iter().all(|of| of.1 != it.1));
    let named: BTreeSet<_> = owned.into_iter().chain(loose).collect();
    let user = |it: &Use| (it.location.path.clone(), matches!(it.through, Through::Model(_)));
    let named = named.into_iter().map(|(table, column)| {
        let is_of = |it: &&Use| it.is_certain && it.table == *table && it.column.as_ref() == column;
        let users = uses.iter().filter(is_of).map(user).collect();
        NamedData { table: table.to_string(), column: column.map(|it| it.to_string()), users }
    });
    named.collect()
}

impl NamedData {
    pub fn name(&self) -> String {
        self.column.as_ref().map_or(self.table.clone(), |it| format!("{}.{it}", self.table))
    }
}

pub(super) fn weigh_data(sources: Sources<'_>, files: &mut [Candidate<'_>]) {
    for data in sources.data {
        // Many users say little about each, and a table's name is often a mere word.
        let crowd = (4.0 / data.users.len() as f32).sqrt().min(1.0);
        let whole = if data.column.is_some() { 1.0 } else { 0.3 };
        for (path, is_model) in &data.users {
            let Some(at) = sources.corpus.place(path) else { continue };
            let (verb, share) = if *is_model { ("models", 1.0) } else { ("uses", crowd) };
            let noun = if data.column.is_some() { "column" } else { "table" };
            files[at].note(Signal::Column, whole * share, || {
                Reason::Said(format!("{verb} the {noun} `{}`", data.name()))
            });
        }
    }
}
