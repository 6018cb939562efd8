//! Indexes, alone or behind a constraint.

use forewarn_sql::ast::{ConstraintDef, CreateIndex, IndexDef, IndexKind, Name, Volatility};

use super::columns::counterpart;
use super::constraints::Moment;
use super::{alter_column, builtins, extensions, naming};
use crate::catalog::{Id, Index, Key, Relation, RelationKind};
use crate::effects::{Cause, Lock, Task};
use crate::replay::Context;

fn label(kind: IndexKind, constraint: bool) -> &'static str {
    match kind {
        IndexKind::Primary => "pkey",
        IndexKind::Exclusion => "excl",
        IndexKind::Unique if constraint => "key",
        _ => "idx",
    }
}

pub(super) fn create(cx: &mut Context<'_>, statement: &CreateIndex) {
    let table = cx.relation(&statement.table);
    let mode = if statement.concurrently { Lock::ShareUpdateExclusive } else { Lock::Share };
    if statement.only || !table.is_partitioned() {
        cx.lock(&table, mode)
    } else {
        cx.lock_family(table.id, mode)
    }
    if statement.concurrently {
        cx.forbid_transaction("CREATE INDEX CONCURRENTLY");
        if table.is_partitioned() {
            cx.refuse(format!("an index cannot be built concurrently on the partitioned table `{}`", table.label()))
                .help("create it ON ONLY the parent, build one concurrently on each partition, and attach those");
        }
    }
    if matches!(table.kind, RelationKind::View | RelationKind::Sequence) {
        cx.refuse(format!("{} `{}` cannot have an index", table.noun(), table.label()));
    }
    let Some(index) = define(
        cx,
        &table,
        &statement.index,
        statement.index.name.as_ref(),
        false,
        statement.if_not_exists,
    ) else {
        return;
    };
    cx.created("index", index.name.to_string());
    // Partitions that have such an index already only have it attached.
    let leaves: Vec<_> =
        cx.catalog.family(table.id).into_iter().filter(|it| !it.is_partitioned()).collect();
    let is_built = !leaves.is_empty() && leaves.iter().all(|it| equivalent(&index, it).is_some());
    if !(table.is_partitioned() && (statement.only || is_built)) {
        let task = Task::BuildIndex { partitioned: table.is_partitioned() };
        cx.scan(&table, task, "building the index reads every row");
        warn_of_duplicates(cx, &table, &index);
    }
    install(cx, &table, index, !statement.only);
}

/// Builds and checks an index. None if it is not to be added.
fn define(
    cx: &mut Context<'_>,
    table: &Relation,
    definition: &IndexDef,
    name: Option<&Name>,
    constraint: bool,
    if_not_exists: bool,
) -> Option<Index> {
    let (mut index, volatility) = cx.new_index(table, definition)?;
    if volatility > Volatility::Immutable {
        cx.refuse("the expressions of an index must be immutable")
            .help("leave out what depends on the time, the time zone or a setting, or pin it, as in `AT TIME ZONE 'UTC'`");
    }
    check_keys(cx, table, definition, &index);
    if name.is_some_and(|it| !cx.claim_name(&table.schema, it, if_not_exists)) {
        return None;
    }
    let columns = if index.kind == IndexKind::Primary {
        String::new()
    } else {
        naming::index_columns(definition)
    };
    index.name = name.map_or_else(
        || naming::relation(cx.catalog, table, &columns, label(index.kind, constraint)),
        |it| it.text.clone(),
    );
    index.constraint = constraint;
    Some(index)
}

