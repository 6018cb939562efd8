//! How far each acceptance criterion is met, by what was recorded.

use serde::Serialize;

use super::{Entry, Kind, Plan, StaleSteps, Status, Step, Task};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Satisfied,
    Partial,
    Unsatisfied,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Criterion {
    #[serde(rename = "criterion")]
    pub text: String,
    #[serde(skip)]
    pub standing: Standing,
    /// The steps that work towards it.
    pub steps: Vec<u32>,
    /// A clause.
    pub evidence: String,
}

/// The task's own criteria, and then its steps'. Those with the same text are one.
pub fn converge(task: &Task, stale: &StaleSteps) -> Vec<Criterion> {
    let mut criteria: Vec<Criterion> = Vec::new();
    for text in task.criteria.iter().chain(task.steps.iter().flat_map(|it| &it.plan.acceptance)) {
        if !criteria.iter().any(|it| it.text == *text) {
            criteria.push(weigh(text, task, stale));
        }
    }
    criteria
}

/// A verify step for each criterion that is not satisfied, unless it has been given one before, or
/// has one that is still to do.
pub fn remainders(task: &Task, criteria: &[Criterion]) -> Vec<Entry> {
    let is_left = |criterion: &&Criterion| {
        let is_to_do = |it: &Step| it.plan.kind == Kind::Verify && !it.status.is_finished();
        let mut named = naming(task, &criterion.text);
        criterion.standing != Standing::Satisfied
            && !named.any(|it| it.plan.is_remainder || is_to_do(it))
    };
    let added = |(step, criterion): (u32, &Criterion)| {
        let plan = Plan {
            title: format!("Prove: {}", criterion.text),
            kind: Kind::Verify,
            depends_on: criterion.steps.clone(),
            acceptance: vec![criterion.text.clone()],
            command: naming(task, &criterion.text).find_map(|it| it.plan.command.clone()),
            is_remainder: true,
        };
        Entry::Added { task: task.id, step, plan, before: None, blocks: Vec::new() }
    };
    (task.next_id()..).zip(criteria.iter().filter(is_left)).map(added).collect()
}

fn naming<'a>(task: &'a Task, text: &str) -> impl Iterator<Item = &'a Step> {
    task.steps.iter().filter(move |step| step.plan.acceptance.iter().any(|it| it == text))
}

fn weigh(text: &str, task: &Task, stale: &StaleSteps) -> Criterion {
    let (remainder, named): (Vec<&Step>, Vec<&Step>) =
        naming(task, text).partition(|it| it.plan.is_remainder);
    // A criterion that no step names rests on the whole plan.
    let is_of_task = named.is_empty();
    let mut work = if is_of_task { task.steps.iter().collect() } else { named };
    work.retain(|it| !it.plan.is_remainder && it.status != Status::Dropped);
    let is_begun = |it: &&Step| matches!(it.status, Status::Done | Status::InProgress);
    let (standing, evidence) = match evidence(task, &work, &remainder, stale) {
        Ok(proved) => (Standing::Satisfied, proved),
        Err(_) if !is_of_task && is_only_reading(&work) => {
            (Standing::Satisfied, format!("{} is done", work[0].label()))
        }
        Err(lack) if work.iter().chain(&remainder).any(is_begun) => (Standing::Partial, lack),
        Err(lack) => (Standing::Unsatisfied, lack),
    };
    Criterion {
        text: text.into(),
        standing,
        steps: work.iter().map(|it| it.id).collect(),
        evidence,
    }
}

/// Reading changes nothing that a run could prove.
fn is_only_reading(work: &[&Step]) -> bool {
    !work.is_empty()
        && work.iter().all(|it| it.plan.kind == Kind::Read && it.status == Status::Done)
}

/// What proves the work, or what it lacks.
fn evidence(
    task: &Task,
    work: &[&Step],
    remainder: &[&Step],
    stale: &StaleSteps,
) -> Result<String, String> {
    if let Some(step) = work.iter().find(|it| it.status != Status::Done) {
        return Err(format!("{} is {}", step.label(), step.status.words()));
    }
    let is_fresh = |it: &&Step| it.proof.is_some() && !stale.contains_key(&it.id);
    let later = remainder.iter().copied().find(is_fresh);
    for step in work {
        let is_made_good = later.and_then(Step::run).is_some_and(|run| step.takes(run));
        if let Some(why) = stale.get(&step.id).filter(|_| !is_made_good) {
            return Err(format!("the proof of {} is stale: {why}", step.label()));
        }
    }
    let covering = task.steps.iter().filter(|it| !work.is_empty() && covers(task, it, work));
    let checks: Vec<&Step> = work.iter().chain(remainder).copied().chain(covering).collect();
    if let Some((step, run)) =
        checks.iter().copied().find(is_fresh).and_then(|it| Some((it, it.run()?)))
    {
        return Ok(format!("`{}` passed, for {}", run.command, step.label()));
    }
    Err(match checks.iter().find_map(|it| Some((it, stale.get(&it.id)?))) {
        Some((step, why)) => format!("the proof of {} is stale: {why}", step.label()),
        None if work.is_empty() => "no step works towards it".into(),
        None => "its steps are marked done, but no verify step proves them".into(),
    })
}

/// A verify step checks the steps that it depends on, or with no dependencies all that come before it.
fn covers(task: &Task, check: &Step, work: &[&Step]) -> bool {
    if check.plan.kind != Kind::Verify || check.plan.is_remainder {
        return false;
    }
    let checked = match &check.plan.depends_on[..] {
        [] => task.steps.iter().map(|it| it.id).take_while(|id| *id != check.id).collect(),
        ids => task.with_dependencies(ids),
    };
    work.iter().all(|it| checked.contains(&it.id))
}
