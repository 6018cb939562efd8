//! Triggers, routines and views.

use forewarn_sql::ast::{
    CreateFunction, CreateTrigger, CreateView, DropObjects, ExprKind, ObjectKind, QueryBody,
};
use forewarn_sql::lex;

use crate::catalog::{Function, RelationKind, Tag};
use crate::replay::Context;

/// A trigger's name is one of the whole database, and a view has none.
pub(super) fn check_trigger(cx: &mut Context<'_>, trigger: &CreateTrigger) {
    let Some(table) = cx.find_relation(&trigger.table) else { return };
    if table.kind == RelationKind::View {
        cx.refuse(format!("`{}` is a view, which cannot have a trigger", table.label()));
    }
    let holder = (cx
        .catalog
        .relations_tagged(Tag::Part(&trigger.name.text))
        .filter(|it| it.id != table.id && it.schema == table.schema))
    .find_map(|it| it.triggers.iter().find(|it| it.name == trigger.name.text).cloned());
    if let Some(holder) = holder
        .filter(|_| !trigger.if_not_exists && !trigger.or_replace && !cx.catalog.unseen_triggers)
    {
        cx.duplicate(trigger.name.range, format!("trigger `{}`", holder.name), Some(&holder.at));
    }
}

/// A function and a procedure may share a name.
fn routine_noun(cx: &Context<'_>, statement: &str) -> &'static str {
    let keyword =
        lex(statement, cx.catalog.dialect()).find(|it| it.is_any(&["function", "procedure"]));
    if keyword.is_some_and(|it| it.is("function")) { "function" } else { "procedure" }
}

pub(super) fn check_routine(cx: &mut Context<'_>, statement: &CreateFunction) {
    let (name, noun) = (&statement.name.name, routine_noun(cx, &cx.text[cx.range]));
    let is_it = |it: &Function| {
        it.name.eq_ignore_ascii_case(&name.text) && routine_noun(cx, &it.definition) == noun
    };
    let holder = cx
        .catalog
        .functions_tagged(Tag::Object(&name.text))
        .find(|it| is_it(it))
        .map(|it| it.origin.at.clone());
    let is_certain = cx.catalog.incomplete.is_none() && statement.name.qualifier().is_none();
    if let Some(at) =
        holder.filter(|_| is_certain && !statement.or_replace && !statement.if_not_exists)
    {
        cx.duplicate(name.range, format!("{noun} `{}`", name.text), Some(&at))
            .help(format!("first DROP {} IF EXISTS", noun.to_uppercase()));
    }
}

pub(super) fn check_drop(cx: &mut Context<'_>, statement: &DropObjects) {
    let Some(path) = statement.objects.first().map(|it| &it.name).filter(|_| !statement.if_exists)
    else {
        return;
    };
    let name = &path.name.text;
    let is_trigger = cx
        .catalog
        .relations_tagged(Tag::Part(name))
        .flat_map(|it| &it.triggers)
        .any(|it| it.name.eq_ignore_ascii_case(name));
    let noun = match statement.kind {
        ObjectKind::Function if !cx.catalog.may_define(name) => {
            Some(routine_noun(cx, &cx.text[cx.range]))
        }
        ObjectKind::Trigger if !is_trigger && !cx.catalog.unseen_triggers => Some("trigger"),
        _ => None,
    };

    noun.into_iter().for_each(|noun| cx.missing(noun, path, None));
}

pub(super) fn check_view(cx: &mut Context<'_>, view: &CreateView) {
    let QueryBody::Select(select) = &view.query.body else { return };
    let (named, given) = (view.columns.len(), select.outputs.len());
    let has_star = select.outputs.iter().any(|it| matches!(it.expr.kind, ExprKind::Star(_)));
    if named > 0 && named != given && !has_star {
        cx.refuse(format!("the view names {named} columns, and its query gives {given}"));
    }
}
