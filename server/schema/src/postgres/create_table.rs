//! CREATE TABLE, in all its forms.

use forewarn_sql::ast::{
    ColumnDef, ConstraintDef, ConstraintKind, CreateTable, Element, IndexKind, Name, Path, Query,
};
use smol_str::SmolStr;

use super::columns::{self, counterpart};
use super::constraints::{self, Moment};
use super::literals::default_value;
use super::{alter_column, indexes, partitions};
use crate::catalog::{self, Column, Dependency, Id, RelationKind};
use crate::effects::Lock;
use crate::replay::Context;
use crate::resolve::Resolver;

pub(super) fn apply(cx: &mut Context<'_>, definition: &CreateTable) {
    // The query runs before the new name can hide an old one.
    let fields = definition.query.as_ref().map(|it| run_query(cx, it, definition.with_data));
    let Some(id) = cx.create_relation(
        &definition.name,
        RelationKind::Table,
        definition.persistence,
        definition.if_not_exists,
    ) else {
        return;
    };
    let written: Vec<&ColumnDef> =
        definition.elements.iter().filter_map(Element::as_column).collect();
    if let Some(fields) = fields {
        let names: Vec<Name> = written.iter().map(|it| it.name.clone()).collect();
        return cx.fill_from_query(id, &fields, &names, definition.with_data);
    }
    cx.catalog.edit(id, |it| {
        it.partial = definition.hidden_columns;
        it.columns.reserve_exact(written.len());
        definition.options.iter().for_each(|option| it.set_option(&option.name, &option.value));
    });
    let parents =
        definition.inherits.iter().chain(definition.partition_of.as_ref().map(|it| &it.0));
    parents.for_each(|parent| inherit(cx, id, parent));
    for element in &definition.elements {
        match element {
            Element::Column(column) => cx.within(column.range, |cx| add_column(cx, id, column)),
            Element::Like(it) => like(cx, id, &it.table, &it.including, &it.excluding),
            Element::Constraint(_) => {}
        }
    }
    written.iter().for_each(|it| columns::complete(cx, id, it));
    if let Some(keys) = &definition.partition_by {
        partitions::set_key(cx, id, keys);
    }
    for constraint in &without_repeats(cx.text, in_engine_order(&definition.elements)) {
        cx.within(constraint.range, |cx| {
            constraints::add(cx, id, constraint, Moment::Creating, false)
        });
    }
    if let Some((parent, bound)) = &definition.partition_of {
        partitions::adopt_new(cx, id, parent, bound);
    }
    cx.catalog.reindex(id);
    cx.refer(definition.name.range(), Dependency::Relation(id));
}

fn run_query(cx: &mut Context<'_>, query: &Query, with_data: bool) -> crate::resolve::Fields {
    if with_data { Resolver::run(cx, query) } else { Resolver::new(cx).query(query) }
}

/// Checks, then the primary key, other indexes, and last the foreign keys, which may need those.
fn in_engine_order(elements: &[Element]) -> Vec<&ConstraintDef> {
    let mut all: Vec<&ConstraintDef> = elements.iter().flat_map(Element::constraints).collect();
    all.sort_by_key(|it| match &it.kind {
        ConstraintKind::Check(_) | ConstraintKind::NotNull(_) => 0,
        ConstraintKind::Index(index) if index.kind == IndexKind::Primary => 1,
        ConstraintKind::Index(_) | ConstraintKind::UsingIndex { .. } => 2,
        ConstraintKind::ForeignKey(_) => 3,
    });
    all
}