fn check_keys(cx: &mut Context<'_>, table: &Relation, definition: &IndexDef, index: &Index) {
    let method = index.method.as_deref().unwrap_or("btree");
    if index.is_unique()
        && matches!(method, "hash" | "gin" | "gist" | "spgist" | "brin")
        && !cx.text[cx.range].to_ascii_lowercase().contains("overlaps")
    {
        cx.refuse(format!("a {method} index cannot be unique"));
    }
    if method == "hash" && index.keys.len() > 1 {
        cx.refuse("a hash index has only one column");
    }
    for (written, key) in definition.keys.iter().zip(&index.keys) {
        let column = key.column.and_then(|it| table.column_by_id(it));
        if column.is_some_and(|it| it.is_virtual()) {
            cx.fail_at(
                written.range,
                Cause::Definition,
                "a virtual generated column cannot be indexed",
            )
            .help("make the column STORED, or index its expression");
        }
        let Some(ty) = column
            .map(|it| &it.ty)
            .or(key.expression.ty.as_deref())
            .map(|it| cx.catalog.base_type(it))
        else {
            continue;
        };
        let is_scalar = ty.is(&[
            "text",
            "varchar",
            "integer",
            "bigint",
            "uuid",
            "boolean",
            "timestamp",
            "timestamptz",
            "date",
        ]);
        let needed = match method {
            _ if written
                .operator_class
                .as_ref()
                .is_some_and(|it| it.text.ends_with("_trgm_ops")) =>
            {
                "pg_trgm"
            }
            "gin" if is_scalar && written.operator_class.is_none() => "btree_gin",
            "gist" if is_scalar && written.operator_class.is_none() => "btree_gist",
            _ => "",
        };
        if !needed.is_empty() && extensions::lacks(cx, needed) {
            cx.session.outside_names.push(needed.into());
            cx.fail_at(written.range, Cause::Missing, format!("this {method} index on {ty} needs the extension {needed}, which no migration creates"))
                .help(format!("first run `CREATE EXTENSION IF NOT EXISTS {needed}`"));
        }
        let help = match method {
            _ if written.operator_class.is_some() || ty.array => continue,
            "btree" | "gin" if ty.is(&["json"]) => "use jsonb",
            "btree" if ty.user.is_none() && builtins::is_unordered(&ty.name) => {
                "use another index method, such as gist"
            }
            _ => continue,
        };
        cx.fail_at(
            written.range,
            Cause::Types,
            format!("type {ty} has no default operator class for a {method} index"),
        )
        .help(help);
    }
    let mut partition_key = table.partition_key.iter().flatten().flat_map(|it| it.columns());
    if let Some(left_out) = partition_key.find(|&it| index.is_unique() && !index.has_key(it)) {
        let name = table.column_name(left_out);
        cx.refuse(format!(
            "a unique index on the partitioned table `{}` must include its partition key `{name}`",
            table.label()
        ));
    }
}

fn warn_of_duplicates(cx: &mut Context<'_>, table: &Relation, index: &Index) {
    let mut unique = table
        .indexes
        .iter()
        .filter_map(Index::unique_columns)
        .chain(cx.session.dropped_uniques.clone());
    let is_known_unique = unique.any(|columns| columns.iter().all(|&it| index.has_key(it)));
    let has_new_column =
        table.columns.iter().any(|it| index.has_key(it.id) && cx.is_new(it.origin.as_ref()));
    let is_uniform =
        index.columns().is_some_and(|all| all.iter().all(|&it| cx.uniform_value(it).is_some()));
    if index.is_unique() && index.predicate.is_none() && is_uniform {
        cx.fail_with_rows(
            table,
            format!(
                "`{}` is unique, but the rows that are there all have the same new default",
                index.name
            ),
        )
        .help("backfill the column with distinct values first");
    } else if (index.is_unique() || index.kind == IndexKind::Exclusion)
        && !is_known_unique
        && !has_new_column
    {
        cx.may_fail(
            table,
            format!("it fails if two rows of `{}` clash under `{}`", table.label(), index.name),
        );
    }
}

/// Adds an index to a table and, if it is partitioned, to its partitions.
fn install(cx: &mut Context<'_>, table: &Relation, index: Index, recurse: bool) {
    cx.add_index(table.id, index.clone());
    let children: Vec<Id> = cx
        .catalog
        .children(table.id)
        .filter(|_| recurse && table.is_partitioned())
        .map(|it| it.id)
        .collect();
    children.into_iter().for_each(|child| extend_to_partition(cx, table, &index, child));
}

