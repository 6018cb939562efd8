//! The entries that open a task or add a step. An error is a clause on what is wrong with the plan.

use std::collections::BTreeSet;

use super::{Entry, Kind, Plan, Task};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Last,
    After(u32),
    Before(u32),
}

/// The steps get the ids 1, 2 and so on, by which they can depend on each other.
pub fn open(
    tasks: &[Task],
    title: String,
    criteria: Vec<String>,
    plans: Vec<Plan>,
) -> Result<Vec<Entry>, String> {
    for (id, plan) in (1..).zip(&plans) {
        check(plan, |id| (1..=plans.len()).contains(&(id as usize)))
            .map_err(|fault| format!("step {id}: {fault}"))?;
    }
    check_order(&plans)?;
    let task = tasks.iter().map(|it| it.id).max().unwrap_or(0) + 1;
    let added = |(step, plan)| Entry::Added { task, step, plan, before: None, blocks: Vec::new() };
    let opened = Entry::Opened { task, title, criteria };
    Ok([opened].into_iter().chain((1..).zip(plans).map(added)).collect())
}

/// `blocks` are the steps that are to depend on the new one.
pub fn insert(task: &Task, plan: Plan, place: Place, blocks: Vec<u32>) -> Result<Entry, String> {
    check(&plan, |id| task.step(id).is_some())?;
    let position = |id: u32| {
        let found = task.steps.iter().position(|it| it.id == id);
        found.ok_or_else(|| format!("task {} has no step {id}", task.id))
    };
    let needed = task.with_dependencies(&plan.depends_on);
    for id in &blocks {
        position(*id)?;
        if needed.contains(id) {
            return Err(format!(
                "step {id} and the new step would wait for each other, in a cycle"
            ));
        }
    }
    let before = match place {
        Place::Last => None,
        Place::After(id) => task.steps.get(position(id)? + 1),
        Place::Before(id) => task.steps.get(position(id)?),
    };
    let (step, before) = (task.next_id(), before.map(|it| it.id));
    Ok(Entry::Added { task: task.id, step, plan, before, blocks })
}

fn check(plan: &Plan, exists: impl Fn(u32) -> bool) -> Result<(), String> {
    if plan.command.is_some() && plan.kind != Kind::Verify {
        return Err("only a verify step can name a command".into());
    }
    let unknown = plan.depends_on.iter().find(|id| !exists(**id));
    unknown.map_or(Ok(()), |id| Err(format!("there is no step {id} to depend on")))
}

fn check_order(plans: &[Plan]) -> Result<(), String> {
    let mut waiting: BTreeSet<u32> = (1..).zip(plans).map(|(id, _)| id).collect();
    while !waiting.is_empty() {
        let before = waiting.len();
        for (id, plan) in (1..).zip(plans) {
            if !plan.depends_on.iter().any(|it| waiting.contains(it)) {
                waiting.remove(&id);
            }
        }
        if waiting.len() == before {
            let ids: Vec<String> = waiting.iter().map(u32::to_string).collect();
            return Err(format!("a cycle of dependencies holds up step {}", ids.join(", ")));
        }
    }
    Ok(())
}
