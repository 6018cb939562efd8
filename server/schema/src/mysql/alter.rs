//! ALTER TABLE, and the statements that are short for one.

use std::sync::Arc;

use forewarn_sql::ast::{
    self, AlterAction, AlterRelation, Change, ConstraintDef, CreateIndex, DropObjects, IndexKind,
    Name, Part, Path, TableOption,
};

use super::charset::{self, Encoding};
use super::constraints::{self, Addition};
use super::diff::{self, Step, Work};
use super::online::Request;
use super::restate::{self, Restated};
use super::types::{Form, Stored, is_textual, large_type};
use super::{faults, indexes, online, partitions, table, values};
use crate::catalog::{Catalog, ConstraintKind, Relation, RelationKind};
use crate::replay::Context;

/// One statement's work on a table.
pub(super) struct Alteration<'a> {
    /// The catalog before it.
    pub catalog: Catalog,
    pub before: Arc<Relation>,
    pub columns: Vec<Restated<'a>>,
    /// What a comparison of the two definitions does not show.
    pub steps: Vec<Step>,
}

pub(super) fn alter_table(cx: &mut Context<'_>, statement: &AlterRelation) {
    let Some(table) = cx.relation_if_exists(&statement.name, statement.if_exists) else { return };
    let request = Request { options: options_in(&statement.actions), separator: ", " };
    run(cx, table, &statement.actions, &request);
}

pub(super) fn create_index(cx: &mut Context<'_>, statement: &CreateIndex) {
    let table = cx.relation(&statement.table);
    let constraint = ConstraintDef {
        range: cx.range,
        name: None,
        kind: ast::ConstraintKind::Index(statement.index.clone()),
        if_not_exists: statement.if_not_exists,
        not_valid: false,
        not_enforced: false,
        deferrable: false,
        no_inherit: false,
    };
    statement.index.name.iter().for_each(|it| cx.created("index", it.text.to_string()));
    run_one(cx, table, Change::AddConstraint(constraint.into()), &statement.options);
}

pub(super) fn drop_index(cx: &mut Context<'_>, statement: &DropObjects) {
    let Some((table, index)) = statement.on.as_ref().zip(statement.objects.first()) else { return };
    let (name, if_exists) = (index.name.name.clone(), statement.if_exists);
    let table = cx.relation(table);
    run_one(
        cx,
        table,
        Change::DropPart { part: Part::Index, name, if_exists, cascade: false },
        &statement.options,
    );
}

/// InnoDB carries OPTIMIZE TABLE out as a rebuild. A missing table is only a note in its result.
pub(super) fn optimize(cx: &mut Context<'_>, tables: &[Path]) {
    for before in tables.iter().filter_map(|it| cx.find_relation(it)).collect::<Vec<_>>() {
        let steps = vec![Step::new(Work::Recreate, cx.range, "OPTIMIZE rebuilds it")];
        let alteration =
            Alteration { catalog: cx.catalog.clone(), before, columns: Vec::new(), steps };
        online::carry_out(cx, &alteration, None);
    }
}

fn run_one(cx: &mut Context<'_>, table: Arc<Relation>, change: Change, options: &[TableOption]) {
    let request = Request { options: options.iter().collect(), separator: " " };
    run(cx, table, &[AlterAction { range: cx.range, change }], &request);
}

fn options_in(actions: &[AlterAction]) -> Vec<&TableOption> {
    let options = actions.iter().filter_map(|it| match &it.change {
        Change::Options(options) => Some(options),
        _ => None,
    });
    options.flatten().collect()
}

fn run(
    cx: &mut Context<'_>,
    before: Arc<Relation>,
    actions: &[AlterAction],
    request: &Request<'_>,
) {
    if before.kind == RelationKind::View {
        cx.refuse(format!("`{}` is a view, not a table", before.label()));
        return;
    }
    let id = before.id;
    let mut it =
        Alteration { catalog: cx.catalog.clone(), before, columns: Vec::new(), steps: Vec::new() };
    let drops = actions.iter().filter(|it| !repeats_drop(actions, it));
    drops.for_each(|action| it.each(cx, std::slice::from_ref(action), drop_part));
    table::check_options(cx, &request.options);
    it.set_options(cx, actions);
    it.columns = restate::columns(cx, &it.before, actions);
    it.each(cx, actions, change_part);
    let additions = actions.iter().filter_map(|action| match &action.change {
        Change::AddConstraint(constraint) => Some(Addition::Constraint(constraint)),
        _ => it
            .columns
            .iter()
            .filter(|it| it.range == action.range)
            .find_map(|it| it.definition)
            .map(Addition::OnColumn),
    });
    constraints::add_all(cx, id, &additions.collect::<Vec<_>>());
    it.each(cx, actions, other_action);
    faults::report(cx, id, &it.catalog);
    if let Some(after) = cx.current(id) {
        values::judge(cx, &it, &after);
        it.steps.extend(diff::steps(cx, &it, &after));
    }
    online::carry_out(cx, &it, Some(request));
    for action in actions {
        if let (Change::RenameTo(new), Some(table)) = (&action.change, cx.current(id)) {
            cx.within(action.range, |cx| rename(cx, &table, new));
        }
    }
}

