//! `schema`: the catalog after a migration.

use std::path::{Path, PathBuf};

use clap::Args;
use forewarn_base::Snapshot;
use forewarn_host::{absolute, relative};
use forewarn_schema::Catalog;
use serde::{Deserialize, Serialize};

use super::coverage::gap_notes;
use super::{Question, Reply, Report, TargetArgs};
use crate::engine::Session;
use crate::subject::{self, Found, NOTHING_FOUND_HELP, Subject};
use crate::{Error, markdown};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SchemaArgs {
    /// A folder to search, or the migration to stop after [default: the working folder]
    pub(super) path: Option<PathBuf>,
    /// Stop after this migration: its file's path, or its version
    #[arg(long, value_name = "MIGRATION")]
    at: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetArgs,
}

#[derive(Serialize)]
pub struct SchemaReport {
    #[serde(flatten)]
    objects: forewarn_schema::SchemaReport,
    /// The history's folder.
    pub dir: String,
    /// The last migration that was replayed.
    pub at: Option<String>,
    /// "goose, PostgreSQL 17".
    pub summary: String,
    /// Sentences on what was not analysed.
    pub notes: Vec<String>,
    #[serde(skip)]
    pub catalog: Catalog,
}

impl SchemaArgs {
    pub(super) fn run(&self, session: &mut Session<'_>, cwd: &Path) -> Result<Reply, Error> {
        let at = self.at.as_ref().map(|at| absolute(cwd, at));
        let start = self.path.clone().or(at.clone().filter(|at| session.files.exists(at)));
        let Found { subjects, notes } =
            subject::find(&session.files, cwd, start.as_slice(), self.target.settings())?;
        let mut stops: Vec<(&Subject, usize)> = Vec::new();
        let mut refusal = None;
        for subject in &subjects {
            match self.extent(subject, at.as_deref(), cwd) {
                Ok(count) => stops.push((subject, count)),
                Err(error) => refusal = refusal.or(Some(error)),
            }
        }
        match stops[..] {
            [] => {
                Err(refusal.unwrap_or(Error(format!("found no migrations. {NOTHING_FOUND_HELP}"))))
            }
            [(subject, count)] => {
                let report = report(session, subject, count, notes, cwd);
                Ok(Reply::Done(Report::Schema(Box::new(report))))
            }
            _ => {
                let (prompt, tracks) = ("Which one's schema?", stops.iter().map(|it| &it.0.track));
                Ok(Reply::NeedsAnswer(Question::which_history(prompt, "path", tracks, cwd)))
            }
        }
    }

    /// How many of a history's migrations to replay.
    fn extent(&self, subject: &Subject, at: Option<&Path>, cwd: &Path) -> Result<usize, Error> {
        let (track, history) = (&subject.track, &subject.track.history);
        let dir = relative(cwd, &history.dir);
        if let Some(reason) = &history.unsupported {
            return Err(Error(format!("`{dir}` is not analysed: {reason}")));
        }
        let (Some(typed), Some(at)) = (&self.at, at) else {
            let last_named = subject.named.iter().map(|(index, _)| index + 1).max();
            return Ok(last_named.unwrap_or(history.migrations.len()));
        };
        let typed = typed.to_string_lossy();
        let in_folder = || history.migrations.iter().rposition(|it| it.up.starts_with(at));
        let index = history.position(at).or_else(in_folder).or_else(|| track.find(&typed));
        let missing = || Error(format!("`{dir}` has no migration `{typed}`: give one's path"));
        Ok(index.ok_or_else(missing)? + 1)
    }
}

fn report(
    session: &mut Session<'_>,
    subject: &Subject,
    count: usize,
    mut notes: Vec<String>,
    cwd: &Path,
) -> SchemaReport {
    let history = &subject.track.history;
    let mut replay = session.replay(&subject.track);
    let catalog = replay.before(count);
    notes.extend(subject.track.unknown_dialect_note());
    notes.extend(gap_notes(&replay.gaps(), cwd));
    SchemaReport {
        objects: catalog.report(),
        dir: relative(cwd, &history.dir),
        at: history.migrations[..count].last().map(|last| relative(cwd, &last.up)),
        summary: subject.track.label(),
        notes,
        catalog,
    }
}

impl SchemaReport {
    pub(super) fn markdown(&self) -> String {
        let after = self.at.as_ref().map(|at| format!(", after {}", markdown::code(at)));
        markdown::document([
            format!("# Schema of {}", markdown::code(&self.dir)),
            format!("{}{}.", markdown::prose(&self.summary), after.unwrap_or_default()),
            markdown::list(&self.notes),
            markdown::block("sql", &self.catalog.to_sql()),
            markdown::block("mermaid", &self.catalog.to_mermaid()),
        ])
    }
}
