//! `review`: what the working tree breaks, or what a requirement would.

mod markdown;
mod portion;
mod report;
mod text;

use std::cell::LazyCell;
use std::path::Path;

use clap::Args;
use forewarn_analysis::secrets::mask;
use forewarn_host::absolute;
pub use report::ReviewReport;
use report::{BreakingChange, Concerned};
use serde::{Deserialize, Serialize};

use self::portion::Portion;
use super::{TargetArgs, unread};
use crate::impact::Scope;
use crate::review::{Reach, Review, WorkingTree};
use crate::survey::{Depth, Reads, ReportArgs, Survey};
use crate::{Engine, Error, Monitor, review};

const INDEX: (&str, &str) = ("index", "Reading the project");

#[derive(Clone, Debug, Default, Args, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ReviewArgs {
    /// A change to preview, such as "drop users.email" [default: review the working tree]
    requirement: Option<String>,
    /// The rest of one that was typed without quotes.
    #[arg(hide = true)]
    #[serde(skip)]
    more_words: Vec<String>,
    /// Compare with a git revision [default: where the branch left the default one]
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) options: ReportArgs,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetArgs,
}

impl ReviewArgs {
    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<ReviewReport, Error> {
        if let (Some(first), [_, ..]) = (&self.requirement, &self.more_words[..]) {
            let requirement = Some(format!("{first} {}", self.more_words.join(" ")));
            let joined = Self { requirement, more_words: Vec::new(), ..self.clone() };
            return joined.run(engine, cwd, monitor);
        }
        let survey = Survey::begin(
            ("review", self),
            (&self.options, self.target.settings()),
            engine,
            cwd,
            monitor,
        )?;
        let found = match self.requirement() {
            Some(requirement) => self.preview(&survey, requirement)?,
            None => self.of_working_tree(&survey)?,
        };
        let depth = self.options.depth;
        let scope = survey.phase(("scope", "Following the dependents"), Reads::Code, || {
            let path = |it: &String| absolute(cwd, Path::new(it)).into();
            let touched = [
                found.files.iter().map(path).collect(),
                found.sources.iter().map(path).collect(),
                found.users().map(path).collect(),
            ];
            Ok(Reach::of(touched, &survey.code()?.index, depth != Depth::Quick, cwd))
        })?;
        let report = ReviewReport::new(self, found, scope, survey.hot_spots_if_deep()?);
        let report = ReviewReport { links: survey.saved_links(), ..report };
        survey.save_report(&report, &report.markdown());
        Ok(ReviewReport { links: survey.links(self.options.link_base.as_deref()), ..report })
    }

    fn of_working_tree(&self, survey: &Survey<'_>) -> Result<Portion, Error> {
        let (since, cwd) = (self.since.as_deref(), survey.cwd);
        survey.depend_on(&format!("{:?}", review::base_of(survey.root(), since)?));
        let tracks = LazyCell::new(|| survey.tracks(&survey.engine.session().files));
        let tree = LazyCell::new(|| {
            let scope = Scope { code: survey.code()?, tracks: &tracks };
            survey.monitor.progress("Reading the base revision");
            WorkingTree::new(&survey.engine.session(), scope, since, cwd)
        });
        let phase = |names, reads, work: &dyn Fn(&WorkingTree<'_>) -> Result<Review, Error>| {
            survey.phase(names, reads, || {
                let tree = tree.as_ref().map_err(|it| Error(it.0.clone()))?;
                Ok(Portion::of(work(tree)?, false, &survey.files(), cwd))
            })
        };
        let session = || survey.engine.session();
        // It lists every changed file, so a new one has the later phases redone.
        let mut found = phase(INDEX, Reads::Anything, &|it| {
            let mut outline = it.outline();
            outline.notes.extend(survey.idle_patterns());
            Ok(outline)
        })?;
        found.add(phase(("migrations", "Judging the migrations"), Reads::Code, &|it| {
            it.migrations(&mut session())
        })?);
        found.add(phase(("code", "Comparing the code"), Reads::Code, &|it| {
            Ok(it.code(&session(), survey.monitor))
        })?);
        Ok(found)
    }

    fn preview(&self, survey: &Survey<'_>, requirement: &str) -> Result<Portion, Error> {
        let cwd = survey.cwd;
        let mut found = survey.phase(INDEX, Reads::Code, || {
            Ok(Portion { notes: unread(survey.code()?, cwd), ..Portion::default() })
        })?;
        let mut planned =
            survey.phase(("requirement", "Previewing the requirement"), Reads::Code, || {
                let (code, session) = (survey.code()?, &mut survey.engine.session());
                let tracks = survey.tracks(&session.files);
                // As it is saved, so that a resumed run reads the same words.
                let review =
                    review::of_requirement(session, (code, &tracks), &mask(requirement), cwd);
                Ok(Portion::of(review, true, &survey.files(), cwd))
            })?;
        planned.notes.retain(|it| !found.notes.contains(it));
        found.add(planned);
        let idle = "A requirement is previewed on the working tree, so `--since` had no effect.";
        found.notes.extend(self.since.as_ref().map(|_| idle.into()));
        Ok(found)
    }

    /// An editor's empty box means none.
    pub(super) fn requirement(&self) -> Option<&str> {
        self.requirement.as_deref().map(str::trim).filter(|it| !it.is_empty())
    }
}
