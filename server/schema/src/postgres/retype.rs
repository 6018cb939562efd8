//! ALTER COLUMN ... TYPE: whether it runs, and whether it copies the table.

use forewarn_sql::ast::{Expr, ExprKind, TypeName};
use smol_str::SmolStr;

use super::casts::{self, Cast};
use super::{alter_column, builtins, columns, constraints, drop, partitions, typing};
use crate::catalog::{Column, DataType, Dependency, Dependent, ForeignKey, Id, Piece, Relation};
use crate::effects::{Cause, Lock, LossKind, Task};
use crate::replay::Context;
use crate::resolve::Resolver;

#[derive(Clone, Copy)]
pub(super) struct Retyping<'a> {
    pub ty: &'a TypeName,
    pub collation: Option<&'a SmolStr>,
    pub using: Option<&'a Expr>,
}

pub(super) fn apply(
    cx: &mut Context<'_>,
    before: &Relation,
    table: &Relation,
    column: &Column,
    change: Retyping<'_>,
) {
    if let Some(integer) = typing::serial_type(change.ty) {
        cx.fail_at(
            change.ty.range,
            Cause::Types,
            format!(
                "`{}` is not a real type, and only serves to create a column",
                change.ty.spelling
            ),
        )
        .help(format!("use {integer}"));
        return;
    }
    let to = typing::resolve_type(cx, change.ty);
    check_column(cx, before, table, column, &to, change);
    let collation = change.collation.filter(|it| *it != "default").cloned();
    let rewrites = if !to.is_known() {
        cx.unknown(format!(
            "it may rewrite `{}`: we do not know the new type of `{}`",
            table.label(),
            column.name
        ));
        false
    } else if column.ty.is_known() {
        convert(cx, before, table, column, &to, change.using)
    } else {
        unknown_start(cx, table, column)
    };
    if !rewrites && column.ty.is_known() && to.is_known() {
        let keeps_order = casts::share_operator_class(cx.catalog, &column.ty, &to)
            && collation == column.collation;
        recheck(cx, table, column, keeps_order);
    }
    let at = cx.here();
    alter_column::edit_family(cx, table, column, |it| {
        it.retyped = if it.ty == to { it.retyped.take() } else { Some(at.clone()) };
        (it.ty, it.collation) = (to.clone(), collation.clone());
    });
    if change.using.is_some() {
        cx.session.null_columns.retain(|it| *it != column.id);
        cx.session.written.push(column.id);
    }
    cx.session.retyped.push((column.id, rewrites));
}

fn unknown_start(cx: &mut Context<'_>, table: &Relation, column: &Column) -> bool {
    cx.unknown(format!(
        "it may rewrite `{}`: we do not know the present type of `{}`",
        table.label(),
        column.name
    ));
    false
}

