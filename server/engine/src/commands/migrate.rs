//! `migrate`: status, up and down, through the project's own tool.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use forewarn_host::absolute;
use forewarn_migrations::running::Action;
use serde::{Deserialize, Serialize};

use super::{Question, Reply, TargetArgs};
use crate::monitor::Unwatched;
use crate::subject::{self, NOTHING_FOUND_HELP};
use crate::track::Track;
use crate::{Engine, Error, Monitor, migrate};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct MigrateArgs {
    /// What to do
    #[arg(value_enum, default_value_t)]
    action: MigrateAction,
    /// How many migrations `down` undoes [default: 1]
    #[arg(value_name = "N")]
    count: Option<usize>,
    /// Agree to the plan that has this token
    #[arg(long, value_name = "TOKEN")]
    pub(super) confirm: Option<String>,
    /// The folder of migrations, where there are several
    #[arg(long)]
    pub(super) dir: Option<PathBuf>,
    /// The file that is open in an editor, whose history is preferred.
    #[arg(skip)]
    near: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetArgs,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MigrateAction {
    #[default]
    Up,
    Status,
    Down,
}

impl MigrateArgs {
    pub(crate) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Reply, Error> {
        let action = self.action()?;
        let tracks = self.tracks(engine, cwd)?;
        let confirm = self.confirm.as_deref();
        match &tracks[..] {
            [] => Err(Error(format!("found no migrations. {NOTHING_FOUND_HELP}"))),
            [track] => {
                migrate::run(&migrate::Request { engine, cwd, monitor, track, action, confirm })
            }
            several => {
                let prompt = "Which one is to be run?";
                Ok(Reply::NeedsAnswer(Question::which_history(prompt, "dir", several, cwd)))
            }
        }
    }

    /// The folders that `run` would take code from. None where it would stop before any is run.
    pub(crate) fn code_folders(&self, engine: &Engine, cwd: &Path) -> Vec<PathBuf> {
        let tracks = self.tracks(engine, cwd).unwrap_or_default();
        let (Ok(action), [track]) = (self.action(), &tracks[..]) else { return Vec::new() };
        let (monitor, confirm) = (&Unwatched, None);
        migrate::code_folders(&migrate::Request { engine, cwd, monitor, track, action, confirm })
    }

    /// Whether it asks for the status, and for nothing else.
    pub(super) fn only_asks(&self) -> bool {
        self.action == MigrateAction::Status && self.count.is_none() && self.confirm.is_none()
    }

    fn action(&self) -> Result<Action, Error> {
        match (self.action, self.count) {
            (MigrateAction::Down, Some(0)) => {
                Err(Error("`down` undoes at least 1 migration".into()))
            }
            (MigrateAction::Down, count) => Ok(Action::Down(count.unwrap_or(1))),
            (_, Some(_)) => {
                Err(Error("only `down` takes a number: `up` applies all that is pending".into()))
            }
            (MigrateAction::Up, None) => Ok(Action::Up),
            (MigrateAction::Status, None) => Ok(Action::Status),
        }
    }

    fn tracks(&self, engine: &Engine, cwd: &Path) -> Result<Vec<Track>, Error> {
        let session = engine.fresh_session();
        let found =
            subject::find(&session.files, cwd, self.dir.as_slice(), self.target.settings())?;
        let mut tracks: Vec<Track> = found.subjects.into_iter().map(|it| it.track).collect();
        // A lone file that was named is no history.
        tracks.retain(|it| it.history.position(&it.history.dir).is_none());
        let [dir, near] = [&self.dir, &self.near].map(|it| it.as_ref().map(|it| absolute(cwd, it)));
        let is_meant = |it: &Track| {
            dir.as_ref() == Some(&it.history.dir)
                || near.as_ref().is_some_and(|near| it.history.position(near).is_some())
        };
        if tracks.iter().any(is_meant) {
            tracks.retain(is_meant);
        }
        Ok(tracks)
    }
}
