//! Enums, domains and other types.

use std::sync::Arc;

use forewarn_sql::ast::{
    AlterType, Change, ColumnChange, ColumnDef, ConstraintDef, ConstraintKind, CreateType, Name,
    Persistence, TypeChange, TypeDefinition,
};
use smol_str::{SmolStr, format_smolstr};

use super::literals::default_value;
use super::{extensions, typing};
use crate::catalog::{DataType, Dependency, Domain, Expression, Id, TypeKind, UserType, qualified};
use crate::effects::{Cause, CodeName, EffectKind, Lock, Task};
use crate::replay::Context;
use crate::resolve::Resolver;

fn claim(cx: &mut Context<'_>, schema: &str, name: &Name) -> bool {
    let as_type = cx.catalog.type_in(schema, &name.text).cloned();
    let as_table =
        cx.catalog.relation_in(schema, &name.text).filter(|it| it.origin.is_some()).cloned();
    if let Some(holder) = as_type {
        if holder.uncertain {
            cx.distrust(format!("`{}` is not fully known", holder.label()), None);
        }
        cx.duplicate(name.range, format!("type `{}`", holder.label()), Some(holder.at()));
    } else if let Some(holder) = as_table {
        cx.duplicate(
            name.range,
            format!("{} `{}`", holder.noun(), holder.label()),
            holder.origin.as_ref().map(|it| &it.at),
        );
    } else {
        return true;
    }
    false
}

pub(super) fn create(cx: &mut Context<'_>, statement: &CreateType) {
    let (schema, name) = (cx.home(&statement.name, Persistence::Permanent), &statement.name.name);
    let kind = match &statement.definition {
        TypeDefinition::Enum(labels) => {
            let repeated = labels
                .iter()
                .enumerate()
                .find(|(at, label)| labels[..*at].iter().any(|it| it.text == label.text));
            if let Some((_, label)) = repeated {
                cx.fail_at(
                    label.range,
                    Cause::Duplicate,
                    format!("the value `{}` is listed twice", label.text),
                );
            }
            TypeKind::Enum(labels.iter().map(|it| it.text.clone()).collect())
        }
        TypeDefinition::Domain(definition) => TypeKind::Domain(Box::new(domain(cx, definition))),
        TypeDefinition::Composite(_) | TypeDefinition::Other => {
            TypeKind::Other(cx.text[cx.range].into())
        }
        TypeDefinition::Shell => return drop(cx.catalog.outside_names.insert(name.text.clone())),
    };
    if matches!(statement.definition, TypeDefinition::Other) {
        // A range type comes with a type for several ranges.
        let several = name.text.replacen("range", "multirange", 1);
        cx.catalog.outside_names.extend(
            [several, format!("{}_multirange", name.text)]
                .into_iter()
                .filter(|it| name.text != *it),
        );
    }
    if claim(cx, &schema, name) {
        let ty = UserType {
            id: cx.catalog.fresh_id(),
            schema,
            name: name.text.clone(),
            kind,
            origin: cx.origin(statement.name.range()),
            uncertain: false,
        };
        cx.created("type", ty.label());
        cx.session.uncommitted_types.push(ty.id);
        cx.catalog.put_type(ty);
    }
}

fn domain(cx: &mut Context<'_>, definition: &ColumnDef) -> Domain {
    let base = definition.ty.as_ref().map(|it| typing::resolve_type(cx, it)).unwrap_or_default();
    let mut domain = Domain { base, not_null: definition.not_null, ..Domain::default() };
    definition.default.iter().for_each(|it| set_default(cx, &mut domain, it));
    definition
        .constraints
        .iter()
        .for_each(|it| add_check(cx, &mut domain, &definition.name.text, it));
    domain
}

fn set_default(cx: &mut Context<'_>, domain: &mut Domain, expr: &forewarn_sql::ast::Expr) {
    let default = default_value(cx, expr, &domain.base);
    domain.default = default.expression.map(|it| (Arc::unwrap_or_clone(it), default.volatility));
}

