//! Whether an editor may run a project's code, where the editor itself does not say.

use std::path::{Path, PathBuf};

use forewarn_host::{TrustError, TrustList, real_path};
use forewarn_migrations::Settings;

use crate::engine::Session;
use crate::project::Project;
use crate::{Command, Engine, Error};

/// What the user has said about a project.
pub struct Trust {
    /// The top of the project, or the folder in it that was refused, with links resolved.
    pub folder: PathBuf,
    /// Nothing if they were never asked.
    pub decision: Option<bool>,
}

impl Engine {
    /// The folders that a command would take code from, which may lie above `cwd`.
    pub fn code_folders(&self, cwd: &Path, command: &Command) -> Vec<PathBuf> {
        match command {
            Command::Migrate(arguments) => arguments.code_folders(self, cwd),
            Command::Lint(_) | Command::Doctor(_) => {
                let top = project_top(&self.session(), cwd);
                // A list that cannot be read is reported when the top is looked up.
                let refused = TrustList::of_user().and_then(|it| it.refusals_in(&top));
                [top].into_iter().chain(refused.unwrap_or_default()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The trust in the project around a path.
    pub fn trust(&self, path: &Path) -> Result<Trust, Error> {
        let (list, path) = (TrustList::of_user()?, real_path(path));
        let folder = project_top(&self.session(), &path);
        // Asked for its error: the list must not lie anywhere in the project.
        list.decision(&folder)?;
        let decision = list.decision(&path)?;
        let refused = list.refusals_in(&folder)?.into_iter().rfind(|it| path.starts_with(it));
        Ok(Trust {
            decision,
            folder: refused.filter(|_| decision == Some(false)).unwrap_or(folder),
        })
    }
}

impl Trust {
    /// Only for an answer that the user gave in person.
    pub fn remember(&self, is_trusted: bool) -> Result<(), Error> {
        Ok(TrustList::of_user()?.decide(&self.folder, is_trusted)?)
    }
}

/// Whether a path lies in a folder, wherever their links lead.
pub fn is_within(path: &Path, folder: &Path) -> bool {
    real_path(path).starts_with(real_path(folder))
}

pub(crate) fn project_top(session: &Session<'_>, path: &Path) -> PathBuf {
    real_path(&Project::around(&session.files, path, None, Settings::default()).root)
}

impl From<TrustError> for Error {
    fn from(error: TrustError) -> Self {
        Self(error.to_string())
    }
}
