//! Tasks as their events leave them.

use std::collections::BTreeSet;

use super::{Entry, Kind, Plan, Status};
use crate::{Event, Record, Run, session};

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    pub id: u32,
    pub title: String,
    /// Those of the task as a whole.
    pub criteria: Vec<String>,
    /// In the order of the plan.
    pub steps: Vec<Step>,
    /// The id of the record that opened it.
    pub opened: i64,
    /// The session that opened it. It is empty for the person's, which every session shares.
    pub owner: String,
    /// All that have worked on it.
    pub sessions: BTreeSet<String>,
    pub is_open: bool,
    pub is_abandoned: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// It counts from 1 in each task, and never changes.
    pub id: u32,
    pub plan: Plan,
    pub status: Status,
    pub reason: Option<String>,
    /// The record of the run that proves it: the one it was done with, or a later pass of the same.
    pub proof: Option<Record>,
}

/// Oldest first. Needs `Topic::Ledger` of everyone, and for proofs `Topic::Runs`.
pub fn tasks(records: &[Record]) -> Vec<Task> {
    let mut tasks: Vec<Task> = Vec::new();
    for record in records {
        let Event::Ledger(entry) = &record.event else { continue };
        if let Entry::Opened { task, title, criteria } = entry {
            tasks.push(Task {
                id: *task,
                title: title.clone(),
                criteria: criteria.clone(),
                steps: Vec::new(),
                opened: record.id,
                owner: record.actor.session.clone(),
                sessions: BTreeSet::new(),
                is_open: true,
                is_abandoned: false,
            });
        }
        if let Some(task) = tasks.iter_mut().rfind(|it| it.id == entry.task()) {
            task.sessions.insert(record.actor.session.clone());
            task.apply(entry, records);
        }
    }
    tasks
}

/// The latest open task: for the person anyone's, and for a session its own or the person's.
pub fn current<'a>(tasks: &'a [Task], session: &str) -> Option<&'a Task> {
    tasks.iter().rfind(|it| it.is_open && it.is_for(session))
}

/// Whether a verify step may yet be proved by a command that is no test, lint, build or check.
/// Needs `Topic::Ledger`.
pub fn wants_runs(records: &[Record]) -> bool {
    let wants = |step: &Step| step.plan.kind == Kind::Verify && step.status != Status::Dropped;
    tasks(records).iter().any(|task| task.is_open && task.steps.iter().any(wants))
}

impl Task {
    pub fn is_for(&self, session: &str) -> bool {
        session.is_empty() || self.owner.is_empty() || self.sessions.contains(session)
    }

    pub fn step(&self, id: u32) -> Option<&Step> {
        self.steps.iter().find(|it| it.id == id)
    }

    /// The unfinished steps that it depends on. One whose proof has gone stale is still finished, as
    /// the edits that it clears the way for are what make it so.
    pub fn awaited_by(&self, step: &Step) -> Vec<&Step> {
        let needed = step.plan.depends_on.iter().filter_map(|id| self.step(*id));
        needed.filter(|it| !it.status.is_finished()).collect()
    }

    /// The steps that can be started.
    pub fn ready(&self) -> impl Iterator<Item = &Step> {
        self.steps
            .iter()
            .filter(|it| it.status == Status::Pending && self.awaited_by(it).is_empty())
    }

    /// All the steps that these depend on, directly or not, and themselves.
    pub(super) fn with_dependencies(&self, ids: &[u32]) -> BTreeSet<u32> {
        let (mut found, mut left) = (BTreeSet::new(), ids.to_vec());
        while let Some(id) = left.pop() {
            if found.insert(id) {
                left.extend(self.step(id).iter().flat_map(|it| &it.plan.depends_on));
            }
        }
        found
    }

    pub(super) fn next_id(&self) -> u32 {
        self.steps.iter().map(|it| it.id).max().unwrap_or(0) + 1
    }

    fn apply(&mut self, entry: &Entry, records: &[Record]) {
        match entry {
            Entry::Opened { .. } => {}
            Entry::Added { step: id, plan, before, blocks, .. } => {
                for blocked in self.steps.iter_mut().filter(|it| blocks.contains(&it.id)) {
                    blocked.plan.depends_on.push(*id);
                }
                let at = self.steps.iter().position(|it| Some(it.id) == *before);
                let (plan, status) = (plan.clone(), Status::Pending);
                let step = Step { id: *id, plan, status, reason: None, proof: None };
                self.steps.insert(at.unwrap_or(self.steps.len()), step);
            }
            Entry::Moved { step, status, reason, proof, .. } => {
                if let Some(step) = self.steps.iter_mut().find(|it| it.id == *step) {
                    (step.status, step.reason) = (*status, reason.clone());
                    step.proof = proof.and_then(|id| renewed(id, records)).cloned();
                }
            }
            Entry::Closed { is_abandoned, .. } => {
                (self.is_open, self.is_abandoned) = (false, *is_abandoned);
            }
        }
    }
}

impl Step {
    pub fn run(&self) -> Option<&Run> {
        match &self.proof.as_ref()?.event {
            Event::Ran(run) => Some(run),
            _ => None,
        }
    }

    /// "step 2 (Run the tests)".
    pub fn label(&self) -> String {
        format!("step {} ({})", self.id, self.plan.title)
    }
}

/// The latest pass of the command that the record `id` ran.
fn renewed(id: i64, records: &[Record]) -> Option<&Record> {
    let since = &records[records.binary_search_by_key(&id, |it| it.id).ok()?..];
    let Event::Ran(first) = &since[0].event else { return None };
    let passes = |run: &Run| run.repeats(first) && run.exit == Some(0);
    session::runs(since).rfind(|(_, run)| passes(run)).map(|(record, _)| record).or(since.first())
}
