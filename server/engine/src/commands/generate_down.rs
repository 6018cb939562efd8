//! `generate-down`: the reverse of a migration, shown or written.

use std::path::{Path, PathBuf};

use clap::Args;
use forewarn_base::{Dialect, Snapshot};
use forewarn_host::{Overlay, relative};
use forewarn_migrations::Tool;
use forewarn_schema::Reversal;
use serde::{Deserialize, Serialize};

use super::{Question, Reply, Report, TargetArgs};
use crate::engine::Session;
use crate::fixes::Writing;
use crate::models::ModelChange;
use crate::rollback::{self, Placement, Rollback};
use crate::subject::{self, Found, NOTHING_FOUND_HELP};
use crate::{Error, markdown};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct GenerateDownArgs {
    /// A migration, or a folder whose newest one is meant [default: the working folder]
    pub(super) path: Option<PathBuf>,
    /// Write it where the migration tool looks for it
    #[arg(long)]
    write: bool,
    /// With --write, replace a down that already has statements
    #[arg(long, requires = "write")]
    replace: bool,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetArgs,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GenerateDownReport {
    /// The up file of the migration that is reversed.
    pub migration: String,
    pub tool: Tool,
    pub dialect: Option<Dialect>,
    pub placement: Placement,
    /// The comments and the statements.
    pub sql: String,
    #[serde(flatten)]
    pub reversal: Reversal,
    /// What must change with it in the models that own the schema.
    pub model_changes: Vec<ModelChange>,
    /// The files that it takes, whether or not they were written.
    pub created: Vec<String>,
    pub updated: Vec<String>,
    pub written: bool,
    /// The down that is there has other statements.
    pub replaces: bool,
    pub notes: Vec<String>,
    /// It was to be written, but would have replaced those statements.
    #[serde(skip)]
    pub(super) refused: bool,
    #[serde(skip)]
    pub(super) open: Option<PathBuf>,
}

impl GenerateDownArgs {
    pub(super) fn run(&self, session: &mut Session<'_>, cwd: &Path) -> Result<Reply, Error> {
        let Found { mut subjects, notes } =
            subject::find(&session.files, cwd, self.path.as_slice(), self.target.settings())?;
        subjects.retain(|it| it.track.history.newest().is_some() || !it.named.is_empty());
        let subject = match &subjects[..] {
            [] => return Err(Error(format!("found no migrations. {NOTHING_FOUND_HELP}"))),
            [first, ..] if subjects.len() == 1 || !first.whole => first,
            several => {
                let (prompt, tracks) =
                    ("Which one's newest migration?", several.iter().map(|it| &it.track));
                return Ok(Reply::NeedsAnswer(Question::which_history(
                    prompt, "path", tracks, cwd,
                )));
            }
        };
        let history = &subject.track.history;
        let named = subject.named.iter().map(|it| it.0).max();
        let index = named.or(history.newest()).unwrap_or_default();
        let files = session.files.clone();
        let rollback = rollback::generate(session, &files, (&subject.track, index), cwd)?;
        let changed = changed_files(&files, &rollback);
        let writing = Writing::of(&files, &rollback.files, cwd)?;
        let refused = self.write && rollback.replaces && !self.replace;
        let written = self.write && !refused && !changed.is_empty();
        if written {
            refuse_unsaved(&files, &changed, cwd)?;
            writing.write(cwd)?;
        }
        let names = |new| if changed.is_empty() { Vec::new() } else { writing.names(cwd, new) };
        let Rollback { placement, reversal, sql, replaces, model_changes, .. } = rollback;
        let holds_it = |it: &&PathBuf| it.extension() == history.migrations[index].up.extension();
        Ok(Reply::Done(Report::GenerateDown(Box::new(GenerateDownReport {
            migration: relative(cwd, &history.migrations[index].up),
            tool: history.tool,
            dialect: history.target.map(|it| it.dialect),
            placement,
            sql,
            reversal,
            model_changes,
            created: names(true),
            updated: names(false),
            written,
            replaces,
            notes: [notes, rollback.notes, writing.notes.clone()].concat(),
            refused,
            open: changed.iter().find(holds_it).filter(|_| written).cloned(),
        }))))
    }
}

fn changed_files(files: &Overlay<'_>, rollback: &Rollback<'_>) -> Vec<PathBuf> {
    let changed = rollback.files.changed().iter();
    changed
        .filter(|(path, text)| files.text(path).ok().as_ref() != Some(text))
        .map(|it| it.0.clone())
        .collect()
}

/// The editor would go on showing the old text, and save it over the new.
fn refuse_unsaved(files: &Overlay<'_>, paths: &[PathBuf], cwd: &Path) -> Result<(), Error> {
    let is_unsaved = |path: &&PathBuf| {
        files
            .buffers
            .get(*path)
            .is_some_and(|text| files.disk.text(path).ok().as_ref() != Some(text))
    };
    paths.iter().find(is_unsaved).map_or(Ok(()), |path| {
        Err(Error(format!("`{}` has unsaved changes: save it first", relative(cwd, path))))
    })
}

impl GenerateDownReport {
    /// What was done or would be, one sentence a line.
    pub fn sentences(&self) -> Vec<String> {
        let [create, update] = if self.written {
            ["Created", "Updated"]
        } else {
            ["`--write` creates", "`--write` updates"]
        };
        let created = self.created.iter().map(|it| format!("{create} `{it}`."));
        let files = created.chain(self.updated.iter().map(|it| format!("{update} `{it}`.")));
        let mut sentences = match self.placement {
            Placement::NewMigration => vec![format!(
                "{} runs no down here, so a new migration reverses `{}`.",
                self.tool.title(),
                self.migration
            )],
            Placement::Down if self.created.is_empty() && self.updated.is_empty() => {
                vec![format!("This is already the down of `{}`.", self.migration)]
            }
            Placement::Down | Placement::Automatic => Vec::new(),
        };
        if self.replaces && !self.written {
            let result = if self.refused { ", so nothing was written" } else { "" };
            sentences.push(format!(
                "The down of `{}` already has statements{result}. `--write --replace` replaces them.",
                self.migration
            ));
        } else {
            sentences.extend(files);
        }
        sentences.extend(self.model_changes.iter().map(ModelChange::sentence));
        [sentences, self.notes.clone()].concat()
    }

    pub(super) fn markdown(&self) -> String {
        markdown::document([
            format!("# Down of {}", markdown::code(&self.migration)),
            markdown::block("sql", &self.sql),
            markdown::list(&self.sentences()),
        ])
    }
}
