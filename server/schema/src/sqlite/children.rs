//! Foreign keys, which find their table by name, and what emptying a table does to its children.

use std::collections::BTreeMap;

use forewarn_sql::ast::Action;

use super::Harm;
use super::harm::Child;
use crate::catalog::{
    Catalog, Constraint, ConstraintKind, Dependent, ForeignKey, Id, Piece, Relation, Tag,
};
use crate::effects::EffectKind;
use crate::replay::Context;

/// The keys that point at a table, or at one of its columns.
pub(super) fn keys_to(catalog: &Catalog, table: Id, column: Option<Id>) -> Vec<Dependent> {
    let keys = catalog.keys_to(table).into_iter();
    keys.filter(|it| column.is_none_or(|column| it.2.referenced.contains(&column)))
        .map(|(child, constraint, _)| Dependent::Of(child.id, Piece::Constraint(constraint.name)))
        .collect()
}

/// Picks among the keys that point at `parent`, or that say its name.
fn edit_keys(
    catalog: &mut Catalog,
    parent: &Relation,
    pick: impl Fn(&Catalog, &ForeignKey) -> bool,
    edit: impl Fn(&mut ForeignKey),
) {
    let bound = catalog.get(parent.id).into_iter().chain(catalog.users_of(parent.id));
    let all = bound.chain(catalog.relations_tagged(Tag::KeyTo(&parent.name)));
    let tables: BTreeMap<Id, _> = all.map(|it| (it.id, it)).collect();
    let picked = tables.into_values().flat_map(|table| {
        let keys = table.constraints.iter().enumerate();
        keys.filter(
            |it| matches!(&it.1.kind, ConstraintKind::ForeignKey(key) if pick(catalog, key)),
        )
        .map(|it| (table.id, it.0))
    });
    for (table, at) in picked.collect::<Vec<_>>() {
        catalog.edit(table, |it| {
            if let ConstraintKind::ForeignKey(key) = &mut it.constraints[at].kind {
                edit(key);
            }
        });
        catalog.reindex(table);
    }
}

/// The columns of `parent` that a key means. None if one is missing.
fn referenced(parent: &Relation, key: &ForeignKey) -> Option<Vec<Id>> {
    match key.referenced_names.as_slice() {
        [] => parent.primary_key()?.columns(),
        names => names.iter().map(|it| Some(parent.column(it)?.id)).collect(),
    }
}

/// Points at `parent` the keys that say its name.
pub(super) fn bind_keys(cx: &mut Context<'_>, parent: &Relation) {
    let says_name = |catalog: &Catalog, key: &ForeignKey| {
        parent.same_name(&key.table_name, &parent.name)
            && (key.table == parent.id || catalog.get(key.table).is_none())
    };
    edit_keys(cx.catalog, parent, says_name, |key| {
        (key.table, key.referenced) = (parent.id, referenced(parent, key).unwrap_or_default())
    });
}

/// After a rename, the keys to `parent` either say its new names or lose it. Gives those that lose it.
pub(super) fn follow_rename(
    cx: &mut Context<'_>,
    parent: &Relation,
    follows: bool,
) -> Vec<Dependent> {
    let lost = if follows { Vec::new() } else { keys_to(cx.catalog, parent.id, None) };
    edit_keys(
        cx.catalog,
        parent,
        |_, key| key.table == parent.id,
        |key| {
            if !follows {
                return (key.table, key.referenced) = Default::default();
            }
            key.table_name = parent.name.clone();
            for (name, id) in key.referenced_names.iter_mut().zip(&key.referenced) {
                *name = parent.column_by_id(*id).map_or(name.clone(), |it| it.name.clone());
            }
        },
    );
    lost
}

/// Why a key cannot be enforced, so that writing to its table fails where keys are on.
pub(super) fn fault(catalog: &Catalog, key: &ForeignKey) -> Option<String> {
    let Some(parent) = catalog.get(key.table) else {
        let has_left =
            catalog.departed.contains_key(&(Id::default(), catalog.key(&key.table_name)));
        let is_sure = catalog.incomplete.is_none()
            && (has_left || catalog.first_table_in != Some(catalog.migration));
        return is_sure.then(|| format!("table `{}` does not exist", key.table_name));
    };
    let is_unique = |columns: Vec<Id>| {
        columns.len() == key.columns.len()
            && parent.indexes.iter().any(|it| it.is_unique_on(&columns))
    };
    (parent.is_fully_known() && !referenced(parent, key).is_some_and(is_unique))
        .then(|| format!("`{}` has no unique key on the columns that it refers to", parent.label()))
}

