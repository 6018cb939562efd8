//! ALTER TABLE: renames and constraints. Columns are added and dropped in files of their own.

use forewarn_sql::ast::{
    AlterAction, AlterRelation, Change, ColumnChange, ConstraintDef, ConstraintKind, Name, Part,
    Path, StatementKind,
};

use super::{Harm, add_column, children, create, drop_column, fix, names, soundness, stored};
use crate::catalog::{self, Dependent, Piece, Relation};
use crate::effects::Cause;
use crate::portable;
use crate::replay::Context;

pub(super) fn apply(cx: &mut Context<'_>, alter: &AlterRelation) {
    names::check_database(cx, &alter.name);
    let Some(before) = cx.relation_if_exists(&alter.name, alter.if_exists) else { return };
    let only_renames = alter.actions.iter().all(|it| matches!(it.change, Change::RenameTo(_)));
    let renames_virtual = only_renames && before.option(Relation::MODULE).is_some();
    if !renames_virtual && !create::check_ordinary(cx, &before, "altered") {
        return;
    }
    let (catalog, first_effect) = (cx.catalog.clone(), cx.effects.len());
    for action in &alter.actions {
        let Some(table) = cx.current(before.id) else { return };
        cx.within(action.range, |cx| change(cx, &table, alter, action));
    }
    fix::offer_rebuild(cx, &catalog, &before, alter, first_effect);
}

fn change(cx: &mut Context<'_>, table: &Relation, alter: &AlterRelation, action: &AlterAction) {
    let alone = AlterRelation { actions: vec![action.clone()], ..alter.clone() };
    let statement = StatementKind::AlterRelation(alone.into());
    match &action.change {
        Change::AddColumn { column, .. } => add_column::apply(cx, table, &statement, column),
        Change::DropColumn { name, .. } => drop_column::apply(cx, table, &statement, name),
        Change::RenameTo(new) => rename_table(cx, table, new),
        Change::RenamePart { part: Part::Column, old, new } => rename_column(cx, table, old, new),
        Change::AddConstraint(constraint) => add_constraint(cx, table, &statement, constraint),
        Change::DropPart { part: Part::Constraint, name, .. } => {
            drop_constraint(cx, table, &statement, name)
        }
        Change::AlterColumn { name, change: ColumnChange::SetNotNull } => {
            forbid_nulls(cx, table, name);
            portable::apply(cx, &statement);
        }
        _ => portable::apply(cx, &statement),
    }
}

/// A rename or DROP COLUMN reads every view and trigger, and stops at a broken one. False if it does.
pub(super) fn check_schema(cx: &mut Context<'_>) -> bool {
    if !cx.has_release(25) || (cx.catalog.pragmas.writable_schema && cx.has_release(38)) {
        return true;
    }
    let Some((what, at, fault)) = soundness::first_broken(cx.catalog) else { return true };
    cx.fail(
        Cause::Dependents,
        format!("SQLite reads every view and trigger first, and in {what}, {fault}"),
    )
    .help(format!("drop {what} before this, and create it again afterwards"))
    .because(at.as_ref(), format!("{what} was created"));
    false
}

/// It reads them again after the change. False if one of `users` no longer makes sense.
pub(super) fn check_users(cx: &mut Context<'_>, users: &[Dependent]) -> bool {
    let pragmas = cx.catalog.pragmas;
    let is_checked = !pragmas.legacy_alter_table && !pragmas.writable_schema;
    let broken = is_checked.then(|| stored::first_broken(cx.catalog, users)).flatten();
    let Some((what, at, _)) = broken else { return true };
    cx.fail(Cause::Dependents, format!("{what} uses the column"))
        .help(format!("drop {what} first, and create it again afterwards"))
        .because(at.as_ref(), format!("{what} was created"));
    false
}

