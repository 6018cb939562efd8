//! The catalog as the rows of PostgreSQL's system tables, for a guard to query.

use forewarn_sql::ast::IndexKind;
use smol_str::SmolStr;

use crate::catalog::{Catalog, ConstraintKind, Relation, RelationKind, Tag};
use crate::postgres::is_provided_type;

/// One row of a system table: the columns that we can fill in. An object's id is its name.
pub(super) type Row = Vec<(&'static str, String)>;

fn constraint_rows(table: &Relation) -> Vec<(&SmolStr, &'static str, &'static str)> {
    let indexes = table.indexes.iter().filter(|it| it.constraint).map(|it| match it.kind {
        IndexKind::Primary => (&it.name, "p", "PRIMARY KEY"),
        IndexKind::Exclusion => (&it.name, "x", ""),
        _ => (&it.name, "u", "UNIQUE"),
    });
    let others = table.constraints.iter().map(|it| match it.kind {
        ConstraintKind::Check(_) => (&it.name, "c", "CHECK"),
        ConstraintKind::ForeignKey(_) => (&it.name, "f", "FOREIGN KEY"),
    });
    indexes.chain(others).collect()
}

/// The rows that one relation adds to a system table.
fn rows_of(system_table: &str, it: &Relation) -> Vec<Row> {
    let (schema, name, id) = (it.schema.as_str(), it.name.as_str(), it.label());
    let row = |fields: &[(&'static str, &str)]| {
        fields.iter().map(|(key, value)| (*key, (*value).to_owned())).collect::<Row>()
    };
    let standard = |more: &[(&'static str, &str)]| {
        row(&[&[("table_schema", schema), ("table_name", name)], more].concat())
    };
    let listed = |more: &[(&'static str, &str)]| {
        row(&[&[("schemaname", schema), ("tablename", name)], more].concat())
    };
    let class = |name: &str, kind| {
        row(&[
            ("relname", name),
            ("relnamespace", schema),
            ("relkind", kind),
            ("oid", &crate::catalog::qualified(schema, name)),
        ])
    };
    let when = |wanted: bool, row: Row| if wanted { vec![row] } else { Vec::new() };
    match system_table {
        "tables" => when(it.is_table() || it.kind == RelationKind::View, standard(&[])),
        "views" => when(it.kind == RelationKind::View, standard(&[])),
        "pg_tables" => when(it.is_table(), listed(&[])),
        "pg_views" => when(it.kind == RelationKind::View, listed(&[("viewname", name)])),
        "pg_matviews" => {
            when(it.kind == RelationKind::MaterializedView, listed(&[("matviewname", name)]))
        }
        "columns" => {
            let nullable = |not_null| if not_null { "NO" } else { "YES" };
            it.columns
                .iter()
                .map(|it| {
                    standard(&[("column_name", &it.name), ("is_nullable", nullable(it.not_null))])
                })
                .collect()
        }
        "pg_attribute" => it
            .columns
            .iter()
            .map(|it| row(&[("attrelid", &id), ("attname", &it.name), ("attisdropped", "false")]))
            .collect(),
        "pg_indexes" => it.indexes.iter().map(|it| listed(&[("indexname", &it.name)])).collect(),
        "pg_policies" => it.policies.iter().map(|it| listed(&[("policyname", &it.name)])).collect(),
        "pg_trigger" => it
            .triggers
            .iter()
            .map(|it| row(&[("tgrelid", &id), ("tgname", &it.name), ("tgisinternal", "false")]))
            .collect(),
        "pg_constraint" => constraint_rows(it)
            .into_iter()
            .map(|it| {
                row(&[
                    ("conrelid", &id),
                    ("connamespace", schema),
                    ("conname", it.0),
                    ("contype", it.1),
                ])
            })
            .collect(),
        "table_constraints" => constraint_rows(it)
            .into_iter()
            .map(|it| {
                standard(&[
                    ("constraint_schema", schema),
                    ("constraint_name", it.0),
                    ("constraint_type", it.2),
                ])
            })
            .collect(),
        "pg_class" => {
            let kind = match it.kind {
                RelationKind::View => "v",
                RelationKind::MaterializedView => "m",
                RelationKind::Sequence => "S",
                _ if it.is_partitioned() => "p",
                _ => "r",
            };
            it.indexes.iter().map(|it| class(&it.name, "i")).chain([class(name, kind)]).collect()
        }
        _ => Vec::new(),
    }
}

/// The columns that hold the name or the id of a row's relation or type, or of a part of it.
pub(super) fn naming_columns(system_table: &str) -> &'static [&'static str] {
    match system_table {
        "tables" | "views" | "columns" => &["table_name"],
        "table_constraints" => &["table_name", "constraint_name"],
        "pg_tables" => &["tablename"],
        "pg_views" => &["viewname"],
        "pg_matviews" => &["matviewname"],
        "pg_attribute" => &["attrelid"],
        "pg_indexes" => &["tablename", "indexname"],
        "pg_policies" => &["tablename", "policyname"],
        "pg_trigger" => &["tgrelid", "tgname"],
        "pg_constraint" => &["conrelid", "conname"],
        "pg_class" => &["oid", "relname"],
        "pg_type" => &["oid", "typname"],
        "pg_enum" => &["enumtypid"],
        _ => &[],
    }
}

pub(super) fn is_modelled(system_table: &str) -> bool {
    system_table == "pg_namespace" || !naming_columns(system_table).is_empty()
}

/// Whether it may have a row of this name that we do not list: a type that the history did not make.
pub(super) fn has_unlisted(catalog: &Catalog, system_table: &str, name: &str) -> bool {
    system_table == "pg_type"
        && (is_provided_type(catalog, name) || !catalog.relations_named(name).is_empty())
}

/// Given `named`, rows that have none of those in one of the naming columns may be left out.
pub(super) fn system_rows(
    catalog: &Catalog,
    system_table: &str,
    named: Option<&[String]>,
) -> Vec<Row> {
    // An id may start with a schema, and either part may have dots of its own.
    let names: Option<Vec<&str>> = named.map(|all| {
        let ends = all.iter().flat_map(|it| it.match_indices('.').map(|(at, _)| &it[at + 1..]));
        ends.chain(all.iter().map(String::as_str)).collect()
    });
    let types = || match &names {
        Some(all) => all.iter().flat_map(|it| catalog.types_tagged(Tag::Object(it))).collect(),
        None => Vec::from_iter(catalog.types.values()),
    };
    let relations = || match &names {
        Some(all) => all.iter().flat_map(|it| catalog.relations_holding(it)).collect(),
        None => Vec::from_iter(catalog.relations()),
    };
    match system_table {
        "pg_type" => types()
            .into_iter()
            .map(|it| {
                vec![
                    ("typname", it.name.to_string()),
                    ("typnamespace", it.schema.to_string()),
                    ("oid", it.label()),
                ]
            })
            .collect(),
        "pg_enum" => types()
            .into_iter()
            .flat_map(|it| {
                it.labels()
                    .into_iter()
                    .flatten()
                    .map(|label| vec![("enumtypid", it.label()), ("enumlabel", label.to_string())])
            })
            .collect(),
        "pg_namespace" => catalog
            .schemas
            .keys()
            .map(|it| vec![("nspname", it.to_string()), ("oid", it.to_string())])
            .collect(),
        _ => relations().into_iter().flat_map(|it| rows_of(system_table, it)).collect(),
    }
}