/// With foreign keys on, removing every row of `parent` runs the ON DELETE action of each child.
pub(super) fn empty_parent(cx: &mut Context<'_>, parent: &Relation, verb: &str) {
    let enforced = cx.enforces_keys();
    if enforced == Some(false) || cx.is_empty(parent) {
        return;
    }
    let (mut emptied, mut harmed, mut at) = (vec![parent.id], Vec::new(), 0);
    while let Some(&table) = emptied.get(at) {
        for (child, constraint, key) in cx.catalog.keys_to(table) {
            if emptied.contains(&child.id)
                || cx.is_empty(&child)
                || fault(cx.catalog, &key).is_some()
            {
                continue;
            }
            let columns: Vec<_> =
                key.columns.iter().filter_map(|&it| child.column_by_id(it)).collect();
            let is_saved = match key.on_delete {
                _ if columns.iter().any(|it| cx.is_all_null(it)) => continue,
                Action::Cascade => {
                    emptied.push(child.id);
                    cx.is_wholly_copied(&child)
                }
                Action::SetNull | Action::SetDefault if columns.iter().all(|it| !it.not_null) => {
                    columns.iter().all(|it| cx.is_copied(it))
                }
                _ => {
                    let is_also_deleted = child.foreign_keys().any(|it| {
                        it.1.on_delete == Action::Cascade && emptied.contains(&it.1.table)
                    });
                    refuse_orphans(
                        cx,
                        parent,
                        &child,
                        &constraint,
                        enforced.is_some() && at == 0 && !is_also_deleted,
                    );
                    continue;
                }
            };
            if !is_saved && cx.has_old_rows(&child) {
                let is_deleted = key.on_delete == Action::Cascade;
                harmed.push(Child {
                    id: child.id,
                    name: cx.former_name(&child),
                    is_deleted,
                    key: constraint.at,
                });
            }
        }
        at += 1;
    }
    if !harmed.is_empty() {
        let cause = format!("{verb} `{}`", parent.label());
        explain_enforcement(
            cx,
            EffectKind::Harms(Harm::ChildRows {
                cause,
                children: harmed,
                is_certain: enforced.is_some(),
            }),
        );
    }
}

fn refuse_orphans(
    cx: &mut Context<'_>,
    parent: &Relation,
    child: &Relation,
    key: &Constraint,
    is_certain: bool,
) {
    let ConstraintKind::ForeignKey(definition) = &key.kind else { return };
    let may_wait = definition.on_delete != Action::SetNull && cx.session.transaction.is_some();
    let by_pragma = may_wait && cx.session.sqlite.defers_keys;
    // Switching the pragma off makes SQLite forget what it had put off.
    if by_pragma
        && cx.is_followed_by(&[&["pragma"], &["defer_foreign_keys"], &["off", "false", "0", "no"]])
    {
        return;
    }
    let is_deferred = by_pragma
        || (may_wait
            && definition.on_delete == Action::NoAction
            && child.clause(&key.at).is_some());
    let refer = format!("rows of `{}` refer to it", child.label());
    let kind = if is_deferred {
        let message = format!(
            "the commit fails if `{}` is emptied while {refer}, unless its rows are inserted again",
            parent.label()
        );
        EffectKind::MayFail { message }
    } else if is_certain {
        EffectKind::FailsWithRows {
            message: format!(
                "foreign keys are on, so `{}` cannot be emptied while {refer}",
                parent.label()
            ),
            has_rows: true,
        }
    } else {
        EffectKind::MayFail {
            message: format!(
                "with foreign keys on, emptying `{}` fails if that leaves rows of `{}` without a parent",
                parent.label(),
                child.label()
            ),
        }
    };
    explain_enforcement(cx, kind).because(Some(&key.at), "the foreign key was created");
}

fn explain_enforcement<'a>(
    cx: &'a mut Context<'_>,
    kind: EffectKind,
) -> &'a mut crate::effects::Effect {
    let help = match cx.session.transaction {
        Some(crate::replay::OpenedBy::Tool) => {
            "switch foreign keys off before the tool's transaction starts: on the connection, or with `PRAGMA foreign_keys = OFF` in a migration that runs without one"
        }
        Some(_) => "run `PRAGMA foreign_keys = OFF` before BEGIN",
        None => "run `PRAGMA foreign_keys = OFF` first",
    };
    let pragma = cx.session.sqlite.ignored_pragma.clone();
    cx.emit(kind)
        .help(help)
        .because(pragma.as_ref(), "`PRAGMA foreign_keys` does nothing inside a transaction")
}
