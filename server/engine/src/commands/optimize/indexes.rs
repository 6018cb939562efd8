//! Holds each history's last schema against itself, and against the queries in the code.

use std::collections::HashMap;

use forewarn_analysis::optimize::rules::{MISSING_FOREIGN_KEY_INDEX, REDUNDANT_INDEX};
use forewarn_analysis::optimize::{Indexed, Issue, is_sample, unindexed_filters};
use forewarn_schema::{BareKey, Catalog, NamedIndex, Searchable, SpareIndex};

use super::phases::Blame;
use crate::Error;
use crate::impact::{Scope, Trace};
use crate::pools::in_pool;
use crate::survey::Survey;
use crate::track::Track;
use crate::words::{count, first_few};

/// With notes on what could not be checked.
pub(super) fn find(
    survey: &Survey<'_>,
    blame: &Blame<'_>,
) -> Result<(Vec<Issue>, Vec<String>), Error> {
    let (mut issues, mut notes, code) = (Vec::new(), Vec::new(), survey.code()?);
    let tracks: Vec<Track> = survey.schemas().iter().map(|it| it.0.clone()).collect();
    let is_own = |(track, _): &&(Track, Catalog)| {
        let dir = &track.history.dir;
        !is_sample(&dir.strip_prefix(survey.root()).unwrap_or(dir).join("migration"))
    };
    if !survey.schemas().iter().any(|it| is_own(&it)) {
        notes.push("Indexes: no migrations were found, so there is no schema to judge.".into());
    }
    for (track, catalog) in survey.schemas().iter().filter(is_own) {
        survey.stop_if_cancelled()?;
        let dir = survey.spell(&track.history.dir);
        if track.history.unsupported.is_some() {
            notes.push(format!("The indexes of `{dir}`, whose migrations Forewarn cannot read."));
            continue;
        }
        let dialect = track.history.target.map(|it| it.dialect);
        if dialect.is_none() {
            notes.push(format!(
                "The foreign keys of `{dir}`: its engine is not known. Set `dialect` in `forewarn.toml`."
            ));
        }
        let uncertain = catalog.uncertain_tables();
        if !uncertain.is_empty() {
            let (tables, names) = (count(uncertain.len(), "table"), first_few(&uncertain));
            notes.push(format!(
                "The indexes of {tables} that migrations in `{dir}` may change in ways that are not modelled: {names}."
            ));
        }
        issues.extend(catalog.bare_keys().into_iter().map(bare_key));
        let is_chosen = |it: &SpareIndex| {
            it.is_duplicate || track.history.django.is_none() || !is_named_by_django(&it.spare)
        };
        issues.extend(catalog.spare_indexes().into_iter().filter(is_chosen).map(spare_index));
        let indexed =
            |Searchable { table, served, flags, at }| (table, Indexed { served, flags, at });
        let tables: HashMap<_, _> = catalog.searchable_tables().into_iter().map(indexed).collect();
        let scope = Scope { code, tracks: &tracks };
        let trace = Trace::new(&mut survey.engine.session(), scope, track, Vec::new());
        let usage = trace.usage();
        issues.extend(in_pool(|| {
            unindexed_filters(code, usage, &tables, dialect, &|it| blame.holds(it))
        }));
        let unread =
            trace.unread_library().map(|it| format!("The filters of queries that {it} builds."));
        notes.extend(unread.filter(|it| !notes.contains(it)));
    }
    Ok((issues, notes))
}

/// Django indexes every foreign key by itself, also in tables that no model declares.
fn is_named_by_django(index: &NamedIndex) -> bool {
    let digest = index.name.as_deref().and_then(|it| it.rsplit('_').next()).unwrap_or_default();
    digest.len() == 8 && digest.bytes().all(|it| it.is_ascii_hexdigit())
}

fn bare_key(BareKey { table, columns, parent, at }: BareKey) -> Issue {
    let key = format!("`{table} ({})`", columns.join(", "));
    Issue::new(MISSING_FOREIGN_KEY_INDEX, at, format!("the foreign key on {key} has no index"))
        .reason(format!(
            "each delete from `{parent}`, and each search by this key, scans `{table}`"
        ))
        .remedy(format!("create an index on {key} in a new migration"))
}

fn spare_index(SpareIndex { table, spare, kept, is_duplicate }: SpareIndex) -> Issue {
    let label = |NamedIndex { name, keys, .. }: &NamedIndex| match name {
        Some(name) => format!("`{name}` on `{table} ({})`", keys.join(", ")),
        None => format!("the key on `{table} ({})`", keys.join(", ")),
    };
    let relation = if is_duplicate { "duplicates" } else { "is a prefix of" };
    let message =
        format!("the index {} is redundant: it {relation} {}", label(&spare), label(&kept));
    Issue::new(REDUNDANT_INDEX, spare.at, message)
        .reason(format!("each write to `{table}` updates both, and one serves the same searches"))
        .remedy("drop it in a new migration")
        .note(kept.at, "the other is created here")
        .weight(usize::from(is_duplicate))
}
