//! New columns: in CREATE TABLE, and added to a table that has rows.

use std::sync::Arc;

use forewarn_sql::ast::{ColumnDef, ConstraintKind, Expr, ExprKind, IndexKind, Name, Volatility};
use smol_str::format_smolstr;

use super::casts::{self, INTEGERS};
use super::literals::{DefaultValue, default_value};
use super::{naming, typing};
use crate::catalog::{Column, DataType, Dependency, Expression, Id, Relation, RelationKind};
use crate::effects::{Cause, Task};
use crate::replay::Context;
use crate::resolve::Resolver;

const SYSTEM_COLUMNS: [&str; 6] = ["ctid", "xmin", "xmax", "cmin", "cmax", "tableoid"];

/// A column with its default and sequence, yet to be added. Its generation and constraints come later,
/// because they may name columns that follow it.
pub(super) fn define(
    cx: &mut Context<'_>,
    table: &Relation,
    definition: &ColumnDef,
) -> (Column, Option<DefaultValue>) {
    let serial = definition.ty.as_ref().and_then(typing::serial_type);
    let ty = serial
        .clone()
        .or_else(|| definition.ty.as_ref().map(|it| typing::resolve_type(cx, it)))
        .unwrap_or_default();
    let mut column = cx.new_column(definition, ty);
    column.auto_increment = false;
    check_clauses(cx, definition, &column, serial.is_some());
    let mut default = definition.default.as_ref().map(|it| default_value(cx, it, &column.ty));
    column.default = default.as_mut().and_then(|it| it.expression.clone());
    if serial.is_some() || column.identity.is_some() {
        let (sequence, name) = create_owned_sequence(cx, table, &column);
        let text = format_smolstr!("nextval({})", crate::quote::string(&name));
        let ty = Some(Box::new(DataType::named("bigint")));
        let nextval = Expression {
            text,
            uses: vec![Dependency::Relation(sequence)],
            ty,
            ..Expression::default()
        };
        column.default = serial.map(|_| Arc::new(nextval));
        column.not_null = true;
    }
    if column.not_null && cx.since(18) {
        let written = definition.not_null_name.as_ref().map(|it| it.text.clone());
        column.not_null_name =
            Some(written.unwrap_or_else(|| {
                naming::constraint(cx.catalog, table, &column.name, "not_null")
            }));
    }
    (column, default)
}

fn check_clauses(cx: &mut Context<'_>, definition: &ColumnDef, column: &Column, is_serial: bool) {
    let sources = [
        definition.default.is_some(),
        definition.generated.is_some(),
        column.identity.is_some(),
        is_serial,
    ];
    if sources.iter().filter(|it| **it).count() > 1 {
        cx.refuse(format!(
            "`{}` can have only one of a default, a serial type, an identity and a generated value",
            column.name
        ));
    }
    if definition.null && (definition.not_null || is_serial || column.identity.is_some()) {
        cx.refuse(format!("`{}` is declared both NULL and NOT NULL", column.name));
    }
    if column.identity.is_some() {
        check_identity_type(cx, &column.ty);
    }
    if SYSTEM_COLUMNS.contains(&column.name.as_str()) {
        cx.fail_at(
            definition.name.range,
            Cause::Duplicate,
            format!("`{}` is the name of a system column", column.name),
        );
    }
    if column.collation.is_some() {
        check_collatable(cx, &column.ty);
    }
}

pub(super) fn check_identity_type(cx: &mut Context<'_>, ty: &DataType) {
    if ty.is_known() && !ty.is(&INTEGERS) {
        cx.fail(
            Cause::Types,
            format!("an identity column must be smallint, integer or bigint, not {ty}"),
        );
    }
}

pub(super) fn check_collatable(cx: &mut Context<'_>, ty: &DataType) {
    if !casts::are_comparable(cx.catalog, &ty.element(), &DataType::named("text")) {
        cx.fail(Cause::Types, format!("type {ty} takes no collation"));
    }
}

/// The sequence's id, and its name as SQL.
pub(super) fn create_owned_sequence(
    cx: &mut Context<'_>,
    table: &Relation,
    column: &Column,
) -> (Id, String) {
    let name = naming::relation(cx.catalog, table, &column.name, "seq");
    let mut sequence = cx.catalog.new_relation(&table.schema, &name, RelationKind::Sequence);
    sequence.owner = Some((table.id, column.id));
    sequence.origin = column.origin.clone();
    sequence.partial = true;
    let spelt = cx.catalog.sql_name(&sequence.schema, &sequence.name);
    (cx.catalog.insert(sequence), spelt)
}

/// Gives a column the expression that generates it.
pub(super) fn generate(cx: &mut Context<'_>, table: Id, column: &Name, expr: &Expr, stored: bool) {
    let Some(table) = cx.current(table) else { return };
    let Some(column) = table.column(&column.text) else { return };
    let mut resolver = Resolver::over(cx, &table, &[]);
    let expression = resolver.expression(expr);
    let volatility = resolver.volatility;
    let is_generated =
        |id: Id| id == column.id || table.column_by_id(id).is_some_and(|it| it.generated.is_some());
    if volatility > Volatility::Immutable
        || expr.any(&|it| matches!(it.kind, ExprKind::Subquery(_)))
    {
        cx.fail_at(
            expr.range,
            Cause::Definition,
            "the expression of a generated column must be immutable",
        )
        .help("fill the column from a trigger");
    } else if expression.columns().any(is_generated) {
        cx.fail_at(
            expr.range,
            Cause::Definition,
            "a generated column cannot use a generated column",
        );
    } else if let Some(given) =
        expression.ty.as_ref().filter(|it| !casts::between(cx.catalog, it, &column.ty).may_assign())
    {
        cx.fail_at(
            expr.range,
            Cause::Types,
            format!("the expression is of type {given}, which does not convert to {}", column.ty),
        );
    }
    cx.catalog.edit_column(table.id, column.id, |it| {
        (it.generated, it.stored) = (Some(Arc::new(expression)), stored)
    });
}

