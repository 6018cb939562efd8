//! What an engine's model works with while it applies one statement.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Location, TextRange};
use smol_str::SmolStr;

use super::session::Session;
use crate::catalog::{Catalog, Column, Departure, Dependency, Id, Origin, Relation};
use crate::effects::{
    Cause, CodeName, Effect, EffectKind, Lock, Loss, LossKind, Table, Task, Work,
};

pub(crate) struct Context<'a> {
    pub catalog: &'a mut Catalog,
    pub session: &'a mut Session,
    pub path: &'a Arc<Path>,
    /// The whole file.
    pub text: &'a str,
    /// The clause at hand. New effects point at it.
    pub range: TextRange,
    pub effects: Vec<Effect>,
    /// Why what the catalog says may be wrong for this statement. Its failures are then unknowns.
    pub doubt: Option<Doubt>,
    /// Inside a block, where a name may be a variable.
    pub has_variables: bool,
}

pub(crate) struct Doubt {
    pub reason: String,
    pub since: Option<Location>,
}

impl<'a> Context<'a> {
    pub fn new(
        catalog: &'a mut Catalog,
        session: &'a mut Session,
        path: &'a Arc<Path>,
        text: &'a str,
        range: TextRange,
    ) -> Self {
        let (effects, doubt, has_variables) = Default::default();
        Self { catalog, session, path, text, range, effects, doubt, has_variables }
    }

    pub fn locate(&self, range: TextRange) -> Location {
        Location { path: self.path.clone(), range }
    }

    pub fn here(&self) -> Location {
        self.locate(self.range)
    }

    pub fn origin(&self, range: TextRange) -> Origin {
        Origin { at: self.locate(range), migration: self.catalog.migration, name: None }
    }

    pub fn since(&self, major: u16) -> bool {
        self.catalog.version().0 >= major
    }

    /// A relation as it is now.
    pub fn current(&self, id: Id) -> Option<Arc<Relation>> {
        self.catalog.get(id).cloned()
    }

    pub fn is_new(&self, origin: Option<&Origin>) -> bool {
        origin.is_some_and(|it| it.migration == self.catalog.migration)
    }

    pub fn is_empty(&self, table: &Relation) -> bool {
        table.empty_in == Some(self.catalog.migration)
    }

    pub fn subject(&self, table: &Relation) -> Table {
        Table { id: table.id, name: table.label(), new: self.is_new(table.origin.as_ref()) }
    }

    pub fn emit_at(&mut self, range: TextRange, kind: EffectKind) -> &mut Effect {
        self.effects.push_mut(Effect {
            range,
            kind,
            evidence: Vec::new(),
            help: None,
            fixes: Vec::new(),
        })
    }

    pub fn emit(&mut self, kind: EffectKind) -> &mut Effect {
        self.emit_at(self.range, kind)
    }

    /// Records a refusal. The caller goes on to apply what it can of what the author meant, so that
    /// one mistake is reported once, and a refusal that turns out doubtful leaves a useful catalog.
    pub fn fail(&mut self, cause: Cause, message: impl Into<String>) -> &mut Effect {
        self.fail_at(self.range, cause, message)
    }

    pub fn fail_at(
        &mut self,
        range: TextRange,
        cause: Cause,
        message: impl Into<String>,
    ) -> &mut Effect {
        self.emit_at(range, EffectKind::Fails { cause, message: message.into() })
    }

    pub fn refuse(&mut self, message: impl Into<String>) -> &mut Effect {
        self.fail(Cause::Definition, message)
    }

    pub fn fail_with_rows(&mut self, table: &Relation, message: String) -> &mut Effect {
        self.emit(EffectKind::FailsWithRows { message, has_rows: !self.is_empty(table) })
    }

    pub fn may_fail(&mut self, table: &Relation, message: String) {
        if !self.is_empty(table) && !self.is_new(table.origin.as_ref()) {
            self.emit(EffectKind::MayFail { message });
        }
    }

    pub fn unknown(&mut self, message: impl Into<String>) -> &mut Effect {
        self.emit(EffectKind::Unknown { message: message.into(), quiet: false })
    }

    pub fn distrust(&mut self, reason: String, since: Option<Location>) {
        self.doubt.get_or_insert(Doubt { reason, since });
    }

    pub fn distrust_if_uncertain(&mut self, relation: &Relation) {
        if let Some(since) = &relation.uncertain {
            self.distrust(
                format!("`{}` is not fully known", relation.label()),
                Some(since.clone()),
            );
        }
    }

    pub fn created(&mut self, noun: &'static str, name: String) {
        self.emit(EffectKind::Creates { noun, name });
    }

    pub fn lock(&mut self, table: &Relation, mode: Lock) {
        if self.catalog.is_postgres() && table.kind != crate::catalog::RelationKind::Sequence {
            self.emit(EffectKind::Locks { table: self.subject(table), mode });
        }
    }