/// CREATE TABLE makes one index of keys that are defined alike, under the first name that is given.
fn without_repeats(text: &str, constraints: Vec<&ConstraintDef>) -> Vec<ConstraintDef> {
    let shape = |it: &ConstraintDef| {
        let ConstraintKind::Index(index) = &it.kind else { return None };
        let keys = index.keys.iter().map(|key| Some(key.expr.as_column()?.name.text.clone()));
        let include: Vec<_> = index.include.iter().map(|it| it.text.clone()).collect();
        let clauses = text[it.range].to_ascii_lowercase();
        let clauses = ["not distinct", "deferred", "overlaps"].map(|it| clauses.contains(it));
        let is_key = matches!(index.kind, IndexKind::Primary | IndexKind::Unique);
        is_key.then_some((keys.collect::<Option<Vec<_>>>()?, include, it.deferrable, clauses))
    };
    let mut kept: Vec<ConstraintDef> = Vec::new();
    for constraint in constraints {
        let is_unique =
            matches!(&constraint.kind, ConstraintKind::Index(it) if it.kind == IndexKind::Unique);
        let own = is_unique.then(|| shape(constraint)).flatten();
        match kept.iter_mut().find(|it| own.is_some() && shape(it) == own) {
            Some(first) => first.name = first.name.take().or(constraint.name.clone()),
            None => kept.push(constraint.clone()),
        }
    }
    kept
}

fn add_column(cx: &mut Context<'_>, id: Id, definition: &ColumnDef) {
    let Some(table) = cx.current(id) else { return };
    let namesake = table.column(&definition.name.text);
    let Some(inherited) = namesake.filter(|it| it.inherited) else {
        if namesake.is_none() || cx.claim_column(&table, &definition.name, false) {
            let (column, _) = columns::define(cx, &table, definition);
            // A table that is still held would be copied for each column.
            drop(table);
            cx.catalog.push_column(id, column);
        }
        return;
    };
    if let Some(default) = &definition.default {
        let default = default_value(cx, default, &inherited.ty).expression;
        cx.catalog.edit_column(id, inherited.id, |it| it.default = default);
    }
    if definition.not_null {
        alter_column::mark_not_null(cx, id, inherited.id, None);
    }
}

fn inherit(cx: &mut Context<'_>, id: Id, parent: &Path) {
    let parent = cx.relation(parent);
    if cx.would_loop(id, parent.id) {
        return;
    }
    cx.lock(&parent, Lock::ShareUpdateExclusive);
    parent.columns.iter().for_each(|it| columns::inherit(cx, id, &parent, it));
    cx.catalog.edit(id, |it| {
        it.parents.push(parent.id);
        it.partial |= !parent.is_fully_known();
    });
    constraints::inherit_checks(cx, &parent, id);
}

fn like(cx: &mut Context<'_>, id: Id, source: &Path, including: &[SmolStr], excluding: &[SmolStr]) {
    if cx.find_type(source).is_some() {
        return cx.catalog.edit(id, |it| it.partial = true);
    }
    let source = cx.relation(source);
    cx.lock(&source, Lock::AccessShare);
    let includes = |what: &str| {
        including.iter().any(|it| it == what || it == "all")
            && !excluding.iter().any(|it| it == what)
    };
    for column in &source.columns {
        let copy = Column {
            id: cx.catalog.fresh_id(),
            default: column.default.clone().filter(|_| includes("defaults")),
            generated: column.generated.clone().filter(|_| includes("generated")),
            identity: column.identity.filter(|_| includes("identity")),
            inherited: false,
            origin: Some(cx.origin(cx.range)),
            retyped: None,
            ..column.clone()
        };
        cx.catalog.push_column(id, copy);
    }
    let Some(table) = cx.current(id) else { return };
    let moved = |it: &catalog::Expression| it.moved(id, &counterpart(&source, &table));
    cx.catalog.edit(id, |it| {
        it.partial |= !source.is_fully_known();
        it.columns
            .iter_mut()
            .filter_map(|it| it.generated.as_mut())
            .for_each(|it| *it = moved(it).into());
        for (check, expression) in source.checks().filter(|_| includes("constraints")) {
            let kind = catalog::ConstraintKind::Check(moved(expression));
            it.constraints.push(catalog::Constraint {
                kind,
                valid: true,
                inherited: false,
                ..check.clone()
            });
        }
    });
    source
        .indexes
        .iter()
        .filter(|_| includes("indexes"))
        .for_each(|it| indexes::copy(cx, &source, it, id, None));
}
