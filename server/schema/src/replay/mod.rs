//! Applies a migration to the catalog, statement by statement.

mod block_commits;
mod blocks;
mod context;
mod cutting;
mod dumps;
mod guard_queries;
mod guards;
mod limits;
mod lookup;
mod part_way;
mod session;
mod system_tables;
mod transitions;
mod uncertainty;

use std::path::Path;
use std::sync::Arc;

pub(crate) use context::Context;
use forewarn_base::{Dialect, Direction, Execution, TextRange};
use forewarn_sql::Script;
use forewarn_sql::ast::{Statement, StatementKind};
pub(crate) use guards::path_in_string;
pub(crate) use lookup::nearest;
pub(crate) use session::{HeldLock, OpenedBy, Session};
pub(crate) use transitions::Transition;

use crate::catalog::{Catalog, Id, TEMPORARY_SCHEMA};
use crate::dialect::{self, Misfit, Misfits, UserName};
use crate::effects::{Cause, Effect, EffectKind, Lock, Table, Work};
use crate::remarks::Remark;
use crate::{Role, Translation, mysql, portable, postgres, sqlite};

/// One part of one migration file.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub path: &'a Arc<Path>,
    pub script: &'a Script,
    pub execution: Execution,
    pub direction: Direction,
    /// Present if the SQL was worked out from code. `path` then names no file: see `Catalog::place`.
    pub translation: Option<&'a Translation>,
}

/// What every statement of a step did.
#[derive(Debug)]
pub struct Replayed {
    pub(crate) path: Arc<Path>,
    pub(crate) execution: Execution,
    pub(crate) direction: Direction,
    pub(crate) statements: Vec<Applied>,
    /// The catalog after the step.
    pub(crate) after: Catalog,
}

#[derive(Debug)]
pub(crate) struct Applied {
    pub range: TextRange,
    pub effects: Vec<Effect>,
    pub misfits: Vec<Misfit>,
    /// The locks that earlier statements of its transaction still hold.
    pub held: Vec<HeldLock>,
    pub remarks: Vec<Remark>,
    /// Numbers the transaction that it runs in, if it changes anything.
    pub changes_in: Option<u32>,
    pub role: Role,
}

impl Applied {
    /// Whether the engine refuses it whatever the tables hold.
    pub fn always_fails(&self) -> bool {
        self.effects.iter().any(Effect::is_failure) || self.misfits.iter().any(|it| it.refused)
    }

    /// The tables that it touches, the one that it is about first.
    pub fn tables(&self) -> Vec<&Table> {
        let mut tables: Vec<&Table> = Vec::new();
        for effect in &self.effects {
            let table = match &effect.kind {
                EffectKind::Locks { table, .. } | EffectKind::Works(Work { table, .. }) => table,
                EffectKind::Loses(loss) => &loss.table,
                EffectKind::Alters(alters) => &alters.table,
                _ => continue,
            };
            if tables.iter().all(|it| it.id != table.id) {
                tables.push(table);
            }
        }
        tables
    }

    pub fn works_on(&self, id: Id) -> impl Iterator<Item = &Work> {
        self.effects.iter().filter_map(move |effect| match &effect.kind {
            EffectKind::Works(work) if work.table.id == id => Some(work),
            _ => None,
        })
    }

    /// The strongest lock that it takes on a table.
    pub fn lock_on(&self, id: Id) -> Option<Lock> {
        let lock = |effect: &Effect| match &effect.kind {
            EffectKind::Locks { table, mode } if table.id == id => Some(*mode),
            _ => None,
        };
        self.effects.iter().filter_map(lock).max()
    }
}

impl Catalog {
    /// Applies a step, and tells what it did. For a down step, pass a clone of the catalog after
    /// its up step.
    pub fn replay(&mut self, step: Step<'_>) -> Replayed {
        self.replay_in(step, &mut Session::default(), &|_| true)
    }

    /// Like `replay`, with the misfits of the step's script already found.
    pub fn replay_with(&mut self, step: Step<'_>, misfits: Option<Arc<Misfits>>) -> Replayed {
        self.replay_in(step, &mut Session { misfits, ..Session::default() }, &|_| true)
    }

    /// Applies a step that nobody asks about, which is quicker.
    pub fn advance(&mut self, step: Step<'_>) {
        let mut session = Session { skips_remarks: true, ..Session::default() };
        self.replay_in(step, &mut session, &|_| false);
    }

    /// `is_judged` picks, by index, the statements whose syntax is checked against the dialect.
    pub(crate) fn replay_in(
        &mut self,
        step: Step<'_>,
        session: &mut Session,
        is_judged: &dyn Fn(usize) -> bool,
    ) -> Replayed {
        self.begin_migration(step, session);
        let mut statements = Vec::with_capacity(step.script.statements.len());
        for (index, statement) in step.script.statements.iter().enumerate() {
            let role = step.translation.and_then(|it| it.roles.get(index)).cloned();
            let mut applied = self.apply_one(step, session, statement, role.unwrap_or_default());
            let is_sql = !matches!(applied.role, Role::Unknown { .. });
            if let Some(target) = self.target.filter(|_| is_sql && is_judged(index)) {
                let known = session.misfits.as_ref().and_then(|it| it.in_statement(index, target));
                applied.misfits =
                    known.unwrap_or_else(|| dialect::misfits(&step.script.text, statement, target));
                applied.misfits.retain(|it| step.script.text[it.range] != *crate::UNKNOWN_TYPE);
                applied.misfits.retain(|it| {
                    !it.defined_by_user.as_ref().is_some_and(
                        |(UserName::Type(name) | UserName::Function(name))| self.may_define(name),
                    )
                });
            }
            statements.push(applied);
        }
        session.remark_on_open_transaction(self, step.script, &mut statements);
        self.end_migration(step, session);
        Replayed {
            path: step.path.clone(),
            execution: step.execution,
            direction: step.direction,
            statements,
            after: self.clone(),
        }
    }

