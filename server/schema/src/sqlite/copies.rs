//! The rebuild: rows go to a new table, which then stands for the old one.

use forewarn_base::Location;
use forewarn_sql::ast::{Expr, ExprKind, Query, QueryBody, SourceKind};
use smol_str::SmolStr;

use super::Harm;
use super::create::is_row_id;
use crate::catalog::{Dependency, Id, Relation};
use crate::effects::{CodeName, EffectKind};
use crate::replay::Context;
use crate::resolve::{Fields, Resolver};

/// A query that fills a table from another.
#[derive(Clone, Debug)]
pub(crate) struct Selection {
    source: Id,
    target: Id,
    /// The source's columns that it reads.
    columns: Vec<Id>,
    /// Where it may leave rows out.
    filter: Option<Location>,
}

impl Context<'_> {
    pub(super) fn former_name(&self, table: &Relation) -> SmolStr {
        let first = self.session.sqlite.former_names.iter().find(|it| it.0 == table.id);
        first.map_or(&table.name, |it| &it.1).clone()
    }

    /// Whether a table has values from before this migration, its own or copied.
    pub(super) fn has_old_rows(&self, table: &Relation) -> bool {
        !self.is_new(table.origin.as_ref())
            || self.session.sqlite.selections.iter().any(|it| it.target == table.id)
    }
}

/// The columns that a query gives, and every column that is named in them.
pub(super) fn outputs(cx: &mut Context<'_>, query: &Query) -> (Fields, Vec<(Id, Id)>) {
    let first_effect = cx.effects.len();
    let mut resolver = Resolver::new(cx);
    (resolver.lenient, resolver.runs) = (true, true);
    let fields = resolver.query(query);
    let listed = match &query.body {
        QueryBody::Select(select) => {
            select.outputs.iter().map(|it| it.expr.range).reduce(|a, b| a.cover(b))
        }
        _ => None,
    };
    let names = resolver.keep(listed.unwrap_or(query.range)).names;
    cx.effects.truncate(first_effect);
    let named = names.into_iter().filter_map(|it| match it.1 {
        Dependency::Column(table, column) => Some((table, column)),
        _ => None,
    });
    let read = fields.all.iter().filter_map(|it| it.column).chain(named).collect();
    (fields, read)
}

/// The table of which a query gives every row, or an equal one.
pub(super) fn whole_source(cx: &Context<'_>, query: &Query) -> Option<Id> {
    let QueryBody::Select(select) = &query.body else { return None };
    let SourceKind::Table(path) = &select.from.first()?.kind else { return None };
    let words = cx.words(query.range);
    let count = |word| words.iter().filter(|it| it.is(word)).count();
    // SQLite needs `WHERE true` before ON CONFLICT.
    let keeps_all = select.filter.as_ref().is_none_or(|it| {
        ["true", "1"].iter().any(|all| cx.text[it.range].eq_ignore_ascii_case(all))
    });
    let is_whole = keeps_all
        && select.grouping.is_empty()
        && !query.limited
        && count("left") + 1 >= select.from.len();
    cx.find_relation(path).filter(|_| is_whole).map(|it| it.id)
}

/// Notes that a query's rows go into a table that this migration made.
pub(super) fn note_selection(cx: &mut Context<'_>, query: &Query, target: Id) {
    let (whole, (_, read)) = (whole_source(cx, query), outputs(cx, query));
    let mut sources: Vec<Id> = read.iter().map(|it| it.0).filter(|&it| it != target).collect();
    sources.sort();
    sources.dedup();
    for source in sources {
        let columns = read.iter().filter(|it| it.0 == source).map(|it| it.1).collect();
        let filter = (whole != Some(source)).then(|| cx.locate(query.range));
        let selection = Selection { source, target, columns, filter };
        let is_whole =
            |it: &Id| selection.filter.is_none() || skips_only_blanks(cx, query, source, *it);
        let whole: Vec<Id> = selection.columns.iter().copied().filter(is_whole).collect();
        count_as_copied(cx, &whole, target);
        cx.session.sqlite.selections.push(selection);
    }
}

/// Whether the filter is no more than `column IS NOT NULL AND column <> ''`.
fn skips_only_blanks(cx: &Context<'_>, query: &Query, table: Id, column: Id) -> bool {
    let (QueryBody::Select(select), Some(table)) = (&query.body, cx.catalog.get(table)) else {
        return false;
    };
    let is_column = |it: &Expr| {
        it.as_column().is_some_and(|it| table.same_name(&it.name.text, table.column_name(column)))
    };
    let is_test = |test: &Expr| match (&test.kind, test.as_operation()) {
        (ExprKind::IsNull { operand, negated: true }, _) => is_column(operand),
        (_, Some(("<>" | "!=", [left, right]))) => {
            is_column(left) && right.as_string().is_some_and(|it| it.is_empty())
        }
        _ => false,
    };
    let is_plain = select.from.len() == 1 && select.grouping.is_empty() && !query.limited;
    is_plain
        && select.filter.as_ref().is_some_and(|filter| match &filter.kind {
            ExprKind::And(all) => all.iter().all(is_test),
            _ => is_test(filter),
        })
}

