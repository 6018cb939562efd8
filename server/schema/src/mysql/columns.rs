//! Column definitions, and what is wrong with one taken alone.

use std::sync::Arc;

use forewarn_sql::ast::{ColumnDef, Expr, ExprKind};
use smol_str::format_smolstr;

use super::charset::{self, Encoding};
use super::literals::{Literal, same_member};
use super::types::{Form, Stored, broken_limit, data_type, is_textual, large_type};
use super::{tokens, unquoted};
use crate::catalog::{Column, Expression, Id, Relation};
use crate::effects::Cause;
use crate::replay::Context;
use crate::resolve::Resolver;

const CLOCKS: [&str; 4] = ["current_timestamp", "now", "localtime", "localtimestamp"];
/// Functions that a replica would compute differently.
const UNSAFE: [&str; 9] = [
    "uuid",
    "uuid_short",
    "rand",
    "random_bytes",
    "sysdate",
    "user",
    "current_user",
    "session_user",
    "system_user",
];
const CHANGING: [&str; 11] = [
    "curdate",
    "current_date",
    "curtime",
    "current_time",
    "utc_date",
    "utc_time",
    "utc_timestamp",
    "connection_id",
    "last_insert_id",
    "database",
    "version",
];

/// The first call in an expression that passes a test, by its name in lower case.
fn find_call(expr: &Expr, test: &dyn Fn(&str, usize) -> bool) -> Option<String> {
    let own = expr.as_call().map(|it| (it.function.name.text.to_lowercase(), it.arguments.len()));
    let own = own.filter(|it| test(&it.0, it.1)).map(|it| it.0);
    own.or_else(|| expr.children().find_map(|it| find_call(it, test)))
}

/// Refuses an expression that may give another value for the same row.
pub(super) fn require_stable(cx: &mut Context<'_>, expr: &Expr, place: &str) {
    let changes = |name: &str, arguments: usize| {
        [&CLOCKS[..], &UNSAFE, &CHANGING].iter().any(|it| it.contains(&name))
            || (name == "unix_timestamp" && arguments == 0)
    };
    if expr.any(&|it| matches!(it.kind, ExprKind::Subquery(_))) {
        cx.refuse(format!("{place} cannot hold a subquery")).help("use a trigger");
    } else if let Some(name) = find_call(expr, &changes) {
        cx.refuse(format!("{place} cannot call `{name}`, whose value changes"))
            .help("use a trigger");
    }
}

/// The words of a definition that are not its name, and not in brackets.
fn has_word(cx: &Context<'_>, definition: &ColumnDef, word: &str) -> bool {
    let mut depth = 0;
    tokens(cx, definition.range).iter().skip(2).any(|it| {
        depth += i32::from(it.is("(")) - i32::from(it.is(")"));
        depth == 0 && it.is(word)
    })
}

pub(super) fn is_serial(definition: &ColumnDef) -> bool {
    definition.ty.as_ref().is_some_and(|it| it.spelling == "serial")
}

/// A column without its expressions, which may name columns that come later.
pub(super) fn build(cx: &mut Context<'_>, table: &Relation, definition: &ColumnDef) -> Column {
    let mut column =
        cx.new_column(definition, definition.ty.as_ref().map(data_type).unwrap_or_default());
    column.auto_increment |= is_serial(definition);
    column.invisible = has_word(cx, definition, "invisible");
    column.zerofill = has_word(cx, definition, "zerofill");
    column.not_null |= column.auto_increment && !definition.null;
    charset::check(cx, column.charset.as_deref(), column.collation.as_deref());
    let spelling = definition.ty.as_ref().map_or("", |it| &it.spelling);
    if is_textual(&column.ty) {
        if spelling.starts_with('n') {
            column.charset = Some("utf8mb3".into());
        }
        if column.collation.is_none() && has_word(cx, definition, "binary") {
            let encoding = Encoding::of(table, &column);
            if encoding.charset != "binary" {
                let collation = format_smolstr!("{}_bin", encoding.charset);
                Encoding { collation, ..encoding }.give_to(&mut column);
            }
        }
    }
    if let Some(length) = column.ty.number(0).filter(|_| column.ty.is(&["text", "blob"])) {
        let width = Stored::of(table, &column).encoding.width();
        column.ty = large_type(&column.ty.name, u64::from(length) * u64::from(width));
    }
    check_type(cx, &Stored::of(table, &column));
    check_automatic(cx, &column, definition);
    column
}

