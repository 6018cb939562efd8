//! What a statement does to the catalog on MySQL, MariaDB and SQLite alike. Where the dialect is
//! unknown, this is all that is applied, so it reports only what holds on every engine.

mod alter;
mod table;

pub(crate) use table::{complete_column, constraint_name, copy_table, create_empty};

use forewarn_sql::ast::{
    CreateFunction, CreateIndex, CreateTrigger, CreateView, DropObjects, Mentions, ObjectKind,
    Other, Path, StatementKind,
};

use crate::catalog::{Dependency, Id, RelationKind, Tag};
use crate::replay::Context;
use crate::resolve::Resolver;

pub(crate) fn apply(cx: &mut Context<'_>, statement: &StatementKind) {
    use StatementKind::*;
    match statement {
        CreateTable(definition) => table::create(cx, definition),
        AlterRelation(alter) if alter.kind == ObjectKind::Table => alter::apply(cx, alter),
        RenameTables(pairs) => rename_tables(cx, pairs),
        CreateIndex(index) => create_index(cx, index),
        CreateView(view) => create_view(cx, view),
        CreateTrigger(trigger) => create_trigger(cx, trigger),
        CreateFunction(function) => create_routine(cx, function),
        Drop(objects) => drop_objects(cx, objects),
        Query(query) => drop(Resolver::run(cx, query)),
        Truncate { tables, .. } => tables.iter().for_each(|it| {
            let table = cx.relation(it);
            cx.empty_table(&table);
        }),
        Set(setting) if setting.name.starts_with('@') => cx.session.variables.push(cx.range),
        Set(setting) => cx.set(setting),
        Call(call) => cx.call(call),
        Other(other) => self::other(cx, other),
        _ => {}
    }
}

pub(crate) fn rename_tables(cx: &mut Context<'_>, pairs: &[(Path, Path)]) {
    for (old, new) in pairs {
        let table = cx.relation(old);
        cx.rename_relation(&table, &table.schema, &new.name);
    }
}

fn create_index(cx: &mut Context<'_>, statement: &CreateIndex) {
    let table = cx.relation(&statement.table);
    table::add_index(cx, &table, &statement.index, None, statement.if_not_exists);
}

fn create_view(cx: &mut Context<'_>, view: &CreateView) {
    // SQLite looks the names up only when the view is used.
    let (fields, query) = cx.resolve_view(view, !cx.catalog.is_mysql_family());
    let columns = cx.columns_of_query(&fields.all, &view.columns);
    let old = cx
        .find_relation(&view.name)
        .filter(|it| view.or_replace && it.kind == RelationKind::View)
        .map(|it| it.id);
    let Some(id) = old.or_else(|| {
        cx.create_relation(&view.name, RelationKind::View, view.persistence, view.if_not_exists)
    }) else {
        return;
    };
    // An unnamed column is named after its text.
    let partial = !fields.complete || columns.iter().any(|it| it.name == "?column?");
    cx.catalog
        .edit(id, |it| (it.columns, it.query, it.partial) = (columns.into(), Some(query), partial));
    cx.catalog.reindex(id);
    cx.refer(view.name.range(), Dependency::Relation(id));
}

fn create_trigger(cx: &mut Context<'_>, statement: &CreateTrigger) {
    let table = cx.relation(&statement.table);
    let (range, first_effect) = (cx.range, cx.effects.len());
    let mut resolver = Resolver::over(cx, &table, &["new", "old"]);
    resolver.lenient = true;
    resolver.name(statement.table.name.range, Dependency::Relation(table.id), &table.name);
    statement.when.iter().for_each(|it| drop(resolver.expr(it)));
    statement.body.iter().for_each(|it| resolver.block(it));
    let definition = resolver.keep(range);
    cx.effects.truncate(first_effect);
    cx.add_trigger(&table, statement, definition);
}

fn create_routine(cx: &mut Context<'_>, statement: &CreateFunction) {
    let routine = cx.new_function(statement, Vec::new());
    cx.created("routine", routine.name.to_string());
    cx.catalog.put_function(routine);
}

fn drop_objects(cx: &mut Context<'_>, statement: &DropObjects) {
    for path in statement.objects.iter().map(|it| &it.name) {
        let name = &path.name.text;
        match statement.kind {
            ObjectKind::Table | ObjectKind::View => {
                let Some(relation) = cx.relation_if_exists(path, statement.if_exists) else {
                    continue;
                };
                cx.remove_relation(&relation);
            }
            ObjectKind::Index => drop_index(cx, statement, path),
            ObjectKind::Trigger => {
                let has_it = |it: &&std::sync::Arc<crate::catalog::Relation>| {
                    it.triggers.iter().any(|it| it.name.eq_ignore_ascii_case(name))
                };
                let table: Option<Id> =
                    cx.catalog.relations_tagged(Tag::Part(name)).find(has_it).map(|it| it.id);
                table.into_iter().for_each(|id| {
                    cx.catalog
                        .edit(id, |it| it.triggers.retain(|it| !it.name.eq_ignore_ascii_case(name)))
                });
            }
            ObjectKind::Function => {
                let found = cx
                    .catalog
                    .functions_tagged(Tag::Object(name))
                    .find(|it| it.name.eq_ignore_ascii_case(name))
                    .map(|it| it.id);
                found.and_then(|id| cx.catalog.functions.remove(&id));
            }
            ObjectKind::Database => cx.drop_database(name),
            ObjectKind::Schema if cx.catalog.is_mysql_family() => cx.drop_database(name),
            _ => {}
        }
    }
}

fn drop_index(cx: &mut Context<'_>, statement: &DropObjects, path: &Path) {
    let table = match &statement.on {
        Some(table) => Some(cx.relation(table)),
        None => cx.find_index(path).map(|it| it.0),
    };
    match table {
        Some(table) => alter::drop_index(cx, &table, &path.name, statement.if_exists),
        None if statement.if_exists || cx.catalog.dialect().is_none() => {}
        None => cx.missing_index(path),
    }
}

fn other(cx: &mut Context<'_>, statement: &Other) {
    match statement.head[0].as_str() {
        // The text of a prepared statement comes from the variables set before it.
        "prepare" => {
            let ranges = std::mem::take(&mut cx.session.variables);
            let variables: Vec<_> =
                ranges.iter().map(|&it| Mentions::of_text(&cx.text[it])).collect();
            cx.pass_dynamic(&variables.iter().chain([&statement.mentions]).collect::<Vec<_>>());
        }
        "attach" | "load" => {
            cx.catalog.incomplete = cx.catalog.incomplete.clone().or(Some(cx.here()))
        }
        _ => {}
    }
}
