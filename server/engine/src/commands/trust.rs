//! `trust`: grants, revokes and lists the trust that lets an editor run a project's code.

use std::path::{Path, PathBuf};

use clap::Args;
use forewarn_host::{TrustList, absolute, real_path, relative};
use serde::{Deserialize, Serialize};

use crate::engine::Session;
use crate::trust::project_top;
use crate::{Error, markdown};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct TrustArgs {
    /// The folder, with all that is in it [default: the project around the working folder]
    path: Option<PathBuf>,
    /// Take the trust back
    #[arg(long)]
    revoke: bool,
    /// Change nothing, and list the folders that were decided on
    #[arg(long, conflicts_with_all = ["revoke", "path"])]
    list: bool,
    /// True only when parsed from a command line, so that no JSON can grant trust.
    #[arg(skip = true)]
    #[serde(skip)]
    is_typed: bool,
}

#[derive(Serialize)]
pub struct TrustReport {
    /// Where the list is kept.
    file: PathBuf,
    /// The decision that was just made.
    changed: Option<Decision>,
    folders: Vec<Decision>,
}

#[derive(Serialize)]
struct Decision {
    path: PathBuf,
    trusted: bool,
}

impl TrustArgs {
    pub(super) fn run(&self, session: &Session<'_>, cwd: &Path) -> Result<TrustReport, Error> {
        let list = TrustList::of_user()?;
        let changed = if self.list { None } else { Some(self.decide(session, cwd, &list)?) };
        let folders = list.folders()?.into_iter().map(|(path, trusted)| Decision { path, trusted });
        Ok(TrustReport { folders: folders.collect(), changed, file: list.path })
    }

    fn decide(
        &self,
        session: &Session<'_>,
        cwd: &Path,
        list: &TrustList,
    ) -> Result<Decision, Error> {
        let trusted = !self.revoke;
        if trusted && !self.is_typed {
            return Err(Error(
                "only a person can grant trust: run `forewarn trust` in a terminal".into(),
            ));
        }
        let path = match &self.path {
            Some(typed) => real_path(&absolute(cwd, typed)),
            None => project_top(session, cwd),
        };
        // The trust in a folder that is gone can still be taken back.
        let is_listed = !trusted && list.folders()?.contains_key(&path);
        if !is_listed && !session.files.disk.is_dir(&path) {
            return Err(Error(format!("there is no folder `{}`", relative(cwd, &path))));
        }
        list.decide(&path, trusted)?;
        Ok(Decision { path, trusted })
    }
}

impl TrustReport {
    pub fn sentences(&self) -> Vec<String> {
        match &self.changed {
            Some(Decision { path, trusted: true }) => vec![format!(
                "Trusted `{}`: an editor may now run its linters, its migration tool and other code in it.",
                path.display()
            )],
            Some(Decision { path, trusted: false }) => vec![format!(
                "`{}` is not trusted. An editor with a trust setting of its own follows that.",
                path.display()
            )],
            None if self.folders.is_empty() => vec!["No folder is trusted.".into()],
            None => self.folders.iter().map(Decision::sentence).collect(),
        }
    }

    pub(super) fn markdown(&self) -> String {
        markdown::document(["# Trust".into(), markdown::list(&self.sentences())])
    }
}

impl Decision {
    fn sentence(&self) -> String {
        let not = if self.trusted { "" } else { "not " };
        format!("`{}` is {not}trusted.", self.path.display())
    }
}