pub(super) fn rename(cx: &mut Context<'_>, table: &Relation, new: &Path) {
    let schema = new.qualifier().map_or(table.schema.clone(), |_| cx.home(new, table.persistence));
    let schema =
        if cx.catalog.schemas.contains_key(&schema) { schema } else { table.schema.clone() };
    cx.rename_relation(table, &schema, &new.name);
    constraints::follow_rename(cx, table);
    cx.catalog.reindex(table.id);
    super::foreign_keys::adopt_waiting(cx, table.id);
}

type Pass = fn(&mut Context<'_>, &Relation, &Change) -> Option<Step>;

impl Alteration<'_> {
    fn each(&mut self, cx: &mut Context<'_>, actions: &[AlterAction], pass: Pass) {
        for action in actions {
            let Some(table) = cx.current(self.before.id) else { return };
            self.steps.extend(cx.within(action.range, |cx| pass(cx, &table, &action.change)));
        }
    }

    /// These come before the columns, which take the table's new default character set.
    fn set_options(&mut self, cx: &mut Context<'_>, actions: &[AlterAction]) {
        let options = options_in(actions);

        if let Some(encoding) = Encoding::in_options(&options) {
            cx.catalog.edit(self.before.id, |table| {
                for column in table.columns.iter_mut().filter(|it| is_textual(&it.ty)) {
                    Encoding::of(&self.before, column).give_to(column);
                }
                encoding.make_default_of(table);
            });
        }
        for TableOption { range, name, value } in options {
            let engine = self.before.option("engine").unwrap_or("innodb");
            let (work, why) = match name.as_str() {
                "algorithm" | "lock" => continue,
                "engine" if value != engine => (Work::Copy, "another engine stores the rows anew"),
                "encryption" => (Work::Copy, "every page is encrypted anew"),
                "engine" | "row_format" | "key_block_size" => {
                    (Work::Recreate, "the rows are stored anew")
                }
                _ => (Work::TableOption, "a table option changes along with other things"),
            };
            self.steps.push(Step::new(work, *range, why));
            if !matches!(name.as_str(), "charset" | "collate") {
                cx.catalog.edit(self.before.id, |it| it.set_option(name, value));
            }
        }
    }
}

/// The server lets a statement drop one constraint twice.
fn repeats_drop(actions: &[AlterAction], action: &AlterAction) -> bool {
    let dropped = |it: &AlterAction| match &it.change {
        Change::DropPart { part, name, .. } if *part != Part::Index => {
            Some(name.text.to_lowercase())
        }
        _ => None,
    };
    let mut earlier = actions.iter().take_while(|it| it.range != action.range);
    dropped(action).is_some() && earlier.any(|it| dropped(it) == dropped(action))
}

fn drop_part(cx: &mut Context<'_>, table: &Relation, change: &Change) -> Option<Step> {
    let primary = Name { text: "PRIMARY".into(), quoted: true, range: cx.range };
    let (part, name, if_exists) = match change {
        Change::DropPrimaryKey => (Part::Index, &primary, false),
        Change::DropPart { part, name, if_exists, .. } => (*part, name, *if_exists),
        _ => return None,
    };
    let is_wanted = |kind: &ConstraintKind| match kind {
        ConstraintKind::Check(_) => matches!(part, Part::Check | Part::Constraint),
        ConstraintKind::ForeignKey(_) => matches!(part, Part::ForeignKey | Part::Constraint),
    };
    let constraints = || table.constraints.iter().enumerate().filter(|it| is_wanted(&it.1.kind));
    let indexes = || {
        table
            .indexes
            .iter()
            .filter(|it| part == Part::Index || (part == Part::Constraint && it.is_unique()))
    };
    if let Some((at, _)) = constraints().find(|it| table.same_name(&it.1.name, &name.text)) {
        cx.catalog.edit(table.id, |it| drop(it.constraints.remove(at)));
    } else if let Some(index) = indexes().find(|it| table.same_name(&it.name, &name.text)) {
        cx.depart(table.id, &name.text, None);
        cx.catalog.edit(table.id, |it| it.indexes.retain(|it| it.id != index.id));
    } else if !if_exists {
        let noun = match part {
            Part::Index => "index",
            Part::ForeignKey => "foreign key",
            Part::Check => "check",
            _ => "constraint",
        };
        cx.missing_part(
            table,
            noun,
            name,
            constraints().map(|it| &it.1.name).chain(indexes().map(|it| &it.name)),
        );
    }
    None
}

