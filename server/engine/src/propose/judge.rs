//! The findings that a plan would bring: accepted with a comment, or else grounds to reject it.

use std::path::Path;

use forewarn_base::{Finding, Kind, Snapshot};
use forewarn_migrations::{Content, Part, Sql};
use forewarn_schema::propose::{Acceptance, Code, Migration, Problem, Statement};
use serde::Serialize;

use super::batch::Read;
use crate::replay::{Replay, Timeline};
use crate::rules::UNUSED_IGNORE;
use crate::track::Track;

#[derive(Clone, Debug, Serialize)]
pub struct AcceptedFinding {
    pub rule: &'static str,
    /// That of the operation, in the batch.
    pub path: String,
    pub message: String,
    pub reason: String,
}

pub(super) struct Judge<'a> {
    pub track: &'a Track,
    pub batch: &'a Read,
    pub accepted: Vec<AcceptedFinding>,
    pub problems: Vec<Problem>,
}

/// Only a person can know that a table is empty. What the engine refuses anyway stays refused.
fn can_be_accepted(finding: &Finding) -> bool {
    let is_unreadable = matches!(finding.rule, "unreadable-statement" | "internal-error");
    (finding.kind != Kind::Fails || finding.rule == "rows-refused") && !is_unreadable
}

fn rejection(finding: &Finding, path: &str, can_accept: bool) -> Problem {
    // The SQL was ours, so it is no help to hear whose syntax it has.
    if finding.rule == "foreign-syntax" && finding.help.iter().any(|it| it.starts_with("rebuild")) {
        let message = "SQLite must rebuild the table for this, and no safe rebuild was found";
        let help = "a rebuild needs a history that is fully analysed, views that still work after \
                    it, and, if other tables point at this one, a tool that can run it outside a \
                    transaction";
        return Problem::new(Code::Unsupported, path, message).help(help);
    }
    let cause = finding.label.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
    let acceptance = can_accept.then(|| {
        let entry = format!(r#"{{"rule": "{}", "reason": "…"}}"#, finding.rule);
        format!(r#"if it is safe here, add `"accept": [{entry}]` at `{path}`"#)
    });
    let ways: Vec<String> = finding.help.iter().cloned().chain(acceptance).collect();
    Problem {
        rule: Some(finding.rule),
        help: (!ways.is_empty()).then(|| ways.join("; or, ")),
        ..Problem::new(Code::Finding, path, format!("{}{cause}", finding.message))
    }
}

impl Judge<'_> {
    /// A migration's content, with a comment over each statement whose finding is accepted.
    pub fn content(&mut self, migration: &Migration, description: String) -> Content {
        let statements = migration.up.iter().map(|it| self.commented(it)).collect();
        let down = migration.down.iter().cloned().map(Sql::from).collect();
        Content {
            description,
            up: Part { statements, needs: migration.needs },
            down: Part { statements: down, needs: migration.down_needs },
        }
    }

    fn commented(&mut self, statement: &Statement) -> Sql {
        let (Track { config, squawk, .. }, batch) = (self.track, self.batch);
        let path = format!("$.operations[{}]", statement.operation);
        let own = batch.entries[statement.operation].operation.iter().flat_map(|it| it.accept());
        let acceptances: Vec<&Acceptance> = own.chain(&batch.accept).collect();
        let mut comments: Vec<String> = Vec::new();
        let is_on =
            |it: &&Finding| squawk.severity(config, it.rule, it.kind, it.severity).is_some();
        for finding in statement.findings.iter().filter(is_on) {
            let given =
                acceptances.iter().find(|it| it.rule == finding.rule && can_be_accepted(finding));
            let certain = statement.certain.filter(|_| finding.kind == Kind::MayFail);
            let Some(reason) = given.map(|it| it.reason.trim()).or(certain) else {
                self.problems.push(rejection(finding, &path, can_be_accepted(finding)));
                continue;
            };
            let comment = format!("forewarn-ignore {}: {reason}", finding.rule);
            comments.extend((!comments.contains(&comment)).then_some(comment));
            let (rule, message) = (finding.rule, finding.message.clone());
            self.accepted.push(AcceptedFinding {
                rule,
                path: path.clone(),
                message,
                reason: reason.into(),
            });
        }
        Sql { comments, text: statement.sql.clone() }
    }
}

/// What `check` reports in the files of some migrations.
pub(super) fn reported(
    files: &dyn Snapshot,
    track: &Track,
    timeline: &mut Timeline,
    is_wanted: impl Fn(&forewarn_migrations::Migration) -> bool,
) -> Vec<Finding> {
    let mut replay = Replay::new(files, track, timeline, 0);
    let mut found = Vec::new();
    for (index, migration) in
        track.history.migrations.iter().enumerate().filter(|it| is_wanted(it.1))
    {
        found.extend(migration.files().flat_map(|it| replay.findings(index, it).reported));
    }
    found.retain(|it| it.rule != UNUSED_IGNORE.id);
    found
}

/// A finding that shows only in the finished files, where no operation can be named for it.
pub(super) fn late_rejection(finding: &Finding, cwd: &Path) -> Problem {
    let mut problem = rejection(finding, "$", false);
    let file = forewarn_host::relative(cwd, &finding.location.path);
    problem.message = format!("in `{file}`, {}", problem.message);
    problem
}