    fn begin_migration(&mut self, step: Step<'_>, session: &mut Session) {
        self.migration += 1;
        if let Some(translation) = step.translation {
            self.adopt(translation);
        }
        session.execution = step.execution;
        session.clearing_end = dumps::clearing_end(self, step.script);
        session.is_batch =
            step.execution.sent_whole && step.script.statements.len() > 1 && self.is_postgres();
        session.commit();
        if step.execution.wrapped {
            session.transaction = Some(OpenedBy::Tool);
            session.in_tool_transaction = true;
            session.at_begin = Some(self.clone());
        }
        for statement in &step.script.statements {
            if let StatementKind::CreateTable(table) = &statement.kind {
                session.tables_ahead.push((table.name.name.text.clone(), table.name.range()));
            }
        }
    }

    fn end_migration(&mut self, step: Step<'_>, session: &Session) {
        if let Some(range) = session.saw_outside_table {
            self.incomplete
                .get_or_insert(forewarn_base::Location { path: step.path.clone(), range });
        }
        self.outside_names.extend(session.outside_names.iter().cloned());
        // The next migration may or may not get the same connection.
        for id in &session.temporary {
            if self.get(*id).is_some_and(|it| it.schema == TEMPORARY_SCHEMA) {
                self.remove(*id);
            }
        }
    }

    fn apply_one(
        &mut self,
        step: Step<'_>,
        session: &mut Session,
        statement: &Statement,
        role: Role,
    ) -> Applied {
        let held = session.held.clone();
        let changes_in = session::changes_something(&statement.kind).then_some(session.commits);
        let mut cx = Context::new(self, session, step.path, &step.script.text, statement.range);
        cx.check_is_sent_whole();
        match &role {
            Role::Plain if dumps::clears(statement, cx.session.clearing_end) => {
                let message = "it clears the way for the rest of the dump".to_owned();
                cx.emit(EffectKind::Unknown { message, quiet: true });
            }
            Role::Plain if statement.conditional => cx.apply_perhaps(statement),
            Role::Plain | Role::Incidental => cx.apply(statement),
            Role::Conditional => cx.apply_perhaps(statement),
            Role::Unknown { reason, reach } => cx.pass_operation(reason, reach),
            Role::Idle(reason) => drop(cx.emit(EffectKind::Idles(reason))),
            Role::Refused(reason) => drop(cx.fail(Cause::Definition, reason)),
        }
        let effects = cx.effects;
        if role == Role::Incidental {
            session.credit_to_tool(statement.range);
        }
        session.hold_locks(&effects);
        let remarks = std::mem::take(&mut session.remarks);
        Applied {
            range: statement.range,
            effects,
            misfits: Vec::new(),
            held,
            remarks,
            changes_in,
            role,
        }
    }
}

impl Context<'_> {
    /// Applies a statement of the file or of a block in it.
    fn apply(&mut self, statement: &Statement) {
        let first_effect = self.effects.len();
        self.range = statement.range;
        if statement.templated {
            self.distrust("the statement holds a placeholder".to_owned(), None);
            // It may well stand for the default schema, so later names need not repeat it.
            if let StatementKind::CreateTable(table) = &statement.kind
                && let Some(schema) = table.name.qualifier().filter(|it| it.text.contains('{'))
            {
                self.linger_on_path(std::slice::from_ref(&schema.text));
            }
        }
        if self.is_too_wide(&statement.kind) {
            self.pass_too_wide();
            return self.settle_doubt(first_effect);
        }
        let earlier = (!self.session.skips_remarks).then(|| self.before_remarks(&statement.kind));
        match &statement.kind {
            StatementKind::Unreadable(unreadable) => self.pass_unreadable(unreadable),
            kind @ StatementKind::Transaction(_)
                if self.catalog.dialect() == Some(Dialect::Sqlite) =>
            {
                sqlite::apply(self, kind)
            }
            StatementKind::Transaction(command) => self.control_transaction(*command),
            StatementKind::Do(block) => {
                self.check_commits(statement, block);
                self.run_block(block);
            }
            kind => match self.catalog.dialect() {
                Some(Dialect::Postgres) => postgres::apply(self, kind),
                Some(Dialect::MySql | Dialect::MariaDb) => mysql::apply(self, kind),
                Some(Dialect::Sqlite) => sqlite::apply(self, kind),
                None => portable::apply(self, kind),
            },
        }
        self.range = statement.range;
        self.record_extras(&statement.kind);
        if let Some(earlier) = earlier {
            self.remark_on(&statement.kind, &earlier);
        }
        self.settle_doubt(first_effect);
    }

    /// Applies a statement that the code around it may not reach.
    fn apply_perhaps(&mut self, statement: &Statement) {
        let before = self.catalog.clone();
        self.distrust("whether it runs is decided at run time".to_owned(), None);
        self.apply(statement);
        self.distrust_changes(&before);
    }

    /// Uncertain never reads as safe, and never as "will fail".
    fn settle_doubt(&mut self, first_effect: usize) {
        let Some(doubt) = self.doubt.take() else { return };
        for effect in &mut self.effects[first_effect..] {
            if let EffectKind::Fails { cause, message } = &effect.kind
                && *cause != Cause::Transaction
            {
                effect.kind = EffectKind::Unknown {
                    message: format!("it may fail: {message}, but {}", doubt.reason),
                    quiet: false,
                };
                effect.because(doubt.since.as_ref(), "we lost track of it");
            }
        }
        self.emit(EffectKind::Unknown { message: doubt.reason, quiet: true })
            .because(doubt.since.as_ref(), "we lost track of it");
    }
}
