//! From a batch of operations to the files of its migrations, checked as `check` would check them.
//! Nothing here writes.

mod batch;
mod judge;
mod shape;

use std::path::Path;
use std::time::SystemTime;

pub use batch::json_schema;
pub(crate) use batch::{MOST_BYTES, Read, read};
use forewarn_base::{Finding, Proposal, Snapshot};
use forewarn_migrations::{self as migrations, Content, Executions, Filled, Migration};
use forewarn_schema::propose::{Convention, Plan, Problem, Runner};
use forewarn_schema::{Catalog, Difference};
pub use judge::AcceptedFinding;
use judge::Judge;

use crate::Error;
use crate::replay::{Replay, Timeline};
use crate::track::Track;

/// A batch that may be written.
pub(crate) struct Proposed {
    pub before: Catalog,
    pub differences: Vec<Difference>,
    pub contents: Vec<Content>,
    pub filled: Filled,
    pub accepted: Vec<AcceptedFinding>,
    pub conventions: Vec<Convention>,
    pub notes: Vec<String>,
}

/// The inner error rejects the batch. The outer one is no fault of it.
pub(crate) fn propose(
    files: &dyn Snapshot,
    track: &Track,
    batch: &Read,
    (now, cwd): (SystemTime, &Path),
) -> Result<Result<Proposed, Vec<Problem>>, Error> {
    let (history, mut timeline) = (&track.history, Timeline::default());
    // Repeatable migrations run after any new one.
    let position = history.newest().map_or(0, |it| it + 1);
    let before = Replay::new(files, track, &mut timeline, 0).before(position);
    let Executions { usual, bare } = migrations::executions(files, history);
    let runner = Runner { usual, bare, version_is_assumed: history.version_is_assumed() };
    let plan = before.propose(&batch.entries, runner, files);
    let problems = [batch.problems.as_slice(), &plan.problems].concat();
    let mut judge = Judge { track, batch, accepted: Vec::new(), problems };
    let contents = contents(&plan, batch, &mut judge);
    if !judge.problems.is_empty() {
        return Ok(Err(judge.problems));
    }
    let filled =
        migrations::fill(files, history, now, &contents).map_err(|it| Error(it.to_string()))?;
    let late = new_findings(files, track, &filled, &mut timeline);
    if !late.is_empty() {
        return Ok(Err(late.iter().map(|it| judge::late_rejection(it, cwd)).collect()));
    }
    let Plan { after, conventions, mut notes, .. } = plan;
    notes.extend(idle_acceptances(batch, &judge.accepted));
    let (differences, accepted) = (before.differences(&after), judge.accepted);
    Ok(Ok(Proposed { before, differences, contents, filled, accepted, conventions, notes }))
}

/// The first migration takes the batch's description, and a later one that of its stage.
fn contents(plan: &Plan, batch: &Read, judge: &mut Judge<'_>) -> Vec<Content> {
    let content = |(index, migration): (usize, &forewarn_schema::propose::Migration)| {
        let operation =
            migration.up.first().and_then(|it| batch.entries[it.operation].operation.as_ref());
        let given = batch.description.clone().filter(|_| index == 0);
        let stage = Some(migration.description.clone()).filter(|it| index > 0 && !it.is_empty());
        let description = given.or(stage).or(operation.map(|it| it.description()));
        judge.content(migration, description.unwrap_or_default())
    };
    plan.migrations.iter().enumerate().map(content).collect()
}

/// What the finished files draw as their tool runs them, and what they add to later files.
fn new_findings(
    files: &dyn Snapshot,
    track: &Track,
    filled: &Filled,
    timeline: &mut Timeline,
) -> Vec<Finding> {
    let old = judge::reported(files, track, timeline, |it| it.repeatable);
    let mut proposal = Proposal::over(files);
    filled
        .plan
        .create
        .iter()
        .chain(&filled.plan.update)
        .for_each(|it| proposal.set(&it.path, &it.text));
    let track = Track { history: filled.history.clone(), ..track.clone() };
    let is_affected = |it: &Migration| it.repeatable || filled.ups.contains(&it.up);
    let mut found = judge::reported(&proposal, &track, timeline, is_affected);
    found.retain(|new| !old.iter().any(|it| it.rule == new.rule && it.location == new.location));
    found
}

fn idle_acceptances(batch: &Read, accepted: &[AcceptedFinding]) -> Vec<String> {
    let own = batch.entries.iter().flat_map(|it| &it.operation).flat_map(|it| it.accept());
    let idle =
        own.chain(&batch.accept).filter(|given| accepted.iter().all(|it| it.rule != given.rule));
    idle.map(|it| {
        format!("`{}` is accepted, but finds nothing, so no comment is written.", it.rule)
    })
    .collect()
}
