//! The checks on how the work was gone about: its ledger, its roadmap and its skills.

use std::collections::BTreeMap;

use super::{Case, Judge, Judged, Status, cited};
use crate::ledger::{self, Kind, Task};
use crate::policy::{Step, StepKind, quoted};
use crate::words::{first_clauses, first_few};
use crate::{Purpose, Record, session};

pub(super) fn ledger(case: &Case<'_>, _: Judge<'_>) -> Judged {
    let opened = |task: &Task| case.evidence.records.iter().find(|it| it.id == task.opened);
    match case.tasks().last().and_then(|it| Some((it, opened(it)?))) {
        Some((task, record)) => {
            Judged::compliant(format!("Task {} was opened ({}).", task.id, cited(record)))
        }
        None if !case.evidence.has_agent() => Judged::not_applicable("No agent did the work."),
        None if !case.changes_source() && !case.is_about("planning") => {
            Judged::not_applicable("No code or migration changed.")
        }
        None => Judged::missing(
            "No task was opened.",
            "Open one: `forewarn task new TITLE --step \"verify: Run the tests\"`.",
        ),
    }
}

pub(super) fn verify_steps(case: &Case<'_>, judge: Judge<'_>) -> Judged {
    let (mut proven, mut faults, mut fixes) = (Vec::new(), Vec::new(), Vec::new());
    for task in case.tasks().iter().filter(|it| !it.is_abandoned) {
        let stale = task.stale_steps(judge);
        let steps = task.steps.iter().filter(|it| it.status != ledger::Status::Dropped);
        for step in steps.filter(|it| it.plan.kind == Kind::Verify) {
            let (label, id) = (step.label(), step.id);
            // A closed task was proven as it closed, and later work is another's.
            let stale = stale.get(&id).filter(|_| task.is_open);
            match (step.proof.as_ref().zip(step.run()), stale) {
                (Some((record, run)), None) => {
                    proven.push(format!("{label} by `{}` ({})", run.command, cited(record)));
                    continue;
                }
                (Some(_), Some(stale)) => faults.push(format!("{label} is stale, as {stale}")),
                (None, _) => faults.push(format!("{label} has no proof")),
            }
            let command = step.plan.command.as_ref().or(step.run().map(|it| &it.command));
            let command = command.map_or("COMMAND", String::as_str);
            fixes.push(format!("forewarn task done {id} --task {} -- {command}", task.id));
        }
    }
    if !faults.is_empty() {
        Judged::missing(
            format!("Not proven: {}.", first_clauses(&faults)),
            format!("Run {}.", first_few(&fixes)),
        )
    } else if proven.is_empty() {
        Judged::not_applicable("No task has a verify step.")
    } else {
        Judged::compliant(format!("Proven: {}.", first_clauses(&proven)))
    }
}

pub(super) fn roadmap(case: &Case<'_>, judge: Judge<'_>) -> Judged {
    let (mut done, mut undone, mut fixes) = (Vec::new(), Vec::new(), Vec::new());
    let roadmaps = case.evidence.enforced.iter().filter_map(|it| it.roadmap.as_ref());
    for roadmap in roadmaps.filter(|_| !case.evidence.files.is_empty()) {
        for step in roadmap.steps.iter().filter(|it| !it.is_optional) {
            let name = format!("`{}` of `{}`", step.id, roadmap.id);
            match case.step(step, judge) {
                Judged { status: Status::NotApplicable, .. } => {}
                Judged { fix: Some(fix), .. } => {
                    undone.push(name);
                    fixes.extend((!fixes.contains(&fix)).then_some(fix));
                }
                Judged { proof, .. } => {
                    done.push(format!("{name}: {}", proof.trim_end_matches('.')))
                }
            }
        }
    }
    if !undone.is_empty() {
        Judged::missing(format!("Not done: {}.", first_clauses(&undone)), fixes.join(" "))
    } else if done.is_empty() {
        Judged::not_applicable("No enforced roadmap has a step that records could show.")
    } else {
        Judged::compliant(format!("{}.", first_clauses(&done)))
    }
}