fn check_column(
    cx: &mut Context<'_>,
    before: &Relation,
    table: &Relation,
    column: &Column,
    to: &DataType,
    change: Retyping<'_>,
) {
    let label = table.column_label(column);
    partitions::check_column_is_free(cx, table, column, "given another type");
    if before.column_by_id(column.id).is_some_and(|it| it.ty != column.ty) {
        cx.refuse(format!("the type of `{label}` cannot be changed twice in one statement"));
    }
    if column.identity.is_some() {
        columns::check_identity_type(cx, to);
    }
    if change.collation.is_some() {
        columns::check_collatable(cx, to);
    }
    let mut users = cx.catalog.dependents(Dependency::Column(table.id, column.id));
    users.retain(|it| !matches!(it, Dependent::Of(_, Piece::Constraint(_) | Piece::Index(_))));
    if !users.is_empty() {
        drop::fail_for_dependents(cx, &users, |names| {
            format!("the type of `{label}` cannot be changed: it is used by {names}")
        })
        .help("drop what uses it, change the type, then create that again");
    }
    let default = column.default.as_ref().or(column.generated.as_ref());
    if let Some(from) = default
        .and_then(|it| it.ty.as_deref())
        .filter(|it| !casts::between(cx.catalog, it, to).may_assign())
    {
        cx.fail(
            Cause::Types,
            format!("the default of `{label}` is of type {from}, which does not convert to {to}"),
        )
        .help("DROP DEFAULT first, and set a new one after; USING does not apply to it")
        .because(column.origin.as_ref().map(|it| &it.at), table.addition_of(column));
    }
    let is_ordered = |it: &crate::catalog::Index| {
        it.has_key(column.id) && it.method.as_deref().is_none_or(|it| it == "btree")
    };
    if let Some(index) = table
        .indexes
        .iter()
        .find(|it| is_ordered(it))
        .filter(|_| !to.array && to.user.is_none() && builtins::is_unordered(&to.name))
    {
        cx.fail(
            Cause::Types,
            format!("index `{}` cannot be rebuilt, because {to} has no ordering", index.name),
        )
        .because(Some(&index.at), format!("`{}` was created", index.name));
    }
    // These compare the column with a literal that has its old type.
    let conditions = table.checks().map(|(it, check)| (&it.name, &it.at, check));
    let conditions = conditions.chain(
        table.indexes.iter().filter_map(|it| Some((&it.name, &it.at, it.predicate.as_ref()?))),
    );
    let compares = |it: &crate::catalog::Fact| {
        it.column() == column.id && !matches!(it, crate::catalog::Fact::NotNull(_))
    };
    for (name, at, _) in conditions.filter(|it| it.2.facts.iter().any(compares)) {
        if !casts::are_comparable(cx.catalog, &column.ty, to) && !column.ty.is(&["varchar"]) {
            cx.fail(
                Cause::Types,
                format!("`{name}` compares `{label}` with a value of type {}", column.ty),
            )
            .help(format!("drop `{name}` first, and add it again after"))
            .because(Some(at), format!("`{name}` was created"));
        }
    }
}

/// The types that the value goes through, if USING does nothing but cast the column.
fn cast_chain(cx: &Context<'_>, column: &Column, using: Option<&Expr>) -> Option<Vec<DataType>> {
    match using.map(|it| &it.kind) {
        None => Some(vec![column.ty.clone()]),
        Some(ExprKind::Column(path)) if path.name.text == column.name => {
            Some(vec![column.ty.clone()])
        }
        Some(ExprKind::Cast(inner, ty)) => {
            let mut chain = cast_chain(cx, column, Some(inner))?;
            chain.push(typing::spelt_type(cx, ty));
            Some(chain)
        }
        Some(_) => None,
    }
}

/// Checks the conversion and records its work. True if it rewrites the table.
fn convert(
    cx: &mut Context<'_>,
    before: &Relation,
    table: &Relation,
    column: &Column,
    to: &DataType,
    using: Option<&Expr>,
) -> bool {
    let (from, label) = (&column.ty, table.column_label(column));
    let since = format!("`{label}` is {from} since here");
    let given = using.map_or_else(
        || from.clone(),
        |it| Resolver::over(cx, if before.partial { table } else { before }, &[]).expr(it),
    );
    match casts::between(cx.catalog, &given, to) {
        Cast::Unknown if using.is_none() => {
            cx.emit(crate::effects::EffectKind::Unknown {
                message: format!("we do not know whether {from} converts to {to}"),
                quiet: true,
            });
        }
        cast if !cast.may_assign() => {
            let via = if cast == Cast::None { "::text" } else { "" };
            let name = cx.catalog.quote(&column.name);
            let clause = format!("USING {name}{via}::{}", cx.catalog.sql_type(to));
            let fix = using.is_none().then(|| crate::fixes::add_using(cx.here(), &clause));
            let help = if using.is_some() {
                format!("cast the result of USING to {to}")
            } else {
                format!("add `{clause}`")
            };
            cx.fail(
                Cause::Types,
                format!("`{label}` does not convert from {given} to {to} by itself"),
            )
            .help(help)
            .because(column.typed_at(), since.clone())
            .fixes
            .extend(fix);
        }
        _ => {}
    }
    let in_utc = cx.since(12)
        && cx.session.setting("timezone").is_none_or(|it| {
            matches!(it, "utc" | "etc/utc" | "gmt" | "0" | "default" | "local" | "")
        });
    let mut chain = cast_chain(cx, column, using);
    chain.iter_mut().for_each(|it| it.push(to.clone()));
    let is_free = chain.as_ref().is_some_and(|it| {
        it.windows(2).all(|step| casts::is_free(cx.catalog, &step[0], &step[1], in_utc))
    });
    if is_free || column.is_virtual() {
        if casts::changes_zone_only(from, to) {
            cx.emit(crate::effects::EffectKind::Assumes(
                "the session's time zone is UTC; in any other, the table is rewritten",
            ));
        }
        return false;
    }
    let reason = if from == to || chain.is_none() {
        "the USING expression copies every row".to_owned()
    } else {
        format!("{from} to {to} copies every row")
    };
    if let Some(effect) = cx.rewrite(table, Task::ChangeType { to: to.to_string() }, reason) {
        effect.because(column.typed_at(), since);
    }
    let is_cast_to_it = chain.as_ref().is_some_and(|it| it.len() > 2 && it[it.len() - 2] == *to);
    let reads_nothing = using.is_some_and(|it| {
        !it.any(&|it| matches!(it.kind, ExprKind::Column(_) | ExprKind::Other(_)))
    });
    let damage = if reads_nothing {
        Some("replaces")
    } else {
        casts::damage(from, to, is_cast_to_it).filter(|_| chain.is_some())
    };
    if let Some(damage) =
        damage.filter(|_| cx.holds_old_values(table, column) && !cx.is_copied(column))
    {
        cx.lose(table, LossKind::Values(format!("{damage} the values of `{label}`")))
            .because(column.typed_at(), format!("`{label}` is {from} since here"));
    } else if chain.is_some()
        && casts::may_not_fit(cx.catalog, from, to)
        && !cx.is_new(column.origin.as_ref())
    {
        cx.may_fail(table, format!("it fails if a value of `{label}` does not fit {to}"));
    }
    true
}

