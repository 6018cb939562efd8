//! The names that PostgreSQL gives to what a statement leaves unnamed.

use forewarn_sql::MAX_POSTGRES_NAME_BYTES;
use forewarn_sql::ast::{Expr, ExprKind, IndexDef};
use smol_str::{SmolStr, format_smolstr};

use crate::catalog::{Catalog, Relation};

/// `table_columns_label`, with the longer of the first two cut until the whole fits.
fn compose(table: &str, columns: &str, label: &str) -> SmolStr {
    let room = MAX_POSTGRES_NAME_BYTES - label.len() - 1 - usize::from(!columns.is_empty());
    let (mut first, mut second) = (table.len(), columns.len());
    while first + second > room {
        if first > second { first -= 1 } else { second -= 1 }
    }
    let (table, columns) = (
        &table[..table.floor_char_boundary(first)],
        &columns[..columns.floor_char_boundary(second)],
    );
    if columns.is_empty() {
        format_smolstr!("{table}_{label}")
    } else {
        format_smolstr!("{table}_{columns}_{label}")
    }
}

fn first_free(
    table: &Relation,
    columns: &str,
    label: &str,
    is_taken: impl Fn(&str) -> bool,
) -> SmolStr {
    let numbered = (1..).map(|number| compose(&table.name, columns, &format!("{label}{number}")));
    let mut candidates = std::iter::once(compose(&table.name, columns, label)).chain(numbered);
    candidates.find(|it| !is_taken(it)).unwrap_or_default()
}

/// Constraint names are chosen to be unique in the schema. They start with the table's name, so
/// it is enough to look at the tables that ever had that name.
fn names_constraint(catalog: &Catalog, table: &Relation, name: &str) -> bool {
    table.has_constraint(name)
        || catalog
            .ever_named(&table.name)
            .any(|it| it.schema == table.schema && it.has_constraint(name))
}

pub(super) fn constraint(
    catalog: &Catalog,
    table: &Relation,
    columns: &str,
    label: &str,
) -> SmolStr {
    first_free(table, columns, label, |name| names_constraint(catalog, table, name))
}

/// For an index or a sequence.
pub(super) fn relation(catalog: &Catalog, table: &Relation, columns: &str, label: &str) -> SmolStr {
    first_free(table, columns, label, |name| {
        catalog.relation_in(&table.schema, name).is_some()
            || catalog.index_in(&table.schema, name).is_some()
            || (!matches!(label, "idx" | "seq") && names_constraint(catalog, table, name))
    })
}

fn key_name(expr: &Expr) -> Option<SmolStr> {
    match &expr.kind {
        ExprKind::Column(path) => Some(path.name.text.clone()),
        ExprKind::Call(call) if call.is("trim") => Some("btrim".into()),
        ExprKind::Call(call) => Some(call.function.name.text.clone()),
        ExprKind::Cast(inner, ty) => {
            key_name(inner).or_else(|| Some(super::builtins::catalog_name_of(&ty.spelling).into()))
        }
        ExprKind::Case { .. } => Some("case".into()),
        _ => None,
    }
}

/// The middle of an index's name.
pub(super) fn index_columns(index: &IndexDef) -> String {
    let keys = index.keys.iter().map(|it| key_name(&it.expr).unwrap_or_else(|| "expr".into()));
    let mut names: Vec<SmolStr> = Vec::new();
    for name in keys.chain(index.include.iter().map(|it| it.text.clone())) {
        let mut candidates = std::iter::once(name.clone())
            .chain((1..).map(|number| format_smolstr!("{name}{number}")));
        names.extend(candidates.find(|it| !names.contains(it)));
    }
    names.join("_")
}

/// What the sequence of a serial or identity column is called, if that name is free.
pub(crate) fn sequence_name(table: &Relation, column: &crate::catalog::Column) -> SmolStr {
    compose(&table.name, &column.name, "seq")
}

/// What an unnamed check is called. `column` is empty unless it reads exactly one.
pub(crate) fn check_name(catalog: &Catalog, table: &Relation, column: &str) -> SmolStr {
    constraint(catalog, table, column, "check")
}
