//! CREATE TABLE and CREATE INDEX.

use forewarn_base::TextRange;
use forewarn_sql::ast::{
    ColumnDef, ConstraintDef, ConstraintKind, CreateIndex, CreateTable, Element, ExprKind,
    IndexKind, StatementKind,
};
use smol_str::{SmolStr, format_smolstr};

use super::expressions::{self, Place};
use super::{Harm, children, copies, names, stored};
use crate::catalog::{Column, DataType, Id, Relation, RelationKind};
use crate::effects::Cause;
use crate::portable;
use crate::replay::Context;

const STRICT_TYPES: [&str; 6] = ["int", "integer", "real", "text", "blob", "any"];

/// Whether a column is another name for the row id, which SQLite fills in.
pub(crate) fn is_row_id(table: &Relation, column: &Column) -> bool {
    column.ty.is(&["integer"])
        && column.ty.arguments.is_empty()
        && !column.ty.unsigned
        && table.option("without rowid").is_none()
        && table.primary_key().is_some_and(|it| it.keys.len() == 1 && it.has_key(column.id))
}

pub(super) fn table(cx: &mut Context<'_>, statement: &StatementKind, definition: &CreateTable) {
    let path = &definition.name;
    names::check_relation(cx, path, definition.persistence, definition.if_not_exists);
    let schema = cx.home(path, definition.persistence);
    let find = |cx: &Context<'_>| cx.catalog.relation_in(&schema, &path.name.text).cloned();
    let existed = find(cx).is_some_and(|it| it.kind != RelationKind::Unseen);
    // With IF NOT EXISTS, SQLite does not look at the query.
    if existed && definition.if_not_exists {
        return;
    }
    portable::apply(cx, statement);
    let Some(table) = find(cx).filter(|_| !existed) else { return };
    cx.session.sqlite.passing_names.push(table.name.clone());
    for element in &definition.elements {
        element.as_column().into_iter().for_each(|it| column(cx, &table, it));
        element.constraints().iter().for_each(|it| constraint(cx, &table, it));
    }
    check_shape(cx, &table, definition);
    if definition.hidden_columns {
        keep_module(cx, table.id);
    }
    if let Some(query) = &definition.query {
        number_repeated_columns(cx, table.id);
        keep_affinities(cx, table.id);
        copies::note_selection(cx, query, table.id);
    }
    children::bind_keys(cx, &table);
    stored::rebind(cx, &table.name);
}

fn keep_module(cx: &mut Context<'_>, table: Id) {
    let start = cx.words(cx.range).iter().find(|it| it.is("using")).map(|it| it.start);
    let module = &cx.text[cx.range][start.unwrap_or_default()..];
    cx.catalog.edit(table, |it| it.set_option(Relation::MODULE, module));
}

/// A table that is made from a query gets only the affinity of each type.
fn keep_affinities(cx: &mut Context<'_>, table: Id) {
    const AFFINITIES: [(&[&str], &str); 4] = [
        (&["int"], "int"),
        (&["char", "clob", "text"], "text"),
        (&["blob"], ""),
        (&["real", "floa", "doub"], "real"),
    ];
    cx.catalog.edit(table, |table| {
        for column in table.columns.iter_mut().filter(|it| it.ty.is_known()) {
            let name = column.ty.name.to_lowercase();
            let found = AFFINITIES.iter().find(|it| it.0.iter().any(|word| name.contains(word)));
            column.ty = DataType::named(found.map_or("num", |it| it.1));
        }
    });
}

fn number_repeated_columns(cx: &mut Context<'_>, table: Id) {
    cx.catalog.edit(table, |table| {
        table.partial |= table.columns.iter().any(|it| it.name == "?column?");
        for at in (1..table.columns.len()).rev() {
            let name = table.columns[at].name.clone();
            let earlier =
                table.columns[..at].iter().filter(|it| it.name.eq_ignore_ascii_case(&name));
            if let count @ 1.. = earlier.count() {
                table.columns[at].name = format_smolstr!("{name}:{count}");
            }
        }
    });
}

