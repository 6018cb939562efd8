//! Generating a migration's rollback, in the place where its tool looks for one.

mod code;
mod editor;
mod forward;
mod sql;

use std::path::Path;

use forewarn_base::{Direction, Needs, Proposal, Snapshot};
use forewarn_host::relative;
use forewarn_migrations::{DownHome, Part, Sql, down_home};
use forewarn_schema::{Catalog, Reversal, Step};
pub(crate) use forward::reversing_migration;
use serde::Serialize;

use crate::Error;
use crate::engine::Session;
use crate::models::ModelChange;
use crate::track::Track;

/// The rules whose findings a generated down mends.
pub(crate) const MENDED_RULES: [&str; 2] = ["incomplete-down", "missing-down"];

/// Where a rollback goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Placement {
    /// The migration's own down file, section or function.
    Down,
    /// A new migration, as the tool has no downs.
    NewMigration,
    /// Nowhere: the tool works the reverse out by itself.
    Automatic,
}

pub(crate) struct Rollback<'a> {
    pub(crate) placement: Placement,
    pub(crate) reversal: Reversal,
    /// The comments and statements, as SQL for the tool.
    pub(crate) sql: String,
    /// The files as they would be.
    pub(crate) files: Proposal<'a>,
    /// The down that is there has statements, which these would replace.
    pub(crate) replaces: bool,
    /// What must change with it in the models that own the schema.
    pub(crate) model_changes: Vec<ModelChange>,
    /// Sentences to pass on.
    pub(crate) notes: Vec<String>,
}

/// The rollback of the migration at `index`, laid over `files`, which are the session's. Nothing is written.
pub(crate) fn generate<'a>(
    session: &mut Session<'_>,
    files: &'a dyn Snapshot,
    (track, index): (&Track, usize),
    cwd: &Path,
) -> Result<Rollback<'a>, Error> {
    match down_home(files, &track.history, index) {
        DownHome::Forward => reversing_migration(session, files, (track, index..index + 1), cwd),
        DownHome::Sql(path) => with_step(session, (track, index), cwd, |before, step| {
            sql::rollback(files, (&track.history, index, &path), before, step).ok_or_else(|| {
                Error(format!(
                    "cannot put a down into `{}`: is it readable text?",
                    relative(cwd, &path)
                ))
            })
        }),
        DownHome::Code => with_step(session, (track, index), cwd, |before, step| {
            code::rollback(files, (track, index), before, step)
        }),
    }
}

/// Gives `work` what a migration runs, and the catalog that it runs on.
fn with_step<T>(
    session: &mut Session<'_>,
    (track, index): (&Track, usize),
    cwd: &Path,
    work: impl FnOnce(&Catalog, Step<'_>) -> Result<T, Error>,
) -> Result<T, Error> {
    let (history, migration) = (&track.history, &track.history.migrations[index]);
    let refusal =
        |why: &str| Error(format!("cannot reverse `{}`: {why}", relative(cwd, &migration.up)));
    if let Some(reason) = &history.unsupported {
        return Err(refusal(reason));
    } else if let Some(unknown) = &history.unknown_dialect {
        return Err(refusal(&format!("{}. {}", unknown.reason, unknown.help)));
    } else if migration.repeatable {
        return Err(refusal("it is repeatable, so put its earlier text back instead"));
    }
    let mut replay = session.replay(track);
    let (before, source) = (replay.before(index), replay.source(index, &migration.up));
    let part = source.part(Direction::Up, &before).map_err(|gap| refusal(&gap.cause()))?;
    work(&before, part.ok_or_else(|| refusal("it has no up section"))?.step())
}

fn needs(reversal: &Reversal) -> Needs {
    if reversal.needs_no_transaction { Needs::NoTransaction } else { Needs::Nothing }
}

/// For a template to be filled with, with `comments` above the first statement.
fn as_part(reversal: &Reversal, mut comments: Vec<String>) -> Part {
    let sql = |it: &String| Sql {
        comments: std::mem::take(&mut comments),
        text: it.strip_suffix(';').unwrap_or(it).to_owned(),
    };
    Part { statements: reversal.statements.iter().map(sql).collect(), needs: needs(reversal) }
}