/// An index of the partition that does the same is taken over. Otherwise one is made.
pub(super) fn extend_to_partition(
    cx: &mut Context<'_>,
    parent: &Relation,
    index: &Index,
    partition: Id,
) {
    let Some(table) = cx.current(partition) else { return };
    match equivalent(index, &table) {
        Some(own) => cx.catalog.edit(partition, |it| {
            it.indexes
                .iter_mut()
                .filter(|it| it.id == own)
                .for_each(|it| it.made_for = Some(index.id))
        }),
        None => copy(cx, parent, index, partition, Some(index.id)),
    }
}

/// The free index of `table` that does what its parent's does.
pub(super) fn equivalent(index: &Index, table: &Relation) -> Option<Id> {
    let text = |index: &Index| {
        index
            .expressions()
            .map(|it| it.text.to_lowercase().replace(['"', ' '], ""))
            .collect::<Vec<_>>()
    };
    let fits = |it: &&Index| {
        it.made_for.is_none()
            && it.is_unique() == index.is_unique()
            && (it.constraint || !index.constraint)
            && text(it) == text(index)
    };
    table.indexes.iter().find(fits).map(|it| it.id)
}

/// Gives a table an index like that of another, under a name of its own.
pub(super) fn copy(
    cx: &mut Context<'_>,
    source: &Relation,
    index: &Index,
    to: Id,
    made_for: Option<Id>,
) {
    let Some(table) = cx.current(to) else { return };
    let mut copy = index.moved(cx.catalog.fresh_id(), to, &counterpart(source, &table));
    let name_of = |key: &Key| key.column.map_or("expr", |it| source.column_name(it));
    let names: Vec<&str> = index
        .keys
        .iter()
        .map(name_of)
        .chain(index.include.iter().map(|&it| source.column_name(it)))
        .collect();
    let columns = if index.kind == IndexKind::Primary { String::new() } else { names.join("_") };
    copy.name = naming::relation(cx.catalog, &table, &columns, label(index.kind, index.constraint));
    copy.made_for = made_for;
    install(cx, &table, copy, true);
}

/// A primary key, unique or exclusion constraint that builds its own index.
pub(super) fn add_constraint(
    cx: &mut Context<'_>,
    table: &Relation,
    constraint: &ConstraintDef,
    definition: &IndexDef,
    moment: Moment,
    only: bool,
) {
    let primary = definition.kind == IndexKind::Primary;
    let name = constraint.name.as_ref().or(definition.name.as_ref());
    if primary && has_primary_key(cx, table)
        || moment == Moment::Creating && merges_into_twin(cx, table, constraint, definition)
    {
        return;
    }
    let Some(mut index) =
        define(cx, table, definition, name, definition.kind != IndexKind::Plain, false)
    else {
        return;
    };
    index.deferrable = constraint.deferrable;
    let mut words = forewarn_sql::lex(&cx.text[constraint.range], cx.catalog.dialect());
    if index.deferrable && words.any(|it| it.is("deferred")) {
        let clause = (index.at.clone(), "INITIALLY DEFERRED".into());
        cx.catalog.edit(table.id, |it| it.clauses.push(clause));
    }
    let repeated = index
        .keys
        .iter()
        .enumerate()
        .find(|(at, key)| index.keys[..*at].iter().any(|it| it.column == key.column));
    if let Some(column) = repeated.and_then(|it| it.1.column).filter(|_| index.is_unique()) {
        cx.refuse(format!("`{}` is in the key twice", table.column_name(column)));
    }
    if moment != Moment::Creating && !(only && table.is_partitioned()) {
        let task = if definition.kind == IndexKind::Exclusion {
            Task::BuildExclusion
        } else {
            Task::BuildConstraint { primary }
        };
        cx.scan(table, task, "building its index reads every row");
        warn_of_duplicates(cx, table, &index);
    }
    if primary {
        require_keys(cx, table, &index, false);
    }
    install(cx, table, index, !only);
}

