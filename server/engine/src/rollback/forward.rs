//! A new migration that undoes earlier ones, for tools that have no downs.

use std::ops::Range;
use std::path::Path;
use std::time::SystemTime;

use forewarn_base::{Direction, Kind, Needs, Proposal, Snapshot, TextRange};
use forewarn_migrations::{Content, Part, executions, fill};
use forewarn_schema::{Reversal, Step};

use super::{Placement, Rollback, as_part, with_step};
use crate::Error;
use crate::engine::Session;
use crate::models::model_changes;
use crate::project::Project;
use crate::track::Track;

/// One migration, after all that the history has, that undoes those at `indexes`, last first. It is
/// laid over `files`, which are the session's, and nothing is written.
pub(crate) fn reversing_migration<'a>(
    session: &mut Session<'_>,
    files: &'a dyn Snapshot,
    (track, indexes): (&Track, Range<usize>),
    cwd: &Path,
) -> Result<Rollback<'a>, Error> {
    let history = &track.history;
    let (dialect, ways) = (history.target.map(|it| it.dialect), executions(files, history));
    // One statement that needs no transaction would take it from the others too.
    let may_leave = ways.bare.is_some() && indexes.len() == 1;
    let mut reversal = Reversal::default();
    for index in indexes.clone().rev() {
        reversal.append(with_step(session, (track, index), cwd, |before, step| {
            Ok(before.reverse_under(step, ways.usual, may_leave))
        })?);
    }
    let execution = ways.bare.filter(|_| reversal.needs_no_transaction).unwrap_or(ways.usual);
    let sql = reversal.script(dialect, execution);
    let mut rollback = Rollback {
        placement: Placement::NewMigration,
        reversal,
        sql,
        files: Proposal::over(files),
        replaces: false,
        model_changes: Vec::new(),
        notes: Vec::new(),
    };
    let undone = &history.migrations[indexes.clone()];
    let Some(first) = undone.first().filter(|_| !rollback.reversal.statements.is_empty()) else {
        rollback
            .notes
            .push("No statement can be reversed, so there is no migration to write.".into());
        return Ok(rollback);
    };
    let end = history.newest().map_or(0, |it| it + 1);
    let now = session.replay(track).before(end);
    let script =
        forewarn_sql::parse(rollback.sql.as_str().into(), TextRange::of(&rollback.sql), dialect);
    let (path, direction) = (&first.up.as_path().into(), Direction::Up);
    let mut reversed = now.clone();
    let findings = reversed
        .replay(Step { path, script: &script, execution, direction, translation: None })
        .findings();
    if let Some(failure) = findings.iter().find(|it| it.kind == Kind::Fails && indexes.end < end) {
        return Err(Error(format!(
            "later migrations stand in the way, so reverse those first: {}",
            failure.message
        )));
    }
    let root = Project::around(&session.files, &history.dir, Some(cwd), Default::default()).root;
    rollback.model_changes =
        model_changes(files, (&root, cwd), history, &now.differences(&reversed));
    let description =
        format!("revert {}", if first.name.is_empty() { &first.version } else { &first.name });
    let up = as_part(&rollback.reversal, rollback.reversal.notes());
    let content =
        Content { description, up, down: Part { statements: Vec::new(), needs: Needs::Nothing } };
    let filled = fill(files, history, SystemTime::now(), &[content]);
    let plan = filled.map_err(|cause| Error(cause.to_string()))?.plan;
    plan.create.iter().chain(&plan.update).for_each(|it| rollback.files.set(&it.path, &it.text));
    rollback.notes.extend(plan.notes);
    Ok(rollback)
}