fn add_check(
    cx: &mut Context<'_>,
    domain: &mut Domain,
    domain_name: &str,
    constraint: &ConstraintDef,
) {
    let ConstraintKind::Check(expr) = &constraint.kind else { return };
    let check: Expression = Resolver::new(cx)
        .with_variables([("value".into(), domain.base.clone())].into_iter())
        .expression(expr);
    let mut implicit = [format_smolstr!("{domain_name}_check")]
        .into_iter()
        .chain((1..).map(|it| format_smolstr!("{domain_name}_check{it}")));
    let is_free = |name: &SmolStr| domain.checks.iter().all(|it| it.0 != *name);
    match &constraint.name {
        Some(name) if !is_free(&name.text) => {
            cx.duplicate(name.range, format!("constraint `{}`", name.text), None);
        }
        name => domain.checks.extend(
            name.as_ref()
                .map(|it| it.text.clone())
                .or_else(|| implicit.find(is_free))
                .map(|it| (it, check)),
        ),
    }
}

pub(super) fn alter(cx: &mut Context<'_>, statement: &AlterType) {
    let Some(ty) = cx.find_type(&statement.name) else {
        if !extensions::has_unlisted(cx.catalog) && cx.find_relation(&statement.name).is_none() {
            let similar = crate::replay::nearest(
                &statement.name.name.text,
                cx.catalog.types.values().map(|it| it.name.as_str()),
            )
            .map(str::to_owned);
            cx.missing("type", &statement.name, similar);
        }
        return;
    };
    cx.refer(statement.name.range(), Dependency::Type(ty.id));
    if ty.uncertain {
        cx.distrust(format!("`{}` is not fully known", ty.label()), None);
    }
    match &statement.change {
        TypeChange::Common(action) => match &action.change {
            Change::RenameTo(new) if claim(cx, &ty.schema, &new.name) => {
                cx.depart(Id::default(), &ty.name, Some(&new.name.text));
                relabel(cx, ty.id, &ty.schema, &new.name.text);
            }
            Change::SetSchema(schema) => relabel(cx, ty.id, &schema.text, &ty.name),
            change => {
                ty.domain().into_iter().for_each(|it| alter_domain(cx, &ty, it.clone(), change))
            }
        },
        TypeChange::Other => {}
        change => match ty.labels() {
            Some(labels) => alter_enum(cx, &ty, labels.to_vec(), change),
            None => {
                cx.refuse(format!("`{}` is not an enum", ty.label()));
            }
        },
    }
}

/// Gives a type another name, also in the columns that have it.
pub(super) fn relabel(cx: &mut Context<'_>, id: Id, schema: &str, name: &str) {
    cx.catalog.edit_type(id, |it| (it.schema, it.name) = (schema.into(), name.into()));
    let label = SmolStr::from(qualified(schema, name));
    let rename = |ty: &mut DataType| {
        ty.name = if ty.user == Some(id) { label.clone() } else { ty.name.clone() }
    };
    let tables: Vec<Id> = cx
        .catalog
        .users_of_object(Dependency::Type(id))
        .into_iter()
        .filter(|it| it.columns.iter().any(|it| it.ty.user == Some(id)))
        .map(|it| it.id)
        .collect();
    for table in tables {
        cx.catalog.edit(table, |it| {
            for column in it.columns.iter_mut() {
                rename(&mut column.ty);
                column
                    .default
                    .iter_mut()
                    .flat_map(|it| &mut Arc::make_mut(it).ty)
                    .for_each(|it| rename(it));
            }
        });
    }
    for function in cx
        .catalog
        .functions
        .values()
        .filter(|it| it.uses.contains(&Dependency::Type(id)))
        .map(|it| it.id)
        .collect::<Vec<_>>()
    {
        cx.catalog.edit_function(function, |it| {
            it.inputs.iter_mut().chain([&mut it.returns]).for_each(rename)
        });
    }
}

