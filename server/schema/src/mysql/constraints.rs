//! Adding keys and checks.

use forewarn_sql::ast::{self, ColumnDef, ConstraintDef, Expr, IndexDef, IndexKey, IndexKind};
use smol_str::SmolStr;

use super::columns::{is_serial, require_stable};
use super::{foreign_keys, indexes};
use crate::catalog::{Constraint, ConstraintKind, Id, Relation, Tag};
use crate::portable::constraint_name;
use crate::replay::Context;
use crate::resolve::Resolver;

/// What a statement adds to a table once its columns are there.
#[derive(Clone, Copy)]
pub(super) enum Addition<'a> {
    Constraint(&'a ConstraintDef),
    /// Those written on a column.
    OnColumn(&'a ColumnDef),
}

/// Foreign keys come last, as they may use any of the indexes.
pub(super) fn add_all(cx: &mut Context<'_>, table: Id, additions: &[Addition<'_>]) {
    for wants_keys in [false, true] {
        for addition in additions {
            let (column, constraints) = match *addition {
                Addition::Constraint(it) => (None, std::slice::from_ref(it)),
                Addition::OnColumn(it) => (Some(it), it.constraints.as_slice()),
            };
            let is_key =
                |it: &&ConstraintDef| matches!(it.kind, ast::ConstraintKind::ForeignKey(_));
            for constraint in constraints.iter().filter(|it| is_key(it) == wants_keys) {
                cx.within(constraint.range, |cx| add(cx, table, constraint, column));
            }
            if let Some(serial) = column.filter(|it| is_serial(it) && !wants_keys) {
                let keys = vec![IndexKey::of_column(&serial.name)];
                let unique = IndexDef { kind: IndexKind::Unique, keys, ..IndexDef::default() };
                cx.within(serial.range, |cx| indexes::add(cx, table, &unique, None));
            }
        }
    }
    for addition in additions {
        if let Addition::OnColumn(column) = addition {
            check_nullable_key(cx, table, column);
        }
    }
}

/// A primary key makes its columns NOT NULL, unless their definitions insist.
fn check_nullable_key(cx: &mut Context<'_>, table: Id, definition: &ColumnDef) {
    let Some(table) = cx.current(table) else { return };
    let Some(column) = table.column(&definition.name.text) else { return };
    if !table.primary_key().is_some_and(|it| it.has_key(column.id)) {
        return;
    }
    cx.catalog.edit_column(table.id, column.id, |it| it.not_null = true);
    let says_null = definition.null || definition.default.as_ref().is_some_and(Expr::is_null);
    if says_null
        && !definition.not_null
        && (definition.null || !definition.auto_increment)
        && !cx.catalog.is_mariadb()
    {
        let message = format!("`{}` is in the primary key, so it cannot be NULL", column.name);
        cx.within(definition.range, |cx| {
            cx.refuse(message).help("make it NOT NULL");
        });
    }
}

fn add(cx: &mut Context<'_>, table: Id, definition: &ConstraintDef, on: Option<&ColumnDef>) {
    let Some(table) = cx.current(table) else { return };
    let is_there = definition.name.as_ref().is_some_and(|it| table.constraint(&it.text).is_some());
    match &definition.kind {
        _ if definition.if_not_exists && is_there => {}
        ast::ConstraintKind::Index(index) => indexes::add(cx, table.id, index, Some(definition)),
        // Older servers read these, and do nothing.
        ast::ConstraintKind::ForeignKey(_)
            if on.is_some() && !cx.catalog.is_mariadb() && !cx.catalog.mysql_since(9, 0, 0) => {}
        ast::ConstraintKind::Check(_)
            if !cx.catalog.is_mariadb() && !cx.catalog.mysql_since(8, 0, 16) => {}
        ast::ConstraintKind::ForeignKey(key) => foreign_keys::add(cx, &table, definition, key),
        ast::ConstraintKind::Check(expr) => add_check(cx, &table, definition, expr, on),
        ast::ConstraintKind::UsingIndex { .. } | ast::ConstraintKind::NotNull(_) => {}
    }
}

fn add_check(
    cx: &mut Context<'_>,
    table: &Relation,
    definition: &ConstraintDef,
    expr: &Expr,
    on: Option<&ColumnDef>,
) {
    require_stable(cx, expr, "a check");
    let check = Resolver::over(cx, table, &[]).check(table, expr);
    let is_mariadb = cx.catalog.is_mariadb();
    if let Some(own) = on.and_then(|it| table.column(&it.name.text)).filter(|_| !is_mariadb)
        && let Some(other) = check.columns().find(|it| *it != own.id)
    {
        cx.refuse(format!("a check on `{}` cannot use `{}`", own.name, table.column_name(other)))
            .help("write it as a constraint of the table");
    }
    let name = match (&definition.name, on) {
        (None, Some(column)) if is_mariadb => column.name.text.clone(),
        (None, None) if is_mariadb => {
            let mut names = (1..).map(|it| SmolStr::from(format!("CONSTRAINT_{it}")));
            names.find(|it| table.constraint(it).is_none()).unwrap_or_default()
        }
        _ => constraint_name(table, definition, "chk"),
    };
    let kind = ConstraintKind::Check(check);
    if claim_name(cx, table, definition, &kind) {
        cx.add_constraint(table.id, definition, name, kind);
    }
}

/// Foreign keys share one set of names in a database. On MySQL, so do checks.
pub(super) fn claim_name(
    cx: &mut Context<'_>,
    table: &Relation,
    definition: &ConstraintDef,
    kind: &ConstraintKind,
) -> bool {
    let Some(name) = &definition.name else { return true };
    let is_key = |it: &ConstraintKind| matches!(it, ConstraintKind::ForeignKey(_));
    let is_shared = !cx.catalog.is_mariadb() || (is_key(kind) && cx.catalog.version().0 < 12);
    let is_it = |it: &&Constraint| {
        it.name.eq_ignore_ascii_case(&name.text) && is_key(&it.kind) == is_key(kind)
    };
    let holder = (cx.catalog.relations_tagged(Tag::Part(&name.text)))
        .filter(|it| it.schema == table.schema && (is_shared || it.id == table.id))
        .find_map(|it| Some((it.clone(), it.constraints.iter().find(is_it)?.at.clone())));
    let Some((holder, at)) = holder else { return true };
    cx.distrust_if_uncertain(&holder);
    let noun = if is_key(kind) { "foreign key" } else { "check" };
    cx.duplicate(name.range, format!("{noun} `{}` on `{}`", name.text, holder.label()), Some(&at))
        .help("choose a name that no table of the database uses");
    holder.id != table.id
}

/// The names that the server gave to constraints follow a table's new name.
pub(super) fn follow_rename(cx: &mut Context<'_>, old: &Relation) {
    cx.catalog.edit(old.id, |table| {
        for constraint in &mut table.constraints {
            let rest = constraint.name.strip_prefix(old.name.as_str());
            if let Some(rest) =
                rest.filter(|it| it.starts_with("_ibfk_") || it.starts_with("_chk_"))
            {
                constraint.name = format!("{}{rest}", table.name).into();
            }
        }
    });
}