/// Finishes what `define` began.
pub(super) fn complete(cx: &mut Context<'_>, table: Id, definition: &ColumnDef) {
    if let Some(generated) = &definition.generated {
        generate(cx, table, &definition.name, &generated.expr, generated.stored.unwrap_or(false));
    }
    cx.refer_to_column(table, &definition.name);
}

/// ADD COLUMN, without the column's constraints. False if nothing was added.
pub(super) fn add(
    cx: &mut Context<'_>,
    table: &Relation,
    definition: &ColumnDef,
    if_not_exists: bool,
) -> bool {
    if !cx.claim_column(table, &definition.name, if_not_exists) {
        return false;
    }
    let (column, default) = define(cx, table, definition);
    cx.catalog.push_column(table.id, column.clone());
    complete(cx, table.id, definition);
    let Some(column) = cx.current(table.id).and_then(|it| it.column_by_id(column.id).cloned())
    else {
        return false;
    };
    fill(cx, table, &column, default.as_ref(), definition);
    cx.catalog.reindex(table.id);
    true
}

/// What it takes to give the rows that are there a value.
fn fill(
    cx: &mut Context<'_>,
    table: &Relation,
    column: &Column,
    default: Option<&DefaultValue>,
    definition: &ColumnDef,
) {
    let label = table.column_label(column);
    let of_domain =
        cx.catalog.domains(&column.ty).find_map(|it| it.default.as_ref()).map(|it| it.1);
    let volatility = default.map(|it| it.volatility).or(of_domain);
    let is_filled = column.fills_itself() || (of_domain.is_some() && default.is_none());
    let has_key = |kinds: &[IndexKind]| {
        definition.constraints.iter().any(
            |it| matches!(&it.kind, ConstraintKind::Index(index) if kinds.contains(&index.kind)),
        )
    };
    if column.identity.is_some() || (column.default.is_some() && default.is_none()) {
        cx.rewrite(table, Task::FillSequence, "numbering the rows copies every one");
    } else if column.stored {
        cx.rewrite(table, Task::FillGenerated, "storing the generated value copies every row");
    } else if volatility == Some(Volatility::Volatile) {
        cx.rewrite(table, Task::FillDefault, "a volatile default is computed for every row");
    } else if column.default.is_some() && !cx.since(11) {
        cx.rewrite(
            table,
            Task::FillDefault,
            "before PostgreSQL 11, a default is written to every row",
        );
    } else if cx.catalog.is_constrained_domain(&column.ty) {
        cx.rewrite(
            table,
            Task::CheckDomain,
            format!("checking the constraints of {} copies every row", column.ty),
        );
    } else if let Some(function) =
        default.and_then(|it| it.opaque_function.as_ref()).filter(|_| !cx.is_empty(table))
    {
        cx.unknown(format!(
            "it rewrites `{}` if `{function}` is volatile, which we cannot tell",
            table.label()
        ));
    } else if column.not_null && (!is_filled || column.is_virtual()) {
        cx.scan(table, Task::SetNotNull, "NOT NULL is checked on every row");
    }
    let is_required = column.not_null
        || has_key(&[IndexKind::Primary])
        || cx.catalog.domains(&column.ty).any(|it| it.not_null);
    if is_required && !is_filled && table.holds_rows() {
        cx.fail_with_rows(
            table,
            format!(
                "`{label}` is NOT NULL and has no default, so the rows that are there get no value"
            ),
        )
        .help("give it a default; or add it as nullable, backfill it, then set NOT NULL");
    } else if let Some(value) = definition.default.as_ref().filter(|it| !it.is_null()) {
        super::check_fits(cx, value, &column.ty);
        if default
            .is_some_and(|it| it.volatility < Volatility::Volatile && it.opaque_function.is_none())
        {
            let stored = crate::resolve::literal(value).filter(|it| !may_round(it, &column.ty));
            cx.session.uniform_columns.push((column.id, stored.unwrap_or_default()));
        }
    }
}

/// Whether a column of this type may hold another number than the one that it is given.
fn may_round(literal: &str, ty: &DataType) -> bool {
    let keeps_all = ty.is(&["text", "varchar"]) || ty.is(&["numeric"]) && ty.arguments.is_empty();
    let rounds_tens = ty.arguments.iter().any(|it| it.starts_with('-'));
    literal.parse::<f64>().is_ok_and(|it| !keeps_all && (it.fract() != 0.0 || rounds_tens))
}

/// Gives a child table a column of its parent.
pub(super) fn inherit(cx: &mut Context<'_>, child: Id, parent: &Relation, column: &Column) {
    let Some(table) = cx.current(child) else { return };
    if table.column(&column.name).is_none() {
        let copy = Column { id: cx.catalog.fresh_id(), inherited: true, ..column.clone() };
        let generated = copy
            .generated
            .as_ref()
            .map(|it| Arc::new(it.moved(child, &counterpart(parent, &table))));
        cx.catalog.push_column(child, Column { generated, ..copy });
    }
}

/// Finds a column of one table in another, by its name.
pub(crate) fn counterpart<'a>(from: &'a Relation, to: &'a Relation) -> impl Fn(Id) -> Id + 'a {
    |id| to.column(from.column_name(id)).map_or(id, |it| it.id)
}