pub(super) fn required_skills(case: &Case<'_>, _: Judge<'_>) -> Judged {
    let (mut loads, mut lacks) = (BTreeMap::new(), BTreeMap::<&str, Vec<String>>::new());
    for (record, edit) in &case.edits {
        for skill in &edit.required {
            let own = |it: &&Record| it.actor == record.actor && it.id < record.id;
            match case.loads(skill).rfind(own).filter(|_| !edit.missing.contains(skill)) {
                Some(load) => drop(loads.entry(skill.as_str()).or_insert(load)),
                None => lacks.entry(skill).or_default().push(edit.path.clone()),
            }
        }
    }
    // When these changed is not known, so a load at any time has to do.
    let unseen = case
        .evidence
        .files
        .iter()
        .filter(|it| case.edits.iter().all(|edit| edit.1.path != it.path));
    for (file, skill) in unseen.flat_map(|file| file.required.iter().map(move |it| (file, it))) {
        match case.loads(skill).next() {
            Some(load) => drop(loads.entry(skill.as_str()).or_insert(load)),
            None => lacks.entry(skill).or_default().push(file.path.clone()),
        }
    }
    if !lacks.is_empty() {
        let names: Vec<&str> = lacks.keys().copied().collect();
        let lack = |(skill, mut paths): (&str, Vec<String>)| {
            paths.sort();
            paths.dedup();
            format!("{} changed without `{skill}`", first_few(&paths))
        };
        let proof =
            format!("{}.", first_clauses(&lacks.into_iter().map(lack).collect::<Vec<String>>()));
        let fix = format!(
            "Run `forewarn skill load {}`, and hold those files against what it says.",
            names.join(" ")
        );
        return Judged::missing(proof, fix);
    }
    let load = |(skill, record): (&str, &Record)| format!("`{skill}` ({})", cited(record));
    match &loads.into_iter().map(load).collect::<Vec<String>>()[..] {
        [] => Judged::not_applicable("No rule requires a skill for what changed."),
        loads => Judged::compliant(format!("Loaded: {}.", first_clauses(loads))),
    }
}

impl Case<'_> {
    /// Those that the session worked on, and the person's that were open during it.
    fn tasks(&self) -> Vec<Task> {
        let (session, start) = (self.evidence.session, self.evidence.own().next());
        let is_meant = |task: &Task| {
            let is_recent =
                self.evidence.has_agent() && start.is_some_and(|it| it.id < task.opened);
            let is_own = self.evidence.has_agent() && task.sessions.contains(session);
            is_own || task.is_for(session) && (task.is_open || is_recent)
        };
        ledger::tasks(self.evidence.records).into_iter().filter(is_meant).collect()
    }

    fn loads<'s>(&'s self, skill: &'s str) -> impl DoubleEndedIterator<Item = &'s Record> {
        let canonical = (self.evidence.canonical)(skill);
        self.evidence.own().filter(move |it| {
            session::skill_loaded_by(it, self.evidence.records)
                .is_some_and(|loaded| loaded == skill || Some(loaded) == canonical.as_deref())
        })
    }

    fn step(&self, step: &Step, judge: Judge<'_>) -> Judged {
        let installed = step.skills.iter().filter(|it| (self.evidence.canonical)(it).is_some());
        let (loaded, lacking): (Vec<&String>, Vec<&String>) =
            installed.partition(|it| self.loads(it).next().is_some());
        match step.kind {
            StepKind::Skill if !lacking.is_empty() => {
                Judged::missing("", format!("Load {}.", quoted(lacking)))
            }
            StepKind::Skill => match loaded.last().and_then(|it| self.loads(it).next()) {
                Some(load) => Judged::compliant(format!("loaded ({})", cited(load))),
                None => Judged::not_applicable(""),
            },
            StepKind::Edit => {
                Judged::compliant(format!("`{}` changed", self.evidence.files[0].path))
            }
            StepKind::Verify => {
                let purposes = [Purpose::Test, Purpose::Lint, Purpose::Build, Purpose::Check];
                self.latest(&purposes, "check", "Run the tests after the last edit.", judge)
            }
            StepKind::Advisory | StepKind::Approval => Judged::not_applicable(""),
        }
    }
}
