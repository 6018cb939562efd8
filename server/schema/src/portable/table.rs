//! New tables, columns, indexes and constraints.

use std::sync::Arc;

use forewarn_base::Dialect;
use forewarn_sql::ast::{
    self, ColumnDef, ConstraintDef, CreateTable, Element, ForeignKeyDef, IndexDef, IndexKind, Name,
    Path, Position, TypeName,
};
use smol_str::{SmolStr, format_smolstr};

use crate::catalog::{
    Column, ConstraintKind, DataType, Dependency, ForeignKey, Id, Index, Relation, RelationKind,
};
use crate::effects::Cause;
use crate::replay::Context;
use crate::resolve::Resolver;

pub(super) fn data_type(name: &TypeName) -> DataType {
    if name.spelling == crate::UNKNOWN_TYPE {
        return DataType::default();
    }
    DataType {
        name: name.spelling.clone(),
        arguments: name.arguments.clone(),
        array: name.array,
        unsigned: name.unsigned,
        user: None,
    }
}

/// A table with its options, and nothing in it. None if its name is taken.
pub(crate) fn create_empty(cx: &mut Context<'_>, definition: &CreateTable) -> Option<Id> {
    if let Some(old) = cx.find_relation(&definition.name).filter(|_| definition.or_replace) {
        cx.remove_relation(&old);
    }
    let id = cx.create_relation(
        &definition.name,
        RelationKind::Table,
        definition.persistence,
        definition.if_not_exists,
    )?;
    cx.catalog.edit(id, |it| {
        it.partial = definition.hidden_columns
            || definition.partition_of.is_some()
            || !definition.inherits.is_empty();
        definition.options.iter().for_each(|option| it.set_option(&option.name, &option.value));
    });
    Some(id)
}

pub(super) fn create(cx: &mut Context<'_>, definition: &CreateTable) {
    let fields = definition.query.as_ref().map(|it| Resolver::run(cx, it));
    let Some(id) = create_empty(cx, definition) else { return };
    if let Some(fields) = &fields {
        cx.fill_from_query(id, fields, &[], true);
    }
    for element in &definition.elements {
        match element {
            Element::Column(column) => {
                // A column that the query also gives is that column.
                cx.catalog.edit(id, |it| {
                    it.columns.retain(|it| {
                        fields.is_none() || !it.name.eq_ignore_ascii_case(&column.name.text)
                    })
                });
                cx.within(column.range, |cx| add_column(cx, id, column, false));
            }
            Element::Like(like) => copy_table(cx, id, &like.table),
            Element::Constraint(_) => {}
        }
    }
    definition
        .elements
        .iter()
        .filter_map(Element::as_column)
        .for_each(|it| complete_column(cx, id, it));
    let (keys, others): (Vec<_>, Vec<_>) = definition
        .elements
        .iter()
        .flat_map(Element::constraints)
        .partition(|it| matches!(it.kind, ast::ConstraintKind::ForeignKey(_)));
    others
        .into_iter()
        .chain(keys)
        .for_each(|it| cx.within(it.range, |cx| add_constraint(cx, id, it)));
    cx.refer(definition.name.range(), Dependency::Relation(id));
}

/// CREATE TABLE ... LIKE, which copies all but the foreign keys.
pub(crate) fn copy_table(cx: &mut Context<'_>, id: Id, source: &Path) {
    let source = cx.relation(source);
    let origin = Some(cx.origin(cx.range));
    let columns: Vec<Column> = source
        .columns
        .iter()
        .map(|it| Column {
            id: cx.catalog.fresh_id(),
            origin: origin.clone(),
            retyped: None,
            ..it.clone()
        })
        .collect();
    let moved = |old: Id| {
        source.columns.iter().position(|it| it.id == old).map_or(old, |at| columns[at].id)
    };
    let indexes =
        source.indexes.iter().map(|it| it.moved(cx.catalog.fresh_id(), id, &moved)).collect();
    let mut storage = source.storage.clone();
    storage.partitioning.iter_mut().flat_map(|it| &mut it.columns).for_each(|it| *it = moved(*it));
    cx.catalog.edit(id, |it| {
        it.storage = storage;
        (it.columns, it.indexes, it.options, it.partial) =
            (columns.into(), indexes, source.options.clone(), !source.is_fully_known())
    });
    cx.catalog.reindex(id);
}

