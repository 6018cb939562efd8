//! Cuts a migration into the runs of statements that are undone together.
//!
//! Most statements stand alone. But a rebuild (create, copy, drop, rename) that was undone statement
//! by statement would throw its rows away, so it is undone as the one change that it amounts to.

use std::ops::RangeInclusive;

use super::plan::Migration;
use crate::catalog::{Catalog, Column, Id, Relation, TEMPORARY_SCHEMA};
use crate::diff::Comparison;
use crate::replay::Transition;

pub(super) fn of<'t, 'a>(
    migration: &Migration<'_>,
    transitions: &'t [Transition<'a>],
) -> Vec<&'t [Transition<'a>]> {
    let mut bound = Vec::new();
    let whole = Comparison::new(migration.start, migration.end, Some(&migration.lineage));
    for &(old, new) in &whole.relations.kept {
        if old.id != new.id {
            bound.push(changing(transitions, |it| [old.id, new.id].map(|id| name_of(it, id))));
            continue;
        }
        let columns = whole.columns(old, new);
        for (a, b) in columns.kept.iter().filter(|it| it.0.id != it.1.id) {
            bound.push(changing(transitions, |it| [a.id, b.id].map(|id| outline(it, old.id, id))));
        }
        // The rows that are there need its first default and NOT NULL at the moment it comes back.
        for column in columns.removed {
            bound.push(changing(transitions, |it| outline(it, old.id, column.id)));
        }
    }
    for transition in transitions {
        let step = Comparison::new(&transition.before, &transition.after, Some(&migration.lineage));
        let passing = step.relations.added.iter().filter(|it| is_passing(migration, it));
        bound.extend(passing.map(|it| changing(transitions, |catalog| name_of(catalog, it.id))));
    }
    let is_bound = |at: usize| bound.iter().flatten().any(|it| *it.start() < at && at <= *it.end());
    let cuts: Vec<usize> = (0..=transitions.len()).filter(|&at| !is_bound(at)).collect();
    cuts.windows(2).map(|it| &transitions[it[0]..it[1]]).collect()
}

/// A table that the migration both creates and drops.
fn is_passing(migration: &Migration<'_>, table: &Relation) -> bool {
    table.is_table() && table.schema != TEMPORARY_SCHEMA && migration.end.get(table.id).is_none()
}

/// From the first statement that changes what `look` sees to the last.
fn changing<T: PartialEq>(
    transitions: &[Transition<'_>],
    look: impl Fn(&Catalog) -> T,
) -> Option<RangeInclusive<usize>> {
    let changes = |it: &Transition<'_>| look(&it.before) != look(&it.after);
    Some(transitions.iter().position(changes)?..=transitions.iter().rposition(changes)?)
}

fn name_of(catalog: &Catalog, relation: Id) -> Option<String> {
    catalog.get(relation).map(|it| it.label())
}

fn outline(catalog: &Catalog, table: Id, column: Id) -> Option<(String, bool, bool)> {
    let column: &Column = catalog.get(table)?.column_by_id(column)?;
    Some((column.name.to_string(), column.not_null, column.fills_itself()))
}
