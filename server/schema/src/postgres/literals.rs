//! Literals and defaults against the types that they are stored as.

use std::sync::Arc;

use forewarn_sql::ast::{Expr, ExprKind, Volatility};

use super::casts::{self, INTEGERS};
use crate::catalog::{DataType, Expression};
use crate::effects::Cause;
use crate::replay::Context;
use crate::resolve::Resolver;

fn is_valid(text: &str, ty: &DataType) -> bool {
    let text = text.trim();
    let is_prefix = |word: &str| !text.is_empty() && word.starts_with(&text.to_ascii_lowercase());
    match ty.name.as_str() {
        _ if ty.array => text.starts_with('{') || text.starts_with('[') && text.contains('='),
        _ if ty.is(&INTEGERS) => {
            text.replace('_', "").parse::<i64>().is_ok()
                || text.starts_with(['0']) && text.contains(['x', 'o', 'b'])
        }
        "numeric" | "real" | "double precision" => {
            text.replace('_', "").parse::<f64>().is_ok() || text.starts_with("0x")
        }
        "boolean" => {
            ["true", "false", "yes", "no", "on", "off", "1", "0"].iter().any(|it| is_prefix(it))
        }
        "inet" => text.contains(['.', ':']),
        "uuid" => text.chars().filter(char::is_ascii_hexdigit).count() == 32,
        "json" | "jsonb" => {
            serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
                || text.len() > 200
                || text.contains('\\')
        }
        "date" | "timestamp" | "timestamptz" => {
            (text.len() > 4 || text.contains(char::is_alphabetic)) && !text.starts_with("0000-00")
        }
        _ => true,
    }
}

/// Fails a string literal that the type refuses.
pub(crate) fn check_literal(cx: &mut Context<'_>, value: &Expr, ty: &DataType) {
    let Some(text) = value.as_string() else { return };
    let ty = cx.catalog.base_type(ty);
    // Escapes and placeholders make the value differ from what we read.
    if !cx.text[value.range].trim_start_matches('(').starts_with(['\'', '$'])
        || text.contains("${")
        || text.contains("{{ ")
    {
        return;
    }
    let Some(user) = cx.catalog.user_type(&ty).filter(|_| !ty.array).cloned() else {
        if !is_valid(text, &ty) {
            cx.fail_at(value.range, Cause::Types, format!("`{text}` is not a valid {ty}"));
        }
        return;
    };
    let Some(labels) = user.labels().filter(|_| !user.uncertain) else { return };
    let added = cx
        .session
        .uncommitted_labels
        .iter()
        .find(|it| it.0 == user.id && it.1 == *text)
        .map(|it| cx.locate(it.2));
    if !labels.contains(text) {
        let labels: Vec<String> = labels.iter().map(|it| format!("`{it}`")).collect();
        cx.fail_at(
            value.range,
            Cause::Types,
            format!("enum `{}` has no value `{text}`", user.label()),
        )
        .help(format!("it has {}", crate::quote::listed(&labels)))
        .because(Some(user.at()), format!("`{}` was created", user.label()));
    } else if added.is_some() {
        cx.fail_at(
            value.range,
            Cause::Transaction,
            format!(
                "the new value `{text}` of `{}` cannot be used before its transaction commits",
                user.label()
            ),
        )
        .help("use it in a later migration")
        .because(added.as_ref(), format!("`{text}` is added"));
    }
}

/// Fails a literal that is too long or too big for the column that it is surely stored in.
pub(crate) fn check_fits(cx: &mut Context<'_>, value: &Expr, ty: &DataType) {
    let ty = cx.catalog.base_type(ty);
    let fits = match (&value.kind, ty.name.as_str()) {
        _ if ty.array || cx.text[value.range].contains(['\\', '{']) => true,
        (ExprKind::String(text), "varchar" | "char") => {
            ty.number(0).is_none_or(|it| text.trim_end_matches(' ').chars().count() <= it as usize)
        }
        (ExprKind::Number(digits), "smallint") => {
            digits.parse::<i64>().map_or(true, |it| i16::try_from(it).is_ok())
        }
        (ExprKind::Number(digits), "integer") => {
            digits.parse::<i64>().map_or(true, |it| i32::try_from(it).is_ok())
        }
        _ => true,
    };
    if !fits {
        cx.fail_at(value.range, Cause::Types, format!("the value does not fit {ty}"));
    }
}

/// Fails a value of type `given` that is stored in a column of a type that it does not convert to.
pub(crate) fn check_assignable(cx: &mut Context<'_>, given: &DataType, label: &str, ty: &DataType) {
    if !casts::between(cx.catalog, given, ty).may_assign() {
        cx.fail(Cause::Types, format!("`{label}` is {ty}, but is given a value of type {given}"))
            .help(format!("cast the value to {ty}"));
    }
}

/// The type of a literal that has one.
pub(crate) fn literal_type(value: &Expr) -> DataType {
    match &value.kind {
        ExprKind::Number(digits) => super::typing::number_type(digits),
        ExprKind::Bool(_) => DataType::named("boolean"),
        _ => DataType::default(),
    }
}

pub(super) struct DefaultValue {
    /// None for NULL.
    pub expression: Option<Arc<Expression>>,
    pub volatility: Volatility,
    pub opaque_function: Option<String>,
}

/// Resolves and checks a default for a column or domain of type `ty`.
pub(super) fn default_value(cx: &mut Context<'_>, expr: &Expr, ty: &DataType) -> DefaultValue {
    if expr.any(&|it| matches!(it.kind, ExprKind::Subquery(_))) {
        cx.fail_at(expr.range, Cause::Definition, "a default cannot hold a subquery")
            .help("fill the column with UPDATE");
    } else if expr.any(&|it| it.as_column().is_some()) {
        let help = match expr.as_column() {
            Some(path) if path.name.quoted => "if this is meant as text, put it in single quotes",
            _ => "fill the column with UPDATE, or make it a generated column",
        };
        cx.fail_at(expr.range, Cause::Definition, "a default cannot refer to a column").help(help);
    }
    if matches!(&expr.kind, ExprKind::Array(items) if items.is_empty()) {
        cx.fail_at(expr.range, Cause::Types, "an empty array has no type of its own")
            .help("write `'{}'`");
    }
    let mut resolver = Resolver::new(cx);
    resolver.lenient = expr.any(&|it| it.as_column().is_some());
    let mut expression = resolver.expression(expr);
    let (volatility, opaque_function) = (resolver.volatility, resolver.opaque_function);
    check_literal(cx, expr, ty);
    match &expression.ty {
        Some(given) if !casts::between(cx.catalog, given, ty).may_assign() => {
            let help = if ty.is(&["boolean"]) {
                "write `true` or `false`".to_owned()
            } else {
                format!("give a value of type {ty}")
            };
            cx.fail_at(
                expr.range,
                Cause::Types,
                format!("the default is of type {given}, which does not convert to {ty}"),
            )
            .help(help);
        }
        // A string takes the column's type, and keeps it when the column's changes.
        None if expr.as_string().is_some() => {
            let base = cx.catalog.base_type(ty);
            expression.uses.extend(base.user.map(crate::catalog::Dependency::Type));
            expression.ty = Some(Box::new(base));
        }
        _ => {}
    }
    DefaultValue {
        expression: (!expr.is_null()).then(|| Arc::new(expression)),
        volatility,
        opaque_function,
    }
}