/// CREATE TABLE makes one index of two constraints on the same columns.
fn merges_into_twin(
    cx: &mut Context<'_>,
    table: &Relation,
    constraint: &ConstraintDef,
    definition: &IndexDef,
) -> bool {
    let columns: Option<Vec<Id>> = definition
        .keys
        .iter()
        .map(|it| Some(table.column(&it.expr.as_column()?.name.text)?.id))
        .collect();
    let is_twin = |it: &&Index| {
        it.constraint
            && it.is_unique()
            && it.columns() == columns
            && it.deferrable == constraint.deferrable
            && it.at.path == *cx.path
    };
    let Some(twin) = table
        .indexes
        .iter()
        .find(is_twin)
        .filter(|_| definition.kind == IndexKind::Unique && definition.include.is_empty())
    else {
        return false;
    };
    let is_unnamed = !cx.text[twin.at.range].to_ascii_lowercase().starts_with("constraint");
    if let Some(name) = constraint.name.as_ref().filter(|_| is_unnamed) {
        rename(cx, table.id, twin.id, name);
    }
    true
}

pub(super) fn rename(cx: &mut Context<'_>, table: Id, index: Id, name: &Name) {
    cx.catalog.edit(table, |it| {
        it.indexes.iter_mut().filter(|it| it.id == index).for_each(|it| it.name = name.text.clone())
    });
    cx.catalog.reindex(table);
}

fn has_primary_key(cx: &mut Context<'_>, table: &Relation) -> bool {
    let Some(existing) = table.primary_key() else { return false };
    cx.fail(Cause::Duplicate, format!("`{}` already has a primary key", table.label()))
        .help(format!("drop `{}` first", existing.name))
        .because(Some(&existing.at), format!("`{}` was created", existing.name));
    true
}

/// The columns of a primary key become NOT NULL.
fn require_keys(cx: &mut Context<'_>, table: &Relation, index: &Index, scans: bool) {
    for column in table.columns.iter().filter(|it| index.has_key(it.id) && !it.not_null) {
        if scans || cx.is_all_null(column) {
            alter_column::verify_not_null(cx, table, column);
        }
        for member in cx.catalog.family(table.id) {
            member
                .column(&column.name)
                .into_iter()
                .for_each(|it| alter_column::mark_not_null(cx, member.id, it.id, None));
        }
    }
}

/// ADD CONSTRAINT ... USING INDEX.
pub(super) fn promote(
    cx: &mut Context<'_>,
    table: &Relation,
    constraint: &ConstraintDef,
    name: &Name,
    primary: bool,
) {
    let Some(index) = table.index(&name.text) else {
        if cx.catalog.incomplete.is_some() {
            cx.distrust("the history is not complete".to_owned(), cx.catalog.incomplete.clone());
        }
        return cx.missing_part(table, "index", name, table.indexes.iter().map(|it| &it.name));
    };
    let flaws = [
        (index.constraint, "already belongs to a constraint"),
        (!index.is_unique(), "is not unique"),
        (index.predicate.is_some(), "is partial"),
        (index.columns().is_none(), "has an expression"),
        (index.keys.iter().any(|it| it.customised), "does not sort in the default way"),
        (table.is_partitioned(), "is on a partitioned table"),
    ];
    if let Some((_, flaw)) = flaws.iter().find(|it| it.0) {
        cx.refuse(format!("index `{}` {flaw}, so it cannot become a constraint", index.name))
            .because(Some(&index.at), format!("`{}` was created", index.name));
    }
    if primary && !has_primary_key(cx, table) {
        require_keys(cx, table, index, true);
    }
    cx.catalog.edit(table.id, |it| {
        for promoted in it.indexes.iter_mut().filter(|it| it.id == index.id) {
            (promoted.constraint, promoted.deferrable) = (true, constraint.deferrable);
            promoted.kind = if primary { IndexKind::Primary } else { IndexKind::Unique };
        }
    });
    if let Some(new) = constraint
        .name
        .as_ref()
        .filter(|it| it.text != index.name && cx.claim_name(&table.schema, it, false))
    {
        rename(cx, table.id, index.id, new);
    }
}
