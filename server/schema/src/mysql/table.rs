//! Creating, emptying and dropping tables.

use forewarn_sql::ast::{
    CreateTable, DropObjects, Element, IndexKind, ObjectKind, Path, TableOption,
};

use super::charset::{self, Encoding};
use super::constraints::{self, Addition};
use super::foreign_keys::{adopt_waiting, refuse_while_checked};
use super::{columns, faults, partitions};
use crate::catalog::{Dependency, Id, Relation, RelationKind};
use crate::effects::Cause;
use crate::portable::{copy_table, create_empty};
use crate::replay::Context;
use crate::resolve::Resolver;

const ENGINES: [&str; 12] = [
    "innodb",
    "myisam",
    "memory",
    "heap",
    "csv",
    "archive",
    "blackhole",
    "merge",
    "mrg_myisam",
    "federated",
    "ndb",
    "ndbcluster",
];

pub(super) fn create(cx: &mut Context<'_>, definition: &CreateTable) {
    let before = cx.catalog.clone();
    let fields = definition.query.as_ref().map(|it| Resolver::run(cx, it));
    let Some(id) = create_empty(cx, definition) else { return };
    let options: Vec<&TableOption> = definition.options.iter().collect();
    check_options(cx, &options);
    let of_database = cx
        .catalog
        .server
        .encoding
        .as_ref()
        .and_then(|it| Encoding::written(Some(&it.0), Some(&it.1)));
    if let Some(encoding) = Encoding::in_options(&options).or(of_database) {
        cx.catalog.edit(id, |it| encoding.make_default_of(it));
    }
    if let Some(fields) = &fields {
        cx.fill_from_query(id, fields, &[], true);
        inherit_from_sources(cx, id, fields);
    }
    add_elements(cx, id, definition);
    if let Some(clause) = options.iter().find(|it| it.name == "partition by") {
        cx.within(clause.range, |cx| partitions::define(cx, id));
    }
    cx.catalog.edit(id, |it| {
        it.storage.has_document_id = it.indexes.iter().any(|it| it.kind == IndexKind::Fulltext)
    });
    adopt_waiting(cx, id);
    faults::report(cx, id, &before);
    cx.refer(definition.name.range(), Dependency::Relation(id));
}

/// A column that a query only selects keeps its collation, default and NOT NULL.
fn inherit_from_sources(cx: &mut Context<'_>, id: Id, fields: &crate::resolve::Fields) {
    for (at, field) in fields.all.iter().enumerate() {
        let Some((table, source)) = field.column else { continue };
        let Some(table) = cx.current(table) else { continue };
        let Some(source) = table.column_by_id(source) else { continue };
        cx.catalog.edit(id, |it| {
            let Some(column) = it.columns.get_mut(at) else { return };
            column.default = source.default.clone().filter(|it| it.uses.is_empty());
            if super::types::is_textual(&column.ty) {
                Encoding::of(&table, source).give_to(column);
            }
        });
    }
}

fn add_elements(cx: &mut Context<'_>, id: Id, definition: &CreateTable) {
    let (mut additions, mut added) = (Vec::new(), Vec::new());
    for element in &definition.elements {
        match element {
            Element::Column(column) => {
                // A column that the query also gives is that column.
                if definition.query.is_some() {
                    cx.catalog.edit(id, |it| {
                        it.columns.retain(|it| !it.name.eq_ignore_ascii_case(&column.name.text))
                    });
                }
                let Some(table) =
                    cx.current(id).filter(|it| cx.claim_column(it, &column.name, false))
                else {
                    continue;
                };
                let built = cx.within(column.range, |cx| columns::build(cx, &table, column));
                added.push((built.id, column));
                cx.catalog.push_column(id, built);
                additions.push(Addition::OnColumn(column));
            }
            Element::Constraint(constraint) => additions.push(Addition::Constraint(constraint)),
            Element::Like(like) => copy_table(cx, id, &like.table),
        }
    }
    added
        .into_iter()
        .for_each(|(column, definition)| columns::complete(cx, id, column, definition));
    constraints::add_all(cx, id, &additions);
}

pub(super) fn check_options(cx: &mut Context<'_>, options: &[&TableOption]) {
    let find = |name| options.iter().rfind(|it| it.name == name);
    if let Some(charset) = find("charset") {
        let collation = find("collate").map(|it| it.value.as_str());
        cx.within(charset.range, |cx| charset::check(cx, Some(&charset.value), collation));
    }

    let known: [(&str, &[&str]); 2] = [
        ("algorithm", &["default", "instant", "inplace", "copy", "nocopy"]),
        ("lock", &["default", "none", "shared", "exclusive"]),
    ];
    for (name, values) in known {
        if let Some(option) = find(name).filter(|it| {
            !values.contains(&it.value.as_str())
                || (it.value == "nocopy" && !cx.catalog.is_mariadb())
        }) {
            cx.fail_at(
                option.range,
                Cause::Definition,
                format!("there is no {} `{}`", name.to_uppercase(), option.value),
            );
        }
    }
    // A plugin may bring any engine, so only a near miss of a usual one is called a mistake.
    if let Some(engine) = find("engine").filter(|it| !ENGINES.contains(&it.value.as_str()))
        && let Some(meant) = crate::replay::nearest(&engine.value, ENGINES[..2].iter().copied())
        && !cx.catalog.server.lenient
    {
        cx.fail_at(engine.range, Cause::Missing, format!("there is no engine `{}`", engine.value))
            .help(format!("did you mean `{meant}`?"));
    }
}

pub(super) fn drop(cx: &mut Context<'_>, statement: &DropObjects) {
    let paths = statement.objects.iter().map(|it| &it.name);
    let found: Vec<_> =
        paths.filter_map(|it| cx.relation_if_exists(it, statement.if_exists)).collect();
    for relation in &found {
        let is_view = relation.kind == RelationKind::View;
        if relation.kind != RelationKind::Unseen && is_view != (statement.kind == ObjectKind::View)
        {
            if !statement.if_exists {
                cx.refuse(format!("`{}` is a {}", relation.label(), relation.noun()))
                    .help(format!("use DROP {}", relation.noun().to_uppercase()));
            }
            continue;
        }
        // MySQL drops them all at once, and MariaDB one by one.
        let spared: Vec<Id> =
            found.iter().map(|it| it.id).filter(|_| !cx.catalog.is_mariadb()).collect();
        refuse_if_referenced(cx, relation, &spared, "dropped");
        cx.remove_relation(relation);
    }
}

pub(super) fn check_truncate(cx: &mut Context<'_>, tables: &[Path]) {
    for table in tables.iter().filter_map(|it| cx.find_relation(it)).collect::<Vec<_>>() {
        if table.kind == RelationKind::View {
            cx.refuse(format!("`{}` is a view, not a table", table.label()));
        }
        refuse_if_referenced(cx, &table, &[], "truncated");
    }
}

fn refuse_if_referenced(cx: &mut Context<'_>, table: &Relation, spared: &[Id], done: &str) {
    let keys = cx.catalog.keys_to(table.id);
    if let Some((child, key, _)) =
        keys.iter().find(|it| it.0.id != table.id && !spared.contains(&it.0.id))
    {
        cx.distrust_if_uncertain(child);
        let message = format!(
            "`{}` cannot be {done}: foreign key `{}` of `{}` points at it",
            table.label(),
            key.name,
            child.label()
        );
        refuse_while_checked(cx, key, message);
    }
}