/// Checks a column that `table` now has, and keeps what `portable` does not.
pub(super) fn column(cx: &mut Context<'_>, table: &Relation, definition: &ColumnDef) {
    definition.default.iter().for_each(|it| expressions::check_default(cx, it));
    let Some(column) = table.column(&definition.name.text) else { return };
    let ty = DataType { name: column.ty.name.to_lowercase().into(), ..column.ty.clone() };
    let name = definition.not_null_name.as_ref().map(|it| it.text.clone());
    cx.catalog.edit_column(table.id, column.id, |it| it.not_null_name = name);
    keep_clause(cx, table.id, definition.range, Some("null"));
    let problem =
        if table.option("strict").is_some() && !(ty.is(&STRICT_TYPES) && ty.arguments.is_empty()) {
            "must be INT, INTEGER, REAL, TEXT, BLOB or ANY, as the table is STRICT"
        } else if let Some(generated) = &definition.generated {
            expressions::check(cx, table, &generated.expr, Place::Generated);
            if definition.default.is_some() {
                "is generated, so it cannot have a default"
            } else if table.primary_key().is_some_and(|it| it.has_key(column.id)) {
                "is generated, so it cannot be in the primary key"
            } else {
                return;
            }
        } else {
            return;
        };
    cx.fail_at(
        definition.range,
        Cause::Definition,
        format!("`{}` {problem}", table.column_label(column)),
    );
}

pub(super) fn constraint(cx: &mut Context<'_>, table: &Relation, definition: &ConstraintDef) {
    keep_clause(cx, table.id, definition.range, None);
    match &definition.kind {
        ConstraintKind::Check(check) => expressions::check(cx, table, check, Place::Check),
        ConstraintKind::ForeignKey(key) => {
            let (own, other) = (key.columns.len(), key.referenced.len());
            if other != 0 && own != other {
                let message = format!("the foreign key has {own} columns, and refers to {other}");
                cx.fail_at(definition.range, Cause::Definition, message);
            }
            if key.table.qualifier().is_some() {
                cx.fail_at(
                    key.table.range(),
                    Cause::Definition,
                    "a foreign key cannot name a schema",
                )
                .help("write the table's name alone");
            }
        }
        _ => {}
    }
}

/// Keeps a constraint's ON CONFLICT or DEFERRABLE. On a column, it must follow the word `after`.
fn keep_clause(cx: &mut Context<'_>, table: Id, range: TextRange, after: Option<&str>) {
    let clause = cx.words(range).windows(4).find_map(|words| {
        let is_clause = (words[1].is("on") && words[2].is("conflict"))
            || (!words[0].is("not") && words[1].is("deferrable") && words[3].is("deferred"));
        let text = words[1..].iter().map(|it| it.text.to_uppercase()).collect::<Vec<_>>().join(" ");
        (is_clause && after.is_none_or(|it| words[0].is(it))).then(|| SmolStr::from(text))
    });
    let at = cx.locate(range);
    if let Some(clause) = clause {
        cx.catalog.edit(table, |it| it.clauses.push((at, clause)));
    }
}

fn check_shape(cx: &mut Context<'_>, table: &Relation, definition: &CreateTable) {
    if definition.elements.is_empty() || table.partial {
        return;
    }
    if let Some(flag) = definition.options.iter().find(|it| it.name == "without rowid")
        && table.primary_key().is_none()
    {
        cx.fail_at(flag.range, Cause::Definition, "a table WITHOUT ROWID needs a primary key");
    }
    if table.columns.iter().all(|it| it.generated.is_some()) {
        cx.refuse(format!("`{}` needs a column that is not generated", table.label()));
    }
    if let Some(column) =
        table.columns.iter().find(|it| cx.has_release(53) && is_in_loop(table, it))
    {
        cx.refuse(format!("`{}` is generated from itself", table.column_label(column)));
    }
    check_autoincrement(cx, table, definition);
}

fn is_in_loop(table: &Relation, column: &Column) -> bool {
    let mut reached = vec![column.id];
    let mut at = 0;
    while let Some(next) = reached.get(at).and_then(|&it| table.column_by_id(it)) {
        for used in next.generated.iter().flat_map(|it| it.columns()) {
            if used == column.id {
                return true;
            }
            reached.extend(Some(used).filter(|it| !reached.contains(it)));
        }
        at += 1;
    }
    false
}

