//! INSERT, UPDATE and DELETE: what SQLite checks beyond the names in them.

use forewarn_sql::ast::{Expr, ExprKind, Insert, Query, QueryBody, StatementKind, Verb};

use super::{Harm, children, copies, create, stored};
use crate::catalog::{Column, Dependent, Piece, Relation};
use crate::effects::{Cause, EffectKind};
use crate::portable;
use crate::replay::Context;

pub(super) fn apply(cx: &mut Context<'_>, statement: &StatementKind, query: &Query) {
    let Some(path) = stored::written_table(query) else { return portable::apply(cx, statement) };
    if ["sqlite_master", "sqlite_schema"].iter().any(|it| path.name.text.eq_ignore_ascii_case(it)) {
        return edit_schema(cx);
    }
    let Some(table) = cx.find_relation(path) else { return portable::apply(cx, statement) };
    let (event, first_effect) = (event_of(query), cx.effects.len());
    check_triggers(cx, &table, event);
    if let QueryBody::Modify(modify) = &query.body
        && modify.verb == Verb::Delete
        && modify.filter.is_none()
        && !query.limited
    {
        children::empty_parent(cx, &table, "emptying");
    }
    let copied_before = cx.session.copied.len();
    portable::apply(cx, statement);
    let QueryBody::Insert(insert) = &query.body else { return };
    check_keys(cx, &table);
    let is_judged = cx.effects[first_effect..]
        .iter()
        .any(|it| matches!(it.kind, EffectKind::Fails { .. } | EffectKind::FailsWithRows { .. }));
    let Some(rows) = &insert.rows else { return };
    if let QueryBody::Values(rows) = &rows.body {
        return rows.iter().for_each(|row| check_types(cx, &table, insert, row));
    }
    if !is_judged && !check_copy(cx, &table, insert, rows) {
        cx.session.copied.truncate(copied_before);
    } else if cx.is_new(table.origin.as_ref()) {
        copies::note_selection(cx, rows, table.id);
    } else {
        copies::note_split_rebuild(cx, rows, &table);
    }
}

fn edit_schema(cx: &mut Context<'_>) {
    if cx.catalog.pragmas.writable_schema {
        cx.unknown("it edits the text of the schema");
        let here = cx.here();
        cx.catalog.distrust_all(&here);
    } else {
        cx.refuse("SQLite's schema table may not be modified")
            .help("rebuild the table that is to change");
    }
}

fn event_of(query: &Query) -> &'static str {
    match &query.body {
        QueryBody::Modify(modify) if modify.verb == Verb::Delete => "delete",
        QueryBody::Modify(_) => "update",
        _ => "insert",
    }
}

/// The triggers that a statement may fire are compiled with it.
fn check_triggers(cx: &mut Context<'_>, table: &Relation, event: &str) {
    let mut is_handled = false;
    for trigger in &table.triggers {
        let words = forewarn_sql::lex(&trigger.definition.text, cx.catalog.dialect());
        let mut from_event = words.skip_while(|it| !it.is_any(&["insert", "update", "delete"]));
        if !from_event.next().is_some_and(|it| it.is(event)) {
            continue;
        }
        is_handled = true;
        let is_for_some_columns = from_event.next().is_some_and(|it| it.is("of"));
        let object = Dependent::Of(table.id, Piece::Trigger(trigger.name.clone()));
        if let Some(fault) = stored::fault(cx.catalog, &object).filter(|_| !is_for_some_columns) {
            cx.fail(
                Cause::Dependents,
                format!("it fires trigger `{}`, in which {}", trigger.name, fault.message),
            )
            .help("drop the trigger first, and create it again afterwards")
            .because(Some(&trigger.at), "the trigger was created");
        }
    }
    if table.query.is_some() && !is_handled && !cx.catalog.unseen_triggers {
        cx.refuse(format!(
            "`{}` is a view with no INSTEAD OF {} trigger",
            table.label(),
            event.to_uppercase()
        ))
        .help("write to the table under it");
    }
}

fn check_keys(cx: &mut Context<'_>, table: &Relation) {
    for (constraint, key) in
        table.foreign_keys().filter(|_| cx.enforces_keys() == Some(true)).collect::<Vec<_>>()
    {
        if let Some(fault) = children::fault(cx.catalog, key) {
            cx.fail(
                Cause::Dependents,
                format!("a foreign key of `{}` cannot be enforced: {fault}", table.label()),
            )
            .because(Some(&constraint.at), "the foreign key was created");
        }
    }
}