/// Without a rewrite, what is defined over the column is still made again.
fn recheck(cx: &mut Context<'_>, table: &Relation, column: &Column, keeps_order: bool) {
    let is_rebuilt = |it: &&crate::catalog::Index| {
        it.uses(column.id)
            && (it.predicate.is_some()
                || it.columns().is_none()
                || table.is_partitioned()
                || (it.has_key(column.id) && !keeps_order))
    };
    let index = table
        .indexes
        .iter()
        .find(is_rebuilt)
        .map(|it| (format!("index `{}` is built again", it.name), &it.name, &it.at));
    let mut checks = table.checks().filter(|(it, check)| it.valid && check.uses_column(column.id));
    let check = checks.next().map(|(it, _)| {
        (format!("check `{}` is tried again on every row", it.name), &it.name, &it.at)
    });
    if let Some((reason, name, at)) = index.or(check)
        && let Some(effect) = cx.scan(table, Task::Recheck, reason)
    {
        effect.because(Some(at), format!("`{name}` was created"));
    }
}

/// Foreign keys are made again once every column of the statement has its new type.
pub(super) fn recheck_foreign_keys(cx: &mut Context<'_>, before: &Relation) {
    let retyped = std::mem::take(&mut cx.session.retyped);
    let Some(table) = cx.current(before.id).filter(|_| !retyped.is_empty()) else { return };
    let own = table
        .foreign_keys()
        .filter(|it| it.1.table != table.id)
        .map(|(it, key)| (table.clone(), it.clone(), key.clone()));
    let is_touched = |key: &ForeignKey| {
        retyped.iter().any(|it| key.columns.contains(&it.0) || key.referenced.contains(&it.0))
    };
    for (child, constraint, key) in
        own.chain(cx.catalog.keys_to(table.id)).filter(|it| is_touched(&it.2)).collect::<Vec<_>>()
    {
        let Some(parent) = cx.current(key.table) else { continue };
        cx.lock(&child, Lock::AccessExclusive);
        cx.lock(&parent, Lock::AccessExclusive);
        cx.distrust_if_uncertain(&child);
        let columns = |of: &Relation, ids: &[Id]| {
            ids.iter().filter_map(|&it| of.column_by_id(it).cloned()).collect::<Vec<_>>()
        };
        if !key.referenced.is_empty() {
            constraints::check_key_types(
                cx,
                (&child, &columns(&child, &key.columns)),
                (&parent, &columns(&parent, &key.referenced)),
            );
        }
        if constraint.valid && retyped.iter().any(|it| it.1) {
            constraints::scan_referenced(
                cx,
                &table,
                if child.id == table.id { parent.id } else { child.id },
            );
        }
    }
}
