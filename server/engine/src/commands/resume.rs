//! `resume`: goes on with a report that was interrupted, and redoes what has changed.

use std::path::Path;

use clap::Args;
use forewarn_analysis::plan::visible;
use forewarn_migrations::Settings;
use serde::{Deserialize, Serialize};

use super::{Command, ID_PREFIX, Reply};
use crate::page::Page;
use crate::project::Project;
use crate::survey::{Request, saved_runs};
use crate::{Engine, Error, Monitor, Rendered};

/// In characters.
const LONGEST_HEADLINE: usize = 60;

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ResumeArgs {
    /// The name of the run's folder in .forewarn/runs [default: list the runs]
    id: Option<String>,
    /// In Markdown, link to the project's files under this address, and not by relative paths
    #[arg(long, value_name = "URL")]
    link_base: Option<String>,
    #[arg(skip = true)]
    #[serde(skip)]
    pub(super) is_trusted: bool,
}

#[derive(Serialize)]
struct Listed {
    id: String,
    command: Option<String>,
    /// The start of a plan's or a preview's.
    requirement: Option<String>,
    finished: bool,
    /// Why it cannot be resumed.
    problem: Option<String>,
}

impl ResumeArgs {
    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Reply, Error> {
        let root =
            Project::around(&engine.fresh_session().files, cwd, Some(cwd), Settings::default())
                .root;
        let runs = saved_runs(&root).into_iter().rev();
        let Some(id) = &self.id else {
            let listed = runs.map(|(folder, manifest)| Listed {
                id: folder.id,
                command: manifest.as_ref().ok().map(|it| it.request.command.clone()),
                requirement: manifest.as_ref().ok().and_then(|it| headline(&it.request)),
                finished: manifest.as_ref().is_ok_and(|it| it.finished),
                problem: manifest.err(),
            });
            return Ok(list(listed.collect()).into());
        };
        let unknown = || Error(format!("there is no run `{id}`: `forewarn resume` lists them"));
        let broken =
            |why: String| Error(format!("the run `{id}` cannot be resumed: {why}. Start it anew"));
        let (_, manifest) = runs.into_iter().find(|it| it.0.id == *id).ok_or_else(unknown)?;
        let request = manifest.map_err(broken)?.request;
        let command =
            Command::from_json(&format!("{ID_PREFIX}{}", request.command), request.arguments);
        let mut command = command.map_err(|it| broken(it.0))?;
        // A saved file may have come with the repository, so it can ask for a report alone.
        let options = command.report_args().ok_or_else(|| broken("it is no report".into()))?;
        (options.resumes, options.is_trusted) = (Some(id.clone()), self.is_trusted);
        options.link_base = self.link_base.clone().or(options.link_base.take());
        command.run(engine, cwd, monitor)
    }
}

fn headline(request: &Request) -> Option<String> {
    let line = visible(request.arguments["requirement"].as_str()?.trim().lines().next()?);
    let dots = if line.chars().count() > LONGEST_HEADLINE { "…" } else { "" };
    Some(format!("{line:.LONGEST_HEADLINE$}{dots}"))
}

fn list(runs: Vec<Listed>) -> Rendered {
    let item = |it: &Listed| match &it.problem {
        Some(problem) => format!("`{}`: {problem}", it.id),
        None => {
            let about = it.requirement.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
            format!("`{}`{}{about}", it.id, if it.finished { "" } else { ", interrupted" })
        }
    };
    let mut page = Page::new("Saved runs");
    match runs.is_empty() {
        true => page.paragraph("No run is saved."),
        false => {
            page.list(runs.iter().map(item)).paragraph("`forewarn resume ID` goes on with one.")
        }
    };
    let mut report = Rendered::new(&serde_json::json!({ "runs": runs }), &page);
    report.message = Some(match runs.iter().find(|it| !it.finished && it.problem.is_none()) {
        Some(latest) => format!("The latest interrupted run has the `id` {}", latest.id),
        None => "No run was interrupted".into(),
    });
    report
}