    pub fn lock_id(&mut self, table: Id, mode: Lock) {
        self.current(table).iter().for_each(|it| self.lock(it, mode));
    }

    /// Locks a table and every table under it.
    pub fn lock_family(&mut self, table: Id, mode: Lock) {
        self.catalog.family(table).iter().for_each(|it| self.lock(it, mode));
    }

    pub fn scan(
        &mut self,
        table: &Relation,
        task: Task,
        reason: impl Into<String>,
    ) -> Option<&mut Effect> {
        self.work(table, task, false, reason.into())
    }

    pub fn rewrite(
        &mut self,
        table: &Relation,
        task: Task,
        reason: impl Into<String>,
    ) -> Option<&mut Effect> {
        self.work(table, task, true, reason.into())
    }

    /// The rows of a partitioned table are in its partitions, so without any there is no work.
    fn work(
        &mut self,
        table: &Relation,
        task: Task,
        rewrite: bool,
        reason: String,
    ) -> Option<&mut Effect> {
        let mut family =
            if table.is_partitioned() { self.catalog.family(table.id) } else { Vec::new() };
        let may_have_unseen = self.catalog.incomplete.is_some() || table.uncertain.is_some();
        let has_no_leaf = table.is_partitioned() && family.iter().all(|it| it.is_partitioned());
        if !table.holds_rows() || (has_no_leaf && !may_have_unseen) {
            return None;
        }
        let work = Work {
            table: self.subject(table),
            task,
            rewrite,
            reason,
            secondary: self.is_empty(table),
        };
        family.retain(|it| it.id != table.id);
        for partition in family {
            self.emit(EffectKind::Works(Work {
                table: self.subject(&partition),
                secondary: true,
                ..work.clone()
            }));
        }
        Some(self.emit(EffectKind::Works(work)))
    }

    /// Runs `apply` for a table that is only reached through another: its work and losses are
    /// reported on that one.
    pub fn secondary(&mut self, apply: impl FnOnce(&mut Self)) {
        let start = self.effects.len();
        apply(self);
        let added = self.effects.split_off(start).into_iter().filter_map(|mut effect| {
            match &mut effect.kind {
                EffectKind::Works(work) => work.secondary = true,
                EffectKind::Locks { .. } | EffectKind::Fails { .. } => {}
                _ => return None,
            }
            Some(effect)
        });
        self.effects.extend(added);
    }

    pub fn lose(&mut self, table: &Relation, kind: LossKind) -> &mut Effect {
        self.emit(EffectKind::Loses(Loss { table: self.subject(table), kind }))
    }

    /// Records that a relation's name goes away.
    pub fn retire_relation(&mut self, relation: &Relation, renamed_to: Option<String>) {
        self.depart(Id::default(), &relation.name, renamed_to.as_deref());
        let is_known_name = self.gives_up_name(relation.id);
        if is_known_name && !self.is_new(relation.origin.as_ref()) {
            let name = CodeName::Relation {
                noun: relation.noun(),
                schema: relation.schema.clone(),
                name: relation.name.clone(),
            };
            self.emit(EffectKind::Removes { name, renamed_to });
        }
    }

    /// Records that a column's name goes away.
    pub fn retire_column(&mut self, table: &Relation, column: &Column, renamed_to: Option<String>) {
        self.depart(table.id, &column.name, renamed_to.as_deref());
        let is_known_name = self.gives_up_name(column.id);
        if is_known_name
            && !self.is_new(column.origin.as_ref())
            && !self.is_new(table.origin.as_ref())
        {
            let (schema, name) = (table.schema.clone(), column.name.clone());
            let name =
                CodeName::Column { schema, table: table.name.clone(), table_id: table.id, name };
            self.emit(EffectKind::Removes { name, renamed_to })
                .because(column.origin.as_ref().map(|it| &it.at), table.addition_of(column));
        }
    }

    /// True the first time, when the name is the one that the object had before this migration.
    fn gives_up_name(&mut self, id: Id) -> bool {
        let is_first = !self.session.renamed.contains(&id);
        self.session.renamed.push(id);
        is_first
    }

    pub fn depart(&mut self, owner: Id, name: &str, renamed_to: Option<&str>) {
        let departure = Departure { at: self.here(), renamed_to: renamed_to.map(SmolStr::from) };
        self.catalog.departed.insert((owner, self.catalog.key(name)), departure);
    }

    /// Tells a hover that the name at `range` is this object, as the catalog has it now.
    pub fn refer(&mut self, range: TextRange, object: Dependency) {
        if self.session.cursor.is_some_and(|it| range.touches(it))
            && self.session.under_cursor.is_none()
        {
            self.session.under_cursor = Some((range, object, self.catalog.clone()));
        }
    }
}