/// Some tools give each step of a rebuild a migration of its own. There, only its name tells the new
/// table from one that is in use.
pub(super) fn note_split_rebuild(cx: &mut Context<'_>, query: &Query, target: &Relation) {
    let Some(source) = whole_source(cx, query).and_then(|it| cx.current(it)) else { return };
    let affix = target.name.replacen(source.name.as_str(), "", 1).to_lowercase();
    if ["tmp", "temp", "new"].contains(&affix.trim_matches('_')) {
        let columns = outputs(cx, query).1.into_iter().map(|it| it.1).collect();
        let selection = Selection { source: source.id, target: target.id, columns, filter: None };
        cx.catalog.split_rebuild = Some((cx.catalog.migration, selection.into()));
    }
}

/// Whether the previous migration copied `table` for a rebuild that this one goes on with.
pub(super) fn resume_split_rebuild(cx: &mut Context<'_>, table: &Relation) -> bool {
    let migration = cx.catalog.migration;
    let Some((when, selection)) = cx.catalog.split_rebuild.clone() else { return false };
    if selection.source != table.id || when + 1 < migration {
        return false;
    }
    let successor = cx.catalog.get(selection.target).map(|it| it.name.clone());
    cx.session.sqlite.passing_names.extend(successor.into_iter().chain([table.name.clone()]));
    cx.session.sqlite.selections.push(Selection::clone(&selection));
    true
}

/// Whether `table` is the new table of a split rebuild whose old one is gone.
pub(super) fn ends_split_rebuild(cx: &mut Context<'_>, table: &Relation) -> bool {
    let rebuild = cx.catalog.split_rebuild.clone();
    let is_end =
        rebuild.is_some_and(|it| it.1.target == table.id && cx.catalog.get(it.1.source).is_none());
    cx.catalog.split_rebuild.take_if(|_| is_end).is_some()
}

fn count_as_copied(cx: &mut Context<'_>, columns: &[Id], target: Id) {
    let Some(to) = cx.catalog.get(target).and_then(|it| it.columns.first()).map(|it| it.id) else {
        return;
    };
    let new = columns.iter().filter(|&&from| {
        cx.session.copied.iter().all(|it| {
            it.0 != from || !matches!(it.1, Dependency::Column(table, _) if table == target)
        })
    });
    let new: Vec<_> = new.map(|&from| (from, Dependency::Column(target, to))).collect();
    cx.session.copied.extend(new);
}

/// Before a table is dropped: the table that got most of its columns takes over from it.
pub(super) fn hand_over(cx: &mut Context<'_>, table: &Relation) {
    let (own, others): (Vec<_>, Vec<_>) = std::mem::take(&mut cx.session.sqlite.selections)
        .into_iter()
        .partition(|it| it.source == table.id);
    cx.session.sqlite.selections = others;
    let own: Vec<Selection> =
        own.into_iter().filter(|it| cx.catalog.get(it.target).is_some()).collect();
    let Some(main) = own.iter().max_by_key(|it| (it.filter.is_none(), it.columns.len())) else {
        return;
    };
    own.iter().for_each(|it| count_as_copied(cx, &it.columns, it.target));
    if cx.is_new(table.origin.as_ref()) {
        return;
    }
    if let Some(filter) = main.filter.as_ref().filter(|_| !cx.is_empty(table)) {
        cx.emit(EffectKind::Harms(Harm::Unselected { table: table.label() }))
            .because(Some(filter), "the rows are copied");
    }
    note_requirements(cx, table, main.target);
    let keys = table.indexes.iter().filter_map(|it| it.unique_columns());
    let named = |key: Vec<Id>| key.into_iter().map(|it| table.column_name(it).into()).collect();
    cx.session.sqlite.copied_keys.extend(keys.map(|it| (main.target, named(it))));
    // From now on, what harms the successor harms the old values.
    let age = table.origin.as_ref().map_or(0, |it| it.migration);
    cx.catalog.edit(main.target, |successor| {
        let inherited = successor.columns.iter_mut().filter(|it| table.column(&it.name).is_some());
        let origins = inherited.map(|it| &mut it.origin).chain([&mut successor.origin]);
        origins.flatten().for_each(|it| it.migration = age);
    });
}

/// Only for a tool's own rebuild, where a column that stays is known to keep its name.
fn note_requirements(cx: &mut Context<'_>, old: &Relation, successor: Id) {
    let is_tools = cx.catalog.source_maps.contains_key(&cx.here().path);
    let Some(new) = cx.current(successor).filter(|_| is_tools) else { return };
    // With a column gone, one that seems new may be that one renamed.
    let keeps_all = old.columns.iter().all(|it| new.column(&it.name).is_some());
    for column in new.columns.iter().filter(|it| new.requires(it) && !is_row_id(&new, it)) {
        let was_left_out = old.column(&column.name).map_or(keeps_all, |it| {
            !old.requires(it) && (it.fills_itself() || cx.is_new(it.origin.as_ref()))
        });
        if was_left_out {
            let (table, column) = (old.name.clone(), column.name.clone());
            cx.emit(EffectKind::Harms(Harm::Required { table, column }));
        }
    }
}

/// Running code cannot miss a name that only this migration used.
pub(super) fn forget_passing_names(cx: &mut Context<'_>, first_effect: usize) {
    let passing = &cx.session.sqlite.passing_names;
    let is_passing = |effect: &mut crate::effects::Effect| match &effect.kind {
        EffectKind::Removes { name: CodeName::Relation { name, .. }, .. } => passing.contains(name),
        _ => false,
    };
    cx.effects.extract_if(first_effect.., is_passing).for_each(drop);
}
