//! The checks on what the work left behind, and on whether the record of it is whole.

use super::{Case, ChangedFile, Judge, Judged, cited};
use crate::words::{first_clauses, first_few};
use crate::{Event, Record, Stage, Treatment, refusals, session};

const NO_AGENT: &str = "No agent did the work.";

pub(super) fn memory(case: &Case<'_>, _: Judge<'_>) -> Judged {
    let (memory, files) = (&case.evidence.memory, &case.evidence.files);
    if memory.is_empty() {
        Judged::not_applicable("The project keeps no memory file.")
    } else if let Some(file) = files.iter().find(|it| memory.contains(&it.path)) {
        Judged::compliant(format!("`{}` changed.", file.path))
    } else if !case.changes_source() {
        Judged::not_applicable("No code or migration changed.")
    } else {
        let fix = format!("Write what was decided and learnt in `{}`.", memory[0]);
        Judged::missing(format!("{} did not change.", first_few(memory)), fix)
    }
}

pub(super) fn findings(case: &Case<'_>, _: Judge<'_>) -> Judged {
    let evidence = case.evidence;
    let migrations = evidence.files.iter().filter(|it| it.is_migration);
    let migrations: Vec<String> = migrations.map(|it| it.path.clone()).collect();
    if !evidence.findings.is_empty() {
        let fix = "Run `forewarn check`, and mend each finding or accept it with a reason.";
        Judged::missing(format!("Open: {}.", first_clauses(&evidence.findings)), fix)
    } else if !evidence.unjudged.is_empty() {
        let why = format!("Not judged: {}.", first_clauses(&evidence.unjudged));
        Judged::unknown(why, "Check those migrations by other means.")
    } else if migrations.is_empty() {
        Judged::not_applicable("No migration changed.")
    } else {
        Judged::compliant(format!("There is no error or warning in {}.", first_few(&migrations)))
    }
}

pub(super) fn bypasses(case: &Case<'_>, _: Judge<'_>) -> Judged {
    let evidence = case.evidence;
    let (mut bypasses, mut failures, mut passed) = (Vec::new(), Vec::new(), Vec::new());
    let start = evidence.own().next().map(|it| it.id);
    let is_meant = |it: &&Record| {
        evidence.is_agents(it) || it.actor.is_person() && start.is_some_and(|start| start <= it.id)
    };
    for record in evidence.records.iter().filter(is_meant) {
        match &record.event {
            Event::Bypassed { variable } => bypasses.push((variable, record)),
            Event::Failed { what } => failures.push(format!("{what} ({})", cited(record))),
            Event::Waived { refusal } => {
                let waived = refusals::by_id(evidence.records, *refusal);
                passed.extend(
                    waived.filter(|it| evidence.is_agents(it.0)).map(|_| {
                        format!("the person waived refusal {refusal} ({})", cited(record))
                    }),
                );
            }
            Event::Refused(it) if matches!(it.treatment, Treatment::Warned | Treatment::Logged) => {
                passed.push(format!("the gate's mode let an objection pass ({})", cited(record)));
            }
            _ => {}
        }
    }
    let beside = if passed.is_empty() {
        String::new()
    } else {
        format!(" Also, {}.", first_clauses(&passed))
    };
    if let Some((variable, first)) = bypasses.first() {
        let times =
            if bypasses.len() == 1 { "once".into() } else { format!("{} times", bypasses.len()) };
        let proof =
            format!("`{variable}` switched the gate off, {times} (from {}).{beside}", cited(first));
        Judged::missing(
            proof,
            format!("Unset `{variable}`, and run `forewarn review` on what passed."),
        )
    } else if !evidence.has_agent() {
        Judged::not_applicable(NO_AGENT)
    } else if !failures.is_empty() {
        let why = format!(
            "The gate failed, so calls may have passed: {}.{beside}",
            first_clauses(&failures)
        );
        Judged::unknown(why, "Run `forewarn doctor`.")
    } else if evidence.files.is_empty() && passed.is_empty() {
        Judged::not_applicable("Nothing changed.")
    } else {
        Judged::compliant(format!(
            "No bypass is among the session's events, {} in all.{beside}",
            evidence.own().count()
        ))
    }
}

pub(super) fn unseen_changes(case: &Case<'_>, _: Judge<'_>) -> Judged {
    let evidence = case.evidence;
    let files: Vec<&ChangedFile> = evidence.files.iter().filter(|it| !it.is_generated).collect();
    if !evidence.has_agent() {
        return Judged::not_applicable(NO_AGENT);
    } else if !evidence.is_compared {
        let why = "There is no git history, and no record of the session's start, to compare with.";
        return Judged::unknown(why, "Run `forewarn init`, so that the hook sees sessions start.");
    } else if files.is_empty() {
        return Judged::not_applicable("Nothing changed.");
    }
    // Another session's edits are seen too, and so are those of our own commands.
    let edits = session::edits(evidence.records);
    let start = evidence.own().next().map_or(0, |it| it.id);
    let is_seen = |file: &ChangedFile| {
        let holds =
            |path: &str| file.digest.is_none() && file.path.starts_with(&format!("{path}/"));
        let last = edits.iter().rfind(|it| it.1.path == file.path || holds(&it.1.path));
        last.is_some_and(|(record, edit)| match edit.stage {
            Stage::Made => edit.digest == file.digest,
            Stage::Proposed | Stage::Failed => record.id >= start,
        })
    };
    let unseen = files.iter().filter(|it| !is_seen(it)).map(|it| it.path.clone());
    match &unseen.collect::<Vec<String>>()[..] {
        [] => {
            let paths: Vec<String> = files.iter().map(|it| it.path.clone()).collect();
            Judged::compliant(format!("Recorded edits account for {}.", first_few(&paths)))
        }
        unseen => Judged::missing(
            format!(
                "{} changed where no hook saw it: by a program, or by hand.",
                first_few(unseen)
            ),
            format!("Read the changes in {}, as no rule was applied to them.", first_few(unseen)),
        ),
    }
}