fn check_autoincrement(cx: &mut Context<'_>, table: &Relation, definition: &CreateTable) {
    let is_primary = |it: &&ConstraintDef| matches!(&it.kind, ConstraintKind::Index(it) if it.kind == IndexKind::Primary);
    for element in &definition.elements {
        let Some(key) = element.constraints().iter().find(is_primary) else { continue };
        let range = element.as_column().map_or(key.range, |it| it.range);
        let has = |word| cx.words(range).iter().any(|it| it.is(word));
        let is_descending = matches!(element, Element::Column(_)) && has("desc");
        match table.columns.iter().find(|it| is_row_id(table, it) && !is_descending) {
            _ if !has("autoincrement") => {}
            Some(column) => {
                cx.catalog.edit_column(table.id, column.id, |it| it.auto_increment = true)
            }
            None => {
                let message = "AUTOINCREMENT needs an INTEGER PRIMARY KEY, on a table with row ids";
                cx.fail_at(range, Cause::Definition, message);
            }
        }
    }
}

/// Fails a statement that only an ordinary table takes. `verb` is as in "cannot be indexed".
pub(super) fn check_ordinary(cx: &mut Context<'_>, table: &Relation, verb: &str) -> bool {
    let kind = match table.kind {
        // That it is missing has been said.
        RelationKind::Unseen if cx.effects.last().is_some_and(|it| it.is_failure()) => {
            return false;
        }
        _ if names::is_internal(&table.name) => "SQLite's own",
        RelationKind::View => "a view",
        _ if table.option(Relation::MODULE).is_some() => "a virtual table",
        _ => return true,
    };
    cx.refuse(format!("`{}` is {kind}, so it cannot be {verb}", table.label())).because(
        table.origin.as_ref().map(|it| &it.at),
        format!("`{}` was created", table.label()),
    );
    false
}

pub(super) fn index(cx: &mut Context<'_>, statement: &CreateIndex) {
    let table = cx.relation(&statement.table);
    if !check_ordinary(cx, &table, "indexed") {
        return;
    }
    if let Some(name) = &statement.index.name {
        names::check_new(cx, name);
        if statement.if_not_exists && cx.catalog.index_in(&table.schema, &name.text).is_some() {
            return;
        }
    }
    // IF NOT EXISTS does not cover a table of that name.
    let mut statement = CreateIndex { if_not_exists: false, ..statement.clone() };
    for key in &mut statement.index.keys {
        if let Some(path) = key.expr.as_column()
            && Harm::check_quoted(cx, &table, path)
        {
            key.expr.kind = ExprKind::String(path.name.text.clone());
        }
    }
    let keys = statement.index.keys.iter().map(|it| (&it.expr, Place::IndexKey));
    for (expr, place) in
        keys.chain(statement.index.predicate.iter().map(|it| (it, Place::Predicate)))
    {
        expressions::check(cx, &table, expr, place);
        if place == Place::Predicate || statement.index.predicate.is_none() {
            expressions::check_clock(cx, &table, expr, place);
        }
    }
    if statement.index.kind == IndexKind::Unique {
        warn_of_duplicates(cx, &table, &statement);
    }
    portable::apply(cx, &StatementKind::CreateIndex(statement.into()));
}

fn warn_of_duplicates(cx: &mut Context<'_>, table: &Relation, statement: &CreateIndex) {
    let keys = statement.index.keys.iter();
    let columns: Vec<&Column> =
        keys.filter_map(|it| table.column(&it.expr.as_column()?.name.text)).collect();
    let is_covered = |index: &crate::catalog::Index| {
        let has_key = |id: Id| columns.iter().any(|it| it.id == id);
        index.is_unique()
            && index.predicate.is_none()
            && index.keys.iter().all(|it| it.column.is_some_and(has_key))
    };
    let was_unique = cx.session.sqlite.copied_keys.iter().any(|(id, key)| {
        *id == table.id && key.iter().all(|name| columns.iter().any(|it| it.name == *name))
    });
    if !was_unique
        && !table.indexes.iter().any(is_covered)
        && !columns.iter().any(|it| cx.is_all_null(it))
    {
        cx.may_fail(
            table,
            format!("it fails if two rows of `{}` have the same key", table.label()),
        );
    }
}