fn check_type(cx: &mut Context<'_>, stored: &Stored<'_>) {
    let Column { name, ty, .. } = stored.column;
    if let Some(limit) = broken_limit(ty) {
        cx.refuse(format!("`{name}` cannot be {ty}: {limit}"));
    }
    let is_too_fine = stored.form.is_number() && ty.number(1) > Some(30);
    if !cx.catalog.is_mariadb()
        && (is_too_fine || (stored.form == Form::Year && ty.number(0).is_some_and(|it| it != 4)))
    {
        let limit =
            if is_too_fine { "at most 30 digits follow the point" } else { "a YEAR has 4 digits" };
        cx.refuse(format!("`{name}` cannot be {ty}: {limit}"));
    }
    if matches!(stored.form, Form::Enum | Form::Set) && !cx.catalog.server.lenient {
        let is_repeated = |(at, member): &(usize, &smol_str::SmolStr)| {
            ty.arguments[..*at].iter().any(|it| same_member(stored, it, member))
        };
        if let Some((_, member)) = ty.arguments.iter().enumerate().find(is_repeated) {
            cx.fail(Cause::Duplicate, format!("`{name}` has the member `{member}` twice"));
        }
    }
}

/// AUTO_INCREMENT, ON UPDATE and generation, which each rule the others out.
fn check_automatic(cx: &mut Context<'_>, column: &Column, definition: &ColumnDef) {
    let (name, form) = (&column.name, Form::of(&column.ty));
    let has_default = definition.default.as_ref().is_some_and(|it| !it.is_null());
    let counts = match form {
        Form::Float { .. } => !cx.catalog.mysql_since(8, 4, 0),
        other => matches!(other, Form::Integer { .. } | Form::Unknown),
    };
    if column.auto_increment && !counts {
        cx.fail(
            Cause::Types,
            format!("`{name}` is {}, and AUTO_INCREMENT needs an integer", column.ty),
        );
    } else if column.auto_increment && has_default {
        cx.refuse(format!("`{name}` cannot have both AUTO_INCREMENT and a default"));
    }
    let fills_itself =
        definition.default.is_some() || column.auto_increment || column.on_update.is_some();
    if definition.generated.is_some() && fills_itself {
        cx.refuse(format!(
            "generated column `{name}` cannot have a default, AUTO_INCREMENT or ON UPDATE"
        ));
    } else if let Some(clause) = &column.on_update {
        let written = clause.trim_matches(|it: char| !it.is_ascii_digit()).parse().unwrap_or(0);
        check_clock(cx, column, written, "ON UPDATE");
    }
}

fn check_clock(cx: &mut Context<'_>, column: &Column, written: u32, clause: &str) {
    let Column { name, ty, .. } = column;
    match Form::of(ty).clock_precision() {
        _ if cx.catalog.is_mariadb()
            && (clause == "DEFAULT" || ty.is(&["datetime", "timestamp"])) => {}
        Some(digits) if digits != written => {
            let arguments = if digits == 0 { String::new() } else { format!("({digits})") };
            cx.fail(
                Cause::Types,
                format!("`{name}` is {ty}, and its {clause} has another precision"),
            )
            .help(format!("write `{clause} CURRENT_TIMESTAMP{arguments}`"));
        }
        None if Form::of(ty) != Form::Unknown => {
            let message = format!(
                "`{name}` is {ty}, and {clause} CURRENT_TIMESTAMP needs a DATETIME or TIMESTAMP"
            );
            cx.fail(Cause::Types, message);
        }
        _ => {}
    }
}

/// Whether a default is written in brackets, which makes it an expression whatever it holds.
pub(super) fn is_computed(cx: &Context<'_>, default: &Expr) -> bool {
    let clause = tokens(cx, cx.range);
    let keyword = clause.iter().rposition(|it| {
        cx.range.start + it.start < default.range.start && unquoted(it) == "default"
    });
    keyword.and_then(|at| clause.get(at + 1)).is_some_and(|it| it.is("("))
}

