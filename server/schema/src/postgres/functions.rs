//! Functions, and the triggers and policies that call them.

use std::sync::Arc;

use forewarn_sql::ast::{
    AlterFunction, CreateFunction, CreateTrigger, DropObjects, Dropped, Name, ObjectKind,
    Parameter, Path, Policy,
};

use super::typing;
use crate::catalog::{Attachment, DataType, Dependency, Function, Relation, RelationKind, Tag};
use crate::effects::{Cause, CodeName, EffectKind, Lock};
use crate::replay::Context;
use crate::resolve::Resolver;

/// A parameter has no length.
fn input_types(cx: &Context<'_>, parameters: &[Parameter]) -> Vec<DataType> {
    let inputs = parameters.iter().filter(|it| it.is_input);
    inputs.map(|it| DataType { arguments: Vec::new(), ..typing::spelt_type(cx, &it.ty) }).collect()
}

pub(super) fn create(cx: &mut Context<'_>, statement: &CreateFunction) {
    let mut function = cx.new_function(statement, input_types(cx, &statement.parameters));
    function.returns = statement
        .returns
        .as_ref()
        .map(|it| DataType { arguments: Vec::new(), ..typing::spelt_type(cx, it) })
        .unwrap_or_default();
    for ty in statement.parameters.iter().map(|it| &it.ty).chain(&statement.returns) {
        let user = typing::spelt_type(cx, ty).user.map(Dependency::Type);
        let is_builtin = super::builtins::type_named(&ty.spelling, false).is_some();
        function.uses.extend(user.or_else(|| {
            cx.find_relation(&ty.path).filter(|_| !is_builtin).map(|it| Dependency::Relation(it.id))
        }));
    }
    resolve_body(cx, statement, &mut function);
    let old = cx
        .catalog
        .functions_tagged(Tag::Object(&function.name))
        .find(|it| {
            (&it.schema, &it.name, &it.inputs)
                == (&function.schema, &function.name, &function.inputs)
        })
        .cloned();
    match old {
        Some(old) if statement.or_replace => {
            check_replacement(cx, &old, &function);
            function.id = old.id;
            function.origin.migration = old.origin.migration;
        }
        Some(old) => {
            if cx.catalog.incomplete.is_some() {
                cx.distrust(
                    "the history is not complete".to_owned(),
                    cx.catalog.incomplete.clone(),
                );
            }
            cx.duplicate(
                statement.name.range(),
                format!("function `{}`", old.label()),
                Some(&old.origin.at),
            )
            .help("use CREATE OR REPLACE");
            function.id = old.id;
        }
        None => cx.created("function", function.label()),
    }
    cx.catalog.put_function(function);
}

fn resolve_body(cx: &mut Context<'_>, statement: &CreateFunction, function: &mut Function) {
    let first_effect = cx.effects.len();
    let mut resolver = Resolver::new(cx)
        .with_variables(function.input_names.iter().cloned().zip(function.inputs.iter().cloned()));
    resolver.lenient = true;
    if let Some(expr) = &statement.inlinable {
        resolver.expr(expr);
        function.inlined_volatility =
            resolver.opaque_function.is_none().then_some(resolver.volatility);
    }
    statement.body.iter().filter(|_| statement.body_is_bound).for_each(|it| resolver.block(it));
    function.uses.extend(resolver.uses.into_iter().filter(|_| statement.body_is_bound));
    cx.effects.truncate(first_effect);
}

