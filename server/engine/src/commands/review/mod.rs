//! `review`: what the working tree breaks, or what a requirement would.

mod markdown;
mod report;
mod text;

use std::path::Path;

use clap::{Args, ValueEnum};
use forewarn_migrations::Settings;
pub use report::{BreakingChange, Concerned, ReviewReport};
use serde::{Deserialize, Serialize};

use crate::project::{Project, refuse};
use crate::{Engine, Error, Monitor, impact, review};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ReviewArgs {
    /// A change to preview, such as "drop users.email" [default: review the working tree]
    requirement: Option<String>,
    /// Compare with a git revision [default: where the branch left the default one]
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// How much to report
    #[arg(long, value_enum, default_value_t)]
    depth: Depth,
    /// In Markdown, link to the project's files under this address, and not by relative paths
    #[arg(long, value_name = "URL")]
    link_base: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Depth {
    Quick,
    #[default]
    Standard,
    Deep,
}

impl ReviewArgs {
    /// It works on a twin of the engine, so an editor's other requests do not wait for it.
    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<ReviewReport, Error> {
        let twin = engine.twin();
        let session = &mut twin.session();
        let project = Project::around(&session.files, cwd, Some(cwd), Settings::default());
        refuse(&project.mistakes(&session.files), cwd)?;
        let root = &project.root;
        monitor.progress("Indexing the code");
        session.code.refresh();
        let Some(code) =
            session.code.current(&session.files.buffers, root, &|| monitor.is_cancelled())
        else {
            return Err(Error(match monitor.is_cancelled() {
                true => "cancelled, so there is no review".into(),
                false => format!("`{}` is not a project: run this inside one", root.display()),
            }));
        };
        let tracks = impact::tracks(&session.files, root);
        let mut review = match self.requirement() {
            Some(requirement) => {
                review::of_requirement(session, (&code, &tracks), requirement, cwd)
            }
            None => review::of_working_tree(
                session,
                (&code, &tracks),
                self.since.as_deref(),
                cwd,
                monitor,
            )?,
        };
        if self.requirement().is_some() && self.since.is_some() {
            review.notes.push(
                "A requirement is previewed on the working tree, so `--since` had no effect."
                    .into(),
            );
        }
        let files = session.code.files(&session.files.buffers);
        Ok(ReviewReport::new(self, review, &code.index, &files, cwd))
    }

    /// An editor's empty box means none.
    pub(super) fn requirement(&self) -> Option<&str> {
        self.requirement.as_deref().map(str::trim).filter(|it| !it.is_empty())
    }
}
