//! Views and triggers. SQLite keeps their text and looks its names up each time, so we read the
//! text again whenever a name may have come to mean something else.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Location, TextRange};
use forewarn_sql::ast::{
    BlockStep, CreateTrigger, CreateView, Query, QueryBody, SourceKind, StatementKind,
};
use forewarn_sql::{TokenKind, lex};
use smol_str::SmolStr;

use super::{create, names};
use crate::catalog::{
    Catalog, Dependency, Dependent, Expression, Id, Piece, Relation, RelationKind, Tag,
};
use crate::effects::{Cause, Effect, EffectKind};
use crate::portable;
use crate::replay::{Context, Session};
use crate::resolve::Resolver;

/// The arguments of RAISE, which look like columns.
const RAISE_WORDS: [&str; 4] = ["abort", "fail", "ignore", "rollback"];

/// A name in a view or trigger that means nothing.
pub(super) struct Fault {
    pub message: String,
    /// It is a column that a trigger writes to, which ALTER TABLE does not check.
    pub is_target: bool,
}

/// Runs `visit` on each statement of `text`, away from the migration. Gives the effects.
pub(super) fn aside(
    catalog: &mut Catalog,
    session: &mut Session,
    text: &str,
    mut visit: impl FnMut(&mut Context<'_>, &forewarn_sql::ast::Statement),
) -> Vec<Effect> {
    let script = forewarn_sql::parse(text.into(), TextRange::of(text), catalog.dialect());
    let path: Arc<Path> = Path::new("").into();
    let mut cx = Context::new(catalog, session, &path, text, TextRange::of(text));
    for statement in &script.statements {
        cx.range = statement.range;
        visit(&mut cx, statement);
    }
    if cx.doubt.is_some() {
        cx.effects.retain(|it| !it.is_failure());
    }
    cx.effects
}

/// Every view and trigger, with its text.
pub(super) fn all(catalog: &Catalog) -> impl Iterator<Item = (Dependent, &Expression)> {
    catalog.relations_tagged(Tag::Stored).flat_map(|it| of(it))
}

/// A relation's own.
pub(super) fn of(relation: &Relation) -> impl Iterator<Item = (Dependent, &Expression)> {
    let view = relation.query.iter().map(|it| (Piece::Whole, it));
    let triggers =
        relation.triggers.iter().map(|it| (Piece::Trigger(it.name.clone()), &it.definition));
    view.chain(triggers).map(|(piece, text)| (Dependent::Of(relation.id, piece), text))
}

fn text_of<'a>(
    catalog: &'a Catalog,
    object: &Dependent,
) -> Option<(&'a Arc<Relation>, &'a Expression)> {
    let Dependent::Of(owner, piece) = object else { return None };
    let owner = catalog.get(*owner)?;
    let text = match piece {
        Piece::Trigger(name) => &owner.triggers.iter().find(|it| it.name == *name)?.definition,
        _ => owner.query.as_ref()?,
    };
    Some((owner, text))
}

/// The views and triggers that use a relation, directly or through views. Each follows one it uses.
pub(super) fn users(catalog: &Catalog, relation: Id) -> Vec<Dependent> {
    let (mut users, mut pending) = (Vec::new(), vec![relation]);
    while let Some(used) = pending.pop() {
        for user in catalog.dependents(Dependency::Relation(used)) {
            match user {
                _ if users.contains(&user) => continue,
                Dependent::Of(view, Piece::Whole) => pending.push(view),
                Dependent::Of(_, Piece::Trigger(_)) => {}
                _ => continue,
            }
            users.push(user);
        }
    }
    users
}

/// Why a view or trigger cannot be used, if it surely cannot.
pub(super) fn fault(catalog: &Catalog, object: &Dependent) -> Option<Fault> {
    let (owner, stored) = text_of(catalog, object)?;
    let (text, mut targets) = (&stored.text, Vec::new());
    let effects =
        aside(&mut catalog.clone(), &mut Session::default(), text, |cx, it| match &it.kind {
            StatementKind::Query(query) => drop(Resolver::new(cx).query(query)),
            StatementKind::CreateTrigger(trigger) => {
                resolve_trigger(cx, owner, trigger, false);
                targets.extend(steps(trigger).flat_map(written_columns));
            }
            _ => {}
        });
    let faults = effects.into_iter().filter_map(|effect| match effect.kind {
        _ if RAISE_WORDS.iter().any(|it| text[effect.range].eq_ignore_ascii_case(it)) => None,
        EffectKind::Fails { message, .. } => {
            Some(Fault { message, is_target: targets.contains(&effect.range) })
        }
        _ => None,
    });
    faults.min_by_key(|it| it.is_target)
}

/// The first view or trigger that stops an ALTER TABLE: its description, place and fault.
pub(super) fn first_broken(
    catalog: &Catalog,
    among: &[Dependent],
) -> Option<(String, Option<Location>, String)> {
    among.iter().find_map(|object| {
        let fault = fault(catalog, object).filter(|it| !it.is_target)?;
        let (what, at) = catalog.describe(object)?;
        Some((what, at, fault.message))
    })
}