fn check_replacement(cx: &mut Context<'_>, old: &Function, new: &Function) {
    let is_comparable =
        old.returns.is_known() && new.returns.is_known() && cx.catalog.incomplete.is_none();
    let changes_result = is_comparable
        && (!old.returns.same_base(&new.returns) || old.returns_set != new.returns_set);
    let renames = old
        .input_names
        .iter()
        .zip(&new.input_names)
        .find(|(was, now)| !was.is_empty() && was != now);
    let flaw = renames.map(|it| format!("rename its parameter `{}`", it.0));
    // A table's row type keeps its place when the table is renamed, which its name here does not.
    let returns_rows = old.uses.iter().any(|it| matches!(it, Dependency::Relation(_)));
    if let Some(flaw) = (changes_result && !returns_rows)
        .then(|| format!("change its result from {} to {}", old.returns, new.returns))
        .or(flaw)
    {
        cx.refuse(format!("replacing function `{}` cannot {flaw}", old.label()))
            .help("drop the function first")
            .because(Some(&old.origin.at), format!("`{}` was defined", old.label()));
    }
}

/// The function that DROP or ALTER names. One that is missing is reported.
pub(super) fn find(
    cx: &mut Context<'_>,
    written: &Dropped,
    if_exists: bool,
) -> Option<Arc<Function>> {
    let inputs = written.parameters.as_ref().map(|it| input_types(cx, it));
    let in_schema = |schema: &str| {
        let named: Vec<_> = cx
            .catalog
            .functions_tagged(Tag::Object(&written.name.name.text))
            .filter(|it| it.name == written.name.name.text && it.schema == schema)
            .cloned()
            .collect();
        (!named.is_empty()).then_some(named)
    };
    let named = cx.search(&written.name, in_schema).unwrap_or_default();
    // Where a type is not ours to know, it may be spelt in two ways.
    let is_modelled =
        |ty: &DataType| ty.user.is_some() || super::builtins::type_named(&ty.name, false).is_some();
    let fits = |it: &&Arc<Function>| {
        inputs.as_ref().is_none_or(|inputs| {
            inputs.len() == it.inputs.len()
                && inputs
                    .iter()
                    .zip(&it.inputs)
                    .all(|(a, b)| a == b || !(is_modelled(a) || is_modelled(b)) || !b.is_known())
        })
    };
    let found = named.iter().find(fits).cloned();
    if inputs.is_none() && named.len() > 1 {
        cx.refuse(format!("several functions are named `{}`", written.name))
            .help("give the types of its arguments");
    } else if found.is_none() && !if_exists && cx.catalog.extensions.is_empty() {
        cx.missing("function", &written.name, named.first().map(|it| it.label()));
    }
    found.inspect(|it| cx.refer(written.name.range(), Dependency::Function(it.id)))
}

pub(super) fn alter(cx: &mut Context<'_>, statement: &AlterFunction) {
    let Some(function) = find(cx, &statement.function, false) else { return };
    let schema = statement.set_schema.as_ref().map_or(&function.schema, |it| &it.text).clone();
    let name = statement.rename_to.as_ref().map_or(&function.name, |it| &it.text).clone();
    if (&schema, &name) != (&function.schema, &function.name)
        && !cx.is_new(Some(&function.origin))
        && !function.returns.is(&["trigger"])
    {
        let old =
            CodeName::Function { schema: function.schema.clone(), name: function.name.clone() };
        cx.emit(EffectKind::Removes {
            name: old,
            renamed_to: Some(crate::catalog::qualified(&schema, &name)),
        });
    }
    cx.catalog.edit_function(function.id, |it| {
        (it.schema, it.name, it.volatility) =
            (schema, name, statement.volatility.unwrap_or(it.volatility))
    });
}