/// None for NULL.
pub(super) fn default_value(
    cx: &mut Context<'_>,
    expr: &ast::Expr,
) -> Option<Arc<crate::catalog::Expression>> {
    let mut resolver = Resolver::new(cx);
    resolver.lenient = true;
    (!expr.is_null()).then(|| Arc::new(resolver.expression(expr)))
}

/// A column with its default.
pub(super) fn build_column(cx: &mut Context<'_>, definition: &ColumnDef) -> Column {
    let ty = definition.ty.as_ref().map(data_type).unwrap_or_default();
    let mut column = cx.new_column(definition, ty);
    let is_serial = definition.ty.as_ref().is_some_and(|it| it.spelling.ends_with("serial"))
        && cx.catalog.dialect() != Some(Dialect::Sqlite);
    column.auto_increment |= is_serial;
    column.not_null |= is_serial;
    column.default = definition.default.as_ref().and_then(|it| default_value(cx, it));
    column
}

/// Puts a column at its place, or at `otherwise`.
pub(super) fn place_column(
    cx: &mut Context<'_>,
    table: &Relation,
    column: Column,
    position: Option<&Position>,
    otherwise: usize,
) {
    let at = match position.filter(|_| cx.catalog.dialect() != Some(Dialect::Sqlite)) {
        Some(Position::First) => 0,
        Some(Position::After(name)) => {
            let after = cx
                .column(table, name)
                .and_then(|after| table.columns.iter().position(|it| it.id == after.id));
            after.map_or(otherwise, |it| it + 1)
        }
        None => otherwise,
    };
    cx.catalog.edit(table.id, |it| {
        let at = at.min(it.columns.len());
        it.columns.insert(at, column);
    });
}

/// Adds a column without its generation and constraints. False if nothing was added.
pub(super) fn add_column(
    cx: &mut Context<'_>,
    table: Id,
    definition: &ColumnDef,
    if_not_exists: bool,
) -> bool {
    let Some(table) =
        cx.current(table).filter(|it| cx.claim_column(it, &definition.name, if_not_exists))
    else {
        return false;
    };
    let column = build_column(cx, definition);
    place_column(cx, &table, column, definition.position.as_ref(), table.columns.len());
    true
}

/// What may name other columns, once they are all there.
pub(crate) fn complete_column(cx: &mut Context<'_>, table: Id, definition: &ColumnDef) {
    let Some(table) = cx.current(table) else { return };
    if let Some((generated, column)) =
        definition.generated.as_ref().zip(table.column(&definition.name.text))
    {
        let expression = Resolver::over(cx, &table, &[]).expression(&generated.expr);
        cx.catalog.edit_column(table.id, column.id, |it| {
            (it.generated, it.stored) = (Some(Arc::new(expression)), generated.stored == Some(true))
        });
    }
    cx.refer_to_column(table.id, &definition.name);
}

pub(super) fn add_constraint(cx: &mut Context<'_>, table: Id, definition: &ConstraintDef) {
    let Some(table) = cx.current(table) else { return };
    if definition.if_not_exists
        && definition.name.as_ref().is_some_and(|it| table.has_constraint(&it.text))
    {
        return;
    }
    match &definition.kind {
        ast::ConstraintKind::Index(index) => {
            add_index(cx, &table, index, Some(definition), definition.if_not_exists)
        }
        ast::ConstraintKind::ForeignKey(key) => add_foreign_key(cx, &table, definition, key),
        ast::ConstraintKind::Check(expr) => {
            let check = Resolver::over(cx, &table, &[]).check(&table, expr);
            cx.add_constraint(
                table.id,
                definition,
                constraint_name(&table, definition, "chk"),
                ConstraintKind::Check(check),
            );
        }
        ast::ConstraintKind::UsingIndex { .. } | ast::ConstraintKind::NotNull(_) => {}
    }
}

