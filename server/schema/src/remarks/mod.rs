//! What a statement leaves for the opinions to weigh once the whole migration has run.
//!
//! Unlike effects, remarks claim nothing about an engine, so one piece of code makes them for all:
//! mostly by comparing a table before and after the statement.

mod rerun;

use std::sync::Arc;

use forewarn_base::TextRange;
use forewarn_sql::ast::{Change, IndexKind, Name, ObjectKind, Persistence, StatementKind};
use smol_str::SmolStr;

use crate::catalog::{ConstraintKind, Id, Relation, Tag};
use crate::effects::{EffectKind, Lock};
use crate::replay::Context;

#[derive(Clone, Debug)]
pub(crate) struct Remark {
    pub range: TextRange,
    pub kind: RemarkKind,
}

#[derive(Clone, Debug)]
pub(crate) enum RemarkKind {
    Table(Id, TableChange),
    /// The migration's first wait, with no timeout, for a lock that makes others wait too.
    WaitsForLock {
        table: String,
        mode: Lock,
    },
    /// A second run would fail for want of this clause.
    Lacks(&'static str),
    /// A BEGIN inside the migration tool's transaction.
    NestsTransaction,
    /// A COMMIT of the migration tool's transaction.
    EndsToolTransaction,
    /// A BEGIN that is still open when the file ends.
    LeavesTransactionOpen,
}

#[derive(Clone, Debug)]
pub(crate) enum TableChange {
    Created,
    BecomesUnlogged,
    NewColumn(Id),
    Retyped(Id),
    /// Its type changed in any way, or an insert must now give it a value.
    Redefined(Id),
    BecomesNullable(Id),
    /// A foreign key on these columns is new, or an index that starts with one of them is gone.
    KeyNeedsIndex(Vec<Id>),
    LosesConstraint(Guarantee),
    LosesTrigger(SmolStr),
    /// The name may be `all` or `user`.
    SwitchesTrigger {
        name: SmolStr,
        on: bool,
    },
}

/// A constraint, told apart from its successor by its name or by its kind and columns.
#[derive(Clone, Debug)]
pub(crate) struct Guarantee {
    pub name: SmolStr,
    pub noun: &'static str,
    pub columns: Vec<Id>,
}

impl Relation {
    pub(crate) fn guarantees(&self) -> impl Iterator<Item = Guarantee> {
        let of_constraints = self.constraints.iter().map(|it| {
            let (noun, columns) = match &it.kind {
                ConstraintKind::Check(check) => ("check", check.columns().collect()),
                ConstraintKind::ForeignKey(key) => ("foreign key", key.columns.clone()),
            };
            Guarantee { name: it.name.clone(), noun, columns }
        });
        let of_indexes = self.indexes.iter().filter_map(|it| {
            let noun = match it.kind {
                IndexKind::Primary => "primary key",
                IndexKind::Unique => "unique key",
                IndexKind::Exclusion => "exclusion constraint",
                _ => return None,
            };
            let columns = it.keys.iter().flat_map(|key| key.expression.columns()).collect();
            Some(Guarantee { name: it.name.clone(), noun, columns })
        });
        of_constraints.chain(of_indexes)
    }
}

/// What `remark_on` needs to know of the time before a statement.
pub(crate) struct Earlier {
    tables: Vec<Arc<Relation>>,
    first_effect: usize,
}

impl Context<'_> {
    pub(crate) fn remark(&mut self, range: TextRange, kind: RemarkKind) {
        self.session.remarks.push(Remark { range, kind });
    }

    pub(crate) fn before_remarks(&self, statement: &StatementKind) -> Earlier {
        Earlier { tables: self.tables_changed_by(statement), first_effect: self.effects.len() }
    }

    pub(crate) fn remark_on(&mut self, statement: &StatementKind, earlier: &Earlier) {
        for before in &earlier.tables {
            let Some(after) = self.current(before.id) else { continue };
            for (range, change) in self.changes(statement, before, &after) {
                self.remark(range, RemarkKind::Table(after.id, change));
            }
        }
        if let StatementKind::CreateTable(created) = statement
            && let Some(table) = self.find_relation(&created.name)
            && earlier.tables.iter().all(|it| it.id != table.id)
        {
            let (name, nothing) = (created.name.range(), Relation::default());
            self.remark(name, RemarkKind::Table(table.id, TableChange::Created));
            for (range, change) in self.changes(statement, &nothing, &table) {
                self.remark(range, RemarkKind::Table(table.id, change));
            }
        }
        self.remark_on_lock(earlier.first_effect);
        self.remark_on_guards(statement);
    }

    fn tables_changed_by(&self, statement: &StatementKind) -> Vec<Arc<Relation>> {
        let holder = |kind: ObjectKind, path| match kind {
            ObjectKind::Index => self.find_index(path).map(|it| it.0),
            _ => {
                let has_it = |it: &&Arc<Relation>| {
                    it.triggers.iter().any(|trigger| it.same_name(&trigger.name, &path.name.text))
                };
                self.catalog.relations_tagged(Tag::Part(&path.name.text)).find(has_it).cloned()
            }
        };
        match statement {
            StatementKind::CreateTable(it) => Vec::from_iter(self.find_relation(&it.name)),
            StatementKind::AlterRelation(it) => Vec::from_iter(self.find_relation(&it.name)),
            StatementKind::Drop(it)
                if matches!(it.kind, ObjectKind::Index | ObjectKind::Trigger) =>
            {
                match &it.on {
                    Some(table) => Vec::from_iter(self.find_relation(table)),
                    None => it.objects.iter().filter_map(|of| holder(it.kind, &of.name)).collect(),
                }
            }
            _ => Vec::new(),
        }
    }