fn steps(trigger: &CreateTrigger) -> impl Iterator<Item = &Query> {
    fn queries(step: &BlockStep) -> Vec<&Query> {
        match step {
            BlockStep::Sql(it) if let StatementKind::Query(query) = &it.kind => vec![query],
            BlockStep::Block(inner) => inner.steps.iter().flat_map(queries).collect(),
            _ => Vec::new(),
        }
    }
    trigger.body.iter().flat_map(|it| &it.steps).flat_map(queries)
}

fn written_columns(query: &Query) -> Vec<TextRange> {
    let assigned = |all: &[forewarn_sql::ast::Assignment]| -> Vec<TextRange> {
        all.iter().flat_map(|it| &it.columns).map(|it| it.name.range).collect()
    };
    match &query.body {
        QueryBody::Insert(insert) => {
            let updated = insert.conflict.iter().flat_map(|it| assigned(&it.assignments));
            insert.columns.iter().map(|it| it.range).chain(updated).collect()
        }
        QueryBody::Modify(modify) => assigned(&modify.assignments),
        _ => Vec::new(),
    }
}

/// The table that a data statement writes to.
pub(super) fn written_table(query: &Query) -> Option<&forewarn_sql::ast::Path> {
    match &query.body {
        QueryBody::Insert(insert) => Some(&insert.table),
        QueryBody::Modify(modify) => match &modify.sources.first()?.kind {
            SourceKind::Table(path) => Some(path),
            _ => None,
        },
        _ => None,
    }
}

fn resolve_trigger(
    cx: &mut Context<'_>,
    table: &Relation,
    trigger: &CreateTrigger,
    lenient: bool,
) -> Expression {
    let range = cx.range;
    let mut resolver = Resolver::over(cx, table, &["new", "old"]);
    resolver.lenient = lenient;
    resolver.name(trigger.table.name.range, Dependency::Relation(table.id), &table.name);
    for name in &trigger.columns {
        if let Some(column) = table.column(&name.text) {
            resolver.name(name.range, Dependency::Column(table.id, column.id), &column.name);
        }
    }
    trigger.when.iter().for_each(|it| drop(resolver.expr(it)));
    trigger.body.iter().for_each(|it| resolver.block(it));
    resolver.keep(range)
}

/// Binds anew the views and triggers in which `name` stands, and those that use such a view.
pub(super) fn rebind(cx: &mut Context<'_>, name: &str) {
    let (mut pending, mut done) = (vec![name.to_ascii_lowercase()], Vec::new());
    while let Some(name) = pending.pop() {
        let likely = cx.catalog.relations_tagged(Tag::mentioning(&name)).flat_map(|it| of(it));
        let has_name = likely.filter(|it| it.1.text.to_ascii_lowercase().contains(&name));
        for (object, text) in has_name.map(|it| (it.0, it.1.text.clone())).collect::<Vec<_>>() {
            let changed_view = bind(cx.catalog, &object, &text);
            // A view that reads itself would change for ever.
            if let Some(view) = changed_view.filter(|it| !done.contains(it)) {
                pending.push(view.to_ascii_lowercase());
                done.push(view);
            }
        }
    }
}

/// Writes the names that objects have now into the text of `objects`, as a rename does.
pub(super) fn respell(cx: &mut Context<'_>, objects: &[Dependent], only_header: bool) {
    for object in objects {
        let Some((_, stored)) = text_of(cx.catalog, object) else { continue };
        let mut stored = stored.clone();
        if only_header {
            let table = stored.names.iter().position(|it| matches!(it.1, Dependency::Relation(_)));
            stored.names.truncate(table.map_or(0, |it| it + 1));
        }
        let text = cx.catalog.expression_sql(&stored);
        keep_text(cx.catalog, object, Expression { text: text.into(), ..Expression::default() });
    }
    // A view's columns must be there before the views that read them are bound.
    for object in objects.iter().chain(objects) {
        if let Some(text) = text_of(cx.catalog, object).map(|it| it.1.text.clone()) {
            bind(cx.catalog, object, &text);
        }
    }
}

fn keep_text(catalog: &mut Catalog, object: &Dependent, text: Expression) {
    let Dependent::Of(owner, piece) = object else { return };
    catalog.edit(*owner, |owner| match piece {
        Piece::Trigger(name) => owner
            .triggers
            .iter_mut()
            .filter(|it| it.name == *name)
            .for_each(|it| it.definition = text.clone()),
        _ => owner.query = Some(text),
    });
    catalog.reindex(*owner);
}

/// Gives the name of a view whose columns have changed.
fn bind(catalog: &mut Catalog, object: &Dependent, text: &str) -> Option<SmolStr> {
    let owner = text_of(catalog, object)?.0.clone();
    aside(catalog, &mut Session::default(), text, |cx, statement| match &statement.kind {
        StatementKind::CreateTrigger(trigger) => {
            let definition = resolve_trigger(cx, &owner, trigger, true);
            keep_text(cx.catalog, object, definition);
        }
        StatementKind::Query(query) => bind_view(cx, &owner, object, query),
        _ => {}
    });
    let names = |view: &Relation| {
        (view.partial, view.columns.iter().map(|it| it.name.clone()).collect::<Vec<_>>())
    };
    (names(catalog.get(owner.id)?) != names(&owner)).then(|| owner.name.clone())
}

