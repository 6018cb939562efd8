//! Recorded facts that say a plan needs another look.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Entry, StaleSteps, Status, Task};
use crate::words::first_few;
use crate::{Edited, Event, Purpose, Record, Run, session};

const FAILURES_IN_A_ROW: usize = 3;
const EDITS_WITH_NO_STEP: usize = 3;
const EDITS_WITH_NO_RUN: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Signal {
    pub kind: SignalKind,
    pub step: Option<u32>,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SignalKind {
    StaleProof,
    Blocked,
    RepeatedFailure,
    UnplannedEdits,
    UncheckedEdits,
    Ready,
    Finished,
}

/// The most pressing first. Needs `Topic::Ledger`, `Topic::Edits` and `Topic::Runs`.
pub fn signals(task: &Task, records: &[Record], stale: &StaleSteps) -> Vec<Signal> {
    let records = after(records, task.opened);
    let mut signals = Vec::new();
    let mut add = |kind, step, message| signals.push(Signal { kind, step, message });
    for step in &task.steps {
        let (id, title) = (step.id, &step.plan.title);
        if let Some((why, run)) = stale.get(&id).zip(step.run()) {
            let message =
                format!("Step {id} ({title}) is stale: `{}` passed, but {why}.", run.command);
            add(SignalKind::StaleProof, Some(id), message);
        }
        if step.status == Status::Blocked {
            let reason = step.reason.as_ref().map_or(".".into(), |it| format!(": {it}"));
            add(SignalKind::Blocked, Some(id), format!("Step {id} ({title}) is blocked{reason}"));
        }
    }
    for (command, times) in failing(records) {
        add(
            SignalKind::RepeatedFailure,
            None,
            format!("`{command}` failed {times} times in a row."),
        );
    }
    let unplanned = idle_since(task, records).map(|id| session::edits(after(records, id)));
    if let Some(edits) = unplanned.filter(|it| it.len() >= EDITS_WITH_NO_STEP) {
        add(SignalKind::UnplannedEdits, None, on_edits(&edits, "with no step in progress"));
    }
    let check = session::runs(records).rfind(|(_, run)| is_check(&run.purposes));
    let unchecked = session::edits(after(records, check.map_or(0, |(it, _)| it.id)));
    if unchecked.len() >= EDITS_WITH_NO_RUN {
        add(SignalKind::UncheckedEdits, None, on_edits(&unchecked, "since anything was checked"));
    }
    for step in task.ready() {
        let message = format!("Step {} ({}) is ready.", step.id, step.plan.title);
        add(SignalKind::Ready, Some(step.id), message);
    }
    let is_finished = task.steps.iter().all(|it| it.status.is_finished()) && stale.is_empty();
    if is_finished && task.is_open && !task.steps.is_empty() {
        let message = "Every step is finished: `forewarn task converge` weighs the criteria.";
        add(SignalKind::Finished, None, message.into());
    }
    signals
}

fn after(records: &[Record], id: i64) -> &[Record] {
    &records[records.partition_point(|it| it.id <= id)..]
}

fn is_check(purposes: &[Purpose]) -> bool {
    purposes.iter().any(|it| *it != Purpose::Other)
}

fn failing(records: &[Record]) -> impl Iterator<Item = (&str, usize)> {
    let mut failures: BTreeMap<&str, usize> = BTreeMap::new();
    let is_known = |run: &Run| run.is_spelled_out() || is_check(&run.purposes);
    for (_, run) in session::runs(records).filter(|(_, run)| run.exit.is_some() && is_known(run)) {
        let times = failures.entry(&run.command).or_default();
        *times = if run.exit == Some(0) { 0 } else { *times + 1 };
    }
    failures.into_iter().filter(|(_, times)| *times >= FAILURES_IN_A_ROW)
}

/// The record of the last move of a step, unless one is in progress.
fn idle_since(task: &Task, records: &[Record]) -> Option<i64> {
    let is_move = |it: &&Record| matches!(it.event, Event::Ledger(Entry::Moved { task: id, .. }) if id == task.id);
    let is_idle = task.steps.iter().all(|it| it.status != Status::InProgress);
    is_idle.then(|| records.iter().rfind(is_move).map_or(task.opened, |it| it.id))
}

fn on_edits(edits: &[(&Record, &Edited)], when: &str) -> String {
    let files: BTreeSet<String> = edits.iter().map(|(_, edit)| edit.path.clone()).collect();
    format!("{} edits were made {when}, to {}.", edits.len(), first_few(&Vec::from_iter(files)))
}