/// An unnamed constraint is `table_label_N`, as on MySQL.
pub(crate) fn constraint_name(
    table: &Relation,
    definition: &ConstraintDef,
    label: &str,
) -> SmolStr {
    let prefix = format!("{}_{label}_", table.name);
    let last = table
        .constraints
        .iter()
        .filter_map(|it| it.name.strip_prefix(&prefix)?.parse::<u32>().ok())
        .max();
    definition.name.as_ref().map_or_else(
        || format_smolstr!("{prefix}{}", last.unwrap_or(0).saturating_add(1)),
        |it| it.text.clone(),
    )
}

pub(super) fn add_index(
    cx: &mut Context<'_>,
    table: &Relation,
    definition: &IndexDef,
    constraint: Option<&ConstraintDef>,
    if_not_exists: bool,
) {
    let Some((mut index, _)) = cx.new_index(table, definition) else { return };
    let is_primary = index.kind == IndexKind::Primary;
    let name = definition.name.as_ref().or(constraint.and_then(|it| it.name.as_ref()));
    if let Some(old) = table.primary_key().filter(|_| is_primary) {
        cx.fail(Cause::Duplicate, format!("`{}` already has a primary key", table.label()))
            .because(Some(&old.at), "the primary key was created");
        return;
    }
    if name.is_some_and(|it| !claim_index_name(cx, table, it, constraint.is_some(), if_not_exists))
    {
        return;
    }
    index.constraint = index.is_unique() && constraint.is_some();
    index.name = match name {
        Some(name) => name.text.clone(),
        None => format_smolstr!("sqlite_autoindex_{}_{}", table.name, table.indexes.len() + 1),
    };
    // SQLite lets most primary keys hold NULL.
    let forbids_null = is_primary
        && (table.option("without rowid").is_some()
            || table.option("strict").is_some()
            || is_row_id(table, &index));
    cx.catalog.edit(table.id, |it| {
        it.columns
            .iter_mut()
            .filter(|it| forbids_null && index.has_key(it.id))
            .for_each(|it| it.not_null = true);
    });
    if constraint.is_none() {
        cx.created("index", index.name.to_string());
    }
    cx.add_index(table.id, index);
}

fn is_row_id(table: &Relation, index: &Index) -> bool {
    matches!(index.columns().as_deref(), Some(&[only]) if table.column_by_id(only).is_some_and(|it| it.ty.is(&["integer"])))
}

fn claim_index_name(
    cx: &mut Context<'_>,
    table: &Relation,
    name: &Name,
    is_constraint: bool,
    if_not_exists: bool,
) -> bool {
    if cx.catalog.dialect() == Some(Dialect::Sqlite) {
        // The name of a constraint is only a comment there.
        return is_constraint || cx.claim_name(&table.schema, name, if_not_exists);
    }
    let Some(holder) = table.index(&name.text) else {
        return true;
    };
    if !if_not_exists {
        cx.duplicate(
            name.range,
            format!("index `{}` on `{}`", holder.name, table.label()),
            Some(&holder.at),
        );
    }
    false
}

fn add_foreign_key(
    cx: &mut Context<'_>,
    table: &Relation,
    definition: &ConstraintDef,
    written: &ForeignKeyDef,
) {
    let Some(columns) = cx.columns(table, &written.columns) else { return };
    // SQLite takes a key to a table that is not there.
    let parent = cx.find_relation(&written.table);
    let mut key =
        ForeignKey::new(written, &columns, parent.as_ref().map(|it| it.id).unwrap_or_default());
    if let Some(parent) = &parent {
        cx.refer(written.table.range(), Dependency::Relation(parent.id));
        let named = written.referenced.iter().map(|it| parent.column(&it.text).map(|it| it.id));
        let referenced = if written.referenced.is_empty() {
            parent.primary_key().and_then(|it| it.columns())
        } else {
            named.collect()
        };
        key.referenced = referenced.unwrap_or_default();
    }
    let name = constraint_name(table, definition, "ibfk");
    cx.add_constraint(table.id, definition, name, ConstraintKind::ForeignKey(key));
}