pub(super) fn create_trigger(cx: &mut Context<'_>, statement: &CreateTrigger) {
    let table = cx.relation(&statement.table);
    cx.lock(&table, Lock::ShareRowExclusive);
    if statement.instead && table.kind == RelationKind::Table {
        cx.refuse(format!(
            "`{}` is a table, so it cannot have an INSTEAD OF trigger",
            table.label()
        ));
    }
    let columns = cx.columns(&table, &statement.columns).unwrap_or_default();
    let function = statement.function.as_ref().and_then(|it| trigger_function(cx, it));
    let range = cx.range;
    let mut resolver = Resolver::over(cx, &table, &["new", "old"]);
    resolver.name(statement.table.name.range, Dependency::Relation(table.id), &table.name);
    statement.columns.iter().zip(&columns).for_each(|(name, it)| {
        resolver.name(name.range, Dependency::Column(table.id, it.id), &it.name)
    });
    function.iter().zip(&statement.function).for_each(|(it, path)| {
        resolver.name(path.name.range, Dependency::Function(it.id), &it.name)
    });
    statement.when.iter().for_each(|it| drop(resolver.expr(it)));
    let definition = resolver.keep(range);
    cx.add_trigger(&table, statement, definition);
}

fn trigger_function(cx: &mut Context<'_>, path: &Path) -> Option<Arc<Function>> {
    let is_builtin = super::builtins::function(&path.name.text, 0).is_some();
    let function =
        find(cx, &Dropped { name: path.clone(), parameters: Some(Vec::new()) }, is_builtin)?;
    if function.returns.is_known() && !function.returns.is(&["trigger"]) {
        cx.fail_at(
            path.range(),
            Cause::Types,
            format!("function `{}` returns {}, not trigger", function.label(), function.returns),
        );
    }
    Some(function)
}

pub(super) fn policy(cx: &mut Context<'_>, statement: &Policy) {
    let table = cx.relation(&statement.table);
    cx.lock(&table, Lock::AccessExclusive);
    let range = cx.range;
    let mut resolver = Resolver::over(cx, &table, &[]);
    resolver.name(statement.table.name.range, Dependency::Relation(table.id), &table.name);
    statement.conditions.iter().for_each(|it| drop(resolver.expr(it)));
    let definition = resolver.keep(range);
    let old = table.policies.iter().find(|it| it.name == statement.name.text);
    match old {
        None if statement.alters => {
            has_attachment(cx, &table, false, &statement.name, false);
            return;
        }
        Some(_) if statement.alters && statement.conditions.is_empty() => return,
        Some(old) if !statement.alters && !cx.catalog.unseen_triggers => {
            cx.duplicate(
                statement.name.range,
                format!("policy `{}` on `{}`", old.name, table.label()),
                Some(&old.at),
            );
        }
        _ => {}
    }
    let policy = Attachment {
        name: statement.name.text.clone(),
        definition,
        on_insert: false,
        at: cx.here(),
    };
    cx.catalog.edit(table.id, |it| {
        it.policies.retain(|it| it.name != policy.name);
        it.policies.push(policy);
    });
    cx.catalog.reindex(table.id);
}

/// Whether a table has this trigger or policy. If it surely has not, that is reported.
pub(super) fn has_attachment(
    cx: &mut Context<'_>,
    table: &Relation,
    is_trigger: bool,
    name: &Name,
    if_exists: bool,
) -> bool {
    let (noun, all) =
        if is_trigger { ("trigger", &table.triggers) } else { ("policy", &table.policies) };
    let exists = all.iter().any(|it| it.name == name.text);
    if !exists && !if_exists && !cx.catalog.unseen_triggers && table.parents.is_empty() {
        cx.missing_part(table, noun, name, all.iter().map(|it| &it.name));
    }
    exists || cx.catalog.unseen_triggers
}

pub(super) fn drop_attachment(
    cx: &mut Context<'_>,
    statement: &DropObjects,
    table: &Path,
    name: &Name,
) {
    let Some(table) = cx.relation_if_exists(table, statement.if_exists) else { return };
    let is_trigger = statement.kind == ObjectKind::Trigger;
    if has_attachment(cx, &table, is_trigger, name, statement.if_exists) {
        cx.lock(&table, Lock::AccessExclusive);
        cx.depart(table.id, &name.text, None);
        cx.catalog.edit(table.id, |it| {
            if is_trigger { &mut it.triggers } else { &mut it.policies }
                .retain(|it| it.name != name.text)
        });
    }
}