fn change_part(cx: &mut Context<'_>, table: &Relation, change: &Change) -> Option<Step> {
    match change {
        Change::RenamePart { part: Part::Index, old, new } => {
            let index = find_index(cx, table, old)?;
            if index.kind == IndexKind::Primary {
                cx.refuse("the primary key cannot be renamed");
            } else if table.same_name(&old.text, &new.text) || indexes::claim_name(cx, table, new) {
                cx.catalog.edit(table.id, |it| {
                    let renamed = it.indexes.iter_mut().filter(|it| it.id == index.id);
                    renamed.for_each(|it| (it.name, it.made_for) = (new.text.clone(), None));
                });
                cx.catalog.reindex(table.id);
            }
            Some(Step::new(Work::RenameIndex, cx.range, "an index is renamed"))
        }
        Change::Convert { charset, collation } => convert(cx, table, charset, collation.as_deref()),
        _ => None,
    }
}

fn find_index<'t>(
    cx: &mut Context<'_>,
    table: &'t Relation,
    name: &Name,
) -> Option<&'t crate::catalog::Index> {
    let found = table.index(&name.text);
    if found.is_none() {
        cx.missing_part(table, "index", name, table.indexes.iter().map(|it| &it.name));
    }
    found
}

/// CONVERT TO CHARACTER SET. A TEXT column grows, so as to hold as many characters as before.
fn convert(
    cx: &mut Context<'_>,
    table: &Relation,
    charset: &str,
    collation: Option<&str>,
) -> Option<Step> {
    charset::check(cx, Some(charset), collation);
    let encoding = Encoding::written(Some(charset), collation)?;
    cx.catalog.edit(table.id, |now| {
        encoding.make_default_of(now);
        for column in now.columns.iter_mut().filter(|it| is_textual(&it.ty)) {
            let old = Stored::of(table, column);
            if let Form::Large(_) = old.form {
                let characters = old.value_bytes() / u64::from(old.encoding.width());
                column.ty = large_type("text", characters * u64::from(encoding.width()));
            }
            (column.charset, column.collation, column.charset_assumed) = (None, None, false);
        }
    });
    Some(Step::new(Work::TableOption, cx.range, "its columns are converted"))
}

/// The clauses that are known by their first words.
fn other_action(cx: &mut Context<'_>, table: &Relation, change: &Change) -> Option<Step> {
    let range = cx.range;
    let step = |work, why| Some(Step::new(work, range, why));
    let words = match change {
        Change::Other(words) => words,
        Change::RenameTo(_) => return step(Work::RenameTable, "it is renamed"),
        _ => return None,
    };
    let lower: Vec<String> = words.iter().map(|it| it.text.to_lowercase()).collect();
    match lower.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["force"] => step(Work::Recreate, "FORCE rebuilds it"),
        ["order", "by", ..] => step(Work::Copy, "the rows are sorted"),
        ["enable" | "disable", "keys"] if !cx.catalog.is_mariadb() => {
            step(Work::RenameTable, "its keys are switched")
        }
        ["with" | "without", "validation"] => None,
        ["alter", "index", _, "visible" | "invisible"] => {
            let index = find_index(cx, table, &words[2])?;
            if diff::clustered(table).is_some_and(|it| it.id == index.id) {
                cx.refuse("the visibility of the primary key cannot be set");
            }
            step(Work::RenameIndex, "an index's visibility changes")
        }
        ["alter", "check" | "constraint", _, ref state @ ..] => {
            enforce(cx, table, &words[2], state == ["enforced"])
        }
        ["partition", "by", ..] => {
            partitions::define(cx, table.id);
            step(Work::Copy, "every row moves to its partition")
        }
        [verb, "partition" | "partitioning", ..] => partitions::change(cx, table, verb)
            .or(step(Work::Unknown, "this work on partitions is not modelled")),
        _ => step(Work::Unknown, "this clause is not modelled"),
    }
}

fn enforce(cx: &mut Context<'_>, table: &Relation, name: &Name, enforced: bool) -> Option<Step> {
    let Some((check, _)) = table.checks().find(|it| table.same_name(&it.0.name, &name.text)) else {
        cx.missing_part(table, "check", name, table.checks().map(|it| &it.0.name));
        return None;
    };
    let at = cx.here();
    cx.catalog.edit(table.id, |it| {
        let changed =
            it.constraints.iter_mut().filter(|it| it.name == check.name && it.enforced != enforced);
        changed.for_each(|it| (it.enforced, it.valid, it.at) = (enforced, enforced, at.clone()));
    });
    None
}