/// Checks a default, and gives what the catalog keeps of it. `cx.range` is the clause that holds it.
pub(super) fn default(
    cx: &mut Context<'_>,
    table: &Relation,
    column: &Column,
    expr: &Expr,
) -> Option<Arc<Expression>> {
    let Column { name, ty, .. } = column;
    let is_expression = is_computed(cx, expr);
    if is_expression {
        // Its value is checked only when a row takes it.
    } else if expr.is_null() {
        if column.not_null && !column.auto_increment {
            cx.refuse(format!("`{name}` is NOT NULL, so its default cannot be NULL"))
                .help("leave the default out, or let the column be NULL");
        }
    } else if let Some(call) = expr.as_call().filter(|it| CLOCKS.iter().any(|name| it.is(name))) {
        let digits = call.arguments.first().and_then(|it| cx.text[it.range].parse().ok());
        check_clock(cx, column, digits.unwrap_or(0), "DEFAULT");
    } else if let Some(literal) = Literal::of(expr, cx.text) {
        // A string there is named as refused syntax.
        if is_large(column) && !literal.is_string && !cx.catalog.is_mariadb() {
            cx.refuse(format!("`{name}` is {ty}, which takes a default only in brackets"));
        }

        if let Some(why) = literal.misfit(&Stored::of(table, column), cx.catalog) {
            let value = &cx.text[expr.range];
            let message = format!("`{name}` is {ty}, and cannot default to {value}: {why}");
            cx.fail_at(expr.range, Cause::Types, message);
        }
    }
    let mut resolver = Resolver::over(cx, table, &[]);
    // A bare word is a keyword, or is named as refused syntax.
    resolver.lenient = !is_expression;
    (!expr.is_null()).then(|| Arc::new(resolver.expression(expr)))
}

fn is_large(column: &Column) -> bool {
    matches!(Form::of(&column.ty), Form::Large(_) | Form::Json | Form::Geometry)
}

/// ALTER COLUMN ... SET DEFAULT.
pub(super) fn set_default(cx: &mut Context<'_>, table: &Relation, column: &Column, expr: &Expr) {
    let Column { name, ty, .. } = column;

    let is_constant = expr.as_call().is_none();
    if cx.catalog.is_mariadb() {
        // It takes a default on any column.
    } else if column.generated.is_some() {
        cx.refuse(format!("generated column `{name}` cannot have a default"));
    } else if is_large(column) && is_constant && !cx.catalog.server.lenient {
        cx.refuse(format!("`{name}` is {ty}, which SET DEFAULT cannot give a constant"))
            .help("restate the column with MODIFY, and put its default in brackets");
        return;
    }
    let default = default(cx, table, column, expr);
    cx.catalog.edit_column(table.id, column.id, |it| it.default = default);
}

/// Gives a column its default or generation, once all columns are there.
pub(super) fn complete(cx: &mut Context<'_>, table: Id, column: Id, definition: &ColumnDef) {
    let Some(table) = cx.current(table) else { return };
    let Some(column) = table.column_by_id(column) else { return };
    cx.within(definition.range, |cx| {
        let default = definition.default.as_ref().and_then(|it| default(cx, &table, column, it));
        cx.catalog.edit_column(table.id, column.id, |it| it.default = default);
        if let Some(generated) = definition.generated.as_ref().filter(|_| !cx.catalog.is_mariadb())
        {
            require_stable(cx, &generated.expr, "a generated column");
        }
        crate::portable::complete_column(cx, table.id, definition);
    });
}

/// With the binary log on, as it is by default, old rows cannot be given values that a replica would not repeat.
pub(super) fn check_replicable(cx: &mut Context<'_>, definition: &ColumnDef) {
    let call =
        definition.default.as_ref().and_then(|it| find_call(it, &|name, _| UNSAFE.contains(&name)));
    let is_logged = cx.session.setting("sql_log_bin").is_none_or(|it| matches!(it, "1" | "on"));
    if let Some(name) = call.filter(|_| is_logged && !cx.catalog.is_mariadb()) {
        cx.refuse(format!(
            "a column cannot be added with a default that calls `{name}` while the binary log is on"
        ))
        .help("add the column without it, then set the default with ALTER COLUMN, and backfill");
    }
}