fn bind_view(cx: &mut Context<'_>, view: &Relation, object: &Dependent, query: &Query) {
    let mut resolver = Resolver::new(cx);
    resolver.lenient = true;
    let fields = resolver.query(query);
    let text = resolver.keep(TextRange::of(resolver.cx.text));
    keep_text(cx.catalog, object, text);
    if view.option(Relation::LISTED_COLUMNS).is_some() {
        return;
    }
    let mut columns = cx.columns_of_query(&fields.all, &[]);
    for column in &mut columns {
        column.origin = view.origin.clone();
        column.id = view.column(&column.name).map_or(column.id, |it| it.id);
    }
    let partial = !fields.complete || columns.iter().any(|it| it.name == "?column?");
    cx.catalog.edit(view.id, |it| (it.columns, it.partial) = (columns.into(), partial));
}

fn refuse_parameters(cx: &mut Context<'_>, noun: &str) {
    let start = cx.range.start;
    let found =
        lex(&cx.text[cx.range], cx.catalog.dialect()).find(|it| it.kind == TokenKind::Parameter);
    if let Some(token) = found {
        let range = TextRange::new(start + token.start, start + token.range().end);
        cx.fail_at(range, Cause::Definition, format!("a {noun} cannot have parameters"));
    }
}

pub(super) fn create_view(cx: &mut Context<'_>, statement: &StatementKind, view: &CreateView) {
    names::check_relation(cx, &view.name, view.persistence, view.if_not_exists);
    refuse_parameters(cx, "view");
    let old = cx.find_relation(&view.name).filter(|it| it.kind != RelationKind::Unseen);
    portable::apply(cx, statement);
    let Some(new) = cx.find_relation(&view.name) else { return };
    if old.is_some_and(|it| it.id == new.id) {
        return;
    }
    if !view.columns.is_empty() {
        cx.catalog.edit(new.id, |it| {
            it.set_option(Relation::LISTED_COLUMNS, "");
            it.partial |= it.columns.len() != view.columns.len();
        });
    }
    cx.session.sqlite.passing_names.push(new.name.clone());
    rebind(cx, &new.name);
    super::Harm::note_dangling(cx, vec![Dependent::Of(new.id, Piece::Whole)]);
}

/// Trigger names are unique in the whole database.
pub(super) fn find_trigger(catalog: &Catalog, name: &str) -> Option<(Arc<Relation>, Location)> {
    catalog.relations_tagged(Tag::Part(name)).find_map(|table| {
        let trigger = table.triggers.iter().find(|it| it.name.eq_ignore_ascii_case(name))?;
        Some((table.clone(), trigger.at.clone()))
    })
}

pub(super) fn create_trigger(cx: &mut Context<'_>, trigger: &CreateTrigger) {
    let table = cx.relation(&trigger.table);
    names::check_new(cx, &trigger.name);
    if let Some((owner, at)) = find_trigger(cx.catalog, &trigger.name.text) {
        cx.distrust_if_uncertain(&owner);
        let is_temporary =
            cx.words(cx.range).get(1).is_some_and(|it| it.is_any(&["temp", "temporary"]));
        if !trigger.if_not_exists && !cx.catalog.unseen_triggers && !is_temporary {
            cx.duplicate(trigger.name.range, format!("trigger `{}`", trigger.name.text), Some(&at));
        }
        return;
    }
    let is_view = table.query.is_some();
    if !is_view && !create::check_ordinary(cx, &table, "given a trigger") {
        return;
    }
    if is_view != trigger.instead && table.kind != RelationKind::Unseen {
        let takes = if is_view { "only INSTEAD OF" } else { "BEFORE and AFTER" };
        cx.refuse(format!(
            "`{}` is a {}, which takes {takes} triggers",
            table.label(),
            table.noun()
        ));
    }
    refuse_parameters(cx, "trigger");
    for path in steps(trigger).filter_map(written_table).filter(|it| it.qualifier().is_some()) {
        cx.fail_at(
            path.range(),
            Cause::Definition,
            "a trigger cannot name the database that it writes to",
        )
        .help("write the table's name alone");
    }
    let first_effect = cx.effects.len();
    let definition = resolve_trigger(cx, &table, trigger, true);
    cx.effects.truncate(first_effect);
    cx.add_trigger(&table, trigger, definition);
    let piece = Piece::Trigger(trigger.name.text.clone());
    super::Harm::note_dangling(cx, vec![Dependent::Of(table.id, piece)]);
}

/// The views that name something which is not there, and so stop most of ALTER TABLE.
pub(crate) fn broken_views(catalog: &Catalog) -> Vec<Id> {
    let is_broken = |id: &Id| fault(catalog, &Dependent::Of(*id, Piece::Whole)).is_some();
    catalog.relations().filter(|it| it.query.is_some()).map(|it| it.id).filter(is_broken).collect()
}