fn alter_enum(cx: &mut Context<'_>, ty: &UserType, mut labels: Vec<SmolStr>, change: &TypeChange) {
    let place = |cx: &mut Context<'_>, label: &Name| {
        let found = labels.iter().position(|it| *it == label.text);
        if found.is_none() {
            cx.fail_at(
                label.range,
                Cause::Missing,
                format!("enum `{}` has no value `{}`", ty.label(), label.text),
            );
        }
        found
    };
    match change {
        TypeChange::AddValue { label, if_not_exists: true, .. } if labels.contains(&label.text) => {
        }
        TypeChange::AddValue { label: new, .. } | TypeChange::RenameValue { new, .. }
            if labels.contains(&new.text) =>
        {
            cx.duplicate(new.range, format!("value `{}` of `{}`", new.text, ty.label()), None);
        }
        TypeChange::AddValue { label, before, after, .. } => {
            let at = before
                .as_ref()
                .and_then(|it| place(cx, it))
                .or_else(|| after.as_ref().and_then(|it| place(cx, it)).map(|it| it + 1));
            labels.insert(at.unwrap_or(labels.len()), label.text.clone());
            if !cx.since(12) {
                cx.forbid_transaction("before PostgreSQL 12, ADD VALUE");
            } else if !(cx.since(17) && cx.session.uncommitted_types.contains(&ty.id)) {
                cx.session.uncommitted_labels.push((ty.id, label.text.clone(), cx.range));
            }
        }
        TypeChange::RenameValue { old, new } if let Some(at) = place(cx, old) => {
            labels[at] = new.text.clone();
            super::labels::follow_rename(cx.catalog, ty.id, &old.text, &new.text);
            if !cx.is_new(Some(&ty.origin)) {
                let name =
                    CodeName::Label { ty: ty.id, type_name: ty.label(), label: old.text.clone() };
                cx.emit(EffectKind::Removes { name, renamed_to: Some(new.text.to_string()) });
            }
        }
        TypeChange::DropValue => {
            cx.refuse("PostgreSQL cannot drop a value from an enum")
                .help("leave it unused, or move the columns to a new type without it");
        }
        _ => {}
    }
    cx.catalog.edit_type(ty.id, |it| it.kind = TypeKind::Enum(labels));
}

fn alter_domain(cx: &mut Context<'_>, ty: &UserType, mut domain: Domain, change: &Change) {
    let has_check = |name: &Name| domain.checks.iter().any(|it| it.0 == name.text);
    match change {
        Change::AddConstraint(constraint) => {
            add_check(cx, &mut domain, &ty.name, constraint);
            if !constraint.not_valid {
                check_values(cx, ty);
            }
        }
        Change::DropPart { name, if_exists: false, .. }
        | Change::Validate(name)
        | Change::RenamePart { old: name, .. }
            if !has_check(name) && !domain.not_null =>
        {
            cx.fail_at(
                name.range,
                Cause::Missing,
                format!("domain `{}` has no constraint `{}`", ty.label(), name.text),
            );
        }
        Change::DropPart { name, .. } => domain.checks.retain(|it| it.0 != name.text),
        Change::RenamePart { old, new, .. } => domain
            .checks
            .iter_mut()
            .filter(|it| it.0 == old.text)
            .for_each(|it| it.0 = new.text.clone()),
        Change::Validate(_) => check_values(cx, ty),
        Change::AlterColumn { change, .. } => match change {
            ColumnChange::SetDefault(expr) => set_default(cx, &mut domain, expr),
            ColumnChange::DropDefault => domain.default = None,
            ColumnChange::SetNotNull if !std::mem::replace(&mut domain.not_null, true) => {
                check_values(cx, ty)
            }
            ColumnChange::DropNotNull => domain.not_null = false,
            _ => {}
        },
        _ => {}
    }
    cx.catalog.edit_type(ty.id, |it| it.kind = TypeKind::Domain(Box::new(domain)));
}

/// Every column of the domain is read.
fn check_values(cx: &mut Context<'_>, ty: &UserType) {
    let has_domain = |it: &crate::catalog::Column| {
        std::iter::successors(it.ty.user, |id| cx.catalog.types.get(id)?.domain()?.base.user)
            .any(|it| it == ty.id)
    };
    let tables: Vec<_> = cx
        .catalog
        .relations()
        .filter(|it| it.holds_rows() && it.columns.iter().any(has_domain))
        .cloned()
        .collect();
    for table in tables {
        if table.columns.iter().any(|it| it.ty.user == Some(ty.id) && it.ty.array) {
            cx.refuse(format!(
                "domain `{}` cannot be constrained while `{}` has an array of it",
                ty.label(),
                table.label()
            ));
        }
        cx.lock(&table, Lock::Share);
        cx.scan(
            &table,
            Task::CheckDomain,
            format!("every value of domain `{}` is checked", ty.label()),
        );
    }
}