fn targets<'a>(table: &'a Relation, insert: &Insert) -> Vec<&'a Column> {
    match insert.columns.as_slice() {
        [] => table.columns.iter().filter(|it| it.generated.is_none()).collect(),
        names => {
            names.iter().map(|it| table.column(&it.text)).collect::<Option<_>>().unwrap_or_default()
        }
    }
}

/// Whether a STRICT table or a row id cannot take a literal for the column's type.
pub(super) fn is_wrong_type(
    cx: &Context<'_>,
    table: &Relation,
    column: &Column,
    value: &Expr,
) -> bool {
    if table.option("strict").is_none() && !create::is_row_id(table, column) {
        return false;
    }
    let is_numeric = column.ty.is(&["int", "integer", "real"]);
    match &value.kind {
        _ if matches!(cx.words(value.range)[..], [only] if only.text.starts_with(['x', 'X']) && only.text.ends_with('\'')) => {
            is_numeric || column.ty.is(&["text"])
        }
        ExprKind::String(text) if is_numeric => text.trim().parse::<f64>().is_err(),
        ExprKind::String(_) | ExprKind::Number(_) | ExprKind::Bool(_) => column.ty.is(&["blob"]),
        _ => false,
    }
}

fn check_types(cx: &mut Context<'_>, table: &Relation, insert: &Insert, row: &[Expr]) {
    for (column, value) in targets(table, insert).into_iter().zip(row) {
        if is_wrong_type(cx, table, column, value) && table.triggers.is_empty() {
            let message =
                format!("`{}` takes only {} values", table.column_label(column), column.ty);
            cx.fail_at(value.range, Cause::Types, message);
        }
    }
}

/// Checks the NOT NULL columns that a query fills. False if OR IGNORE then skips every row.
fn check_copy(cx: &mut Context<'_>, table: &Relation, insert: &Insert, rows: &Query) -> bool {
    let (QueryBody::Select(select), targets) = (&rows.body, targets(table, insert)) else {
        return true;
    };
    let (fields, _) = copies::outputs(cx, rows);
    let Some(source) = copies::whole_source(cx, rows).and_then(|it| cx.current(it)) else {
        return true;
    };
    if select.from.len() == 1 {
        let names = select.outputs.iter().filter_map(|it| it.expr.as_column());
        names.for_each(|path| _ = Harm::check_quoted(cx, &source, path));
    }
    let lines_up = fields.complete && fields.all.len() == targets.len();
    let is_checked = |it: &&Column| {
        it.not_null
            && it.generated.is_none()
            && !create::is_row_id(table, it)
            && table.null_clause(it).is_none()
    };
    for column in table.columns.iter().filter(is_checked).filter(|_| !targets.is_empty()) {
        let at = targets.iter().position(|it| it.id == column.id);
        let from =
            at.filter(|_| lines_up).and_then(|at| source.column_by_id(fields.all[at].column?.1));
        let written =
            at.filter(|_| select.outputs.len() == targets.len()).map(|at| &select.outputs[at].expr);
        let is_null = match at {
            None => column.default.is_none(),
            Some(_) => {
                written.is_some_and(Expr::is_null) || from.is_some_and(|it| cx.is_all_null(it))
            }
        };
        let label = table.column_label(column);
        match (is_null, insert.lenient) {
            (true, true) if cx.words(cx.range).iter().any(|it| it.is("ignore")) => return false,
            (true, false) if table.triggers.is_empty() => {
                cx.fail_with_rows(
                    &source,
                    format!("it gives no value for `{label}`, which is NOT NULL"),
                )
                .help("select a value for it, or give it a default")
                .because(column.origin.as_ref().map(|it| &it.at), table.addition_of(column));
            }
            (false, false) if let Some(from) = from.filter(|it| may_be_null(cx, &source, it)) => {
                cx.may_fail(
                    &source,
                    format!("it fails if `{}` is NULL in any row", source.column_label(from)),
                );
            }
            _ => {}
        }
    }
    true
}

fn may_be_null(cx: &Context<'_>, table: &Relation, column: &Column) -> bool {
    !column.not_null
        && !cx.session.written.contains(&column.id)
        && !table.primary_key().is_some_and(|it| it.has_key(column.id))
}
