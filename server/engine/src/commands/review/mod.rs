//! `review`: what the working tree breaks, or what a requirement would.

mod markdown;
mod report;
mod text;

use std::path::Path;

use clap::Args;
pub use report::{BreakingChange, Concerned, ReviewReport};
use serde::{Deserialize, Serialize};

use crate::survey::{Depth, ReportArgs, Survey};
use crate::{Engine, Error, Monitor, impact, review};

#[derive(Clone, Debug, Default, Args, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ReviewArgs {
    /// A change to preview, such as "drop users.email" [default: review the working tree]
    requirement: Option<String>,
    /// Compare with a git revision [default: where the branch left the default one]
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) options: ReportArgs,
}

impl ReviewArgs {
    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<ReviewReport, Error> {
        let survey = Survey::begin(("review", self), &self.options, engine, cwd, monitor)?;
        let (code, session) = (survey.code()?, &mut survey.engine.session());
        let tracks = impact::tracks(&session.files, survey.root());
        let mut review = match self.requirement() {
            Some(requirement) => review::of_requirement(session, (code, &tracks), requirement, cwd),
            None => review::of_working_tree(
                session,
                (code, &tracks),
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
        let report = ReviewReport::new(self, review, &code.index, &files, cwd);
        let report = ReviewReport { links: survey.saved_links(), ..report };
        survey.save_report(&report, &report.markdown());
        Ok(ReviewReport { links: survey.links(self.options.link_base.as_deref()), ..report })
    }

    /// An editor's empty box means none.
    pub(super) fn requirement(&self) -> Option<&str> {
        self.requirement.as_deref().map(str::trim).filter(|it| !it.is_empty())
    }
}
