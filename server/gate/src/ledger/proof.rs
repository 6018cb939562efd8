//! Which recorded run proves a verify step.

use std::collections::{BTreeMap, HashSet};

use super::{Step, Task};
use crate::{Purpose, Record, Run, Stale, session};

/// Why each step's proof is stale, by the step's id.
pub type StaleSteps = BTreeMap<u32, Stale>;

/// Judges the record of a run, by the files as they are now.
pub type Judge<'a> = &'a mut dyn FnMut(&Record) -> Option<Stale>;

impl Task {
    pub fn stale_steps(&self, judge: Judge<'_>) -> StaleSteps {
        self.steps.iter().filter_map(|it| Some((it.id, judge(it.proof.as_ref()?)?))).collect()
    }
}

impl Step {
    /// Whether a pass of this would prove it, when nobody points to it.
    pub fn takes(&self, run: &Run) -> bool {
        use Purpose::{Build, Check, Lint, Test};
        let is_check = run.purposes.iter().any(|it| matches!(it, Test | Lint | Build | Check));
        let is_chosen = self.run().is_some_and(|it| run.repeats(it));
        self.admits(run) && (is_check || is_chosen || self.plan.command.is_some())
    }

    /// The same, for a command that is run in order to prove it.
    pub fn admits(&self, run: &Run) -> bool {
        let is_named = self.plan.command.as_ref().is_none_or(|it| *it == run.command);
        is_named && !run.purposes.is_empty()
    }
}

/// The latest pass that is not stale, or a clause on why there is none. A check that fails on the
/// files as they are outweighs another that passes.
pub fn find_proof<'a>(
    step: &Step,
    records: &'a [Record],
    judge: Judge<'_>,
) -> Result<&'a Record, String> {
    let (mut seen, mut proof, mut fault) = (HashSet::new(), None, None);
    let taken = session::runs(records).rev().filter(|(_, run)| step.takes(run));
    for (record, run) in taken {
        let command = &run.command;
        let Some(exit) = run.exit else {
            let hidden = format!("the exit code of `{command}` was not seen, as behind a pipe");
            fault.get_or_insert(hidden);
            continue;
        };
        if !seen.insert(command) {
            continue;
        }
        // A wider run of the same kind has passed since.
        let is_outdone = |(_, later): (&Record, &Run)| later.purposes == run.purposes;
        match (judge(record), exit) {
            (None, 0) => drop(proof.get_or_insert((record, run))),
            (None, _) if proof.is_some_and(is_outdone) => {}
            (None, _) => return Err(format!("`{command}` failed, with exit code {exit}")),
            (Some(stale), _) => {
                let outcome = if exit == 0 { "passed" } else { "failed" };
                fault.get_or_insert(format!("`{command}` {outcome}, but {stale}"));
                // What ran earlier is no fresher.
                break;
            }
        }
    }
    proof.map(|(record, _)| record).ok_or_else(|| {
        fault.unwrap_or_else(|| match &step.plan.command {
            Some(command) => format!("no run of `{command}` is recorded"),
            None => "no test, lint, build or check is recorded".into(),
        })
    })
}
