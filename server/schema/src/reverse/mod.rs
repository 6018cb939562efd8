//! The statements that undo a migration, written from the catalog.
//!
//! `spans` cuts the migration into runs that can be undone one by one, last first. For each,
//! `plan` compares the catalogs on its two sides, and the engine's module writes the way back.
//! `unfollowed` names what the catalog does not show.

mod attachments;
mod extras;
mod filler;
mod mysql;
mod objects;
mod plan;
mod postgres;
mod script;
mod spans;
mod sqlite;
mod tables;
mod unfollowed;

use forewarn_base::{Dialect, Direction, Execution, TextRange};
use forewarn_sql::ast::StatementKind;
use plan::{Migration, Plan};
use serde::Serialize;

use crate::diff::{Comparison, Lineage, ObjectKind, Weight};
use crate::replay::Transition;
use crate::{Catalog, Step};

/// How to undo a migration. The three lists of notes hold clauses, without a full stop.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reversal {
    /// In the order in which they run, each with its semicolon.
    pub statements: Vec<String>,
    /// The data that cannot come back.
    pub lost: Vec<String>,
    /// What has no reverse, and so is not undone.
    pub irreversible: Vec<String>,
    /// What the statements assume, or put in the place of lost values.
    pub cautions: Vec<String>,
    /// The migration tool must not open a transaction around the statements.
    pub needs_no_transaction: bool,
}

impl Catalog {
    /// The reverse of a step that runs on this catalog. It has been replayed, and whatever it fails
    /// to restore is listed as irreversible.
    pub fn reverse(&self, step: Step<'_>) -> Reversal {
        self.reverse_under(step, step.execution, true)
    }

    /// The same, for a place that cannot leave the migration tool's transaction.
    pub fn reverse_in_transaction(&self, step: Step<'_>) -> Reversal {
        self.reverse_under(step, step.execution, false)
    }

    /// The same, where the tool runs the reverse in another way than the step.
    pub fn reverse_under(
        &self,
        step: Step<'_>,
        execution: Execution,
        may_leave_transaction: bool,
    ) -> Reversal {
        let transitions = self.transitions(step);
        let Some(last) = transitions.last() else { return Reversal::default() };
        let copies = transitions.iter().flat_map(|it| it.copies.iter().copied()).collect();
        let migration = Migration {
            start: self,
            end: &last.after,
            lineage: Lineage { copies },
            execution,
            is_code: step.translation.is_some(),
            may_leave_transaction,
        };
        let mut reversal = migration.undo(step, &transitions, may_leave_transaction);
        // Statements that are sent together share a transaction.
        if self.is_postgres()
            && execution.sent_whole
            && reversal.needs_no_transaction
            && reversal.statements.len() > 1
        {
            reversal = migration.undo(step, &transitions, false);
        }
        let shortfalls = migration.shortfalls(step, &reversal);
        reversal.irreversible.extend(shortfalls);
        reversal
    }
}

impl Reversal {
    /// Adds what undoes the migration before this one's.
    pub fn append(&mut self, earlier: Self) {
        self.statements.extend(earlier.statements);
        self.lost.extend(earlier.lost);
        self.irreversible.extend(earlier.irreversible);
        self.cautions.extend(earlier.cautions);
        self.needs_no_transaction |= earlier.needs_no_transaction;
    }
}

fn is_concurrent(transition: &Transition<'_>) -> bool {
    match &transition.statement.kind {
        _ if transition.applied.always_fails() => false,
        StatementKind::CreateIndex(index) => index.concurrently,
        StatementKind::Drop(objects) => objects.concurrently,
        _ => false,
    }
}

impl Migration<'_> {
    fn undo(&self, step: Step<'_>, transitions: &[Transition<'_>], concurrently: bool) -> Reversal {
        let mut reversal = Reversal::default();
        let mut rebuilds = false;
        for span in spans::of(self, transitions).into_iter().rev() {
            let (first, last) = (&span[0], &span[span.len() - 1]);
            let comparison = Comparison::new(&first.before, &last.after, Some(&self.lineage));
            let concurrently = concurrently && span.iter().all(is_concurrent);
            let told = reversal.irreversible.len();
            let mut plan = Plan::new(self, &comparison, concurrently, &mut reversal);
            plan.write();
            span.iter().for_each(|it| plan.drop_check_left_by(&it.statement.kind));
            let is_idle = plan.is_empty() && plan.reversal.irreversible.len() == told;
            rebuilds |= plan.finish();
            for transition in span.iter().rev() {
                unfollowed::note(self, step, transition, is_idle, &mut reversal);
            }
        }
        let opens_transaction = transitions.iter().any(|it| {
            matches!(it.statement.kind, StatementKind::Transaction(_)) && !self.execution.wrapped
        });
        let is_atomic = rebuilds || (opens_transaction && !reversal.needs_no_transaction);
        self.enclose(&mut reversal, is_atomic && !self.start.is_mysql_family() && !self.is_code);
        for notes in [&mut reversal.lost, &mut reversal.irreversible, &mut reversal.cautions] {
            let mut seen = std::collections::HashSet::new();
            notes.retain(|it| seen.insert(it.clone()));
        }
        reversal
    }

    fn enclose(&self, reversal: &mut Reversal, is_atomic: bool) {
        let statements = &mut reversal.statements;
        let mut between = |first: &str, last: &str| {
            if !statements.is_empty() {
                statements.insert(0, first.to_owned());
                statements.push(last.to_owned());
            }
        };
        if is_atomic && (reversal.needs_no_transaction || !self.execution.wrapped) {
            between("BEGIN;", "COMMIT;");
        }
        if reversal.needs_no_transaction && self.start.dialect() == Some(Dialect::Sqlite) {
            between("PRAGMA foreign_keys = OFF;", "PRAGMA foreign_keys = ON;");
        }
    }

    /// Replays the reversal, and tells where it fails or leaves another schema.
    fn shortfalls(&self, step: Step<'_>, reversal: &Reversal) -> Vec<String> {
        let wrapped = self.execution.wrapped && !reversal.needs_no_transaction;
        let execution = Execution { wrapped, ..self.execution };
        let text = reversal.script(self.start.dialect(), execution);
        let script =
            forewarn_sql::parse(text.as_str().into(), TextRange::of(&text), self.start.dialect());
        let mut catalog = self.end.clone();
        let down = Step {
            script: &script,
            execution,
            direction: Direction::Down,
            translation: None,
            ..step
        };
        let failures = catalog.replay(down).findings().into_iter();
        let failures = failures.filter(|it| it.kind == forewarn_base::Kind::Fails);
        let failures = failures.map(|it| format!("the reverse fails as written: {}", it.message));
        // What has no reverse has been told already, and explains what is left.
        let is_explained = !reversal.irreversible.is_empty();
        let left = self.start.differences(&catalog).into_iter().filter(|it| {
            !is_explained && it.weight == Weight::Real && it.object != ObjectKind::EnumValue
        });
        failures.chain(left.map(|it| format!("after the reverse, {}", it.shortfall()))).collect()
    }
}