fn rename_table(cx: &mut Context<'_>, table: &Relation, new: &Path) {
    names::check_new(cx, &new.name);
    if table.same_name(&table.name, &new.name.text) {
        cx.fail_at(
            new.range(),
            Cause::Duplicate,
            "SQLite ignores letter case, so the table has that name already",
        )
        .help("rename it to another name first, then to this one");
    }
    let is_legacy = cx.catalog.pragmas.legacy_alter_table || !cx.has_release(25);
    if !is_legacy {
        check_schema(cx);
    }
    let users = stored::users(cx.catalog, table.id);
    if super::copies::ends_split_rebuild(cx, table) {
        cx.session.sqlite.passing_names.push(table.name.clone());
    }
    cx.rename_relation(table, &table.schema, &new.name);
    let Some(renamed) = cx.current(table.id).filter(|it| it.name != table.name) else { return };
    cx.session.sqlite.former_names.push((table.id, table.name.clone()));
    cx.session.sqlite.passing_names.push(renamed.name.clone());
    let keys_follow = (!is_legacy && cx.has_release(26)) || cx.enforces_keys() == Some(true);
    let mut left_behind = children::follow_rename(cx, &renamed, keys_follow);
    if is_legacy {
        let is_own =
            |it: &&Dependent| matches!(it, Dependent::Of(on, Piece::Trigger(_)) if *on == table.id);
        stored::respell(cx, &users.iter().filter(is_own).cloned().collect::<Vec<_>>(), true);
        stored::rebind(cx, &table.name);
        left_behind.extend(users);
    } else {
        stored::respell(cx, &users, false);
    }
    Harm::note_dangling(cx, left_behind);
    children::bind_keys(cx, &renamed);
    stored::rebind(cx, &renamed.name);
}

fn rename_column(cx: &mut Context<'_>, table: &Relation, old: &Name, new: &Name) {
    let was_sound = check_schema(cx);
    let users = stored::users(cx.catalog, table.id);
    cx.rename_column(table, old, new);
    stored::respell(cx, &users, false);
    if let Some(renamed) = cx.current(table.id) {
        children::follow_rename(cx, &renamed, true);
    }
    if was_sound && check_users(cx, &users) {
        Harm::note_dangling(cx, users);
    }
}

fn add_constraint(
    cx: &mut Context<'_>,
    table: &Relation,
    statement: &StatementKind,
    definition: &ConstraintDef,
) {
    if let Some(name) = definition.name.as_ref().filter(|it| table.has_constraint(&it.text)) {
        let what = format!("constraint `{}` on `{}`", name.text, table.label());
        cx.duplicate(name.range, what, table.constraint(&name.text).map(|it| &it.at));
    }
    portable::apply(cx, statement);
    create::constraint(cx, table, definition);
    if matches!(definition.kind, ConstraintKind::Check(_)) {
        cx.may_fail(
            table,
            format!("it fails if a row of `{}` does not pass the check", table.label()),
        );
    }
}

fn drop_constraint(cx: &mut Context<'_>, table: &Relation, statement: &StatementKind, name: &Name) {
    let is_named = |it: &&catalog::Column| {
        it.not_null_name.as_ref().is_some_and(|it| table.same_name(it, &name.text))
    };
    if let Some(column) = table.columns.iter().find(is_named) {
        return cx.catalog.edit_column(table.id, column.id, |it| {
            (it.not_null, it.not_null_name) = (false, None)
        });
    }
    let is_check = table.checks().any(|it| table.same_name(&it.0.name, &name.text));
    if !is_check && table.has_constraint(&name.text) {
        cx.refuse(format!("`{}` is a key, and SQLite drops only checks and NOT NULL", name.text))
            .help(fix::ADVICE);
    } else if !is_check && table.index(&name.text).is_some() {
        cx.refuse(format!("`{}` is an index, and not a constraint", name.text))
            .help("write `DROP INDEX`");
    }
    portable::apply(cx, statement);
}

fn forbid_nulls(cx: &mut Context<'_>, table: &Relation, name: &Name) {
    let Some(column) = table.column(&name.text).filter(|it| !it.not_null) else { return };
    let label = table.column_label(column);
    if cx.is_all_null(column) {
        cx.fail_with_rows(table, format!("`{label}` is still NULL in every row"))
            .help("fill it with an UPDATE first");
    } else if !cx.session.written.contains(&column.id) {
        cx.may_fail(table, format!("it fails if `{label}` is NULL in any row"));
    }
}
