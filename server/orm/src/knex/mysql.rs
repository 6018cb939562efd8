//! The changes for which Knex asks MySQL about a column, and defines it anew from the answer.

use forewarn_base::TextRange;
use forewarn_schema::{ColumnOutline, Reach};

use super::advice;
use super::spelling::Spelling;
use crate::writer::Writer;

pub(super) enum Edit {
    Rename(String),
    NotNull(bool),
}

pub(super) fn redefine(
    out: &mut Writer,
    spelling: Spelling,
    range: TextRange,
    (table, name): (&str, &str),
    edit: &Edit,
) {
    let outline = out.table(table);
    let is_certain =
        outline.as_ref().map_or_else(|| out.schema().is_complete(), |it| it.is_certain);
    let column = outline
        .as_ref()
        .and_then(|it| it.columns.iter().find(|it| it.name.eq_ignore_ascii_case(name)));
    let column = column.filter(|it| !it.ty.is_empty());
    if column.is_none() && !is_certain {
        let reason = format!("Knex defines `{name}` anew from what it is, which is not known");
        return out.unknown(range, reason, Reach::Tables(vec![table.to_owned()]));
    }
    if let Some(fault) = column.and_then(|it| fault(it, edit)) {
        let reason =
            format!("Knex defines `{name}` anew, and sends invalid SQL for {fault}: use `alter`");
        return if is_certain {
            out.refuse(range, reason)
        } else {
            out.unknown(range, reason, Reach::Nothing)
        };
    }
    // A column that is missing fails, whatever it is said to be.
    let missing = || "int".to_owned();
    let change = match edit {
        Edit::Rename(new) => format!(
            "CHANGE {} {} {}",
            out.name(name),
            out.name(new),
            column.map_or_else(missing, renamed)
        ),
        Edit::NotNull(not_null) => {
            format!(
                "MODIFY {} {}",
                out.name(name),
                column.map_or_else(missing, |it| with_nullability(it, *not_null))
            )
        }
    };
    let table = Spelling { snake_case: None, ..spelling }.name(table);
    out.send(range, format!("ALTER TABLE {table} {change}"));
    advice::give(out, advice::REDEFINE);
}

fn fault(column: &ColumnOutline, edit: &Edit) -> Option<&'static str> {
    let text = column.default.as_ref().and_then(|it| it.strip_prefix('\'')?.strip_suffix('\''));
    if text.is_some_and(|it| it.contains('\'')) {
        return Some("a default with a quote in it");
    }
    let has_values = column.ty.starts_with("enum") || column.ty.starts_with("set");
    (has_values && matches!(edit, Edit::NotNull(_))).then_some("a type with a list of values")
}

/// Knex quotes whatever the default is, CURRENT_TIMESTAMP too.
fn quoted(default: &str) -> String {
    match default {
        _ if default.starts_with('\'') || default.eq_ignore_ascii_case("null") => {
            default.to_owned()
        }
        _ if default.eq_ignore_ascii_case("true") => "'1'".to_owned(),
        _ if default.eq_ignore_ascii_case("false") => "'0'".to_owned(),
        _ => format!("'{}'", default.replace('\'', "''")),
    }
}

fn renamed(column: &ColumnOutline) -> String {
    let Some(default) = &column.default else { return column.definition.clone() };
    column.definition.replacen(
        &format!("DEFAULT {default}"),
        &format!("DEFAULT {}", quoted(default)),
        1,
    )
}

/// Of the type, Knex keeps only its name and a length in characters: no sign, scale or precision.
fn with_nullability(column: &ColumnOutline, not_null: bool) -> String {
    let name = column.ty.split([' ', '(']).next().unwrap_or_default();
    let ty = match name {
        "char" | "varchar" | "binary" | "varbinary" => &column.ty,
        // It asks for `text(65535)`, which needs more than a `text` holds.
        "text" => "mediumtext",
        _ => name,
    };
    let default = column.default.as_deref().filter(|it| !it.eq_ignore_ascii_case("null"));
    let default = default.map(|it| format!(" DEFAULT {}", quoted(it))).unwrap_or_default();
    format!("{ty} {}{default}", if not_null { "NOT NULL" } else { "NULL" })
}