    fn changes(
        &self,
        statement: &StatementKind,
        before: &Relation,
        after: &Relation,
    ) -> Vec<(TextRange, TableChange)> {
        if !after.is_table() || after.persistence == Persistence::Temporary {
            return Vec::new();
        }
        let clause = |name: &str| clause_about(statement, before, name);
        let mut changes = column_changes(before, after, &clause);
        changes.extend(key_changes(before, after, self.range));
        // A constraint that goes with its column, or that is only renamed, is no news.
        let is_lost = |old: &Guarantee| {
            old.columns.iter().all(|&id| after.column_by_id(id).is_some())
                && after.guarantees().all(|it| it.name != old.name)
        };
        if !self.is_new(after.origin.as_ref()) {
            let constraints = before.guarantees().filter(is_lost);
            changes.extend(constraints.map(|it| {
                (clause(&it.name).unwrap_or(self.range), TableChange::LosesConstraint(it))
            }));
            let is_gone = |name: &&SmolStr| after.triggers.iter().all(|it| it.name != **name);
            let triggers = before.triggers.iter().map(|it| &it.name).filter(is_gone);
            changes.extend(triggers.map(|it| (self.range, TableChange::LosesTrigger(it.clone()))));
        }
        if after.persistence == Persistence::Unlogged && before.persistence != after.persistence {
            changes.push((self.range, TableChange::BecomesUnlogged));
        }
        changes.extend(trigger_switches(statement));
        changes
    }

    fn remark_on_lock(&mut self, first_effect: usize) {
        let is_set = |value: &str| value.contains(|it| matches!(it, '1'..='9'));
        let waits = !self.session.setting("lock_timeout").is_some_and(is_set)
            && !self.text[self.range]
                .rsplit(char::is_whitespace)
                .next()
                .is_some_and(|it| it.eq_ignore_ascii_case("nowait"));
        let lock = self.effects.iter().skip(first_effect).find_map(|it| match &it.kind {
            EffectKind::Locks { table, mode } if mode.blocks_writes() && !table.new => {
                Some(RemarkKind::WaitsForLock { table: table.name.clone(), mode: *mode })
            }
            _ => None,
        });
        if let Some(lock) = lock.filter(|_| waits && !self.session.has_waited) {
            self.session.has_waited = true;
            self.remark(self.range, lock);
        }
    }
}

/// The action of an ALTER TABLE that names this column or constraint.
fn clause_about(statement: &StatementKind, before: &Relation, wanted: &str) -> Option<TextRange> {
    let is_it = |name: &Name| before.same_name(&name.text, wanted);
    match statement {
        StatementKind::CreateTable(created) => {
            let mut columns = created.elements.iter().filter_map(|it| it.as_column());
            columns.find(|it| is_it(&it.name)).map(|it| it.range)
        }
        StatementKind::AlterRelation(alter) => {
            let names_it = |change: &Change| match change {
                Change::AddColumn { column, .. } | Change::Redefine { column, .. } => {
                    is_it(&column.name)
                }
                Change::AlterColumn { name, .. } => is_it(name),
                Change::DropPart { name, .. } => {
                    is_it(name)
                        || before
                            .column_with_not_null_named(&name.text)
                            .is_some_and(|it| it.name == wanted)
                }
                _ => false,
            };
            alter.actions.iter().find(|it| names_it(&it.change)).map(|it| it.range)
        }
        _ => None,
    }
}

fn column_changes(
    before: &Relation,
    after: &Relation,
    clause: &dyn Fn(&str) -> Option<TextRange>,
) -> Vec<(TextRange, TableChange)> {
    let mut changes = Vec::new();
    for column in after.columns.iter().filter(|it| !it.inherited) {
        // A column that is copied from a query or another table was not chosen here.
        let mut add = |change| changes.extend(clause(&column.name).map(|range| (range, change)));
        let Some(old) = before.column_by_id(column.id) else {
            add(TableChange::NewColumn(column.id));
            continue;
        };
        if !old.ty.same_base(&column.ty) {
            add(TableChange::Retyped(column.id));
        }
        if old.ty != column.ty || !before.requires(old) && after.requires(column) {
            add(TableChange::Redefined(column.id));
        }
        if old.not_null && !column.not_null {
            add(TableChange::BecomesNullable(column.id));
        }
    }
    changes
}

fn key_changes(
    before: &Relation,
    after: &Relation,
    statement: TextRange,
) -> Vec<(TextRange, TableChange)> {
    let keys = after.foreign_keys().filter(|it| !it.0.inherited);
    let changed = keys.filter_map(|(constraint, key)| {
        let is_new = before.foreign_keys().all(|it| it.1.columns != key.columns);
        let range = match constraint.at.range {
            written if is_new && statement.contains(written) => written,
            _ if is_new || before.finds_rows_by(&key.columns) => statement,
            _ => return None,
        };
        let lacks_index = !after.finds_rows_by(&key.columns);
        lacks_index.then(|| (range, TableChange::KeyNeedsIndex(key.columns.clone())))
    });
    changed.collect()
}

fn trigger_switches(statement: &StatementKind) -> Vec<(TextRange, TableChange)> {
    let StatementKind::AlterRelation(alter) = statement else { return Vec::new() };
    let switches = alter.actions.iter().filter_map(|action| {
        let Change::Other(words) = &action.change else { return None };
        let [verb, .., object, name] = &words[..] else { return None };
        let on = verb.text == "enable";
        (object.text == "trigger" && (on || verb.text == "disable"))
            .then(|| (action.range, TableChange::SwitchesTrigger { name: name.text.clone(), on }))
    });
    switches.collect()
}
